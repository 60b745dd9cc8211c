#include "autotune/record/origins.h"

#include <string.h>

const PluginOrigin *origins_find(PluginOriginList origins, const char *name)
{
    FOR_EACH (origin, origins)
        if (!strcmp(origin->name, name))
            return origin;
    return NULL;
}

json_t *origins_to_json(PluginOriginList origins)
{
    json_t *list = json_array();
    FOR_EACH (origin, origins) {
        json_t *item = add_object(list, NULL);
        set_text(item, "name", origin->name);
        set_text(item, "file", origin->file);
        set_text(item, "digest", origin->digest);
    }
    return list;
}

PluginOriginList origins_from_json(Cursor list)
{
    PluginOriginList origins = {0};
    for (size_t index = 0; list.value && index < cursor_length(list); index++) {
        Cursor item = cursor_element(list, index);
        PluginOrigin origin = {.name = read_text(cursor_member(item, "name"))};
        origin.file = read_text(cursor_member(item, "file"));
        origin.digest = read_text(cursor_member(item, "digest"));
        PUSH(list.arena, origins, origin);
    }
    return origins;
}
