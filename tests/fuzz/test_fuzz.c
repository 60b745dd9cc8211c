/* The differential fuzzer: a short seeded test, or with options a campaign of any length. See docs/fuzzing.md. */
#include "autotune/tune/devices.h"
#include "tests/fuzz/campaign.h"
#include "tests/fuzz/shrink.h"
#include "tests/support/workspace.h"

#include <getopt.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SHRINK_TRIES = 200 };

/* Returns false after printing why there is no such device. */
static bool choose_device(Arena *arena, const char *name, Fuzzer *fuzzer)
{
    const char *warning = NULL, *error = NULL;
    if (!strcmp(name, "cpu")) {
        fuzzer->device = cpu_device(arena);
        return true;
    }
    DeviceList devices = devices_select(arena, devices_present(arena, &warning), name, &error);
    if (devices.count)
        fuzzer->device = devices.items[0];
    else
        (void)fprintf(stderr, "%s\n", error);
    return devices.count > 0;
}

static Fuzzer fuzzer_in(Workspace *workspace, const char *device)
{
    Fuzzer fuzzer = {.compiler = "gcc", .optimization = "-O2", .folder = "."};
    assert_true(choose_device(workspace->arena, device, &fuzzer));
    return fuzzer;
}

static void cpu_variants_match_the_original(void **state)
{
    Workspace *workspace = *state;
    Fuzzer fuzzer = fuzzer_in(workspace, "cpu");
    Tally tally = fuzz(&fuzzer, 0, 14, 0);
    assert_int_equal(tally.failures, 0);
    assert_true(tally.tuned_runs >= 3 * tally.programs);
    int reached = 0;
    for (int k = 0; k < FEATURE_COUNT; k++)
        reached += tally.features[k] > 0;
    assert_true(reached >= 12);
}

static void assert_variants_match(Workspace *workspace, const char *device, long count)
{
    Fuzzer fuzzer = fuzzer_in(workspace, device);
    Tally tally = fuzz(&fuzzer, 1, count, 0);
    assert_int_equal(tally.failures, 0);
    assert_true(tally.tuned_runs > 0);
}

static void opencl_variants_match_the_original(void **state)
{
    assert_variants_match(*state, "opencl", 2);
}

static void mixed_variants_match_the_original(void **state)
{
    assert_variants_match(*state, "mixed", 3);
}

static void random_scripts_give_right_variants(void **state)
{
    const char *const devices[] = {"cpu", "opencl"};
    for (int k = 0; k < COUNT_OF(devices); k++) {
        Fuzzer fuzzer = fuzzer_in(*state, devices[k]);
        fuzzer.scripts = true;
        fuzzer.optimization = "-O0";
        Tally tally = fuzz(&fuzzer, 1, k ? 2 : 10, 0);
        assert_int_equal(tally.failures, 0);
        assert_true(tally.tuned_runs > 0);
    }
}

static const char *add_for_subtract(Arena *arena, const char *source)
{
    return strstr(source, " -= ") ? replaced(arena, source, " -= ", " += ") : source;
}

static void a_wrong_variant_is_caught_and_shrunk(void **state)
{
    Workspace *workspace = *state;
    Arena *arena = workspace->arena;
    Fuzzer fuzzer = fuzzer_in(workspace, "cpu");
    fuzzer.plant = add_for_subtract;
    Trial trial = {0};
    for (long seed = 1; seed < 500 && trial.outcome.verdict == PASSED; seed++) {
        trial = random_trial(arena, &fuzzer, seed);
        const char *code = render(arena, trial.function.marked, false);
        if (strstr(code, "] -= ") && count_occurrences(code, ";\n") < 14)
            try_batch(arena, &fuzzer, &trial, 1);
    }
    assert_int_equal(trial.outcome.verdict, RUN_FAILED);

    Trial small = shrink(arena, &fuzzer, trial, 25);
    const char *report = describe(arena, &small);
    assert_contains(report, "should be");
    assert_contains(report, " -= ");
    assert_int_equal(small.runs.count, 1);
    assert_true(count_occurrences(render(arena, small.function.marked, false), ";\n") <= 5);
    assert_true(strlen(small.function.marked) < strlen(trial.function.marked));
}

