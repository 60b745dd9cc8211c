/* What the parts of a tiled kernel share: the work-group's tile of results, and a work-item's place in it. Along each
 * side, a *position* counts the iterations of that side's loops from 0. */
#ifndef WHET_BACKENDS_OPENCL_TILE_H
#define WHET_BACKENDS_OPENCL_TILE_H

#include "ast/passes/tiled_nest.h"
#include "backends/opencl/kernel.h"

typedef struct {
    StmtList loops;
    int items, each, lanes; /* work-items; the positions that one takes; and how many of those lie side by side */
    const Expr *count;      /* of all positions */
    const Expr *first;      /* the tile's */
    const Expr *item;       /* which of the work-items this is */
    const Expr *is_full;    /* every position of the tile has a result with some position of the other side */
} Edge;

typedef struct {
    Arena *arena;
    Kernel *kernel;
    TiledNest nest;
    TileShape shape;
    Edge edges[TILE_SIDES];
    const Expr *first_column; /* the counter at position 0 of the columns' fastest loop */
    const Expr *widest_row;   /* the counter of the tile's row with the most columns, where there is a slope */
    const Expr *has_results;  /* at least one */
    const Expr *is_whole;     /* all the tile's results exist, and no vector of them crosses from one row to the next */
} Tile;

/* The values of a side's counters at a position. */
typedef struct {
    TileSide side;
    const Expr *position;
    ExprList counters;
} Spot;

/* Makes the kernel, and appends the declarations that its other statements need. */
Tile tile_new(Arena *arena, const TiledNest *nest, TileShape shape, StmtList *statements);

/* The position of a work-item's own number `index` along a side, from the tile's first. */
const Expr *own_offset(const Tile *tile, TileSide side, const Expr *index);

/* At an offset from the tile's first position. This may append declarations. */
Spot spot_at(const Tile *tile, TileSide side, const Expr *offset, StmtList *statements);

const Expr *expr_at_spot(const Tile *tile, const Spot *spot, const Expr *expr);
const Stmt *stmt_at_spot(const Tile *tile, const Spot *spot, const Stmt *stmt);

/* Whether the nest has an iteration there, within this tile; and whether it has the one at both. */
const Expr *spot_is_used(const Tile *tile, const Spot *spot);
const Expr *result_exists(const Tile *tile, const Spot *row, const Spot *column);

/* The counters of perfectly nested loops in their iteration number `index`. */
ExprList counters_at(Arena *arena, StmtList loops, const Expr *index);

#endif
