/* `whet replay`, on small files of each format and on damaged ones. */
#include "autotune/record/file.h"
#include "autotune/record/gzip.h"
#include "autotune/record/json.h"
#include "tests/support/workspace.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* JSON is easier to read with ' for ". */
static void write_json(Workspace *workspace, const char *path, const char *text)
{
    char *copy = arena_format(workspace->arena, "%s", text);
    for (char *quote = copy; (quote = strchr(quote, '\''));)
        *quote = '"';
    write_file(path, copy);
}

static double number_after(const char *text, const char *key)
{
    assert_contains(text, key);
    return strtod(strstr(text, key) + strlen(key), NULL);
}

/* The configurations of an export, in order, each on a line. */
static const char *order_in(Workspace *workspace, const char *path)
{
    json_t *root = json_load_file(path, 0, NULL), *results = json_object_get(root, "results");
    assert_non_null(results);
    Text order = {.arena = workspace->arena};
    for (size_t index = 0; index < json_array_size(results); index++) {
        const json_t *configuration = json_object_get(json_array_get(results, index), "configuration");
        text_add(&order, "%s\n", json_print(workspace->arena, configuration, JSON_COMPACT));
    }
    json_decref(root);
    return text_string(&order);
}

/* 496 configurations, of which some fail; x=20 y=6 takes 1 ms. With `seen`, those that are not in it are far faster. */
static void write_grid(Workspace *workspace, const char *path, const char *seen)
{
    Text text = {.arena = workspace->arena};
    text_add(&text, "{'tune_params_keys': ['x', 'y'], 'cache': {");
    for (int x = 1; x <= 31; x++)
        for (int y = 1; y <= x; y++) {
            const char *time = arena_format(workspace->arena, "%g", 1 + fabs(log(x / 20.0)) + fabs(log(y / 6.0)));
            time = x * y > 600 ? "'CompilationFailedConfig'" : time;
            if (seen && !strstr(seen, arena_format(workspace->arena, "{\"x\":%d,\"y\":%d}", x, y)))
                time = "0.001";
            text_add(&text, "%s'%d,%d': {'x': %d, 'y': %d, 'time': %s}", x > 1 ? ",\n" : "", x, y, x, y, time);
        }
    text_add(&text, "}}");
    write_json(workspace, path, text_string(&text));
}

static void the_default_finds_the_optimum_and_stops(void **state)
{
    write_grid(*state, "grid.json", NULL);
    const char *out = run_expecting(*state, 0, "whet replay grid.json --json").out;
    json_t *parsed = json_loads(out, 0, NULL);
    assert_non_null(parsed);
    json_decref(parsed);
    assert_contains(out, "\"configurations\": 496");
    assert_contains(out, "\"configuration\": {\"x\":20,\"y\":6}");
    assert_contains(out, "\"stopped_early\": true");
    assert_in_range(number_after(out, "\"trial\": "), 1, 60);
    assert_contains(run_expecting(*state, 0, "whet replay grid.json").out, "1.000 of the optimum");
}

static void no_strategy_repeats_itself_or_sees_a_time_that_it_did_not_ask_for(void **state)
{
    Workspace *workspace = *state;
    static const char *const strategies[] = {"model", "evolution", "climb", "random", "exhaustive"};
    for (int index = 0; index < COUNT_OF(strategies); index++) {
        const char *command =
            arena_format(workspace->arena, "whet replay grid.json --evaluations 70 --export t4.json --strategy %s",
                         strategies[index]);
        write_grid(workspace, "grid.json", NULL);
        run_expecting(workspace, 0, command);
        const char *order = order_in(workspace, "t4.json");
        assert_int_equal(count_occurrences(order, "\n"), 70);
        assert_contains(run_expecting(workspace, 0, "whet replay t4.json").out, "70 configurations");

        write_grid(workspace, "grid.json", order);
        run_expecting(workspace, 0, command);
        assert_string_equal(order_in(workspace, "t4.json"), order);
        run_expecting(workspace, 0, arena_format(workspace->arena, "%s --seed 1", command));
        assert_int_equal(!strcmp(order_in(workspace, "t4.json"), order), !strcmp(strategies[index], "exhaustive"));
    }
}

