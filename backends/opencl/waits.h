/* Decides where the work-items of a group must wait for each other. */
#ifndef WHET_BACKENDS_OPENCL_WAITS_H
#define WHET_BACKENDS_OPENCL_WAITS_H

#include "ast/passes/pass.h"

typedef enum {
    ROLE_ALL,     /* each work-item runs it, and stores only to its own variables */
    ROLE_FIRST,   /* it stores only to what they have in common, so the first alone runs it */
    ROLE_SHARED,  /* a loop whose iterations they share */
    ROLE_CONTROL, /* a block, a loop or a branch that all step through, and whose statements have roles of their own */
} Role;

/* Of a statement in a group's body. `own` is what each work-item has a copy of. */
Role role_in_group(Arena *arena, SymbolList own, const Stmt *stmt);

/* The body with a barrier wherever two work-items could otherwise race. It declares only what each has a copy of, and
 * its reductions have targets. Those inside a reduction's tree or a scan come with their lowering. */
const Stmt *with_barriers(Pass *pass, const Stmt *body);

#endif
