/* What the OpenCL backend cannot map, and how it says so. */
#include "tests/support/device_schedule.h"
#include "tests/support/workspace.h"

static const Device DEVICE = {.kind = DEVICE_OPENCL,
                              .name = "Small",
                              .largest_group = 128,
                              .local_bytes = 1024,
                              .doubles = true,
                              .exact_floats = true};

#define ITEMS {SPREAD_ITEMS, .grain = 4}
#define GROUPS {SPREAD_GROUPS, .grain = 4}
#define SCALE "for (int i = 0; i < n; i++) out[i] = 2 * a[i];"
#define ROWS "for (int i = 0; i < m; i++) for (int j = 0; j < n; j++) out[i * n + j] = a[j];"

static void assert_refused_on(Device device, bool exact, const char *body, const LoopSchedule *schedules,
                              const char *why)
{
    Arena *arena = arena_new();
    ScheduledSnippet snippet = schedule_snippet(arena, &device, exact, body, schedules);
    assert_null(snippet.text);
    assert_contains(snippet.refusal, why);
    arena_free(arena);
}

static void assert_refused(const char *body, const LoopSchedule *schedules, const char *why)
{
    assert_refused_on(DEVICE, false, body, schedules, why);
}

static void grids_of_the_wrong_shape(void **state)
{
    (void)state;
    assert_refused("for (int i = 0; i < m; i++) { b[i] = 0; for (int j = 0; j < n; j++) out[i * n + j] = a[j]; }",
                   SCHEDULES({"i", ITEMS}, {"j", ITEMS}), "only perfectly nested loops");
    assert_refused("for (int i = 0; i < n; i++) for (int j = 0; j <= i; j++) out[i * n + j] = a[j];",
                   SCHEDULES({"i", ITEMS}, {"j", ITEMS}), "loop `j` to a grid: its length varies");
    assert_refused("for (int i = 0; i < n; i++) for (int j = 0; j < 2; j++) for (int k = 0; k < 2; k++)"
                   "for (int l = 0; l < 2; l++) out[8 * i + 4 * j + 2 * k + l] = 1;",
                   SCHEDULES({"i", ITEMS}, {"j", ITEMS}, {"k", ITEMS}, {"l", ITEMS}), "has three loops already");
}

static void schedules_that_have_no_meaning_on_a_device(void **state)
{
    (void)state;
    assert_refused(SCALE, SCHEDULES({"i", {SPREAD_THREADS, .grain = 1}}), "on CPU threads");
    assert_refused(SCALE, SCHEDULES({"i", {SPREAD_ITEMS, .lanes = 32}}), "32 lanes");
    assert_refused(ROWS, SCHEDULES({"i", {.copies = 2}}, {"j", ITEMS}), "in lockstep around");
    assert_refused("for (int i = 0; i < m; i++) { b[i] = 0; for (int j = 0; j < n; j++) out[i * n + j] = a[j]; }",
                   SCHEDULES({"i", GROUPS}, {"j", GROUPS}), "groups do not nest");
    assert_refused("for (int i = 0; i < m; i++) for (int t = 0; t < m; t++) {"
                   "float sum = 0; for (int j = 0; j < n; j++) sum += a[j + t]; out[i * m + t] = sum; }",
                   SCHEDULES({"i", {SPREAD_GROUPS, .grain = 4, .depth = 2}}, {"j", ITEMS}),
                   "wait for each other in loop `t`");
    assert_refused(ROWS, SCHEDULES({"i", {SPREAD_GROUPS, .copies = 2}}, {"j", ITEMS}), "no reduction, lanes or copies");
}

static void reductions_with_no_single_target(void **state)
{
    (void)state;
    const char *columns = "for (int i = 0; i < m; i++) for (int j = 0; j < n; j++) out[j] *= a[i * n + j];";
    assert_refused(columns, SCHEDULES({"i", ITEMS}), "changing elements of `out`");
    assert_refused(columns, SCHEDULES({"i", ITEMS}, {"j", {SPREAD_ITEMS, .depth = 2}}),
                   "only one iteration of loop `j`");
    assert_refused("for (int i = 0; i < m; i++) for (int j = 0; j < n; j++) out[i * 2 + j % 2] += a[j];",
                   SCHEDULES({"i", GROUPS}, {"j", ITEMS}), "changing elements of `out`");
    assert_refused("for (int i = 0; i < m; i++) for (int j = 0; j < n; j++) { out[j] *= a[i]; b[i] *= a[j]; }",
                   SCHEDULES({"i", ITEMS}, {"j", ITEMS}), "accumulate different results");
    assert_refused("for (int i = 0; i < m; i++) for (int j = i; j < i + n; j++) out[0] += a[j];",
                   SCHEDULES({"i", ITEMS}, {"j", ITEMS}), "the bounds of loop `j` must not vary");
    assert_refused("for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) if (i == j) out[0] += a[i];",
                   SCHEDULES({"i", ITEMS}, {"j", ITEMS}), "not every iteration updates `out`");
}

static void launches_that_depend_on_the_device(void **state)
{
    (void)state;
    assert_refused("for (int k = 0; k < n; k++) out[k] = a[k];"
                   "for (int t = 0; t < n; t++) if (out[t] > 0) for (int i = 0; i < n; i++) out[i] = 1;",
                   SCHEDULES({"i", ITEMS}), "it depends on `out`, which is on the device");
}

static void more_than_the_device_has(void **state)
{
    (void)state;
    assert_refused(ROWS, SCHEDULES({"i", {SPREAD_ITEMS, .grain = 16}}, {"j", {SPREAD_ITEMS, .grain = 16}}),
                   "at most 128 work-items, not 256");
    assert_refused("for (int i = 0; i < m; i++) { float row[300];"
                   "for (int j = 0; j < 300; j++) row[j] = a[i] + (float)j; out[i] = row[i % 300]; }",
                   SCHEDULES({"i", GROUPS}, {"j", ITEMS}), "1024 bytes of local memory, not 1200");
    assert_refused("for (int i = 0; i < m; i++) { float row[3000];"
                   "for (int j = 0; j < 3000; j++) row[j] = a[i] + (float)j; out[i] = row[i % 3000]; }",
                   SCHEDULES({"i", {SPREAD_ITEMS, .grain = 128}}), "too large a group");
    Device floats_only = DEVICE;
    floats_only.doubles = false;
    assert_refused_on(floats_only, false, "for (int i = 0; i < n; i++) out[i] = 0.1 * a[i];", SCHEDULES({"i", ITEMS}),
                      "cannot run this on Small: it has no doubles");
}

static void what_would_change_exact_bits(void **state)
{
    (void)state;
    assert_refused_on(DEVICE, true, "for (int i = 0; i < n; i++) out[i] = expf(a[i]);", SCHEDULES({"i", ITEMS}),
                      "its `exp` differs from the host's");
    Device sloppy = DEVICE;
    sloppy.exact_floats = false;
    assert_refused_on(sloppy, true, SCALE, SCHEDULES({"i", ITEMS}), "need denormals");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(grids_of_the_wrong_shape),
        cmocka_unit_test(schedules_that_have_no_meaning_on_a_device),
        cmocka_unit_test(reductions_with_no_single_target),
        cmocka_unit_test(launches_that_depend_on_the_device),
        cmocka_unit_test(more_than_the_device_has),
        cmocka_unit_test(what_would_change_exact_bits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
