/* `whet schedules`, as a user runs it. */
#include "tests/support/workspace.h"

#include <jansson.h>
#include <string.h>
#include <unistd.h>

#define SCHEDULES "whet schedules kernel.c --set m=64 --set n=64 "

static const char KERNEL[] = "void f(int m, int n, const float *a, float *b, float *out)\n"
                             "{\n"
                             "    for (int i = 0; i < m; i++)\n"
                             "        for (int j = 1; j < n; j++) {\n"
                             "            b[i * n + j] = 2 * a[i * n + j];\n"
                             "            out[i * n + j] = b[i * n + j - 1];\n"
                             "        }\n"
                             "}\n";

static void each_schedule_comes_with_its_choice(void **state)
{
    write_file("kernel.c", KERNEL);
    Ran ran = run_expecting(*state, 0, SCHEDULES "--tag i=threads --limit 2");
    assert_contains(ran.out, "kernel.c:3: on cpu, the first 2 of 4 schedules\n    S1  line 5    b[i][j] = ");
    assert_contains(ran.out, "\n--choose i.schedule=0 (the default): i { j { S1 S2 } }\n");
    assert_contains(ran.out, "\n--choose i.schedule=1: j { i { S1 S2 } }\n    for (long j = 1; j < (long)n; j++) {\n"
                             "        for (long i = 0; i < (long)m; i++) { /* threads */\n");
    assert_lacks(ran.out, "i.schedule=2");
    assert_lacks(ran.out, "dead end");
}

static void a_dead_end_is_shown_at_any_depth(void **state)
{
    write_file("kernel.c", KERNEL);
    assert_contains(run_expecting(*state, 1, SCHEDULES "--tag j=threads").out,
                    "The longest dead end places 1 of 2 statements:\n    placed: i { j { S1\n    left: S2 (line 6)");
    assert_contains(run_expecting(*state, 1, SCHEDULES "--tag j=threads --depth 2").out,
                    "The search met no dead end at depth 2, only at 1.");
    assert_contains(run_expecting(*state, 0, SCHEDULES "--priority j,i --depth 0").out,
                    "This dead end places 0 of 2 statements:\n    placed: i {\n");
}

static void scripts_get_json(void **state)
{
    write_file("kernel.c", KERNEL);
    json_t *found = json_loads(run_expecting(*state, 0, SCHEDULES "--json --order 6,5").out, 0, NULL);
    json_t *none = json_loads(run_expecting(*state, 1, SCHEDULES "--json --tag j=threads").out, 0, NULL);
    const char *ending = "", *choose = "", *order = "", *blocker = "";
    assert_false(json_unpack(found, "[{s:s, s:n, s:[{}, {s:s, s:s}!]}!]", "ending", &ending, "dead_end", "schedules",
                             "choose", &choose, "order", &order));
    assert_string_equal(ending, "complete");
    assert_string_equal(choose, "i.schedule=1");
    assert_string_equal(order, "j { i { S2 S1 } }");
    assert_false(
        json_unpack(none, "[{s:[!], s:{s:[{s:[s]}]}}]", "schedules", "dead_end", "left", "blockers", &blocker));
    assert_contains(blocker, "needs a global barrier between S1 (line 5) and S2 (line 6), for `b`");
    json_decref(found);
    json_decref(none);
}

static void build_specializer(Workspace *workspace, const char *source)
{
    write_file("own.c", source);
    assert_false(symlink(arena_format(workspace->arena, "%s/include", workspace->repository), "include"));
    run_expecting(workspace, 0, "cc -Wall -Wextra -Werror -shared -fPIC -Iinclude own.c -o own.so");
}

#define DISTANCES "kernel.c --set m=24 --set n=40 --set d=32 --specializer own.so --only scheduled --choose j.width=8 "

