#include "ast/passes/lower_lanes.h"

#include "ast/analysis/access.h"
#include "ast/analysis/cost.h"
#include "ast/analysis/reduction.h"
#include "ast/passes/lower_host.h"
#include "ast/passes/vector_scan.h"
#include "ast/polynomial.h"
#include "ast/simplify.h"
#include "ast/symbol_set.h"
#include "ast/walk.h"

enum { CACHE_LINE = 64, NARROWEST_BYTES = 16, LARGEST_REPEATED_BODY = 300 };

static bool varies(const Expr *expr, const SymbolSet *varying)
{
    for (int k = 0; k < expr->count; k++)
        if (varies(expr->operands[k], varying))
            return true;
    return expr->symbol && symbol_set_has(varying, expr->symbol);
}

static void spread_variation(Arena *arena, const Stmt *stmt, bool divergent, SymbolSet *varying)
{
    const Expr *exprs[2];
    for (int k = 0, count = stmt_own_exprs(stmt, exprs); k < count; k++)
        divergent = divergent || varies(exprs[k], varying);
    if (stmt->kind == STMT_BLOCK) {
        FOR_EACH (inner, stmt->block.statements)
            spread_variation(arena, *inner, divergent, varying);
    } else if (stmt->kind == STMT_IF) {
        spread_variation(arena, stmt->branch.then, divergent, varying);
        spread_variation(arena, stmt->branch.otherwise, divergent, varying);
    } else if (stmt->kind == STMT_FOR) {
        spread_variation(arena, stmt->loop.body, divergent, varying);
    } else if (divergent && stmt->kind == STMT_DECLARE) {
        symbol_set_add(arena, varying, stmt->declare.symbol);
    } else if (divergent && stmt->kind == STMT_ASSIGN && stmt->assign.target->kind == EXPR_VARIABLE) {
        symbol_set_add(arena, varying, stmt->assign.target->symbol);
    }
}

static SymbolList closed_variation(Arena *arena, const Stmt *loop, SymbolList seeds)
{
    SymbolSet varying = symbol_set_of(arena, seeds);
    symbol_set_add(arena, &varying, loop->loop.iterator);
    for (int before = 0; before < varying.list.count;) {
        before = varying.list.count;
        spread_variation(arena, loop->loop.body, false, &varying);
    }
    return varying.list;
}

SymbolList varying_symbols(Arena *arena, const Stmt *loop)
{
    return closed_variation(arena, loop, (SymbolList){0});
}

/* The elements that every iteration touches, with subscripts that mean the same throughout it. One that is only fetched
 * ahead need not exist. */
static AccessList certain_accesses(Arena *arena, const Stmt *loop)
{
    AccessList accesses = stmt_accesses(arena, loop->loop.body, NULL), certain = {0};
    SymbolList assigned = stmt_assigned(arena, loop);
    FOR_EACH (access, accesses)
        if (!access->scope && !is_prefetch(access->stmt) &&
            !expr_uses_any(element_offset(arena, access->element), assigned))
            PUSH(arena, certain, *access);
    return certain;
}

ExprList streamable_stores(Arena *arena, const Stmt *loop)
{
    AccessList certain = certain_accesses(arena, loop), all = stmt_accesses(arena, loop, NULL);
    SymbolList varying = varying_symbols(arena, loop), declared = stmt_declared(arena, loop->loop.body);
    ExprList stores = {0};
    FOR_EACH (access, certain) {
        const Expr *element = access->element;
        if (access->write && element->symbol->storage != STORAGE_LOCAL && !element->symbol->table &&
            accesses_to(arena, all, element->symbol).count == 1 &&
            is_contiguous(arena, element, loop->loop.iterator, loop->loop.step, varying) &&
            !expr_uses_any(element, declared) && !expr_may_fault(element_offset(arena, element), (ExprList){0}))
            PUSH(arena, stores, element);
    }
    return stores;
}

static const Expr *declare_index(Arena *arena, StmtList *statements, const Stmt *loop, const char *suffix,
                                 const Expr *value)
{
    const char *name = arena_format(arena, "%s_%s", loop->loop.iterator->name, suffix);
    const Symbol *symbol = symbol_new(arena, name, STORAGE_LOCAL, value->type);
    PUSH(arena, *statements, stmt_declare(arena, loop->location, symbol, value));
    return expr_variable(arena, symbol);
}

static const Stmt *plain_copy(Arena *arena, const Stmt *loop, const Expr *lower, const Expr *upper)
{
    return stmt_clone(
        arena, stmt_for(arena, loop->location, loop->loop.iterator, lower, upper, loop->loop.step, loop->loop.body));
}

