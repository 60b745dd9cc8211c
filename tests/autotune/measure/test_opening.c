/* Opening a bench: building the user's file as it is, and what the original may do on its arguments. */
#include "autotune/measure/worker.h"
#include "tests/support/measuring.h"

#include <setjmp.h>
#include <string.h>
#include <sys/stat.h>

#include <cmocka.h>

#define DOUBLING "for (int i = 0; i < n; i++) y[i] = 2 * x[i];"
#define FUNCTION(body) "void f(int n, const float *x, float *y) {" body "}\n"

static void assert_refused(const Rig *rig, BenchFault fault, const char *part)
{
    assert_null(rig->bench);
    assert_mentions(rig->error.message, part);
    assert_int_equal(rig->error.fault, fault);
}

static const char *only_note(const Rig *rig)
{
    StringList notes = bench_baseline(rig->bench).notes;
    assert_int_equal(notes.count, 1);
    return notes.items[0];
}

static void builds_a_whole_program_with_its_headers_and_flags(void **state)
{
    Rig *rig = *state;
    const char header[] = "static float gain(void) { return GAIN; }\n";
    rig_write(rig, "gain.h", header, strlen(header));
    rig->flags = WORDS("-DGAIN=3", "-Wall", "-Werror=unused-parameter");
    rig_open(rig,
             "#include <stdio.h>\n#include \"gain.h\"\nvoid elsewhere(void);\n"
             "static " FUNCTION(
                 "puts(\"noise\"); for (int i = 0; i < n; i++) y[i] = gain() * x[i];") "int main(void) { elsewhere(); "
                                                                                       "return 0; }\n",
             "n=100");
    assert_true(bench_baseline(rig->bench).seconds > 0);
    assert_status(rig_measure(rig, "for (int i = 0; i < n; i++) y[i] = 3 * x[i];"), TRIAL_OK);
}

static void write_header(Rig *rig, const char *name, const char *text)
{
    rig_write(rig, name, text, strlen(text));
}

static void a_header_beside_the_source_is_for_the_source_alone(void **state)
{
    Rig *rig = *state;
    const char *library = arena_format(rig->arena, "%s/library", rig->folder);
    const char *settings = arena_format(rig->arena, "%s/settings", rig->folder);
    assert_false(mkdir(library, 0777) || mkdir(settings, 0777));
    write_header(rig, "gain.h", "#define OWN 2\n");
    write_header(rig, "library/library.h", "#include \"gain.h\"\n");
    write_header(rig, "settings/gain.h", "#define FOREIGN 3\n");
    rig->flags = WORDS("-I", library, "-I", settings);
    rig_open(rig, "#include \"library.h\"\n # include \"gain.h\"\r\n" FUNCTION("y[n] = OWN * FOREIGN * x[n];"), "n=0");
    assert_status(rig_measure(rig, "y[n] = 6 * x[n];"), TRIAL_OK);

    static const char *const indirect[] = {
        "#define NAME \"gain.h\"\n#include NAME\n",
        "/* A comment. */ #include \"gain.h\"\n",
        "#if 1 && \\\n__has_include(\"gain.h\")\n#define OWN 2\n#endif\n",
    };
    rig->flags = (StringList){0};
    for (int index = 0; index < COUNT_OF(indirect); index++)
        rig_open(rig, arena_format(rig->arena, "%s" FUNCTION("y[n] = OWN * x[n];"), indirect[index]), NULL);
}

static void names_a_missing_symbol_and_links_it_when_given(void **state)
{
    Rig *rig = *state;
    const char *source = "float twice(float);\n" FUNCTION("for (int i = 0; i < n; i++) y[i] = twice(x[i]);");
    rig_try_open(rig, source, "n=100");
    assert_refused(rig, BENCH_BAD_INPUT, "nothing defines `twice`");

    const char helper[] = "float twice(float x) { return 2 * x; }\n";
    const char *library = arena_format(rig->arena, "%s/libtwice.so", rig->folder);
    StringList command = WORDS("gcc", "-shared", "-fPIC", "-Wl,-soname,libtwice.so",
                               rig_write(rig, "twice.c", helper, strlen(helper)), "-o", library);
    assert_true(process_run(rig->arena, command, 60, NULL).succeeded);
    rig->links = WORDS(library);
    rig_open(rig, source, NULL);
    assert_status(rig_measure(rig, DOUBLING), TRIAL_OK);
}

static void takes_the_serial_meaning_of_pragmas(void **state)
{
    Rig *rig = *state;
    rig_open(rig,
             "int f(int n) { int calls = 0;\n#pragma omp parallel num_threads(3)\n"
             "__sync_fetch_and_add(&calls, n);\nreturn calls; }",
             "n=5");
    assert_status(rig_measure(rig, "return n;"), TRIAL_OK);
    assert_status(rig_measure(rig, "return 3 * n;"), TRIAL_WRONG);
}

