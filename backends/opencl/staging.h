/* Brings a piece of a tiled nest's staged value into local memory. The work-items fetch the next piece into registers
 * before they compute with the current one, and store it afterwards into the other half of the buffer. */
#ifndef WHET_BACKENDS_OPENCL_STAGING_H
#define WHET_BACKENDS_OPENCL_STAGING_H

#include "backends/opencl/tile.h"

typedef struct {
    const Symbol *buffer; /* two halves, each with a row for every step of a piece */
    long pitch, half;
    const Expr *is_full;                       /* all that the piece reads exists */
    StmtList registers, quick, careful, store; /* the declarations; the fetches where it is full, and where not */
} Staging;

/* `piece` is the inner loop's counter where the piece to fetch starts, and `half` says where it goes, as 0 or 1. This
 * appends to `prologue` what need not be computed again for each piece. */
Staging stage_value(const Tile *tile, const StagedValue *staged, const Expr *piece, const Expr *half,
                    StmtList *prologue);

/* The buffer's element for a step of the piece, and an offset in the tile. */
const Expr *staged_element(Arena *arena, const Staging *staging, const Expr *half, const Expr *step,
                           const Expr *offset);

/* The counters of the inner loop, and of those within it, in a step of a piece; and those loops. */
ExprList counters_in_step(const Tile *tile, const Expr *piece, const Expr *step);
StmtList piece_loops(const Tile *tile);

#endif
