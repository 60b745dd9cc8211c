/* Runs a program from inside someone else's process, which may have many threads and much memory. So it is spawned and
 * not forked, and its streams are files in memory: they need no reader that keeps up, and raise no SIGPIPE. */
#ifndef WHET_AUTOTUNE_RUNTIME_SPAWN_H
#define WHET_AUTOTUNE_RUNTIME_SPAWN_H

#include <stdbool.h>
#include <stddef.h>

/* One that holds these bytes, open at its start; or -1, with errno set. */
int memory_file(const char *bytes, size_t length);

/* Runs `words`, the first found through PATH, with these as its stdin, stdout and stderr, and waits for it. Returns 0,
 * or the errno that kept it from starting. `*status` is waitpid's; but a caller that ignores SIGCHLD, or reaps every
 * child, leaves none, and then it is 0. */
int spawn_and_wait(char *const *words, const int streams[3], int *status);

#endif
