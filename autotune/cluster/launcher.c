/* whet forks all the time, which MPI's libraries do not allow for, and it must start where they are not installed. So
 * only a program of its own links them: the relay, mpi/relay.c, which each rank starts as a child. */
#include "autotune/cluster/launcher.h"

#include "autotune/cluster/frame.h"
#include "autotune/measure/clock.h"
#include "autotune/record/path.h"

#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

static const double JOINING_SECONDS = 300;

/* 0 without a launcher. A batch script has SLURM_NTASKS too, but only srun's tasks have a step. */
static long ranks_launched(void)
{
    static const char *const names[] = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"};
    for (int index = 0; index < COUNT_OF(names); index++) {
        const char *value = getenv(names[index]);
        if (value)
            return strtol(value, NULL, 10);
    }
    return 0;
}

static void forget_the_job(Arena *arena)
{
    static const char *const prefixes[] = {"OMPI_COMM_WORLD_", "OMPI_MCA_", "PMIX_", "PMI_", "SLURM_STEP_NUM_TASKS"};
    StringList names = {0};
    for (char **variable = environ; *variable; variable++)
        for (int index = 0; index < COUNT_OF(prefixes); index++)
            if (!strncmp(*variable, prefixes[index], strlen(prefixes[index])))
                PUSH(arena, names, arena_string(arena, *variable, strcspn(*variable, "=")));
    FOR_EACH (name, names)
        unsetenv(*name);
}

/* Beside whet in a build folder, or where it is installed; or NULL. */
static const char *find_relay(Arena *arena)
{
    static const char *const places[] = {"whet-mpi", "../libexec/whet/whet-mpi"};
    const char *folder = path_folder(arena, path_resolved(arena, "/proc/self/exe"));
    for (int index = 0; index < COUNT_OF(places); index++) {
        const char *path = path_joined(arena, folder, places[index]);
        if (access(path, X_OK) == 0)
            return path;
    }
    return NULL;
}

/* Returns what went wrong, or NULL. */
static const char *start_relay(Arena *arena, long launched, Transport **transport)
{
    const char *path = find_relay(arena);
    if (!path)
        return "its helper whet-mpi is missing: install Open MPI (libopenmpi-dev), and build whet again";
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return arena_format(arena, "there is no socket for %s: %s", path, strerror(errno));
    pid_t relay = process_start(arena, (StringList){&path, 1}, STDERR_FILENO, ends[1]);
    const char *problem = relay < 0 ? arena_format(arena, "%s does not run: %s", path, strerror(errno)) : NULL;
    close(ends[1]);

    Frame first = {0};
    if (!problem && wait_readable(ends[0], clock_seconds() + JOINING_SECONDS, NULL) != WAIT_DONE)
        problem = arena_format(arena, "the other ranks did not join within %g s", JOINING_SECONDS);
    else if (!problem && !read_exactly(ends[0], &first, sizeof first))
        problem = arena_format(arena, "%s did not start: it needs the MPI libraries that it was built with", path);
    else if (!problem && first.length != launched)
        problem =
            arena_format(arena, "MPI counts %d: use the mpirun of whet's own MPI, or srun --mpi=pmix", first.length);
    if (problem) {
        close(ends[0]);
        if (relay > 0)
            process_kill(relay);
        return problem;
    }
    *transport = transport_new(arena, first.rank, first.length);
    for (int rank = 0; rank < first.length; rank++)
        if ((rank == 0) != (first.rank == 0))
            (*transport)->routes[rank].socket = ends[0];
    PUSH(arena, (*transport)->processes, relay);
    return NULL;
}

bool launcher_join(Arena *arena, Transport **transport, const char **error)
{
    *transport = NULL;
    const char *wanted = getenv("WHET_MPI");
    long launched = ranks_launched();
    if (launched < 2 || (wanted && !strcmp(wanted, "0")))
        return true;
    const char *problem = start_relay(arena, launched, transport);
    forget_the_job(arena);
    if (problem)
        *error = arena_format(arena,
                              "this is one of %ld ranks, but %s\n"
                              "    if each rank is meant to run alone, with files of its own, set WHET_MPI=0",
                              launched, problem);
    return !problem;
}
