#include "autotune/cli/selection.h"

#include "autotune/record/config.h"
#include "autotune/record/emit.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* These two keep the entries that an option asks for. Each returns what is wrong, or NULL. */
static const char *select_source(Arena *arena, const char *given, EntryList *entries)
{
    if (access(given, R_OK) != 0)
        return arena_format(arena, "--source %s: %s", given, strerror(errno));
    const char *error = NULL, *recorded = pick_source(arena, *entries, given, &error);
    if (!recorded)
        return error;
    EntryList kept = {0};
    FOR_EACH (entry, *entries)
        if (!strcmp(entry->source, recorded)) {
            PUSH(arena, kept, *entry);
            kept.items[kept.count - 1].source = given;
        }
    *entries = kept;
    return NULL;
}

static const char *select_function(Arena *arena, const char *name, EntryList *entries)
{
    EntryList kept = {0};
    Text others = {.arena = arena};
    FOR_EACH (entry, *entries) {
        if (!strcmp(entry->function, name))
            PUSH(arena, kept, *entry);
        else if (!strstr(text_string(&others), arena_format(arena, "`%s`", entry->function)))
            text_add(&others, "%s`%s`", others.length ? ", " : "", entry->function);
    }
    *entries = kept;
    return kept.count ? NULL
                      : arena_format(arena, "--function %s: the config has no such function; it has %s", name,
                                     text_string(&others));
}

bool select_as_recorded(Arena *arena, const CommandLine *line, EntryList *entries, Machine *machine, const char **error)
{
    const char *source = option_value(line, SELECTION_SOURCE, NULL),
               *function = option_value(line, SELECTION_FUNCTION, NULL);
    if (!config_load(arena, line->operand, entries, error))
        return false;
    if (!entries->count) {
        *error = arena_format(arena, "%s: the config has no entries", line->operand);
        return false;
    }
    if ((source && (*error = select_source(arena, source, entries))) ||
        (function && (*error = select_function(arena, function, entries))))
        return false;

    Amendments amendments = {.sets = line->values[SELECTION_SET],
                             .inputs = line->values[SELECTION_INPUT],
                             .extents = line->values[SELECTION_EXTENT],
                             .links = line->values[SELECTION_LINK],
                             .capture = option_value(line, SELECTION_ARGUMENTS, NULL),
                             .compiler = option_value(line, SELECTION_COMPILER, NULL),
                             .allows_io = option_given(line, SELECTION_ALLOW_IO)};
    *machine = (Machine){.arena = arena, .amendments = amendments};
    Toolchain toolchain;
    return !amendments.compiler || machine_compiler(arena, machine, entries->items, &toolchain, error);
}

bool select_entries(Arena *arena, const CommandLine *line, EntryList *entries, Machine *machine, const char **error)
{
    if (!select_as_recorded(arena, line, entries, machine, error))
        return false;
    FOR_EACH (entry, *entries)
        if (line->has_dashes)
            entry->flags = line->flags;
    return true;
}
