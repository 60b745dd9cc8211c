/* The OpenCL C that a few schedules give. */
#include "tests/support/device_schedule.h"
#include "tests/support/workspace.h"

#include <string.h>

static const Device DEVICE = {.kind = DEVICE_OPENCL,
                              .name = "Any",
                              .largest_group = 256,
                              .local_bytes = 1024,
                              .doubles = true,
                              .exact_floats = true};

static void a_grid_has_its_innermost_loop_first(void **state)
{
    ScheduledSnippet snippet = schedule_snippet(
        *state, &DEVICE, false, "for (int i = 0; i < m; i++) for (int j = 0; j < n; j++) out[i * n + j] = a[j];",
        SCHEDULES({"i", {SPREAD_ITEMS, .grain = 2}}, {"j", {SPREAD_ITEMS, .grain = 32}}));
    assert_string_equal(snippet.kernels, "#pragma OPENCL FP_CONTRACT ON\n"
                                         "\n"
                                         "__attribute__((reqd_work_group_size(32, 2, 1)))\n"
                                         "kernel void whet_kernel_0(\n"
                                         "    global float *restrict out, long out_shift,\n"
                                         "    global const float *restrict a, long a_shift,\n"
                                         "    int m,\n"
                                         "    int n)\n"
                                         "{\n"
                                         "    long group0 = get_group_id(0);\n"
                                         "    long item0 = get_local_id(0);\n"
                                         "    long group1 = get_group_id(1);\n"
                                         "    long item1 = get_local_id(1);\n"
                                         "    long i = 2 * group1 + item1;\n"
                                         "    if (i < (long)m) {\n"
                                         "        long j = 32 * group0 + item0;\n"
                                         "        if (j < (long)n) {\n"
                                         "            out[i * (long)n + j + out_shift] = a[j + a_shift];\n"
                                         "        }\n"
                                         "    }\n"
                                         "}\n");
}

static void a_group_waits_only_where_its_items_meet(void **state)
{
    ScheduledSnippet snippet =
        schedule_snippet(*state, &DEVICE, false,
                         "for (int i = 0; i < m; i++) {"
                         "    b[i] = 2 * a[i];"
                         "    float scale = a[i];"
                         "    for (int j = 0; j < n; j++) out[i * n + j] = scale + b[i];"
                         "}",
                         SCHEDULES({"i", {SPREAD_GROUPS, .grain = 8}}, {"j", {.spread = SPREAD_ITEMS}}));
    assert_contains(snippet.kernels, "global float *b, long b_shift");
    assert_contains(snippet.kernels, "    long i = group0;\n"
                                     "    if (item0 == 0) {\n"
                                     "        b[i + b_shift] = 2.0f * a[i + a_shift];\n"
                                     "    }\n"
                                     "    float scale = a[i + a_shift];\n"
                                     "    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);\n"
                                     "    for (long j = item0; j < (long)n; j += 8) {\n"
                                     "        out[i * (long)n + j + out_shift] = scale + b[i + b_shift];\n"
                                     "    }\n"
                                     "}\n");
}

static void no_barrier_stands_in_a_branch(void **state)
{
    ScheduledSnippet snippet =
        schedule_snippet(*state, &DEVICE, false,
                         "for (int i = 0; i < m; i++) if (a[i] > 0) {"
                         "    b[i] = 2 * a[i];"
                         "    for (int j = 0; j < n; j++) out[i * n + j] = b[i];"
                         "}",
                         SCHEDULES({"i", {SPREAD_GROUPS, .grain = 8}}, {"j", {.spread = SPREAD_ITEMS}}));
    assert_contains(snippet.kernels,
                    "\n    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);\n    if (taken != 0) {\n");
    assert_lacks(snippet.kernels, "     barrier(");
}

static void calls_keep_their_precision_and_names_give_way(void **state)
{
    ScheduledSnippet snippet = schedule_snippet(*state, &DEVICE, false,
                                                "for (int private = 0; private < n; private++) {"
                                                "    float half = expf(a[private]), cl_x = b ? half : INFINITY;"
                                                "    out[private] = exp(half) + cl_x;"
                                                "}",
                                                SCHEDULES({"private", {SPREAD_ITEMS, .grain = 8}}));
    assert_contains(snippet.kernels, "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n");
    assert_contains(snippet.kernels, "float half_2 = exp(a[private_2 + a_shift]);\n");
    assert_contains(snippet.kernels, "float my_cl_x = b_address != 0 ? half_2 : ((float)INFINITY);\n");
    assert_contains(snippet.kernels, "(float)(exp((double)half_2) + (double)my_cl_x);\n");
    assert_contains(snippet.text, "WHET_CL2_VALUE(long, (long)b)");
}

