/* A Gaussian process on the ranks of the times. Ranks, since a few dreadful times would drown the differences among the
 * good ones, and since a failure then needs no time: it is last.
 *
 * The squared distance between two points is a sum over the traits of each choice. So each value of each choice has a
 * row of distances from the fitted points. Any point's distances are the leader's, with a row exchanged for each answer
 * in which the two differ. */
#include "autotune/search/surrogate.h"

#include "autotune/search/gaussian.h"

#include <math.h>

/* The squared distance across a whole space, in weights of one of its choices. */
static const float SPAN = 3;

/* After this many points, the risk of a change counts half. */
static const float CAUTIOUS_POINTS = 50;

static const float LEARNING_RATE = 0.5F;

typedef struct {
    float *gaps[TRAIT_COUNT]; /* from each fitted point, squared and weighted; NULL for a trait that is idle */
    float *distances;         /* their sum */
    float hope, risk;
} Level;

typedef struct {
    Axis axis;
    float weights[TRAIT_COUNT];
    Place *places;  /* of each fitted point */
    Level **levels; /* made on demand, since a choice may have thousands */
} Factor;

struct Surrogate {
    Arena *arena;
    Factor *factors; /* one for each dimension */
    int factor_count;
    int **levels; /* of each fitted point */
    bool has_defaults;
    float caution; /* how much of a risk counts */
    Gaussian gaussian;
    float *from_leader; /* the distances from the first point */
    double bar;         /* its target, less its hopes */
    float *row;         /* room to work in */
};

static const Level *level_of(Surrogate *surrogate, int index, int number)
{
    const Factor *factor = &surrogate->factors[index];
    if (factor->levels[number])
        return factor->levels[number];
    int count = surrogate->gaussian.count;
    Level *level = factor->levels[number] = NEW(surrogate->arena, Level);
    level->distances = row_new(surrogate->arena, count);
    Place place = axis_place(&factor->axis, number);
    for (Trait trait = 0; trait < TRAIT_COUNT; trait++) {
        if (factor->weights[trait] == 0)
            continue;
        float *gaps = level->gaps[trait] = row_new(surrogate->arena, count);
        for (int point = 0; point < count; point++)
            gaps[point] = factor->weights[trait] * trait_gap(trait, place.of[trait], factor->places[point].of[trait]);
        row_add(level->distances, 1, gaps, count);
    }

    bool tried = false;
    for (int point = 0; point < count && !tried; point++)
        tried = surrogate->levels[point][index] == number;
    if (surrogate->has_defaults)
        level->risk = surrogate->caution * axis_risk(&factor->axis, surrogate->levels[0][index], number, tried);
    else
        level->hope = axis_hope(&factor->axis, number);
    return level;
}

static int *levels_of(Arena *arena, const Space *space, const Point *point)
{
    int *levels = NEW_ARRAY(arena, int, space->dimensions.count);
    for (int index = 0; index < space->dimensions.count; index++)
        levels[index] = space->dimensions.items[index].usual;
    for (int asked = 0; asked < point->choices.count; asked++)
        levels[point->cells[asked].dimension] = point->cells[asked].level;
    return levels;
}

static Factor factor_new(const Surrogate *surrogate, int index, Axis axis, float scale, Relevance relevance)
{
    Factor factor = {.axis = axis,
                     .places = NEW_ARRAY(surrogate->arena, Place, surrogate->gaussian.count),
                     .levels = NEW_ARRAY(surrogate->arena, Level *, axis.count)};
    for (Trait trait = 0; trait < TRAIT_COUNT; trait++)
        factor.weights[trait] = scale * axis.weights[trait] * expf(relevance.of[trait]);
    for (int point = 0; point < surrogate->gaussian.count; point++) {
        int level = surrogate->levels[point][index];
        factor.places[point] =
            point && level == surrogate->levels[0][index] ? factor.places[0] : axis_place(&axis, level);
    }
    return factor;
}

/* How a point stands to the leader before any time is known. */
typedef struct {
    float hope, risk;
} Prospect;

/* Also gives its distances from the first `count` points. */
static Prospect locate(Surrogate *surrogate, const int *levels, float *distances, int count)
{
    Prospect prospect = {0};
    const int *leading = surrogate->levels[0];
    row_copy(distances, surrogate->from_leader, count);
    for (int index = 0; index < surrogate->factor_count; index++) {
        if (levels[index] == leading[index])
            continue;
        const Level *own = level_of(surrogate, index, levels[index]), *led = level_of(surrogate, index, leading[index]);
        row_add(distances, 1, own->distances, count);
        row_add(distances, -1, led->distances, count);
        prospect.hope += own->hope - led->hope;
        prospect.risk += own->risk;
    }
    return prospect;
}

