#include "ast/passes/masking.h"

#include "ast/simplify.h"
#include "ast/walk.h"

enum { NARROWEST_MASK = 16, NARROWEST_LANE = 4 };

/* A mask is spelled out in each load under it, so each load in a condition may double the text. */
enum { MOST_TESTED = 4 };

bool is_maskable(const Vectorizer *vectorizer, const Expr *element)
{
    Arena *arena = vectorizer->arena;
    int lane = scalar_bytes(element->type.scalar), bytes = lane * vectorizer->lanes;
    return bytes <= vectorizer->mask_bytes && bytes >= NARROWEST_MASK && lane >= NARROWEST_LANE &&
           element->type.scalar != TYPE_F80 && !element->symbol->table && element->symbol->storage != STORAGE_LOCAL &&
           is_contiguous(arena, element, vectorizer->iterator, vectorizer->step, vectorizer->varying) &&
           !expr_may_fault(element_offset(arena, element), vectorizer->safe);
}

static bool has_vector_form(const Expr *expr)
{
    if (expr->type.scalar == TYPE_BOOL)
        return expr->op == OP_NOT || expr->op == OP_AND || expr->op == OP_OR ||
               (operator_is_comparison(expr->op) && expr->operands[0]->type.scalar != TYPE_BOOL);
    return (expr->op != OP_DIVIDE && expr->op != OP_REMAINDER) || scalar_is_float(expr->type.scalar) ||
           (expr->operands[1]->kind == EXPR_CONSTANT && expr->operands[1]->integer > 0);
}

static bool masks_suffice(const Vectorizer *vectorizer, const Expr *expr)
{
    if (!expr_may_fault(expr, vectorizer->safe))
        return true;
    if (expr->kind == EXPR_ELEMENT)
        return is_maskable(vectorizer, expr);
    bool can = vectorizer->mask_bytes && has_vector_form(expr);
    for (int k = 0; k < expr->count; k++)
        can = can && masks_suffice(vectorizer, expr->operands[k]);
    return can;
}

static int tested_elements(const Vectorizer *vectorizer, const Expr *expr, bool in_condition)
{
    if (expr->kind == EXPR_ELEMENT)
        return in_condition && !exprs_contain(vectorizer->safe, expr);
    int count = 0;
    for (int k = 0; k < expr->count; k++)
        count += tested_elements(vectorizer, expr->operands[k], in_condition || expr->type.scalar == TYPE_BOOL);
    return count;
}

bool can_speculate(const Vectorizer *vectorizer, const Expr *part, const Expr *whole)
{
    return !expr_may_fault(part, vectorizer->safe) ||
           (masks_suffice(vectorizer, part) && tested_elements(vectorizer, whole, false) <= MOST_TESTED);
}

Vectorizer under_mask(const Vectorizer *vectorizer, const Expr *mask)
{
    Arena *arena = vectorizer->arena;
    Vectorizer masked = *vectorizer;
    if (mask)
        masked.mask = vectorizer->mask
                          ? expr_binary(arena, OP_BIT_AND, expr_cast(arena, mask->type.scalar, vectorizer->mask), mask)
                          : mask;
    return masked;
}

const Expr *masked_element(const Vectorizer *vectorizer, const Expr *vector)
{
    const Expr *operands[] = {vector, expr_cast(vectorizer->arena, scalar_mask(vector->type.scalar), vectorizer->mask)};
    return expr_operation(vectorizer->arena, OP_MASKED, vector->type, COUNT_OF(operands), operands);
}

/* The bound is clamped before anything is subtracted from it, since it may be any number. */
const Expr *bound_mask(const Vectorizer *vectorizer, const Expr *first, Scalar scalar)
{
    Arena *arena = vectorizer->arena;
    int lanes = vectorizer->lanes;
    if (!vectorizer->mask_bytes || lanes * scalar_bytes(TYPE_I64) <= vectorizer->mask_bytes || vectorizer->step != 1 ||
        first->operands[0]->type.scalar != TYPE_I64)
        return NULL;
    int side = expr_uses(first->operands[1], vectorizer->iterator);
    const Expr *moving = first->operands[side], *bound = first->operands[1 - side];
    const Expr *shift = fold(arena, OP_SUBTRACT, moving, expr_variable(arena, vectorizer->iterator));
    if (expr_uses_any(shift, vectorizer->varying) || expr_uses_any(bound, vectorizer->varying))
        return NULL;
    bound = expr_binary(arena, OP_MAX, bound, fold_constant(arena, OP_SUBTRACT, moving, 1));
    bound = expr_binary(arena, OP_MIN, bound, fold_constant(arena, OP_ADD, moving, lanes));
    const Expr **places = NEW_ARRAY(arena, const Expr *, lanes), *sides[2];
    for (int lane = 0; lane < lanes; lane++)
        places[lane] = expr_integer(arena, scalar, lane);
    sides[side] = expr_operation(arena, OP_VECTOR, (Type){scalar, lanes}, lanes, places);
    sides[1 - side] = broadcast(arena, expr_cast(arena, scalar, expr_binary(arena, OP_SUBTRACT, bound, moving)), lanes);
    return expr_binary(arena, first->op, sides[0], sides[1]);
}
