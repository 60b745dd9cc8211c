/* How commands report errors. */
#include "autotune/cli/command.h"

#include <stdio.h>
#include <string.h>

/* Editors jump to "file:line:column:" only at the start of a line. */
static bool starts_with_place(const char *message)
{
    const char *colon = message + strcspn(message, ":\n");
    for (int number = 0; number < 2; number++) {
        size_t digits = *colon == ':' ? strspn(colon + 1, "0123456789") : 0;
        if (!digits)
            return false;
        colon += 1 + digits;
    }
    return *colon == ':';
}

void complain(const char *message)
{
    size_t length = strlen(message);
    fprintf(stderr, "%s%s%s", starts_with_place(message) ? "" : "whet: ", message,
            length && message[length - 1] == '\n' ? "" : "\n");
}

Status fail(Status status, const char *message)
{
    complain(message);
    return status;
}
