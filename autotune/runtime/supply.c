/* Each object says which instructions it was built with. That is checked wherever it came from, since a cache in a
 * shared home may be another machine's work. */
#include "autotune/runtime/supply.h"

#include "autotune/record/digest.h"
#include "autotune/record/path.h"
#include "autotune/runtime/cache.h"
#include "autotune/runtime/compile.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

typedef struct {
    Arena *arena;
    const Suppliers *suppliers;
    Recipe recipe;
    Code *code;
    Text problems;
} Quest;

static bool note_problem(Quest *quest, const char *subject, const char *problem)
{
    text_add(&quest->problems, "%s%s%s%s", quest->problems.length ? "; " : "", subject, *subject ? ": " : "", problem);
    return false;
}

static const char *lacked_by_processor(const Quest *quest, Image image)
{
    const char *needs = object_needs(image);
    return needs ? processor_lacks(quest->arena, &quest->suppliers->processor, needs) : NULL;
}

static bool take(Quest *quest, Image image, const char *path, const char *origin, Target target)
{
    Arena *arena = quest->arena;
    const char *subject = arena_format(arena, "the %s's %s build", origin, target_name(target));
    const char *lacked = lacked_by_processor(quest, image);
    if (!object_needs(image))
        return note_problem(quest, subject, "it is not libwhet's");
    if (lacked)
        return note_problem(quest, subject, arena_format(arena, "this processor lacks %s", lacked));
    const char *problem = object_load(arena, image, path, quest->recipe.entry->loading, quest->suppliers->addresses,
                                      &quest->code->object);
    quest->code->origin = origin;
    quest->code->target = target;
    return !problem || note_problem(quest, subject, problem);
}

static bool from_bundle(Quest *quest, Target target)
{
    Arena *arena = quest->arena;
    const char *name = recipe_file_name(arena, quest->recipe, target);
    const char *path = path_joined(arena, quest->suppliers->bundle, name);
    Image image;
    if (!image_read(arena, open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC), &image))
        return errno != ENOENT && errno != ENOTDIR && note_problem(quest, path, strerror(errno));
    if (!image_unseal(arena, &image, name))
        return note_problem(quest, path, "it is damaged, or has been stripped");
    return take(quest, image, path, "bundle", target);
}

static const char *name_in_cache(const Quest *quest, Target target)
{
    Arena *arena = quest->arena;
    const Suppliers *suppliers = quest->suppliers;
    Text all = {.arena = arena};
    const char *compiler = suppliers->compiler ? suppliers->compiler : quest->recipe.entry->cc;
    text_add(&all, "%s %s\n", this_architecture(arena), compiler ? compiler : "");
    StringList flags = recipe_flags(arena, quest->recipe, target);
    FOR_EACH (flag, flags) {
        text_add(&all, "%s\n", *flag);
        if (strstr(*flag, "=native"))
            text_add(&all, "%s %lx\n", suppliers->processor.name, suppliers->processor.features);
    }
    const char *unit = recipe_unit(arena, quest->recipe);
    return arena_format(arena, "%016lx-%s", hash_more(hash_more(HASH_START, all.data, all.length), unit, strlen(unit)),
                        recipe_file_name(arena, quest->recipe, target));
}

/* Sets `*too_wide` if the build needs instructions that are missing, so that a narrower one is worth a try. */
static bool from_cache_or_compiler(Quest *quest, Target target, bool *too_wide)
{
    Arena *arena = quest->arena;
    const Suppliers *suppliers = quest->suppliers;
    const char *name = name_in_cache(quest, target);
    Image image;
    if (cache_fetch(arena, suppliers->cache, name, &image)) {
        *too_wide = lacked_by_processor(quest, image) != NULL;
        bool taken = take(quest, image, NULL, "cache", target);
        if (taken || *too_wide)
            return taken;
    }
    if (suppliers->never_compile)
        return note_problem(quest, "", "it is not built, and compiling is turned off");
    const char *problem = compile_recipe(arena, quest->recipe, target, suppliers->compiler, &image);
    if (problem)
        return note_problem(quest, "", problem);
    if (object_needs(image))
        cache_store(arena, suppliers->cache, name, image);
    *too_wide = lacked_by_processor(quest, image) != NULL;
    return take(quest, image, NULL, "compiler", target);
}

const char *supply_code(Arena *arena, const Suppliers *suppliers, Recipe recipe, Code *code)
{
    Quest quest = {arena, suppliers, recipe, code, {.arena = arena}};
    for (Target target = 0; suppliers->bundle && target < TARGET_COUNT; target++)
        if (from_bundle(&quest, target))
            return NULL;

    const char *refusal = cache_refusal(arena, suppliers->cache);
    bool too_wide = false;
    if (refusal)
        note_problem(&quest, "", refusal);
    else if (!recipe_allows(recipe, TARGET_TUNED, &suppliers->processor))
        note_problem(&quest, "", "its code tests macros that -march=native set on another processor");
    else if (from_cache_or_compiler(&quest, TARGET_TUNED, &too_wide) ||
             (too_wide && recipe_allows(recipe, TARGET_BASELINE, &suppliers->processor) &&
              from_cache_or_compiler(&quest, TARGET_BASELINE, &too_wide)))
        return NULL;
    return text_string(&quest.problems);
}
