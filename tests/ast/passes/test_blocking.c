/* Blocks and panels for contractions, and the passes that bring loops into that shape. */
#include "ast/passes/transform.h"
#include "ast/print.h"
#include "ast/verify.h"
#include "tests/support/rewriting.h"

#define ROWS "for (long i = 0; i < n; i++) "
#define COLUMNS "for (long j = 0; j < m; j++) "
#define DEPTH "for (long k = 0; k < p; k++) "
#define LATER "for (long k = i + 1; k < n; k++) "
#define TERM "s += a[i][k] * b[k][j];"
#define SUM(loop) "{ float s = 0; " loop " c[i][j] = s; }"
#define PRODUCT ROWS COLUMNS SUM(DEPTH TERM)

/* As they print after blocking. */
#define GROUP "for (long i = i_group; i < min(i_group + 2, min(i_block + 6, n)); i++) {"
#define REAL "for (long j = j_panel; j < min(j_panel + 8, m); j++) {"
#define PADDED_END "j_panel + 4 * ((min(j_panel + 8, m) - j_panel + 3) / 4)"
#define PADDED "for (long j = j_panel; j < " PADDED_END "; j++) {"
#define IF_RAGGED "if (min(j_panel + 8, m) < " PADDED_END ") {"
#define TILE "s_tile[i - i_group][j - j_panel]"

static const BlockShape WHOLE = {.rows = 2, .groups = 3, .lanes = 4, .vectors = 2};
static const BlockShape PIECES = {.rows = 2, .groups = 3, .lanes = 4, .vectors = 2, .depth = 16};

static const Region *nest(Pass *pass, const char *loops)
{
    return region_of(pass, arena_format(pass->arena,
                                        "float f(long n, long m, long p, long q, float t, const float a[][q],"
                                        " const float b[][q], float c[][q], float d[][q][q]) { %s return t; }",
                                        loops));
}

static const Region *block_in(Pass *pass, const Region *region, BlockShape shape)
{
    const Symbol *blocks = NULL;
    return block_contraction(pass, region, loop_named(pass, region, "i"), loop_named(pass, region, "j"), shape,
                             &blocks);
}

static const Region *block(Pass *pass, const char *loops, BlockShape shape)
{
    return block_in(pass, nest(pass, loops), shape);
}

static const Region *apply(Pass *pass, SymbolPass transform, const char *label, const char *loops)
{
    const Region *region = nest(pass, loops);
    return transform(pass, region, loop_named(pass, region, label));
}

static const char *text_of(Pass *pass, const Region *region)
{
    const char *fault = region ? verify_region(pass->arena, region) : pass->refusal.message;
    if (fault || !region)
        fail_msg("%s", fault);
    return region ? stmt_text(pass->arena, region->body) : "";
}

static void a_product_goes_through_panels_and_tiles(void **state)
{
    Pass *pass = *state;
    assert_region(
        pass, block(pass, PRODUCT, WHOLE),
        "for (long i_block = 0; i_block < n; i_block += 6) {"
        "for (long j_panel = 0; j_panel < m; j_panel += 8) { float s_tile[2][8]; float b_panel[max(p, "
        "0)][8];" IF_RAGGED DEPTH "{" PADDED "b_panel[k][j - j_panel] = 0.0f; } } }" DEPTH "{" REAL
        "b_panel[k][j - j_panel] = b[k][j]; } }"
        "for (long i_group = i_block; i_group < min(i_block + 6, n); i_group += 2) {" IF_RAGGED GROUP PADDED TILE
        "= 0.0f; } } }" GROUP REAL TILE "= 0.0f; } }" GROUP PADDED "float s = " TILE ";" DEPTH
        "{ s = s + a[i][k] * b_panel[k][j - j_panel]; }" TILE "= s; } }" GROUP REAL "c[i][j] = " TILE "; } } } } }");
}

static void the_first_piece_starts_and_the_last_finishes_even_an_empty_sum(void **state)
{
    Pass *pass = *state;
    const char *text = text_of(pass, block(pass, PRODUCT, PIECES));
    assert_text_has(text, "float s_tile[6][8];"
                          "for (long k_piece = 0; k_piece < max(p, 1); k_piece += 16) { float b_panel[16][8];");
    assert_text_has(text, "if (k_piece == 0) {" IF_RAGGED);
    assert_text_has(text, "if (k_piece + 16 >= p) {" GROUP REAL "c[i][j] = s_tile[i - i_block][j - j_panel];");
}

