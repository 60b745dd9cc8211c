/* `whet tune` on several ranks: those of mpirun, or a process for each device that --device lists. */
#ifndef WHET_AUTOTUNE_CLI_RANKS_H
#define WHET_AUTOTUNE_CLI_RANKS_H

#include "autotune/cli/command.h"
#include "autotune/cli/tune_options.h"
#include "autotune/tune/service.h"

/* What a command line comes to, once its files have been read. */
typedef struct {
    const TuneRequest *request;
    ArgumentsList sizes;
    StringList files; /* that were read, other than the operand and what that includes or names */
} Preparation;

typedef struct {
    Status (*lead)(Arena *arena, const CommandLine *line, struct Crew *crew); /* the crew is NULL if it is alone */
    bool (*prepare)(Arena *arena, const CommandLine *line, Preparation *preparation, const char **error);
} Roles;

/* ranks.c: rank 0's side. */

/* Leads, as rank 0 or alone, or else serves. */
Status take_role(Arena *arena, const CommandLine *line, Roles roles);

/* For a request with a crew: gives it a device for each model that the ranks have. */
bool find_crew_devices(Arena *arena, TuneSettings *settings, const char **error);

/* Sends the crew, if the request has one, the files and the command line, and has it prepare as rank 0 has. */
bool brief_crew(Arena *arena, const CommandLine *line, Preparation own, const char **error);

/* rank_service.c: the others' side. Returns when rank 0 has gone. */
void serve_rank_0(Arena *arena, Transport *transport, Roles roles);

#endif
