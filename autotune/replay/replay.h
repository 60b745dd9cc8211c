/* Runs the search that `whet tune` runs, with a recording in place of the compiler and the clock. */
#ifndef WHET_AUTOTUNE_REPLAY_REPLAY_H
#define WHET_AUTOTUNE_REPLAY_REPLAY_H

#include "autotune/replay/recording.h"
#include "autotune/search/strategy.h"

typedef struct {
    const Strategy *strategy;
    unsigned long seed;
    int evaluations; /* exactly so many, if the space has them; with 0, the search ends when it will */
} ReplayRequest;

typedef struct {
    LIST(int) rows; /* in the order tried */
    int best;       /* its place among them; -1 if all failed */
    bool gave_up;
    double search_seconds; /* of processor time, for all the suggestions */
} Replay;

Replay replay_search(Arena *arena, const Recording *recording, const ReplayRequest *request);

#endif
