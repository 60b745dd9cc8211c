/* The end of `whet tune`. */
#ifndef WHET_AUTOTUNE_CLI_CONCLUSION_H
#define WHET_AUTOTUNE_CLI_CONCLUSION_H

#include "autotune/cli/command.h"
#include "autotune/cli/results.h"
#include "autotune/cli/tune_options.h"

/* Prints the summary or the error, and writes the files of --dump and --export. `last` is the result for the last sizes
 * that were begun, which are those of `settings`. */
Status conclude(Arena *arena, const TuneSettings *settings, FindingList findings, const TuneResult *last);

#endif
