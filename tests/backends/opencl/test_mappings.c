/* Each way of mapping loops to a device gives the original's results. */
#include "tests/support/device_run.h"
#include "tests/support/device_schedule.h"
#include "tests/support/workspace.h"

typedef enum { PLAIN, EXACT, AS_GPU } Mode;

static void assert_right(Mode mode, const char *body, const LoopSchedule *schedules)
{
    Arena *arena = arena_new();
    Device device = test_device(arena);
    device.gpu = mode == AS_GPU;
    ScheduledSnippet snippet = schedule_snippet(arena, &device, mode == EXACT, body, schedules);
    if (!snippet.text)
        fail_msg("%s", snippet.refusal);
    DeviceVariant variant = load_device_variant(arena, snippet.program, snippet.text);
    assert_right_on_device(arena, &variant);
    arena_free(arena);
}

static void grid_with_lanes_copies_depth_and_a_negative_start(void **state)
{
    (void)state;
    assert_right(AS_GPU, "for (int i = -3; i < m * n - 3; i++) out[i] = a[i] > b[i + 4] ? a[i] - (float)i : b[i + 4];",
                 SCHEDULES({"i", {SPREAD_ITEMS, .grain = 6, .depth = 3, .lanes = 4, .copies = 2}}));
}

static void grid_of_three_loops_leaves_skipped_elements(void **state)
{
    (void)state;
    assert_right(PLAIN,
                 "for (int i = 0; i < m; i++) for (int j = 1; j < n / 2; j += 3) for (int k = 0; k < 2; k++)"
                 "    out[i * n + 2 * j + k] = a[j * m + i];",
                 SCHEDULES({"i", {SPREAD_ITEMS, .grain = 2, .copies = 2}},
                           {"j", {SPREAD_ITEMS, .grain = 4, .depth = 2}}, {"k", {SPREAD_ITEMS, .grain = 2}}));
}

static void fields_of_two_types_both_come_back(void **state)
{
    (void)state;
    assert_right(PLAIN,
                 "struct pair { float value; short low, high; } *pairs = (struct pair *)out;"
                 "for (int i = 0; i < n / 2; i++) { pairs[i].value += a[i]; pairs[i].high = (short)(i % 9); }",
                 SCHEDULES({"i", {SPREAD_ITEMS, .grain = 4}}));
}

static void rows_are_packed_and_unpacked(void **state)
{
    (void)state;
    assert_right(PLAIN,
                 "float *rows[m + 1]; for (int k = 0; k < m; k++) rows[k] = out + (m - 1 - k) * n;"
                 "for (int i = 0; i < m; i++) for (int j = i % 3; j < n; j++) rows[i][j] += a[j];",
                 SCHEDULES({"i", {SPREAD_GROUPS, .grain = 4}}, {"j", {.spread = SPREAD_ITEMS}}));
}

static void sum_over_a_grid_feeds_a_later_kernel(void **state)
{
    (void)state;
    assert_right(
        PLAIN,
        "{ float sum = 1, top = 0;"
        "for (int i = 0; i < m * n; i++) { sum += a[i]; top = fmaxf(top, b[i]); }"
        "float shift = sum - top;"
        "for (int j = 0; j < n; j++) out[j] = shift + a[j]; }",
        SCHEDULES({"i", {SPREAD_ITEMS, .grain = 12, .depth = 4, .lanes = 2}}, {"j", {SPREAD_ITEMS, .grain = 8}}));
}

static void sum_over_two_loops_of_a_grid(void **state)
{
    (void)state;
    assert_right(
        PLAIN, "for (int i = 0; i < m; i++) for (int j = 0; j < n; j++) out[0] += a[i * n + j];",
        SCHEDULES({"i", {SPREAD_ITEMS, .grain = 3, .depth = 2}}, {"j", {SPREAD_ITEMS, .grain = 4, .lanes = 4}}));
}

static void sums_of_columns(void **state)
{
    (void)state;
    assert_right(PLAIN, "for (int i = 0; i < m; i++) for (int j = 0; j < n; j++) out[j] -= a[i * n + j];",
                 SCHEDULES({"i", {SPREAD_ITEMS, .grain = 3, .depth = 4}}, {"j", {SPREAD_ITEMS, .grain = 8}}));
}

