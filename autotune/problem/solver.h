/* Counts the ways to complete a partial configuration, without listing them.
 *
 * Work is measured in steps and never by the clock, so the same question always gets the same answer. */
#ifndef WHET_AUTOTUNE_PROBLEM_SOLVER_H
#define WHET_AUTOTUNE_PROBLEM_SOLVER_H

#include "autotune/problem/rules.h"

typedef struct Solver Solver;

/* A configuration for which no condition is false, but one cannot be evaluated, is counted and gives the fault. */
typedef struct {
    long double count;
    const char *fault; /* it lasts as long as the solver */
} Completions;

/* Only the parameters with a single value are set at first. Ask one solver either to count or to find. */
Solver *solver_new(const TuningProblem *problem);
void solver_free(Solver *solver);

/* A negative position opens the parameter again. */
void solver_set(Solver *solver, int parameter, int position);

/* Groups of parameters that are too much to count are sampled, which clears `*is_exact`. */
Completions solver_count(Solver *solver, unsigned long seed, bool *is_exact);

/* Whether there is any completion. It is unsure if that takes more than `*steps`, which becomes the steps taken. */
PyVerdict solver_find(Solver *solver, long *steps);

#endif
