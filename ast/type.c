#include "ast/type.h"

#include <limits.h>

typedef struct {
    const char *name, *short_name;
    int bytes;
    long minimum, maximum;
} ScalarInfo;

static const ScalarInfo SCALARS[] = {
    [TYPE_BOOL] = {"int", "int", 4, 0, 1},
    [TYPE_I8] = {"signed char", "char", 1, SCHAR_MIN, SCHAR_MAX},
    [TYPE_U8] = {"unsigned char", "uchar", 1, 0, UCHAR_MAX},
    [TYPE_I16] = {"short", "short", 2, SHRT_MIN, SHRT_MAX},
    [TYPE_U16] = {"unsigned short", "ushort", 2, 0, USHRT_MAX},
    [TYPE_I32] = {"int", "int", 4, INT_MIN, INT_MAX},
    [TYPE_U32] = {"unsigned int", "uint", 4, 0, UINT_MAX},
    [TYPE_I64] = {"long", "long", 8, LONG_MIN, LONG_MAX},
    [TYPE_U64] = {"unsigned long", "ulong", 8, 0, LONG_MAX},
    [TYPE_F32] = {"float", "float", 4, 0, 0},
    [TYPE_F64] = {"double", "double", 8, 0, 0},
    [TYPE_F80] = {"long double", "ldouble", 16, 0, 0},
};

Type scalar_type(Scalar scalar)
{
    return (Type){scalar, 1};
}

bool type_equal(Type a, Type b)
{
    return a.scalar == b.scalar && a.lanes == b.lanes;
}

int scalar_bytes(Scalar scalar)
{
    return SCALARS[scalar].bytes;
}

bool scalar_is_float(Scalar scalar)
{
    return scalar >= TYPE_F32;
}

bool scalar_is_integer(Scalar scalar)
{
    return scalar != TYPE_BOOL && !scalar_is_float(scalar);
}

bool scalar_is_signed(Scalar scalar)
{
    return SCALARS[scalar].minimum < 0;
}

long scalar_minimum(Scalar scalar)
{
    return SCALARS[scalar].minimum;
}

long scalar_maximum(Scalar scalar)
{
    return SCALARS[scalar].maximum;
}

bool scalar_fits(Scalar from, Scalar to)
{
    if (scalar_is_float(from) || scalar_is_float(to) || (from == TYPE_U64 && to != TYPE_U64))
        return false;
    return scalar_minimum(from) >= scalar_minimum(to) && scalar_maximum(from) <= scalar_maximum(to);
}

long scalar_wrap(Scalar scalar, long value)
{
    if (scalar == TYPE_BOOL)
        return value != 0;
    if (scalar_bytes(scalar) >= 8)
        return value;
    long modulus = 1L << (8 * scalar_bytes(scalar)), low = value & (modulus - 1);
    return low > scalar_maximum(scalar) ? low - modulus : low;
}

Scalar scalar_mask(Scalar scalar)
{
    int bytes = scalar_bytes(scalar);
    return bytes == 1 ? TYPE_I8 : bytes == 2 ? TYPE_I16 : bytes == 4 ? TYPE_I32 : TYPE_I64;
}

const char *scalar_name(Scalar scalar)
{
    return SCALARS[scalar].name;
}

const char *scalar_short_name(Scalar scalar)
{
    return SCALARS[scalar].short_name;
}
