/* Globals are results too: each build starts from the same contents at each call, and must leave the same. */
#include "autotune/measure/worker.h"
#include "tests/support/measuring.h"

#include <setjmp.h>

#include <cmocka.h>

#define EACH "for (int i = 0; i < n; i++) "

static void compares_a_global_array(void **state)
{
    rig_open(*state, "float G[5000]; void f(int n, const float *x) {" EACH "G[i] = 2 * x[i]; }", "n=4000");
    assert_int_equal(bench_baseline(((Rig *)*state)->bench).notes.count, 0);
    assert_status(rig_measure(*state, EACH "G[i] = x[i] + x[i];"), TRIAL_OK);
    assert_wrong(*state, "n--;" EACH "G[i] = 2 * x[i];", "left `G[3999]` as");
    assert_wrong(*state, EACH "G[i] = 2 * x[i]; G[n] = 0;", "left `G[4000]` as 0");
    assert_status(rig_verify(*state, EACH "G[i] = x[i] + x[i];", 8), TRIAL_OK);
    assert_status(rig_verify(*state, EACH "G[i] = n == 9 ? 0 : 2 * x[i];", 8), TRIAL_WRONG);
}

static void bounds_the_rounding_of_a_global_sum(void **state)
{
    Rig *rig = *state;
    rig->precise = "double sum = total;" EACH "sum += x[i]; total = sum;";
    rig_open(rig, "static float total; void f(int n, const float *x) {" EACH "total += x[i]; }", "n=1000");
    assert_status(rig_measure(rig, "while (n--) total += x[n];"), TRIAL_OK);
    assert_wrong(rig, EACH "total += x[i]; total += 5;", "left `total` as");
    assert_status(rig_measure(rig, EACH "total += x[i]; total += 0.002f;"), TRIAL_INACCURATE);
}

static void starts_every_call_from_what_the_file_gives(void **state)
{
    rig_open(*state,
             "int count = 7, zeros[4]; double table[2000] = {[1500] = 0.5}, scale;\n"
             "void f(int n) { count++; zeros[1]++; table[1500] += 1 + scale; }",
             "n=1");
    const char *body = "if (count++ != 7 || zeros[1]++ || table[1500]++ != 0.5 || table[3] || scale) __builtin_trap();";
    assert_status(rig_measure(*state, body), TRIAL_OK);
    assert_wrong(*state, "zeros[1]++; table[1500]++;", "left `count` as 7 where the original gives 8");
    assert_status(rig_measure(*state, body), TRIAL_OK);
}

static void fills_the_floats_of_an_array_of_zeros(void **state)
{
    rig_open(*state,
             "struct { int next; double mass; } P[64];\n"
             "void f(int n, double *y) {" EACH "y[i] = P[i].mass + P[i].next; }",
             "n=64");
    assert_status(rig_measure(*state, EACH "y[i] = P[i].mass;"), TRIAL_OK);
    assert_wrong(*state, EACH "y[i] = P[0].mass;", "`y[");
    assert_wrong(*state, EACH "y[i] = P[i].mass; P[2].next = 1;", "the original leaves `P` alone");
}

static void reaches_a_global_however_it_is_declared(void **state)
{
    rig_open(*state,
             "extern int late[]; _Thread_local int own; volatile int sink;\n"
             "static void count(void) { own++; }\n"
             "void f(int n) { late[2] = sink = n; count(); }\n"
             "int late[3];\n#define own 1\n",
             "n=5");
    assert_status(rig_measure(*state, "late[2] = sink = n; own = 1;"), TRIAL_OK);
    assert_wrong(*state, "sink = n; own = 1;", "`late[2]`");
    assert_wrong(*state, "late[2] = sink = n;", "`own`");
    assert_wrong(*state, "late[2] = n; own = 1;", "`sink`");
}

static void leaves_a_table_that_is_filled_once(void **state)
{
    Rig *rig = *state;
    rig_open(rig,
             "int table[4];\n"
             "int f(int n) { static int ready; if (!ready) table[1] = 9, ready = 1; return table[1] + n; }",
             "n=5");
    StringList notes = bench_baseline(rig->bench).notes;
    assert_int_equal(notes.count, 2);
    assert_mentions(notes.items[1], "writes to `table` is not checked");
    assert_status(rig_verify(rig, "return 9 + n;", 8), TRIAL_OK);
}

int main(int argc, char **argv)
{
    if (worker_requested(argc, argv))
        worker_main();
    const struct CMUnitTest tests[] = {
        RIG_TEST(compares_a_global_array),
        RIG_TEST(bounds_the_rounding_of_a_global_sum),
        RIG_TEST(starts_every_call_from_what_the_file_gives),
        RIG_TEST(fills_the_floats_of_an_array_of_zeros),
        RIG_TEST(reaches_a_global_however_it_is_declared),
        RIG_TEST(leaves_a_table_that_is_filled_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
