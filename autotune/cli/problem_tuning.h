/* Where `whet tune` differs for a problem: a hand-written kernel with parameters, described in JSON. */
#ifndef WHET_AUTOTUNE_CLI_PROBLEM_TUNING_H
#define WHET_AUTOTUNE_CLI_PROBLEM_TUNING_H

#include "autotune/cli/results.h"
#include "autotune/cli/tune_options.h"
#include "autotune/handwritten/handwritten.h"

/* Reads the problem, finds its devices, and brings the settings in line with it. Returns NULL on bad input. */
const Handwritten *problem_prepare(Arena *arena, const CommandLine *line, TuneSettings *settings, const char **error);

/* Completes the finding's entries. Returns false if some device has no configuration that works. */
bool problem_complete(Arena *arena, const Handwritten *handwritten, Finding *finding, const char **error);

/* Lines on an entry's configuration, for people. */
const char *configuration_lines(Arena *arena, const Entry *entry);

/* A line on the trials that failed, if any did. */
void add_failed_trials(Text *text, const TuneResult *result);

#endif
