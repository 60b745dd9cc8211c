/* Decides what to try next. It knows choices and times, and nothing of programs, devices or clocks.
 *
 * The caller takes a proposal, tries it, and reports back: a new point through space_add(), a timing through
 * score_add(). */
#ifndef WHET_AUTOTUNE_SEARCH_SEARCH_H
#define WHET_AUTOTUNE_SEARCH_SEARCH_H

#include "autotune/search/strategy.h"

typedef struct {
    Space space;
    const Strategy *strategy;
    void *state;
    unsigned long seed;
    StartList starts;
    int started;       /* how many of `starts` have been proposed */
    bool looked_again; /* the last proposal was a second look at a neighbour of the leader */
    bool noiseless;    /* the caller sets this if a second timing would only repeat the first */
    bool persists;     /* and this to go on until nothing is left to try, however little seems left to gain */
    bool gave_up;      /* it has ended for want of gains, and not of points */
} Search;

/* NULL for the default's name; returns NULL if there is none of that name. */
const Strategy *strategy_find(const char *name);

/* The default comes first. */
StringList strategy_names(Arena *arena);

/* The search tries the defaults, then `starts`, then what the strategy suggests. Every proposal holds the pins. */
Search *search_new(Arena *arena, const Strategy *strategy, unsigned long seed, AnswerList pins, StartList starts);

typedef struct {
    AnswerList answers; /* of a point that has not been seen */
    Score *again;       /* or else a known one to time once more, so that one odd timing does not decide */
} Proposal;

/* Returns false when nothing is left to try, or to gain. */
bool search_next(Search *search, Proposal *proposal);

/* Up to `count` new points that are likely to be proposed next, in `scratch`. */
StartList search_foresee(const Search *search, Arena *scratch, int count);

/* Adds a timing, or a failure, which is final. A rough timing does not undo a full one. */
void score_add(Score *score, Outcome outcome, double seconds);

#endif
