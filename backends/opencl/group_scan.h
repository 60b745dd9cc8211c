/* A loop that carries scans, shared among the work-items of a group. */
#ifndef WHET_BACKENDS_OPENCL_GROUP_SCAN_H
#define WHET_BACKENDS_OPENCL_GROUP_SCAN_H

#include "ast/analysis/scan.h"
#include "backends/opencl/kernel.h"

/* One for each variable that the loop carries; none if any of those is no scan. */
ScanList scans_of(Arena *arena, const Stmt *loop);

/* Every work-item must reach the result. The variables must be in memory that they have in common. */
const Stmt *scan_among_items(Arena *arena, Kernel *kernel, const Stmt *loop);

#endif
