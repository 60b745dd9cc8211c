#include "ast/passes/wrapping.h"

#include "ast/analysis/interval.h"
#include "ast/simplify.h"
#include "ast/walk.h"

#include <math.h>

/* Below LONG_MAX by more than any rounding, and above the product of two ints. */
static const double LARGEST = 9e18;

typedef struct {
    Arena *arena;
    SymbolList early; /* the prelude's variables */
    ExprList guards;
} Search;

static bool is_arithmetic(const Expr *expr)
{
    return expr->type.scalar == TYPE_I64 && (expr_is(expr, OP_ADD) || expr_is(expr, OP_SUBTRACT) ||
                                             expr_is(expr, OP_MULTIPLY) || expr_is(expr, OP_NEGATE));
}

/* The most that the types allow. */
static double largest_magnitude(const Expr *expr)
{
    if (expr->kind == EXPR_CONSTANT)
        return fabs((double)expr->integer);
    double most = ldexp(1, 8 * scalar_bytes(expr->type.scalar) - (scalar_minimum(expr->type.scalar) < 0));
    if (!is_arithmetic(expr) && !expr_is(expr, OP_CAST) && !expr_is(expr, OP_DIVIDE) && !expr_is(expr, OP_MIN) &&
        !expr_is(expr, OP_MAX) && !expr_is(expr, OP_SELECT))
        return most;
    double first = largest_magnitude(expr->operands[expr->op == OP_SELECT]);
    if (expr->count == 1 || expr->op == OP_DIVIDE)
        return is_arithmetic(expr) || expr->type.scalar == TYPE_I64 ? first : most;
    double last = largest_magnitude(expr->operands[expr->count - 1]);
    return !is_arithmetic(expr) ? fmax(first, last) : expr->op == OP_MULTIPLY ? first * last : first + last;
}

static bool guard_arithmetic(const Expr *expr, void *data);

/* The same arithmetic on absolute values. Any inside its operands gets guards of its own. */
static const Expr *magnitude(Search *search, const Expr *expr)
{
    Arena *arena = search->arena;
    if (expr->kind == EXPR_CONSTANT)
        return expr_real(arena, TYPE_F64, largest_magnitude(expr));
    if (!is_arithmetic(expr)) {
        expr_visit(expr, guard_arithmetic, search);
        return expr_unary(arena, OP_FABS, expr_cast(arena, TYPE_F64, expr));
    }
    const Expr *first = magnitude(search, expr->operands[0]);
    return expr->count == 1 ? first
                            : expr_binary(arena, expr->op == OP_MULTIPLY ? OP_MULTIPLY : OP_ADD, first,
                                          magnitude(search, expr->operands[1]));
}

static bool guard_arithmetic(const Expr *expr, void *data)
{
    Search *search = data;
    Arena *arena = search->arena;
    if (!is_arithmetic(expr) || !expr_uses_any(expr, search->early) || largest_magnitude(expr) < LARGEST)
        return true;
    const Expr *guard = expr_binary(arena, OP_LESS, magnitude(search, expr), expr_real(arena, TYPE_F64, LARGEST));
    if (!exprs_contain(search->guards, guard))
        PUSH(arena, search->guards, guard);
    return false;
}

static void guard_range(Search *search, const Expr *low, const Expr *high)
{
    if (low)
        expr_visit(low, guard_arithmetic, search);
    if (high)
        expr_visit(high, guard_arithmetic, search);
}

ExprList wrapping_guards(Arena *arena, const Region *region, FootprintList footprints)
{
    Search search = {arena, .early = stmt_declared(arena, stmt_block(arena, region->prelude))};
    if (!search.early.count)
        return search.guards;
    FOR_EACH (footprint, footprints)
        if (footprint->written && footprint->array->storage == STORAGE_OUTER)
            guard_range(&search, footprint->begin, footprint->end);

    /* An inspection takes the range along a row from the ends of the loops. */
    Variation variation = region_variation(arena, region);
    AccessList accesses = stmt_accesses(arena, region->body, NULL);
    FOR_EACH (access, accesses)
        if (access->write && access->element->symbol->table) {
            Interval range = interval_of(&variation, offset_in_row(arena, access->element), access->scope);
            guard_range(&search, range.low, range.high);
        }
    return search.guards;
}
