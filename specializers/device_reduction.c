/* Nests with reductions, on an OpenCL device. Who shares a sum follows from the way that it runs through memory:
 *
 *   - along a row: a work-group takes the row, so that its work-items read neighbours;
 *   - down a column: neighbouring work-items take neighbouring columns, and many groups share each column's length;
 *   - over everything: the whole grid;
 *   - otherwise one work-item takes each result. */
#include "device_reduction.h"

#include "device_grid.h"

enum {
    BUSY_GROUPS = 32,  /* a core: enough to hide latency and even out the end, and few enough to fold quickly */
    BUSY_ITEMS = 1024, /* a core of a GPU */
    SPARSE_TEAM = 4,   /* work-items for a row whose length is in the data, and so is mostly short */
};

static bool applies(const whet_region *region)
{
    return whet_is_opencl(whet_device_of(region)) && has_reduction(region);
}

static bool accumulates(const whet_loop *loop)
{
    return !whet_is_parallel(loop) && whet_is_reduction(loop);
}

static bool stays_fixed(const whet_loop *loop, const whet_array *array)
{
    for (whet_loop *const *inner = whet_inner_loops(loop); *inner; inner++)
        if (!stays_fixed(*inner, array))
            return false;
    return whet_stride_of(loop, array) <= WHET_FIXED;
}

/* A work-item keeps a partial result in a variable, which rules out a histogram and its like. The elements may change
 * along `across`, if that is not null. */
static bool has_fixed_targets(const whet_loop *loop, const whet_loop *across)
{
    for (whet_array *const *array = whet_arrays(loop); *array; array++) {
        if (!whet_reads(loop, *array) || !whet_writes(loop, *array))
            continue;
        whet_stride stride = whet_stride_of(loop, *array);
        bool fixed = across ? stride == WHET_FIXED : stays_fixed(loop, *array);
        if (!fixed && !(stride == WHET_CONTIGUOUS && whet_is_innermost(loop)))
            return false;
    }
    return true;
}

static bool can_share(const whet_loop *loop)
{
    return whet_is_parallel(loop) || (whet_is_reduction(loop) && has_fixed_targets(loop, 0));
}

/* Ends the attempt around one way of mapping a loop. Returns whether that way was taken, and nothing refused it. */
static bool taken(whet_variant *variant, const whet_loop *loop, bool chosen)
{
    if (chosen)
        whet_check_kernels(variant, loop);
    return whet_keep(variant) && chosen;
}

/* Spreads a reassociated loop. `groups` is how many the grid has for each one along this loop. */
static void spread_sum(whet_variant *variant, const whet_device *device, const whet_loop *loop, int step, int items,
                       long groups)
{
    long steps = whet_trips(loop) / step / items;
    long usual = steps * groups / ((long)BUSY_GROUPS * whet_cores(device));
    whet_use_items(variant, loop, items, choose_power(variant, whet_at(loop, "depth"), usual / 16, steps / 4, usual));
}

/* `down` is reassociated, and is perfect around `across`. */
static void spread_columns(whet_variant *variant, const whet_device *device, const whet_loop *down,
                           const whet_loop *across)
{
    bool gpu = whet_is_gpu(device);
    int room = whet_largest_group(device);
    int width = choose_power(variant, whet_at(across, "columns"), 4, room < USUAL_GROUP ? room : USUAL_GROUP, WARP);
    int height = choose_power(variant, whet_at(down, "rows"), 1, room / width, gpu ? USUAL_GROUP / width : 1);
    spread_sum(variant, device, down, 1, height, (whet_trips(across) + width - 1) / width);
    whet_use_items(variant, across, width, 1);
}

