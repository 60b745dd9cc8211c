/* Checks that a loop may run in parallel, and says how in its schedule. Lowering comes later, so that every check sees
 * the plain loops. */
#include "ast/analysis/dependence.h"
#include "ast/passes/determinism.h"
#include "ast/passes/enclosure.h"
#include "ast/passes/lower_host.h"
#include "ast/passes/lower_lanes.h"
#include "ast/passes/step_limit.h"
#include "ast/passes/transform.h"
#include "ast/walk.h"

enum { MOST_LANES = 64, MOST_COPIES = 16, MOST_RANGES = 1024 };

static const Stmt *independent_loop(Pass *pass, const Region *region, const Symbol *iterator)
{
    const Stmt *loop = find_loop(pass, region, iterator);
    if (!loop)
        return NULL;
    SymbolList accumulators = {0};
    FOR_EACH (reduction, loop->loop.schedule.reductions)
        PUSH(pass->arena, accumulators, reduction->symbol);
    Dependence dependence = carried_dependence(pass->analyzer, region, loop, accumulators);
    if (dependence.symbol)
        refuse(pass, dependence.location, "cannot run loop `%s` in parallel: %s in another iteration", iterator->label,
               dependence.description);
    return dependence.symbol ? NULL : loop;
}

/* Lockstep keeps some dependences: those that run forward in the text, and those that reach past all its iterations. */
static bool keeps_dependences(Pass *pass, const Region *region, const Stmt *loop, int iterations)
{
    return independent_loop(pass, region, loop->loop.iterator) ||
           (!stmt_loops(pass->arena, loop->loop.body).count && !loop->loop.schedule.apart &&
            !loop->loop.schedule.reductions.count &&
            !lockstep_dependence(pass->analyzer, region, loop, iterations).symbol);
}

typedef struct {
    bool threads, lockstep, vectors, copies;
} Surroundings;

/* A statement whose schedule cannot stand inside the one around it. */
static const Stmt *misplaced(const Stmt *stmt, Surroundings around)
{
    const Stmt *found = NULL;
    if (stmt->kind == STMT_FOR) {
        const Schedule *schedule = &stmt->loop.schedule;
        if ((schedule->spread == SPREAD_THREADS && schedule->grain && around.threads) ||
            (schedule->spread != SPREAD_NONE && around.lockstep) || (loop_is_scheduled(stmt) && around.vectors))
            return stmt;
        around.threads |= schedule->spread == SPREAD_THREADS;
        around.vectors |= schedule->lanes > 1;
        around.copies |= schedule->copies > 1;
        /* Copies along one dimension of a grid stay in one work-item along the others. */
        around.lockstep |= schedule->lanes > 1 || (schedule->copies > 1 && schedule->spread != SPREAD_ITEMS);
        found = misplaced(stmt->loop.body, around);
    } else if (stmt->kind == STMT_IF) {
        found = misplaced(stmt->branch.then, around);
        found = found ? found : misplaced(stmt->branch.otherwise, around);
    } else if (stmt->kind == STMT_BLOCK) {
        if (stmt->block.tasks && (around.threads || around.vectors || around.copies))
            return stmt;
        around.threads |= stmt->block.tasks;
        FOR_EACH (inner, stmt->block.statements)
            found = found ? found : misplaced(*inner, around);
    }
    return found;
}

static const Region *checked(Pass *pass, const Region *region)
{
    const Stmt *stmt = misplaced(region->body, (Surroundings){0});
    return stmt ? refuse(pass, stmt->location,
                         "cannot schedule this loop: the loop around it already has the threads or the lanes")
                : region;
}

static const Region *with_schedule(Pass *pass, const Region *region, const Stmt *loop, Schedule schedule)
{
    if (!require_untiled(pass, region, loop))
        return NULL;
    Stmt *copy = stmt_copy(pass->arena, loop);
    copy->loop.schedule = schedule;
    return checked(pass, region_replace(pass, region, loop, copy));
}

