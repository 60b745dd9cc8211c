/* Outside the shared loops, every work-item of a group runs the same statements on its own copies of the scalars, and
 * the first alone stores to memory. So all take the same branches, and a barrier may stand anywhere between shared
 * loops. */
#include "backends/opencl/group.h"

#include "ast/simplify.h"
#include "ast/walk.h"
#include "backends/opencl/barriers.h"
#include "backends/opencl/grid.h"
#include "backends/opencl/group_scan.h"
#include "backends/opencl/shares.h"
#include "backends/opencl/teams.h"
#include "backends/opencl/tree_reduction.h"
#include "backends/opencl/waits.h"

typedef struct {
    Arena *arena;
    Kernel *kernel;
    SymbolList own; /* what each work-item has a copy of */
} Group;

static void lower_statement(const Group *group, const Stmt *stmt, StmtList *out);

static void lower_shared_loop(const Group *group, const Stmt *loop, StmtList *out)
{
    Arena *arena = group->arena;
    const Axis *axis = &group->kernel->axes[0];
    AccumulatorList accumulators = privatize_reductions(arena, loop->loop.schedule.reductions, &loop, out);
    bool only_accumulates = assigned_outside(arena, loop).count == accumulators.count;
    stmts_splice(arena, out,
                 (only_accumulates ? share_in_rounds : share_in_group)(arena, loop, axis->item, axis->items));
    if (!accumulators.count)
        return;
    combine_partials(arena, group->kernel, &(Team){axis->items, 1, axis->item, expr_index(arena, 0)}, accumulators,
                     out);
    FOR_EACH (each, accumulators)
        lower_statement(group, update_target(arena, loop->location, each), out);
}

static const Stmt *lower_block(const Group *group, const Stmt *block)
{
    StmtList statements = {0};
    lower_statement(group, block, &statements);
    return stmt_block(group->arena, statements);
}

static void lower_statement(const Group *group, const Stmt *stmt, StmtList *out)
{
    Arena *arena = group->arena;
    Role role = role_in_group(arena, group->own, stmt);
    if (stmt->kind == STMT_BLOCK) {
        FOR_EACH (inner, stmt->block.statements)
            lower_statement(group, *inner, out);
    } else if (role == ROLE_ALL) {
        PUSH(arena, *out, stmt);
    } else if (role == ROLE_FIRST) {
        stmts_splice(arena, out, only_in_first(arena, group->kernel->axes[0].item, stmt));
    } else if (stmt->kind == STMT_IF) {
        const Stmt *then = lower_block(group, stmt->branch.then);
        PUSH(arena, *out,
             stmt_if(arena, stmt->location, stmt->branch.condition, then, lower_block(group, stmt->branch.otherwise)));
    } else if (role == ROLE_CONTROL) {
        PUSH(arena, *out, loop_with_body(arena, plain_loop(arena, stmt), lower_block(group, stmt->loop.body)));
    } else if (stmt->loop.schedule.spread == SPREAD_SCAN) {
        stmts_splice(arena, out, scan_among_items(arena, group->kernel, stmt));
    } else {
        lower_shared_loop(group, stmt, out);
    }
}

/* Checks the loops inside, and finds what must live in local memory: whatever the group declares and a shared loop
 * assigns, since each work-item would otherwise change only its own copy. */
static bool find_shared(Pass *pass, const Stmt *body, int items, SymbolList *shared)
{
    SymbolList declared = stmt_declared(pass->arena, body);
    FOR_EACH (symbol, declared)
        if ((*symbol)->storage == STORAGE_GROUP)
            PUSH(pass->arena, *shared, *symbol);
    StmtList loops = stmt_loops(pass->arena, body);
    FOR_EACH (each, loops) {
        const Stmt *loop = *each;
        if (loop->loop.schedule.spread == SPREAD_NONE)
            continue;
        if (!can_share_in_group(pass, loop, items))
            return false;
        SymbolList assigned = assigned_outside(pass->arena, loop);
        FOR_EACH (symbol, assigned)
            if (symbols_contain(declared, *symbol) && !loop_reduces(loop, *symbol))
                symbols_add(pass->arena, shared, *symbol);
    }
    return true;
}

/* Returns `body` with a target for each shared reduction, or NULL after refusing. */
static const Stmt *with_targets(Pass *pass, const Stmt *body)
{
    StmtList loops = stmt_loops(pass->arena, body);
    FOR_EACH (loop, loops) {
        if ((*loop)->loop.schedule.spread != SPREAD_ITEMS)
            continue;
        const Stmt *current = stmt_find_loop(body, (*loop)->loop.iterator);
        Stmt *copy = stmt_copy(pass->arena, current);
        if (!find_targets(pass, copy, &copy->loop.schedule.reductions))
            return NULL;
        body = stmt_replace(pass->arena, body, current, copy);
    }
    return body;
}

