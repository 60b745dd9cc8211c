/* Hand-written C functions with parameters, from a problem to production. */
#include "tests/support/calling.h"
#include "tests/support/problems.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define IN_C "`Language`: `C`, `KernelName`: `f`, `KernelFile`: `f.c`, "
#define USUAL_ARGUMENTS                                                                                                \
    "`Arguments`: [" SCALAR("n", "int32", "64") ", " VECTOR("x", "float", RANDOM_INPUT) ", " VECTOR("y", "float",      \
                                                                                                    ZEROS) "]"
#define TUNE "whet tune p.json --strategy exhaustive --evaluations 20"
#define DOUBLING(body) "void f(int n, float *x, float *y) { for (int i = 0; i < n; i++) y[i] = 2 * x[i];\n" body "\n}\n"

static void each_failure_is_recorded_and_none_is_blamed_on_whet(void **state)
{
    write_file("f.c", DOUBLING("#if MODE == 1\n#error not this one\n#endif\n"
                               "if (MODE == 2) __builtin_trap();\n"
                               "if (MODE == 3) y[7] = -1;\n"
                               "if (MODE == 4) y[7] += 0.001f;\n"
                               "if (MODE == 5) x[0] = 9;\n"
                               "if (MODE == 6) y[n] = 1;\n"
                               "if (MODE == 7) y[7] = __builtin_nanf(\"\");"));
    write_problem(*state, PARAMETER("MODE", "list(range(8))"), IN_C USUAL_ARGUMENTS);
    Ran ran = run_expecting(*state, 0, TUNE);
    assert_lacks(ran.err, "bug");
    assert_contains(ran.out, "MODE=0");
    assert_contains(ran.out, "1 build_failed, 1 crashed, 4 wrong, 1 inaccurate");
    static const char *const CAUSES[] = {"\"ok\"",     "not this one",           "crashed",           "`y[7]` as -1",
                                         "is allowed", "AccessType is ReadOnly", "wrote outside `y`", "as nan"};
    for (int mode = 0; mode < COUNT_OF(CAUSES); mode++)
        assert_contains(trial_with(*state, arena_format(((Workspace *)*state)->arena, "\"MODE\":%d", mode)),
                        CAUSES[mode]);
    assert_true(conforms_to_schema(*state, "config.json"));
    assert_contains(run_expecting(*state, 0, "whet explain config.json --html page.html").out, "7 failed");

    assert_contains(run_expecting(*state, 1, TUNE " --choose MODE=3").err, "`y[7]` as -1");
    run_expecting(*state, 0, TUNE " --choose MODE=4 --tolerance 0.01");
}

static void reference_outputs_decide_by_their_thresholds(void **state)
{
    float expected[64];
    for (int i = 0; i < 64; i++)
        expected[i] = 2 * (float)(i + 1);
    FILE *file = fopen("y.bin", "w");
    assert_non_null(file);
    assert_int_equal(fwrite(expected, sizeof expected, 1, file), 1);
    assert_int_equal(fclose(file), 0);
    write_file("f.c", DOUBLING("for (int i = 0; i < n; i++) y[i] += OFF / 8.0f;"));
    /* The default is wrong, so another configuration gives the time to beat. */
    static const char *const CASES[][3] = {{"SideBySideComparison", "0.2", "2 "},
                                           {"SideBySideRelativeComparison", "0.2", "1 "},
                                           {"AbsoluteDifference", "7", "3 "}};
    for (int index = 0; index < COUNT_OF(CASES); index++) {
        write_problem(*state, PARAMETER("OFF", "[80, 2, 1, 0]"),
                      arena_format(((Workspace *)*state)->arena,
                                   IN_C
                                   "`Arguments`: [%s, %s, %s], `ReferenceArguments`: [{`Name`: `r`, `TargetName`: `y`, "
                                   "`FillType`: `BinaryRaw`, `DataSource`: `y.bin`, `ValidationMethod`: `%s`, "
                                   "`ValidationThreshold`: %s}]",
                                   SCALAR("n", "int32", "64"),
                                   VECTOR("x", "float",
                                          "`AccessType`: `ReadOnly`, `FillType`: `Generator`, `DataSource`: `i + 1`"),
                                   VECTOR("y", "float", ZEROS), CASES[index][0], CASES[index][1]));
        unlink("config.json.journal");
        Ran ran = run_expecting(*state, 0, TUNE " --fresh");
        assert_contains(ran.err, "another one gives the time to beat");
        const char *journal = read_file(*state, "config.json.journal");
        assert_int_equal(count_occurrences(journal, " is expected"), *CASES[index][2] - '0');
    }
    assert_int_equal(truncate("y.bin", 100), 0);
    assert_contains(run_expecting(*state, 2, TUNE).err, "has 100 bytes, and the argument has 256");
}

