/* libwhet-jit in programs that have a life of their own: devices, globals, closed streams and children. */
#include "tests/support/jitting.h"
#include "tests/support/queues.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum { N = 50 };

static void buffers_do_as_arrays_on_either_device(void **state)
{
    Workspace *workspace = *state;
    Queue queue = queue_open(0);
    const char *const *tunings[] = {NULL, (const char *[]){"--device", "opencl", NULL}};
    for (int index = 0; index < COUNT_OF(tunings); index++) {
        whet_jit *jit =
            jit_or_fail(workspace, (whet_jit_options){.tuning = tunings[index]}, (whet_options){.queue = queue.queue});
        whet_callable *f = expressions_or_fail(jit, "y = x + y * z; s = sum(y)");
        cl_mem both = counting_buffer(workspace->arena, queue, 2 * N, 0);
        float z[N], s = 0;
        for (int i = 0; i < N; i++)
            z[i] = 2;
        whet_argument x = whet_named("x", whet_buffer(WHET_FLOAT, both, 0, N));
        assert_jit_refuses(workspace, "`y` overlaps `x`", f, x, whet_named("y", whet_buffer(WHET_FLOAT, both, 1, N)),
                           VECTOR(z, N));
        const whet_specialization *ran =
            JIT_CALL(f, x, whet_named("y", whet_buffer(WHET_FLOAT, both, N, N)), VECTOR(z, N), SCALAR(s));
        assert_is_variant(workspace, ran);
        assert_contains(selected(workspace, ran->function, NULL, 0), index ? "opencl" : "cpu");
        assert_int_equal(element_of(queue, both, N - 1), N - 1);
        assert_int_equal(element_of(queue, both, N + 7), 7 + 2 * (N + 7));
        assert_int_equal((long)s, 3 * N * (N - 1) / 2 + 2 * N * N);
        whet_jit_free(jit);
        clReleaseMemObject(both);
    }
    queue_close(queue);
}

static void globals_are_the_programs_own(void **state)
{
    Workspace *workspace = *state;
    whet_jit *jit = plain_jit(workspace);
    whet_callable *f =
        function_or_fail(jit, "int gain = 3;\nvoid f(int n, int *x) { for (int i = 0; i < n; i++) x[i] += gain; }");
    int x[N] = {0}, gain = 5;
    assert_jit_refuses(workspace, "`gain`", f, whet_integer(N), VECTOR(x, N));
    const whet_specialization *ran = whet_jit_specialize(f, ARGUMENTS(whet_integer(N), VECTOR(x, N)), NULL, 0, NULL);
    assert_null(ran->problem);
    whet_function *bound = BIND(ran->function, SCALAR(gain));
    CALL(bound, whet_integer(N), VECTOR(x, N));
    gain = 100;
    CALL(bound, whet_integer(N), VECTOR(x, N));
    assert_int_equal(x[N - 1], 105);
    whet_function_free(bound);
    whet_jit_free(jit);
}

static void a_daemon_may_close_its_streams_and_leave_its_folder(void **state)
{
    Workspace *workspace = *state;
    assert_false(symlink(workspace->whet, "near"));
    whet_jit *jit = jit_or_fail(workspace, (whet_jit_options){.program = "./near"}, (whet_options){0});
    pid_t daemon = fork();
    if (!daemon) {
        (void)signal(SIGCHLD, SIG_IGN);
        for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
            close(stream);
        long s = 0;
        whet_argument arguments[] = {whet_named("n", whet_integer(N)), SCALAR(s)};
        whet_callable *f = chdir("/") ? NULL : whet_jit_expressions(jit, "s = sum(i)", NULL);
        bool is_right = whet_jit_call(f, arguments, 2, NULL) == WHET_OK && s == N * (N - 1) / 2;
        _exit(!is_right || whet_jit_specialize(f, arguments, 2, NULL, 0, NULL)->problem || dup(STDIN_FILENO) >= 0);
    }
    int status = -1;
    assert_int_equal(waitpid(daemon, &status, 0), daemon);
    assert_int_equal(status, 0);
    assert_contains(list_folder(workspace, "cache"), ".jit");
    whet_jit_free(jit);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(a_daemon_may_close_its_streams_and_leave_its_folder), /* before there are threads */
        WORKSPACE_TEST(buffers_do_as_arrays_on_either_device),
        WORKSPACE_TEST(globals_are_the_programs_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
