#include "ast/passes/magnitude.h"

#include "ast/analysis/interval.h"
#include "ast/simplify.h"
#include "ast/walk.h"

static const long MODERATE = 1L << 48;

static bool is_moderate(const Stmt *loop, const Expr *expr)
{
    if (expr->type.scalar != TYPE_I64)
        return expr->type.scalar != TYPE_BOOL && expr->type.scalar != TYPE_U64;
    if (expr->kind == EXPR_CONSTANT)
        return expr->integer > -MODERATE && expr->integer < MODERATE;
    return (expr->symbol && expr->symbol->storage == STORAGE_ITERATOR) || expr_contains(loop->loop.lower, expr) ||
           expr_contains(loop->loop.upper, expr) ||
           (expr_is(expr, OP_CAST) && scalar_bytes(expr->operands[0]->type.scalar) < 8);
}

/* Whether the operands show how large the result is. */
static bool is_transparent(const Expr *expr)
{
    if (expr->type.scalar != TYPE_I64)
        return true;
    return expr_is(expr, OP_ADD) || expr_is(expr, OP_SUBTRACT) || expr_is(expr, OP_NEGATE) || expr_is(expr, OP_MIN) ||
           expr_is(expr, OP_MAX) || expr_is(expr, OP_SELECT) || expr_is(expr, OP_DIVIDE) ||
           (expr_is(expr, OP_MULTIPLY) &&
            (expr->operands[0]->kind == EXPR_CONSTANT || expr->operands[1]->kind == EXPR_CONSTANT));
}

const Region *assume_moderate(Pass *pass, const Region *region, const Stmt *loop, const Expr *expr)
{
    Arena *arena = pass->arena;
    if (is_moderate(loop, expr))
        return region;
    if (is_transparent(expr)) {
        for (int k = 0; k < expr->count && region; k++)
            region = assume_moderate(pass, region, loop, expr->operands[k]);
        return region;
    }
    Variation variation = region_variation(arena, region);
    const Expr *condition = fold(arena, OP_AND, fold_constant(arena, OP_GREATER, expr, -MODERATE),
                                 fold_constant(arena, OP_LESS, expr, MODERATE));
    if (!is_parameter(&variation, expr) || estimate(pass->analyzer, condition) != 1)
        return NULL;
    Region *result = region_copy(pass, region);
    if (!exprs_contain(result->assumptions, condition))
        PUSH(arena, result->assumptions, condition);
    return result;
}
