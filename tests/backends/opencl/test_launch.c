/* The launch helper, through the variants' interface: copies, hooks, resident arrays, errors and threads. */
#include "tests/support/device_run.h"
#include "tests/support/device_schedule.h"
#include "tests/support/workspace.h"

#include <CL/cl.h>
#include <pthread.h>
#include <string.h>

enum { M = 7, N = 30 };

typedef struct {
    Arena *arena;
    DeviceVariant variant;
} Fixture;

typedef struct {
    int launches, errors;
    char message[1024];
} Log;

/* Running `b[i] += 1` twice would show, as would leaving it out. */
static int build_variant(void **state)
{
    Arena *arena = arena_new();
    Device device = test_device(arena);
    ScheduledSnippet snippet =
        schedule_snippet(arena, &device, false,
                         "for (int i = 2; i < m * n; i++) b[i] += 1;"
                         "for (int j = 0; j < m * n; j++) out[j] = 2 * a[j];",
                         SCHEDULES({"i", {SPREAD_ITEMS, .grain = 8}}, {"j", {SPREAD_ITEMS, .grain = 8}}));
    Fixture *fixture = NEW(arena, Fixture);
    *fixture = (Fixture){arena, load_device_variant(arena, snippet.program, snippet.text)};
    *state = fixture;
    return 0;
}

static int free_variant(void **state)
{
    arena_free(((Fixture *)*state)->arena);
    return 0;
}

static void note_launch(void *user, const char *kernel, void *event)
{
    assert_contains(kernel, "whet_kernel_");
    assert_int_equal(clWaitForEvents(1, (cl_event[]){event}), CL_SUCCESS);
    ((Log *)user)->launches++;
}

static void note_error(void *user, const char *message)
{
    Log *log = user;
    log->errors++;
    strncpy(log->message, message, sizeof log->message - 1);
}

static whet_context_1 logging_context(Log *log)
{
    return (whet_context_1){.on_launch = note_launch, .on_error = note_error, .user = log};
}

static void assert_call_is_right(const Fixture *fixture, whet_context_1 *context)
{
    DeviceCall call = device_call(fixture->arena, M, N);
    run_device_call(&fixture->variant, context, &call);
    assert_as_original(&fixture->variant, &call, device_call(fixture->arena, M, N));
}

static void only_the_needed_copies_are_made(void **state)
{
    const Fixture *fixture = *state;
    Log log = {0};
    whet_context_1 context = logging_context(&log);
    assert_int_equal(fixture->variant.prepare(&context), 0);
    fixture->variant.faults->copies = 0;
    assert_call_is_right(fixture, &context);
    assert_int_equal(fixture->variant.faults->copies, 4); /* a and b in, b and out back */
    assert_int_equal(log.launches, 2);

    run_device_call(&fixture->variant, &context, &(DeviceCall){0});
    assert_int_equal(fixture->variant.faults->copies, 4);
    assert_int_equal(log.launches, 2);
    assert_int_equal(log.errors + (int)context.fallbacks, 0);
    fixture->variant.release(&context);
    assert_null(context.queue);
}

static void any_failed_call_is_reported_and_falls_back(void **state)
{
    const Fixture *fixture = *state;
    for (int calls = 0;; calls++) {
        Log log = {0};
        whet_context_1 context = logging_context(&log);
        fixture->variant.faults->calls_until_fault = calls;
        bool prepared = fixture->variant.prepare(&context) == 0;
        assert_call_is_right(fixture, &context);
        bool failed = fixture->variant.faults->calls_until_fault < 0;
        fixture->variant.faults->calls_until_fault = -1;
        assert_int_equal(log.errors, failed);
        assert_int_equal(context.fallbacks, failed);

        assert_call_is_right(fixture, &context);
        assert_int_equal(context.fallbacks, failed + !prepared);
        fixture->variant.release(&context);
        if (!failed) {
            assert_true(calls > 10);
            return;
        }
        assert_contains(log.message, "whet: f runs without OpenCL: error -5 from cl");
    }
}

static void a_lost_device_or_an_aborted_kernel_leaves_no_half_results(void **state)
{
    const Fixture *fixture = *state;
    Faults *faults = fixture->variant.faults;
    Log log = {0};
    whet_context_1 context = logging_context(&log);
    assert_int_equal(fixture->variant.prepare(&context), 0);
    faults->lost = true;
    assert_call_is_right(fixture, &context);
    assert_contains(log.message, "from clFinish");
    faults->lost = false;
    for (int command = 1; command <= 4; command++) {
        faults->aborted = command;
        assert_call_is_right(fixture, &context);
        assert_contains(log.message, "from clWaitForEvents");
    }
    assert_call_is_right(fixture, &context);
    assert_int_equal(context.fallbacks, 5);
    fixture->variant.release(&context);
}

/* Returns how many copies it took. */
static int run_large_call(const Fixture *fixture, whet_context_1 *context, int rows)
{
    Arena *arena = arena_new();
    DeviceCall call = device_call(arena, rows, 1024);
    fixture->variant.faults->copies = 0;
    run_device_call(&fixture->variant, context, &call);
    assert_as_original(&fixture->variant, &call, device_call(arena, rows, 1024));
    arena_free(arena);
    return fixture->variant.faults->copies;
}

