#include "tests/fuzz/coverage.h"

#include "ast/passes/normalize.h"
#include "ast/simplify.h"
#include "ast/text.h"
#include "ast/walk.h"

#include <string.h>

typedef enum { IN_STEPS, IN_VARIANT, IN_SOURCE, PLACE_COUNT } Place;

/* Each is known by a phrase. */
static const struct {
    const char *name;
    Place place;
    const char *phrase;
} FEATURES[] = {{"factor", IN_STEPS, "factor common"},
                {"expand", IN_STEPS, "expand products"},
                {"factor_out", IN_STEPS, "fixed factors"},
                {"sum_first", IN_STEPS, "sum first"},
                {"tabulate", IN_STEPS, "make tables"},
                {"isolate", IN_STEPS, "distribute"},
                {"balance", IN_STEPS, "balance"},
                {"partial_results", IN_STEPS, "partial results"},
                {"search", IN_STEPS, "find the extreme"},
                {"fuse", IN_STEPS, "merge"},
                {"inline", IN_STEPS, "where it is read"},
                {"contract", IN_STEPS, "make a variable"},
                {"interchange", IN_STEPS, "outside"},
                {"split", IN_STEPS, "into tiles"},
                {"stage", IN_STEPS, "into a buffer"},
                {"reorder", IN_STEPS, "reorder the statements"},
                {"distribute", IN_STEPS, "set apart the recurrences"},
                {"promote", IN_STEPS, "keep fixed elements"},
                {"recompute", IN_STEPS, "compute again"},
                {"defer", IN_STEPS, "set the last values"},
                {"close_sums", IN_STEPS, "instead of adding"},
                {"cut", IN_STEPS, "independent ranges"},
                {"version", IN_STEPS, "test at run time"},
                {"peel", IN_STEPS, "peel"},
                {"unroll", IN_STEPS, "write out each"},
                {"fixed_sums", IN_STEPS, "in variables the sums"},
                {"strips", IN_STEPS, ".tiles outside"},
                {"shuffles", IN_VARIANT, "whet_shuffle_1(whet_"},
                {"carry", IN_STEPS, "hand on stored elements"},
                {"scan_blocks", IN_STEPS, "in rounds of"},
                {"scan_lanes", IN_STEPS, "within vectors"},
                {"bins", IN_STEPS, " of bins"},
                {"keys", IN_STEPS, "compute the keys"},
                {"guess", IN_VARIANT, "_window_start"},
                {"pad", IN_STEPS, "pad loop"},
                {"draft", IN_VARIANT, "_draft_start"},
                {"masked_loads", IN_VARIANT, "_load_"},
                {"masked_stores", IN_VARIANT, "_store_"},
                {"conversions", IN_VARIANT, "char_to_"},
                {"narrow_lanes", IN_VARIANT, "whet_short16"},
                {"joined_rows", IN_VARIANT, "run_begin"},
                {"time_tiles", IN_STEPS, "leaning tiles"},
                {"per_tile", IN_STEPS, "rows of loop"},
                {"wavefront", IN_STEPS, "as a wavefront"},
                {"mirror", IN_STEPS, "from a mirror"},
                {"waves", IN_STEPS, "in waves of tiles"},
                {"overlap", IN_STEPS, "overlap the first"},
                {"handed_on", IN_VARIANT, "whet_next_"},
                {"sink", IN_STEPS, "leave to its inner loops"},
                {"accumulators", IN_STEPS, "accumulate in variables"},
                {"share_factors", IN_STEPS, "multiply first"},
                {"block", IN_STEPS, "pack panels"},
                {"pieces", IN_VARIANT, "_piece "},
                {"guards", IN_VARIANT, "passing["},
                {"thread_buffers", IN_VARIANT, ": whet_thread()"},
                {"shared_threads", IN_STEPS, "share those threads"},
                {"prefetch", IN_VARIANT, "__builtin_prefetch"},
                {"threads", IN_STEPS, "on threads"},
                {"lanes", IN_STEPS, " lanes"},
                {"lockstep", IN_STEPS, "at a time"},
                {"stream", IN_STEPS, "bypass the cache"},
                {"tasks", IN_STEPS, "at the same time"},
                {"groups", IN_STEPS, "work-groups"},
                {"items", IN_STEPS, "work-items"},
                {"teams", IN_STEPS, "on teams of"},
                {"group_tiles", IN_STEPS, "staged in local memory"},
                {"operands", IN_STEPS, "to each operand"},
                {"at_once", IN_VARIANT, "whet_job_1_start(&"},
                {"fused_steps", IN_STEPS, " sweeps of loop"},
                {"group_scan", IN_STEPS, "among the work-items"},
                {"atomics", IN_VARIANT, " atomic_add("},
                {"local_bins", IN_VARIANT, "_group[bin]"},
                {"wide_loads", IN_VARIANT, "_wide = "},
                {"counters", IN_STEPS, "work out counters"},
                {"last_values", IN_STEPS, "sink last values"},
                {"array_to_variables", IN_STEPS, "dissolve an array"},
                {"array_moved", IN_STEPS, "move an array"},
                {"inspection", IN_VARIANT, "_first = "},
                {"rows", IN_VARIANT, "WHET_ROWS_1_OWNER;"},
                {"held", IN_SOURCE, "struct holder"},
                {"early_exit", IN_VARIANT, "going"},
                {"goto", IN_SOURCE, "goto "},
                {"memset", IN_SOURCE, "memset("},
                {"memcpy", IN_SOURCE, "memcpy("},
                {"globals", IN_SOURCE, "globals("}};

_Static_assert(COUNT_OF(FEATURES) == FEATURE_COUNT, "FEATURE_COUNT must be the length of the table");

const char *feature_name(int feature)
{
    return FEATURES[feature].name;
}

static int count_arrays(Arena *arena, const Region *region)
{
    SymbolList declared = stmt_declared(arena, region->body);
    int count = 0;
    FOR_EACH (symbol, declared)
        count += (*symbol)->rank > 0;
    return count;
}

/* Normalization records no steps, so this runs its parts to see which of them change the region. */
static void describe_normalization(Pass *pass, const Region *region, Text *steps)
{
    region = region_with_body(pass, region, simplify_stmt(pass->arena, region->body));
    region = privatize_variables(pass, region);
    const Region *counted = recompute_counters(pass, region);
    if (counted != region)
        text_add(steps, "work out counters\n");
    region = widen_indices(pass, propagate_indices(pass, counted));
    region = region_with_body(pass, region, simplify_stmt(pass->arena, region->body));
    const Region *after = privatize_arrays(pass, region);
    if (after != region)
        text_add(steps, "%s an array\n",
                 count_arrays(pass->arena, after) < count_arrays(pass->arena, region) ? "dissolve" : "move");
    if (sink_last_values(pass, after) != after)
        text_add(steps, "sink last values\n");
}

Coverage coverage_of(Arena *arena, const VariantRequest *request, const Variant *variant, const char *source)
{
    Text steps = {.arena = arena};
    FOR_EACH (step, variant->steps)
        text_add(&steps, "%s\n", step->description);
    Pass pass = {.arena = arena, .analyzer = analyzer_new(arena, request->arguments)};
    FOR_EACH (region, request->program->regions)
        describe_normalization(&pass, *region, &steps);
    analyzer_free(pass.analyzer);

    const char *places[PLACE_COUNT] = {text_string(&steps), variant->text, source};
    Coverage coverage;
    for (int k = 0; k < FEATURE_COUNT; k++)
        coverage.has[k] = strstr(places[FEATURES[k].place], FEATURES[k].phrase) != NULL;
    return coverage;
}
