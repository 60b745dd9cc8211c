/* What the specializers do by default, and how answers and options steer them. */
#include "ast/text.h"
#include "autotune/specialize/generate.h"
#include "tests/support/device_run.h"
#include "tests/support/snippet.h"
#include "tests/support/specializing.h"

#include <string.h>

static const char THREE_LOOPS[] = "void f(int n, float *x) { for (int i = 0; i < n; i++) x[i] += 1;"
                                  " for (int i = 0; i < n; i++) x[i] *= 2; for (int i = 0; i < n; i++) x[i] -= 3; }";

static void a_long_stream_gets_threads_lanes_and_streaming_stores(void **state)
{
    Pass *pass = *state;
    const char *source = "void f(int n, const float *x, float *y) { for (int i = 0; i < n; i++) y[i] = 2 * x[i]; }";
    assert_text(
        steps_of(pass, request_for(pass, source, 10000000)),
        "run loop i on threads; run loop i in 2 vectors of 8 lanes; bypass the cache with the stores of loop i;");
    assert_text(steps_of(pass, request_for(pass, source, 1000)),
                "run loop i on threads; run loop i in 2 vectors of 8 lanes;");
}

static void sizes_in_members_and_globals_steer_the_defaults_too(void **state)
{
    Pass *pass = *state;
    const char *cases[][2] = {{"void f(V *v, const float *x, float *y) { for (int i = 0; i < v->n; i++)", "v->n"},
                              {"void f(V v, const float *x, float *y) { for (int i = 0; i < v.n; i++)", "v.n"},
                              {"int n; void f(const float *x, float *y) { for (int i = 0; i < n; i++)", "n"}};
    for (int k = 0; k < COUNT_OF(cases); k++) {
        const char *source =
            arena_format(pass->arena, "typedef struct { int m, n; } V; %s y[i] = 2 * x[i]; }", cases[k][0]);
        VariantRequest request = request_for(pass, source, 0);
        assert_null(strstr(steps_of(pass, request), "bypass the cache"));
        long *arguments = NEW_ARRAY(pass->arena, long, request.program->parameters.count);
        for (int i = 0; i < request.program->parameters.count; i++)
            arguments[i] = strcmp(request.program->parameters.items[i].name, cases[k][1]) == 0 ? 10000000 : 1;
        request.arguments = arguments;
        assert_text_has(steps_of(pass, request), "bypass the cache");
    }
}

static void a_transpose_goes_tile_by_tile(void **state)
{
    Pass *pass = *state;
    VariantRequest request =
        request_for(pass,
                    "void f(int n, const float *a, float *b) {"
                    " for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) b[i * n + j] = a[j * n + i] + 1; }",
                    4000);
    assert_text_has(steps_of(pass, request), "move loop j.tiles outside loop i; copy the tile of a that loop i reads "
                                             "into a buffer; run loop i.tiles on threads;");
}

static void sums_down_columns_run_along_rows(void **state)
{
    Pass *pass = *state;
    VariantRequest request =
        request_for(pass,
                    "void f(int n, const float *a, float *sums) { for (int c = 0; c < n; c++) {"
                    " float sum = 0; for (int r = 0; r < n; r++) sum += a[r * n + c]; sums[c] = sum; } }",
                    4000);
    assert_text_has(steps_of(pass, request), "distribute loop c around loop r; move loop r outside loop c;");
    assert_text_has(steps_of(pass, request), "accumulate partial results across loop r; run loop r on threads;");
}

static void rows_that_must_run_in_order_take_a_lane_each(void **state)
{
    Pass *pass = *state;
    VariantRequest request = request_for(pass,
                                         "void f(int n, float *x) { for (int i = 0; i < n; i++) {"
                                         " float v = x[i]; for (int k = 0; k < 50; k++) v = v * v - 1; x[i] = v; } }",
                                         4000);
    assert_text(steps_of(pass, request), "run loop i on threads; run loop i in 2 vectors of 8 lanes;");
}

static void a_search_through_a_table_is_split_along_each_long_row(void **state)
{
    Pass *pass = *state;
    const char *source =
        "int f(int n, const int *a) { int best = 0, at = 0; for (int i = 0; i < n; i++)"
        " for (int j = 0; j < n; j++) if (a[i * n + j] > best) { best = a[i * n + j]; at = i + j; } return at; }";
    assert_text_has(steps_of(pass, request_for(pass, source, 1000)), "find the extreme and then its place in loop j;");
    assert_text(steps_of(pass, request_for(pass, source, 20)), "");
}

