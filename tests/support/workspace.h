/* A temporary folder for one test to work in, and the programs that it runs there. Any failure fails the test. */
#ifndef WHET_TESTS_SUPPORT_WORKSPACE_H
#define WHET_TESTS_SUPPORT_WORKSPACE_H

#include "ast/arena.h"

#include <setjmp.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include <cmocka.h>

typedef struct {
    Arena *arena;
    const char *repository; /* the working folder before and after the test */
    const char *folder;     /* the working folder during it; its name has a space and a quote */
    const char *whet;       /* the program under test */
} Workspace;

/* The test's state is a Workspace. */
#define WORKSPACE_TEST(test) cmocka_unit_test_setup_teardown(test, workspace_enter, workspace_leave)
int workspace_enter(void **state);
int workspace_leave(void **state);

/* The test's state is an Arena, and it needs no folder. */
#define ARENA_TEST(test) cmocka_unit_test_setup_teardown(test, open_arena, close_arena)
int open_arena(void **state);
int close_arena(void **state);

void write_file(const char *path, const char *text);
const char *read_file(Workspace *workspace, const char *path);
bool file_exists(const char *path);

/* The names in a folder, sorted, with a space after each. */
const char *list_folder(Workspace *workspace, const char *path);

/* `text` with its first `old`, which must be there, changed. */
const char *replaced(Arena *arena, const char *text, const char *old, const char *replacement);

int count_occurrences(const char *text, const char *part);

#define assert_contains(text, part) check_contains(text, part, true, __FILE__, __LINE__)
#define assert_lacks(text, part) check_contains(text, part, false, __FILE__, __LINE__)
void check_contains(const char *text, const char *part, bool expected, const char *file, int line);

typedef struct {
    int status; /* the exit status, or 128 and the signal */
    const char *out, *err;
} Ran;

/* Splits `command` at spaces; no shell is involved. The word "whet" stands for the program under test. The program's
 * stderr is `error_descriptor`, or is captured if that is -1. */
pid_t start_command(Workspace *workspace, const char *command, int error_descriptor);
Ran finish_command(Workspace *workspace, pid_t process);

/* Fails, and shows what the command wrote, unless it exits with `status`. */
Ran run_expecting(Workspace *workspace, int status, const char *command);

/* Whether a config conforms to configs/config.schema.json. */
bool conforms_to_schema(Workspace *workspace, const char *path);

#endif
