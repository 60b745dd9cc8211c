/* Finds the range of a loop whose condition compares a counter with a bound.
 *
 * The iterator is a TYPE_I64 that never wraps, so the user's counter must not either. A signed one cannot, since that
 * is undefined. An unsigned one that steps by a power of two could only wrap in a loop that never ends, and a 64-bit
 * one that starts low would take centuries to get there. Others need a bound that is known to leave room. */
#include "ast/import/counting.h"

#include "ast/walk.h"

enum { MAX_WRAPPING_STEP = 1 << 20 };

/* counter + shift `op` bound */
typedef struct {
    Operator op;
    const Expr *counter, *shift, *bound;
} Comparison;

static bool holds_all_of(Scalar wide, Scalar narrow)
{
    return scalar_is_integer(wide) && scalar_is_integer(narrow) && (narrow != TYPE_U64 || wide == TYPE_U64) &&
           scalar_minimum(wide) <= scalar_minimum(narrow) && scalar_maximum(wide) >= scalar_maximum(narrow);
}

static const Expr *without_widening(const Expr *expr)
{
    while (expr_is(expr, OP_CAST) && holds_all_of(expr->type.scalar, expr->operands[0]->type.scalar))
        expr = expr->operands[0];
    return expr;
}

static Operator mirrored(Operator op)
{
    if (op == OP_LESS || op == OP_GREATER)
        return op == OP_LESS ? OP_GREATER : OP_LESS;
    if (op == OP_LESS_EQUAL || op == OP_GREATER_EQUAL)
        return op == OP_LESS_EQUAL ? OP_GREATER_EQUAL : OP_LESS_EQUAL;
    return op;
}

static bool is_shifted_counter(Lowering *lowering, const Loop *loop, const Expr *sum, Scalar compared)
{
    Scalar scalar = sum->type.scalar;
    if ((!expr_is(sum, OP_ADD) && !expr_is(sum, OP_SUBTRACT)) || !is_invariant(lowering, loop, sum->operands[1]))
        return false;
    if (scalar_is_signed(compared))
        return scalar_is_signed(scalar);
    return expr_is(sum, OP_ADD) && scalar == compared && is_natural(lowering, sum->operands[1]);
}

static bool read_comparison(Lowering *lowering, const Loop *loop, const Expr *test, Comparison *comparison)
{
    if (test->kind != EXPR_OPERATION || !operator_is_comparison(test->op) || test->op == OP_EQUAL ||
        !scalar_is_integer(test->operands[0]->type.scalar))
        return false;
    int side = is_invariant(lowering, loop, test->operands[1]) ? 0 : 1;
    *comparison = (Comparison){side == 0 ? test->op : mirrored(test->op), test->operands[side],
                               expr_index(lowering->arena, 0), test->operands[1 - side]};

    const Expr *moving = comparison->counter;
    if (expr_is(moving, OP_CAST) && scalar_bytes(moving->type.scalar) >= scalar_bytes(moving->operands[0]->type.scalar))
        moving = moving->operands[0];
    if (is_shifted_counter(lowering, loop, moving, comparison->bound->type.scalar)) {
        comparison->shift = convert(lowering, TYPE_I64, moving->operands[1]);
        if (expr_is(moving, OP_SUBTRACT))
            comparison->shift = combine(lowering, OP_SUBTRACT, expr_index(lowering->arena, 0), comparison->shift);
        moving = moving->operands[0];
    }
    comparison->counter = moving;
    return moving->kind == EXPR_VARIABLE && is_invariant(lowering, loop, comparison->bound);
}

/* Whether the step past the bound still fits the counter. */
static bool bound_leaves_room(const Comparison *comparison, long step)
{
    Scalar counter = comparison->counter->type.scalar;
    const Expr *bound = without_widening(comparison->bound);
    bool is_constant = bound->kind == EXPR_CONSTANT,
         is_strict = comparison->op == OP_LESS || comparison->op == OP_GREATER;
    if (comparison->op == OP_NOT_EQUAL || (bound->type.scalar == TYPE_U64 && (!is_constant || bound->integer < 0)))
        return false;
    if (step > 0)
        return (is_constant ? bound->integer : scalar_maximum(bound->type.scalar)) <=
               scalar_maximum(counter) - step + is_strict;
    return (is_constant ? bound->integer : scalar_minimum(bound->type.scalar)) >=
           scalar_minimum(counter) - step - is_strict;
}

static bool can_wrap(const Comparison *comparison, const Range *range)
{
    Scalar counter = comparison->counter->type.scalar;
    const Expr *step = range->counter.step;
    if (!range->counter.wraps)
        return false;
    if (step->kind != EXPR_CONSTANT || step->integer > MAX_WRAPPING_STEP || step->integer < -MAX_WRAPPING_STEP)
        return true;

    /* A shifted counter is a counter in its own right, if it is known not to have wrapped at the start. */
    long size = range->downward ? -step->integer : step->integer;
    bool is_power_of_two = (size & (size - 1)) == 0;
    if (!expr_is_integer(comparison->shift, 0))
        return counter != TYPE_U64 &&
               (counter != TYPE_U32 || !is_power_of_two || range->downward || comparison->op == OP_NOT_EQUAL ||
                range->start->kind != EXPR_CONSTANT || comparison->shift->kind != EXPR_CONSTANT ||
                range->start->integer + comparison->shift->integer > scalar_maximum(TYPE_U32));
    if (bound_leaves_room(comparison, step->integer))
        return false;

    if (comparison->op == OP_GREATER_EQUAL && expr_is_integer(comparison->bound, 0))
        return true;
    if (comparison->op == OP_NOT_EQUAL && counter == TYPE_U32)
        return comparison->bound->type.scalar != counter ||
               !expr_is_integer(range->downward ? comparison->bound : range->start, 0);
    return counter != TYPE_U64 && (counter != TYPE_U32 || !is_power_of_two);
}

