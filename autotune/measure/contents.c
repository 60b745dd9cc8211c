/* Each random number is a hash of its place, which is fast, and the same on every machine.
 *
 * Supplied floats cannot be drawn afresh: the function may need them positive, or in some range. Their lower digits are
 * drawn instead. That gives a sum new rounding errors, and keeps the size and the sign of its terms. */
#include "autotune/measure/contents.h"

#include "autotune/measure/number.h"
#include "autotune/measure/shape.h"

#include <float.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

/* Integers stay within this of 0, so that sums of millions of them, and of their products, fit an int. */
enum { INTEGER_RANGE = 50 };

/* The output function of the SplitMix64 generator, at step `counter` from `key`. */
static uint64_t hash(uint64_t key, uint64_t counter)
{
    uint64_t bits = key + (counter + 1) * 0x9E3779B97F4A7C15U;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBU;
    return bits ^ bits >> 31;
}

/* `count` numbers, `stride` bytes apart. */
typedef struct {
    char *bytes;
    size_t count, stride;
    Scalar scalar;
} Run;

static void fill_floats(Run run, uint64_t key, bool positive)
{
    double scale = positive ? 0x1p-64 : 0x1p-63;
    double middle = positive ? 0.5 : 0;
    for (size_t i = 0; i < run.count; i++) {
        double value = middle + scale * (double)(int64_t)hash(key, i);
        if (run.scalar == TYPE_F32)
            memcpy(run.bytes + i * run.stride, &(float){(float)value}, sizeof(float));
        else if (run.scalar == TYPE_F64)
            memcpy(run.bytes + i * run.stride, &value, sizeof value);
        else
            number_store(run.scalar, run.bytes + i * run.stride, value);
    }
}

static void fill_integers(Run run, uint64_t key, long low, long high)
{
    int width = scalar_bytes(run.scalar);
    for (size_t i = 0; i < run.count; i++) {
        long value = low + (long)((hash(key, i) >> 32) * (uint64_t)(high - low + 1) >> 32);
        char *at = run.bytes + i * run.stride;
        if (width == 1)
            *at = (char)value;
        else if (width == 2)
            memcpy(at, &(int16_t){(int16_t)value}, sizeof(int16_t));
        else if (width == 4)
            memcpy(at, &(int32_t){(int32_t)value}, sizeof(int32_t));
        else
            memcpy(at, &value, sizeof value);
    }
}

static void fill_random(Run run, uint64_t key, bool positive, bool boolean)
{
    if (scalar_is_float(run.scalar)) {
        fill_floats(run, key, positive);
        return;
    }
    bool byte = scalar_bytes(run.scalar) == 1;
    long high = byte ? scalar_maximum(run.scalar) : INTEGER_RANGE;
    long low = !scalar_is_signed(run.scalar) ? 0 : -high - byte;
    if (boolean)
        fill_integers(run, key, 0, 1);
    else
        fill_integers(run, key, positive ? 1 : low, high);
}

/* Which bits of a float with so many digits to flip. A draw takes the lower half, and keeps equal magnitudes equal, so
 * that a symmetric matrix stays so. */
static uint64_t flips(Draw draw, uint64_t key, uint64_t magnitude, size_t position, int digits)
{
    return (draw.draw ? hash(key, magnitude) >> (64 - digits / 2) : 0) ^
           (draw.nudge ? hash(key + draw.nudge, position) >> (64 - digits / 8) : 0);
}

/* Whole numbers may be counts or subscripts, and stay as they are; so do infinities and NaNs. */
static void redraw_digits(Run run, Draw draw, uint64_t key)
{
    for (size_t i = 0; i < run.count && (draw.draw || draw.nudge); i++) {
        char *at = run.bytes + i * run.stride;
        if (run.scalar == TYPE_F32) {
            union {
                float value;
                uint32_t bits;
            } number;
            memcpy(&number, at, sizeof number);
            if (fabsf(number.value - truncf(number.value)) > 0)
                number.bits ^= (uint32_t)flips(draw, key, number.bits << 1, i, FLT_MANT_DIG);
            memcpy(at, &number, sizeof number);
        } else if (run.scalar == TYPE_F64) {
            union {
                double value;
                uint64_t bits;
            } number;
            memcpy(&number, at, sizeof number);
            if (fabs(number.value - trunc(number.value)) > 0)
                number.bits ^= flips(draw, key, number.bits << 1, i, DBL_MANT_DIG);
            memcpy(at, &number, sizeof number);
        }
    }
}

