/* A value is judged by the best time that was reached with it. But a search changes several choices at once, so a value
 * may only ever have been tried in bad company. To allow for that, the logarithm of the time is fitted as a sum of one
 * term for each choice's value, and a trial is let off what the fit blames on its other choices. The fit alone would
 * mislead where choices interact, as the sides of a tile do.
 *
 * A choice's terms average 0 over the trials that asked it, so what a whole branch gains goes to the choice that opens
 * the branch. */
#include "autotune/report/influence.h"

#include "autotune/search/space.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SWEEPS = 60 };

/* Each term is pulled towards 0 as by this many trials. Choices that only ever changed together then share their
 * effect, where the first would take it all. */
static const double PRIOR_TRIALS = 0.25;

typedef struct {
    int value;
    LIST(int) trials; /* indexes into the model's */
    double term;
} Level;

typedef struct {
    const char *name;
    LIST(Level) levels;
} Factor;

typedef struct {
    Arena *arena;
    LIST(Factor) factors;
    AttemptList trials; /* those that have a time */
    LIST(double) residuals;
} Model;

static Factor *factor_named(Model *model, const char *name)
{
    FOR_EACH (factor, model->factors)
        if (!strcmp(factor->name, name))
            return factor;
    PUSH(model->arena, model->factors, (Factor){.name = name});
    return &model->factors.items[model->factors.count - 1];
}

static Level *level_of(Model *model, Answer answer)
{
    Factor *factor = factor_named(model, answer.name);
    FOR_EACH (level, factor->levels)
        if (level->value == answer.value)
            return level;
    PUSH(model->arena, factor->levels, (Level){.value = answer.value});
    return &factor->levels.items[factor->levels.count - 1];
}

static void center(Model *model)
{
    double sum = 0;
    FOR_EACH (residual, model->residuals)
        sum += *residual;
    FOR_EACH (residual, model->residuals)
        *residual -= sum / model->residuals.count;
}

static double unexplained(const Model *model, const Level *level)
{
    double sum = 0;
    FOR_EACH (trial, level->trials)
        sum += model->residuals.items[*trial] + level->term;
    return sum;
}

/* The best terms for one choice that average 0, with those of the others as they are. */
static void refit(Model *model, Factor *factor)
{
    double excess = 0, slack = 0;
    FOR_EACH (level, factor->levels) {
        double count = level->trials.count, weight = count / (count + PRIOR_TRIALS);
        excess += weight * unexplained(model, level);
        slack += weight * count;
    }
    FOR_EACH (level, factor->levels) {
        double count = level->trials.count;
        double term = (unexplained(model, level) - count * excess / slack) / (count + PRIOR_TRIALS);
        FOR_EACH (trial, level->trials)
            model->residuals.items[*trial] -= term - level->term;
        level->term = term;
    }
}

static int by_value(const void *a, const void *b)
{
    int first = ((const ValueEffect *)a)->value, second = ((const ValueEffect *)b)->value;
    return (first > second) - (first < second);
}

static int by_weight(const void *a, const void *b)
{
    const Influence *first = a, *second = b;
    return first->factor != second->factor ? (first->factor < second->factor ? 1 : -1)
                                           : strcmp(first->choice, second->choice);
}

static const Attempt *fastest_to_ask(const Model *model, const Factor *factor)
{
    const Attempt *fastest = NULL;
    FOR_EACH (level, factor->levels)
        FOR_EACH (trial, level->trials)
            if (!fastest || model->trials.items[*trial].seconds < fastest->seconds)
                fastest = &model->trials.items[*trial];
    return fastest;
}

/* How many times as long the trial took as the reference, less the harm of its other choices. */
static double own_slowdown(Model *model, const Attempt *trial, const Attempt *reference, const char *choice)
{
    double harm = 0;
    FOR_EACH (answer, trial->choices) {
        const Answer *usual = answers_find(reference->choices, answer->name);
        if (usual && usual->value != answer->value && strcmp(answer->name, choice) != 0)
            harm += fmax(level_of(model, *answer)->term - level_of(model, *usual)->term, 0);
    }
    return fmax(trial->seconds / reference->seconds / exp(harm), 1);
}

static Influence influence_of(Model *model, const Factor *factor)
{
    const Attempt *reference = fastest_to_ask(model, factor);
    Influence influence = {.choice = factor->name};
    FOR_EACH (level, factor->levels) {
        double least = INFINITY;
        FOR_EACH (trial, level->trials)
            least = fmin(least, own_slowdown(model, &model->trials.items[*trial], reference, factor->name));
        PUSH(model->arena, influence.values, (ValueEffect){level->value, level->trials.count, least});
        influence.factor = fmax(influence.factor, least);
    }
    if (influence.values.count)
        qsort(influence.values.items, (size_t)influence.values.count, sizeof(ValueEffect), by_value);
    return influence;
}

InfluenceList influences_of(Arena *arena, AttemptList attempts)
{
    Model model = {.arena = arena};
    FOR_EACH (attempt, attempts) {
        if (attempt->seconds <= 0)
            continue;
        FOR_EACH (answer, attempt->choices) {
            Level *level = level_of(&model, *answer);
            PUSH(arena, level->trials, model.residuals.count);
        }
        PUSH(arena, model.trials, *attempt);
        PUSH(arena, model.residuals, log(attempt->seconds));
    }
    for (int sweep = 0; sweep < SWEEPS; sweep++) {
        center(&model);
        FOR_EACH (factor, model.factors)
            refit(&model, factor);
    }

    InfluenceList influences = {0};
    FOR_EACH (factor, model.factors)
        if (factor->levels.count > 1)
            PUSH(arena, influences, influence_of(&model, factor));
    if (influences.count)
        qsort(influences.items, (size_t)influences.count, sizeof(Influence), by_weight);
    return influences;
}
