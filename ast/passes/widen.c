/* Index arithmetic in one wide type can be compared and rearranged like arithmetic on paper. Signed arithmetic cannot
 * overflow in a valid program. Unsigned arithmetic and narrowing can, so they widen only under an assumption. */
#include "ast/analysis/interval.h"
#include "ast/passes/normalize.h"
#include "ast/polynomial.h"
#include "ast/simplify.h"
#include "ast/walk.h"

/* Leaves room to add a few such terms. */
enum { TERM_BITS = 60 };

typedef struct {
    Pass *pass;
    Variation variation;
    ExprList assumptions;
} Widening;

static const Expr *widen_within(Widening *widening, const Expr *expr, const Scope *scope);

/* The condition under which no term of `value` comes near wrapping in TYPE_I64, as that of a hash does; or NULL. */
static const Expr *terms_fit(const Widening *widening, const Expr *value, const Scope *scope)
{
    Arena *arena = widening->pass->arena;
    const Expr *condition = expr_integer(arena, TYPE_BOOL, 1);
    Polynomial polynomial = polynomial_of(arena, value);
    FOR_EACH (term, polynomial) {
        int room = TERM_BITS;
        for (long rest = term->coefficient / 2; rest; rest /= 2)
            room--;
        if (room < 0)
            return NULL;
        if (room == TERM_BITS && term->factors.count == 1 && polynomial.count == 1)
            continue;
        FOR_EACH (factor, term->factors) {
            long most = 1L << (room / term->factors.count);
            const Expr *fits = interval_condition(&widening->variation, *factor, scope,
                                                  (Interval){expr_index(arena, -most), expr_index(arena, most)});
            if (!fits)
                return NULL;
            condition = fold(arena, OP_AND, condition, fits);
        }
    }
    return condition;
}

/* Whether `value` can be assumed to stay in the range of a type. It cannot if it does not at the tuned sizes. */
static bool assume_fits(Widening *widening, const Expr *value, Scalar scalar, const Scope *scope)
{
    Arena *arena = widening->pass->arena;
    Interval range = {expr_index(arena, scalar_minimum(scalar)),
                      scalar == TYPE_U64 ? NULL : expr_index(arena, scalar_maximum(scalar))};
    const Expr *condition = interval_condition(&widening->variation, simplify(arena, value), scope, range);
    /* The range of a TYPE_U64 has no upper end that would show a wrap. */
    if (condition && scalar == TYPE_U64) {
        const Expr *small = terms_fit(widening, value, scope);
        condition = small ? fold(arena, OP_AND, small, condition) : NULL;
    }
    if (!condition || estimate(widening->pass->analyzer, condition) != 1)
        return false;
    if (!expr_is_integer(condition, 1) && !exprs_contain(widening->assumptions, condition))
        PUSH(arena, widening->assumptions, condition);
    return true;
}

/* What (long)expr is, with as much of the arithmetic done in TYPE_I64 as may be. */
static const Expr *widen(Widening *widening, const Expr *expr, const Scope *scope);

/* The same, but NULL unless that is also the expression's value: a TYPE_U64 may be too large. */
static const Expr *widen_value(Widening *widening, const Expr *expr, const Scope *scope)
{
    const Expr *wide = widen(widening, expr, scope);
    return expr->type.scalar != TYPE_U64 || expr_is(expr, OP_EXACT_CAST) || assume_fits(widening, wide, TYPE_U64, scope)
               ? wide
               : NULL;
}

static const Expr *widen_operation(Widening *widening, const Expr *expr, const Scope *scope)
{
    Arena *arena = widening->pass->arena;
    const Expr *a = expr->operands[0], *b = expr->operands[expr->count - 1], *wide = NULL;
    Scalar scalar = expr->type.scalar;
    bool may_wrap = scalar != TYPE_I32 && scalar_bytes(scalar) < 8;
    switch (expr->op) {
    case OP_EXACT_CAST:
    case OP_CAST:
        if (!scalar_is_integer(a->type.scalar))
            return NULL;
        wide = widen(widening, a, scope);
        may_wrap = expr->op == OP_CAST && scalar_bytes(scalar) < 8 && !scalar_fits(a->type.scalar, scalar);
        break;
    case OP_NEGATE:
        wide = expr_unary(arena, OP_NEGATE, widen(widening, a, scope));
        break;
    case OP_ADD:
    case OP_SUBTRACT:
    case OP_MULTIPLY:
        wide = expr_binary(arena, expr->op, widen(widening, a, scope), widen(widening, b, scope));
        break;
    case OP_SHIFT_LEFT:
        if (b->kind != EXPR_CONSTANT || b->integer < 0 || b->integer > 30)
            return NULL;
        wide = fold_constant(arena, OP_MULTIPLY, widen(widening, a, scope), 1L << b->integer);
        break;
    case OP_DIVIDE:
    case OP_REMAINDER:
    case OP_MIN:
    case OP_MAX:
        a = widen_value(widening, a, scope);
        b = widen_value(widening, b, scope);
        return a && b ? expr_binary(arena, expr->op, a, b) : NULL;
    case OP_SELECT:
        return expr_select(arena, widen_within(widening, a, scope), widen(widening, expr->operands[1], scope),
                           widen(widening, b, scope));
    default:
        return NULL;
    }
    return !may_wrap || assume_fits(widening, wide, scalar, scope) ? wide : NULL;
}

