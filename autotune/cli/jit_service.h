/* The program's side of libwhet-jit. autotune/jit/protocol.h has what they say to each other. */
#ifndef WHET_AUTOTUNE_CLI_JIT_SERVICE_H
#define WHET_AUTOTUNE_CLI_JIT_SERVICE_H

#include "autotune/cli/command.h"
#include "autotune/jit/protocol.h"

/* Answers one request. `words` are those after JIT_ARGUMENT. */
Status serve_jit(Arena *arena, int count, char *const *words);

#endif
