/* How an entry of the config stands to a run that is about to begin. */
#ifndef WHET_AUTOTUNE_TUNE_STORED_H
#define WHET_AUTOTUNE_TUNE_STORED_H

#include "autotune/tune/tune.h"

bool stored_is_of_function(Arena *arena, const Entry *entry, const TuneRequest *request);

/* 0 for the same sizes; otherwise it grows with each size's ratio. */
double stored_distance(const Entry *entry, const Arguments *arguments);

bool stored_is_for_model(const Entry *entry, const Device *device);

/* For an entry of the same function and sizes: what keeps its times from holding, as "the compiler has"; or NULL. */
const char *stored_change(Arena *arena, const Entry *entry, const TuneRequest *request, const Device *device);

/* Whether the entry's text is one that this run could have made, though its times may not hold. */
bool stored_text_holds(Arena *arena, const Entry *entry, const TuneRequest *request, const Device *device);

/* Whether the variant has the entry's choices and steps. */
bool stored_is_variant(const Entry *entry, const Variant *variant);

#endif