/* Where `store` first reaches the start of a cache line. */
static const Expr *aligned_start(Arena *arena, const Stmt *loop, const Expr *store)
{
    long bytes = scalar_bytes(store->type.scalar);
    const Expr *offset =
        expr_replace(arena, element_offset(arena, store), expr_variable(arena, loop->loop.iterator), loop->loop.lower);
    const Expr *address =
        fold(arena, OP_ADD, expr_address(arena, store->symbol), fold_constant(arena, OP_MULTIPLY, offset, bytes));
    const Expr *gap = fold_constant(arena, OP_BIT_AND, fold_constant(arena, OP_MULTIPLY, address, -1), CACHE_LINE - 1);
    return fold(arena, OP_MIN, fold(arena, OP_ADD, loop->loop.lower, fold_constant(arena, OP_DIVIDE, gap, bytes)),
                loop->loop.upper);
}

static const Expr *combine_all(Arena *arena, const Reduction *reduction, const Expr *const *parts, int count)
{
    int half = count / 2;
    if (count == 1)
        return parts[0];
    return reduction_combine(arena, reduction, combine_all(arena, reduction, parts, half),
                             combine_all(arena, reduction, parts + half, count - half));
}

static ExprList lanes_of(Arena *arena, const Expr *vector)
{
    ExprList lanes = {0};
    for (int lane = 0; lane < vector->type.lanes; lane++)
        PUSH(arena, lanes, vector->type.lanes > 1 ? expr_lane(arena, vector, lane) : vector);
    return lanes;
}

/* Folds one half of a wide vector onto the other, which costs far less than taking out each lane. */
static const Expr *fold_halves(Arena *arena, const Reduction *reduction, const Expr *vector, Location location,
                               StmtList *statements)
{
    while (vector->type.lanes > 2 && vector->type.lanes * scalar_bytes(vector->type.scalar) > NARROWEST_BYTES) {
        Type type = {vector->type.scalar, vector->type.lanes / 2};
        ExprList lanes = lanes_of(arena, vector);
        const Expr *low = expr_operation(arena, OP_VECTOR, type, type.lanes, lanes.items),
                   *high = expr_operation(arena, OP_VECTOR, type, type.lanes, lanes.items + type.lanes);
        const Symbol *half =
            symbol_new(arena, arena_format(arena, "%s_half", reduction->symbol->name), STORAGE_LOCAL, type);
        PUSH(arena, *statements, stmt_declare(arena, location, half, reduction_combine(arena, reduction, low, high)));
        vector = expr_variable(arena, half);
    }
    return vector;
}

/* Declares the vectors of one partial result before the loop, and folds them into the target after it. */
static void add_partials(Vectorizer *vectorizer, const Reduction *reduction, const Symbol *partial, Location location,
                         StmtList *before, StmtList *after)
{
    Arena *arena = vectorizer->arena;
    SymbolList copies = widen_variable(vectorizer, partial);
    const Expr *total = expr_variable(arena, copies.items[0]);
    ExprList vectors = {0};
    FOR_EACH (copy, copies) {
        PUSH(arena, *before,
             stmt_declare(arena, location, *copy,
                          broadcast(arena, reduction_identity(arena, reduction), vectorizer->lanes)));
        PUSH(arena, vectors, expr_variable(arena, *copy));
    }

    if (vectors.count > 1)
        PUSH(arena, *after,
             stmt_assign(arena, location, total, combine_all(arena, reduction, vectors.items, vectors.count)));
    ExprList lanes = lanes_of(arena, fold_halves(arena, reduction, total, location, after));
    total = combine_all(arena, reduction, lanes.items, lanes.count);
    PUSH(
        arena, *after,
        stmt_assign(arena, location, reduction->target, reduction_combine(arena, reduction, reduction->target, total)));
}

