/* What a function shares with those that are bound from it: its options, its entries and its device. */
#ifndef WHET_AUTOTUNE_RUNTIME_BASE_H
#define WHET_AUTOTUNE_RUNTIME_BASE_H

#include "autotune/runtime/processor.h"
#include "autotune/runtime/signature.h"
#include "autotune/runtime/station.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct {
    atomic_int references;
    Arena *arena;
    whet_config *config;
    whet_options options;  /* it always has a pool, and `cache` is absolute or NULL */
    EntryPointers entries; /* these three are its Roster */
    StringList passed_over;
    Signature signature;
    Processor processor;

    pthread_mutex_t lock;
    atomic_bool has_looked; /* for a device; the next two are then settled */
    cl_int station_status;
    Station station;

    atomic_int queued_tasks; /* that wait for a thread, or run on one */
} Base;

whet_status base_open(whet_config *config, const char *name, const whet_options *options, Base **base,
                      whet_error *error);
Base *base_retain(Base *base);
void base_release(Base *base);

/* The station, if it has a queue that the caller's work is ordered with; or else NULL. */
const Station *base_callers_station(const Base *base);

/* Looks for a device, unless that has been done. */
whet_status base_find_station(Base *base, whet_error *error);

/* An entry's place in the config. */
int base_place_of(const Base *base, const Entry *entry);

#endif
