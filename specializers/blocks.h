/* Sizes the blocks, panels and pieces of a contraction for the caches and the cores. */
#ifndef WHET_SPECIALIZERS_BLOCKS_H
#define WHET_SPECIALIZERS_BLOCKS_H

#include "specializers/products.h"

/* The arguments of whet_block_in_strips. */
typedef struct {
    whet_block_shape shape;
    int strips, bunch;
} Blocks;

/* `registers` has the rows, lanes and vectors of a tile. */
Blocks choose_blocks(whet_variant *variant, const whet_device *device, const whet_loop *depth, Layout layout,
                     whet_block_shape registers);

static inline long divide_up(long a, long b)
{
    return (a + b - 1) / b;
}

#endif
