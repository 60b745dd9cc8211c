/* The values of a recorded call are what variants are checked on: contents, null pointers, overlaps and ragged rows. */
#include "autotune/measure/worker.h"
#include "tests/support/measuring.h"

#include <setjmp.h>

#include <cmocka.h>

#define EACH "for (int i = 0; i < n; i++) "
#define ARRAY(array) .contents = (array), .bytes = sizeof(array)
#define NUMBER(Type, value) .contents = &(Type){value}, .bytes = sizeof(Type)
#define SUPPLY(rig, ...) supply(rig, (Supplied){__VA_ARGS__})

static const float FOUR[] = {1, 2, 3, 4};

static void supply(Rig *rig, Supplied supplied)
{
    PUSH(rig->arena, rig->arguments.supplied, supplied);
}

static const char *refusal(Rig *rig)
{
    const char *error = NULL;
    assert_null(arguments_parse(rig->arena, rig->program, &rig->arguments, &error));
    rig->arguments = (ArgumentRequest){0};
    return error;
}

static void gives_numbers_arrays_and_null_pointers(void **state)
{
    Rig *rig = *state;
    SUPPLY(rig, "n", NUMBER(int, 4));
    SUPPLY(rig, "a", NUMBER(float, 3));
    SUPPLY(rig, "x", ARRAY(FOUR));
    SUPPLY(rig, "bias", .null = true);
    rig_open(rig,
             "float f(int n, float a, const float *x, const float *bias)\n"
             "{ float s = 0;" EACH "s += a * x[i] + (bias ? bias[i] : 0); return s; }",
             "a=10");
    assert_status(rig_measure(rig, "return bias ? 0 : 100;"), TRIAL_OK);
    assert_wrong(rig, "return 30;", "returned 30 where the original returns 100");
    assert_status(rig_verify(rig, "float s = 0;" EACH "s += a * x[i]; return s;", 2), TRIAL_OK);
}

static void gives_globals_what_main_gave_them(void **state)
{
    Rig *rig = *state;
    SUPPLY(rig, "n", NUMBER(int, 4));
    SUPPLY(rig, "scale", NUMBER(double, 2));
    SUPPLY(rig, "table", ARRAY(FOUR));
    SUPPLY(rig, "heap", ARRAY(FOUR));
    rig_open(rig,
             "static int n; static double scale = 1; static float table[100], *heap;\n"
             "float f(int unused) { float s = table[99];" EACH "s += scale * table[i] * heap[i]; return s; }\n"
             "int main(void) { n = 4, scale = 2; return (int)f(0); }",
             NULL);
    assert_wrong(rig, "return heap[3] + table[2] + n + scale;", "returned 13 where the original returns 60");
}

static void keeps_arrays_overlapping(void **state)
{
    Rig *rig = *state;
    SUPPLY(rig, "x", ARRAY(FOUR));
    SUPPLY(rig, "y", .bytes = sizeof FOUR, .inside = "x", .offset = sizeof(float));
    rig_open(rig, "void f(int n, const float *x, float *y) {" EACH "y[i] = 2 * x[i]; }", "n=4");
    assert_status(rig_measure(rig, EACH "y[i] = 2 << i;"), TRIAL_OK);
    assert_wrong(rig, "while (n--) y[n] = 2 * x[n];", "left `x[3]` as 6 where the original gives 8");
    assert_status(rig_verify(rig, "if (y != x + 1) __builtin_trap();" EACH "y[i] = x[i] + x[i];", 2), TRIAL_OK);
    assert_status(rig_verify(rig, EACH "y[i] = 2 * x[i]; y[n] = 0;", 2), TRIAL_CRASHED);
}

static void points_into_a_global(void **state)
{
    Rig *rig = *state;
    SUPPLY(rig, "G", ARRAY(FOUR));
    SUPPLY(rig, "y", .contents = FOUR + 2, .bytes = 2 * sizeof(float), .inside = "G", .offset = 2 * sizeof(float));
    rig_open(rig, "float G[4]; float f(int n, float *y) {" EACH "y[i] += 1; return G[3]; }", "n=2");
    assert_status(rig_measure(rig, "G[2]++, G[3]++; return 5;"), TRIAL_OK);
    assert_wrong(rig, "G[2]++, G[3]++; return 4;", "the original returns 5");
}

