/* What a run leaves behind: entries for the config, a summary, and the files of --dump. */
#ifndef WHET_AUTOTUNE_CLI_RESULTS_H
#define WHET_AUTOTUNE_CLI_RESULTS_H

#include "autotune/record/entry.h"
#include "autotune/tune/tune.h"

/* entries.c: one for each device's result, in the same order. */
EntryList entries_of(Arena *arena, const TuneRequest *request, const TuneResult *result, const Loading *loading);

/* summary.c. Each needs at least one device's result, and the entries made of them. */

/* The one that `whet emit` would take. */
const DeviceResult *fastest_result(EntryList entries, const TuneResult *result);
const char *summary_text(Arena *arena, const Arguments *arguments, EntryList entries, const TuneResult *result,
                         const char *config);
const char *summary_json(Arena *arena, EntryList entries, const TuneResult *result, const char *config);

/* dump.c */

/* Whether the folder can be written to, or made. It changes nothing. */
bool dump_can_write(Arena *arena, const char *folder, const char **error);

/* Writes NN-PASS.c and NN-PASS.dot for each step, in the place of an earlier dump's. */
bool dump_write(Arena *arena, const char *folder, StepList steps, const char **error);

/* In brief: the remarks on the whole function, and each loop that cannot run in parallel. */
RemarkList what_is_left_alone(Arena *arena, const DeviceResult *result);

#endif
