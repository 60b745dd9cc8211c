/* New expressions, behind whet/tree.h. The tree converts nothing by itself, so C's conversions are put in here. */
#include "ast/analysis/interval.h"
#include "ast/simplify.h"
#include "ast/walk.h"
#include "autotune/specialize/building.h"

#include <string.h>

bool type_named(whet_variant *variant, const char *name, Scalar *scalar)
{
    for (*scalar = TYPE_I8; name && *scalar <= TYPE_F64; ++*scalar)
        if (strcmp(scalar_name(*scalar), name) == 0)
            return true;
    return refuse_invalid(variant, "there is no type `%s`; whet/tree.h lists them", name ? name : "");
}

const Expr *converted(Arena *arena, Scalar scalar, const Expr *expr)
{
    Scalar from = expr->type.scalar;
    if (scalar == TYPE_BOOL && from != TYPE_BOOL)
        return expr_binary(arena, OP_NOT_EQUAL, expr, converted(arena, from, expr_index(arena, 0)));
    if (expr->kind != EXPR_CONSTANT || scalar == from)
        return expr_cast(arena, scalar, expr);
    if (scalar_is_float(from))
        return scalar_is_float(scalar) ? expr_real(arena, scalar, expr->real) : expr_cast(arena, scalar, expr);
    if (!scalar_is_float(scalar))
        return expr_integer(arena, scalar, expr->integer);
    /* A larger one would be rounded twice. */
    bool is_small = expr->integer == (int)expr->integer && (expr->integer >= 0 || scalar_is_signed(from));
    return is_small ? expr_real(arena, scalar, (double)expr->integer) : expr_cast(arena, scalar, expr);
}

const Expr *as_index(const whet_expression *expression, const char *role)
{
    if (!expression)
        return NULL;
    Arena *arena = expression->variant->arena;
    if (whet_is_float(expression))
        return refuse_invalid(expression->variant, "the %s `%s` is no integer", role, whet_expression_text(expression));
    return simplify(arena, converted(arena, TYPE_I64, expression->expr));
}

const char *why_unknown_before(Arena *arena, const Region *region, const Expr *expr)
{
    Variation variation = region_variation(arena, region);
    SymbolList early = stmt_declared(arena, stmt_block(arena, region->prelude));
    SymbolList used = stmt_used(arena, stmt_if(arena, region->location, expr, NULL, NULL));
    FOR_EACH (symbol, used)
        if (!(*symbol)->rank && (symbols_contain(variation.changed, *symbol) ||
                                 (!symbols_contain(region->outer, *symbol) && !symbols_contain(early, *symbol))))
            return arena_format(arena, "uses `%s`, which has no fixed value there", (*symbol)->name);
    return is_parameter(&variation, expr) ? NULL
                                          : "may use no element and no float, and divide only by positive constants";
}

static Scalar promoted(const Expr *expr)
{
    return expr->type.scalar < TYPE_I32 ? TYPE_I32 : expr->type.scalar;
}

/* On LP64, C's usual conversions pick the later of the two in Scalar's order. */
static Scalar common_type(const Expr *a, const Expr *b)
{
    return promoted(a) > promoted(b) ? promoted(a) : promoted(b);
}

static Scalar math_type(const Expr *a, const Expr *b)
{
    return a->type.scalar == TYPE_F32 && b->type.scalar == TYPE_F32 ? TYPE_F32 : TYPE_F64;
}

const whet_expression *whet_long(whet_variant *variant, long value)
{
    return expression_handle(variant, expr_index(variant->arena, value));
}

const whet_expression *whet_double(whet_variant *variant, double value)
{
    return expression_handle(variant, expr_real(variant->arena, TYPE_F64, value));
}

const whet_expression *whet_cast(const char *type, const whet_expression *a)
{
    Scalar scalar = TYPE_BOOL;
    return a && type_named(a->variant, type, &scalar)
               ? expression_handle(a->variant, converted(a->variant->arena, scalar, a->expr))
               : NULL;
}

const whet_expression *whet_unary(const char *op, const whet_expression *a)
{
    Operator found = OP_COUNT;
    if (!a || !operator_named(a->variant, op, 1, &found))
        return NULL;
    if (found == OP_CAST)
        return refuse_invalid(a->variant, "a cast needs a type: whet_cast builds it");
    if (found == OP_COMPLEMENT && whet_is_float(a))
        return refuse_invalid(a->variant, "`~` needs an integer, and has `%s`", whet_expression_text(a));
    Arena *arena = a->variant->arena;
    Scalar scalar = found == OP_NOT                           ? TYPE_BOOL
                    : operator_info(found)->form == FORM_MATH ? math_type(a->expr, a->expr)
                                                              : promoted(a->expr);
    return expression_handle(a->variant, expr_unary(arena, found, converted(arena, scalar, a->expr)));
}

