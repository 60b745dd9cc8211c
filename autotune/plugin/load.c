/* Loading a file runs its constructors, and leaving runs its destructors. So a child tries both first. */
#include "autotune/plugin/load.h"

#include "autotune/plugin/manifest.h"
#include "autotune/record/path.h"
#include "autotune/specialize/table.h"
#include "autotune/tune/child.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <fenv.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { LOADING_SECONDS = 20 };

typedef struct {
    const char *path;
    const char *error;
} Rehearsal;

/* One that was built with -ffast-math would have whet flush denormals, and what one prints is no result of whet's. */
static void *open_plugin(const char *path)
{
    fenv_t environment;
    (void)fegetenv(&environment);
    (void)fflush(stdout);
    int results = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (results >= 0)
        dup2(STDERR_FILENO, STDOUT_FILENO);
    void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    (void)fflush(stdout);
    if (results >= 0) {
        dup2(results, STDOUT_FILENO);
        close(results);
    }
    (void)fesetenv(&environment);
    return handle;
}

static const char *why_not_opened(Arena *arena, const char *path)
{
    static const char UNDEFINED[] = "undefined symbol: ";
    const char *message = dlerror();
    if (!message)
        return "it cannot be loaded";
    if (!strncmp(message, path, strlen(path)) && !strncmp(message + strlen(path), ": ", 2))
        message += strlen(path) + 2;
    if (strncmp(message, UNDEFINED, strlen(UNDEFINED)) != 0)
        return arena_format(arena, "it cannot be loaded: %s", message);
    const char *symbol = message + strlen(UNDEFINED);
    return arena_format(arena, "it uses `%s`, which %s", symbol,
                        strncmp(symbol, "whet_", strlen("whet_")) != 0
                            ? "nothing defines; link it with the library that does"
                            : "this whet does not have; check the spelling, or build it with this whet's headers");
}

static void rehearse(Arena *arena, void *data)
{
    Rehearsal *rehearsal = data;
    void *handle = open_plugin(rehearsal->path);
    if (handle)
        dlclose(handle);
    else
        rehearsal->error = why_not_opened(arena, rehearsal->path);
}

static void carry_rehearsal(Wire *wire, void *data)
{
    wire_string(wire, &((Rehearsal *)data)->error);
}

static const char *check_names(Arena *arena, const Manifest *manifest, const Plugins *plugins)
{
    FOR_EACH (name, manifest->specializers) {
        const PluginOrigin *namesake = origins_find(plugins->origins, *name);
        if (namesake)
            return arena_format(arena, "%s has a specializer called `%s` too; rename one of them",
                                plugins->paths.items[namesake - plugins->origins.items], *name);
        bool is_pass = names_contain(pass_names(arena), *name);
        if (is_pass || names_contain(specializer_names(arena), *name))
            return arena_format(arena, "`%s` is the name of a built-in %s; give this specializer another", *name,
                                is_pass ? "pass" : "specializer");
    }
    return NULL;
}

static const char *take_contents(Arena *arena, void *handle, const char *path, const Manifest *manifest,
                                 Plugins *plugins)
{
    FOR_EACH (name, manifest->specializers) {
        const whet_specializer *specializer = dlsym(handle, arena_format(arena, SPECIALIZER_PREFIX "%s", *name));
        if (!specializer)
            return "it changed while it was being loaded";
        if (!specializer->applies || !specializer->specialize)
            return arena_format(arena, "`%s` has a null pointer for `%s`", *name,
                                specializer->applies ? "specialize" : "applies");
        if (specializer->scope != WHET_REGION && specializer->scope != WHET_NEST)
            return arena_format(arena, "the scope of `%s` is neither WHET_REGION nor WHET_NEST", *name);
        PUSH(arena, plugins->specializers, specializer);
        PUSH(arena, plugins->origins, (PluginOrigin){*name, path_name(path), manifest->digest});
        PUSH(arena, plugins->paths, path);
    }
    FOR_EACH (name, manifest->examples) {
        const char *const *texts = dlsym(handle, arena_format(arena, EXAMPLE_PREFIX "%s", *name));
        if (!texts || !texts[0] || !texts[1])
            return arena_format(arena, "the example `%s` has a null pointer for a text", *name);
        PUSH(arena, plugins->examples, (Example){*name, texts[0], texts[1]});
    }
    return NULL;
}

static const char *load_file(Arena *arena, const char *path, Plugins *plugins)
{
    Manifest manifest;
    const char *error = manifest_read(arena, path, &manifest);
    if (error)
        return error;
    FOR_EACH (origin, plugins->origins)
        if (!strcmp(origin->digest, manifest.digest))
            return NULL;
    if ((error = check_names(arena, &manifest, plugins)))
        return error;

    /* Without a slash, dlopen() would search the system's folders. */
    Rehearsal rehearsal = {.path = strchr(path, '/') ? path : arena_format(arena, "./%s", path)};
    const char *cause = NULL;
    if (child_run(arena, &(ChildTask){rehearse, carry_rehearsal, &rehearsal, LOADING_SECONDS, NULL}, &cause) !=
        CHILD_DONE)
        return arena_format(arena, "one of its constructors or destructors failed (%s)", cause);
    if (rehearsal.error)
        return rehearsal.error;
    void *handle = open_plugin(rehearsal.path);
    return handle ? take_contents(arena, handle, path, &manifest, plugins) : why_not_opened(arena, rehearsal.path);
}

const char *plugins_load(Arena *arena, StringList paths, Plugins *plugins)
{
    *plugins = (Plugins){0};
    FOR_EACH (path, paths) {
        const char *error = load_file(arena, *path, plugins);
        if (error)
            return arena_format(arena, "--specializer %s: %s", *path, error);
    }
    return NULL;
}
