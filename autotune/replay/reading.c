/* Tells the formats apart by their contents, and forgives what Python's writers are known to leave in them. */
#include "autotune/replay/reading.h"

#include "autotune/record/file.h"
#include "autotune/record/gzip.h"

#include <errno.h>
#include <math.h>
#include <string.h>

static const double FAILED_TIME = 1e19;

Sheet *reading_sheet(Reading *reading, Sheet sheet)
{
    FOR_EACH (known, reading->sheets)
        if (!strcmp((*known)->key, sheet.key))
            return *known;
    PUSH(reading->arena, reading->sheets, arena_copy(reading->arena, &sheet, sizeof sheet));
    return reading->sheets.items[reading->sheets.count - 1];
}

bool observe_time(Observation *observation, const json_t *time, double unit_milliseconds)
{
    const char *cause = json_string_value(time);
    if (cause || json_is_null(time) || fabs(json_number_value(time)) >= FAILED_TIME) {
        observation->invalidity = cause && strstr(cause, "Compilation") ? "compile"
                                  : cause && strstr(cause, "Invalid")   ? "constraints"
                                                                        : "runtime";
        return true;
    }
    observation->invalidity = "correct";
    observation->milliseconds = json_number_value(time) * unit_milliseconds;
    return observation->milliseconds > 0;
}

/* The place of the closing quote; or `end`. */
static char *end_of_string(char *quote, char *end)
{
    char *at = quote + 1;
    for (; at < end && *at != '"'; at++)
        at += *at == '\\' && at + 1 < end;
    return at;
}

/* JSON has no NaN or Infinity, and jq and JavaScript write 1e20 as an integer that is too big to read. Each gets a
 * stand-in, with spaces to keep the columns. */
static void replace_unreadable_numbers(Text *contents)
{
    static const struct {
        const char *word, *stand_in;
    } words[] = {{"NaN", "\"\""}, {"Infinity", "1e308"}, {"-Infinity", "-1e308"}, {"100000000000000000000", "1e20"}};
    for (char *at = contents->data, *end = at + contents->length; at < end; at++) {
        if (*at == '"' && (at = end_of_string(at, end)) == end)
            return;
        size_t length = strspn(at, "+-.0123456789EINaefinty");
        for (int index = 0; index < COUNT_OF(words); index++)
            if (length == strlen(words[index].word) && !memcmp(at, words[index].word, length)) {
                memset(at, ' ', length);
                memcpy(at, words[index].stand_in, strlen(words[index].stand_in));
            }
        at += length ? length - 1 : 0;
    }
}

/* Until Kernel Tuner finishes, its cache is left open, and a kill may tear the last entry. This gives the entries that
 * are whole; or NULL, unless the file ends within its `cache`. */
static json_t *parse_open_cache(const Text *contents)
{
    static const char KEY[] = "\"cache\"";
    enum { CACHE_DEPTH = 2 };
    char *end = contents->data + contents->length, *whole = NULL;
    int depth = 0;
    bool in_cache = false;
    for (char *at = contents->data; at < end; at++) {
        if (*at == '"' && depth == CACHE_DEPTH - 1)
            in_cache = !strncmp(at, KEY, strlen(KEY));
        if (*at == '"' && (at = end_of_string(at, end)) == end)
            break;
        depth += (*at == '{' || *at == '[') - (*at == '}' || *at == ']');
        if (in_cache && depth == CACHE_DEPTH && (*at == '{' || *at == '}'))
            whole = at + 1;
    }
    if (!whole || !in_cache || depth < CACHE_DEPTH)
        return NULL;
    Text closed = {.arena = contents->arena};
    text_add_raw(&closed, contents->data, (size_t)(whole - contents->data));
    text_add(&closed, "}}");
    return json_from_file_contents(&closed, 0, NULL);
}

/* Damage in the middle may leave a bracket open too, but the parser meets that before the end. */
static bool ends_too_soon(const Text *contents, const json_error_t *fault)
{
    size_t mark = byte_order_mark_length(contents->data);
    return (unsigned)fault->position == (unsigned)(contents->length - mark);
}

/* Its first lines may be torn, so any line will do. */
static bool is_journal(const Text *contents)
{
    static const char START[] = "{\"format\":", EVENT[] = "\"event\":";
    const char *end = contents->data + contents->length;
    for (const char *line = contents->data; line < end;) {
        const char *newline = memchr(line, '\n', (size_t)(end - line)), *next = newline ? newline + 1 : end;
        if (!strncmp(line, START, strlen(START)) && memmem(line, (size_t)(next - line), EVENT, strlen(EVENT)))
            return true;
        line = next;
    }
    return false;
}

/* Like the next, it returns what follows the file's name in the error. */
static const char *read_json(Reading *reading, Text *contents)
{
    json_error_t fault;
    json_t *root = json_from_file_contents(contents, 0, &fault);
    if (!root) {
        replace_unreadable_numbers(contents);
        root = json_from_file_contents(contents, 0, &fault);
    }
    if (!root && ends_too_soon(contents, &fault) && (root = parse_open_cache(contents)))
        reading->warning = "Kernel Tuner has not finished this cache";
    if (!root)
        return arena_format(reading->arena, ":%d:%d: not valid JSON: %s", fault.line, fault.column, fault.text);
    json_array_append_new(reading->kept, root);
    const char *wrong = json_object_get(root, "cache")     ? read_tuner_cache(reading, root)
                        : json_object_get(root, "results") ? read_t4_results(reading, root)
                                                           : "not a recorded space: it has neither the `cache` of "
                                                             "Kernel Tuner nor the `results` of T4, and is no journal";
    return wrong ? arena_format(reading->arena, ": %s", wrong) : NULL;
}

static const char *read_file(Reading *reading, const char *path)
{
    Arena *arena = reading->arena;
    Text contents = {.arena = arena};
    if (!file_read(path, &contents))
        return arena_format(arena, ": cannot read: %s", strerror(errno));
    const char *wrong = gzip_unpack(&contents);
    if (wrong)
        return arena_format(arena, ": damaged gzip file: %s", wrong);
    if (!contents.length)
        return ": the file is empty";
    if (!is_journal(&contents))
        return read_json(reading, &contents);
    wrong = read_journal_lines(reading, &contents);
    return wrong ? arena_format(arena, ": %s", wrong) : NULL;
}

bool recordings_load(Arena *arena, const char *path, RecordingList *recordings, const char **warning,
                     const char **error)
{
    Reading reading = {.arena = arena_new(), .kept = json_array()};
    const char *wrong = read_file(&reading, path);
    *recordings = (RecordingList){0};
    FOR_EACH (sheet, reading.sheets)
        if (!wrong && (*sheet)->observations.count)
            PUSH(arena, *recordings, recording_from(arena, *sheet));
    if (!recordings->count)
        *error = arena_format(arena, "%s%s", path, wrong ? wrong : ": it holds no trials");
    if (reading.warning)
        *warning = arena_format(arena, "%s: %s", path, reading.warning);
    json_decref(reading.kept);
    arena_free(reading.arena);
    return recordings->count > 0;
}
