/* Whenever a request ends in anything but a clean reply, the worker is killed: its heap, its threads or its device may
 * be in any state. The next call starts another, and loads into it only what that call needs. */
#include "autotune/measure/runner.h"

#include "autotune/measure/clock.h"
#include "autotune/measure/placement.h"
#include "autotune/measure/places.h"
#include "autotune/measure/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

enum { LOG_TAIL_BYTES = 400 };

/* For what is not the function's own running: building a device's kernels, and copying and comparing the arrays. */
static const double SET_UP_SECONDS = 60;
static const double RELEASE_SECONDS = 10;
static const double SECONDS_PER_BYTE = 1e-9;
static const double SECONDS_PER_ROW = 1e-6;

static Call ended(CallStatus status, const char *message)
{
    return (Call){.status = status, .message = message};
}

static Call start(Runner *runner)
{
    int ends[2] = {-1, -1};
    pid_t process = -1;
    int log = memfd_create("whet-log", MFD_CLOEXEC);
    if (log >= 0 && fcntl(log, F_SETFL, O_APPEND) == 0 &&
        socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0)
        process = process_start(runner->arena, (StringList){(const char *[]){"/proc/self/exe", WORKER_ARGUMENT}, 2},
                                log, ends[1]);
    int cause = errno;
    int unused[] = {ends[1], process < 0 ? ends[0] : -1, process < 0 ? log : -1};
    for (int i = 0; i < COUNT_OF(unused); i++)
        if (unused[i] >= 0)
            close(unused[i]);
    if (process < 0)
        return ended(CALL_NOT_READY, arena_format(runner->arena, "got no process to run in: %s", strerror(cause)));
    runner->process = process;
    runner->socket = ends[0];
    runner->log = log;
    return ended(CALL_DONE, "");
}

/* Returns how the worker ended, as from waitpid. */
static int stop(Runner *runner)
{
    int status = process_kill(runner->process);
    close(runner->socket);
    close(runner->log);
    runner->process = 0;
    runner->load_count = 0;
    memset(runner->staged, 0, sizeof runner->staged);
    return status;
}

void runner_stop(Runner *runner)
{
    if (runner->process)
        stop(runner);
}

/* The last line that the worker wrote to stderr, such as a failed assertion, after a colon; or "". */
static const char *last_words(const Runner *runner)
{
    char tail[LOG_TAIL_BYTES + 1] = {0};
    off_t size = lseek(runner->log, 0, SEEK_END);
    ssize_t length = pread(runner->log, tail, LOG_TAIL_BYTES, size > LOG_TAIL_BYTES ? size - LOG_TAIL_BYTES : 0);
    while (length > 0 && tail[length - 1] == '\n')
        tail[--length] = '\0';
    const char *line = strrchr(tail, '\n');
    return length > 0 ? arena_format(runner->arena, ": %s", line ? line + 1 : tail) : "";
}

/* Which element an address in one of a slot's guards stands for; or NULL if it is in none. Between two rows, it belongs
 * to the one that the placement has put against the guard. */
static const char *name_fault_in(Arena *arena, const Staged *staged, int slot, uintptr_t address)
{
    const Layout *layout = staged->sample->layout;
    long offset = (long)(address - staged->addresses[slot]);
    Berth berth = place_row(layout, slot, 0, staged->placement, 0);
    size_t row = 0;
    while (row + 1 < layout->slots[slot].row_count &&
           offset >= (long)(staged->placement == PLACE_AT_START ? berth.end : berth.next))
        berth = place_row(layout, slot, ++row, staged->placement, berth.next);
    if (offset < -GUARD_BYTES || offset >= (long)berth.end + GUARD_BYTES)
        return NULL;
    offset -= (long)berth.start;
    long width = (long)layout->slots[slot].element_bytes;
    const char *name = row_name(arena, staged->sample, slot, row);
    return arena_format(arena, "crashed touching `%s[%ld]`, where `%s` has %zu elements", name,
                        (offset - (offset < 0 ? width - 1 : 0)) / width, name, layout_row_elements(layout, slot, row));
}

