/* Makes a STMT_FOR of a loop whose condition compares a counter with a bound.
 *
 * The iterator is a TYPE_I64 that never wraps, so the user's counter must not either. A signed one cannot, since that
 * is undefined. An unsigned one that steps by a power of two could only wrap in a loop that never ends, and a 64-bit
 * one that starts low would take centuries to get there. Others need a bound that is known to leave room. */
#include "ast/import/counting.h"

#include "ast/simplify.h"
#include "ast/walk.h"

enum { MAX_WRAPPING_STEP = 1 << 20 };

/* The counter runs from `start` toward `limit`, which it does not reach. */
typedef struct {
    Induction counter;
    bool downward;
    const Expr *start; /* in the counter's type */
    const Expr *limit; /* TYPE_I64 */
    const Expr *guard; /* the loop's condition on entry, where the two ends alone do not say whether it runs */
    bool modular;      /* the ends may lie beyond LONG_MAX, so only their distance counts */
    bool is_ordered;   /* the test is the same as to compare the counter with `limit` as TYPE_I64 */
} Range;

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
    if (expr_is(moving, OP_ADD) && is_invariant(lowering, loop, moving->operands[1]) &&
        (scalar_is_signed(comparison->bound->type.scalar)
             ? scalar_is_signed(moving->type.scalar)
             : moving->type.scalar == TYPE_U64 && is_natural(lowering, moving->operands[1]))) {
        comparison->shift = convert(lowering, TYPE_I64, moving->operands[1]);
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
    if (!expr_is_integer(comparison->shift, 0))
        return counter != TYPE_U64;
    if (bound_leaves_room(comparison, step->integer))
        return false;

    long size = range->downward ? -step->integer : step->integer;
    if (comparison->op == OP_GREATER_EQUAL && expr_is_integer(comparison->bound, 0))
        return true;
    if (comparison->op == OP_NOT_EQUAL && counter == TYPE_U32)
        return comparison->bound->type.scalar != counter ||
               !expr_is_integer(range->downward ? comparison->bound : range->start, 0);
    return counter != TYPE_U64 && (counter != TYPE_U32 || (size & (size - 1)) != 0);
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

static const char *find_range(Lowering *lowering, const Loop *loop, const Expr *test, Range *range)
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

    range->is_ordered =
        op != OP_NOT_EQUAL && !range->guard && (comparison.bound->type.scalar != TYPE_U64 || lowering->sketching);
    range->limit = convert(lowering, TYPE_I64, comparison.bound);
    if (!expr_is_integer(comparison.shift, 0))
        range->limit = combine(lowering, OP_SUBTRACT, range->limit, comparison.shift);
    if (op == OP_LESS_EQUAL || op == OP_GREATER_EQUAL) {
        Scalar scalar = range->modular ? TYPE_U64 : TYPE_I64;
        const Expr *bound = convert(lowering, scalar, range->limit), *one = expr_integer(arena, scalar, 1);
        range->limit =
            convert(lowering, TYPE_I64, combine(lowering, range->downward ? OP_SUBTRACT : OP_ADD, bound, one));
    }
    return NULL;
}

