/* Generates a variant in a child, since specializers and passes may crash or never end. */
#ifndef WHET_AUTOTUNE_TUNE_GENERATION_H
#define WHET_AUTOTUNE_TUNE_GENERATION_H

#include "autotune/tune/child.h"
#include "autotune/tune/tune.h"

/* It has no answers yet, and so gives the defaults. */
VariantRequest request_for_device(const TuneRequest *tuning, const Device *device);

/* It has no references yet. How long it may take, and what it listens to, are left to the caller: it has no budget,
 * interrupt or meter. */
BenchRequest request_for_bench(const TuneRequest *tuning);

/* Runs `tuning->generate`. Gives `*cause` unless that is done within `seconds`. After a loaded
 * specializer's fault, the supervision may have the variant made again without it. */
ChildEnding generate_apart(Arena *arena, const TuneRequest *tuning, const VariantRequest *request, double seconds,
                           Variant *variant, const char **cause);

#endif
