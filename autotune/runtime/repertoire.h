/* A function's candidates, with their code loaded as it is needed. That code has the imports' addresses in it, so a
 * function that binds an import gets a repertoire of its own. */
#ifndef WHET_AUTOTUNE_RUNTIME_REPERTOIRE_H
#define WHET_AUTOTUNE_RUNTIME_REPERTOIRE_H

#include "autotune/runtime/base.h"
#include "autotune/runtime/candidate.h"
#include "autotune/runtime/values.h"

typedef struct {
    atomic_int references;
    Arena *arena;
    Base *base;
    void **addresses;
    LIST(Candidate) candidates; /* latest first, and then the original */
    pthread_mutex_t lock;       /* held while one is made ready */
    Candidate *_Atomic pinned;  /* the one that holds the function's static variables */
} Repertoire;

/* `values` has every import. */
whet_status repertoire_new(Base *base, const Value *values, Repertoire **repertoire, whet_error *error);
Repertoire *repertoire_retain(Repertoire *repertoire);
void repertoire_release(Repertoire *repertoire);

/* Settles whether it is READY or UNUSABLE; or else learns something that bears on the choice, and leaves it UNTRIED.
 * It fails only for lack of memory. */
whet_status repertoire_try(Repertoire *repertoire, Candidate *candidate, whet_error *error);

/* Adds a line for each entry that is known not to run here, each after a line break. */
void repertoire_list_problems(const Repertoire *repertoire, Text *text);

#endif
