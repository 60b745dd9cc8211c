/* Arrays that have two copies, one on the host and one on the device, which must agree however they are used. */
#include "tests/support/calling.h"
#include "tests/support/queues.h"
#include "tests/support/untimed_entry.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

enum { N = 64, ROUNDS = 300 };

static whet_argument floats(cl_mem buffer, size_t offset, size_t length)
{
    return whet_buffer(WHET_FLOAT, buffer, offset, length);
}

static const char STRIDED[] = "void f(int n, int step, const float *x, float *y) {\n"
                              "    for (int i = 0; i < n; i++) y[i * step] = x[i - 1] + x[i];\n}\n";

static void subscripts_below_zero_reach_before_a_buffers_offset(void **state)
{
    Arena *arena = ((Workspace *)*state)->arena;
    add_opencl_entry(arena, STRIDED, N);
    Queue queue = queue_open(0);
    for (whet_entries entries = WHET_OPENCL_ENTRIES; entries <= WHET_ORIGINAL_ONLY; entries++) {
        whet_function *f = open_or_fail((whet_options){.entries = entries, .queue = queue.queue});
        cl_mem x = counting_buffer(arena, queue, N, 0), y = counting_buffer(arena, queue, N, 1000);
        CALL(f, whet_integer(3), whet_integer(-2), floats(x, 10, 3), floats(y, 5, 1));
        assert_int_equal(element_of(queue, y, 5), 9 + 10);
        assert_int_equal(element_of(queue, y, 1), 11 + 12);
        assert_true(element_of(queue, y, 0) == 1000 && element_of(queue, y, 2) == 1002);
        CALL(f, whet_integer(0), whet_integer(-2), floats(x, 0, 0), floats(y, 0, 0));
        whet_function_free(f);
        clReleaseMemObject(x), clReleaseMemObject(y);
    }
    queue_close(queue);
}

static void subscripts_below_zero_go_with_bound_arrays(void **state)
{
    add_opencl_entry(((Workspace *)*state)->arena, STRIDED, N);
    whet_function *f = open_or_fail((whet_options){0});
    float x[] = {1, 2, 4}, y[2] = {0};
    whet_function *of_x = BIND(f, whet_named("x", WHET_ARRAY(x + 1, 2)));
    CALL(of_x, whet_integer(2), whet_integer(1), WHET_ARRAY(y, 2));
    assert_true(y[0] == 3 && y[1] == 6);
    assert_int_equal(whet_function_fallbacks(of_x), 0);
    whet_function_free(f), whet_function_free(of_x);
}

static void a_write_below_zero_outdates_the_bound_array_that_it_hits(void **state)
{
    add_opencl_entry(((Workspace *)*state)->arena,
                     "void f(int n, const float *x, float *y) { for (int i = 0; i < n; i++) y[-i] = x[i] + 1; }", N);
    whet_function *f = open_or_fail((whet_options){0});
    float x[] = {1, 2, 0}, y[2] = {0};
    whet_function *of_x = BIND(f, whet_integer(2), WHET_ARRAY(x, 2));
    CALL(of_x, WHET_ARRAY(y + 1, 1));
    CALL(of_x, WHET_ARRAY(x + 2, 1));
    CALL(of_x, WHET_ARRAY(y + 1, 1));
    assert_true(x[1] == 3 && y[0] == 4);
    whet_function_free(f), whet_function_free(of_x);
}

static void a_later_region_that_leaves_a_bound_array_falls_back(void **state)
{
    add_opencl_entry(((Workspace *)*state)->arena,
                     "void f(int n, const int *at, const float *x, float *y) {\n"
                     "    for (int i = 0; i < n; i++) y[i] += 100;\n"
                     "    volatile int between = 0;\n    between = 1;\n"
                     "    for (int i = 0; i < n; i++) y[i] += x[at[i]];\n}\n",
                     N);
    whet_function *f = open_or_fail((whet_options){0});
    float x[] = {1, 2}, y[2] = {0};
    int at[] = {0, -1};
    whet_function *all = BIND(f, whet_integer(2), WHET_ARRAY(at, 2), WHET_ARRAY(x + 1, 1), WHET_ARRAY(y, 2));
    call_or_fail(all, NULL, 0);
    assert_true(y[0] == 102 && y[1] == 101);
    assert_int_equal(whet_function_fallbacks(all), 1);
    whet_function_free(f), whet_function_free(all);
}

static float *first_of(const float *x)
{
    return (float *)x;
}

static void a_write_that_casts_const_away_reaches_the_buffer(void **state)
{
    Arena *arena = ((Workspace *)*state)->arena;
    add_cpu_entry(arena,
                  "float *first_of(const float *);\n"
                  "void f(int n, const float *x, float *y) {\n"
                  "    for (int i = 0; i < n; i++) y[i] = x[i];\n"
                  "    first_of(x)[1] = 77;\n}\n",
                  N);
    Queue queue = queue_open(0);
    whet_function *f = open_or_fail((whet_options){.queue = queue.queue});
    whet_function *ready = BIND(f, whet_named("first_of", WHET_FUNCTION(first_of)));
    cl_mem x = counting_buffer(arena, queue, N, 0), y = counting_buffer(arena, queue, N, 0);
    CALL(ready, whet_integer(4), floats(x, 2, 4), floats(y, 0, 4));
    assert_true(element_of(queue, x, 3) == 77 && element_of(queue, x, 4) == 4 && element_of(queue, y, 1) == 3);
    whet_function_free(f), whet_function_free(ready);
    clReleaseMemObject(x), clReleaseMemObject(y);
    queue_close(queue);
}

