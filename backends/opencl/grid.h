/* Grids: up to three perfectly nested loops of work-items, or of work-groups, of which the innermost is dimension 0. */
#ifndef WHET_BACKENDS_OPENCL_GRID_H
#define WHET_BACKENDS_OPENCL_GRID_H

#include "backends/opencl/kernel.h"

typedef struct {
    int count;
    const Stmt *loops[MAX_DIMENSIONS]; /* by dimension */
} Grid;

/* A launch covers the longest run of a loop, such as a whole tile. */
const Expr *most_trips_in_grid(Arena *arena, const Stmt *loop);

/* The grid whose outermost loop this is. Returns false after refusing its shape. */
bool find_grid(Pass *pass, const Stmt *loop, Grid *grid);

/* A kernel with the grid's axes and no body. */
Kernel *grid_kernel(Arena *arena, const Grid *grid);

/* Gives each work-item its share of the nested loops of work-items in `stmt`. `axes` has theirs, outermost first. */
const Stmt *spread_over_axes(Arena *arena, const Stmt *stmt, const Axis *axes);

/* The grid with each copy of a statement computed before any is stored, since a compiler cannot tell that it may. */
Grid with_stores_last(Arena *arena, const Grid *grid);

/* The grid of these loops, each with its own schedule, around another body. */
Grid grid_around(Arena *arena, Grid grid, const Stmt *body);

/* Append the kernels that run a grid, and return false after refusing. The second is for a grid that has reductions. */
bool lower_grid(Pass *pass, const Grid *grid, KernelList *kernels);
bool lower_grid_reduction(Pass *pass, const Grid *grid, KernelList *kernels);

#endif
