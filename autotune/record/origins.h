/* Where loaded specializers came from, as far as a record can say without a path. */
#ifndef WHET_AUTOTUNE_RECORD_ORIGINS_H
#define WHET_AUTOTUNE_RECORD_ORIGINS_H

#include "autotune/record/members.h"

typedef struct {
    const char *name;
    const char *file;   /* without its folder */
    const char *digest; /* of that file's bytes */
} PluginOrigin;

typedef LIST(PluginOrigin) PluginOriginList;

/* NULL if there is none of that name. */
const PluginOrigin *origins_find(PluginOriginList origins, const char *name);

/* The caller owns the result of the first; the second gives none for a member that is absent. */
json_t *origins_to_json(PluginOriginList origins);
PluginOriginList origins_from_json(Cursor list);

#endif