/* Gives the same answer as the function below, but reads one element more. */
static const char *read_past_the_end(Arena *arena, const char *source)
{
    return replaced(arena, source, "return", "place += ((const volatile int *)index)[n] < 0;\nreturn");
}

static void a_read_past_the_end_is_caught(void **state)
{
    Workspace *workspace = *state;
    Fuzzer fuzzer = fuzzer_in(workspace, "cpu");
    Trial trial = {
        .function = {"sum",
                     "long sum(int n, int m, int p, int ld, float alpha, const int *index, void *shape, void *out)\n"
                     "{\nlong place = 0;\nfor (int i = 0; i < n; i++)\nplace += " TRACED(
                         "index[i]") ";\nreturn place;\n}\n",
                     .size_type = "int"},
        .device = fuzzer.device,
        .optimization = "-O0"};
    PUSH(workspace->arena, trial.runs, (Run){.sizes = {5}});
    try_batch(workspace->arena, &fuzzer, &trial, 1);
    assert_int_equal(trial.outcome.verdict, PASSED);
    fuzzer.plant = read_past_the_end;
    try_batch(workspace->arena, &fuzzer, &trial, 1);
    assert_int_equal(trial.outcome.verdict, RUN_FAILED);
    assert_contains(trial.outcome.symptom, "Segmentation fault");
}

static bool read_count(const char *text, long *count)
{
    char *end;
    *count = strtol(text, &end, 10);
    return *text && !*end && *count >= 0 && *count <= INT_MAX;
}

static int run_campaign(Arena *arena, int count, char **words)
{
    static const struct option OPTIONS[] = {
        {"seed", 1, NULL, 's'},   {"count", 1, NULL, 'n'},    {"device", 1, NULL, 'd'},  {"cc", 1, NULL, 'c'},
        {"shrink", 1, NULL, 't'}, {"optimize", 1, NULL, 'O'}, {"scripts", 0, NULL, 'S'}, {0}};
    Fuzzer fuzzer = {.compiler = "gcc", .optimization = "-O2"};
    long seed = 1, programs = 100, tries = SHRINK_TRIES;
    const char *device = "cpu";
    bool valid = true;
    for (int option; valid && (option = getopt_long(count, words, "", OPTIONS, NULL)) != -1;) {
        if (option == 'd')
            device = optarg;
        else if (option == 'c')
            fuzzer.compiler = optarg;
        else if (option == 'S')
            fuzzer.scripts = true;
        else if (option == 'O')
            fuzzer.optimization = arena_format(arena, "-O%s", optarg);
        else
            valid = option != '?' && read_count(optarg, option == 's' ? &seed : option == 'n' ? &programs : &tries);
    }
    if (!valid || optind < count) {
        (void)fprintf(
            stderr,
            "usage: %s [--seed N] [--count N] [--device cpu|opencl[:N]|mixed] [--cc COMPILER] [--optimize LEVEL] "
            "[--shrink TRIES] [--scripts]\n",
            words[0]);
        return 2;
    }
    if (!choose_device(arena, device, &fuzzer))
        return 2;
    const char *temporary = getenv("TMPDIR");
    char *pattern = arena_format(arena, "%s/whet-fuzz-XXXXXX", temporary && *temporary ? temporary : "/tmp");
    if (!(fuzzer.folder = mkdtemp(pattern))) {
        perror(pattern);
        return 2;
    }
    Tally tally = fuzz(&fuzzer, seed, programs, (int)tries);
    rmdir(fuzzer.folder);
    return tally.failures > 0;
}

int main(int count, char **words)
{
    if (count > 1) {
        Arena *arena = arena_new();
        int status = run_campaign(arena, count, words);
        arena_free(arena);
        return status;
    }
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(cpu_variants_match_the_original),   WORKSPACE_TEST(opencl_variants_match_the_original),
        WORKSPACE_TEST(mixed_variants_match_the_original), WORKSPACE_TEST(a_wrong_variant_is_caught_and_shrunk),
        WORKSPACE_TEST(a_read_past_the_end_is_caught),     WORKSPACE_TEST(random_scripts_give_right_variants),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
