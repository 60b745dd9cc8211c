/* What a variant calls while it prepares or runs. */
#ifndef WHET_AUTOTUNE_RUNTIME_HOOKS_H
#define WHET_AUTOTUNE_RUNTIME_HOOKS_H

#include "autotune/runtime/base.h"
#include "autotune/runtime/candidate.h"
#include "autotune/runtime/embedded/hosted.h"
#include "autotune/runtime/kernel_log.h"

typedef struct Hooks {
    whet_hosted_1 hosted; /* first, since the context's `user` points to both */
    Base *base;
    Candidate *candidate;
    cl_command_queue queue;
    KernelLog *log; /* or NULL */

    void (*before_fallback)(struct Hooks *hooks); /* or NULL */
    void *data;                                   /* for that */

    atomic_bool has_launched, has_erred;
    bool was_misplaced; /* the first error came before its region launched anything */
    char *message;      /* room for the first error: PROBLEM_BYTES */
} Hooks;

/* Fills in `hosted` but for `enqueues_only`, and points the context at it. */
void hooks_attach(Hooks *hooks, whet_context_1 *context);

#endif
