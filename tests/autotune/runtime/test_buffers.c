/* Arrays on a device: the caller's buffers, bound arrays, and the pool. */
#include "tests/support/calling.h"
#include "tests/support/device_run.h"
#include "tests/support/queues.h"
#include "tests/support/untimed_entry.h"

enum { N = 64 };

static const char SHIFT[] =
    "void shift(int n, const float *x, float *y) { for (int i = 0; i < n; i++) y[i] = x[i] + 100; }";

/* The temporary is read at two places, so it stays one. */
static const char TWO_PASSES[] = "#include <stdlib.h>\n"
                                 "void twice(int n, const float *x, float *y) {\n"
                                 "    float *t = malloc(n * sizeof *t), total = 0;\n"
                                 "    for (int i = 0; i < n; i++) { total += x[i]; t[i] = total; }\n"
                                 "    for (int i = 0; i < n; i++) y[i] = t[i] + t[n - 1 - i];\n"
                                 "    free(t);\n}\n";

static whet_argument floats(cl_mem buffer, size_t offset, size_t length)
{
    return whet_buffer(WHET_FLOAT, buffer, offset, length);
}

typedef struct {
    int kernels, with_events, made, freed, budget;
    double operations, bytes, seconds;
} Tally;

static void count_kernel(void *user, const whet_kernel *kernel)
{
    Tally *tally = user;
    tally->kernels++;
    tally->with_events += kernel->event != NULL;
    tally->operations += kernel->operations;
    tally->bytes += kernel->bytes;
    tally->seconds += kernel->seconds;
    assert_string_equal(kernel->function, "saxpy");
    assert_contains(kernel->name, kernel->event ? "kernel_0" : "saxpy");
}

static void *allocate(void *user, size_t bytes)
{
    Tally *tally = user;
    return tally->budget-- > 0 && ++tally->made ? malloc(bytes) : NULL;
}

static void deallocate(void *user, void *memory)
{
    ((Tally *)user)->freed++;
    free(memory);
}

static cl_mem create_buffer(void *user, cl_context context, size_t bytes)
{
    Tally *tally = user;
    if (tally->budget-- <= 0)
        return NULL;
    tally->made++;
    return clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, NULL, NULL);
}

static void release_buffer(void *user, cl_mem buffer)
{
    ((Tally *)user)->freed++;
    clReleaseMemObject(buffer);
}

static whet_pool *counting_pool(Tally *tally, int budget)
{
    tally->budget = budget;
    return whet_pool_new(&(whet_allocator){allocate, deallocate, create_buffer, release_buffer, tally}, NULL);
}

/* Whichever runs, the buffer ends as the original would leave it. */
static void buffers_work_with_every_kind_of_entry(void **state)
{
    Arena *arena = ((Workspace *)*state)->arena;
    add_cpu_entry(arena, SHIFT, N), add_opencl_entry(arena, SHIFT, N);
    Queue queue = queue_open(0);
    for (whet_entries entries = WHET_CPU_ENTRIES; entries <= WHET_ORIGINAL_ONLY; entries++) {
        whet_function *shift = open_or_fail((whet_options){.entries = entries, .queue = queue.queue});
        cl_mem x = counting_buffer(arena, queue, N, 0), y = counting_buffer(arena, queue, N, 1000);
        CALL(shift, whet_integer(10), floats(x, 3, 10), floats(y, 5, 20));
        assert_true(element_of(queue, y, 4) == 1004 && element_of(queue, y, 5) == 103);
        assert_true(element_of(queue, y, 14) == 112 && element_of(queue, y, 15) == 1015);
        float host[2] = {0};
        CALL(shift, whet_integer(2), floats(y, 5, WHET_ANY_LENGTH), WHET_ARRAY(host, 2));
        CALL(shift, whet_integer(2), WHET_ARRAY(host, 2), floats(y, 0, 2));
        CALL(shift, whet_integer(2), floats(y, 0, 2), floats(y, 0, 2));
        assert_int_equal(element_of(queue, y, 1), 404);
        assert_int_equal(whet_function_fallbacks(shift), 0);

        /* Each element is read after it was written, also where a sub-buffer hides that. */
        CALL(shift, whet_integer(8), floats(x, 0, 8), floats(x, 1, 8));
        assert_int_equal(element_of(queue, x, 8), 800);
        cl_mem part =
            clCreateSubBuffer(x, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){0, 32 * sizeof(float)}, NULL);
        CALL(shift, whet_integer(4), floats(x, 20, 4), floats(part, 21, 4));
        assert_int_equal(element_of(queue, x, 24), 420);
        assert_int_equal(whet_function_fallbacks(shift), entries == WHET_ORIGINAL_ONLY ? 0 : 2);
        whet_function_free(shift);
        clReleaseMemObject(part), clReleaseMemObject(x), clReleaseMemObject(y);
    }
    queue_close(queue);
}

