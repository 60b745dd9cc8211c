/* Runs a function once, on this thread. */
#ifndef WHET_AUTOTUNE_RUNTIME_CALL_H
#define WHET_AUTOTUNE_RUNTIME_CALL_H

#include "autotune/runtime/function.h"
#include "autotune/runtime/kernel_log.h"

typedef struct {
    whet_function *function;
    const Value *values;
    cl_command_queue queue; /* for kernels and copies; NULL for the function's own */
    KernelLog *log;         /* or NULL */
} Call;

/* Checks the lengths, picks a candidate, and returns once the results are in place. */
whet_status call_perform(const Call *call, whet_error *error);

/* The same, if it can be done by enqueueing kernels and waiting for nothing. Otherwise `*enqueued` is false, and no
 * argument has changed. */
whet_status call_enqueue(const Call *call, bool *enqueued, whet_error *error);

#endif
