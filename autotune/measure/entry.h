/* In the worker: a loaded variant, and calls of it. Each function reports through the reply that it is given. */
#ifndef WHET_AUTOTUNE_MEASURE_ENTRY_H
#define WHET_AUTOTUNE_MEASURE_ENTRY_H

#include "autotune/measure/device_queue.h"
#include "autotune/measure/team.h"

typedef struct {
    int (*prepare)(whet_context_1 *context);
    void (*run)(whet_context_1 *context, void *const *arguments, void *result);
    void (*release)(whet_context_1 *context);
    void *addresses[MAX_SLOTS]; /* of the slots that lie in its library */
    whet_context_1 context;
    Team team;
    DeviceQueue *queue; /* NULL on the CPU */
    Reply *reply;       /* to the request being served */
} Entry;

/* Marks the reply as failed. It keeps the first message. */
void reply_fail(Reply *reply, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* `queue` is open, or NULL for a variant that runs on the CPU. */
void entry_load(Entry *entry, const char *path, DeviceQueue *queue, Reply *reply);
void entry_release(Entry *entry, Reply *reply);

/* Copies what the stage holds to the sample. */
void entry_store(Stage *stage, Section section, bool only_globals, Reply *reply);

/* One call on the stage's inputs, whose results go to the sample. */
void entry_record(Entry *entry, Stage *stage, Section section, Reply *reply);

/* The median of several samples. */
void entry_time(Entry *entry, Stage *stage, Timing timing, Reply *reply);

#endif
