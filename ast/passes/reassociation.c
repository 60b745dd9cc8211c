/* The associative law, within a statement and across the iterations of a loop. */
#include "ast/analysis/dependence.h"
#include "ast/analysis/reduction.h"
#include "ast/passes/chain.h"
#include "ast/passes/enclosure.h"
#include "ast/passes/transform.h"

static Link balanced(Arena *arena, Operator op, const Link *links, int count)
{
    int half = (count + 1) / 2;
    return count == 1 ? *links
                      : link_join(arena, op, balanced(arena, op, links, half),
                                  balanced(arena, op, links + half, count - half));
}

/* 0 for what the loop does not change, 2 for what earlier iterations may have computed, and 1 for the rest. */
static int lateness(const Expr *expr, const LoopFacts *facts)
{
    int late = 0;
    if (expr->symbol && symbols_contain(facts->changed, expr->symbol))
        late = symbols_contain(facts->declared, expr->symbol) ? 1 : 2;
    for (int k = 0; k < expr->count; k++) {
        int inner = lateness(expr->operands[k], facts);
        late = inner > late ? inner : late;
    }
    return late;
}

static const Expr *balance(Arena *arena, const Expr *expr, void *data)
{
    Operator op = expr_is(expr, OP_MULTIPLY) ? OP_MULTIPLY : OP_ADD;
    Chain chain = chain_of(arena, expr, op);
    /* The order of subtractions is how compensated sums recover what rounding lost. */
    FOR_EACH (link, chain)
        if (link->negative)
            return expr;
    if (chain.count < 3) {
        const Expr **operands = NEW_ARRAY(arena, const Expr *, expr->count);
        for (int k = 0; k < expr->count; k++)
            operands[k] = balance(arena, expr->operands[k], data);
        return expr_with_operands(arena, expr, operands);
    }
    /* The compiler hoists the first group out of the loop, and only the last waits for the iteration before. */
    Chain groups = {0};
    for (int late = 0; late <= 2; late++) {
        Chain group = {0};
        FOR_EACH (link, chain)
            if (lateness(link->expr, data) == late)
                PUSH(arena, group, (Link){balance(arena, link->expr, data), false});
        if (group.count)
            PUSH(arena, groups, balanced(arena, op, group.items, group.count));
    }
    return chain_expr(arena, groups, op);
}

const Region *balance_chains(Pass *pass, const Region *region, const Symbol *iterator)
{
    return rewrite_arithmetic(pass, region, iterator, balance, "balance long sums and products");
}

static const Expr *refine_root(Arena *arena, const Expr *expr, void *data)
{
    (void)data;
    if (!expr_is(expr, OP_DIVIDE) || !expr_is(expr->operands[1], OP_SQRT) || expr->type.scalar != TYPE_F32)
        return expr;
    const Expr *top = expr->operands[0], *root = expr_unary(arena, OP_RSQRT, expr->operands[1]->operands[0]);
    return top->kind == EXPR_CONSTANT && top->real == 1 ? root : expr_binary(arena, OP_MULTIPLY, top, root);
}

static const Expr *refine_value(Arena *arena, const Expr *value, void *data)
{
    return expr_rewrite(arena, value, refine_root, data);
}

const Region *refine_roots(Pass *pass, const Region *region, const Symbol *iterator)
{
    return rewrite_arithmetic(pass, region, iterator, refine_value, "estimate reciprocal roots");
}

const Region *reassociate_across(Pass *pass, const Region *region, const Symbol *iterator)
{
    Arena *arena = pass->arena;
    const Stmt *loop = find_loop(pass, region, iterator);
    if (!loop)
        return NULL;
    SymbolList accumulators = {0};
    ReductionList reductions = loop->loop.schedule.reductions;
    FOR_EACH (known, reductions)
        PUSH(arena, accumulators, known->symbol);
    for (;;) {
        Dependence dependence = carried_dependence(pass->analyzer, region, loop, accumulators);
        Reduction reduction;
        if (!dependence.symbol)
            break;
        if (loop_ends_itself(arena, loop))
            return refuse(pass, loop->location, "cannot reorder loop `%s`: its own iterations decide when it ends",
                          iterator->label);
        if (!find_reduction(arena, loop, dependence.symbol, &reduction))
            return refuse(pass, dependence.location,
                          "cannot reorder loop `%s`: %s in another iteration, and not just to accumulate",
                          iterator->label, dependence.description);
        if (scalar_is_float(dependence.symbol->type.scalar) &&
            !require_relaxed(pass, loop, arena_format(arena, "accumulate `%s` in parts", dependence.symbol->name)))
            return NULL;
        PUSH(arena, accumulators, dependence.symbol);
        PUSH(arena, reductions, reduction);
    }
    if (reductions.count == loop->loop.schedule.reductions.count)
        return region;
    const Schedule *schedule = &loop->loop.schedule;
    if (schedule->spread != SPREAD_NONE || schedule->lanes > 1 || schedule->copies > 1)
        return refuse(pass, loop->location, "cannot reorder loop `%s`: it is already scheduled", iterator->label);
    if (!require_untiled(pass, region, loop))
        return NULL;
    Stmt *copy = stmt_copy(arena, loop);
    copy->loop.schedule.reductions = reductions;
    return region_replace(pass, region, loop, copy);
}