static void any_value_and_any_failure_comes_back_in_the_export(void **state)
{
    write_json(*state, "c.json",
               "{'tune_params_keys': ['type', 'rate', 'on'], 'objective': 'GB/s', 'cache': {"
               "'a': {'type': 'NaN \\' f', 'rate': 0.1, 'on': true, 'time': 2.5, 'GB/s': NaN},"
               "'b': {'type': 'half', 'rate': 0.30000000000000004, 'on': false, 'time': 1e20},"
               "'c': {'type': [1, 2], 'rate': 2.0, 'on': false, 'GB/s': 'InvalidConfig'},"
               "'d': {'type': 'half', 'rate': 5000000000, 'on': true, 'time': 'CompilationFailedConfig'},"
               "'e': {'type': 'half', 'rate': -1, 'on': true, 'time': Infinity},\n");
    Ran ran = run_expecting(*state, 0, "whet replay c.json --strategy exhaustive --export t4.json");
    assert_contains(ran.err, "has not finished this cache");
    assert_contains(ran.out, "5 trials (4 failed)");
    const char *export = read_file(*state, "t4.json");
    assert_contains(export, "{\"type\":\"NaN \\\" f\",\"rate\":0.1,\"on\":true},\"times\":{\"runtimes\":[2.5]},"
                            "\"invalidity\":\"correct\",\"correctness\":1");
    assert_contains(export, "0.30000000000000004,\"on\":false},\"times\":{\"runtimes\":[]},\"invalidity\":\"runtime\"");
    assert_contains(export,
                    "[1,2],\"rate\":2.0,\"on\":false},\"times\":{\"runtimes\":[]},\"invalidity\":\"constraints");
    assert_contains(export, "5000000000,\"on\":true},\"times\":{\"runtimes\":[]},\"invalidity\":\"compile\"");
    assert_int_equal(count_occurrences(export, "\"correctness\":0,\"measurements\":[]"), 4);
    run_expecting(*state, 0, "whet replay t4.json --strategy exhaustive --export again.json");
    assert_string_equal(read_file(*state, "again.json"), export);
}

static void values_that_differ_are_kept_apart(void **state)
{
    write_json(*state, "c.json",
               "{'tune_params_keys': ['x'], 'cache': {'a': {'x': [0.3], 'time': 1},"
               "'b': {'x': [0.30000000000000004], 'time': 100000000000000000000}, 'c': {'x': Infinity, 'time': 2},"
               "'d': {'x': -Infinity, 'time': -Infinity}, 'e': {'x': '', 'time': 0.100000000000000000000}}}");
    const char *out = run_expecting(*state, 0, "whet replay c.json --export t4.json").out;
    assert_contains(out, "5 configurations; the fastest takes 0.1 ms");
    assert_contains(out, "(2 failed)");
    assert_contains(read_file(*state, "t4.json"), "[0.30000000000000004]");
}

static void a_cache_that_was_cut_off_gives_its_whole_entries(void **state)
{
    Workspace *workspace = *state;
    static const char START[] = "{'tune_params_keys': ['x'], 'cache': {\n'1': {'x': 1, 'time': 2}",
                      REST[] = ",\n'}': {'x': '\\'}', 'times': [1.5, NaN], 'more': {}, 'time': 1";
    for (int length = 0; length < (int)sizeof REST; length++) {
        write_json(workspace, "c.json", arena_format(workspace->arena, "%s%.*s", START, length, REST));
        Ran ran = run_expecting(workspace, 0, "whet replay c.json");
        assert_contains(ran.err, "has not finished this cache");
        assert_contains(ran.out, "1 configuration; the fastest takes 2 ms");
    }
    write_json(workspace, "c.json", arena_format(workspace->arena, "%s,\n'2': {'x': [[[2,\n'3': {'x': 3}}}", START));
    assert_contains(run_expecting(workspace, 2, "whet replay c.json").err, "c.json:4:4: not valid JSON");
}