static void a_search_keeps_no_array_of_its_keys(void **state)
{
    Pass *pass = *state;
    const char *source = "int f(int n, const int *a) { int best = 0, at = 0; for (int i = 0; i < n; i++) {"
                         " int key = a[i] * a[i] - 3 * a[i]; if (key > best) { best = key; at = i; } } return at; }";
    const char *steps = steps_of(pass, request_for(pass, source, 100000));
    assert_ptr_equal(strstr(steps, "find the extreme"), steps);
}

static const char *default_steps(Pass *pass, const char *source)
{
    return steps_of(pass, request_for(pass, source, 10000000));
}

static void histograms_get_threads_in_each_style(void **state)
{
    static const char *const CASES[][2] = {
        {"for (int i = 0; i < n; i++) bins[key[i]]++;", "2 sets of bins for each tile of 131072;"},
        {"int own[256] = {0}; for (int i = 0; i < n; i++) own[key[i]]++; bins[0] = own[7];", "loop i.tiles on threads"},
        {"for (int i = 0; i < n; i++) bins[(int)(x[i] * 9)]++;", "run loop i.tiles on threads; run loop i.keys in"},
        {"for (int i = 0; i < n; i++) for (int c = 0; c < 3; c++) bins[256 * c + key[3 * i + c]]++;",
         "run loop i on threads; run loop c 3 iterations at a time;"}};
    Pass *pass = *state;
    for (int k = 0; k < COUNT_OF(CASES); k++)
        assert_text_has(
            default_steps(pass,
                          arena_format(pass->arena,
                                       "void f(int n, const unsigned char *key, const float *x, int *bins) { %s }",
                                       CASES[k][0])),
            CASES[k][1]);
}

static void a_running_sum_is_scanned_in_blocks_and_lanes(void **state)
{
    const char *steps =
        default_steps(*state, "void f(int n, int *x) { for (int i = 1; i < n; i++) x[i] += x[i - 1]; }");
    assert_text_has(steps, "run loop i.totals on threads; run loop i.blocks on threads;");
    assert_text_has(steps, "scan loop i within vectors of 8 lanes;");
}

static void sparse_rows_are_padded_and_handed_out(void **state)
{
    const char *steps = default_steps(
        *state, "void f(int n, const int *start, const float *x, float *y) {"
                " for (int i = 0; i < n; i++) for (int j = start[i]; j < start[i + 1]; j++) y[i] += x[j]; }");
    assert_text_has(steps, "pad loop j to groups of 4; run loop i on threads, in 16 ranges for each;");
    assert_text_has(steps, "run loop j.last in 1 vector of 4 lanes;");
}

static void many_rows_that_gather_are_drafted(void **state)
{
    Pass *pass = *state;
    const char *ragged = "void f(int n, const int *start, const int *k, const float *x, float *y) {"
                         " for (int i = 0; i < n; i++) { float s = 0; int end = start[i + 1];"
                         " for (int j = start[i]; j < end; j++) s += x[k[j]]; y[i] = s; } }",
               *even = "void f(int n, const int *k, const float *x, float *y) { for (int i = 0; i < n; i++) {"
                       " float s = 0; for (int j = 0; j < 40; j++) s += x[k[40 * i + j]]; y[i] = s; } }";
    assert_text_has(steps_of(pass, request_for(pass, ragged, 500000)),
                    "fetch what comes next during loop j; draft the results of loop i");
    assert_text_has(steps_of(pass, request_for(pass, even, 500000)), "draft the results of loop i");
    assert_null(strstr(steps_of(pass, request_for(pass, ragged, 1000)), "draft"));
    const char *in_memory = "void f(int n, const int *start, const int *k, const float *x, float *y) {"
                            " for (int i = 0; i < n; i++) { y[i] = 0;"
                            " for (int j = start[i]; j < start[i + 1]; j++) y[i] += x[k[j]]; } }";
    assert_text_has(steps_of(pass, request_for(pass, in_memory, 500000)), "draft the results of loop i");
}

static void independent_recurrences_are_tasks(void **state)
{
    Pass *pass = *state;
    VariantRequest request = request_for(pass,
                                         "void f(int n, int *x, int *y) {"
                                         " for (int i = 1; i < n; i++) x[i] ^= x[i - 1] / 2;"
                                         " for (int i = 1; i < n; i++) y[i] ^= y[i - 1] / 2; }",
                                         1000000);
    assert_text(steps_of(pass, request), "run loop i at the same time as loop i:2;");
}

