#include "ast/analysis/small_integers.h"

#include "ast/walk.h"

/* Past this, the analysis has failed. So no product of two bounds overflows. */
enum { LARGEST = 1 << 16, SHORT_BITS = 16 };

typedef struct {
    long low, high;
} Range;

/* A variable's range only grows, so it holds on every path up to the statement in hand. */
typedef struct {
    const Symbol *symbol;
    Range range;
} Variable;

typedef struct {
    Arena *arena;
    LIST(Variable) variables;
    Range all;
    bool failed;
    bool scales; /* it multiplies, divides or shifts, for which processors have no vectors of bytes */
} Survey;

static Range hull(Range a, Range b)
{
    return (Range){a.low < b.low ? a.low : b.low, a.high > b.high ? a.high : b.high};
}

static Range between(long a, long b)
{
    return hull((Range){a, a}, (Range){b, b});
}

static Range unknown(Survey *survey)
{
    survey->failed = true;
    return (Range){0};
}

static bool is_followed(Scalar scalar)
{
    return scalar == TYPE_BOOL || scalar == TYPE_I32 || scalar_bytes(scalar) <= 2;
}

static Variable *variable_of(const Survey *survey, const Symbol *symbol)
{
    FOR_EACH (variable, survey->variables)
        if (variable->symbol == symbol)
            return variable;
    return NULL;
}

static Range scaled_range(Survey *survey, Operator op, Range a, Range b)
{
    survey->scales = true;
    if (op == OP_MULTIPLY)
        return hull(between(a.low * b.low, a.low * b.high), between(a.high * b.low, a.high * b.high));
    bool shifts = op == OP_SHIFT_LEFT || op == OP_SHIFT_RIGHT;
    if (b.low != b.high || (shifts ? b.low < 0 || b.low >= SHORT_BITS : b.low < 1))
        return unknown(survey);
    if (op == OP_DIVIDE)
        return (Range){a.low / b.low, a.high / b.low};
    if (op == OP_REMAINDER)
        return (Range){a.low < 0 ? 1 - b.low : 0, b.low - 1};
    if (op == OP_SHIFT_RIGHT)
        return (Range){a.low >> b.low, a.high >> b.low};
    return a.low < 0 ? unknown(survey) : (Range){a.low << b.low, a.high << b.low};
}

static Range bitwise_range(Survey *survey, Range both)
{
    long ones = 0;
    while (ones < both.high)
        ones = 2 * ones + 1;
    return both.low < 0 ? unknown(survey) : (Range){0, ones};
}

static Range operation_range(Survey *survey, Operator op, const Range *operands)
{
    Range a = operands[0], b = operands[1], both = hull(a, b);
    switch (op) {
    case OP_CAST:
    case OP_EXACT_CAST:
        return a;
    case OP_NEGATE:
        return (Range){-a.high, -a.low};
    case OP_ADD:
        return (Range){a.low + b.low, a.high + b.high};
    case OP_SUBTRACT:
        return (Range){a.low - b.high, a.high - b.low};
    case OP_MULTIPLY:
    case OP_DIVIDE:
    case OP_REMAINDER:
    case OP_SHIFT_LEFT:
    case OP_SHIFT_RIGHT:
        return scaled_range(survey, op, a, b);
    case OP_BIT_AND:
    case OP_BIT_OR:
    case OP_BIT_XOR:
        return bitwise_range(survey, both);
    case OP_MIN:
        return (Range){both.low, a.high < b.high ? a.high : b.high};
    case OP_MAX:
        return (Range){a.low > b.low ? a.low : b.low, both.high};
    case OP_SELECT:
        return hull(b, operands[2]);
    default:
        return unknown(survey);
    }
}

static Range range_of(Survey *survey, const Expr *expr)
{
    Scalar scalar = expr->type.scalar;
    Range operands[3] = {0};
    if (survey->failed || expr->type.lanes > 1 || !is_followed(scalar) ||
        (expr->kind == EXPR_OPERATION && expr->count > COUNT_OF(operands)))
        return unknown(survey);
    for (int k = 0; expr->kind == EXPR_OPERATION && k < expr->count; k++)
        operands[k] = range_of(survey, expr->operands[k]);
    if (scalar != TYPE_I32)
        return scalar == TYPE_BOOL ? (Range){0, 1} : (Range){scalar_minimum(scalar), scalar_maximum(scalar)};

    const Variable *variable = expr->kind == EXPR_VARIABLE ? variable_of(survey, expr->symbol) : NULL;
    Range range = expr->kind == EXPR_CONSTANT    ? (Range){expr->integer, expr->integer}
                  : expr->kind == EXPR_OPERATION ? operation_range(survey, expr->op, operands)
                  : variable                     ? variable->range
                                                 : unknown(survey);
    survey->all = hull(survey->all, range);
    return range.low < -LARGEST || range.high > LARGEST ? unknown(survey) : range;
}

static bool follow_statement(const Stmt *stmt, void *data)
{
    Survey *survey = data;
    if (stmt->kind == STMT_DECLARE) {
        const Symbol *symbol = stmt->declare.symbol;
        Range range = stmt->declare.value ? range_of(survey, stmt->declare.value) : (Range){0};
        survey->failed |= symbol->rank || !is_followed(symbol->type.scalar);
        PUSH(survey->arena, survey->variables, (Variable){symbol, range});
    } else if (stmt->kind == STMT_ASSIGN) {
        const Expr *target = stmt->assign.target;
        Range range = range_of(survey, stmt->assign.value);
        Variable *variable = target->kind == EXPR_VARIABLE ? variable_of(survey, target->symbol) : NULL;
        if (variable)
            variable->range = hull(variable->range, range);
        else
            survey->failed |= target->kind != EXPR_ELEMENT || target->type.scalar == TYPE_I32;
    } else if (stmt->kind == STMT_IF) {
        range_of(survey, stmt->branch.condition);
    } else {
        survey->failed |= stmt->kind != STMT_BLOCK;
    }
    return !survey->failed;
}

Scalar narrowest_int(Arena *arena, const Stmt *loop)
{
    static const Scalar NARROW[] = {TYPE_U8, TYPE_I8, TYPE_I16, TYPE_U16};
    Survey survey = {.arena = arena};
    stmt_visit(loop->loop.body, follow_statement, &survey);
    for (int k = 0; k < COUNT_OF(NARROW) && !survey.failed; k++)
        if (survey.all.low >= scalar_minimum(NARROW[k]) && survey.all.high <= scalar_maximum(NARROW[k]) &&
            (scalar_bytes(NARROW[k]) > 1 || !survey.scales))
            return NARROW[k];
    return TYPE_I32;
}
