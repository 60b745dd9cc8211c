/* `whet explain`: what became of each loop, and why. The config has all of it; the source is only read to say whether
 * it still holds. */
#include "autotune/cli/command.h"
#include "autotune/cli/explanation.h"
#include "autotune/record/config.h"
#include "autotune/record/emit.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { OPTION_FUNCTION, OPTION_SOURCE, OPTION_JSON };

static const Option options[] = {
    [OPTION_FUNCTION] = {"--function", "NAME", "explain only this function", false},
    [OPTION_SOURCE] = {"--source", "FILE.c", "the source, if it has moved; or which one to explain", false},
    [OPTION_JSON] = {"--json", NULL, "write the same as JSON, for scripts", false},
};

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

static void add_share(json_t *limit, const Entry *entry)
{
    LimitShare share = limit_share(&entry->limit, entry->seconds);
    json_object_set_new(limit, "share", json_from_measurement(share.share));
    json_object_set_new(limit, "set_by", json_string(share.arithmetic_binds ? "arithmetic" : "memory"));
    json_object_set_new(limit, "skips_operations", json_boolean(share.skips_operations));
}

static void print_json(Arena *arena, EntryList entries)
{
    static const char *const standings[] = {[STANDING_CURRENT] = "current",
                                            [STANDING_REARRANGED] = "rearranged",
                                            [STANDING_CHANGED] = "changed",
                                            [STANDING_MISSING] = "missing"};
    json_t *list = json_array(), *root = json_pack("{s:o}", "entries", list);
    FOR_EACH (entry, entries) {
        Standing standing = follow_source(arena, entry, find_source(arena, entry));
        json_t *object = entry_to_json(arena, entry, ".");
        json_object_del(object, "text");
        if (!entry->lacks_loops)
            json_object_del(object, "notes"); /* they repeat the loops, at their old lines */
        json_object_set_new(object, "standing", json_string(standings[standing]));
        if (limit_is_known(&entry->limit) && entry->seconds > 0)
            add_share(json_object_get(object, "limit"), entry);
        json_array_append_new(list, object);
    }
    puts(json_print(arena, root, JSON_INDENT(2)));
    json_decref(root);
}

static Status run(Arena *arena, const CommandLine *line)
{
    const char *source = option_value(line, OPTION_SOURCE, NULL), *function = option_value(line, OPTION_FUNCTION, NULL);
    const char *error = NULL;
    EntryList entries;
    if (!config_load(arena, line->operand, &entries, &error))
        return fail(STATUS_BAD_INPUT, error);
    if (!entries.count)
        return fail(STATUS_BAD_INPUT, arena_format(arena, "%s: the config has no entries", line->operand));
    if ((source && (error = select_source(arena, source, &entries))) ||
        (function && (error = select_function(arena, function, &entries))))
        return fail(STATUS_BAD_INPUT, error);

    if (option_given(line, OPTION_JSON))
        print_json(arena, entries);
    else
        FOR_EACH (entry, entries)
            printf("%s%s", entry == entries.items ? "" : "\n\n",
                   explanation_text(arena, entry, follow_source(arena, entry, find_source(arena, entry))));
    return STATUS_DONE;
}

const Command explain_command = {"explain",
                                 "Says what was done with each loop, or what stood in the way and what could change.",
                                 {"CONFIG.json", options, COUNT_OF(options), false},
                                 run};