static void a_reference_function_finds_out_what_all_configurations_get_wrong(void **state)
{
    write_file("f.c", DOUBLING(""));
    write_file("right.c", "void g(int n, const float *x, float *y) { for (int i = 0; i < n; i++) y[i] = 3 * x[i]; }\n");
    write_problem(*state, PARAMETER("MODE", "[0]"), IN_C USUAL_ARGUMENTS);
    assert_contains(run_expecting(*state, 2, TUNE " --reference right.c").err,
                    "the default configuration of `f` left `y[0]`");
    assert_false(file_exists("config.json"));
}

static void the_winners_compiler_and_flags_go_into_production(void **state)
{
    Workspace *workspace = *state;
    assert_int_equal(mkdir("include", 0777), 0);
    write_file("include/factor.h", "#pragma once\nenum { FACTOR = 2 };\n");
    /* Only one of the four configurations is right. */
    write_file("f.c", "#include <factor.h>\n#include \"include/factor.h\"\n"
                      "double f(int n, float a, const float *x)\n{\n"
                      "#if defined __clang__ && defined __OPTIMIZE_SIZE__\n"
                      "return FACTOR * a * x[n - 1];\n#endif\nreturn -1;\n}\n");
    write_file("right.c", "double g(int n, float a, const float *x) { return 2 * a * x[n - 1]; }\n");
    write_problem(workspace, WORDS("cc", "['gcc', 'clang-19']") ", " WORDS("level", "['-O1', '-Os -g0']"),
                  IN_C "`Compiler`: `cc`, `CompilerOptions`: [`level`, `-Iinclude`], `Arguments`: [" SCALAR(
                      "n", "int32", "64") ", " SCALAR("a", "float", "1.5") ", " VECTOR("x", "float", RANDOM_INPUT) "]");
    assert_contains(run_expecting(workspace, 0, TUNE " --reference right.c").out, "cc=clang-19 level='-Os -g0'");
    Entry entry = only_entry(workspace);
    assert_string_equal(entry.cc, "clang-19");
    assert_contains(entry.compiler, "clang version");
    assert_int_equal(entry.flags.count, 3);
    assert_string_equal(entry.flags.items[0], "-fno-openmp");
    assert_contains(run_expecting(workspace, 0, TUNE " --reference right.c").out, "config.json is unchanged");
    assert_contains(run_expecting(workspace, 0, "whet check config.json --no-timing").out, "right in 2 checks");
    const char *header = run_expecting(workspace, 0, "whet emit config.json --strict").out;
    assert_contains(header, "#define F_OPTIONS \"-O2 -Os -g0\"\n#define F_COMPILER \"clang-19\"\n");
    assert_lacks(header, "#define level");
    assert_contains(run_expecting(workspace, 2, "whet emit config.json -o f.c").err, "never overwrites");

    edit_file(workspace, "include/factor.h", "2", "3");
    assert_contains(run_expecting(workspace, 1, "whet check config.json").out, "has changed since it was tuned");
    run_expecting(workspace, 1, "whet emit config.json --strict");
    run_expecting(workspace, 0, "rm -r include f.c right.c p.json");
    for (int bundled = 0; bundled < 2; bundled++) {
        if (bundled)
            run_expecting(workspace, 0, "whet build config.json");
        whet_function *function =
            open_or_fail((whet_options){.never_compile = bundled, .cache = bundled ? "empty" : NULL});
        float x[64] = {[63] = 5};
        double result = 0;
        CALL(function, whet_integer(64), whet_real(3), WHET_ARRAY(x, 64), WHET_RESULT(&result));
        assert_true(result == 30);
        assert_refused(workspace, "tuned and checked for 64 alone", function, whet_integer(32), whet_real(3),
                       WHET_ARRAY(x, 64));
        assert_refused(workspace, "has 63 elements, and needs 64", function, whet_named("x", WHET_ARRAY(x, 63)));
        whet_function_free(function);
    }
}

