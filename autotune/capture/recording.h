/* The user's file with a recorder in one function. */
#ifndef WHET_AUTOTUNE_CAPTURE_RECORDING_H
#define WHET_AUTOTUNE_CAPTURE_RECORDING_H

#include "ast/program.h"
#include "ast/text.h"

enum { MOST_RECORDED_CALLS = 64, LONGEST_CAPTURE_FOLDER = 3000 };

typedef struct {
    const Program *program;
    const Program *runnable; /* the same, imported with a runnable sketch */
    StringList flags;        /* with which it was imported */
    StringList extents;      /* as typed */
    const char *folder;      /* absolute */
    int calls;               /* how many distinct ones to record */
} RecordingRequest;

/* Appends the file to `text`. Returns NULL, or a message of one or more lines about bad input. */
const char *recording_write(const RecordingRequest *request, Text *text);

#endif
