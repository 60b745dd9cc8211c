/* Two hardware threads of one core slow each other down, so they count as one. */
#include "autotune/cluster/whereabouts.h"

#include "autotune/record/file.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static size_t core_of(Arena *arena, size_t processor)
{
    Text siblings = {.arena = arena};
    const char *path = arena_format(arena, "/sys/devices/system/cpu/cpu%zu/topology/thread_siblings_list", processor);
    return file_read(path, &siblings) && siblings.length ? strtoul(text_string(&siblings), NULL, 10) : processor;
}

/* All of them, if the kernel does not say. */
static cpu_set_t allowed_processors(void)
{
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        memset(&allowed, UCHAR_MAX, sizeof allowed);
    return allowed;
}

Whereabouts whereabouts_here(Arena *arena)
{
    char *host = arena_allocate(arena, HOST_NAME_MAX + 1);
    gethostname(host, HOST_NAME_MAX);
    Text boot = {.arena = arena};
    cpu_set_t allowed = allowed_processors();
    Whereabouts here = {host, file_read("/proc/sys/kernel/random/boot_id", &boot) ? text_string(&boot) : host,
                        .processors = CPU_COUNT(&allowed)};
    for (size_t processor = 0; processor < CPU_SETSIZE; processor++)
        if (CPU_ISSET(processor, &allowed))
            CPU_SET(core_of(arena, processor), &here.cores);
    return here;
}

bool same_machine(const Whereabouts *a, const Whereabouts *b)
{
    return !strcmp(a->machine, b->machine);
}

bool share_cores(const Whereabouts *a, const Whereabouts *b)
{
    cpu_set_t both;
    CPU_AND(&both, &a->cores, &b->cores);
    return same_machine(a, b) && CPU_COUNT(&both) > 0;
}

void keep_share_of_cores(Arena *arena, int part, int parts)
{
    cpu_set_t cores = whereabouts_here(arena).cores, kept = allowed_processors();
    int count = CPU_COUNT(&cores), seen = 0;
    if (count < parts)
        return;
    for (size_t core = 0; core < CPU_SETSIZE; core++)
        if (CPU_ISSET(core, &cores) && seen++ * parts / count != part)
            CPU_CLR(core, &cores);
    for (size_t processor = 0; processor < CPU_SETSIZE; processor++)
        if (CPU_ISSET(processor, &kept) && !CPU_ISSET(core_of(arena, processor), &cores))
            CPU_CLR(processor, &kept);
    sched_setaffinity(0, sizeof kept, &kept);
}
