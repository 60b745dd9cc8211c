/* Scripts and `whet space`, through the real program. */
#include "tests/support/workspace.h"

#include <jansson.h>
#include <stdio.h>
#include <string.h>

/* Lanes make this sum several times faster, so that no test hangs on a close race with the original. */
static const char DOT[] = "float dot(int n, const float *x, const float *y)\n"
                          "{\n"
                          "    float sum = 0;\n"
                          "    for (int i = 0; i < n; i++)\n"
                          "        sum += x[i] * y[i];\n"
                          "    return sum;\n"
                          "}\n";

#define TUNE "whet tune dot.c --set n=8000 --script s.whet --evaluations 2 "
#define SPACE "whet space dot.c --set n=8000 "

static Workspace *with_script(void **state, const char *script)
{
    write_file("dot.c", DOT);
    write_file("s.whet", script);
    return *state;
}

static const char *text_in(Workspace *workspace, const char *path)
{
    return strstr(read_file(workspace, path), "\"text\": [\n");
}

static void a_script_is_tuned_recorded_and_given_back(void **state)
{
    Workspace *workspace = with_script(state, "device cpu\nreassociate_across i # a sum\nuse_lanes i 3,4 4\n");
    run_expecting(workspace, 0, TUNE "--dump steps");
    assert_true(conforms_to_schema(workspace, "config.json"));
    assert_true(file_exists("steps/02-parallelization.c"));
    const char *config = read_file(workspace, "config.json");
    assert_int_equal(count_occurrences(config, "\"function\": "), 1);
    assert_contains(config, "\"i.use_lanes.lanes\": 4");
    assert_contains(config, "\"command\": \"use_lanes i 4 4\"");
    assert_contains(read_file(workspace, "config.json.journal"), "use_lanes i 3,4 4");

    write_file("s.whet", "device cpu\nreassociate_across i\nuse_lanes i 3,4 4 # as before\n");
    assert_contains(run_expecting(workspace, 0, TUNE).err, "the stored winner stays");
    assert_string_equal(read_file(workspace, "config.json"), config);

    assert_false(remove("s.whet"));
    const char *explanation = run_expecting(workspace, 0, "whet explain config.json --measure").out;
    assert_contains(explanation, "tuned with this script:\n      | device cpu\n");
    assert_contains(explanation, "| parallelization: ");
    assert_lacks(explanation, "not quite the config's");
    assert_lacks(explanation, "no time");

    const char *script = run_expecting(workspace, 0, "whet explain config.json --script --set n=8e3").out;
    assert_contains(script, "\ndevice cpu\nregion 1 ");
    assert_contains(script, "\nuse_lanes i 4 4                 # run loop i in 4 vectors of 4 lanes\n");
    write_file("s.whet", script);
    run_expecting(workspace, 0, TUNE "-o again.json");
    assert_string_equal(text_in(workspace, "again.json"), text_in(workspace, "config.json"));

    write_file("s.whet", "reassociate_across i\nuse_lanes i 4 2\n");
    assert_contains(run_expecting(workspace, 0, TUNE "--device cpu -o again.json").err, "will be replaced");

    assert_contains(run_expecting(workspace, 2, "whet explain config.json --script --set n=7").err, "no entry");
    run_expecting(workspace, 2, "whet explain config.json --script --json");
    for (const char *older = config; strstr(older, "\"command\"");)
        write_file("older.json", older = replaced(workspace->arena, older, "\"command\"", "\"other\""));
    assert_contains(run_expecting(workspace, 1, "whet explain older.json --script").err, "an older whet recorded it");
}

