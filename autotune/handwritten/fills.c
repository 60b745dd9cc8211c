/* The numbers that a problem's fills stand for. */
#include "autotune/handwritten/parts.h"

#include "autotune/measure/memory.h"
#include "autotune/measure/number.h"
#include "autotune/record/file.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { GENERATED_AT_ONCE = 1024, COPIES = 6, USUAL_INTEGERS = 100 };

static const char *store(Arena *arena, FillTarget target, char *bytes, long double value)
{
    if (!scalar_is_float(target.scalar) && (!number_fits(target.scalar, value) || (target.boolean && value > 1)))
        return arena_format(arena, "%s: its Type cannot hold %.20Lg", target.place, value);
    number_store(target.scalar, bytes, value);
    return NULL;
}

static long double value_of(const ProblemFill *fill)
{
    return fill->is_whole ? (long double)fill->whole : fill->value;
}

static const char *fill_constant(Arena *arena, const ProblemFill *fill, FillTarget target, char *bytes)
{
    size_t width = (size_t)scalar_bytes(target.scalar);
    const char *problem = store(arena, target, bytes, fill->has_value ? value_of(fill) : 0);
    for (size_t index = 1; index < target.count; index++)
        memcpy(bytes + index * width, bytes, width);
    return problem;
}

/* From 0 up to FillValue. */
static const char *fill_random(Arena *arena, const ProblemFill *fill, FillTarget target, char *bytes)
{
    bool is_float = scalar_is_float(target.scalar);
    long double most = fill->has_value && value_of(fill) != 0 ? value_of(fill)
                       : is_float || target.boolean           ? 1
                                                              : USUAL_INTEGERS;
    const char *problem = store(arena, target, bytes, most);
    unsigned long seed = (fill->has_seed ? (unsigned long)fill->seed : target.seed) * 0x9E3779B97F4A7C15UL;
    unsigned short state[3] = {(unsigned short)(seed >> 16), (unsigned short)(seed >> 32),
                               (unsigned short)(seed >> 48)};
    size_t width = (size_t)scalar_bytes(target.scalar);
    for (size_t index = 0; index < target.count && !problem; index++) {
        double share = erand48(state);
        number_store(target.scalar, bytes + index * width,
                     is_float ? share * most : truncl(share * (most + copysignl(1, most))));
    }
    return problem;
}

static const char *fill_generated(Arena *arena, const ProblemFill *fill, FillTarget target, char *bytes)
{
    size_t width = (size_t)scalar_bytes(target.scalar);
    const char *problem = NULL;
    double values[GENERATED_AT_ONCE];
    for (size_t first = 0; first < target.count && !problem; first += GENERATED_AT_ONCE) {
        size_t count = target.count - first < GENERATED_AT_ONCE ? target.count - first : GENERATED_AT_ONCE;
        if (!problem_generate(arena, fill, (long)first, (long)count, values, &problem))
            return problem;
        for (size_t index = 0; index < count && !problem; index++)
            problem = store(arena, target, bytes + (first + index) * width, values[index]);
    }
    return problem;
}

static const char *read_binary(Arena *arena, const ProblemFill *fill, FillTarget target, const void **numbers)
{
    size_t bytes = target.count * (size_t)scalar_bytes(target.scalar);
    Text contents = {.arena = arena};
    struct stat status;
    if (stat(fill->path, &status) != 0 || ((size_t)status.st_size == bytes && !file_read(fill->path, &contents)))
        return arena_format(arena, "%s: cannot read %s: %s", target.place, fill->path, strerror(errno));
    *numbers = text_string(&contents);
    return contents.length == bytes ? NULL
                                    : arena_format(arena, "%s: %s has %zu bytes, and the argument has %zu",
                                                   target.place, fill->path, (size_t)status.st_size, bytes);
}

const char *fill_numbers(Arena *arena, const ProblemFill *fill, FillTarget target, const void **numbers)
{
    double needed = (double)COPIES * (double)target.count * scalar_bytes(target.scalar);
    if (needed > memory_available())
        return arena_format(arena, "%s: measuring needs %s of memory for it, which is not free", target.place,
                            memory_text(arena, needed));
    if (fill->kind == PROBLEM_BINARY)
        return read_binary(arena, fill, target, numbers);
    char *bytes = arena_allocate(arena, target.count * (size_t)scalar_bytes(target.scalar));
    *numbers = bytes;
    return (fill->kind == PROBLEM_CONSTANT ? fill_constant
            : fill->kind == PROBLEM_RANDOM ? fill_random
                                           : fill_generated)(arena, fill, target, bytes);
}
