/* The compiler's status may be lost, but a linker that fails removes its output. */
#include "autotune/runtime/compile.h"

#include "autotune/runtime/kept_flags.h"
#include "autotune/runtime/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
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
    int input = memory_file(job->unit, strlen(job->unit)), log = input < 0 ? -1 : memory_file("", 0), status = 0;
    job->cause = log < 0 ? errno : spawn_and_wait(job->words, (int[]){input, log, log}, &status);
    if (log >= 0 && !job->cause && !status)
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
