/* Outputs run to hundreds of megabytes and are compared in every trial. So each comparison has a fast path for the
 * usual case, memcmp or one subtraction, and looks closely only at the numbers that fail it. */
#include "autotune/measure/compare.h"

#include "autotune/measure/number.h"
#include "autotune/measure/places.h"
#include "autotune/measure/shape.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* Programs start a search for a minimum at 1e30 or FLT_MAX. One such number would hide every error beside it. */
static const double MARK = 1e29;
static const double MARK_ULPS = 4;

/* Numbers of one type at regular byte offsets in a slot. */
typedef struct {
    Scalar scalar;
    size_t first, stride, end;
} Column;

/* A struct of mixed fields has a column for each. Everything else is one column. Returns false past the last. */
static bool column_at(const Sample *sample, int slot, int index, Column *column)
{
    const Parameter *parameter = slot_parameter(sample, slot);
    const Slot *described = &sample->layout->slots[slot];
    if (!parameter || index >= (described->flat ? 1 : parameter->fields.count))
        return false;
    Field field = parameter->fields.items[index];
    *column = described->flat ? (Column){field.scalar, 0, (size_t)scalar_bytes(field.scalar), described->bytes}
                              : (Column){field.scalar, field.offset, described->element_bytes, described->bytes};
    return true;
}

static inline double load_float(Scalar scalar, const char *bytes)
{
    if (scalar == TYPE_F32) {
        float value;
        memcpy(&value, bytes, sizeof value);
        return value;
    }
    if (scalar == TYPE_F80)
        return (double)number_load(scalar, bytes);
    double value;
    memcpy(&value, bytes, sizeof value);
    return value;
}

double float_epsilon(Scalar scalar)
{
    return scalar == TYPE_F32 ? FLT_EPSILON : DBL_EPSILON;
}

const char *compare_describe(Arena *arena, const Sample *sample, Section section, Output output, size_t at)
{
    const char *got = number_text(arena, output.scalar,
                                  number_load(output.scalar, sample_contents(sample, section, output.slot) + at));
    const char *expected = number_text(
        arena, output.scalar, number_load(output.scalar, sample_contents(sample, SECTION_EXPECTED, output.slot) + at));
    if (output.slot == sample->layout->result && slot_parameter(sample, output.slot)->kind == PARAMETER_SCALAR)
        return arena_format(arena, "returned %s where the original returns %s", got, expected);
    if (output.slot == sample->layout->result)
        return arena_format(arena, "returned %s, at byte %zu, where the original returns %s", got, at, expected);
    const char *place = place_name(arena, sample, output.slot, at);
    if (!sample->layout->changed[SECTION_EXPECTED][output.slot])
        return arena_format(arena, "changed %s from %s to %s, and the original leaves `%s` alone", place, expected, got,
                            slot_name(sample, output.slot));
    return arena_format(arena, "left %s as %s where the original gives %s", place, got, expected);
}

/* The offset of the first number that differs, or `column.end`. */
static size_t first_difference(Column column, const char *a, const char *b)
{
    enum { BLOCK = 1024, DENSE_STRIDE = 256, X87_BYTES = 10 };
    size_t width = column.scalar == TYPE_F80 && LDBL_MANT_DIG == 64 ? X87_BYTES : (size_t)scalar_bytes(column.scalar);
    for (size_t start = column.first; start < column.end; start += BLOCK * column.stride) {
        size_t end = start + BLOCK * column.stride < column.end ? start + BLOCK * column.stride : column.end;
        if (column.stride <= DENSE_STRIDE && memcmp(a + start, b + start, end - start) == 0)
            continue;
        for (size_t at = start; at < end; at += column.stride)
            if (memcmp(a + at, b + at, width) != 0 &&
                !(isnan(number_load(column.scalar, a + at)) && isnan(number_load(column.scalar, b + at))))
                return at;
    }
    return column.end;
}

/* The offset of the first pointer in a slot whose code is `code`, or else of the first that differs from `other`. */
static size_t find_pointer(const Layout *layout, int slot, const char *contents, const char *other, uint64_t code)
{
    const Slot *holder = &layout->slots[slot];
    for (int k = 0; k < holder->link_count; k++)
        for (size_t at = layout->links[holder->first_link + k].offset; at < holder->bytes; at += holder->element_bytes)
            if (other ? memcmp(contents + at, other + at, sizeof code) != 0
                      : memcmp(contents + at, &code, sizeof code) == 0)
                return at;
    return holder->bytes;
}

static const char *describe_pointer(Arena *arena, const Sample *sample, int slot, size_t at)
{
    return slot == sample->layout->result
               ? "returned a pointer"
               : arena_format(arena, "left %s pointing", place_name(arena, sample, slot, at));
}

const char *compare_find_allocation(Arena *arena, const Sample *sample)
{
    for (int slot = 0; slot < sample->layout->slot_count; slot++) {
        size_t at = find_pointer(sample->layout, slot, sample_contents(sample, SECTION_EXPECTED, slot), NULL,
                                 POINTER_ALLOCATED);
        if (at < sample->layout->slots[slot].bytes)
            return arena_format(arena, "%s to memory that it allocated", describe_pointer(arena, sample, slot, at));
    }
    return NULL;
}

