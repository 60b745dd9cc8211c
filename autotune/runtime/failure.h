/* How the library's functions report errors, and survive a lack of memory. */
#ifndef WHET_AUTOTUNE_RUNTIME_FAILURE_H
#define WHET_AUTOTUNE_RUNTIME_FAILURE_H

#include "ast/arena.h"

#include <whet/whet.h>

/* Each fills in the error, which may be NULL, and returns its status. They allocate nothing. */
whet_status report_failure(whet_error *error, whet_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
whet_status report_no_memory(whet_error *error);

/* Work that may be cut short at any allocation in its arena, so it must hold nothing else across one. */
typedef whet_status Work(Arena *arena, void *data, whet_error *error);

whet_status attempt_in(Arena *arena, Work *work, void *data, whet_error *error);

/* In an arena that ends with it. */
whet_status attempt_alone(Work *work, void *data, whet_error *error);

#endif
