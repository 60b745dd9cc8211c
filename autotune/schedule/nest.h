/* The part of a region that is to be scheduled, taken apart into numbered loops and statements. */
#ifndef WHET_AUTOTUNE_SCHEDULE_NEST_H
#define WHET_AUTOTUNE_SCHEDULE_NEST_H

#include "ast/analysis/access.h"
#include "ast/passes/pass.h"
#include "autotune/schedule/problem.h"

typedef struct {
    const Stmt *stmt;
    const Scope *scope; /* around it, up to the region's body */
    Set loops;          /* around it, in the nest */
} NestPart;

typedef LIST(NestPart) NestPartList;

/* A branch is one statement, whatever it holds. So is a loop that is empty, or that its data end. */
typedef struct {
    const Region *region;
    const Stmt *root; /* a loop, or the region's body */
    NestPartList loops, statements;
} Nest;

/* The outermost loop around this one, such as that of its tiles, up to a branch or a loop that cannot move. */
const Stmt *whole_nest(Arena *arena, const Region *region, const Stmt *loop);

/* Returns false after refusing one that is too large, is already scheduled, or stands in a loop that runs in lockstep.
 */
bool take_nest_apart(Pass *pass, const Region *region, const Stmt *root, Nest *nest);

/* Also one that cannot move. Otherwise NULL, after refusing the action, such as "tag". */
const Stmt *find_in_nest(Pass *pass, const Nest *nest, const Symbol *iterator, const char *action);

/* The loop's number, or -1. */
int nest_loop(const Nest *nest, const Symbol *iterator);

const char *nest_label(const Nest *nest, int loop);

/* The statements in a loop. */
Set nest_members(const Nest *nest, int loop);

/* The statements that are, hold, or stand in the node. */
Set nest_statements_of(Arena *arena, const Nest *nest, const Stmt *stmt);

/* "S2" */
const char *statement_name(Arena *arena, int statement);

#endif
