/* Runs code that may crash or hang in a forked child, and brings its result back. */
#ifndef WHET_AUTOTUNE_TUNE_CHILD_H
#define WHET_AUTOTUNE_TUNE_CHILD_H

#include "ast/text.h"
#include "autotune/measure/process.h"

/* Carries values from the child. The same calls write them there and read them here, so they cannot fall out of step.
 */
typedef struct {
    Text bytes;
    bool reading;
    size_t position;
    bool overrun; /* a read went past the end, and gave zeros */
} Wire;

void wire_bytes(Wire *wire, void *bytes, size_t length);
void wire_string(Wire *wire, const char **string); /* which may be NULL */

#define WIRE_VALUE(wire, value) wire_bytes(wire, &(value), sizeof(value))

/* Carries the items' bytes. Any pointers in them are the caller's to carry next. */
#define WIRE_LIST(wire, list)                                                                                          \
    do {                                                                                                               \
        int wired_count = (list).count;                                                                                \
        WIRE_VALUE(wire, wired_count);                                                                                 \
        if ((wire)->reading)                                                                                           \
            (list) = (__typeof__(list)){0};                                                                            \
        for (int wired = 0; wired < wired_count && !(wire)->overrun; wired++) {                                        \
            if ((wire)->reading)                                                                                       \
                PUSH((wire)->bytes.arena, list, (__typeof__(*(list).items)){0});                                       \
            WIRE_VALUE(wire, (list).items[wired]);                                                                     \
        }                                                                                                              \
    } while (0)

typedef struct {
    void (*work)(Arena *arena, void *data); /* in the child */
    void (*carry)(Wire *wire, void *data);  /* there, and then here */
    void *data;
    double seconds;
    Interrupt interrupt;
} ChildTask;

typedef enum { CHILD_DONE, CHILD_CRASHED, CHILD_HUNG, CHILD_INTERRUPTED } ChildEnding;

/* The arena owns what is carried. Unless it is done, `*cause` says how it ended: "Segmentation fault". */
ChildEnding child_run(Arena *arena, const ChildTask *task, const char **cause);

/* Neither waits, nor brings anything back. Returns -1 if it cannot start; otherwise process_kill must follow. */
pid_t child_start(void (*work)(Arena *arena, void *data), void *data);

#endif
