/* Every operation that an expression can apply, with its spelling, in one table.
 *
 * Nothing converts implicitly. Unless an entry says otherwise, the operands and the result have one type. */
#ifndef WHET_AST_OPERATOR_H
#define WHET_AST_OPERATOR_H

#include <stdbool.h>

typedef enum {
    OP_NEGATE,
    OP_COMPLEMENT,
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE, /* C's: integers truncate */
    OP_REMAINDER,
    OP_SHIFT_LEFT, /* the count has the type of the shifted value */
    OP_SHIFT_RIGHT,
    OP_BIT_AND,
    OP_BIT_OR,
    OP_BIT_XOR,
    OP_MIN, /* a < b ? a : b, also for NaN */
    OP_MAX, /* a > b ? a : b */

    /* TYPE_BOOL from scalars, a mask from vectors. */
    OP_LESS,
    OP_LESS_EQUAL,
    OP_GREATER,
    OP_GREATER_EQUAL,
    OP_EQUAL,
    OP_NOT_EQUAL,

    /* On TYPE_BOOL. The second operand is evaluated only where C would. */
    OP_NOT,
    OP_AND,
    OP_OR,

    OP_SELECT,      /* a TYPE_BOOL evaluates one arm; a mask as wide as the arms evaluates both */
    OP_CAST,        /* C's conversion, lane by lane; never to TYPE_BOOL */
    OP_EXACT_CAST,  /* between integers, known to keep the value */
    OP_BROADCAST,   /* a scalar in every lane */
    OP_VECTOR,      /* one scalar operand a lane */
    OP_LANE,        /* a vector variable, and a constant lane number; may be assigned to */
    OP_MASKED,      /* a vector element, and a mask: other lanes are not accessed, and read as 0; may be assigned to */
    OP_THREADS,     /* no operands: how many threads a parallel loop would get here, as TYPE_I64 */
    OP_THREAD,      /* no operands: the number of this thread in its team, from 0, as TYPE_I64 */
    OP_PREFETCH,    /* starts to fetch an element, which need not exist; only as the value of an unused variable */
    OP_UNKNOWN,     /* some value that whet cannot model, computed from the operands; only in a sketch */
    OP_RSQRT,       /* 1 / sqrt(a), to a few ulp */
    OP_MATRIX_STEP, /* only in a kernel: see backends/opencl/matrix_units.h */

    /* In a prelude alone, on TYPE_I64: the functions of backends/embedded/rows.h. */
    OP_ROWS_NEW,
    OP_ROWS_NOTE,
    OP_ROWS_CLOSE,
    OP_ROWS_STRIDE,
    OP_ROWS_BEGIN,
    OP_ROWS_END,
    OP_ROWS_APART,
    OP_ROWS_AVOID,

    /* <math.h>, in the precision of the operands. */
    OP_FABS,
    OP_SQRT,
    OP_CBRT,
    OP_EXP,
    OP_EXP2,
    OP_EXPM1,
    OP_LOG,
    OP_LOG2,
    OP_LOG10,
    OP_LOG1P,
    OP_SIN,
    OP_COS,
    OP_TAN,
    OP_ASIN,
    OP_ACOS,
    OP_ATAN,
    OP_SINH,
    OP_COSH,
    OP_TANH,
    OP_ASINH,
    OP_ACOSH,
    OP_ATANH,
    OP_ERF,
    OP_ERFC,
    OP_FLOOR,
    OP_CEIL,
    OP_TRUNC,
    OP_ROUND,
    OP_RINT,
    OP_POW,
    OP_ATAN2,
    OP_HYPOT,
    OP_FMOD,
    OP_FMIN,
    OP_FMAX,
    OP_COPYSIGN,
    OP_FMA,

    OP_COUNT
} Operator;

typedef enum {
    FORM_PREFIX,
    FORM_INFIX,
    FORM_MATH,    /* a function of <math.h>, whose spelling is its name for double */
    FORM_SPECIAL, /* each has its own syntax */
} OperatorForm;

typedef struct {
    const char *spelling;
    OperatorForm form;
    int arity;      /* -1: any */
    int precedence; /* as in C; higher binds tighter */
    bool inexact;   /* libraries differ in its last bits */
} OperatorInfo;

const OperatorInfo *operator_info(Operator op);
bool operator_is_comparison(Operator op);

/* Finds a FORM_MATH operator by its name for double. */
bool operator_find_math(const char *name, Operator *op);

#endif
