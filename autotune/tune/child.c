/* A fork, and not a fresh process, since the child needs the program's trees as they lie in memory. */
#include "autotune/tune/child.h"

#include "autotune/measure/clock.h"
#include "autotune/record/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio_ext.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

static bool has_left(Wire *wire, size_t length)
{
    wire->overrun |= length > wire->bytes.length - wire->position;
    return !wire->overrun;
}

void wire_bytes(Wire *wire, void *bytes, size_t length)
{
    if (!wire->reading) {
        text_add_raw(&wire->bytes, bytes, length);
    } else if (has_left(wire, length)) {
        memcpy(bytes, text_string(&wire->bytes) + wire->position, length);
        wire->position += length;
    } else {
        memset(bytes, 0, length);
    }
}

void wire_string(Wire *wire, const char **string)
{
    size_t size = !wire->reading && *string ? strlen(*string) + 1 : 0;
    WIRE_VALUE(wire, size);
    if (wire->reading) {
        *string = size && has_left(wire, size) ? text_string(&wire->bytes) + wire->position : NULL;
        wire->position += *string ? size : 0;
    } else if (size) {
        text_add_raw(&wire->bytes, *string, size);
    }
}

static void leave_the_parent(void)
{
    setpgid(0, 0); /* Ctrl-C is the parent's to handle */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    static const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};
    for (int index = 0; index < COUNT_OF(faults); index++)
        signal(faults[index], SIG_DFL); /* a library's handler would carry on in the copy of its caller */
    dup2(STDERR_FILENO, STDOUT_FILENO); /* stdout is for results */
    __fpurge(stdout);
    (void)setvbuf(stdout, NULL, _IONBF, 0); /* nothing flushes it, least of all a crash */
}

pid_t child_start(void (*work)(Arena *arena, void *data), void *data)
{
    pid_t child = fork();
    if (child == 0) {
        leave_the_parent();
        work(arena_new(), data);
        _exit(0);
    }
    if (child > 0)
        setpgid(child, child);
    return child;
}

typedef struct {
    const ChildTask *task;
    int output;
} Assignment;

_Noreturn static void be_the_child(Arena *arena, void *data)
{
    const Assignment *assignment = data;
    const ChildTask *task = assignment->task;
    int output = assignment->output;
    Wire wire = {.bytes = {.arena = arena}};
    task->work(arena, task->data);
    task->carry(&wire, task->data);
    size_t length = wire.bytes.length;
    _exit(!write_fully(output, (const char *)&length, sizeof length) || !write_fully(output, wire.bytes.data, length));
}

/* Returns CHILD_DONE once the whole message is in. The end of the pipe is no sign, as a driver may have forked. */
static ChildEnding receive(const ChildTask *task, int input, Text *message)
{
    double deadline = clock_seconds() + task->seconds;
    for (;;) {
        Wait wait = wait_readable(input, deadline, task->interrupt);
        if (wait != WAIT_DONE)
            return wait == WAIT_TIMED_OUT ? CHILD_HUNG : CHILD_INTERRUPTED;
        char buffer[1 << 16];
        ssize_t count = TEMP_FAILURE_RETRY(read(input, buffer, sizeof buffer));
        if (count <= 0)
            return CHILD_CRASHED;
        text_add_raw(message, buffer, (size_t)count);

        size_t length = 0;
        if (message->length < sizeof length)
            continue;
        memcpy(&length, message->data, sizeof length);
        if (message->length - sizeof length >= length)
            return CHILD_DONE;
    }
}

ChildEnding child_run(Arena *arena, const ChildTask *task, const char **cause)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC)) {
        *cause = arena_format(arena, "cannot make a pipe: %s", strerror(errno));
        return CHILD_CRASHED;
    }
    pid_t child = child_start(be_the_child, &(Assignment){task, ends[1]});
    if (child < 0) {
        *cause = arena_format(arena, "cannot start a process: %s", strerror(errno));
        close(ends[0]);
        close(ends[1]);
        return CHILD_CRASHED;
    }
    close(ends[1]);

    Wire wire = {.bytes = {.arena = arena}, .reading = true, .position = sizeof(size_t)};
    ChildEnding ending = receive(task, ends[0], &wire.bytes);
    close(ends[0]);
    int status = process_kill(child);
    if (ending == CHILD_DONE)
        task->carry(&wire, task->data);
    else if (ending == CHILD_CRASHED)
        *cause = process_ending(arena, status);
    else
        *cause = ending == CHILD_HUNG ? arena_format(arena, "no end after %g s", task->seconds) : "interrupted";
    return ending;
}
