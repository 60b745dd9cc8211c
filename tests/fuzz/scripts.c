/* Few random steps are legal, and some only after the right others. So this starts from the specializers' script,
 * damages it, and has a meddling specializer try random steps in between. What was not refused is the trial's script.
 */
#include "tests/fuzz/scripts.h"

#include "ast/text.h"
#include "autotune/search/space.h"
#include "autotune/specialize/script.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>

enum { MOST_VERBS_TRIED = 40, MOST_LOOPS_TRIED = 5, MOST_DRAFTS = 6 };

typedef struct {
    whet_specializer specializer;
    Random *random;
    const char *fault; /* a refusal that shows a bug in whet, and that an attempt would hide; or NULL */
} Meddler;

static int odd_number(Random *random)
{
    return chance(random, 55)   ? ONE_OF(random, int, 1, 1, 2, 2, 4, 4, 8, 16, 32, 64)
           : chance(random, 65) ? ONE_OF(random, int, 0, 3, 3, 5, 6, 7, 12, 17, 100, 255)
                                : ONE_OF(random, int, -1, -8, INT_MIN, 1000, 4096, 65537, 1 << 20, 1 << 30, INT_MAX);
}

static const Symbol *any_symbol(Random *random, const whet_variant *variant, OperandKind kind)
{
    MentionList mentions = mentions_in(variant->arena, variant->region, kind);
    return mentions.count ? mentions.items[below(random, mentions.count)].symbol : NULL;
}

/* Returns whether it took the step. */
static bool try_step(whet_variant *variant, Meddler *meddler, const Verb *verb, const Symbol *loop)
{
    Random *random = meddler->random;
    const Symbol *array = any_symbol(random, variant, OPERAND_ARRAY);
    const whet_loop *first = loop_handle(variant, loop), *next = whet_next(first), *inner = whet_inner_loops(first)[0],
                    *near = next && (!inner || chance(random, 50)) ? next : inner;
    Operands given = {{first, near ? near : loop_handle(variant, any_symbol(random, variant, OPERAND_LOOP))},
                      .array = array ? array_handle(variant, array) : NULL};
    /* A shape of many numbers is hardly ever sound if each may be wild. */
    bool tame = chance(random, 60);
    for (int k = 0; k < MOST_NUMBER_OPERANDS; k++)
        given.numbers[k] = tame ? ONE_OF(random, int, 1, 1, 2, 2, 3, 4, 4, 5, 8) : odd_number(random);
    if (tame && strcmp(verb->name, "use_tiles") == 0) {
        given.numbers[3] *= given.numbers[4];
        given.numbers[6] = 0;
    }
    int steps = variant->steps.count;
    whet_attempt(variant);
    verb->take(variant, &given);
    if (whet_is_opencl(variant->request->device))
        whet_check_kernels(variant, first);
    if (!whet_keep(variant) && strstr(variant->pass.refusal.message, "a bug in whet"))
        meddler->fault =
            arena_format(variant->arena, "%s %s, after\n%s%s", verb->name, loop->label,
                         script_of_steps(variant->arena, "", variant->steps), variant->pass.refusal.message);
    return variant->steps.count > steps;
}

static bool try_on_each_loop(whet_variant *variant, Meddler *meddler, const Verb *verb)
{
    MentionList loops = mentions_in(variant->arena, variant->region, OPERAND_LOOP);
    for (int k = 0, first = below(meddler->random, loops.count); k < loops.count && k < MOST_LOOPS_TRIED; k++)
        if (try_step(variant, meddler, verb, loops.items[(first + k) % loops.count].symbol))
            return true;
    return false;
}

static bool always(const whet_region *region)
{
    return region != NULL;
}

/* These are legal in few places, and others would mostly come first. */
static bool try_rare_step(whet_variant *variant, Meddler *meddler)
{
    static const char *const RARE[] = {
        "block",         "use_tiles",     "scan_in_group", "scan_in_lanes",    "split_scan",       "copy_bins",
        "stage_keys",    "tile_in_time",  "fuse_steps",    "skew_rows",        "compute_per_tile", "use_tasks",
        "share_threads", "stream_stores", "overlap_ends",  "set_copies_apart", "fetch_ahead",      "stage",
        "use_teams",     "mirror",        "tile_in_waves", "draft_results",    "guess_bins"};
    for (int k = 0, first = below(meddler->random, COUNT_OF(RARE)); k < COUNT_OF(RARE); k++)
        if (try_on_each_loop(variant, meddler, verb_named(RARE[(first + k) % COUNT_OF(RARE)])))
            return true;
    return false;
}

