/* Checks the names after --without that only a loaded specializer can know: those of its own passes. */
#ifndef WHET_AUTOTUNE_TUNE_EXCLUSIONS_H
#define WHET_AUTOTUNE_TUNE_EXCLUSIONS_H

#include "autotune/tune/tune.h"

/* The request needs its `arguments`, `devices` and `generate`. Returns what is wrong, or NULL. A name that can be
 * neither found nor ruled out only gets a warning. */
const char *check_own_passes(Arena *arena, const TuneRequest *request);

#endif
