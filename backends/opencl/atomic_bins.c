/* Where the bins are few, a group counts into its own copy in local memory, and adds that to the array at the end.
 * Where they are fewer still, each bin has several slots side by side, so that neighbouring work-items use different
 * banks. */
#include "backends/opencl/atomic_bins.h"

#include "ast/analysis/reduction.h"
#include "ast/passes/bins.h"
#include "ast/simplify.h"
#include "ast/walk.h"
#include "backends/opencl/tree_reduction.h"

/* In all. That is half of the least local memory that OpenCL promises. */
enum { MOST_LOCAL_BYTES = 16384 };

enum { MOST_SLOTS = 16, ITEMS_A_SLOT = 8 };

typedef struct {
    Reduction reduction;
    BinRange range;
    const Symbol *copy; /* NULL if updates go straight to the array */
    long slots;         /* of each bin, in that */
    const Expr *slot;   /* this work-item's */
} Bins;

typedef LIST(Bins) BinsList;

static bool has_array(BinsList all, const Symbol *array)
{
    FOR_EACH (bins, all)
        if (bins->reduction.symbol == array)
            return true;
    return false;
}

/* Lanes and partial results would hide the updates' form. */
static bool keeps_updates_plain(Arena *arena, const Grid *grid, const Symbol *array)
{
    StmtList loops = stmt_loops(arena, grid->loops[grid->count - 1]);
    FOR_EACH (loop, loops) {
        const Schedule *schedule = &(*loop)->loop.schedule;
        if (stmt_uses(*loop, array) &&
            (schedule->lanes > 1 || (schedule->spread == SPREAD_NONE && loop_reduces(*loop, array))))
            return false;
    }
    return true;
}

static BinsList find_bins(Pass *pass, const Grid *grid)
{
    Arena *arena = pass->arena;
    BinsList all = {0};
    for (int d = 0; d < grid->count; d++)
        FOR_EACH (reduction, grid->loops[d]->loop.schedule.reductions)
            if (!has_array(all, reduction->symbol) && updates_atomically(pass, reduction) &&
                !single_target(arena, grid->loops[d], reduction) && keeps_updates_plain(arena, grid, reduction->symbol))
                PUSH(arena, all, (Bins){.reduction = *reduction});
    return all;
}

static Grid without_bins(Arena *arena, Grid grid, BinsList all)
{
    for (int d = 0; d < grid.count; d++) {
        Stmt *loop = stmt_copy(arena, grid.loops[d]);
        loop->loop.schedule.reductions = (ReductionList){0};
        FOR_EACH (reduction, grid.loops[d]->loop.schedule.reductions)
            if (!has_array(all, reduction->symbol))
                PUSH(arena, loop->loop.schedule.reductions, *reduction);
        grid.loops[d] = loop;
    }
    return grid_around(arena, grid, grid.loops[0]->loop.body);
}

static const Stmt *atomic_update(Arena *arena, Location location, const Bins *bins, const Expr *target,
                                 const Expr *term)
{
    Stmt *update = stmt_copy(arena, stmt_assign(arena, location, target, term));
    update->assign.atomic = true;
    update->assign.op = bins->reduction.op;
    return update;
}

static const Expr *slot_of(Arena *arena, const Bins *bins, const Expr *bin, const Expr *slot)
{
    return expr_element_at(arena, bins->copy,
                           fold(arena, OP_ADD, fold_constant(arena, OP_MULTIPLY, bin, bins->slots), slot));
}

static const Stmt *make_atomic(Arena *arena, const Stmt *stmt, void *data)
{
    const Bins *bins = data;
    if (stmt->kind != STMT_ASSIGN || stmt->assign.target->symbol != bins->reduction.symbol)
        return stmt;
    const Expr *target = stmt->assign.target,
               *term = expr_replace(arena, stmt->assign.value, target, reduction_identity(arena, &bins->reduction));
    if (bins->copy)
        target =
            slot_of(arena, bins, fold_constant(arena, OP_SUBTRACT, element_offset(arena, target), bins->range.first),
                    bins->slot);
    return simplify_stmt(arena, atomic_update(arena, stmt->location, bins, target, term));
}

