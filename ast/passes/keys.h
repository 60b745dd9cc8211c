/* Bins are updated one at a time, but the arithmetic that picks them need not be. It moves to a loop of its own, which
 * can have lanes, and which leaves a tile's keys in small buffers. */
#ifndef WHET_AST_PASSES_KEYS_H
#define WHET_AST_PASSES_KEYS_H

#include "ast/passes/pass.h"

/* See whet_stage_keys. Sets `*computing` to the iterator of the new loop that fills the buffers. */
const Region *stage_keys(Pass *pass, const Region *region, const Symbol *iterator, int size, const Symbol **computing);

#endif
