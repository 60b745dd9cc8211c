/* The types of values in a tree: C's arithmetic types on an LP64 machine, and vectors of them. */
#ifndef WHET_AST_TYPE_H
#define WHET_AST_TYPE_H

#include <stdbool.h>

typedef enum {
    TYPE_BOOL, /* the result of a scalar comparison; never in memory, where C's _Bool is TYPE_U8 */
    TYPE_I8,
    TYPE_U8,
    TYPE_I16,
    TYPE_U16,
    TYPE_I32,
    TYPE_U32,
    TYPE_I64,
    TYPE_U64,
    TYPE_F32,
    TYPE_F64,
    TYPE_F80, /* long double; only the higher-precision reference has it */
} Scalar;

typedef struct {
    Scalar scalar;
    int lanes; /* 1 for a plain value */
} Type;

Type scalar_type(Scalar scalar);
bool type_equal(Type a, Type b);

int scalar_bytes(Scalar scalar);
bool scalar_is_float(Scalar scalar);
bool scalar_is_integer(Scalar scalar); /* false for TYPE_BOOL */
bool scalar_is_signed(Scalar scalar);  /* true for signed integers alone */

/* The range of an integer type. TYPE_U64's is cut off at LONG_MAX. */
long scalar_minimum(Scalar scalar);
long scalar_maximum(Scalar scalar);

/* Whether the integer type `to` holds every value of `from`. */
bool scalar_fits(Scalar from, Scalar to);

/* C's conversion of an integer to this integer or boolean type. */
long scalar_wrap(Scalar scalar, long value);

/* The signed integer of the same size: a vector comparison gives lanes of it, all ones or zero. */
Scalar scalar_mask(Scalar scalar);

/* "unsigned int": valid in both C and OpenCL C. */
const char *scalar_name(Scalar scalar);

/* "uint": one word, as OpenCL C's vector types start. */
const char *scalar_short_name(Scalar scalar);

#endif
