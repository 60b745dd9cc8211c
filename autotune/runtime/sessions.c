#include "autotune/runtime/sessions.h"

#include "autotune/runtime/hooks.h"

#include <stdlib.h>
#include <string.h>

static Session *session_new(Base *base, Candidate *candidate, char *problem)
{
    Session *session = calloc(1, sizeof *session);
    if (!session)
        return NULL;
    Hooks hooks = {.base = base, .candidate = candidate, .queue = base->station.side, .message = problem};
    hooks_attach(&hooks, &session->context);
    session->has_failed = candidate->code.object.exports->prepare(&session->context) != 0;
    return session;
}

/* The variant waits for its queue, which must therefore not be the caller's. */
static void session_free(Base *base, Candidate *candidate, Session *session)
{
    char problem[PROBLEM_BYTES];
    Hooks hooks = {.base = base, .candidate = candidate, .queue = base->station.side, .message = problem};
    hooks_attach(&hooks, &session->context);
    candidate->code.object.exports->release(&session->context);
    reserve_release(&session->reserve);
    free(session);
}

whet_status session_try(Base *base, Candidate *candidate, char problem[static PROBLEM_BYTES])
{
    Session *session = session_new(base, candidate, problem);
    if (!session)
        return WHET_OUT_OF_MEMORY;
    bool has_failed = session->has_failed;
    session_give(base, candidate, session);
    return !has_failed ? WHET_OK : !strcmp(problem, "out of memory") ? WHET_OUT_OF_MEMORY : WHET_DEVICE_FAILED;
}

Session *session_take(Base *base, Candidate *candidate)
{
    char problem[PROBLEM_BYTES];
    pthread_mutex_lock(&candidate->lock);
    Session *session = candidate->idle;
    if (session)
        candidate->idle = session->next;
    pthread_mutex_unlock(&candidate->lock);
    return session ? session : session_new(base, candidate, problem);
}

void session_give(Base *base, Candidate *candidate, Session *session)
{
    if (session->has_failed) {
        session_free(base, candidate, session);
        return;
    }
    pthread_mutex_lock(&candidate->lock);
    session->next = candidate->idle;
    candidate->idle = session;
    pthread_mutex_unlock(&candidate->lock);
}

void sessions_close(Base *base, Candidate *candidate)
{
    while (candidate->idle) {
        Session *session = candidate->idle;
        candidate->idle = session->next;
        session_free(base, candidate, session);
    }
    if (candidate->program)
        base->station.cl.ReleaseProgram(candidate->program);
}
