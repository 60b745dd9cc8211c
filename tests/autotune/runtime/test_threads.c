/* One config, pool and function in many threads. This also runs under ThreadSanitizer, so it makes its entries through
 * the `whet` program. */
#include "tests/support/calling.h"
#include "tests/support/queues.h"

#include <pthread.h>
#include <stdatomic.h>

enum { THREADS = 4, ROUNDS = 12, N = 100 };

typedef struct {
    whet_config *config;
    whet_options options;
    whet_function *function, *bound;
    Queue queue; /* or none */
    atomic_int kernels, mistakes;
} Shared;

static float ones[N];

/* TSan cannot see the dynamic linker's own lock. */
const char *__tsan_default_suppressions(void)
{
    return "called_from_lib:ld-linux*\n";
}

static void count_kernel(void *user, const whet_kernel *kernel)
{
    ((Shared *)user)->kernels += kernel->seconds >= 0;
}

static bool call_on_host(whet_function *function, whet_function *bound, int n)
{
    float y[N] = {0}, later[N] = {0};
    whet_task *task = whet_start(bound, ARGUMENTS(whet_integer(n), WHET_ARRAY(later, N)), NULL, 0, NULL);
    const whet_selection *selection = whet_select_entry(function, ARGUMENTS(whet_integer(n)), NULL);
    bool is_right =
        selection && !whet_call(function, ARGUMENTS(whet_integer(n), WHET_ARRAY(ones, N), WHET_ARRAY(y, N)), NULL);
    is_right &= !whet_task_wait(task, NULL) && y[n - 1] == (float)n + 1 && later[0] == (float)n + 1;
    whet_selection_free(selection);
    whet_task_free(task);
    return is_right;
}

static bool call_on_buffer(const Shared *shared, int n)
{
    float first = 0;
    cl_mem y = clCreateBuffer(shared->queue.context, CL_MEM_READ_WRITE, sizeof ones, NULL, NULL);
    whet_task *task =
        whet_start(shared->bound, ARGUMENTS(whet_integer(n), whet_buffer(WHET_FLOAT, y, 0, N)), NULL, 0, NULL);
    bool is_right =
        task && !clEnqueueReadBuffer(shared->queue.queue, y, CL_TRUE, 0, sizeof first, &first, 0, NULL, NULL);
    whet_task_free(task);
    clReleaseMemObject(y);
    return is_right && first == (float)n + 1;
}

static void *use(void *data)
{
    Shared *shared = data;
    whet_function *own = whet_function_open(shared->config, NULL, &shared->options, NULL);
    for (int round = 0; round < ROUNDS; round++) {
        int n = round % 2 ? N - round : 1 + round;
        whet_function *fresh = whet_function_bind(shared->bound, NULL, 0, NULL);
        shared->mistakes += !call_on_host(round % 3 ? shared->function : own, round % 2 ? shared->bound : fresh, n);
        shared->mistakes += shared->queue.queue && !call_on_buffer(shared, n);
        whet_function_free(fresh);
        whet_pool_trim(shared->options.pool);
        whet_pool_bytes(shared->options.pool);
    }
    whet_function_free(own);
    return NULL;
}

static void use_in_threads(whet_entries entries, Queue queue)
{
    Shared shared = {.config = whet_config_load("config.json", NULL), .queue = queue};
    shared.options = (whet_options){.entries = entries,
                                    .queue = queue.queue,
                                    .pool = whet_pool_new(NULL, NULL),
                                    .cache = "cache",
                                    .on_kernel = count_kernel,
                                    .user = &shared};
    shared.function = open_or_fail(shared.options);
    shared.bound = BIND(shared.function, whet_named("x", WHET_ARRAY(ones, N)));
    pthread_t threads[THREADS];
    for (int index = 0; index < THREADS; index++)
        assert_false(pthread_create(&threads[index], NULL, use, &shared));
    for (int index = 0; index < THREADS; index++)
        pthread_join(threads[index], NULL);
    whet_function_free(shared.function), whet_function_free(shared.bound);
    whet_pool_free(shared.options.pool), whet_config_free(shared.config);
    assert_int_equal(shared.mistakes, 0);
    assert_true(shared.kernels >= 2 * THREADS * ROUNDS);
}

static void many_threads_share_everything(void **state)
{
    write_file("kernel.c", "void f(int n, const float *x, float *y) {\n"
                           "    float total = 0;\n"
                           "    for (int i = 0; i < n; i++) total += x[i];\n"
                           "    for (int i = 0; i < n; i++) y[i] = total + x[i];\n}\n");
    setenv("OMP_NUM_THREADS", "1", true);
    run_expecting(*state, 0, "whet tune kernel.c --set n=4 --device cpu --evaluations 1");
    run_expecting(*state, 0, "whet tune kernel.c --set n=100 --device opencl --evaluations 1");
    for (int index = 0; index < N; index++)
        ones[index] = 1;
    use_in_threads(WHET_CPU_ENTRIES, (Queue){0});
    use_in_threads(WHET_ANY_ENTRY, (Queue){0});
    Queue queue = queue_open(CL_QUEUE_PROFILING_ENABLE);
    use_in_threads(WHET_ANY_ENTRY, queue);
    queue_close(queue);
}

int main(void)
{
    const struct CMUnitTest tests[] = {WORKSPACE_TEST(many_threads_share_everything)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
