/* Lines of the user's files, as a config quotes them. */
#ifndef WHET_AUTOTUNE_RECORD_QUOTE_H
#define WHET_AUTOTUNE_RECORD_QUOTE_H

#include "ast/arena.h"

typedef struct {
    const char *path;
    StringList lines;
} QuotedFile;

/* Reads each file once. Start one as `Quoter quoter = {.arena = arena}`. */
typedef struct {
    Arena *arena;
    LIST(QuotedFile) files;
} Quoter;

/* Has the quoter take this for the file's contents. */
void quoter_add(Quoter *quoter, const char *path, const char *text);

/* The line with its white space evened out, and cut short if it is very long. NULL if there is no such line. */
const char *quote_line(Quoter *quoter, const char *path, int line);

#endif
