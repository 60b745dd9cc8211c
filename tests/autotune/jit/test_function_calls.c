/* C text through libwhet-jit, its cache on disk, and what it does when whet cannot help. */
#include "tests/support/installed.h"
#include "tests/support/jitting.h"

#include <signal.h>
#include <string.h>

static const char SHIFT[] = "long shift(int n, int by, const int *x, int *y)\n"
                            "{\n"
                            "    long total = 0;\n"
                            "    for (int i = 0; i < n; i++)\n"
                            "        total += y[i] = x[i] + by;\n"
                            "    return total;\n"
                            "}\n";

static const whet_specialization *check_shift(whet_jit *jit, int n, int by)
{
    int x[300], y[300];
    for (int i = 0; i < 300; i++)
        x[i] = y[i] = i;
    long total = -1;
    const whet_specialization *ran = JIT_CALL(function_or_fail(jit, SHIFT), whet_integer(n), whet_integer(by),
                                              VECTOR(y, 300), VECTOR(x, 300), WHET_RESULT(&total));
    for (int i = 0; i < 300; i++)
        assert_int_equal(y[i], i < n ? i + by : i);
    assert_int_equal(total, n * (n - 1) / 2 + (long)n * by);
    return ran;
}

static void only_sizes_and_larger_budgets_specialize_again(void **state)
{
    Workspace *workspace = *state;
    whet_jit *jit = plain_jit(workspace);
    int few[3] = {0};
    whet_callable *shift = function_or_fail(jit, SHIFT);
    assert_jit_refuses(workspace, "`x` (const int *) has 3 elements, and needs 64", shift, whet_integer(64),
                       whet_integer(0), WHET_ARRAY(few, 3), WHET_ARRAY(few, 3));
    assert_jit_refuses(workspace, "`by` is not given", shift, whet_integer(64));
    const whet_specialization *first = check_shift(jit, 64, 1);
    assert_ptr_equal(check_shift(jit, 255, -100000), first);
    assert_is_variant(workspace, first);
    assert_int_equal(runs_of_whet(workspace), 2);
    assert_lacks(read_file(workspace, "runs"), "--budget");
    whet_jit_free(jit);

    jit = jit_or_fail(workspace, (whet_jit_options){.budget = 0.25}, (whet_options){0});
    const whet_specialization *tuned = check_shift(jit, 100, 2);
    assert_true(!tuned->cached && (!tuned->problem || !strcmp(tuned->problem, "tuning found nothing faster")));
    assert_contains(read_file(workspace, "runs"), "--budget=251e-3 --set=n=100 --set=by=2");
    whet_jit_free(jit);

    jit = jit_or_fail(workspace, (whet_jit_options){.budget = 0.1}, (whet_options){0});
    assert_true(check_shift(jit, 200, 2)->cached);
    whet_jit_free(jit);
    jit = jit_or_fail(workspace, (whet_jit_options){0}, (whet_options){.never_compile = true});
    assert_non_null(check_shift(jit, 256, 2)->problem);
    assert_int_equal(runs_of_whet(workspace), 3);
    whet_jit_free(jit);
}

static void subscripts_are_checked_on_the_callers_own(void **state)
{
    Workspace *workspace = *state;
    whet_jit *jit = plain_jit(workspace);
    whet_callable *gather = function_or_fail(jit, "void gather(int n, const int *at, const double *x, double *y) {\n"
                                                  "    for (int i = 0; i < n; i++) y[i] = x[at[i]];\n"
                                                  "}\n");
    int at[100];
    double x[700], y[100];
    for (int i = 0; i < 700; i++)
        x[i] = 0.5 * i;
    for (int i = 0; i < 100; i++)
        at[i] = 699 - 7 * i;
    assert_null(JIT_CALL(gather, whet_integer(100), VECTOR(at, 100), VECTOR(x, 700), VECTOR(y, 100))->problem);
    for (int i = 0; i < 100; i++)
        assert_true(y[i] == x[at[i]]);
    whet_jit_free(jit);
}

static void what_whet_may_not_run_stays_as_written_with_one_state(void **state)
{
    Workspace *workspace = *state;
    whet_jit *jit = plain_jit(workspace);
    whet_callable *note = function_or_fail(jit, "#include <stdio.h>\n"
                                                "void note(int n) {\n"
                                                "    static int calls;\n"
                                                "    FILE *file = fopen(\"notes\", \"a\");\n"
                                                "    for (int i = 0; i < n; i++) fprintf(file, \"%d\", calls);\n"
                                                "    calls++, fclose(file);\n"
                                                "}\n");
    const whet_specialization *first = JIT_CALL(note, whet_integer(1));
    assert_contains(first->problem, "text.c:4:");
    assert_lacks(first->problem, "/text.c");
    assert_ptr_equal(JIT_CALL(note, whet_integer(5)), first);
    assert_string_equal(read_file(workspace, "notes"), "011111");
    whet_jit_free(jit);
}

static void a_variant_that_failed_is_named_and_not_kept_on_disk(void **state)
{
    Workspace *workspace = *state;
    write_file("picky",
               "#!/bin/sh\nfor word; do case $word in *.so.c) [ -e full ] && grep -q 'omp parallel' \"$word\" && "
               "echo 'no space' && exit 1;; esac; done\nexec gcc \"$@\"\n");
    assert_false(chmod("picky", S_IRWXU));
    write_file("full", "");
    whet_jit *jit = jit_or_fail(workspace, (whet_jit_options){0}, (whet_options){.compiler = "./picky"});
    assert_contains(check_shift(jit, 64, 1)->problem, "no space");
    whet_jit_free(jit);
    assert_int_equal(count_occurrences(list_folder(workspace, "cache"), ".jit"), 1); /* the description */

    jit = plain_jit(workspace);
    assert_contains(JIT_CALL(function_or_fail(jit, "void f(int k) {}"), whet_integer(1))->problem, "no loop");
    whet_jit_free(jit);
}

