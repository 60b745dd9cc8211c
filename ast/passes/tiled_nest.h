/* Recognises a nest whose results a work-group can take tile by tile: parallel loops around inner loops that read some
 * values by row and the others by column. Each value is then fetched once for a whole side of the tile. The pass only
 * tags the nest, and the backend asks again what it is made of. */
#ifndef WHET_AST_PASSES_TILED_NEST_H
#define WHET_AST_PASSES_TILED_NEST_H

#include "ast/passes/pass.h"

typedef enum { ROWS, COLUMNS, TILE_SIDES } TileSide;

/* What one instruction of the matrix units spans. */
enum { MATRIX_ROW_ITEMS = 8, MATRIX_COLUMN_ITEMS = 4, MATRIX_STEPS = 4 };

/* What every step computes from memory, and is the same along the other side. */
typedef struct {
    const Expr *value;
    TileSide side;
    const Symbol *variable; /* stands for it in `work` */
} StagedValue;

typedef struct {
    /* The perfect nest. Each list counts its loops' iterations as one range, with the last loop the fastest. There may
     * be no rows: what all columns share then counts as one row's. */
    StmtList batches, sides[TILE_SIDES];
    long slope; /* how one bound of the columns moves with each row, as in a triangle; then each side is one loop */

    /* Its body: `before`, then `around`, `depth` and `within` perfectly nested around `work`, and then `after`. */
    const Stmt *before, *after;
    StmtList around;
    const Stmt *depth;
    StmtList within; /* these have constant bounds, and `steps` iterations together */
    long steps;
    const Stmt *work; /* touches no memory, and cannot fault */

    LIST(StagedValue) staged;
    SymbolList carried; /* the variables that `before` declares for the other parts */

    /* Where the work only adds a row's double times a column's to a variable, or subtracts it; else `sum` is NULL. */
    struct {
        const Symbol *sum;
        bool subtracts;
    } product;
} TiledNest;

/* `columns` is the iterator of the fastest loop of the columns. These return false after refusing. Only the second
 * checks the dependences. */
bool find_tiled_nest(Pass *pass, const Stmt *top, const Symbol *columns, TiledNest *nest);
bool find_tileable_nest(Pass *pass, const Region *region, const Symbol *top, const Symbol *columns, TiledNest *nest);

/* Returns false after refusing. Passes may change the inner loops of a tagged nest, so the backend asks this again. */
bool require_fitting_shape(Pass *pass, const Stmt *loop, TileShape shape, const TiledNest *nest);

/* The elements from one step to the next in a value's buffer, with room for padding. */
long staged_pitch(const TileShape *shape, TileSide side);

const Region *use_tiles(Pass *pass, const Region *region, const Symbol *top, const Symbol *columns, TileShape shape,
                        long local_bytes);

#endif
