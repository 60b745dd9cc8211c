/* Blocks a contraction for the caches and the registers:
 *
 *     for each block of rows, and each panel of columns
 *         for each piece of the inner loop
 *             pack the panel
 *             for each group of rows
 *                 the statements before the inner loop, if this is the first piece
 *                 the inner loop, for these rows and a whole number of vectors
 *                 the statements after it, if this is the last
 *
 * Variables pass between the three through buffers. So only the outer two know where the columns end, and the one that
 * does the work has no edges. Where the inner loop's range moves with the rows, each row takes alone the steps that
 * the rest of its group lacks. Each iteration computes what it did, in the same order. */
#include "ast/analysis/access.h"
#include "ast/passes/packing.h"
#include "ast/passes/transform.h"
#include "ast/simplify.h"
#include "ast/walk.h"

enum { LARGEST_SIDE = 1 << 16, LARGEST_BUFFER_MEGABYTES = 256 };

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

static const Symbol *iterator_over(Arena *arena, const Stmt *loop, const char *unit)
{
    Symbol *iterator = symbol_iterator(arena, arena_format(arena, "%s_%s", loop->loop.iterator->name, unit));
    iterator->label = arena_format(arena, "%s.%ss", loop->loop.iterator->label, unit);
    return iterator;
}

/* The iterations of one step of a loop over tiles. */
static Range tile_of(Arena *arena, const Symbol *tiles, long size, const Expr *end)
{
    const Expr *begin = expr_variable(arena, tiles);
    return (Range){begin, expr_binary(arena, OP_MIN, fold_constant(arena, OP_ADD, begin, size), end)};
}

static const Expr *at_row(const Blocking *blocking, const Expr *expr, const Expr *row)
{
    Arena *arena = blocking->arena;
    return simplify(arena, expr_replace(arena, expr, expr_variable(arena, blocking->nest.rows->loop.iterator), row));
}

static long slope(const Blocking *blocking, const Expr *bound)
{
    long value = 0;
    slope_of(blocking->arena, bound, blocking->nest.rows->loop.iterator, &value);
    return value;
}

/* From the loop's first iteration in any of these rows to its last. */
static Range reach_of(const Blocking *blocking, const Stmt *loop, Range rows)
{
    const Expr *lower = loop->loop.lower, *upper = loop->loop.upper,
               *last = fold_constant(blocking->arena, OP_SUBTRACT, rows.end, 1);
    return (Range){at_row(blocking, lower, slope(blocking, lower) < 0 ? last : rows.begin),
                   at_row(blocking, upper, slope(blocking, upper) > 0 ? last : rows.begin)};
}

static void keep_rows_where_less(Blocking *blocking, const Expr *small, const Expr *large)
{
    Arena *arena = blocking->arena;
    const Expr *gap = fold(arena, OP_SUBTRACT, large, small), *rest = at_row(blocking, gap, expr_index(arena, 0));
    Range *rows = &blocking->rows;
    if (slope(blocking, gap) > 0)
        rows->begin = fold(arena, OP_MAX, rows->begin, fold(arena, OP_SUBTRACT, expr_index(arena, 1), rest));
    else if (slope(blocking, gap) < 0)
        rows->end = fold(arena, OP_MIN, rows->end, rest);
    else
        blocking->has_rows = fold(arena, OP_AND, blocking->has_rows, fold_constant(arena, OP_GREATER, rest, 0));
}

static bool is_slanted(const Blocking *blocking)
{
    return slope(blocking, blocking->nest.columns->loop.lower) || slope(blocking, blocking->nest.columns->loop.upper);
}