/* A reduction that no parallel loop is around. */
static bool share_among_grid(whet_variant *variant, const whet_device *device, const whet_loop *loop)
{
    const whet_loop *inner = grid_partner(loop);
    bool columns = whet_is_parallel(inner) && whet_is_innermost(inner) && has_fixed_targets(loop, inner);
    if (!columns && !has_fixed_targets(loop, 0))
        return false;
    bool plane = !columns && accumulates(inner) && has_fixed_targets(inner, 0);
    whet_attempt(variant);
    whet_reassociate_across(variant, loop);
    if (plane)
        whet_reassociate_across(variant, inner);
    if (!whet_offer(variant, whet_at(loop, "shared"), true))
        return false;

    if (columns || plane) {
        spread_columns(variant, device, loop, inner);
        return true;
    }
    bool streams = whet_is_innermost(loop) && !has_stride(loop, WHET_FAR);
    int step = choose_lockstep(variant, loop, streams ? whet_lanes(loop) : 1, streams ? 2 : 1);
    int items = choose_power(variant, whet_at(loop, "items"), 1, whet_largest_group(device),
                             whet_is_gpu(device) ? USUAL_GROUP : 1);
    spread_sum(variant, device, loop, step, items, 1);
    return true;
}

/* Too few columns cannot keep a device busy, so their length is split too. */
static bool split_columns(whet_variant *variant, const whet_device *device, const whet_loop *across)
{
    whet_loop *const *inner = whet_inner_loops(across);
    const whet_loop *down = inner[0];
    if (!down || inner[1] || !accumulates(down) || !whet_is_innermost(down) || whet_is_uneven(across) ||
        !has_fixed_targets(down, 0) || contiguity(across) <= contiguity(down))
        return false;

    const whet_loop *previous = whet_previous(across), *next = whet_next(across);
    long enough = (long)whet_cores(device) * (whet_is_gpu(device) ? BUSY_ITEMS : WARP);
    bool few = whet_trips(across) < enough && whet_trips(down) >= USUAL_GROUP;
    whet_attempt(variant);
    if (!whet_is_perfect(across))
        whet_isolate(variant, across, down);
    whet_interchange(variant, across);
    whet_reassociate_across(variant, down);
    if (!whet_offer(variant, whet_at(across, "split"), few))
        return false;

    spread_columns(variant, device, down, across);
    /* Isolation may have made a loop that starts the sums, and one that uses them. */
    if (whet_previous(down) != previous)
        whet_use_items(variant, whet_previous(down), WARP, 1);
    if (whet_next(down) != next)
        whet_use_items(variant, whet_next(down), WARP, 1);
    return true;
}

/* The innermost loops inside `row` that several work-items or lanes could share. Returns how many. */
static int find_passes(const whet_loop *row, whet_loop **passes, int count, int most)
{
    for (whet_loop *const *inner = whet_inner_loops(row); *inner && count < most; inner++) {
        if (!whet_is_innermost(*inner))
            count = find_passes(*inner, passes, count, most);
        else if (can_share(*inner))
            passes[count++] = *inner;
    }
    return count;
}

static bool runs_along(const whet_loop *row, whet_loop *const *passes, int count)
{
    for (int k = 0; k < count; k++)
        if (contiguity(passes[k]) < 0)
            return false;
    return count > 0 && has_stride(row, WHET_FAR);
}

/* Small teams leave a GPU idle, unless several share a work-group. */
static int choose_teams(whet_variant *variant, const whet_device *device, const whet_loop *row, int items,
                        bool preferred)
{
    for (whet_loop *const *inner = whet_inner_loops(row); *inner; inner++)
        if (!whet_is_innermost(*inner) || !can_share(*inner))
            return 1;
    int room = whet_largest_group(device) < 4 * USUAL_GROUP ? whet_largest_group(device) : 4 * USUAL_GROUP;
    return choose_power(variant, whet_at(row, "teams"), 1, room / items, preferred ? 2 * USUAL_GROUP / items : 1);
}

