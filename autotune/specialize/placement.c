/* All places are chosen before any specializer runs, so that answers which use only one device cost next to nothing. */
#include "autotune/specialize/placement.h"

#include "ast/passes/transform.h"
#include "ast/walk.h"
#include "autotune/specialize/steps.h"
#include "backends/mixed/write.h"

/* Operations a byte, from which a GPU's speed makes up for the bus. */
static const double WORTH_A_GPU = 100;

typedef struct {
    const Region *region; /* with any operands split; NULL if it stays as written */
    bool movable;         /* OpenCL devices can take part */
    int first_nest;       /* among those of the function */
    int nest_count;       /* 0 unless it is movable */
} Site;

typedef struct {
    whet_variant *variant;
    const Device *device;
    RegionHistory *histories;
    Site *sites; /* one for each region */
    int count;
    LIST(const whet_loop *) nests;
    LIST(double) intensities;
    int *places;
    bool has_host_region; /* one that is tuned, and is not movable */
} Placer;

static void offer_operands(whet_variant *variant, RegionHistory *history, bool preferred)
{
    int first_step = variant->steps.count;
    StmtList nests = placeable_nests(variant->arena, variant->region);
    FOR_EACH (nest, nests) {
        if (stmts_index(history->normalized->body->block.statements, *nest) < 0)
            continue;
        const whet_loop *loop = loop_handle(variant, (*nest)->loop.iterator);
        whet_attempt(variant);
        on_loop(variant, loop, DISTRIBUTION, split_operands, "give a nest to each operand of");
        whet_offer(variant, whet_at(loop, "operands"), preferred);
    }
    add_steps_since(variant, first_step, history);
}

static void survey_region(Placer *placer, int index)
{
    whet_variant *variant = placer->variant;
    RegionHistory *history = &placer->histories[index];
    Site *site = &placer->sites[index];
    const Region *region = variant->region = history->normalized;
    if (!begin_step(variant, "outlining") || !can_outline(variant, &placer->device->members[0], region)) {
        history->obstacle = variant->pass.refusal;
        return;
    }
    int count = placeable_nests(variant->arena, region).count;
    *site = (Site){region, count && outline_region(&variant->pass, region, region, "", true),
                   .first_nest = placer->nests.count};
    placer->has_host_region |= !site->movable;
    if (!site->movable)
        return;
    offer_operands(variant, history, placer->count == 1 && count == 1);
    site->region = variant->region;
    StmtList nests = placeable_nests(variant->arena, site->region);
    site->nest_count = nests.count;
    FOR_EACH (nest, nests) {
        const whet_loop *loop = loop_handle(variant, (*nest)->loop.iterator);
        PUSH(variant->arena, placer->nests, loop);
        PUSH(variant->arena, placer->intensities, (double)whet_operations(loop) / (double)(whet_bytes(loop) + 1));
    }
}

static int favourite_member(const Device *device)
{
    for (int member = 1; member < device->member_count; member++)
        if (device->members[member].gpu)
            return member;
    return 1;
}

/* By default the nest that does most with its data goes to a device, and the one that does least stays. */
static void choose_places(Placer *placer)
{
    Arena *arena = placer->variant->arena;
    const double *intensities = placer->intensities.items;
    int most = 0, least = 0, favourite = favourite_member(placer->device);
    for (int nest = 0; nest < placer->nests.count; nest++) {
        most = intensities[nest] > intensities[most] ? nest : most;
        least = intensities[nest] <= intensities[least] ? nest : least;
    }
    int *members = NEW_ARRAY(arena, int, placer->device->member_count);
    for (int member = 0; member < placer->device->member_count; member++)
        members[member] = member;
    placer->places = NEW_ARRAY(arena, int, placer->nests.count);
    for (int nest = 0; nest < placer->nests.count; nest++) {
        bool goes = nest == most ||
                    (nest != least && placer->device->members[favourite].gpu && intensities[nest] >= WORTH_A_GPU);
        placer->places[nest] = whet_choose(placer->variant, whet_at(placer->nests.items[nest], "device"),
                                           (whet_values){members, placer->device->member_count}, goes ? favourite : 0);
    }
}

static bool uses_several(const Placer *placer)
{
    for (int nest = 0; nest < placer->nests.count; nest++)
        if (placer->places[nest] != (placer->has_host_region ? 0 : placer->places[0]))
            return true;
    return false;
}

static const char *describe_part(Arena *arena, const Region *part, const char *label)
{
    Text text = {.arena = arena};
    StmtList nests = stmt_outer_loops(arena, part->body);
    FOR_EACH (nest, nests)
        text_add(&text, "%s loop %s", text.length ? "," : "", (*nest)->loop.iterator->label);
    return arena_format(arena, "place%s on %s", text.length ? text_string(&text) : " the region", label);
}

