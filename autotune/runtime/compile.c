/* The program may have many threads and much memory, so the compiler is spawned and not forked. Its input and its
 * messages are files in memory: they need no reader that keeps up, and raise no SIGPIPE. */
#include "autotune/runtime/compile.h"

#include "autotune/record/file.h"
#include "autotune/runtime/kept_flags.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MESSAGE_BYTES = 700 };

typedef struct {
    char **words;
    const char *unit;
    char *folder; /* a template, and then the folder's name */
    char *output; /* the folder's name comes to stand at its start */

    int cause; /* why the compiler did not start */
    const char *step;
    int object; /* what it wrote, open; or -1 */
    char messages[MESSAGE_BYTES];
} Job;

/* It keeps clear of the standard descriptors, which the program may have closed. */
static int memory_file(void)
{
    int low = memfd_create("whet", MFD_CLOEXEC), high = low < 0 ? -1 : fcntl(low, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (low >= 0)
        close(low);
    return high;
}

static int spawn(char **words, int input, int log, pid_t *process)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    int cause = 0;
    for (int standard = STDIN_FILENO; standard <= STDERR_FILENO && !cause; standard++)
        cause = posix_spawn_file_actions_adddup2(&actions, standard == STDIN_FILENO ? input : log, standard);
    if (!cause)
        cause = posix_spawnp(process, words[0], &actions, &attributes, words, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return cause;
}

/* A program that ignores SIGCHLD, or reaps every child, leaves no status. The wait still ends with the compiler, and a
 * linker that fails removes its output. */
static bool succeeded(pid_t process)
{
    int status = 0;
    return TEMP_FAILURE_RETRY(waitpid(process, &status, 0)) < 0 || status == 0;
}

/* Allocates nothing in an arena, so nothing cuts it short. */
static void run(Job *job)
{
    job->object = -1;
    job->step = "cannot make a temporary folder for";
    if (!mkdtemp(job->folder)) {
        job->cause = errno;
        return;
    }
    memcpy(job->output, job->folder, strlen(job->folder));
    job->step = "cannot run";
    pid_t process = 0;
    int input = memory_file(), log = memory_file();
    bool ready =
        input >= 0 && log >= 0 && write_fully(input, job->unit, strlen(job->unit)) && !lseek(input, 0, SEEK_SET);
    job->cause = ready ? spawn(job->words, input, log, &process) : errno;
    if (ready && !job->cause && succeeded(process))
        job->object = open(job->output, O_RDONLY | O_CLOEXEC);
    ssize_t length = log < 0 ? 0 : pread(log, job->messages, sizeof job->messages - 1, 0);
    while (length > 0 && job->messages[length - 1] == '\n')
        job->messages[--length] = '\0';
    if (input >= 0)
        close(input);
    if (log >= 0)
        close(log);
    unlink(job->output);
    rmdir(job->folder);
}

static void push_words(Arena *arena, StringList *words, const char *text)
{
    push_pieces(arena, words, text, " ");
}

static Job job_for(Arena *arena, Recipe recipe, Target target, const char *compiler)
{
    const char *temporary = secure_getenv("TMPDIR");
    Job job = {.unit = recipe_unit(arena, recipe),
               .folder = arena_format(arena, "%s/whet-XXXXXX", temporary && *temporary == '/' ? temporary : "/tmp")};
    job.output = arena_format(arena, "%s/object.so", job.folder);

    StringList words = recipe_command(arena, compiler, target), flags = recipe_flags(arena, recipe, target);
    FOR_EACH (flag, flags)
        PUSH(arena, words, *flag);
    push_words(arena, &words, "-w -pipe -fPIC -shared -fvisibility=hidden -ffunction-sections -fdata-sections");
    push_words(arena, &words, "-Wl,--gc-sections,--as-needed,-Bsymbolic -x c - -x none -lm");
    if (recipe_uses_opencl(recipe))
        push_words(arena, &words, "-pthread -l:libOpenCL.so.1");
    PUSH(arena, words, "-o");
    PUSH(arena, words, job.output);
    PUSH(arena, words, NULL);
    job.words = (char **)words.items;
    return job;
}

const char *compile_recipe(Arena *arena, Recipe recipe, Target target, const char *compiler, Image *object)
{
    Job job = job_for(arena, recipe, target, compiler ? compiler : recipe.entry->cc ? recipe.entry->cc : "gcc");
    run(&job);
    if (job.cause == ENOENT && !compiler) {
        job = job_for(arena, recipe, target, "cc");
        run(&job);
    }
    if (job.cause == ENOMEM)
        arena_give_up(arena);
    if (job.cause)
        return arena_format(arena, "%s `%s`: %s", job.step, job.words[0], strerror(job.cause));
    if (!image_read(arena, job.object, object))
        return arena_format(arena, "`%s` failed: %s", job.words[0],
                            *job.messages ? job.messages : "it gave no message");
    return NULL;
}
