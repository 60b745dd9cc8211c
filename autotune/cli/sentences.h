/* What a review has found, in plain words that the terminal and the page share. */
#ifndef WHET_AUTOTUNE_CLI_SENTENCES_H
#define WHET_AUTOTUNE_CLI_SENTENCES_H

#include "autotune/report/review.h"

/* "cannot run loop `j` in parallel" */
const char *verdict_on(Arena *arena, const EntryLoop *loop);

/* What the reader should know before trusting the times or the line numbers; each a sentence. */
StringList warnings_on(Arena *arena, const Review *review);

/* "Tuned for 2 threads and with gcc." */
const char *conditions_text(Arena *arena, const Entry *entry);

/* How the winner stands to the original in error or in energy; NULL if the entry was tuned for time, or kept it. */
const char *objective_text(Arena *arena, const Entry *entry);

/* The next two need an entry with a limit: "95%", and how that comes about. */
bool has_limit(const Entry *entry);
const char *share_text(Arena *arena, const Entry *entry);
StringList limit_details(Arena *arena, const Entry *entry);

/* "41 timed, 17 cut short, 2 failed" */
const char *outcomes_text(Arena *arena, const History *history);

/* How soon the search came near its best; NULL if it timed nothing. */
const char *progress_text(Arena *arena, const History *history);

/* "rounded worse than is allowed", for a status in a journal. */
const char *failure_text(const char *status);

/* What else goes with the pass, or why it has no time; or NULL. */
const char *remark_on(Arena *arena, const Contribution *contribution);

#endif