static void a_panel_has_a_dimension_for_each_loop_and_holds_what_all_rows_compute(void **state)
{
    Pass *pass = *state;
    const char *text =
        text_of(pass, block(pass,
                            ROWS "for (long y = 0; y < q; y++)" COLUMNS "{ float s = 0;" DEPTH
                                 "for (long l = 0; l < 3; l++) s += a[i][l] * (t * b[k][j]); d[i][y][j] = s; }",
                            WHOLE));
    assert_text_has(text, "for (long y = 0; y < q; y++) { for (long i_block = 0;");
    assert_text_has(text, "float b_panel[max(p, 0)][3][8];");
    assert_text_has(text, "b_panel[k][l][j - j_panel] = t * b[k][j];");
}

static void a_packed_value_keeps_its_own_conditions_and_divisions(void **state)
{
    Pass *pass = *state;
    assert_text_has(text_of(pass, block(pass, ROWS COLUMNS SUM(DEPTH "s += a[i][k] * (j < k ? b[k][j] : 0);"), WHOLE)),
                    REAL "b_panel[k][j - j_panel] = j < k ? b[k][j] : 0.0f;");
    assert_text_has(text_of(pass, block(pass, ROWS COLUMNS SUM(DEPTH "s += a[i][k] * (q / (long)b[k][j]);"), WHOLE)),
                    REAL "b_panel[k][j - j_panel] = (float)(q / (long)b[k][j]);");
    assert_refused(pass, block(pass, ROWS COLUMNS SUM(DEPTH "s += i < k ? (j < k ? b[k][j] : 0) : 1;"), WHOLE),
                   "`b[k][j]` is read only under a condition");
    assert_refused(pass, block(pass, ROWS COLUMNS SUM(DEPTH "if (b[k][j] > 0) s += q / (long)b[k][j];"), WHOLE),
                   "idle lanes might divide integers by zero");
}

static void a_guard_is_worked_out_while_packing(void **state)
{
    Pass *pass = *state;
    const char *text = text_of(pass, block(pass, ROWS COLUMNS SUM(DEPTH "if (j < k)" TERM), WHOLE));
    assert_text_has(text, "b_panel[k][j - j_panel] = j < k ? b[k][j] : 0.0f;");
    assert_text_has(text, "passes[k][j - j_panel] = j < min(j_panel + 8, m) && j < k ? 1 : 0;");
    assert_text_has(text,
                    "if (passing[k] != 0) { float a_value = a[i][k]; float b_panel_value = b_panel[k][j - j_panel];"
                    "if (passes[k][j - j_panel] != 0) { s = s + a_value * b_panel_value; } }");
    const char *reason = "is read only under a condition";
    assert_refused(pass, block(pass, ROWS COLUMNS SUM(DEPTH "if (i < k)" TERM), WHOLE), reason);
    assert_refused(pass, block(pass, ROWS COLUMNS SUM(DEPTH "if (j < k)" TERM "else s += 1;"), WHOLE), reason);
    assert_refused(pass, block(pass, ROWS "for (long j = 0; j < i; j++)" SUM(DEPTH "if (j < k)" TERM), WHOLE), reason);
}

static void a_triangle_skips_the_rows_that_have_no_column_in_a_panel(void **state)
{
    Pass *pass = *state;
    const char *text = text_of(pass, block(pass, ROWS "for (long j = 0; j <= i; j++)" SUM(DEPTH TERM), WHOLE));
    assert_text_has(text, "for (long i_group = max(max(i_block, 0), j_panel);");
    assert_text_has(text, "j < min(j_panel + 8, min(i_block + 6, n)); j++) { b_panel[k][j - j_panel] = b[k][j];");
    assert_text_has(text, "j < min(j_panel + 8, i + 1); j++) { c[i][j] = ");
}

static void each_row_takes_alone_the_steps_that_its_group_lacks(void **state)
{
    Pass *pass = *state;
    const char *text = text_of(pass, block(pass, ROWS COLUMNS SUM("for (long k = i; k < p; k++)" TERM), WHOLE));
    assert_text_has(text, "for (long k = i_block; k < p; k++) {" REAL "b_panel[k - i_block][j - j_panel] = b[k][j];");
    assert_text_has(text, GROUP "for (long k = max(i_block, i);"
                                "k < min(max(i_block, min(i_group + 2, min(i_block + 6, n)) - 1), p); k++) {" PADDED);
    assert_text_has(text, "float s = " TILE "; for (long k = max(i_block, min(i_group + 2, min(i_block + 6, n)) - 1);");

    text = text_of(pass, block(pass, ROWS COLUMNS SUM("for (long k = 0; k < i; k++)" TERM), WHOLE));
    assert_text_has(text, "float s = " TILE "; for (long k = 0; k < min(min(i_block + 6, n) - 1, i_group); k++)");
    assert_text_has(text, GROUP "for (long k = max(0, min(min(i_block + 6, n) - 1, i_group));"
                                "k < min(i, min(i_block + 6, n) - 1); k++) {" PADDED);
}