/* OpenCL C declares local memory at the top of a kernel, with no value. */
static const Stmt *undeclare(Arena *arena, const Stmt *stmt, void *shared)
{
    if (stmt->kind != STMT_DECLARE || !symbols_contain(*(SymbolList *)shared, stmt->declare.symbol))
        return stmt;
    const Expr *value = stmt->declare.value;
    return value ? stmt_assign(arena, stmt->location, expr_variable(arena, stmt->declare.symbol), value) : NULL;
}

static int items_along(const Stmt *loop)
{
    return loop->loop.schedule.grain > 1 ? loop->loop.schedule.grain : 1;
}

/* Sets the kernel's axes, and appends the declarations of the loops' counters. Returns the body inside those loops, or
 * NULL after refusing. */
static const Stmt *lay_out_groups(Pass *pass, const Stmt *top, Kernel *kernel, StmtList *statements)
{
    Arena *arena = pass->arena;
    Grid grid = {0};
    if (top->loop.schedule.spread == SPREAD_GROUPS && !find_grid(pass, top, &grid))
        return NULL;
    const Stmt *body =
        grid.count ? grid.loops[0]->loop.body : stmt_block(arena, stmts_slice(arena, (StmtList){&top, 1}, 0, 1));
    for (int d = grid.count; d-- > 0;) {
        const Stmt *loop = grid.loops[d];
        const Schedule *schedule = &loop->loop.schedule;
        if (schedule->reductions.count || schedule->lanes > 1 || schedule->copies > 1 ||
            (schedule->depth > 1 && grid.count > 1)) {
            refuse(pass, loop->location,
                   "a loop of work-groups such as `%s` can have no reduction, lanes or copies, and teams only if it "
                   "stands alone",
                   loop->loop.iterator->name);
            return NULL;
        }
        Axis *axis = &kernel->axes[d];
        const Expr *place = axis->group;
        axis->groups = most_trips_in_grid(arena, loop);
        if (schedule->depth > 1) {
            kernel->axes[1].items = schedule->depth;
            axis->groups = divide_up(arena, axis->groups, schedule->depth);
            place =
                fold(arena, OP_ADD, fold_constant(arena, OP_MULTIPLY, place, schedule->depth), kernel->axes[1].item);
        }
        PUSH(arena, *statements,
             stmt_declare(
                 arena, loop->location, loop->loop.iterator,
                 fold(arena, OP_ADD, loop->loop.lower, fold_constant(arena, OP_MULTIPLY, place, loop->loop.step))));
        if (schedule->depth > 1 || !expr_equal(axis->groups, loop_trips(arena, loop))) {
            const Expr *inside =
                expr_binary(arena, OP_LESS, expr_variable(arena, loop->loop.iterator), loop->loop.upper);
            const Stmt *guarded = stmt_if(arena, loop->location, inside, body, NULL);
            body = stmt_block(arena, stmts_slice(arena, (StmtList){&guarded, 1}, 0, 1));
        }
    }
    kernel->dimensions = kernel->axes[1].items > 1 ? 2 : grid.count ? grid.count : 1;
    kernel->axes[0].items = items_along(grid.count ? grid.loops[0] : top);
    return body;
}

/* The body with its barriers, and without the declarations of what goes to `*shared`; or NULL after refusing. */
static const Stmt *synchronized(Pass *pass, const Stmt *body, int items, SymbolList *shared)
{
    body = with_targets(pass, body);
    if (!body || !find_shared(pass, body, items, shared))
        return NULL;
    body = stmt_rewrite(pass->arena, body, undeclare, shared);
    return items > 1 ? with_barriers(pass, body) : body;
}

const Stmt *show_barriers(Pass *pass, const Stmt *loop)
{
    Arena *arena = pass->arena;
    const Stmt *inner = only_inner_loop(loop);
    StmtList statements = {0};
    SymbolList shared = {0};
    const Stmt *body = inner && inner->loop.schedule.spread == SPREAD_GROUPS
                           ? show_barriers(pass, inner)
                           : synchronized(pass, loop->loop.body, items_along(loop), &shared);
    FOR_EACH (symbol, shared)
        PUSH(arena, statements, stmt_declare(arena, loop->location, *symbol, NULL));
    stmts_splice(arena, &statements, body);
    return body ? loop_with_body(arena, loop, stmt_block(arena, statements)) : NULL;
}

bool lower_groups(Pass *pass, const Stmt *loop, KernelList *kernels)
{
    Arena *arena = pass->arena;
    Kernel *kernel = kernel_new(arena, loop->location, 1);
    kernel->cooperative = true;
    StmtList statements = {0};
    const Stmt *body = lay_out_groups(pass, loop, kernel, &statements);
    body = body ? synchronized(pass, body, kernel->axes[0].items, &kernel->shared) : NULL;
    if (!body)
        return false;
    lower_statement(&(Group){arena, kernel, stmt_declared(arena, body)}, body, &statements);
    kernel->body = without_conditional_barriers(arena, stmt_block(arena, statements));
    PUSH(arena, *kernels, kernel);
    return kernel->axes[1].items == 1 || separate_teams(pass, kernel);
}
