/* Version 1.0.0 of the format, with one result a line. Times are in milliseconds, as other tuners' are. */
#include "autotune/record/t4.h"

#include "autotune/record/file.h"
#include "autotune/record/gzip.h"

#include <string.h>

const char *t4_invalidity(const char *status)
{
    static const struct {
        const char *status, *invalidity;
    } names[] = {
        {"ok", "correct"},        {"cut_short", "correct"},    {"inaccurate", "correctness"},
        {"wrong", "correctness"}, {"build_failed", "compile"}, {"hung", "timeout"},
    };
    for (int index = 0; index < COUNT_OF(names); index++)
        if (!strcmp(names[index].status, status))
            return names[index].invalidity;
    return "runtime";
}

T4Result t4_from_trial(Arena *arena, const char *device, AnswerList choices, const char *status, double seconds)
{
    json_t *configuration = json_from_answers(choices);
    T4Result result = {json_print(arena, configuration, JSON_COMPACT), t4_invalidity(status), seconds * 1e3, device};
    json_decref(configuration);
    return result;
}

static void add_result(Text *text, const T4Result *result)
{
    bool correct = !strcmp(result->invalidity, "correct");
    const char *time = correct ? arena_format(text->arena, "%.15g", result->milliseconds) : "";
    text_add(text, "{\"configuration\":%s,", result->configuration);
    if (result->device) {
        json_t *device = json_from_text(result->device);
        text_add(text, "\"device\":%s,", json_print(text->arena, device, JSON_ENCODE_ANY | JSON_COMPACT));
        json_decref(device);
    }
    text_add(text, "\"times\":{\"runtimes\":[%s]},\"invalidity\":\"%s\",\"correctness\":%d,", time, result->invalidity,
             correct);
    text_add(text, "\"measurements\":[");
    if (correct) /* the schema allows only numbers as values */
        text_add(text, "{\"name\":\"time\",\"value\":%s,\"unit\":\"ms\"}", time);
    text_add(text, "],\"objectives\":[\"time\"]}");
}

bool t4_write(Arena *arena, const char *path, T4ResultList results, const char **error)
{
    Arena *scratch = arena_new();
    Text text = {.arena = scratch};
    text_add(&text, "{\"schema_version\":\"1.0.0\",\"metadata\":{\"timeunit\":\"milliseconds\"},\"results\":[");
    FOR_EACH (result, results) {
        text_add(&text, "%s\n", result == results.items ? "" : ",");
        add_result(&text, result);
    }
    text_add(&text, "\n]}\n");
    const char *ending = strrchr(path, '.');
    if (ending && !strcmp(ending, ".gz"))
        text = gzip_pack(scratch, &text);
    bool written = file_replace(arena, path, text_string(&text), text.length, error);
    arena_free(scratch);
    return written;
}
