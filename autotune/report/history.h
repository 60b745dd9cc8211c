/* The search that led to an entry, as its config's journal tells it. */
#ifndef WHET_AUTOTUNE_REPORT_HISTORY_H
#define WHET_AUTOTUNE_REPORT_HISTORY_H

#include "autotune/record/entry.h"

typedef enum { ATTEMPT_TIMED, ATTEMPT_CUT_SHORT, ATTEMPT_FAILED } AttemptOutcome;

/* One variant, however often it was measured. */
typedef struct {
    const char *digest;
    AnswerList choices;
    AttemptOutcome outcome;       /* failed, if it ever did */
    const char *status, *message; /* as in the journal */
    double seconds;               /* the median of its times in the search; rough if it was cut short; 0 if it failed */
    bool is_winner;
} Attempt;

typedef LIST(Attempt) AttemptList;

/* Variants that failed with one status, and with messages that differ only in their numbers. */
typedef struct {
    const char *status, *message; /* the first one's */
    int count;
} FailureCause;

typedef struct {
    const char *absence;         /* why there is no history, as a sentence; or NULL */
    AttemptList attempts;        /* in the order of their first trials */
    LIST(FailureCause) failures; /* the commonest first */
} History;

typedef struct Archive Archive;

/* Reads the journal at `path`, passing over damaged lines. One that cannot be read gives no histories. */
const Archive *archive_read(Arena *arena, const char *path);

History history_of(Arena *arena, const Archive *archive, const Entry *entry);

int history_count(const History *history, AttemptOutcome outcome);

/* Indexes of attempts, or -1. The second is the first whose time is within `factor` of the fastest's. */
int history_fastest(const History *history);
int history_first_within(const History *history, double factor);

#endif
