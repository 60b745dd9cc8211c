/* Joins configs, as from several machines. docs/command-line.md has the rules. */
#ifndef WHET_AUTOTUNE_RECORD_MERGE_H
#define WHET_AUTOTUNE_RECORD_MERGE_H

#include "ast/arena.h"

typedef struct {
    StringList inputs;
    const char *output; /* what it holds already is merged too, whether or not it is among the inputs */
    bool keep_paths;    /* the inputs' paths start at the output's folder, and not at their own */
} MergeRequest;

typedef struct {
    int total, added, replaced; /* entries: in the output now, new to it, and in the place of one that it had */
    StringList remarks;         /* what gave way to what, and what is stale */
    bool bad_input;             /* of a failure: it lay in a config, and not in writing */
} Merged;

/* Safe against other writers. After a failure the output is as it was. */
bool merge_configs(Arena *arena, const MergeRequest *request, Merged *merged, const char **error);

#endif
