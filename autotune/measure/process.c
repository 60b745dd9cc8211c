/* Child processes. Each gets a process group of its own, so that the terminal's Ctrl-C reaches whet alone, and so that
 * a compiler can be killed together with the programs that it started. */
#include "autotune/measure/process.h"

#include "ast/text.h"
#include "autotune/measure/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { OUTPUT_LIMIT = 1 << 20 };

/* A signal may be handled on another thread, or just before poll() starts, so the flag is looked at this often. */
static const double POLL_SECONDS = 0.1;
static const double CLEAN_UP_SECONDS = 0.2;

Wait wait_readable(int descriptor, double deadline, Interrupt interrupt)
{
    for (;;) {
        if (interrupt && *interrupt)
            return WAIT_INTERRUPTED;
        double left = deadline - clock_seconds();
        struct pollfd entry = {.fd = descriptor, .events = POLLIN};
        if (poll(&entry, 1, (int)ceil(1e3 * fmax(0, fmin(left, POLL_SECONDS)))) > 0)
            return WAIT_DONE;
        if (left <= 0)
            return WAIT_TIMED_OUT;
    }
}

/* Between fork and exec. It returns only on failure. */
static void become(char *const *argv, int output, int channel, pid_t parent)
{
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        return;
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);

    /* Any of these may now have a number that another is to take, so all move out of the way first. */
    int sources[] = {open("/dev/null", O_RDONLY | O_CLOEXEC), output, output, channel};
    int count = channel < 0 ? PROCESS_CHANNEL : PROCESS_CHANNEL + 1;
    for (int i = 0; i < count; i++)
        sources[i] = fcntl(sources[i], F_DUPFD_CLOEXEC, count);
    for (int i = 0; i < count; i++)
        if (sources[i] < 0 || dup2(sources[i], i) < 0)
            return;
    execvp(argv[0], argv);
}

pid_t process_start(Arena *arena, StringList words, int output, int channel)
{
    const char **argv = NEW_ARRAY(arena, const char *, words.count + 1);
    for (int i = 0; i < words.count; i++)
        argv[i] = words.items[i];

    int report[2];
    if (pipe2(report, O_CLOEXEC) != 0)
        return -1;
    pid_t parent = getpid();
    pid_t process = fork();
    if (process == 0) {
        int back = fcntl(report[1], F_DUPFD_CLOEXEC, PROCESS_CHANNEL + 1);
        become((char *const *)argv, output, channel, parent);
        int cause = errno;
        _exit(write(back, &cause, sizeof cause) < 0 ? 126 : 127);
    }
    int cause = errno;
    close(report[1]);
    if (process > 0 && TEMP_FAILURE_RETRY(read(report[0], &cause, sizeof cause)) > 0) {
        process_kill(process);
        process = -1;
    }
    close(report[0]);
    errno = cause;
    return process;
}

int process_kill(pid_t process)
{
    int status = 0;
    kill(-process, SIGKILL);
    kill(process, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(process, &status, 0));
    return status;
}

const char *process_ending(Arena *arena, int status)
{
    if (WIFSIGNALED(status))
        return arena_format(arena, "%s", strsignal(WTERMSIG(status)));
    return arena_format(arena, "exit status %d", WEXITSTATUS(status));
}

static Wait read_to_end(int descriptor, Text *text, double deadline, Interrupt interrupt)
{
    for (;;) {
        Wait wait = wait_readable(descriptor, deadline, interrupt);
        if (wait != WAIT_DONE)
            return wait;
        char bytes[4096];
        ssize_t count = TEMP_FAILURE_RETRY(read(descriptor, bytes, sizeof bytes));
        if (count <= 0)
            return WAIT_DONE;
        if (text->length < OUTPUT_LIMIT)
            text_add_raw(text, bytes, (size_t)count);
        else if (clock_seconds() > deadline)
            return WAIT_TIMED_OUT;
    }
}

Wait process_wait(pid_t process, double deadline, Interrupt interrupt)
{
    for (;;) {
        siginfo_t info = {0};
        if (waitid(P_PID, (id_t)process, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0)
            return WAIT_DONE;
        if (interrupt && *interrupt)
            return WAIT_INTERRUPTED;
        if (clock_seconds() > deadline)
            return WAIT_TIMED_OUT;
        poll(NULL, 0, 1);
    }
}

static ProcessResult not_started(Arena *arena, const char *program, int cause)
{
    return (ProcessResult){.output = arena_format(arena, "cannot run `%s`: %s", program, strerror(cause))};
}

ProcessResult process_run(Arena *arena, StringList words, double seconds, Interrupt interrupt)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return not_started(arena, words.items[0], errno);
    pid_t process = process_start(arena, words, ends[1], -1);
    int cause = errno;
    close(ends[1]);
    if (process < 0) {
        close(ends[0]);
        return not_started(arena, words.items[0], cause);
    }

    double deadline = clock_seconds() + seconds;
    Text output = {.arena = arena};
    Wait wait = read_to_end(ends[0], &output, deadline, interrupt);
    if (wait == WAIT_DONE)
        wait = process_wait(process, deadline, interrupt);
    if (wait != WAIT_DONE) {
        /* A compiler removes its temporary files on this signal. */
        kill(-process, SIGTERM);
        process_wait(process, clock_seconds() + CLEAN_UP_SECONDS, NULL);
    }
    close(ends[0]);
    int status = process_kill(process);
    return (ProcessResult){.wait = wait, .succeeded = wait == WAIT_DONE && status == 0, .output = text_string(&output)};
}
