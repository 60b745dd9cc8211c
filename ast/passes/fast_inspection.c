#include "ast/passes/fast_inspection.h"

#include "ast/analysis/access.h"
#include "ast/analysis/reduction.h"
#include "ast/passes/lower_lanes.h"
#include "ast/passes/lower_threads.h"
#include "ast/passes/narrow_extremes.h"
#include "ast/passes/vectorize.h"
#include "ast/simplify.h"
#include "ast/walk.h"

enum { VECTOR_BYTES = 32, COPIES = 2, MOST_RANGES = 64, THREADED_ROWS = 4096, THREADED_ELEMENTS = 32768 };

ReductionList inspected_extremes(Arena *arena, const Stmt *loop)
{
    SymbolList assigned = stmt_assigned(arena, loop), declared = stmt_declared(arena, loop);
    ReductionList extremes = {0};
    FOR_EACH (symbol, assigned) {
        Reduction found;
        if (symbols_contain(declared, *symbol))
            continue;
        if ((*symbol)->rank || !scalar_is_integer((*symbol)->type.scalar) ||
            !find_reduction(arena, loop, *symbol, &found) || (found.op != OP_MIN && found.op != OP_MAX))
            return (ReductionList){0};
        PUSH(arena, extremes, found);
    }
    return extremes;
}

static const Expr *declare(Arena *arena, StmtList *statements, Location location, const char *name, const Expr *value)
{
    const Symbol *symbol = symbol_new(arena, name, STORAGE_LOCAL, value->type);
    PUSH(arena, *statements, stmt_declare(arena, location, symbol, value));
    return expr_variable(arena, symbol);
}

static bool reads_in_order(Arena *arena, const Stmt *loop)
{
    AccessList reads = stmt_accesses(arena, loop->loop.body, NULL);
    SymbolList varying = varying_symbols(arena, loop);
    ExprList certain = {0};
    FOR_EACH (read, reads) {
        if (!expr_uses_any(read->element, varying) || exprs_contain(certain, read->element))
            continue;
        if (read->scope || !is_contiguous(arena, read->element, loop->loop.iterator, loop->loop.step, varying))
            return false;
        PUSH(arena, certain, read->element);
    }
    return certain.count;
}

static bool can_take_lanes(Arena *arena, const Stmt *loop)
{
    return loop->kind == STMT_FOR && !stmt_loops(arena, loop->loop.body).count &&
           inspected_extremes(arena, loop).count && reads_in_order(arena, loop);
}

/* A short run is over before lanes could be folded. */
static const Stmt *add_lanes(Arena *arena, const Stmt *loop, void *data)
{
    (void)data;
    if (!can_take_lanes(arena, loop))
        return loop;
    StmtList statements = {0}, after = {0};
    Stmt *fast =
        stmt_copy(arena, with_narrow_extremes(arena, loop, inspected_extremes(arena, loop), &statements, &after));
    Schedule *schedule = &fast->loop.schedule;
    *schedule = (Schedule){.lanes = VECTOR_BYTES / 4, .copies = COPIES, .reductions = inspected_extremes(arena, fast)};
    FOR_EACH (extreme, schedule->reductions)
        if (scalar_bytes(extreme->symbol->type.scalar) == 8)
            schedule->lanes = VECTOR_BYTES / 8;
    PUSH(arena, statements, lower_lanes(arena, fast));
    stmts_splice(arena, &statements, stmt_block(arena, after));
    const Expr *is_long =
        fold_constant(arena, OP_GREATER_EQUAL, loop_trips(arena, loop), 2L * COPIES * schedule->lanes);
    return stmt_if(arena, loop->location, is_long, stmt_block(arena, statements), stmt_clone(arena, loop));
}

static const Expr *flatten(Arena *arena, const Expr *expr, void *data)
{
    (void)data;
    return expr->kind == EXPR_ELEMENT && !expr->symbol->table
               ? element_at_offset(arena, expr->symbol, element_offset(arena, expr))
               : expr;
}

