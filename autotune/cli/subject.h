/* A function with its arguments and devices, for the commands that look at its variants and tune nothing. */
#ifndef WHET_AUTOTUNE_CLI_SUBJECT_H
#define WHET_AUTOTUNE_CLI_SUBJECT_H

#include "autotune/cli/tune_options.h"

/* What the line gives for the option of that name; nothing if its command has none. */
StringList values_named(const CommandLine *line, const char *name);

/* The line as `whet tune` would have read it: it keeps the options that have the name of one of that command's. */
CommandLine as_tune_line(Arena *arena, const CommandLine *line);

/* Reads those options, and imports the function. The request then has `arguments`, `devices` and `generate`. Without
 * --device, the device is the CPU. Returns false on bad input. */
bool subject_read(Arena *arena, const CommandLine *line, TuneSettings *settings, const char **error);

#endif
