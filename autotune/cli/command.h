/* The commands of `whet`. A new one is one file, and one line in the table in main.c. */
#ifndef WHET_AUTOTUNE_CLI_COMMAND_H
#define WHET_AUTOTUNE_CLI_COMMAND_H

#include "autotune/cli/options.h"
#include "autotune/record/version.h"

typedef enum {
    STATUS_DONE = 0,
    STATUS_FAILED = 1,        /* the work could not be done */
    STATUS_BAD_INPUT = 2,     /* or wrong usage */
    STATUS_INTERRUPTED = 130, /* as shells report Ctrl-C */
} Status;

typedef struct {
    const char *name, *summary;
    Grammar grammar;
    Status (*run)(Arena *arena, const CommandLine *line);
} Command;

extern const Command tune_command, emit_command, build_command, merge_command, capture_command, explain_command,
    check_command, compare_command, replay_command, devices_command, expr_command, specializers_command, verify_command,
    schedules_command, space_command;

/* Writes a message to stderr, after "whet: " unless it starts with a place in a file. */
void complain(const char *message);

/* Complains, and returns `status`. */
Status fail(Status status, const char *message);

#endif
