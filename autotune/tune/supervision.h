/* What is known of each specializer's conduct over many variants: which loaded ones are still to be called, for how
 * long, and what the user is to hear of them. Each kind of trouble is told once. */
#ifndef WHET_AUTOTUNE_TUNE_SUPERVISION_H
#define WHET_AUTOTUNE_TUNE_SUPERVISION_H

#include "autotune/specialize/oversight.h"

typedef struct {
    void (*tell)(void *user, bool is_warning, const char *message); /* or NULL */
    void *user;
} Listener;

typedef struct Dossier Dossier;

typedef struct {
    Arena *arena;
    Listener listener;
    LIST(Dossier *) dossiers;
    ConductList conduct; /* in the latest variant */
    const char *fault;   /* how a loaded one crashed, hung or built an invalid tree in making that; or NULL */
} Supervision;

Supervision *supervision_new(Arena *arena, Listener listener);

/* The request's loaded specializers, but for those that have been retired on its device, at its sizes. */
SpecializerList supervision_in_service(Supervision *supervision, const VariantRequest *request);

/* How long one of its calls may take, where a whole variant may take `seconds`. */
double supervision_limit(Supervision *supervision, const char *name, double seconds);

/* Takes note of a variant that was generated. */
void supervision_review(Supervision *supervision, const VariantRequest *request, Variant *variant, ConductList conduct);

typedef struct {
    const whet_specializer *specializer;
    const char *function; /* that it was in; NULL if whet failed after it had returned */
    bool hung;
    const char *cause;
} Mishap;

/* Takes note of a variant that was not. One that has never worked here is retired for it. Returns whether to make
 * the variant again without that specializer. */
bool supervision_blame(Supervision *supervision, const VariantRequest *request, Mishap mishap);

/* Whether the specializer, which may be built in, had a part in the variant that was reviewed last. */
bool supervision_saw_use(const Supervision *supervision, const VariantRequest *request, const Variant *variant,
                         const char *name);

/* Why it has had a part in no variant, to follow its name: "applied to nothing". NULL if it has had one. */
const char *supervision_idleness(Supervision *supervision, const char *name);

/* Tells that of each loaded one that was allowed to run, unless the user knows already. */
void supervision_conclude(Supervision *supervision, const VariantRequest *request);

/* "the specializer `NAME` asserts, in its pass `PASS`: CLAIM" for each distinct claim among the steps. */
StringList claims_of(Arena *arena, StepList steps);

#endif
