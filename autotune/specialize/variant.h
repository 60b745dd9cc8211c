/* What stands behind the handles of whet/specializer.h. */
#ifndef WHET_AUTOTUNE_SPECIALIZE_VARIANT_H
#define WHET_AUTOTUNE_SPECIALIZE_VARIANT_H

#include "ast/passes/pass.h"
#include "autotune/specialize/generate.h"

#include <whet/specializer.h>

/* Where an attempt goes back to. Trees are immutable, so undoing is just remembering. */
typedef struct {
    const Region *region;
    StepList steps;
    const char *exact_for;
} Checkpoint;

struct whet_variant {
    Arena *arena;
    const VariantRequest *request;
    Pass pass;
    const Region *region;     /* the one in hand; NULL after a refusal */
    const Region *normalized; /* what it was before any step */
    const char *label;        /* of the device, where there are several: it goes before the name of each choice */
    const char *running;      /* the loaded specializer whose turn it is; or NULL */
    const char *exact_for;    /* the one that set `pass.exact`; NULL if none did */
    ChoiceList choices;
    StepList steps;
    LIST(Checkpoint) attempts;
    LIST(whet_loop *) loops;
    LIST(whet_array *) arrays;
    struct Following *following; /* with a script */
};

struct whet_region {
    whet_variant *variant;
    const whet_loop *nest; /* NULL for the whole region */
};

struct whet_loop {
    whet_variant *variant;
    const Symbol *iterator;
};

struct whet_array {
    whet_variant *variant;
    const Symbol *symbol;
    const char *label; /* unique in the variant */
};

/* One handle a symbol, so that specializers can compare them. */
whet_loop *loop_handle(whet_variant *variant, const Symbol *iterator);
whet_array *array_handle(whet_variant *variant, const Symbol *symbol);

bool is_left_out(const whet_variant *variant, const char *name);

/* Whether the pass may run: nothing was refused before, and the user did not leave it out. */
bool begin_step(whet_variant *variant, const char *pass);

/* Takes a pass's result, or its refusal, and notes the step. */
void end_step(whet_variant *variant, const Region *result, const char *pass, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

#endif
