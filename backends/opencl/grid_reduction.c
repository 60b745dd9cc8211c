/* A grid with reductions, as two kernels. In the first, each group leaves its totals in a buffer. The second has one
 * group along the reduced loops, which folds those totals into the targets. With no atomics, the order is fixed.
 *
 * The grid's other loops are "kept": each of their iterations has a target of its own, as in the sums of a table's
 * columns. A work-item takes one such iteration, and both kernels lay them out in the same way. */
#include "backends/opencl/grid.h"

#include "ast/simplify.h"
#include "ast/walk.h"
#include "backends/opencl/tree_reduction.h"

/* Some of a grid's dimensions, outermost first. */
typedef struct {
    int items[MAX_DIMENSIONS];
    int count;
} Dimensions;

typedef struct {
    Arena *arena;
    const Grid *grid;
    Dimensions kept, reduced;
    ReductionList reductions; /* each target is fixed within one iteration of the kept loops */
} Layout;

/* A position among the combinations of some dimensions. */
typedef struct {
    const Expr *index, *count;
} Position;

typedef enum { AMONG_ITEMS, AMONG_GROUPS, AMONG_ALL } Among;

static Position position(Arena *arena, const Kernel *kernel, Dimensions dimensions, Among among)
{
    Position whole = {expr_index(arena, 0), expr_index(arena, 1)};
    FOR_EACH (d, dimensions) {
        const Axis *axis = &kernel->axes[*d];
        Position levels[] = {{axis->group, axis->groups}, {axis->item, expr_index(arena, axis->items)}};
        for (int k = among == AMONG_ITEMS; k <= (among != AMONG_GROUPS); k++) {
            whole.index = fold(arena, OP_ADD, fold(arena, OP_MULTIPLY, whole.index, levels[k].count), levels[k].index);
            whole.count = fold(arena, OP_MULTIPLY, whole.count, levels[k].count);
        }
    }
    return whole;
}

static Team team_of(const Layout *layout, const Kernel *kernel)
{
    Position row = position(layout->arena, kernel, layout->reduced, AMONG_ITEMS);
    Position column = position(layout->arena, kernel, layout->kept, AMONG_ITEMS);
    return (Team){(int)row.count->integer, (int)column.count->integer, row.index, column.index};
}

/* Puts the grid's loops of these dimensions around `body`. */
static const Stmt *nest(const Layout *layout, Dimensions dimensions, const Stmt *body)
{
    for (int k = dimensions.count; k-- > 0;) {
        Stmt *loop = stmt_copy(layout->arena, layout->grid->loops[dimensions.items[k]]);
        if (loop->loop.schedule.reductions.count)
            loop->loop.schedule.reductions = layout->reductions;
        body = loop_with_body(layout->arena, loop, body);
    }
    return body;
}

static const Stmt *spread(const Layout *layout, const Kernel *kernel, Dimensions dimensions, const Stmt *stmt)
{
    Axis axes[MAX_DIMENSIONS] = {0};
    for (int k = 0; k < dimensions.count; k++)
        axes[k] = kernel->axes[dimensions.items[k]];
    return spread_over_axes(layout->arena, stmt, axes);
}

static const Stmt *in_kept_loops(const Layout *layout, const Kernel *kernel, const Stmt *body)
{
    return spread(layout, kernel, layout->kept, nest(layout, layout->kept, body));
}

static bool always_assigns(const Stmt *body, const Symbol *symbol)
{
    FOR_EACH (stmt, body->block.statements)
        if ((*stmt)->kind == STMT_ASSIGN && target_symbol((*stmt)->assign.target) == symbol)
            return true;
    return false;
}

static bool find_reductions(Pass *pass, Layout *layout)
{
    const Stmt *const *loops = layout->grid->loops;
    const Stmt *body = loops[0]->loop.body, *first = loops[layout->reduced.items[0]];
    const char *name = first->loop.iterator->name;
    layout->reductions = first->loop.schedule.reductions;
    FOR_EACH (d, layout->reduced) {
        bool same = loops[*d]->loop.schedule.reductions.count == layout->reductions.count;
        FOR_EACH (each, layout->reductions)
            same = same && loop_reduces(loops[*d], each->symbol);
        if (!same)
            return refuse(pass, loops[*d]->location,
                          "cannot put loops `%s` and `%s` in one grid: they accumulate different results", name,
                          loops[*d]->loop.iterator->name);
    }
    /* Iterations of a parallel loop that all update a target are sure to have one each. */
    FOR_EACH (each, layout->reductions)
        if (layout->kept.count && !always_assigns(body, each->symbol))
            return refuse(pass, first->location,
                          "cannot put loop `%s` in a grid with parallel loops: not every iteration updates `%s`", name,
                          each->symbol->name);
    return find_targets(pass, nest(layout, layout->reduced, body), &layout->reductions);
}