static void another_compiler_on_the_command_line_replaces_the_entry(void **state)
{
    write_file("f.c", DOUBLING("#ifdef __clang__\nfor (volatile int i = 0; i < 100000; i++) {}\n#endif"));
    write_problem(*state, PARAMETER("MODE", "[0]"), IN_C USUAL_ARGUMENTS);
    run_expecting(*state, 0, TUNE " --cc gcc");
    assert_contains(run_expecting(*state, 0, TUNE " --cc clang-19").err, "the compiler has");
    assert_string_equal(only_entry(*state).cc, "clang-19");
}

static void a_function_that_uses_openmp_is_built_with_it(void **state)
{
    write_file("f.c", DOUBLING("#ifndef _OPENMP\n__builtin_trap();\n#endif"));
    write_problem(*state, PARAMETER("MODE", "[0]"), IN_C USUAL_ARGUMENTS);
    run_expecting(*state, 0, TUNE);
    assert_int_equal(only_entry(*state).flags.count, 0);
    assert_contains(run_expecting(*state, 0, "whet emit config.json").out, "#define F_OPTIONS \"-O2 -fopenmp\"\n");
}

static void scratch_arrays_and_a_returned_time_are_not_compared(void **state)
{
    write_file("f.c", "float f(int *y, int *scratch) { y[0] = 4; scratch[0] = MODE; return MODE; }\n");
    write_problem(
        *state, PARAMETER("MODE", "[0, 1]"),
        IN_C "`Arguments`: [" VECTOR("y", "int32", ZEROS ", `Output`: 1") ", " VECTOR("scratch", "int32", ZEROS) "]");
    Ran ran = run_expecting(*state, 0, TUNE);
    assert_lacks(ran.out, "failed");
    assert_contains(ran.err, "`scratch` may be written, and is not checked");
    assert_contains(ran.err, "its own timing");
    edit_file(*state, "p.json", ", \"Output\": 1", "");
    assert_contains(run_expecting(*state, 0, TUNE).out, "1 wrong");
}

static void one_large_output_does_not_hide_the_others(void **state)
{
    write_file("f.c",
               "void f(int n, float *x, float *y) { y[0] = 1e6f; for (int i = 1; i < END; i++) y[i] = x[i]; }\n");
    write_problem(*state, PARAMETER("END", "[64, 1]"), IN_C USUAL_ARGUMENTS);
    run_expecting(*state, 0, TUNE);
    assert_contains(trial_with(*state, "\"END\":1"), "`y[1]` as 0");
}

static void arguments_that_hide_mistakes_are_refused_or_pointed_out(void **state)
{
    write_file("f.c", DOUBLING(""));
    write_problem(*state, PARAMETER("MODE", "[0]"), IN_C USUAL_ARGUMENTS);
    edit_file(*state, "p.json", "Random", "Constant");
    assert_contains(run_expecting(*state, 2, TUNE).err, "would pass for right: `y` passes as it was filled");
    write_file("f.c", "int f(int n, float *x, float *y) { return 0; }\n");
    assert_contains(run_expecting(*state, 2, TUNE).err, "filled; the result is 0");
    write_file("f.c", DOUBLING("for (int i = 0; i < n; i++) y[i] /= x[i];"));
    assert_contains(run_expecting(*state, 2, TUNE).err, "`y` gets nothing but NaN");
    write_file("f.c", DOUBLING("y[0] = 1; y[1] /= x[1];"));
    const char *notes = run_expecting(*state, 0, TUNE).err;
    assert_contains(notes, "`x` holds one value throughout");
    assert_contains(notes, "62 of the 64 numbers in `y` should be as they were filled");
    assert_contains(notes, "1 of the 64 numbers in `y` should be NaN");
}

