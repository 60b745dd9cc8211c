/* Variables pass through buffers between the statements before the inner loop, that loop, and those after it. So only
 * the outer two know where the columns end, and the one that does the work has no edges. Where the inner loop's range
 * moves with the rows, each row takes alone the steps that the rest of its group lacks.
 *
 * A full tile of a strip has all three in one nest of constant size, so that its results can stay in registers. */
#include "ast/passes/block_tile.h"

#include "ast/simplify.h"
#include "ast/walk.h"

const Expr *at_row(const Blocking *blocking, const Expr *expr, const Expr *row)
{
    Arena *arena = blocking->arena;
    return simplify(arena, expr_replace(arena, expr, expr_variable(arena, blocking->nest.rows->loop.iterator), row));
}

long row_slope(const Blocking *blocking, const Expr *bound)
{
    long value = 0;
    slope_of(blocking->arena, bound, blocking->nest.rows->loop.iterator, &value);
    return value;
}

Range reach_of(const Blocking *blocking, const Stmt *loop, Range rows)
{
    const Expr *lower = loop->loop.lower, *upper = loop->loop.upper,
               *last = fold_constant(blocking->arena, OP_SUBTRACT, rows.end, 1);
    return (Range){at_row(blocking, lower, row_slope(blocking, lower) < 0 ? last : rows.begin),
                   at_row(blocking, upper, row_slope(blocking, upper) > 0 ? last : rows.begin)};
}

bool is_slanted(const Blocking *blocking, const Stmt *loop)
{
    return row_slope(blocking, loop->loop.lower) || row_slope(blocking, loop->loop.upper);
}