static bool find_layout(Pass *pass, Layout *layout)
{
    SymbolList iterators = {0};
    for (int d = layout->grid->count; d-- > 0;) {
        const Stmt *loop = layout->grid->loops[d];
        const Schedule *schedule = &loop->loop.schedule;
        if (expr_uses_any(loop->loop.lower, iterators) || expr_uses_any(loop->loop.upper, iterators))
            return refuse(pass, loop->location, "in a grid with a reduction, the bounds of loop `%s` must not vary",
                          loop->loop.iterator->name);
        PUSH(pass->arena, iterators, loop->loop.iterator);
        if (d > 0 && schedule->copies > 1)
            return refuse(pass, loop->location, "in a grid with a reduction, only the innermost loop can have copies");
        if (schedule->reductions.count)
            layout->reduced.items[layout->reduced.count++] = d;
        else if (schedule->depth > 1 || schedule->lanes > 1 || schedule->copies > 1)
            return refuse(pass, loop->location,
                          "in a grid with a reduction, a work-item can take only one iteration of loop `%s`",
                          loop->loop.iterator->name);
        else
            layout->kept.items[layout->kept.count++] = d;
    }
    return find_reductions(pass, layout);
}

static const Expr *total_of_group(const Layout *layout, const Kernel *kernel, const Symbol *totals, const Expr *group)
{
    Arena *arena = layout->arena;
    Position kept = position(arena, kernel, layout->kept, AMONG_ALL);
    return expr_element_at(arena, totals, fold(arena, OP_ADD, fold(arena, OP_MULTIPLY, group, kept.count), kept.index));
}

static Kernel *gathering_kernel(const Layout *layout)
{
    Arena *arena = layout->arena;
    Kernel *kernel = grid_kernel(arena, layout->grid);
    Team team = team_of(layout, kernel);
    StmtList statements = {0}, stores = {0};
    const Stmt *work = nest(layout, layout->reduced, layout->grid->loops[0]->loop.body);
    AccumulatorList accumulators = privatize_reductions(arena, layout->reductions, &work, &statements);
    stmts_splice(arena, &statements, in_kept_loops(layout, kernel, spread(layout, kernel, layout->reduced, work)));
    combine_partials(arena, kernel, &team, accumulators, &statements);

    Position group = position(arena, kernel, layout->reduced, AMONG_GROUPS);
    const Expr *length = fold(arena, OP_MULTIPLY, group.count, position(arena, kernel, layout->kept, AMONG_ALL).count);
    FOR_EACH (each, accumulators) {
        const Symbol *totals = symbol_array(arena, arena_format(arena, "%s_groups", each->reduction.symbol->name),
                                            STORAGE_SCRATCH, each->total->type.scalar, length);
        PUSH(arena, kernel->partials, totals);
        PUSH(arena, stores,
             stmt_assign(arena, kernel->location, total_of_group(layout, kernel, totals, group.index), each->total));
    }
    PUSH(arena, statements, only_in_first(arena, team.row, stmt_block(arena, stores)));
    kernel->body = stmt_block(arena, statements);
    return kernel;
}

static Kernel *folding_kernel(const Layout *layout, const Kernel *gathering)
{
    Arena *arena = layout->arena;
    Kernel *kernel = grid_kernel(arena, layout->grid);
    FOR_EACH (d, layout->reduced)
        kernel->axes[*d].groups = fold_constant(arena, OP_MIN, kernel->axes[*d].groups, 1);
    Team team = team_of(layout, kernel);

    const Symbol *group = symbol_iterator(arena, "group");
    StmtList folds = {0}, statements = {0}, updates = {0};
    for (int k = 0; k < layout->reductions.count; k++) {
        const Expr *total = total_of_group(layout, kernel, gathering->partials.items[k], expr_variable(arena, group));
        PUSH(arena, folds, fold_into_target(arena, kernel->location, &layout->reductions.items[k], total));
    }
    const Stmt *work =
        stmt_for(arena, kernel->location, group, expr_index(arena, 0),
                 position(arena, gathering, layout->reduced, AMONG_GROUPS).count, 1, stmt_block(arena, folds));
    AccumulatorList accumulators = privatize_reductions(arena, layout->reductions, &work, &statements);
    PUSH(arena, statements, share_of_loop(arena, work, team.row, team.rows, 0));
    combine_partials(arena, kernel, &team, accumulators, &statements);

    FOR_EACH (each, accumulators)
        PUSH(arena, updates, update_target(arena, kernel->location, each));
    PUSH(arena, statements, only_in_first(arena, team.row, in_kept_loops(layout, kernel, stmt_block(arena, updates))));
    kernel->body = stmt_block(arena, statements);
    return kernel;
}

bool lower_grid_reduction(Pass *pass, const Grid *grid, KernelList *kernels)
{
    Layout layout = {.arena = pass->arena, .grid = grid};
    if (!find_layout(pass, &layout))
        return false;
    Kernel *gathering = gathering_kernel(&layout);
    PUSH(pass->arena, *kernels, gathering);
    PUSH(pass->arena, *kernels, folding_kernel(&layout, gathering));
    return true;
}
