/* `whet schedules`, as a user runs it. */
#include "tests/support/workspace.h"

#include <jansson.h>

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
        WORKSPACE_TEST(bad_input_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
