/* What the environment says of the job that this process is in. */
#ifndef WHET_AUTOTUNE_CLUSTER_LAUNCH_H
#define WHET_AUTOTUNE_CLUSTER_LAUNCH_H

#include "ast/arena.h"

#include <stdbool.h>

typedef struct {
    long ranks;           /* below 2 if there is nothing to join, or WHET_MPI is 0 */
    bool is_ordered;      /* WHET_MPI is 1 */
    bool is_surely_one;   /* that, or mpirun has started this very command as every rank */
    const char *obstacle; /* why it must not even try to join; or NULL */
} Launch;

Launch launch_here(Arena *arena);

/* Afterwards neither this process nor its children take themselves for ranks. */
void launch_disown(void);

#endif
