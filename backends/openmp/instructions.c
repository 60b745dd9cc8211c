/* The operations that x86 does on a whole register in an instruction or a few. */
#include "backends/openmp/vectors.h"

#include <string.h>

/* The hardware's estimate and one step of Newton's method. Zero, infinity and denormals upset that, and show in the
 * residual. */
static const char *refined_root(Vectors *vectors, Type type)
{
    Arena *arena = vectors->definitions.arena;
    const char *vector = vector_type(vectors, type);
    const char *test = vector_bytes(type) == 64
                           ? "    __asm__(\"vcmpngtps %2, %1, %%k1; kmovw %%k1, %0\" : \"=r\"(upset) "
                             ": \"v\"(residual), \"v\"(limit) : \"k1\");\n"
                           : "    __asm__(\"vcmpngtps %1, %2, %1; vmovmskps %1, %0\" : \"=r\"(upset), "
                             "\"+x\"(limit) : \"x\"(residual));\n";
    return arena_format(arena,
                        "    %s root, limit = whet_all(%s, -1.0f);\n    int upset;\n"
                        "    __asm__(\"%s %%1, %%0\" : \"=%s\"(root) : \"%s\"(a));\n"
                        "    %s residual = 1.0f - a * root * root;\n%s"
                        "    if (__builtin_expect(upset, 0)) {\n        __asm__(\"vsqrtps %%0, %%0\" : \"+v\"(a));\n   "
                        "     return 1.0f / a;\n    }\n"
                        "    return root + 0.5f * root * residual;\n",
                        vector, vector, vector_bytes(type) == 64 ? "vrsqrt14ps" : "vrsqrtps",
                        vector_bytes(type) == 64 ? "v" : "x", vector_bytes(type) == 64 ? "v" : "x", vector, test);
}

static const char *two_operands(Vectors *vectors, Type type, const char *instruction)
{
    return arena_format(vectors->definitions.arena,
                        "    %s result;\n    __asm__(\"%s %%2, %%1, %%0\" : \"=v\"(result) : \"v\"(a), \"v\"(b));\n",
                        vector_type(vectors, type), instruction);
}

/* gcc makes a comparison and a blend of the portable form, which takes three times as long. */
static const char *integer_body(Vectors *vectors, const Expr *expr)
{
    int bytes = scalar_bytes(expr->type.scalar);
    if ((expr->op != OP_MIN && expr->op != OP_MAX) ||
        !strstr(vectors->device->instructions, bytes == 8 ? "avx512vl" : "avx2"))
        return NULL;
    const char *instruction =
        arena_format(vectors->definitions.arena, "vp%s%c%c", expr->op == OP_MIN ? "min" : "max",
                     scalar_is_signed(expr->type.scalar) ? 's' : 'u', lane_letter(expr->type.scalar));
    return arena_format(vectors->definitions.arena, "%s    return result;\n",
                        two_operands(vectors, expr->type, instruction));
}

typedef enum { DOWNWARDS = 9, UPWARDS, TO_ZERO, AS_SET } Direction;

/* The statement that rounds `a` into a variable. */
static const char *rounding(Vectors *vectors, Type type, Direction direction, const char *into)
{
    bool wide = vector_bytes(type) == 64;
    return arena_format(vectors->definitions.arena, "    __asm__(\"%s%s $%d, %%1, %%0\" : \"=%s\"(%s) : \"%s\"(a));\n",
                        wide ? "vrndscale" : "vround", type.scalar == TYPE_F32 ? "ps" : "pd", direction,
                        wide ? "v" : "x", into, wide ? "v" : "x");
}

static bool is_nonzero(const Expr *vector)
{
    return expr_is(vector, OP_BROADCAST) && vector->operands[0]->kind == EXPR_CONSTANT &&
           vector->operands[0]->real != 0;
}

static const char *float_body(Vectors *vectors, const Expr *expr)
{
    Arena *arena = vectors->definitions.arena;
    Operator op = expr->op;
    const char *vector = vector_type(vectors, expr->type), *packed = expr->type.scalar == TYPE_F32 ? "ps" : "pd";
    const char *mask = vector_type(vectors, (Type){scalar_mask(expr->type.scalar), expr->type.lanes}),
               *magnitude = expr->type.scalar == TYPE_F32 ? "(int)(~0ul >> 33)" : "(long)(~0ul >> 1)";
    const char *extremum = two_operands(
        vectors, expr->type, arena_format(arena, "v%s%s", op == OP_MIN || op == OP_FMIN ? "min" : "max", packed));
    switch (op) {
    case OP_SQRT:
        return arena_format(arena, "    __asm__(\"vsqrt%s %%0, %%0\" : \"+v\"(a));\n    return a;\n", packed);
    case OP_FLOOR:
    case OP_CEIL:
    case OP_TRUNC:
    case OP_RINT: {
        Direction direction = op == OP_FLOOR ? DOWNWARDS : op == OP_CEIL ? UPWARDS : op == OP_TRUNC ? TO_ZERO : AS_SET;
        return arena_format(arena, "%s    return a;\n", rounding(vectors, expr->type, direction, "a"));
    }
    case OP_ROUND: /* Each step is exact, so the rounding mode has no say. No product may fuse with the difference. */
        return arena_format(arena,
                            "    %1$s whole;\n    __asm__(\"\" : \"+v\"(a));\n%2$s    %3$s sign = (%3$s)a & ~%4$s;\n"
                            "    %1$s rest = (%1$s)((%3$s)(a - whole) & %4$s), one = whet_all(%1$s, 1);\n"
                            "    return whet_select(rest + rest >= one, whole + (%1$s)((%3$s)one | sign), whole);\n",
                            vector, rounding(vectors, expr->type, TO_ZERO, "whole"), mask, magnitude);
    case OP_FABS:
        return arena_format(arena, "    return (%s)((%s)a & %s);\n", vector, mask, magnitude);
    case OP_COPYSIGN:
        return arena_format(arena, "    return (%s)(((%s)a & %s) | ((%s)b & ~%s));\n", vector, mask, magnitude, mask,
                            magnitude);
    case OP_FMA:
        return arena_format(
            arena, "    __asm__(\"vfmadd231%s %%2, %%1, %%0\" : \"+v\"(c) : \"v\"(a), \"v\"(b));\n    return c;\n",
            packed);
    case OP_MIN:
    case OP_MAX:
        return arena_format(arena, "%s    return result;\n", extremum);
    case OP_FMIN:
    case OP_FMAX: /* which of 0 and -0 they give is the library's business */
        return vectors->exact && !is_nonzero(expr->operands[0]) && !is_nonzero(expr->operands[1])
                   ? NULL
                   : arena_format(arena, "%s    return whet_select(b == b, result, a);\n", extremum);
    case OP_RSQRT:
        return refined_root(vectors, expr->type);
    default:
        return NULL;
    }
}

const char *vector_instructions(Vectors *vectors, const Expr *expr)
{
    return scalar_is_float(expr->type.scalar) ? float_body(vectors, expr) : integer_body(vectors, expr);
}
