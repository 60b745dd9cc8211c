/* Writes trials in T4, the format for results that autotuners share. */
#ifndef WHET_AUTOTUNE_RECORD_T4_H
#define WHET_AUTOTUNE_RECORD_T4_H

#include "autotune/record/json.h"

typedef struct {
    const char *configuration; /* the text of a JSON object: each parameter with its value */
    const char *invalidity;    /* "correct", "compile", "runtime", "timeout", "correctness" or "constraints" */
    double milliseconds;       /* of one call, if it is correct */
    const char *device;        /* or NULL */
} T4Result;

typedef LIST(T4Result) T4ResultList;

/* One of whet's own trials. `status` is as the journal spells it. */
T4Result t4_from_trial(Arena *arena, const char *device, AnswerList choices, const char *status, double seconds);

/* What T4 calls a status of the journal. */
const char *t4_invalidity(const char *status);

/* Replaces the file with the results, in their order; gzipped if its name ends in ".gz". */
bool t4_write(Arena *arena, const char *path, T4ResultList results, const char **error);

#endif
