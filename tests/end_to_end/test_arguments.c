/* `whet tune --arguments`: on what a program recorded, and on folders that will not do. */
#include "tests/support/capturing.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define TUNE "whet tune program.c --device cpu --evaluations 1 --arguments "

static const char GATHER[] = "#ifndef STEP\n#define STEP 1\n#endif\n"
                             "static void f(int n, float a, const int *at, const float *x, float *y)\n"
                             "{ for (int i = 0; i < n; i += STEP) y[i] = a * x[at[i]]; }\n"
                             "int main(void) { int at[50]; float x[500] = {1}, y[50];\n"
                             "    for (int i = 0; i < 50; i++) at[i] = 9 * i;\n    f(7, 2, at, x, y); f(50, 2, at, x, "
                             "y); f(9, 2, at, x, y); }\n";

static void assert_refused(Workspace *workspace, const char *rest, const char *message)
{
    assert_contains(run_expecting(workspace, 2, arena_format(workspace->arena, TUNE "%s", rest)).err, message);
    assert_false(file_exists("config.json"));
}

static void the_largest_call_is_tuned_unless_one_is_named(void **state)
{
    Workspace *workspace = *state;
    record(workspace, GATHER, "");
    write_file("program.c", arena_format(workspace->arena, "int other(void) { return 1; }\n%s",
                                         replaced(workspace->arena, GATHER, "{ for", "{ /* gathers */\nfor")));
    assert_false(rename("calls", "moved"));
    Ran ran = run_expecting(workspace, 0, TUNE "moved");
    assert_contains(ran.err, "moved/f.2, the largest of 3 recorded calls");
    assert_contains(read_file(workspace, "config.json"), "\"n\": 50");
    run_expecting(workspace, 0, TUNE "moved/f.3 -o third.json");
    assert_contains(read_file(workspace, "third.json"), "\"n\": 9");
}

static void a_capture_of_format_1_is_still_read(void **state)
{
    Workspace *workspace = *state;
    const char *folder = arena_format(workspace->arena, "%s/tests/end_to_end/inputs/capture-1", workspace->repository);
    write_file("program.c", read_file(workspace, arena_format(workspace->arena, "%s/program.c", folder)));
    assert_false(symlink(folder, "calls"));
    SuppliedList values = recorded_values(workspace, "calls");
    const Supplied *rows = supplied_named(values, "table->rows[]"), *y = supplied_named(values, "y");
    assert_true(*(const double *)supplied_named(values, "factor")->contents == 0.5);
    assert_memory_equal(rows->rows, ((size_t[]){2, NULL_ROW, 1}), 3 * sizeof(size_t));
    assert_memory_equal(rows->contents, ((float[]){1, 2, 3}), 3 * sizeof(float));
    assert_string_equal(y->inside, "x");
    assert_int_equal(y->offset, sizeof(float));
    assert_true(supplied_named(values, "bias")->null);
    run_expecting(workspace, 0, TUNE "calls");
}

static void the_tuned_program_gives_the_same_results(void **state)
{
    Workspace *workspace = *state;
    const char *printed =
        record(workspace,
               "#include <stdio.h>\n#include <stdlib.h>\n"
               "typedef struct { int rows, *start, *column; double *value; } Sparse;\nstatic double factor;\n"
               "static void f(const Sparse *m, const double *x, double *y)\n"
               "{ for (int i = 0; i < m->rows; i++) { double sum = 0;\n"
               "    for (int j = m->start[i]; j < m->start[i + 1]; j++) sum += m->value[j] * x[m->column[j]];\n"
               "    y[i] = factor * sum; } }\n"
               "int main(void) { int start[301], column[600]; double value[600], x[600], y[300];\n"
               "    for (int i = 0; i <= 300; i++) start[i] = 2 * i;\n"
               "    for (int j = 0; j < 600; j++) column[j] = j * 7 % 600, x[j] = value[j] = 1.0 / (j + 1);\n"
               "    factor = 3; f(&(Sparse){300, start, column, value}, x, y);\n"
               "    for (int i = 0; i < 300; i++) printf(\"%a\\n\", y[i]); }\n",
               "")
            .out;
    run_expecting(workspace, 0, "whet tune program.c --arguments calls --device opencl --math exact --evaluations 1");
    run_expecting(workspace, 0, "whet emit config.json -o tuned.c");
    assert_contains(read_file(workspace, "tuned.c"), "clEnqueueNDRangeKernel");
    run_expecting(workspace, 0, "gcc -O2 -fopenmp tuned.c -o tuned -lm -lOpenCL");
    assert_string_equal(run_expecting(workspace, 0, "./tuned").out, printed);
}

