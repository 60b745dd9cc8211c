/* `whet explain`, on configs that the real program wrote. */
#include "tests/support/project.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static const char HELPERS[] = "static void clear(int n, float *x) { for (int c = 0; c < n; c++) x[c] = 0; }\n"
                              "static float first_negative(int n, const float *x)\n"
                              "{\n"
                              "\twhile (n-- > 0)\n"
                              "\t\tif (x[n] < 0) __asm__(\"\"); /* \x1b[2J */\n"
                              "\treturn 0;\n"
                              "}\n";

static const char *input(Workspace *workspace, const char *name)
{
    return read_file(workspace, arena_format(workspace->arena, "%s/tests/%s", workspace->repository, name));
}

static const char *explain(Workspace *workspace, const char *options)
{
    return run_expecting(workspace, 0, arena_format(workspace->arena, "whet explain %s", options)).out;
}

static void check_each_loop(const char *text)
{
    assert_contains(text, "smooth in kernel.c with n=8000, on opencl (");
    assert_contains(text, "\nkernel.c:5:5: loop `i` runs in parallel\n"
                          "    5 | for (int i = 0; i < n; i++)\n"
                          "      | done: merge loop i with loop j\n"
                          "      | done: run loop i ");
    assert_contains(text, "\nkernel.c:7:5: loop `j` is merged");
    assert_contains(text, "\nkernel.c:9:5: cannot run loop `k` in parallel\n"
                          "    9 | for (int k = 1; k < n; k++)\n"
                          "   10 | z[k] = z[k - 1] / 2 + y[k];\n"
                          "      | `z[k]` is written here and read as `z[k - 1]`");
    assert_contains(text, "      | to change: if the old values will do, write to a second array");
    assert_contains(text, "\nsteps.h:1:38: loop `c` ");
}

static void each_loop_is_accounted_for_wherever_the_source_goes(void **state)
{
    Workspace *workspace = *state;
    Arena *arena = workspace->arena;
    const char *source = input(workspace, "end_to_end/inputs/explained.c");
    write_file("kernel.c", source);
    write_file("steps.h", HELPERS);
    run_expecting(workspace, 0,
                  "whet tune kernel.c --set n=8000 --extent y=n --extent z=n --device opencl --evaluations 1");
    assert_true(conforms_to_schema(workspace, "config.json"));
    const char *text = explain(workspace, "config.json");
    check_each_loop(text);
    assert_contains(text, "\nkernel.c:12:5: cannot model this loop, so it stays as written\n");
    assert_contains(text, "\nsteps.h:4:2: cannot model this loop, so it stays as written\n"
                          "    4 | while (n-- > 0)\n"
                          "    5 | if (x[n] < 0) __asm__(\"\"); /* ?[2J */\n"
                          "      | it holds assembly\n"
                          "      | to change: write it in C");
    assert_lacks(text, "since it was tuned");

    /* A reader that knows only `notes` still finds the loops that were left alone there. */
    const char *config = read_file(workspace, "config.json");
    assert_contains(config, "\"message\": \"it holds assembly (line 13)\"");
    assert_contains(config, "\"message\": \"steps.h:4:2: it holds assembly (line 5)\"");

    write_file("kernel.c", arena_format(arena, "/* Two more\r\n   lines. */\r\n%s", source));
    assert_contains(explain(workspace, "config.json"), "\nkernel.c:11:5: cannot run loop `k` in parallel\n   11 | for");
    write_file("kernel.c", replaced(arena, source, "    clear", "    /* One more. */\n    clear"));
    assert_contains(explain(workspace, "config.json"), "Its lines may have moved");
    write_file("kernel.c", replaced(arena, source, "2 * x", "3 * x"));
    assert_contains(explain(workspace, "config.json"), "has changed since it was tuned");
    assert_contains(explain(workspace, "config.json --json"), "\"standing\": \"changed\"");

    assert_false(remove("kernel.c"));
    check_each_loop(explain(workspace, "config.json --function smooth"));
    assert_contains(explain(workspace, "config.json"), "--source says where");
    write_file("moved.c", source);
    assert_contains(explain(workspace, "config.json --source moved.c"), "\nmoved.c:9:5: cannot run");
    assert_contains(run_expecting(workspace, 2, "whet explain config.json --function smoth").err, "it has `smooth`");
    assert_contains(run_expecting(workspace, 2, "whet explain config.json --source absent.c").err, "absent.c");
}

