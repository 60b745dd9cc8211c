/* Blocks a contraction for the caches and the registers:
 *
 *     for each block of rows, and each panel of columns
 *         for each piece of the inner loop
 *             pack the panel
 *             for each group of rows, and each strip of the panel
 *                 the statements before the inner loop, if this is the first piece
 *                 the inner loop, for these rows and a whole number of vectors
 *                 the statements after it, if this is the last
 *
 * Rows that are packed too come in bunches of a few groups. Each iteration computes what it did, in the same order. */
#include "ast/passes/block_tile.h"
#include "ast/simplify.h"
#include "ast/walk.h"

enum { LARGEST_SIDE = 1 << 16, LARGEST_BUFFER_MEGABYTES = 256 };

static const Symbol *iterator_over(Arena *arena, const Stmt *loop, const char *unit, const char *units)
{
    Symbol *iterator = symbol_iterator(arena, arena_format(arena, "%s_%s", loop->loop.iterator->name, unit));
    iterator->label = arena_format(arena, "%s.%s", loop->loop.iterator->label, units);
    return iterator;
}

/* The iterations of one step of a loop over tiles. */
static Range tile_of(Arena *arena, const Symbol *tiles, long size, const Expr *end)
{
    const Expr *begin = expr_variable(arena, tiles);
    return (Range){begin, expr_binary(arena, OP_MIN, fold_constant(arena, OP_ADD, begin, size), end)};
}

static void keep_rows_where_less(Blocking *blocking, const Expr *small, const Expr *large)
{
    Arena *arena = blocking->arena;
    const Expr *gap = fold(arena, OP_SUBTRACT, large, small), *rest = at_row(blocking, gap, expr_index(arena, 0));
    Range *rows = &blocking->rows;
    if (row_slope(blocking, gap) > 0)
        rows->begin = fold(arena, OP_MAX, rows->begin, fold(arena, OP_SUBTRACT, expr_index(arena, 1), rest));
    else if (row_slope(blocking, gap) < 0)
        rows->end = fold(arena, OP_MIN, rows->end, rest);
    else
        blocking->has_rows = fold(arena, OP_AND, blocking->has_rows, fold_constant(arena, OP_GREATER, rest, 0));
}

/* Whether the strip that starts at `first` holds any of these columns, of a block or a group. */
static const Expr *holds_any(const Blocking *blocking, const Expr *first, Range columns)
{
    Arena *arena = blocking->arena;
    const Expr *right = at_most(arena, fold_constant(arena, OP_ADD, first, 1), columns.end),
               *last = fold_constant(arena, OP_ADD, first, blocking->shape.lanes * blocking->shape.vectors - 1);
    return row_slope(blocking, blocking->nest.columns->loop.lower)
               ? fold(arena, OP_AND, right, fold(arena, OP_LESS_EQUAL, columns.begin, last))
               : right;
}

static long panel_width(BlockShape shape)
{
    return (long)shape.lanes * shape.vectors * (shape.strips ? shape.strips : 1);
}

static Range columns_of_all_rows(const Blocking *blocking)
{
    const Stmt *rows = blocking->nest.rows;
    return reach_of(blocking, blocking->nest.columns, (Range){rows->loop.lower, rows->loop.upper});
}

/* A call with few columns needs no room for the other strips. */
static const Expr *most_strips(const Blocking *blocking)
{
    Arena *arena = blocking->arena;
    Range all = columns_of_all_rows(blocking);
    const Expr *columns =
        most_trips(arena, blocking->region, &blocking->nest,
                   stmt_for(arena, blocking->location, blocking->panels, all.begin, all.end, 1, NULL));
    if (!columns)
        return expr_index(arena, blocking->shape.strips);
    int width = blocking->shape.lanes * blocking->shape.vectors;
    columns = fold_constant(arena, OP_MIN, columns, panel_width(blocking->shape));
    return fold_constant(arena, OP_DIVIDE, fold_constant(arena, OP_ADD, columns, width - 1), width);
}

