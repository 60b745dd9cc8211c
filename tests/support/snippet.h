/* Imports a few lines of C, so that a test can read as an example. */
#ifndef WHET_TESTS_SUPPORT_SNIPPET_H
#define WHET_TESTS_SUPPORT_SNIPPET_H

#include "ast/import/import.h"

/* The only function of `source`, or its only one that is not static. Fails the running test on an error. The file that
 * `path` names is gone by the time this returns. */
const Program *import_snippet(Arena *arena, const char *source);

/* As import_program(), with `source` in the place of the request's path. */
const Program *try_import_snippet(Arena *arena, const char *source, ImportRequest request, const char **error);

#endif
