/* Adding to a config edits its JSON and does not write it afresh, so what a later whet put there survives. */
#include "autotune/record/config.h"

#include "autotune/measure/build_note.h"
#include "autotune/record/file.h"
#include "autotune/record/path.h"

#include <errno.h>
#include <limits.h>
#include <string.h>

const char *config_folder(Arena *arena, const char *path)
{
    return path_folder(arena, file_target(arena, path));
}

bool config_entries(Arena *arena, const char *name, const char *folder, const json_t *root, EntryList *entries,
                    const char **error)
{
    json_int_t format = json_integer_value(json_object_get(root, "format"));
    const json_t *list = json_object_get(root, "entries");
    if (format > CONFIG_FORMAT) {
        *error = arena_format(arena, "%s: has format %lld, from a newer whet; this one reads up to format %d", name,
                              format, CONFIG_FORMAT);
        return false;
    }
    if (format < 1 || !json_is_array(list)) {
        *error =
            arena_format(arena, "%s: not a whet config: it needs a \"format\" number and a list of \"entries\"", name);
        return false;
    }
    const char *fault = NULL;
    for (size_t index = 0; index < json_array_size(list); index++) {
        Entry entry;
        if (!entry_from_json(arena, json_array_get(list, index), folder, &entry, &fault)) {
            *error = arena_format(arena, "%s: entries[%zu]%s", name, index, fault);
            return false;
        }
        PUSH(arena, *entries, entry);
    }
    return true;
}

/* Returns the JSON, which the caller owns, or NULL. With `may_be_new`, an absent or empty file is an empty config. */
static json_t *open_config(Arena *arena, const char *path, bool may_be_new, EntryList *entries, const char **error)
{
    *entries = (EntryList){0};
    Text contents = {.arena = arena};
    if (!file_read(path, &contents) && !(may_be_new && errno == ENOENT)) {
        *error = arena_format(arena, "%s: cannot read: %s", path, strerror(errno));
        return NULL;
    }
    if (may_be_new && !contents.length)
        return json_pack("{s:i, s:[]}", "format", CONFIG_FORMAT, "entries");

    json_error_t fault;
    json_t *root = json_from_file_contents(&contents, JSON_REJECT_DUPLICATES, &fault);
    if (!root) {
        *error = arena_format(arena, "%s:%d:%d: not a whet config: %s", path, fault.line, fault.column, fault.text);
    } else if (!config_entries(arena, path, config_folder(arena, path), root, entries, error)) {
        json_decref(root);
        return NULL;
    }
    return root;
}

static bool opens(Arena *arena, const char *path, bool may_be_new, EntryList *entries, const char **error)
{
    json_t *root = open_config(arena, path, may_be_new, entries, error);
    bool opened = root != NULL;
    json_decref(root);
    return opened;
}

bool config_load(Arena *arena, const char *path, EntryList *entries, const char **error)
{
    return opens(arena, path, false, entries, error);
}

json_t *config_read(Arena *arena, const char *path, EntryList *entries, const char **error)
{
    return open_config(arena, path, false, entries, error);
}

bool config_can_add(Arena *arena, const char *path, const char **error)
{
    EntryList entries;
    return file_can_replace(arena, path, error) && opens(arena, path, true, &entries, error);
}

/* Virtual machines give one name to processors with different instructions. */
bool config_same_place(Arena *arena, const Entry *a, const Entry *b)
{
    return !strcmp(a->device.kind, b->device.kind) && !strcmp(a->device.name, b->device.name) &&
           !strcmp(a->device.instructions, b->device.instructions) && entry_same_sizes(a, b) &&
           entry_same_function(arena, a, b);
}

static int place_of(Arena *arena, EntryList entries, const Entry *entry)
{
    for (int place = 0; place < entries.count; place++)
        if (config_same_place(arena, entry, &entries.items[place]))
            return place;
    return -1;
}