/* A row with no column in the panel might read what the original never does. */
static void measure_tile(Blocking *blocking)
{
    Arena *arena = blocking->arena;
    const Expr *lower = blocking->nest.columns->loop.lower, *upper = blocking->nest.columns->loop.upper;
    int lanes = blocking->shape.lanes, width = lanes * blocking->shape.vectors;
    const Expr *first = expr_variable(arena, blocking->panels), *limit = fold_constant(arena, OP_ADD, first, width);
    blocking->rows = tile_of(arena, blocking->blocks, (long)blocking->shape.rows * blocking->shape.groups,
                             blocking->nest.rows->loop.upper);
    blocking->has_rows = expr_integer(arena, TYPE_BOOL, 1);
    Range hull = {first, upper};
    if (is_slanted(blocking)) {
        keep_rows_where_less(blocking, lower, upper);
        keep_rows_where_less(blocking, first, upper);
        keep_rows_where_less(blocking, lower, limit);
        blocking->has_rows =
            fold(arena, OP_AND, blocking->has_rows, fold(arena, OP_LESS, blocking->rows.begin, blocking->rows.end));
        hull = reach_of(blocking, blocking->nest.columns, blocking->rows);
    }
    const Expr *begin = fold(arena, OP_MAX, first, hull.begin), *end = fold(arena, OP_MIN, limit, hull.end);
    const Expr *vectors = fold_constant(
        arena, OP_DIVIDE, fold_constant(arena, OP_ADD, fold(arena, OP_SUBTRACT, end, first), lanes - 1), lanes);
    const Expr *padded_end = fold(arena, OP_ADD, first, fold_constant(arena, OP_MULTIPLY, vectors, lanes));
    const Expr *is_ragged =
        fold(arena, OP_OR, fold(arena, OP_LESS, first, begin), fold(arena, OP_LESS, end, padded_end));
    blocking->columns = (PanelColumns){first, begin, end, padded_end, is_ragged, width};
}

/* The three parts of the body, once variables go through buffers. */
typedef struct {
    const Stmt *before, *after;
    StmtList declarations, clearing, loads, stores;
    const Expr *first_row; /* of the buffers */
    long height;
} Parts;

static void add_buffer(const Blocking *blocking, Parts *parts, const Stmt *declaration)
{
    Arena *arena = blocking->arena;
    const Contraction *nest = &blocking->nest;
    const Symbol *variable = declaration->declare.symbol;
    Location location = declaration->location;
    Symbol *buffer = symbol_new(arena, arena_format(arena, "%s_tile", variable->name), STORAGE_LOCAL, variable->type);
    buffer->dimensions[buffer->rank++] = expr_index(arena, parts->height);
    buffer->dimensions[buffer->rank++] = expr_index(arena, blocking->columns.width);
    const Expr *row = fold(arena, OP_SUBTRACT, expr_variable(arena, nest->rows->loop.iterator), parts->first_row),
               *column = fold(arena, OP_SUBTRACT, expr_variable(arena, nest->columns->loop.iterator),
                              blocking->columns.first);
    const Expr *element = expr_element(arena, buffer, (const Expr *[]){row, column}),
               *own = expr_variable(arena, variable);
    Scalar scalar = variable->type.scalar;
    const Expr *zero = scalar_is_float(scalar) ? expr_real(arena, scalar, 0) : expr_integer(arena, scalar, 0);
    PUSH(arena, parts->declarations, stmt_declare(arena, location, buffer, NULL));
    PUSH(arena, parts->clearing, stmt_assign(arena, location, element, zero));
    if (stmt_uses(nest->depth, variable))
        PUSH(arena, parts->loads, stmt_declare(arena, location, variable, element));
    if (symbols_contain(stmt_assigned(arena, nest->depth), variable))
        PUSH(arena, parts->stores, stmt_assign(arena, location, element, own));

    const Stmt *current = stmt_find_declaration(parts->before, variable);
    const Expr *value = current->declare.value ? current->declare.value : zero;
    parts->before = stmt_replace(arena, parts->before, current, stmt_assign(arena, location, element, value));
    parts->before = stmt_replace_expr(arena, parts->before, own, element);
    parts->after = stmt_replace_expr(arena, parts->after, own, element);
}