static void reports_an_original_that_crashes(void **state)
{
    rig_try_open(*state, "#include <assert.h>\n" FUNCTION("assert(n % 8 == 0);" DOUBLING), "n=100");
    assert_refused(*state, BENCH_BAD_INPUT, "the original `f` crashed (Aborted)");
    assert_refused(*state, BENCH_BAD_INPUT, "n % 8 == 0");
}

static void reports_an_extent_that_is_too_short(void **state)
{
    Rig *rig = *state;
    rig->arguments.extents = WORDS("x=n-1");
    rig_try_open(rig, FUNCTION(DOUBLING), "n=100");
    assert_refused(rig, BENCH_BAD_INPUT, "touching `x[99]`, where `x` has 99 elements");
}

static void reports_an_original_that_hangs(void **state)
{
    Rig *rig = *state;
    rig->request.budget = 1;
    rig_try_open(rig, "#include <unistd.h>\n" FUNCTION("while (n) pause();" DOUBLING), "n=100");
    assert_refused(rig, BENCH_BAD_INPUT, "seems to hang");
}

static void reports_an_original_that_does_not_repeat_itself(void **state)
{
    rig_try_open(*state,
                 "#include <time.h>\nlong f(int n) { struct timespec t; clock_gettime(CLOCK_MONOTONIC, &t);"
                 "return t.tv_sec * 1000000000 + t.tv_nsec; }",
                 "n=1");
    assert_refused(*state, BENCH_BAD_INPUT, "different results in two calls");
}

static void refuses_to_tune_what_it_imported_wrongly(void **state)
{
    Rig *rig = *state;
    rig->imported = "for (int i = 0; i < n; i++) y[i] = x[i] * (1.0f / 3);";
    rig_try_open(rig, FUNCTION("for (int i = 0; i < n; i++) y[i] = x[i] / 3;"), "n=100");
    assert_refused(rig, BENCH_BROKEN, "a bug in whet");
}

static void draws_positive_floats_for_a_root(void **state)
{
    rig_open(*state, "#include <math.h>\n" FUNCTION("for (int i = 0; i < n; i++) y[i] = sqrtf(x[i]);"), "n=100");
    assert_mentions(only_note(*state), "random inputs are positive");
}

static void draws_positive_integers_for_a_divisor(void **state)
{
    rig_open(*state,
             "#include <stdlib.h>\nvoid f(int n, int *x)"
             "{ for (int i = 0; i < n; i++) { if (!x[i]) abort(); x[i] = 1000 / x[i]; } }",
             "n=5000");
    assert_mentions(only_note(*state), "random inputs are positive");
}

static void aligns_arrays_for_an_original_that_needs_it(void **state)
{
    Rig *rig = *state;
    rig->arguments.extents = WORDS("x=n");
    rig_open(rig, "#include <stdlib.h>\n" FUNCTION("if ((size_t)x % 64) abort();" DOUBLING), "n=101");
    assert_mentions(only_note(rig), "arrays start at a page");
}

static void says_when_there_is_no_result_to_check(void **state)
{
    rig_open(*state, FUNCTION(DOUBLING), "n=0");
    assert_mentions(only_note(*state), "no result to check");
}

static void open_with_offset(Rig *rig, const char *offset)
{
    PUSH(rig->arena, rig->arguments.sets, offset);
    rig->precise = "for (int i = 0; i < n; i++) y[i] = (x[i] + (double)offset) - offset;";
    rig_open(rig,
             "void f(int n, float offset, const float *x, float *y)"
             "{ for (int i = 0; i < n; i++) y[i] = (x[i] + offset) - offset; }",
             "n=100");
}

static void says_when_the_original_is_mostly_rounding_error(void **state)
{
    open_with_offset(*state, "offset=4194304");
    assert_mentions(only_note(*state), "own rounding error in `y` is 0.2");
}

static void says_nothing_of_a_small_rounding_error(void **state)
{
    Rig *rig = *state;
    open_with_offset(rig, "offset=1024");
    assert_int_equal(bench_baseline(rig->bench).notes.count, 0);
}

static void gives_the_users_line_where_only_the_compiler_refuses(void **state)
{
    Rig *rig = *state;
    rig_try_open(rig, "void f(int n, float *y)\n{\n#ifndef __clang__\n    undeclared = 1;\n#endif\n    y[0] = n;\n}\n",
                 "n=1");
    assert_refused(rig, BENCH_BAD_INPUT, ".c:4:5: error");
}

