/* `whet replay`: a search on a recorded space, and how near it came to that space's optimum. */
#include "autotune/cli/command.h"
#include "autotune/cluster/launcher.h"
#include "autotune/record/file.h"
#include "autotune/replay/lanes.h"
#include "autotune/search/search.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { OPTION_STRATEGY, OPTION_EVALUATIONS, OPTION_SEED, OPTION_SPACE, OPTION_SLEEP, OPTION_EXPORT, OPTION_JSON };

static const Option options[] = {
    [OPTION_STRATEGY] = {"--strategy", "NAME", "model (the default), evolution, climb, random or exhaustive", false},
    [OPTION_EVALUATIONS] = {"--evaluations", "N", "make this many trials; by default the search ends by itself", false},
    [OPTION_SEED] = {"--seed", "N", "for the search; 0 by default", false},
    [OPTION_SPACE] = {"--space", "N", "which of the file's spaces, if it has several; the largest by default", false},
    [OPTION_SLEEP] = {"--sleep", "SCALE", "let each trial take its recorded cost, times SCALE", false},
    [OPTION_EXPORT] = {"--export", "FILE.json", "write the trials, in order, as T4", false},
    [OPTION_JSON] = {"--json", NULL, "print the result as JSON", false},
};

/* It is 0 if the option is not given. The first error sticks. */
static long whole_option(Arena *arena, const CommandLine *line, int option, long least, long most, const char **error)
{
    if (!option_given(line, option))
        return 0;
    const char *text = option_value(line, option, "");
    char *end = NULL;
    errno = 0;
    long value = strtol(text, &end, 10);
    if (!*error && (end == text || *end || errno || value < least || value > most))
        *error = arena_format(arena, "%s %s: expected a whole number from %ld to %ld", options[option].name, text,
                              least, most);
    return value;
}

static const char *unknown_strategy(Arena *arena, const char *name)
{
    Text text = {.arena = arena};
    text_add(&text, "--strategy %s: there is none of that name; there are", name);
    StringList names = strategy_names(arena);
    FOR_EACH (known, names)
        text_add(&text, "%s %s", known == names.items ? "" : ",", *known);
    return text_string(&text);
}

static const char *read_scale(Arena *arena, const CommandLine *line, double *scale)
{
    const char *text = option_value(line, OPTION_SLEEP, NULL);
    char *end = NULL;
    *scale = text ? strtod(text, &end) : 0;
    return !text || (!*end && *scale > 0 && isfinite(*scale))
               ? NULL
               : arena_format(arena, "--sleep %s: expected a number above 0, such as 0.1", text);
}

static bool has_costs(const Recording *recording)
{
    FOR_EACH (record, recording->records)
        if (record->cost > 0)
            return true;
    return false;
}

static const char *read_request(Arena *arena, const CommandLine *line, ReplayRequest *request)
{
    const char *error = NULL, *name = option_value(line, OPTION_STRATEGY, NULL);
    const char *export = option_value(line, OPTION_EXPORT, NULL);
    request->evaluations = (int)whole_option(arena, line, OPTION_EVALUATIONS, 1, INT_MAX, &error);
    request->seed = (unsigned long)whole_option(arena, line, OPTION_SEED, 0, LONG_MAX, &error);
    error = error ? error : read_scale(arena, line, &request->cost_scale);
    if (!(request->strategy = strategy_find(name)))
        return unknown_strategy(arena, name);
    if (export && !strcmp(export, "-"))
        return "--export -: it names a file; --json writes the result to stdout";
    if (export && file_same(export, line->operand))
        return arena_format(arena, "--export %s: that is the recording, which whet replay never overwrites", export);
    if (export && !error)
        file_can_replace(arena, export, &error);
    return error;
}

/* One in which everything failed offers nothing. */
static int useful_size(const Recording *recording)
{
    return recording_optimum(recording) < 0 ? 0 : recording->records.count;
}

static const Recording *pick_space(Arena *arena, const CommandLine *line, RecordingList recordings, const char **error)
{
    long number = whole_option(arena, line, OPTION_SPACE, 1, recordings.count, error);
    const Recording *largest = recordings.items;
    Text listed = {.arena = arena};
    FOR_EACH (recording, recordings) {
        largest = useful_size(recording) >= useful_size(largest) ? recording : largest;
        text_add(&listed, "\n    %td: %s (%d)", recording - recordings.items + 1, recording->label,
                 recording->records.count);
    }
    if (recordings.count > 1 && (!number || *error))
        complain(arena_format(arena, "%s holds several spaces, which --space picks from:%s", line->operand,
                              text_string(&listed)));
    return *error ? NULL : number ? &recordings.items[number - 1] : largest;
}

typedef struct {
    const Recording *recording;
    const ReplayRequest *request;
    Replay replay;
    T4Result best; /* it has no configuration if all the trials failed */
    double optimum;
    int failed;
} Findings;

