/* The trials of every run on a config, one JSON object a line, only ever appended to.
 *
 * A trial is known by its device and the digest of its text. So a run resumes by generating each variant again from its
 * choices, and taking its result from here: nothing depends on the search's state, or on its version. */
#ifndef WHET_AUTOTUNE_RECORD_JOURNAL_H
#define WHET_AUTOTUNE_RECORD_JOURNAL_H

#include "autotune/record/json.h"

#include <stdbool.h>

enum { JOURNAL_FORMAT = 1 };

typedef struct Journal Journal;

typedef struct {
    const char *device, *digest;
    AnswerList choices;
    const char *status, *message;
    double seconds;       /* of one call; 0 where it has no time */
    double cost;          /* the seconds that the trial took from the budget */
    double error, joules; /* as in a Trial */
} JournalTrial;

typedef LIST(const JournalTrial *) JournalTrialList;

/* An interrupted run of the same function on the same arguments, which something else keeps from being resumed. */
typedef struct {
    StringList changed; /* the members in which the descriptions differ */
    JournalTrialList trials;
} Forerunner;

/* "CONFIG.journal" */
const char *journal_path(Arena *arena, const char *config);

/* Starts or resumes the run that `description` describes, and takes that reference. Runs with equal descriptions are
 * the same run. Returns NULL if the file cannot be read and appended to. */
Journal *journal_open(Arena *arena, const char *path, json_t *description, const char **error);

/* How many trials of the interrupted run are still to be recalled. */
int journal_pending(const Journal *journal);

/* How often this run has been finished before. */
int journal_finished_runs(const Journal *journal);

/* The latest; it has no trials if there is none. */
Forerunner journal_forerunner(const Journal *journal);

/* Gives up the interrupted run, for good, and forgets all that came before. */
void journal_start_afresh(Journal *journal);

/* The first trial on this device that is still to be recalled; or NULL. */
const JournalTrial *journal_upcoming(const Journal *journal, const char *device);

/* Makes sure that it is not upcoming again. */
void journal_pass_over(Journal *journal, const JournalTrial *trial);

/* Gives each trial of the interrupted run once, in order; NULL when there is no more for this text. */
const JournalTrial *journal_recall(Journal *journal, const char *device, const char *digest);

/* `event` is "trial" in the search, which journal_recall() can give back, and "race" or "check" for a finalist. */
void journal_add(Journal *journal, const char *event, const JournalTrial *trial);

/* With `finished`, there is nothing to resume next time. Returns the first failure to write, or NULL. */
const char *journal_close(Journal *journal, bool finished);

#endif
