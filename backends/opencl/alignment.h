/* vloadN and vstoreN assume no more alignment than one element's, so a GPU's compiler splits them into scalar accesses.
 * This gives each loop over vectors a second form with whole ones, taken when the subscripts allow it. */
#ifndef WHET_BACKENDS_OPENCL_ALIGNMENT_H
#define WHET_BACKENDS_OPENCL_ALIGNMENT_H

#include "backends/opencl/kernel.h"

/* For a kernel that has its parameters. Fills in `views`. */
void add_aligned_forms(Arena *arena, Kernel *kernel);

#endif
