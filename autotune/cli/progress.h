/* Shows a run as it goes: a bar on a terminal, and plain lines anywhere else. */
#ifndef WHET_AUTOTUNE_CLI_PROGRESS_H
#define WHET_AUTOTUNE_CLI_PROGRESS_H

#include "autotune/tune/tune.h"

typedef struct {
    Arena *arena;
    double budget; /* as in the request */
    int evaluations;
    bool terminal;
    bool drawn;        /* the bar is on the screen */
    const char *stage; /* with its device */
    double last_line;  /* when the last plain line was written, in seconds spent */
    bool told_original;
} Progress;

/* It writes to stderr. */
Progress progress_start(Arena *arena, const TuneRequest *request);
void progress_show(Progress *progress, const TuneEvent *event);

/* Takes the bar off the screen. */
void progress_clear(Progress *progress);

/* "1.23 ms" */
const char *duration_text(Arena *arena, double seconds);

/* "1.23 mJ" */
const char *energy_text(Arena *arena, double joules);

#endif
