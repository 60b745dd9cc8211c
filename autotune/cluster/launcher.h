/* Joins the job that mpirun or srun has started. */
#ifndef WHET_AUTOTUNE_CLUSTER_LAUNCHER_H
#define WHET_AUTOTUNE_CLUSTER_LAUNCHER_H

#include "autotune/cluster/transport.h"

/* Gives NULL if this process is no job's, or its only rank, or WHET_MPI is 0. Returns false if it is one of several
 * and cannot reach them. Afterwards the environment no longer speaks of the job, so no child takes itself for a rank.
 */
bool launcher_join(Arena *arena, Transport **transport, const char **error);

#endif
