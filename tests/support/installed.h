/* whet as a user has it after `make install`. Any failure fails the test. */
#ifndef WHET_TESTS_SUPPORT_INSTALLED_H
#define WHET_TESTS_SUPPORT_INSTALLED_H

#include "tests/support/workspace.h"

/* Runs `script` in bash, which stops at the first failure, and expects `status`. In it, $repository is the checkout,
 * $built is the folder that has whet and libwhet, $compiler is one with the sanitizers that they were built with, and
 * `make_whet` runs make in the checkout on what is already built. The installed whet and its pkg-config files come
 * first in their search paths. */
Ran run_script(Workspace *workspace, int status, const char *script);

/* For a test of packages, which are never made from a sanitized build, or one where sanitizers have nothing to see. */
void skip_if_sanitized(void);

/* Installs what is built, beside the test's folder. Returns the prefix, which scripts have as $prefix. */
const char *install_whet(Workspace *workspace);

/* Builds `program` against the installed libwhet through pkg-config, with warnings as errors. `arguments` are its
 * sources and any other flags, as words of a script: "\"$repository\"/examples/host.c -lm". */
void build_installed(Workspace *workspace, const char *program, const char *arguments);

#endif