/* The loop along one row, counted in the offsets of the first array that it goes through. */
static const Stmt *counted_in_offsets(Arena *arena, const Stmt *row)
{
    const Expr *counter = expr_variable(arena, row->loop.iterator), *shift = NULL;
    AccessList reads = stmt_accesses(arena, row->loop.body, NULL);
    FOR_EACH (read, reads)
        if (!shift && expr_uses(read->element, counter->symbol))
            shift = fold(arena, OP_SUBTRACT, element_offset(arena, read->element), counter);
    if (!shift || expr_may_fault(shift, (ExprList){0}) || expr_uses_any(shift, stmt_changed(arena, row)))
        return row;
    const Stmt *body = stmt_replace_expr(arena, row->loop.body, counter, fold(arena, OP_SUBTRACT, counter, shift));
    return stmt_for(arena, row->location, counter->symbol, fold(arena, OP_ADD, row->loop.lower, shift),
                    fold(arena, OP_ADD, row->loop.upper, shift), 1,
                    simplify_stmt(arena, stmt_rewrite_exprs(arena, body, flatten, NULL)));
}

/* Rows are often short, but each starts where the one before it ended. They are gathered into runs as they come, and a
 * run is read when a row breaks it. */
static const Stmt *join_rows(Arena *arena, const Stmt *rows, void *data)
{
    (void)data;
    StmtList body = rows->kind == STMT_FOR ? rows->loop.body->block.statements : (StmtList){0};
    if (!body.count || !can_take_lanes(arena, body.items[body.count - 1]) || !inspected_extremes(arena, rows).count)
        return rows;
    const Stmt *row = counted_in_offsets(arena, body.items[body.count - 1]);
    StmtList statements = {0}, each = stmts_slice(arena, body, 0, body.count - 1), restart = {0};
    SymbolList changed = stmt_changed(arena, loop_with_body(arena, rows, stmt_block(arena, each)));
    FOR_EACH (symbol, changed)
        if (stmt_uses(row->loop.body, *symbol))
            return rows;

    Location location = rows->location;
    const Expr *from = declare(arena, &statements, location, "run_begin", expr_index(arena, 0)),
               *to = declare(arena, &statements, location, "run_end", expr_index(arena, 0)),
               *begin = declare(arena, &each, location, "row_begin", row->loop.lower);
    const Stmt *run = stmt_for(arena, location, row->loop.iterator, from, to, 1, row->loop.body);
    PUSH(arena, restart, stmt_clone(arena, run));
    PUSH(arena, restart, stmt_assign(arena, location, from, begin));
    PUSH(arena, each,
         stmt_if(arena, location, expr_binary(arena, OP_NOT_EQUAL, begin, to), stmt_block(arena, restart), NULL));
    PUSH(arena, each, stmt_assign(arena, location, to, expr_binary(arena, OP_MAX, row->loop.upper, begin)));
    PUSH(arena, statements, loop_with_body(arena, rows, stmt_block(arena, each)));
    PUSH(arena, statements, run);
    return stmt_block(arena, statements);
}

const Stmt *inspection_in_lanes(Arena *arena, const Stmt *loop)
{
    return stmt_rewrite(arena, stmt_rewrite(arena, loop, join_rows, NULL), add_lanes, NULL);
}

