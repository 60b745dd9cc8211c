/* A panel stays in the second cache while the rows of a block go by. A taller block packs it less often, and a wider
 * panel reads the rows less often, but both leave the threads fewer tiles to share. */
#include "specializers/blocks.h"

#include "specializers/cpu.h"

enum { FEWEST_GROUPS = 32, MOST_GROUPS = 128, MOST_STRIPS = 16, BUNCH = 8 };

/* What a step should read of a panel, in bytes, so that rows need not come fast; and more, to repay their packing. */
enum { WIDE_PANEL = 256, WIDER_PANEL = 1024 };

static long clamp(long value, long least, long most)
{
    return value < least ? least : value > most ? most : value;
}

/* How many tiles in registers a thread should take at a time. */
static long tiles_in_task(const whet_device *device, const whet_loop *depth, Layout layout, long tiles)
{
    double all = (double)tiles;
    for (const whet_loop *loop = whet_parent(depth); loop && whet_is_parallel(loop); loop = whet_parent(loop))
        all *= loop == layout.rows || loop == layout.columns ? 1 : (double)whet_trips(loop);
    all /= TASKS_A_CORE * whet_cores(device);
    return all < MOST_GROUPS * MOST_STRIPS ? (long)all : (long)MOST_GROUPS * MOST_STRIPS;
}

Blocks choose_blocks(whet_variant *variant, const whet_device *device, const whet_loop *depth, Layout layout,
                     whet_block_shape registers)
{
    Blocks blocks = {.shape = registers};
    whet_stride stride;
    long trips = whet_trips(depth), strip_bytes = (long)registers.vectors * whet_vector_bytes(device),
         step_bytes = strip_bytes * arrays_along(depth, layout.columns, &stride) * (iterations_in(depth) / trips),
         room = second_cache(device) / 2 / (step_bytes > 0 ? step_bytes : 1);
    long groups = divide_up(whet_trips(layout.rows), registers.rows),
         strips = divide_up(whet_trips(layout.columns), (long)registers.lanes * registers.vectors),
         task = tiles_in_task(device, depth, layout, groups * strips);

    if (has_rows_side_by_side(depth, layout.rows))
        blocks.bunch = whet_choose(variant, whet_at(layout.rows, "bunch"), WHET_VALUES(0, 4, 8, 16), BUNCH);
    long useful = clamp(task / clamp(groups, 1, FEWEST_GROUPS), 1, strips < MOST_STRIPS ? strips : MOST_STRIPS),
         needed = clamp((blocks.bunch ? WIDER_PANEL : WIDE_PANEL) / strip_bytes, 1, useful);
    if (trips > room / 4 / needed)
        blocks.shape.depth = whet_choose(variant, whet_at(depth, "depth"), WHET_VALUES(8, 32, 128, 256, 512, 1024, 0),
                                         4 * trips * needed <= 5 * room ? 0 : (int)clamp(room / needed, 8, 512));
    long piece = blocks.shape.depth && blocks.shape.depth < trips ? blocks.shape.depth : trips,
         fit = clamp(5 * room / 4 / piece, 1, useful);
    blocks.strips = whet_choose(variant, whet_at(layout.columns, "strips"), WHET_VALUES(1, 2, 3, 4, 6, 8, 12, 16, 0),
                                (int)divide_up(strips, divide_up(strips, fit)));
    blocks.shape.groups =
        groups <= FEWEST_GROUPS
            ? FEWEST_GROUPS
            : whet_choose(variant, whet_at(layout.rows, "groups"), WHET_VALUES(16, 32, 64, 128, 256),
                          (int)clamp(task / (blocks.strips ? blocks.strips : 1), FEWEST_GROUPS, MOST_GROUPS));
    return blocks;
}
