/* In the worker: keeps OpenMP's threads on different processors while a variant is timed. */
#ifndef WHET_AUTOTUNE_MEASURE_TEAM_H
#define WHET_AUTOTUNE_MEASURE_TEAM_H

/* Runs `body` on every thread of the team. */
typedef void (*Team)(void (*body)(void *), void *data, unsigned threads, unsigned flags);

/* The OpenMP runtime that a loaded library uses; NULL if it uses none. */
Team team_of(void *library);

/* Moves each thread that shares a processor with another to a free one. None stays pinned. NULL does nothing. */
void team_spread(Team team);

/* How many processors this thread may run on. */
int processor_count(void);

#endif