/* Appends what became of the part to the region's history. Returns NULL after refusing. */
static const Outline *schedule_part(const Placer *placer, RegionHistory *history, const Region *part, int member,
                                    const char *name)
{
    whet_variant *variant = placer->variant;
    Arena *arena = variant->arena;
    const VariantRequest *request = variant->request;
    Analyzer *analyzer = variant->pass.analyzer;
    VariantRequest own = *request;
    own.device = &placer->device->members[member];
    variant->request = &own;
    variant->label = device_label(arena, own.device);
    variant->pass.analyzer = analyzer_for(arena, request);
    RegionHistory story = {.normalized = part};
    bool refused = false;
    const Outline *outline =
        schedule_region(variant, &story, name, describe_part(arena, part, variant->label), &refused);
    if (!outline && !refused)
        refuse(&variant->pass, part->location, "nothing in this part would run in parallel on %s", variant->label);
    analyzer_free(variant->pass.analyzer);
    variant->pass.analyzer = analyzer;
    variant->label = NULL;
    variant->request = request;
    if (!outline)
        return NULL;

    StmtList scheduled = {0};
    stmts_splice(arena, &scheduled, history->scheduled ? history->scheduled->body : NULL);
    stmts_splice(arena, &scheduled, story.scheduled->body);
    history->scheduled = region_with_body(&variant->pass, history->normalized, stmt_block(arena, scheduled));
    FOR_EACH (step, story.steps)
        PUSH(arena, history->steps, *step);
    return outline;
}

/* Parts may change places and run at once, so no two arrays can be the same. */
static const Outline *outline_whole(Pass *pass, const Region *original, const PlacedRegion *placed, const char *name)
{
    Arena *arena = pass->arena;
    const Outline *found = outline_region(pass, original, placed->division.whole, name, true);
    if (!found)
        return NULL;
    Outline *outline = arena_copy(arena, found, sizeof *found);
    SymbolList assigned = stmt_assigned(arena, original->body);
    FOR_EACH (output, outline->in_place)
        FOR_EACH (input, outline->in_place)
            if (symbols_contain(assigned, *output) && !symbols_contain(assigned, *input))
                PUSH(arena, outline->guards,
                     expr_binary(arena, OP_NOT_EQUAL, expr_address(arena, *input), expr_address(arena, *output)));
    FOR_EACH (part, placed->parts)
        outline->has_rows |= (*part)->has_rows;
    return outline;
}

static bool stays_on_host(const Placer *placer, const Site *site)
{
    for (int nest = 0; nest < site->nest_count; nest++)
        if (placer->places[site->first_nest + nest] != 0)
            return false;
    return true;
}

static bool place_region(const Placer *placer, int index, PlacedRegion *placed)
{
    whet_variant *variant = placer->variant;
    Arena *arena = variant->arena;
    RegionHistory *history = &placer->histories[index];
    const Site *site = &placer->sites[index];
    const char *name = region_name(arena, variant->request->program, index);
    if (site->region == history->normalized && stays_on_host(placer, site))
        return (placed->outline = schedule_part(placer, history, site->region, 0, name));

    placed->division = divide_region(&variant->pass, site->region, placer->places + site->first_nest);
    FOR_EACH (part, placed->division.parts) {
        const Outline *outline = schedule_part(placer, history, part->region, part->place,
                                               arena_format(arena, "%s_share%d", name, placed->parts.count + 1));
        if (!outline)
            return false;
        PUSH(arena, placed->parts, outline);
    }
    return (placed->outline = outline_whole(&variant->pass, history->normalized, placed, name));
}

bool place_regions(whet_variant *variant, RegionHistory *histories, Assembly *assembly)
{
    Arena *arena = variant->arena;
    const Program *program = variant->request->program;
    Placer placer = {variant, variant->request->device, histories, NEW_ARRAY(arena, Site, program->regions.count),
                     .count = program->regions.count};
    for (int index = 0; index < placer.count; index++)
        survey_region(&placer, index);
    variant->region = placer.count ? histories[0].normalized : NULL;
    if (placer.nests.count + placer.has_host_region < 2)
        return refuse(&variant->pass, program->location, "it has no two parts that could run on different devices");
    choose_places(&placer);
    if (!uses_several(&placer))
        return refuse(&variant->pass, program->location, "all its parts would run on one device");

    PlacedRegionList regions = {0};
    for (int index = 0; index < placer.count; index++) {
        PlacedRegion placed = {0};
        if (!placer.sites[index].region)
            continue;
        if (!place_region(&placer, index, &placed))
            return false;
        PUSH(arena, regions, placed);
        PUSH(arena, assembly->outlines, placed.outline);
    }
    return mixed_write(&variant->pass, placer.device, variant_prefix(arena, program), regions, &assembly->code);
}