/* A row with no column in the panel might read what the original never does. */
static void measure_tile(Blocking *blocking)
{
    Arena *arena = blocking->arena;
    const Expr *lower = blocking->nest.columns->loop.lower, *upper = blocking->nest.columns->loop.upper;
    int lanes = blocking->shape.lanes, width = lanes * blocking->shape.vectors;
    const Expr *first = expr_variable(arena, blocking->panels),
               *limit = fold_constant(arena, OP_ADD, first, panel_width(blocking->shape));
    blocking->rows = tile_of(arena, blocking->blocks, (long)blocking->shape.rows * blocking->shape.groups,
                             blocking->nest.rows->loop.upper);
    blocking->has_rows = expr_integer(arena, TYPE_BOOL, 1);
    Range hull = {first, upper};
    if (is_slanted(blocking, blocking->nest.columns)) {
        keep_rows_where_less(blocking, lower, upper);
        keep_rows_where_less(blocking, first, upper);
        keep_rows_where_less(blocking, lower, limit);
        blocking->has_rows =
            fold(arena, OP_AND, blocking->has_rows, fold(arena, OP_LESS, blocking->rows.begin, blocking->rows.end));
        hull = reach_of(blocking, blocking->nest.columns, blocking->rows);
    }
    const Symbol *strips = NULL;
    if (blocking->shape.strips) {
        strips = iterator_over(arena, blocking->nest.columns, "strip", "strips");
        first = fold(arena, OP_ADD, first, fold_constant(arena, OP_MULTIPLY, expr_variable(arena, strips), width));
        limit = fold_constant(arena, OP_ADD, first, width);
    }
    bool starts_late = strips ? row_slope(blocking, lower) : is_slanted(blocking, blocking->nest.columns);
    const Expr *begin = starts_late ? fold(arena, OP_MAX, first, hull.begin) : first,
               *end = fold(arena, OP_MIN, limit, hull.end);
    const Expr *vectors = fold_constant(
        arena, OP_DIVIDE, fold_constant(arena, OP_ADD, fold(arena, OP_SUBTRACT, end, first), lanes - 1), lanes);
    const Expr *padded_end = fold(arena, OP_ADD, first, fold_constant(arena, OP_MULTIPLY, vectors, lanes));
    const Expr *is_ragged =
        fold(arena, OP_OR, fold(arena, OP_LESS, first, begin), fold(arena, OP_LESS, end, padded_end));
    Strips all = {strips, blocking->shape.strips, holds_any(blocking, first, hull), most_strips(blocking)};
    blocking->columns = (PanelColumns){first, begin, end, padded_end, is_ragged, width, all};
}

/* The loop over the groups of these rows. */
static const Stmt *sweep(const Blocking *blocking, const Parts *parts, Range all, Piece piece)
{
    Arena *arena = blocking->arena;
    Range rows = tile_of(arena, blocking->groups, blocking->shape.rows, blocking->rows.end);
    const Stmt *work = tile_work(blocking, parts, rows, piece);
    Strips strips = blocking->columns.strips;
    strips.is_used = holds_any(blocking, blocking->columns.first, reach_of(blocking, blocking->nest.columns, rows));
    return stmt_for(arena, blocking->location, blocking->groups, all.begin, all.end, blocking->shape.rows,
                    over_strips(arena, strips, work));
}

/* Only what every row reads in every step can be read ahead. */
static const Stmt *sweep_in_bunches(const Blocking *blocking, const Parts *parts, Piece piece, const Expr *trips)
{
    Arena *arena = blocking->arena;
    const Contraction *nest = &blocking->nest;
    long height = (long)blocking->shape.rows * blocking->shape.bunch;
    if (!height || nest->guards.count || is_slanted(blocking, nest->depth))
        return sweep(blocking, parts, blocking->rows, piece);
    const Symbol *bunches = iterator_over(arena, nest->rows, "bunch", "bunches");
    Range rows = tile_of(arena, bunches, height, blocking->rows.end);
    Packed packed = pack_rows(arena, blocking->region, nest, piece.depth, trips,
                              (Stretch){rows.begin, rows.begin, rows.end, height});
    piece.depth = packed.depth;
    PUSH(arena, packed.statements, sweep(blocking, parts, rows, piece));
    return stmt_for(arena, blocking->location, bunches, blocking->rows.begin, blocking->rows.end, height,
                    stmt_block(arena, packed.statements));
}

/* All the work for one block of rows and one panel. */
static const Stmt *tile(const Blocking *blocking)
{
    Arena *arena = blocking->arena;
    const Stmt *whole = blocking->nest.depth;
    Range steps = reach_of(blocking, whole, blocking->rows), range = steps;
    int piece = blocking->shape.depth;
    const Expr *is_first = expr_integer(arena, TYPE_BOOL, 1), *is_last = is_first;
    if (piece) {
        range = tile_of(arena, blocking->pieces, piece, steps.end);
        is_first = fold(arena, OP_EQUAL, range.begin, steps.begin);
        is_last = fold(arena, OP_GREATER_EQUAL, fold_constant(arena, OP_ADD, range.begin, piece), steps.end);
    }
    const Stmt *depth =
        stmt_for(arena, whole->location, whole->loop.iterator, range.begin, range.end, 1, whole->loop.body);
    Parts parts = parts_of(blocking);
    const Expr *trips = piece ? expr_index(arena, piece) : most_trips(arena, blocking->region, &blocking->nest, whole);
    Packed packed = pack_panels(arena, blocking->region, &blocking->nest, depth, trips, blocking->columns);
    PUSH(arena, packed.statements, sweep_in_bunches(blocking, &parts, (Piece){packed.depth, is_first, is_last}, trips));
    const Stmt *work = stmt_block(arena, packed.statements);
    /* The statements around an empty loop still run. */
    if (piece)
        work = stmt_for(arena, whole->location, blocking->pieces, steps.begin,
                        fold(arena, OP_MAX, steps.end, fold_constant(arena, OP_ADD, steps.begin, 1)), piece, work);
    stmts_splice(arena, &parts.declarations, work);
    return stmt_if(arena, blocking->location, blocking->has_rows, stmt_block(arena, parts.declarations), NULL);
}

