/* T4 results. The time is the measurement of that name, or else the mean of the runtimes. Those that whet wrote name a
 * device, and each device is a space of its own. */
#include "autotune/replay/reading.h"

#include <string.h>
#include <strings.h>

/* 0 for a unit that is not known. */
static double milliseconds_in(const char *unit)
{
    static const struct {
        const char *name;
        double milliseconds;
    } units[] = {
        {"", 1},
        {"ms", 1},
        {"milliseconds", 1},
        {"miliseconds", 1}, /* as Kernel Tuner spells it */
        {"s", 1e3},
        {"seconds", 1e3},
        {"us", 1e-3},
        {"µs", 1e-3},
        {"microseconds", 1e-3},
        {"ns", 1e-6},
        {"nanoseconds", 1e-6},
    };
    for (int index = 0; index < COUNT_OF(units); index++)
        if (!strcasecmp(units[index].name, unit))
            return units[index].milliseconds;
    return 0;
}

static const char *text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static const json_t *time_measurement(const json_t *result)
{
    const json_t *measurements = json_object_get(result, "measurements");
    for (size_t index = 0; index < json_array_size(measurements); index++)
        if (!strcmp(text_at(json_array_get(measurements, index), "name"), "time"))
            return json_array_get(measurements, index);
    return NULL;
}

/* One failure in a list makes it a failure. */
static bool observe_times(Observation *observation, const json_t *times, double unit)
{
    if (!json_is_array(times))
        return observe_time(observation, times, unit);
    double sum = 0;
    for (size_t index = 0; index < json_array_size(times); index++) {
        if (!observe_time(observation, json_array_get(times, index), unit))
            return false;
        if (strcmp(observation->invalidity, "correct") != 0)
            return true;
        sum += observation->milliseconds / (double)json_array_size(times);
    }
    observation->milliseconds = sum;
    return sum > 0;
}

/* NULL if the format has no such word. */
static const char *invalidity_of(const json_t *result)
{
    static const char *const words[] = {"correct", "compile", "runtime", "timeout", "correctness", "constraints"};
    const json_t *given = json_object_get(result, "invalidity"), *correctness = json_object_get(result, "correctness");
    const char *word = given ? text_at(result, "invalidity") : "correct";
    bool is_wrong = json_is_false(correctness) || (json_is_number(correctness) && json_number_value(correctness) == 0);
    if (!strcmp(word, "correct") && is_wrong)
        return "correctness";
    for (int index = 0; index < COUNT_OF(words); index++)
        if (!strcmp(words[index], word))
            return words[index];
    return NULL;
}

/* In the file's unit. Without what the tuner spent on itself. */
static double cost_of(const json_t *times)
{
    static const char *const parts[] = {"compilation", "compilation_time", "validation"};
    const json_t *runtimes = json_object_get(times, "runtimes");
    double cost = 0;
    for (int index = 0; index < COUNT_OF(parts); index++)
        cost += json_number_value(json_object_get(times, parts[index]));
    for (size_t index = 0; index < json_array_size(runtimes); index++)
        cost += json_number_value(json_array_get(runtimes, index));
    return cost;
}

static const char *read_result(Reading *reading, const json_t *result, const char *usual_unit)
{
    Observation observation = {.configuration = json_object_get(result, "configuration"),
                               .invalidity = invalidity_of(result),
                               .cost = cost_of(json_object_get(result, "times")) * milliseconds_in(usual_unit) / 1e3};
    if (!json_is_object(observation.configuration))
        return "has no `configuration`";
    if (!observation.invalidity)
        return "has an `invalidity` that T4 does not know";
    if (!strcmp(observation.invalidity, "correct")) {
        const json_t *measurement = time_measurement(result);
        const json_t *times = measurement ? json_object_get(measurement, "value")
                                          : json_object_get(json_object_get(result, "times"), "runtimes");
        const char *unit = *text_at(measurement, "unit") ? text_at(measurement, "unit") : usual_unit;
        if (milliseconds_in(unit) == 0)
            return arena_format(reading->arena, "has a time in `%s`, which is no known unit", unit);
        if (!observe_times(&observation, times, milliseconds_in(unit)))
            return "is correct, but has no time above 0 among its `measurements` or `runtimes`";
    }
    const char *device = text_at(result, "device");
    Sheet *sheet = reading_sheet(reading, (Sheet){.key = device, .label = device, .device = *device ? device : NULL});
    PUSH(reading->arena, sheet->observations, observation);
    return NULL;
}

const char *read_t4_results(Reading *reading, json_t *root)
{
    const json_t *results = json_object_get(root, "results");
    if (!json_is_array(results))
        return "`results` should be a list";
    const char *unit = text_at(json_object_get(root, "metadata"), "timeunit");
    for (size_t index = 0; index < json_array_size(results); index++) {
        const char *wrong = read_result(reading, json_array_get(results, index), unit);
        if (wrong)
            return arena_format(reading->arena, "results[%zu] %s", index, wrong);
    }
    return NULL;
}
