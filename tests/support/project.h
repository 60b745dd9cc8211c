/* The small project in tests/end_to_end/inputs, as a user would lay it out. */
#ifndef WHET_TESTS_SUPPORT_PROJECT_H
#define WHET_TESTS_SUPPORT_PROJECT_H

#include "tests/support/sample_entry.h"
#include "tests/support/workspace.h"

/* Vector lanes make this sum several times faster, so that no test hangs on a close race with the original. */
#define TUNE_DOT "whet tune src/kernel.c --function weighted_dot --set n=8000 "
#define FLAGS " -- -Iinclude"

/* Writes src/kernel.c, src/driver.c and include/weight.h into the workspace. */
Workspace *project_create(void **state);

#endif