/* `i < a && i < b` runs to the nearer bound. A sketch may also do without a part of the condition. */
static const char *find_joint_range(Lowering *lowering, Loop *loop, const Expr *test, Range *range)
{
    if (!expr_is(test, OP_AND))
        return find_range(lowering, loop, test, range);
    Range second;
    const char *problem = find_joint_range(lowering, loop, test->operands[0], range);
    const char *second_problem = find_range(lowering, loop, test->operands[1], &second);
    if (!problem && !second_problem && range->counter.symbol == second.counter.symbol && range->is_ordered &&
        second.is_ordered && is_harmless(second.limit)) {
        range->limit = combine(lowering, range->downward ? OP_MAX : OP_MIN, range->limit, second.limit);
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

/* A loop without a body, and the counter's value in terms of its iterator. */
typedef struct {
    const Stmt *header;
    const Expr *counter;
} Shape;

static const Expr *modular(Lowering *lowering, Operator op, const Expr *a, const Expr *b)
{
    return convert(lowering, TYPE_I64,
                   combine(lowering, op, convert(lowering, TYPE_U64, a), convert(lowering, TYPE_U64, b)));
}

static Shape shape_loop(Lowering *lowering, const Loop *loop, const Range *range)
{
    Arena *arena = lowering->arena;
    const Variable *origin = origin_of(lowering, range->counter.symbol);
    const Symbol *iterator = symbol_iterator(arena, origin ? origin->name : range->counter.symbol->name);
    const Expr *zero = expr_index(arena, 0), *start = convert(lowering, TYPE_I64, range->start);
    const Expr *step = range->downward ? fold(arena, OP_SUBTRACT, zero, range->counter.step) : range->counter.step;
    const Expr *counter = expr_variable(arena, iterator), *lower = start, *upper = range->limit;

    if (range->downward || range->modular || step->kind != EXPR_CONSTANT) {
        const Expr *high = range->downward ? start : range->limit, *low = range->downward ? range->limit : start;
        lower = zero;
        upper = range->modular ? modular(lowering, OP_SUBTRACT, high, low) : fold(arena, OP_SUBTRACT, high, low);
        if (step->kind != EXPR_CONSTANT) {
            const Expr *divisor = fold_constant(arena, OP_MAX, step, 1);
            upper = fold(arena, OP_DIVIDE, fold_constant(arena, OP_SUBTRACT, fold(arena, OP_ADD, upper, divisor), 1),
                         divisor);
            counter = combine(lowering, OP_MULTIPLY, counter, step);
        }
        Operator op = range->downward ? OP_SUBTRACT : OP_ADD;
        counter = range->modular ? modular(lowering, op, start, counter) : combine(lowering, op, start, counter);
    }
    return (Shape){stmt_for(arena, location_of(lowering, loop->node), iterator, lower, upper,
                            step->kind == EXPR_CONSTANT ? step->integer : 1, stmt_block(arena, (StmtList){0})),
                   counter};
}

bool is_read_later(const Lowering *lowering, const Node *loop, const Symbol *symbol)
{
    const Variable *variable = origin_of(lowering, symbol);
    if (!variable || !variable->declaration || variable->declaration->function != loop->function)
        return true;
    return !node_contains(loop, variable->declaration) && is_live_after((Run){loop, loop}, variable);
}

static void emit_final_value(Lowering *lowering, const Loop *loop, const Induction *induction, const Expr *value)
{
    const Symbol *symbol = induction->symbol;
    if (is_read_later(lowering, loop->node, symbol))
        emit_assign(lowering, loop->node, expr_variable(lowering->arena, symbol),
                    loop->ends_early ? unknown(lowering, symbol->type.scalar, NULL)
                                     : convert(lowering, symbol->type.scalar, value));
}

static const Expr *after_steps(Lowering *lowering, const Expr *start, const Induction *induction, const Expr *steps)
{
    const Expr *distance = fold(lowering->arena, OP_MULTIPLY, steps, induction->step);
    if (start->type.scalar == TYPE_U64)
        return modular(lowering, OP_ADD, start, distance);
    return fold(lowering->arena, OP_ADD, convert(lowering, TYPE_I64, start), distance);
}

/* Whether the body does more with the variable than to step it, as it would with a sum. */
static bool is_used_in_body(const Loop *loop, const Induction *induction)
{
    int statements = 0;
    FOR_EACH (statement, loop->body)
        statements += stmt_uses(*statement, induction->symbol);
    return statements > induction->updates;
}

/* Gives the other inductions closed forms, and emits their final values. */
static void replace_followers(Lowering *lowering, Loop *loop, const Stmt *header, const Expr *trips)
{
    Arena *arena = lowering->arena;
    const Expr *done = fold(arena, OP_SUBTRACT, expr_variable(arena, header->loop.iterator), header->loop.lower);
    done = header->loop.step == 1 ? done : fold_constant(arena, OP_DIVIDE, done, header->loop.step);
    SymbolList assigned = stmt_assigned(arena, stmt_block(arena, loop->body));
    FOR_EACH (symbol, assigned) {
        Induction follower;
        if (!find_induction(lowering, loop, *symbol, &follower) || !is_used_in_body(loop, &follower) ||
            (follower.wraps && (*symbol)->type.scalar != TYPE_U64))
            continue;
        const Expr *start = expr_variable(arena, *symbol);
        replace_induction(lowering, loop, &follower, after_steps(lowering, start, &follower, done), !follower.wraps);
        emit_final_value(lowering, loop, &follower, after_steps(lowering, start, &follower, trips));
    }
}

/* Drops the header's own assignment of the counter, once nothing needs it. */
static void drop_start(Lowering *lowering, const Loop *loop, const Symbol *counter, StmtList replacement)
{
    const Variable *origin = origin_of(lowering, counter);
    StmtList kept = lowering->statements;
    int index = kept.count - 1;
    while (index >= loop->first && !stmt_uses(kept.items[index], counter) &&
           !(kept.items[index]->kind == STMT_DECLARE && kept.items[index]->declare.symbol == counter))
        index--;
    if (index < loop->first || !origin || stmt_uses(stmt_block(lowering->arena, replacement), counter) ||
        is_read_later(lowering, loop->node, counter) ||
        !symbols_contain(stmt_changed(lowering->arena, kept.items[index]), counter) ||
        kept.items[index]->kind == STMT_IF)
        return;
    if (index == kept.count - 1) {
        lowering->statements.count--;
        return;
    }
    lowering->statements = (StmtList){0};
    for (int i = 0; i < kept.count; i++)
        if (i != index)
            emit(lowering, kept.items[i]);
}

const char *emit_counted_loop(Lowering *lowering, Loop loop)
{
    Arena *arena = lowering->arena;
    Range range;
    const char *problem = find_joint_range(lowering, &loop, loop.condition, &range);
    if (problem)
        return problem;

    Shape shape = shape_loop(lowering, &loop, &range);
    const Stmt *header = shape.header;
    symbols_add(arena, &loop.changed, header->loop.iterator);
    SymbolList read = stmt_used(arena, header);
    FOR_EACH (symbol, read)
        if ((*symbol)->rank > 0 && (*symbol)->storage == STORAGE_OUTER)
            PUSH(arena, lowering->bound_arrays, (BoundArray){*symbol, loop.node, lowering->statement});

    /* The counter's final value comes last, since the others may be computed from where it starts. */
    StmtList outer = block_begin(lowering);
    const Expr *trips = fold_constant(arena, OP_MAX, loop_trips(arena, header), 0);
    bool is_plain = !range.downward && !range.modular && expr_is_integer(range.counter.step, 1);
    replace_induction(lowering, &loop, &range.counter, shape.counter, !range.modular);
    replace_followers(lowering, &loop, header, trips);
    emit_final_value(lowering, &loop, &range.counter,
                     is_plain ? combine(lowering, OP_MAX, header->loop.lower, header->loop.upper)
                              : after_steps(lowering, range.start, &range.counter, trips));
    StmtList final_values = block_end(lowering, outer), whole = {0};

    PUSH(arena, whole, loop_with_body(arena, header, stmt_block(arena, loop.body)));
    stmts_splice(arena, &whole, stmt_block(arena, final_values));
    outer = block_begin(lowering);
    emit_if(lowering, loop.node, range.guard ? range.guard : expr_integer(arena, TYPE_BOOL, 1), whole, (StmtList){0});
    whole = block_end(lowering, outer);
    drop_start(lowering, &loop, range.counter.symbol, whole);
    emit_all(lowering, whole);
    lowering->counted_loops++;
    return NULL;
}
