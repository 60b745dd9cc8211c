/* Joins the job that mpirun or srun has started. */
#ifndef WHET_AUTOTUNE_CLUSTER_LAUNCHER_H
#define WHET_AUTOTUNE_CLUSTER_LAUNCHER_H

#include "autotune/cluster/transport.h"

typedef struct {
    Transport *transport; /* NULL if this process is to run alone */
    const char *note;     /* why it runs alone, though it is one of several; or NULL */
    const char *error;    /* it must not run alone, and cannot reach the others; or NULL */
} Joining;

/* The tasks of a job are one run if they have one command line, and mean the same file by its `operand`. Once it has
 * tried to join, the environment no longer speaks of the job, so no child takes itself for a rank. */
Joining launcher_join(Arena *arena, const char *operand);

#endif
