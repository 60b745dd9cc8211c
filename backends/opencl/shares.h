/* Divides a loop of work-items, or two perfectly nested ones, among the work-items of one group. */
#ifndef WHET_BACKENDS_OPENCL_SHARES_H
#define WHET_BACKENDS_OPENCL_SHARES_H

#include "backends/opencl/kernel.h"

/* For any spread loop inside a loop of groups. Returns false after refusing. */
bool can_share_in_group(Pass *pass, const Stmt *loop, int items);

/* What work-item number `item` does of it. */
const Stmt *share_in_group(Arena *arena, const Stmt *loop, const Expr *item, int items);

/* The same for a loop that assigns nothing but private partial results. It has as many steps under way at once as its
 * schedule's `depth` says. */
const Stmt *share_in_rounds(Arena *arena, const Stmt *loop, const Expr *item, int items);

#endif