static cl_mem create_any_but_a_relay(void *user, cl_context context, size_t bytes)
{
    return bytes == (N - 1) * sizeof(float) ? NULL : create_buffer(user, context, bytes);
}

/* The host can reach this buffer only through one from the pool, so the call works only if nothing is copied. */
static void buffers_stay_on_the_device(void **state)
{
    Arena *arena = ((Workspace *)*state)->arena;
    add_opencl_entry(
        arena, "float sum(int n, const float *x) { float s = 0; for (int i = 0; i < n; i++) s += x[i]; return s; }", N);
    Queue queue = queue_open(0);
    cl_mem x = counting_buffer(arena, queue, N, 0);
    cl_mem hidden = clCreateBuffer(queue.context, CL_MEM_HOST_NO_ACCESS, N * sizeof(float), NULL, NULL);
    assert_false(clEnqueueCopyBuffer(queue.queue, x, hidden, 0, 0, N * sizeof(float), 0, NULL, NULL));
    Tally tally = {.budget = 100};
    whet_pool *pool =
        whet_pool_new(&(whet_allocator){NULL, NULL, create_any_but_a_relay, release_buffer, &tally}, NULL);
    whet_function *sum = open_or_fail((whet_options){.queue = queue.queue, .pool = pool});
    float total = 0;
    CALL(sum, whet_integer(N - 1), floats(hidden, 1, N - 1), WHET_RESULT(&total));
    assert_int_equal((long)total, N * (N - 1) / 2);

    whet_function *original =
        open_or_fail((whet_options){.entries = WHET_ORIGINAL_ONLY, .context = queue.context, .pool = pool});
    whet_error error;
    assert_int_equal(whet_call(original, ARGUMENTS(whet_integer(N - 1), floats(hidden, 1, N - 1)), &error),
                     WHET_DEVICE_FAILED);
    assert_contains(error.message, "while a buffer was copied");
    whet_function_free(sum), whet_function_free(original), whet_pool_free(pool);
    clReleaseMemObject(x), clReleaseMemObject(hidden);
    queue_close(queue);
}

static void the_host_sees_what_it_reads_or_writes_itself(void **state)
{
    Arena *arena = ((Workspace *)*state)->arena;
    add_opencl_entry(arena,
                     "void f(int n, const int *at, const float *x, float *y, float *z) {\n"
                     "    for (int i = 0; i < n; i++) y[i] = z[i] = x[at[i]];\n"
                     "    switch (n) { case 3: z[0] += z[2]; }\n}\n",
                     N);
    Queue queue = queue_open(0);
    cl_mem at = buffer_of(queue, (int[]){7, 0, 5}, 3 * sizeof(int)), x = counting_buffer(arena, queue, 8, 10);
    cl_mem y = counting_buffer(arena, queue, 3, 0), z = counting_buffer(arena, queue, 3, 0);
    whet_function *f = open_or_fail((whet_options){.queue = queue.queue});
    CALL(f, whet_integer(3), whet_buffer(WHET_INT32, at, 0, 3), floats(x, 0, 8), floats(y, 0, 3), floats(z, 0, 3));
    assert_true(element_of(queue, y, 0) == 17 && element_of(queue, y, 2) == 15 && element_of(queue, z, 0) == 32);
    assert_int_equal(whet_function_fallbacks(f), 0);
    whet_function_free(f);
    clReleaseMemObject(at), clReleaseMemObject(x), clReleaseMemObject(y), clReleaseMemObject(z);
    queue_close(queue);
}