static const Stmt *shared_loop(Arena *arena, const Kernel *kernel, const Expr *counter, long count, const Stmt *body)
{
    return stmt_for(arena, kernel->location, counter->symbol, kernel_item(arena, kernel), expr_index(arena, count),
                    kernel_group_size(kernel), body);
}

/* A bin that no iteration updates need not exist. */
static const Stmt *hand_in(Arena *arena, const Kernel *kernel, const Bins *bins)
{
    const Expr *bin = expr_variable(arena, symbol_iterator(arena, "bin")), *total = NULL;
    for (long slot = 0; slot < bins->slots; slot++) {
        const Expr *next = slot_of(arena, bins, bin, expr_index(arena, slot));
        total = total ? reduction_combine(arena, &bins->reduction, total, next) : next;
    }
    StmtList body = {0};
    total = declare_value(arena, &body, "total", total);
    const Expr *common =
        element_at_offset(arena, bins->reduction.symbol, fold_constant(arena, OP_ADD, bin, bins->range.first));
    PUSH(arena, body,
         stmt_if(arena, kernel->location,
                 expr_binary(arena, OP_NOT_EQUAL, total, reduction_identity(arena, &bins->reduction)),
                 atomic_update(arena, kernel->location, bins, common, total), NULL));
    return shared_loop(arena, kernel, bin, bins->range.count, stmt_block(arena, body));
}

static void add_copy(Arena *arena, Kernel *kernel, Bins *bins, StmtList *before, StmtList *after)
{
    const Symbol *array = bins->reduction.symbol;
    long length = bins->range.count * bins->slots;
    bins->copy = symbol_array(arena, arena_format(arena, "%s_group", array->name), STORAGE_GROUP, array->type.scalar,
                              expr_index(arena, length));
    bins->slot = bins->slots == 1 ? expr_index(arena, 0)
                                  : fold_constant(arena, OP_BIT_AND, kernel_item(arena, kernel), bins->slots - 1);
    PUSH(arena, kernel->shared, bins->copy);
    const Expr *slot = expr_variable(arena, symbol_iterator(arena, "slot"));
    PUSH(arena, *before,
         shared_loop(arena, kernel, slot, length,
                     stmt_assign(arena, kernel->location, expr_element_at(arena, bins->copy, slot),
                                 reduction_identity(arena, &bins->reduction))));
    PUSH(arena, *after, hand_in(arena, kernel, bins));
}

static long count_slots(const Kernel *kernel, long most)
{
    long slots = 1;
    while (slots < MOST_SLOTS && 2 * slots <= most && 2 * slots * ITEMS_A_SLOT <= kernel_group_size(kernel))
        slots *= 2;
    return slots;
}

bool lower_grid_with_bins(Pass *pass, const Region *region, const Grid *grid, KernelList *kernels)
{
    Arena *arena = pass->arena;
    /* Partial results are much faster, wherever they serve. */
    Pass attempt = *pass;
    if (lower_grid(&attempt, grid, kernels))
        return true;
    BinsList all = find_bins(pass, grid);
    Grid plain = without_bins(arena, *grid, all);
    int first = kernels->count;
    if (!lower_grid(pass, &plain, kernels))
        return false;

    Kernel *kernel = kernels->items[first];
    const Stmt *top = stmt_find_loop(region->body, grid->loops[grid->count - 1]->loop.iterator),
               *work = lower_lanes(arena, kernel->body);
    StmtList statements = {0}, after = {0};
    long room = MOST_LOCAL_BYTES;
    FOR_EACH (bins, all) {
        long bytes = scalar_bytes(bins->reduction.symbol->type.scalar);
        if (find_bin_range(arena, region, top, bins->reduction.symbol, &bins->range) &&
            bins->range.count <= room / bytes) {
            bytes *= bins->range.count;
            bins->slots = count_slots(kernel, room / all.count / bytes);
            room -= bytes * bins->slots;
            add_copy(arena, kernel, bins, &statements, &after);
        }
        work = stmt_rewrite(arena, work, make_atomic, bins);
    }
    if (after.count)
        PUSH(arena, statements, stmt_barrier(arena));
    stmts_splice(arena, &statements, work);
    if (after.count)
        PUSH(arena, statements, stmt_barrier(arena));
    stmts_splice(arena, &statements, stmt_block(arena, after));
    kernel->body = stmt_block(arena, statements);
    return true;
}
