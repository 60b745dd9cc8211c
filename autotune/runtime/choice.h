/* Picks the candidate for a call. */
#ifndef WHET_AUTOTUNE_RUNTIME_CHOICE_H
#define WHET_AUTOTUNE_RUNTIME_CHOICE_H

#include "autotune/runtime/repertoire.h"

/* What it gives is READY. Values may be missing. This loads code only the first time that a candidate is wanted. */
whet_status choose_candidate(Repertoire *repertoire, const Value *values, Candidate **chosen, whet_error *error);

/* Loads what calls at each of the tuned sizes would run, so that they need not. */
whet_status choose_ahead(Repertoire *repertoire, const Value *values, whet_error *error);

/* The product, over the sizes, of how many times larger or smaller each is than in tuning. */
double size_distance(const Signature *signature, const Candidate *candidate, const Value *values);

#endif
