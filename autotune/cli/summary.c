/* The last word of `whet tune`: a few lines for people, or JSON for scripts. The config has the rest. */
#include "ast/text.h"
#include "autotune/cli/attribution.h"
#include "autotune/cli/problem_tuning.h"
#include "autotune/cli/progress.h"
#include "autotune/cli/results.h"
#include "autotune/cli/wording.h"
#include "autotune/record/config.h"
#include "autotune/record/path.h"
#include "autotune/tune/devices.h"

#include <math.h>
#include <string.h>

enum { MAX_LINES = 10 };

/* Times that differ by less than this share are shown as one. */
static const double SAME_TIME = 0.02;

const DeviceResult *fastest_result(EntryList entries, const TuneResult *result)
{
    int fastest = 0;
    for (int index = 1; index < entries.count; index++)
        if (entry_is_faster(&entries.items[index], &entries.items[fastest]))
            fastest = index;
    return &result->devices.items[fastest];
}

const char *sizes_text(Arena *arena, const Arguments *arguments)
{
    Text text = {.arena = arena};
    for (int index = 0; index < arguments->program->parameters.count; index++)
        if (arguments->values[index].is_size)
            text_add(&text, "%s%s=%s", text.length ? ", " : "", arguments->program->parameters.items[index].name,
                     arguments->values[index].text);
    return text_string(&text);
}

static void add_heading(Text *text, const Finding *finding)
{
    const char *sizes = sizes_text(text->arena, finding->arguments);
    text_add(text, "%s%s%s%s\n", finding->arguments->program->name, *sizes ? " with " : "", sizes,
             finding->entries.items[0].goal.cold ? ", on cold caches" : "");
}

/* "3.53x (95%: 3.41 to 3.62)" */
static const char *gain_text(Arena *arena, SpeedupInterval interval, double otherwise, const char *bound)
{
    return interval.pairs ? arena_format(arena, "%sx (%.0f%%: %s)", factor_text(arena, interval.speedup),
                                         100 * interval.confidence, speedup_range_text(arena, interval))
                          : arena_format(arena, "%s%sx", bound, factor_text(arena, otherwise));
}

static void add_objective(Text *text, const DeviceResult *device, Goal goal)
{
    Arena *arena = text->arena;
    const char *bound = device->lower_bound ? ">" : "";
    if (goal.objective == OBJECTIVE_ACCURACY)
        text_add(text, "  %-9s an error of %.2g against the original's %.2g, in at most %g times the least time\n", "",
                 device->trial.error, device->trial.original_error, goal.slowdown);
    else if (goal.objective == OBJECTIVE_ENERGY && device->original_joules > 0)
        text_add(text, "  %-9s %9s  %s  against the original's %s%s\n", "", energy_text(arena, device->trial.joules),
                 gain_text(arena, device->energy_interval, device->original_joules / device->trial.joules, bound),
                 bound, energy_text(arena, device->original_joules));
    else if (goal.objective == OBJECTIVE_ENERGY)
        text_add(text, "  %-9s %9s  on the card alone, since the processor has no counter\n", "",
                 energy_text(arena, device->trial.joules));
}

/* Each device times the original anew. One of those times is shown, and a ratio to another one says so. */
static void add_winner(Text *text, const DeviceResult *device, const DeviceResult *best)
{
    Arena *arena = text->arena;
    double original = best->original_seconds;
    text_add(text, "%9s  %s", duration_text(arena, device->trial.seconds),
             gain_text(arena, device->interval, original / device->trial.seconds, best->lower_bound ? ">" : ""));
    if (device->interval.pairs && fabs(device->original_seconds / original - 1) > SAME_TIME)
        text_add(text, " against %s", duration_text(arena, device->original_seconds));
    text_add(text, "  the %s %d trial%s on %s\n", device->stored ? "stored winner, unbeaten by" : "best of",
             device->trials, device->trials == 1 ? "" : "s", device->device->name);
}

