/* What the reader of each format gives, and how that becomes a recording. Private to this folder. */
#ifndef WHET_AUTOTUNE_REPLAY_READING_H
#define WHET_AUTOTUNE_REPLAY_READING_H

#include "autotune/replay/recording.h"

/* One measurement. A configuration may have several. */
typedef struct {
    json_t *configuration; /* borrowed */
    const char *invalidity;
    double milliseconds;
    bool is_rough;
    double cost; /* the seconds that it took to build, check and time; 0 if the file does not say */
} Observation;

/* The measurements of one space. */
typedef struct {
    const char *key; /* equal for measurements that can be compared */
    const char *label, *device;
    StringList names; /* of the parameters; if empty, all the members of its configurations */
    LIST(Observation) observations;
} Sheet;

typedef struct {
    Arena *arena;
    LIST(Sheet *) sheets;
    json_t *kept; /* a list that holds what the observations borrow */
    const char *warning;
} Reading;

/* These return what is wrong with the file, or NULL. */
const char *read_tuner_cache(Reading *reading, json_t *root);
const char *read_t4_results(Reading *reading, json_t *root);
const char *read_journal_lines(Reading *reading, const Text *contents);

/* The sheet with the same key, which is a copy of this one if there was none. */
Sheet *reading_sheet(Reading *reading, Sheet sheet);

/* Fills in a time that other tuners wrote, where a string, null or 1e20 stands for a failure. Returns false if it is
 * neither a failure nor above 0. */
bool observe_time(Observation *observation, const json_t *time, double unit_milliseconds);

/* The result borrows nothing from the sheet. */
Recording recording_from(Arena *arena, const Sheet *sheet);

#endif
