/* `whet build`: compiles a config ahead, so that production needs no compiler. Nothing is written until all of it has
 * compiled. */
#include "autotune/cli/command.h"
#include "autotune/record/bundle.h"
#include "autotune/record/config.h"
#include "autotune/record/file.h"
#include "autotune/record/upgrade.h"
#include "autotune/runtime/loader.h"

#include <stdio.h>
#include <string.h>

enum { OPTION_OUTPUT, OPTION_TARGET, OPTION_COMPILER };

static const Option options[] = {
    [OPTION_OUTPUT] = {"-o", "FOLDER", "the bundle; NAME.bundle beside NAME.json by default", false},
    [OPTION_TARGET] = {"--target", "x86-64-v2|x86-64-v3|x86-64-v4",
                       "build for processors of this level, rather than with the flags of tuning", true},
    [OPTION_COMPILER] = {"--cc", "COMPILER", "the C compiler; the one that each entry was tuned with by default",
                         false},
};

static const char *add_target(Arena *arena, Bundle *bundle, const char *name)
{
    for (Target target = TARGET_V4; target <= TARGET_V2; target++)
        if (!strcmp(name, target_name(target))) {
            PUSH(arena, bundle->targets, target);
            return NULL;
        }
    return arena_format(arena, "--target %s: expected x86-64-v2, x86-64-v3 or x86-64-v4", name);
}

static const char *read_targets(Arena *arena, const CommandLine *line, Bundle *bundle)
{
    const char *error = NULL;
    FOR_EACH (list, line->values[OPTION_TARGET]) {
        char *rest = arena_format(arena, "%s", *list);
        for (const char *name; !error && (name = strsep(&rest, ","));)
            error = add_target(arena, bundle, name);
    }
    return error;
}

/* The entries come from the very text that the bundle gets, whoever tunes into the file meanwhile. */
static bool read_config(Arena *arena, const char *path, Text *contents, EntryList *entries, const char **error)
{
    json_error_t fault;
    json_t *root = file_read(path, contents) ? json_from_file_contents(contents, 0, &fault) : NULL;
    bool is_read = config_entries(arena, path, config_folder(arena, path), root, entries, error);
    json_decref(root);
    if (is_read && !entries->count)
        *error = arena_format(arena, "%s: the config has no entries", path);
    return is_read && entries->count;
}

static void complain_of_each(StringList lines)
{
    FOR_EACH (line, lines)
        complain(*line);
}

static Status build(Arena *arena, const char *path, const char *folder, Bundle *bundle)
{
    Text contents = {.arena = arena}, built = {.arena = arena};
    EntryList entries = {0};
    const char *error = NULL;
    if (!read_config(arena, path, &contents, &entries, &error))
        return fail(STATUS_BAD_INPUT, error);
    Status status = STATUS_DONE;
    StringList functions = function_names(arena, entries);
    FOR_EACH (function, functions) {
        Roster roster;
        if ((error = roster_find(arena, entries, *function, &roster))) {
            status = fail(STATUS_FAILED, arena_format(arena, "%s: %s", path, error));
            continue;
        }
        FOR_EACH (line, roster.passed_over)
            complain(arena_format(arena, "left out: %s", *line));
        if ((error = bundle_add(arena, bundle, &roster)))
            return fail(STATUS_FAILED, error);
        text_add(&built, "%s: %d entr%s%s\n", *function, roster.entries.count, roster.entries.count == 1 ? "y" : "ies",
                 roster.entries.items[0]->problem ? "" : " and the original");
    }
    complain_of_each(bundle->notes);
    if (!bundle->files.count)
        return status;
    if (!bundle_write(arena, bundle, folder, &contents, &error))
        return fail(STATUS_FAILED, error);
    printf("%swrote %s\n", text_string(&built), folder);
    return status;
}

static Status run(Arena *arena, const CommandLine *line)
{
    const char *path = line->operand, *folder = option_value(line, OPTION_OUTPUT, bundle_beside(arena, path));
    Bundle bundle = {.compiler = option_value(line, OPTION_COMPILER, NULL)};
    StringList notes = {0};
    const char *error = read_targets(arena, line, &bundle);
    if (error || (error = bundle_refusal(arena, folder)) || !config_upgrade(arena, path, &notes, &error))
        return fail(STATUS_BAD_INPUT, error);
    complain_of_each(notes);
    return build(arena, path, folder, &bundle);
}

const Command build_command = {"build",
                               "Compiles a config into a bundle, which libwhet loads with no compiler.",
                               {"CONFIG.json", options, COUNT_OF(options), false},
                               run};