static void large_arrays_are_shared_or_go_through_pinned_memory(void **state)
{
    const Fixture *fixture = *state;
    Log log = {0};
    whet_context_1 context = logging_context(&log);
    assert_int_equal(fixture->variant.prepare(&context), 0);
    assert_int_equal(run_large_call(fixture, &context, 100), 3); /* `a` is read where it lies */
    fixture->variant.release(&context);

    fixture->variant.faults->own_memory = true;
    assert_int_equal(fixture->variant.prepare(&context), 0);
    fixture->variant.faults->own_memory = false;
    fixture->variant.faults->calls_until_fault = 1; /* the first pinning, which is then done without */
    assert_int_equal(run_large_call(fixture, &context, 100), 4 + 2);
    assert_int_equal(run_large_call(fixture, &context, 100), 4);
    assert_int_equal(run_large_call(fixture, &context, 4200), 6 + 3); /* in two pieces, through new mappings */
    assert_int_equal(log.errors + (int)context.fallbacks, 0);
    fixture->variant.release(&context);
}

/* Runs the call with the first `bytes` of its memory in one buffer, and fetches them into `fetched`. */
static void run_resident(const Fixture *fixture, Log *log, DeviceCall *call, size_t bytes, float *fetched)
{
    whet_context_1 owner = {0}, context = logging_context(log);
    assert_int_equal(fixture->variant.prepare(&owner), 0);
    cl_context device = NULL;
    clGetCommandQueueInfo(owner.queue, CL_QUEUE_CONTEXT, sizeof(cl_context), (void *)&device, NULL);
    cl_mem buffer = clCreateBuffer(device, CL_MEM_COPY_HOST_PTR, bytes, call->memory, NULL);
    context.queue = owner.queue;
    context.resident = &(whet_resident_1){call->memory, bytes, buffer};
    context.resident_count = 1;
    assert_int_equal(fixture->variant.prepare(&context), 0);
    run_device_call(&fixture->variant, &context, call);
    fixture->variant.release(&context);
    assert_int_equal(clEnqueueReadBuffer(context.queue, buffer, CL_TRUE, 0, bytes, fetched, 0, NULL, NULL), CL_SUCCESS);
    clReleaseMemObject(buffer);
    fixture->variant.release(&owner);
}

static void resident_arrays_stay_on_the_device_also_in_place(void **state)
{
    const Fixture *fixture = *state;
    for (int in_place = 0; in_place < 2; in_place++) {
        Log log = {0};
        DeviceCall call = device_call(fixture->arena, M, N), fresh = device_call(fixture->arena, M, N);
        if (in_place) {
            call.out = call.a;
            fresh.out = fresh.a;
        }
        float *fetched = arena_allocate(fixture->arena, call.bytes);
        fixture->variant.faults->copies = 0;
        run_resident(fixture, &log, &call, call.bytes, fetched);
        assert_int_equal(fixture->variant.faults->copies + log.errors, 0);
        assert_memory_equal(call.memory, fresh.memory, call.bytes);
        call.memory = fetched;
        assert_as_original(&fixture->variant, &call, fresh);
    }
}

static void a_partly_resident_array_is_an_error(void **state)
{
    const Fixture *fixture = *state;
    Log log = {0};
    DeviceCall call = device_call(fixture->arena, M, N);
    run_resident(fixture, &log, &call, (SLACK + 1) * sizeof(float), arena_allocate(fixture->arena, call.bytes));
    assert_contains(log.message, "only part of an array is resident");
    assert_as_original(&fixture->variant, &call, device_call(fixture->arena, M, N));
}

typedef struct {
    DeviceFunction function;
    DeviceCall call;
} Caller;

enum { CALLERS = 4, ROUNDS = 20 };

static void *call_repeatedly(void *data)
{
    Caller *caller = data;
    const DeviceCall *call = &caller->call;
    for (int round = 0; round < ROUNDS; round++)
        caller->function(call->m, call->n, call->a, call->b, call->out);
    return NULL;
}

static void threads_may_share_the_drop_in_function(void **state)
{
    const Fixture *fixture = *state;
    Caller callers[CALLERS];
    pthread_t threads[CALLERS];
    fixture->variant.faults->copies = 0;
    for (int k = 0; k < CALLERS; k++) {
        callers[k] = (Caller){fixture->variant.drop_in, device_call(fixture->arena, M + k, N)};
        assert_int_equal(pthread_create(&threads[k], NULL, call_repeatedly, &callers[k]), 0);
    }
    for (int k = 0; k < CALLERS; k++)
        pthread_join(threads[k], NULL);
    assert_int_equal(fixture->variant.faults->copies, 4 * CALLERS * ROUNDS);
    for (int k = 0; k < CALLERS; k++) {
        Caller expected = {fixture->variant.original, device_call(fixture->arena, M + k, N)};
        call_repeatedly(&expected);
        assert_memory_equal(callers[k].call.memory, expected.call.memory, expected.call.bytes);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_needed_copies_are_made),
        cmocka_unit_test(any_failed_call_is_reported_and_falls_back),
        cmocka_unit_test(a_lost_device_or_an_aborted_kernel_leaves_no_half_results),
        cmocka_unit_test(large_arrays_are_shared_or_go_through_pinned_memory),
        cmocka_unit_test(resident_arrays_stay_on_the_device_also_in_place),
        cmocka_unit_test(a_partly_resident_array_is_an_error),
        cmocka_unit_test(threads_may_share_the_drop_in_function),
    };
    return cmocka_run_group_tests(tests, build_variant, free_variant);
}
