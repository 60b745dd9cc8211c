/* Memory behind pointers in memory is filled, guarded, restored and compared, and so are the pointers themselves. */
#include "autotune/measure/worker.h"
#include "tests/support/measuring.h"

#include <setjmp.h>

#include <cmocka.h>

#define EACH "for (int i = 0; i < n; i++) "
#define GRID EACH "for (int j = 0; j < n; j++) "
#define VECTOR "typedef struct { int n; float *x, *y; } Vector;\n"

static void checks_every_row(void **state)
{
    Rig *rig = *state;
    rig_open(rig, "void f(int n, float **a, float *const *b) {" GRID "a[i][j] += b[j][i]; }", "n=20");
    assert_status(rig_measure(rig, GRID "a[j][i] += b[i][j];"), TRIAL_OK);
    assert_wrong(rig, GRID "a[i][j] += i == 7 && j == 5 ? 9 : b[j][i];", "left `a[7][5]` as");
    assert_wrong(rig, GRID "a[i][j] += b[j][i]; b[19][0] = 9;", "changed `b[19][0]`");
    assert_wrong(rig, GRID "a[i][j] += b[j][i]; a[3][n] = 0;", "wrote outside `a[]`");
    assert_status(rig_verify(rig, GRID "a[j][i] += b[i][j];", 8), TRIAL_OK);
    assert_mentions(rig_verify(rig, GRID "a[i][j] += n == 9 ? 9 : b[j][i];", 8).message, "at n=9");
    assert_mentions(rig_verify(rig, GRID "a[i][j] += b[j][i]; if (n > 2) *(volatile float *)&b[1][-1];", 8).message,
                    "touching `b[1][-1]`");
}

static void restores_rows_between_timed_calls(void **state)
{
    Rig *rig = *state;
    rig_open(rig, "void f(int n, float **a) {" GRID "a[i][j] += 5; }", "n=4");
    assert_status(rig_measure(rig, GRID "if ((a[i][j] += 5) > 6) __builtin_trap();"), TRIAL_OK);
}

static void checks_more_rows_than_can_have_guard_pages(void **state)
{
    Rig *rig = *state;
    rig_open(rig, "void f(int n, int **a) {" EACH "a[i][1] = a[i][0]; }", "n=100000");
    assert_status(rig_measure(rig, EACH "a[i][1] = *a[i];"), TRIAL_OK);
    assert_wrong(rig, EACH "a[i][1] = *a[i]; a[n - 2][1] = 77;", "`a[99998][1]` as 77");
}

static void reads_rows_from_a_file(void **state)
{
    Rig *rig = *state;
    const char *path = rig_write_npy(rig, "a.npy", "<i4", (int[]){1, 2, 3, 4, 5, 6}, 6);
    rig->arguments.inputs = WORDS(arena_format(rig->arena, "a=%s", path));
    rig_open(rig, "int f(int n, int **a) { int s = 0;" GRID "s += a[i][j]; return s; }", "n=2");
    assert_wrong(rig, "return a[1][2];", "returned 6 where the original returns 12");
}

static void varies_the_sizes_in_a_struct(void **state)
{
    Rig *rig = *state;
    rig_open(rig, VECTOR "void f(Vector *v) { int n = v->n;" EACH "v->y[i] = 2 * v->x[i]; }", "v.n=50");
    assert_wrong(rig, "int n = v->n--;" EACH "v->y[i] = 2 * v->x[i];", "changed `v->n` from 50 to 49");
    assert_status(rig_verify(rig, "for (int i = v->n; i--;) v->y[i] = 2 * v->x[i];", 8), TRIAL_OK);
    assert_mentions(rig_verify(rig, "int n = v->n + v->n % 2;" EACH "v->y[i] = 2 * v->x[i];", 8).message,
                    "at v->n=1, it crashed touching `v->x[1]`");
}

static void bounds_the_rounding_behind_a_struct_passed_by_value(void **state)
{
    Rig *rig = *state;
    rig->precise = "double s = 0; while (v.n--) s += v.x[v.n]; *v.y = s;";
    rig_open(rig, VECTOR "void f(Vector v) { float s = 0; int n = v.n;" EACH "s += v.x[i]; *v.y = s; }", "v.n=1000");
    assert_status(rig_measure(rig, "float s = 0; while (v.n--) s += v.x[v.n]; *v.y = s;"), TRIAL_OK);
    assert_status(rig_measure(rig, "float s = 0.002f; while (v.n--) s += v.x[v.n]; *v.y = s;"), TRIAL_INACCURATE);
}

static void names_a_nested_row(void **state)
{
    Rig *rig = *state;
    const char *body = GRID "net->layers[i].w[j][2] = 1;";
    rig_open(rig,
             arena_format(rig->arena,
                          "struct net { struct { int **w; } *layers; }; void f(int n, struct net *net) {%s}", body),
             "n=3");
    assert_wrong(rig, arena_format(rig->arena, "%s net->layers[2].w[1][2] = 0;", body),
                 "`net->layers[2].w[1][2]` as 0");
}

static void compares_and_restores_pointers(void **state)
{
    Rig *rig = *state;
    rig_open(rig, "void f(int n, float **a) { float *t = a[n]; a[n] = *a; *a = t; *t = 5; }", "n=2");
    assert_status(rig_measure(rig, "float *t = *a; *a = a[2]; a[2] = t; if (t > *a) __builtin_trap(); **a = 5;"),
                  TRIAL_OK);
    assert_wrong(rig, "float *t = a[n]; a[n] = a[1]; *a = t; *t = 5;", "left `a[2]` pointing to another place");
}

