/* Up to three loops of work-groups, whose work-items share the loops of work-items inside them. A scan that stands in
 * no such loop gets one group. */
#ifndef WHET_BACKENDS_OPENCL_GROUP_H
#define WHET_BACKENDS_OPENCL_GROUP_H

#include "backends/opencl/kernel.h"

/* Appends the kernel, or returns false after refusing. */
bool lower_groups(Pass *pass, const Stmt *loop, KernelList *kernels);

/* A loop of groups with the barriers that stand between its statements, for people to read; or NULL after refusing. */
const Stmt *show_barriers(Pass *pass, const Stmt *loop);

#endif
