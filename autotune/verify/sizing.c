#include "autotune/verify/sizing.h"

#include "autotune/measure/clock.h"
#include "autotune/measure/shape.h"
#include "autotune/record/digest.h"
#include "autotune/search/dice.h"
#include "autotune/tune/edges.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { RANDOM_SIZES = 24, INPUTS_AT_ONE_SIZE = 16, INPUTS_WHILE_SHRINKING = 2, MOST_SHRINKING_TRIES = 200 };
enum { RESOLUTION = 1 << 30, TINY = 4, MOST_ROUNDS = 16, MOST_DIVISOR = 256, LARGEST_POWER = 7 };

static const double CHECKING_SECONDS = 20;

static long *copy_integers(Arena *arena, const Arguments *arguments, const long *integers)
{
    return arena_copy(arena, integers, sizeof(long) * (size_t)arguments->program->parameters.count);
}

/* Tiny, or beside a small multiple of an answer, or anything up to `most` with each order of magnitude as likely. */
static long random_size(Dice *dice, AnswerList answers, long most)
{
    long size = lround(pow((double)most, (double)dice_below(dice, RESOLUTION) / (double)RESOLUTION));
    int kind = dice_below(dice, 6), edge = answers.count ? answers.items[dice_below(dice, answers.count)].value : 0;
    if (kind == 0)
        size = dice_below(dice, TINY);
    else if (kind < 3 && edge > 1)
        size = (long)edge * (1 + dice_below(dice, 4)) + dice_below(dice, 3) - 1;
    return size < most ? size : most;
}

/* One that is likely to pass a test that `scale` passes, such as for being even, a power of two, or large. */
static long kindred_size(Dice *dice, long scale)
{
    LIST(long) divisors = {(long[MOST_DIVISOR]){0}, 0};
    for (long divisor = 1; divisor <= MOST_DIVISOR; divisor++)
        if (scale % divisor == 0)
            divisors.items[divisors.count++] = divisor;
    int kind = dice_below(dice, 4);
    long unit = divisors.items[dice_below(dice, divisors.count)];
    if (kind == 0 || scale < 1)
        return scale;
    if (kind == 1)
        return scale / unit;
    if (kind == 2)
        return unit * (1 + dice_below(dice, (int)(scale / unit < TINY ? scale / unit : TINY)));
    long less = scale - (1L << dice_below(dice, LARGEST_POWER + 1)) * (1 + dice_below(dice, TINY));
    return less > 0 ? less : scale;
}

static SizePlan random_plan(const Examinee *examinee, AnswerList answers, Dice *dice, bool kindred)
{
    const Arguments *arguments = examinee->arguments;
    LIST(int) varied = {0};
    for (int index = 0; index < arguments->program->parameters.count; index++)
        if (shape_is_free(examinee->arena, arguments, index))
            PUSH(examinee->arena, varied, index);
    SizePlan plan = {0};
    while (varied.count && plan.count < RANDOM_SIZES) {
        long *integers = copy_integers(examinee->arena, arguments, arguments->integers);
        FOR_EACH (index, varied)
            integers[*index] =
                kindred ? kindred_size(dice, integers[*index]) : random_size(dice, answers, integers[*index]);
        PUSH(examinee->arena, plan, (PlannedSizes){integers, false});
    }
    return plan;
}

/* A check in which the original's code ran says nothing of a specializer. */
static Verdict without_declined(Verdict verdict)
{
    verdict.checks -= verdict.declined;
    if (verdict.status == TRIAL_OK && verdict.declined && !verdict.checks)
        verdict.message = "at those sizes, it ran the original's code";
    return verdict;
}

Verdict examine_everywhere(const Examinee *examinee, AnswerList answers, unsigned long seed)
{
    ValueList edges = edges_of(examinee->arena, NULL, answers);
    Verdict all = bench_verify(examinee->bench, examinee->candidate, edges.items, edges.count, CHECKING_SECONDS);
    Dice dice = dice_from(hash_more(seed, examinee->candidate.text, strlen(examinee->candidate.text)));
    double end = clock_seconds() + CHECKING_SECONDS;
    for (int round = 0, ran = 0; all.status == TRIAL_OK && round < MOST_ROUNDS && ran < RANDOM_SIZES / 2; round++) {
        Verdict next = bench_verify_at(examinee->bench, examinee->candidate,
                                       random_plan(examinee, answers, &dice, round > 0), end - clock_seconds());
        bool goes_on = next.declined && clock_seconds() < end;
        ran += next.checks - next.declined;
        next.checks += all.checks;
        next.declined += all.declined;
        FOR_EACH (skipped, all.skipped)
            PUSH(examinee->arena, next.skipped, *skipped);
        all = next;
        if (!goes_on)
            break;
    }
    return without_declined(all);
}

