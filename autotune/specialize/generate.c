/* The pipeline: normalize each region, let the specializers rewrite it, outline it, and have a backend print it. */
#include "autotune/specialize/generate.h"

#include "ast/analysis/rounding.h"
#include "ast/passes/normalize.h"
#include "ast/passes/precision.h"
#include "ast/walk.h"
#include "autotune/specialize/accounting.h"
#include "autotune/specialize/table.h"
#include "autotune/specialize/variant.h"
#include "backends/assemble.h"

#include <string.h>

static bool is_wanted(const whet_variant *variant, const whet_specializer *specializer, const whet_region *region)
{
    bool listed = !variant->request->only.count;
    FOR_EACH (name, variant->request->only)
        listed = listed || strcmp(*name, specializer->name) == 0;
    return listed && variant->region && specializer->scope == (region->nest ? WHET_NEST : WHET_REGION) &&
           !is_left_out(variant, specializer->name) && specializer->applies(region);
}

/* The specializers that apply compete: each but the last is a choice, named after it, that passes the nest on if it is
 * 0. One that is refused leaves the nest as it is. */
static void specialize_nest(whet_variant *variant, const whet_loop *nest)
{
    whet_region view = {variant, nest};
    const whet_specializer *chosen = NULL;
    for (const whet_specializer *const *next = SPECIALIZERS; *next; next++) {
        if (!is_wanted(variant, *next, &view))
            continue;
        if (chosen && whet_choose(variant, whet_at(nest, chosen->name), WHET_VALUES(0, 1), 1))
            break;
        chosen = *next;
    }
    if (!chosen)
        return;
    whet_attempt(variant);
    chosen->specialize(variant, &view);
    whet_keep(variant);
}

static void specialize_region(whet_variant *variant)
{
    whet_region whole = {variant, NULL};
    for (const whet_specializer *const *specializer = SPECIALIZERS; *specializer; specializer++)
        if (is_wanted(variant, *specializer, &whole))
            (*specializer)->specialize(variant, &whole);
    for (whet_loop *const *nest = whet_nests(&whole); *nest; nest++) {
        const Stmt *loop = stmt_find_loop(variant->region->body, (*nest)->iterator);
        if (loop && loop->loop.schedule.spread == SPREAD_NONE)
            specialize_nest(variant, *nest);
    }
}

static bool has_schedule(Arena *arena, const Region *region)
{
    StmtList loops = stmt_loops(arena, region->body);
    FOR_EACH (loop, loops)
        if (loop_is_scheduled(*loop))
            return true;
    return false;
}

static bool write_code(Pass *pass, const Device *device, Assembly *assembly)
{
    const char *prefix = variant_prefix(pass->arena, assembly->program);
    return !assembly->outlines.count || (device->kind == DEVICE_CPU ? openmp_write : opencl_write)(
                                            pass, device, prefix, assembly->outlines, &assembly->code);
}

static const char *region_name(Arena *arena, const Program *program, int index)
{
    return arena_format(arena, "%s_region%d", variant_prefix(arena, program), index + 1);
}

/* Whether the device could run the region at all. If not, no answers would help, and the other regions need not suffer.
 */
static bool can_outline(whet_variant *variant, const Region *region, const char *name)
{
    const Device *device = variant->request->device;
    const Outline *outline = outline_region(&variant->pass, region, region, name, device->kind == DEVICE_OPENCL);
    if (!outline || device->kind == DEVICE_CPU)
        return outline != NULL;
    Assembly assembly = {.program = variant->request->program};
    PUSH(variant->arena, assembly.outlines, outline);
    return write_code(&variant->pass, device, &assembly);
}

/* Returns NULL for a region that stays as written, and sets `*refused` if the answers are to blame. */
static const Outline *tune_region(whet_variant *variant, RegionHistory *history, int index, bool *refused)
{
    const Region *original = history->normalized;
    Arena *arena = variant->arena;
    const VariantRequest *request = variant->request;
    bool on_device = request->device->kind == DEVICE_OPENCL;
    const char *name = region_name(arena, request->program, index);
    variant->region = original;
    if (!begin_step(variant, "outlining") || !can_outline(variant, original, name)) {
        history->obstacle = variant->pass.refusal;
        return NULL;
    }
    /* With one region, leaving it alone is the original, which is in the race anyway. */
    if (!request->forced && request->program->regions.count > 1 &&
        !whet_choose(variant, arena_format(arena, "region%d.outline", index + 1), WHET_VALUES(0, 1), 1))
        return NULL;

    int first_step = variant->steps.count;
    whet_attempt(variant);
    if (request->snapshots) {
        variant->region = NULL;
        end_step(variant, original, "import", "import the region on line %d", original->location.line);
    }
    specialize_region(variant);
    const Outline *outline = NULL;
    if (variant->region && (!on_device || has_schedule(arena, variant->region))) {
        history->scheduled = variant->region;
        outline = outline_region(&variant->pass, original, variant->region, name, on_device);
        *refused = !outline;
    } else {
        *refused = !variant->region;
    }
    end_step(variant, outline ? outline->region : NULL, "outlining", "make the region on line %d %s",
             original->location.line, on_device ? "OpenCL kernels" : "a function for this processor");
    whet_keep(variant);
    for (int step = first_step; step < variant->steps.count; step++)
        PUSH(arena, history->steps, variant->steps.items[step]);
    return outline;
}

static Analyzer *analyzer_for(Arena *arena, const VariantRequest *request)
{
    Analyzer *analyzer = analyzer_new(arena, request->arguments);
    analyzer->program = request->program;
    return analyzer;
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
    bool refused = false;
    for (int k = 0; k < regions.count && !refused; k++) {
        histories[k].normalized = regions.items[k];
        const Outline *outline = tune_region(&variant, &histories[k], k, &refused);
        if (outline)
            PUSH(arena, assembly.outlines, outline);
    }
    if (!refused && write_code(&variant.pass, request->device, &assembly)) {
        result.text = assemble_variant(arena, &assembly);
    } else {
        result.refusal = variant.pass.refusal;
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
