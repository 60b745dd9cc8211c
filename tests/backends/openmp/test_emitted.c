/* Builds the default variant of each program in inputs/ with both compilers, and runs it. */
#include "ast/import/import.h"
#include "autotune/specialize/generate.h"
#include "autotune/specialize/script.h"
#include "tests/support/device_run.h"
#include "tests/support/workspace.h"

#include <string.h>

static const char *input_path(const Workspace *workspace, const char *name)
{
    return arena_format(workspace->arena, "%s/tests/backends/openmp/inputs/%s", workspace->repository, name);
}

/* Writes tuned.c, and returns the variant's text. */
static const char *emit_with(Workspace *workspace, const char *name, Device device, VariantRequest request)
{
    Arena *arena = workspace->arena;
    const char *error = NULL;
    const Program *program =
        import_program(arena, &(ImportRequest){.path = input_path(workspace, name), .function = "f"}, &error);
    assert_non_null(program);
    static const long SIZES[MAX_PARAMETERS] = {10000000, 1000};
    device.cores = 2;
    request.program = program;
    request.arguments = SIZES;
    request.device = &device;
    request.forced = device.kind == DEVICE_OPENCL;
    Variant variant = generate_variant(arena, &request);
    assert_int_equal(variant.outlined, 1);
    write_file("check.h", read_file(workspace, input_path(workspace, "check.h")));
    write_file("gap.h", read_file(workspace, input_path(workspace, "gap.h")));
    write_file("tuned.c", arena_format(arena, "%.*s%s%s", (int)program->definition.begin, program->source, variant.text,
                                       program->source + program->definition.end));
    return variant.text;
}

static const char *emit_as(Workspace *workspace, const char *name, Device device, bool exact, bool deterministic)
{
    return emit_with(workspace, name, device, (VariantRequest){.exact = exact, .deterministic = deterministic});
}

static const char *emit(Workspace *workspace, const char *name, Device device, bool exact)
{
    return emit_as(workspace, name, device, exact, false);
}

static void build_and_run(Workspace *workspace, const char *flags)
{
    static const char *const COMPILERS[] = {"gcc", "clang-19"};
    for (int k = 0; k < COUNT_OF(COMPILERS); k++) {
        run_expecting(workspace, 0,
                      arena_format(workspace->arena,
                                   "%s %s -Wall -Wextra -Werror -Wno-unknown-pragmas tuned.c -lm -o tuned",
                                   COMPILERS[k], flags));
        run_expecting(workspace, 0, "./tuned");
    }
}

static void nan_infinity_and_denormals_keep_their_meaning(void **state)
{
    Workspace *workspace = *state;
    Device device = cpu_device(workspace->arena);
    for (; device.vector_bytes >= 16; device.vector_bytes /= 2) {
        emit(workspace, "special_values.c", device, false);
        build_and_run(workspace, "-O2 -fopenmp");
    }
    device.vector_bytes = 16;
    device.instructions = "";
    emit(workspace, "special_values.c", device, false);
    build_and_run(workspace, "-O0");
}

static void overlap_and_a_lack_of_memory_run_the_original(void **state)
{
    Workspace *workspace = *state;
    emit(workspace, "fallbacks.c", cpu_device(workspace->arena), false);
    build_and_run(workspace, "-O2 -fopenmp");
}

static void a_draft_is_dropped_if_any_subscript_reaches_a_result(void **state)
{
    Workspace *workspace = *state;
    VariantRequest request = {0};
    PUSH(workspace->arena, request.answers, (Answer){"row.draft", 1});
    assert_contains(emit_with(workspace, "drafts.c", cpu_device(workspace->arena), request), "y_draft");
    build_and_run(workspace, "-O2 -fopenmp");
}

static void a_wrong_guess_at_the_bins_changes_nothing(void **state)
{
    Workspace *workspace = *state;
    VariantRequest request = {0};
    PUSH(workspace->arena, request.answers, (Answer){"i.guess", 256});
    assert_contains(emit_with(workspace, "guesses.c", cpu_device(workspace->arena), request), "count_window");
    build_and_run(workspace, "-O2 -fopenmp");
}

static void vectors_convert_between_all_widths(void **state)
{
    Workspace *workspace = *state;
    Device device = cpu_device(workspace->arena);
    for (; device.vector_bytes >= 16; device.vector_bytes /= 2) {
        const char *text = emit(workspace, "conversions.c", device, false);
        assert_contains(text, *device.instructions ? "vpmovzxbd" : "__builtin_convertvector");
        build_and_run(workspace, "-O2 -fopenmp");
    }
}