Lockstep lockstep_loop(Arena *arena, const Stmt *loop)
{
    const Schedule *schedule = &loop->loop.schedule;
    Vectorizer vectorizer = {arena,
                             loop->loop.iterator,
                             loop->loop.step,
                             schedule->lanes > 1 ? schedule->lanes : 1,
                             schedule->copies > 1 ? schedule->copies : 1,
                             .streaming = schedule->streaming ? streamable_stores(arena, loop) : (ExprList){0},
                             .mask_bytes = schedule->mask_bytes};
    Lockstep result = {0};
    const Expr *lower = loop->loop.lower, *upper = loop->loop.upper;
    if (vectorizer.streaming.count) {
        lower = declare_index(arena, &result.before, loop, "aligned",
                              aligned_start(arena, loop, vectorizer.streaming.items[0]));
        result.head = plain_copy(arena, loop, loop->loop.lower, lower);
        PUSH(arena, result.before, result.head);
    }
    /* Copies that are apart stay as aligned as the first. */
    long vector = loop->loop.step * vectorizer.lanes, step = schedule->apart ? vector : vector * vectorizer.copies;
    long unit = schedule->apart ? 2 * vector : vector;
    const Expr *span = fold_constant(
        arena, OP_MAX, fold_constant(arena, OP_ADD, fold(arena, OP_SUBTRACT, upper, lower), loop->loop.step - 1), 0);
    const Expr *share =
        fold_constant(arena, OP_MULTIPLY, fold_constant(arena, OP_DIVIDE, span, unit * vectorizer.copies), unit);
    if (schedule->apart)
        share = declare_index(arena, &result.before, loop, "apart", share);
    vectorizer.distance = schedule->apart ? share : expr_index(arena, vector);
    const Expr *whole = fold_constant(arena, OP_MULTIPLY, share, vectorizer.copies);
    const Expr *end = declare_index(arena, &result.before, loop, "rest", fold(arena, OP_ADD, lower, whole));
    result.rest = plain_copy(arena, loop, end, upper);

    SymbolList partials = {0};
    const Stmt *redirected = loop;
    FOR_EACH (reduction, schedule->reductions) {
        if (!reduction->target)
            continue;
        const Symbol *partial = symbol_new(arena, arena_format(arena, "%s_lanes", reduction->symbol->name),
                                           STORAGE_LOCAL, reduction->target->type);
        StmtList fold_in = {0};
        add_partials(&vectorizer, reduction, partial, loop->location, &result.before, &fold_in);
        const Stmt *after = stmt_block(arena, fold_in);
        stmts_splice(arena, &result.after,
                     reduction->symbol->rank
                         ? stmt_if(arena, loop->location, fold(arena, OP_LESS, lower, end), after, NULL)
                         : after);
        redirected = reduction_redirect(arena, redirected, reduction, partial);
        PUSH(arena, partials, partial);
    }

    vectorizer.varying = closed_variation(arena, redirected, partials);
    AccessList certain = certain_accesses(arena, redirected);
    FOR_EACH (access, certain)
        PUSH(arena, vectorizer.safe, access->element);
    result.main = stmt_for(arena, loop->location, loop->loop.iterator, lower,
                           schedule->apart ? fold(arena, OP_ADD, lower, share) : end, step,
                           vectorize_with_scans(&vectorizer, redirected));
    return result;
}

static bool is_ready(const Stmt *loop)
{
    const Schedule *schedule = &loop->loop.schedule;
    return schedule->spread == SPREAD_NONE && (schedule->lanes > 1 || schedule->copies > 1);
}

static bool count_node(const Expr *expr, void *data)
{
    ++*(int *)data;
    return expr->kind != EXPR_ELEMENT;
}

static bool find_loop_within(const Stmt *stmt, void *data)
{
    *(bool *)data |= stmt->kind == STMT_FOR;
    return true;
}

/* Whether these are the rows of a tile in registers. One of them alone would wait on its own results. */
static bool is_tall_tile(const Stmt *loop)
{
    const Schedule *schedule = &loop->loop.schedule;
    const Stmt *columns = only_inner_loop(loop);
    bool deep = false;
    if (columns && columns->loop.schedule.lanes > 1 && !columns->loop.schedule.reductions.count)
        stmt_visit(columns->loop.body, find_loop_within, &deep);
    return deep && schedule->lanes < 2 && schedule->copies > 3 && !schedule->reductions.count;
}

/* The schedule for the iterations that `loop`'s own leaves over: one vector at a time, and then the narrowest ones; or
 * two rows of a tile at a time. */
static Schedule narrower(const Stmt *loop, bool one_vector)
{
    const Schedule *schedule = &loop->loop.schedule;
    int nodes = 0, narrowest = NARROWEST_BYTES / widest_value(loop);
    stmt_visit_exprs(loop->loop.body, count_node, &nodes);
    if (nodes <= LARGEST_REPEATED_BODY && is_tall_tile(loop))
        return (Schedule){.copies = 2};
    if (nodes > LARGEST_REPEATED_BODY || schedule->lanes < 2)
        return (Schedule){0};
    int lanes = one_vector ? schedule->lanes : narrowest < schedule->lanes ? narrowest : 0;
    return lanes > 1
               ? (Schedule){.lanes = lanes, .mask_bytes = schedule->mask_bytes, .reductions = schedule->reductions}
               : (Schedule){0};
}

