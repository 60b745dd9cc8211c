#include "backends/opencl/tile.h"

#include "ast/simplify.h"
#include "ast/walk.h"

static const Expr *iterations_of(Arena *arena, StmtList loops)
{
    const Expr *count = expr_index(arena, 1);
    FOR_EACH (loop, loops)
        count = fold(arena, OP_MULTIPLY, count, fold_constant(arena, OP_MAX, loop_trips(arena, *loop), 0));
    return count;
}

ExprList counters_at(Arena *arena, StmtList loops, const Expr *index)
{
    ExprList counters = {0};
    for (int k = 0; k < loops.count; k++) {
        const Expr *rounds =
            fold(arena, OP_DIVIDE, index, iterations_of(arena, stmts_slice(arena, loops, k + 1, loops.count)));
        if (k > 0)
            rounds = fold(arena, OP_REMAINDER, rounds, loop_trips(arena, loops.items[k]));
        PUSH(arena, counters, fold(arena, OP_ADD, loops.items[k]->loop.lower, rounds));
    }
    return counters;
}

static const Stmt *fastest(const Tile *tile, TileSide side)
{
    return tile->edges[side].loops.items[tile->edges[side].loops.count - 1];
}

/* A bound of the columns, in the row with that counter. */
static const Expr *in_row(const Tile *tile, const Expr *bound, const Expr *row)
{
    Arena *arena = tile->arena;
    return simplify(arena, expr_replace(arena, bound, expr_variable(arena, fastest(tile, ROWS)->loop.iterator), row));
}

/* Whether that row has all the columns from one counter to another; or, with those two swapped, any of them. */
static const Expr *row_spans(const Tile *tile, const Expr *row, const Expr *from, const Expr *to)
{
    Arena *arena = tile->arena;
    const Stmt *columns = fastest(tile, COLUMNS);
    return fold(arena, OP_AND, fold(arena, OP_LESS_EQUAL, in_row(tile, columns->loop.lower, row), from),
                fold(arena, OP_LESS, to, in_row(tile, columns->loop.upper, row)));
}

static const Expr *row_has_columns(const Tile *tile, const Expr *row)
{
    const Stmt *columns = fastest(tile, COLUMNS);
    return fold(tile->arena, OP_LESS, in_row(tile, columns->loop.lower, row), in_row(tile, columns->loop.upper, row));
}

static bool rows_widen(const Tile *tile)
{
    return (tile->nest.slope > 0) == expr_uses(fastest(tile, COLUMNS)->loop.upper, fastest(tile, ROWS)->loop.iterator);
}

static void count_positions(Tile *tile)
{
    Arena *arena = tile->arena;
    const Stmt *columns = fastest(tile, COLUMNS);
    for (int side = 0; side < TILE_SIDES; side++)
        tile->edges[side].count = iterations_of(arena, tile->edges[side].loops);
    tile->first_column = columns->loop.lower;
    if (!tile->nest.slope)
        return;
    const Stmt *rows = fastest(tile, ROWS);
    const Expr *widest = rows_widen(tile) ? last_iteration(arena, rows) : rows->loop.lower;
    tile->first_column = in_row(tile, columns->loop.lower, widest);
    tile->edges[COLUMNS].count =
        fold(arena, OP_SUBTRACT, in_row(tile, columns->loop.upper, widest), tile->first_column);
}

static void place_in_warp(Tile *tile, StmtList *statements)
{
    Arena *arena = tile->arena;
    const long warp_items = (long)MATRIX_ROW_ITEMS * MATRIX_COLUMN_ITEMS,
               across = tile->shape.column_items / MATRIX_COLUMN_ITEMS;
    const Expr *item = tile->kernel->axes[0].item, *warp = fold_constant(arena, OP_DIVIDE, item, warp_items),
               *lane = fold_constant(arena, OP_REMAINDER, item, warp_items);
    tile->edges[ROWS].item = declare_value(
        arena, statements, "row_item",
        fold(arena, OP_ADD,
             fold_constant(arena, OP_MULTIPLY, fold_constant(arena, OP_DIVIDE, warp, across), MATRIX_ROW_ITEMS),
             fold_constant(arena, OP_DIVIDE, lane, MATRIX_COLUMN_ITEMS)));
    tile->edges[COLUMNS].item = declare_value(
        arena, statements, "column_item",
        fold(arena, OP_ADD,
             fold_constant(arena, OP_MULTIPLY, fold_constant(arena, OP_REMAINDER, warp, across), MATRIX_COLUMN_ITEMS),
             fold_constant(arena, OP_REMAINDER, lane, MATRIX_COLUMN_ITEMS)));
}