static void doubles_from_floats_may_fill_several_registers(void **state)
{
    Workspace *workspace = *state;
    const char *error = NULL;
    VariantRequest request = {.script = script_parse(workspace->arena, "wide.whet", "use_lanes i 16 1\n", &error)};
    assert_contains(emit_with(workspace, "wide_doubles.c", cpu_device(workspace->arena), request), "whet_double16");
    build_and_run(workspace, "-O2 -fopenmp");
}

static void lanes_that_a_condition_leaves_out_touch_no_memory(void **state)
{
    Workspace *workspace = *state;
    Device device = cpu_device(workspace->arena);
    for (; device.vector_bytes >= 16; device.vector_bytes /= 2) {
        const char *text = emit(workspace, "masks.c", device, false);
        assert_true(!*device.instructions || (strstr(text, "_load_float") && strstr(text, "_store_float")));
        build_and_run(workspace, "-O2 -fopenmp");
    }
}

static void a_mask_may_reach_an_array_that_is_shorter_than_a_vector(void **state)
{
    Workspace *workspace = *state;
    Device device = cpu_device(workspace->arena);
    VariantRequest request = {0};
    PUSH(workspace->arena, request.answers, (Answer){"i.copies", 1});
    const char *text = emit_with(workspace, "short_arrays.c", device, request);
    assert_true(!*device.instructions || strstr(text, "_store_float"));
    build_and_run(workspace, "-O2");
}

static void vectors_round_as_the_library_does(void **state)
{
    Workspace *workspace = *state;
    Device device = cpu_device(workspace->arena);
    for (; device.vector_bytes >= 16; device.vector_bytes /= 2) {
        const char *text = emit(workspace, "rounding.c", device, true);
        assert_true(!*device.instructions || (strstr(text, "_round_float") && strstr(text, "_fmax_float")));
        build_and_run(workspace, "-O2 -fopenmp");
    }
}

static void extremes_of_integers_keep_their_signs(void **state)
{
    Workspace *workspace = *state;
    Device device = cpu_device(workspace->arena);
    const char *text = emit(workspace, "extremes.c", device, false);
    assert_contains(text, strstr(device.instructions, "avx2") ? "vpminud" : "whet_pick(<");
    build_and_run(workspace, "-O2 -fopenmp");
}

static void nothing_is_computed_early_from_what_an_alias_is_yet_to_write(void **state)
{
    Workspace *workspace = *state;
    emit(workspace, "aliasing.c", cpu_device(workspace->arena), false);
    build_and_run(workspace, "-O2 -fopenmp");
}

static void rows_may_lie_anywhere_but_on_each_other(void **state)
{
    Workspace *workspace = *state;
    emit(workspace, "rows.c", cpu_device(workspace->arena), true);
    build_and_run(workspace, "-O2 -fopenmp");
}

static void threads_may_only_read_rows_that_the_region_writes(void **state)
{
    Workspace *workspace = *state;
    assert_contains(emit(workspace, "mirrored_rows.c", cpu_device(workspace->arena), false), "cost_mirror");
    build_and_run(workspace, "-O1 -fopenmp");
}

static void each_lane_may_have_its_own_row_behind_two_tables(void **state)
{
    Workspace *workspace = *state;
    assert_contains(emit(workspace, "diagonals.c", cpu_device(workspace->arena), false), "whet_at(whet_float");
    build_and_run(workspace, "-O1");
}

static void a_struct_may_hold_the_pointers_and_sizes(void **state)
{
    Workspace *workspace = *state;
    emit(workspace, "holders.c", cpu_device(workspace->arena), false);
    build_and_run(workspace, "-O2 -fopenmp");
}

static void inner_loops_may_end_when_the_data_say(void **state)
{
    Workspace *workspace = *state;
    assert_contains(emit(workspace, "exits.c", cpu_device(workspace->arena), false), "omp parallel");
    build_and_run(workspace, "-O2 -fopenmp");
}

static void a_loop_may_stand_in_a_return(void **state)
{
    Workspace *workspace = *state;
    assert_contains(emit(workspace, "returned_sum.c", cpu_device(workspace->arena), false), "omp parallel");
    build_and_run(workspace, "-O2 -fopenmp");
}

