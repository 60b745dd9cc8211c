/* Entries move as JSON, so what a later whet put in them survives. The inputs are read under the output's lock, since
 * the output may be one of them. */
#include "autotune/record/merge.h"

#include "ast/import/import.h"
#include "autotune/record/config.h"
#include "autotune/record/file.h"
#include "autotune/record/lineup.h"
#include "autotune/record/path.h"
#include "autotune/record/spelling.h"
#include "autotune/record/standing.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

/* An entry of the output, at the same place as its JSON. */
typedef struct {
    Entry entry;
    const char *origin; /* the config that it came from */
    int precedence;     /* that config's place among the inputs; -1 for an output that is none of them */
    bool is_new;
} Held;

/* A function as it reads today, under one entry's flags. */
typedef struct {
    Entry entry;
    const Program *program; /* NULL if it cannot be read */
} Reading;

typedef struct {
    Arena *arena;
    const MergeRequest *request;
    Merged *merged;
    const char *folder; /* the output's */
    json_t *root, *list;
    LIST(Held) held;
    LIST(Reading) readings;
} Merger;

#define REMARK(merger, ...) PUSH((merger)->arena, (merger)->merged->remarks, arena_format((merger)->arena, __VA_ARGS__))

static const Program *todays_function(Merger *merger, const Entry *entry)
{
    FOR_EACH (reading, merger->readings)
        if (entry_same_function(merger->arena, &reading->entry, entry) && entry_same_flags(&reading->entry, entry))
            return reading->program;
    const char *error = NULL;
    ImportRequest request = {.path = entry->source, .function = entry->function, .flags = entry->flags};
    const Program *program =
        entry->problem ? find_source(merger->arena, entry).program : import_program(merger->arena, &request, &error);
    PUSH(merger->arena, merger->readings, (Reading){*entry, program});
    return program;
}

static bool fits_source(Merger *merger, const Entry *entry)
{
    const Program *program = todays_function(merger, entry);
    return program && is_written_as(merger->arena, program, entry->hash);
}

/* A parameter whose default in `a` is not that in `b`; or NULL. */
static const char *differing_default(const Entry *a, const Entry *b)
{
    if (!a->loading || !b->loading || a->loading->operands.count != b->loading->operands.count)
        return NULL;
    FOR_EACH (operand, a->loading->operands) {
        const char *own = operand->shown.default_value;
        const char *other = b->loading->operands.items[operand - a->loading->operands.items].shown.default_value;
        if (own && (!other || strcmp(own, other) != 0))
            return operand->shown.name;
    }
    return NULL;
}

/* Whether `coming` takes the place of `held`, and why whichever stays does so. */
static bool prevails(Merger *merger, const Held *coming, const Held *held, const char **why)
{
    const Entry *new = &coming->entry, *old = &held->entry;
    if (fits_source(merger, new) != fits_source(merger, old)) {
        *why = "only it fits the source as it is today";
        return fits_source(merger, new);
    }
    bool same_code = !strcmp(new->hash, old->hash);
    bool comparable = entry_same_terms(new, old) && config_same_build(new, old) && !differing_default(new, old) &&
                      !differing_default(old, new);
    if (comparable && !new->loading != !old->loading) {
        *why = "only it can be called through libwhet";
        return new->loading != NULL;
    }
    if (comparable && (entry_is_faster(new, old) || entry_is_faster(old, new))) {
        *why = "it is faster";
        return entry_is_faster(new, old);
    }
    *why = comparable  ? "neither is faster, and its config was named later"
           : same_code ? "their settings, defaults, flags, threads or compilers differ, and its config was named later"
                       : "they are for different versions of the function, and its config was named later";
    return coming->precedence > held->precedence;
}

static bool is_changed_text(const json_t *old, const json_t *new)
{
    return (json_is_string(new) || json_object_get(new, "latin1")) && !json_equal(old, new);
}