static void add_buffer(const Blocking *blocking, Parts *parts, const Stmt *declaration)
{
    Arena *arena = blocking->arena;
    const Contraction *nest = &blocking->nest;
    const Symbol *variable = declaration->declare.symbol;
    Location location = declaration->location;
    Symbol *buffer = symbol_new(arena, arena_format(arena, "%s_tile", variable->name), STORAGE_LOCAL, variable->type);
    /* Between pieces it holds the whole block's results. */
    BlockShape shape = blocking->shape;
    bool whole = shape.depth > 0;
    buffer->dimensions[buffer->rank++] = expr_index(arena, (long)shape.rows * (whole ? shape.groups : 1));
    buffer->dimensions[buffer->rank++] =
        expr_index(arena, (long)blocking->columns.width * (whole && shape.strips ? shape.strips : 1));
    const Expr *row = fold(arena, OP_SUBTRACT, expr_variable(arena, nest->rows->loop.iterator),
                           expr_variable(arena, whole ? blocking->blocks : blocking->groups)),
               *column = fold(arena, OP_SUBTRACT, expr_variable(arena, nest->columns->loop.iterator),
                              whole ? expr_variable(arena, blocking->panels) : blocking->columns.first);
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

Parts parts_of(const Blocking *blocking)
{
    Arena *arena = blocking->arena;
    const Contraction *nest = &blocking->nest;
    Parts parts = {.before = stmt_block(arena, nest->before), .after = stmt_block(arena, nest->after)};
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

static const Stmt *between_buffers(Arena *arena, const Parts *parts, const Stmt *work)
{
    StmtList statements = stmts_slice(arena, parts->loads, 0, parts->loads.count);
    stmts_splice(arena, &statements, work);
    stmts_splice(arena, &statements, stmt_block(arena, parts->stores));
    return stmt_block(arena, statements);
}

/* The loop over the padded columns, with the variables taken from their buffers for `work`. */
static const Stmt *across_panel(const Blocking *blocking, const Parts *parts, const Stmt *work)
{
    Arena *arena = blocking->arena;
    return loop_over(arena, blocking->nest.columns, (Range){blocking->columns.first, blocking->columns.padded_end},
                     between_buffers(arena, parts, work));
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
    if (row_slope(blocking, lower)) {
        shared.begin = fold(arena, OP_MAX, piece.begin,
                            at_row(blocking, lower, row_slope(blocking, lower) > 0 ? last : rows.begin));
        Range own = {fold(arena, OP_MAX, piece.begin, lower), fold(arena, OP_MIN, shared.begin, piece.end)};
        head = row_by_row(blocking, parts, rows, depth, own, "head");
    } else if (row_slope(blocking, upper)) {
        shared.end =
            fold(arena, OP_MIN, piece.end, at_row(blocking, upper, row_slope(blocking, upper) < 0 ? last : rows.begin));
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

static const Stmt *any_tile(const Blocking *blocking, const Parts *parts, Range rows, Piece piece)
{
    Arena *arena = blocking->arena;
    const Stmt *columns = blocking->nest.columns;
    const PanelColumns *panel = &blocking->columns;
    Location location = blocking->location;
    bool slanted = is_slanted(blocking, columns);
    Range padded = {panel->first, panel->padded_end},
          own = {slanted ? fold(arena, OP_MAX, panel->first, columns->loop.lower) : panel->first,
                 fold(arena, OP_MIN, fold_constant(arena, OP_ADD, panel->first, panel->width), columns->loop.upper)};

    /* Idle lanes must not compute with whatever the memory held. */
    StmtList start = {0}, statements = {0};
    const Expr *some_idle = slanted ? expr_integer(arena, TYPE_BOOL, 1) : panel->is_ragged;
    PUSH(arena, start,
         stmt_if(arena, location, some_idle, over(blocking, rows, padded, stmt_block(arena, parts->clearing), "idle"),
                 NULL));
    PUSH(arena, start, over(blocking, rows, own, parts->before, "before"));
    PUSH(arena, statements, stmt_if(arena, location, piece.is_first, stmt_block(arena, start), NULL));

    stmts_splice(arena, &statements, kernel(blocking, parts, rows, piece.depth));
    PUSH(arena, statements,
         stmt_if(arena, location, piece.is_last, over(blocking, rows, own, parts->after, "after"), NULL));
    return stmt_block(arena, statements);
}

/* Results that are taken a lane at a time would make the compiler keep them in memory throughout the inner loop. */
static bool ends_in_vectors(const Blocking *blocking)
{
    Arena *arena = blocking->arena;
    const Contraction *nest = &blocking->nest;
    const Symbol *column = nest->columns->loop.iterator;
    AccessList accesses = stmt_accesses(arena, stmt_block(arena, nest->after), NULL);
    FOR_EACH (access, accesses) {
        if (expr_uses_any(access->element, nest->variables) ||
            (expr_uses(access->element, column) && !lies_along(arena, access->element, nest->columns)))
            return false;
        for (const Scope *scope = access->scope; scope; scope = scope->parent)
            if (expr_uses(scope->condition, column) || expr_uses_any(scope->condition, nest->variables))
                return false;
    }
    return true;
}

static const Stmt *full_tile(const Blocking *blocking, const Parts *parts, Range rows, Range columns, Piece piece)
{
    Arena *arena = blocking->arena;
    const Contraction *nest = &blocking->nest;
    Location location = blocking->location;
    bool at_once = ends_in_vectors(blocking);
    StmtList body = {0}, statements = {0};
    if (at_once && !blocking->shape.depth) {
        stmts_splice(arena, &body, stmt_block(arena, nest->before));
        PUSH(arena, body, piece.depth);
        stmts_splice(arena, &body, stmt_block(arena, nest->after));
    } else {
        PUSH(arena, body, stmt_if(arena, location, piece.is_first, parts->before, NULL));
        stmts_splice(arena, &body, between_buffers(arena, parts, piece.depth));
        if (at_once)
            PUSH(arena, body, stmt_if(arena, location, piece.is_last, parts->after, NULL));
    }
    const Stmt *across = loop_over(arena, nest->columns, columns, stmt_block(arena, body));
    PUSH(arena, statements, labelled_copy(arena, loop_over(arena, nest->rows, rows, across), "full"));
    if (!at_once) {
        const Stmt *end = loop_over(arena, nest->rows, rows, loop_over(arena, nest->columns, columns, parts->after));
        PUSH(arena, statements, stmt_if(arena, location, piece.is_last, labelled_copy(arena, end, "full_after"), NULL));
    }
    return stmt_block(arena, statements);
}

const Stmt *tile_work(const Blocking *blocking, const Parts *parts, Range rows, Piece piece)
{
    Arena *arena = blocking->arena;
    const Contraction *nest = &blocking->nest;
    const Stmt *any = any_tile(blocking, parts, rows, piece);
    if (!blocking->shape.strips || is_slanted(blocking, nest->depth))
        return any;
    const Expr *first = blocking->columns.first, *lower = nest->columns->loop.lower, *upper = nest->columns->loop.upper;
    Range all_rows = {rows.begin, fold_constant(arena, OP_ADD, rows.begin, blocking->shape.rows)},
          all_columns = {first, fold_constant(arena, OP_ADD, first, blocking->columns.width)};
    const Expr *last = fold_constant(arena, OP_SUBTRACT, all_rows.end, 1),
               *left = at_row(blocking, lower, row_slope(blocking, lower) > 0 ? last : rows.begin),
               *right = at_row(blocking, upper, row_slope(blocking, upper) < 0 ? last : rows.begin),
               *is_full = fold(arena, OP_AND, at_most(arena, all_rows.end, blocking->rows.end),
                               fold(arena, OP_LESS_EQUAL, all_columns.end, right));
    if (row_slope(blocking, lower))
        is_full = fold(arena, OP_AND, is_full, fold(arena, OP_LESS_EQUAL, left, first));
    return stmt_if(arena, blocking->location, is_full, full_tile(blocking, parts, all_rows, all_columns, piece), any);
}
