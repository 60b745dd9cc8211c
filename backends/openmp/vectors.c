#include "backends/openmp/vectors.h"

#include "backends/region_function.h"

#include <string.h>

bool vector_claim(Vectors *vectors, const char *name)
{
    FOR_EACH (known, vectors->defined)
        if (strcmp(*known, name) == 0)
            return false;
    PUSH(vectors->definitions.arena, vectors->defined, name);
    return true;
}

int vector_bytes(Type type)
{
    return scalar_bytes(type.scalar) * type.lanes;
}

char lane_letter(Scalar integer)
{
    return "bwdq"[__builtin_ctz((unsigned)scalar_bytes(integer))];
}

const char *vector_type(Vectors *vectors, Type type)
{
    const char *name =
        arena_format(vectors->definitions.arena, "whet_%s%d", scalar_short_name(type.scalar), type.lanes);
    if (vector_claim(vectors, name))
        text_add(&vectors->definitions, "typedef %s %s __attribute__((vector_size(%d), aligned(%d)));\n",
                 scalar_name(type.scalar), name, vector_bytes(type), scalar_bytes(type.scalar));
    return name;
}

bool vector_is_register(const Vectors *vectors, Type type)
{
    return *vectors->device->instructions && vector_bytes(type) >= 16 &&
           vector_bytes(type) <= vectors->device->vector_bytes;
}

const char *vector_helper(const Vectors *vectors, const char *action, Type type)
{
    return arena_format(vectors->definitions.arena, "%s_%s_%s%d", vectors->prefix, action,
                        scalar_short_name(type.scalar), type.lanes);
}

const char *vector_stream(Vectors *vectors, Type type)
{
    if (!vector_is_register(vectors, type))
        return NULL;
    const char *name = vector_helper(vectors, "stream", type), *vector = vector_type(vectors, type);
    if (vector_claim(vectors, name))
        text_add(&vectors->definitions,
                 "\n%sstatic inline void %s(%s *to, %s a)\n{\n#ifdef __x86_64__\n"
                 "    if (__builtin_expect((unsigned long)to %% sizeof a == 0, 1))\n"
                 "        __asm__(\"vmovntps %%1, %%0\" : \"=m\"(whet_at(%s, to)) : \"v\"(a));\n    else\n#endif\n"
                 "        whet_at(%s, to) = a;\n}\n",
                 vectors->target, name, scalar_name(type.scalar), vector, vector, vector);
    return name;
}

/* The form that works on any machine and for any width. */
static const char *portable_call(Vectors *vectors, const Expr *expr, const char *const *operands)
{
    Arena *arena = vectors->definitions.arena;
    if (expr->op == OP_MIN || expr->op == OP_MAX)
        return arena_format(arena, "whet_pick(%s, %s, %s)", expr->op == OP_MIN ? "<" : ">", operands[0], operands[1]);
    static const char *const LANES[] = {"", "whet_x", "whet_x, whet_y", "whet_x, whet_y, whet_z"};
    const char *unused = arena_format(arena, "(%s){0}", vector_type(vectors, expr->type));
    return arena_format(arena, "whet_each(%s, %s, %s, %s)", host_call(arena, expr, LANES[expr->count]), operands[0],
                        expr->count > 1 ? operands[1] : unused, expr->count > 2 ? operands[2] : unused);
}

/* The glibc 2.x that first had the function for vectors; 0 if none has. */
static int vector_libm_version(Operator op)
{
    if (op == OP_EXP || op == OP_LOG || op == OP_POW || op == OP_SIN || op == OP_COS)
        return 22;
    return operator_info(op)->inexact && operator_info(op)->form == FORM_MATH ? 35 : 0;
}

static const char *libm_body(Vectors *vectors, const Expr *expr, const char *name)
{
    Arena *arena = vectors->definitions.arena;
    const char *vector = vector_type(vectors, expr->type);
    int bytes = vector_bytes(expr->type);
    bool binary = expr->count == 2;
    text_add(&vectors->definitions,
             "\n%s%s %s_libm(%s%s%s) __asm__(\"_ZGV%cN%d%s_%s%s\") __attribute__((const, nothrow));", vectors->target,
             vector, name, vector, binary ? ", " : "", binary ? vector : "",
             bytes == 16   ? 'b'
             : bytes == 32 ? 'd'
                           : 'e',
             expr->type.lanes, binary ? "vv" : "v", operator_info(expr->op)->spelling,
             expr->type.scalar == TYPE_F32 ? "f" : "");
    return arena_format(arena, "    return %s_libm(%s);\n", name, binary ? "a, b" : "a");
}

