/* Schedules a snippet by hand and gives it to the OpenCL backend, with no specializer between. */
#ifndef WHET_TESTS_SUPPORT_DEVICE_SCHEDULE_H
#define WHET_TESTS_SUPPORT_DEVICE_SCHEDULE_H

#include "backends/backend.h"

/* A loop that is spread or has lanes is also reassociated, if it accumulates. */
typedef struct {
    const char *label;
    Schedule schedule;
} LoopSchedule;

/* SCHEDULES({"i", {SPREAD_ITEMS, .grain = 64}}, ...) */
#define SCHEDULES(...) ((const LoopSchedule[]){__VA_ARGS__, {0}})

typedef struct {
    const Program *program;
    const char *text;    /* has the variants' interface; NULL after a refusal */
    const char *kernels; /* the OpenCL C alone */
    const char *refusal;
} ScheduledSnippet;

/* `body` is that of a DEVICE_FUNCTION, up to a last `return 0`, and must be one region. */
ScheduledSnippet schedule_snippet(Arena *arena, const Device *device, bool exact, const char *body,
                                  const LoopSchedule *schedules);

#endif