static void a_loop_that_the_data_end_never_idles_on_to_its_bound(void **state)
{
    Workspace *workspace = *state;
    emit(workspace, "far_bounds.c", cpu_device(workspace->arena), false);
    build_and_run(workspace, "-O0 -fopenmp");
}

static void a_search_may_end_at_what_an_alias_has_stored(void **state)
{
    Workspace *workspace = *state;
    emit(workspace, "sentinels.c", cpu_device(workspace->arena), false);
    build_and_run(workspace, "-O2 -fopenmp");
}

static void a_scatter_may_change_what_steers_a_read(void **state)
{
    Workspace *workspace = *state;
    emit(workspace, "steering_scatter.c", cpu_device(workspace->arena), false);
    build_and_run(workspace, "-O2 -fopenmp");
}

static void a_store_to_a_row_may_change_what_steers_a_read(void **state)
{
    Workspace *workspace = *state;
    emit(workspace, "steering_rows.c", cpu_device(workspace->arena), false);
    build_and_run(workspace, "-O2 -fopenmp");
}

static void a_scatter_may_change_a_divisor_of_its_subscript(void **state)
{
    Workspace *workspace = *state;
    emit(workspace, "steering_divisor.c", cpu_device(workspace->arena), false);
    build_and_run(workspace, "-O2 -fopenmp");
}

static void a_scatter_may_be_what_ends_its_search(void **state)
{
    Workspace *workspace = *state;
    emit(workspace, "steering_search.c", cpu_device(workspace->arena), false);
    build_and_run(workspace, "-O2 -fopenmp");
}

static void a_scatter_may_change_its_own_count(void **state)
{
    Workspace *workspace = *state;
    emit(workspace, "steering_count.c", cpu_device(workspace->arena), false);
    build_and_run(workspace, "-O2 -fopenmp");
}

static void a_store_may_change_a_count_in_an_array_of_unknown_range(void **state)
{
    Workspace *workspace = *state;
    emit(workspace, "steering_header.c", cpu_device(workspace->arena), false);
    build_and_run(workspace, "-O2 -fopenmp");
}

static void a_store_to_a_row_may_change_how_much_of_its_table_is_read(void **state)
{
    Workspace *workspace = *state;
    emit(workspace, "steering_table.c", cpu_device(workspace->arena), false);
    build_and_run(workspace, "-O2 -fopenmp");
}

static void a_range_that_wraps_around_memory_still_overlaps(void **state)
{
    Workspace *workspace = *state;
    emit(workspace, "far_ranges.c", cpu_device(workspace->arena), false);
    build_and_run(workspace, "-O2 -fopenmp");
}

static void a_size_that_is_yet_to_be_stored_may_be_any_number(void **state)
{
    Workspace *workspace = *state;
    emit(workspace, "stale_size.c", cpu_device(workspace->arena), false);
    build_and_run(workspace, "-O2 -fopenmp");
}

static void stores_that_no_read_steers_are_not_rehearsed(void **state)
{
    Workspace *workspace = *state;
    Device device = cpu_device(workspace->arena);
    assert_non_null(strstr(emit(workspace, "steering_rows.c", device, false), "long clear"));
    assert_null(strstr(emit(workspace, "clamped_rows.c", device, false), "long clear"));
    build_and_run(workspace, "-O2 -fopenmp");
}

static void a_store_may_change_what_steers_a_copy_to_a_device(void **state)
{
    Workspace *workspace = *state;
    emit(workspace, "steering_copies.c", test_device(workspace->arena), false);
    build_and_run(workspace, "-O2 -Wl,--no-as-needed -lOpenCL");
}

static void a_pointer_may_lead_to_a_global_counter(void **state)
{
    Workspace *workspace = *state;
    emit(workspace, "global_counters.c", cpu_device(workspace->arena), false);
    build_and_run(workspace, "-O2 -fopenmp");
}

static void unsigned_subscripts_may_wrap(void **state)
{
    Workspace *workspace = *state;
    emit(workspace, "wrapping.c", cpu_device(workspace->arena), false);
    build_and_run(workspace, "-O2 -fopenmp");
}

static void the_files_own_names_and_types_keep_their_meaning(void **state)
{
    Workspace *workspace = *state;
    emit(workspace, "own_names.c", cpu_device(workspace->arena), false);
    build_and_run(workspace, "-O2 -fopenmp");
}

