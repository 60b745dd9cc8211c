/* Keeps whet from running code that may reach the user's files, other processes or the network. Tuning calls a function
 * thousands of times, also with arguments that its program never gives it. */
#ifndef WHET_AUTOTUNE_MEASURE_IO_GUARD_H
#define WHET_AUTOTUNE_MEASURE_IO_GUARD_H

#include "ast/program.h"
#include "autotune/measure/process.h"

/* These return NULL, or a message that says why the function is not run. */

/* By the text of the function and its helpers. */
const char *io_in_source(Arena *arena, const Program *program);

/* By the symbols that `library`, a build of the function, and the libraries that it loads leave undefined. */
const char *io_in_library(Arena *arena, const Program *program, const char *library, Interrupt interrupt);

#endif
