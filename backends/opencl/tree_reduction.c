/* The tree is wide and unrolled: a barrier costs more than a few additions, and a barrier in a loop slows the compilers
 * of CPU devices down. Its shape is fixed, so a result is the same from run to run. */
#include "backends/opencl/tree_reduction.h"

#include "ast/analysis/reduction.h"
#include "ast/simplify.h"
#include "ast/walk.h"

#include <math.h>

enum { FAN_IN = 8 };

bool loop_reduces(const Stmt *loop, const Symbol *symbol)
{
    FOR_EACH (reduction, loop->loop.schedule.reductions)
        if (reduction->symbol == symbol)
            return true;
    return false;
}

typedef struct {
    Reduction reduction;
    bool several;
} TargetSearch;

static bool search_target(const Stmt *stmt, void *data)
{
    TargetSearch *search = data;
    Reduction *reduction = &search->reduction;
    if (stmt->kind == STMT_ASSIGN && target_symbol(stmt->assign.target) == reduction->symbol) {
        search->several |= reduction->target && !expr_equal(reduction->target, stmt->assign.target);
        reduction->target = stmt->assign.target;
    }
    return true;
}

const Expr *single_target(Arena *arena, const Stmt *loop, const Reduction *reduction)
{
    SymbolList changed = stmt_changed(arena, loop);
    TargetSearch search = {.reduction = {.symbol = reduction->symbol}};
    stmt_visit(loop, search_target, &search);
    const Expr *target = search.reduction.target;
    for (int k = 0; target && k < target->count; k++)
        search.several |= expr_uses_any(target->operands[k], changed);
    return search.several ? NULL : target;
}

bool find_targets(Pass *pass, const Stmt *loop, ReductionList *reductions)
{
    ReductionList found = {0};
    FOR_EACH (each, *reductions) {
        const Expr *target = single_target(pass->arena, loop, each);
        if (!target)
            return refuse(pass, loop->location,
                          "cannot share loop `%s` among work-items: it accumulates into changing elements of `%s`",
                          loop->loop.iterator->name, each->symbol->name);
        PUSH(pass->arena, found, (Reduction){each->symbol, target, each->op});
    }
    *reductions = found;
    return true;
}

AccumulatorList privatize_reductions(Arena *arena, ReductionList reductions, const Stmt **loop, StmtList *statements)
{
    AccumulatorList accumulators = {0};
    FOR_EACH (reduction, reductions) {
        const char *name = arena_format(arena, "%s_item", reduction->symbol->name);
        const Symbol *partial = symbol_new(arena, name, STORAGE_LOCAL, reduction->target->type);
        PUSH(arena, *statements, stmt_declare(arena, (*loop)->location, partial, reduction_identity(arena, reduction)));
        PUSH(arena, accumulators, (Accumulator){.reduction = *reduction, .partial = expr_variable(arena, partial)});
        *loop = reduction_redirect(arena, *loop, reduction, partial);
    }
    return accumulators;
}

static const Expr *slot(Arena *arena, const Team *team, const Accumulator *accumulator, const Expr *row)
{
    const Expr *index = fold(arena, OP_ADD, fold_constant(arena, OP_MULTIPLY, row, team->columns), team->column);
    return expr_element_at(arena, accumulator->total->symbol, index);
}

static void publish(Arena *arena, const Team *team, AccumulatorList accumulators, StmtList *statements)
{
    FOR_EACH (each, accumulators)
        PUSH(arena, *statements, stmt_assign(arena, (Location){0}, slot(arena, team, each, team->row), each->partial));
}

/* The first `kept` rows take in the others, up to `rows`. */
static const Stmt *tree_level(Arena *arena, const Team *team, AccumulatorList accumulators, int rows, int kept)
{
    const Location nowhere = {0};
    const Symbol *other = symbol_iterator(arena, "other");
    const Expr *row = fold(arena, OP_ADD, team->row, expr_variable(arena, other));
    StmtList updates = {0};
    FOR_EACH (each, accumulators) {
        const Expr *sum = reduction_combine(arena, &each->reduction, each->partial, slot(arena, team, each, row));
        PUSH(arena, updates, stmt_assign(arena, nowhere, each->partial, sum));
    }
    const Expr *upper = expr_index(arena, rows);
    if (rows % kept != 0)
        upper = fold(arena, OP_SUBTRACT, upper, team->row);
    StmtList level = {0};
    PUSH(arena, level,
         stmt_for(arena, nowhere, other, expr_index(arena, kept), upper, kept, stmt_block(arena, updates)));
    publish(arena, team, accumulators, &level);
    return stmt_if(arena, nowhere, fold_constant(arena, OP_LESS, team->row, kept), stmt_block(arena, level), NULL);
}

void combine_partials(Arena *arena, Kernel *kernel, const Team *team, AccumulatorList accumulators,
                      StmtList *statements)
{
    FOR_EACH (each, accumulators) {
        const Symbol *slots =
            symbol_array(arena, arena_format(arena, "%s_items", each->reduction.symbol->name), STORAGE_GROUP,
                         each->partial->type.scalar, expr_index(arena, (long)team->rows * team->columns));
        PUSH(arena, kernel->shared, slots);
        each->total = expr_element_at(arena, slots, team->column);
    }
    publish(arena, team, accumulators, statements);
    PUSH(arena, *statements, stmt_barrier(arena));
    for (int rows = team->rows; rows > 1;) {
        int kept = (rows + FAN_IN - 1) / FAN_IN;
        PUSH(arena, *statements, tree_level(arena, team, accumulators, rows, kept));
        PUSH(arena, *statements, stmt_barrier(arena));
        rows = kept;
    }
}

const Stmt *fold_into_target(Arena *arena, Location location, const Reduction *reduction, const Expr *value)
{
    const Expr *target = reduction->target;
    return stmt_assign(arena, location, target, reduction_combine(arena, reduction, target, value));
}

const Stmt *update_target(Arena *arena, Location location, const Accumulator *accumulator)
{
    const Reduction *reduction = &accumulator->reduction;
    const Expr *total = accumulator->total;
    const Stmt *update = fold_into_target(arena, location, reduction, total);
    if (reduction->target->kind != EXPR_ELEMENT)
        return update;

    /* An element that the loop never updated may lie outside the array. */
    const Expr *identity = reduction_identity(arena, reduction);
    bool not_a_number = scalar_is_float(identity->type.scalar) && isnan(identity->real);
    const Expr *updated =
        not_a_number ? expr_binary(arena, OP_EQUAL, total, total) : expr_binary(arena, OP_NOT_EQUAL, total, identity);
    return stmt_if(arena, location, updated, update, NULL);
}