static void a_legal_loop_is_told_from_an_illegal_one(void **state)
{
    Workspace *workspace = *state;
    write_file("kernel.c",
               "float add(int n, const float *x) { float s = 0; for (int i = 0; i < n; i++) s += x[i]; return s; }\n");
    run_expecting(workspace, 0, "whet tune kernel.c --set n=3 --device cpu --evaluations 1 --math exact -o exact.json");
    assert_contains(explain(workspace, "exact.json"), "cannot run loop `i` in parallel");
    assert_contains(explain(workspace, "exact.json"), "to change: --math relaxed");

    run_expecting(workspace, 0, "whet tune kernel.c --set n=3 --device cpu --evaluations 1 --without parallelization");
    json_t *root = json_loads(explain(workspace, "config.json --json"), 0, NULL);
    const char *fate = NULL, *hint = NULL;
    assert_false(
        json_unpack(root, "{s:[{s:[{s:s, s:{s:s}}]}]}", "entries", "loops", "fate", &fate, "obstacle", "hint", &hint));
    assert_string_equal(fate, "untried");
    assert_contains(hint, "--without");
    json_decref(root);
}

static void an_entry_without_a_record_of_its_loops_is_still_read(void **state)
{
    Workspace *workspace = *state;
    write_file("config.json", input(workspace, "autotune/record/inputs/format-1.json"));
    write_file("total.c", input(workspace, "autotune/record/inputs/total.c"));
    const char *text = explain(workspace, "config.json");
    assert_lacks(text, "since it was tuned");
    assert_contains(text, "no record of its loops");
    assert_contains(text, "      | done: run loop i");
}

static const char *explain_limit(Workspace *workspace, Limit limit)
{
    Entry entry = sample_entry(workspace->arena, 10);
    entry.seconds = 0.01;
    entry.limit = limit;
    add_entry(workspace->arena, "config.json", entry);
    return explain(workspace, "config.json");
}

static void the_share_is_of_the_limit_that_binds(void **state)
{
    Workspace *workspace = *state;
    assert_lacks(explain_limit(workspace, (Limit){0}), "limit");
    assert_contains(explain_limit(workspace, (Limit){8e8, 1e8, 1e11, 5e10, {0}}),
                    "That is 80% of the limit, which arithmetic sets.\n"
                    "      | arithmetic: the original's 800 million operations take 8.00 ms at 100.0 GFLOP/s\n"
                    "      | memory: its 100 MB take 2.00 ms at 50 GB/s\n");
    assert_contains(explain(workspace, "config.json --json"), "\"share\": 0.8,");
    assert_contains(explain_limit(workspace, (Limit){1e8, 3e8, 1e11, 5e10, {0}}),
                    "60% of the limit, which memory sets");
    assert_contains(explain_limit(workspace, (Limit){0, 1e9, 1e11, 5e10, {0}}), "no call can pass the true limit");

    const char *text = explain_limit(workspace, (Limit){1e12, 1e8, 1e11, 5e10, {(const char *[]){"a guess"}, 1}});
    assert_contains(text, "20% of the limit, which memory sets");
    assert_contains(text, "does fewer operations");
    assert_contains(text, "      | a guess\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(each_loop_is_accounted_for_wherever_the_source_goes),
        WORKSPACE_TEST(a_legal_loop_is_told_from_an_illegal_one),
        WORKSPACE_TEST(an_entry_without_a_record_of_its_loops_is_still_read),
        WORKSPACE_TEST(the_share_is_of_the_limit_that_binds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
