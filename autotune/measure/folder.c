/* A killed process cannot tidy up, so a child waits for the end of a pipe that only its parent holds open. */
#include "autotune/measure/folder.h"

#include "ast/text.h"
#include "autotune/measure/process.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { REMOVAL_ATTEMPTS = 5 };

/* A compiler that outlives whet may add a file meanwhile. */
static void remove_with_files(const char *path)
{
    for (int attempt = 0; attempt < REMOVAL_ATTEMPTS && rmdir(path) != 0; attempt++) {
        DIR *listing = opendir(path);
        if (!listing)
            return;
        int descriptor = dirfd(listing);
        for (const struct dirent *file; descriptor >= 0 && (file = readdir(listing));)
            if (unlinkat(descriptor, file->d_name, 0) != 0 && errno == EISDIR && strcmp(file->d_name, ".") != 0 &&
                strcmp(file->d_name, "..") != 0) {
                char inner[PATH_MAX];
                if (snprintf(inner, sizeof inner, "%s/%s", path, file->d_name) < (int)sizeof inner)
                    remove_with_files(inner);
            }
        closedir(listing);
    }
}

_Noreturn static void be_the_janitor(const char *path, int lifeline)
{
    setpgid(0, 0); /* a signal to whet's group must not reach it */
    dup2(lifeline, STDIN_FILENO);
    closefrom(STDIN_FILENO + 1);
    TEMP_FAILURE_RETRY(poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, -1));
    remove_with_files(path);
    _exit(EXIT_SUCCESS);
}

const char *folder_make(Arena *arena, Folder *folder)
{
    const char *parent = getenv("TMPDIR");
    parent = parent && *parent ? parent : "/tmp";
    *folder = (Folder){.path = mkdtemp(arena_format(arena, "%s%s/whet-XXXXXX", *parent == '/' ? "" : "./", parent))};
    if (!folder->path)
        return arena_format(arena, "cannot make a folder in %s: %s", parent, strerror(errno));

    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return NULL;
    folder->janitor = fork();
    if (folder->janitor == 0)
        be_the_janitor(folder->path, ends[0]);
    close(ends[0]);
    folder->lifeline = ends[1];
    if (folder->janitor < 0)
        close(folder->lifeline);
    return NULL;
}

void folder_remove(Folder *folder)
{
    if (folder->path)
        remove_with_files(folder->path);
    if (folder->janitor > 0) {
        process_kill(folder->janitor);
        close(folder->lifeline);
    }
    *folder = (Folder){0};
}