static void a_row_may_overwrite_what_earlier_rows_have_packed(void **state)
{
    Pass *pass = *state;
    assert_text_has(text_of(pass, block(pass, ROWS COLUMNS SUM(LATER "s += a[i][k] * c[k][j];"), WHOLE)),
                    "c_panel[k - i_block - 1][j - j_panel] = c[k][j];");
    assert_refused(pass, block(pass, ROWS COLUMNS SUM("for (long k = 0; k < i; k++) s += a[i][k] * c[k][j];"), WHOLE),
                   "a later row depends on `c[i][j]`");
    assert_refused(pass, block(pass, ROWS COLUMNS SUM(LATER "s += a[i][k] * c[k][m - 1 - j];"), WHOLE),
                   "is written here and read as");
    assert_refused(pass, block(pass, ROWS COLUMNS SUM(LATER "s += c[k][0] * b[k][j];"), WHOLE),
                   "`c[k][0]` is in an array that they write");
    assert_refused(pass,
                   block(pass, ROWS COLUMNS "{ float s = 0; c[i][j] = 1;" LATER "s += c[k][j]; c[i][j] += s; }", WHOLE),
                   "`c[k][j]` is in an array that they write");
    assert_refused(pass,
                   block(pass,
                         ROWS "for (long y = 0; y < 1 + p; y++)" COLUMNS "{ float s = 0;" LATER
                              "s += d[k][y][j]; d[i][y][j] = s; }",
                         WHOLE),
                   "is in an array that they write");
}

static void other_shapes_are_refused(void **state)
{
    Pass *pass = *state;
    static const char *const CASES[][2] = {
        {ROWS "{ c[i][0] = 1;" COLUMNS SUM(DEPTH TERM) "}", "not two loops of one perfect nest"},
        {ROWS COLUMNS SUM(DEPTH TERM "for (long l = 0; l < p; l++) s += a[i][l];"), "exactly one loop"},
        {ROWS COLUMNS "{ float w[40];" DEPTH "w[k] = b[k][j]; c[i][j] = w[m]; }", "its own array `w`"},
        {ROWS "for (long j = 0; j < m; j += 2)" SUM(DEPTH TERM), "loop `j` has a step above 1"},
        {ROWS COLUMNS SUM("for (long k = 0; k < p; k += 2)" TERM), "loop `k` has a step above 1"},
        {ROWS "for (long j = 0; j < 2 * i; j++)" SUM(DEPTH TERM), "the bounds of loop `j`"},
        {ROWS "for (long j = i; j < m - i; j++)" SUM(DEPTH TERM), "the bounds of loop `j`"},
        {ROWS COLUMNS SUM("for (long k = 0; k < j; k++)" TERM), "the bounds of loop `k`"},
        {ROWS COLUMNS SUM("for (long k = 0; k < 99 / p; k++)" TERM), "the bounds of loop `k`"},
        {ROWS COLUMNS SUM("for (long k = i; k < i + p; k++)" TERM), "the bounds of loop `k`"},
        {ROWS "for (long j = 0; j < i; j++)" SUM("for (long k = 0; k < i; k++)" TERM), "the bounds of loop `k`"},
        {ROWS COLUMNS SUM(DEPTH "for (long l = 0; l < i; l++)" TERM), "the bounds of loop `l`"},
        {ROWS COLUMNS SUM(DEPTH DEPTH DEPTH DEPTH DEPTH DEPTH DEPTH DEPTH "s += 1;"), "more than 7 loops"},
        {ROWS COLUMNS "{ c[i][j] = 0;" DEPTH "c[i][j] += a[i][k]; }", "`c[i][j]` is in an array that they write"},
        {ROWS COLUMNS SUM(DEPTH "s += a[i][j];"), "`a[i][j]` moves with both"},
        {ROWS COLUMNS SUM(DEPTH "s += a[0][(long)s];"), "has a subscript that they compute"},
        {ROWS COLUMNS SUM(DEPTH "if (a[i][k] > 0)" TERM), "`b[k][j]` is read only under a condition"},
        {ROWS COLUMNS SUM(DEPTH "s += k / (m - j);"), "idle lanes might divide integers by zero"},
        {ROWS COLUMNS "{ float s = 0;" DEPTH TERM "c[0][j] = s; }", "in another iteration"},
        {ROWS COLUMNS "{" DEPTH "t += a[i][k] * b[k][j]; c[i][j] = t; }", "`t` is set here"}};
    for (int k = 0; k < COUNT_OF(CASES); k++)
        assert_refused(pass, block(pass, CASES[k][0], WHOLE), CASES[k][1]);
    assert_refused(pass, block(pass, PRODUCT, (BlockShape){2, 3, 4, 0, 0, 0, 0}), "each side of a block is from 1");
}

