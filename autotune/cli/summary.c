/* The last word of `whet tune`: a few lines for people, or JSON for scripts. The config has the rest. */
#include "ast/text.h"
#include "autotune/cli/progress.h"
#include "autotune/cli/results.h"
#include "autotune/record/config.h"
#include "autotune/record/path.h"
#include "autotune/tune/devices.h"

#include <string.h>

enum { MAX_LINES = 10 };

const DeviceResult *fastest_result(EntryList entries, const TuneResult *result)
{
    int fastest = 0;
    for (int index = 1; index < entries.count; index++)
        if (entry_is_faster(&entries.items[index], &entries.items[fastest]))
            fastest = index;
    return &result->devices.items[fastest];
}

static void add_heading(Text *text, const Arguments *arguments)
{
    text_add(text, "%s", arguments->program->name);
    const char *separator = " with ";
    for (int index = 0; index < arguments->program->parameters.count; index++)
        if (arguments->values[index].is_size) {
            text_add(text, "%s%s=%s", separator, arguments->program->parameters.items[index].name,
                     arguments->values[index].text);
            separator = ", ";
        }
    text_add(text, "\n");
}

/* Each device's race times the original anew. One of those times is shown, and every ratio is to that. */
static void add_times(Text *text, const TuneResult *result, const DeviceResult *best)
{
    Arena *arena = text->arena;
    const char *bound = best->lower_bound ? ">" : "";
    double original = best->original_seconds;
    text_add(text, "  %-9s %9s\n", "original", arena_format(arena, "%s%s", bound, duration_text(arena, original)));
    FOR_EACH (device, result->devices) {
        text_add(text, "  %-9s ", device_label(arena, device->device));
        if (device->original_won)
            text_add(text, "the original stays: %s\n", device->reason);
        else
            text_add(text, "%9s  %s%.2fx  the best of %d trial%s on %s\n", duration_text(arena, device->trial.seconds),
                     bound, original / device->trial.seconds, device->trials, device->trials == 1 ? "" : "s",
                     device->device->name);
    }
}

static void add_section(Text *text, const char *title, StringList lines)
{
    if (lines.count)
        text_add(text, "%s\n", title);
    int shown = lines.count > MAX_LINES ? MAX_LINES - 1 : lines.count;
    for (int index = 0; index < shown; index++)
        text_add(text, "  %s\n", lines.items[index]);
    if (shown < lines.count)
        text_add(text, "  and %d more\n", lines.count - shown);
}

static const char *remark_text(Arena *arena, Remark remark)
{
    Location place = remark.location;
    return place.file && place.line
               ? arena_format(arena, "%s:%d:%d: %s", place.file, place.line, place.column, remark.message)
               : remark.message;
}

static Remark obstacle_of(Arena *arena, const LoopAccount *loop)
{
    Location cause = loop->obstacle.location;
    const char *message = loop->obstacle.message;
    if (cause.file && loop->location.file && strcmp(cause.file, loop->location.file) != 0)
        message = arena_format(arena, "%s (%s:%d)", message, path_name(cause.file), cause.line);
    else if (cause.line && cause.line != loop->location.line)
        message = arena_format(arena, "%s (line %d)", message, cause.line);
    return (Remark){loop->location, message};
}

RemarkList what_is_left_alone(Arena *arena, const DeviceResult *result)
{
    RemarkList notes = result->variant.notes;
    FOR_EACH (loop, result->loops)
        if (loop->fate == FATE_NOT_MODELLED || loop->fate == FATE_UNSUPPORTED || loop->fate == FATE_ILLEGAL)
            PUSH(arena, notes, obstacle_of(arena, loop));
    return notes;
}

const char *summary_text(Arena *arena, const Arguments *arguments, EntryList entries, const TuneResult *result,
                         const char *config)
{
    const DeviceResult *best = fastest_result(entries, result);
    StringList steps = {0}, notes = {0};
    FOR_EACH (step, best->variant.steps)
        if (!best->original_won)
            PUSH(arena, steps, arena_format(arena, "%-16s %s", step->pass, step->description));
    RemarkList left_alone = what_is_left_alone(arena, best);
    FOR_EACH (note, left_alone)
        PUSH(arena, notes, remark_text(arena, *note));

    Text text = {.arena = arena};
    add_heading(&text, arguments);
    add_times(&text, result, best);
    add_section(&text, arena_format(arena, "What was done on %s:", device_label(arena, best->device)), steps);
    add_section(&text, "Left alone:", notes);
    add_section(&text, "Checks that could not be made:", best->skipped);
    text_add(&text, "Saved in %s; `whet explain` has more on each loop\n", config);
    return text_string(&text);
}

const char *summary_json(Arena *arena, EntryList entries, const TuneResult *result, const char *config)
{
    json_t *list = json_array();
    for (int index = 0; index < entries.count; index++) {
        const DeviceResult *device = &result->devices.items[index];
        json_t *entry = entry_to_json(arena, &entries.items[index], config_folder(arena, config));
        json_object_del(entry, "text");
        json_object_set_new(entry, "trials", json_integer(device->trials));
        json_object_set_new(entry, "speedup", json_from_measurement(device->original_seconds / device->trial.seconds));
        json_object_set_new(entry, "skipped_checks", json_from_texts(device->skipped));
        json_array_append_new(list, entry);
    }
    json_t *root = json_pack("{s:o, s:i, s:b, s:o}", "config", json_from_text(config), "trials", result->trials,
                             "interrupted", result->status == TUNE_INTERRUPTED, "entries", list);
    const char *text = arena_format(arena, "%s\n", json_print(arena, root, JSON_INDENT(2)));
    json_decref(root);
    return text;
}