static void a_float_from_a_function_that_cannot_write_is_its_result(void **state)
{
    write_file("f.c", "float f(const float *x) { return x[AT]; }\n");
    write_problem(*state, PARAMETER("AT", "[0, 1]"),
                  IN_C "`Arguments`: [" VECTOR("x", "float", "`FillType`: `Random`") "]");
    assert_contains(run_expecting(*state, 0, TUNE).out, "1 wrong");
    edit_file(*state, "f.c", "const ", "");
    assert_contains(run_expecting(*state, 2, TUNE).err, "mark the inputs as ReadOnly");
}

static void the_header_has_a_part_for_each_device(void **state)
{
    Workspace *workspace = *state;
    write_file("f.c", DOUBLING(""));
    write_problem(workspace, PARAMETER("MODE", "[0, 1]"), IN_C USUAL_ARGUMENTS);
    run_expecting(workspace, 0, TUNE " --choose MODE=0");
    Entry other = only_entry(workspace);
    other.device.name = "Other CPU";
    run_expecting(workspace, 0, TUNE " --choose MODE=1 -o latest.json");
    const char *error = NULL;
    assert_true(config_add(workspace->arena, "other.json", (EntryList){&other, 1}, &error));
    run_expecting(workspace, 0, "whet merge other.json latest.json -o both.json");
    run_expecting(workspace, 0, "whet emit both.json -o tuned.h");
    assert_contains(run_expecting(workspace, 0, "gcc -dM -E tuned.h").out, "#define MODE 1\n");
    assert_contains(run_expecting(workspace, 0, "gcc -dM -E -DTARGET_OTHER_CPU tuned.h").out, "#define MODE 0\n");
    run_expecting(workspace, 0, TUNE " --choose MODE=1 --math exact -o other.json");
    assert_lacks(run_expecting(workspace, 0, "whet emit other.json").out, "TARGET_");
}

static void an_interrupted_run_resumes(void **state)
{
    Workspace *workspace = *state;
    /* The second trial cannot be built until the pipe is a plain file. */
    write_file("f.c", DOUBLING("#if MODE\n#define GATE_OF(name) #name\n#include GATE_OF(gate.h)\n#endif"));
    assert_int_equal(mkfifo("gate.h", 0666), 0);
    write_problem(workspace, PARAMETER("MODE", "[0, 1]"), IN_C USUAL_ARGUMENTS);
    pid_t process = start_command(workspace, TUNE, -1);
    int gate = open("gate.h", O_WRONLY);
    assert_true(gate >= 0);
    assert_int_equal(kill(process, SIGINT), 0);
    assert_int_equal(finish_command(workspace, process).status, 130);
    close(gate);
    assert_non_null(only_entry(workspace).problem);
    assert_int_equal(unlink("gate.h"), 0);
    write_file("gate.h", "");
    Ran ran = run_expecting(workspace, 0, TUNE);
    assert_contains(ran.err, "resuming an interrupted run");
    assert_contains(ran.out, "2 trials");
}

