/* Kernel Tuner's caches: `tune_params_keys` names the parameters, and each member of `cache` has them all and a `time`
 * in milliseconds. */
#include "autotune/replay/reading.h"

/* A failure is written in place of the objective, which need not be the time. */
static const json_t *time_of(const json_t *root, const json_t *entry)
{
    const char *objective = json_string_value(json_object_get(root, "objective"));
    const json_t *failure = json_object_get(entry, "__error__");
    if (!json_is_string(failure) && objective)
        failure = json_object_get(entry, objective);
    return json_string_length(failure) ? failure : json_object_get(entry, "time");
}

/* Without what the tuner spent on itself. */
static double cost_of(const json_t *entry)
{
    static const char *const parts[] = {"compile_time", "verification_time", "benchmark_time"};
    double milliseconds = 0;
    for (int index = 0; index < COUNT_OF(parts); index++)
        milliseconds += json_number_value(json_object_get(entry, parts[index]));
    return milliseconds / 1e3;
}

const char *read_tuner_cache(Reading *reading, json_t *root)
{
    Arena *arena = reading->arena;
    Sheet *sheet = reading_sheet(reading, (Sheet){.key = "", .label = ""});
    json_t *names = json_object_get(root, "tune_params_keys"), *cache = json_object_get(root, "cache");
    for (size_t index = 0; index < json_array_size(names); index++) {
        const char *name = json_string_value(json_array_get(names, index));
        if (name)
            PUSH(arena, sheet->names, name);
    }
    if (!sheet->names.count || (size_t)sheet->names.count != json_array_size(names))
        return "`tune_params_keys` should be a list of the parameters' names";
    if (!json_is_object(cache))
        return "`cache` should be an object";

    for (void *at = json_object_iter(cache); at; at = json_object_iter_next(cache, at)) {
        Observation observation = {.configuration = json_object_iter_value(at),
                                   .cost = cost_of(json_object_iter_value(at))};
        FOR_EACH (name, sheet->names)
            if (!json_object_get(observation.configuration, *name))
                return arena_format(arena, "cache[\"%s\"] has no `%s`", json_object_iter_key(at), *name);
        if (!observe_time(&observation, time_of(root, observation.configuration), 1))
            return arena_format(arena, "cache[\"%s\"].time should be a number above 0, or the name of a failure",
                                json_object_iter_key(at));
        PUSH(arena, sheet->observations, observation);
    }
    return NULL;
}