/* Puts into `object` each text in which `after` differs from `before`. */
static void apply_changes(json_t *object, const json_t *before, json_t *after)
{
    for (size_t index = 0; index < json_array_size(after); index++) {
        json_t *old = json_array_get(before, index), *new = json_array_get(after, index);
        if (is_changed_text(old, new))
            json_array_set(object, index, new);
        else
            apply_changes(json_array_get(object, index), old, new);
    }
    for (void *at = json_object_iter(after); at; at = json_object_iter_next(after, at)) {
        const char *key = json_object_iter_key(at);
        json_t *old = json_object_get(before, key), *new = json_object_iter_value(at);
        if (is_changed_text(old, new) && json_object_get(object, key))
            json_object_set(object, key, new);
        else
            apply_changes(json_object_get(object, key), old, new);
    }
}

/* The paths are whatever changes when the entry is written for another folder. */
static void rebase(Arena *arena, json_t *object, const Entry *entry, const char *from, const char *to)
{
    json_t *before = entry_to_json(arena, entry, from), *after = entry_to_json(arena, entry, to);
    json_object_del(after, "seals");
    apply_changes(object, before, after);
    json_decref(before);
    json_decref(after);
}

static void place_entry(Merger *merger, Held coming, json_t *object)
{
    Arena *arena = merger->arena;
    int place = 0;
    while (place < merger->held.count && !config_same_place(arena, &merger->held.items[place].entry, &coming.entry))
        place++;
    Held *held = place < merger->held.count ? &merger->held.items[place] : NULL;
    if (held) {
        json_object_set_new(object, "sequence", json_integer(held->entry.sequence));
        if (json_equal(object, json_array_get(merger->list, (size_t)place)))
            return;
    }
    json_object_set_new(object, "sequence", json_integer(coming.entry.sequence));
    if (!held) {
        json_array_append(merger->list, object);
        PUSH(arena, merger->held, coming);
        merger->merged->added++;
        return;
    }
    const char *why = NULL;
    bool replaces = prevails(merger, &coming, held, &why);
    REMARK(merger, "%s: took the entry of %s over that of %s: %s", entry_phrase(arena, &coming.entry),
           (replaces ? &coming : held)->origin, (replaces ? held : &coming)->origin, why);
    if (replaces) {
        merger->merged->replaced += !held->is_new;
        json_array_set(merger->list, (size_t)place, object);
        *held = coming;
    }
}

/* An input's runs come after all that the output has so far, in their own order. */
static long sequence_after(long latest, EntryList entries, const Entry *entry)
{
    long steps = 1;
    FOR_EACH (other, entries)
        steps += other->sequence < entry->sequence;
    return latest < LONG_MAX - steps ? latest + steps : LONG_MAX;
}

static void merge_other_members(Merger *merger, json_t *root, const char *input)
{
    for (void *at = json_object_iter(root); at; at = json_object_iter_next(root, at)) {
        const char *key = json_object_iter_key(at);
        const json_t *present = json_object_get(merger->root, key);
        if (!present)
            json_object_set(merger->root, key, json_object_iter_value(at));
        else if (strcmp(key, "entries") != 0 && !json_equal(present, json_object_iter_value(at)))
            REMARK(merger, "%s: left out its \"%s\", since an earlier config has another", input, key);
    }
}

static bool has_a_source(EntryList entries)
{
    FOR_EACH (entry, entries)
        if (!access(entry->source, F_OK))
            return true;
    return false;
}

static bool merge_input(Merger *merger, int precedence, const char **error)
{
    Arena *arena = merger->arena;
    const char *input = merger->request->inputs.items[precedence], *folder = config_folder(arena, input);
    EntryList entries, as_written = {0};
    json_t *root = config_read(arena, input, &entries, error);
    if (!root || !config_entries(arena, input, merger->folder, root, &as_written, error)) {
        json_decref(root);
        return false;
    }
    /* A config is often fetched from its machine without the project around it. */
    bool is_astray = !has_a_source(entries) && has_a_source(as_written);
    if (is_astray && !merger->request->keep_paths)
        REMARK(merger, "%s: there is no %s, so its paths are taken to start at the folder of %s", input,
               entries.items[0].source, merger->request->output);
    if (is_astray || merger->request->keep_paths) {
        entries = as_written;
        folder = merger->folder;
    }

    long latest = 0;
    FOR_EACH (held, merger->held)
        latest = held->entry.sequence > latest ? held->entry.sequence : latest;
    for (int index = 0; index < entries.count; index++) {
        json_t *object = json_array_get(json_object_get(root, "entries"), (size_t)index);
        Held coming = {entries.items[index], input, precedence, true};
        rebase(arena, object, &coming.entry, folder, merger->folder);
        coming.entry.sequence = sequence_after(latest, entries, &entries.items[index]);
        place_entry(merger, coming, object);
    }
    merge_other_members(merger, root, input);
    json_decref(root);
    return true;
}

