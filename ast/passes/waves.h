/* Tiles for a nest that fills a table, in which an entry may need any of those above it and to its left. */
#ifndef WHET_AST_PASSES_WAVES_H
#define WHET_AST_PASSES_WAVES_H

#include "ast/passes/pass.h"

/* whet/specializer.h says what whet_tile_in_waves does. Sets `*bands` to the iterator of the loop over one wave. */
const Region *tile_in_waves(Pass *pass, const Region *region, const Symbol *iterator, int height, int width,
                            const Symbol **bands);

#endif
