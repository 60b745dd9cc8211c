/* Specializing forks, handles signals and loads libclang, none of which a library may do to its program. So whet does
 * it, in a process of its own. Its exit status may be lost to a handler of SIGCHLD, so only its reply counts. */
#include "autotune/jit/state.h"
#include "autotune/record/path.h"
#include "autotune/record/version.h"
#include "autotune/runtime/spawn.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LOG_BYTES = 700 };

/* From the library's folder: in the build folder, and with a LIBDIR such as lib or lib/x86_64-linux-gnu. */
static const char *const PLACES[] = {"whet", "../bin/whet", "../../bin/whet"};

const char *find_program(Arena *arena, const char *named)
{
    named = named ? named : secure_getenv("WHET_PROGRAM");
    if (named && *named)
        return arena_format(arena, "%s", strchr(named, '/') ? path_resolved(arena, named) : named);
    Dl_info library;
    if (!dladdr((const void *)PLACES, &library) || !strstr(path_name(library.dli_fname), "libwhet-jit"))
        return "whet";
    const char *folder = path_folder(arena, path_resolved(arena, library.dli_fname));
    for (int index = 0; index < COUNT_OF(PLACES); index++) {
        const char *path = path_joined(arena, folder, PLACES[index]);
        struct stat status;
        if (!stat(path, &status) && S_ISREG(status.st_mode) && !access(path, X_OK))
            return path;
    }
    return "whet";
}

typedef struct {
    int cause; /* why it did not start */
    int status;
    int output; /* open; or -1 */
    char log[LOG_BYTES];
} Ending;

/* Allocates nothing in an arena, so nothing cuts it short. */
static void run(char *const *words, Image input, Ending *ending)
{
    int streams[3] = {-1, -1, -1};
    for (int index = 0; index < COUNT_OF(streams) && !ending->cause; index++)
        if ((streams[index] = memory_file(input.bytes, index == STDIN_FILENO ? input.length : 0)) < 0)
            ending->cause = errno;
    bool is_ready = streams[STDOUT_FILENO] >= 0 && streams[STDERR_FILENO] >= 0;
    if (is_ready)
        ending->cause = spawn_and_wait(words, streams, &ending->status);
    if (is_ready && !ending->cause && !lseek(streams[STDOUT_FILENO], 0, SEEK_SET)) {
        (void)!pread(streams[STDERR_FILENO], ending->log, sizeof ending->log - 1, 0);
        ending->output = streams[STDOUT_FILENO];
    }
    for (int index = 0; index < COUNT_OF(streams); index++)
        if (streams[index] >= 0 && streams[index] != ending->output)
            close(streams[index]);
}

whet_status ask_whet(const whet_jit *jit, Arena *arena, StringList words, Parts request, Parts *reply,
                     whet_error *error)
{
    const char *program = jit->options.program;
    StringList all = {0};
    PUSH(arena, all, program);
    PUSH(arena, all, JIT_ARGUMENT);
    FOR_EACH (word, words)
        PUSH(arena, all, *word);
    FOR_EACH (word, jit->tuning)
        PUSH(arena, all, *word);
    PUSH(arena, all, NULL);

    Ending ending = {.output = -1};
    run((char *const *)all.items, parts_joined(arena, request), &ending);
    if (ending.cause == ENOMEM)
        return report_no_memory(error);
    if (ending.cause)
        return report_failure(error, WHET_NO_CODE, "cannot run `%s`: %s%s", program, strerror(ending.cause),
                              ending.cause == ENOENT ? "; install whet, or set WHET_PROGRAM to its path" : "");
    Image output = {0};
    *reply = image_read(arena, ending.output, &output) ? parts_split(arena, output) : (Parts){0};
    if (reply->count == REPLY_PARTS)
        return strcmp(reply->items[REPLY_OUTCOME].bytes, OUTCOME_STOPPED) != 0
                   ? WHET_OK
                   : report_failure(error, WHET_NO_CODE, "`%s`: %s", program, reply->items[REPLY_MESSAGE].bytes);
    if (WIFSIGNALED(ending.status))
        return report_failure(error, WHET_NO_CODE, "`%s` was ended by signal %d", program, WTERMSIG(ending.status));
    return report_failure(error, WHET_NO_CODE, "`%s` did not answer as whet " WHET_VERSION " does%s%.*s", program,
                          *ending.log ? ": " : "", (int)strcspn(ending.log, "\n"), ending.log);
}
