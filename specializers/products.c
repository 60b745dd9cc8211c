#include "specializers/products.h"

enum { DEEPEST = 12, FEWEST_ROWS = 4, FEWEST_STEPS = 4, ROWS_WORTH_PACKING = 24, ROWS_WORTH_GATHERING = 8 };
enum { WIDEST_PANEL = 32 }; /* in vectors */

int arrays_along(const whet_loop *depth, const whet_loop *loop, whet_stride *worst)
{
    int count = 0;
    *worst = WHET_FIXED;
    for (whet_array *const *array = whet_arrays(depth); *array; array++) {
        whet_stride stride = whet_stride_of(loop, *array);
        count += stride > WHET_FIXED;
        *worst = stride > *worst ? stride : *worst;
    }
    return count;
}

long iterations_in(const whet_loop *depth)
{
    double steps = 1;
    for (; depth; depth = whet_inner_loops(depth)[0])
        steps *= (double)whet_trips(depth);
    return steps < 1e15 ? (long)steps : (long)1e15;
}

bool has_rows_side_by_side(const whet_loop *depth, const whet_loop *rows)
{
    while (!whet_is_innermost(depth))
        depth = whet_inner_loops(depth)[0];
    for (whet_array *const *array = whet_arrays(depth); *array; array++)
        if (whet_stride_of(rows, *array) == WHET_CONTIGUOUS && whet_stride_of(depth, *array) == WHET_FAR)
            return true;
    return false;
}

static bool stores_along(const whet_loop *loop)
{
    for (whet_array *const *array = whet_arrays(loop); *array; array++)
        if (whet_writes(loop, *array) && whet_stride_of(loop, *array) == WHET_CONTIGUOUS)
            return true;
    return false;
}

bool is_inside(const whet_loop *inner, const whet_loop *outer)
{
    while (inner && inner != outer)
        inner = whet_parent(inner);
    return inner;
}

/* Roughly the time for each multiply-add, against that of a perfect kernel; 0 where tiles would not pay. */
static double cost_of(const whet_device *device, const whet_loop *depth, Layout *layout)
{
    long rows = whet_trips(layout->rows), columns = whet_trips(layout->columns), lanes = whet_lanes(layout->columns),
         steps = iterations_in(depth);
    if (rows < FEWEST_ROWS || 2 * columns < lanes || steps < FEWEST_STEPS ||
        !whet_is_contraction(layout->rows, layout->columns))
        return 0;
    whet_stride stride;
    if (!arrays_along(depth, layout->columns, &stride))
        return 0;
    bool nested = is_inside(layout->columns, layout->rows), in_order = stride == WHET_CONTIGUOUS;
    bool small = whet_bytes(nested ? layout->rows : layout->columns) <= whet_cache_bytes(device, 1);
    layout->packs = !in_order || !nested || whet_is_uneven(layout->rows) || (rows >= ROWS_WORTH_PACKING && !small);
    if (layout->packs && rows < ROWS_WORTH_GATHERING)
        return 0;
    double packing = !layout->packs ? 0 : (double)(in_order ? 2 : lanes) / (double)rows,
           storing = (double)(stores_along(layout->columns) ? 2 : 2 * lanes) / (double)steps;
    if (layout->packs && has_rows_side_by_side(depth, layout->rows))
        packing += (double)(2 * lanes) / (double)(columns < WIDEST_PANEL * lanes ? columns : WIDEST_PANEL * lanes);
    long padded = (columns + lanes - 1) / lanes * lanes;
    return (1 + packing + storing) * (double)padded / (double)columns;
}

static void insert_by_cost(Product *product, double *costs, Layout layout, double cost)
{
    int place = product->count;
    product->count += product->count < MOST_LAYOUTS;
    for (; place > 0 && costs[place - 1] > cost; place--)
        if (place < MOST_LAYOUTS) {
            costs[place] = costs[place - 1];
            product->layouts[place] = product->layouts[place - 1];
        }
    if (place < MOST_LAYOUTS) {
        costs[place] = cost;
        product->layouts[place] = layout;
    }
}

/* The outermost of the loops that run in order around an innermost one. */
static const whet_loop *depth_around(const whet_loop *innermost)
{
    const whet_loop *depth = innermost;
    while (whet_parent(depth) && !whet_is_parallel(whet_parent(depth)))
        depth = whet_parent(depth);
    return depth;
}