/* Its one argument is refused for its value if that is a float, and else for being no array. */
static bool takes_a_float(Workspace *workspace, const char *text, const char *const *tuning)
{
    whet_jit *jit = jit_or_fail(workspace, (whet_jit_options){.tuning = tuning}, (whet_options){0});
    whet_error error;
    assert_int_equal(whet_jit_call(function_or_fail(jit, text), ARGUMENTS(whet_real(1e300)), &error),
                     WHET_BAD_ARGUMENT);
    whet_jit_free(jit);
    return strstr(error.message, "cannot hold") != NULL;
}

static void the_disk_never_gives_stale_or_damaged_code(void **state)
{
    Workspace *workspace = *state;
    static const char PLAIN[] = "void f(REAL x) {}", WITH_HEADER[] = "#include \"real.h\"\nvoid f(REAL x) {}";
    const char *const as_float[] = {"--", "-DREAL=float", NULL}, *const as_array[] = {"--", "-DREAL=int*", NULL};
    assert_true(takes_a_float(workspace, PLAIN, as_float));
    assert_false(takes_a_float(workspace, PLAIN, as_array));
    assert_true(takes_a_float(workspace, PLAIN, as_float));
    assert_int_equal(runs_of_whet(workspace), 2);
    run_script(workspace, 0, "sed -i s/float/FLOAT/ cache/*.jit");
    assert_true(takes_a_float(workspace, PLAIN, as_float));
    assert_true(takes_a_float(workspace, PLAIN, as_float));
    assert_int_equal(runs_of_whet(workspace), 3);

    const char *const here[] = {"--", "-I.", NULL};
    write_file("real.h", "#define REAL float\n");
    assert_true(takes_a_float(workspace, WITH_HEADER, here));
    write_file("real.h", "#define REAL int *\n");
    assert_false(takes_a_float(workspace, WITH_HEADER, here));

    whet_error error;
    assert_false(chmod("cache", ACCESSPERMS));
    assert_null(whet_jit_new(NULL, &(whet_options){.cache = "cache"}, &error));
    assert_contains(error.message, "others can write to it");
}

static void a_callable_keeps_the_meaning_that_its_headers_had(void **state)
{
    Workspace *workspace = *state;
    whet_jit *jit =
        jit_or_fail(workspace, (whet_jit_options){.tuning = (const char *[]){"--", "-I.", NULL}}, (whet_options){0});
    write_file("step.h", "#define STEP 1\n");
    whet_callable *next = function_or_fail(jit, "#include \"step.h\"\nint next(int k) { return k + STEP; }");
    write_file("step.h", "#define STEP 2\n");
    int result = 0;
    assert_contains(JIT_CALL(next, whet_integer(5), WHET_RESULT(&result))->problem, "a header has changed");
    assert_int_equal(result, 6);
    whet_jit_free(jit);
}

static const char *failure_of(Workspace *workspace, whet_jit_options options, const char *text, whet_status status)
{
    whet_jit *jit = jit_or_fail(workspace, options, (whet_options){0});
    whet_error error;
    assert_null(whet_jit_function(jit, text, NULL, &error));
    whet_jit_free(jit);
    assert_int_equal(error.status, status);
    return arena_format(workspace->arena, "%s", error.message);
}

static void errors_are_returned(void **state)
{
    Workspace *workspace = *state;
    (void)signal(SIGCHLD, SIG_IGN);
    assert_string_equal(failure_of(workspace, (whet_jit_options){0}, "void f(int n) {\n  n = m;\n}", WHET_BAD_CONFIG),
                        "text.c:2:7: use of undeclared identifier 'm'");
    (void)signal(SIGCHLD, SIG_DFL);
    assert_contains(failure_of(workspace, (whet_jit_options){.tuning = (const char *[]){"--math=fast", NULL}}, SHIFT,
                               WHET_BAD_CONFIG),
                    "expected relaxed or exact");
    assert_contains(failure_of(workspace, (whet_jit_options){.program = "./none"}, SHIFT, WHET_NO_CODE),
                    "WHET_PROGRAM");
    assert_contains(failure_of(workspace, (whet_jit_options){.program = "true"}, SHIFT, WHET_NO_CODE),
                    "did not answer");
    write_file("later", "#!/bin/sh\nsed '1s/:./:9/' | \"$WHET_UNDER_TEST\" \"$@\" 2>log\ncat log >&2\n");
    assert_false(chmod("later", S_IRWXU));
    failure_of(workspace, (whet_jit_options){.program = "./later"}, SHIFT, WHET_NO_CODE);
    assert_contains(read_file(workspace, "log"), "another version");

    whet_error error;
    assert_null(whet_jit_new(&(whet_jit_options){.budget = -1}, NULL, &error));
    assert_contains(error.message, "`budget`");
    struct {
        whet_jit_options known;
        long later;
    } longer = {.later = 1};
    assert_null(whet_jit_new_sized(&longer.known, sizeof longer, NULL, 0, &error));
    assert_contains(error.message, "does not know");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(only_sizes_and_larger_budgets_specialize_again),
        WORKSPACE_TEST(subscripts_are_checked_on_the_callers_own),
        WORKSPACE_TEST(what_whet_may_not_run_stays_as_written_with_one_state),
        WORKSPACE_TEST(a_variant_that_failed_is_named_and_not_kept_on_disk),
        WORKSPACE_TEST(the_disk_never_gives_stale_or_damaged_code),
        WORKSPACE_TEST(a_callable_keeps_the_meaning_that_its_headers_had),
        WORKSPACE_TEST(errors_are_returned),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
