/* What the scheduler solves, with no trees in it: loops and statements are numbers, in the order of the source.
 *
 * A schedule is a list of moves that enter a loop, run a statement, or leave the innermost open loop. It runs each
 * statement once, while exactly that statement's loops are open. */
#ifndef WHET_AUTOTUNE_SCHEDULE_PROBLEM_H
#define WHET_AUTOTUNE_SCHEDULE_PROBLEM_H

#include "ast/arena.h"

#include <stdint.h>

enum { SET_SIZE = 64, DEEPEST_NEST = 16 };

/* Of loops, or of statements. */
typedef uint64_t Set;

static inline Set set_of(int member)
{
    return (Set)1 << member;
}

static inline bool set_has(Set set, int member)
{
    return set >> member & 1;
}

/* The lowest member, or SET_SIZE. */
static inline int set_first(Set set)
{
    return set ? __builtin_ctzll(set) : SET_SIZE;
}

static inline int set_count(Set set)
{
    return __builtin_popcountll(set);
}

/* The numbers from 0 to `count` - 1. */
static inline Set set_below(int count)
{
    return count < SET_SIZE ? set_of(count) - 1 : ~(Set)0;
}

/* In rising order. */
#define FOR_EACH_IN(member, set)                                                                                       \
    for (int member = set_first(set); member < SET_SIZE; member = set_first((set) & ~set_below(member + 1)))

typedef struct {
    Set members;     /* the statements that belong in it */
    Set needs;       /* loops that must be open when it is entered */
    Set outside;     /* loops that must not be entered inside it */
    Set joined;      /* loops that must form one perfect nest with it */
    bool concurrent; /* its iterations run in no order */
    bool divisible;  /* it may be left and entered again */
} ProblemLoop;

typedef struct {
    Set loops;
    Set further; /* loops in which it may be repeated, as a last resort */
    Set after;   /* statements that must stand before it */
} ProblemStatement;

/* A run of `first` must come before a run of `second`. In their other common loops, the two have the same iteration. */
typedef struct {
    int first, second;
    Set less,
        greater; /* the loops in which the first has the earlier iteration, and those where it may have the later */
    Set accumulating; /* the loops that may gather these updates in any order */
    bool flow;        /* the second only reads what the first writes, so any one repetition of the first will do */
    const char *name; /* of the array or variable */
} Precedence;

/* A variable must be used in the same entry of each loop around its declaration, unless it can span that loop. */
typedef struct {
    int declaration;
    Set users, spans;
    const char *name;
} ProblemVariable;

/* All statements of one set must stand before all of the other, whichever goes first. */
typedef struct {
    Set first, second;
} Separation;

typedef struct {
    LIST(ProblemLoop) loops;
    LIST(ProblemStatement) statements;
    LIST(Precedence) precedences;
    LIST(ProblemVariable) variables;
    LIST(Separation) separations;
} Problem;

typedef enum { MOVE_ENTER, MOVE_RUN, MOVE_LEAVE } MoveKind;

typedef struct {
    MoveKind kind;
    int subject; /* the loop or the statement */
} Move;

typedef LIST(Move) MoveList;

#endif
