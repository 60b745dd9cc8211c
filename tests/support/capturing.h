/* Records calls as a user does, in a workspace: program.c, whose function `f` is recorded into the folder `calls`. */
#ifndef WHET_TESTS_SUPPORT_CAPTURING_H
#define WHET_TESTS_SUPPORT_CAPTURING_H

#include "autotune/capture/folder.h"
#include "tests/support/workspace.h"

#define CAPTURE "whet capture program.c --function f --into calls -o recording.c"

/* Writes program.c, captures it with the further `options`, and builds and runs the recording, which must succeed. */
Ran record(Workspace *workspace, const char *source, const char *options);

/* The values that `whet tune --arguments FOLDER` would take. */
SuppliedList recorded_values(Workspace *workspace, const char *folder);

/* Fails the test if there is none. */
const Supplied *supplied_named(SuppliedList values, const char *name);

#endif
