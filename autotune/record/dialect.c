/* Flags come in families, of which the last one given counts. */
#include "autotune/record/dialect.h"

#include <fnmatch.h>
#include <string.h>

typedef struct {
    const char *changes, *restores; /* patterns for fnmatch() */
} Family;

#define SIGNED_CHAR "-f@(signed|no-unsigned)-char"
#define UNSIGNED_CHAR "-f@(unsigned|no-signed)-char"

static const Family FAMILIES[] = {
#ifdef __CHAR_UNSIGNED__
    {SIGNED_CHAR, UNSIGNED_CHAR},
#else
    {UNSIGNED_CHAR, SIGNED_CHAR},
#endif
    {"-fshort-enums", "-fno-short-enums"},
    {"-fshort-wchar", "-fno-short-wchar"},
    {"-fpack-struct*", "-fno-pack-struct"},
    {"-fsingle-precision-constant", "-fno-single-precision-constant"},
    {"-m@(16|32|x32)", "-m64"},
    {"-mlong-double-@(64|128)", "-mlong-double-80"},
    {"-mms-bitfields", "-mno-ms-bitfields"},
};

/* "" if the family is at its default. */
static const char *in_force(const Family *family, StringList flags)
{
    const char *found = "";
    FOR_EACH (flag, flags)
        if (!fnmatch(family->changes, *flag, FNM_EXTMATCH))
            found = *flag;
        else if (!fnmatch(family->restores, *flag, FNM_EXTMATCH))
            found = "";
    return found;
}

const char *dialect_difference(StringList first, StringList second)
{
    for (int index = 0; index < COUNT_OF(FAMILIES); index++) {
        const char *one = in_force(&FAMILIES[index], first), *other = in_force(&FAMILIES[index], second);
        if (strcmp(one, other) != 0)
            return *one ? one : other;
    }
    return NULL;
}
