/* Products of matrices and their kin, on an OpenCL device. A work-group takes a tile of the results and stages what
 * they read in local memory; each work-item keeps as many as its registers hold. With no rows, as in the forces between
 * all pairs of bodies, the group only shares the reading of the other bodies. */
#include "device_grid.h"
#include "device_reduction.h"

enum { SHORTEST_SIDE = 16, FEWEST_STEPS = 8, FEWEST_PARTNERS = 64, USUAL_STEPS = 8, RESULT_BYTES = 512, PADDING = 4 };

static bool is_worth_tiles(whet_tiling tiling)
{
    if (!tiling.depth || !tiling.row_bytes)
        return false;
    if (tiling.rows == 1)
        return !tiling.column_bytes && tiling.columns >= FEWEST_PARTNERS && whet_trips(tiling.depth) >= FEWEST_PARTNERS;
    return tiling.rows >= SHORTEST_SIDE && tiling.columns >= SHORTEST_SIDE &&
           whet_trips(tiling.depth) * tiling.steps >= FEWEST_STEPS;
}

static bool stores_along(const whet_loop *loop)
{
    for (whet_array *const *array = whet_arrays(loop); *array; array++)
        if (whet_writes(loop, *array) && whet_stride_of(loop, *array) == WHET_CONTIGUOUS)
            return true;
    return false;
}

/* The loop of the perfect nest along which the results lie, or else its last. Null if tiles would not pay. */
static const whet_loop *columns_of(const whet_loop *top)
{
    const whet_loop *columns = 0, *last = top;
    for (const whet_loop *loop = top; loop; loop = whet_is_perfect(loop) ? whet_inner_loops(loop)[0] : 0) {
        columns = stores_along(loop) ? loop : columns;
        last = loop;
    }
    if (whet_is_innermost(last))
        return 0;
    return columns && is_worth_tiles(whet_tiling_of(top, columns)) ? columns
           : is_worth_tiles(whet_tiling_of(top, last))             ? last
                                                                   : 0;
}

static double tiles_of(whet_tiling tiling, whet_tile_shape shape)
{
    long height = (long)shape.row_items * shape.rows, width = (long)shape.column_items * shape.columns,
         down = (tiling.rows + height - 1) / height, across = (tiling.columns + width - 1) / width;
    return (double)tiling.batches * (double)down * (double)across;
}

/* The largest tile that the registers allow, unless it overhangs the results or leaves cores without one. */
static whet_tile_shape usual_shape(const whet_device *device, whet_tiling tiling, int lanes)
{
    if (tiling.rows == 1)
        return (whet_tile_shape){1, whet_is_gpu(device) ? USUAL_GROUP : 4, 1, whet_is_gpu(device) ? 1 : lanes,
                                 .depth = whet_is_gpu(device) ? USUAL_GROUP : 4 * WARP};
    if (!whet_is_gpu(device))
        return (whet_tile_shape){8, 2, 4, lanes, .depth = 2 * USUAL_STEPS};
    int rows = RESULT_BYTES * lanes / whet_vector_bytes(device) / 8;
    whet_tile_shape shape = {rows < 16 ? 16 : 8, 16, rows < 16 ? 8 : 16, 8,
                             .depth = lanes > 2 ? 2 * USUAL_STEPS : USUAL_STEPS};
    while (shape.rows > 2 && (long)shape.row_items * shape.rows >= 2 * tiling.rows)
        shape.rows /= 2;
    while (shape.columns > 2 && (long)shape.column_items * shape.columns >= 2 * tiling.columns)
        shape.columns /= 2;
    while (shape.rows * shape.columns > 8 && tiles_of(tiling, shape) < whet_cores(device))
        *(shape.rows > shape.columns ? &shape.rows : &shape.columns) /= 2;
    return shape;
}

static void map(whet_variant *variant, const whet_device *device, const whet_loop *top)
{
    const whet_loop *columns = columns_of(top);
    whet_tiling tiling = whet_tiling_of(top, columns);
    const whet_loop *depth = tiling.depth;
    int lanes = whet_lanes(columns) < 16 ? whet_lanes(columns) : 16, room = whet_largest_group(device);
    whet_tile_shape usual = usual_shape(device, tiling, lanes), shape = usual;
    bool has_rows = tiling.rows > 1;
    shape.matrix_units =
        tiling.matrix_units && whet_choose(variant, whet_at(depth, "matrix_units"), WHET_VALUES(0, 1), 1);
    shape.columns = choose_power(variant, whet_at(depth, "columns"), has_rows ? 2 : 1, has_rows || lanes > 4 ? 16 : 4,
                                 usual.columns);
    shape.lanes = lanes < shape.columns ? lanes : shape.columns;
    int most = has_rows ? WARP : USUAL_GROUP;
    shape.column_items = choose_power(variant, whet_at(depth, "column_items"), usual.column_items / 2,
                                      most < room ? most : room, usual.column_items);
    if (has_rows) {
        room /= shape.column_items;
        shape.rows = choose_power(variant, whet_at(depth, "rows"), 2, shape.columns > 8 ? 8 : 16, usual.rows);
        shape.row_items = choose_power(variant, whet_at(depth, "row_items"), shape.matrix_units ? 8 : 4,
                                       room < WARP ? room : WARP, usual.row_items);
    }
    long step_bytes = tiling.row_bytes * (shape.row_items * shape.rows + (has_rows ? PADDING : 0)) +
                      tiling.column_bytes * (shape.column_items * shape.columns + PADDING),
         fitting = whet_local_bytes(device) / (2 * step_bytes * tiling.steps), preferred = usual.depth / tiling.steps;
    shape.depth = choose_power(variant, whet_at(depth, "depth"), preferred / 2,
                               fitting < 4 * preferred + 2 ? fitting : 4 * preferred + 2, preferred);
    whet_use_tiles(variant, top, columns, shape);
}

static bool suits(const whet_device *device, const whet_loop *loop)
{
    (void)device;
    return columns_of(loop);
}

static const Mapping TILES = {suits, map};

static bool applies(const whet_region *region)
{
    return has_loop_for(region, &TILES);
}

static void specialize(whet_variant *variant, const whet_region *region)
{
    schedule_on_device(variant, whet_device_of(region), whet_outermost(region), &TILES);
}

WHET_SPECIALIZER(device_contraction, WHET_NEST, applies, specialize);