static void each_site_is_a_choice_of_its_own(void **state)
{
    Pass *pass = *state;
    VariantRequest request = request_for(pass, THREE_LOOPS, 100);
    assert_text_has(steps_of(pass, request), "merge loop i with loop i:2; merge loop i with loop i:3;");
    PUSH(pass->arena, request.answers, (Answer){"i:2.fuse", 0});
    assert_text_has(steps_of(pass, request), "merge loop i:2 with loop i:3;");
    assert_null(strstr(steps_of(pass, request), "merge loop i with"));
}

static void the_same_answers_give_the_same_text(void **state)
{
    Pass *pass = *state;
    VariantRequest request = request_for(pass, THREE_LOOPS, 1000000);
    Variant first = generate_variant(pass->arena, &request);
    request = request_for(pass, THREE_LOOPS, 1000000);
    FOR_EACH (choice, first.choices)
        PUSH(pass->arena, request.answers, (Answer){choice->name, choice->answer});
    assert_string_equal(generate_variant(pass->arena, &request).text, first.text);
}

static void passes_and_specializers_can_be_left_out(void **state)
{
    Pass *pass = *state;
    VariantRequest request = request_for(pass, THREE_LOOPS, 100);
    PUSH(pass->arena, request.only, "merging");
    assert_text(steps_of(pass, request), "merge loop i with loop i:2; merge loop i with loop i:3;");
    PUSH(pass->arena, request.without, "fusion");
    assert_text(steps_of(pass, request), "");
    PUSH(pass->arena, request.without, "outlining");
    assert_int_equal(generate_variant(pass->arena, &request).outlined, 0);
}

static void a_float_that_decides_an_integer_keeps_its_bits(void **state)
{
    Pass *pass = *state;
    VariantRequest request =
        request_for(pass,
                    "int f(int n, const float *x, const float *y) { int inside = 0;"
                    " for (int i = 0; i < n; i++) inside += x[i] * x[i] + y[i] * y[i] < 1; return inside; }",
                    1000000);
    Variant variant = generate_variant(pass->arena, &request);
    assert_text_has(variant.text, "fp-contract=off");
    assert_text_has(variant.notes.items[0].message, "floats decide an integer");
    assert_text_has(steps_of(pass, request), "run loop i in 4 vectors of 8 lanes;");
}

static void a_loop_left_in_order_is_explained(void **state)
{
    Pass *pass = *state;
    VariantRequest request =
        request_for(pass, "void f(int n, int *x) {\n for (int i = 1; i < n; i++)\n x[i] += x[i - 1] / 2; }", 1000);
    Variant variant = generate_variant(pass->arena, &request);
    assert_int_equal(variant.loops.items[0].obstacle.location.line, 3);
    assert_text_has(variant.loops.items[0].obstacle.message,
                    "`x[i]` is written here and read as `x[i - 1]` in another iteration");
}

static void a_region_that_a_device_cannot_take_stays_on_the_host(void **state)
{
    Pass *pass = *state;
    VariantRequest request = request_for(
        pass,
        "void g(void); void f(int n, float *x) {"
        " for (int i = 0; i < n; i++) x[i] = __builtin_expf(x[i]); g(); for (int i = 0; i < n; i++) x[i] *= 3; }",
        1000);
    Device device = test_device(pass->arena);
    request.device = &device;
    request.exact = request.forced = true;
    Variant variant = generate_variant(pass->arena, &request);
    assert_non_null(variant.text);
    assert_int_equal(variant.outlined, 1);
    assert_text_has(variant.loops.items[0].obstacle.message, "exp");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PASS_TEST(a_long_stream_gets_threads_lanes_and_streaming_stores),
        PASS_TEST(sizes_in_members_and_globals_steer_the_defaults_too),
        PASS_TEST(a_transpose_goes_tile_by_tile),
        PASS_TEST(sums_down_columns_run_along_rows),
        PASS_TEST(rows_that_must_run_in_order_take_a_lane_each),
        PASS_TEST(a_search_through_a_table_is_split_along_each_long_row),
        PASS_TEST(a_search_keeps_no_array_of_its_keys),
        PASS_TEST(histograms_get_threads_in_each_style),
        PASS_TEST(a_running_sum_is_scanned_in_blocks_and_lanes),
        PASS_TEST(sparse_rows_are_padded_and_handed_out),
        PASS_TEST(many_rows_that_gather_are_drafted),
        PASS_TEST(independent_recurrences_are_tasks),
        PASS_TEST(each_site_is_a_choice_of_its_own),
        PASS_TEST(the_same_answers_give_the_same_text),
        PASS_TEST(passes_and_specializers_can_be_left_out),
        PASS_TEST(a_float_that_decides_an_integer_keeps_its_bits),
        PASS_TEST(a_loop_left_in_order_is_explained),
        PASS_TEST(a_region_that_a_device_cannot_take_stays_on_the_host),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