static void nothing_in_or_around_it_may_run_in_lockstep(void **state)
{
    Pass *pass = *state;
    const Region *region =
        nest(pass, "for (long e = 0; e < q; e++)" ROWS COLUMNS "{ float s = 0;" DEPTH TERM "d[e][i][j] = s; }");
    const Symbol *batch = loop_named(pass, region, "e");
    assert_refused(pass, block_in(pass, use_lanes(pass, region, batch, 1, 2), WHOLE),
                   "a loop around it runs in lockstep");
    assert_refused(pass, block_in(pass, use_lanes(pass, region, loop_named(pass, region, "j"), 4, 1), WHOLE),
                   "already scheduled");
    assert_non_null(block_in(pass, spread_loop(pass, region, batch, SPREAD_THREADS, 1, 0), WHOLE));
}

static void a_panel_cannot_grow_without_limit(void **state)
{
    Pass *pass = *state;
    ExprList assumptions = block(pass, PRODUCT, WHOLE)->assumptions;
    assert_text(expr_text(pass->arena, assumptions.items[assumptions.count - 1]), "8 * max(p, 0) <= 67108864");
    assert_int_equal(block(pass, PRODUCT, PIECES)->assumptions.count, assumptions.count - 1);
    assert_refused(pass, block(pass, ROWS COLUMNS SUM("for (long k = 0; k < 10000000; k++)" TERM), WHOLE),
                   "`b_panel` would take more than 256 MB");
}

static void an_accumulator_is_touched_only_if_the_loop_runs(void **state)
{
    Pass *pass = *state;
    assert_region(pass, apply(pass, promote_accumulators, "k", ROWS DEPTH "c[i][0] += a[i][k];"),
                  ROWS "{ float c_element = 0 < p ? c[i][0] : 0.0f;" DEPTH "{ c_element = c_element + a[i][k]; }"
                       "if (0 < p) { c[i][0] = c_element; } }");
    assert_region(pass, apply(pass, promote_accumulators, "k", ROWS "{ c[i][0] *= t;" DEPTH "c[i][0] += a[i][k]; }"),
                  ROWS "{ float c_element = c[i][0] * t;" DEPTH "{ c_element = c_element + a[i][k]; }"
                       "c[i][0] = c_element; }");
}

static void an_extreme_is_stored_only_if_it_moved(void **state)
{
    Pass *pass = *state;
    assert_region(pass, apply(pass, promote_accumulators, "k", ROWS DEPTH "if (c[i][0] > a[i][k]) c[i][0] = a[i][k];"),
                  ROWS "{ float c_element = 0 < p ? c[i][0] : 0.0f;" DEPTH "{ c_element = min(a[i][k], c_element); }"
                       "if (0 < p && c_element < c[i][0]) { c[i][0] = c_element; } }");
    assert_refused(pass,
                   apply(pass, promote_accumulators, "k", ROWS DEPTH "if (a[i][k] <= c[i][0]) c[i][0] = a[i][k];"),
                   "no fixed element that it is sure to set");
}

static void an_empty_inner_loop_does_not_hide_the_accumulator_from_the_rest(void **state)
{
    Pass *pass = *state;
    assert_text_has(
        text_of(pass, apply(pass, promote_accumulators, "k", ROWS DEPTH "{" COLUMNS "c[i][0] += 1; c[i][0] *= 2; }")),
        "float c_element = 0 < p ? c[i][0] : 0.0f;");
    assert_refused(pass, apply(pass, promote_accumulators, "k", ROWS DEPTH "{" COLUMNS "c[i][0] += 1; t += c[i][0]; }"),
                   "no fixed element that it is sure to set");
    assert_refused(pass,
                   apply(pass, promote_accumulators, "k",
                         ROWS DEPTH "{" COLUMNS "c[i][0] += 1; for (long l = 0; l < q; l++) c[i][0] *= 2; }"),
                   "no fixed element that it is sure to set");
    assert_text_has(
        text_of(pass, apply(pass, promote_accumulators, "k",
                            ROWS DEPTH "{" COLUMNS "c[i][0] += 1; for (long l = 0; l < m; l++) c[i][0] *= 2; }")),
        "float c_element = 0 < p && 0 < m ? c[i][0] : 0.0f;");
}