static void a_wrong_buffer_is_named(void **state)
{
    Arena *arena = ((Workspace *)*state)->arena;
    add_cpu_entry(arena, SHIFT, N);
    Queue queue = queue_open(0), other = queue_open(0);
    cl_mem x = counting_buffer(arena, queue, N, 0), foreign = counting_buffer(arena, other, N, 0);
    cl_mem input = clCreateBuffer(queue.context, CL_MEM_READ_ONLY, 64, NULL, NULL);
    cl_mem output = clCreateBuffer(queue.context, CL_MEM_WRITE_ONLY, 64, NULL, NULL);
    whet_function *shift = open_or_fail((whet_options){.queue = queue.queue});
    whet_argument n = whet_integer(4), good = floats(x, 0, N);
    assert_refused(*state, "`y` (float *) was given a buffer of another context", shift, n, good,
                   floats(foreign, 0, N));
    assert_refused(*state, "a buffer that is CL_MEM_READ_ONLY", shift, n, good, floats(input, 0, 4));
    assert_refused(*state, "a buffer that is CL_MEM_WRITE_ONLY", shift, n, floats(output, 0, 4), good);
    assert_refused(*state, "a buffer that ends before its length", shift, n, floats(x, 1, N), good);
    assert_refused(*state, "a buffer that ends before its offset", shift, n, floats(x, N + 1, 0), good);
    assert_refused(*state, "no whole number of elements", shift, n, whet_buffer(WHET_OTHER, x, 2, 16), good);
    assert_refused(*state, "has 3 elements, and needs 4", shift, n, floats(x, 0, 3), good);
    assert_refused(*state, "is NULL, and needs 4", shift, n, floats(NULL, 0, 4), good);
    assert_refused(*state, "elements of type int32", shift, n, whet_buffer(WHET_INT32, x, 0, 4), good);
    whet_error error;
    assert_null(try_open("config.json", NULL, (whet_options){.queue = queue.queue, .context = other.context}, &error));
    assert_contains(error.message, "is not the queue's");
    whet_function_free(shift);
    clReleaseMemObject(x), clReleaseMemObject(foreign), clReleaseMemObject(input), clReleaseMemObject(output);
    queue_close(queue), queue_close(other);
}

/* The test breaks the rule that a bound array must not change, and so sees which copy the kernel reads. */
static void a_bound_array_goes_to_the_device_once(void **state)
{
    add_opencl_entry(((Workspace *)*state)->arena, SHIFT, N);
    whet_function *shift = open_or_fail((whet_options){0});
    float x[4] = {1, 2, 3, 4}, y[4] = {0};
    whet_function *of_x = BIND(shift, whet_integer(4), WHET_ARRAY(x, 4));
    CALL(of_x, WHET_ARRAY(y, 4));
    x[0] = 9;
    CALL(of_x, WHET_ARRAY(y, 4));
    assert_true(y[0] == 101);

    /* Its own calls may change it, through any parameter. */
    CALL(of_x, WHET_ARRAY(x, 4));
    CALL(of_x, WHET_ARRAY(y, 4));
    assert_true(x[0] == 109 && y[0] == 209);
    whet_function *in_place = BIND(of_x, WHET_ARRAY(x, WHET_ANY_LENGTH));
    call_or_fail(in_place, NULL, 0);
    CALL(of_x, WHET_ARRAY(y, 4));
    assert_true(y[0] == 309);
    whet_function_free(shift), whet_function_free(of_x), whet_function_free(in_place);
}

static void a_bound_output_is_current_wherever_the_last_call_ran(void **state)
{
    Arena *arena = ((Workspace *)*state)->arena;
    add_cpu_entry(arena, SAXPY, 1), add_opencl_entry(arena, SAXPY, N);
    whet_function *saxpy = open_or_fail((whet_options){0});
    float x[N] = {1, 1}, y[N] = {0};
    whet_function *into_y = BIND(saxpy, whet_named("a", whet_real(1)), whet_named("y", WHET_ARRAY(y, N)));
    static const int SIZES[] = {N, N, 1, N, 1, N};
    for (int turn = 0; turn < COUNT_OF(SIZES); turn++) {
        assert_contains(selected(*state, into_y, ARGUMENTS(whet_integer(SIZES[turn]))),
                        SIZES[turn] == N ? "opencl" : "cpu");
        CALL(into_y, whet_integer(SIZES[turn]), WHET_ARRAY(x, N));
        assert_int_equal((long)y[0], turn + 1);
    }
    assert_true(y[1] == 4);
    whet_function_free(saxpy), whet_function_free(into_y);
}

static void an_input_that_the_tuned_code_does_not_need_is_not_copied(void **state)
{
    add_opencl_entry(((Workspace *)*state)->arena,
                     "void f(int n, const float *dead, const float *spare, float *y) {\n"
                     "    for (int i = 0; i < n; i++) { float t = dead[i]; t = 2; y[i] = t; }\n}\n",
                     N);
    Tally tally = {0};
    whet_pool *pool = counting_pool(&tally, 100);
    whet_function *f = open_or_fail((whet_options){.pool = pool});
    float input[2 * N] = {0}, y[N];
    whet_function *bound = BIND(f, whet_integer(N), WHET_ARRAY(input, N), WHET_ARRAY(input + N, N));
    CALL(bound, WHET_ARRAY(y, N));
    assert_true(y[N - 1] == 2);
    assert_int_equal(whet_pool_bytes(pool), sizeof y);
    whet_pool_free(pool), whet_function_free(f), whet_function_free(bound);
}

