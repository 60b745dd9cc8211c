#include "ast/operator.h"

#include <string.h>

static const OperatorInfo OPERATORS[OP_COUNT] = {
    [OP_NEGATE] = {"-", FORM_PREFIX, 1, 14, false},
    [OP_COMPLEMENT] = {"~", FORM_PREFIX, 1, 14, false},
    [OP_ADD] = {"+", FORM_INFIX, 2, 12, false},
    [OP_SUBTRACT] = {"-", FORM_INFIX, 2, 12, false},
    [OP_MULTIPLY] = {"*", FORM_INFIX, 2, 13, false},
    [OP_DIVIDE] = {"/", FORM_INFIX, 2, 13, false},
    [OP_REMAINDER] = {"%", FORM_INFIX, 2, 13, false},
    [OP_SHIFT_LEFT] = {"<<", FORM_INFIX, 2, 11, false},
    [OP_SHIFT_RIGHT] = {">>", FORM_INFIX, 2, 11, false},
    [OP_BIT_AND] = {"&", FORM_INFIX, 2, 8, false},
    [OP_BIT_OR] = {"|", FORM_INFIX, 2, 6, false},
    [OP_BIT_XOR] = {"^", FORM_INFIX, 2, 7, false},
    [OP_MIN] = {"min", FORM_SPECIAL, 2, 15, false},
    [OP_MAX] = {"max", FORM_SPECIAL, 2, 15, false},
    [OP_LESS] = {"<", FORM_INFIX, 2, 10, false},
    [OP_LESS_EQUAL] = {"<=", FORM_INFIX, 2, 10, false},
    [OP_GREATER] = {">", FORM_INFIX, 2, 10, false},
    [OP_GREATER_EQUAL] = {">=", FORM_INFIX, 2, 10, false},
    [OP_EQUAL] = {"==", FORM_INFIX, 2, 9, false},
    [OP_NOT_EQUAL] = {"!=", FORM_INFIX, 2, 9, false},
    [OP_NOT] = {"!", FORM_PREFIX, 1, 14, false},
    [OP_AND] = {"&&", FORM_INFIX, 2, 5, false},
    [OP_OR] = {"||", FORM_INFIX, 2, 4, false},
    [OP_SELECT] = {"select", FORM_SPECIAL, 3, 3, false},
    [OP_CAST] = {"cast", FORM_SPECIAL, 1, 14, false},
    [OP_EXACT_CAST] = {"cast", FORM_SPECIAL, 1, 14, false},
    [OP_BROADCAST] = {"broadcast", FORM_SPECIAL, 1, 15, false},
    [OP_VECTOR] = {"vector", FORM_SPECIAL, -1, 15, false},
    [OP_LANE] = {"lane", FORM_SPECIAL, 2, 15, false},
    [OP_THREADS] = {"threads", FORM_SPECIAL, 0, 15, false},
    [OP_THREAD] = {"thread", FORM_SPECIAL, 0, 15, false},
    [OP_MASKED] = {"masked", FORM_SPECIAL, 2, 15, false},
    [OP_PREFETCH] = {"prefetch", FORM_SPECIAL, 1, 15, false},
    [OP_UNKNOWN] = {"unknown", FORM_SPECIAL, -1, 15, false},
    [OP_MATRIX_STEP] = {"matrix_step", FORM_SPECIAL, 4, 15, true},
    [OP_RSQRT] = {"rsqrt", FORM_SPECIAL, 1, 15, true},
    [OP_ROWS_NEW] = {"rows_1_new", FORM_SPECIAL, 2, 15, false},
    [OP_ROWS_NOTE] = {"rows_1_note", FORM_SPECIAL, 4, 15, false},
    [OP_ROWS_CLOSE] = {"rows_1_close", FORM_SPECIAL, 3, 15, false},
    [OP_ROWS_STRIDE] = {"rows_1_stride", FORM_SPECIAL, 1, 15, false},
    [OP_ROWS_BEGIN] = {"rows_1_begin", FORM_SPECIAL, 1, 15, false},
    [OP_ROWS_END] = {"rows_1_end", FORM_SPECIAL, 1, 15, false},
    [OP_ROWS_APART] = {"rows_1_apart", FORM_SPECIAL, 2, 15, false},
    [OP_ROWS_AVOID] = {"rows_1_avoid", FORM_SPECIAL, 3, 15, false},
    [OP_FABS] = {"fabs", FORM_MATH, 1, 15, false},
    [OP_SQRT] = {"sqrt", FORM_MATH, 1, 15, false},
    [OP_CBRT] = {"cbrt", FORM_MATH, 1, 15, true},
    [OP_EXP] = {"exp", FORM_MATH, 1, 15, true},
    [OP_EXP2] = {"exp2", FORM_MATH, 1, 15, true},
    [OP_EXPM1] = {"expm1", FORM_MATH, 1, 15, true},
    [OP_LOG] = {"log", FORM_MATH, 1, 15, true},
    [OP_LOG2] = {"log2", FORM_MATH, 1, 15, true},
    [OP_LOG10] = {"log10", FORM_MATH, 1, 15, true},
    [OP_LOG1P] = {"log1p", FORM_MATH, 1, 15, true},
    [OP_SIN] = {"sin", FORM_MATH, 1, 15, true},
    [OP_COS] = {"cos", FORM_MATH, 1, 15, true},
    [OP_TAN] = {"tan", FORM_MATH, 1, 15, true},
    [OP_ASIN] = {"asin", FORM_MATH, 1, 15, true},
    [OP_ACOS] = {"acos", FORM_MATH, 1, 15, true},
    [OP_ATAN] = {"atan", FORM_MATH, 1, 15, true},
    [OP_SINH] = {"sinh", FORM_MATH, 1, 15, true},
    [OP_COSH] = {"cosh", FORM_MATH, 1, 15, true},
    [OP_TANH] = {"tanh", FORM_MATH, 1, 15, true},
    [OP_ASINH] = {"asinh", FORM_MATH, 1, 15, true},
    [OP_ACOSH] = {"acosh", FORM_MATH, 1, 15, true},
    [OP_ATANH] = {"atanh", FORM_MATH, 1, 15, true},
    [OP_ERF] = {"erf", FORM_MATH, 1, 15, true},
    [OP_ERFC] = {"erfc", FORM_MATH, 1, 15, true},
    [OP_FLOOR] = {"floor", FORM_MATH, 1, 15, false},
    [OP_CEIL] = {"ceil", FORM_MATH, 1, 15, false},
    [OP_TRUNC] = {"trunc", FORM_MATH, 1, 15, false},
    [OP_ROUND] = {"round", FORM_MATH, 1, 15, false},
    [OP_RINT] = {"rint", FORM_MATH, 1, 15, false},
    [OP_POW] = {"pow", FORM_MATH, 2, 15, true},
    [OP_ATAN2] = {"atan2", FORM_MATH, 2, 15, true},
    [OP_HYPOT] = {"hypot", FORM_MATH, 2, 15, true},
    [OP_FMOD] = {"fmod", FORM_MATH, 2, 15, false},
    [OP_FMIN] = {"fmin", FORM_MATH, 2, 15, false},
    [OP_FMAX] = {"fmax", FORM_MATH, 2, 15, false},
    [OP_COPYSIGN] = {"copysign", FORM_MATH, 2, 15, false},
    [OP_FMA] = {"fma", FORM_MATH, 3, 15, false},
};

const OperatorInfo *operator_info(Operator op)
{
    return &OPERATORS[op];
}

bool operator_is_comparison(Operator op)
{
    return op >= OP_LESS && op <= OP_NOT_EQUAL;
}

bool operator_find_math(const char *name, Operator *op)
{
    for (Operator candidate = 0; candidate < OP_COUNT; candidate++)
        if (OPERATORS[candidate].form == FORM_MATH && strcmp(OPERATORS[candidate].spelling, name) == 0) {
            *op = candidate;
            return true;
        }
    return false;
}
