/* Finds a problem's schedules one at a time, those nearest to the source first. The same problem always gives the same
 * schedules in the same order. */
#ifndef WHET_AUTOTUNE_SCHEDULE_ENUMERATE_H
#define WHET_AUTOTUNE_SCHEDULE_ENUMERATE_H

#include "autotune/measure/process.h"
#include "autotune/schedule/problem.h"

typedef struct {
    /* Returns whether the schedule is good. One that is not counts as a dead end. */
    bool (*accept)(MoveList moves, void *data);
    void *data;
    int wanted;
    Interrupt interrupt;
} ScheduleSink;

typedef enum {
    ENDING_EXHAUSTED, /* there are no others */
    ENDING_ENOUGH,
    ENDING_LIMIT, /* the next one took too much work */
    ENDING_INTERRUPTED,
} Ending;

typedef struct {
    bool found;
    bool repeating; /* statements could move into further loops */
    int open;       /* how many loops */
    MoveList moves;
} DeadEnd;

typedef struct {
    Ending ending;
    int count;      /* of those accepted */
    bool repeating; /* there was no strict schedule, so statements could move into further loops */

    /* By the number of statements that it places: the first that was met, among those inside the most loops. */
    DeadEnd dead_ends[SET_SIZE + 1];
} Enumeration;

Enumeration enumerate_schedules(Arena *arena, const Problem *problem, const ScheduleSink *sink);

#endif
