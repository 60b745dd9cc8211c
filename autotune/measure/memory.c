/* Reads the kernel's own estimates, which count the page cache as free. Byte counts are doubles here, so that an absurd
 * size cannot overflow on its way to being refused. */
#include "autotune/measure/memory.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Every array is in the sample and in the worker. One that is written also has three outcomes. Rows are gathered into
 * one more copy to be compared, and each has a length, an address and a margin. */
enum { INPUT_COPIES = 2, OUTPUT_COPIES = 5, ROW_BYTES = 160 };

/* Also where the kernel does not say what is free. */
static const double MOST_BYTES = 4e12;

/* The number after `label` at the start of a line; INFINITY if there is none. */
static double read_figure(const char *path, const char *label)
{
    double figure = INFINITY;
    FILE *file = fopen(path, "re");
    if (!file)
        return figure;
    char line[256];
    while (isinf(figure) && fgets(line, sizeof line, file)) {
        if (strncmp(line, label, strlen(label)) != 0)
            continue;
        char *end = NULL;
        double value = strtod(line + strlen(label), &end);
        if (end != line + strlen(label))
            figure = value;
    }
    (void)fclose(file);
    return figure;
}

double memory_available(void)
{
    double group = read_figure("/sys/fs/cgroup/memory.max", "");
    if (isfinite(group))
        group -= fmin(group, read_figure("/sys/fs/cgroup/memory.stat", "anon ") +
                                 read_figure("/sys/fs/cgroup/memory.stat", "shmem "));
    return fmin(fmin(group, MOST_BYTES), 1024 * read_figure("/proc/meminfo", "MemAvailable:"));
}

double memory_needed(const Parameter *parameter, Rows rows)
{
    int copies = (parameter->constant ? INPUT_COPIES : OUTPUT_COPIES) + parameter->many;
    return (double)rows.elements * (double)parameter->element_bytes * copies +
           (parameter->many ? (double)rows.count * (double)ROW_BYTES : 0);
}

const char *memory_text(Arena *arena, double bytes)
{
    static const char *const units[] = {"bytes", "kB", "MB", "GB", "TB", "PB"};
    int unit = 0;
    for (; bytes >= 999.5 && unit + 1 < COUNT_OF(units); unit++)
        bytes /= 1000;
    return arena_format(arena, "%.3g %s", bytes, units[unit]);
}
