/* Direction vectors: how the iterations of two conflicting touches compare, in each of the loops around both. They
 * answer for every order of those loops at once. */
#ifndef WHET_AST_ANALYSIS_DIRECTIONS_H
#define WHET_AST_ANALYSIS_DIRECTIONS_H

#include "ast/analysis/analyzer.h"
#include "ast/analysis/touches.h"

#include <stdint.h>

/* Bit k is about the kth loop after the fixed ones. In a loop that is in neither set, the iterations are the same. */
typedef struct {
    uint64_t less;    /* the first touch has the earlier iteration */
    uint64_t greater; /* it may have the later one */
} DirectionVector;

typedef LIST(DirectionVector) DirectionVectors;

typedef struct {
    const Touch *first, *second;
    StmtList loops; /* around both, outermost first; at most 64 are not fixed */
    int fixed;      /* in so many of them, only the same iteration counts */
    bool precedes;  /* within one iteration of them all, the first comes before the second */
} TouchPair;

typedef struct DirectionFinder DirectionFinder;

/* It asks isl only so many questions, and then gives the cautious answers. */
DirectionFinder *direction_finder(Analyzer *analyzer, const Region *region);

/* The ways in which the first may touch a place before the second does. */
DirectionVectors find_directions(DirectionFinder *finder, const TouchPair *pair);

#endif
