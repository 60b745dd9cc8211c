/* Fails each allocation in turn, and counts those of a warm call. This program has its own malloc, so the C library's,
 * the dynamic linker's and Jansson's allocations are among them. OpenMP's and the OpenCL driver's are spared: they end
 * the process. */
#include "tests/support/calling.h"
#include "tests/support/queues.h"
#include "tests/support/untimed_entry.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <whet/jit.h>

#ifdef __SANITIZE_ADDRESS__
#define UNDERLYING(name) __interceptor_##name
#else
#define UNDERLYING(name) __libc_##name
#endif

/* NOLINTBEGIN(bugprone-reserved-identifier) */
void *UNDERLYING(malloc)(size_t bytes);
void *UNDERLYING(calloc)(size_t count, size_t bytes);
void *UNDERLYING(realloc)(void *memory, size_t bytes);

/* LeakSanitizer passes over what the dynamic linker allocates, but the malloc below hides that caller from it. */
const char *__lsan_default_suppressions(void)
{
    return "leak:ld-linux\n";
}
/* NOLINTEND(bugprone-reserved-identifier) */

static _Thread_local struct {
    bool is_counting, with_libraries;
    long count, doomed;
    bool for_good; /* all fail from that one on */
} watch;

__attribute__((no_sanitize("address", "undefined"))) static bool is_doomed(const void *caller)
{
    if (!watch.is_counting)
        return false;
    Dl_info place = {0};
    watch.is_counting = false;
    const char *file = dladdr(caller, &place) ? place.dli_fname : "";
    bool is_whets = strstr(file, "test_allocations") || strstr(file, "/proc/") || strstr(file, ".bundle/");
    bool counts = is_whets || (watch.with_libraries &&
                               (strstr(file, "/libc.") || strstr(file, "/ld-linux") || strstr(file, "/libjansson.")));
    watch.is_counting = true;
    watch.count += counts;
    if (!counts || watch.count < watch.doomed || !watch.doomed || (watch.count > watch.doomed && !watch.for_good))
        return false;
    errno = ENOMEM;
    return true;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
__attribute__((no_sanitize("address", "undefined"))) void *malloc(size_t bytes)
{
    return is_doomed(__builtin_return_address(0)) ? NULL : UNDERLYING(malloc)(bytes);
}

__attribute__((no_sanitize("address", "undefined"))) void *calloc(size_t count, size_t bytes)
{
    return is_doomed(__builtin_return_address(0)) ? NULL : UNDERLYING(calloc)(count, bytes);
}

__attribute__((no_sanitize("address", "undefined"))) void *realloc(void *memory, size_t bytes)
{
    return is_doomed(__builtin_return_address(0)) ? NULL : UNDERLYING(realloc)(memory, bytes);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

enum { N = 16 };

static const char TWO_PASSES[] = "float lift;\n"
                                 "void f(int n, const float *x, float *y) {\n"
                                 "    float t[n], total = 0;\n"
                                 "    for (int i = 0; i < n; i++) { total += x[i]; t[i] = total; }\n"
                                 "    for (int i = 0; i < n; i++) y[i] = t[i] + t[n - 1 - i] + lift;\n"
                                 "}\n";

static float ones[N] = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1}, lift = 100;

static void ignore_kernel(void *user, const whet_kernel *kernel)
{
    (void)user, (void)kernel;
}

/* Everything that a program may do, until something fails. Whatever succeeds must be right. */
static bool use_everything(whet_options options, whet_config *loaded, whet_error *error)
{
    float y[N] = {0}, later[N] = {0};
    options.on_kernel = ignore_kernel;
    options.pool = whet_pool_new(NULL, error);
    whet_config *config = !options.pool || loaded ? NULL : whet_config_load("config.json", error);
    whet_function *f =
        options.pool && (loaded || config) ? whet_function_open(loaded ? loaded : config, "f", &options, error) : NULL;
    whet_function *bound =
        f ? whet_function_bind(
                f, ARGUMENTS(whet_integer(N), WHET_ARRAY(ones, N), whet_named("lift", WHET_ARRAY(&lift, 1))), error)
          : NULL;
    const whet_selection *selection = bound ? whet_select_entry(bound, NULL, 0, error) : NULL;
    bool has_run = selection && whet_call(bound, ARGUMENTS(WHET_ARRAY(y, N)), error) == WHET_OK;
    whet_task *task = has_run ? whet_start(bound, ARGUMENTS(WHET_ARRAY(later, N)), NULL, 0, error) : NULL;
    bool succeeded = task && whet_task_wait(task, error) == WHET_OK;
    whet_task_free(task);
    whet_selection_free(selection);
    whet_function_free(bound), whet_function_free(f);
    whet_config_free(config);
    whet_pool_free(options.pool);
    watch.is_counting = false;
    assert_int_equal((long)y[N - 1], has_run ? N + 101 : 0);
    assert_int_equal((long)later[0], succeeded ? N + 101 : 0);
    return succeeded;
}

static void fail_each(Workspace *workspace, whet_options options, whet_config *loaded, bool with_libraries, long least)
{
    whet_error error = {0};
    if (!use_everything(options, loaded, &error))
        fail_msg("%s", error.message);
    int descriptors = count_occurrences(list_folder(workspace, "/proc/self/fd"), " "), failures = 0;
    for (int for_good = 0; for_good < 2; for_good++) {
        watch.count = 0;
        for (long doomed = 1; watch.count >= doomed - 1; doomed++) {
            watch = (__typeof__(watch)){true, with_libraries, 0, doomed, for_good};
            error.status = WHET_OK;
            if (use_everything(options, loaded, &error))
                continue;
            failures++;
            assert_true(watch.count >= doomed);
            if (error.status != WHET_OUT_OF_MEMORY)
                fail_msg("allocation %ld: %s", doomed, error.message);
        }
    }
    assert_true(failures >= least);
    assert_int_equal(count_occurrences(list_folder(workspace, "/proc/self/fd"), " "), descriptors);
}

static void every_failure_is_survived_with_a_bundle(void **state)
{
    add_cpu_entry(((Workspace *)*state)->arena, TWO_PASSES, N);
    run_expecting(*state, 0, "whet build config.json");
    fail_each(*state, (whet_options){.cache = "cache", .never_compile = true}, NULL, true, 500);
}

static void every_failure_is_survived_while_compiling(void **state)
{
    add_cpu_entry(((Workspace *)*state)->arena, TWO_PASSES, N);
    whet_config *config = whet_config_load("config.json", NULL);
    fail_each(*state, (whet_options){.cache = "cache"}, config, true, 10);
    fail_each(*state, (whet_options){.cache = "config.json/none", .entries = WHET_ORIGINAL_ONLY}, config, false, 10);
    whet_config_free(config);
}

static void every_failure_is_survived_on_a_device(void **state)
{
    add_opencl_entry(((Workspace *)*state)->arena, TWO_PASSES, N);
    whet_config *config = whet_config_load("config.json", NULL);
    Queue queue = queue_open(0);
    fail_each(*state, (whet_options){.cache = "cache", .queue = queue.queue}, config, false, 10);
    queue_close(queue);
    whet_config_free(config);
}

static whet_status evaluate_in_a_new_jit(const char *program)
{
    whet_error error = {0};
    whet_jit *jit = whet_jit_new(&(whet_jit_options){.program = program}, &(whet_options){.cache = "cache"}, &error);
    whet_callable *f = jit ? whet_jit_expressions(jit, "r = 2*x", &error) : NULL;
    whet_argument x = whet_named("x", WHET_ARRAY(ones, N));
    whet_jit_result r = {.name = "r"};
    whet_status status = f ? whet_jit_evaluate(f, &x, 1, &r, 1, &error) : error.status;
    watch.is_counting = false;
    if (f && status != WHET_OK) /* the failure must leave the whet_jit fit for use */
        assert_true(!r.memory && whet_jit_evaluate(f, &x, 1, &r, 1, NULL) == WHET_OK);
    assert_true(!f || ((float *)r.memory)[N - 1] == 2);
    free(r.memory);
    whet_jit_free(jit);
    return status;
}

static void every_failure_is_survived_by_the_jit(void **state)
{
    Workspace *workspace = *state;
    assert_int_equal(evaluate_in_a_new_jit(workspace->whet), WHET_OK);
    int descriptors = count_occurrences(list_folder(workspace, "/proc/self/fd"), " "), failures = 0;
    watch.count = 0;
    for (long doomed = 1; watch.count >= doomed - 1; doomed++) {
        watch = (__typeof__(watch)){true, false, 0, doomed, false};
        whet_status status = evaluate_in_a_new_jit(workspace->whet);
        assert_true(status == WHET_OK || status == WHET_OUT_OF_MEMORY);
        failures += status != WHET_OK;
    }
    assert_true(failures >= 10);
    assert_int_equal(count_occurrences(list_folder(workspace, "/proc/self/fd"), " "), descriptors);
}

static void a_warm_call_allocates_nothing(void **state)
{
    Arena *arena = ((Workspace *)*state)->arena;
    add_cpu_entry(arena, TWO_PASSES, N);
    whet_pool *pool = whet_pool_new(NULL, NULL);
    whet_function *f = open_or_fail((whet_options){.pool = pool, .on_kernel = ignore_kernel});
    whet_function *bound = BIND(f, whet_named("lift", WHET_ARRAY(&lift, 1)));
    float y[N];
    long counts[2];
    for (int turn = 0; turn < 2; turn++) {
        watch = (__typeof__(watch)){true, true, 0, 0, false};
        CALL(bound, whet_integer(N), whet_named("y", WHET_ARRAY(y, N)), whet_named("x", WHET_ARRAY(ones, N)));
        watch.is_counting = false;
        counts[turn] = watch.count;
    }
    assert_true(counts[0] >= 4 && counts[1] == 0); /* the scratch and the list of kernels, each with its block */
    whet_function_free(f), whet_function_free(bound), whet_pool_free(pool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(a_warm_call_allocates_nothing),
        WORKSPACE_TEST(every_failure_is_survived_with_a_bundle),
        WORKSPACE_TEST(every_failure_is_survived_while_compiling),
        WORKSPACE_TEST(every_failure_is_survived_on_a_device),
        WORKSPACE_TEST(every_failure_is_survived_by_the_jit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
