/* Rebrackets `sum += alpha * a[i][k] * b[k][j] + ...` so that each term costs one multiply-add for each row: the
 * factors that all rows share are multiplied first, and the terms are added one by one. */
#include "ast/passes/chain.h"
#include "ast/passes/enclosure.h"
#include "ast/passes/transform.h"

static const Expr *shared_factors_first(Arena *arena, const Expr *term, SymbolList own)
{
    Chain factors = chain_of(arena, term, OP_MULTIPLY), parts[2] = {0};
    FOR_EACH (factor, factors)
        PUSH(arena, parts[expr_uses_any(factor->expr, own)], *factor);
    if (parts[0].count < 2 || !parts[1].count)
        return term;
    return expr_binary(arena, OP_MULTIPLY, chain_expr(arena, parts[1], OP_MULTIPLY),
                       chain_expr(arena, parts[0], OP_MULTIPLY));
}

static const Stmt *rebracket(Arena *arena, const Stmt *stmt, void *data)
{
    if (stmt->kind != STMT_ASSIGN)
        return stmt;
    Chain terms = chain_of(arena, stmt->assign.value, OP_ADD);
    if (terms.count < 2 || !expr_equal(terms.items[0].expr, stmt->assign.target))
        return stmt;
    /* The order of other sums may be how they recover what rounding lost. */
    for (int k = 1; k < terms.count; k++) {
        if (!expr_is(terms.items[k].expr, OP_MULTIPLY))
            return stmt;
        terms.items[k].expr = shared_factors_first(arena, terms.items[k].expr, *(const SymbolList *)data);
    }
    const Expr *value = chain_expr(arena, terms, OP_ADD);
    return expr_equal(value, stmt->assign.value) ? stmt
                                                 : stmt_assign(arena, stmt->location, stmt->assign.target, value);
}

const Region *share_factors(Pass *pass, const Region *region, const Symbol *iterator)
{
    Arena *arena = pass->arena;
    const Stmt *rows = find_loop(pass, region, iterator);
    if (!rows || !require_relaxed(pass, rows, "regroup products") || !require_plain_nest(pass, region, rows))
        return NULL;
    SymbolList changed = stmt_changed(arena, rows), own = {0};
    FOR_EACH (symbol, changed)
        if (*symbol == iterator || (*symbol)->storage != STORAGE_ITERATOR)
            PUSH(arena, own, *symbol);
    const Stmt *result = stmt_rewrite(arena, rows, rebracket, &own);
    if (result == rows)
        return refuse(pass, rows->location, "cannot regroup products in loop `%s`: there are none", iterator->label);
    return region_replace(pass, region, rows, result);
}
