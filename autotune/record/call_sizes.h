/* The sizes of a call that a dispatcher can read before the function's own code has run. */
#ifndef WHET_AUTOTUNE_RECORD_CALL_SIZES_H
#define WHET_AUTOTUNE_RECORD_CALL_SIZES_H

#include "ast/program.h"

/* Whether the name of a size is, at the top of the function's body, C for its value that is safe in every call. */
bool is_readable_on_entry(Arena *arena, const Program *program, const char *size);

#endif
