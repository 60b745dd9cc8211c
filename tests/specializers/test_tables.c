/* Factorizations and dynamic programs get mirrors and waves by default, and keep their bits at any size. */
#include "autotune/specialize/generate.h"
#include "backends/device.h"
#include "tests/support/snippet.h"
#include "tests/support/workspace.h"

#include <string.h>

#define PARAMETERS "(int n, float *a, float *const *rows, int *s)"
#define MIRROR "from a mirror"
#define WAVES "run loop i.band on threads"

/* The rows of the table of pointers are those of `a`, last first. */
static const char DRIVER[] = "#include <omp.h>\n#include <stdio.h>\n#include <string.h>\n"
                             "static struct { float a[40000]; int s[40000]; } data[2];\n"
                             "int main(void) {\n"
                             "    static const int SIZES[] = {-3, 0, 1, 2, 3, 31, 33, 64, 65, 199};\n"
                             "    float *rows[2][200];\n"
                             "    omp_set_num_threads(3);\n"
                             "    for (int call = 0; call < 10; call++) {\n"
                             "        int n = SIZES[call];\n"
                             "        for (int k = 0; k < 80000; k++)\n"
                             "            data[k % 2].a[k / 2] = k / 2 * 37 % 101 / 101.0f;\n"
                             "        for (int k = 0; k < 2 * n; k++) {\n"
                             "            rows[k % 2][k / 2] = data[k % 2].a + (n - 1 - k / 2) * n;\n"
                             "            data[k % 2].a[k / 2 * (n + 1)] = n;\n"
                             "        }\n"
                             "        expected(n, data[0].a, rows[0], data[0].s);\n"
                             "        f(n, data[1].a, rows[1], data[1].s);\n"
                             "        if (memcmp(&data[0], &data[1], sizeof data[0]))\n"
                             "            printf(\"it differs at %d\\n\", n);\n"
                             "    }\n"
                             "}\n";

typedef struct {
    const char *text, *steps;
} Made;

static Made default_variant(Arena *arena, const char *body, long n)
{
    Device device = cpu_device(arena);
    device.cores = 3;
    VariantRequest request = {.program =
                                  import_snippet(arena, arena_format(arena, "void f" PARAMETERS " { %s }", body)),
                              .arguments = (long[8]){n},
                              .device = &device,
                              .exact = true};
    Variant variant = generate_variant(arena, &request);
    assert_non_null(variant.text);
    Made made = {variant.text, ""};
    FOR_EACH (step, variant.steps)
        made.steps = arena_format(arena, "%s%s; ", made.steps, step->description);
    return made;
}

/* Returns the steps. */
static const char *assert_same_bits(Workspace *workspace, const char *body)
{
    Made made = default_variant(workspace->arena, body, 1000);
    write_file("main.c",
               arena_format(workspace->arena, "%s\nvoid expected" PARAMETERS " { %s }\n%s", made.text, body, DRIVER));
    run_expecting(workspace, 0, "gcc -O1 -fopenmp -ffp-contract=off main.c -lm -o main");
    assert_string_equal(run_expecting(workspace, 0, "timeout 20 ./main").out, "");
    return made.steps;
}

static const char FACTORIZATION[] = "for (int i = 0; i < n; i++) {"
                                    "  for (int j = 0; j < i; j++) {"
                                    "    for (int k = 0; k < j; k++) a[i * n + j] -= a[i * n + k] * a[k * n + j];"
                                    "    a[i * n + j] /= a[j * n + j]; }"
                                    "  a[i * n + i] += 1;"
                                    "  for (int j = i; j < n; j++) { float w = a[i * n + j];"
                                    "    for (int k = 0; k < i; k++) w -= a[i * n + k] * a[k * n + j];"
                                    "    a[i * n + j] = w; } }";

static void a_factorization_gets_both(void **state)
{
    const char *steps = assert_same_bits(*state, FACTORIZATION);
    assert_contains(steps, MIRROR);
    assert_contains(steps, WAVES);
}

static void so_does_a_table_of_intervals_behind_pointers_to_rows(void **state)
{
    const char *steps = assert_same_bits(*state, "for (int i = n - 1; i >= 0; i--) for (int j = i + 1; j < n; j++)"
                                                 "  for (int k = i; k < j; k++) {"
                                                 "    float q = rows[i][k] - rows[k + 1][j];"
                                                 "    if (q < rows[i][j]) rows[i][j] = q; }");
    assert_contains(steps, MIRROR);
    assert_contains(steps, WAVES);
}

static void a_table_that_is_filled_by_diagonals_keeps_its_threads_on_them(void **state)
{
    const char *steps = assert_same_bits(*state, "for (int d = 1; d < n; d++) for (int i = 0; i < n - d; i++) {"
                                                 "  float best = 1e9f;"
                                                 "  for (int k = i; k < i + d; k++) {"
                                                 "    float q = a[i * n + k] - a[(k + 1) * n + i + d];"
                                                 "    best = q < best ? q : best; }"
                                                 "  a[i * n + i + d] += best; }");
    assert_contains(steps, MIRROR);
    assert_contains(steps, "run loop i on threads");
}

static void a_search_may_note_its_place_in_a_second_table(void **state)
{
    const char *steps =
        assert_same_bits(*state, "for (int i = n - 1; i >= 0; i--) { a[i * n + i] = 0;"
                                 "  for (int j = i + 1; j < n; j++) for (int k = i; k < j; k++) {"
                                 "    float q = a[i * n + k] - a[(k + 1) * n + j];"
                                 "    if (q < a[i * n + j]) { a[i * n + j] = q; s[i * n + j] = k; } } }");
    assert_contains(steps, "find the extreme and then its place");
    assert_contains(steps, MIRROR);
    assert_contains(steps, WAVES);
}

static void small_tables_and_columns_that_lanes_can_share_get_neither(void **state)
{
    Workspace *workspace = *state;
    const char *shared = "for (int i = 0; i < n; i++) for (int j = i + 1; j < n; j++) { float d = 0;"
                         "  for (int k = 0; k < n; k++) d += a[k * n + i] * a[k * n + j];"
                         "  for (int k = 0; k < n; k++) a[k * n + j] -= d * a[k * n + i]; }";
    const Made made[] = {default_variant(workspace->arena, FACTORIZATION, 20),
                         default_variant(workspace->arena, shared, 500)};
    for (int k = 0; k < COUNT_OF(made); k++) {
        assert_null(strstr(made[k].steps, MIRROR));
        assert_null(strstr(made[k].steps, "waves"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(a_factorization_gets_both),
        WORKSPACE_TEST(so_does_a_table_of_intervals_behind_pointers_to_rows),
        WORKSPACE_TEST(a_table_that_is_filled_by_diagonals_keeps_its_threads_on_them),
        WORKSPACE_TEST(a_search_may_note_its_place_in_a_second_table),
        WORKSPACE_TEST(small_tables_and_columns_that_lanes_can_share_get_neither),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
