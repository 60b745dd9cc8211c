/* Contractions, scans, bins, ragged rows and stencils as a GPU gets them: the mapping, and that it is right. */
#include "tests/support/device_variant.h"
#include "tests/support/workspace.h"

enum { LARGE = 4096 };

static Specialized on_gpu(Arena *arena, const char *body, const char *answers)
{
    Device device = test_gpu(arena);
    return specialize_snippet(arena, (VariantRequest){.device = &device}, LARGE, LARGE, body, answers);
}

/* Returns the variant's text. */
static const char *assert_right(Arena *arena, const char *body, const char *answers, const char *step)
{
    Specialized specialized = on_gpu(arena, body, answers);
    assert_contains(specialized.steps, step);
    DeviceVariant variant = load_specialized(arena, &specialized);
    assert_right_on_device(arena, &variant);
    return specialized.variant.text;
}

#define PRODUCT(type, start, update)                                                                                   \
    "int d = m < n ? m : n; for (int i = 0; i < m; i++) for (int j = 0; j < n; j++) { " type " sum = " start ";"       \
    "for (int k = 0; k < d; k++) { " type " x = a[i * d + k], y = b[k * n + j]; " update "; }"                         \
    "out[i * n + j] = sum; } return 0;"
#define SMALL_TILES "k.rows=2 k.columns=4 k.row_items=4 k.column_items=8 k.depth=8"

static void a_product_is_staged_in_tiles(void **state)
{
    assert_right(*state, PRODUCT("float", "out[i * n + j]", "sum += x * y"), SMALL_TILES, "in tiles of 8 by 32");
}

static void the_least_of_sums_uses_the_devices_minimum(void **state)
{
    const char *text =
        assert_right(*state, PRODUCT("float", "1e30f", "if (x + y < sum) sum = x + y"), SMALL_TILES, "in tiles of");
    assert_contains(text, "fmin(");
    /* fmin would replace a NaN that the original keeps. */
    assert_lacks(on_gpu(*state, PRODUCT("float", "out[j + i * n]", "if (x + y < sum) sum = x + y"), "").variant.text,
                 "fmin(");
}

static void matrix_units_take_relaxed_products_of_doubles_alone(void **state)
{
    Device device = test_gpu(*state);
    device.matrix_units = true;
    static const struct {
        const char *body;
        bool exact;
        int uses;
    } CASES[] = {{PRODUCT("double", "0", "sum += x * y"), false, 1},
                 {PRODUCT("double", "0", "sum += x * y"), true, 0},
                 {PRODUCT("double", "0", "sum += fabs(x - y)"), false, 0},
                 {PRODUCT("float", "0", "sum += x * y"), false, 0}};
    for (int k = 0; k < COUNT_OF(CASES); k++) {
        VariantRequest request = {.device = &device, .exact = CASES[k].exact};
        Specialized specialized = specialize_snippet(*state, request, LARGE, LARGE, CASES[k].body, "");
        assert_contains(specialized.steps, "staged in local memory");
        assert_int_equal(count_occurrences(specialized.variant.text, "mma.sync"), CASES[k].uses);
    }
}

static void tiles_are_not_used_where_they_would_be_wrong(void **state)
{
    assert_lacks(on_gpu(*state, PRODUCT("int", "0", "sum += x / y"), "").steps, "staged");
    assert_lacks(on_gpu(*state, PRODUCT("float", "0", "sum += x * out[k * n + j]"), "").steps, "staged");
    assert_lacks(on_gpu(*state, PRODUCT("float", "0", "if (x > 3) sum += b[k * n + j + 1]"), "").steps, "staged");
}

static void all_pairs_share_their_reads(void **state)
{
    assert_right(*state,
                 "for (int i = 0; i < m; i++) { float pull = 0;"
                 "for (int j = 0; j < n; j++) pull += (b[j] - a[i]) * b[j]; out[i] = pull; } return 0;",
                 "j.column_items=128 j.depth=128", "staged in local memory");
}

static void scans_go_by_blocks_or_by_rows(void **state)
{
    assert_right(*state, "float sum = 3; for (int i = 0; i < m * n; i++) out[i] = sum += a[i]; return sum;",
                 "i.items=32 i.copies=1 i.block=1024", "in rounds of");
    assert_right(*state,
                 "for (int i = 0; i < m; i++) { float top = 0;"
                 "for (int j = 0; j < n; j++) out[i * n + j] = top = fmaxf(top, a[i * n + j] * (float)j); } return 0;",
                 "j.items=32 j.copies=1", "among the work-items of a group");
}