static Parts parts_of(const Blocking *blocking)
{
    Arena *arena = blocking->arena;
    const Contraction *nest = &blocking->nest;
    bool in_pieces = blocking->shape.depth > 0;
    Parts parts = {stmt_block(arena, nest->before), stmt_block(arena, nest->after),
                   .first_row = expr_variable(arena, in_pieces ? blocking->blocks : blocking->groups),
                   .height = (long)blocking->shape.rows * (in_pieces ? blocking->shape.groups : 1)};
    FOR_EACH (stmt, nest->before)
        if ((*stmt)->kind == STMT_DECLARE &&
            (stmt_uses(nest->depth, (*stmt)->declare.symbol) || stmt_uses(parts.after, (*stmt)->declare.symbol)))
            add_buffer(blocking, &parts, *stmt);
    return parts;
}

static const Stmt *over(const Blocking *blocking, Range rows, Range columns, const Stmt *body, const char *suffix)
{
    Arena *arena = blocking->arena;
    return loop_like(arena, blocking->nest.rows, rows.begin, rows.end,
                     loop_like(arena, blocking->nest.columns, columns.begin, columns.end, body, suffix), suffix);
}

static const Stmt *loop_over(Arena *arena, const Stmt *model, Range range, const Stmt *body)
{
    return stmt_for(arena, model->location, model->loop.iterator, range.begin, range.end, 1, body);
}

/* The loop over the padded columns, with the variables taken from their buffers for `work`. */
static const Stmt *across_panel(const Blocking *blocking, const Parts *parts, const Stmt *work)
{
    Arena *arena = blocking->arena;
    StmtList statements = stmts_slice(arena, parts->loads, 0, parts->loads.count);
    stmts_splice(arena, &statements, work);
    stmts_splice(arena, &statements, stmt_block(arena, parts->stores));
    return loop_over(arena, blocking->nest.columns, (Range){blocking->columns.first, blocking->columns.padded_end},
                     stmt_block(arena, statements));
}

static const Stmt *row_by_row(const Blocking *blocking, const Parts *parts, Range rows, const Stmt *depth, Range steps,
                              const char *suffix)
{
    Arena *arena = blocking->arena;
    const Stmt *row = loop_over(arena, depth, steps, across_panel(blocking, parts, depth->loop.body));
    return labelled_copy(arena, loop_over(arena, blocking->nest.rows, rows, row), suffix);
}

/* What a group of rows does of `depth`, which is one piece of the inner loop. */
static const Stmt *kernel(const Blocking *blocking, const Parts *parts, Range rows, const Stmt *depth)
{
    Arena *arena = blocking->arena;
    const Expr *lower = blocking->nest.depth->loop.lower, *upper = blocking->nest.depth->loop.upper,
               *last = fold_constant(arena, OP_SUBTRACT, rows.end, 1);
    Range piece = {depth->loop.lower, depth->loop.upper}, shared = piece;
    const Stmt *head = NULL, *tail = NULL;
    if (slope(blocking, lower)) {
        shared.begin =
            fold(arena, OP_MAX, piece.begin, at_row(blocking, lower, slope(blocking, lower) > 0 ? last : rows.begin));
        Range own = {fold(arena, OP_MAX, piece.begin, lower), fold(arena, OP_MIN, shared.begin, piece.end)};
        head = row_by_row(blocking, parts, rows, depth, own, "head");
    } else if (slope(blocking, upper)) {
        shared.end =
            fold(arena, OP_MIN, piece.end, at_row(blocking, upper, slope(blocking, upper) < 0 ? last : rows.begin));
        Range own = {fold(arena, OP_MAX, piece.begin, shared.end), fold(arena, OP_MIN, upper, piece.end)};
        tail = row_by_row(blocking, parts, rows, depth, own, "tail");
    }
    const Stmt *columns = across_panel(blocking, parts, loop_over(arena, depth, shared, depth->loop.body));
    StmtList statements = {0};
    stmts_splice(arena, &statements, head);
    PUSH(arena, statements, loop_over(arena, blocking->nest.rows, rows, columns));
    stmts_splice(arena, &statements, tail);
    return stmt_block(arena, statements);
}

