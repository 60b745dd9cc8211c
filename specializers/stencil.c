/* A time loop around sweeps in which each point needs only its neighbours. A tile goes through many steps while it is
 * in the cache, and threads wait for each other twice for all of those, rather than after every sweep. */
#include "specializers/cpu.h"
#include "specializers/stencil_lanes.h"

enum { SHORTEST_ROW = 256, LONGEST_TILE = 8192, FEWEST_ROWS = 32, FEWEST_STEPS = 4 };

/* In vectors, less work than this is over in the time that it takes to start threads. */
enum { WORTH_THREADS = 16000000 };

/* The outermost time loop from `loop` inwards, unless there are threads to be had further out. */
static const whet_loop *find_time(const whet_device *device, const whet_loop *loop, whet_stencil *stencil)
{
    if (whet_is_innermost(loop))
        return 0;
    if (!whet_is_parallel(loop)) {
        *stencil = whet_stencil_of(loop);
        for (int axis = 0; axis < stencil->rank; axis++)
            if (stencil->slopes[axis])
                return loop;
    } else if (whet_trips(loop) >= whet_cores(device)) {
        return 0;
    }
    whet_loop *const *inner = whet_inner_loops(loop);
    return inner[1] ? 0 : find_time(device, inner[0], stencil);
}

static bool applies(const whet_region *region)
{
    whet_stencil stencil;
    const whet_device *device = whet_device_of(region);
    return !whet_is_opencl(device) && find_time(device, whet_outermost(region), &stencil);
}

typedef struct {
    int steps, tiles[WHET_MOST_AXES];
} Shape;

/* Tiles that follow each other along the first axis share a stack of slices, which must stay in the cache. */
static double bytes_in_use(const whet_stencil *stencil, const Shape *shape)
{
    double bytes = (double)stencil->point_bytes * (shape->tiles[0] + (shape->steps + 1) * stencil->slopes[0]);
    for (int axis = 1; axis < stencil->rank; axis++)
        bytes *= shape->tiles[axis] ? shape->tiles[axis] + shape->steps * stencil->slopes[axis] / 2.0
                                    : (double)whet_trips(stencil->axes[axis]);
    return bytes;
}

static int power_below(long count)
{
    int power = 1;
    while (power < 1 << 20 && 2L * power < count)
        power *= 2;
    return power;
}

/* Halves one of the sizes. Long rows matter most, since each has a start and a remainder. */
static bool shrink(const whet_stencil *stencil, Shape *shape)
{
    for (int axis = 1; axis < stencil->rank; axis++) {
        int *tile = &shape->tiles[axis];
        int half = *tile ? *tile / 2 : power_below(whet_trips(stencil->axes[axis]));
        if (half >= (axis + 1 == stencil->rank ? 2 * SHORTEST_ROW : FEWEST_ROWS)) {
            *tile = half;
            return true;
        }
    }
    if (shape->steps <= FEWEST_STEPS)
        return false;
    shape->steps /= 2;
    return true;
}

static Shape preferred_shape(const whet_device *device, const whet_stencil *stencil)
{
    static const Shape LARGEST[] = {{128, {1024}}, {64, {8}}, {16, {1}}};
    bool has_rows = stencil->rank == 1 && stencil->point_bytes > SHORTEST_ROW;
    Shape shape = LARGEST[has_rows ? 1 : stencil->rank - 1];
    /* A line that fits the first level needs no cutting. */
    if (stencil->rank == 1 && !has_rows &&
        whet_trips(stencil->axes[0]) <= whet_cache_bytes(device, 1) / (stencil->point_bytes + 1))
        shape.tiles[0] = LONGEST_TILE;
    long cache = second_cache(device);
    /* In three dimensions, tiles that fit the second level are so small that the third does better. */
    double room = (stencil->rank == 3 ? 3 : 0.75) * (double)cache;
    while (bytes_in_use(stencil, &shape) > room && shrink(stencil, &shape))
        continue;
    return shape;
}

static int choose_tile(whet_variant *variant, const whet_stencil *stencil, int axis, int preferred)
{
    const whet_loop *loop = stencil->axes[axis];
    const char *name = whet_at(loop, "tile");
    if (axis == 0)
        return stencil->rank == 1 && stencil->point_bytes <= SHORTEST_ROW
                   ? whet_choose(variant, name, WHET_VALUES(256, 512, 1024, 2048, LONGEST_TILE), preferred)
                   : whet_choose(variant, name, WHET_VALUES(1, 2, 4, 8, 16), preferred);
    if (axis + 1 < stencil->rank)
        return whet_choose(variant, name, WHET_VALUES(0, 8, 16, 32, 64, 128), preferred);
    return whet_choose(variant, name, WHET_VALUES(0, SHORTEST_ROW, 512, 1024, 2048), preferred);
}

static void specialize(whet_variant *variant, const whet_region *region)
{
    const whet_device *device = whet_device_of(region);
    whet_stencil stencil = {0};
    const whet_loop *time = find_time(device, whet_outermost(region), &stencil);
    Shape shape = preferred_shape(device, &stencil);
    shape.steps = whet_choose(variant, whet_at(time, "steps"), WHET_VALUES(2, 4, 8, 16, 32, 64, 128), shape.steps);
    for (int axis = 0; axis < stencil.rank; axis++)
        shape.tiles[axis] = choose_tile(variant, &stencil, axis, shape.tiles[axis]);
    int bands = whet_choose(variant, whet_at(stencil.axes[0], "bands"), WHET_VALUES(0, 1, 2, 4),
                            whet_operations(time) >= WORTH_THREADS);
    whet_tile_in_time(variant, time, shape.steps, shape.tiles, bands);
    for (whet_loop *const *sweep = whet_inner_loops(time); *sweep; sweep++)
        offer_row_lanes(variant, *sweep, false);
}

WHET_SPECIALIZER(stencil, WHET_NEST, applies, specialize);
