/* Every number here is the same for all spaces. None is critical: the model learns its own weights from these. */
#include "autotune/search/axis.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_ALTERNATIVES = 8 };

static const float FLAG_WEIGHTS[TRAIT_COUNT] = {[TRAIT_IDENTITY] = 0.55F};
static const float INDEX_WEIGHTS[TRAIT_COUNT] = {[TRAIT_SIZE] = 0.3F, [TRAIT_IDENTITY] = 0.4F};
static const float SIZE_WEIGHTS[TRAIT_COUNT] = {[TRAIT_SIZE] = 1, [TRAIT_IDENTITY] = 0.15F, [TRAIT_ROUNDNESS] = 0.5F};

/* The share of a size's effect that is jagged rather than smooth. */
static const float ROUGHNESS = 0.3F;

/* Hardware favours powers of two. */
static const float ROUND_HOPE = 0.3F;

/* Defaults are good, so most changes lose. The next size up or down loses least, and is worth a first try. */
static const float CHANGE_RISK = 0.6F, LEAP_RISK = 1.4F, FIRST_TRY_RELIEF = 0.4F;

static bool is_round(int value)
{
    return value <= 0 || !(value & (value - 1));
}

Axis axis_of(const Dimension *dimension)
{
    const int *values = dimension->values.items;
    Axis axis = {.values = values, .count = dimension->values.count, .least = values[0], .most = values[0]};
    int round = 0;
    FOR_EACH (value, dimension->values) {
        axis.least = *value < axis.least ? *value : axis.least;
        axis.most = *value > axis.most ? *value : axis.most;
        round += is_round(*value);
    }
    axis.is_index = axis.count <= 2 || (axis.count <= MOST_ALTERNATIVES && !axis.least && axis.most == axis.count - 1);
    const float *weights = axis.count == 2 ? FLAG_WEIGHTS : axis.is_index ? INDEX_WEIGHTS : SIZE_WEIGHTS;
    for (Trait trait = 0; trait < TRAIT_COUNT && axis.count > 1; trait++)
        axis.weights[trait] = weights[trait];
    /* Where the values only count, the powers of two among them mean nothing. */
    if (!round || round == axis.count || (!axis.least && axis.most == axis.count - 1))
        axis.weights[TRAIT_ROUNDNESS] = 0;
    return axis;
}

/* Sizes lie on a logarithmic scale. Anything else lies in the order offered, where neighbours are alike. */
Place axis_place(const Axis *axis, int level)
{
    int value = axis->values[level];
    double size = axis->count < 2   ? 0
                  : axis->least > 0 ? log((double)value / axis->least) / log((double)axis->most / axis->least)
                                    : (double)level / (axis->count - 1);
    return (Place){{[TRAIT_SIZE] = (float)size, [TRAIT_IDENTITY] = (float)level, [TRAIT_ROUNDNESS] = is_round(value)}};
}

float trait_gap(Trait trait, float first, float second)
{
    float gap = fabsf(first - second);
    return trait == TRAIT_SIZE ? gap * (ROUGHNESS + (1 - ROUGHNESS) * gap) : (float)(gap > 0);
}

float axis_hope(const Axis *axis, int level)
{
    return axis->weights[TRAIT_ROUNDNESS] > 0 && is_round(axis->values[level]) ? ROUND_HOPE : 0;
}

float axis_risk(const Axis *axis, int leading, int level, bool tried)
{
    if (level == leading)
        return 0;
    if (axis->is_index)
        return CHANGE_RISK;
    return CHANGE_RISK + (abs(level - leading) > 1 ? LEAP_RISK : 0) - (tried ? 0 : FIRST_TRY_RELIEF);
}
