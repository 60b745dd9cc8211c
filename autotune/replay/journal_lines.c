/* whet's journals. Runs that differ only in how they searched have timed the same space, so their trials are pooled. As
 * when a run resumes, a line that cannot be read is passed over. */
#include "autotune/record/journal.h"
#include "autotune/replay/reading.h"

#include <string.h>

typedef struct {
    const char *digest, *key, *label;
} Run;

typedef struct {
    Reading *reading;
    LIST(Run) runs;
    int unread, newer;
} Lines;

static const char *text_at(const Lines *lines, const json_t *object, const char *key)
{
    return text_from_json(lines->reading->arena, json_object_get(object, key));
}

static const char *label_of(const Lines *lines, json_t *start)
{
    Text label = {.arena = lines->reading->arena};
    const char *function = text_at(lines, start, "function");
    text_add(&label, "%s", function ? function : "a function");
    json_t *arguments = json_object_get(start, "arguments");
    for (void *at = json_object_iter(arguments); at; at = json_object_iter_next(arguments, at)) {
        const char *value = json_string_value(json_object_iter_value(at));
        if (value && !strchr(value, ' ')) /* an array is described in several words */
            text_add(&label, " %s=%s", json_object_iter_key(at), value);
    }
    return text_string(&label);
}

static void read_start(Lines *lines, json_t *start, const char *digest)
{
    Arena *arena = lines->reading->arena;
    json_t *search = json_object_get(start, "search");
    json_object_del(start, "run");
    json_object_del(search, "seed");
    json_object_del(search, "strategy");
    json_object_del(search, "choose");
    PUSH(arena, lines->runs, (Run){digest, json_print(arena, start, JSON_COMPACT), label_of(lines, start)});
}

static Run run_of(const Lines *lines, const char *digest)
{
    FOR_EACH (run, lines->runs)
        if (!strcmp(run->digest, digest))
            return *run;
    return (Run){digest, digest, arena_format(lines->reading->arena, "run %s", digest)};
}

/* Of a thorough check, only a failure counts. Returns false if the line makes no sense. */
static bool read_measurement(Lines *lines, json_t *event, const char *digest, bool is_check)
{
    Arena *arena = lines->reading->arena;
    const char *device = text_at(lines, event, "device"), *status = text_at(lines, event, "status");
    json_t *choices = json_object_get(event, "choices");
    if (!device || !status || !json_is_object(choices))
        return false;
    Observation observation = {choices, t4_invalidity(status),
                               1e3 * json_number_value(json_object_get(event, "seconds")), !strcmp(status, "cut_short"),
                               json_number_value(json_object_get(event, "cost"))};
    if (!strcmp(observation.invalidity, "correct") && (is_check || observation.milliseconds <= 0))
        return is_check;
    Run run = run_of(lines, digest);
    Sheet *sheet = reading_sheet(lines->reading, (Sheet){.key = arena_format(arena, "%s %s", device, run.key),
                                                         .label = arena_format(arena, "%s on %s", run.label, device),
                                                         .device = device});
    json_array_append(lines->reading->kept, choices);
    PUSH(arena, sheet->observations, observation);
    return true;
}

static bool read_event(Lines *lines, json_t *event)
{
    const char *kind = text_at(lines, event, "event"), *digest = text_at(lines, event, "run");
    json_int_t format = json_integer_value(json_object_get(event, "format"));
    lines->newer += format > JOURNAL_FORMAT;
    if (format != JOURNAL_FORMAT || !kind || !digest)
        return false;
    if (!strcmp(kind, "start"))
        read_start(lines, event, digest);
    if (!strcmp(kind, "trial") || !strcmp(kind, "check"))
        return read_measurement(lines, event, digest, !strcmp(kind, "check"));
    return true;
}

const char *read_journal_lines(Reading *reading, const Text *contents)
{
    Lines lines = {.reading = reading};
    const char *line = text_string(contents), *end = line + contents->length;
    while (line < end) {
        const char *newline = memchr(line, '\n', (size_t)(end - line));
        size_t length = (size_t)((newline ? newline : end) - line);
        json_t *event = json_loadb(line, length, 0, NULL);
        lines.unread += length && !read_event(&lines, event);
        json_decref(event);
        line += length + (newline != NULL);
    }
    if (lines.newer && !reading->sheets.count)
        return "a newer whet wrote this journal";
    if (lines.unread)
        reading->warning = arena_format(reading->arena, "passed over %d line%s that cannot be read", lines.unread,
                                        lines.unread == 1 ? "" : "s");
    return NULL;
}
