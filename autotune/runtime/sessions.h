/* The prepared contexts of a candidate that uses OpenCL. Each serves one call at a time, so there come to be as many as
 * there are calls at once. */
#ifndef WHET_AUTOTUNE_RUNTIME_SESSIONS_H
#define WHET_AUTOTUNE_RUNTIME_SESSIONS_H

#include "autotune/runtime/base.h"
#include "autotune/runtime/candidate.h"
#include "autotune/runtime/reserve.h"

struct Session {
    Session *next;
    whet_context_1 context;
    Reserve reserve;
    bool has_failed; /* in `prepare`, so every region will run as it was written */
};

/* Prepares the first one. With WHET_DEVICE_FAILED, `problem` says why. */
whet_status session_try(Base *base, Candidate *candidate, char problem[static PROBLEM_BYTES]);

/* NULL if there is no memory. */
Session *session_take(Base *base, Candidate *candidate);
void session_give(Base *base, Candidate *candidate, Session *session);

void sessions_close(Base *base, Candidate *candidate);

#endif
