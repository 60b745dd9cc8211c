/* Runs the search that `whet tune` runs, with a recording in place of the compiler and the clock. */
#ifndef WHET_AUTOTUNE_REPLAY_REPLAY_H
#define WHET_AUTOTUNE_REPLAY_REPLAY_H

#include "autotune/replay/recording.h"
#include "autotune/search/strategy.h"

/* Places where trials take their time, one at a time in each. */
typedef struct {
    int count;
    void (*begin)(void *user, int lane, double seconds);
    int (*await)(void *user); /* the next lane whose trial ends; -1 if one has been lost */
    void *user;
} Lanes;

typedef struct {
    const Strategy *strategy;
    unsigned long seed;
    int evaluations; /* exactly so many, if the space has them; with 0, the search ends when it will */
    Lanes lanes;
    double cost_scale; /* a trial takes its recorded cost, times this */
} ReplayRequest;

typedef struct {
    LIST(int) rows; /* in the order in which their trials ended */
    int best;       /* its place among them; -1 if all failed */
    bool gave_up;
    bool lost_lane;
    double seconds;        /* on the clock, from the first suggestion to the last result */
    double search_seconds; /* of processor time, for all the suggestions */
} Replay;

Replay replay_search(Arena *arena, const Recording *recording, const ReplayRequest *request);

#endif
