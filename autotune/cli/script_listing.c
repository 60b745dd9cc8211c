/* `whet explain --script`. A script is for one function, and has one part for each kind of device. */
#include "autotune/cli/scripting.h"
#include "autotune/cli/wording.h"
#include "autotune/specialize/script.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A word such as "n=1e6" says nothing against an entry that has no such size. */
static bool has_sizes(const Entry *entry, StringList sets)
{
    FOR_EACH (set, sets)
        FOR_EACH (size, entry->sizes) {
            size_t length = strlen(size->name);
            if (!strncmp(*set, size->name, length) && (*set)[length] == '=' &&
                strtod(*set + length + 1, NULL) != (double)size->value)
                return false;
        }
    return true;
}

static const Entry *latest_for(EntryList entries, const char *kind, StringList sets)
{
    const Entry *latest = NULL;
    FOR_EACH (entry, entries)
        if (!strcmp(entry->device.kind, kind) && has_sizes(entry, sets) &&
            (!latest || entry->sequence > latest->sequence))
            latest = entry;
    return latest;
}

/* NULL if it has one. */
static const char *why_no_script(const Entry *entry)
{
    if (entry->original_won || entry->problem)
        return entry->problem ? "it is hand-written, so no steps were taken" : "the original won";
    if (!strcmp(entry->device.kind, "mixed"))
        return "a script cannot place a function's parts on several devices";
    FOR_EACH (pass, entry->passes)
        if (pass->command)
            return NULL;
    return "an older whet recorded it; tune again with --fresh";
}

static void add_script(Text *text, const Entry *entry)
{
    StepList steps = {0};
    FOR_EACH (pass, entry->passes)
        PUSH(text->arena, steps, (Step){pass->pass, pass->description, .command = pass->command});
    add_safe_line(text, text->length ? "\n# " : "# ", entry_title(text->arena, entry));
    add_safe_lines(text, "", "", script_of_steps(text->arena, entry->device.kind, steps));
}

Status print_script(Arena *arena, EntryList entries, StringList sets)
{
    FOR_EACH (entry, entries)
        if (!entry_same_function(arena, entry, entries.items))
            return fail(STATUS_BAD_INPUT,
                        "--script: the config has several functions; --function and --source pick one");
    static const char *const KINDS[] = {"cpu", "opencl", "mixed"};
    Text script = {.arena = arena}, notes = {.arena = arena};
    for (int kind = 0; kind < COUNT_OF(KINDS); kind++) {
        const Entry *entry = latest_for(entries, KINDS[kind], sets);
        if (entry && why_no_script(entry))
            add_safe_line(&notes, "whet: no script for ",
                          arena_format(arena, "%s: %s", entry_title(arena, entry), why_no_script(entry)));
        else if (entry)
            add_script(&script, entry);
    }
    if (!script.length && !notes.length)
        return fail(STATUS_BAD_INPUT, "--set: the config has no entry for these sizes");
    fputs(text_string(&notes), stderr);
    fputs(text_string(&script), stdout);
    return script.length ? STATUS_DONE : STATUS_FAILED;
}
