/* Asynchronous calls. An event that the test completes itself holds each one back, so nothing rests on timing. */
#include "tests/support/calling.h"
#include "tests/support/queues.h"
#include "tests/support/untimed_entry.h"

#include <stdatomic.h>

enum { N = 64 };

static whet_task *start_after(whet_function *function, cl_event event, const whet_argument *arguments, size_t count)
{
    whet_error error;
    whet_task *task = whet_start(function, arguments, count, &event, event != NULL, &error);
    if (!task)
        fail_msg("%s", error.message);
    return task;
}

static whet_task *start_saxpy(whet_function *saxpy, cl_event event, cl_mem x, cl_mem y, size_t offset)
{
    return start_after(saxpy, event,
                       ARGUMENTS(whet_integer(8), whet_real(2), whet_buffer(WHET_FLOAT, x, 0, 8),
                                 whet_buffer(WHET_FLOAT, y, offset, 8)));
}

static void count_kernel(void *user, const whet_kernel *kernel)
{
    *(atomic_int *)user += kernel->seconds > 0;
}

static void check_order(Arena *arena, whet_entries entries, cl_command_queue_properties properties, bool reports)
{
    Queue queue = queue_open(properties);
    atomic_int kernels = 0;
    whet_function *saxpy = open_or_fail((whet_options){
        .entries = entries, .queue = queue.queue, .on_kernel = reports ? count_kernel : NULL, .user = &kernels});
    cl_mem x = counting_buffer(arena, queue, N, 0), y = counting_buffer(arena, queue, N, 100);
    cl_event gate = clCreateUserEvent(queue.context, NULL), written = NULL;
    assert_false(clEnqueueWriteBuffer(queue.queue, x, CL_FALSE, 0, sizeof(float), &(float){5}, 1, &gate, &written));

    /* The second overlaps its input, so the host must run it between the other two. */
    whet_task *tasks[] = {start_saxpy(saxpy, written, x, y, 0), start_saxpy(saxpy, NULL, y, y, 1),
                          start_saxpy(saxpy, NULL, y, x, 0)};
    cl_event last = whet_task_event(tasks[2]);
    assert_false(has_ended(whet_task_event(tasks[0])) || has_ended(last));
    float result = 0;
    cl_event read = NULL;
    bool in_order = !(properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    assert_false(clEnqueueReadBuffer(queue.queue, x, CL_FALSE, sizeof(float), sizeof(float), &result, !in_order,
                                     in_order ? NULL : &last, &read));
    whet_task_free(tasks[1]);
    clReleaseMemObject(y);
    assert_false(clSetUserEventStatus(gate, CL_COMPLETE) || clWaitForEvents(1, &read));
    assert_int_equal((long)result, 2 * (2 * 110 + 103) + 1);

    whet_function_free(saxpy);
    assert_int_equal(whet_task_wait(tasks[2], NULL), WHET_OK);
    assert_true(has_ended(last));
    assert_int_equal(kernels, reports ? 3 : 0);
    cl_event kernel = whet_task_kernel_event(tasks[0], 0);
    assert_true(entries == WHET_OPENCL_ENTRIES ? has_ended(kernel) : !kernel);
    assert_null(whet_task_kernel_event(tasks[0], 1));
    whet_task_free(tasks[0]), whet_task_free(tasks[2]);
    clReleaseEvent(gate), clReleaseEvent(written), clReleaseEvent(read), clReleaseMemObject(x);
    queue_close(queue);
}

static void tasks_take_their_turn_among_the_callers_commands(void **state)
{
    Arena *arena = ((Workspace *)*state)->arena;
    add_cpu_entry(arena, SAXPY, N), add_opencl_entry(arena, SAXPY, N);
    static const cl_command_queue_properties PROPERTIES[] = {0, CL_QUEUE_PROFILING_ENABLE,
                                                             CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE};
    for (whet_entries entries = WHET_CPU_ENTRIES; entries <= WHET_OPENCL_ENTRIES; entries++)
        for (int index = 0; index < COUNT_OF(PROPERTIES); index++) {
            check_order(arena, entries, PROPERTIES[index], false);
            check_order(arena, entries, PROPERTIES[index], true);
        }
}

static void kernels_go_into_the_callers_queue_at_once(void **state)
{
    Arena *arena = ((Workspace *)*state)->arena;
    add_opencl_entry(arena, SAXPY, N);
    Queue queue = queue_open(0);
    whet_function *saxpy = open_or_fail((whet_options){.queue = queue.queue});
    float x[8] = {0, 1};
    whet_function *of_x = BIND(saxpy, whet_integer(8), whet_real(2), WHET_ARRAY(x, 8));
    cl_mem y = counting_buffer(arena, queue, N, 100);
    cl_event gate = clCreateUserEvent(queue.context, NULL);
    whet_task *task = start_after(of_x, gate, ARGUMENTS(whet_buffer(WHET_FLOAT, y, 0, 8)));

    cl_event kernel = whet_task_kernel_event(task, 0);
    cl_command_queue used = NULL;
    assert_false(clGetEventInfo(kernel, CL_EVENT_COMMAND_QUEUE, sizeof(cl_command_queue), (void *)&used, NULL));
    assert_true(used == queue.queue && !has_ended(kernel));
    clSetUserEventStatus(gate, CL_COMPLETE);
    assert_int_equal(element_of(queue, y, 1), 103);
    whet_task_free(task), whet_function_free(saxpy), whet_function_free(of_x);
    clReleaseEvent(gate), clReleaseMemObject(y);
    queue_close(queue);
}

static void tasks_need_no_device(void **state)
{
    add_cpu_entry(((Workspace *)*state)->arena,
                  "int f(int *count, int *x) { for (int i = 0; i < *count; i++) x[i]++; return ++*count; }", N);
    whet_function *f = open_or_fail((whet_options){0});
    int count = 1, x[3] = {0}, results[4] = {0};
    whet_task *tasks[3];
    for (int index = 0; index < 3; index++)
        tasks[index] =
            start_after(f, NULL, ARGUMENTS(WHET_ARRAY(&count, 1), WHET_ARRAY(x, 3), WHET_RESULT(&results[index])));
    assert_null(whet_task_event(tasks[0]));
    assert_int_equal(whet_task_wait(tasks[2], NULL), WHET_OK);
    assert_memory_equal(results, ((int[]){2, 3, 4, 0}), sizeof results);
    assert_memory_equal(x, ((int[]){3, 2, 1}), sizeof x);

    whet_error error;
    assert_null(whet_start(f, ARGUMENTS(WHET_ARRAY(&count, 1)), NULL, 0, &error));
    assert_contains(error.message, "`x` (int *) is missing");
    assert_null(whet_start(f, ARGUMENTS(WHET_ARRAY(&count, 1), WHET_ARRAY(x, 3)), &(cl_event){NULL}, 1, &error));
    assert_contains(error.message, "for a wait list, the function must be opened with a queue");
    whet_function_free(f);
    for (int index = 0; index < 3; index++)
        whet_task_free(tasks[index]);
}

static void a_length_in_memory_is_checked_when_the_task_runs(void **state)
{
    add_cpu_entry(((Workspace *)*state)->arena,
                  "void f(const int *count, float *x) { for (int i = 0; i < count[0]; i++) x[i] = 1; }", N);
    Queue queue = queue_open(0);
    whet_function *f = open_or_fail((whet_options){.queue = queue.queue});
    int count = 1;
    float x[2] = {0};
    cl_event gate = clCreateUserEvent(queue.context, NULL);
    whet_task *task = start_after(f, gate, ARGUMENTS(WHET_ARRAY(&count, 1), WHET_ARRAY(x, 2)));
    count = 3;
    clSetUserEventStatus(gate, CL_COMPLETE);
    whet_error error;
    assert_int_equal(whet_task_wait(task, &error), WHET_BAD_ARGUMENT);
    assert_contains(error.message, "`x` (float *) has 2 elements, and needs 3");
    cl_int ending = CL_COMPLETE;
    clGetEventInfo(whet_task_event(task), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof ending, &ending, NULL);
    assert_true(ending < 0);

    /* The queue goes on. */
    count = 2;
    CALL(f, WHET_ARRAY(&count, 1), WHET_ARRAY(x, 2));
    assert_true(x[1] == 1);
    whet_task_free(task), whet_function_free(f);
    clReleaseEvent(gate);
    queue_close(queue);
}

static void what_goes_by_value_is_copied(void **state)
{
    typedef struct {
        _Alignas(64) int first;
        int second;
    } Pair;
    add_cpu_entry(
        ((Workspace *)*state)->arena,
        "typedef struct { _Alignas(64) int first; int second; } Pair;\n"
        "void f(int n, Pair pair, long double a, int *y) { for (int i = 0; i < n; i++) y[i] = pair.second + a; }",
        N);
    Queue queue = queue_open(0);
    whet_function *f = open_or_fail((whet_options){.queue = queue.queue});
    Pair pair = {0, 1};
    long double a = 10;
    int started = 0, called = 0;
    whet_function *half = BIND(f, whet_integer(1), WHET_ARRAY(&pair, 1)), *bound = BIND(half, WHET_ARRAY(&a, 1));
    cl_event gate = clCreateUserEvent(queue.context, NULL);
    whet_task *task = start_after(
        f, gate, ARGUMENTS(whet_integer(1), WHET_ARRAY(&pair, 1), WHET_ARRAY(&a, 1), WHET_ARRAY(&started, 1)));
    pair.second = 2;
    a = 20;
    whet_function_free(half);
    clSetUserEventStatus(gate, CL_COMPLETE);
    CALL(bound, WHET_ARRAY(&called, 1));
    assert_true(started == 11 && called == 11);
    whet_task_free(task), whet_function_free(f), whet_function_free(bound);
    clReleaseEvent(gate);
    queue_close(queue);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(tasks_take_their_turn_among_the_callers_commands),
        WORKSPACE_TEST(kernels_go_into_the_callers_queue_at_once),
        WORKSPACE_TEST(tasks_need_no_device),
        WORKSPACE_TEST(a_length_in_memory_is_checked_when_the_task_runs),
        WORKSPACE_TEST(what_goes_by_value_is_copied),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