static void the_tuner_takes_the_schedule_that_was_listed(void **state)
{
    Workspace *workspace = *state;
    const char *folder = arena_format(workspace->arena, "%s/examples/specializers", workspace->repository);
    build_specializer(workspace, read_file(workspace, arena_format(workspace->arena, "%s/scheduled.c", folder)));
    write_file("kernel.c", read_file(workspace, arena_format(workspace->arena, "%s/kernels/distances.c", folder)));
    const char *listed = strstr(run_expecting(workspace, 0, "whet schedules " DISTANCES).out, "i.schedule=5: ");
    assert_non_null(listed);
    listed += strlen("i.schedule=5: ");
    run_expecting(workspace, 0, "whet tune " DISTANCES "--choose i.schedule=5 --device cpu --evaluations 1");
    const char *order = arena_string(workspace->arena, listed, strcspn(listed, "\n"));
    assert_contains(read_file(workspace, "config.json"), order);
    assert_contains(run_expecting(workspace, 2, "whet schedules " DISTANCES "--tag i=ilp").err,
                    "--tag i=ilp does not go with --specializer");
}

/* The child has whet's own handler, so raising the signal there stands for Ctrl-C at a known moment. */
static void a_crash_is_named_and_ctrl_c_gives_what_was_found(void **state)
{
    write_file("kernel.c", KERNEL);
    build_specializer(*state, "#include <signal.h>\n#include <whet/specializer.h>\n"
                              "static bool applies(const whet_region *region) { return region; }\n"
                              "static void specialize(whet_variant *variant, const whet_region *region) {\n"
                              "    raise(whet_choose(variant, \"crash\", WHET_VALUES(0, 1), 0) ? SIGKILL : SIGINT);\n"
                              "    whet_schedule(variant, whet_constraints_for(region)); }\n"
                              "WHET_SPECIALIZER(own, WHET_NEST, applies, specialize);\n");
    assert_contains(run_expecting(*state, 130, SCHEDULES "--specializer own.so").out,
                    "no schedule before the interruption");
    assert_contains(run_expecting(*state, 1, SCHEDULES "--specializer own.so --choose crash=1").err,
                    "cannot list the schedules under own: Killed");
}

static void bad_input_is_named(void **state)
{
    static const char *const CASES[][2] = {
        {SCHEDULES "--tag i=fast", "--tag i=fast: expected LOOP=TAG"},
        {SCHEDULES "--tag i=vector:0", "--tag i=vector:0: expected LOOP=TAG"},
        {SCHEDULES "--tag q=vector", "--tag q=vector: no nest has that loop"},
        {SCHEDULES "--priority i", "--priority i: expected two or more loops"},
        {SCHEDULES "--order 5,9", "--order 5,9: no nest has a statement on each of those lines"},
        {SCHEDULES "--apart 5,6", "--apart 5,6: expected two groups of lines"},
        {SCHEDULES "--limit 0", "--limit 0: expected a whole number from 1 to 10000"},
        {SCHEDULES "--choose j.width=2", "--choose j.width=2: this variant does not ask that choice"},
        {SCHEDULES "--tag i=group", "kernel.c:3:5: cannot tag loop `i` group on the CPU"},
        {SCHEDULES "--tag i=threads --tag i=ilp", "kernel.c:3:5: contradictory tags"},
    };
    write_file("kernel.c", KERNEL);
    for (int k = 0; k < COUNT_OF(CASES); k++) {
        Ran ran = run_expecting(*state, 2, CASES[k][0]);
        assert_contains(ran.err, CASES[k][1]);
        assert_string_equal(ran.out, "");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(each_schedule_comes_with_its_choice),
        WORKSPACE_TEST(a_dead_end_is_shown_at_any_depth),
        WORKSPACE_TEST(scripts_get_json),
        WORKSPACE_TEST(the_tuner_takes_the_schedule_that_was_listed),
        WORKSPACE_TEST(a_crash_is_named_and_ctrl_c_gives_what_was_found),
        WORKSPACE_TEST(bad_input_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