/* Takes one step, of any kind that is legal somewhere. With `order=1`, that is one which schedules a loop. */
static void meddle(whet_variant *variant, const whet_region *region)
{
    Meddler *meddler = (Meddler *)variant->request->loaded.items[0];
    Random *random = meddler->random;
    bool on_device = whet_is_opencl(whet_device_of(region));
    const Answer *order = answers_find(variant->request->answers, "order");
    if (chance(random, 30) && try_rare_step(variant, meddler))
        return;
    LIST(const Verb *) left = {0};
    const char *const scheduling[] = {"reassociate_across", "use_lanes", on_device ? "use_items" : "use_threads",
                                      on_device ? "use_groups" : "use_tasks"};
    for (int k = 0; order && k < COUNT_OF(scheduling); k++)
        PUSH(variant->arena, left, verb_named(scheduling[k]));
    /* A split is legal nearly everywhere, and would crowd out the rest. */
    for (const Verb *verb = VERBS; !order && verb->name; verb++)
        if (strcmp(verb->name, "split") != 0 || chance(random, 30))
            PUSH(variant->arena, left, verb);
    for (int tries = 0; left.count && tries < MOST_VERBS_TRIED; tries++) {
        const Verb **verb = &left.items[below(random, left.count)];
        if (try_on_each_loop(variant, meddler, *verb))
            return;
        *verb = left.items[--left.count];
    }
}

static const char *with_other_numbers(Arena *arena, Random *random, const char *line, int percent)
{
    Text text = {.arena = arena};
    for (const char *word = line; *word;) {
        int length = (int)strcspn(word, " ");
        if (isdigit((unsigned char)*word) && chance(random, percent))
            text_add(&text, "%d ", odd_number(random));
        else
            text_add(&text, "%.*s ", length, word);
        word += length + (word[length] != 0);
    }
    return text_string(&text);
}

static void add_meddling(Text *text, Random *random, int most)
{
    for (int count = below(random, most + 1); count > 0; count--)
        text_add(text, "specialize meddler\n");
}

static void add_damaged(Text *text, Random *random, StringList lines)
{
    int percent = ONE_OF(random, int, 0, 10, 10, 30);
    bool from_scratch = !lines.count || chance(random, 25);
    /* The specializers schedule last, so passes have seldom met a loop that is scheduled already. */
    for (int count = chance(random, 40) ? 1 + below(random, 3) : 0; count > 0; count--)
        text_add(text, "specialize meddler order=1\n");
    add_meddling(text, random, from_scratch ? 8 : chance(random, 30) ? 2 : 0);
    for (int k = 0; !from_scratch && k < lines.count; k++) {
        int place = chance(random, percent) ? below(random, lines.count) : k;
        if (place != k && chance(random, 50))
            text_add(text, "%s\n", with_other_numbers(text->arena, random, lines.items[k], 30));
        text_add(text, "%s\n", with_other_numbers(text->arena, random, lines.items[place], 2 * percent));
        add_meddling(text, random, chance(random, 2 * percent));
    }
    for (int count = below(random, 6); count > 0; count--)
        text_add(text, "specialize meddler%s\n", chance(random, 50) ? " order=1" : "");
}

static const char *draft_from(Arena *arena, Random *random, const Variant *model, int regions)
{
    Text text = {.arena = arena};
    int next = 0;
    for (int region = 1; region <= regions; region++) {
        const char *heading = arena_format(arena, "region %d", region);
        StringList lines = {0};
        int end = next;
        for (; end < model->steps.count && strncmp(model->steps.items[end].command, heading, strlen("region ")) != 0;
             end++)
            PUSH(arena, lines, model->steps.items[end].command);
        bool is_this = end < model->steps.count && strcmp(model->steps.items[end].command, heading) == 0;
        next = is_this ? end + 1 : next;
        text_add(&text, "%s\n", heading);
        add_damaged(&text, random, is_this ? lines : (StringList){0});
    }
    return text_string(&text);
}

static Variant follow(Arena *arena, VariantRequest request, const char *text, bool lenient)
{
    const char *error = NULL;
    Script *script = script_parse(arena, "script", text, &error);
    if (!script)
        return (Variant){.refusal.message = error};
    script->lenient = lenient;
    request.script = script;
    return generate_variant(arena, &request);
}

Variant scripted_variant(Arena *arena, Trial *trial, VariantRequest request)
{
    if (!trial->draw)
        return follow(arena, request, trial->script, false);
    VariantRequest modelling = request, meddling = request;
    modelling.draw = chance(&trial->random, 50) ? random_bits(&trial->random) : 0;
    Variant model = generate_variant(arena, &modelling), drafted = {0};
    Meddler meddler = {{"meddler", WHET_REGION, always, meddle}, &trial->random, NULL};
    PUSH(arena, meddling.loaded, &meddler.specializer);
    for (int drafts = 0; drafts < MOST_DRAFTS && !(drafted.text && drafted.outlined); drafts++) {
        drafted =
            follow(arena, meddling, draft_from(arena, &trial->random, &model, request.program->regions.count), true);
        if (!drafted.text && strstr(drafted.refusal.message, "a bug in whet"))
            break;
    }
    trial->script = script_of_steps(arena, device_kind_name(request.device), drafted.steps);
    if (meddler.fault)
        return (Variant){.refusal.message = meddler.fault};
    if (!drafted.text || !drafted.outlined)
        return drafted;
    Variant again = follow(arena, request, trial->script, false);
    if (!again.text || strcmp(again.text, drafted.text) != 0) {
        trial->outcome.verdict = WHET_FAILED;
        trial->outcome.symptom = again.text ? "its script gives another text" : again.refusal.message;
    }
    return again;
}