static void group_shares_a_row_and_waits_for_its_neighbours(void **state)
{
    (void)state;
    assert_right(AS_GPU,
                 "for (int i = 0; i < m; i++) {"
                 "    float sum = 2;"
                 "    for (int j = 0; j < n; j++) sum += a[i * n + j];"
                 "    for (int k = 0; k < n; k++) b[i * n + k] = sum - a[i * n + k];"
                 "    for (int l = 0; l < n; l++) out[i * n + l] = b[i * n + n - 1 - l];"
                 "}",
                 SCHEDULES({"i", {SPREAD_GROUPS, .grain = 20}}, {"j", {SPREAD_ITEMS, .lanes = 4}},
                           {"k", {SPREAD_ITEMS, .lanes = 2}}, {"l", {.spread = SPREAD_ITEMS}}));
}

static void group_repeats_a_conditional_sum_through_local_memory(void **state)
{
    (void)state;
    assert_right(PLAIN,
                 "for (int i = 0; i < m; i++) {"
                 "    float weight[5];"
                 "    out[i] = 0;"
                 "    for (int t = 0; t < 3; t++) {"
                 "        for (int k = 0; k < 5; k++) weight[k] = out[i] > 50 ? (float)k : (float)t;"
                 "        for (int j = 0; j < n; j++) { float x = a[j]; if (x > 3) out[i] += weight[j % 5]; }"
                 "    }"
                 "}",
                 SCHEDULES({"i", {SPREAD_GROUPS, .grain = 4}}, {"k", {.spread = SPREAD_ITEMS}},
                           {"j", {.spread = SPREAD_ITEMS}}));
}

static void host_loop_keeps_scratch_on_the_device(void **state)
{
    (void)state;
    assert_right(PLAIN,
                 "float *spare = malloc(sizeof(float) * n);"
                 "for (int t = 0; t < m; t++) {"
                 "    for (int i = 0; i < n; i++) spare[i] = out[i] + (float)t;"
                 "    for (int j = 0; j < n; j++) out[j] = spare[n - 1 - j];"
                 "    b[t] = n > 0 ? out[0] : 0;"
                 "}"
                 "free(spare);",
                 SCHEDULES({"i", {SPREAD_ITEMS, .grain = 8}}, {"j", {SPREAD_ITEMS, .grain = 8}}));
}

static void exact_mode_keeps_every_bit(void **state)
{
    (void)state;
    assert_right(EXACT,
                 "for (int i = 0; i < m * n; i++) {"
                 "    float half = a[i] / 3, M_E_2 = sqrtf(b[i]), float4 = half * M_E_2 - 1.7f;"
                 "    out[i] = float4 * 1e-39f + (float)(sqrt(b[i]) * 1e-40);"
                 "    b[i] = float4;"
                 "}",
                 SCHEDULES({"i", {SPREAD_ITEMS, .grain = 8, .lanes = 16}}));
}

static void vectors_of_narrow_integers(void **state)
{
    (void)state;
    assert_right(PLAIN,
                 "const signed char *in = (const signed char *)a;"
                 "signed char *bytes = (signed char *)out;"
                 "for (int i = 0; i < m * n; i++) bytes[i] = (signed char)((in[i] * 3 + (unsigned char)i) >> 1);",
                 SCHEDULES({"i", {SPREAD_ITEMS, .grain = 8, .lanes = 8}}));
}

