/* Grids that accumulate into elements which change from iteration to iteration, as a histogram does. */
#ifndef WHET_BACKENDS_OPENCL_ATOMIC_BINS_H
#define WHET_BACKENDS_OPENCL_ATOMIC_BINS_H

#include "backends/opencl/grid.h"

/* lower_grid(), with atomic updates for the bins that can have them. The grid's loops must be the region's. */
bool lower_grid_with_bins(Pass *pass, const Region *region, const Grid *grid, KernelList *kernels);

#endif
