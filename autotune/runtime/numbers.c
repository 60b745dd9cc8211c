#include "autotune/runtime/numbers.h"

#include "autotune/record/loading.h"

#include <locale.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static bool is_integer(whet_type type)
{
    return type >= WHET_BOOL && type <= WHET_UINT64;
}

static bool convert_integer(whet_type type, long double value, Number *number)
{
    static const struct {
        long least;
        unsigned long most;
    } RANGES[] = {[WHET_BOOL] = {0, 1},
                  [WHET_INT8] = {INT8_MIN, INT8_MAX},
                  [WHET_UINT8] = {0, UINT8_MAX},
                  [WHET_INT16] = {INT16_MIN, INT16_MAX},
                  [WHET_UINT16] = {0, UINT16_MAX},
                  [WHET_INT32] = {INT32_MIN, INT32_MAX},
                  [WHET_UINT32] = {0, UINT32_MAX},
                  [WHET_INT64] = {INT64_MIN, INT64_MAX},
                  [WHET_UINT64] = {0, UINT64_MAX}};
    if (!(value >= RANGES[type].least && value <= RANGES[type].most))
        return false;
    unsigned long bits = value < 0 ? (unsigned long)(long)value : (unsigned long)value;
    size_t bytes = type_bytes(type);
    if (bytes == sizeof number->byte)
        number->byte = (unsigned char)bits;
    else if (bytes == sizeof number->half)
        number->half = (unsigned short)bits;
    else if (bytes == sizeof number->word)
        number->word = (unsigned)bits;
    else
        number->whole = bits;
    return value == (value < 0 ? (long double)(long)bits : (long double)bits);
}

bool number_convert(whet_type type, long double value, bool may_round, Number *number)
{
    if (is_integer(type))
        return convert_integer(type, value, number);
    long double kept = value;
    if (type == WHET_FLOAT)
        kept = number->single = (float)value;
    else if (type == WHET_DOUBLE)
        kept = number->real = (double)value;
    else
        number->extended = value;
    return kept == value || isnan(value) || (may_round && isfinite(kept));
}

#define LOAD(Type, memory)                                                                                             \
    ({                                                                                                                 \
        Type loaded;                                                                                                   \
        memcpy(&loaded, memory, sizeof loaded);                                                                        \
        (long)loaded;                                                                                                  \
    })

bool integer_at(whet_type type, const void *memory, long *value)
{
    switch (type) {
    case WHET_INT8:
        *value = LOAD(int8_t, memory);
        break;
    case WHET_BOOL:
    case WHET_UINT8:
        *value = LOAD(uint8_t, memory);
        break;
    case WHET_INT16:
        *value = LOAD(int16_t, memory);
        break;
    case WHET_UINT16:
        *value = LOAD(uint16_t, memory);
        break;
    case WHET_INT32:
        *value = LOAD(int32_t, memory);
        break;
    case WHET_UINT32:
        *value = LOAD(uint32_t, memory);
        break;
    case WHET_INT64:
    case WHET_UINT64:
        *value = LOAD(long, memory);
        return type == WHET_INT64 || *value >= 0;
    default:
        return false;
    }
    return true;
}

bool value_from_text(whet_type type, const char *text, long double *value)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    if (!plain)
        return false;
    char *end = NULL;
    *value = type == WHET_FLOAT    ? strtof_l(text, &end, plain)
             : type == WHET_DOUBLE ? strtod_l(text, &end, plain)
                                   : strtold_l(text, &end, plain);
    freelocale(plain);
    Number number;
    return end != text && !*end && number_convert(type, *value, false, &number);
}
