#include "ast/polynomial.h"

#include "ast/walk.h"

#include <limits.h>
#include <stdlib.h>

/* A product that would have more terms stays a single factor. */
enum { MOST_TERMS = 64 };

/* Coefficients wrap, as the machine's arithmetic does. */
static long wrapping_product(long a, long b)
{
    return (long)((unsigned long)a * (unsigned long)b);
}

/* Takes the factors of `b` out of `a`, if they are all there. */
static bool remove_factors(Arena *arena, ExprList a, ExprList b, ExprList *rest)
{
    if (b.count > a.count)
        return false;
    FOR_EACH (unwanted, b) {
        ExprList kept = {0};
        bool removed = false;
        FOR_EACH (factor, a) {
            if (!removed && expr_equal(*factor, *unwanted))
                removed = true;
            else
                PUSH(arena, kept, *factor);
        }
        if (!removed)
            return false;
        a = kept;
    }
    *rest = a;
    return true;
}

static Polynomial add_term(Arena *arena, Polynomial polynomial, Term term)
{
    Polynomial sum = {0};
    FOR_EACH (each, polynomial) {
        Term merged = *each;
        ExprList rest;
        if (each->factors.count == term.factors.count && remove_factors(arena, each->factors, term.factors, &rest)) {
            merged.coefficient = (long)((unsigned long)merged.coefficient + (unsigned long)term.coefficient);
            term.coefficient = 0;
        }
        if (merged.coefficient)
            PUSH(arena, sum, merged);
    }
    if (term.coefficient)
        PUSH(arena, sum, term);
    return sum;
}

Polynomial polynomial_add(Arena *arena, Polynomial a, long scale, Polynomial b)
{
    FOR_EACH (term, b)
        a = add_term(arena, a, (Term){wrapping_product(scale, term->coefficient), term->factors});
    return a;
}

Polynomial polynomial_multiply(Arena *arena, Polynomial a, Polynomial b)
{
    Polynomial product = {0};
    FOR_EACH (left, a)
        FOR_EACH (right, b) {
            Term term = {wrapping_product(left->coefficient, right->coefficient), left->factors};
            FOR_EACH (factor, right->factors)
                PUSH(arena, term.factors, *factor);
            product = add_term(arena, product, term);
        }
    return product;
}

Polynomial polynomial_of(Arena *arena, const Expr *expr)
{
    Polynomial zero = {0};
    if (expr->kind == EXPR_CONSTANT)
        return add_term(arena, zero, (Term){.coefficient = expr->integer});
    if (expr_is(expr, OP_NEGATE))
        return polynomial_add(arena, zero, -1, polynomial_of(arena, expr->operands[0]));
    if (expr_is(expr, OP_ADD) || expr_is(expr, OP_SUBTRACT) || expr_is(expr, OP_MULTIPLY)) {
        Polynomial a = polynomial_of(arena, expr->operands[0]), b = polynomial_of(arena, expr->operands[1]);
        if (expr->op != OP_MULTIPLY)
            return polynomial_add(arena, a, expr->op == OP_ADD ? 1 : -1, b);
        if (a.count * b.count <= MOST_TERMS)
            return polynomial_multiply(arena, a, b);
    }
    Term term = {.coefficient = 1};
    PUSH(arena, term.factors, expr);
    return add_term(arena, zero, term);
}

static const Expr *product_expr(Arena *arena, long coefficient, ExprList factors)
{
    const Expr *product = coefficient == 1 && factors.count ? NULL : expr_index(arena, coefficient);
    FOR_EACH (factor, factors)
        product = product ? expr_binary(arena, OP_MULTIPLY, product, *factor) : *factor;
    return product;
}

static const Expr *append_term(Arena *arena, const Expr *sum, const Term *term)
{
    if (!sum && term->coefficient == -1 && term->factors.count)
        return expr_unary(arena, OP_NEGATE, product_expr(arena, 1, term->factors));
    if (!sum)
        return product_expr(arena, term->coefficient, term->factors);
    if (term->coefficient < 0 && term->coefficient != LONG_MIN)
        return expr_binary(arena, OP_SUBTRACT, sum, product_expr(arena, -term->coefficient, term->factors));
    return expr_binary(arena, OP_ADD, sum, product_expr(arena, term->coefficient, term->factors));
}

const Expr *polynomial_expr(Arena *arena, Polynomial polynomial)
{
    /* What is added, then what is subtracted, then the constant: the way people write it. */
    const Expr *sum = NULL;
    for (int rank = 0; rank < 3; rank++)
        FOR_EACH (term, polynomial)
            if (rank == (!term->factors.count ? 2 : term->coefficient < 0))
                sum = append_term(arena, sum, term);
    return sum ? sum : expr_index(arena, 0);
}

Polynomial polynomial_divide(Arena *arena, Polynomial a, Polynomial divisor, Polynomial *remainder)
{
    const Term *leading = NULL;
    FOR_EACH (term, divisor)
        if (!leading || term->factors.count > leading->factors.count)
            leading = term;

    Polynomial quotient = {0};
    for (int round = 0; leading && round < MOST_TERMS; round++) {
        Term part = {0};
        FOR_EACH (term, a)
            if (!part.coefficient && term->coefficient != LONG_MIN &&
                (!term->factors.count || term->coefficient % leading->coefficient == 0) &&
                remove_factors(arena, term->factors, leading->factors, &part.factors))
                part.coefficient = term->coefficient / leading->coefficient;
        if (!part.coefficient)
            break;
        quotient = add_term(arena, quotient, part);
        a = polynomial_add(arena, a, -1, polynomial_multiply(arena, (Polynomial){&part, 1}, divisor));
    }
    *remainder = a;
    return quotient;
}

bool constant_difference(Arena *arena, const Expr *a, const Expr *b, long *difference)
{
    Polynomial rest = polynomial_add(arena, polynomial_of(arena, a), -1, polynomial_of(arena, b));
    *difference = rest.count ? rest.items[0].coefficient : 0;
    return rest.count == 0 || (rest.count == 1 && !rest.items[0].factors.count);
}

const Expr *coefficient_of(Arena *arena, const Expr *expr, const Symbol *variable)
{
    Polynomial remainder, divisor = polynomial_of(arena, expr_variable(arena, variable));
    const Expr *coefficient =
        polynomial_expr(arena, polynomial_divide(arena, polynomial_of(arena, expr), divisor, &remainder));
    return expr_uses(coefficient, variable) || expr_uses(polynomial_expr(arena, remainder), variable) ? NULL
                                                                                                      : coefficient;
}
