/* The texts that a bench checks variants against, generated in a child since a pass may crash or never end. */
#ifndef WHET_AUTOTUNE_TUNE_REFERENCES_H
#define WHET_AUTOTUNE_TUNE_REFERENCES_H

#include "autotune/measure/bench.h"
#include "autotune/specialize/generate.h"
#include "autotune/tune/child.h"

/* They are for the host, whatever the request's device. Gives `*cause` unless that is done within `seconds`. */
ChildEnding generate_references(Arena *arena, VariantRequest request, double seconds, Interrupt interrupt,
                                References *references, const char **cause);

#endif