/* There is no scratch memory yet, so the ranges leave their extremes in local arrays. */
static const Stmt *on_threads(Arena *arena, const Stmt *loop, ReductionList extremes)
{
    Location location = loop->location;
    StmtList statements = {0}, each = {0}, finish = {0}, gather = {0};
    const Expr *trips = loop_trips(arena, loop), *zero = expr_index(arena, 0);
    const Expr *threads = expr_operation(arena, OP_THREADS, zero->type, 0, NULL);
    const Expr *few = fold_constant(arena, OP_LESS, trips,
                                    stmt_loops(arena, loop->loop.body).count ? THREADED_ROWS : THREADED_ELEMENTS);
    const Expr *ranges =
        declare(arena, &statements, location, "ranges",
                expr_select(arena, few, expr_index(arena, 1), fold_constant(arena, OP_MIN, threads, MOST_RANGES)));
    const Expr *steps = fold_constant(arena, OP_ADD, fold(arena, OP_DIVIDE, trips, ranges), 1);
    const Expr *share =
        declare(arena, &statements, location, "share", fold_constant(arena, OP_MULTIPLY, steps, loop->loop.step));
    const Expr *range = expr_variable(arena, symbol_iterator(arena, "range")),
               *again = expr_variable(arena, symbol_iterator(arena, "range"));
    const Expr *begin = declare(arena, &each, location, "begin",
                                fold(arena, OP_ADD, loop->loop.lower, fold(arena, OP_MULTIPLY, range, share)));
    const Expr *end = declare(arena, &each, location, "end",
                              fold(arena, OP_MIN, fold(arena, OP_ADD, begin, share), loop->loop.upper));
    const Stmt *part = stmt_for(arena, location, loop->loop.iterator, begin, end, loop->loop.step, loop->loop.body);
    FOR_EACH (extreme, extremes) {
        const char *name = extreme->symbol->name;
        const Symbol *parts = symbol_array(arena, arena_format(arena, "%s_parts", name), STORAGE_LOCAL,
                                           extreme->symbol->type.scalar, expr_index(arena, MOST_RANGES));
        const Expr *own = declare(arena, &each, location, name, reduction_identity(arena, extreme));
        part = reduction_redirect(arena, part, extreme, own->symbol);
        PUSH(arena, statements, stmt_declare(arena, location, parts, NULL));
        PUSH(arena, finish, stmt_assign(arena, location, expr_element_at(arena, parts, range), own));
        PUSH(arena, gather,
             stmt_assign(arena, location, extreme->target,
                         reduction_combine(arena, extreme, extreme->target, expr_element_at(arena, parts, again))));
    }
    stmts_splice(arena, &each, inspection_in_lanes(arena, part));
    stmts_splice(arena, &each, stmt_block(arena, finish));
    Stmt *spread = stmt_copy(arena, stmt_for(arena, location, range->symbol, zero, ranges, 1, stmt_block(arena, each)));
    spread->loop.schedule = (Schedule){.spread = SPREAD_THREADS, .grain = 1};
    PUSH(arena, statements, spread);
    PUSH(arena, statements, stmt_for(arena, location, again->symbol, zero, ranges, 1, stmt_block(arena, gather)));
    return stmt_if(arena, location, fold(arena, OP_LESS, loop->loop.lower, loop->loop.upper),
                   stmt_block(arena, statements), NULL);
}

StmtList fast_prelude(Arena *arena, const Region *region)
{
    bool scheduled = false, threads = has_threads(arena, region);
    StmtList loops = stmt_loops(arena, region->body);
    FOR_EACH (loop, loops)
        scheduled = scheduled || loop_is_scheduled(*loop);
    const Stmt *prelude = stmt_block(arena, region->prelude);
    loops = scheduled ? stmt_outer_loops(arena, prelude) : (StmtList){0};
    FOR_EACH (each, loops) {
        const Stmt *loop = stmt_find_loop(prelude, (*each)->loop.iterator);
        ReductionList extremes = inspected_extremes(arena, loop);
        long most = 0;
        if (!extremes.count || expr_is_integer(loop->loop.upper, ENDLESS))
            continue;
        bool is_short = loop_most_trips(arena, loop, &most) && most < THREADED_ROWS;
        prelude =
            stmt_replace(arena, prelude, loop,
                         threads && !is_short ? on_threads(arena, loop, extremes) : inspection_in_lanes(arena, loop));
    }
    return prelude->block.statements;
}
