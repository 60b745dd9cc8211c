/* What is believed of one choice before anything is timed: which of its values are alike, and which are a gamble.
 *
 * A value is known by its level, which is its place among the dimension's values. */
#ifndef WHET_AUTOTUNE_SEARCH_AXIS_H
#define WHET_AUTOTUNE_SEARCH_AXIS_H

#include "autotune/search/space.h"

/* The ways in which two answers may differ. A round one is a power of two. */
typedef enum { TRAIT_SIZE, TRAIT_IDENTITY, TRAIT_ROUNDNESS, TRAIT_COUNT } Trait;

typedef struct {
    const int *values;
    int count, least, most;
    bool is_index;              /* a flag, or one of a few alternatives that need not be in any order */
    float weights[TRAIT_COUNT]; /* 0 for a trait in which its values do not differ */
} Axis;

Axis axis_of(const Dimension *dimension);

/* Where a value stands in each trait. */
typedef struct {
    float of[TRAIT_COUNT];
} Place;

Place axis_place(const Axis *axis, int level);

/* The squared distance, from 0 to 1, between two places in one trait. */
float trait_gap(Trait trait, float first, float second);

/* These two are in standard deviations of the model's targets. Where there are no defaults: how much better an answer
 * is expected to be. */
float axis_hope(const Axis *axis, int level);

/* Where there are: how much more a change from the leader's level must promise. `tried` says whether some point has
 * had the new one. */
float axis_risk(const Axis *axis, int leading, int level, bool tried);

#endif
