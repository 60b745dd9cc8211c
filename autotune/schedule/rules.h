/* Which moves may come next in a schedule, and what stands in the way of the others. */
#ifndef WHET_AUTOTUNE_SCHEDULE_RULES_H
#define WHET_AUTOTUNE_SCHEDULE_RULES_H

#include "autotune/schedule/problem.h"

typedef struct {
    int loop;
    Set before; /* the statements that were placed when it was entered */
} OpenLoop;

/* All that matters of the moves so far. It starts with only the first two members set. */
typedef struct {
    const Problem *problem;
    bool repeating; /* statements may move into further loops */
    Set placed, open;
    int depth;
    OpenLoop stack[DEEPEST_NEST];
} Position;

typedef enum {
    BLOCKER_DEPENDENCE,  /* `precedence` would not be kept: its first statement would stand after its second */
    BLOCKER_REVERSAL,    /* `loop` would turn it round */
    BLOCKER_CONCURRENCY, /* `loop` would carry it, and has no order */
    BLOCKER_ORDER,       /* statement `other` must come first */
    BLOCKER_SEPARATION,  /* statement `other` is left of a set that has begun */
    BLOCKER_PARTNER,     /* `loop` is open without loop `other`, to which it is joined */
    BLOCKER_GAP,         /* `loop` would not stand directly in loop `other`, to which it is joined */
    BLOCKER_BOUNDS,      /* `loop` needs loop `other` to be open */
    BLOCKER_NESTING,     /* `loop` must not be entered inside loop `other` */
    BLOCKER_FOREIGN,     /* the statement does not belong in `loop`, which is open */
    BLOCKER_UNFINISHED,  /* `loop` cannot be left, since statement `other` has yet to run in it */
    BLOCKER_VARIABLE,    /* nor while `variable`, which it declares, is to be used by statement `other` */
} BlockerKind;

typedef struct {
    BlockerKind kind;
    int loop, other;
    const Precedence *precedence;
    const ProblemVariable *variable;
} Blocker;

typedef LIST(Blocker) BlockerList;

enum { MOST_MOVES = 2 * SET_SIZE + 1 };

/* Returns how many. They come in the order that stays nearest to the source. */
int legal_moves(const Position *position, Move moves[MOST_MOVES]);

void make_move(Position *position, Move move);
bool is_complete(const Position *position);

/* Just after a loop is entered: a quick test, true only if no schedule can go on from here. */
bool is_doomed(const Position *position);

/* What keeps a statement that is not yet placed from getting any nearer. */
BlockerList blockers_of(Arena *arena, const Position *position, int statement);

#endif