static void stops_on_an_interrupt(void **state)
{
    Rig *rig = *state;
    static const sig_atomic_t raised = 1;
    rig->request.interrupt = &raised;
    rig_try_open(rig, FUNCTION(DOUBLING), "n=100");
    assert_refused(rig, BENCH_INTERRUPTED, "interrupted");
}

/* It sleeps through any patience at the tuned size, and is quick below. */
static void checks_against_a_stand_in_where_the_original_is_slow(void **state)
{
    Rig *rig = *state;
    rig->request.budget = 1;
    rig_open(rig, "#include <unistd.h>\n" FUNCTION("if (n == 5000) sleep(1000);" DOUBLING), "n=5000");
    assert_true(bench_baseline(rig->bench).lower_bound);
    assert_mentions(only_note(rig), "the original is slow");

    assert_status(rig_measure(rig, DOUBLING "y[0] = 7;"), TRIAL_WRONG);
    assert_status(rig_measure(rig, DOUBLING), TRIAL_OK);
    Trial trial = rig_measure(rig, DOUBLING "if (n == 5000) y[4999] = 7;");
    assert_status(trial, TRIAL_WRONG);
    assert_mentions(trial.message, "stands in");

    /* One against one, there is no telling which is right. */
    assert_status(rig_verify(rig, DOUBLING, 1), TRIAL_WRONG);
    assert_status(rig_measure(rig, "for (int i = 0; i < n; i++) y[i] = x[i] + x[i];"), TRIAL_OK);
    assert_status(rig_verify(rig, DOUBLING, 1), TRIAL_OK);

    /* Slower than the time that the original was given, and yet faster than the original. */
    Candidate finalist = rig_variant(rig, "static int calls; if (n == 5000 && calls++) usleep(2050000);" DOUBLING);
    double original_seconds = bench_race(rig->bench, &finalist, 1, 0, &trial);
    assert_status(trial, TRIAL_OK);
    assert_true(original_seconds > trial.seconds);
}

/* Any other stretch of this matrix has next to nothing on its diagonal, and results so large that they hide any error.
 */
static void checks_a_slow_original_on_the_corner_of_a_supplied_matrix(void **state)
{
    enum { SIDE = 200 };
    Rig *rig = *state;
    float *matrix = NEW_ARRAY(rig->arena, float, SIDE *SIDE);
    for (int i = 0; i < SIDE * SIDE; i++)
        matrix[i] = i % (SIDE + 1) ? 1e-20F : 3;
    const char *path = rig_write_npy(rig, "x.npy", "<f4", matrix, SIDE * SIDE);
    PUSH(rig->arena, rig->arguments.inputs, arena_format(rig->arena, "x=%s", path));
    rig->request.budget = 1;
    rig_open(rig,
             "#include <unistd.h>\n" FUNCTION("if (n == 200) sleep(1000);"
                                              "for (int i = 0; i < n; i++) y[i] = 6 / x[i * 201];"),
             "n=200");
    assert_status(rig_measure(rig, "for (int i = 0; i < n; i++) y[i] = 5;"), TRIAL_WRONG);
    assert_status(rig_measure(rig, "for (int i = 0; i < n; i++) y[i] = 2;"), TRIAL_OK);
}

int main(int argc, char **argv)
{
    if (worker_requested(argc, argv))
        worker_main();
    const struct CMUnitTest tests[] = {
        RIG_TEST(builds_a_whole_program_with_its_headers_and_flags),
        RIG_TEST(a_header_beside_the_source_is_for_the_source_alone),
        RIG_TEST(names_a_missing_symbol_and_links_it_when_given),
        RIG_TEST(takes_the_serial_meaning_of_pragmas),
        RIG_TEST(reports_an_original_that_crashes),
        RIG_TEST(reports_an_extent_that_is_too_short),
        RIG_TEST(reports_an_original_that_hangs),
        RIG_TEST(reports_an_original_that_does_not_repeat_itself),
        RIG_TEST(refuses_to_tune_what_it_imported_wrongly),
        RIG_TEST(draws_positive_floats_for_a_root),
        RIG_TEST(draws_positive_integers_for_a_divisor),
        RIG_TEST(aligns_arrays_for_an_original_that_needs_it),
        RIG_TEST(says_when_there_is_no_result_to_check),
        RIG_TEST(says_when_the_original_is_mostly_rounding_error),
        RIG_TEST(says_nothing_of_a_small_rounding_error),
        RIG_TEST(gives_the_users_line_where_only_the_compiler_refuses),
        RIG_TEST(stops_on_an_interrupt),
        RIG_TEST(checks_against_a_stand_in_where_the_original_is_slow),
        RIG_TEST(checks_a_slow_original_on_the_corner_of_a_supplied_matrix),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
