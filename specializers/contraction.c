/* Products of matrices and their kin. A tile of results stays in registers, a few rows of a few vectors, so that each
 * value that is loaded serves many of them. Large ones go through blocks and packed panels that stay in the caches. */
#include "specializers/blocks.h"
#include "specializers/cpu.h"
#include "specializers/products.h"

enum { MOST_PRODUCTS = 16, TASKS_A_CORE = 16, MOST_ROWS = 12, MOST_TAPS = 7, WIDEST_VECTOR = 64 };

typedef struct {
    const whet_loop *top;    /* of the loops that now have their lanes */
    const whet_loop *panels; /* null unless it is packed */
} Tiled;

typedef struct {
    whet_variant *variant;
    const whet_device *device;
    bool large;
    Tiled tiled[MOST_PRODUCTS];
    int count;
} Plan;

/* As many results as the registers hold beside one step's operands. */
static whet_block_shape choose_registers(const Plan *plan, const whet_loop *depth, Layout layout)
{
    whet_stride stride;
    int registers = whet_vector_bytes(plan->device) == WIDEST_VECTOR ? 32 : 16, lanes = whet_lanes(layout.columns),
        operands = arrays_along(depth, layout.columns, &stride);
    long columns = whet_trips(layout.columns), rows = whet_trips(layout.rows);
    if (columns < lanes && !layout.packs)
        lanes /= 2;
    long needed = layout.packs ? divide_up(columns, lanes) : columns / lanes, most = registers / 8;
    int vectors = whet_choose(plan->variant, whet_at(layout.columns, "vectors"), WHET_VALUES(1, 2, 3, 4, 5),
                              (int)divide_up(needed, divide_up(needed, most)));
    long fit = (registers - operands * vectors - 2) / vectors;
    fit = fit < 1 ? 1 : fit > MOST_ROWS ? MOST_ROWS : fit;
    /* A few rows should leave none over. */
    int together = whet_choose(plan->variant, whet_at(layout.rows, "rows"), WHET_VALUES(1, 2, 3, 4, 5, 6, 8, 10, 12),
                               (int)divide_up(rows, divide_up(rows, fit)));
    return (whet_block_shape){.rows = together, .lanes = lanes, .vectors = vectors};
}

/* The loops that pack, start and finish go along the columns too. */
static void give_lanes_to_copies(whet_variant *variant, const whet_loop *loop, const whet_loop *const kernels[2],
                                 int lanes)
{
    if (whet_is_innermost(loop)) {
        whet_attempt(variant);
        whet_use_lanes(variant, loop, lanes, 1);
        whet_keep(variant);
    }
    for (whet_loop *const *inner = whet_inner_loops(loop); *inner; inner++)
        if (*inner != kernels[0] && *inner != kernels[1])
            give_lanes_to_copies(variant, *inner, kernels, lanes);
}

/* The rows of the nest that takes the full tiles, or null. Without one, the first nest there sets variables in two
 * loops, or takes steps whose bounds move with the rows. */
static const whet_loop *full_tiles(const whet_loop *rows)
{
    const whet_loop *first = whet_inner_loops(whet_parent(rows))[0];
    return first == rows || whet_is_uneven(first) || whet_is_innermost(whet_inner_loops(first)[0]) ? 0 : first;
}

/* Returns whether any of the loops that pack now fetches ahead. */
static bool fetch_for_packing(whet_variant *variant, const whet_loop *loop, const whet_loop *groups)
{
    if (whet_is_innermost(loop)) {
        whet_attempt(variant);
        whet_fetch_ahead(variant, loop);
        return whet_keep(variant);
    }
    bool fetches = false;
    for (whet_loop *const *inner = whet_inner_loops(loop); *inner; inner++)
        fetches |= *inner != groups && fetch_for_packing(variant, *inner, groups);
    return fetches;
}

/* A loop over a few taps would spend much of its time on starting and ending. */
static void offer_unrolling(whet_variant *variant, const char *name, const whet_loop *loop)
{
    while (!whet_is_innermost(loop))
        loop = whet_inner_loops(loop)[0];
    if (whet_trips(loop) > MOST_TAPS)
        return;
    whet_attempt(variant);
    whet_unroll(variant, loop);
    whet_offer(variant, name, true);
}

/* Returns the loop over the blocks; or null, with nothing done. */
static const whet_loop *block_in_strips(const Plan *plan, const whet_loop *depth, Layout layout, Blocks blocks)
{
    whet_variant *variant = plan->variant;
    whet_block_shape shape = blocks.shape;
    whet_attempt(variant);
    const whet_loop *top =
                        whet_block_in_strips(variant, layout.rows, layout.columns, shape, blocks.strips, blocks.bunch),
                    *full = top ? full_tiles(layout.rows) : 0, *full_columns = full ? whet_inner_loops(full)[0] : 0;
    if (full) {
        if (!whet_is_innermost(depth))
            offer_unrolling(variant, whet_at(depth, "unroll_taps"), full_columns);
        whet_use_lanes(variant, full_columns, shape.lanes, shape.vectors);
        whet_use_lanes(variant, full, 1, shape.rows);
    }
    if (!whet_keep(variant))
        return 0;
    give_lanes_to_copies(variant, top, (const whet_loop *[]){layout.rows, full}, shape.lanes);
    if (full) {
        whet_attempt(variant);
        whet_fetch_ahead(variant, full_columns);
        whet_offer(variant, whet_at(layout.columns, "prefetch"), !shape.depth);
    }
    whet_attempt(variant);
    if (whet_is_innermost(depth) && fetch_for_packing(variant, top, whet_parent(whet_parent(layout.rows))))
        whet_offer(variant, whet_at(depth, "prefetch"), true);
    else
        whet_undo(variant);
    return top;
}

