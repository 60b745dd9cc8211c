/* RAPL, through Linux's powercap folder, which has the zones of Intel's and AMD's processors under one name. A package
 * includes its cores but not its memory, and the platform's zone would count both again. */
#include "autotune/measure/counter.h"

#include "autotune/record/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char ZONE_PREFIX[] = "intel-rapl:";

/* Leaves errno set if it fails. */
static double read_microjoules(const void *path)
{
    char digits[32] = {0}, *end = digits;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return -1;
    ssize_t length = read(descriptor, digits, sizeof digits - 1);
    int cause = length < 0 ? errno : EINVAL;
    close(descriptor);
    double value = strtod(digits, &end);
    errno = cause;
    return end == digits ? -1 : value / 1e6;
}

static const char *add_zone(Arena *arena, const char *zone, CounterList *counters)
{
    Text contents = {.arena = arena};
    const char *name = file_read(arena_format(arena, "%s/name", zone), &contents) ? text_string(&contents) : "";
    if (strncmp(name, "package", strlen("package")) != 0 && strncmp(name, "dram", strlen("dram")) != 0)
        return NULL;
    const char *path = arena_format(arena, "%s/energy_uj", zone);
    if (read_microjoules(path) < 0)
        return arena_format(arena, "cannot read %s: %s%s", path, strerror(errno),
                            errno == EACCES ? "; only root may, unless it lets others with chmod" : "");
    double range = read_microjoules(arena_format(arena, "%s/max_energy_range_uj", zone));
    PUSH(arena, *counters, (Counter){read_microjoules, path, range > 0 ? range : 0});
    return NULL;
}

const char *powercap_find(Arena *arena, CounterList *counters)
{
    const char *root = getenv("WHET_POWERCAP"), *problem = NULL;
    root = root && *root ? root : "/sys/class/powercap";
    CounterList found = *counters;
    DIR *folder = opendir(root);
    for (const struct dirent *entry; folder && !problem && (entry = readdir(folder));)
        if (!strncmp(entry->d_name, ZONE_PREFIX, strlen(ZONE_PREFIX)))
            problem = add_zone(arena, arena_format(arena, "%s/%s", root, entry->d_name), &found);
    if (folder)
        closedir(folder);
    if (!problem && found.count == counters->count)
        problem = arena_format(arena, "%s has no RAPL zone, as in most virtual machines", root);
    if (!problem)
        *counters = found;
    return problem;
}
