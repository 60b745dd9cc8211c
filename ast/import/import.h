/* Reads a function from a C file, through libclang. */
#ifndef WHET_AST_IMPORT_IMPORT_H
#define WHET_AST_IMPORT_IMPORT_H

#include "ast/program.h"

typedef struct {
    const char *path;
    const char *function; /* NULL: the file's only function; or else the only one but main that is not static */
    StringList flags;     /* the user's compiler flags */
    bool runnable_sketch; /* see Program.sketch_is_runnable */
} ImportRequest;

/* The arena owns the result. On bad input returns NULL, with a message of one or more lines in `*error`. */
const Program *import_program(Arena *arena, const ImportRequest *request, const char **error);

#endif
