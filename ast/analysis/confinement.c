#include "ast/analysis/confinement.h"

#include "ast/polynomial.h"
#include "ast/simplify.h"
#include "ast/walk.h"

/* Each bound may be the least or greatest of several, so the ways multiply. */
enum { MOST_TRIES = 256 };

typedef struct {
    Arena *arena;
    const Stmt *loop;
    int tries;
} Proof;

/* Any other variable might change between the places where it is read. */
static bool is_of_counters(Arena *arena, const Expr *expr)
{
    Polynomial sum = polynomial_of(arena, expr);
    FOR_EACH (term, sum)
        FOR_EACH (factor, term->factors)
            if ((*factor)->kind != EXPR_VARIABLE || (*factor)->symbol->storage != STORAGE_ITERATOR)
                return false;
    return true;
}

static bool is_implied(Arena *arena, const Expr *excess, const Expr *condition)
{
    if (expr_is(condition, OP_AND))
        return is_implied(arena, excess, condition->operands[0]) || is_implied(arena, excess, condition->operands[1]);
    long more = 0;
    return expr_is(condition, OP_LESS_EQUAL) && condition->operands[0]->type.scalar == TYPE_I64 &&
           constant_difference(arena, excess, fold(arena, OP_SUBTRACT, condition->operands[0], condition->operands[1]),
                               &more) &&
           more <= 0;
}

static bool is_never_positive(Proof *proof, const Expr *excess, const Scope *scope);

/* Puts the last value of the scope's counter in its place, or the first. Any operand of a bound bounds it too. */
static bool holds_at_end(Proof *proof, const Expr *excess, const Scope *scope, const Expr *bound, bool last)
{
    Arena *arena = proof->arena;
    if (expr_is(bound, last ? OP_MIN : OP_MAX))
        return holds_at_end(proof, excess, scope, bound->operands[0], last) ||
               holds_at_end(proof, excess, scope, bound->operands[1], last);
    const Expr *counter = expr_variable(arena, scope->loop->loop.iterator),
               *end = fold_constant(arena, OP_SUBTRACT, bound, last);
    return is_of_counters(arena, end) &&
           is_never_positive(proof, simplify(arena, expr_replace(arena, excess, counter, end)), scope->parent);
}

static bool is_never_positive(Proof *proof, const Expr *excess, const Scope *scope)
{
    if (excess->kind == EXPR_CONSTANT)
        return excess->integer <= 0;
    if (!scope || scope->loop == proof->loop || ++proof->tries > MOST_TRIES)
        return false;
    if (!scope->loop)
        return is_implied(proof->arena, excess, scope->condition) || is_never_positive(proof, excess, scope->parent);
    const Stmt *loop = scope->loop;
    if (!expr_uses(excess, loop->loop.iterator))
        return is_never_positive(proof, excess, scope->parent);
    const Expr *slope = coefficient_of(proof->arena, excess, loop->loop.iterator);
    return slope && slope->kind == EXPR_CONSTANT &&
           holds_at_end(proof, excess, scope, slope->integer > 0 ? loop->loop.upper : loop->loop.lower,
                        slope->integer > 0);
}

bool is_confined(Arena *arena, const Expr *subscript, const Scope *scope, const Stmt *loop)
{
    if (subscript->type.scalar != TYPE_I64 || !is_of_counters(arena, subscript))
        return false;
    Proof proof = {arena, loop, 0};
    const Expr *offset = fold(arena, OP_SUBTRACT, subscript, expr_variable(arena, loop->loop.iterator));
    return is_never_positive(&proof, fold_constant(arena, OP_MULTIPLY, offset, -1), scope) &&
           is_never_positive(&proof, fold_constant(arena, OP_SUBTRACT, offset, loop->loop.step - 1), scope);
}
