/* Loops whose iterations depend on each other, but need not: each rewrite that would give one threads or lanes is
 * offered. So is peeling, since a test for the edges keeps lanes from loading whole vectors. */
#include "specializers/cpu.h"

/* Rewrites make new loops, which get their turn too: up to this many for each that there was. */
enum { MOST_GROWTH = 12, WORTH_PEELING = 64, WORTH_A_LAUNCH = 100000 };

typedef enum { IN_ORDER, IN_LOCKSTEP, IN_PARALLEL } Freedom;

typedef void (*Rewrite)(whet_variant *variant, const whet_loop *loop);

typedef struct {
    whet_variant *variant;
    bool on_device;
    const whet_loop *loop;
    const whet_loop *around; /* the outermost loop around it that can be spread, or null */
    Freedom freedom;
} Site;

static Freedom freedom_of(const Site *site, const whet_loop *loop)
{
    return can_spread(loop) ? IN_PARALLEL : !site->on_device && has_lanes(loop) ? IN_LOCKSTEP : IN_ORDER;
}

/* Returns whether the loop has anything to gain. Inside a work-item, it has not. */
static bool visit(Site *site, const whet_loop *loop)
{
    site->loop = loop;
    site->around = 0;
    site->freedom = freedom_of(site, loop);
    if (site->freedom == IN_PARALLEL)
        return false;
    for (const whet_loop *outer = whet_parent(loop); outer; outer = whet_parent(outer))
        site->around = can_spread(outer) ? outer : site->around;
    return !site->around || (!site->on_device && whet_is_innermost(loop));
}

/* Ends an attempt. What frees nothing, or ties up the loop around, is not even a choice. */
static void conclude(Site *site, const char *name, bool frees, bool preferred)
{
    if (!frees || (site->around && !can_spread(site->around))) {
        whet_undo(site->variant);
        return;
    }
    /* Inside a loop that runs in order, each turn would launch a kernel. */
    bool launches = site->on_device && whet_parent(site->loop) && whet_operations(site->loop) < WORTH_A_LAUNCH;
    whet_offer(site->variant, whet_at(site->loop, name), preferred && !launches);
    site->freedom = freedom_of(site, site->loop);
}

static void offer(Site *site, Rewrite rewrite, const char *name, Freedom aim)
{
    if (site->freedom >= aim)
        return;
    whet_attempt(site->variant);
    rewrite(site->variant, site->loop);
    conclude(site, name, freedom_of(site, site->loop) > site->freedom, true);
}

static void free_variables(whet_variant *variant, const whet_loop *loop)
{
    static const Rewrite REWRITES[] = {whet_promote_elements, whet_defer_last_values, whet_recompute_carried,
                                       whet_close_sums};
    for (unsigned k = 0; k < sizeof REWRITES / sizeof *REWRITES; k++) {
        whet_attempt(variant);
        REWRITES[k](variant, loop);
        whet_keep(variant);
    }
}

static void test_for_independence(whet_variant *variant, const whet_loop *loop)
{
    whet_version(variant, loop, 0);
}

static void test_for_distance(whet_variant *variant, const whet_loop *loop)
{
    whet_version(variant, loop, 2 * whet_lanes(loop));
}

static bool is_search(const Site *site)
{
    whet_attempt(site->variant);
    whet_split_search(site->variant, site->loop);
    bool splits = whet_trips(site->loop) > 0;
    whet_undo(site->variant);
    return splits;
}

/* A recurrence hides other work while it waits, so the parts that come free must hold much of the work. */
static void offer_distribution(Site *site)
{
    const whet_loop *next = whet_next(site->loop);
    long all = whet_operations(site->loop), freed = 0;
    const whet_loop *rows = whet_parent(site->loop);
    bool stuck = site->freedom == IN_ORDER && !site->around && !is_search(site);
    /* A table that is filled from its neighbours does better whole, as a wavefront. */
    stuck = stuck && (site->on_device || whet_bytes(rows) / 4 < whet_bytes(site->loop) || !whet_row_lag(rows));
    whet_attempt(site->variant);
    whet_distribute(site->variant, site->loop);
    for (const whet_loop *part = site->loop; part && part != next; part = whet_next(part))
        freed += freedom_of(site, part) > site->freedom ? whet_operations(part) : 0;
    conclude(site, "distribute", freed > 0, stuck && freed >= all / 3);
}

static void untangle(Site *site)
{
    bool innermost = whet_is_innermost(site->loop), lanes = innermost && !site->on_device;
    offer(site, whet_cut, "cut", IN_PARALLEL);
    offer(site, test_for_independence, "test", site->around ? IN_LOCKSTEP : IN_PARALLEL);
    if (lanes) {
        offer(site, whet_promote_accumulators, "accumulate", IN_PARALLEL);
        offer(site, whet_reorder_statements, "reorder", IN_LOCKSTEP);
        offer(site, test_for_distance, "test_distance", IN_LOCKSTEP);
    }
    if (site->freedom < (site->around ? IN_LOCKSTEP : IN_PARALLEL))
        offer_distribution(site);
}

/* Where the edges are as long as the middle, as with `j < i`, peeling only makes rows uneven. */
static void offer_peeling(Site *site, const whet_loop *loop)
{
    whet_attempt(site->variant);
    whet_peel(site->variant, loop);
    long middle = whet_trips(loop);
    whet_undo(site->variant);
    bool lanes = !site->on_device && whet_is_innermost(loop);
    if (middle <= 0 || (!visit(site, loop) && !lanes))
        return;
    bool pays = middle >= WORTH_PEELING && middle >= whet_trips(loop) / 4 * 3;
    bool uneven = whet_is_uneven(whet_parent(loop));
    whet_attempt(site->variant);
    whet_peel(site->variant, loop);
    pays = pays && whet_is_uneven(whet_parent(loop)) == uneven;
    Freedom after = freedom_of(site, loop);
    conclude(site, "peel", after > site->freedom || (lanes && after > IN_ORDER), after > site->freedom || pays);
}

/* Sums into a few fixed elements of one array look like bins, which lanes cannot share. */
static void offer_variables_for_bins(whet_variant *variant, const whet_loop *loop)
{
    if (!whet_is_innermost(loop) || !whet_has_bins(loop))
        return;
    whet_attempt(variant);
    whet_sum_in_variables(variant, loop);
    if (whet_is_reduction(loop) && !whet_has_bins(loop))
        whet_offer(variant, whet_at(loop, "privatize"), true);
    else
        whet_undo(variant);
}

static bool applies(const whet_region *region)
{
    return whet_outermost(region);
}

static void specialize(whet_variant *variant, const whet_region *region)
{
    Site site = {variant, .on_device = whet_is_opencl(whet_device_of(region))};
    int turns = 0;
    for (whet_loop *const *loop = whet_loops(region); *loop; loop++, turns += MOST_GROWTH)
        if (visit(&site, *loop))
            offer(&site, free_variables, "privatize", IN_PARALLEL);
        else if (site.freedom == IN_PARALLEL)
            offer_variables_for_bins(variant, *loop);
    for (whet_loop *const *loop = whet_loops(region); *loop; loop++)
        offer_peeling(&site, *loop);
    for (int k = 0; k < turns && whet_loops(region)[k]; k++)
        if (visit(&site, whet_loops(region)[k]))
            untangle(&site);
}

WHET_SPECIALIZER(untangling, WHET_REGION, applies, specialize);