static void a_function_may_call_itself(void **state)
{
    Workspace *workspace = *state;
    emit(workspace, "recursion.c", cpu_device(workspace->arena), false);
    build_and_run(workspace, "-std=c11 -O2 -fopenmp");
}

static void structs_and_pointers_to_functions_pass_in_and_out(void **state)
{
    Workspace *workspace = *state;
    emit(workspace, "by_value.c", cpu_device(workspace->arena), false);
    build_and_run(workspace, "-O2 -fopenmp");
    emit(workspace, "returned_row.c", cpu_device(workspace->arena), false);
    build_and_run(workspace, "-O2 -fopenmp");
}

static void exact_math_survives_flags_that_fuse_operations(void **state)
{
    Workspace *workspace = *state;
    assert_lacks(emit(workspace, "exact.c", cpu_device(workspace->arena), true), "_ZGV");
    build_and_run(workspace, "-O3 -march=native -fopenmp");
}

static void code_for_avx_512_is_guarded_and_builds_anywhere(void **state)
{
    Workspace *workspace = *state;
    Device device = {.kind = DEVICE_CPU, .vector_bytes = 64, .instructions = "avx2,fma,avx512f"};
    const char *text = emit(workspace, "freestanding.c", device, false);
    assert_contains(text, "whet_cpu_has(\"avx512f\") && ");
    assert_contains(text, "_ZGVeN16v_expf");
    assert_contains(text, "vmovntps");
    run_expecting(workspace, 0, "gcc -O2 -fopenmp -Wall -Wextra -Werror -c tuned.c");
    run_expecting(workspace, 0, "clang-19 -O2 -fopenmp -Wall -Wextra -Werror -c tuned.c");
    run_expecting(workspace, 0,
                  "clang-19 --target=aarch64-linux-gnu -ffreestanding -O2 -Wall -Wextra -Werror -c tuned.c");
}

static void callers_may_be_many_and_may_be_in_a_team(void **state)
{
    Workspace *workspace = *state;
    const char *text = emit(workspace, "callers.c", cpu_device(workspace->arena), false);
    assert_contains(text, "omp parallel sections");
    assert_contains(text, "omp parallel for");
    build_and_run(workspace, "-O2 -fopenmp");
}

static const char *printed_by(Workspace *workspace, const char *build)
{
    run_expecting(
        workspace, 0,
        arena_format(workspace->arena, "%s -Wall -Wextra -Werror -Wno-unknown-pragmas tuned.c -lm -o tuned", build));
    return run_expecting(workspace, 0, "env OMP_WAIT_POLICY=passive ./tuned").out;
}

static void deterministic_bits_depend_on_no_threads_offsets_or_flags(void **state)
{
    Workspace *workspace = *state;
    assert_contains(emit(workspace, "same_bits.c", cpu_device(workspace->arena), false), "_aligned");
    assert_contains(printed_by(workspace, "gcc -O2 -fopenmp"), "differs with threads");

    assert_contains(emit_as(workspace, "same_bits.c", cpu_device(workspace->arena), false, true), "omp parallel for");
    const char *digests = printed_by(workspace, "gcc -O2 -fopenmp");
    assert_lacks(digests, "differs");
    assert_string_equal(printed_by(workspace, "gcc -O0"), digests);
    assert_string_equal(printed_by(workspace, "gcc -O3 -march=native -fopenmp"), digests);
    digests = printed_by(workspace, "clang-19 -O2 -fopenmp");
    assert_lacks(digests, "differs");
    assert_string_equal(printed_by(workspace, "clang-19 -O1"), digests);
}

static void every_family_is_deterministic(void **state)
{
    Workspace *workspace = *state;
    const char *text = emit_as(workspace, "same_bits_in_families.c", cpu_device(workspace->arena), false, true);
    static const char *const SIGNS[] = {"i_bands", "j_bands", "sum_blocks", "u_panel", "over_k"};
    for (int k = 0; k < COUNT_OF(SIGNS); k++)
        assert_contains(text, SIGNS[k]);
    assert_string_equal(printed_by(workspace, "gcc -O1 -fopenmp"), "");
}

