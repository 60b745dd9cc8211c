/* What the specializers for OpenCL devices share: how a nest of parallel loops becomes a grid. */
#ifndef WHET_SPECIALIZERS_DEVICE_GRID_H
#define WHET_SPECIALIZERS_DEVICE_GRID_H

#include <whet/specializer.h>

enum {
    WARP = 32,         /* work-items that a GPU runs as one */
    USUAL_GROUP = 256, /* work-items a group, where nothing speaks for another number */
};

/* A choice among the powers of two from `least` to `most`. `most` wins if it is the smaller. */
int choose_power(whet_variant *variant, const char *name, long least, long most, long preferred);

/* Chooses lanes and copies, and uses them if the loop allows it. Returns the iterations in one of its steps. */
int choose_lockstep(whet_variant *variant, const whet_loop *loop, int lanes, int copies);

/* Higher the better neighbouring iterations share cache lines. Below 0, some array is crossed against its grain. */
int contiguity(const whet_loop *loop);

/* Whether some array has that stride along the loop. */
bool has_stride(const whet_loop *loop, whet_stride stride);

/* The one loop inside, if the two can be dimensions of one grid; otherwise null. */
whet_loop *grid_partner(const whet_loop *loop);

/* Spreads a parallel loop, and up to two perfectly nested in it, over work-items. Each runs the rest by itself. */
void spread_as_grid(whet_variant *variant, const whet_device *device, whet_loop *loop);

/* Whether any of the region's loops accumulates. */
bool has_reduction(const whet_region *region);

#endif
