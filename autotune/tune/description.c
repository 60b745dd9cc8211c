/* What the journal knows a run by. The budget is not part of it, so a run can be resumed with a larger one. */
#include "autotune/record/digest.h"
#include "autotune/specialize/script.h"
#include "autotune/tune/run.h"

#include <string.h>

static const char *describe_value(Arena *arena, const Parameter *parameter, const Argument *value)
{
    if (value->null || parameter->kind != PARAMETER_ARRAY)
        return value->null ? "NULL" : value->text;
    const char *text = value->contents ? digest_of(arena, value->contents, value->elements * parameter->element_bytes)
                                       : arena_format(arena, "%zu random", value->elements);
    if (value->rows.lengths)
        text = arena_format(arena, "%s in rows %s", text,
                            digest_of(arena, value->rows.lengths, value->rows.count * sizeof(size_t)));
    return value->inside < 0 ? text : arena_format(arena, "%s, %zu bytes into %d", text, value->offset, value->inside);
}

static json_t *describe_arguments(Arena *arena, const Arguments *arguments)
{
    json_t *described = json_object();
    for (int index = 0; index < arguments->program->parameters.count; index++) {
        const Parameter *parameter = &arguments->program->parameters.items[index];
        const Argument *value = &arguments->values[index];
        if (parameter->origin == ORIGIN_DECLARED || value->given)
            json_object_set_new(described, parameter->name, json_from_text(describe_value(arena, parameter, value)));
    }
    return described;
}

json_t *describe_run(const Run *run)
{
    Arena *arena = run->arena;
    const TuneRequest *request = run->request;
    const Toolchain *toolchain = request->toolchain;
    json_t *devices = json_object();
    FOR_EACH (contest, run->contests) {
        const Device *device = contest->device;
        if (device->kind == DEVICE_MIXED && run->contests.count > 1)
            continue;
        json_object_set_new(devices, contest->label,
                            json_pack("{s:o, s:o, s:i}", "name", json_from_text(device->name), "driver",
                                      json_from_text(device->driver), "threads", device->cores));
    }
    json_t *build = json_pack("{s:o, s:o, s:o}", "compiler", json_from_text(toolchain->identity), "flags",
                              json_from_texts(toolchain->user_flags), "link", json_from_texts(toolchain->links));
    json_t *settings = json_pack("{s:b, s:f, s:b, s:b}", "exact", request->exact, "tolerance", request->tolerance,
                                 "device_data", request->device_data, "forced", request->forced);
    /* These are left out at their defaults, so that journals from before they existed still resume. */
    if (strcmp(toolchain->command, DEFAULT_COMPILER) != 0)
        json_object_set_new(build, "cc", json_from_texts(toolchain->compiler));
    if (request->deterministic)
        json_object_set_new(settings, "deterministic", json_true());
    goal_to_json(settings, request->goal);
    json_t *search =
        json_pack("{s:I, s:o, s:o, s:o}", "seed", (json_int_t)request->seed, "choose", json_from_answers(request->pins),
                  "without", json_from_texts(request->without), "only", json_from_texts(request->only));
    if (strategy_find(request->strategy) != strategy_find(NULL))
        json_object_set_new(search, "strategy", json_from_text(request->strategy));
    if (request->script)
        json_object_set_new(search, "script", json_from_text(script_essence(arena, request->script)));
    const Program *program = request->arguments->program;
    if (request->origins.count) {
        json_t *digests = add_object(search, "specializers");
        FOR_EACH (origin, request->origins)
            set_text(digests, origin->name, origin->digest);
    }
    return json_pack("{s:s, s:s, s:o, s:o, s:o, s:o, s:o}", "function", program->name, "hash", program->hash,
                     "arguments", describe_arguments(arena, request->arguments), "devices", devices, "build", build,
                     "settings", settings, "search", search);
}
