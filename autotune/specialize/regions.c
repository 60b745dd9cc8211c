#include "autotune/specialize/regions.h"

#include "ast/walk.h"
#include "autotune/specialize/delegation.h"
#include "autotune/specialize/following.h"
#include "autotune/specialize/oversight.h"
#include "autotune/specialize/table.h"

bool is_wanted(whet_variant *variant, const whet_specializer *specializer, const whet_region *region)
{
    const VariantRequest *request = variant->request;
    return variant->region && specializer->scope == (region->nest ? WHET_NEST : WHET_REGION) &&
           specializer_is_allowed(request->only, request->without, specializer->name) &&
           oversee_applies(variant, specializer, region);
}

void run_specializer(whet_variant *variant, const whet_specializer *specializer, const whet_region *region)
{
    Handover handover = hand_over(variant);
    __typeof__(variant->attempts) outer = variant->attempts;
    variant->attempts = (__typeof__(outer)){0};
    variant->running = specializer->name;
    oversee_specialize(variant, specializer, region);
    variant->running = NULL;
    variant->attempts = outer;
    FOR_EACH (loaded, variant->request->loaded)
        for (int step = handover.steps; *loaded == specializer && step < variant->steps.count; step++)
            variant->steps.items[step].specializer = specializer->name;
    take_back(variant, handover, specializer, region->nest);
}

/* The tuner may turn a loaded specializer off, unless it is to run alone. Returns whether it took any step. No
 * refusal reaches beyond it. */
static bool offer_loaded(whet_variant *variant, const whet_specializer *specializer, const whet_region *region)
{
    whet_attempt(variant);
    bool wanted = is_wanted(variant, specializer, region);
    if (!whet_keep(variant) || !wanted ||
        (variant->request->only.count != 1 && !oversee_switch(variant, specializer, region)))
        return false;
    int first = variant->steps.count;
    whet_attempt(variant);
    run_specializer(variant, specializer, region);
    whet_keep(variant);
    return variant->steps.count > first;
}

/* The specializers that apply compete, the loaded ones first. Each but the last is a choice, named after it, that
 * passes the nest on if it is 0. A built-in one that is refused leaves the nest as it is. */
static void specialize_nest(whet_variant *variant, const whet_loop *nest)
{
    whet_region view = {variant, nest};
    FOR_EACH (specializer, variant->request->loaded)
        if (offer_loaded(variant, *specializer, &view))
            return;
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
    run_specializer(variant, chosen, &view);
    whet_keep(variant);
}

void specialize_region(whet_variant *variant)
{
    whet_region whole = {variant, NULL};
    FOR_EACH (specializer, variant->request->loaded)
        offer_loaded(variant, *specializer, &whole);
    for (const whet_specializer *const *specializer = SPECIALIZERS; *specializer; specializer++)
        if (is_wanted(variant, *specializer, &whole))
            run_specializer(variant, *specializer, &whole);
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

bool write_code(Pass *pass, const Device *device, Assembly *assembly)
{
    const char *prefix = variant_prefix(pass->arena, assembly->program);
    return !assembly->outlines.count || (device->kind == DEVICE_CPU ? openmp_write : opencl_write)(
                                            pass, device, prefix, assembly->outlines, &assembly->code);
}

const char *region_name(Arena *arena, const Program *program, int index)
{
    return arena_format(arena, "%s_region%d", variant_prefix(arena, program), index + 1);
}

Analyzer *analyzer_for(Arena *arena, const VariantRequest *request)
{
    Analyzer *analyzer = analyzer_new(arena, request->arguments);
    analyzer->program = request->program;
    return analyzer;
}

bool can_outline(whet_variant *variant, const Device *device, const Region *region)
{
    const Outline *outline = outline_region(&variant->pass, region, region, "", device->kind == DEVICE_OPENCL);
    if (!outline || device->kind == DEVICE_CPU)
        return outline != NULL;
    Assembly assembly = {.program = variant->request->program};
    PUSH(variant->arena, assembly.outlines, outline);
    return write_code(&variant->pass, device, &assembly);
}

void add_steps_since(const whet_variant *variant, int first, RegionHistory *history)
{
    for (int step = first; step < variant->steps.count; step++)
        PUSH(variant->arena, history->steps, variant->steps.items[step]);
}

const Outline *schedule_region(whet_variant *variant, RegionHistory *history, const char *name, const char *outlining,
                               bool *refused)
{
    const Region *original = variant->region = variant->normalized = history->normalized;
    Arena *arena = variant->arena;
    const VariantRequest *request = variant->request;
    bool on_device = request->device->kind == DEVICE_OPENCL;
    int first_step = variant->steps.count;
    whet_attempt(variant);
    if (request->snapshots) {
        variant->region = NULL;
        end_step(variant, original, "import", "import the region on line %d", original->location.line);
    }
    (request->script ? follow_script : specialize_region)(variant);
    const Outline *outline = NULL;
    if (variant->region && (!on_device || has_schedule(arena, variant->region))) {
        history->scheduled = variant->region;
        outline = outline_region(&variant->pass, original, variant->region, name, on_device);
        *refused = !outline;
    } else {
        *refused = !variant->region;
    }
    end_step(variant, outline ? outline->region : NULL, "outlining", "%s", outlining);
    whet_keep(variant);
    add_steps_since(variant, first_step, history);
    return outline;
}
