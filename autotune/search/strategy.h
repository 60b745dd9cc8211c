/* A way to pick the next answers to try. A new strategy is one file, and one line in the table in search.c. */
#ifndef WHET_AUTOTUNE_SEARCH_STRATEGY_H
#define WHET_AUTOTUNE_SEARCH_STRATEGY_H

#include "autotune/search/space.h"

typedef LIST(AnswerList) StartList;

typedef struct {
    const char *name;

    /* Returns the strategy's own state, in the arena. */
    void *(*start)(Arena *arena, unsigned long seed);

    /* Gives answers, in `scratch`, for which space_is_open() holds; or returns false when there are none. The space
     * holds at least the defaults. It must depend on the seed and on the spaces that it has been shown, and nothing
     * else, since a run resumes by asking again. */
    bool (*suggest)(void *state, Arena *scratch, const Space *space, AnswerList *answers);

    /* Up to `count` answers that it is likely to suggest soon, should the leader stay. NULL if it cannot tell. */
    StartList (*foresee)(const void *state, Arena *scratch, const Space *space, int count);

    bool aims; /* it tries the likeliest gains first, so a long run without any shows that few are left */
} Strategy;

extern const Strategy model_strategy, evolution_strategy, random_strategy, exhaustive_strategy, climb_strategy;

#endif