Product product_around(const whet_device *device, const whet_loop *innermost)
{
    Product product = {0};
    if (!whet_parent(whet_parent(innermost)) || whet_is_parallel(innermost))
        return product;
    product.depth = depth_around(innermost);
    const whet_loop *nest[DEEPEST] = {whet_parent(product.depth)};
    int count = 1;
    for (; count < DEEPEST && whet_is_perfect(whet_parent(nest[count - 1])); count++)
        nest[count] = whet_parent(nest[count - 1]);
    double costs[MOST_LAYOUTS];
    for (int columns = 0; columns < count; columns++)
        for (int rows = 0; rows < count; rows++) {
            Layout layout = {nest[rows], nest[columns], false};
            double cost = rows != columns ? cost_of(device, product.depth, &layout) : 0;
            if (cost > 0)
                insert_by_cost(&product, costs, layout, cost);
        }
    return product;
}

static void try_on(whet_variant *variant, void (*pass)(whet_variant *, const whet_loop *), const whet_loop *loop)
{
    whet_attempt(variant);
    pass(variant, loop);
    whet_keep(variant);
}

static void make_perfect(whet_variant *variant, const whet_loop *outer, const whet_loop *inner)
{
    if (!whet_is_perfect(outer))
        try_on(variant, whet_sink, outer);
    whet_isolate(variant, outer, inner);
}

/* Whether the loop comes back to the elements that `innermost` writes. */
static bool sums_into(const whet_loop *loop, const whet_loop *innermost)
{
    bool writes = false;
    for (whet_array *const *array = whet_arrays(innermost); *array; array++) {
        if (!whet_writes(innermost, *array))
            continue;
        if (whet_stride_of(loop, *array) != WHET_FIXED)
            return false;
        writes = true;
    }
    return writes;
}

/* Moves each loop that sums inside those that do not, until that is refused. Returns the new innermost loop. */
static const whet_loop *sums_inwards(whet_variant *variant, const whet_loop *innermost)
{
    const whet_loop *loops[DEEPEST] = {innermost};
    bool sums[DEEPEST];
    int count = 0;
    for (const whet_loop *loop = innermost; loop && count < DEEPEST; loop = whet_parent(loop), count++) {
        loops[count] = loop;
        sums[count] = sums_into(loop, innermost);
    }
    for (int next = 1; next < count; next++)
        for (int at = next; at > 0 && sums[at] && !sums[at - 1]; at--) {
            const whet_loop *outer = loops[at];
            whet_attempt(variant);
            make_perfect(variant, outer, loops[at - 1]);
            whet_interchange(variant, outer);
            if (!whet_keep(variant))
                return loops[0];
            loops[at] = loops[at - 1];
            loops[at - 1] = outer;
            sums[at] = false;
            sums[at - 1] = true;
        }
    return loops[0];
}

/* Most nests never come to the costlier questions. */
static bool may_be_product(const whet_loop *innermost)
{
    if (!whet_parent(whet_parent(innermost)))
        return false;
    for (const whet_loop *loop = innermost; loop; loop = whet_parent(loop))
        if (sums_into(loop, innermost))
            return true;
    for (whet_array *const *array = whet_arrays(innermost); *array; array++)
        if (whet_writes(innermost, *array))
            return whet_is_uneven(whet_parent(whet_parent(innermost))) && !whet_is_parallel(innermost);
    return true;
}

bool arrange_product(whet_variant *variant, const whet_device *device, const whet_loop *innermost)
{
    if (!may_be_product(innermost))
        return false;
    innermost = sums_inwards(variant, innermost);
    const whet_loop *depth = depth_around(innermost), *inner = whet_parent(depth);
    try_on(variant, whet_promote_accumulators, depth);
    for (; whet_is_parallel(whet_parent(inner)); inner = whet_parent(inner)) {
        make_perfect(variant, whet_parent(inner), inner);
        if (product_around(device, innermost).count)
            return true;
    }
    return product_around(device, innermost).count;
}

bool would_be_product(whet_variant *variant, const whet_device *device, const whet_loop *innermost)
{
    whet_attempt(variant);
    bool would = arrange_product(variant, device, innermost);
    whet_undo(variant);
    return would;
}
