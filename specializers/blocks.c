/* A panel stays in the second cache while the rows of a block go by. A taller block packs it less often, and a wider
 * panel reads the rows less often, but both leave the threads fewer tasks to share. Pieces let a panel be wider, and
 * cost a trip through memory for each result. The defaults are the sizes with the least waste, by a rough estimate. */
#include "specializers/blocks.h"

#include "specializers/cpu.h"

enum { ANY = -1, FEW_GROUPS = 32, BUNCH = 4, PLENTY = 1 << 20 };

/* In the time of one step of a tile in registers. */
static const double PACKING = 1.5, GATHERING_A_LANE = 0.4, READING_ROWS = 0.3, PACKING_ROWS = 12, NEW_PIECE = 10,
                    NEW_ROWS = 32;

typedef struct {
    long trips, inner_steps; /* of the inner loop, and of the loops in each of its iterations */
    long groups, strips;     /* in all */
    double batches;          /* runs of the nest that threads can share */
    double step_bytes;       /* of one strip, for an iteration of the inner loop */
    double tile_bytes;       /* of the results in registers */
    double packing, reading; /* what a step costs for a strip, and for a group of rows */
    double cache_bytes;
    int cores;
    bool in_order; /* the blocks cannot run at the same time */
} Problem;

typedef struct {
    int depth, strips, groups;
} Sizes;

#define DEPTHS WHET_VALUES(8, 32, 128, 256, 512, 1024, 0)
#define STRIPS WHET_VALUES(1, 2, 3, 4, 6, 8, 12, 16, 32)
#define GROUPS WHET_VALUES(16, 32, 64, 128, 256)

static double least(long a, long b)
{
    return (double)(a < b ? a : b);
}

/* At the end, the other threads wait for half a task, or for the last round of them if all keep pace. */
static double idling(double tasks, int cores)
{
    double by_chance = (cores - 1) / tasks / 2;
    if (tasks > (double)PLENTY)
        return by_chance;
    double in_step = (double)(divide_up((long)tasks, cores) * cores) / tasks - 1;
    return in_step > by_chance ? in_step : by_chance;
}

static double waste_of(const Problem *problem, Sizes sizes)
{
    long blocks = divide_up(problem->groups, sizes.groups), panels = divide_up(problem->strips, sizes.strips);
    double steps = (double)problem->trips * (double)problem->inner_steps,
           piece = sizes.depth ? least(sizes.depth, problem->trips) : (double)problem->trips,
           width = least(sizes.strips, problem->strips),
           tasks = problem->batches * (problem->in_order ? 1 : (double)blocks) * (double)panels;
    double waste = problem->packing * (double)blocks / (double)problem->groups +
                   (problem->reading + NEW_ROWS / steps) * (double)panels / (double)problem->strips;
    if (sizes.depth)
        waste += NEW_PIECE * (double)divide_up(problem->trips, sizes.depth) / steps;

    waste += idling(tasks, problem->cores);

    double panel = piece * width * problem->step_bytes / (problem->cache_bytes * 5 / 8),
           results = sizes.depth ? (double)sizes.groups * sizes.strips * problem->tile_bytes / problem->cache_bytes : 0;
    return waste + (panel > 1 ? panel : 0) + (results > 1 ? results : 0);
}

static whet_values values_for(const int *given, whet_values all)
{
    return *given == ANY ? all : (whet_values){given, 1};
}

/* Fills in the sizes that are ANY. */
static Sizes best_sizes(const Problem *problem, Sizes given)
{
    whet_values depths = values_for(&given.depth, DEPTHS), strips = values_for(&given.strips, STRIPS),
                groups = values_for(&given.groups, GROUPS);
    Sizes best = {depths.values[0], strips.values[0], groups.values[0]};
    for (int d = 0; d < depths.count; d++)
        for (int s = 0; s < strips.count; s++)
            for (int g = 0; g < groups.count; g++) {
                Sizes sizes = {depths.values[d], strips.values[s], groups.values[g]};
                best = waste_of(problem, sizes) < waste_of(problem, best) ? sizes : best;
            }
    return best;
}

static long at_least_one(long count)
{
    return count > 1 ? count : 1;
}

static Problem problem_of(const whet_device *device, const whet_loop *depth, Layout layout, Blocks blocks)
{
    whet_block_shape tile = blocks.shape;
    whet_stride stride;
    int arrays = arrays_along(depth, layout.columns, &stride), strip_bytes = tile.vectors * whet_vector_bytes(device);
    long width = (long)tile.lanes * tile.vectors;
    Problem problem = {.trips = at_least_one(whet_trips(depth)),
                       .groups = at_least_one(divide_up(whet_trips(layout.rows), tile.rows)),
                       .strips = at_least_one(divide_up(whet_trips(layout.columns), width)),
                       .batches = 1,
                       .tile_bytes = tile.rows * strip_bytes,
                       .packing = stride == WHET_CONTIGUOUS ? PACKING : GATHERING_A_LANE * tile.lanes,
                       .reading = blocks.bunch ? PACKING_ROWS / (double)width : READING_ROWS / tile.vectors,
                       .cache_bytes = (double)second_cache(device),
                       .cores = whet_cores(device),
                       .in_order = !whet_is_parallel(layout.rows)};
    problem.inner_steps = at_least_one(iterations_in(depth) / problem.trips);
    problem.step_bytes = (double)problem.inner_steps * arrays * strip_bytes;
    for (const whet_loop *loop = whet_parent(depth); whet_is_parallel(loop); loop = whet_parent(loop))
        if (loop != layout.rows && loop != layout.columns)
            problem.batches *= (double)at_least_one(whet_trips(loop));
    return problem;
}

Blocks choose_blocks(whet_variant *variant, const whet_device *device, const whet_loop *depth, Layout layout,
                     whet_block_shape registers)
{
    Blocks blocks = {.shape = registers};
    if (has_rows_side_by_side(depth, layout.rows))
        blocks.bunch = whet_choose(variant, whet_at(layout.rows, "bunch"), WHET_VALUES(0, 4, 8, 16), BUNCH);
    Problem problem = problem_of(device, depth, layout, blocks);
    Sizes given = {ANY, ANY, problem.groups <= FEW_GROUPS ? FEW_GROUPS : ANY};
    given.depth = best_sizes(&problem, given).depth;
    if (given.depth || 8 * (double)problem.trips * problem.step_bytes > problem.cache_bytes)
        given.depth = whet_choose(variant, whet_at(depth, "depth"), DEPTHS, given.depth);
    given.strips = problem.strips == 1 ? 1
                                       : whet_choose(variant, whet_at(layout.columns, "strips"), STRIPS,
                                                     best_sizes(&problem, given).strips);
    if (given.groups == ANY)
        given.groups = whet_choose(variant, whet_at(layout.rows, "groups"), GROUPS, best_sizes(&problem, given).groups);
    blocks.shape.depth = given.depth;
    blocks.shape.groups = given.groups;
    blocks.strips = given.strips;
    return blocks;
}
