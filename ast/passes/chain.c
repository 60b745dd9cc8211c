#include "ast/passes/chain.h"
#include "ast/passes/enclosure.h"

static void flatten(Arena *arena, Chain *chain, const Expr *expr, Operator op, bool negative)
{
    bool subtracts = op == OP_ADD && expr_is(expr, OP_SUBTRACT);
    if (scalar_is_float(expr->type.scalar) && (subtracts || expr_is(expr, op))) {
        flatten(arena, chain, expr->operands[0], op, negative);
        flatten(arena, chain, expr->operands[1], op, negative != subtracts);
    } else {
        PUSH(arena, *chain, (Link){expr, negative});
    }
}

Chain chain_of(Arena *arena, const Expr *expr, Operator op)
{
    Chain chain = {0};
    flatten(arena, &chain, expr, op, false);
    return chain;
}

Link link_join(Arena *arena, Operator op, Link a, Link b)
{
    if (a.negative == b.negative)
        return (Link){expr_binary(arena, op, a.expr, b.expr), a.negative};
    return (Link){expr_binary(arena, OP_SUBTRACT, a.negative ? b.expr : a.expr, a.negative ? a.expr : b.expr), false};
}

const Expr *link_expr(Arena *arena, Link link)
{
    return link.negative ? expr_unary(arena, OP_NEGATE, link.expr) : link.expr;
}

const Expr *chain_expr(Arena *arena, Chain chain, Operator op)
{
    Link whole = chain.items[0];
    for (int k = 1; k < chain.count; k++)
        whole = link_join(arena, op, whole, chain.items[k]);
    return link_expr(arena, whole);
}

bool require_relaxed(Pass *pass, const Stmt *loop, const char *action)
{
    if (pass->exact)
        refuse(pass, loop->location,
               "cannot %s in loop `%s`: that rounds differently, and the results must keep their bits", action,
               loop->loop.iterator->label);
    return !pass->exact;
}

const Region *rewrite_arithmetic(Pass *pass, const Region *region, const Symbol *iterator, ExprRewriter map,
                                 const char *action)
{
    Arena *arena = pass->arena;
    const Stmt *loop = find_loop(pass, region, iterator);
    if (!loop || !require_relaxed(pass, loop, action) || !require_plain_nest(pass, region, loop))
        return NULL;

    LoopFacts facts = {stmt_changed(arena, loop), stmt_declared(arena, loop)};
    StmtList statements = {0};
    bool changed = false;
    FOR_EACH (stmt, loop->loop.body->block.statements) {
        const Expr *exprs[2];
        int last = stmt_own_exprs(*stmt, exprs) - 1;
        if (last >= 0 && ((*stmt)->kind == STMT_ASSIGN || (*stmt)->kind == STMT_DECLARE)) {
            const Expr *value = map(arena, exprs[last], &facts);
            changed = changed || !expr_equal(value, exprs[last]);
            exprs[last] = value;
        }
        PUSH(arena, statements, stmt_with_exprs(arena, *stmt, exprs));
    }
    if (!changed)
        return refuse(pass, loop->location, "cannot %s in loop `%s`: there are none", action, iterator->label);
    return region_replace(pass, region, loop, loop_with_body(arena, loop, stmt_block(arena, statements)));
}
