/* What `whet expr` and libwhet-jit have done to a C file: it is tuned if there is a limit for that, and else takes the
 * default choices. */
#ifndef WHET_AUTOTUNE_CLI_SPECIALIZING_H
#define WHET_AUTOTUNE_CLI_SPECIALIZING_H

#include "autotune/cli/command.h"
#include "autotune/tune/tune.h"

/* Each takes a line of `whet tune`. */

/* The values of an option, by its name. */
StringList *tune_values(const CommandLine *line, const char *option);

/* Puts in what differs from `whet tune` where the line is silent: the device is the CPU, and no compile_commands.json
 * is looked for. */
void complete_tune_line(Arena *arena, CommandLine *line);

/* Puts --math exact in the place of all that says otherwise, if the file came from expressions that need it. Returns
 * whether it did. */
bool keep_roundings(Arena *arena, const char *source, CommandLine *line);

/* Adds to the config and prints the outcome, as `whet tune` does. `is_translated` vouches that the file is just what
 * translate_expressions() gave. `*defaults` is left alone unless the default choices are taken. */
Status specialize_file(Arena *arena, const CommandLine *line, bool is_translated, TuneResult *defaults);

#endif
