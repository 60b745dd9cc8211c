/* What a run writes. An entry whose winner has held is left as it is, with its old times, so that a nightly job has
 * something to commit only when it has found something. */
#include "autotune/cli/results.h"
#include "autotune/record/config.h"
#include "autotune/record/path.h"
#include "autotune/record/t4.h"
#include "autotune/runtime/signature.h"

#include <string.h>

EntryList entries_in(Arena *arena, const char *config)
{
    EntryList entries = {0};
    const char *error = NULL;
    return config_load(arena, config, &entries, &error) ? entries : (EntryList){0};
}

/* The config may have changed during the run. And since `whet emit` goes by the latest settings, an entry that others
 * have overtaken must be written again to count as the latest. */
static bool still_stands(Arena *arena, const Entry *stored, EntryList present)
{
    bool found = false;
    FOR_EACH (other, present) {
        if (!entry_same_function(arena, stored, other))
            continue;
        Entry resized = *other;
        resized.sizes = stored->sizes;
        if (other->sequence > stored->sequence && !entry_same_terms(&resized, stored))
            return false;
        found |= entry_same_terms(other, stored) && !strcmp(other->text, stored->text) &&
                 !strcmp(other->device.name, stored->device.name);
    }
    return found;
}

static bool same_text(const char *a, const char *b)
{
    return a && b ? !strcmp(a, b) : a == b;
}

/* What a program would notice. The text around the function may differ in its comments. */
static bool loads_alike(const Loading *a, const Loading *b)
{
    bool alike = a && !a->obstacle == !b->obstacle && same_signature(a, b);
    for (int index = 0; alike && index < a->operands.count; index++)
        alike = same_text(a->operands.items[index].shown.default_value, b->operands.items[index].shown.default_value);
    return alike;
}

/* For "NAME=FILE". */
static const char *input_resolved(Arena *arena, const char *input)
{
    int length = (int)strcspn(input, "=");
    return input[length] ? arena_format(arena, "%.*s=%s", length, input, path_resolved(arena, input + length + 1))
                         : input;
}

/* All that says which arguments the function gets. */
static StringList argument_words(Arena *arena, const Invocation *invocation)
{
    StringList words = {0};
    FOR_EACH (set, invocation->sets)
        PUSH(arena, words, *set);
    FOR_EACH (extent, invocation->extents)
        PUSH(arena, words, *extent);
    FOR_EACH (input, invocation->inputs)
        PUSH(arena, words, input_resolved(arena, *input));
    if (invocation->capture)
        PUSH(arena, words, path_resolved(arena, invocation->capture));
    return words;
}

static bool same_arguments(Arena *arena, const Invocation *a, const Invocation *b)
{
    StringList ones = argument_words(arena, a), others = argument_words(arena, b);
    int shared = 0;
    FOR_EACH (one, ones)
        FOR_EACH (other, others)
            shared += !strcmp(*one, *other);
    return shared == ones.count && shared == others.count;
}

/* As one from an interrupted run does, or one with other defaults, or one whose times are for other inputs, or whose
 * choices are those of another script. */
static bool lacks_something(Arena *arena, const Entry *stored, const Entry *entry)
{
    return (limit_is_known(&entry->limit) && !limit_is_known(&stored->limit)) ||
           !loads_alike(stored->loading, entry->loading) ||
           (stored->invocation && (!same_arguments(arena, stored->invocation, entry->invocation) ||
                                   !same_text(stored->invocation->script, entry->invocation->script)));
}

bool save_finding(Arena *arena, const char *config, Finding *finding, const char **error)
{
    EntryList present = entries_in(arena, config), added = {0};
    finding->is_saved = NEW_ARRAY(arena, bool, finding->entries.count);
    for (int index = 0; index < finding->entries.count; index++) {
        const Entry *stored = finding->result.devices.items[index].stored;
        Entry *entry = &finding->entries.items[index];
        finding->is_saved[index] =
            !stored || lacks_something(arena, stored, entry) || !still_stands(arena, stored, present);
        if (finding->is_saved[index])
            PUSH(arena, added, *entry);
        else
            entry->sequence = stored->sequence;
    }
    if (!added.count)
        return true;
    /* However fast a stored winner was, it must go once it has failed. */
    bool defers = finding->result.status == TUNE_INTERRUPTED;
    FOR_EACH (device, finding->result.devices)
        defers = defers && !device->stored_failed;
    bool saved = defers ? config_add_unless_outdone(arena, config, added, &finding->outdone, error)
                        : config_add(arena, config, added, error);
    for (int index = 0; index < finding->entries.count; index++)
        if (finding->is_saved[index])
            finding->entries.items[index].sequence = added.items[0].sequence;
    return saved;
}

bool export_trials(Arena *arena, const char *path, FindingList findings, const char **error)
{
    T4ResultList results = {0};
    FOR_EACH (finding, findings)
        FOR_EACH (trial, finding->result.tried) {
            const char *device =
                findings.count > 1 ? arena_format(arena, "%s, %s", trial->device, sizes_text(arena, finding->arguments))
                                   : trial->device;
            PUSH(arena, results,
                 t4_from_trial(arena, device, trial->choices, trial_status_name(trial->status), trial->seconds));
        }
    return t4_write(arena, path, results, error);
}
