/* The solver's state, and how it breaks what is still open into groups that can be counted apart. */
#ifndef WHET_AUTOTUNE_PROBLEM_GROUPS_H
#define WHET_AUTOTUNE_PROBLEM_GROUPS_H

#include "autotune/problem/solver.h"
#include "autotune/search/dice.h"

typedef enum { GOAL_COUNT, GOAL_FIND, GOAL_SAMPLE } Goal;

/* Open parameters, and the conditions on them that are not settled; both in ascending order. */
typedef struct {
    int *parameters, *conditions;
    int parameter_count, condition_count;
} Group;

typedef struct Memo Memo;

/* Room for one depth of the descent. */
typedef struct {
    Group rest, part;
    int *leaders; /* for each parameter, another of its group, or itself if it stands for the group */
} Level;

struct Solver {
    Arena *arena;
    const TuningProblem *problem;
    PyMachine machine; /* its steps count all the work */
    long step_limit;
    Goal goal;
    Dice dice;
    int *positions; /* -1 for an open parameter */
    PyValue *slots;
    PyBounds *bounds, *widest;
    Level *levels;
    Memo **memos;
    int *key, *marks;
    long counting_steps, sampling_steps; /* that are left */
    bool has_sampled;
};

static inline PyValue values_of(const Solver *solver, int parameter)
{
    return solver->problem->rules->values.items[parameter];
}

static inline const PyFormula *code_of(const Solver *solver, int condition)
{
    return solver->problem->rules->conditions.items[condition]->code;
}

static inline bool is_spent(const Solver *solver)
{
    return solver->machine.steps > solver->step_limit;
}

/* Empty, with room for all parameters and conditions. */
Group group_new(const Solver *solver);

/* Leaves in the level's `rest` what is open of the group now that `changed` is set; -1 stands for all parameters.
 * Returns false if a condition is false, or the steps have run out. */
bool group_narrow(Solver *solver, Level *level, const Group *group, int changed, const char **fault);

/* The first finds the level's leaders for its `rest`. The second then makes one leader's group its `part`. */
void group_split(Solver *solver, Level *level);
void group_gather(Solver *solver, Level *level, int leader);

#endif
