#include "autotune/runtime/failure.h"

#include <stdio.h>

typedef struct {
    Work *work;
    void *data;
    whet_error *error;
    whet_status status;
} Attempt;

whet_status report_failure(whet_error *error, whet_status status, const char *format, ...)
{
    if (!error)
        return status;
    va_list arguments;
    va_start(arguments, format);
    error->status = status;
    (void)vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return status;
}

whet_status report_no_memory(whet_error *error)
{
    report_failure(error, WHET_OUT_OF_MEMORY, "out of memory");
    return WHET_OUT_OF_MEMORY;
}

static void run(Arena *arena, void *data)
{
    Attempt *attempt = data;
    attempt->status = attempt->work(arena, attempt->data, attempt->error);
}

whet_status attempt_in(Arena *arena, Work *work, void *data, whet_error *error)
{
    Attempt attempt = {work, data, error, WHET_OK};
    return arena && arena_attempt(arena, run, &attempt) ? attempt.status : report_no_memory(error);
}

whet_status attempt_alone(Work *work, void *data, whet_error *error)
{
    Arena *arena = arena_try_new();
    whet_status status = attempt_in(arena, work, data, error);
    arena_free(arena);
    return status;
}
