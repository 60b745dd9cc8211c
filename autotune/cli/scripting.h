/* --script, for the commands that take a script and for the one that writes it. */
#ifndef WHET_AUTOTUNE_CLI_SCRIPTING_H
#define WHET_AUTOTUNE_CLI_SCRIPTING_H

#include "autotune/cli/command.h"
#include "autotune/cli/tune_options.h"

/* Each of these three returns what is wrong, or NULL. */

const char *read_script(Arena *arena, const char *path, TuneRequest *request);

/* Keeps the devices that the script, if there is one, has steps for. */
const char *keep_scripted_devices(Arena *arena, TuneSettings *settings);

/* Has the devices take the steps with these arguments, and gives the script defaults that are legal. A script that
 * names no device keeps the devices that can take it. With --dump, it writes the steps that came before a refusal. */
const char *check_script(Arena *arena, TuneSettings *settings, const Arguments *arguments);

/* script_listing.c: `whet explain --script`. `sets` picks among the entries' sizes. */
Status print_script(Arena *arena, EntryList entries, StringList sets);

#endif