/* Pairs of work-items share their columns, and the pairs in a warp their rows. Local memory then serves a warp's
 * vectors in the fewest turns. */
static void place_item(Tile *tile, StmtList *statements)
{
    Arena *arena = tile->arena;
    const Expr *item = tile->kernel->axes[0].item;
    if (tile->shape.matrix_units) {
        place_in_warp(tile, statements);
        return;
    }
    int pair = tile->shape.row_items % 2 ? 1 : 2, across = tile->shape.column_items;
    const Expr *band =
        fold_constant(arena, OP_MULTIPLY, fold_constant(arena, OP_DIVIDE, item, (long)pair * across), pair);
    const Expr *row = pair > 1 ? fold(arena, OP_ADD, band, fold_constant(arena, OP_REMAINDER, item, pair)) : band;
    tile->edges[ROWS].item =
        tile->shape.row_items > 1 ? declare_value(arena, statements, "row_item", row) : expr_index(arena, 0);
    tile->edges[COLUMNS].item =
        declare_value(arena, statements, "column_item",
                      fold_constant(arena, OP_REMAINDER, fold_constant(arena, OP_DIVIDE, item, pair), across));
}

static void measure_triangle(Tile *tile, StmtList *statements)
{
    Arena *arena = tile->arena;
    Edge *rows = &tile->edges[ROWS], *columns = &tile->edges[COLUMNS];
    const Stmt *loop = fastest(tile, ROWS);
    const Expr *top = fold(arena, OP_ADD, loop->loop.lower, rows->first),
               *bottom = fold(arena, OP_MIN, fold_constant(arena, OP_ADD, top, rows->items * rows->each - 1),
                              last_iteration(arena, loop));
    const Expr *left = fold(arena, OP_ADD, tile->first_column, columns->first),
               *right = fold_constant(arena, OP_ADD, left, columns->items * columns->each - 1);
    const Expr *narrowest = rows_widen(tile) ? top : bottom;
    tile->widest_row = declare_value(arena, statements, "widest_row", rows_widen(tile) ? bottom : top);
    tile->has_results =
        fold(arena, OP_AND, row_has_columns(tile, tile->widest_row), row_spans(tile, tile->widest_row, right, left));
    tile->is_whole = fold(arena, OP_AND, rows->is_full, row_spans(tile, narrowest, left, right));
    rows->is_full = fold(arena, OP_AND, rows->is_full, row_has_columns(tile, narrowest));
    columns->is_full = row_spans(tile, tile->widest_row, left, right);
}

Tile tile_new(Arena *arena, const TiledNest *nest, TileShape shape, StmtList *statements)
{
    Kernel *kernel = kernel_new(arena, nest->depth->location, MAX_DIMENSIONS);
    Tile tile = {
        arena,
        kernel,
        *nest,
        shape,
        .edges = {{nest->sides[ROWS], shape.row_items, shape.rows, .lanes = shape.rows % shape.lanes ? 1 : shape.lanes},
                  {nest->sides[COLUMNS], shape.column_items, shape.columns, .lanes = shape.lanes}},
        .has_results = expr_integer(arena, TYPE_BOOL, true)};
    count_positions(&tile);
    kernel->axes[0].items = shape.row_items * shape.column_items;
    kernel->axes[2].groups = iterations_of(arena, nest->batches);
    ExprList batch = counters_at(arena, nest->batches, kernel->axes[2].group);
    for (int k = 0; k < batch.count; k++)
        PUSH(arena, *statements,
             stmt_declare(arena, kernel->location, nest->batches.items[k]->loop.iterator, batch.items[k]));
    place_item(&tile, statements);

    for (int side = 0; side < TILE_SIDES; side++) {
        Edge *edge = &tile.edges[side];
        Axis *axis = &kernel->axes[side == ROWS];
        long width = (long)edge->items * edge->each;
        axis->groups = divide_up(arena, edge->count, width);
        edge->first = edge->loops.count ? fold_constant(arena, OP_MULTIPLY, axis->group, width) : expr_index(arena, 0);
        edge->is_full = fold(arena, OP_LESS_EQUAL, fold_constant(arena, OP_ADD, edge->first, width), edge->count);
    }
    tile.is_whole = fold(arena, OP_AND, tile.edges[ROWS].is_full, tile.edges[COLUMNS].is_full);
    if (nest->slope)
        measure_triangle(&tile, statements);
    if (nest->sides[COLUMNS].count > 1) {
        const Expr *spare = fold_constant(arena, OP_REMAINDER, loop_trips(arena, fastest(&tile, COLUMNS)), shape.lanes);
        tile.is_whole = fold(arena, OP_AND, tile.is_whole, fold_constant(arena, OP_EQUAL, spare, 0));
    }
    return tile;
}