static void the_host_gets_at_buffers_that_are_closed_to_it(void **state)
{
    static const cl_mem_flags FLAGS[] = {CL_MEM_HOST_NO_ACCESS, CL_MEM_HOST_READ_ONLY, CL_MEM_HOST_WRITE_ONLY};
    Arena *arena = ((Workspace *)*state)->arena;
    add_cpu_entry(arena, SAXPY, N);
    Queue queue = queue_open(0);
    whet_function *saxpy = open_or_fail((whet_options){.queue = queue.queue});
    for (int index = 0; index < COUNT_OF(FLAGS); index++) {
        cl_mem open = counting_buffer(arena, queue, N, 0);
        cl_mem closed = clCreateBuffer(queue.context, FLAGS[index], N * sizeof(float), NULL, NULL);
        assert_false(clEnqueueCopyBuffer(queue.queue, open, closed, 0, 0, N * sizeof(float), 0, NULL, NULL));
        CALL(saxpy, whet_integer(2), whet_real(100), floats(closed, 3, 2), floats(closed, 10, 2));
        assert_false(clEnqueueCopyBuffer(queue.queue, closed, open, 0, 0, N * sizeof(float), 0, NULL, NULL));
        assert_true(element_of(queue, open, 11) == 411 && element_of(queue, open, 12) == 12);
        clReleaseMemObject(open), clReleaseMemObject(closed);
    }
    whet_function_free(saxpy);
    queue_close(queue);
}

typedef struct {
    whet_function *function;
    int first, failures;
    atomic_bool has_ended;
} Part;

static void *count_up(void *data)
{
    Part *part = data;
    for (int round = 0; round < ROUNDS; round++)
        part->failures +=
            whet_call(part->function, ARGUMENTS(whet_integer(N), whet_integer(part->first)), NULL) != WHET_OK;
    part->has_ended = true;
    return NULL;
}

/* Two are on the device, and this one is on the CPU. */
static void threads_write_their_own_parts_of_a_bound_array(void **state)
{
    static const char SOURCE[] = "void f(int n, int first, int *y) { for (int i = 0; i < n; i++) y[first + i]++; }";
    Arena *arena = ((Workspace *)*state)->arena;
    add_cpu_entry(arena, SOURCE, 1), add_opencl_entry(arena, SOURCE, N);
    whet_function *f = open_or_fail((whet_options){0});
    int y[1 + 2 * N] = {0}, own_rounds = 0;
    whet_function *into_y = BIND(f, whet_named("y", WHET_ARRAY(y, COUNT_OF(y))));
    Part parts[] = {{.function = into_y, .first = 1}, {.function = into_y, .first = 1 + N}};
    pthread_t threads[COUNT_OF(parts)];
    for (int index = 0; index < COUNT_OF(parts); index++)
        assert_false(pthread_create(&threads[index], NULL, count_up, &parts[index]));
    for (; !parts[0].has_ended || !parts[1].has_ended; own_rounds++) {
        CALL(into_y, whet_integer(1), whet_integer(0));
        usleep(20);
    }
    for (int index = 0; index < COUNT_OF(parts); index++)
        assert_true(!pthread_join(threads[index], NULL) && !parts[index].failures);
    for (int index = 0; index < COUNT_OF(y); index++)
        assert_int_equal(y[index], index ? ROUNDS : own_rounds);
    whet_function_free(f), whet_function_free(into_y);
}

/* The test breaks the rule that a bound array must not change, and so sees which copy the kernel reads. */
static void a_bound_output_stays_on_the_device_from_task_to_task(void **state)
{
    add_opencl_entry(((Workspace *)*state)->arena, SAXPY, N);
    Queue queue = queue_open(0);
    whet_function *saxpy = open_or_fail((whet_options){.queue = queue.queue});
    float x = 1, y = 0;
    whet_function *all = BIND(saxpy, whet_integer(1), whet_real(1), WHET_ARRAY(&x, 1), WHET_ARRAY(&y, 1));
    for (int round = 1; round <= 2; round++) {
        whet_task *task = whet_start(all, NULL, 0, NULL, 0, NULL);
        assert_int_equal(whet_task_wait(task, NULL), WHET_OK);
        assert_int_equal((long)y, round);
        y = 100;
        whet_task_free(task);
    }
    whet_function_free(saxpy), whet_function_free(all);
    queue_close(queue);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(subscripts_below_zero_reach_before_a_buffers_offset),
        WORKSPACE_TEST(subscripts_below_zero_go_with_bound_arrays),
        WORKSPACE_TEST(a_write_below_zero_outdates_the_bound_array_that_it_hits),
        WORKSPACE_TEST(a_later_region_that_leaves_a_bound_array_falls_back),
        WORKSPACE_TEST(a_write_that_casts_const_away_reaches_the_buffer),
        WORKSPACE_TEST(the_host_gets_at_buffers_that_are_closed_to_it),
        WORKSPACE_TEST(threads_write_their_own_parts_of_a_bound_array),
        WORKSPACE_TEST(a_bound_output_stays_on_the_device_from_task_to_task),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
