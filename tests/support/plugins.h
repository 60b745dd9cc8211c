/* Builds tests/end_to_end/inputs/plugin.c as a user would. Any failure fails the test. */
#ifndef WHET_TESTS_SUPPORT_PLUGINS_H
#define WHET_TESTS_SUPPORT_PLUGINS_H

#include "tests/support/workspace.h"

/* `flags` are words of a script, and may define that file's macros. */
void build_plugin(Workspace *workspace, const char *library, const char *flags);

#endif
