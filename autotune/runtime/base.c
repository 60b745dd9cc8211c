#include "autotune/runtime/base.h"

#include "autotune/runtime/cache.h"
#include "autotune/runtime/failure.h"
#include "autotune/runtime/loader.h"
#include "autotune/runtime/pool.h"
#include "autotune/runtime/roster.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    Base *base;
    const char *name;
} Opening;

static whet_status fill(Arena *arena, void *data, whet_error *error)
{
    const Opening *opening = data;
    Base *base = opening->base;
    whet_options *options = &base->options;
    const char *compiler = options->compiler ? options->compiler : secure_getenv("WHET_CC");
    options->compiler = compiler && *compiler ? arena_format(arena, "%s", compiler) : NULL;
    options->cache = cache_folder(arena, options->cache);
    base->processor = this_processor();
    Roster roster;
    const char *problem = roster_find(arena, base->config->entries, opening->name, &roster);
    if (problem)
        return report_failure(error, WHET_BAD_CONFIG, "%s: %s", base->config->name, problem);
    base->entries = roster.entries;
    base->passed_over = roster.passed_over;
    base->signature = roster.signature;
    if (!base_callers_station(base))
        return WHET_OK;

    char buffer[32];
    base->station_status = station_adopt(&base->station, options);
    base->has_looked = true;
    if (base->station_status == CL_OUT_OF_HOST_MEMORY)
        return report_no_memory(error);
    if (base->station_status != CL_SUCCESS)
        return report_failure(error, WHET_BAD_ARGUMENT, "the %s in the options cannot be used: %s",
                              options->queue ? "queue" : "context", station_problem(base->station_status, buffer));
    return WHET_OK;
}

whet_status base_open(whet_config *config, const char *name, const whet_options *options, Base **base,
                      whet_error *error)
{
    Base *made = *base = calloc(1, sizeof *made);
    if (!made)
        return report_no_memory(error);
    made->references = 1;
    pthread_mutex_init(&made->lock, NULL);
    made->config = config_retain(config);
    made->options = *options;
    made->options.pool = options->pool ? pool_retain(options->pool) : whet_pool_new(NULL, NULL);
    made->arena = made->options.pool ? arena_try_new() : NULL;
    whet_status status = attempt_in(made->arena, fill, &(Opening){made, name}, error);
    if (status != WHET_OK) {
        base_release(made);
        *base = NULL;
    }
    return status;
}

Base *base_retain(Base *base)
{
    base->references++;
    return base;
}

void base_release(Base *base)
{
    if (!base || --base->references > 0)
        return;
    whet_pool_free(base->options.pool);
    station_close(&base->station);
    whet_config_free(base->config);
    arena_free(base->arena);
    pthread_mutex_destroy(&base->lock);
    free(base);
}

const Station *base_callers_station(const Base *base)
{
    return base->options.queue || base->options.context ? &base->station : NULL;
}

static whet_status find_station(Arena *arena, void *data, whet_error *error)
{
    Base *base = data;
    StringList wanted = {0};
    FOR_EACH (entry, base->entries)
        if (!strcmp((*entry)->device.kind, "opencl"))
            PUSH(arena, wanted, (*entry)->device.name);
    base->station_status = station_find(&base->station, wanted, base->options.pool);
    if (base->station_status == CL_OUT_OF_HOST_MEMORY) {
        station_close(&base->station);
        base->station = (Station){0};
        return report_no_memory(error);
    }
    base->has_looked = true;
    return WHET_OK;
}

whet_status base_find_station(Base *base, whet_error *error)
{
    pthread_mutex_lock(&base->lock);
    whet_status status = base->has_looked ? WHET_OK : attempt_alone(find_station, base, error);
    pthread_mutex_unlock(&base->lock);
    return status;
}

int base_place_of(const Base *base, const Entry *entry)
{
    return (int)(entry - base->config->entries.items);
}