/* The entry whose settings `whet emit` goes by. Without the source, any may fit. */
static const Held *leader_of(Merger *merger, const Held *held)
{
    const Held *leader = held;
    bool is_readable = todays_function(merger, &held->entry) != NULL;
    FOR_EACH (other, merger->held)
        if (other->entry.sequence > leader->entry.sequence &&
            entry_same_function(merger->arena, &other->entry, &held->entry) &&
            (!is_readable || fits_source(merger, &other->entry)))
            leader = other;
    return leader;
}

static void report_entry(Merger *merger, const Held *held)
{
    const Entry *entry = &held->entry;
    const Held *leader = leader_of(merger, held);
    const char *name = arena_format(merger->arena, "%s, from %s", entry_phrase(merger->arena, entry), held->origin);
    bool is_readable = todays_function(merger, entry) != NULL;
    if (is_readable && !fits_source(merger, entry))
        REMARK(merger, "%s, is stale: it is for another version of %s than today's", name, entry->source);
    else if (!is_readable && strcmp(entry->hash, leader->entry.hash) != 0)
        REMARK(merger,
               "%s, is for another version of the function than the latest entry, from %s; it cannot be read "
               "from %s to tell which is stale",
               name, leader->origin, entry->source);
    else if (!entry_same_settings(entry, &leader->entry))
        REMARK(merger, "%s, has other settings than the latest entry, from %s, so whet emit leaves it out", name,
               leader->origin);
    else if (differing_default(entry, &leader->entry) && differing_default(&leader->entry, entry))
        REMARK(merger, "%s, has another default for `%s` than the latest entry, from %s, which libwhet goes by", name,
               differing_default(entry, &leader->entry), leader->origin);
}

/* Whole copies of a project, one for each machine, give each entry a source of its own. */
static void report_twin_sources(Merger *merger)
{
    FOR_EACH (held, merger->held)
        for (const Held *other = merger->held.items; other < held; other++)
            if (held->origin != other->origin && !strcmp(held->entry.hash, other->entry.hash) &&
                !entry_same_function(merger->arena, &held->entry, &other->entry)) {
                REMARK(merger, "`%s` is in both %s and %s; if those are copies of one file, merge with --keep-paths",
                       held->entry.function, other->entry.source, held->entry.source);
                return;
            }
}

static bool merge_all(Arena *arena, json_t *root, EntryList present, void *user, const char **error)
{
    Merger *merger = user;
    const MergeRequest *request = merger->request;
    merger->root = root;
    merger->list = json_object_get(root, "entries");
    int precedence = -1;
    for (int index = 0; index < request->inputs.count; index++)
        precedence = file_same(request->inputs.items[index], request->output) ? index : precedence;
    FOR_EACH (entry, present)
        PUSH(arena, merger->held, (Held){*entry, request->output, precedence, false});

    for (int index = 0; index < request->inputs.count; index++)
        if (!file_same(request->inputs.items[index], request->output) && !merge_input(merger, index, error))
            return false;
    FOR_EACH (held, merger->held)
        report_entry(merger, held);
    report_twin_sources(merger);
    merger->merged->total = merger->held.count;
    merger->merged->bad_input = false;
    return true;
}

bool merge_configs(Arena *arena, const MergeRequest *request, Merged *merged, const char **error)
{
    *merged = (Merged){.bad_input = true};
    Merger merger = {arena, request, merged, .folder = config_folder(arena, request->output)};
    return config_edit(arena, request->output, merge_all, &merger, error);
}
