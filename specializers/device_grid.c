/* Neighbouring work-items should touch neighbouring memory, so the loop that runs along the arrays goes innermost.
 * Where the reads and the writes want different loops, as in a transpose, square groups give each whole cache lines. */
#include "device_grid.h"

enum {
    DIMENSIONS = 3,
    GROUPS_A_CORE = 4, /* with fewer, cores stand idle while the last groups finish */
    TILE_SIDE = 32,    /* in elements, of the square that a group takes of a transpose */
    CROSSING_LANES = 4,
    USUAL_ROWS = 4,
    MOST_ROWS = 8,
    DEEPEST_GROUP = 64, /* GPUs allow no more work-items along dimension 2 */
};

int choose_power(whet_variant *variant, const char *name, long least, long most, long preferred)
{
    int values[20] = {1}, count = 0;
    for (int value = 1; value <= most && value < 1 << 20; value *= 2)
        if (value >= least || 2L * value > most)
            values[count++] = value;
    if (count < 2)
        return values[0];
    return whet_choose(variant, name, (whet_values){values, count}, (int)(preferred < most ? preferred : most));
}

int choose_lockstep(whet_variant *variant, const whet_loop *loop, int lanes, int copies)
{
    lanes = choose_power(variant, whet_at(loop, "lanes"), 1, 16, lanes);
    copies = choose_power(variant, whet_at(loop, "copies"), 1, 4, copies);
    if (lanes * copies == 1)
        return 1;
    whet_attempt(variant);
    whet_use_lanes(variant, loop, lanes, copies);
    return whet_keep(variant) ? lanes * copies : 1;
}

int contiguity(const whet_loop *loop)
{
    int score = 0;
    for (whet_array *const *array = whet_arrays(loop); *array; array++) {
        /* A cache can gather scattered reads, but scattered writes each cost a transaction. */
        int weight = whet_writes(loop, *array) ? 3 : 2;
        whet_stride stride = whet_stride_of(loop, *array);
        score += stride == WHET_CONTIGUOUS ? weight : stride == WHET_FAR ? -4 * weight : 0;
    }
    return score;
}

bool has_stride(const whet_loop *loop, whet_stride stride)
{
    for (whet_array *const *array = whet_arrays(loop); *array; array++)
        if (whet_stride_of(loop, *array) == stride)
            return true;
    return false;
}

whet_loop *grid_partner(const whet_loop *loop)
{
    return whet_is_perfect(loop) && !whet_is_uneven(loop) ? whet_inner_loops(loop)[0] : 0;
}

/* `loops` has the outermost first. */
static void offer_order(whet_variant *variant, whet_loop **loops, int count)
{
    int best = count - 1;
    for (int k = count - 2; k >= 0; k--)
        best = contiguity(loops[k]) > contiguity(loops[best]) ? k : best;
    whet_loop *sunk = loops[best];
    if (best == count - 1)
        return;
    whet_attempt(variant);
    for (int k = best; k < count - 1; k++)
        whet_interchange(variant, sunk);
    if (!whet_offer(variant, whet_at(sunk, "innermost"), true))
        return;
    for (int k = best; k < count - 1; k++)
        loops[k] = loops[k + 1];
    loops[count - 1] = sunk;
}

/* A GPU's vectors only widen loads and stores. A CPU's also do the arithmetic. */
static int usual_lanes(const whet_device *device, const whet_loop *loop)
{
    bool streams = whet_is_innermost(loop) && !has_stride(loop, WHET_NEAR);
    return !has_stride(loop, WHET_FAR) && (streams || !whet_is_gpu(device)) ? whet_lanes(loop) : 1;
}

static long smaller(long a, long b)
{
    return a < b ? a : b;
}

