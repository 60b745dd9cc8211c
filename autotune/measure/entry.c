/* A call costs here what it costs through the emitted function. On the CPU that prepares and releases a context each
 * time, so the price of scratch memory counts. With a device it keeps one, so building kernels does not.
 *
 * Libraries are never unloaded: OpenMP's and OpenCL's threads may still be in code that came with one. */
#include "autotune/measure/entry.h"

#include "autotune/measure/clock.h"
#include "autotune/measure/eviction.h"
#include "autotune/measure/median.h"
#include "autotune/measure/repeats.h"

#include <dlfcn.h>
#include <errno.h>
#include <fenv.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const double BATCH_SECONDS = 2e-4; /* a sample takes at least this long, so the clock's own cost is small */
static const double SHORTEST_CALL = 1e-9;

void reply_fail(Reply *reply, const char *format, ...)
{
    reply->failed = true;
    va_list arguments;
    va_start(arguments, format);
    if (!*reply->message)
        (void)vsnprintf(reply->message, sizeof reply->message, format, arguments);
    va_end(arguments);
}

static void note_error(void *user, const char *message)
{
    Reply *reply = ((Entry *)user)->reply;
    if (!*reply->message)
        (void)snprintf(reply->message, sizeof reply->message, "%s", *message ? message : "an error with no message");
}

static void note_launch(void *user, const char *kernel, void *event)
{
    (void)kernel;
    device_queue_note_launch(((Entry *)user)->queue, event);
}

static bool find_function(void *library, const char *name, void *function)
{
    const void *exported = dlsym(library, name);
    if (exported)
        memcpy(function, exported, sizeof(void (*)(void)));
    return exported != NULL;
}

static bool prepare(Entry *entry)
{
    int status = entry->prepare(&entry->context);
    if (status != 0)
        reply_fail(entry->reply, "its prepare function returned %d", status);
    return status == 0;
}

void entry_load(Entry *entry, const char *path, DeviceQueue *queue, Reply *reply)
{
    *entry = (Entry){.context = {.on_error = note_error, .user = entry}, .queue = queue, .reply = reply};
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    void (*find_globals)(void **addresses) = NULL;
    if (!library || !find_function(library, HARNESS_PREFIX "globals", (void *)&find_globals) ||
        !find_function(library, HARNESS_PREFIX "prepare", (void *)&entry->prepare) ||
        !find_function(library, HARNESS_PREFIX "run", (void *)&entry->run) ||
        !find_function(library, HARNESS_PREFIX "release", (void *)&entry->release)) {
        reply_fail(reply, "%s", dlerror());
        return;
    }
    find_globals(entry->addresses);

    /* A library built with -ffast-math flushes denormals for the whole process. */
    (void)fesetenv(FE_DFL_ENV);
    entry->team = team_of(library);
    if (queue) {
        entry->context.queue = queue->queue;
        prepare(entry);
    }
}

void entry_release(Entry *entry, Reply *reply)
{
    entry->reply = reply;
    if (entry->queue)
        entry->release(&entry->context);
}

/* The seconds that `count` calls take together. */
static double call(Entry *entry, Stage *stage, long count)
{
    void *result = stage->pointers[stage->layout->result];
    entry->context.fallbacks = 0;
    double start = clock_seconds();
    for (long i = 0; i < count && (entry->queue || prepare(entry)); i++) {
        entry->run(&entry->context, stage->pointers, result);
        if (!entry->queue)
            entry->release(&entry->context);
    }
    double seconds = clock_seconds() - start;
    entry->reply->fell_back |= entry->context.fallbacks != 0;
    return seconds;
}

void entry_store(Stage *stage, Section section, bool only_globals, Reply *reply)
{
    if (!stage_record(stage, section, only_globals))
        reply_fail(reply, "cannot store its results: %s", strerror(errno));
}

void entry_record(Entry *entry, Stage *stage, Section section, Reply *reply)
{
    entry->reply = reply;
    stage_restore(stage);

    /* A function that calls the C library's generators must get the same numbers as the original did. */
    srandom(1);
    srand48(1);
    reply->seconds = call(entry, stage, 1);
    reply->overrun = stage_overrun(stage);
    entry_store(stage, section, false, reply);
}

static double time_kernels(Entry *entry, Stage *stage, bool cold)
{
    DeviceQueue *queue = entry->queue;
    double seconds = 0;
    stage_restore_all_but_plain(stage);
    cl_int status = device_queue_restore(queue, stage);
    if (status == CL_SUCCESS && cold)
        status = device_queue_evict(queue);
    if (status == CL_SUCCESS) {
        whet_context_1 *context = &entry->context;
        context->resident = queue->resident;
        context->resident_count = queue->resident_count;
        context->on_launch = note_launch;
        seconds = call(entry, stage, 1);
        context->resident_count = 0;
        context->on_launch = NULL;
    }
    if (queue->first)
        status = device_queue_span(queue, &seconds);
    if (status != CL_SUCCESS)
        reply_fail(entry->reply, "cannot time it on arrays in the device's memory: OpenCL error %d", status);
    return seconds;
}

/* The mean of as many calls as fill BATCH_SECONDS. Those that write nothing run back to back. The others have their
 * arrays restored in between, off the clock, which is also when caches are made cold. */
static double time_batch(Entry *entry, Stage *stage, bool cold)
{
    if (!entry->queue)
        team_spread(entry->team);
    double start = clock_seconds();
    double seconds = 0;
    long calls = 0;
    do {
        long count = stage_restore(stage) || cold ? 1 : calls + 1;
        if (cold)
            evict_stage(stage);
        seconds += call(entry, stage, count);
        calls += count;
    } while (clock_seconds() - start < BATCH_SECONDS);
    return seconds / (double)calls;
}

void entry_time(Entry *entry, Stage *stage, Timing timing, Reply *reply)
{
    entry->reply = reply;
    bool resident = timing.resident && entry->queue;
    if (resident) {
        stage_restore(stage);
        time_kernels(entry, stage, false); /* this may have to upload the arrays, and the device is idle meanwhile */
    }

    Repeats repeats = {0};
    Repeat repeat = REPEAT_AGAIN;
    double start = clock_seconds();
    while (repeat == REPEAT_AGAIN && !*reply->message && !reply->fell_back) {
        double sample = (resident ? time_kernels : time_batch)(entry, stage, timing.cold);
        repeat = repeats_add(&repeats, timing, sample, clock_seconds() - start);
    }
    reply->gave_up = repeat == REPEAT_HOPELESS;
    reply->seconds = repeats.count ? fmax(median(repeats.samples, repeats.count), SHORTEST_CALL) : 0;
    reply->overrun = stage_overrun(stage);
    if (timing.audit && !resident)
        reply->trespass = stage_trespass(stage);
}
