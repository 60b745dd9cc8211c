/* Holds what a call of a hand-written kernel left to the expectations of its standard. */
#include "autotune/measure/standard_state.h"

#include "autotune/measure/number.h"
#include "autotune/measure/places.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* With no precise run to measure against, this leaves room for a sum of thousands of terms in another order. */
static const double ROUNDING_ULPS = 256;

/* Larger numbers usually mark "none yet", and would hide every error beside them. */
static const double MARK = 1e29;

/* So would a few that are far above the rest, such as a total beside its terms. */
static const double MOST_MEDIANS = 16;

enum { LEAST_EXPONENT = DBL_MIN_EXP - DBL_MANT_DIG, EXPONENTS = DBL_MAX_EXP - LEAST_EXPONENT };

typedef struct {
    const Checker *checker;
    const Expectation *expectation;
    Scalar scalar;
    const char *got, *expected;
    size_t bytes, width;
    long double scale, usual; /* the largest expected value, and the same without outliers */
} Comparison;

/* The median is of the values other than 0, and is rounded down to a power of two. */
static void find_scales(Comparison *comparison)
{
    size_t counts[EXPONENTS] = {0}, count = 0;
    for (size_t at = 0; at < comparison->bytes; at += comparison->width) {
        long double size = fabsl(number_load(comparison->scalar, comparison->expected + at));
        if (size > 0 && size < MARK) {
            comparison->scale = size > comparison->scale ? size : comparison->scale;
            counts[ilogb((double)size) - LEAST_EXPONENT]++;
            count++;
        }
    }
    int median = 0;
    for (size_t below = counts[0]; 2 * below < count; below += counts[median])
        median++;
    comparison->usual = fminl(comparison->scale, ldexpl(MOST_MEDIANS, median + LEAST_EXPONENT));
}

static long double difference_of(long double got, long double expected)
{
    if (got == expected || (isnan(got) && isnan(expected)))
        return 0;
    return isfinite(got) && isfinite(expected) ? fabsl(got - expected) : INFINITY;
}

static long double allowance_for(const Comparison *comparison, long double expected)
{
    const Expectation *expectation = comparison->expectation;
    long double size = isfinite(expected) ? fabsl(expected) : 0;
    if (expectation->bound != BOUND_ROUNDING)
        return expectation->threshold * (expectation->bound == BOUND_RELATIVE ? size : 1);
    if (!scalar_is_float(comparison->scalar) || comparison->checker->exact)
        return 0;
    return ROUNDING_ULPS * float_epsilon(comparison->scalar) * fmaxl(comparison->usual, size);
}

static Trial failure_at(const Comparison *comparison, const Sample *sample, size_t at, long double allowance)
{
    Arena *arena = comparison->checker->arena;
    Scalar scalar = comparison->scalar;
    int slot = comparison->expectation->slot;
    long double got = number_load(scalar, comparison->got + at),
                expected = number_load(scalar, comparison->expected + at);
    bool is_near =
        scalar_is_float(scalar) && difference_of(got, expected) <= cbrt(float_epsilon(scalar)) * comparison->scale;
    const char *deed = slot == sample->layout->result
                           ? "returned"
                           : arena_format(arena, "left %s as", place_name(arena, sample, slot, at));
    const char *limit = comparison->expectation->bound == BOUND_SUM
                            ? arena_format(arena, ", which takes the sum of the differences past %.3Lg", allowance)
                        : is_near ? arena_format(arena, "; a difference of %.3Lg is allowed", allowance)
                                  : "";
    return (Trial){.status = is_near ? TRIAL_INACCURATE : TRIAL_WRONG,
                   .message = arena_format(arena, "%s %s where %s is expected%s", deed, number_text(arena, scalar, got),
                                           number_text(arena, scalar, expected), limit)};
}

const char *expected_contents(const Sample *sample, const Expectation *expectation)
{
    return expectation->numbers ? expectation->numbers : sample_contents(sample, SECTION_EXPECTED, expectation->slot);
}

Trial expectation_judge(const Checker *checker, const Sample *sample, const Expectation *expectation, const char *got)
{
    int slot = expectation->slot;
    Scalar scalar = slot_parameter(sample, slot)->scalar;
    Comparison comparison = {checker,
                             expectation,
                             scalar,
                             got,
                             expected_contents(sample, expectation),
                             sample->layout->slots[slot].bytes,
                             .width = (size_t)scalar_bytes(scalar)};
    if (!memcmp(comparison.got, comparison.expected, comparison.bytes))
        return (Trial){.message = ""};
    find_scales(&comparison);
    long double tolerated = scalar_is_float(scalar) ? checker->tolerance * comparison.scale : 0, sum = 0, worst = 0;
    for (size_t at = 0; at < comparison.bytes; at += comparison.width) {
        long double expected = number_load(scalar, comparison.expected + at);
        long double difference = difference_of(number_load(scalar, comparison.got + at), expected);
        worst = difference > worst ? difference : worst;
        if (difference <= tolerated)
            continue;
        sum += difference;
        long double allowance = allowance_for(&comparison, expected);
        if ((expectation->bound == BOUND_SUM ? sum : difference) > allowance)
            return failure_at(&comparison, sample, at, fmaxl(allowance, tolerated));
    }
    return (Trial){.message = "", .error = comparison.scale > 0 ? (double)(worst / comparison.scale) : 0};
}

Trial standard_judge(const Checker *checker, const Sample *sample)
{
    const Program *program = checker->arguments->program;
    for (int slot = 0; slot < program->parameters.count; slot++)
        if (program->parameters.items[slot].constant && sample->layout->changed[SECTION_TRIAL][slot])
            return (Trial){.status = TRIAL_WRONG,
                           .message = arena_format(checker->arena, "changed `%s`, whose AccessType is ReadOnly",
                                                   slot_name(sample, slot))};
    Trial worst = {.message = ""};
    FOR_EACH (expectation, checker->arguments->standard->expectations) {
        Trial trial =
            expectation_judge(checker, sample, expectation, sample_contents(sample, SECTION_TRIAL, expectation->slot));
        if (trial.status != TRIAL_OK)
            return trial;
        worst = trial.error > worst.error ? trial : worst;
    }
    return worst;
}
