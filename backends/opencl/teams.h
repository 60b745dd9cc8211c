/* Several iterations of a loop of groups in one work-group. Dimension 1 of the launch tells their teams apart. */
#ifndef WHET_BACKENDS_OPENCL_TEAMS_H
#define WHET_BACKENDS_OPENCL_TEAMS_H

#include "backends/opencl/kernel.h"

/* Gives each team its own part of the local memory. Returns false after refusing if they might not all reach a barrier.
 */
bool separate_teams(Pass *pass, Kernel *kernel);

#endif