static bool share_among_group(whet_variant *variant, const whet_device *device, const whet_loop *row,
                              whet_loop *const *passes, int count)
{
    long steps = 0;
    bool ragged = false;
    whet_attempt(variant);
    for (int k = 0; k < count; k++) {
        long own = whet_trips(passes[k]) / whet_lanes(passes[k]);
        steps = own > steps ? own : steps;
        ragged = ragged || whet_is_ragged(passes[k]);
        if (accumulates(passes[k]))
            whet_reassociate_across(variant, passes[k]);
    }
    bool usual = whet_is_gpu(device) && (ragged || (runs_along(row, passes, count) && steps >= WARP / 2)) &&
                 !whet_is_parallel(grid_partner(row));
    if (!whet_offer(variant, whet_at(row, "groups"), usual))
        return false;

    /* A few steps each leave the tree a small part of the work, and a row short enough to stay in the cache. */
    long usual_items = !whet_is_gpu(device) ? 4 : ragged ? SPARSE_TEAM : steps <= 8L * WARP ? WARP : steps / 3;
    int items = choose_power(variant, whet_at(row, "group"), ragged ? 2 : 4, whet_largest_group(device), usual_items);
    int teams = choose_teams(variant, device, row, items, whet_is_gpu(device) && items < WARP);
    if (teams > 1)
        whet_use_teams(variant, row, items, teams);
    else
        whet_use_groups(variant, row, items);
    for (int k = 0; k < count; k++) {
        bool gathers = whet_is_gpu(device) && whet_is_ragged(passes[k]) && !whet_is_parallel(passes[k]);
        whet_use_items(variant, passes[k], 1,
                       gathers ? choose_power(variant, whet_at(passes[k], "depth"), 1, 8, 1) : 1);
        choose_lockstep(variant, passes[k], has_stride(passes[k], WHET_FAR) ? 1 : whet_lanes(passes[k]), 1);
    }
    return true;
}

static void schedule_rows(whet_variant *variant, const whet_device *device, whet_loop *row)
{
    enum { MOST_PASSES = 16 };
    whet_loop *passes[MOST_PASSES];
    int count = find_passes(row, passes, 0, MOST_PASSES);
    whet_attempt(variant);
    if (taken(variant, row, split_columns(variant, device, row)))
        return;
    whet_attempt(variant);
    if (taken(variant, row, count > 0 && share_among_group(variant, device, row, passes, count)))
        return;

    bool along = runs_along(row, passes, count) && !whet_is_parallel(grid_partner(row));
    spread_as_grid(variant, device, row);
    for (int k = 0; k < count && along; k++) {
        whet_attempt(variant);
        if (accumulates(passes[k]))
            whet_reassociate_across(variant, passes[k]);
        if (whet_keep(variant))
            choose_lockstep(variant, passes[k], whet_lanes(passes[k]), 1);
    }
}

void schedule_on_device(whet_variant *variant, const whet_device *device, whet_loop *loop, const Mapping *special)
{
    if (special && special->suits(device, loop)) {
        whet_attempt(variant);
        special->map(variant, device, loop);
        if (taken(variant, loop, true))
            return;
    }
    if (whet_is_parallel(loop)) {
        schedule_rows(variant, device, loop);
        return;
    }
    whet_attempt(variant);
    if (!taken(variant, loop, whet_is_reduction(loop) && share_among_grid(variant, device, loop)))
        for (whet_loop *const *inner = whet_inner_loops(loop); *inner; inner++)
            schedule_on_device(variant, device, *inner, special);
}

static bool suits_from(const whet_device *device, const whet_loop *loop, const Mapping *special)
{
    if (special->suits(device, loop))
        return true;
    for (whet_loop *const *inner = whet_inner_loops(loop); *inner && !whet_is_parallel(loop); inner++)
        if (suits_from(device, *inner, special))
            return true;
    return false;
}

bool has_loop_for(const whet_region *region, const Mapping *special)
{
    const whet_device *device = whet_device_of(region);
    return whet_is_opencl(device) && suits_from(device, whet_outermost(region), special);
}

static void specialize(whet_variant *variant, const whet_region *region)
{
    schedule_on_device(variant, whet_device_of(region), whet_outermost(region), 0);
}

WHET_SPECIALIZER(device_reduction, WHET_NEST, applies, specialize);
