/* What one group of rows does with one panel, or with one strip of it. Private to blocking. */
#ifndef WHET_AST_PASSES_BLOCK_TILE_H
#define WHET_AST_PASSES_BLOCK_TILE_H

#include "ast/passes/packing.h"
#include "ast/passes/transform.h"

typedef struct {
    const Expr *begin, *end;
} Range;

typedef struct {
    Arena *arena;
    const Region *region;
    Contraction nest;
    BlockShape shape;
    Location location;
    const Symbol *blocks, *panels, *pieces, *groups; /* the new iterators */
    Range rows;                                      /* those of the block that have a column in the panel */
    const Expr *has_rows;
    PanelColumns columns;
} Blocking;

/* One piece of the inner loop, which may be all of it. */
typedef struct {
    const Stmt *depth; /* reads what is packed */
    const Expr *is_first, *is_last;
} Piece;

/* The three parts of the body, once variables go through buffers. */
typedef struct {
    const Stmt *before, *after;
    StmtList declarations, clearing, loads, stores;
} Parts;

Parts parts_of(const Blocking *blocking);

const Stmt *tile_work(const Blocking *blocking, const Parts *parts, Range rows, Piece piece);

/* How much a bound grows with each row. */
long row_slope(const Blocking *blocking, const Expr *bound);

/* Whether a bound of the loop moves with the rows. */
bool is_slanted(const Blocking *blocking, const Stmt *loop);

const Expr *at_row(const Blocking *blocking, const Expr *expr, const Expr *row);

/* From the loop's first iteration in any of these rows to its last. */
Range reach_of(const Blocking *blocking, const Stmt *loop, Range rows);

#endif