const whet_expression *whet_binary(const char *op, const whet_expression *a, const whet_expression *b)
{
    Operator found = OP_COUNT;
    if (!a || !b || !operator_named(a->variant, op, 2, &found))
        return NULL;
    if (found >= OP_REMAINDER && found <= OP_BIT_XOR && (whet_is_float(a) || whet_is_float(b)))
        return refuse_invalid(a->variant, "`%s` needs integers, and has `%s`", op,
                              whet_expression_text(whet_is_float(a) ? a : b));
    Arena *arena = a->variant->arena;
    Scalar scalar = found == OP_AND || found == OP_OR                   ? TYPE_BOOL
                    : found == OP_SHIFT_LEFT || found == OP_SHIFT_RIGHT ? promoted(a->expr)
                    : operator_info(found)->form == FORM_MATH           ? math_type(a->expr, b->expr)
                                                                        : common_type(a->expr, b->expr);
    return expression_handle(
        a->variant, expr_binary(arena, found, converted(arena, scalar, a->expr), converted(arena, scalar, b->expr)));
}

const whet_expression *whet_fma(const whet_expression *a, const whet_expression *b, const whet_expression *c)
{
    if (!a || !b || !c)
        return NULL;
    Arena *arena = a->variant->arena;
    Scalar scalar = c->expr->type.scalar == TYPE_F32 ? math_type(a->expr, b->expr) : TYPE_F64;
    const Expr *operands[] = {converted(arena, scalar, a->expr), converted(arena, scalar, b->expr),
                              converted(arena, scalar, c->expr)};
    return expression_handle(a->variant, expr_operation(arena, OP_FMA, scalar_type(scalar), 3, operands));
}

const whet_expression *whet_conditional(const whet_expression *condition, const whet_expression *then,
                                        const whet_expression *otherwise)
{
    if (!condition || !then || !otherwise)
        return NULL;
    Arena *arena = condition->variant->arena;
    Scalar scalar = common_type(then->expr, otherwise->expr);
    return expression_handle(condition->variant, expr_select(arena, converted(arena, TYPE_BOOL, condition->expr),
                                                             converted(arena, scalar, then->expr),
                                                             converted(arena, scalar, otherwise->expr)));
}

const whet_expression *whet_element(const whet_array *array, const whet_expression *const *subscripts)
{
    if (!array || !subscripts)
        return NULL;
    const Expr *indices[MAX_RANK];
    int count = 0, rank = array->symbol->rank;
    for (; count < rank && subscripts[count]; count++)
        if (!(indices[count] = as_index(subscripts[count], "subscript")))
            return NULL;
    if (count < rank || subscripts[count])
        return refuse_invalid(array->variant, "`%s` takes %d subscript%s", array->label, rank, rank == 1 ? "" : "s");
    return expression_handle(array->variant, expr_element(array->variant->arena, array->symbol, indices));
}

bool can_substitute(const whet_expression *old, const whet_expression *replacement)
{
    if (!old || !replacement)
        return false;
    if (old->expr->type.scalar == TYPE_BOOL || strcmp(whet_type_name(old), whet_type_name(replacement)) == 0)
        return true;
    return refuse_invalid(old->variant, "`%s` has type %s, so it cannot stand for `%s`, of type %s",
                          whet_expression_text(replacement), whet_type_name(replacement), whet_expression_text(old),
                          whet_type_name(old));
}

/* From the top down, since a part that has changed may come to equal `old`, as in `p[p[i]]` with `i` for `p[i]`. */
const Expr *substituted(Arena *arena, const Expr *expr, const Expr *old, const Expr *replacement)
{
    if (expr_equal(expr, old))
        return replacement;
    ExprList operands = {0};
    bool same = true;
    for (int k = 0; k < expr->count; k++) {
        const Expr *operand = substituted(arena, expr->operands[k], old, replacement);
        same = same && operand == expr->operands[k];
        PUSH(arena, operands, operand);
    }
    if (same)
        return expr;
    expr = expr_with_operands(arena, expr, operands.items);
    return expr->kind == EXPR_ELEMENT ? simplify(arena, expr) : expr;
}

const whet_expression *whet_substitute(const whet_expression *expression, const whet_expression *old,
                                       const whet_expression *replacement)
{
    if (!expression || !can_substitute(old, replacement))
        return NULL;
    Arena *arena = expression->variant->arena;
    return expression_handle(
        expression->variant,
        substituted(arena, expression->expr, old->expr, converted(arena, old->expr->type.scalar, replacement->expr)));
}