static void an_accumulator_must_be_fixed_certain_and_reached_no_other_way(void **state)
{
    Pass *pass = *state;
    assert_text_has(text_of(pass, apply(pass, promote_accumulators, "k", ROWS LATER "c[i][0] += c[k][0];")),
                    "c_element = c_element + c[k][0];");
    static const char *const CASES[] = {
        DEPTH "c[i][0] += c[k][0];", DEPTH "c[i][k] += 1;", DEPTH "if (a[i][k] > 0) c[i][0] += 1;",
        DEPTH "{ c[i][0] += 1; c[i + 1][0] += 1; }", DEPTH "for (long l = 0; l < k; l++) c[i][0] += 1;"};
    for (int k = 0; k < COUNT_OF(CASES); k++)
        assert_refused(pass, apply(pass, promote_accumulators, "k", arena_format(pass->arena, ROWS "%s", CASES[k])),
                       "no fixed element that it is sure to set");
}

static void a_hoisted_value_sinks_unless_it_would_change(void **state)
{
    Pass *pass = *state;
    assert_region(pass,
                  apply(pass, sink_definitions, "k",
                        DEPTH "{ float x = t * a[0][k], y = x + 1;" COLUMNS "c[0][j] += y * b[k][j]; }"),
                  DEPTH "{" COLUMNS "{ c[j] = c[j] + (t * a[k] + 1.0f) * b[k][j]; } }");
    static const char *const CASES[] = {"float x = c[0][k];" COLUMNS "c[0][j] += x;",
                                        "float x = t;" COLUMNS "c[0][j] = x += 1;",
                                        "long x = a[0][k]; for (long j = 0; j < x; j++) c[0][j] += 1;",
                                        COLUMNS "c[0][j] += 1; float x = a[0][k]; c[k][0] = x;"};
    for (int k = 0; k < COUNT_OF(CASES); k++)
        assert_refused(pass, apply(pass, sink_definitions, "k", arena_format(pass->arena, DEPTH "{ %s }", CASES[k])),
                       "no variable that its inner loops could compute");
}

static void factors_that_rows_share_are_multiplied_first(void **state)
{
    Pass *pass = *state;
    const char *loops = ROWS COLUMNS SUM(DEPTH "s += t * a[i][k] * b[k][j] - b[k][j] * a[i][k] * 2;");
    assert_text_has(text_of(pass, apply(pass, share_factors, "i", loops)),
                    "s = s + a[i][k] * (t * b[k][j]) - a[i][k] * (b[k][j] * 2.0f);");
    assert_refused(pass, apply(pass, share_factors, "i", PRODUCT), "there are none");
    assert_refused(pass, apply(pass, share_factors, "i", ROWS COLUMNS SUM(DEPTH "s += t * a[i][k] * b[k][j] - t;")),
                   "there are none");
    pass->exact = true;
    assert_refused(pass, apply(pass, share_factors, "i", loops), "must keep their bits");
}

static const BlockShape STRIPS = {.rows = 2, .groups = 3, .lanes = 4, .vectors = 2, .strips = 3, .bunch = 2};

#define FULL_TILE                                                                                                      \
    "for (long i = i_group; i < i_group + 2; i++) { for (long j = j_panel + 8 * j_strip; j < j_panel + 8 * j_strip + " \
    "8; j++) {"

static void a_full_tile_of_a_strip_needs_no_buffer(void **state)
{
    Pass *pass = *state;
    const char *text = text_of(pass, block(pass, PRODUCT, STRIPS));
    assert_text_has(text,
                    "j_panel += 24) { float s_tile[2][8]; float b_panel[(min(max(m, 0), 24) + 7) / 8][max(p, 0)][8];");
    assert_text_has(text,
                    FULL_TILE "float s = 0.0f;" DEPTH
                              "{ s = s + a[i][k] * b_panel[j_strip][k][j - j_panel - 8 * j_strip]; } c[i][j] = s; } }");
}