/* The root of a rank spreads the best points apart. Equal times share a rank. */
static void rank_times(float *targets, PointList points)
{
    static const double LEAST_VARIANCE = 0.01;
    double sum = 0, squares = 0;
    for (int first = 0, last = 0; first < points.count; first = last) {
        last++;
        while (last < points.count &&
               score_seconds(points.items[last]->score) == score_seconds(points.items[first]->score))
            last++;
        double target = -sqrt((first + last) / 2.0 / points.count);
        for (int point = first; point < last; point++)
            targets[point] = (float)target;
        sum += target * (last - first);
        squares += target * target * (last - first);
    }
    double mean = sum / points.count, deviation = sqrt(fmax(squares / points.count - mean * mean, LEAST_VARIANCE));
    for (int point = 0; point < points.count; point++)
        targets[point] = (float)((targets[point] - mean) / deviation);
}

/* The process is left to explain what the hopes do not. */
static void fit_ranks(Surrogate *surrogate, PointList points)
{
    Gaussian *gaussian = &surrogate->gaussian;
    rank_times(gaussian->targets, points);
    float usual_hope = 0;
    for (int point = 0; point < points.count; point++) {
        float hope = locate(surrogate, surrogate->levels[point], gaussian->distances[point], point).hope;
        gaussian->targets[point] -= hope;
        usual_hope += hope / (float)points.count;
    }
    for (int point = 0; point < points.count; point++)
        gaussian->targets[point] += usual_hope;
    surrogate->bar = gaussian->targets[0];
    gaussian_fit(surrogate->arena, gaussian);
}

Surrogate *surrogate_fit(Arena *scratch, const Space *space, PointList points, RelevanceList relevances)
{
    Surrogate *surrogate = NEW(scratch, Surrogate);
    *surrogate = (Surrogate){.arena = scratch,
                             .factors = NEW_ARRAY(scratch, Factor, space->dimensions.count),
                             .factor_count = space->dimensions.count,
                             .levels = NEW_ARRAY(scratch, int *, points.count),
                             .has_defaults = space_has_defaults(space),
                             .caution = CAUTIOUS_POINTS / (CAUTIOUS_POINTS + (float)space->points.count),
                             .gaussian = gaussian_new(scratch, points.count),
                             .from_leader = row_new(scratch, points.count),
                             .row = row_new(scratch, points.count)};
    for (int point = 0; point < points.count; point++)
        surrogate->levels[point] = levels_of(scratch, space, points.items[point]);
    int varying = 0;
    FOR_EACH (choice, points.items[0]->choices)
        varying += choice->values.count > 1;
    for (int index = 0; index < surrogate->factor_count; index++) {
        surrogate->factors[index] =
            factor_new(surrogate, index, axis_of(&space->dimensions.items[index]), SPAN / fmaxf((float)varying, 2),
                       index < relevances.count ? relevances.items[index] : (Relevance){0});
        row_add(surrogate->from_leader, 1, level_of(surrogate, index, surrogate->levels[0][index])->distances,
                points.count);
    }
    fit_ranks(surrogate, points);
    return surrogate;
}

/* A bounded step up the likelihood, with a standard normal prior. */
void surrogate_learn(Surrogate *surrogate, Relevance *relevances)
{
    float **slopes = gaussian_slopes(surrogate->arena, &surrogate->gaussian);
    for (int index = 0; index < surrogate->factor_count; index++)
        for (Trait trait = 0; trait < TRAIT_COUNT; trait++) {
            if (surrogate->factors[index].weights[trait] == 0)
                continue;
            float pull = -relevances[index].of[trait];
            for (int point = 1; point < surrogate->gaussian.count; point++)
                pull += row_dot(slopes[point], level_of(surrogate, index, surrogate->levels[point][index])->gaps[trait],
                                point);
            relevances[index].of[trait] += LEARNING_RATE * pull / (1 + fabsf(pull));
        }
}

const int *surrogate_levels(const Surrogate *surrogate, int index)
{
    return surrogate->levels[index];
}

double surrogate_promise(Surrogate *surrogate, const int *levels, double least)
{
    Prospect prospect = locate(surrogate, levels, surrogate->row, surrogate->gaussian.count);
    return gaussian_improvement(&surrogate->gaussian, surrogate->row, surrogate->bar + prospect.risk - prospect.hope,
                                least);
}
