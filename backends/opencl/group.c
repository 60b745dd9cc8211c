/* Outside the shared loops, every work-item of a group runs the same statements on its own copies of the scalars, and
 * the first alone stores to memory. So all take the same branches, and a barrier may stand anywhere between shared
 * loops. One is put wherever two statements touch the same array and either writes it. */
#include "backends/opencl/group.h"

#include "ast/simplify.h"
#include "ast/walk.h"
#include "backends/opencl/barriers.h"
#include "backends/opencl/grid.h"
#include "backends/opencl/group_scan.h"
#include "backends/opencl/shares.h"
#include "backends/opencl/teams.h"
#include "backends/opencl/tree_reduction.h"

/* Of memory that the work-items have in common. `used` includes `written`. */
typedef struct {
    SymbolList used, written;
} Accesses;

typedef struct {
    Arena *arena;
    Kernel *kernel;
    SymbolList own;   /* what each work-item has a copy of */
    Accesses pending; /* since the last barrier */
    int repeats;      /* how many sequential loops are around the current statement */
} Group;

static void add_common(const Group *group, SymbolList *common, SymbolList symbols)
{
    FOR_EACH (symbol, symbols)
        if (!symbols_contain(group->own, *symbol))
            symbols_add(group->arena, common, *symbol);
}

static void add_accesses(const Group *group, Accesses *accesses, const Stmt *stmt)
{
    add_common(group, &accesses->used, stmt_used(group->arena, stmt));
    add_common(group, &accesses->written, stmt_assigned(group->arena, stmt));
}

static bool intersect(SymbolList a, SymbolList b)
{
    FOR_EACH (symbol, a)
        if (symbols_contain(b, *symbol))
            return true;
    return false;
}

/* Appends a barrier if `next` could race with what came before it. */
static void wait_before(Group *group, const Stmt *next, StmtList *out)
{
    Accesses accesses = {0};
    add_accesses(group, &accesses, next);
    if (intersect(accesses.used, group->pending.written) || intersect(accesses.written, group->pending.used)) {
        PUSH(group->arena, *out, stmt_barrier(group->arena));
        group->pending = (Accesses){0};
    }
}

static void append(Group *group, const Stmt *stmt, StmtList *out)
{
    wait_before(group, stmt, out);
    add_accesses(group, &group->pending, stmt);
    stmts_splice(group->arena, out, stmt);
}

static void lower_statement(Group *group, const Stmt *stmt, StmtList *out);

static void lower_shared_loop(Group *group, const Stmt *loop, StmtList *out)
{
    Arena *arena = group->arena;
    const Axis *axis = &group->kernel->axes[0];
    StmtList work = {0};
    AccumulatorList accumulators = privatize_reductions(arena, loop->loop.schedule.reductions, &loop, &work);
    bool only_accumulates = assigned_outside(arena, loop).count == accumulators.count;
    stmts_splice(arena, &work,
                 (only_accumulates ? share_in_rounds : share_in_group)(arena, loop, axis->item, axis->items));

    SymbolList declared = stmt_declared(arena, stmt_block(arena, work));
    FOR_EACH (symbol, declared)
        symbols_add(arena, &group->own, *symbol);
    append(group, stmt_block(arena, work), out);
    if (!accumulators.count)
        return;

    combine_partials(arena, group->kernel, &(Team){axis->items, 1, axis->item, expr_index(arena, 0)}, accumulators,
                     out);
    group->pending = (Accesses){0};
    FOR_EACH (each, accumulators)
        lower_statement(group, update_target(arena, loop->location, each), out);
    /* The next round must not overwrite the totals while a slow work-item still reads them. */
    if (group->repeats) {
        PUSH(arena, *out, stmt_barrier(arena));
        group->pending = (Accesses){0};
    }
}

/* A loop or a branch with nothing inside it. */
static const Stmt *head_of(Arena *arena, const Stmt *stmt)
{
    const Stmt *nothing = stmt_block(arena, (StmtList){0});
    return stmt->kind == STMT_FOR ? loop_with_body(arena, stmt, nothing)
                                  : stmt_if(arena, stmt->location, stmt->branch.condition, nothing, NULL);
}

static void merge_pending(Group *group, Accesses other)
{
    add_common(group, &group->pending.used, other.used);
    add_common(group, &group->pending.written, other.written);
}

