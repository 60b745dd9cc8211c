/* Bad input gets status 2 and an error that names the cause, before any tuning, and leaves every file as it was. */
#include "tests/support/sample_entry.h"
#include "tests/support/workspace.h"

#include <sys/stat.h>

static Workspace *prepare(void **state)
{
    Workspace *workspace = *state;
    write_file("kernel.c", "void scale(int n, float a, float *x) { for (int i = 0; i < n; i++) x[i] *= a; }\n"
                           "void gather(int n, const int *at, const float *table, float *y)\n"
                           "{ for (int i = 0; i < n; i++) y[i] = table[at[i]]; }\n"
                           "int divide(int n, int by) { return n / by + *(volatile int *)(long)by; }\n");
    write_file("broken.c", "void f(int n)\n{\n    n = undeclared;\n}\n");
    write_file("text.npy", "1, 2, 3\n");
    add_entry(workspace->arena, "config.json", sample_entry(workspace->arena, 10));
    return workspace;
}

static Ran refused(Workspace *workspace, const char *command, const char *complaint)
{
    const char *config = read_file(workspace, "config.json"), *source = read_file(workspace, "kernel.c");
    const char *files = list_folder(workspace, ".");
    Ran ran = run_expecting(workspace, 2, command);
    assert_contains(ran.err, complaint);
    assert_lacks(ran.err, "searching");
    assert_string_equal(ran.out, "");
    assert_string_equal(read_file(workspace, "config.json"), config);
    assert_string_equal(read_file(workspace, "kernel.c"), source);
    assert_string_equal(list_folder(workspace, "."), files);
    return ran;
}

#define TUNE "whet tune kernel.c --device cpu "
#define TUNE_SCALE TUNE "--function scale --set n=1000 --set a=2 "

static void a_bad_source_or_function(void **state)
{
    Workspace *workspace = prepare(state);
    refused(workspace, "whet tune absent.c --device cpu", "absent.c");
    refused(workspace, "whet tune broken.c --device cpu", "broken.c:3:9: ");
    assert_contains(refused(workspace, TUNE "--function scal", "gather").err, "scale");
    refused(workspace, TUNE, "--function");
}

static void bad_arguments(void **state)
{
    Workspace *workspace = prepare(state);
    refused(workspace, TUNE "--function scale --set a=2", "--set n=");
    refused(workspace, TUNE_SCALE "--set size=3", "size");
    refused(workspace, TUNE "--function scale --set n=many --set a=2", "many");
    refused(workspace, TUNE "--function gather --set n=10", "--extent table=");
    refused(workspace, TUNE_SCALE "--input x=text.npy", "text.npy");
    refused(workspace, TUNE_SCALE "--link absent.o", "absent.o");
    refused(workspace, TUNE "--function divide --set n=1 --set by=8", "original");
}

static void bad_devices_and_choices(void **state)
{
    Workspace *workspace = prepare(state);
    assert_contains(refused(workspace, "whet tune kernel.c --device opencl:99", "no such device").err, "\n    cpu ");
    refused(workspace, TUNE_SCALE "--choose colour=3", "these are asked:\n    on cpu: i.");
    refused(workspace, TUNE_SCALE "--choose colour=red", "NAME=NUMBER");
    refused(workspace, TUNE_SCALE "--without fission", "fusion");
    refused(workspace, TUNE_SCALE "--only fission", "one of");
}

static void bad_compilers(void **state)
{
    Workspace *workspace = prepare(state);
    refused(workspace, TUNE_SCALE "--cc absent-cc", "`absent-cc` does not work");
    refused(workspace, TUNE_SCALE "--cc true", "--cc true: expected a C compiler");
    refused(workspace, TUNE_SCALE "--cc=", "--cc");
}

static void bad_outputs(void **state)
{
    Workspace *workspace = prepare(state);
    write_file("newer.json", "{\"format\": 2}");
    write_file("torn.json", "{\"format\": 1,\n \"entr");
    assert_false(mkdir("folder", 0777) || mkdir("blocked.json.journal", 0777));
    refused(workspace, TUNE_SCALE "-o ./kernel.c", "that is the source");
    refused(workspace, TUNE_SCALE "-o -", "--json");
    refused(workspace, TUNE_SCALE "-o newer.json", "newer whet");
    refused(workspace, TUNE_SCALE "-o torn.json", "torn.json:2:");
    refused(workspace, TUNE_SCALE "-o absent/config.json", "absent/config.json: cannot write");
    refused(workspace, TUNE_SCALE "-o folder", "it is a folder");
    refused(workspace, TUNE_SCALE "-o blocked.json", "cannot open the journal");
    refused(workspace, TUNE_SCALE "--dump kernel.c/steps", "--dump");
}

static void wrong_usage(void **state)
{
    Workspace *workspace = prepare(state);
    static const char *const cases[][2] = {
        {"whet", "whet tune kernel.c"},
        {"whet explode", "unknown command `explode`"},
        {"whet tune", "FILE.c is missing"},
        {"whet devices extra", "unexpected word `extra`"},
        {TUNE "--bud 5s", "unknown option --bud"},
        {TUNE "-O3", "compiler flags go after --"},
        {TUNE "--budget", "--budget needs a value"},
        {TUNE "--budget --json", "--budget needs a value"},
        {TUNE "--json=yes", "takes no value"},
        {TUNE "--device cpu", "given twice"},
        {TUNE "--budget soon", "a time such as"},
        {TUNE "--budget=0s", "a time such as"},
        {TUNE "--budget nan", "a time such as"},
        {TUNE "--evaluations 0", "1 or more"},
        {TUNE "--seed -1", "0 or more"},
        {TUNE "--threads 0", "from 1 to 1024"},
        {TUNE "--threads 2.5", "from 1 to 1024"},
        {TUNE "--threads 1025", "from 1 to 1024"},
        {TUNE "--deterministic=yes", "takes no value"},
        {TUNE "--math fast", "relaxed or exact"},
        {TUNE "--tolerance -1", "a number such as"},
        {TUNE "--math exact --tolerance 1e-3", "allows no error"},
        {TUNE "--data device", "needs an OpenCL device"},
    };
    for (int index = 0; index < COUNT_OF(cases); index++)
        refused(workspace, cases[index][0], cases[index][1]);
}

static void bad_input_to_emit(void **state)
{
    Workspace *workspace = prepare(state);
    refused(workspace, "whet emit absent.json", "absent.json: cannot read");
    refused(workspace, "whet emit kernel.c", "not a whet config");
    refused(workspace, "whet emit config.json -o kernel.c", "that is the source");
    refused(workspace, "whet emit config.json -o config.json", "that is the config");
    refused(workspace, "whet emit config.json --source absent.c -o tuned.c", "absent.c: cannot read");
    write_file("kernel.c", "void scale(int n) { n = undeclared; }\n");
    refused(workspace, "whet emit config.json -o tuned.c", "kernel.c:1:25: ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(a_bad_source_or_function),
        WORKSPACE_TEST(bad_arguments),
        WORKSPACE_TEST(bad_devices_and_choices),
        WORKSPACE_TEST(bad_compilers),
        WORKSPACE_TEST(bad_outputs),
        WORKSPACE_TEST(wrong_usage),
        WORKSPACE_TEST(bad_input_to_emit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
