/* The compiler flags of a command that reads a C file. */
#ifndef WHET_AUTOTUNE_CLI_FLAGS_H
#define WHET_AUTOTUNE_CLI_FLAGS_H

#include "autotune/cli/options.h"

#define COMPILE_COMMANDS_OPTION                                                                                        \
    {"--compile-commands", "PATH", "take flags from this compile_commands.json, or the one in this folder", false}

/* Those of the operand's entry in the database that `given` names, and then those after `--`. With neither, a database
 * is searched for. Tells the user what it took from one. Returns false on bad input. */
bool compiler_flags(Arena *arena, const CommandLine *line, const char *given, StringList *flags, const char **error);

#endif
