/* Schedules and dead ends, in words. */
#ifndef WHET_AUTOTUNE_SCHEDULE_WORDING_H
#define WHET_AUTOTUNE_SCHEDULE_WORDING_H

#include "autotune/schedule/constraints.h"
#include "autotune/schedule/enumerate.h"

typedef struct {
    const char *name; /* "S2" */
    int line;
    const char *text;    /* its first line */
    bool placed;         /* in a dead end */
    StringList blockers; /* otherwise, each a phrase: "waits for S1, for `t`" */
} StatementAccount;

typedef LIST(StatementAccount) StatementAccounts;

typedef struct {
    int depth;         /* how many statements it places */
    const char *order; /* as from order_text; NULL if there is no dead end */
    StatementAccounts statements;
    const char *refusal; /* with all of them placed: why the tags could not be applied */
} DeadEndAccount;

/* "i { S1 j { S2 } }". Loops that are still open stay so. */
const char *order_text(Arena *arena, const Nest *nest, MoveList moves);

/* None is placed or blocked. */
StatementAccounts statement_accounts(Arena *arena, const Nest *nest);

/* It leaves `refusal` to the caller. */
DeadEndAccount account_for_dead_end(Arena *arena, const Nest *nest, const Problem *problem, TagList tags,
                                    const DeadEnd *dead_end);

/* Indented lines, with no newline after the last. */
const char *dead_end_text(Arena *arena, const DeadEndAccount *account);

#endif