static const Expr *widen(Widening *widening, const Expr *expr, const Scope *scope)
{
    Arena *arena = widening->pass->arena;
    if (expr->kind == EXPR_CONSTANT)
        return expr_index(arena, expr->integer);
    const Expr *wide = expr->kind == EXPR_OPERATION && expr->count ? widen_operation(widening, expr, scope) : NULL;
    return wide ? wide : expr_cast(arena, TYPE_I64, widen_within(widening, expr, scope));
}

/* Comparisons of data are better left narrow, since more of them fit in a vector. */
static bool compares_indices(const Widening *widening, const Expr *expr)
{
    if (scalar_is_float(expr->type.scalar) || expr->kind == EXPR_ELEMENT)
        return false;
    if (expr->kind == EXPR_VARIABLE)
        return expr->symbol->storage == STORAGE_ITERATOR || is_parameter(&widening->variation, expr);
    for (int k = 0; k < expr->count; k++)
        if (!compares_indices(widening, expr->operands[k]))
            return false;
    return true;
}

/* Keeps the expression's type, and widens the subscripts and comparisons in it. */
static const Expr *widen_within(Widening *widening, const Expr *expr, const Scope *scope)
{
    Arena *arena = widening->pass->arena;
    if (expr->kind == EXPR_OPERATION && operator_is_comparison(expr->op) &&
        scalar_is_integer(expr->operands[0]->type.scalar) && compares_indices(widening, expr)) {
        const Expr *a = widen_value(widening, expr->operands[0], scope),
                   *b = widen_value(widening, expr->operands[1], scope);
        return a && b ? expr_binary(arena, expr->op, a, b) : expr;
    }
    const Expr **operands = NEW_ARRAY(arena, const Expr *, expr->count);
    for (int k = 0; k < expr->count; k++)
        operands[k] = (expr->kind == EXPR_ELEMENT ? widen : widen_within)(widening, expr->operands[k], scope);
    return expr->count ? expr_with_operands(arena, expr, operands) : expr;
}

static const Stmt *widen_stmt(Widening *widening, const Stmt *stmt, const Scope *scope)
{
    Arena *arena = widening->pass->arena;
    if (stmt->kind == STMT_BLOCK) {
        StmtList statements = {0};
        FOR_EACH (inner, stmt->block.statements)
            PUSH(arena, statements, widen_stmt(widening, *inner, scope));
        return stmt_block(arena, statements);
    }
    const Expr *exprs[2];
    for (int k = 0, count = stmt_own_exprs(stmt, exprs); k < count; k++)
        exprs[k] = stmt->kind == STMT_FOR ? simplify(arena, widen(widening, exprs[k], scope))
                                          : widen_within(widening, exprs[k], scope);
    Stmt *copy = stmt_with_exprs(arena, stmt, exprs);
    if (stmt->kind == STMT_IF) {
        copy->branch.then = widen_stmt(widening, stmt->branch.then, scope);
        copy->branch.otherwise = widen_stmt(widening, stmt->branch.otherwise, scope);
    } else if (stmt->kind == STMT_FOR) {
        copy->loop.body = widen_stmt(widening, stmt->loop.body, scope_in_loop(arena, scope, copy));
    }
    return copy;
}

const Region *widen_indices(Pass *pass, const Region *region)
{
    Widening widening = {pass, region_variation(pass->arena, region), region->assumptions};
    Region *result = region_with_body(pass, region, widen_stmt(&widening, region->body, NULL));
    result->assumptions = widening.assumptions;
    return result;
}
