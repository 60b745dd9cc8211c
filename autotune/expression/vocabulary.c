#include "autotune/expression/vocabulary.h"

#include "ast/arena.h"

#include <string.h>

#define REAL(value) "_Generic(" value ", float: 0.f, long double: 0.L, default: 0.)"
#define WIDE "($e) + (int64_t)0"

/* A comparison with NaN is false, so the extremes pass over it. So do fmin() and fmax(), but they stay
 * scalar calls wherever the original's bits must be kept. */
static const Builtin BUILTINS[] = {
    {"abs", 1, "+($1)", .on_doubles = "fabs", .on_integers = "a < 0 ? -a : a"},
    {"min", 2, "($1) + ($2)", .on_reals = "b < a || a != a ? b : a", .on_integers = "b < a ? b : a"},
    {"max", 2, "($1) + ($2)", .on_reals = "b > a || a != a ? b : a", .on_integers = "b > a ? b : a"},
    {"sum", 1, WIDE, .reduction = {"$1", TOTAL_WIDE, false, "0", "$t += $e;", "$t"}},
    {"prod", 1, WIDE, .reduction = {"$1", TOTAL_WIDE, false, "1", "$t *= $e;", "$t"}},
    {"dot", 2, WIDE, .reduction = {"(int64_t)1 * ($1) * ($2)", TOTAL_WIDE, false, "0", "$t += $e;", "$t"}},
    {"mean", 1, REAL("$e"), .reduction = {"$1", TOTAL_REAL, false, "0", "$t += $e;", "$t / n"}},
    {"norm", 1, REAL("$e"), .reduction = {"$1", TOTAL_REAL, false, "0", "$t += ($T)$e * $e;", "$r($t)"}},
    {"min", 1, "$e", .reduction = {"$1", TOTAL_ELEMENT, false, "$h", "$t = $e < $t ? $e : $t;", "$t"}},
    {"max", 1, "$e", .reduction = {"$1", TOTAL_ELEMENT, false, "$l", "$t = $e > $t ? $e : $t;", "$t"}},
    {"argmin", 1, "n",
     .reduction = {"$1", TOTAL_ELEMENT, true, "$h", "if ($e < $t) {\n    $t = $e;\n    $p = i;\n}", "$p"}},
    {"argmax", 1, "n",
     .reduction = {"$1", TOTAL_ELEMENT, true, "$l", "if ($e > $t) {\n    $t = $e;\n    $p = i;\n}", "$p"}},
    {"count", 1, "n", .reduction = {"$1", TOTAL_COUNT, false, "0", "$t += $e != 0;", "$t"}},
    {"any", 1, "(bool)0", .reduction = {"$1", TOTAL_COUNT, false, "0", "$t += $e != 0;", "$t > 0"}},
    {"all", 1, "(bool)0", .reduction = {"$1", TOTAL_COUNT, false, "0", "$t += $e == 0;", "$t == 0"}},
};

/* Those of <math.h> that take and give nothing but reals, by their arity. */
static const struct {
    const char *names, *type;
} MATH[MOST_ARGUMENTS] = {
    {"acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp2 expm1 fabs floor lgamma log log10 log1p "
     "log2 logb nearbyint rint round sin sinh sqrt tan tanh tgamma trunc",
     REAL("($1)")},
    {"atan2 copysign fdim fmax fmin fmod hypot nextafter pow remainder", REAL("($1) + ($2)")},
    {"fma", REAL("($1) + ($2) + ($3)")},
};

static const char WORDS_OF_C[] =
    "auto bool break case char const continue default do double else enum extern false float for goto if inline int "
    "long register restrict return short signed sizeof static struct switch true typedef typeof union unsigned void "
    "volatile while asm _Bool int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t INFINITY NAN HUGE_VAL "
    "HUGE_VALF M_E "
    "M_LOG2E M_LOG10E M_LN2 M_LN10 M_PI M_PI_2 M_PI_4 M_1_PI M_2_PI M_2_SQRTPI M_SQRT2 M_SQRT1_2 FLT_MIN FLT_MAX "
    "FLT_EPSILON DBL_MIN DBL_MAX DBL_EPSILON INT8_MIN INT8_MAX INT16_MIN INT16_MAX INT32_MIN INT32_MAX INT64_MIN "
    "INT64_MAX UINT8_MAX UINT16_MAX UINT32_MAX UINT64_MAX SIZE_MAX";

static const struct {
    const char *spelling, *other_names;
    size_t bytes;
} TYPES[] = {[WHET_BOOL] = {"bool", "_Bool", 1},
             [WHET_INT8] = {"int8_t", "int8", 1},
             [WHET_UINT8] = {"uint8_t", "uint8", 1},
             [WHET_INT16] = {"int16_t", "int16 short", 2},
             [WHET_UINT16] = {"uint16_t", "uint16", 2},
             [WHET_INT32] = {"int32_t", "int32 int", 4},
             [WHET_UINT32] = {"uint32_t", "uint32 unsigned", 4},
             [WHET_INT64] = {"int64_t", "int64 long", 8},
             [WHET_UINT64] = {"uint64_t", "uint64 size_t", 8},
             [WHET_FLOAT] = {"float", "float32", 4},
             [WHET_DOUBLE] = {"double", "float64", 8},
             [WHET_LONG_DOUBLE] = {"long double", "", sizeof(long double)}};

static bool is_listed(const char *list, const char *word, size_t length)
{
    for (const char *at = list; *(at += strspn(at, " ")); at += strcspn(at, " "))
        if (strcspn(at, " ") == length && !strncmp(at, word, length))
            return true;
    return false;
}

bool builtin_find(const char *name, int arity, Builtin *builtin)
{
    for (const Builtin *each = BUILTINS; each < BUILTINS + COUNT_OF(BUILTINS); each++)
        if (!strcmp(name, each->name) && (arity < 0 || arity == each->arity)) {
            *builtin = *each;
            return true;
        }
    for (int count = 1; count <= MOST_ARGUMENTS; count++)
        if ((arity < 0 || arity == count) && is_listed(MATH[count - 1].names, name, strlen(name))) {
            *builtin = (Builtin){name, count, MATH[count - 1].type, .on_doubles = name};
            return true;
        }
    return false;
}

bool is_left_to_c(const char *word)
{
    return is_listed(WORDS_OF_C, word, strlen(word));
}

bool is_function_of_c(const char *word)
{
    size_t stem = strlen(word) - 1;
    bool is_function = is_listed("isnan isinf isfinite signbit lrint lrintf lround lroundf", word, stem + 1);
    for (int index = 0; index < MOST_ARGUMENTS && (word[stem] == 'f' || word[stem] == 'l'); index++)
        is_function |= is_listed(MATH[index].names, word, stem);
    return is_function;
}

const char *c_type(whet_type type)
{
    return (unsigned)type < COUNT_OF(TYPES) ? TYPES[type].spelling : NULL;
}

size_t c_type_bytes(whet_type type)
{
    return TYPES[type].bytes;
}

whet_type type_called(const char *word)
{
    for (whet_type type = WHET_BOOL; type <= WHET_LONG_DOUBLE; type++)
        if (!strcmp(word, TYPES[type].spelling) || is_listed(TYPES[type].other_names, word, strlen(word)))
            return type;
    return WHET_OTHER;
}
