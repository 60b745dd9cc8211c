#include "autotune/runtime/spawn.h"

#include "autotune/record/file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* It keeps clear of the standard descriptors, which the program may have closed. */
int memory_file(const char *bytes, size_t length)
{
    int low = memfd_create("whet", MFD_CLOEXEC);
    if (low < 0)
        return -1;
    bool is_filled = write_fully(low, bytes, length) && !lseek(low, 0, SEEK_SET);
    int high = is_filled ? fcntl(low, F_DUPFD_CLOEXEC, STDERR_FILENO + 1) : -1, cause = errno;
    close(low);
    errno = cause;
    return high;
}

int spawn_and_wait(char *const *words, const int streams[3], int *status)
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
    pid_t process = 0;
    for (int standard = STDIN_FILENO; standard <= STDERR_FILENO && !cause; standard++)
        cause = posix_spawn_file_actions_adddup2(&actions, streams[standard], standard);
    if (!cause)
        cause = posix_spawnp(&process, words[0], &actions, &attributes, words, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    *status = 0;
    if (!cause)
        (void)TEMP_FAILURE_RETRY(waitpid(process, status, 0));
    return cause;
}
