/* `whet compare`, through the real program. */
#include "tests/support/project.h"

/* Its options have spaces, so it needs a shell. */
static Ran compare(Workspace *workspace, int status, const char *options)
{
    write_file("compare.sh", arena_format(workspace->arena, "exec \"$1\" compare %s\n", options));
    return run_expecting(workspace, status, "sh compare.sh whet");
}

#define DOT "--kernel 'src/kernel.c --function weighted_dot --set n=8000 -- -Iinclude' "

static void settings_are_tuned_apart_and_raced(void **state)
{
    Workspace *workspace = project_create(state);
    const char *table = compare(workspace, 1,
                                DOT "--setting default --setting 'longer=--strategy random --evaluations 2' "
                                    "--setting 'broken=--choose absent=1' --evaluations 1 --seeds 1 "
                                    "--common='--set n=5'")
                            .out;
    assert_contains(table, "\nkernel.c weighted_dot n=8000 ");
    assert_contains(table, " failed\n");
    assert_string_equal(list_folder(workspace, "."), "compare.sh comparison.csv include src ");

    const char *csv = read_file(workspace, "comparison.csv");
    int rounds = count_occurrences(csv, "\nkernel.c weighted_dot n=8000,default,,0,ok,");
    assert_true(rounds >= 6);
    assert_int_equal(count_occurrences(csv, ",longer,--strategy random --evaluations 2,0,ok,"), rounds);
    assert_int_equal(count_occurrences(csv, ",broken,--choose absent=1,0,failed,"), 1);

    write_file("read.py", "import csv\n"
                          "rows = [row for row in csv.DictReader(open('comparison.csv')) if row['status'] == 'ok']\n"
                          "for row in rows:\n"
                          "    assert 0 < float(row['speedup_low']) <= float(row['speedup_high'])\n"
                          "    assert float(row['sample_seconds']) > 0 and row['device'] and row['compiler']\n"
                          "print(sorted({(row['setting'], int(row['trials'])) for row in rows}))\n");
    assert_string_equal(run_expecting(workspace, 0, WHET_PYTHON " read.py").out, "[('default', 1), ('longer', 2)]\n");
}

static void a_mistake_is_found_before_any_tuning(void **state)
{
    static const struct {
        const char *options, *message;
    } mistakes[] = {
        {DOT, "at least one --kernel and one --setting"},
        {DOT "--setting a --setting a", "two settings called a"},
        {DOT "--setting '=--math exact'", "expected NAME=OPTIONS"},
        {DOT "--setting 'a=--without fusoin'", "under a: --without fusoin: expected one of"},
        {DOT "--setting 'a=--set n=5'", "give --set in a --kernel or in --common"},
        {DOT "--setting 'a=--seed 5'", "--seed is not for a comparison"},
        {DOT "--setting a --common=--bugdet", "unknown option --bugdet"},
        {DOT "--setting a --common='--cc absent-cc'", "`absent-cc` does not work"},
        {DOT "--setting a --common='--link absent.o'", "--link absent.o: "},
        {DOT "--setting a --common='--default absent'", "has no parameter `absent`"},
        {DOT "--setting a --setting 'b=--device opencl:99'", "under b: --device opencl:99"},
        {DOT "--setting a --seeds 0", "--seeds 0: expected a whole number"},
        {DOT "--setting a --evaluations x", "--evaluations x: expected a whole number"},
        {DOT "--setting a -o src/kernel.c", "that is a kernel's source"},
        {DOT "--setting a -o absent/samples.csv", "absent/samples.csv"},
        {DOT "--setting 'a=--strategy lucky'", "--strategy lucky"},
        {"--kernel 'src/kernel.c --set n=10,20' --setting a", "each set of sizes as a --kernel of its own"},
        {DOT "--kernel absent.c --setting a", "absent.c"},
        {DOT "--kernel 'src/kernel.c --function shift -- -Iinclude' --setting a", "add --set n=VALUE"},
    };
    Workspace *workspace = project_create(state);
    for (int index = 0; index < COUNT_OF(mistakes); index++) {
        const char *error = compare(workspace, 2, mistakes[index].options).err;
        assert_contains(error, mistakes[index].message);
        assert_lacks(error, "tuning under");
    }
    assert_false(file_exists("comparison.csv"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(settings_are_tuned_apart_and_raced),
        WORKSPACE_TEST(a_mistake_is_found_before_any_tuning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
