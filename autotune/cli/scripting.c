#include "autotune/cli/scripting.h"

#include "autotune/cli/results.h"
#include "autotune/cli/wording.h"
#include "autotune/record/file.h"
#include "autotune/record/quote.h"
#include "autotune/specialize/script.h"
#include "autotune/tune/script_survey.h"

#include <errno.h>
#include <string.h>

const char *read_script(Arena *arena, const char *path, TuneRequest *request)
{
    Text text = {.arena = arena};
    const char *error = NULL;
    if (!file_read(path, &text))
        return arena_format(arena, "--script %s: %s", path, strerror(errno));
    if (strlen(text_string(&text)) != text.length)
        return arena_format(arena, "--script %s: that is not text", path);
    request->script = script_parse(arena, path, text_string(&text), &error);
    Text safe = {.arena = arena};
    add_safe_lines(&safe, "", "", error ? error : "");
    return error ? text_string(&safe) : NULL;
}

const char *keep_scripted_devices(Arena *arena, TuneSettings *settings)
{
    TuneRequest *request = &settings->request;
    DeviceList kept = {0};
    if (!request->script)
        return NULL;
    FOR_EACH (device, request->devices)
        if (script_is_for(request->script, device))
            PUSH(arena, kept, *device);
    request->devices = kept;
    if (kept.count)
        return NULL;
    if (!strcmp(settings->device, "mixed"))
        return "--script does not go with --device mixed: a script cannot place a function's parts on several devices";
    const char *kind = device_kind_name(&(Device){.kind = request->script->passages.items[0].device});
    return arena_format(arena, "--script %s: it has steps only for `device %s`, and %s", request->script->path, kind,
                        strcmp(settings->device, "all") != 0 ? arena_format(arena, "needs --device %s", kind)
                                                             : "there is no such device");
}

static void add_reason(Text *text, Remark reason)
{
    Arena *arena = text->arena;
    Location place = reason.location;
    if (!place.file || !place.line) {
        add_safe_lines(text, "      | ", "      | ", reason.message);
        return;
    }
    add_safe_line(text, "", arena_format(arena, "%s:%d:%d: %s", place.file, place.line, place.column, reason.message));
    const char *quote = quote_line(&(Quoter){.arena = arena}, place.file, place.line);
    if (quote)
        add_safe_line(text, arena_format(arena, "%5d | ", place.line), quote);
}

static const char *describe_refusal(Arena *arena, const Script *script, const Device *device,
                                    const ScriptSurvey *survey)
{
    Text text = {.arena = arena};
    int line = survey->variant.refused_line;
    add_safe_line(&text, "",
                  arena_format(arena, "%s:%d:1: `%s` is refused on %s", script->path, line,
                               script->lines.items[line - 1], device_label(arena, device)));
    add_reason(&text, survey->variant.refusal);
    if (survey->tried > 1)
        add_safe_line(&text, "      | ",
                      arena_format(arena, "that is with %s; no other values %sget further",
                                   answers_text(arena, survey->answers),
                                   survey->exhausted ? "" : arena_format(arena, "in %d tries ", survey->tried)));
    return text_string(&text);
}

static const char *refuse_script(Arena *arena, const TuneSettings *settings, const Device *device,
                                 const ScriptSurvey *survey)
{
    const char *refusal = describe_refusal(arena, settings->request.script, device, survey), *error = NULL;
    if (!settings->dump || !survey->variant.steps.count)
        return refusal;
    return dump_write(arena, settings->dump, survey->variant.steps, &error)
               ? arena_format(arena, "%sThe steps that were taken are in %s", refusal, settings->dump)
               : arena_format(arena, "%s%s", refusal, error);
}

const char *check_script(Arena *arena, TuneSettings *settings, const Arguments *arguments)
{
    TuneRequest request = settings->request;
    Script *script = request.script;
    if (!script)
        return NULL;
    request.arguments = arguments;
    DeviceList kept = {0};
    ScriptSurvey *surveys = NEW_ARRAY(arena, ScriptSurvey, request.devices.count);
    int furthest = 0;
    for (int index = 0; index < request.devices.count; index++) {
        const Device *device = &request.devices.items[index];
        surveys[index] = survey_script(arena, &request, device);
        if (surveys[index].refused && script->names_devices)
            return refuse_script(arena, settings, device, &surveys[index]);
        if (!surveys[index].refused)
            PUSH(arena, kept, *device);
        if (!surveys[index].refused && !script->defaults[device->kind].count)
            script->defaults[device->kind] = surveys[index].answers;
        furthest = surveys[index].variant.refused_line > surveys[furthest].variant.refused_line ? index : furthest;
    }
    if (!kept.count)
        return refuse_script(arena, settings, &request.devices.items[furthest], &surveys[furthest]);
    for (int index = 0; index < request.devices.count; index++)
        if (surveys[index].refused)
            complain(arena_format(arena, "%s is left out: it refuses line %d of the script: %s",
                                  device_label(arena, &request.devices.items[index]),
                                  surveys[index].variant.refused_line, surveys[index].variant.refusal.message));
    settings->request.devices = kept;
    return NULL;
}
