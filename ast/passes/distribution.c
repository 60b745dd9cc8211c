/* The distributive law, in both directions, within a statement and across a loop. */
#include "ast/analysis/reduction.h"
#include "ast/passes/chain.h"
#include "ast/passes/enclosure.h"
#include "ast/passes/transform.h"
#include "ast/simplify.h"

/* The product without one occurrence of the factor; NULL if it has none, or nothing else. */
static const Expr *cofactor(Arena *arena, const Expr *product, const Expr *factor)
{
    Chain factors = chain_of(arena, product, OP_MULTIPLY), rest = {0};
    bool found = false;
    FOR_EACH (link, factors) {
        if (!found && expr_equal(link->expr, factor))
            found = true;
        else
            PUSH(arena, rest, *link);
    }
    return found && rest.count ? chain_expr(arena, rest, OP_MULTIPLY) : NULL;
}

static const Expr *commonest_factor(Arena *arena, Chain terms)
{
    const Expr *best = NULL;
    int most = 1;
    FOR_EACH (term, terms) {
        Chain factors = chain_of(arena, term->expr, OP_MULTIPLY);
        FOR_EACH (factor, factors) {
            int count = 0;
            FOR_EACH (other, terms)
                count += cofactor(arena, other->expr, factor->expr) != NULL;
            if (count > most) {
                most = count;
                best = factor->expr;
            }
        }
    }
    return best;
}

static const Expr *factor_sum(Arena *arena, const Expr *expr, void *data)
{
    Chain terms = chain_of(arena, expr, OP_ADD), sharing = {0}, others = {0};
    const Expr *factor = commonest_factor(arena, terms);
    if (!factor)
        return expr;
    FOR_EACH (term, terms) {
        const Expr *rest = cofactor(arena, term->expr, factor);
        if (rest)
            PUSH(arena, sharing, (Link){rest, term->negative});
        else
            PUSH(arena, others, *term);
    }
    const Expr *inner = factor_sum(arena, chain_expr(arena, sharing, OP_ADD), data);
    PUSH(arena, others, (Link){expr_binary(arena, OP_MULTIPLY, factor, inner), false});
    return factor_sum(arena, chain_expr(arena, others, OP_ADD), data);
}

static const Expr *factor_value(Arena *arena, const Expr *value, void *data)
{
    return expr_rewrite(arena, value, factor_sum, data);
}

const Region *factor_terms(Pass *pass, const Region *region, const Symbol *iterator)
{
    return rewrite_arithmetic(pass, region, iterator, factor_value, "factor common terms");
}

/* Differences stay: a*x - a*m cancels where a*(x - m) does not. */
static const Expr *expand_product(Arena *arena, const Expr *expr, void *data)
{
    const LoopFacts *facts = data;
    for (int k = 0; k < 2 && expr_is(expr, OP_MULTIPLY) && scalar_is_float(expr->type.scalar); k++) {
        const Expr *factor = expr->operands[k], *sum = expr->operands[1 - k];
        if (expr_is(sum, OP_ADD) && !expr_uses_any(factor, facts->changed) &&
            expr_uses_any(sum->operands[0], facts->changed) != expr_uses_any(sum->operands[1], facts->changed))
            return expr_binary(arena, OP_ADD, expr_binary(arena, OP_MULTIPLY, factor, sum->operands[0]),
                               expr_binary(arena, OP_MULTIPLY, factor, sum->operands[1]));
    }
    return expr;
}

static const Expr *expand_value(Arena *arena, const Expr *value, void *data)
{
    return expr_rewrite(arena, value, expand_product, data);
}

const Region *expand_products(Pass *pass, const Region *region, const Symbol *iterator)
{
    return rewrite_arithmetic(pass, region, iterator, expand_value, "expand products of sums");
}

typedef struct {
    StmtList before, body, after;
} Factoring;

/* Handles `target += fixed * moving`. */
static bool factor_update(Arena *arena, const Stmt *loop, const Stmt *update, Factoring *factoring)
{
    Reduction reduction;
    const Expr *target = update->assign.target;
    Chain terms = chain_of(arena, update->assign.value, OP_ADD);
    if (terms.count != 2 || symbols_contain(stmt_declared(arena, loop), target->symbol) ||
        !find_reduction(arena, loop, target->symbol, &reduction) || !reduction.target)
        return false;

    Link term = terms.items[expr_equal(terms.items[0].expr, target) ? 1 : 0];
    Chain factors = chain_of(arena, term.expr, OP_MULTIPLY), fixed = {0}, moving = {0};
    SymbolList changed = stmt_changed(arena, loop);
    FOR_EACH (factor, factors) {
        Chain *side = expr_uses_any(factor->expr, changed) ? &moving : &fixed;
        PUSH(arena, *side, *factor);
    }
    if (!fixed.count || !moving.count)
        return false;

    Location location = update->location;
    const Symbol *symbol =
        symbol_new(arena, arena_format(arena, "%s_sum", target->symbol->name), STORAGE_LOCAL, target->type);
    const Expr *sum = expr_variable(arena, symbol);
    PUSH(arena, factoring->before, stmt_declare(arena, location, symbol, reduction_identity(arena, &reduction)));
    PUSH(arena, factoring->body,
         stmt_assign(arena, location, sum, expr_binary(arena, OP_ADD, sum, chain_expr(arena, moving, OP_MULTIPLY))));
    term.expr = expr_binary(arena, OP_MULTIPLY, chain_expr(arena, fixed, OP_MULTIPLY), sum);
    PUSH(arena, factoring->after,
         stmt_assign(arena, location, target, link_join(arena, OP_ADD, (Link){target, false}, term).expr));
    return true;
}

const Region *factor_out_of_sum(Pass *pass, const Region *region, const Symbol *iterator)
{
    Arena *arena = pass->arena;
    const Stmt *loop = find_loop(pass, region, iterator);
    if (!loop || !require_relaxed(pass, loop, "factor a sum") || !require_plain_nest(pass, region, loop))
        return NULL;
    Factoring factoring = {0};
    FOR_EACH (stmt, loop->loop.body->block.statements)
        if ((*stmt)->kind != STMT_ASSIGN || !factor_update(arena, loop, *stmt, &factoring))
            PUSH(arena, factoring.body, *stmt);
    if (!factoring.after.count)
        return refuse(pass, loop->location, "cannot factor a sum in loop `%s`: none has a factor that stays the same",
                      iterator->label);

    /* An empty loop reads no factor, and an infinite one times an empty sum would be NaN. */
    const Expr *runs = fold(arena, OP_LESS, loop->loop.lower, loop->loop.upper);
    StmtList statements = factoring.before;
    PUSH(arena, statements, loop_with_body(arena, loop, stmt_block(arena, factoring.body)));
    PUSH(arena, statements, stmt_if(arena, loop->location, runs, stmt_block(arena, factoring.after), NULL));
    return region_replace(pass, region, loop, stmt_block(arena, statements));
}