static Findings find(Arena *arena, const Recording *recording, const ReplayRequest *request)
{
    Findings findings = {recording, request, replay_search(arena, recording, request),
                         .optimum = recording->records.items[recording_optimum(recording)].milliseconds};
    if (findings.replay.best >= 0)
        findings.best = recording_result(arena, recording, findings.replay.rows.items[findings.replay.best]);
    FOR_EACH (row, findings.replay.rows)
        findings.failed += isinf(recording->records.items[*row].milliseconds) != 0;
    return findings;
}

static void print_text(const Findings *findings)
{
    const Replay *replay = &findings->replay;
    const Recording *recording = findings->recording;
    printf("space    %s%s%d configuration%s; the fastest takes %.4g ms\n", recording->label,
           *recording->label ? ", " : "", recording->records.count, recording->records.count == 1 ? "" : "s",
           findings->optimum);
    printf("search   %s, %d trial%s (%d failed), %.2g ms a suggestion%s\n", findings->request->strategy->name,
           replay->rows.count, replay->rows.count == 1 ? "" : "s", findings->failed,
           1e3 * replay->search_seconds / replay->rows.count, replay->gave_up ? "; it stopped for want of gains" : "");
    if (findings->request->cost_scale > 0)
        printf("pace     %.3g s, or %.3g trials a second, %d at a time\n", replay->seconds,
               replay->rows.count / replay->seconds, findings->request->lanes.count);
    if (findings->best.configuration)
        printf("best     %.4g ms at trial %d, which is %.3f of the optimum\n         %s\n", findings->best.milliseconds,
               replay->best + 1, findings->optimum / findings->best.milliseconds, findings->best.configuration);
    else
        puts("best     none: every trial failed");
}

/* The configuration goes in as text, which keeps all its digits. */
static void print_json(const Findings *findings)
{
    const Replay *replay = &findings->replay;
    printf("{\n  \"configurations\": %d,\n  \"optimum_seconds\": %.15g,\n  \"strategy\": \"%s\",\n  \"trials\": %d,\n"
           "  \"failed\": %d,\n  \"stopped_early\": %s,\n  \"suggestion_seconds\": %.3g,\n",
           findings->recording->records.count, findings->optimum / 1e3, findings->request->strategy->name,
           replay->rows.count, findings->failed, replay->gave_up ? "true" : "false",
           replay->search_seconds / replay->rows.count);
    if (findings->request->cost_scale > 0)
        printf("  \"trials_per_second\": %.6g,\n", replay->rows.count / replay->seconds);
    fputs("  \"best\": ", stdout);
    if (findings->best.configuration)
        printf("{\"trial\": %d, \"seconds\": %.15g, \"share_of_optimum\": %.6g, \"configuration\": %s}\n}\n",
               replay->best + 1, findings->best.milliseconds / 1e3, findings->optimum / findings->best.milliseconds,
               findings->best.configuration);
    else
        puts("null\n}");
}

static bool export_trials(Arena *arena, const Findings *findings, const char *path, const char **error)
{
    T4ResultList results = {0};
    FOR_EACH (row, findings->replay.rows)
        PUSH(arena, results, recording_result(arena, findings->recording, *row));
    return t4_write(arena, path, results, error);
}

static Status lead(Arena *arena, const CommandLine *line, Transport *transport)
{
    ReplayRequest request = {.lanes = sleeping_lanes(arena, transport)};
    RecordingList recordings = {0};
    const char *warning = NULL, *error = read_request(arena, line, &request);
    bool loaded = !error && recordings_load(arena, line->operand, &recordings, &warning, &error);
    if (warning)
        complain(warning);
    const Recording *recording = loaded ? pick_space(arena, line, recordings, &error) : NULL;
    if (!recording)
        return fail(STATUS_BAD_INPUT, error);
    if (recording_optimum(recording) < 0)
        return fail(STATUS_BAD_INPUT,
                    arena_format(arena, "%s: every configuration failed, so there is nothing to find", line->operand));
    if (request.cost_scale > 0 && !has_costs(recording))
        return fail(STATUS_BAD_INPUT,
                    arena_format(arena, "--sleep: %s does not say what its trials cost", line->operand));

    Findings findings = find(arena, recording, &request);
    if (findings.replay.lost_lane)
        return fail(STATUS_FAILED, "a rank ended before the replay did");
    (option_given(line, OPTION_JSON) ? print_json : print_text)(&findings);
    const char *export = option_value(line, OPTION_EXPORT, NULL);
    return export && !export_trials(arena, &findings, export, &error) ? fail(STATUS_FAILED, error) : STATUS_DONE;
}

static Status run(Arena *arena, const CommandLine *line)
{
    Joining joining = option_given(line, OPTION_SLEEP) ? launcher_join(arena, line->operand) : (Joining){0};
    if (joining.error)
        return fail(STATUS_BAD_INPUT, joining.error);
    if (joining.note)
        complain(joining.note);
    Transport *transport = joining.transport;
    Status status = STATUS_DONE;
    if (transport && transport->rank > 0)
        serve_lane(arena, transport);
    else
        status = lead(arena, line, transport);
    transport_close(transport);
    return status;
}

const Command replay_command = {"replay",
                                "Runs the search on a recorded space: a Kernel Tuner cache, T4 results or a journal.",
                                {"FILE", options, COUNT_OF(options), false},
                                run};