static const char *name_fault(Arena *arena, const Staged *staged, uintptr_t address)
{
    const Layout *layout = staged->sample->layout;
    const char *fault = NULL;
    for (int i = 0; i < layout->slot_count && !fault; i++)
        if (layout->slots[i].kind == SLOT_BLOCK && staged->addresses[i] && layout->slots[i].row_count > 0)
            fault = name_fault_in(arena, staged, i, address);
    return fault;
}

static Call crashed(Runner *runner, const Request *request, const Reply *reply)
{
    const Staged *staged = &runner->staged[request->stage];
    const char *fault =
        reply->faulted && staged->sample ? name_fault(runner->arena, staged, reply->fault_address) : NULL;
    const char *words = last_words(runner);
    int status = stop(runner);
    if (fault)
        return (Call){.status = CALL_CRASHED, .message = fault, .left_array = true};
    const char *ending = reply->faulted ? strsignal(SIGSEGV) : process_ending(runner->arena, status);
    return ended(CALL_CRASHED, arena_format(runner->arena, "crashed (%s)%s", ending, words));
}

static Call interpret(const Runner *runner, const Request *request, const Reply *reply)
{
    Arena *arena = runner->arena;
    const Sample *sample = runner->staged[request->stage].sample;
    bool called = request->kind == REQUEST_RECORD || request->kind == REQUEST_TIME;
    Call call = {.message = "", .seconds = reply->seconds, .fell_back = reply->fell_back, .gave_up = reply->gave_up};
    if (reply->overrun >= 0) {
        call = ended(CALL_STRAYED, arena_format(arena, "wrote outside `%s`", slot_name(sample, reply->overrun)));
        call.left_array = true;
    } else if (reply->trespass >= 0) {
        call = ended(CALL_STRAYED, arena_format(arena, "changed `%s`, which the original leaves alone",
                                                slot_name(sample, reply->trespass)));
    } else if (*reply->message) {
        call =
            ended(called ? CALL_COMPLAINED : CALL_NOT_READY,
                  arena_format(arena, "%s: %s", called ? "reported an error" : "could not be set up", reply->message));
    }
    return call;
}

static Wait await_reply(const Runner *runner, double deadline)
{
    while (runner->meter && clock_seconds() + METER_POLL_SECONDS < deadline) {
        Wait wait = wait_readable(runner->socket, clock_seconds() + METER_POLL_SECONDS, runner->interrupt);
        if (wait != WAIT_TIMED_OUT)
            return wait;
        meter_poll(runner->meter, clock_seconds());
    }
    return wait_readable(runner->socket, deadline, runner->interrupt);
}

static Call exchange(Runner *runner, const Request *request, int descriptor, double seconds, Reply *reply)
{
    *reply = (Reply){0};
    if (ftruncate(runner->log, 0) != 0 || !message_send(runner->socket, request, sizeof *request, descriptor))
        return crashed(runner, request, reply);

    double limit = clock_seconds() + seconds;
    Wait wait = await_reply(runner, fmin(limit, runner->deadline));
    if (wait != WAIT_DONE) {
        stop(runner);
        if (wait == WAIT_INTERRUPTED || runner->deadline < limit)
            return ended(CALL_INTERRUPTED, "was interrupted");
        return ended(CALL_TIMED_OUT, arena_format(runner->arena, "did not finish in %.3g s", seconds));
    }
    if (!message_receive(runner->socket, reply, sizeof *reply, &descriptor) || reply->faulted)
        return crashed(runner, request, reply);
    Call call = interpret(runner, request, reply);
    if (call.status != CALL_DONE)
        stop(runner);
    return call;
}

static int loaded_index(const Runner *runner, const Library *library)
{
    for (int i = 0; i < runner->load_count; i++)
        if (runner->loaded[i] == library)
            return i;
    return -1;
}