static void bad_input_is_refused_with_its_cause(void **state)
{
    Workspace *workspace = *state;
    write_file("f.c", DOUBLING(""));
    write_file("io.c", "#include <stdio.h>\n" DOUBLING("remove(\"nothing\");"));
    write_problem(workspace, PARAMETER("MODE", "[0, 1]"), IN_C USUAL_ARGUMENTS);
    const char *problem = read_file(workspace, "p.json");
    static const char *const OPTIONS[][2] = {{"--set n=3", "its Arguments say"},
                                             {"-- -O3", "its CompilerOptions say"},
                                             {"--objective accuracy", "higher precision"},
                                             {"--function f", "--reference"},
                                             {"--choose MODE=5", "MODE"},
                                             {"--data device", "C function"},
                                             {"--export f.c", "that is a source"},
                                             {"--reference none.c", "none.c: cannot read"}};
    for (int index = 0; index < COUNT_OF(OPTIONS); index++)
        assert_contains(run_expecting(workspace, 2, arena_format(workspace->arena, TUNE " %s", OPTIONS[index][0])).err,
                        OPTIONS[index][1]);
    static const char *const EDITS[][3] = {
        {"\"C\"", "\"CUDA\"", "is in CUDA, which whet cannot build"},
        {"\"C\"", "\"HIP\"", "is in HIP, which whet cannot build"},
        {"f.c", "none.c", "none.c: cannot read"},
        {"f.c", "io.c", "--allow-io"},
        {"\"Language\"", "\"Compiler\": \"no-such-cc\", \"Language\"", "`no-such-cc` does not run"},
        {"\"float\"", "\"double\"", "`x` is `float *`"},
        {"\"float\"", "\"half\"", "cannot fill or compare"},
        {SCALAR("n", "int32", "64") ", ", "", "takes 3 arguments"},
        {"\"FillValue\": 64", "\"FillValue\": 1e12", "is not a value of the type"},
        {"\"FillValue\": 64", "\"FillValue\": 100000", "the default configuration of `f` crashed"},
        {"\"Size\": 64", "\"Size\": 1000000000000", "memory"},
        {"\"FillType\": \"Constant\"", "\"AccessType\": \"ReadOnly\", \"FillType\": \"Constant\"",
         "no argument is written"}};
    for (int index = 0; index < COUNT_OF(EDITS); index++) {
        char *old = arena_format(workspace->arena, "%s", EDITS[index][0]);
        for (char *c = old; (c = strchr(c, '`'));)
            *c = '"';
        write_file("p.json", replaced(workspace->arena, problem, old, EDITS[index][1]));
        assert_contains(run_expecting(workspace, 2, TUNE).err, EDITS[index][2]);
    }
    assert_contains(run_expecting(workspace, 2, "whet tune f.c --reference f.c").err, "its own reference");
    assert_false(file_exists("config.json"));
}

static void the_example_tunes_within_its_files_budget_and_builds_with_its_header(void **state)
{
    copy_example(*state, "transpose.c");
    copy_example(*state, "transpose.json");
    edit_file(*state, "transpose.json", "'clang'", "'clang-19'");
    edit_file(*state, "transpose.json", "{", "{\"Budget\": [{\"Type\": \"ConfigurationCount\", \"BudgetValue\": 3}],");
    Ran ran = run_expecting(*state, 0, "whet tune transpose.json");
    assert_contains(ran.out, "the best of 3 trials");
    assert_lacks(ran.out, "failed");
    run_expecting(*state, 0, "whet emit config.json -o tuned.h");
    run_expecting(*state, 0, "gcc -Wall -Werror -include tuned.h -c transpose.c");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(each_failure_is_recorded_and_none_is_blamed_on_whet),
        WORKSPACE_TEST(reference_outputs_decide_by_their_thresholds),
        WORKSPACE_TEST(a_reference_function_finds_out_what_all_configurations_get_wrong),
        WORKSPACE_TEST(the_winners_compiler_and_flags_go_into_production),
        WORKSPACE_TEST(another_compiler_on_the_command_line_replaces_the_entry),
        WORKSPACE_TEST(a_function_that_uses_openmp_is_built_with_it),
        WORKSPACE_TEST(scratch_arrays_and_a_returned_time_are_not_compared),
        WORKSPACE_TEST(one_large_output_does_not_hide_the_others),
        WORKSPACE_TEST(arguments_that_hide_mistakes_are_refused_or_pointed_out),
        WORKSPACE_TEST(a_float_from_a_function_that_cannot_write_is_its_result),
        WORKSPACE_TEST(the_header_has_a_part_for_each_device),
        WORKSPACE_TEST(an_interrupted_run_resumes),
        WORKSPACE_TEST(bad_input_is_refused_with_its_cause),
        WORKSPACE_TEST(the_example_tunes_within_its_files_budget_and_builds_with_its_header),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
