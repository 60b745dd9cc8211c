/* Where a rank runs, so far as that says whom it can disturb. */
#ifndef WHET_AUTOTUNE_CLUSTER_WHEREABOUTS_H
#define WHET_AUTOTUNE_CLUSTER_WHEREABOUTS_H

#include "ast/arena.h"

#include <sched.h>

typedef struct {
    const char *host;    /* for messages */
    const char *machine; /* the running kernel's own name, which containers on it share */
    cpu_set_t cores;     /* that it may run on, each under the first of its hardware threads */
    int processors;      /* that it may run on */
} Whereabouts;

Whereabouts whereabouts_here(Arena *arena);

bool same_machine(const Whereabouts *a, const Whereabouts *b);
bool share_cores(const Whereabouts *a, const Whereabouts *b);

/* Confines this process to one of `parts` disjoint shares of its cores. With too few cores, it does nothing. */
void keep_share_of_cores(Arena *arena, int part, int parts);

#endif