static void tile(Plan *plan, const Product *product)
{
    static const int POSITIONS[MOST_LAYOUTS] = {0, 1, 2, 3};
    whet_variant *variant = plan->variant;
    const whet_loop *depth = product->depth;
    Layout layout =
        product->layouts[whet_choose(variant, whet_at(depth, "layout"), (whet_values){POSITIONS, product->count}, 0)];
    layout.packs = whet_choose(variant, whet_at(depth, "pack"), WHET_VALUES(0, 1), layout.packs);
    whet_block_shape shape = choose_registers(plan, depth, layout);

    whet_attempt(variant);
    whet_share_factors(variant, layout.rows);
    whet_offer(variant, whet_at(depth, "share_factors"), true);

    Tiled tiled = {layout.columns, 0};
    whet_attempt(variant);
    if (layout.packs) {
        Blocks blocks = choose_blocks(variant, plan->device, depth, layout, shape);
        tiled.top = block_in_strips(plan, depth, layout, blocks);
        if (!tiled.top) {
            tiled.top = whet_block(variant, layout.rows, layout.columns, blocks.shape);
            give_lanes_to_copies(variant, tiled.top, (const whet_loop *[]){layout.rows, 0}, shape.lanes);
        }
        tiled.panels = whet_inner_loops(tiled.top)[0];
    }
    whet_use_lanes(variant, layout.columns, shape.lanes, shape.vectors);
    if (!whet_keep(variant))
        return;
    whet_attempt(variant);
    whet_use_lanes(variant, layout.rows, 1, shape.rows);
    whet_keep(variant);
    plan->tiled[plan->count++] = tiled;
}

static const Tiled *tiled_in(const Plan *plan, const whet_loop *loop)
{
    for (int k = 0; k < plan->count; k++)
        if (is_inside(plan->tiled[k].top, loop))
            return &plan->tiled[k];
    return 0;
}

static void vectorize_the_rest(const Plan *plan, const whet_loop *loop)
{
    const Tiled *tiled = tiled_in(plan, loop);
    if (!tiled)
        offer_vectors(plan->variant, loop, plan->large);
    for (whet_loop *const *inner = whet_inner_loops(loop); tiled && tiled->top != loop && *inner; inner++)
        vectorize_the_rest(plan, *inner);
}

static bool is_perfect_down_to(const whet_loop *outer, const whet_loop *inner)
{
    for (; outer != inner; outer = whet_inner_loops(outer)[0])
        if (!whet_is_perfect(outer))
            return false;
    return true;
}

/* Threads take single tiles as they become free, from as many of the loops as it takes to have plenty. */
static bool spread_tiles(const Plan *plan, const whet_loop *loop, const whet_loop *panels)
{
    whet_variant *variant = plan->variant;
    whet_attempt(variant);
    whet_use_threads(variant, loop, 4 * TASKS_A_CORE);
    if (!whet_offer(variant, whet_at(loop, "threads"), true))
        return false;
    for (long tasks = whet_trips(loop); loop != panels && tasks < 4L * TASKS_A_CORE * TASKS_A_CORE;) {
        loop = whet_inner_loops(loop)[0];
        tasks *= whet_trips(loop);
        whet_attempt(variant);
        whet_share_threads(variant, loop);
        if (!whet_keep(variant))
            break;
    }
    return true;
}

static void spread(const Plan *plan, const whet_loop *loop)
{
    const Tiled *tiled = tiled_in(plan, loop);
    bool packed = tiled && tiled->panels, plenty = whet_trips(loop) >= 2L * whet_cores(plan->device);
    if (packed && is_perfect_down_to(loop, tiled->panels)) {
        if (spread_tiles(plan, loop, tiled->panels))
            return;
        if (loop == tiled->top) {
            spread_tiles(plan, tiled->panels, tiled->panels);
            return;
        }
    } else if (!packed || (plenty && whet_is_parallel(loop))) {
        offer_threads(plan->variant, plan->device, loop);
        return;
    }
    for (whet_loop *const *inner = whet_inner_loops(loop); *inner; inner++)
        spread(plan, *inner);
}

static bool applies(const whet_region *region)
{
    const whet_device *device = whet_device_of(region);
    for (whet_loop *const *loop = whet_loops(region); *loop && !whet_is_opencl(device); loop++)
        if (whet_is_innermost(*loop) && product_around(device, *loop).count)
            return true;
    return false;
}

static void specialize(whet_variant *variant, const whet_region *region)
{
    const whet_loop *outermost = whet_outermost(region);
    Plan plan = {variant, whet_device_of(region), .large = outgrows_caches(whet_device_of(region), outermost)};
    for (whet_loop *const *loop = whet_loops(region); *loop && plan.count < MOST_PRODUCTS; loop++) {
        Product product = whet_is_innermost(*loop) ? product_around(plan.device, *loop) : (Product){0};
        if (product.count)
            tile(&plan, &product);
    }
    /* Blocking puts new loops around the ones that it tiles. */
    while (whet_parent(outermost))
        outermost = whet_parent(outermost);
    if (whet_cores(plan.device) > 1)
        spread(&plan, outermost);
    vectorize_the_rest(&plan, outermost);
}

WHET_SPECIALIZER(contraction, WHET_NEST, applies, specialize);