/* Defines a function for the operation if the machine has something better than the portable form; else NULL. */
static const char *native_function(Vectors *vectors, const Expr *expr)
{
    Arena *arena = vectors->definitions.arena;
    if (!vector_is_register(vectors, expr->type))
        return NULL;
    int version = vectors->exact ? 0 : vector_libm_version(expr->op);
    const char *body = vector_instructions(vectors, expr),
               *name = vector_helper(vectors, operator_info(expr->op)->spelling, expr->type);
    if (!body && !version)
        return NULL;
    if (vector_claim(vectors, name)) {
        const char *vector = vector_type(vectors, expr->type),
                   *portable = portable_call(vectors, expr, (const char *[]){"a", "b", "c"});
        const char *condition = body ? "defined __x86_64__" : arena_format(arena, "WHET_VECTOR_LIBM >= %d", version);
        Text others = {.arena = arena};
        for (int k = 1; k < expr->count; k++)
            text_add(&others, ", %s %c", vector, 'a' + k);
        body = body ? body : libm_body(vectors, expr, name);
        text_add(&vectors->definitions,
                 "\n%sstatic inline %s %s(%s a%s)\n{\n#if %s\n%s#else\n    return %s;\n#endif\n}\n", vectors->target,
                 vector, name, vector, text_string(&others), condition, body, portable);
    }
    return name;
}

static const char *vector_call(Vectors *vectors, Printer *printer, const Expr *expr)
{
    const char *function = native_function(vectors, expr);
    if (function)
        return arena_format(vectors->definitions.arena, "%s(%s)", function, print_arguments(printer, expr));
    const char *operands[3] = {0};
    for (int k = 0; k < expr->count; k++)
        operands[k] = print_expr(printer, expr->operands[k]);
    return portable_call(vectors, expr, operands);
}

const char *vector_expr(Vectors *vectors, Printer *printer, const Expr *expr)
{
    Arena *arena = vectors->definitions.arena;
    const char *vector = vector_type(vectors, expr->type);
    if (expr->kind == EXPR_ELEMENT) {
        const char *pointer = print_pointer(printer, expr);
        return arena_format(arena, "whet_at(%s, %.*s)", vector, (int)strlen(pointer) - 2, pointer + 1);
    }
    if (expr->kind != EXPR_OPERATION)
        return NULL;
    switch (expr->op) {
    case OP_BROADCAST:
        return arena_format(
            arena, scalar_bytes(expr->type.scalar) < 4 ? "whet_all(%1$s, (%3$s)(%2$s))" : "whet_all(%1$s, %2$s)",
            vector, print_arguments(printer, expr), scalar_name(expr->type.scalar));
    case OP_VECTOR: {
        const char *shuffle = vector_shuffle(vectors, printer, expr);
        return shuffle ? shuffle : arena_format(arena, "((%s){%s})", vector, print_arguments(printer, expr));
    }
    case OP_MASKED: {
        const char *pointer = print_pointer(printer, expr->operands[0]);
        return arena_format(arena, "%s(%s, %s)", vector_masked_load(vectors, expr->type), pointer,
                            print_expr(printer, expr->operands[1]));
    }
    case OP_CAST:
    case OP_EXACT_CAST:
        return vector_conversion(vectors, print_arguments(printer, expr), expr->operands[0]->type, expr->type);
    case OP_SELECT:
        return expr->operands[0]->type.lanes > 1
                   ? arena_format(arena, "whet_select(%s)", print_arguments(printer, expr))
                   : NULL;
    case OP_MIN:
    case OP_MAX:
    case OP_RSQRT:
        return vector_call(vectors, printer, expr);
    default:
        return operator_info(expr->op)->form == FORM_MATH ? vector_call(vectors, printer, expr) : NULL;
    }
}