static void vectors_are_whole_on_a_gpu_where_they_are_aligned(void **state)
{
    const char *body = "for (int i = 0; i < n; i++) out[i] = a[i + 1];";
    const LoopSchedule *schedules = SCHEDULES({"i", {SPREAD_ITEMS, .grain = 8, .lanes = 4}});
    const char *unaligned = "vstore4(vload4(0, (a + (i + 1 + a_shift))), 0, (out + (i + out_shift)));\n";
    const char *kernels = schedule_snippet(*state, &DEVICE, false, body, schedules).kernels;
    assert_contains(kernels, unaligned);
    assert_lacks(kernels, "global float4");

    Device gpu = DEVICE;
    gpu.gpu = true;
    kernels = schedule_snippet(*state, &gpu, false, body, schedules).kernels;
    assert_contains(kernels, "if ((i & 3) == 0 && (out_shift & 3) == 0) {\n");
    assert_contains(kernels, "(*(global float4 *)(out + (i + out_shift))) = vload4(0, (a + (i + 1 + a_shift)));\n");
    assert_contains(kernels, unaligned);
}

static void exact_mode_turns_contraction_off(void **state)
{
    ScheduledSnippet snippet =
        schedule_snippet(*state, &DEVICE, true, "for (int i = 0; i < n; i++) out[i] += a[i] * b[i];",
                         SCHEDULES({"i", {SPREAD_ITEMS, .grain = 8}}));
    assert_contains(snippet.kernels, "#pragma OPENCL FP_CONTRACT OFF\n");
    assert_contains(strstr(snippet.text, "static int whet_f_region"),
                    ")\n{\n#ifdef __clang__\n#pragma clang fp contract(off)\n#endif\n    whet_forget_types");
    assert_contains(snippet.text, ".exact_floats = 1,");
}

static void a_loop_that_nvidia_would_unroll_wrongly_is_not_unrolled(void **state)
{
    const char *nest = "for (int i = 0; i < m; i++) for (int k = 0; k < n; k++) out[i * 64] = %s[i * 64 + k %% 8 + 2];";
    ScheduledSnippet snippet = schedule_snippet(*state, &DEVICE, false, arena_format(*state, nest, "out"),
                                                SCHEDULES({"i", {SPREAD_ITEMS, .grain = 2}}));
    assert_contains(snippet.kernels, "#pragma unroll 1\n        for (long k = 0;");
    snippet = schedule_snippet(*state, &DEVICE, false, arena_format(*state, nest, "a"),
                               SCHEDULES({"i", {SPREAD_ITEMS, .grain = 2}}));
    assert_lacks(snippet.kernels, "unroll");
    snippet = schedule_snippet(
        *state, &DEVICE, false,
        "for (int i = 0; i < n; i++) b[i] = 1;"
        "for (int y = 0; y < m; y++) { out[y * n] = out[y * n + 1]; out[y * n + n - 1] = out[y * n + n - 2]; }",
        SCHEDULES({"i", {SPREAD_ITEMS, .grain = 2}}));
    assert_contains(snippet.kernels, "#pragma unroll 1\n    for (long y = 0;");
}

static void pointers_that_a_condition_picks_between_are_not_restricted(void **state)
{
    ScheduledSnippet snippet = schedule_snippet(
        *state, &DEVICE, false, "for (int i = 0; i < n; i++) { out[i] = a[i] < 0 ? b[i] : a[i]; b[i] = 0; }",
        SCHEDULES({"i", {SPREAD_ITEMS, .grain = 32}}));
    assert_contains(snippet.kernels, "global float *b,");
    assert_lacks(snippet.kernels, "restrict");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_grid_has_its_innermost_loop_first),
        ARENA_TEST(a_group_waits_only_where_its_items_meet),
        ARENA_TEST(no_barrier_stands_in_a_branch),
        ARENA_TEST(calls_keep_their_precision_and_names_give_way),
        ARENA_TEST(vectors_are_whole_on_a_gpu_where_they_are_aligned),
        ARENA_TEST(exact_mode_turns_contraction_off),
        ARENA_TEST(a_loop_that_nvidia_would_unroll_wrongly_is_not_unrolled),
        ARENA_TEST(pointers_that_a_condition_picks_between_are_not_restricted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