#define WEIGHTS "for (int i = 0; i < m * n; i++) out[(i ^ i >> 3) & 7] += b[i]; return 0;"

static void few_bins_are_counted_in_local_memory(void **state)
{
    const char *text = assert_right(*state, WEIGHTS, "", "partial results");
    assert_contains(text, "whet_add_local_float");
    assert_contains(text, "whet_add_global_float");
}

static void atomics_serve_neither_columns_nor_fixed_bits(void **state)
{
    Specialized columns =
        on_gpu(*state, "for (int i = 0; i < m; i++) for (int j = 0; j < n; j++) out[j] += a[i * n + j]; return 0;", "");
    assert_contains(columns.steps, "partial results");
    assert_lacks(columns.variant.text, "atomic_cmpxchg");

    Device device = test_gpu(*state);
    VariantRequest request = {.device = &device, .deterministic = true};
    assert_lacks(specialize_snippet(*state, request, LARGE, LARGE, WEIGHTS, "").variant.text, "atomic_cmpxchg");
}

static void ragged_rows_go_to_teams(void **state)
{
    assert_right(*state,
                 "const int *bits = (const int *)b;"
                 "for (int i = 0; i < m; i++) { float sum = 0; for (int j = 0; j < (bits[i] >> 21 & 15); "
                 "j++) sum += a[i + j];"
                 "out[i] = sum; } return 0;",
                 "i.teams=8", "on teams of 4 work-items");
}

static void a_mapping_that_the_device_cannot_take_gives_way_to_another(void **state)
{
    Specialized rows = on_gpu(*state,
                              "for (int i = 0; i < m; i++) { float w[257]; for (int k = 0; k < 257; k++) w[k] = 0;"
                              "for (int k = 0; k < 256; k++) { w[k] += a[i * 256 + k]; w[k + 1] += b[i * 256 + k]; }"
                              "for (int k = 0; k < 256; k++) out[i * 256 + k] = w[k]; } return 0;",
                              "");
    assert_non_null(rows.variant.text);
    assert_contains(rows.steps, "run loop i on work-items");

    Device small = test_gpu(*state);
    small.local_bytes = 1024;
    Specialized transpose = specialize_snippet(
        *state, (VariantRequest){.device = &small}, LARGE, LARGE,
        "for (int i = 0; i < m; i++) for (int j = 0; j < n; j++) out[j * m + i] = a[i * n + j]; return 0;", "");
    assert_non_null(transpose.variant.text);
    assert_contains(transpose.answers, "i.innermost=1");
}

/* Sums alone, so that no compiler can round them differently. */
static void fused_steps_are_right_in_the_middle_and_at_the_sides(void **state)
{
    assert_right(*state,
                 "float *from = b, *to = out; for (int t = 0; t < n % 16; t++) {"
                 "for (int i = 1; i < m - 1; i++) for (int j = 0; j < n - 2; j++)"
                 "    to[i * n + j] = from[(i - 1) * n + j] - from[i * n + j + 2] + a[i * n + j] + (float)t;"
                 "float *swap = from; from = to; to = swap; } return 0;",
                 "t.steps=3 i.forth.copies=2 i:2.back.copies=1", "compute 3 sweeps");
    assert_right(*state,
                 "for (int t = 0; t < m % 16 + 7; t++) {"
                 "for (int i = 0; i < n; i++) out[i] = (i > 0 ? b[i - 1] : 1) - (i < n - 1 ? b[i + 1] : 2);"
                 "for (int i = 0; i < n; i++) b[i] = out[i]; } return 0;",
                 "t.steps=5", "compute 5 sweeps");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_product_is_staged_in_tiles),
        ARENA_TEST(the_least_of_sums_uses_the_devices_minimum),
        ARENA_TEST(matrix_units_take_relaxed_products_of_doubles_alone),
        ARENA_TEST(tiles_are_not_used_where_they_would_be_wrong),
        ARENA_TEST(all_pairs_share_their_reads),
        ARENA_TEST(scans_go_by_blocks_or_by_rows),
        ARENA_TEST(few_bins_are_counted_in_local_memory),
        ARENA_TEST(atomics_serve_neither_columns_nor_fixed_bits),
        ARENA_TEST(ragged_rows_go_to_teams),
        ARENA_TEST(a_mapping_that_the_device_cannot_take_gives_way_to_another),
        ARENA_TEST(fused_steps_are_right_in_the_middle_and_at_the_sides),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
