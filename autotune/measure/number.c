/* Conversions go through long double, whose 64 or more bits of precision hold any integer and any double. */
#include "autotune/measure/number.h"

#include <ctype.h>
#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(LDBL_MANT_DIG >= 64, "long double must hold every 64-bit integer");

#define EACH_SCALAR(CASE)                                                                                              \
    CASE(TYPE_I8, int8_t)                                                                                              \
    CASE(TYPE_U8, uint8_t)                                                                                             \
    CASE(TYPE_I16, int16_t)                                                                                            \
    CASE(TYPE_U16, uint16_t)                                                                                           \
    CASE(TYPE_I32, int32_t)                                                                                            \
    CASE(TYPE_U32, uint32_t)                                                                                           \
    CASE(TYPE_I64, int64_t)                                                                                            \
    CASE(TYPE_U64, uint64_t)                                                                                           \
    CASE(TYPE_F32, float) CASE(TYPE_F64, double) CASE(TYPE_F80, long double) CASE(TYPE_BOOL, bool)

#define LOAD(scalar, Stored)                                                                                           \
    case scalar: {                                                                                                     \
        Stored stored;                                                                                                 \
        memcpy(&stored, bytes, sizeof stored);                                                                         \
        return (long double)stored;                                                                                    \
    }

#define STORE(scalar, Stored)                                                                                          \
    case scalar:                                                                                                       \
        memcpy(bytes, &(Stored){(Stored)value}, sizeof(Stored));                                                       \
        return;

long double number_load(Scalar scalar, const void *bytes)
{
    switch (scalar) {
        EACH_SCALAR(LOAD)
    }
    return 0;
}

void number_store(Scalar scalar, void *bytes, long double value)
{
    switch (scalar) {
        EACH_SCALAR(STORE)
    }
}

static long double largest(Scalar scalar)
{
    return scalar == TYPE_U64 ? (long double)UINT64_MAX : (long double)scalar_maximum(scalar);
}

bool number_fits(Scalar scalar, long double value)
{
    if (!scalar_is_float(scalar))
        return value == truncl(value) && value >= (long double)scalar_minimum(scalar) && value <= largest(scalar);
    char bytes[sizeof value];
    number_store(scalar, bytes, value);
    return isnan(value) || number_load(scalar, bytes) == value;
}

/* Rounds once, straight to a float type. */
static long double read_as(Scalar scalar, const char *text, char **end)
{
    if (scalar == TYPE_F32)
        return strtof(text, end);
    return scalar == TYPE_F64 ? strtod(text, end) : strtold(text, end);
}

const char *number_parse(Arena *arena, Scalar scalar, const char *text, long double *value)
{
    char *plain = arena_allocate(arena, strlen(text) + 1);
    char *end = plain;
    for (const char *c = text; *c; c++)
        if (*c != '_' || c == text || !isxdigit((unsigned char)c[-1]) || !isxdigit((unsigned char)c[1]))
            *end++ = *c;

    errno = 0;
    *value = read_as(scalar, plain, &end);
    bool beyond = errno == ERANGE && (isinf(*value) || *value == 0);
    if (end == plain || (*end && !(scalar_is_float(scalar) && strcmp(end, "f") == 0)))
        return "is not a number";
    if (scalar_is_float(scalar))
        return beyond ? arena_format(arena, "is outside the range of `%s`", scalar_name(scalar)) : NULL;
    if (*value != truncl(*value) || (beyond && *value == 0))
        return "is not a whole number";
    if (!number_fits(scalar, *value))
        return arena_format(arena, "is outside the range of `%s`, %ld to %.0Lf", scalar_name(scalar),
                            scalar_minimum(scalar), largest(scalar));
    *value += 0; /* "-0" is 0 */
    return NULL;
}

const char *number_text(Arena *arena, Scalar scalar, long double value)
{
    if (!scalar_is_float(scalar))
        return arena_format(arena, "%.0Lf", value);
    for (int digits = FLT_DIG;; digits++) {
        const char *text = arena_format(arena, "%.*Lg", digits, value);
        if (isnan(value) || read_as(scalar, text, NULL) == value || digits == DECIMAL_DIG)
            return text;
    }
}
