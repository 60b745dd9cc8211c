/* A loaded function. Only its count of fallbacks and its tasks change once it is made. */
#ifndef WHET_AUTOTUNE_RUNTIME_FUNCTION_H
#define WHET_AUTOTUNE_RUNTIME_FUNCTION_H

#include "autotune/runtime/repertoire.h"
#include "autotune/runtime/task_line.h"

struct whet_function {
    Base *base;
    Repertoire *repertoire; /* NULL until every import is bound */
    whet_parameter *shown;  /* one a slot */
    bool writes_mirror;     /* so its calls may wait for each other, and must keep out of the caller's queue */
    atomic_ulong fallbacks;
    TaskLine tasks;
    Value values[]; /* one a slot: what is bound, and the defaults */
};

/* The function's own values, with the arguments added. `values` has room for each slot. */
whet_status function_values(const whet_function *function, const whet_argument *arguments, size_t count,
                            Purpose purpose, Value *values, whet_error *error);

#endif
