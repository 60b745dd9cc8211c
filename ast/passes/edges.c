/* Tests such as `i > 0`, clamps such as `min(i + 1, n - 1)` and wraps such as `(i + 1) % n` come out the same way for
 * all but the first or last few iterations. Those get loops of their own, and the loop between them has nothing to
 * test. */
#include "ast/analysis/interval.h"
#include "ast/passes/magnitude.h"
#include "ast/passes/transform.h"
#include "ast/polynomial.h"
#include "ast/simplify.h"
#include "ast/walk.h"

#include <stdlib.h>

enum { MOST_THRESHOLDS = 8, WIDEST_WINDOW = 32 };

typedef struct {
    Pass *pass;
    const Region *region; /* with what has been assumed so far */
    const Stmt *loop;
    Variation variation;
    ExprList starts, ends; /* the middle lies at or after the former, and before the latter */
} Middle;

/* Whether the place is nearer to the loop's start than to its end. */
static bool is_early(const Middle *middle, const Expr *place)
{
    Arena *arena = middle->pass->arena;
    const Expr *lower = middle->loop->loop.lower, *upper = middle->loop->loop.upper;
    long distance = 0;
    bool at_start = constant_difference(arena, place, lower, &distance);
    if (at_start != constant_difference(arena, upper, place, &distance))
        return at_start;
    return estimate(middle->pass->analyzer, fold(arena, OP_SUBTRACT, place, lower)) <=
           estimate(middle->pass->analyzer, fold(arena, OP_SUBTRACT, upper, place));
}

/* The highest or lowest that a place is while the short loops inside move it, as those over a window do. */
static const Expr *across_windows(const Middle *middle, const Expr *place, bool highest)
{
    Arena *arena = middle->pass->arena;
    StmtList loops = stmt_loops(arena, middle->loop->loop.body);
    FOR_EACH (each, loops) {
        const Stmt *window = *each;
        const Expr *slope = coefficient_of(arena, place, window->loop.iterator);
        if (!slope || slope->kind != EXPR_CONSTANT || !slope->integer ||
            estimate(middle->pass->analyzer, loop_trips(arena, window)) > WIDEST_WINDOW)
            continue;
        const Expr *end = (slope->integer > 0) == highest ? fold_constant(arena, OP_SUBTRACT, window->loop.upper, 1)
                                                          : window->loop.lower;
        place = simplify(arena, expr_replace(arena, place, expr_variable(arena, window->loop.iterator), end));
    }
    return place;
}

/* Of two that are a constant apart, only the stricter counts. */
static void add_threshold(Arena *arena, ExprList *thresholds, Operator stricter, const Expr *threshold)
{
    ExprList kept = {0};
    long distance = 0;
    FOR_EACH (other, *thresholds)
        if (constant_difference(arena, *other, threshold, &distance))
            threshold = fold(arena, stricter, *other, threshold);
        else
            PUSH(arena, kept, *other);
    PUSH(arena, kept, threshold);
    *thresholds = kept;
}

/* Narrows the middle so that `a op b` is the same throughout, and returns that: 0 or 1. Or else -1. */
static int settle(Middle *middle, Operator op, const Expr *a, const Expr *b)
{
    Arena *arena = middle->pass->arena;
    if (a->type.scalar != TYPE_I64 || middle->starts.count + middle->ends.count >= MOST_THRESHOLDS)
        return -1;
    const Expr *difference = fold(arena, OP_SUBTRACT, a, b);
    const Expr *slope = coefficient_of(arena, difference, middle->loop->loop.iterator);
    if (!slope || slope->kind != EXPR_CONSTANT || labs(slope->integer) != 1)
        return -1;
    const Expr *crossing = fold(arena, OP_SUBTRACT, expr_variable(arena, middle->loop->loop.iterator),
                                fold(arena, OP_MULTIPLY, difference, slope));
    const Expr *lowest = across_windows(middle, crossing, false), *highest = across_windows(middle, crossing, true);
    const Region *region =
        is_parameter(&middle->variation, lowest) && is_parameter(&middle->variation, highest)
            ? assume_moderate(middle->pass, middle->region, middle->loop, expr_binary(arena, op, a, b))
            : NULL;
    if (region && !expr_equal(lowest, crossing))
        region = assume_moderate(middle->pass, region, middle->loop, expr_binary(arena, op, lowest, highest));
    if (!region)
        return -1;
    middle->region = region;

    bool early = is_early(middle, lowest), greater = early == (slope->integer > 0);
    bool if_equal = op == OP_EQUAL || op == OP_LESS_EQUAL || op == OP_GREATER_EQUAL;
    bool outcome = op == OP_NOT_EQUAL || (op != OP_EQUAL && greater == (op == OP_GREATER || op == OP_GREATER_EQUAL));
    /* The middle takes in the crossing itself if the test comes out the same there. */
    const Expr *threshold = fold_constant(arena, OP_ADD, early ? highest : lowest, early != (outcome == if_equal));
    add_threshold(arena, early ? &middle->starts : &middle->ends, early ? OP_MAX : OP_MIN, threshold);
    return outcome;
}

