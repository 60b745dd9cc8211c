/* The process in which the user's function and its variants run.
 *
 * It is the same executable, started again: a process that has loaded OpenCL cannot fork a usable child. So every
 * program that opens a bench, tests too, begins with
 *
 *     if (worker_requested(argc, argv))
 *         worker_main();
 */
#ifndef WHET_AUTOTUNE_MEASURE_WORKER_H
#define WHET_AUTOTUNE_MEASURE_WORKER_H

#include <stdbool.h>

#define WORKER_ARGUMENT "--internal-worker"

bool worker_requested(int argc, char *const *argv);

/* Serves the bench that started this process, and exits when that is gone. */
_Noreturn void worker_main(void);

#endif
