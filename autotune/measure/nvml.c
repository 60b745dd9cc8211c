/* NVIDIA's management library comes with its driver, so it is loaded only when it is needed. Its functions return 0
 * when they succeed. It numbers the cards in its own way, so all those of one model are counted together. */
#include "autotune/measure/counter.h"

#include <dlfcn.h>
#include <string.h>

enum { NAME_BYTES = 96 };

struct Nvml {
    int (*start)(void);
    int (*stop)(void);
    const char *(*explain)(int status);
    int (*count)(unsigned *count);
    int (*card)(unsigned index, void **card);
    int (*name)(void *card, char *name, unsigned bytes);
    int (*energy)(void *card, unsigned long long *millijoules);
};

typedef struct {
    const Nvml *nvml;
    void *handle;
} Card;

static bool find_function(void *library, const char *name, void *function)
{
    void *found = dlsym(library, name);
    memcpy(function, (void *)&found, sizeof found);
    return found != NULL;
}

Nvml *nvml_open(Arena *arena, const char **problem)
{
    Nvml *nvml = NEW(arena, Nvml);
    void *library = dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library || !find_function(library, "nvmlInit_v2", (void *)&nvml->start) ||
        !find_function(library, "nvmlShutdown", (void *)&nvml->stop) ||
        !find_function(library, "nvmlErrorString", (void *)&nvml->explain) ||
        !find_function(library, "nvmlDeviceGetCount_v2", (void *)&nvml->count) ||
        !find_function(library, "nvmlDeviceGetHandleByIndex_v2", (void *)&nvml->card) ||
        !find_function(library, "nvmlDeviceGetName", (void *)&nvml->name) ||
        !find_function(library, "nvmlDeviceGetTotalEnergyConsumption", (void *)&nvml->energy)) {
        *problem = arena_format(arena, "whet reads only NVIDIA's, and cannot load NVML: %s", dlerror());
        return NULL;
    }
    int status = nvml->start();
    if (status != 0)
        *problem = arena_format(arena, "NVML does not start: %s", nvml->explain(status));
    return status == 0 ? nvml : NULL;
}

void nvml_close(Nvml *nvml)
{
    if (nvml)
        nvml->stop();
}

static double read_card(const void *source)
{
    const Card *card = source;
    unsigned long long millijoules = 0;
    return card->nvml->energy(card->handle, &millijoules) == 0 ? (double)millijoules / 1e3 : -1;
}

const char *nvml_find(Arena *arena, const Nvml *nvml, const char *model, CounterList *counters)
{
    int before = counters->count;
    unsigned count = 0;
    for (unsigned index = 0; nvml->count(&count) == 0 && index < count; index++) {
        Card card = {.nvml = nvml};
        char name[NAME_BYTES + 1] = {0};
        if (nvml->card(index, &card.handle) != 0 || nvml->name(card.handle, name, NAME_BYTES) != 0 ||
            strcmp(name, model) != 0)
            continue;
        int status = nvml->energy(card.handle, &(unsigned long long){0});
        if (status != 0)
            return arena_format(arena, "NVML says: %s", nvml->explain(status));
        PUSH(arena, *counters, (Counter){read_card, arena_copy(arena, &card, sizeof card), 0});
    }
    return counters->count > before ? NULL : "NVML lists no card of that name";
}
