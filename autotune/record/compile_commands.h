/* A file's compiler flags, from the compile_commands.json that its build system wrote. */
#ifndef WHET_AUTOTUNE_RECORD_COMPILE_COMMANDS_H
#define WHET_AUTOTUNE_RECORD_COMPILE_COMMANDS_H

#include "ast/arena.h"

#include <stdbool.h>

typedef struct {
    const char *database; /* the one that lists the file; NULL if none does */
    StringList flags;     /* those that bear on the code, with paths from the working folder */
    bool has_rivals;      /* later commands build the file with other flags */
} CompileCommand;

/* `given` is a database or its folder, and must list the source. If it is NULL, the folders above the source are
 * searched, and then the working folder. Returns false on bad input. */
bool compile_command_find(Arena *arena, const char *source, const char *given, CompileCommand *command,
                          const char **error);

#endif
