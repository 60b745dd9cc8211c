/* Tunes kernels under several settings, and races the winners. */
#ifndef WHET_AUTOTUNE_REPORT_COMPARISON_H
#define WHET_AUTOTUNE_REPORT_COMPARISON_H

#include "autotune/report/rerun.h"

typedef struct {
    const char *name;
    const char *options; /* as they were typed */
} Setting;

typedef struct {
    const char *name;
    Amendments amendments; /* its --cc and --allow-io, which an entry does not hold in full */
    StringList *words;     /* for each setting, what follows `whet tune`, but for -o and --seed */
} Kernel;

/* What one setting made of a kernel. */
typedef struct {
    const char *problem; /* why it has no samples; or NULL */
    const Entry *entry;  /* the fastest that it recorded; NULL if tuning failed */
    int trials, failed_trials;
    double tuning_seconds;
    Series series;
    Ratio speedup;  /* over the original */
    Ratio relative; /* over the first setting's winner */
} Entrant;

/* One kernel with one seed. */
typedef struct {
    int kernel;
    long seed;
    Entrant *entrants; /* one a setting */
    Series original;
    StringList notes;
} Heat;

typedef struct {
    LIST(Setting) settings;
    LIST(Kernel) kernels;
    long seeds;
    LIST(Heat) heats; /* those that have been run */
} Comparison;

/* Adds a heat, whatever fails in it. Each tuning is a `whet tune` of its own, into a config of its own, and `announce`
 * is told of it first. Returns false, and adds nothing, if it is interrupted. */
bool comparison_run_heat(Arena *arena, Comparison *comparison, int kernel, long seed, Interrupt interrupt,
                         void (*announce)(const Kernel *kernel, long seed, const Setting *setting));

/* Whether every setting has samples. */
bool heat_is_complete(const Comparison *comparison, const Heat *heat);

/* comparison_table.c: speed-ups by kernel and setting, and their geometric means. */
const char *comparison_table(Arena *arena, const Comparison *comparison);

/* comparison_csv.c: a row for each sample, or for each failure. */
const char *comparison_csv(Arena *arena, const Comparison *comparison);

#endif
