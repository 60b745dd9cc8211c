/* What a release stored, as it would have been on this machine. Any failure fails the test. */
#ifndef WHET_TESTS_SUPPORT_RELEASED_H
#define WHET_TESTS_SUPPORT_RELEASED_H

#include "tests/support/workspace.h"

/* A config or a journal, with the names of this machine's CPU and gcc. */
const char *as_if_from_here(Workspace *workspace, const char *text);

/* A journal of one run, under the digest that its first line has now. */
const char *with_run_renamed(Arena *arena, const char *journal);

#endif