static void lower_branch(Group *group, const Stmt *branch, StmtList *out)
{
    Arena *arena = group->arena;
    wait_before(group, branch, out);
    add_accesses(group, &group->pending, head_of(arena, branch));
    Accesses before = group->pending;
    StmtList then = {0}, otherwise = {0};
    lower_statement(group, branch->branch.then, &then);
    Accesses after_then = group->pending;
    group->pending = before;
    lower_statement(group, branch->branch.otherwise, &otherwise);
    merge_pending(group, after_then);
    PUSH(arena, *out,
         stmt_if(arena, branch->location, branch->branch.condition, stmt_block(arena, then),
                 stmt_block(arena, otherwise)));
}

static void lower_sequential_loop(Group *group, const Stmt *loop, StmtList *out)
{
    wait_before(group, loop, out);
    add_accesses(group, &group->pending, head_of(group->arena, loop));
    Accesses before = group->pending;
    StmtList body = {0};
    group->repeats++;
    lower_statement(group, loop->loop.body, &body);
    group->repeats--;
    wait_before(group, loop, &body);
    merge_pending(group, before);
    PUSH(group->arena, *out,
         loop_with_body(group->arena, plain_loop(group->arena, loop), stmt_block(group->arena, body)));
}

static void lower_statement(Group *group, const Stmt *stmt, StmtList *out)
{
    Arena *arena = group->arena;
    SymbolList assigned = assigned_outside(arena, stmt), stored = {0};
    add_common(group, &stored, assigned);
    bool spread = has_spread_loop(stmt);
    if (stmt->kind == STMT_BLOCK) {
        FOR_EACH (inner, stmt->block.statements)
            lower_statement(group, *inner, out);
    } else if (!spread && !stored.count) {
        append(group, stmt, out);
    } else if (!spread && stored.count == assigned.count) {
        append(group, only_in_first(arena, group->kernel->axes[0].item, stmt), out);
    } else if (stmt->kind == STMT_IF) {
        lower_branch(group, stmt, out);
    } else if (stmt->loop.schedule.spread == SPREAD_ITEMS) {
        lower_shared_loop(group, stmt, out);
    } else if (stmt->loop.schedule.spread == SPREAD_SCAN) {
        append(group, scan_among_items(arena, group->kernel, stmt), out);
    } else {
        lower_sequential_loop(group, stmt, out);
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

/* Sets the kernel's axes, and appends the declarations of the loops' counters. Returns the body inside those loops, or
 * NULL after refusing. */
static const Stmt *lay_out_groups(Pass *pass, const Stmt *top, Kernel *kernel, StmtList *statements)
{
    Arena *arena = pass->arena;
    const Schedule *innermost = &top->loop.schedule;
    Grid grid = {0};
    if (innermost->spread == SPREAD_GROUPS && !find_grid(pass, top, &grid))
        return NULL;
    const Stmt *body =
        grid.count ? grid.loops[0]->loop.body : stmt_block(arena, stmts_slice(arena, (StmtList){&top, 1}, 0, 1));
    for (int d = grid.count; d-- > 0;) {
        const Stmt *loop = grid.loops[d];
        const Schedule *schedule = innermost = &loop->loop.schedule;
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
    kernel->axes[0].items = innermost->grain > 1 ? innermost->grain : 1;
    return body;
}

bool lower_groups(Pass *pass, const Stmt *loop, KernelList *kernels)
{
    Arena *arena = pass->arena;
    Kernel *kernel = kernel_new(arena, loop->location, 1);
    kernel->cooperative = true;
    StmtList statements = {0};
    const Stmt *body = lay_out_groups(pass, loop, kernel, &statements);
    body = body ? with_targets(pass, body) : NULL;
    if (!body || !find_shared(pass, body, kernel->axes[0].items, &kernel->shared))
        return false;
    body = stmt_rewrite(arena, body, undeclare, &kernel->shared);

    Group group = {.arena = arena, .kernel = kernel, .own = stmt_declared(arena, body)};
    lower_statement(&group, body, &statements);
    kernel->body = without_conditional_barriers(arena, stmt_block(arena, statements));
    PUSH(arena, *kernels, kernel);
    return kernel->axes[1].items == 1 || separate_teams(pass, kernel);
}
