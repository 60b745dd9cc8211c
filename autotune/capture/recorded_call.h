/* Reads the folder of one recorded call. The functions return NULL, or a message that names the file at fault. */
#ifndef WHET_AUTOTUNE_CAPTURE_RECORDED_CALL_H
#define WHET_AUTOTUNE_CAPTURE_RECORDED_CALL_H

#include "autotune/measure/arguments.h"

/* An entry of call.json. Its strings are NULL where it has none. */
typedef struct {
    const char *name, *kind, *file, *lengths, *inside;
    size_t element_bytes, elements, offset;
    bool null;
} RecordedValue;

typedef struct {
    const char *folder, *function, *hash;
    StringList flags;
    LIST(RecordedValue) values;
    double bytes; /* of all its arrays */
} RecordedCall;

/* Reads call.json alone. */
const char *recorded_call_read(Arena *arena, const char *folder, RecordedCall *call);

/* Reads the numbers, and checks that they fit the program's parameters. */
const char *recorded_call_values(Arena *arena, const RecordedCall *call, const Program *program, SuppliedList *values);

#endif
