/* The built-in specializers. */
#ifndef WHET_AUTOTUNE_SPECIALIZE_TABLE_H
#define WHET_AUTOTUNE_SPECIALIZE_TABLE_H

#include <whet/specializer.h>

/* Ends with NULL. Those for regions run in this order; among those for a nest, the first that applies is the default.
 */
extern const whet_specializer *const SPECIALIZERS[];

#endif
