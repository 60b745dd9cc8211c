/* Which of a function's entries an emitted file holds. */
#ifndef WHET_AUTOTUNE_RECORD_LINEUP_H
#define WHET_AUTOTUNE_RECORD_LINEUP_H

#include "ast/program.h"
#include "autotune/record/entry.h"

/* Which entries that need OpenCL may be taken. */
typedef enum {
    OPENCL_AS_RECORDED, /* all but those of whet 0.1, where it would have written a file without OpenCL */
    OPENCL_NEVER,
    OPENCL_WHERE_IT_WINS,
} OpenclUse;

typedef struct {
    EntryList entries;     /* the best first; may be empty */
    StringList sizes;      /* those that a call can read and that tell entries apart; every entry has them */
    const Entry *single;   /* the one to take if there can be only one: the fastest at the latest sizes; or NULL */
    const Entry *withheld; /* one that is left out only for needing OpenCL; or NULL */
    const Entry *shadowed; /* one that is left out since no call can tell its sizes from a later one's; or NULL */
} Lineup;

/* Whether the two were tuned under the same settings, whatever their code, flags, sizes and devices. */
bool entry_same_settings(const Entry *a, const Entry *b);

bool entry_is_for_cpu(const Entry *entry);

/* A device's entry does not if none of its regions could go there. */
bool entry_uses_opencl(const Entry *entry);

/* "`dot` on AMD EPYC with n=10", for a message. */
const char *entry_phrase(Arena *arena, const Entry *entry);

/* NULL if the entry has no such size. */
const Size *entry_size(const Entry *entry, const char *name);

/* `fitting` are entries that may take the function's place, under the same settings, the latest first. */
Lineup line_up(Arena *arena, const Program *program, EntryList fitting, OpenclUse use);

#endif