static void stale_calls_are_refused_or_passed_over(void **state)
{
    Workspace *workspace = *state;
    record(workspace, GATHER, "-- -DSTEP=1");
    assert_refused(workspace, "calls -- -DSTEP=2", "flags differ (they were -DSTEP=1)");
    const char *edited = replaced(workspace->arena, GATHER, "x[at[i]]", "x[at[i] + 1]");
    write_file("program.c", edited);
    assert_refused(workspace, "calls", "stale: `f`, or something it uses, has changed");

    record(workspace, edited, "--calls 1");
    assert_int_equal(supplied_named(recorded_values(workspace, "calls"), "x")->bytes, (9 * 6 + 2) * sizeof(float));
}

static void foreign_folders_are_named(void **state)
{
    Workspace *workspace = *state;
    record(workspace, GATHER, "");
    assert_refused(workspace, "nowhere --function f", "nowhere: cannot read: No such file");
    assert_refused(workspace, "program.c --function f", "Not a directory");
    assert_refused(workspace, "calls --function main", "holds no call of `main`, only of `f`");
    assert_refused(workspace, "calls/f.1 --function main", "is a call of `f`, not of `main`");
    assert_false(mkdir("empty", 0777));
    assert_refused(workspace, "empty --function f", "holds no call of `f`; run a program");
    write_file("empty/call.json", "{\"format\": 1}");
    assert_refused(workspace, "empty --function f", "empty/call.json: is not from `whet capture`");
    write_file("empty/call.json", "{\"whet_capture\": 2}");
    assert_refused(workspace, "empty --function f", "is in capture format 2, and this whet reads up to 1");
}

static void damage_is_named(void **state)
{
    static const struct {
        const char *old, *replacement, *message;
    } edits[] = {
        {"\"values\": [", "\"values\": ", "call.json: damaged: line 8"},
        {"\"hash\"", "\"hush\"", "not found: hash"},
        {"\"name\": \"a\"", "\"name\": \"b\"", "it has no value for `a`"},
        {"\"name\": \"a\"", "\"name\": \"n\"", "it has `n` twice"},
        {"\"number\"", "\"array\"", "`n` does not have the type"},
        {"\"number\"", "\"number\", \"null\": true", "`n` cannot be null"},
        {"\"file\"", "\"fill\"", "`n` has no file"},
        {"1-n.npy", "../f.2/1-n.npy", "the file of `n` is in another folder"},
        {"1-n.npy", "gone.npy", "calls/f.1/gone.npy: No such file"},
        {"\"elements\": 7", "\"elements\": 8", "3-at.npy: damaged: it has 7 numbers, and call.json says 8"},
        {"\"elements\": 7", "\"elements\": -7", "out of range"},
        {"\"elements\": 7", "\"elements\": 7, \"inside\": \"at\"", "`at` is not inside an array"},
        {"\"elements\": 7", "\"elements\": 7, \"inside\": \"x\", \"offset\": 99999", "`at` is not inside an array"},
    };
    Workspace *workspace = *state;
    record(workspace, GATHER, "--calls 1");
    const char *whole = read_file(workspace, "calls/f.1/call.json");
    for (int i = 0; i < COUNT_OF(edits); i++) {
        write_file("calls/f.1/call.json", replaced(workspace->arena, whole, edits[i].old, edits[i].replacement));
        assert_refused(workspace, "calls", edits[i].message);
    }
    write_file("calls/f.1/call.json", whole);
    assert_false(truncate("calls/f.1/4-x.npy", 140));
    assert_refused(workspace, "calls", "calls/f.1/4-x.npy: it is truncated");
    assert_false(remove("calls/f.1/call.json"));
    assert_refused(workspace, "calls", "call.json: damaged: it is missing");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(the_largest_call_is_tuned_unless_one_is_named),
        WORKSPACE_TEST(a_capture_of_format_1_is_still_read),
        WORKSPACE_TEST(the_tuned_program_gives_the_same_results),
        WORKSPACE_TEST(stale_calls_are_refused_or_passed_over),
        WORKSPACE_TEST(foreign_folders_are_named),
        WORKSPACE_TEST(damage_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
