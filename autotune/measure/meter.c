/* A card's counter moves only about ten times a second. So power is taken between the first and the last move that
 * were seen, and not between the ends of the measurement. */
#include "autotune/measure/meter.h"

#include "autotune/measure/counter.h"

static const double HOST_WINDOW = 0.1, CARD_WINDOW = 0.6;

typedef struct {
    double when, joules; /* since the measurement began */
} Move;

typedef struct {
    double reading; /* below 0 until there is one */
    Move first, last;
    int moves;
} Track;

struct Meter {
    CounterList counters;
    Track *tracks;
    double began;
    Nvml *nvml;
    bool covers_host;
};

static const char *add_card(Arena *arena, Meter *meter, const Device *device)
{
    const char *problem = NULL;
    if (meter->nvml || (meter->nvml = nvml_open(arena, &problem)))
        problem = nvml_find(arena, meter->nvml, device->name, &meter->counters);
    return problem ? arena_format(arena, "%s (%s) has no energy counter: %s", device_label(arena, device), device->name,
                                  problem)
                   : NULL;
}

Meter *meter_open(Arena *arena, DeviceList devices, bool needs_host, const char **error)
{
    Meter *meter = NEW(arena, Meter);
    const char *problem = powercap_find(arena, &meter->counters);
    meter->covers_host = !problem;
    FOR_EACH (device, devices)
        needs_host |= !device->gpu || device->kind == DEVICE_MIXED;
    *error = problem && needs_host ? arena_format(arena, "the processor has no energy counter: %s", problem) : NULL;

    /* A mix comes last, and has all the others among its members. */
    const Device *last = &devices.items[devices.count - 1];
    bool mixed = last->kind == DEVICE_MIXED;
    const Device *used = mixed ? last->members : devices.items;
    for (int index = 0; index < (mixed ? last->member_count : devices.count) && !*error; index++)
        if (used[index].gpu && (!mixed || !used[index].namesakes))
            *error = add_card(arena, meter, &used[index]);
    if (*error) {
        meter_close(meter);
        return NULL;
    }
    meter->tracks = NEW_ARRAY(arena, Track, meter->counters.count);
    return meter;
}

void meter_close(Meter *meter)
{
    if (meter)
        nvml_close(meter->nvml);
}

bool meter_covers_host(const Meter *meter)
{
    return meter->covers_host;
}

double meter_window(const Meter *meter)
{
    return meter->nvml ? CARD_WINDOW : HOST_WINDOW;
}

void meter_begin(Meter *meter, double now)
{
    meter->began = now;
    for (int index = 0; index < meter->counters.count; index++)
        meter->tracks[index] = (Track){.reading = -1};
    meter_poll(meter, now);
}

void meter_poll(Meter *meter, double now)
{
    for (int index = 0; index < meter->counters.count; index++) {
        const Counter *counter = &meter->counters.items[index];
        Track *track = &meter->tracks[index];
        double before = track->reading, reading = counter->read(counter->source);
        if (reading < 0)
            continue;
        track->reading = reading;
        double used = reading - before + (reading < before ? counter->range : 0);
        if (before < 0 || used <= 0)
            continue;
        track->last = (Move){now - meter->began, track->last.joules + used};
        if (!track->moves++)
            track->first = track->last;
    }
}

double meter_end(Meter *meter, double now)
{
    meter_poll(meter, now);
    double watts = 0;
    for (const Track *track = meter->tracks; track < meter->tracks + meter->counters.count; track++) {
        if (!track->moves)
            return 0;
        watts += track->moves > 1 ? (track->last.joules - track->first.joules) / (track->last.when - track->first.when)
                                  : track->last.joules / (now - meter->began);
    }
    return watts;
}