static void gives_rows_their_own_lengths(void **state)
{
    Rig *rig = *state;
    static const int lengths[] = {3, 0, 1};
    SUPPLY(rig, "length", ARRAY(lengths));
    SUPPLY(rig, "rows", .bytes = 3 * sizeof(float *));
    SUPPLY(rig, "rows[]", ARRAY(FOUR), .rows = (size_t[]){3, NULL_ROW, 1}, .row_count = 3);
    const char *body = EACH "for (int j = 0; j < length[i]; j++) rows[i][j] *= 2;";
    rig_open(rig, arena_format(rig->arena, "void f(int n, const int *length, float **rows) { %s }", body), "n=3");
    assert_status(rig_measure(rig, "if (!rows[1]) rows[0][0] = 2, rows[0][1] = 4, rows[0][2] = 6, *rows[2] = 8;"),
                  TRIAL_OK);
    assert_wrong(rig, "for (int j = 0; j < 3; j++) rows[0][j] *= 2;", "left `rows[2][0]` as 4");
    assert_status(rig_verify(rig, body, 2), TRIAL_OK);
    Verdict verdict = rig_verify(rig, arena_format(rig->arena, "%s *(volatile float *)&rows[2][1];", body), 2);
    assert_mentions(verdict.message, "touching `rows[2][1]`, where `rows[2]` has 1 elements");
}

static void takes_members_from_their_holder(void **state)
{
    Rig *rig = *state;
    static const struct {
        int n;
        const float *data;
    } vector[] = {{4, FOUR}};
    SUPPLY(rig, "v", ARRAY(vector));
    SUPPLY(rig, "v->data", ARRAY(FOUR));
    rig_open(rig,
             "struct vector { int n; float *data; };\n"
             "float f(const struct vector *v) { float s = 0; int n = v->n;" EACH "s += v->data[i]; return s; }",
             NULL);
    assert_wrong(rig, "return v->n + v->data[1];", "returned 6 where the original returns 10");
}

static void zeros_and_ones_do_not_hide_a_fault(void **state)
{
    Rig *rig = *state;
    static const float zeros[4];
    static const struct {
        int kind;
        double mass;
    } bodies[] = {{0, 1}, {1, 1}, {2, 1}, {3, 1}};
    SUPPLY(rig, "v", ARRAY(zeros));
    SUPPLY(rig, "b", ARRAY(bodies));
    rig_open(rig,
             "struct body { int kind; double mass; };\n"
             "void f(int n, const float *v, const struct body *b, double *y) {" EACH "y[i] = v[i] + b[i].mass; }",
             "n=4");
    assert_status(rig_verify(rig, EACH "y[i] = b[i].mass + v[i];", 2), TRIAL_OK);
    static const char *const faults[] = {EACH "y[i] = v[0] + b[i].mass;", EACH "y[i] = v[i] + b[0].mass;"};
    for (int i = 0; i < COUNT_OF(faults); i++) {
        assert_status(rig_measure(rig, faults[i]), TRIAL_OK);
        assert_mentions(rig_verify(rig, faults[i], 2).message, "with fractions added to whole numbers, it left `y[");
    }
}

static void refuses_a_recording_that_does_not_fit(void **state)
{
    Rig *rig = *state;
    rig_import(rig, "void f(int n, float *x, float *y, float **rows) {" EACH "y[i] = x[i] + rows[i][0]; }");
    const struct {
        Supplied supplied;
        const char *message;
    } cases[] = {
        {{"m", NUMBER(int, 1)}, "`m` is nothing that `f` uses"},
        {{"n", NUMBER(long, 1)}, "`n` has 8 bytes, and its type has 4"},
        {{"n", .null = true}, "is no pointer"},
        {{"x", .contents = FOUR, .bytes = 7}, "do not make whole elements of 4"},
        {{"x", ARRAY(FOUR), .inside = "z"}, "lies in `z`"},
        {{"x", ARRAY(FOUR), .inside = "x"}, "lies in itself"},
        {{"x", ARRAY(FOUR), .inside = "y", .offset = SIZE_MAX}, "starts too far"},
        {{"rows[]", ARRAY(FOUR), .rows = (size_t[]){1, 2}, .row_count = 2}, "has 4 elements, and its rows have 3"},
        {{"rows[]", ARRAY(FOUR), .rows = (size_t[]){2, 2}, .row_count = 2}, "has 2 rows, and there are 5 pointers"},
        {{"x", ARRAY(FOUR)}, "`x` is too short: it has 4 elements, and these sizes need 5"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        rig->arguments = (ArgumentRequest){.sets = WORDS("n=5"), .extents = WORDS("rows=n", "rows[]=1")};
        PUSH(rig->arena, rig->arguments.supplied, cases[i].supplied);
        assert_mentions(refusal(rig), cases[i].message);
    }
}

int main(int argc, char **argv)
{
    if (worker_requested(argc, argv))
        worker_main();
    const struct CMUnitTest tests[] = {
        RIG_TEST(gives_numbers_arrays_and_null_pointers),
        RIG_TEST(gives_globals_what_main_gave_them),
        RIG_TEST(keeps_arrays_overlapping),
        RIG_TEST(points_into_a_global),
        RIG_TEST(gives_rows_their_own_lengths),
        RIG_TEST(takes_members_from_their_holder),
        RIG_TEST(zeros_and_ones_do_not_hide_a_fault),
        RIG_TEST(refuses_a_recording_that_does_not_fit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
