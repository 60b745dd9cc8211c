/* A space whose configurations have been timed already, by whet or by another tuner. */
#ifndef WHET_AUTOTUNE_REPLAY_RECORDING_H
#define WHET_AUTOTUNE_REPLAY_RECORDING_H

#include "autotune/record/t4.h"
#include "autotune/search/space.h"

typedef struct {
    const char *invalidity; /* as in T4 */
    double milliseconds;    /* infinite unless it is "correct" */
    const bool *absent;     /* for each parameter; NULL if it has them all */
    double cost;            /* in seconds, of its first trial; 0 if the file does not say */
} Record;

typedef struct {
    const char *key;   /* its name, as JSON */
    StringList values; /* each as JSON, in the order of its choice's values; NULL for having none */
} Knob;

typedef struct {
    const char *label;    /* tells it from the file's other spaces */
    const char *device;   /* NULL unless whet timed it */
    Listing listing;      /* a parameter that is not a whole number has its values numbered */
    Knob *knobs;          /* one for each choice */
    LIST(Record) records; /* one for each row */
} Recording;

typedef LIST(Recording) RecordingList;

/* Reads a Kernel Tuner cache, T4 results or a journal, gzipped or not. Gives at least one space, each with at least one
 * row, or returns false. `*warning` is set if part of the file was passed over. */
bool recordings_load(Arena *arena, const char *path, RecordingList *recordings, const char **warning,
                     const char **error);

/* The fastest row; -1 if all failed. */
int recording_optimum(const Recording *recording);

T4Result recording_result(Arena *arena, const Recording *recording, int row);

#endif
