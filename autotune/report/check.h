/* Whether an entry is stale, still right, and still faster than the original. */
#ifndef WHET_AUTOTUNE_REPORT_CHECK_H
#define WHET_AUTOTUNE_REPORT_CHECK_H

#include "autotune/report/rerun.h"

/* Each depth does what those before it do. */
typedef enum { DEPTH_STALENESS, DEPTH_ANSWERS, DEPTH_SPEED } CheckDepth;

/* The graver come later. */
typedef enum {
    FINDING_FINE,
    FINDING_ABSENT, /* its source is as it was, and its device is not here */
    FINDING_STALE,
    FINDING_SLOW,
    FINDING_WRONG,
    FINDING_FAILED,    /* whet or the machine could not make the check */
    FINDING_BAD_INPUT, /* something that the check needs is missing */
} CheckFinding;

typedef struct {
    const char *cause; /* "source", "header", "compiler" or "driver" */
    const char *message;
} Staleness;

typedef struct {
    CheckFinding finding;
    const char *message; /* with any finding but fine and stale; or NULL */
    LIST(Staleness) stale;
    int checks;                       /* of its answers, that it passed */
    double seconds, original_seconds; /* 0 unless it was timed */
    Ratio ratio;
    StringList notes;
} EntryCheck;

/* The source is read and built with `flags`. `all` are the config's entries. One for another CPU is not run if one of
 * them serves this CPU in its place. */
EntryCheck check_entry(Arena *arena, Machine *machine, const Entry *recorded, StringList flags, EntryList all,
                       CheckDepth depth);

/* How this timing shows, beyond its noise, that the entry has lost its gain; or NULL. `as_tuned` says that it was taken
 * on the entry's own model, threads and sizes, with nothing else running. */
const char *loss_of_speed(const Entry *entry, Ratio ratio, bool as_tuned);

#endif
