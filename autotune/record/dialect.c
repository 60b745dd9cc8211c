/* Flags come in families, of which the last one given counts. */
#include "autotune/record/dialect.h"

#include "ast/import/import.h"
#include "ast/print.h"
#include "ast/text.h"

#include <fnmatch.h>
#include <limits.h>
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

const Program *read_again(Arena *arena, const Program *program, StringList flags, const char *flag)
{
    ImportRequest request = {.path = program->path, .function = program->name};
    FOR_EACH (given, flags)
        PUSH(arena, request.flags, *given);
    PUSH(arena, request.flags, flag);
    const char *error = NULL;
    return import_program(arena, &request, &error);
}

bool char_is_unsigned(StringList flags)
{
    return (CHAR_MIN == 0) == !*in_force(&FAMILIES[0], flags);
}

static void add_types(Text *text, SymbolList symbols)
{
    FOR_EACH (symbol, symbols)
        text_add(text, "%s\n", scalar_name((*symbol)->type.scalar));
}

/* What variants are made from. They keep the rest of the function as it is written. */
static const char *regions_text(Arena *arena, const Program *program)
{
    Text text = {.arena = arena};
    FOR_EACH (region, program->regions) {
        add_types(&text, (*region)->outer);
        add_types(&text, (*region)->scratch);
        text_add(&text, "%s\n", stmt_text(arena, (*region)->body));
    }
    return text_string(&text);
}

bool depends_on_sign_of_char(Arena *arena, const Program *program, StringList flags)
{
    const Program *other =
        read_again(arena, program, flags, char_is_unsigned(flags) ? "-fsigned-char" : "-funsigned-char");
    return !other || strcmp(regions_text(arena, program), regions_text(arena, other)) != 0;
}
