/* The device specializers' defaults for a large GPU: which mapping each kind of nest gets, and that it is right. */
#include "tests/support/device_variant.h"
#include "tests/support/workspace.h"

/* `expected` has answers as "name=value ". Returns how many kernels the variant has. */
static int assert_defaults(long m, long n, const char *body, const char *expected)
{
    Arena *arena = arena_new();
    Device device = test_gpu(arena);
    Specialized specialized = specialize_snippet(arena, (VariantRequest){.device = &device}, m, n, body, "");
    DeviceVariant loaded = load_specialized(arena, &specialized);
    assert_contains(specialized.answers, expected);
    assert_right_on_device(arena, &loaded);
    int kernels = count_occurrences(specialized.variant.text, "kernel void");
    arena_free(arena);
    return kernels;
}

static void a_transpose_goes_through_local_memory(void **state)
{
    (void)state;
    assert_defaults(4096, 4096,
                    "for (int i = 0; i < m; i++) for (int j = 0; j < n; j++) out[j * m + i] = a[i * n + j]; return 0;",
                    "i.device_transposition=1 j.tile=64 i.tile=64 i.items=256 ");
}

static void a_sequential_loop_has_its_inner_loop_on_the_device(void **state)
{
    (void)state;
    assert_defaults(
        10, 1000000,
        "for (int t = 0; t < m; t++) for (int i = 0; i < n; i++) out[(t + 1) * n + i] = out[t * n + n - 1 - i] + 1;"
        "return 0;",
        "i.items=256 ");
}

static void a_whole_grid_shares_one_sum(void **state)
{
    (void)state;
    int kernels =
        assert_defaults(1, 1L << 26, "float sum = 0; for (int i = 0; i < n; i++) sum += a[i] * b[i]; return sum;",
                        "i.shared=1 i.lanes=4 i.copies=2 i.items=256 i.depth=8 ");
    assert_int_equal(kernels, 3);
}

static void a_group_shares_a_row(void **state)
{
    (void)state;
    int kernels = assert_defaults(10000, 768,
                                  "for (int i = 0; i < m; i++) {"
                                  "    float top = 0;"
                                  "    for (int j = 0; j < n; j++) if (a[i * n + j] > top) top = a[i * n + j];"
                                  "    for (int k = 0; k < n; k++) out[i * n + k] = a[i * n + k] - top;"
                                  "} return 0;",
                                  "i.groups=1 i.group=32 i.teams=1 j.lanes=4 ");
    assert_int_equal(kernels, 1);
}

#define COLUMN_SUMS                                                                                                    \
    "for (int j = 0; j < n; j++) { float sum = 1; for (int i = 0; i < m; i++) sum += a[i * n + j]; out[j] = 2 * sum; " \
    "} return 0;"

static void few_columns_are_split_and_many_are_not(void **state)
{
    (void)state;
    assert_int_equal(assert_defaults(100000, 500, COLUMN_SUMS, "j.split=1 j.columns=32 i.rows=8 "), 4);
    assert_int_equal(assert_defaults(500, 1000000, COLUMN_SUMS, "j.split=0 j.groups=0 "), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_transpose_goes_through_local_memory),
        cmocka_unit_test(a_sequential_loop_has_its_inner_loop_on_the_device),
        cmocka_unit_test(a_whole_grid_shares_one_sum),
        cmocka_unit_test(a_group_shares_a_row),
        cmocka_unit_test(few_columns_are_split_and_many_are_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