const Expr *own_offset(const Tile *tile, TileSide side, const Expr *index)
{
    Arena *arena = tile->arena;
    const Edge *edge = &tile->edges[side];
    const Expr *vector =
        fold_constant(arena, OP_MULTIPLY, fold_constant(arena, OP_DIVIDE, index, edge->lanes), edge->items);
    return fold(arena, OP_ADD, fold_constant(arena, OP_MULTIPLY, fold(arena, OP_ADD, vector, edge->item), edge->lanes),
                fold_constant(arena, OP_REMAINDER, index, edge->lanes));
}

Spot spot_at(const Tile *tile, TileSide side, const Expr *offset, StmtList *statements)
{
    Arena *arena = tile->arena;
    StmtList loops = tile->edges[side].loops;
    Spot spot = {side, .position = fold(arena, OP_ADD, tile->edges[side].first, offset)};
    if (side == COLUMNS && loops.count == 1) {
        PUSH(arena, spot.counters, fold(arena, OP_ADD, tile->first_column, spot.position));
        return spot;
    }
    /* A compiler does not move a division out of a branch, or a loop. */
    spot.counters = counters_at(arena, loops, spot.position);
    for (int k = 0; k < loops.count && loops.count > 1; k++)
        spot.counters.items[k] =
            declare_value(arena, statements, loops.items[k]->loop.iterator->name, spot.counters.items[k]);
    return spot;
}

const Expr *expr_at_spot(const Tile *tile, const Spot *spot, const Expr *expr)
{
    for (int k = 0; k < spot->counters.count; k++)
        expr = expr_replace(tile->arena, expr,
                            expr_variable(tile->arena, tile->edges[spot->side].loops.items[k]->loop.iterator),
                            spot->counters.items[k]);
    return expr;
}

const Stmt *stmt_at_spot(const Tile *tile, const Spot *spot, const Stmt *stmt)
{
    for (int k = 0; k < spot->counters.count; k++)
        stmt = stmt_replace_expr(tile->arena, stmt,
                                 expr_variable(tile->arena, tile->edges[spot->side].loops.items[k]->loop.iterator),
                                 spot->counters.items[k]);
    return stmt;
}

const Expr *spot_is_used(const Tile *tile, const Spot *spot)
{
    Arena *arena = tile->arena;
    const Expr *inside = fold(arena, OP_LESS, spot->position, tile->edges[spot->side].count);
    if (!tile->nest.slope)
        return inside;
    const Expr *counter = spot->counters.items[0];
    return spot->side == ROWS ? fold(arena, OP_AND, inside, row_has_columns(tile, counter))
                              : row_spans(tile, tile->widest_row, counter, counter);
}

const Expr *result_exists(const Tile *tile, const Spot *row, const Spot *column)
{
    const Expr *counter = column->counters.items[0];
    return fold(tile->arena, OP_AND, spot_is_used(tile, row),
                tile->nest.slope ? row_spans(tile, row->counters.items[0], counter, counter)
                                 : spot_is_used(tile, column));
}
