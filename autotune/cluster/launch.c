/* A launcher's variables reach all that a task starts, and tasks may have nothing to do with each other. Joining waits
 * for every task, and a task can join only once, so it is not tried where it could hang or spoil another program. */
#include "autotune/cluster/launch.h"

#include "autotune/record/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool variable_is(const char *name, const char *wanted)
{
    const char *value = getenv(name);
    return value && !strcmp(value, wanted);
}

/* The launcher's own process has not got the variables that it gives, or belongs to another user. */
static bool is_inherited(Arena *arena, const char *setting)
{
    Text parents = {.arena = arena};
    if (!file_read(arena_format(arena, "/proc/%d/environ", getppid()), &parents))
        return false;
    const char *all = text_string(&parents);
    for (size_t at = 0; at < parents.length; at += strlen(all + at) + 1)
        if (!strcmp(all + at, setting))
            return true;
    return false;
}

static const char *find_obstacle(Arena *arena, const char *setting)
{
    if (is_inherited(arena, setting))
        return "a script or another program has started it";
    if (getenv("OMPI_NUM_APP_CTX") && !variable_is("OMPI_NUM_APP_CTX", "1"))
        return "mpirun was given several commands";
    return getenv("PMIX_RANK") ? NULL : "its launcher is neither Open MPI's mpirun nor srun --mpi=pmix";
}

/* A batch script has SLURM_NTASKS too, but only srun's tasks have a step. */
Launch launch_here(Arena *arena)
{
    static const char *const names[] = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"};
    for (int index = 0; index < COUNT_OF(names) && !variable_is("WHET_MPI", "0"); index++) {
        const char *value = getenv(names[index]);
        if (!value)
            continue;
        Launch launch = {strtol(value, NULL, 10), .is_ordered = variable_is("WHET_MPI", "1")};
        if (!launch.is_ordered)
            launch.obstacle = find_obstacle(arena, arena_format(arena, "%s=%s", names[index], value));
        launch.is_surely_one =
            launch.is_ordered || (!launch.obstacle && variable_is("OMPI_COMMAND", program_invocation_short_name));
        return launch;
    }
    return (Launch){0};
}

void launch_disown(void)
{
    setenv("WHET_MPI", "0", true);
}