/* A short loop can have a work-item for each iteration, so that none stands idle. */
static int choose_items(whet_variant *variant, const whet_loop *loop, long steps, long least, long most, long preferred)
{
    if (steps < 3 || steps >= WARP || steps > most || !(steps & (steps - 1)))
        return choose_power(variant, whet_at(loop, "items"), least, most, smaller(preferred, steps));
    int values[8], count = 0;
    for (int value = 1; value < steps; value *= 2)
        values[count++] = value;
    values[count++] = (int)steps;
    return whet_choose(variant, whet_at(loop, "items"), (whet_values){values, count}, (int)smaller(preferred, steps));
}

/* Whether the runs of the last loop have much of their data in common. */
static bool rereads(whet_loop *const *loops, int count)
{
    double bytes = (double)whet_bytes(loops[count - 1]);
    for (int k = 0; k < count - 1; k++)
        bytes *= (double)whet_trips(loops[k]);
    return bytes > 1.5 * (double)whet_bytes(loops[0]) || whet_operations(loops[0]) / 3 > whet_bytes(loops[0]) ||
           (count == DIMENSIONS && whet_stencil_of(whet_parent(loops[0])).rank == DIMENSIONS);
}

/* Neighbouring rows of a stencil read much the same, and any rows give a work-item more loads to wait for at once. */
static void offer_rows(whet_variant *variant, const whet_loop *rows, int preferred)
{
    whet_attempt(variant);
    whet_use_lanes(variant, rows, 1,
                   choose_power(variant, whet_at(rows, "copies"), 1, smaller(MOST_ROWS, whet_trips(rows)), preferred));
    whet_keep(variant);
}

void spread_as_grid(whet_variant *variant, const whet_device *device, whet_loop *loop)
{
    whet_loop *loops[DIMENSIONS] = {loop};
    int count = 1;
    while (count < DIMENSIONS && whet_is_parallel(grid_partner(loops[count - 1]))) {
        loops[count] = grid_partner(loops[count - 1]);
        count++;
    }
    offer_order(variant, loops, count);

    whet_loop *inner = loops[count - 1], *second = count > 1 ? loops[count - 2] : 0;
    bool crossed = second && has_stride(inner, WHET_FAR) && has_stride(second, WHET_CONTIGUOUS);
    long steps = 1;
    for (int k = 0; k < count; k++)
        steps *= whet_trips(loops[k]);
    bool shares = second && !crossed && whet_is_gpu(device) && rereads(loops, count);
    /* A stencil in three dimensions has no registers to spare for wide vectors. */
    bool solid = shares && count == DIMENSIONS && whet_is_innermost(inner);
    long lanes = crossed ? CROSSING_LANES : smaller(usual_lanes(device, inner), solid ? 2 : 16);
    int step = choose_lockstep(variant, inner, (int)lanes, 1);
    long group = smaller(USUAL_GROUP, steps / step / (GROUPS_A_CORE * whet_cores(device)));
    group = whet_is_gpu(device) && group < WARP ? WARP : group;

    int room = (int)smaller(whet_largest_group(device), 4 * USUAL_GROUP);
    long along = crossed ? TILE_SIDE / step : second && !solid ? 2 * WARP : group;
    int items = choose_items(variant, inner, whet_trips(inner) / step, 4, room, smaller(group, along));
    int depth = choose_power(variant, whet_at(inner, "depth"), 1, 16, 1);
    whet_use_items(variant, inner, items, depth);
    for (int k = count - 2; k >= 0; k--) {
        long most = smaller(room / items, k == count - 2 ? room : DEEPEST_GROUP);
        int own = choose_items(variant, loops[k], whet_trips(loops[k]), 1, most, group / items);
        whet_use_items(variant, loops[k], own, 1);
        items *= own;
    }
    if (second && whet_is_gpu(device))
        offer_rows(variant, second, !shares ? 1 : whet_is_innermost(inner) ? USUAL_ROWS : 2);
}

bool has_reduction(const whet_region *region)
{
    for (whet_loop *const *loop = whet_loops(region); *loop; loop++)
        if (!whet_is_parallel(*loop) && whet_is_reduction(*loop))
            return true;
    return false;
}
