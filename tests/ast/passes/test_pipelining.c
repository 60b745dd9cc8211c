/* Pipelines that are computed per tile. */
#include "ast/passes/transform.h"
#include "ast/print.h"
#include "ast/verify.h"
#include "tests/support/rewriting.h"

#define FIRST "for (long p = 0; p < n + 2; p++) for (long x = 0; x < 16; x++) "
#define LAST "for (long q = 0; q < n; q++) for (long x = 0; x < 16; x++) "

static const Region *per_tile(Pass *pass, const char *nests)
{
    const Region *region =
        region_of(pass, arena_format(pass->arena,
                                     "#include <stdlib.h>\nvoid f(long n, float in[][16], float out[][16]) {"
                                     " float (*t)[16] = malloc((n + 2) * sizeof *t); %s free(t); }",
                                     nests));
    return compute_per_tile(pass, region, loop_named(pass, region, "p"), loop_named(pass, region, "q"), 4, 1,
                            symbol_iterator(pass->arena, "band"));
}

static void a_band_keeps_only_the_rows_that_a_tile_needs(void **state)
{
    Pass *pass = *state;
    const Region *region = per_tile(pass, FIRST "t[p][x] = in[p][x];" LAST "out[q][x] = t[q][x] + t[q + 2][x];");
    assert_non_null(region);
    assert_null(verify_region(pass->arena, region));
    const char *text = stmt_text(pass->arena, region->body);
    assert_text_has(text, "long p_from = q_tiles == q_corner ? q_tiles : q_tiles + 2;");
    assert_text_has(text, "t[6 * band + (p - q_corner) % 6][x] = in[p][x];");
    assert_text(expr_text(pass->arena, array_named(region, "t")->dimensions[0]), "6 * q_bands");
}

static void other_nests_are_refused(void **state)
{
    Pass *pass = *state;
    static const char *const CASES[][2] = {
        {FIRST "t[p][x] = in[p][x];" LAST "out[q][x] = t[n - q][x];", "is read at no fixed distance"},
        {FIRST "t[n + 1 - p][x] = in[p][x];" LAST "out[q][x] = t[q][x];", "is not filled one row an iteration"},
        {FIRST "t[p][x] = in[p][x] = 1;" LAST "out[q][x] = t[q][x];", "`in` is no temporary of these nests alone"},
        {FIRST "t[p][x] = in[p][x];" LAST "out[q][x] = t[q][x]; in[0][0] = t[0][0];", "no temporary of these nests"},
        {FIRST "t[p][x] = out[p][x];" LAST "out[q][x] = t[q + 2][x];", "changed by the last nest"},
        {FIRST "t[p][x] = in[p][x];" LAST "out[q][x] = t[q][x] *= 2;", "is not filled first, by one nest"},
        {FIRST "t[p][x] = in[p][x];" LAST "out[0][x] += t[q][x];", "has iterations that depend on each other"},
        {FIRST "t[p][x] = in[p][x]; out[0][0] = 1;" LAST "out[q][x] = t[q][x];", "this stands between them"},
        {FIRST "t[p][x] = in[p][x];" LAST "out[q][x] = in[q][x];", "feeds no later nest"},
        {FIRST "t[p][x] = in[p][x]; for (long q = 0; q < n; q += 2) out[q][0] = t[q][0];", "a step of 1"},
        {LAST "t[q][x] = in[q][x];" FIRST "out[p][x] = t[p][x];", "2 to 16 nests of one block"},
        {"for (int r = 0; r < 9; r++) {" FIRST "t[p][x] = in[p][x];" LAST "out[q][x] += t[q][x]; }",
         "for the loop around"}};
    for (int k = 0; k < COUNT_OF(CASES); k++)
        assert_refused(pass, per_tile(pass, CASES[k][0]), CASES[k][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PASS_TEST(a_band_keeps_only_the_rows_that_a_tile_needs),
        PASS_TEST(other_nests_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