/* Where the dividend lies between two multiples of the divisor, which is then positive, a remainder is a difference. */
static const Expr *unwrapped(Middle *middle, const Expr *remainder)
{
    Arena *arena = middle->pass->arena;
    const Stmt *loop = middle->loop;
    const Expr *dividend = remainder->operands[0], *divisor = remainder->operands[1];
    /* A short period is no edge. */
    if (!is_parameter(&middle->variation, divisor) ||
        2 * (double)estimate(middle->pass->analyzer, divisor) <
            (double)estimate(middle->pass->analyzer, loop_trips(arena, loop)))
        return remainder;
    const Expr *floors[] = {expr_index(arena, 0), divisor};
    for (int k = 0; k < COUNT_OF(floors); k++) {
        Middle trial = *middle;
        if (settle(&trial, OP_GREATER_EQUAL, dividend, floors[k]) == 1 &&
            settle(&trial, OP_LESS, dividend, fold(arena, OP_ADD, floors[k], divisor)) == 1) {
            *middle = trial;
            return fold(arena, OP_SUBTRACT, dividend, floors[k]);
        }
    }
    return remainder;
}

static const Expr *in_middle(Arena *arena, const Expr *expr, void *data)
{
    if (expr_is(expr, OP_REMAINDER) && expr->type.scalar == TYPE_I64)
        return unwrapped(data, expr);
    /* One end of a row is often tested on what the test of the other has left. */
    if (expr_is(expr, OP_SELECT) && expr->operands[0]->kind == EXPR_CONSTANT)
        return expr->operands[expr->operands[0]->integer ? 1 : 2];
    bool clamps = expr_is(expr, OP_MIN) || expr_is(expr, OP_MAX);
    if (!clamps && (expr->kind != EXPR_OPERATION || !operator_is_comparison(expr->op)))
        return expr;
    Operator op = !clamps ? expr->op : expr->op == OP_MIN ? OP_LESS : OP_GREATER;
    int outcome = settle(data, op, expr->operands[0], expr->operands[1]);
    return outcome < 0 ? expr : clamps ? expr->operands[!outcome] : expr_integer(arena, TYPE_BOOL, outcome);
}

static const Stmt *edge_loop(Arena *arena, const Stmt *loop, const char *suffix, const Expr *lower, const Expr *upper)
{
    Stmt *edge = stmt_copy(arena, labelled_copy(arena, loop, suffix));
    edge->loop.lower = lower;
    edge->loop.upper = upper;
    return edge;
}

const Region *peel_edges(Pass *pass, const Region *region, const Symbol *iterator)
{
    Arena *arena = pass->arena;
    const Stmt *loop = find_unscheduled_loop(pass, region, iterator);
    if (!loop || !require_full_count(pass, loop))
        return NULL;
    Middle middle = {pass, region, loop, region_variation(arena, &(Region){.body = loop}), {0}, {0}};
    const Stmt *body = stmt_rewrite_exprs(arena, loop->loop.body, in_middle, &middle);
    if (loop->loop.step > 1 || body == loop->loop.body)
        return refuse(pass, loop->location, "cannot peel loop `%s`: it skips iterations, or tests none against a bound",
                      iterator->label);

    const Expr *lower = loop->loop.lower, *upper = loop->loop.upper, *start = lower, *end = upper;
    FOR_EACH (threshold, middle.starts)
        start = fold(arena, OP_MAX, *threshold, start);
    FOR_EACH (threshold, middle.ends)
        end = fold(arena, OP_MIN, *threshold, end);
    StmtList statements = {0};
    if (middle.starts.count)
        PUSH(arena, statements, edge_loop(arena, loop, "head", lower, fold(arena, OP_MIN, start, upper)));
    PUSH(arena, statements, stmt_for(arena, loop->location, iterator, start, end, 1, body));
    if (middle.ends.count)
        PUSH(arena, statements, edge_loop(arena, loop, "tail", fold(arena, OP_MAX, end, start), upper));
    return region_replace(pass, middle.region, loop, simplify_stmt(arena, stmt_block(arena, statements)));
}
