/* What a run leaves behind: entries for the config, a summary, and the files of --dump. */
#ifndef WHET_AUTOTUNE_CLI_RESULTS_H
#define WHET_AUTOTUNE_CLI_RESULTS_H

#include "autotune/record/entry.h"
#include "autotune/tune/tune.h"

/* entries.c: one for each device's result, in the same order. */
EntryList entries_of(Arena *arena, const TuneRequest *request, const TuneResult *result, const Loading *loading);

/* What was found at one set of sizes. */
typedef struct {
    const Arguments *arguments;
    TuneResult result;
    EntryList entries;
    int outdone;    /* how many of them gave way to faster ones in the config */
    bool *is_saved; /* for each: it was written, and did not just confirm what the config had */
} Finding;

typedef LIST(Finding) FindingList;

/* saving.c */

/* The config's entries; none if it is absent or cannot be read. */
EntryList entries_in(Arena *arena, const char *config);

/* Adds the entries to the config, but for those that it holds already. With none to add, the file is not touched. */
bool save_finding(Arena *arena, const char *config, Finding *finding, const char **error);

/* Writes all their trials as T4. */
bool export_trials(Arena *arena, const char *path, FindingList findings, const char **error);

/* summary.c. Each needs at least one device's result, and the entries made of them. */

/* The one that `whet emit` would take. */
const DeviceResult *fastest_result(EntryList entries, const TuneResult *result);

/* "n=1000, m=64" */
const char *sizes_text(Arena *arena, const Arguments *arguments);

const char *summary_text(Arena *arena, const Finding *finding);
const char *summary_closing(Arena *arena, FindingList findings, const char *config);
const char *summary_json(Arena *arena, FindingList findings, bool interrupted, const char *config);

/* dump.c */

/* Whether the folder can be written to, or made. It changes nothing. */
bool dump_can_write(Arena *arena, const char *folder, const char **error);

/* Writes NN-PASS.c and NN-PASS.dot for each step, in the place of an earlier dump's. */
bool dump_write(Arena *arena, const char *folder, StepList steps, const char **error);

/* In brief: the remarks on the whole function, and each loop that cannot run in parallel. */
RemarkList what_is_left_alone(Arena *arena, const DeviceResult *result);

#endif
