/* Conversions between vectors of different widths. gcc does them in halves, or one lane at a time if one is four times
 * as wide as the other, which makes loops over bytes ten times slower. clang needs no help. */
#include "backends/openmp/vectors.h"

#include <string.h>

static const char *portable(Vectors *vectors, const char *operand, Type to)
{
    return arena_format(vectors->definitions.arena, "__builtin_convertvector(%s, %s)", operand,
                        vector_type(vectors, to));
}

/* Vectors under 8 bytes are no operands for older compilers. */
static const char *widening_body(Vectors *vectors, Type from, Type to)
{
    Arena *arena = vectors->definitions.arena;
    const char *instruction = NULL;
    if (scalar_is_integer(from.scalar) && scalar_is_integer(to.scalar) && vector_bytes(from) >= 4)
        instruction = arena_format(arena, "vpmov%cx%c%c", scalar_is_signed(from.scalar) ? 's' : 'z',
                                   lane_letter(from.scalar), lane_letter(to.scalar));
    else if (to.scalar == TYPE_F64 && (from.scalar == TYPE_F32 || from.scalar == TYPE_I32))
        instruction = from.scalar == TYPE_F32 ? "vcvtps2pd" : "vcvtdq2pd";
    return instruction ? arena_format(arena,
                                      "    %s result;\n    __asm__(\"%s %%1, %%0\" : \"=v\"(result) : \"vm\"(%sa));\n"
                                      "    return result;\n",
                                      vector_type(vectors, to), instruction, vector_bytes(from) == 4 ? "(int)" : "")
                       : NULL;
}

/* Without AVX-512: each half of the register gathers its low bytes in its first word, and then the two words meet. */
static const char *quartering(Vectors *vectors, Type from, Type to)
{
    Arena *arena = vectors->definitions.arena;
    int kept = scalar_bytes(to.scalar), bytes = vector_bytes(from);
    const char *chars = vector_type(vectors, (Type){TYPE_I8, bytes}),
               *words = vector_type(vectors, (Type){TYPE_I32, bytes / 4});
    Text places = {.arena = arena};
    for (int k = 0; k < bytes; k++)
        text_add(&places, "%s%d", k ? ", " : "", k / 16 * 16 + k % 4 / kept * 4 * kept + k % kept);
    return arena_format(
        arena, "    %s narrow = (%s)__builtin_shuffle((%s)a, (%s){%s});\n%s", words, words, chars, chars, places.data,
        bytes == 32 ? arena_format(arena, "    narrow = __builtin_shuffle(narrow, (%s){0, 4});\n", words) : "");
}

static const char *narrowing_body(Vectors *vectors, Type from, Type to)
{
    Arena *arena = vectors->definitions.arena;
    const char *narrowing = NULL;
    if (!scalar_is_integer(from.scalar) || !scalar_is_integer(to.scalar))
        return NULL;
    if (strstr(vectors->device->instructions, "avx512bw"))
        narrowing =
            arena_format(arena, "    %s narrow;\n    __asm__(\"vpmov%c%c %%1, %%0\" : \"=v\"(narrow) : \"v\"(a));\n",
                         vector_type(vectors, (Type){TYPE_I32, vector_bytes(to) > 16 ? 8 : 4}),
                         lane_letter(from.scalar), lane_letter(to.scalar));
    else if (vector_bytes(from) == 4 * vector_bytes(to))
        narrowing = quartering(vectors, from, to);
    return narrowing ? arena_format(arena,
                                    "%s    %s result;\n    __builtin_memcpy(&result, &narrow, sizeof result);\n"
                                    "    return result;\n",
                                    narrowing, vector_type(vectors, to))
                     : NULL;
}

static bool needs_int_between(Scalar integer, Scalar real)
{
    return scalar_is_float(real) && scalar_bytes(integer) < 4;
}

const char *vector_conversion(Vectors *vectors, const char *operand, Type from, Type to)
{
    Arena *arena = vectors->definitions.arena;
    if (needs_int_between(from.scalar, to.scalar) || needs_int_between(to.scalar, from.scalar)) {
        Type between = {TYPE_I32, from.lanes};
        return vector_conversion(vectors, vector_conversion(vectors, operand, from, between), between, to);
    }
    bool widens = vector_bytes(to) > vector_bytes(from);
    const char *body = vector_bytes(to) != vector_bytes(from) && vector_is_register(vectors, widens ? to : from) &&
                               strstr(vectors->device->instructions, "avx2")
                           ? (widens ? widening_body : narrowing_body)(vectors, from, to)
                           : NULL;
    /* gcc 12 crashes if it sees that doubles in more than one register, compared with a constant, came from floats. */
    if (from.scalar == TYPE_F32 && to.scalar == TYPE_F64 && vector_bytes(to) > vectors->device->vector_bytes)
        return arena_format(arena,
                            "__extension__({ %s whet_wide = %s; __asm__(\"\" : \"+m\"(whet_wide)); whet_wide; })",
                            vector_type(vectors, to), portable(vectors, operand, to));
    if (!body)
        return portable(vectors, operand, to);
    const char *name = vector_helper(vectors, arena_format(arena, "%s_to", scalar_short_name(from.scalar)), to),
               *wanted = vector_type(vectors, to), *given = vector_type(vectors, from);
    if (vector_claim(vectors, name))
        text_add(&vectors->definitions,
                 "\n%sstatic inline %s %s(%s a)\n{\n#if defined __x86_64__ && !defined __clang__\n%s#else\n"
                 "    return %s;\n#endif\n}\n",
                 vectors->target, wanted, name, given, body, portable(vectors, "a", to));
    return arena_format(arena, "%s(%s)", name, operand);
}