Call runner_load(Runner *runner, const Library *library)
{
    if (loaded_index(runner, library) >= 0)
        return ended(CALL_DONE, "");
    if (runner->load_count == MAX_LOADS)
        stop(runner);
    Call call = runner->process ? ended(CALL_DONE, "") : start(runner);
    if (call.status != CALL_DONE)
        return call;
    Request request = {
        .kind = REQUEST_LOAD, .library = runner->load_count, .device = library->device, .profiling = runner->profiling};
    (void)snprintf(request.path, sizeof request.path, "%s", library->path);
    runner->loaded[runner->load_count++] = library;
    Reply reply;
    return exchange(runner, &request, -1, SET_UP_SECONDS, &reply);
}

static double copy_seconds(const Sample *sample)
{
    return SECONDS_PER_BYTE * (double)sample->layout->section_bytes +
           SECONDS_PER_ROW * (double)sample->layout->row_count;
}

static Call set_stage(Runner *runner, int stage, Job job)
{
    Staged *staged = &runner->staged[stage];
    bool same = staged->sample == job.sample;
    if (same && staged->version == job.sample->version && staged->placement == job.placement)
        return ended(CALL_DONE, "");
    Request request = {.kind = REQUEST_STAGE, .stage = stage, .same_sample = same, .placement = job.placement};
    Reply reply;
    Call call = exchange(runner, &request, job.sample->descriptor, SET_UP_SECONDS + copy_seconds(job.sample), &reply);
    if (call.status == CALL_DONE) {
        *staged = (Staged){.sample = job.sample, .version = job.sample->version, .placement = job.placement};
        memcpy(staged->addresses, reply.addresses, sizeof reply.addresses);
    }
    return call;
}

static Call run(Runner *runner, Job job, Request *request)
{
    request->stage = job.sample == runner->kept ? 0 : 1;
    Call call = runner_load(runner, job.library);
    if (call.status == CALL_DONE)
        call = set_stage(runner, request->stage, job);
    if (call.status != CALL_DONE)
        return call;
    request->library = loaded_index(runner, job.library);
    Reply reply;
    double seconds = job.seconds + copy_seconds(job.sample);
    if (request->kind == REQUEST_TIME)
        seconds = 2 * seconds + TIMING_OVERRUN * request->timing.seconds + request->timing.least_seconds;
    double began = clock_seconds();
    if (runner->meter)
        meter_begin(runner->meter, began);
    call = exchange(runner, request, -1, seconds, &reply);
    if (runner->meter && clock_seconds() - began >= meter_window(runner->meter))
        call.watts = meter_end(runner->meter, clock_seconds());
    if (call.watts > 0)
        runner->watts = call.watts;
    if (call.status == CALL_TIMED_OUT)
        call.seconds = job.seconds;
    return call;
}

Call runner_record(Runner *runner, Job job, Section section)
{
    return run(runner, job, &(Request){.kind = REQUEST_RECORD, .section = section});
}

Call runner_record_leaning(Runner *runner, Job job, Section section, int lean)
{
    return run(runner, job, &(Request){.kind = REQUEST_RECORD, .section = section, .lean = lean});
}

Call runner_read_globals(Runner *runner, const Library *library, const Sample *sample, Section section)
{
    Job job = {library, sample, PLACE_AS_MALLOC, SET_UP_SECONDS};
    return run(runner, job, &(Request){.kind = REQUEST_READ_GLOBALS, .section = section});
}

Call runner_time(Runner *runner, Job job, Timing timing)
{
    timing.least_seconds = runner->meter ? meter_window(runner->meter) : 0;
    return run(runner, job, &(Request){.kind = REQUEST_TIME, .timing = timing});
}

void runner_release(Runner *runner, const Library *library)
{
    int index = loaded_index(runner, library);
    if (index < 0 || library->device < 0)
        return;
    runner->loaded[index] = NULL;
    Reply reply;
    exchange(runner, &(Request){.kind = REQUEST_RELEASE, .library = index}, -1, RELEASE_SECONDS, &reply);
}

void runner_forget(Runner *runner, const Sample *sample)
{
    for (int i = 0; i < STAGE_COUNT; i++)
        if (runner->staged[i].sample == sample)
            runner->staged[i].sample = NULL;
}
