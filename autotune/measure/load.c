/* The load average would count whet's own compilers and threads, and lags by a minute. So this takes the kernel's
 * account of each processor, and subtracts whet's part. */
#include "autotune/measure/load.h"

#include "autotune/measure/clock.h"
#include "autotune/record/file.h"

#include <ctype.h>
#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The accounts move in steps of 10 ms. */
static const double SHORTEST_SECONDS = 1;

/* In processors: what a desktop or a log collector takes does no harm. */
static const double HARMLESS = 0.3;

static const char *read_text(Arena *arena, const char *path)
{
    Text contents = {.arena = arena};
    return file_read(path, &contents) ? text_string(&contents) : "";
}

/* The sum of the numbers in `line` whose places in `wanted` hold a '+'. */
static double add_ticks(const char *line, const char *wanted)
{
    double ticks = 0;
    for (char *end = NULL; *wanted; wanted++, line = end) {
        double value = strtod(line, &end);
        ticks += *wanted == '+' ? value : 0;
    }
    return ticks / (double)sysconf(_SC_CLK_TCK);
}

static double busy_seconds(Arena *arena)
{
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return 0;
    double seconds = 0;
    for (const char *line = read_text(arena, "/proc/stat"); (line = strstr(line, "\ncpu"));) {
        line += strlen("\ncpu");
        char *times = NULL;
        size_t processor = strtoul(line, &times, 10);
        if (isdigit((unsigned char)*line) && processor < CPU_SETSIZE && CPU_ISSET(processor, &allowed))
            seconds += add_ticks(times, "+++--+++"); /* all but idle and waiting for I/O */
    }
    return seconds;
}

static double process_seconds(Arena *arena, pid_t process)
{
    const char *name_end = strrchr(read_text(arena, arena_format(arena, "/proc/%d/stat", (int)process)), ')');
    return name_end && strlen(name_end) > strlen(") R") ? add_ticks(name_end + strlen(") R"), "----------++++") : 0;
}

Load load_now(pid_t worker)
{
    Arena *scratch = arena_new();
    Load load = {clock_seconds(), busy_seconds(scratch),
                 process_seconds(scratch, getpid()) + (worker ? process_seconds(scratch, worker) : 0)};
    arena_free(scratch);
    return load;
}

double load_of_others(Load from, Load to)
{
    double seconds = to.when - from.when;
    return seconds < SHORTEST_SECONDS ? 0 : fmax((to.busy - from.busy) - (to.own - from.own), 0) / seconds;
}

bool load_disturbs(double others, int threads, int processors)
{
    /* Even with processors to spare, others share the memory and the last cache. */
    double spare = fmin(fmax(processors - threads, 0), processors / 2.0);
    return others > spare + HARMLESS;
}
