#include "autotune/record/texts.h"

#include <ctype.h>

bool is_identifier(const char *text)
{
    for (const char *character = text; *character; character++)
        if (!isalnum((unsigned char)*character) && *character != '_')
            return false;
    return *text && !isdigit((unsigned char)*text);
}