static void thousands_of_values_in_any_combination_are_searched(void **state)
{
    enum { COUNT = 3001 };
    Workspace *workspace = *state;
    Text text = {.arena = workspace->arena};
    text_add(&text, "{'tune_params_keys': ['x', 'y'], 'cache': {");
    for (int x = 0; x < COUNT; x++)
        text_add(&text, "%s'%d': {'x': %d, 'y': %d.5, 'time': %d}", x ? "," : "", x, x, x * 1234 % COUNT, x + 1);
    text_add(&text, "}}");
    write_json(workspace, "c.json", text_string(&text));
    run_expecting(workspace, 0, "whet replay c.json --strategy random --export t4.json");
    assert_contains(run_expecting(workspace, 0, "whet replay t4.json --strategy climb --evaluations 20").out,
                    "3001 configurations; the fastest takes 1 ms");
    assert_true(number_after(run_expecting(workspace, 0, "whet replay c.json --evaluations 40").out, "best ") < 20);
}

static void t4_times_are_read_in_their_units(void **state)
{
    write_json(*state, "t4.json",
               "{'metadata': {'timeunit': 'seconds'}, 'results': ["
               "{'configuration': {'a': 1}, 'invalidity': 'correct', 'times': {'runtimes': [0.002, 0.004]}},"
               "{'configuration': {'a': 1, 'b': 0}, 'measurements': [{'name': 'time', 'value': 7000, 'unit': "
               "'Microseconds'}]},"
               "{'configuration': {'a': 2}, 'invalidity': 'timeout', 'times': {'runtimes': [0.001]}},"
               "{'configuration': {'a': 4}, 'correctness': false, 'times': {'runtimes': [0.001]}},"
               "{'configuration': {'a': 3}, 'correctness': 0, 'times': {'runtimes': [0.001]}}]}");
    const char *out = run_expecting(*state, 0, "whet replay t4.json --export out.json").out;
    assert_contains(out, "5 configurations; the fastest takes 3 ms");
    assert_contains(out, "(3 failed)");
    assert_contains(read_file(*state, "out.json"), "{\"a\":1,\"b\":0},\"times\":{\"runtimes\":[7]}");
}

#define START(run, n, seed)                                                                                            \
    "{'format':1,'run':'" run "','event':'start','function':'f','arguments':{'n':'" n "','x':'9 random'},"             \
    "'search':{'seed':" seed "}}\n"
#define LINE(run, event, device, choices, status, seconds)                                                             \
    "{'format':1,'run':'" run "','event':'" event "','device':'" device "','choices':{" choices "},'status':'" status  \
    "','seconds':" seconds "}\n"

static void a_journal_has_a_space_for_each_size_and_device(void **state)
{
    static const char *const lines[] = {
        START("a", "9", "0"),
        LINE("a", "trial", "cpu", "'tile':0", "ok", "0.009"),
        LINE("a", "trial", "cpu", "'tile':0", "ok", "0.001"),
        LINE("a", "trial", "cpu", "'tile':0", "ok", "0.005"),
        LINE("a", "trial", "cpu", "'tile':1,'size':8", "ok", "0.002"),
        LINE("a", "check", "cpu", "'tile':1,'size':8", "wrong", "0"),
        LINE("a", "trial", "opencl:0", "'items':4", "ok", "0.5"),
        "{'format':1,'run':'a','event':'tri\n",
        START("b", "9", "1"),
        LINE("b", "trial", "cpu", "'tile':1,'size':16", "cut_short", "0.02"),
        START("c", "5", "0"),
        LINE("c", "trial", "cpu", "", "ok", "0.0001"),
    };
    Text text = {.arena = ((Workspace *)*state)->arena};
    for (int index = 0; index < COUNT_OF(lines); index++)
        text_add(&text, "%s", lines[index]);
    write_json(*state, "j", text_string(&text));

    Ran ran = run_expecting(*state, 0, "whet replay j --seed 5 --export t4.json");
    assert_contains(ran.err, "passed over 1 line that");
    assert_contains(ran.err, "1: f n=9 on cpu (3)\n    2: f n=9 on opencl:0 (1)\n    3: f n=5 on cpu (1)");
    assert_contains(ran.out, "3 configurations; the fastest takes 5 ms");
    assert_contains(ran.out, "(1 failed)");
    assert_contains(ran.out, "at trial 1,");
    assert_contains(order_in(*state, "t4.json"), "{\"tile\":0}\n{\"tile\":1,");
    assert_contains(run_expecting(*state, 0, "whet replay j --space 2").out, "takes 500 ms");
    assert_contains(run_expecting(*state, 0, "whet replay j --space 3").out, "takes 0.1 ms");
    assert_contains(run_expecting(*state, 2, "whet replay j --space 4").err, "from 1 to 3");
}