static void a_panel_has_room_only_for_the_strips_that_a_call_can_use(void **state)
{
    Pass *pass = *state;
    assert_text_has(text_of(pass, block(pass, ROWS "for (long j = 0; j < 9; j++)" SUM(DEPTH TERM), STRIPS)),
                    "float b_panel[2][max(p, 0)][8];");
    const char *band = "for (long i = 0; i < 14; i++) for (long j = i; j < i + 4; j++)" SUM(DEPTH TERM);
    assert_text_has(text_of(pass, block(pass, band, STRIPS)), "float b_panel[3][max(p, 0)][8];");
    assert_text_has(text_of(pass, block(pass, ROWS COLUMNS SUM("for (long k = 0; k < 5; k++)" TERM), STRIPS)),
                    "float b_panel[3][5][8];");
}

static void scattered_results_leave_a_full_tile_through_its_buffer(void **state)
{
    Pass *pass = *state;
    assert_text_has(text_of(pass, block(pass, ROWS COLUMNS "{ float s = 0;" DEPTH TERM "c[j][i] = s; }", STRIPS)),
                    FULL_TILE "c[j][i] = s_tile[");
    assert_text_has(
        text_of(pass, block(pass, ROWS COLUMNS "{ float s = 0;" DEPTH TERM "if (s > 0) c[i][j] = s; }", STRIPS)),
        FULL_TILE "if (s_tile[");
}

static void rows_are_packed_if_they_lie_side_by_side(void **state)
{
    Pass *pass = *state;
    const char *text = text_of(pass, block(pass, ROWS COLUMNS SUM(DEPTH "s += a[k][i] * b[k][j];"), STRIPS));
    assert_text_has(text, "float a_bunch[max(p, 0)][4];");
    assert_text_has(text, "a_bunch[k][i - i_bunch] = a[k][i];");
    assert_text_has(text, "s = s + a_bunch[k][i - i_bunch] * b_panel[");
}

static void strips_take_one_of_the_dimensions_of_a_panel(void **state)
{
    Pass *pass = *state;
    const char *loops = ROWS COLUMNS SUM(DEPTH DEPTH DEPTH DEPTH DEPTH DEPTH DEPTH TERM);
    assert_non_null(block(pass, loops, WHOLE));
    assert_refused(pass, block(pass, loops, STRIPS), "more than 6 inner loops");
    assert_refused(pass, block(pass, PRODUCT, (BlockShape){2, 3, 4, 2, 0, -1, 0}), "each side of a block is from 1");
    assert_refused(pass, block(pass, PRODUCT, (BlockShape){2, 3, 4, 2, 0, 1, -1}), "each side of a block is from 1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PASS_TEST(a_product_goes_through_panels_and_tiles),
        PASS_TEST(the_first_piece_starts_and_the_last_finishes_even_an_empty_sum),
        PASS_TEST(a_panel_has_a_dimension_for_each_loop_and_holds_what_all_rows_compute),
        PASS_TEST(a_packed_value_keeps_its_own_conditions_and_divisions),
        PASS_TEST(a_guard_is_worked_out_while_packing),
        PASS_TEST(a_triangle_skips_the_rows_that_have_no_column_in_a_panel),
        PASS_TEST(each_row_takes_alone_the_steps_that_its_group_lacks),
        PASS_TEST(a_row_may_overwrite_what_earlier_rows_have_packed),
        PASS_TEST(other_shapes_are_refused),
        PASS_TEST(nothing_in_or_around_it_may_run_in_lockstep),
        PASS_TEST(a_panel_cannot_grow_without_limit),
        PASS_TEST(an_accumulator_is_touched_only_if_the_loop_runs),
        PASS_TEST(an_extreme_is_stored_only_if_it_moved),
        PASS_TEST(an_empty_inner_loop_does_not_hide_the_accumulator_from_the_rest),
        PASS_TEST(an_accumulator_must_be_fixed_certain_and_reached_no_other_way),
        PASS_TEST(a_hoisted_value_sinks_unless_it_would_change),
        PASS_TEST(factors_that_rows_share_are_multiplied_first),
        PASS_TEST(a_full_tile_of_a_strip_needs_no_buffer),
        PASS_TEST(a_panel_has_room_only_for_the_strips_that_a_call_can_use),
        PASS_TEST(scattered_results_leave_a_full_tile_through_its_buffer),
        PASS_TEST(rows_are_packed_if_they_lie_side_by_side),
        PASS_TEST(strips_take_one_of_the_dimensions_of_a_panel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