static Verdict examine_inputs(const Examinee *examinee, const long *integers, int inputs)
{
    SizePlan plan = {0};
    while (plan.count < inputs)
        PUSH(examinee->arena, plan, (PlannedSizes){integers, false});
    return bench_verify_at(examinee->bench, examinee->candidate, plan, CHECKING_SECONDS);
}

Verdict examine_at(const Examinee *examinee, const long *integers)
{
    return without_declined(examine_inputs(examinee, integers, INPUTS_AT_ONE_SIZE));
}

/* Tries 0, 1, 2 and 3 for one size, and then ever shorter steps down. Returns whether one still failed. */
static bool lower_size(const Examinee *examinee, Verdict *failure, int index, int *tries)
{
    long size = failure->integers[index];
    LIST(long) lower = {0};
    for (long value = 0; value < size && value < TINY; value++)
        PUSH(examinee->arena, lower, value);
    for (long step = size / 2; step > 0; step /= 2)
        if (size - step >= TINY)
            PUSH(examinee->arena, lower, size - step);
    FOR_EACH (value, lower) {
        if (++*tries > MOST_SHRINKING_TRIES)
            return false;
        long *integers = copy_integers(examinee->arena, examinee->arguments, failure->integers);
        integers[index] = *value;
        Verdict verdict = examine_inputs(examinee, integers, INPUTS_WHILE_SHRINKING);
        if (verdict.status == failure->status && verdict.integers) {
            *failure = verdict;
            return true;
        }
    }
    return false;
}

Verdict shrink_failure(const Examinee *examinee, Verdict failure)
{
    Verdict smallest = failure.integers ? examine_at(examinee, failure.integers) : (Verdict){0};
    if (smallest.status != failure.status || !smallest.integers) {
        failure.integers = NULL;
        return failure;
    }
    const Arguments *arguments = examinee->arguments;
    int tries = 0;
    /* Each hang takes seconds. */
    for (bool lowered = failure.status != TRIAL_HUNG; lowered;) {
        lowered = false;
        for (int index = 0; index < arguments->program->parameters.count; index++)
            if (shape_is_free(examinee->arena, arguments, index))
                lowered |= lower_size(examinee, &smallest, index, &tries);
    }
    return smallest;
}

StringList free_sizes(Arena *arena, const Arguments *arguments, const long *integers)
{
    StringList words = {0};
    for (int index = 0; index < arguments->program->parameters.count; index++)
        if (shape_is_free(arena, arguments, index))
            PUSH(arena, words,
                 arena_format(arena, "%s=%ld", arguments->program->parameters.items[index].name, integers[index]));
    return words;
}

const long *sizes_parse(Arena *arena, const Arguments *arguments, StringList words, const char **error)
{
    const Program *program = arguments->program;
    long *integers = copy_integers(arena, arguments, arguments->integers);
    FOR_EACH (word, words) {
        size_t length = strcspn(*word, "=");
        int index = parameter_named(program, arena_string(arena, *word, length));
        if (!(*word)[length] || index < 0 || !shape_is_free(arena, arguments, index)) {
            *error = arena_format(arena, "--at %s: expected NAME=NUMBER, for a size of `%s` that checks can vary",
                                  *word, program->name);
            return NULL;
        }
        long scale = arguments->integers[index];
        long most = scale + (scale < scalar_maximum(program->parameters.items[index].scalar) &&
                             !lies_in_library(program, index));
        char *end = NULL;
        errno = 0;
        integers[index] = strtol(*word + length + 1, &end, 10);
        if (errno || *end || end == *word + length + 1 || integers[index] < 0 || integers[index] > most) {
            *error =
                arena_format(arena, "--at %s: expected a whole number from 0 to %ld; --set raises that", *word, most);
            return NULL;
        }
    }
    return integers;
}
