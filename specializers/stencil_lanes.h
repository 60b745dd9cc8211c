/* What the specializers for stencils share. */
#ifndef WHET_SPECIALIZERS_STENCIL_LANES_H
#define WHET_SPECIALIZERS_STENCIL_LANES_H

#include <whet/specializer.h>

/* Whether a parallel loop holds other loops, and all of those go over only a few neighbours. */
bool is_row_of_windows(const whet_loop *loop);

/* Offers lanes along the rows of a nest: to its innermost loops, or to those around a window of a few neighbours. */
void offer_row_lanes(whet_variant *variant, const whet_loop *nest, bool large);

/* Whether the nest does so much with each byte that memory does not hold it back. */
bool is_dense(const whet_loop *nest);

#endif