static void every_full_timing_of_a_variant_counts(void **state)
{
    static const char *const trials[][2] = {{"cut_short", "9"}, {"cut_short", "9"}, {"ok", "8"}, {"ok", "7"},
                                            {"ok", "1"},        {"ok", "2"},        {"ok", "3"}};
    Text text = {.arena = ((Workspace *)*state)->arena};
    for (int index = 0; index < COUNT_OF(trials); index++)
        text_add(&text, LINE("a", "trial", "cpu", "'tile':0", "%s", "%s"), trials[index][0], trials[index][1]);
    write_json(*state, "j", text_string(&text));
    assert_contains(run_expecting(*state, 0, "whet replay j").out, "the fastest takes 3000 ms");
}

static void a_space_in_which_all_failed_is_not_taken_unasked(void **state)
{
    write_json(*state, "j",
               LINE("a", "trial", "cpu", "'tile':0", "ok", "1") LINE("a", "trial", "opencl:0", "'tile':0", "hung", "0")
                   LINE("a", "trial", "opencl:0", "'tile':1", "hung", "0"));
    assert_contains(run_expecting(*state, 0, "whet replay j").out, "on cpu, 1 configuration");
    assert_contains(run_expecting(*state, 2, "whet replay j --space 2").err, "every configuration failed");
}

static void a_real_journal_is_replayed(void **state)
{
    write_file("k.c", "void twice(int n, float *x) { for (int i = 0; i < n; i++) x[i] *= 2; }\n");
    run_expecting(*state, 0, "whet tune k.c --set n=1000 --device cpu --evaluations 2 -o c.json");
    assert_contains(run_expecting(*state, 0, "whet replay c.json.journal").out,
                    "twice n=1000 on cpu, 2 configurations");
    assert_contains(run_expecting(*state, 2, "whet replay c.json").err, "not a recorded space");
}

static void write_bytes(Workspace *workspace, const char *path, const Text *bytes, size_t length)
{
    const char *error = NULL;
    assert_true(file_replace(workspace->arena, path, bytes->data, length, &error));
}

static void gzip_is_read_and_written_and_its_damage_noticed(void **state)
{
    Workspace *workspace = *state;
    write_grid(workspace, "grid.json", NULL);
    run_expecting(workspace, 0, "whet replay grid.json --strategy random --export t4.json.gz");
    run_expecting(workspace, 0, "gzip --test t4.json.gz");
    assert_contains(run_expecting(workspace, 0, "whet replay t4.json.gz --evaluations 1").out, "496 configurations");

    Text plain = {.arena = workspace->arena}, rest = plain;
    assert_true(file_read("grid.json", &plain));
    text_add(&rest, "%s", plain.data + 100);
    plain.length = 100;
    Text packed = gzip_pack(workspace->arena, &plain), second = gzip_pack(workspace->arena, &rest);
    text_add_raw(&packed, second.data, second.length);
    write_bytes(workspace, "joined", &packed, packed.length);
    assert_contains(run_expecting(workspace, 0, "whet replay joined --evaluations 1").out, "496 configurations");
    write_bytes(workspace, "cut", &packed, packed.length - 3);
    assert_contains(run_expecting(workspace, 2, "whet replay cut").err, "cut: damaged gzip file: it ends too soon");
    packed.data[packed.length - 6] ^= 1;
    write_bytes(workspace, "bent", &packed, packed.length);
    assert_contains(run_expecting(workspace, 2, "whet replay bent").err, "damaged gzip file: incorrect data check");
}

#define CACHE(entry) "{'tune_params_keys': ['x'], 'cache': {'1': " entry "}}"
#define RESULT(members) "{'results': [{'configuration': {'x': 1}, " members "}]}"

