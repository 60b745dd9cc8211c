#include "autotune/cli/plugins.h"

#include "autotune/cli/command.h"
#include "autotune/plugin/load.h"

static void tell(void *user, bool is_warning, const char *message)
{
    complain(is_warning ? arena_format(user, "warning: %s", message) : message);
}

const char *load_specializers(Arena *arena, StringList paths, TuneRequest *request)
{
    Plugins plugins;
    const char *error = plugins_load(arena, paths, &plugins);
    request->loaded = plugins.specializers;
    request->origins = plugins.origins;
    if (request->loaded.count)
        request->supervision = supervision_new(arena, (Listener){tell, arena});
    return error;
}
