#include "ast/analysis/interval.h"

#include "ast/polynomial.h"
#include "ast/simplify.h"
#include "ast/walk.h"

/* A definition may use the one before it twice, so both the work and the answer can double with each. */
enum { MOST_DEFINITIONS = 32, LARGEST_BOUND = 1000 };

/* A test against a constant beyond this is no test of a subscript. */
enum { FARTHEST_LIMIT = 1 << 24 };

Variation region_variation(Arena *arena, const Region *region)
{
    return (Variation){arena, region->body, stmt_changed(arena, region->body), stmt_assigned(arena, region->body),
                       NULL};
}

bool is_parameter(const Variation *variation, const Expr *expr)
{
    if (scalar_is_float(expr->type.scalar) || expr->kind == EXPR_ELEMENT || expr_is(expr, OP_UNKNOWN) ||
        expr_is(expr, OP_THREADS))
        return false;
    if (expr->kind == EXPR_VARIABLE)
        return !symbols_contain(variation->changed, expr->symbol);
    if (expr->kind == EXPR_ADDRESS)
        return expr->symbol->storage == STORAGE_OUTER;
    if ((expr_is(expr, OP_DIVIDE) || expr_is(expr, OP_REMAINDER)) &&
        (expr->operands[1]->kind != EXPR_CONSTANT || expr->operands[1]->integer <= 0))
        return false;
    for (int k = 0; k < expr->count; k++)
        if (!is_parameter(variation, expr->operands[k]))
            return false;
    return true;
}

/* Unbounded if either is. */
static const Expr *both(Arena *arena, Operator op, const Expr *a, const Expr *b)
{
    return a && b ? fold(arena, op, a, b) : NULL;
}

/* Unbounded only if both are. */
static const Expr *either(Arena *arena, Operator op, const Expr *a, const Expr *b)
{
    return a && b ? fold(arena, op, a, b) : a ? a : b;
}

Interval interval_hull(Arena *arena, Interval a, Interval b)
{
    return (Interval){both(arena, OP_MIN, a.low, b.low), both(arena, OP_MAX, a.high, b.high)};
}

static Interval scale(Arena *arena, Interval a, const Expr *factor)
{
    const Expr *first = both(arena, OP_MULTIPLY, a.low, factor), *last = both(arena, OP_MULTIPLY, a.high, factor);
    if (factor && factor->kind == EXPR_CONSTANT)
        return factor->integer < 0 ? (Interval){last, first} : (Interval){first, last};
    return interval_hull(arena, (Interval){first, first}, (Interval){last, last});
}

static Interval sum_interval(const Variation *variation, const Expr *expr, const Scope *scope)
{
    Arena *arena = variation->arena;
    Interval sum = {expr_index(arena, 0), expr_index(arena, 0)};
    Polynomial polynomial = polynomial_of(arena, expr);
    FOR_EACH (term, polynomial) {
        Interval product = {expr_index(arena, term->coefficient), expr_index(arena, term->coefficient)};
        FOR_EACH (factor, term->factors) {
            if (expr_is(*factor, OP_MULTIPLY))
                return (Interval){0}; /* too large to multiply out */
            Interval next = interval_of(variation, *factor, scope);
            if (expr_equal(product.low, product.high))
                product = scale(arena, next, product.low);
            else
                product = interval_hull(arena, scale(arena, product, next.low), scale(arena, product, next.high));
        }
        sum = (Interval){both(arena, OP_ADD, sum.low, product.low), both(arena, OP_ADD, sum.high, product.high)};
    }
    return sum;
}

typedef struct {
    const Variation *variation;
    const Symbol *symbol;
    Interval values;
    int count;
} Places;

static bool note_place(const Stmt *stmt, void *data)
{
    Places *places = data;
    const Variation *variation = places->variation;
    const Expr *value = stmt->kind == STMT_DECLARE && stmt->declare.symbol == places->symbol ? stmt->declare.value
                        : stmt->kind == STMT_ASSIGN && stmt->assign.target->symbol == places->symbol
                            ? stmt->assign.value
                            : NULL;
    if (!value)
        return true;
    const Expr *bare = expr_is(value, OP_EXACT_CAST) ? value->operands[0] : value;
    bool is_counter = bare->kind == EXPR_VARIABLE && bare->symbol->storage == STORAGE_ITERATOR;
    Interval next = {0};
    if (is_counter || expr_is_integer(bare, 0))
        next = interval_of(variation, value, scope_of(variation->arena, variation->body, stmt));
    places->values = places->count++ ? interval_hull(variation->arena, places->values, next) : next;
    return true;
}