bool config_same_build(const Entry *a, const Entry *b)
{
    bool same_compiler = !strcmp(a->compiler, b->compiler) && (!a->cc || !b->cc || !strcmp(a->cc, b->cc));
    bool are_choices = build_note_names_compiler(a->text) && a->cc && b->cc && strcmp(a->cc, b->cc) != 0;
    return a->device.threads == b->device.threads && (same_compiler || are_choices);
}

static bool outdoes(Arena *arena, const Entry *old, json_t *object, const char *folder)
{
    Entry added; /* read back, so that its paths are spelt as the old one's */
    const char *fault = NULL;
    return entry_from_json(arena, object, folder, &added, &fault) && entry_same_terms(old, &added) &&
           config_same_build(old, &added) && entry_is_faster(old, &added);
}

/* A mix gets an entry only if it wins, so nothing else would replace one that is for other threads or another compiler.
 */
static void drop_outdated_mixes(Arena *arena, const Entry *cpu, EntryList *present, json_t *list)
{
    const char *start = arena_format(arena, "%s + ", cpu->device.name);
    for (int place = present->count; place-- > 0;) {
        Entry *old = &present->items[place];
        if (strcmp(old->device.kind, "mixed") != 0 || strncmp(old->device.name, start, strlen(start)) != 0 ||
            strcmp(old->device.instructions, cpu->device.instructions) != 0 || !entry_same_function(arena, cpu, old) ||
            !entry_same_sizes(cpu, old) || config_same_build(cpu, old))
            continue;
        json_array_remove(list, (size_t)place);
        memmove(old, old + 1, (size_t)(--present->count - place) * sizeof *old);
    }
}

bool config_edit(Arena *arena, const char *path, ConfigEdit *edit, void *user, const char **error)
{
    Replacement replacement;
    if (!replacement_begin(arena, path, &replacement, error))
        return false;
    EntryList present;
    json_t *root = open_config(arena, path, true, &present, error);
    if (!root || !edit(arena, root, present, user, error)) {
        json_decref(root);
        replacement_abandon(&replacement);
        return false;
    }
    const char *text = arena_format(arena, "%s\n", json_print(arena, root, JSON_INDENT(2)));
    json_decref(root);
    return replacement_commit(&replacement, text, strlen(text), error);
}

typedef struct {
    const char *path;
    EntryList entries;
    int *outdone; /* with NULL, every entry is written */
} Addition;

static bool add_entries(Arena *arena, json_t *root, EntryList present, void *user, const char **error)
{
    (void)error;
    const Addition *addition = user;
    int *outdone = addition->outdone;
    long sequence = 1;
    FOR_EACH (entry, present)
        if (entry->sequence >= sequence)
            sequence = entry->sequence + (entry->sequence < LONG_MAX);

    json_t *list = json_object_get(root, "entries");
    const char *folder = config_folder(arena, addition->path);
    FOR_EACH (entry, addition->entries) {
        entry->sequence = sequence;
        json_t *object = entry_to_json(arena, entry, folder);
        if (strcmp(entry->device.kind, "cpu") == 0)
            drop_outdated_mixes(arena, entry, &present, list);
        int place = place_of(arena, present, entry);
        if (place >= 0 && outdone && outdoes(arena, &present.items[place], object, folder)) {
            json_object_set_new(json_array_get(list, (size_t)place), "sequence", json_integer(sequence));
            json_decref(object);
            ++*outdone;
        } else if (place >= 0) {
            json_array_set_new(list, (size_t)place, object);
        } else {
            json_array_append_new(list, object);
            PUSH(arena, present, *entry);
        }
    }
    return true;
}

bool config_add(Arena *arena, const char *path, EntryList entries, const char **error)
{
    return config_edit(arena, path, add_entries, &(Addition){path, entries, NULL}, error);
}

bool config_add_unless_outdone(Arena *arena, const char *path, EntryList entries, int *outdone, const char **error)
{
    *outdone = 0;
    return config_edit(arena, path, add_entries, &(Addition){path, entries, outdone}, error);
}
