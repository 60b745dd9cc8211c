/* Runs other programs: never through a shell, and never for longer than allowed. */
#ifndef WHET_AUTOTUNE_MEASURE_PROCESS_H
#define WHET_AUTOTUNE_MEASURE_PROCESS_H

#include "ast/arena.h"

#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>

/* A flag that a signal handler raises to end every wait. NULL stands for one that never rises. */
typedef const volatile sig_atomic_t *Interrupt;

typedef enum { WAIT_DONE, WAIT_TIMED_OUT, WAIT_INTERRUPTED } Wait;

/* Until `descriptor` can be read or is closed at the other end. `deadline` is on clock_seconds(); it may be INFINITY.
 */
Wait wait_readable(int descriptor, double deadline, Interrupt interrupt);

typedef struct {
    Wait wait;          /* unless WAIT_DONE, the process and its children were killed */
    bool succeeded;     /* it ran and exited with 0 */
    const char *output; /* stdout and stderr together, or why it could not start; never NULL */
} ProcessResult;

/* Runs `words`, the first found through PATH, with no stdin and out of reach of the terminal's signals. */
ProcessResult process_run(Arena *arena, StringList words, double seconds, Interrupt interrupt);

/* Starts `words` in a process group of its own, which dies with the calling thread. Its stdout and stderr go to
 * `output`, and `channel`, unless it is -1, becomes PROCESS_CHANNEL. Returns -1, with errno set, if it cannot start. */
enum { PROCESS_CHANNEL = 3 };
pid_t process_start(Arena *arena, StringList words, int output, int channel);

/* Until it has ended. That leaves it for process_kill, so that its number still names its group. */
Wait process_wait(pid_t process, double deadline, Interrupt interrupt);

/* Kills what is left of a started process and its children. Returns its status, as from waitpid. */
int process_kill(pid_t process);

/* How a process ended, from waitpid's status: "Segmentation fault", "exit status 3". */
const char *process_ending(Arena *arena, int status);

#endif