/* A variable that only ever holds 0 or the value of a loop's counter, as the place in a search does. */
static Interval place_interval(const Variation *variation, const Symbol *symbol)
{
    Places places = {variation, symbol, {0}, 0};
    if (symbol->declared_as || stmt_find_declaration(variation->body, symbol))
        stmt_visit(variation->body, note_place, &places);
    return places.values;
}

static Interval variable_interval(const Variation *variation, const Symbol *symbol, const Scope *scope)
{
    for (const Scope *outer = scope; outer; outer = outer->parent)
        if (outer->loop && outer->loop->loop.iterator == symbol) {
            const Expr *last = fold_constant(variation->arena, OP_SUBTRACT, outer->loop->loop.upper, 1);
            return (Interval){interval_of(variation, outer->loop->loop.lower, outer->parent).low,
                              interval_of(variation, last, outer->parent).high};
        }
    int followed = 0;
    Variation deeper = *variation;
    deeper.followed = variation->followed ? variation->followed : &followed;
    if (++*deeper.followed > MOST_DEFINITIONS)
        return (Interval){0};
    if (symbols_contain(variation->assigned, symbol))
        return place_interval(&deeper, symbol);
    const Stmt *declaration = stmt_find_declaration(variation->body, symbol);
    bool defined = declaration && declaration->kind == STMT_DECLARE && declaration->declare.value;
    return defined ? interval_of(&deeper, declaration->declare.value, scope) : (Interval){0};
}

static Interval quotient_interval(Arena *arena, Operator op, Interval a, const Expr *divisor)
{
    const Expr *zero = expr_index(arena, 0), *positive = fold(arena, OP_GREATER, divisor, zero);
    const Expr *size = fold(arena, OP_MAX, divisor, fold(arena, OP_SUBTRACT, zero, divisor));
    if (op == OP_REMAINDER) {
        const Expr *largest = fold_constant(arena, OP_SUBTRACT, size, 1);
        const Expr *smallest =
            either(arena, OP_MAX, both(arena, OP_MIN, a.low, zero), fold(arena, OP_SUBTRACT, zero, largest));
        return (Interval){smallest, largest};
    }
    if (!a.low || !a.high)
        return (Interval){0};
    size = fold_constant(arena, OP_MAX, size, 1);
    const Expr *low = fold(arena, OP_DIVIDE, a.low, size), *high = fold(arena, OP_DIVIDE, a.high, size);
    return (Interval){simplify(arena, expr_select(arena, positive, low, expr_unary(arena, OP_NEGATE, high))),
                      simplify(arena, expr_select(arena, positive, high, expr_unary(arena, OP_NEGATE, low)))};
}

static Interval operation_interval(const Variation *variation, const Expr *expr, const Scope *scope)
{
    Arena *arena = variation->arena;
    Operator op = expr->op;
    const Expr *first = expr->operands[0], *last = expr->operands[expr->count - 1];
    Scalar to = expr->type.scalar, from = first->type.scalar;
    bool index = to == TYPE_I64;
    if (index && (op == OP_ADD || op == OP_SUBTRACT || op == OP_MULTIPLY || op == OP_NEGATE))
        return sum_interval(variation, expr, scope);
    if (op == OP_EXACT_CAST || (op == OP_CAST && scalar_fits(from, to)))
        return interval_of(variation, first, scope);
    if (op == OP_BIT_AND && last->kind == EXPR_CONSTANT && last->integer >= 0)
        return (Interval){expr_index(arena, 0), expr_index(arena, last->integer)};
    if (op == OP_SELECT)
        return interval_hull(arena, interval_of(variation, expr->operands[1], scope),
                             interval_of(variation, last, scope));
    if (to == TYPE_U64)
        return (Interval){0};

    if (op == OP_MIN || op == OP_MAX) {
        Interval a = interval_of(variation, first, scope), b = interval_of(variation, last, scope);
        if (op == OP_MIN)
            return (Interval){both(arena, op, a.low, b.low), either(arena, op, a.high, b.high)};
        return (Interval){either(arena, op, a.low, b.low), both(arena, op, a.high, b.high)};
    }
    if ((op == OP_DIVIDE || op == OP_REMAINDER) && is_parameter(variation, last))
        return quotient_interval(arena, op, interval_of(variation, first, scope),
                                 interval_of(variation, last, scope).low);
    if (op == OP_SHIFT_RIGHT && last->kind == EXPR_CONSTANT) {
        Interval a = interval_of(variation, first, scope);
        const Expr *count = expr_index(arena, last->integer);
        return (Interval){both(arena, op, a.low, count), both(arena, op, a.high, count)};
    }
    return (Interval){0};
}