static void gives_memory_to_global_pointers(void **state)
{
    Rig *rig = *state;
    rig_open(rig,
             "static int n; static float *now, *next = 0;\n"
             "void f(int idle) {" EACH "next[i] = now[i] + 5; float *t = now; now = next; next = t; }\n"
             "void set_up(int size) { n = size; }",
             "n=30");
    const char *body = "float *t = now; now = next; next = t;" EACH "if ((now[i] = t[i] + 5) > 6) __builtin_trap();";
    assert_status(rig_measure(rig, body), TRIAL_OK);
    assert_status(rig_verify(rig, body, 8), TRIAL_OK);
    assert_wrong(rig, EACH "next[i] = now[i] + 5;", "pointing to another place");
    assert_wrong(rig, "float *t = now; now = next; next = t;" EACH "now[i] = t[i] + 5 + (i == 4);", "`next[4]`");
}

static void says_when_a_global_size_is_zero(void **state)
{
    Rig *rig = *state;
    rig_open(rig, "int n; void f(float *x) {" EACH "x[i] = 0; }", NULL);
    assert_mentions(bench_baseline(rig->bench).notes.items[0], "the size `n` is 0, since `main` does not run");
}

static void compares_a_returned_pointer(void **state)
{
    Rig *rig = *state;
    rig_open(rig, "float *f(int n, float *x) {" EACH "x[i] = 0; return x + n; }", "n=5");
    assert_status(rig_measure(rig, EACH "*x++ = 0; return x;"), TRIAL_OK);
    assert_wrong(rig, EACH "x[i] = 0; return x;", "returned a pointer to another place");
    assert_wrong(rig, EACH "x[i] = 0; return 0;", "returned a pointer to another place");
}

static void compares_a_returned_struct(void **state)
{
    Rig *rig = *state;
    rig_open(rig, "typedef struct { char c; long double x; } R; R f(long double x) { return (R){1, 2 * x}; }", "x=0.1");
    assert_status(rig_measure(rig, "return (R){1, x + x};"), TRIAL_OK);
    assert_wrong(rig, "return (R){2, x + x};", "returned 2, at byte 0, where the original returns 1");
    assert_wrong(rig, "return (R){1, x};", "returned 0.1, at byte 16, where the original returns 0.2");
}

static void refuses_a_result_that_the_function_allocates(void **state)
{
    Rig *rig = *state;
    rig_try_open(rig, "#include <stdlib.h>\nfloat *f(int n) { return calloc(n, 4); }", "n=5");
    assert_int_equal(rig->error.fault, BENCH_BAD_INPUT);
    assert_mentions(rig->error.message, "returned a pointer to memory that it allocated");
}

static void passes_the_function_that_is_named(void **state)
{
    Rig *rig = *state;
    PUSH(rig->arena, rig->arguments.sets, "g=twice");
    rig_open(rig,
             "struct op { int (*apply)(int); }; static int twice(int x) { return 2 * x; }\n"
             "static int next(int x) { return x + 1; } int f(int g(int), struct op *op) { return g(op->apply(4)); }",
             "op.apply=next");
    assert_wrong(rig, "return op->apply(g(4));", "returned 9 where the original returns 10");
}

static void names_a_global_function_pointer_that_only_main_sets(void **state)
{
    Rig *rig = *state;
    rig_try_open(rig, "int (*hook)(int); int f(int n) { return hook(n); }", "n=5");
    assert_int_equal(rig->error.fault, BENCH_BAD_INPUT);
    assert_mentions(rig->error.message, "`hook` is null; name a function or a variable with --set hook=NAME");
}

static void checks_a_global_that_another_file_defines(void **state)
{
    Rig *rig = *state;
    static const char other[] = "int size = 3; float table[8];";
    rig->links = WORDS(rig_write(rig, "other.c", other, sizeof other - 1));
    rig_open(rig, "extern int size; extern float table[8]; void f(int n) {" EACH "table[i] = size; }", "n=5");
    assert_wrong(rig, EACH "table[i] = i < 4 ? size : 0;", "left `table[4]` as 0 where the original gives 3");
}

int main(int argc, char **argv)
{
    if (worker_requested(argc, argv))
        worker_main();
    const struct CMUnitTest tests[] = {
        RIG_TEST(checks_every_row),
        RIG_TEST(restores_rows_between_timed_calls),
        RIG_TEST(checks_more_rows_than_can_have_guard_pages),
        RIG_TEST(reads_rows_from_a_file),
        RIG_TEST(varies_the_sizes_in_a_struct),
        RIG_TEST(bounds_the_rounding_behind_a_struct_passed_by_value),
        RIG_TEST(names_a_nested_row),
        RIG_TEST(compares_and_restores_pointers),
        RIG_TEST(gives_memory_to_global_pointers),
        RIG_TEST(says_when_a_global_size_is_zero),
        RIG_TEST(compares_a_returned_pointer),
        RIG_TEST(compares_a_returned_struct),
        RIG_TEST(refuses_a_result_that_the_function_allocates),
        RIG_TEST(names_a_global_function_pointer_that_only_main_sets),
        RIG_TEST(checks_a_global_that_another_file_defines),
        RIG_TEST(passes_the_function_that_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
