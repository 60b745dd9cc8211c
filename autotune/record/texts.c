#include "autotune/record/texts.h"

#include <ctype.h>
#include <string.h>

bool is_identifier(const char *text)
{
    for (const char *character = text; *character; character++)
        if (!isalnum((unsigned char)*character) && *character != '_')
            return false;
    return *text && !isdigit((unsigned char)*text);
}

bool same_texts(StringList a, StringList b)
{
    for (int index = 0; index < a.count && index < b.count; index++)
        if (strcmp(a.items[index], b.items[index]) != 0)
            return false;
    return a.count == b.count;
}