/* C compares in an unsigned type, where a negative counter is large and a large bound is negative as TYPE_I64. */
static const char *allow_for_unsigned(Lowering *lowering, const Expr *test, Comparison *comparison, Range *range)
{
    Scalar counter = comparison->counter->type.scalar, compared = comparison->bound->type.scalar;
    bool is_mixed = !holds_all_of(compared, counter), is_shifted = !expr_is_integer(comparison->shift, 0);
    if (is_mixed && (range->downward || range->counter.wraps))
        return "its signed counter is compared as unsigned";
    if ((!is_mixed && compared != TYPE_U64) ||
        is_natural(lowering, range->downward ? comparison->bound : range->start)) {
        bool shift_can_wrap = is_shifted && range->downward && compared == TYPE_U64;
        return shift_can_wrap ? "its counter may wrap around" : NULL;
    }
    if (is_shifted)
        return "its counter may wrap around";

    range->guard = expr_replace(lowering->arena, test, comparison->counter, range->start);
    range->modular = counter == TYPE_U64;
    if (is_mixed && compared == TYPE_U32)
        comparison->bound = convert(lowering, TYPE_I32, comparison->bound);
    return NULL;
}

static const char *range_of_comparison(Lowering *lowering, const Loop *loop, const Expr *test, Range *range)
{
    Arena *arena = lowering->arena;
    Comparison comparison;
    *range = (Range){0};
    if (!read_comparison(lowering, loop, test, &comparison))
        return "its condition does not compare a counter with a bound that stays the same";
    if (!find_induction(lowering, loop, comparison.counter->symbol, &range->counter))
        return arena_format(arena, "`%s` does not move by the same step in each iteration",
                            comparison.counter->symbol->name);

    /* A step that is not constant has the sign that lets the loop end. */
    const Expr *step = range->counter.step;
    Operator op = comparison.op;
    bool is_constant = step->kind == EXPR_CONSTANT, is_unit = expr_is_integer(step, 1) || expr_is_integer(step, -1);
    range->downward =
        op == OP_NOT_EQUAL ? is_constant && step->integer < 0 : op == OP_GREATER || op == OP_GREATER_EQUAL;
    if (is_constant &&
        (range->downward ? step->integer >= 0 || step->integer < -scalar_maximum(TYPE_I64) : step->integer <= 0))
        return "its counter does not move toward its bound";
    if (op == OP_NOT_EQUAL && !is_unit && (!is_constant || range->counter.wraps))
        return "its counter may step over its bound";

    range->start = starting_value(lowering, loop, comparison.counter->symbol);
    if (!lowering->sketching) {
        const char *problem = allow_for_unsigned(lowering, test, &comparison, range);
        if (problem || can_wrap(&comparison, range))
            return problem ? problem : "its counter may wrap around";
    }

    range->order = comparison.bound->type.scalar == TYPE_U64 && !lowering->sketching ? TYPE_U64 : TYPE_I64;
    range->is_ordered = op != OP_NOT_EQUAL && (!range->guard || range->modular) &&
                        (range->order == TYPE_I64 || (op == OP_LESS && expr_is_integer(comparison.shift, 0)));
    range->limit = convert(lowering, TYPE_I64, comparison.bound);
    if (!expr_is_integer(comparison.shift, 0))
        range->limit = combine(lowering, OP_SUBTRACT, range->limit, comparison.shift);
    if (op == OP_LESS_EQUAL || op == OP_GREATER_EQUAL)
        range->limit = combine_as(lowering, range->modular ? TYPE_U64 : TYPE_I64,
                                  range->downward ? OP_SUBTRACT : OP_ADD, range->limit, expr_index(arena, 1));
    return NULL;
}

/* `i < a && i < b` runs to the nearer bound. A sketch may also do without a part of the condition. */
const char *find_range(Lowering *lowering, Loop *loop, const Expr *test, Range *range)
{
    if (!expr_is(test, OP_AND))
        return range_of_comparison(lowering, loop, test, range);
    Range second;
    const char *problem = find_range(lowering, loop, test->operands[0], range);
    const char *second_problem = range_of_comparison(lowering, loop, test->operands[1], &second);
    if (!problem && !second_problem && range->counter.symbol == second.counter.symbol && range->is_ordered &&
        second.is_ordered && range->order == second.order && is_harmless(second.limit)) {
        range->limit =
            combine_as(lowering, range->order, range->downward ? OP_MAX : OP_MIN, range->limit, second.limit);
        if (second.guard)
            range->guard = range->guard ? combine(lowering, OP_AND, range->guard, second.guard) : second.guard;
        return NULL;
    }
    if (!lowering->sketching || (problem && second_problem))
        return "it has a second condition to end on";

    if (problem)
        *range = second;
    StmtList body = {0};
    PUSH(lowering->arena, body,
         stmt_if(lowering->arena, location_of(lowering, loop->node), test->operands[problem ? 0 : 1],
                 stmt_block(lowering->arena, body), NULL));
    stmts_splice(lowering->arena, &body, stmt_block(lowering->arena, loop->body));
    loop->body = body;
    loop->ends_early = true;
    return NULL;
}
