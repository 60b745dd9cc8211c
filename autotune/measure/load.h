/* How much of the processors other programs take while whet measures. */
#ifndef WHET_AUTOTUNE_MEASURE_LOAD_H
#define WHET_AUTOTUNE_MEASURE_LOAD_H

#include <stdbool.h>
#include <sys/types.h>

/* In seconds, each from an origin of its own. */
typedef struct {
    double when;
    double busy; /* of the processors that whet may run on, with what a hypervisor has kept from them */
    double own;  /* of whet, its worker, and its children that have ended */
} Load;

/* `worker` is 0 if there is none. */
Load load_now(pid_t worker);

/* How many processors others kept busy in between; 0 if that was too short a time to tell. */
double load_of_others(Load from, Load to);

/* Whether that is enough to disturb a timing on so many threads. */
bool load_disturbs(double others, int threads, int processors);

#endif
