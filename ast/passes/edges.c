/* Tests such as `i > 0` and clamps such as `min(i + 1, n - 1)` come out the same way for all but the first or last few
 * iterations. Those get loops of their own, and the loop between them has nothing to test. */
#include "ast/analysis/interval.h"
#include "ast/passes/magnitude.h"
#include "ast/passes/transform.h"
#include "ast/polynomial.h"
#include "ast/simplify.h"
#include "ast/walk.h"

#include <stdlib.h>

enum { MOST_THRESHOLDS = 8 };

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
    const Region *region =
        is_parameter(&middle->variation, crossing)
            ? assume_moderate(middle->pass, middle->region, middle->loop, expr_binary(arena, op, a, b))
            : NULL;
    if (!region)
        return -1;
    middle->region = region;

    bool early = is_early(middle, crossing), greater = early == (slope->integer > 0);
    bool if_equal = op == OP_EQUAL || op == OP_LESS_EQUAL || op == OP_GREATER_EQUAL;
    bool outcome = op == OP_NOT_EQUAL || (op != OP_EQUAL && greater == (op == OP_GREATER || op == OP_GREATER_EQUAL));
    /* The middle takes in the crossing itself if the test comes out the same there. */
    const Expr *threshold = fold_constant(arena, OP_ADD, crossing, early != (outcome == if_equal));
    ExprList *thresholds = early ? &middle->starts : &middle->ends;
    if (!exprs_contain(*thresholds, threshold))
        PUSH(arena, *thresholds, threshold);
    return outcome;
}

static const Expr *in_middle(Arena *arena, const Expr *expr, void *data)
{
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
