/* Maps a grid of loops to a launch. Along each loop a group takes one run of steps, and its work-items take turns in
 * that run, so that neighbours touch neighbouring memory at any depth. */
#include "backends/opencl/grid.h"

#include "ast/analysis/interval.h"
#include "ast/simplify.h"
#include "ast/walk.h"

static int at_least_one(int number)
{
    return number > 1 ? number : 1;
}

const Expr *most_trips_in_grid(Arena *arena, const Stmt *loop)
{
    long most = 0;
    return loop_most_trips(arena, loop, &most) ? expr_index(arena, most) : loop_trips(arena, loop);
}

bool find_grid(Pass *pass, const Stmt *loop, Grid *grid)
{
    StmtList nest = {0};
    SymbolList iterators = {0};
    for (Spread spread = loop->loop.schedule.spread;;) {
        const char *name = loop->loop.iterator->name;
        if (nest.count == MAX_DIMENSIONS)
            return refuse(pass, loop->location, "cannot add loop `%s` to a grid that has three loops already", name);
        if (expr_uses_any(most_trips_in_grid(pass->arena, loop), iterators))
            return refuse(pass, loop->location, "cannot add loop `%s` to a grid: its length varies within the grid",
                          name);
        PUSH(pass->arena, nest, loop);
        PUSH(pass->arena, iterators, loop->loop.iterator);
        const Stmt *inner = only_inner_loop(loop);
        bool goes_on = inner && inner->loop.schedule.spread == spread;
        if (!goes_on && (spread == SPREAD_GROUPS || !has_spread_loop(loop->loop.body)))
            break;
        if (!goes_on)
            return refuse(pass, loop->location,
                          "cannot make a grid of loop `%s`: only perfectly nested loops of work-items make one", name);
        loop = inner;
    }
    grid->count = nest.count;
    for (int d = 0; d < nest.count; d++)
        grid->loops[d] = nest.items[nest.count - 1 - d];
    return true;
}

Kernel *grid_kernel(Arena *arena, const Grid *grid)
{
    Kernel *kernel = kernel_new(arena, grid->loops[grid->count - 1]->location, grid->count);
    for (int d = 0; d < grid->count; d++) {
        const Schedule *schedule = &grid->loops[d]->loop.schedule;
        kernel->axes[d].items = at_least_one(schedule->grain);
        long taken = (long)kernel->axes[d].items * at_least_one(schedule->depth) * at_least_one(schedule->lanes) *
                     at_least_one(schedule->copies);
        kernel->axes[d].groups = divide_up(arena, most_trips_in_grid(arena, grid->loops[d]), taken);
    }
    return kernel;
}

static const Stmt *spread_loop(Arena *arena, const Stmt *loop, const Axis *axes)
{
    const Axis *axis = &axes[0];
    long depth = at_least_one(loop->loop.schedule.depth);
    Lockstep parts = loop_parts(arena, loop);
    StmtList statements = parts.before;

    const Expr *first =
        fold(arena, OP_ADD, fold_constant(arena, OP_MULTIPLY, axis->group, axis->items * depth), axis->item);
    const Stmt *share = share_of_loop(arena, parts.main, first, axis->items, depth);
    stmts_splice(arena, &statements, spread_over_axes(arena, share, axes + 1));
    FOR_EACH (stmt, parts.after)
        PUSH(arena, statements, *stmt);
    if (parts.rest) {
        share = share_of_loop(arena, parts.rest, axis->item, axis->items, 0);
        PUSH(arena, statements, only_in_first(arena, axis->group, spread_over_axes(arena, share, axes + 1)));
    }
    return stmt_block(arena, statements);
}

const Stmt *spread_over_axes(Arena *arena, const Stmt *stmt, const Axis *axes)
{
    if (!has_spread_loop(stmt))
        return stmt;
    if (stmt->kind == STMT_IF)
        return stmt_if(arena, stmt->location, stmt->branch.condition, spread_over_axes(arena, stmt->branch.then, axes),
                       spread_over_axes(arena, stmt->branch.otherwise, axes));
    if (stmt->kind == STMT_FOR && stmt->loop.schedule.spread == SPREAD_ITEMS)
        return spread_loop(arena, stmt, axes);
    if (stmt->kind == STMT_FOR)
        return loop_with_body(arena, stmt, spread_over_axes(arena, stmt->loop.body, axes));
    StmtList statements = {0};
    FOR_EACH (inner, stmt->block.statements)
        stmts_splice(arena, &statements, spread_over_axes(arena, *inner, axes));
    return stmt_block(arena, statements);
}

Grid grid_around(Arena *arena, Grid grid, const Stmt *body)
{
    for (int d = 0; d < grid.count; d++)
        body = grid.loops[d] = loop_with_body(arena, grid.loops[d], body);
    return grid;
}

Grid with_stores_last(Arena *arena, const Grid *grid)
{
    bool has_copies = false;
    for (int d = 0; d < grid->count; d++) {
        has_copies = has_copies || grid->loops[d]->loop.schedule.copies > 1;
        if (grid->loops[d]->loop.schedule.reductions.count)
            return *grid;
    }
    if (!has_copies)
        return *grid;
    StmtList body = {0};
    FOR_EACH (each, grid->loops[0]->loop.body->block.statements) {
        const Stmt *stmt = *each;
        if (stmt->kind == STMT_ASSIGN && stmt->assign.target->kind == EXPR_ELEMENT) {
            const Expr *target = stmt->assign.target;
            stmt = stmt_assign(
                arena, stmt->location, target,
                declare_value(arena, &body, arena_format(arena, "%s_new", target->symbol->name), stmt->assign.value));
        }
        PUSH(arena, body, stmt);
    }
    return grid_around(arena, *grid, stmt_block(arena, body));
}

bool lower_grid(Pass *pass, const Grid *grid, KernelList *kernels)
{
    for (int d = 0; d < grid->count; d++)
        if (grid->loops[d]->loop.schedule.reductions.count)
            return lower_grid_reduction(pass, grid, kernels);

    Kernel *kernel = grid_kernel(pass->arena, grid);
    Axis axes[MAX_DIMENSIONS] = {0};
    for (int d = 0; d < grid->count; d++)
        axes[grid->count - 1 - d] = kernel->axes[d];
    kernel->body = spread_over_axes(pass->arena, grid->loops[grid->count - 1], axes);
    PUSH(pass->arena, *kernels, kernel);
    return true;
}