static void add_times(Text *text, const Finding *finding, const DeviceResult *best)
{
    Arena *arena = text->arena;
    text_add(text, "  %-9s %9s\n", finding->arguments->standard ? "default" : "original",
             arena_format(arena, "%s%s", best->lower_bound ? ">" : "", duration_text(arena, best->original_seconds)));
    double busy = 0;
    FOR_EACH (device, finding->result.devices) {
        text_add(text, "  %-9s ", device_label(arena, device->device));
        if (device->original_won) {
            text_add(text, "the original stays: %s\n", device->reason);
        } else {
            add_winner(text, device, best);
            add_objective(text, device, finding->entries.items[0].goal);
        }
        busy = fmax(busy, device->busy);
    }
    if (busy > 0)
        text_add(
            text,
            "The machine was busy: other programs took %.1f processors. On a quiet one, another variant may win.\n",
            busy);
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

const char *summary_text(Arena *arena, const Finding *finding)
{
    const DeviceResult *best = fastest_result(finding->entries, &finding->result);
    StringList steps = {0}, notes = {0};
    FOR_EACH (step, best->variant.steps)
        if (!best->original_won)
            PUSH(arena, steps, arena_format(arena, "%-16s %s", step->pass, step->description));
    RemarkList left_alone = what_is_left_alone(arena, best);
    FOR_EACH (note, left_alone)
        PUSH(arena, notes, remark_text(arena, *note));

    Text text = {.arena = arena};
    add_heading(&text, finding);
    add_times(&text, finding, best);
    if (finding->arguments->standard) {
        text_add(&text, "%s",
                 configuration_lines(arena, &finding->entries.items[best - finding->result.devices.items]));
        add_failed_trials(&text, &finding->result);
    }
    add_section(&text, arena_format(arena, "What was done on %s:", device_label(arena, best->device)), steps);
    StringList credits = attribution_of(arena, &finding->entries.items[best - finding->result.devices.items]);
    FOR_EACH (credit, credits)
        add_safe_line(&text, "", *credit);
    add_section(&text, "Left alone:", notes);
    add_section(&text, "Checks that could not be made:", best->skipped);
    return text_string(&text);
}

const char *summary_closing(Arena *arena, FindingList findings, const char *config)
{
    bool saved = false;
    FOR_EACH (finding, findings)
        for (int index = 0; index < finding->entries.count; index++)
            saved |= finding->is_saved[index];
    return saved ? arena_format(arena, "Saved in %s; `whet explain` has more on %s\n", config,
                                findings.items->arguments->standard ? "the search" : "each loop")
                 : arena_format(arena, "%s is unchanged, since nothing was clearly better; --fresh starts anew\n",
                                config);
}

static json_t *result_to_json(Arena *arena, const Finding *finding, int index, const char *config)
{
    const DeviceResult *device = &finding->result.devices.items[index];
    json_t *entry = entry_to_json(arena, &finding->entries.items[index], config_folder(arena, config));
    double speedup =
        device->interval.pairs ? device->interval.speedup : device->original_seconds / device->trial.seconds;
    json_object_del(entry, "text");
    json_object_set_new(entry, "trials", json_integer(device->trials));
    json_object_set_new(entry, "speedup", json_from_measurement(speedup));
    json_object_set_new(entry, "skipped_checks", json_from_texts(device->skipped));
    json_object_set_new(entry, "unchanged", json_boolean(!finding->is_saved[index]));
    return entry;
}

const char *summary_json(Arena *arena, FindingList findings, bool interrupted, const char *config)
{
    json_t *list = json_array();
    int trials = 0;
    FOR_EACH (finding, findings) {
        trials += finding->result.trials;
        for (int index = 0; index < finding->entries.count; index++)
            json_array_append_new(list, result_to_json(arena, finding, index, config));
    }
    json_t *root = json_pack("{s:o, s:i, s:b, s:o}", "config", json_from_text(config), "trials", trials, "interrupted",
                             interrupted, "entries", list);
    const char *text = arena_format(arena, "%s\n", json_print(arena, root, JSON_INDENT(2)));
    json_decref(root);
    return text;
}
