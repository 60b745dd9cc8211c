/* `whet space` on a problem file. */
#ifndef WHET_AUTOTUNE_CLI_PROBLEM_SPACE_H
#define WHET_AUTOTUNE_CLI_PROBLEM_SPACE_H

#include "autotune/cli/command.h"

Status show_problem_space(Arena *arena, const CommandLine *line);

#endif
