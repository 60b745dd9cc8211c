/* Sums of products get their cheapest order by default, whichever way they are written. */
#include "autotune/specialize/generate.h"
#include "backends/device.h"
#include "tests/support/rewriting.h"
#include "tests/support/snippet.h"

#include <string.h>

static const char TRIPLE[] =
    "void f(int n, int m, int p, int q, const float a[n][m], const float b[m][p], const float c[p][q], float d[n][q]) {"
    " for (int i = 0; i < n; i++) for (int l = 0; l < q; l++) for (int j = 0; j < m; j++) for (int k = 0; k < p; k++)"
    " d[i][l] += a[i][j] * b[j][k] * c[k][l]; }";

static const char TRANSFORM[] =
    "#include <math.h>\n"
    "void f(int count, int n, const double *in, double *out) {"
    " for (int e = 0; e < count; e++) for (int u = 0; u < n; u++) for (int v = 0; v < n; v++) { double s = 0;"
    " for (int x = 0; x < n; x++) for (int y = 0; y < n; y++) s += cos(u * x) * cos(v * y) * in[(e * n + x) * n + y];"
    " out[(e * n + u) * n + v] = s / n; } }";

static const char PRODUCT[] = "void f(int n, float alpha, const float a[n][n], const float b[n][n], float c[n][n]) {"
                              " for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) for (int k = 0; k < n; k++)"
                              " c[i][j] += alpha * a[i][k] * b[k][j]; }";

/* With an `answer`, if it has a name. */
static const char *steps_of(Arena *arena, const char *source, const long *sizes, Answer answer)
{
    Device device = cpu_device(arena);
    device.cores = 4;
    VariantRequest request = {import_snippet(arena, source), sizes, .device = &device};
    if (answer.name)
        PUSH(arena, request.answers, answer);
    Variant variant = generate_variant(arena, &request);
    assert_non_null(variant.text);
    const char *text = "";
    FOR_EACH (step, variant.steps)
        text = arena_format(arena, "%s%s; ", text, step->description);
    return text;
}

static void the_sizes_decide_the_order(void **state)
{
    Arena *arena = ((Pass *)*state)->arena;
    assert_text_has(steps_of(arena, TRIPLE, (long[8]){10, 500, 500, 500}, (Answer){0}), "sum first over loop j;");
    assert_text_has(steps_of(arena, TRIPLE, (long[8]){500, 500, 500, 10}, (Answer){0}), "sum first over loop k;");
}

static void the_tuner_may_take_another_order_or_none(void **state)
{
    Arena *arena = ((Pass *)*state)->arena;
    const long sizes[8] = {10, 500, 500, 500};
    assert_text_has(steps_of(arena, TRIPLE, sizes, (Answer){"k.order", 2}), "sum first over loop k;");
    assert_null(strstr(steps_of(arena, TRIPLE, sizes, (Answer){"k.order", 0}), "sum first"));
}

static void a_batch_of_transforms_keeps_its_threads(void **state)
{
    const char *steps = steps_of(((Pass *)*state)->arena, TRANSFORM, (long[4]){1000, 8}, (Answer){0});
    assert_text_has(steps, "sum first over loop x; make tables of the calls in loop x.over_x;");
    assert_text_has(steps, "run loop e on threads");
}

static void a_single_product_stays_whole(void **state)
{
    assert_null(strstr(steps_of(((Pass *)*state)->arena, PRODUCT, (long[5]){500}, (Answer){0}), "sum first"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PASS_TEST(the_sizes_decide_the_order),
        PASS_TEST(the_tuner_may_take_another_order_or_none),
        PASS_TEST(a_batch_of_transforms_keeps_its_threads),
        PASS_TEST(a_single_product_stays_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