static bool is_sound(BlockShape shape)
{
    int sides[] = {shape.rows,
                   shape.groups,
                   shape.lanes,
                   shape.vectors,
                   shape.depth ? shape.depth : 1,
                   shape.strips ? shape.strips : 1,
                   shape.bunch ? shape.bunch : 1};
    for (int k = 0; k < COUNT_OF(sides); k++)
        if (sides[k] < 1 || sides[k] > LARGEST_SIDE)
            return false;
    return panel_width(shape) <= LARGEST_SIDE;
}

static bool is_in_lockstep(Arena *arena, const Region *region, const Stmt *stmt)
{
    StmtList around = scope_loops(arena, scope_of(arena, region->body, stmt));
    FOR_EACH (loop, around)
        if ((*loop)->loop.schedule.lanes > 1 || (*loop)->loop.schedule.copies > 1)
            return true;
    return false;
}

/* A panel of one real column is many times as large as what it holds. A call that would need too much runs as written.
 */
static const Region *with_bounded_buffers(Pass *pass, Region *region, const Stmt *blocked)
{
    Arena *arena = pass->arena;
    SymbolList declared = stmt_declared(arena, blocked);
    FOR_EACH (buffer, declared) {
        if (!(*buffer)->rank)
            continue;
        const Expr *length = array_length(arena, *buffer);
        long most = ((long)LARGEST_BUFFER_MEGABYTES << 20) / scalar_bytes((*buffer)->type.scalar), tuned = 0;
        if (tuned_value(pass->analyzer, length, &tuned) && tuned > most)
            return refuse(pass, blocked->location, "cannot block this loop: `%s` would take more than %d MB",
                          (*buffer)->name, LARGEST_BUFFER_MEGABYTES);
        const Expr *fits = fold_constant(arena, OP_LESS_EQUAL, length, most);
        if (fits->kind != EXPR_CONSTANT && !exprs_contain(region->assumptions, fits))
            PUSH(arena, region->assumptions, fits);
    }
    return region;
}

const Region *block_contraction(Pass *pass, const Region *region, const Symbol *rows, const Symbol *columns,
                                BlockShape shape, const Symbol **blocks)
{
    Arena *arena = pass->arena;
    Blocking blocking = {arena, region, .shape = shape};
    const Contraction *nest = &blocking.nest;
    if (!find_contraction(pass, region, rows, columns, &blocking.nest))
        return NULL;
    Location location = blocking.location = nest->top->location;
    if (!is_sound(shape))
        return refuse(pass, location, "cannot block loop `%s`: each side of a block is from 1 to %d", rows->label,
                      LARGEST_SIDE);
    if (is_in_lockstep(arena, region, nest->top))
        return refuse(pass, location, "cannot block loop `%s`: a loop around it runs in lockstep", rows->label);
    /* A panel has a dimension for the strips, for each inner loop and for the columns. */
    if (shape.strips && stmt_loops(arena, nest->depth).count > MAX_RANK - 2)
        return refuse(pass, location, "cannot block loop `%s` in strips: there are more than %d inner loops",
                      rows->label, MAX_RANK - 2);
    *blocks = blocking.blocks = iterator_over(arena, nest->rows, "block", "blocks");
    blocking.groups = iterator_over(arena, nest->rows, "group", "groups");
    blocking.panels = iterator_over(arena, nest->columns, "panel", "panels");
    blocking.pieces = iterator_over(arena, nest->depth, "piece", "pieces");
    measure_tile(&blocking);

    Range all_rows = {nest->rows->loop.lower, nest->rows->loop.upper}, all_columns = columns_of_all_rows(&blocking);
    const Stmt *result = stmt_for(arena, nest->columns->location, blocking.panels, all_columns.begin, all_columns.end,
                                  panel_width(shape), tile(&blocking));
    result = stmt_for(arena, nest->rows->location, blocking.blocks, all_rows.begin, all_rows.end,
                      (long)shape.rows * shape.groups, result);
    for (int k = nest->others.count; k-- > 0;)
        result = loop_with_body(arena, nest->others.items[k], result);
    result = simplify_stmt(arena, result);
    return with_bounded_buffers(pass, region_replace(pass, region, nest->top, result), result);
}
