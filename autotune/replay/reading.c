/* Tells the formats apart by their contents, and forgives what Python's writers are known to leave in them. */
#include "autotune/replay/reading.h"

#include "autotune/record/file.h"
#include "autotune/record/gzip.h"

#include <ctype.h>
#include <errno.h>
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
    if (cause || json_is_null(time) || json_number_value(time) >= FAILED_TIME) {
        observation->invalidity = cause && strstr(cause, "Compilation") ? "compile"
                                  : cause && strstr(cause, "Invalid")   ? "constraints"
                                                                        : "runtime";
        return true;
    }
    observation->invalidity = "correct";
    observation->milliseconds = json_number_value(time) * unit_milliseconds;
    return observation->milliseconds > 0;
}

/* JSON has no NaN or Infinity. Each becomes an empty string, with spaces to keep the columns. */
static void blank_non_numbers(Text *contents)
{
    static const char *const words[] = {"NaN", "Infinity", "-Infinity"};
    bool quoted = false;
    for (char *at = contents->data, *end = at + contents->length; at < end; at++) {
        quoted ^= *at == '"';
        if (quoted)
            at += *at == '\\' && at + 1 < end;
        for (int word = 0; word < COUNT_OF(words) && !quoted; word++)
            if (*at == *words[word] && !strncmp(at, words[word], strlen(words[word]))) {
                memset(at, ' ', strlen(words[word]));
                at[1] = at[2] = '"';
            }
    }
}

/* Until Kernel Tuner finishes, its cache ends with a comma. Returns NULL unless this is such a file. */
static json_t *parse_open_cache(Text contents)
{
    while (contents.length && isspace((unsigned char)contents.data[contents.length - 1]))
        contents.length--;
    if (!contents.length || contents.data[contents.length - 1] != ',')
        return NULL;
    Text closed = {.arena = contents.arena};
    text_add_raw(&closed, contents.data, contents.length - 1);
    text_add(&closed, "}}");
    json_t *root = json_from_file_contents(&closed, 0, NULL);
    if (json_object_get(root, "cache"))
        return root;
    json_decref(root);
    return NULL;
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
        blank_non_numbers(contents);
        root = json_from_file_contents(contents, 0, &fault);
    }
    if (!root && (root = parse_open_cache(*contents)))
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
