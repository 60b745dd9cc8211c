/* Products of matrices and their kin. A tile of results stays in registers, a few rows of a few vectors, so that each
 * value that is loaded serves many of them. Large ones go through blocks and packed panels that stay in the caches. */
#include "specializers/cpu.h"
#include "specializers/products.h"

enum { MOST_PRODUCTS = 16, TASKS_A_CORE = 16, MOST_ROWS = 12, WIDEST_VECTOR = 64 };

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

static long divide_up(long a, long b)
{
    return (a + b - 1) / b;
}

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

/* A panel should take half of the second cache at most. Longer blocks pack it less often, but leave fewer to share. */
static void choose_blocks(const Plan *plan, const whet_loop *depth, Layout layout, whet_block_shape *shape)
{
    whet_stride stride;
    long step_bytes = (long)shape->vectors * whet_vector_bytes(plan->device) *
                      arrays_along(depth, layout.columns, &stride) * (iterations_in(depth) / whet_trips(depth)),
         room = second_cache(plan->device) / 2 / (step_bytes > 0 ? step_bytes : 1);
    if (whet_trips(depth) > room / 4)
        shape->depth = whet_choose(plan->variant, whet_at(depth, "depth"), WHET_VALUES(8, 32, 128, 256, 512, 1024, 0),
                                   whet_trips(depth) <= room ? 0 : (int)(room / 2) + 8);
    long groups = divide_up(whet_trips(layout.rows), shape->rows),
         panels = divide_up(whet_trips(layout.columns), (long)shape->lanes * shape->vectors),
         preferred = groups * panels / TASKS_A_CORE / whet_cores(plan->device);
    shape->groups = groups <= 32
                        ? 32
                        : whet_choose(plan->variant, whet_at(layout.rows, "groups"), WHET_VALUES(16, 32, 64, 128, 256),
                                      preferred < 32    ? 32
                                      : preferred > 128 ? 128
                                                        : (int)preferred);
}

/* The loops that pack, start and finish go along the columns too. */
static void give_lanes_to_copies(whet_variant *variant, const whet_loop *loop, const whet_loop *kernel, int lanes)
{
    if (whet_is_innermost(loop)) {
        whet_attempt(variant);
        whet_use_lanes(variant, loop, lanes, 1);
        whet_keep(variant);
    }
    for (whet_loop *const *inner = whet_inner_loops(loop); *inner; inner++)
        if (*inner != kernel)
            give_lanes_to_copies(variant, *inner, kernel, lanes);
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
        choose_blocks(plan, depth, layout, &shape);
        tiled.top = whet_block(variant, layout.rows, layout.columns, shape);
        tiled.panels = whet_inner_loops(tiled.top)[0];
        give_lanes_to_copies(variant, tiled.top, layout.rows, shape.lanes);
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
