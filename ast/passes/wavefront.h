/* A nest in which each point needs those before it in both loops, as in Gauss-Seidel sweeps and edit distances. */
#ifndef WHET_AST_PASSES_WAVEFRONT_H
#define WHET_AST_PASSES_WAVEFRONT_H

#include "ast/passes/pass.h"

/* By how many columns each row must lag behind the one before for their points to be independent. Returns 0 after
 * refusing if the loop and the one inside it cannot be skewed. */
long row_lag(Pass *pass, const Region *region, const Symbol *iterator);

/* whet/specializer.h says what whet_skew_rows does. `strips` is the `each` of band_count. */
const Region *skew_rows(Pass *pass, const Region *region, const Symbol *iterator, int together, int height, int strips);

#endif
