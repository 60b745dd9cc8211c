/* The built-in specializers. */
#ifndef WHET_AUTOTUNE_SPECIALIZE_TABLE_H
#define WHET_AUTOTUNE_SPECIALIZE_TABLE_H

#include "autotune/specialize/generate.h"

/* Ends with NULL. Those for regions run in this order; among those for a nest, the first that applies is the default.
 */
extern const whet_specializer *const SPECIALIZERS[];

/* Those of the built-in ones, and then those of the loaded ones. */
StringList all_specializer_names(Arena *arena, SpecializerList loaded);

bool names_contain(StringList names, const char *name);

/* Whether --only and --without let the specializer of that name run. */
bool specializer_is_allowed(StringList only, StringList without, const char *name);

#endif
