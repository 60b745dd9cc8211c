/* The pipeline: normalize each region, let the specializers rewrite it, outline it, and have a backend print it. */
#include "autotune/specialize/generate.h"

#include "ast/analysis/rounding.h"
#include "ast/passes/normalize.h"
#include "ast/passes/precision.h"
#include "autotune/specialize/following.h"
#include "autotune/specialize/placement.h"

/* Returns NULL for a region that stays as written, and sets `*refused` if the answers are to blame. */
static const Outline *tune_region(whet_variant *variant, RegionHistory *history, int index, bool *refused)
{
    const Region *original = variant->region = history->normalized;
    Arena *arena = variant->arena;
    const VariantRequest *request = variant->request;
    if (request->script && !turn_to_region(variant, index))
        return NULL;
    bool is_demanded = request->script && !request->script->lenient;
    if (!begin_step(variant, "outlining") || !can_outline(variant, request->device, original)) {
        history->obstacle = variant->pass.refusal;
        *refused = is_demanded;
        return NULL;
    }
    /* With one region, leaving it alone is the original, which is in the race anyway. */
    if (!request->forced && !request->script && request->program->regions.count > 1 &&
        !whet_choose(variant, arena_format(arena, "region%d.outline", index + 1), WHET_VALUES(0, 1), 1))
        return NULL;
    const char *outlining =
        arena_format(arena, "make the region on line %d %s", original->location.line,
                     request->device->kind == DEVICE_OPENCL ? "OpenCL kernels" : "a function for this processor");
    const Outline *outline =
        schedule_region(variant, history, region_name(arena, request->program, index), outlining, refused);
    if (outline) {
        variant->steps.items[variant->steps.count - 1].command = arena_format(arena, "region %d", index + 1);
    } else if (is_demanded && !*refused) {
        refuse(&variant->pass, original->location, "no step runs any loop of this region in parallel on the device");
        *refused = true;
    }
    return outline;
}

/* Fills in the assembly's outlines and code, or returns false after refusing. */
static bool tune_regions(whet_variant *variant, RegionHistory *histories, Assembly *assembly)
{
    bool refused = false;
    for (int k = 0; k < assembly->program->regions.count && !refused; k++) {
        const Outline *outline = tune_region(variant, &histories[k], k, &refused);
        if (outline)
            PUSH(variant->arena, assembly->outlines, outline);
    }
    return !refused && write_code(&variant->pass, variant->request->device, assembly);
}

Variant generate_variant(Arena *arena, const VariantRequest *request)
{
    const Program *program = request->program;
    whet_variant variant = {
        .arena = arena, .request = request, .pass = {.arena = arena, .analyzer = analyzer_for(arena, request)}};
    Variant result = {0};
    RegionList regions = {0};
    FOR_EACH (region, program->regions)
        PUSH(arena, regions, normalize(&variant.pass, *region));
    Remark reason = floats_decide_integers(arena, program, regions);
    if (reason.message && !request->exact)
        PUSH(arena, result.notes, reason);
    variant.pass.exact = request->exact || reason.message;
    variant.pass.deterministic = request->deterministic;

    Assembly assembly = {.program = program, .exact = variant.pass.exact || request->deterministic};
    RegionHistory *histories = NEW_ARRAY(arena, RegionHistory, regions.count);
    for (int k = 0; k < regions.count; k++)
        histories[k].normalized = regions.items[k];
    variant.following = request->script ? NEW(arena, Following) : NULL;
    if ((!request->script || open_script(&variant)) &&
        (request->device->kind == DEVICE_MIXED ? place_regions : tune_regions)(&variant, histories, &assembly)) {
        assembly.exact |= variant.pass.exact; /* a specializer's own pass may have set it */
        result.text = assemble_variant(arena, &assembly);
    } else {
        result.refusal = variant.pass.refusal;
        if (variant.following) {
            result.refused_line = line_to_blame(&variant);
            variant.steps = variant.following->steps;
        }
        for (int k = 0; k < regions.count; k++)
            histories[k] = (RegionHistory){regions.items[k], .obstacle = result.refusal};
    }
    result.loops = account_for_loops(&variant.pass, program, histories);
    result.choices = variant.choices;
    result.steps = variant.steps;
    result.outlined = assembly.outlines.count;
    analyzer_free(variant.pass.analyzer);
    return result;
}

const char *generate_reference(Arena *arena, const VariantRequest *request, Reference reference)
{
    const Program *program = request->program;
    Assembly original = {.program = program, .verbatim = !request->deterministic};
    Assembly assembly = {.program = program, .exact = true};
    if (reference == REFERENCE_ORIGINAL)
        return assemble_variant(arena, &original);

    Pass pass = {.arena = arena, .analyzer = analyzer_for(arena, request), .exact = true};
    for (int k = 0; k < program->regions.count; k++) {
        const Region *region = normalize(&pass, program->regions.items[k]);
        const Outline *outline = outline_region(&pass, region, region, region_name(arena, program, k), false);
        if (outline)
            PUSH(arena, assembly.outlines, reference == REFERENCE_PRECISE ? raise_precision(&pass, outline) : outline);
    }
    bool written = write_code(&pass, &(Device){.kind = DEVICE_CPU, .instructions = ""}, &assembly);
    analyzer_free(pass.analyzer);
    /* A reference that fails to build shows the fault; the original in its place would hide it. */
    return written ? assemble_variant(arena, &assembly) : arena_format(arena, "\n#error %s\n", pass.refusal.message);
}
