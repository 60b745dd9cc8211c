/* What a specializer asks of a schedule, and what that means for the problem. */
#ifndef WHET_AUTOTUNE_SCHEDULE_CONSTRAINTS_H
#define WHET_AUTOTUNE_SCHEDULE_CONSTRAINTS_H

#include "autotune/schedule/tags.h"

typedef struct {
    const Symbol *first, *second;
} Priority;

typedef struct {
    StmtList first, second;
} StatementGroups;

/* A null handle is noted as NULL, and refused later. */
struct whet_constraints {
    Arena *arena;
    const whet_loop *nest; /* NULL for the whole region */
    TagList tags;
    LIST(Priority) priorities;
    LIST(StatementGroups) orders, separations;
};

/* Starts the problem with the nest's loops and statements, and all that the constraints say of them. Returns false
 * after refusing constraints that contradict each other or the device. */
bool state_constraints(Pass *pass, const Nest *nest, const whet_constraints *constraints, bool on_opencl,
                       Problem *problem);

#endif
