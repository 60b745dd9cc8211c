/* Imports a few lines of C through a temporary file. */
#include "tests/support/snippet.h"

#include <setjmp.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

const Program *try_import_snippet(Arena *arena, const char *source, ImportRequest request, const char **error)
{
    const char *folder = getenv("TMPDIR");
    char *path = arena_format(arena, "%s/snippet-XXXXXX.c", folder && *folder ? folder : "/tmp");
    int file = mkstemps(path, (int)strlen(".c"));
    assert_true(file >= 0);
    assert_int_equal(write(file, source, strlen(source)), strlen(source));
    close(file);

    request.path = path;
    const Program *program = import_program(arena, &request, error);
    unlink(path);
    return program;
}

const Program *import_snippet(Arena *arena, const char *source)
{
    const char *error = "";
    const Program *program = try_import_snippet(arena, source, (ImportRequest){0}, &error);
    if (!program)
        fail_msg("%s", error);
    return program;
}
