#include "autotune/record/upgrade.h"

#include "ast/import/import.h"
#include "autotune/record/config.h"
#include "autotune/record/description.h"
#include "autotune/record/seals.h"
#include "autotune/record/spelling.h"

#include <string.h>

typedef struct {
    Entry entry;
    const Loading *loading;
} Addition;

typedef LIST(Addition) AdditionList;

static const long *tuned_integers(Arena *arena, const Program *program, const Entry *entry)
{
    long *integers = NEW_ARRAY(arena, long, program->parameters.count);
    for (int index = 0; index < program->parameters.count; index++)
        FOR_EACH (size, entry->sizes)
            if (!strcmp(size->name, program->parameters.items[index].name))
                integers[index] = size->value;
    return integers;
}

/* NULL if the source is gone or has changed. */
static const Loading *loading_for(Arena *arena, const Entry *entry)
{
    const char *error = NULL;
    ImportRequest request = {.path = entry->source, .function = entry->function, .flags = entry->flags};
    const Program *program = import_program(arena, &request, &error);
    if (!program || !is_written_as(arena, program, entry->hash))
        return NULL;
    return describe_loading(arena, program, entry->flags, tuned_integers(arena, program, entry), NULL);
}

/* The file may have been tuned into since it was read. */
static bool add_loadings(Arena *arena, json_t *root, EntryList present, void *user, const char **error)
{
    (void)error;
    const AdditionList *additions = user;
    for (int index = 0; index < present.count; index++) {
        const Entry *entry = &present.items[index];
        json_t *object = json_array_get(json_object_get(root, "entries"), (size_t)index);
        FOR_EACH (addition, *additions)
            if (!entry->loading && entry_same_function(arena, entry, &addition->entry) &&
                entry_same_terms(entry, &addition->entry)) {
                set_member(object, "loading", loading_to_json(arena, addition->loading));
                seal_entry(arena, object);
            }
    }
    return true;
}

bool config_upgrade(Arena *arena, const char *path, StringList *notes, const char **error)
{
    EntryList entries;
    AdditionList additions = {0};
    if (!config_load(arena, path, &entries, error))
        return false;
    FOR_EACH (entry, entries) {
        if (entry->loading)
            continue;
        const Loading *loading = loading_for(arena, entry);
        if (loading)
            PUSH(arena, additions, (Addition){*entry, loading});
        PUSH(arena, *notes,
             arena_format(arena, "entries[%td] is from a whet without libwhet, %s", entry - entries.items,
                          loading ? "and is brought up to date"
                                  : arena_format(arena, "and %s no longer has `%s` as it was tuned", entry->source,
                                                 entry->function)));
    }
    return !additions.count || config_edit(arena, path, add_loadings, &additions, error);
}