static void check_two_passes(whet_function *twice)
{
    float x[N], y[N];
    for (int index = 0; index < N; index++)
        x[index] = 1;
    CALL(twice, whet_integer(N), WHET_ARRAY(x, N), WHET_ARRAY(y, N));
    assert_true(y[0] == N + 1 && y[N - 1] == N + 1);
}

static void functions_share_a_pool_that_allocates_once(void **state)
{
    Arena *arena = ((Workspace *)*state)->arena;
    add_cpu_entry(arena, TWO_PASSES, N), add_opencl_entry(arena, TWO_PASSES, N);
    for (whet_entries entries = WHET_CPU_ENTRIES; entries <= WHET_OPENCL_ENTRIES; entries++) {
        Tally tally = {0};
        whet_pool *pool = counting_pool(&tally, 100);
        whet_function *first = open_or_fail((whet_options){.entries = entries, .pool = pool});
        whet_function *second = open_or_fail((whet_options){.entries = entries, .pool = pool});
        check_two_passes(first);
        int made = tally.made;
        check_two_passes(first), check_two_passes(second);
        assert_true(made > 0 && tally.made == made && whet_pool_bytes(pool) >= N * sizeof(float));
        whet_pool_trim(pool);
        assert_true(tally.freed == made && whet_pool_bytes(pool) == 0);

        /* Each of the allocator's answers fails in turn. */
        for (int budget = 0; budget < made; budget++) {
            tally.budget = budget;
            check_two_passes(first);
            assert_int_equal(whet_function_fallbacks(first), budget + 1);
            whet_pool_trim(pool);
        }
        tally.budget = made;
        whet_pool_free(pool);
        check_two_passes(second);
        whet_function_free(first), whet_function_free(second);
        assert_int_equal(tally.freed, tally.made);
    }
    whet_error error;
    assert_null(whet_pool_new(&(whet_allocator){.allocate = allocate}, &error));
    assert_contains(error.message, "both functions of a pair");
    whet_pool_trim(NULL);
    assert_int_equal(whet_pool_bytes(NULL), 0);
}

static void the_callback_gets_each_kernels_time_and_work(void **state)
{
    Arena *arena = ((Workspace *)*state)->arena;
    add_cpu_entry(arena, SAXPY, N), add_opencl_entry(arena, SAXPY, N);
    Queue queue = queue_open(0); /* it keeps no times */
    for (whet_entries entries = WHET_CPU_ENTRIES; entries <= WHET_ORIGINAL_ONLY; entries++) {
        Tally tally = {0};
        float x[N] = {0}, y[N] = {0};
        whet_function *saxpy = open_or_fail(
            (whet_options){.entries = entries, .queue = queue.queue, .on_kernel = count_kernel, .user = &tally});
        CALL(saxpy, whet_integer(50), whet_real(2), WHET_ARRAY(x, N), WHET_ARRAY(y, N));
        assert_true(tally.kernels == 1 && tally.seconds > 0 && tally.with_events == (entries == WHET_OPENCL_ENTRIES));
        assert_int_equal((long)tally.operations, entries == WHET_ORIGINAL_ONLY ? 0 : 2 * 50);
        assert_int_equal((long)tally.bytes, entries == WHET_ORIGINAL_ONLY ? 0 : 12 * 50);
        whet_function_free(saxpy);
    }
    queue_close(queue);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(buffers_work_with_every_kind_of_entry),
        WORKSPACE_TEST(buffers_stay_on_the_device),
        WORKSPACE_TEST(the_host_sees_what_it_reads_or_writes_itself),
        WORKSPACE_TEST(a_wrong_buffer_is_named),
        WORKSPACE_TEST(a_bound_array_goes_to_the_device_once),
        WORKSPACE_TEST(a_bound_output_is_current_wherever_the_last_call_ran),
        WORKSPACE_TEST(an_input_that_the_tuned_code_does_not_need_is_not_copied),
        WORKSPACE_TEST(functions_share_a_pool_that_allocates_once),
        WORKSPACE_TEST(the_callback_gets_each_kernels_time_and_work),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
