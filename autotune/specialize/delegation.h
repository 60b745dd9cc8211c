/* A script's `specialize` line, which leaves steps to a specializer. It is also the one way to script a pass that is a
 * specializer's own. */
#ifndef WHET_AUTOTUNE_SPECIALIZE_DELEGATION_H
#define WHET_AUTOTUNE_SPECIALIZE_DELEGATION_H

#include "autotune/specialize/variant.h"

/* Runs the specializer of this name, or with NULL all of them as usual. Without a nest, one for nests takes each that
 * it applies to. The choices that are not given stay open. */
void delegate(whet_variant *variant, const char *name, const whet_loop *nest, AnswerList given);

/* How a variant stood before a specializer ran. */
typedef struct {
    const Region *region;
    int steps, choices;
} Handover;

Handover hand_over(const whet_variant *variant);

/* Afterwards. If any step since has no command, the first gets the line that runs the specializer again with the same
 * answers, and the others get empty ones. */
void take_back(whet_variant *variant, Handover handover, const whet_specializer *specializer, const whet_loop *nest);

#endif