const Region *spread_loop(Pass *pass, const Region *region, const Symbol *iterator, Spread spread, int grain, int depth)
{
    const Stmt *loop = independent_loop(pass, region, iterator);
    if (!loop)
        return NULL;
    Schedule schedule = loop->loop.schedule;
    if (schedule.spread != SPREAD_NONE || (spread == SPREAD_THREADS && grain < 1))
        return refuse(pass, loop->location, "cannot spread loop `%s` twice, or over less than one range a thread",
                      iterator->label);
    if (spread == SPREAD_THREADS && grain > MOST_RANGES)
        return refuse(pass, loop->location, "cannot spread loop `%s` over more than %d ranges a thread",
                      iterator->label, MOST_RANGES);
    if (grain < 1 || grain > MOST_ITEMS || depth < 0 || (spread == SPREAD_GROUPS && depth > MOST_ITEMS) ||
        !is_moderate_span(loop, (long)grain * (depth ? depth : 1)))
        return refuse(pass, loop->location, "cannot spread loop `%s` over %d work-items, %d deep", iterator->label,
                      grain, depth);
    FOR_EACH (reduction, schedule.reductions)
        if (!reduction->target && reduction->symbol->storage == STORAGE_LOCAL && spread == SPREAD_THREADS)
            return refuse(pass, loop->location, "cannot spread loop `%s`: it accumulates into the local array `%s`",
                          iterator->label, reduction->symbol->name);
    schedule.spread = spread;
    schedule.grain = grain;
    schedule.depth = depth;
    return with_schedule(pass, region, loop, schedule);
}

/* The innermost loop around this one, or NULL. */
static const Stmt *parent_of(Pass *pass, const Region *region, const Stmt *loop)
{
    StmtList around = scope_loops(pass->arena, scope_of(pass->arena, region->body, loop));
    return around.count ? around.items[around.count - 1] : NULL;
}

const Region *share_threads(Pass *pass, const Region *region, const Symbol *iterator)
{
    Arena *arena = pass->arena;
    const Stmt *loop = independent_loop(pass, region, iterator), *outer = loop ? parent_of(pass, region, loop) : NULL;
    if (!loop)
        return NULL;
    const char *failure = arena_format(arena, "cannot give loop `%s` a share of the threads", iterator->label);
    if (!outer || only_inner_loop(outer) != loop || outer->loop.schedule.spread != SPREAD_THREADS ||
        outer->loop.schedule.reductions.count || loop_is_scheduled(loop))
        return refuse(pass, loop->location,
                      "%s: it must be all the body of a loop that has them, with no other schedule on either", failure);
    const Expr *bounds = expr_binary(arena, OP_LESS, loop->loop.lower, loop->loop.upper);
    const Stmt *first = outer;
    while (!first->loop.schedule.grain)
        first = parent_of(pass, region, first);
    if (expr_uses_any(bounds, stmt_changed(arena, first)) || expr_may_fault(bounds, (ExprList){0}))
        return refuse(pass, loop->location, "%s: its bounds cannot be computed outside the loop around it", failure);
    return with_schedule(pass, region, loop, (Schedule){.spread = SPREAD_THREADS});
}

const Region *use_lanes(Pass *pass, const Region *region, const Symbol *iterator, int lanes, int copies)
{
    const Stmt *loop = find_loop(pass, region, iterator);
    if (!loop)
        return NULL;
    const char *failure = arena_format(pass->arena, "cannot run loop `%s` in lockstep", iterator->label);
    if (lanes < 1 || lanes > MOST_LANES || (lanes & (lanes - 1)) || copies < 1 || copies > MOST_COPIES)
        return refuse(pass, loop->location, "%s: lanes are a power of two up to %d, and copies at most %d", failure,
                      MOST_LANES, MOST_COPIES);
    if (loop->loop.schedule.spread == SPREAD_THREADS && !loop->loop.schedule.grain)
        return refuse(pass, loop->location, "%s: it shares the threads of the loop around it", failure);
    if (loop->loop.schedule.lanes > 1 || loop->loop.schedule.copies > 1)
        return refuse(pass, loop->location, "%s: it has its lanes and copies already", failure);
    if (!keeps_dependences(pass, region, loop, lanes * copies))
        return NULL;
    Schedule schedule = loop->loop.schedule;
    schedule.lanes = lanes;
    schedule.copies = copies;
    if (lanes * copies == 1)
        return with_schedule(pass, region, loop, schedule);

    FOR_EACH (reduction, schedule.reductions)
        if (!reduction->target && lanes > 1)
            return refuse(pass, loop->location, "%s: two lanes may update one element of `%s`", failure,
                          reduction->symbol->name);
    SymbolList varying = varying_symbols(pass->arena, loop), declared = stmt_declared(pass->arena, loop);
    FOR_EACH (symbol, declared)
        if ((*symbol)->rank)
            return refuse(pass, loop->location, "%s: each iteration has its own array `%s`", failure, (*symbol)->name);
    StmtList loops = stmt_loops(pass->arena, loop->loop.body);
    FOR_EACH (inner, loops)
        if (expr_uses_any((*inner)->loop.lower, varying) || expr_uses_any((*inner)->loop.upper, varying))
            return refuse(pass, (*inner)->location, "%s: the bounds of loop `%s` differ between its iterations",
                          failure, (*inner)->loop.iterator->label);
    return with_schedule(pass, region, loop, schedule);
}

