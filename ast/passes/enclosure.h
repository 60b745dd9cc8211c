/* What a pass may do inside a loop that is scheduled already. That schedule was checked against the body as it stood,
 * and a new temporary or a reshaped sum would break it. Each of these returns false after refusing. */
#ifndef WHET_AST_PASSES_ENCLOSURE_H
#define WHET_AST_PASSES_ENCLOSURE_H

#include "ast/passes/pass.h"

/* For a pass that rewrites statements: nothing in the loop has a schedule, and no loop around it. */
bool require_plain_nest(Pass *pass, const Region *region, const Stmt *loop);

/* For one that leaves each outer iteration with the same accesses to what they share: the loops around may also be on
 * threads, work-groups or work-items, and have partial results. */
bool require_plain_or_spread_nest(Pass *pass, const Region *region, const Stmt *loop);

/* For one that schedules: the loop is no part of a nest whose tiles work-groups take. */
bool require_untiled(Pass *pass, const Region *region, const Stmt *loop);

#endif
