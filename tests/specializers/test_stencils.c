/* Stencils get their rewrites by default, and those give the same bits on any number of threads. */
#include "autotune/specialize/generate.h"
#include "backends/device.h"
#include "tests/support/snippet.h"
#include "tests/support/workspace.h"

#define PARAMETERS "(int steps, int n, int m, long at, float *a, float *b)"
#define STEPS "for (int t = 0; t < steps; t++) "
#define POINTS "for (int i = 1; i < n - 1; i++) for (int j = 1; j < m - 1; j++) "

/* `expected` has one thread, and `f` more, of which the last time it gets only one. */
static const char DRIVER[] =
    "#include <omp.h>\n#include <stdio.h>\n#include <string.h>\n"
    "static float data[2][2][100000];\n"
    "int main(void) {\n"
    "    static const long CALLS[][4] = {{9, 99, 1001, 0}, {2, 99, 1001, 98}, {7, 203, 40, 0x7fffffffffffffff},\n"
    "        {5, 3, 30000, -0x7fffffffffffffff}, {3, 2, 9, 1}, {3, 9, 3, 8}, {3, -4, 9, 0}, {-1, 9, 9, 0}};\n"
    "    for (int call = 0; call < 8; call++)\n"
    "        for (int threads = 2; threads <= 4; threads++) {\n"
    "            const long *c = CALLS[call];\n"
    "            for (int k = 0; k < 200000; k++)\n"
    "                data[0][k % 2][k / 2] = data[1][k % 2][k / 2] = k * 37 % 101 / 101.0f;\n"
    "            omp_set_num_threads(1);\n"
    "            expected(c[0], c[1], c[2], c[3], data[0][0], data[0][1]);\n"
    "            omp_set_num_threads(threads);\n"
    "            omp_set_max_active_levels(threads < 4);\n"
    "            f(c[0], c[1], c[2], c[3], data[1][0], data[1][1]);\n"
    "            if (memcmp(data[0], data[1], sizeof data[0]))\n"
    "                printf(\"call %d differs on %d threads\\n\", call, threads);\n"
    "        }\n"
    "}\n";

static const char HEADERS[] = "#include <math.h>\n#include <stdlib.h>\n";

/* Fails unless one of its steps has those words. */
static const char *variant_with(Arena *arena, const char *body, VariantRequest request, const char *words)
{
    Device device = cpu_device(arena);
    device.cores = 3;
    request.program = import_snippet(arena, arena_format(arena, "%svoid f" PARAMETERS " { %s }", HEADERS, body));
    request.arguments = (long[6]){50, 2000, 2000};
    request.device = &device;
    Variant variant = generate_variant(arena, &request);
    assert_non_null(variant.text);
    const char *steps = "";
    FOR_EACH (step, variant.steps)
        steps = arena_format(arena, "%s%s; ", steps, step->description);
    assert_contains(steps, words);
    return variant.text;
}

static void assert_same_bits(Workspace *workspace, const char *variant, const char *expected)
{
    write_file("main.c", arena_format(workspace->arena, "%s%s\nvoid expected" PARAMETERS " { %s }\n%s", HEADERS,
                                      variant, expected, DRIVER));
    run_expecting(workspace, 0, "gcc -O1 -fopenmp -ffp-contract=off main.c -lm -o main");
    assert_string_equal(run_expecting(workspace, 0, "timeout 20 ./main").out, "");
}

static void a_source_may_be_anywhere_or_nowhere(void **state)
{
    Workspace *workspace = *state;
    const char *body =
        STEPS "{" POINTS "b[i * m + j] = 0.3f * (a[(i - 1) * m + j] + a[(i + 1) * m + j - 1] + b[i * m + j]);"
              " if (at >= 0 && at < n && m > 1) b[at * m + 1] += t;"
              " float *swap = a; a = b; b = swap; } a[0] = -1;";
    assert_same_bits(workspace, variant_with(workspace->arena, body, (VariantRequest){.exact = true}, "leaning tiles"),
                     body);
}

static void a_sweep_in_place_becomes_a_wavefront(void **state)
{
    Workspace *workspace = *state;
    const char *body =
        STEPS POINTS "a[i * m + j] = (a[(i - 1) * m + j + 1] + a[i * m + j - 1] + a[(i + 1) * m + j]) / 3;";
    assert_same_bits(workspace, variant_with(workspace->arena, body, (VariantRequest){.exact = true}, "as a wavefront"),
                     body);
}

/* The vector form of a function rounds differently, so this shows where bands end. */
static void deterministic_bands_do_not_follow_the_threads(void **state)
{
    Workspace *workspace = *state;
    const char *body = STEPS "{ for (int i = 1; i < m - 1; i++) b[i] = sinf(9 * (a[i - 1] + a[i + 1]));"
                             " for (int i = 1; i < m - 1; i++) a[i] = b[i]; }";
    VariantRequest request = {.deterministic = true};
    PUSH(workspace->arena, request.answers, (Answer){"i.bands", 1});
    assert_same_bits(workspace, variant_with(workspace->arena, body, request, "leaning tiles"),
                     "f(steps, n, m, at, a, b);");
}

static void filters_get_lanes_around_their_windows(void **state)
{
    variant_with(((Workspace *)*state)->arena,
                 "for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) { float top = 0;"
                 " for (int dy = 0; dy < 3; dy++) for (int dx = -1; dx <= 1; dx++) {"
                 " int x = j + dx; if (x < 0) x = 0; if (x >= m) x = m - 1;"
                 " float v = a[(i + dy) * m + x]; top = v > top ? v : top; } b[i * m + j] = top; }",
                 (VariantRequest){0}, "run loop j in 2 vectors");
}

static void a_temporary_that_is_read_often_is_computed_per_tile(void **state)
{
    variant_with(((Workspace *)*state)->arena,
                 "float *g = malloc(sizeof(float) * n * m); for (int i = 0; i < n; i++) for (int j = 0; j < m; j++)"
                 " g[i * m + j] = (a[i * m + j] * a[i * m + j] + 3) * a[i * m + j] / 7;" POINTS
                 "b[i * m + j] = g[(i - 1) * m + j] - g[(i + 1) * m + j]; free(g);",
                 (VariantRequest){0}, "for every 4 rows");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(a_source_may_be_anywhere_or_nowhere),
        WORKSPACE_TEST(a_sweep_in_place_becomes_a_wavefront),
        WORKSPACE_TEST(deterministic_bands_do_not_follow_the_threads),
        WORKSPACE_TEST(filters_get_lanes_around_their_windows),
        WORKSPACE_TEST(a_temporary_that_is_read_often_is_computed_per_tile),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