static const char *compare(Arena *arena, const Sample *sample, Section section, bool overlook_rounding)
{
    for (int slot = 0; slot < sample->layout->slot_count; slot++) {
        const char *got = sample_contents(sample, section, slot);
        const char *expected = sample_contents(sample, SECTION_EXPECTED, slot);
        bool rounded = sample->layout->changed[SECTION_EXPECTED][slot] || slot == sample->layout->result;
        size_t pointer = find_pointer(sample->layout, slot, got, expected, 0);
        if (pointer < sample->layout->slots[slot].bytes)
            return arena_format(arena, "%s to another place than the original does",
                                describe_pointer(arena, sample, slot, pointer));
        Column column;
        for (int i = 0; got != expected && column_at(sample, slot, i, &column); i++) {
            if (overlook_rounding && rounded && scalar_is_float(column.scalar))
                continue;
            size_t at = first_difference(column, got, expected);
            if (at < column.end)
                return compare_describe(arena, sample, section, (Output){slot, column.scalar}, at);
        }
    }
    return NULL;
}

const char *compare_bits(Arena *arena, const Sample *sample, Section section)
{
    return compare(arena, sample, section, false);
}

const char *compare_all_but_rounding(Arena *arena, const Sample *sample, Section section)
{
    return compare(arena, sample, section, true);
}

static bool has_field(const Parameter *parameter, Scalar scalar)
{
    FOR_EACH (field, parameter->fields)
        if (field->scalar == scalar)
            return true;
    return false;
}

OutputList float_outputs(Arena *arena, const Program *program)
{
    OutputList outputs = {0};
    for (int slot = 0; slot <= program->parameters.count; slot++) {
        const Parameter *parameter =
            slot < program->parameters.count ? &program->parameters.items[slot] : &program->result;
        bool outlasts = parameter == &program->result || parameter->origin == ORIGIN_GLOBAL || is_pointer(parameter);
        for (Scalar scalar = TYPE_F32; outlasts && scalar <= TYPE_F80; scalar++)
            if (has_field(parameter, scalar))
                PUSH(arena, outputs, (Output){slot, scalar});
    }
    return outputs;
}

static bool same_value(double a, double b)
{
    return a == b || (isnan(a) && isnan(b));
}

static double number_error(Scalar scalar, double got, double expected, double truth)
{
    if (!isfinite(got)) {
        /* Where the original overflowed and the precise run did not, another order may overflow in another way. */
        bool overflowed = !isfinite(expected) && isfinite(truth);
        return overflowed || same_value(got, expected) || same_value(got, truth) ? 0 : INFINITY;
    }
    if (!isfinite(truth))
        return isfinite(expected) ? fabs(got - expected) : INFINITY;
    double error = fabs(got - truth);
    return fabs(truth) >= MARK && error <= MARK_ULPS * float_epsilon(scalar) * fabs(truth) ? 0 : error;
}

/* Inlined once for each type, which takes the test of the type out of the loop. */
static inline __attribute__((always_inline)) Deviation worst_in_column(Scalar scalar, Column column, const char *got,
                                                                       const char *expected, const char *truth,
                                                                       Deviation worst)
{
    for (size_t at = column.first; at < column.end; at += column.stride) {
        double value = load_float(scalar, got + at);
        double precise = load_float(scalar, truth + at);
        if (fabs(value - precise) <= worst.error)
            continue;
        double error = number_error(scalar, value, load_float(scalar, expected + at), precise);
        if (error > worst.error)
            worst = (Deviation){error, at};
    }
    return worst;
}

Deviation compare_deviation(const Sample *sample, Output output, Section section, Section truth)
{
    const char *got = sample_contents(sample, section, output.slot);
    const char *expected = sample_contents(sample, SECTION_EXPECTED, output.slot);
    const char *precise = sample_contents(sample, truth, output.slot);
    Deviation worst = {0};
    Column column;
    for (int i = 0; got != precise && column_at(sample, output.slot, i, &column); i++)
        if (column.scalar == output.scalar)
            worst = output.scalar == TYPE_F32   ? worst_in_column(TYPE_F32, column, got, expected, precise, worst)
                    : output.scalar == TYPE_F64 ? worst_in_column(TYPE_F64, column, got, expected, precise, worst)
                                                : worst_in_column(TYPE_F80, column, got, expected, precise, worst);
    return worst;
}

Magnitude compare_magnitude(const Sample *sample, Output output)
{
    const char *input = sample_contents(sample, SECTION_INPUT, output.slot);
    const char *expected = sample_contents(sample, SECTION_EXPECTED, output.slot);
    Magnitude magnitude = {0};
    Column column;
    for (int i = 0; expected != input && column_at(sample, output.slot, i, &column); i++)
        for (size_t at = column.first; column.scalar == output.scalar && at < column.end; at += column.stride) {
            double value = load_float(output.scalar, expected + at);
            magnitude.written += value != load_float(output.scalar, input + at);
            magnitude.has_nan |= isnan(value) != 0;
            if (fabs(value) > magnitude.scale && fabs(value) < MARK)
                magnitude.scale = fabs(value);
        }
    return magnitude;
}
