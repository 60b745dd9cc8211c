/* Describes the processor that whet runs on. */
#include "backends/device.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *model_name(Arena *arena)
{
    const char *name = "unknown processor";
    FILE *file = fopen("/proc/cpuinfo", "re");
    char line[256];
    while (file && fgets(line, sizeof line, file))
        if (strncmp(line, "model name", strlen("model name")) == 0 && strstr(line, ": ")) {
            const char *value = strstr(line, ": ") + 2;
            name = arena_string(arena, value, strcspn(value, "\n"));
            break;
        }
    if (file)
        (void)fclose(file);
    return name;
}

static int thread_count(void)
{
    const char *setting = getenv("OMP_NUM_THREADS");
    long asked = setting ? strtol(setting, NULL, 10) : 0;
    if (asked > 0 && asked <= CPU_SETSIZE)
        return (int)asked;
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

Device cpu_device(Arena *arena)
{
    static const int CACHES[] = {_SC_LEVEL1_DCACHE_SIZE, _SC_LEVEL2_CACHE_SIZE, _SC_LEVEL3_CACHE_SIZE};
    Device device = {.kind = DEVICE_CPU,
                     .name = model_name(arena),
                     .driver = "",
                     .cores = thread_count(),
                     .vector_bytes = 16,
                     .instructions = "",
                     .doubles = true,
                     .exact_floats = true};
    for (int level = 0; level < COUNT_OF(CACHES); level++) {
        long bytes = sysconf(CACHES[level]);
        device.cache_bytes[level] = bytes > 0 ? bytes : 0;
    }
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
        bool wide = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
                    __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw");
        device.instructions = wide ? "avx2,fma,avx512f,avx512vl,avx512dq,avx512bw" : "avx2,fma";
        device.vector_bytes = wide ? 64 : 32;
    }
#endif
    return device;
}