/* NVIDIA's compiler gets these wrong unless the conversions are hidden from it. */
static void narrow_subscripts_wrap(void **state)
{
    (void)state;
    static const struct {
        const char *body;
        int lanes;
    } CASES[] = {
        {"for (int i = 0; i < m; i++) { signed char at = (signed char)(100 + i);"
         " for (int k = 0; k < n / 2; k++) out[i * n + 128 + ++at] = a[k]; }",
         1},
        {"for (int i = 0; i < m * n; i++) { signed char at = (signed char)(i + m);"
         " out[i] = a[128 + at] + 16 * a[128 + (signed char)(at + 1)]; }",
         1},
        {"for (int i = 0; i < m * n; i++) { signed char at = (signed char)(i + m), next = (signed char)(at + 1);"
         " out[i] = a[128 + at] + 16 * a[128 + next]; }",
         4},
    };
    Arena *arena = arena_new();
    Device device = test_device(arena);
    for (int k = 0; k < COUNT_OF(CASES); k++) {
        ScheduledSnippet snippet =
            schedule_snippet(arena, &device, false, CASES[k].body,
                             SCHEDULES({"i", {SPREAD_ITEMS, .grain = 4, .lanes = CASES[k].lanes}}));
        assert_non_null(snippet.text);
        DeviceVariant variant = load_device_variant(arena, snippet.program, snippet.text);
        DeviceCall call = device_call(arena, 8, 300);
        whet_context_1 context = {0};
        assert_int_equal(variant.prepare(&context), 0);
        run_device_call(&variant, &context, &call);
        variant.release(&context);
        assert_int_equal(context.fallbacks, 0);
        assert_as_original(&variant, &call, device_call(arena, 8, 300));
        assert_contains(snippet.kernels, "whet_wrap_char(");
    }
    arena_free(arena);
}

/* NVIDIA's compiler gets these wrong unless the zeros are hidden from it. */
static void a_chosen_zero_keeps_its_sign(void **state)
{
    (void)state;
    static const char *const CHOICES[] = {"r = a[i] >= 4 ? 1.0f : -0.0f;",
                                          "r = a[i] >= 4 ? -0.0f : -1.0f;",
                                          "if (a[i] >= 4) r = 1;",
                                          "r = -(a[i] >= 4 ? 1.0f : 0.0f);",
                                          "r = a[i] >= 4 ? 1 : 0.0f * -3;",
                                          "r = (float)(a[i] >= 4 ? 1.0 : -0.0);",
                                          "r = -(float)(a[i] >= 4);",
                                          "r = a[i] - 4; r = r > -0.0f ? r : -0.0f;",
                                          "r = -(a[i] - 4); r = r < 0 ? r : 0;",
                                          "r = -(float)(a[i] >= 4 ? -1 : 0);"};
    Arena *arena = arena_new();
    for (int k = 0; k < COUNT_OF(CHOICES); k++)
        for (int lanes = 1; lanes <= 4; lanes *= 4)
            assert_right(
                EXACT,
                arena_format(arena, "for (int i = 0; i < m * n; i++) { float r = -0.0f; %s out[i] = r; }", CHOICES[k]),
                SCHEDULES({"i", {SPREAD_ITEMS, .grain = 8, .lanes = lanes}}));
    Device device = test_device(arena);
    assert_contains(schedule_snippet(arena, &device, true,
                                     "for (int i = 0; i < 64; i++) out[i] = a[i] > 3 ? 1 : -0.0f;",
                                     SCHEDULES({"i", {SPREAD_ITEMS, .grain = 8, .lanes = 4}}))
                        .kernels,
                    "whet_zero()");
    arena_free(arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(grid_with_lanes_copies_depth_and_a_negative_start),
        cmocka_unit_test(grid_of_three_loops_leaves_skipped_elements),
        cmocka_unit_test(fields_of_two_types_both_come_back),
        cmocka_unit_test(rows_are_packed_and_unpacked),
        cmocka_unit_test(sum_over_a_grid_feeds_a_later_kernel),
        cmocka_unit_test(sum_over_two_loops_of_a_grid),
        cmocka_unit_test(sums_of_columns),
        cmocka_unit_test(group_shares_a_row_and_waits_for_its_neighbours),
        cmocka_unit_test(group_repeats_a_conditional_sum_through_local_memory),
        cmocka_unit_test(host_loop_keeps_scratch_on_the_device),
        cmocka_unit_test(exact_mode_keeps_every_bit),
        cmocka_unit_test(vectors_of_narrow_integers),
        cmocka_unit_test(narrow_subscripts_wrap),
        cmocka_unit_test(a_chosen_zero_keeps_its_sign),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
