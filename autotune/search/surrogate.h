/* What the times so far say of the points that have not been tried.
 *
 * Here a point is its levels, one for each of the space's dimensions. */
#ifndef WHET_AUTOTUNE_SEARCH_SURROGATE_H
#define WHET_AUTOTUNE_SEARCH_SURROGATE_H

#include "autotune/search/axis.h"

/* How much each trait of a dimension matters, as the logarithm of a factor on its weight. It starts as zeros. */
typedef struct {
    float of[TRAIT_COUNT];
} Relevance;

typedef LIST(Relevance) RelevanceList;

typedef struct Surrogate Surrogate;

/* `points` all have their choices, and come fastest first; there is at least one. `relevances` are those of the first
 * dimensions. */
Surrogate *surrogate_fit(Arena *scratch, const Space *space, PointList points, RelevanceList relevances);

/* Moves the relevances, one for each dimension, a step toward those that would best explain the times. */
void surrogate_learn(Surrogate *surrogate, Relevance *relevances);

/* Of one of the points that were fitted. A choice that it was not asked counts as answered with the default. */
const int *surrogate_levels(const Surrogate *surrogate, int index);

/* The expected gain from trying a point. One below `least` may be returned as 0. */
double surrogate_promise(Surrogate *surrogate, const int *levels, double least);

#endif
