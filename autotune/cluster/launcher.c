/* whet forks all the time, which MPI's libraries do not allow for, and it must start where they are not installed. So
 * only a program of its own links them: the relay, mpi/relay.c, which each rank starts as a child. */
#include "autotune/cluster/launcher.h"

#include "autotune/cluster/frame.h"
#include "autotune/cluster/launch.h"
#include "autotune/measure/clock.h"
#include "autotune/record/file.h"
#include "autotune/record/path.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

static const double JOINING_SECONDS = 300;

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

/* The working folder, a null, and the words after the program's name. A rank on a machine without rank 0's files starts
 * in some other folder, so that counts only where the operand is there. */
static Text own_task(Arena *arena, const char *operand)
{
    Text task = {.arena = arena}, words = {.arena = arena};
    const char *folder = access(operand, F_OK) == 0 ? path_resolved(arena, ".") : "";
    text_add_raw(&task, folder, strlen(folder) + 1);
    if (file_read("/proc/self/cmdline", &words)) {
        size_t name = strlen(text_string(&words));
        text_add_raw(&task, text_string(&words) + name, words.length - name);
    }
    return task;
}

static bool is_same_task(const Text *own, const Text *other)
{
    const char *first = text_string(own), *second = text_string(other);
    size_t first_folder = strlen(first), second_folder = strlen(second), rest = own->length - first_folder;
    return (!second_folder || !strcmp(first, second)) && other->length - second_folder == rest &&
           !memcmp(first + first_folder, second + second_folder, rest);
}

/* Rank 0 decides for all. Returns false if a rank has gone. */
static bool compare_tasks(Arena *arena, Transport *transport, Text task, bool is_ordered, bool *are_one)
{
    if (transport->rank > 0) {
        transport_send(transport, 0, task.data, task.length);
        Delivery ruling = transport_receive(transport, arena, INFINITY, NULL);
        *are_one = ruling.bytes.length > 0;
        return !ruling.gone;
    }
    *are_one = true;
    for (int heard = 1; heard < transport->size; heard++) {
        Delivery delivery = transport_receive(transport, arena, INFINITY, NULL);
        if (delivery.gone)
            return false;
        *are_one = *are_one && (is_ordered || is_same_task(&task, &delivery.bytes));
    }
    for (int rank = 1; rank < transport->size; rank++)
        transport_send(transport, rank, "1", *are_one);
    return true;
}

static Joining alone(Arena *arena, Launch launch, const char *reason)
{
    return (Joining){.note =
                         arena_format(arena,
                                      "this is one of %ld tasks, but it runs alone, since %s\n"
                                      "    WHET_MPI=1 asks for one run on all tasks, and WHET_MPI=0 for one on each",
                                      launch.ranks, reason)};
}

static Joining refusal(Arena *arena, Launch launch, const char *problem)
{
    return (Joining){.error =
                         arena_format(arena,
                                      "this is one of %ld ranks, but %s\n"
                                      "    if each rank is meant to run alone, with files of its own, set WHET_MPI=0",
                                      launch.ranks, problem)};
}

Joining launcher_join(Arena *arena, const char *operand)
{
    Launch launch = launch_here(arena);
    if (launch.ranks < 2)
        return (Joining){0};
    if (launch.obstacle)
        return alone(arena, launch, launch.obstacle);
    Transport *transport = NULL;
    const char *problem = start_relay(arena, launch.ranks, &transport);
    forget_the_job(arena);
    if (!transport)
        return (launch.is_surely_one ? refusal : alone)(arena, launch, problem);

    bool are_one = false;
    bool are_there = compare_tasks(arena, transport, own_task(arena, operand), launch.is_ordered, &are_one);
    if (are_there && are_one)
        return (Joining){.transport = transport};
    transport_close(transport);
    return are_there ? alone(arena, launch, "their command lines or working folders differ")
                     : refusal(arena, launch, "another has ended before the run began");
}
