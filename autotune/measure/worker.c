/* The worker's loop. It decides nothing: it loads, calls and times what it is told to, and whet judges the results.
 * After any failure it is killed and replaced, so it never has to recover. */
#include "autotune/measure/worker.h"

#include "autotune/measure/entry.h"
#include "autotune/measure/process.h"

#include <errno.h>
#include <fcntl.h>
#include <fenv.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { MAX_QUEUES = 16, SIGNAL_STACK_BYTES = 1 << 16 };

typedef struct {
    Entry entries[MAX_LOADS];
    const Entry *bound; /* the last whose globals were used */
    Stage stages[STAGE_COUNT];
    DeviceQueue queues[MAX_QUEUES];
    int devices[MAX_QUEUES]; /* the index of each queue's device */
    int queue_count;
    char signal_stack[SIGNAL_STACK_BYTES]; /* the fault may be that the ordinary stack is full */
} Worker;

bool worker_requested(int argc, char *const *argv)
{
    return argc == 2 && strcmp(argv[1], WORKER_ARGUMENT) == 0;
}

/* Tells whet the address, from which it can name the array that was overrun, and then dies of the signal. */
static void report_fault(int number, siginfo_t *info, void *context)
{
    (void)context;
    Reply reply = {.faulted = true, .fault_address = (uintptr_t)info->si_addr};
    message_send(PROCESS_CHANNEL, &reply, sizeof reply, -1);
    (void)raise(number);
}

/* OpenCL drivers install handlers of their own, which would hide a crash or change how it ends. */
static void claim_signals(void)
{
    struct sigaction action = {.sa_sigaction = report_fault, .sa_flags = (int)(SA_SIGINFO | SA_ONSTACK | SA_RESETHAND)};
    sigaction(SIGSEGV, &action, NULL);
    (void)signal(SIGBUS, SIG_DFL);
    (void)signal(SIGABRT, SIG_DFL);
}

static DeviceQueue *queue_for(Worker *worker, const Request *request, Reply *reply)
{
    for (int i = 0; i < worker->queue_count; i++)
        if (worker->devices[i] == request->device)
            return &worker->queues[i];
    if (worker->queue_count == MAX_QUEUES) {
        reply_fail(reply, "more than %d OpenCL devices are in use", MAX_QUEUES);
        return NULL;
    }
    worker->devices[worker->queue_count] = request->device;
    DeviceQueue *queue = &worker->queues[worker->queue_count++];
    cl_int status = device_queue_open(queue, request->device, request->profiling);
    if (status != CL_SUCCESS)
        reply_fail(reply, "cannot open the device opencl:%d: OpenCL error %d", request->device, status);
    return queue;
}

static void set_stage(Worker *worker, const Request *request, int descriptor, Reply *reply)
{
    Stage *stage = &worker->stages[request->stage];
    for (int i = 0; i < worker->queue_count; i++)
        device_queue_forget(&worker->queues[i], stage);
    if (request->same_sample)
        close(descriptor);
    else
        stage_close(stage);
    if ((!request->same_sample && !stage_open(stage, descriptor)) || !stage_place(stage, request->placement)) {
        reply_fail(reply, "cannot allocate the arrays: %s", strerror(errno));
        return;
    }
    for (int i = 0; i < stage->layout->slot_count; i++)
        reply->addresses[i] = (uintptr_t)stage->pens[i].begin;
}

/* Libraries are never unloaded, so each would otherwise keep a copy of the globals in memory. */
static void bind_globals(Worker *worker, const Entry *entry, Stage *stage)
{
    if (worker->bound && worker->bound != entry)
        stage_discard_globals(stage, worker->bound->addresses);
    worker->bound = entry;
    stage_bind(stage, entry->addresses);
}

static void serve(Worker *worker, const Request *request, int descriptor, Reply *reply)
{
    Entry *entry = &worker->entries[request->library];
    Stage *stage = &worker->stages[request->stage];
    switch (request->kind) {
    case REQUEST_LOAD: {
        DeviceQueue *queue = request->device < 0 ? NULL : queue_for(worker, request, reply);
        if (!reply->failed)
            entry_load(entry, request->path, queue, reply);
        claim_signals();
        break;
    }
    case REQUEST_RELEASE:
        entry_release(entry, reply);
        break;
    case REQUEST_STAGE:
        set_stage(worker, request, descriptor, reply);
        break;
    case REQUEST_READ_GLOBALS:
        bind_globals(worker, entry, stage);
        entry_store(stage, request->section, true, reply);
        break;
    case REQUEST_RECORD:
        bind_globals(worker, entry, stage);
        (void)fesetround(request->lean > 0 ? FE_UPWARD : request->lean < 0 ? FE_DOWNWARD : FE_TONEAREST);
        entry_record(entry, stage, request->section, reply);
        (void)fesetround(FE_TONEAREST);
        break;
    case REQUEST_TIME:
        bind_globals(worker, entry, stage);
        entry_time(entry, stage, request->timing, reply);
        break;
    }
}

_Noreturn void worker_main(void)
{
    Worker *worker = calloc(1, sizeof *worker);
    int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (!worker || nowhere < 0 || dup2(nowhere, STDOUT_FILENO) < 0 || fcntl(PROCESS_CHANNEL, F_SETFD, FD_CLOEXEC) < 0)
        _exit(EXIT_FAILURE);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    sigaltstack(&(stack_t){.ss_sp = worker->signal_stack, .ss_size = sizeof worker->signal_stack}, NULL);

    Request request;
    int descriptor = -1;
    while (message_receive(PROCESS_CHANNEL, &request, sizeof request, &descriptor)) {
        Reply reply = {.overrun = -1, .trespass = -1};
        serve(worker, &request, descriptor, &reply);
        message_send(PROCESS_CHANNEL, &reply, sizeof reply, -1);
    }
    /* Not exit(): the destructors of the loaded libraries and drivers may hang. */
    _exit(EXIT_SUCCESS);
}
