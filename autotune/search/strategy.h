/* A way to pick the next answers to try. A new strategy is one file, and one line in the table in search.c. */
#ifndef WHET_AUTOTUNE_SEARCH_STRATEGY_H
#define WHET_AUTOTUNE_SEARCH_STRATEGY_H

#include "autotune/search/space.h"

typedef LIST(AnswerList) StartList;

typedef struct {
    const char *name;

    /* Returns the strategy's own state, in the arena. */
    void *(*start)(Arena *arena, unsigned long seed);

    /* Gives answers, in `scratch`, for which space_find() finds nothing; or returns false when nothing is worth trying.
     * The space holds at least the defaults. It must depend on the seed and the space alone, since a run resumes by
     * asking again. */
    bool (*suggest)(void *state, Arena *scratch, const Space *space, AnswerList *answers);

    /* Up to `count` of its next suggestions, should the leader stay. It changes nothing. */
    StartList (*foresee)(Arena *scratch, const Space *space, int count);
} Strategy;

extern const Strategy climb_strategy;

#endif