static bool is_whole(Run run)
{
    for (size_t i = 0; i < run.count; i++) {
        long double value = number_load(run.scalar, run.bytes + i * run.stride);
        if (fabsl(value - truncl(value)) > 0)
            return false;
    }
    return true;
}

/* Small, and away from 0, so that a subscript made from one stays the same, and a matrix stays far from singular. */
static void add_fractions(Run run, uint64_t key)
{
    for (size_t i = 0; i < run.count; i++) {
        char *at = run.bytes + i * run.stride;
        long double value = number_load(run.scalar, at);
        number_store(run.scalar, at, value + copysignl(0x1p-72L * (long double)hash(key, i), value));
    }
}

/* The numbers of one field in all elements; or all numbers, if they have one type. Returns false past the last. */
static bool run_at(char *bytes, size_t elements, const Parameter *parameter, int index, Run *run)
{
    size_t numbers = numbers_in_element(parameter);
    if (index >= (numbers ? 1 : parameter->fields.count))
        return false;
    if (numbers) {
        *run = (Run){bytes, elements * numbers, (size_t)scalar_bytes(parameter->scalar), parameter->scalar};
        return true;
    }
    Field field = parameter->fields.items[index];
    *run = (Run){bytes + field.offset, elements, parameter->element_bytes, field.scalar};
    return true;
}

bool contents_have_whole_floats(const Parameter *parameter, const Argument *argument)
{
    Run run;
    if (parameter->kind != PARAMETER_ARRAY || !argument->contents || argument->elements == 0)
        return false;
    for (int i = 0; run_at((char *)argument->contents, argument->elements, parameter, i, &run); i++)
        if (scalar_is_float(run.scalar) && is_whole(run))
            return true;
    return false;
}

static uint64_t key_of(Draw draw)
{
    return hash(hash(draw.seed, draw.draw), 0);
}

void contents_fill_floats(char *bytes, size_t elements, const Parameter *parameter, Draw draw, int position)
{
    uint64_t key = hash(key_of(draw), (uint64_t)position);
    FOR_EACH (field, parameter->fields)
        if (scalar_is_float(field->scalar))
            fill_floats((Run){bytes + field->offset, elements, parameter->element_bytes, field->scalar},
                        hash(key, field->offset), draw.positive);
}

void contents_fill(char *bytes, size_t elements, const Parameter *parameter, const Argument *argument, Draw draw,
                   int position)
{
    uint64_t key = key_of(draw);
    size_t numbers = numbers_in_element(parameter);
    Run flat = {bytes, elements * numbers, (size_t)scalar_bytes(parameter->scalar), parameter->scalar};

    if (argument->contents && argument->elements > 0) {
        size_t first =
            !draw.from_start && elements < argument->elements ? key % (argument->elements - elements + 1) : 0;
        const char *supplied = (const char *)argument->contents + first * parameter->element_bytes;
        for (size_t done = 0; done < elements; done += argument->elements) {
            size_t count = elements - done < argument->elements ? elements - done : argument->elements;
            memcpy(bytes + done * parameter->element_bytes, supplied, count * parameter->element_bytes);
        }
        Run run;
        for (int i = 0; run_at(bytes, elements, parameter, i, &run); i++) {
            if (draw.fractions && scalar_is_float(run.scalar) && is_whole(run))
                add_fractions(run, hash(hash(key, (uint64_t)position), (uint64_t)i));
            redraw_digits(run, draw, key);
        }
        return;
    }

    key = hash(key, (uint64_t)position);
    if (numbers > 0) {
        fill_random(flat, key, draw.positive, parameter->boolean);
        return;
    }
    /* An unsigned byte among other fields may be a _Bool, for which any other value is undefined. */
    FOR_EACH (field, parameter->fields)
        fill_random((Run){bytes + field->offset, elements, parameter->element_bytes, field->scalar},
                    hash(key, field->offset), draw.positive, field->scalar == TYPE_U8);
}
