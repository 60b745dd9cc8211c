/* What stands behind problem.h's opaque types: the file's values and formulas, as Python has them. */
#ifndef WHET_AUTOTUNE_PROBLEM_RULES_H
#define WHET_AUTOTUNE_PROBLEM_RULES_H

#include "autotune/problem/problem.h"
#include "autotune/problem/python/python.h"

/* Its slots are the parameters, in their order, and then ProblemSize where it may name that. */
struct ProblemFormula {
    const char *place, *text;
    const PyFormula *code;
};

typedef LIST(const ProblemFormula *) ProblemFormulaList;

struct ProblemRules {
    StringList names;
    LIST(PyValue) values; /* for each parameter, a list */
    ProblemFormulaList conditions;
    PyValue problem_size; /* a list; empty if there is none, or it is not the same for all configurations */
};

/* In each dimension, the number of work-groups is `size` over the product of `divisors`, rounded up. */
struct ProblemGrid {
    int dimensions;
    const ProblemFormula *size[3], *local[3]; /* NULL for 1 */
    ProblemFormulaList divisors[3];
    bool counts_items; /* or else `size` is the number of work-items, as it stands */
};

/* The slots for a configuration; for NULL, with the first value of each parameter. */
PyValue *problem_slots(Arena *arena, const TuningProblem *problem, ProblemConfiguration configuration);

/* "p.json: ...Expression: `a % b`: division by zero, where a=1, b=0". `configuration` may be NULL. */
const char *problem_formula_error(Arena *arena, const TuningProblem *problem, const ProblemFormula *formula,
                                  ProblemConfiguration configuration, const char *reason);

/* Evaluates a size, which is whole and at least 1. A float is cut to a whole number, as Kernel Tuner does. */
bool problem_size_of(Arena *arena, const TuningProblem *problem, const ProblemFormula *formula, const PyValue *slots,
                     ProblemConfiguration configuration, long *size, const char **error);

int problem_parameter_index(const TuningProblem *problem, const char *name); /* or -1 */

#endif