static const Stmt *rescheduled(Arena *arena, const Stmt *loop, Schedule schedule)
{
    Stmt *copy = stmt_copy(arena, loop);
    copy->loop.schedule = schedule;
    /* Partial results take time to fold even if no iteration runs. */
    return schedule.reductions.count ? if_loop_runs(arena, loop, copy) : copy;
}

static bool fills_its_vectors(Arena *arena, const Stmt *loop)
{
    const Schedule *schedule = &loop->loop.schedule;
    Polynomial span = polynomial_of(arena, fold(arena, OP_SUBTRACT, loop->loop.upper, loop->loop.lower));
    bool fills = schedule->lanes > 1 && !schedule->streaming;
    FOR_EACH (term, span)
        fills = fills && term->coefficient % (schedule->lanes * loop->loop.step) == 0;
    return fills;
}

static bool is_one_step(Arena *arena, const Stmt *loop)
{
    const Schedule *schedule = &loop->loop.schedule;
    long span = 0;
    return !schedule->streaming && !schedule->apart &&
           constant_difference(arena, loop->loop.upper, loop->loop.lower, &span) &&
           span == loop->loop.step * schedule->copies * (schedule->lanes > 1 ? schedule->lanes : 1);
}

/* A loop that `rows` repeats may be short, so that its first and last few iterations matter. `rows` may be NULL. */
static const Stmt *lower_loop(Arena *arena, const Stmt *loop, const Stmt *rows)
{
    bool repeated = rows != NULL;
    const Schedule *schedule = &loop->loop.schedule;
    Lockstep parts = lockstep_loop(arena, loop);
    StmtList statements = {0};
    FOR_EACH (stmt, parts.before)
        PUSH(arena, statements,
             repeated && *stmt == parts.head ? rescheduled(arena, *stmt, narrower(loop, false)) : *stmt);
    if (repeated && parts.head)
        PUSH(arena, statements, if_loop_runs(arena, parts.rest, prefetch_row_ends(arena, rows, loop)));
    PUSH(arena, statements, parts.main);
    stmts_splice(arena, &statements, stmt_block(arena, parts.after));
    if (repeated && is_one_step(arena, loop))
        return stmt_block(arena, statements);
    if (!fills_its_vectors(arena, loop)) {
        PUSH(arena, statements,
             repeated ? rescheduled(arena, parts.rest, narrower(loop, schedule->copies > 1)) : parts.rest);
    } else if (schedule->copies > 1) {
        Stmt *rest = stmt_copy(arena, parts.rest);
        rest->loop.schedule = (Schedule){
            .lanes = schedule->lanes, .mask_bytes = schedule->mask_bytes, .reductions = schedule->reductions};
        Lockstep last = lockstep_loop(arena, rest);
        stmts_splice(arena, &statements, stmt_block(arena, last.before));
        PUSH(arena, statements, last.main);
        stmts_splice(arena, &statements, stmt_block(arena, last.after));
    }
    return stmt_block(arena, statements);
}

/* Outer loops go first, since the vectorizer takes only scalars. */
static const Stmt *lower_within(Arena *arena, const Stmt *stmt, bool on_host, const Stmt *rows)
{
    if (stmt->kind == STMT_FOR && is_ready(stmt))
        return lower_within(arena, lower_loop(arena, stmt, on_host ? rows : NULL), on_host, rows);
    bool repeats = stmt->kind == STMT_FOR && stmt->loop.schedule.spread == SPREAD_NONE;
    StmtList loops = stmt_outer_loops(arena, stmt->kind == STMT_FOR ? stmt->loop.body : stmt);
    FOR_EACH (loop, loops) {
        /* Replacing one loop may copy the blocks inside another. */
        const Stmt *current = stmt_find_loop(stmt, (*loop)->loop.iterator);
        stmt = stmt_replace(arena, stmt, current, lower_within(arena, current, on_host, repeats ? stmt : rows));
    }
    return stmt;
}

const Stmt *lower_lanes(Arena *arena, const Stmt *stmt)
{
    return lower_within(arena, stmt, false, NULL);
}

const Stmt *lower_host_lanes(Arena *arena, const Stmt *stmt)
{
    return lower_within(arena, stmt, true, NULL);
}
