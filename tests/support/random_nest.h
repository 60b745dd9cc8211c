/* Small random nests with random constraints, for the scheduler. Their loops are so short that a test can go through
 * every run of every statement. */
#ifndef WHET_TESTS_SUPPORT_RANDOM_NEST_H
#define WHET_TESTS_SUPPORT_RANDOM_NEST_H

#include "autotune/schedule/constraints.h"
#include "tests/fuzz/random.h"

enum { NEST_LOOPS = 4, NEST_STATEMENTS = 4, NEST_DEPTH = 3, NEST_ARRAYS = 4, NEST_SIDE = 9 };

/* `array[subscripts]`, each a loop's counter, or 0 for a loop of -1, plus an offset; or a statement's variable. */
typedef struct {
    int array; /* -1 for a variable */
    int declaration;
    int loops[2], offsets[2];
} Place;

typedef struct {
    int around[NEST_DEPTH], depth;
    Place target, sources[2];
} RandomStatement;

typedef struct {
    int parent; /* or -1 */
    int trips;
    bool triangular; /* it starts at its parent's counter */
    whet_loop_tag tag;
} RandomLoop;

typedef struct {
    RandomLoop loops[NEST_LOOPS];
    RandomStatement statements[NEST_STATEMENTS];
    int loop_count, statement_count;
    bool on_opencl;
    int priority[2], order[2]; /* loops, and statements; -1 if there is none */
    Set groups[2];

    const Region *region; /* all that, as the scheduler takes it */
    whet_constraints constraints;
} RandomNest;

RandomNest random_nest(Arena *arena, Random *random);

/* What the region leaves in its arrays. The loops in `backwards` run from their last iteration to their first. */
typedef struct {
    long elements[NEST_ARRAYS][NEST_SIDE * NEST_SIDE];
} Outcome;

Outcome interpret_nest(const Region *region, SymbolList backwards);

#endif