const Region *set_copies_apart(Pass *pass, const Region *region, const Symbol *iterator)
{
    const Stmt *loop = independent_loop(pass, region, iterator);
    if (!loop)
        return NULL;
    Schedule schedule = loop->loop.schedule;
    if (schedule.copies < 2)
        return refuse(pass, loop->location, "cannot set the copies of loop `%s` apart: it has none", iterator->label);
    schedule.apart = true;
    return with_schedule(pass, region, loop, schedule);
}

const Region *stream_stores(Pass *pass, const Region *region, const Symbol *iterator)
{
    const Stmt *loop = find_loop(pass, region, iterator);
    if (!loop)
        return NULL;
    if (loop->loop.schedule.lanes < 2 || !streamable_stores(pass->arena, loop).count)
        return refuse(pass, loop->location,
                      "cannot stream the stores of loop `%s`: it has no vector store to an array that it only writes",
                      iterator->label);
    if (pass->deterministic && computes_floats(loop))
        return refuse(pass, loop->location,
                      "cannot stream the stores of loop `%s`: its rounding would depend on where the array lies",
                      iterator->label);
    Schedule schedule = loop->loop.schedule;
    schedule.streaming = true;
    return with_schedule(pass, region, loop, schedule);
}

const Region *fetch_ahead(Pass *pass, const Region *region, const Symbol *iterator)
{
    const Stmt *loop = find_loop(pass, region, iterator);
    if (!loop)
        return NULL;
    if (loop->loop.schedule.lanes < 2 || loop->loop.step != 1 || !elements_ahead(pass->arena, region->body, loop).count)
        return refuse(pass, loop->location, "cannot fetch ahead in loop `%s`: it does not go along rows in vectors",
                      iterator->label);
    Schedule schedule = loop->loop.schedule;
    schedule.prefetching = true;
    return with_schedule(pass, region, loop, schedule);
}

const Region *use_tasks(Pass *pass, const Region *region, const Symbol *first_iterator, const Symbol *second_iterator)
{
    Arena *arena = pass->arena;
    const Stmt *first = find_loop(pass, region, first_iterator), *second = find_loop(pass, region, second_iterator);
    if (!first || !second)
        return NULL;
    const char *failure = arena_format(arena, "cannot run loops `%s` and `%s` at the same time", first_iterator->label,
                                       second_iterator->label);
    const Stmt *around = enclosing_block(pass, region, first), *block = enclosing_block(pass, region, second);
    StmtList old = block->block.statements;
    const Stmt *earlier = around->block.tasks ? around : first;
    int begin = stmts_index(old, earlier), end = stmts_index(old, second);
    if (begin < 0 || end <= begin || block->block.tasks)
        return refuse(pass, second->location, "%s: the second does not follow the first in one block", failure);

    /* What stands between them, such as the start of a sum, goes first. */
    Dependence dependence = dependence_between(pass->analyzer, region, stmts_slice(arena, old, begin, begin + 1),
                                               stmts_slice(arena, old, begin + 1, end + 1));
    if (dependence.symbol)
        return refuse(pass, dependence.location, "%s: %s", failure, dependence.description);

    Stmt *tasks =
        stmt_copy(arena, around->block.tasks ? around : stmt_block(arena, stmts_slice(arena, old, begin, begin + 1)));
    tasks->block.tasks = true;
    PUSH(arena, tasks->block.statements, second);
    return checked(
        pass, region_with_body(pass, region,
                               stmt_replace(arena, stmt_replace(arena, region->body, earlier, NULL), second, tasks)));
}
