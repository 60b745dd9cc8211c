/* The options of `whet tune` that an entry's other members do not hold, and that running it again needs.
 * --allow-io is not among them: a config does not give that consent. */
#ifndef WHET_AUTOTUNE_RECORD_INVOCATION_H
#define WHET_AUTOTUNE_RECORD_INVOCATION_H

#include "autotune/record/members.h"

/* Paths are from the working folder here, and from the config's folder in JSON. */
typedef struct {
    StringList sets, inputs, extents; /* each as NAME=VALUE */
    const char *capture;              /* the folder of --arguments; or NULL */
    StringList without, only;
    bool forced; /* the original was no candidate, as under --device opencl */
    long seed;
    StringList specializers; /* the names of those that were loaded */
    const char *script;      /* the text of --script, without its comments; or NULL */
} Invocation;

/* `folder` is the config's. The caller owns the result of the first; the second gives NULL for a member that is absent.
 */
json_t *invocation_to_json(Arena *arena, const Invocation *invocation, const char *folder);
const Invocation *invocation_from_json(Cursor object, const char *folder);

#endif