static void a_damaged_file_is_refused_with_the_cause(void **state)
{
    static const char *const cases[][2] = {
        {"", "f: the file is empty"},
        {"{'results': [\n{'x': {'y'", "f:2:10: not valid JSON"},
        {"[1]", "not a recorded space"},
        {"{'cache': {}}", "`tune_params_keys` should be"},
        {"{'tune_params_keys': ['x'], 'cache': []}", "`cache` should be an object"},
        {"{'tune_params_keys': ['x'], 'cache': {}}", "holds no trials"},
        {CACHE("{'time': 1}"), "cache[\"1\"] has no `x`"},
        {CACHE("{'x': 1}"), "cache[\"1\"].time should be"},
        {CACHE("{'x': 1, 'time': -2}"), "cache[\"1\"].time should be"},
        {CACHE("{'x': 1, 'time': 1e20}"), "every configuration failed"},
        {"{'results': 1}", "`results` should be a list"},
        {"{'results': [3]}", "results[0] has no `configuration`"},
        {RESULT("'invalidity': 'odd'"), "`invalidity` that T4 does not know"},
        {RESULT("'times': {'runtimes': []}"), "results[0] is correct, but has no time"},
        {RESULT("'measurements': [{'name': 'time', 'value': 1, 'unit': 'days'}]"), "`days`, which is no known unit"},
        {START("a", "9", "0"), "holds no trials"},
        {"{'format':2,'run':'a','event':'start'}\n", "a newer whet"},
    };
    write_file("kept.json", "kept");
    for (int index = 0; index < COUNT_OF(cases); index++) {
        write_json(*state, "f", cases[index][0]);
        assert_contains(run_expecting(*state, 2, "whet replay f --export kept.json").err, cases[index][1]);
    }
    assert_string_equal(read_file(*state, "kept.json"), "kept");
}

static void wrong_usage_is_refused(void **state)
{
    Workspace *workspace = *state;
    static const char *const cases[][2] = {
        {"missing", "missing: cannot read: No such file"},
        {"f --strategy guess", "there are model, evolution"},
        {"f --evaluations 0", "--evaluations 0: expected a whole number"},
        {"f --seed 1x", "--seed 1x: expected a whole number"},
        {"f --export ./f", "never overwrites"},
        {"f --export -", "names a file"},
        {"f --export no/such.json", "no/such.json"},
    };
    write_json(workspace, "f", CACHE("{'x': 1, 'time': 1}"));
    for (int index = 0; index < COUNT_OF(cases); index++)
        assert_contains(
            run_expecting(workspace, 2, arena_format(workspace->arena, "whet replay %s", cases[index][0])).err,
            cases[index][1]);
}

static void a_published_cache_and_its_t4_give_the_same_search(void **state)
{
    Workspace *workspace = *state;
    assert_int_equal(symlink(arena_format(workspace->arena, "%s/../shared/spaces", workspace->repository), "spaces"),
                     0);
    if (!file_exists("spaces/t4/convolution_milo-A100.json.gz"))
        skip();
    run_expecting(workspace, 0, "whet replay spaces/convolution_milo-A100.json.gz --evaluations 200 --export a.json");
    Ran ran = run_expecting(workspace, 0,
                            "whet replay spaces/t4/convolution_milo-A100.json.gz --evaluations 200 --export b.json");
    assert_contains(ran.out, "4362 configurations");
    assert_true(number_after(ran.out, "which is ") > 0.9);
    assert_string_equal(read_file(workspace, "a.json"), read_file(workspace, "b.json"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(the_default_finds_the_optimum_and_stops),
        WORKSPACE_TEST(no_strategy_repeats_itself_or_sees_a_time_that_it_did_not_ask_for),
        WORKSPACE_TEST(any_value_and_any_failure_comes_back_in_the_export),
        WORKSPACE_TEST(values_that_differ_are_kept_apart),
        WORKSPACE_TEST(a_cache_that_was_cut_off_gives_its_whole_entries),
        WORKSPACE_TEST(thousands_of_values_in_any_combination_are_searched),
        WORKSPACE_TEST(every_full_timing_of_a_variant_counts),
        WORKSPACE_TEST(a_space_in_which_all_failed_is_not_taken_unasked),
        WORKSPACE_TEST(t4_times_are_read_in_their_units),
        WORKSPACE_TEST(a_journal_has_a_space_for_each_size_and_device),
        WORKSPACE_TEST(a_real_journal_is_replayed),
        WORKSPACE_TEST(gzip_is_read_and_written_and_its_damage_noticed),
        WORKSPACE_TEST(a_damaged_file_is_refused_with_the_cause),
        WORKSPACE_TEST(wrong_usage_is_refused),
        WORKSPACE_TEST(a_published_cache_and_its_t4_give_the_same_search),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
