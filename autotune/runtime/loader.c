/* Reads a config with the tuner's own reader, so that both accept the same files and name a fault alike. */
#include "autotune/runtime/loader.h"

#include "autotune/record/config.h"
#include "autotune/record/path.h"
#include "autotune/runtime/careful_json.h"
#include "autotune/runtime/failure.h"
#include "autotune/runtime/image.h"
#include "autotune/runtime/roster.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct {
    whet_config *config;
    const char *path; /* or else: */
    const char *json, *bundle;
    size_t bytes;
    json_t *root;
} Request;

const char *bundle_beside(Arena *arena, const char *config)
{
    size_t length = strlen(config), ending = strlen(".json");
    if (length > ending && !strcmp(config + length - ending, ".json"))
        length -= ending;
    return arena_format(arena, "%.*s.bundle", (int)length, config);
}

static whet_status parse(Arena *arena, Request *request, const char *folder, whet_error *error)
{
    whet_config *config = request->config;
    Text contents = {.arena = arena};
    text_add_raw(&contents, request->json, request->bytes);

    json_error_t fault;
    request->root = careful_json(arena, &contents, &fault);
    if (!request->root)
        return report_failure(error, WHET_BAD_CONFIG, "%s:%d:%d: not a whet config: %s", config->name, fault.line,
                              fault.column, fault.text);

    const char *problem = NULL;
    if (!config_entries(arena, config->name, folder, request->root, &config->entries, &problem))
        return report_failure(error, WHET_BAD_CONFIG, "%s", problem);
    config->functions = function_names(arena, config->entries);
    config->working = path_resolved(arena, ".");
    config->bundle = request->bundle ? path_resolved(arena, request->bundle) : NULL;
    return WHET_OK;
}

static whet_status load(Arena *arena, void *data, whet_error *error)
{
    Request *request = data;
    const char *path = request->path;
    if (!path) {
        request->config->name = "the config";
        return parse(arena, request, ".", error);
    }
    struct stat status;
    bool is_bundle = !stat(path, &status) && S_ISDIR(status.st_mode);
    request->bundle = is_bundle ? path : bundle_beside(arena, path);
    path = is_bundle ? path_joined(arena, path, BUNDLED_CONFIG) : arena_format(arena, "%s", path);
    request->config->name = path;

    Image image;
    if (!image_read(arena, open(path, O_RDONLY | O_CLOEXEC), &image))
        return report_failure(error, WHET_BAD_CONFIG, "%s: cannot read: %s", path, strerror(errno));
    request->json = image.bytes;
    request->bytes = image.length;
    return parse(arena, request, config_folder(arena, path), error);
}

static whet_config *config_new(Request request, whet_error *error)
{
    if (!request.path && !request.json) {
        report_failure(error, WHET_BAD_ARGUMENT, "the config is NULL");
        return NULL;
    }
    whet_config *config = request.config = calloc(1, sizeof *config);
    if (!config) {
        report_no_memory(error);
        return NULL;
    }
    config->references = 1;
    config->arena = arena_try_new();
    whet_status status = attempt_in(config->arena, load, &request, error);
    json_decref(request.root);
    if (status == WHET_OK)
        return config;
    whet_config_free(config);
    return NULL;
}

whet_config *whet_config_load(const char *path, whet_error *error)
{
    return config_new((Request){.path = path}, error);
}

whet_config *whet_config_parse(const char *json, size_t bytes, const char *bundle, whet_error *error)
{
    return config_new((Request){.json = json, .bytes = bytes, .bundle = bundle}, error);
}

const char *whet_config_function(const whet_config *config, size_t index)
{
    return config && index < (size_t)config->functions.count ? config->functions.items[index] : NULL;
}

whet_config *config_retain(whet_config *config)
{
    config->references++;
    return config;
}

void whet_config_free(whet_config *config)
{
    if (!config || --config->references > 0)
        return;
    arena_free(config->arena);
    free(config);
}
