/* What `whet emit` writes for a hand-written kernel: its winning configuration, as macros. */
#ifndef WHET_AUTOTUNE_RECORD_HEADER_H
#define WHET_AUTOTUNE_RECORD_HEADER_H

#include "autotune/record/emit.h"

/* `entries` are those of one problem, the latest first. Returns false on bad input. */
bool emit_header(Arena *arena, EntryList entries, EmitRequest request, Emitted *emitted, const char **error);

#endif
