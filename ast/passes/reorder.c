/* Interchange and splitting, which together make tiles. */
#include "ast/analysis/dependence.h"
#include "ast/passes/enclosure.h"
#include "ast/passes/step_limit.h"
#include "ast/passes/transform.h"
#include "ast/simplify.h"
#include "ast/walk.h"

const Region *interchange_loops(Pass *pass, const Region *region, const Symbol *iterator)
{
    Arena *arena = pass->arena;
    const Stmt *outer = find_loop(pass, region, iterator);
    if (!outer || !require_plain_or_spread_nest(pass, region, outer))
        return NULL;
    const char *failure = arena_format(arena, "cannot move loop `%s` inwards", iterator->label);
    const Stmt *inner = only_inner_loop(outer);
    if (!inner)
        return refuse(pass, outer->location, "%s: its body is more than one loop", failure);
    const Expr *bounds = expr_binary(arena, OP_LESS, inner->loop.lower, inner->loop.upper);
    if (expr_uses_any(bounds, stmt_changed(arena, outer)) || expr_may_fault(bounds, (ExprList){0}))
        return refuse(pass, inner->location, "%s: the bounds of loop `%s` cannot be computed outside it", failure,
                      inner->loop.iterator->label);
    Dependence dependence = interchange_dependence(pass->analyzer, region, outer);
    if (dependence.symbol)
        return refuse(pass, dependence.location, "%s: %s, and the order would change", failure, dependence.description);
    return region_replace(pass, region, outer,
                          loop_with_body(arena, inner, loop_with_body(arena, outer, inner->loop.body)));
}

const Region *split_loop(Pass *pass, const Region *region, const Symbol *iterator, int size, const Symbol *tiles)
{
    Arena *arena = pass->arena;
    const Stmt *loop = find_loop(pass, region, iterator);
    if (!loop || !require_plain_or_spread_nest(pass, region, loop) || !require_full_count(pass, loop))
        return NULL;
    if (!is_moderate_span(loop, size))
        return refuse(pass, loop->location, "cannot split loop `%s` into tiles of %d", iterator->label, size);
    long step = loop->loop.step * size;
    const Expr *start = expr_variable(arena, tiles);
    const Expr *end = expr_binary(arena, OP_MIN, fold_constant(arena, OP_ADD, start, step), loop->loop.upper);
    const Stmt *tile = stmt_for(arena, loop->location, iterator, start, end, loop->loop.step, loop->loop.body);
    return region_replace(pass, region, loop,
                          stmt_for(arena, loop->location, tiles, loop->loop.lower, loop->loop.upper, step, tile));
}