/* The loop over the groups of rows, for one piece of the inner loop. */
static const Stmt *sweep(const Blocking *blocking, const Parts *parts, const Stmt *depth, const Expr *is_first,
                         const Expr *is_last)
{
    Arena *arena = blocking->arena;
    const Contraction *nest = &blocking->nest;
    const PanelColumns *panel = &blocking->columns;
    Location location = blocking->location;
    Range rows = tile_of(arena, blocking->groups, blocking->shape.rows, blocking->rows.end),
          padded = {panel->first, panel->padded_end},
          own = {
              is_slanted(blocking) ? fold(arena, OP_MAX, panel->first, nest->columns->loop.lower) : panel->first,
              fold(arena, OP_MIN, fold_constant(arena, OP_ADD, panel->first, panel->width), nest->columns->loop.upper)};

    /* Idle lanes must not compute with whatever the memory held. */
    StmtList start = {0}, statements = {0};
    const Expr *some_idle = is_slanted(blocking) ? expr_integer(arena, TYPE_BOOL, 1) : panel->is_ragged;
    PUSH(arena, start,
         stmt_if(arena, location, some_idle, over(blocking, rows, padded, stmt_block(arena, parts->clearing), "idle"),
                 NULL));
    PUSH(arena, start, over(blocking, rows, own, parts->before, "before"));
    PUSH(arena, statements, stmt_if(arena, location, is_first, stmt_block(arena, start), NULL));

    stmts_splice(arena, &statements, kernel(blocking, parts, rows, depth));
    PUSH(arena, statements, stmt_if(arena, location, is_last, over(blocking, rows, own, parts->after, "after"), NULL));
    return stmt_for(arena, location, blocking->groups, blocking->rows.begin, blocking->rows.end, blocking->shape.rows,
                    stmt_block(arena, statements));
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
    const Stmt *depth = loop_over(arena, whole, range, whole->loop.body);
    Parts parts = parts_of(blocking);
    Packed packed =
        pack_panels(arena, blocking->region, &blocking->nest, depth,
                    piece ? expr_index(arena, piece) : most_trips(arena, blocking->region, &blocking->nest, whole),
                    blocking->columns);
    PUSH(arena, packed.statements, sweep(blocking, &parts, packed.depth, is_first, is_last));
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
    int sides[] = {shape.rows, shape.groups, shape.lanes, shape.vectors, shape.depth ? shape.depth : 1};
    for (int k = 0; k < COUNT_OF(sides); k++)
        if (sides[k] < 1 || sides[k] > LARGEST_SIDE)
            return false;
    return (long)shape.lanes * shape.vectors <= LARGEST_SIDE;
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
    *blocks = blocking.blocks = iterator_over(arena, nest->rows, "block");
    blocking.groups = iterator_over(arena, nest->rows, "group");
    blocking.panels = iterator_over(arena, nest->columns, "panel");
    blocking.pieces = iterator_over(arena, nest->depth, "piece");
    measure_tile(&blocking);

    Range all_rows = {nest->rows->loop.lower, nest->rows->loop.upper},
          all_columns = reach_of(&blocking, nest->columns, all_rows);
    const Stmt *result = stmt_for(arena, nest->columns->location, blocking.panels, all_columns.begin, all_columns.end,
                                  blocking.columns.width, tile(&blocking));
    result = stmt_for(arena, nest->rows->location, blocking.blocks, all_rows.begin, all_rows.end,
                      (long)shape.rows * shape.groups, result);
    for (int k = nest->others.count; k-- > 0;)
        result = loop_with_body(arena, nest->others.items[k], result);
    result = simplify_stmt(arena, result);
    return with_bounded_buffers(pass, region_replace(pass, region, nest->top, result), result);
}
