/* whet_match. What is left to match is a stack, so that a failure anywhere can take back the order that an earlier
 * operator's operands were given. */
#include "autotune/specialize/handles.h"

#include <string.h>

typedef struct Goal {
    const whet_pattern *pattern;
    const Expr *expr;
    const struct Goal *next;
} Goal;

typedef struct Capture {
    const whet_expression **slot;
    const Expr *expr;
    const struct Capture *next;
} Capture;

static int arity_of(const whet_pattern *pattern)
{
    int arity = 0;
    while (arity < COUNT_OF(pattern->operands) && pattern->operands[arity])
        arity++;
    return arity;
}

/* A slip in a name would otherwise look like a region that does not match. */
static bool is_valid(whet_variant *variant, const whet_pattern *pattern)
{
    Operator op = OP_COUNT;
    bool valid = !pattern->operation || operator_named(variant, pattern->operation, arity_of(pattern), &op);
    for (int k = 0; k < arity_of(pattern); k++)
        valid = valid && is_valid(variant, pattern->operands[k]);
    return valid;
}

static bool commutes(Operator op)
{
    return op == OP_ADD || op == OP_MULTIPLY || op == OP_BIT_AND || op == OP_BIT_OR || op == OP_BIT_XOR ||
           op == OP_EQUAL || op == OP_NOT_EQUAL;
}

static bool solve(whet_variant *variant, const Goal *goal, const Capture *captures);

static bool solve_operation(whet_variant *variant, const Goal *goal, const Capture *captures)
{
    const Expr *expr = goal->expr;
    if (expr->kind != EXPR_OPERATION || expr->count != arity_of(goal->pattern) ||
        strcmp(operator_name(expr->op), goal->pattern->operation) != 0)
        return false;
    Goal operands[COUNT_OF(goal->pattern->operands)];
    for (int swapped = 0; swapped <= commutes(expr->op); swapped++) {
        const Goal *next = goal->next;
        for (int k = expr->count - 1; k >= 0; k--) {
            operands[k] = (Goal){goal->pattern->operands[k], expr->operands[k ^ swapped], next};
            next = &operands[k];
        }
        if (solve(variant, next, captures))
            return true;
    }
    return false;
}

static bool solve(whet_variant *variant, const Goal *goal, const Capture *captures)
{
    if (!goal) {
        for (; captures; captures = captures->next)
            *captures->slot = expression_handle(variant, captures->expr);
        return true;
    }
    const whet_pattern *pattern = goal->pattern;
    if (pattern->operation)
        return solve_operation(variant, goal, captures);
    if (!pattern->slot)
        return pattern->like && expr_equal(pattern->like->expr, goal->expr) && solve(variant, goal->next, captures);
    for (const Capture *earlier = captures; earlier; earlier = earlier->next)
        if (earlier->slot == pattern->slot && !expr_equal(earlier->expr, goal->expr))
            return false;
    return solve(variant, goal->next, &(Capture){pattern->slot, goal->expr, captures});
}

bool whet_match(const whet_expression *expression, const whet_pattern *pattern)
{
    return expression && pattern && is_valid(expression->variant, pattern) &&
           solve(expression->variant, &(Goal){pattern, expression->expr, NULL}, NULL);
}