static void an_illegal_step_stops_the_run_before_it_starts(void **state)
{
    Workspace *workspace = with_script(state, "split i 64,32\n\nuse_threads i.tiles 1\n");
    const char *error = run_expecting(workspace, 2, TUNE "--dump steps").err;
    assert_ptr_equal(strstr(error, "s.whet:3:1: `use_threads i.tiles 1` is refused on cpu\n"
                                   "dot.c:5:9: cannot run loop `i.tiles` in parallel: `sum` is set here"),
                     error);
    assert_contains(error, "    5 | sum += x[i] * y[i];\n      | that is with i.split.size=64; no other values get");
    assert_string_equal(list_folder(workspace, "steps"), "00-import.c 00-import.dot 01-split.c 01-split.dot ");
    assert_false(file_exists("config.json") || file_exists("config.json.journal"));

    static const char *const CASES[][3] = {
        {"maybe use_threads i 1\nsplit i 4", "--device cpu", "s.whet:1:1: `maybe use_threads i 1` is refused"},
        {"split j 4", "--device cpu", "there is no loop `j` at this point; the region has i"},
        {"split i,j 4", "--device cpu", "s.whet:1:1: `split i,j 4` is refused on cpu\n      | there is no loop `j`"},
        {"maybe split i 8\nmaybe split k,i 4", "--device cpu", "there is no loop `k`"},
        {"split i 0,4", "--device cpu --choose i.split.size=0", "tiles of 0"},
        {"split i 2,4", "--device cpu --choose i.split.size=3", "that value is not offered"},
        {"\nsplit i \x1b[2J", "", "s.whet:2:1: expected a whole number of 32 bits for `size`, not `?[2J`"},
        {"split i 4", "--device mixed", "--script does not go with --device mixed"},
        {"split i 4", "--export s.whet", "that is the script"},
        {"device opencl\nregion 1", "--device cpu", "needs --device opencl"},
    };
    for (int k = 0; k < COUNT_OF(CASES); k++) {
        write_file("s.whet", CASES[k][0]);
        assert_contains(run_expecting(workspace, 2, arena_format(workspace->arena, TUNE "%s", CASES[k][1])).err,
                        CASES[k][2]);
    }
    assert_contains(run_expecting(workspace, 2, SPACE "--script absent").err, "--script absent: No such file");
}

static void a_script_for_no_device_runs_where_it_can(void **state)
{
    Workspace *workspace = with_script(state, "reassociate_across i\nuse_items i 16 8\n");
    assert_contains(run_expecting(workspace, 0, TUNE).err, "cpu is left out: it refuses line 2 of the script");
    const char *config = read_file(workspace, "config.json");
    assert_contains(config, "\"kind\": \"opencl\"");
    assert_lacks(config, "\"kind\": \"cpu\"");
}

static void space_lists_and_counts(void **state)
{
    Workspace *workspace = with_script(state, "maybe split i 64,128\nreassociate_across i\nuse_lanes i 4,8,5 1\n");
    assert_string_equal(run_expecting(workspace, 0, SPACE "--script s.whet --evaluations 99").out,
                        "dot on cpu: exactly 6 combinations; 3 more give no variant\n"
                        "    choice             default  values   asked\n"
                        "    i.split.taken            1  0, 1     always\n"
                        "    i.split.size            64  64, 128  if i.split.taken is 1\n"
                        "    i.use_lanes.lanes        4  4, 5, 8  always\n");
    Ran count = run_expecting(workspace, 0, SPACE "--script s.whet --evaluations 99 --choose i.split.size=128 --count");
    assert_string_equal(count.out, "4\n");
    assert_string_equal(count.err, "");
    assert_contains(run_expecting(workspace, 0, SPACE "--evaluations 3 --count").err, "estimate");
    assert_contains(run_expecting(workspace, 0, SPACE "--evaluations 3").out, "estimated from 3\n");
    assert_contains(run_expecting(workspace, 2, SPACE "--evaluations 3 --choose colour=1").err, "is not asked");
    assert_contains(run_expecting(workspace, 0, SPACE "--without outlining").out, "exactly 0 combinations\n");
    run_expecting(workspace, 2, SPACE "--count --json");

    /* A loop that only some combinations have is no mistake, nor is one that is never legal. */
    write_file("s.whet", "split i 64\nmaybe split i 8\nsplit i,i.tiles 2\n");
    assert_string_equal(run_expecting(workspace, 0, SPACE "--script s.whet --evaluations 9 --count").out, "3\n");
    write_file("s.whet", "split i 64\nreassociate_across i\nuse_lanes i,i.tiles 4 1\n");
    assert_string_equal(run_expecting(workspace, 0, SPACE "--script s.whet --evaluations 9 --count").out, "1\n");

    write_file("s.whet", "split i 64\nreassociate_across i,i.tiles\n");
    json_t *root = json_loads(run_expecting(workspace, 0, SPACE "--script s.whet --evaluations 9 --json").out, 0, NULL);
    int size = 0, exact = 0;
    const char *labels[2];
    assert_false(json_unpack(root, "{s:i, s:b, s:[{s:[{s:[ss]}]}]}", "size", &size, "exact", &exact, "devices",
                             "choices", "labels", &labels[0], &labels[1]));
    assert_true(size == 2 && exact);
    assert_string_equal(labels[1], "i.tiles");
    json_decref(root);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(a_script_is_tuned_recorded_and_given_back),
        WORKSPACE_TEST(an_illegal_step_stops_the_run_before_it_starts),
        WORKSPACE_TEST(a_script_for_no_device_runs_where_it_can),
        WORKSPACE_TEST(space_lists_and_counts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
