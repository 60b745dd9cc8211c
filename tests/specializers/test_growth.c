/* Ten times the loops take about ten times as long. Times are the processor's, and the bound lies midway between linear
 * and quadratic growth, so a busy machine does not matter. */
#include "ast/analysis/lengths.h"
#include "ast/text.h"
#include "autotune/specialize/generate.h"
#include "tests/support/rewriting.h"
#include "tests/support/snippet.h"

#include <time.h>

static const long ARGUMENTS[] = {1000, 0, 0};

/* Each loop has a variable of its own, calls a helper, and could be merged with the next. */
static const Program *import_loops(Arena *arena, int count)
{
    Text text = {.arena = arena};
    text_add(&text, "static float at(const float *x, int i) { return x[i]; }\n"
                    "float f(int n, const float *x, const float *y) { float total = 0;\n");
    for (int k = 0; k < count; k++)
        text_add(&text, "float s%d = 0; for (int i = 0; i < n; i++) s%d += at(x, i) * y[i]; total += s%d;\n", k, k, k);
    text_add(&text, "return total; }\n");
    return import_snippet(arena, text_string(&text));
}

static void read_function(Arena *arena, int loops)
{
    assert_non_null(infer_lengths(arena, import_loops(arena, loops), ARGUMENTS).lengths[1].elements);
}

static void make_variant(Arena *arena, int loops)
{
    Device device = cpu_device(arena);
    VariantRequest request = {.program = import_loops(arena, loops), .arguments = ARGUMENTS, .device = &device};
    Variant variant = generate_variant(arena, &request);
    assert_non_null(variant.text);
    assert_int_equal(variant.loops.count, loops);
}

static double seconds_for(void (*work)(Arena *, int), int loops)
{
    Arena *arena = arena_new();
    clock_t start = clock();
    work(arena, loops);
    double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
    arena_free(arena);
    return seconds;
}

static void expect_linear_growth(void (*work)(Arena *, int), int loops)
{
    double few = seconds_for(work, loops), many = seconds_for(work, 10 * loops);
    if (many > 35 * few)
        fail_msg("%d loops take %.2f s, and ten times as many %.2f s", loops, few, many);
}

static void reading_grows_as_the_function_does(void **state)
{
    (void)state;
    expect_linear_growth(read_function, 150);
}

static void making_a_variant_grows_as_the_function_does(void **state)
{
    (void)state;
    expect_linear_growth(make_variant, 50);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(reading_grows_as_the_function_does),
                                       cmocka_unit_test(making_a_variant_grows_as_the_function_does)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
