/* The trials of every run on a config, one JSON object a line, only ever appended to.
 *
 * A trial is known by its device and the digest of its text. So a run resumes by searching again from the start, and
 * taking each result from here for as long as there is one: nothing depends on the search's state, or on its version.
 */
#ifndef WHET_AUTOTUNE_RECORD_JOURNAL_H
#define WHET_AUTOTUNE_RECORD_JOURNAL_H

#include "autotune/record/json.h"

#include <stdbool.h>

enum { JOURNAL_FORMAT = 1 };

typedef struct Journal Journal;

typedef struct {
    const char *device, *digest;
    AnswerList choices; /* for people and tools: it is not read back */
    const char *status, *message;
    double seconds; /* of one call; 0 where it has no time */
    double cost;    /* the seconds that the trial took from the budget */
} JournalTrial;

/* "CONFIG.journal" */
const char *journal_path(Arena *arena, const char *config);

/* Starts or resumes the run that `description` describes, and takes that reference. Runs with equal descriptions are
 * the same run. Returns NULL if the file cannot be read and appended to. */
Journal *journal_open(Arena *arena, const char *path, json_t *description, const char **error);

/* How many trials of the interrupted run are still to be recalled. */
int journal_pending(const Journal *journal);

/* Gives each trial of the interrupted run once, in order; NULL when there is no more for this text. */
const JournalTrial *journal_recall(Journal *journal, const char *device, const char *digest);

/* `event` is "trial" in the search, which journal_recall() can give back, and "race" or "check" for a finalist. */
void journal_add(Journal *journal, const char *event, const JournalTrial *trial);

/* With `finished`, the same command starts afresh next time. Returns the first failure to write, or NULL. */
const char *journal_close(Journal *journal, bool finished);

#endif