static const Expr *without_widening(const Expr *expr)
{
    while (expr_is(expr, OP_EXACT_CAST) || (expr_is(expr, OP_CAST) && scalar_is_integer(expr->type.scalar) &&
                                            scalar_is_integer(expr->operands[0]->type.scalar) &&
                                            scalar_fits(expr->operands[0]->type.scalar, expr->type.scalar)))
        expr = expr->operands[0];
    return expr;
}

/* Fills in an open end from a condition that compares `expr` with a parameter, and that is known to hold or to fail. */
static void narrow_by(const Variation *variation, const Expr *expr, const Expr *condition, bool holds,
                      Interval *interval)
{
    if (expr_is(condition, OP_NOT) || expr_is(condition, holds ? OP_AND : OP_OR)) {
        for (int k = 0; k < condition->count; k++)
            narrow_by(variation, expr, condition->operands[k], holds != (condition->op == OP_NOT), interval);
        return;
    }
    bool less = expr_is(condition, OP_LESS) || expr_is(condition, OP_LESS_EQUAL);
    if (!less && !expr_is(condition, OP_GREATER) && !expr_is(condition, OP_GREATER_EQUAL))
        return;
    bool strict = (condition->op == OP_LESS || condition->op == OP_GREATER) == holds;
    for (int side = 0; side < 2; side++) {
        const Expr *limit = condition->operands[1 - side];
        if (!expr_equal(without_widening(condition->operands[side]), expr) || !is_parameter(variation, limit) ||
            (limit->kind != EXPR_CONSTANT && scalar_bytes(without_widening(limit)->type.scalar) > 4) ||
            (limit->kind == EXPR_CONSTANT && (limit->integer > FARTHEST_LIMIT ||
                                              limit->integer < (limit->type.scalar == TYPE_U64 ? 0 : -FARTHEST_LIMIT))))
            continue;
        bool from_above = (less == holds) == (side == 0);
        const Expr **end = from_above ? &interval->high : &interval->low;
        limit = simplify(variation->arena, expr_cast(variation->arena, TYPE_I64, limit));
        *end = *end ? *end : fold_constant(variation->arena, from_above ? OP_SUBTRACT : OP_ADD, limit, strict);
    }
}

/* A key that is tested before it is used, as in `if (bin >= 0 && bin < bins)`. */
static Interval tested_interval(const Variation *variation, const Expr *expr, const Scope *scope, Interval interval)
{
    if ((interval.low && interval.high) || !scalar_is_integer(expr->type.scalar) || expr->type.scalar == TYPE_U64 ||
        expr_uses_any(expr, variation->assigned))
        return interval;
    for (; scope; scope = scope->parent)
        if (scope->condition)
            narrow_by(variation, expr, scope->condition, true, &interval);
    return interval;
}

Interval interval_of(const Variation *variation, const Expr *expr, const Scope *scope)
{
    Arena *arena = variation->arena;
    Scalar scalar = expr->type.scalar;
    Interval interval = {0};
    if (is_parameter(variation, expr) && scalar != TYPE_U64)
        interval.low = interval.high = simplify(arena, expr_cast(arena, TYPE_I64, expr));
    else if (expr->kind == EXPR_VARIABLE)
        interval = variable_interval(variation, expr->symbol, scope);
    else if (expr->kind == EXPR_OPERATION && expr->count)
        interval = operation_interval(variation, expr, scope);

    if (interval.low && expr_nodes(interval.low, LARGEST_BOUND) > LARGEST_BOUND)
        interval.low = NULL;
    if (interval.high && expr_nodes(interval.high, LARGEST_BOUND) > LARGEST_BOUND)
        interval.high = NULL;

    /* An int's range would be true as well, but no array is that long. */
    bool narrow = scalar == TYPE_BOOL || scalar_bytes(scalar) <= 2;
    if (!interval.low && (narrow || scalar == TYPE_U32))
        interval.low = expr_index(arena, scalar_minimum(scalar));
    if (!interval.high && narrow)
        interval.high = expr_index(arena, scalar_maximum(scalar));
    return tested_interval(variation, expr, scope, interval);
}

const Expr *interval_condition(const Variation *variation, const Expr *expr, const Scope *scope, Interval range)
{
    Arena *arena = variation->arena;
    Interval values = interval_of(variation, expr, scope);
    const Expr *always = expr_integer(arena, TYPE_BOOL, 1);
    return both(arena, OP_AND, range.low ? both(arena, OP_GREATER_EQUAL, values.low, range.low) : always,
                range.high ? both(arena, OP_LESS_EQUAL, values.high, range.high) : always);
}