static void fused_products_build_in_every_width_and_anywhere(void **state)
{
    Workspace *workspace = *state;
    for (int bytes = 16; bytes <= 64; bytes *= 2) {
        Device device = {.kind = DEVICE_CPU, .vector_bytes = bytes, .instructions = "avx2,fma,avx512f"};
        const char *text = emit_as(workspace, "products.c", device, false, true);
        assert_contains(text, arena_format(workspace->arena, "= whet_fused_ps%d(", 8 * bytes));
        assert_contains(text, arena_format(workspace->arena, "= whet_fused_pd%d(", 8 * bytes));
        run_expecting(workspace, 0, "gcc -O1 -fopenmp -Wall -Wextra -Werror -c tuned.c");
    }
    run_expecting(workspace, 0, "clang-19 --target=aarch64-linux-gnu -ffreestanding -Wall -Wextra -Werror -c tuned.c");
    run_expecting(workspace, 0, "gcc -U__x86_64__ -ffreestanding -Wall -Wextra -Werror -c tuned.c");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(nan_infinity_and_denormals_keep_their_meaning),
        WORKSPACE_TEST(overlap_and_a_lack_of_memory_run_the_original),
        WORKSPACE_TEST(a_draft_is_dropped_if_any_subscript_reaches_a_result),
        WORKSPACE_TEST(a_wrong_guess_at_the_bins_changes_nothing),
        WORKSPACE_TEST(vectors_convert_between_all_widths),
        WORKSPACE_TEST(doubles_from_floats_may_fill_several_registers),
        WORKSPACE_TEST(lanes_that_a_condition_leaves_out_touch_no_memory),
        WORKSPACE_TEST(a_mask_may_reach_an_array_that_is_shorter_than_a_vector),
        WORKSPACE_TEST(vectors_round_as_the_library_does),
        WORKSPACE_TEST(extremes_of_integers_keep_their_signs),
        WORKSPACE_TEST(nothing_is_computed_early_from_what_an_alias_is_yet_to_write),
        WORKSPACE_TEST(rows_may_lie_anywhere_but_on_each_other),
        WORKSPACE_TEST(threads_may_only_read_rows_that_the_region_writes),
        WORKSPACE_TEST(each_lane_may_have_its_own_row_behind_two_tables),
        WORKSPACE_TEST(a_struct_may_hold_the_pointers_and_sizes),
        WORKSPACE_TEST(inner_loops_may_end_when_the_data_say),
        WORKSPACE_TEST(a_loop_may_stand_in_a_return),
        WORKSPACE_TEST(a_loop_that_the_data_end_never_idles_on_to_its_bound),
        WORKSPACE_TEST(a_search_may_end_at_what_an_alias_has_stored),
        WORKSPACE_TEST(a_scatter_may_change_what_steers_a_read),
        WORKSPACE_TEST(a_store_to_a_row_may_change_what_steers_a_read),
        WORKSPACE_TEST(a_scatter_may_change_a_divisor_of_its_subscript),
        WORKSPACE_TEST(a_scatter_may_be_what_ends_its_search),
        WORKSPACE_TEST(a_scatter_may_change_its_own_count),
        WORKSPACE_TEST(a_store_may_change_a_count_in_an_array_of_unknown_range),
        WORKSPACE_TEST(a_store_to_a_row_may_change_how_much_of_its_table_is_read),
        WORKSPACE_TEST(a_range_that_wraps_around_memory_still_overlaps),
        WORKSPACE_TEST(a_size_that_is_yet_to_be_stored_may_be_any_number),
        WORKSPACE_TEST(stores_that_no_read_steers_are_not_rehearsed),
        WORKSPACE_TEST(a_store_may_change_what_steers_a_copy_to_a_device),
        WORKSPACE_TEST(a_pointer_may_lead_to_a_global_counter),
        WORKSPACE_TEST(unsigned_subscripts_may_wrap),
        WORKSPACE_TEST(the_files_own_names_and_types_keep_their_meaning),
        WORKSPACE_TEST(a_function_may_call_itself),
        WORKSPACE_TEST(structs_and_pointers_to_functions_pass_in_and_out),
        WORKSPACE_TEST(exact_math_survives_flags_that_fuse_operations),
        WORKSPACE_TEST(code_for_avx_512_is_guarded_and_builds_anywhere),
        WORKSPACE_TEST(callers_may_be_many_and_may_be_in_a_team),
        WORKSPACE_TEST(deterministic_bits_depend_on_no_threads_offsets_or_flags),
        WORKSPACE_TEST(every_family_is_deterministic),
        WORKSPACE_TEST(fused_products_build_in_every_width_and_anywhere),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
