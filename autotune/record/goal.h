/* What a function is tuned for: the settings of --caches, --objective and --slowdown. */
#ifndef WHET_AUTOTUNE_RECORD_GOAL_H
#define WHET_AUTOTUNE_RECORD_GOAL_H

#include "autotune/record/members.h"

typedef enum {
    OBJECTIVE_TIME,
    OBJECTIVE_ACCURACY,
    OBJECTIVE_ENERGY,
    OBJECTIVE_OTHER, /* a later whet's */
} Objective;

/* {0} is the least time, with warm caches. */
typedef struct {
    bool cold;
    Objective objective;
    double slowdown; /* with OBJECTIVE_ACCURACY: how many times as long as the fastest the winner may take */
} Goal;

/* OBJECTIVE_OTHER for a name that is none's. */
Objective objective_named(const char *name);

/* "faster", "more accurate" */
const char *objective_comparative(Objective objective);

/* Adds to an object of settings those that differ from their defaults. */
void goal_to_json(json_t *settings, Goal goal);
Goal goal_from_json(Cursor settings);

bool goal_equal(Goal a, Goal b);

#endif
