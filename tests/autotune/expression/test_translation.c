/* Vector expressions in, and a C function or an error out. */
#include "autotune/cli/expr_bindings.h"
#include "autotune/expression/translation.h"
#include "autotune/runtime/kept_flags.h"
#include "tests/support/workspace.h"

#include <string.h>

static StringList words_of(Arena *arena, const char *text)
{
    StringList words = {0};
    push_pieces(arena, &words, text, " ");
    return words;
}

/* From the signature on; or the error. The other arguments are values of --type, --set and --result. */
static const char *translated(Workspace *workspace, const char *text, const char *types, const char *sets,
                              const char *results)
{
    Arena *arena = workspace->arena;
    Expressions expressions;
    const char *error = expressions_read(arena, text, &expressions);
    const Binding *bindings = error ? NULL
                                    : bindings_read(arena, &expressions, words_of(arena, types), words_of(arena, sets),
                                                    words_of(arena, results), &error);
    const char *source = bindings ? translate_expressions(arena, &expressions, bindings, "f", ".", &error) : NULL;
    return source ? strstr(source, "\nvoid f(") + 1 : error;
}

static void several_results_share_one_loop(void **state)
{
    assert_string_equal(translated(*state, "r = a*x + 3*y; s = sum(r*r)", "float", "a=2", ""),
                        "void f(int64_t n, float *r, float a, const float *x, const float *y, float *s)\n"
                        "{\n"
                        "    double total_5 = 0;\n"
                        "    for (int64_t i = 0; i < n; i++) {\n"
                        "        float r_1 = a*x[i] + 3*y[i];\n"
                        "        float element_3 = r_1*r_1;\n"
                        "        total_5 += element_3;\n"
                        "        r[i] = r_1;\n"
                        "    }\n"
                        "    float sum_2 = total_5;\n"
                        "    float s_4 = sum_2;\n"
                        "    *s = s_4;\n"
                        "}\n");
}

static void only_a_reduction_that_is_used_adds_a_loop(void **state)
{
    const char *softmax = translated(*state, "e = exp(x - max(x)); unused = min(x); r = e / sum(e)", "float", "", "r");
    assert_contains(softmax, "f(int64_t n, const float *x, float *r)");
    assert_int_equal(count_occurrences(softmax, "for ("), 3);
    assert_int_equal(count_occurrences(softmax, "expf(x[i] - "), 2);
    assert_lacks(softmax, "unused");

    const char *both = translated(*state, "a = x / sum(x); b = y / sum(y); c = x", "", "", "");
    assert_int_equal(count_occurrences(both, "for ("), 2);
    assert_true(strstr(both, "c[i] =") > strstr(strstr(both, "for (") + 1, "for ("));
}

static bool needs_exact_math(Workspace *workspace, const char *text)
{
    const char *error = NULL;
    Expressions expressions;
    assert_null(expressions_read(workspace->arena, text, &expressions));
    const Binding *bindings =
        bindings_read(workspace->arena, &expressions, (StringList){0}, (StringList){0}, (StringList){0}, &error);
    return translation_needs_exact_math(
        translate_expressions(workspace->arena, &expressions, bindings, "f", ".", &error));
}

static void rounded_values_that_are_reduced_before_the_last_loop_need_exact_math(void **state)
{
    assert_true(needs_exact_math(*state, "r = a*x + y; t = r; d = sqrt(max(abs(t)) - r)"));
    assert_true(needs_exact_math(*state, "exp(x) / sum(exp(x))"));
    assert_true(needs_exact_math(*state, "r = expf(x); m = max(r); d = y - mean(y)"));
    assert_false(needs_exact_math(*state, "e = exp(x - max(x)); s = sum(e)"));
    assert_false(needs_exact_math(*state, "x += dot(r, r) / max(abs(q)) * p"));
}

static void types_follow_c_unless_they_are_named(void **state)
{
    const char *text = "a = b + b; c = b; d = b * f; e = f * 0.5; g = u + k; h = f > 0; j = sqrt(f); l = sqrt(k);"
                       "m = sum(b); o = max(b); p = min(b, f); q = any(f); r = b + b; s = mean(k); t = pow(f, 2)";
    assert_contains(translated(*state, text, "b=uint8 f=float u=unsigned k=int r=int16", "", ""),
                    "f(int64_t n, int32_t *a, const uint8_t *b, uint8_t *c, float *d, const float *f, double *e, "
                    "uint32_t *g, const uint32_t *u, const int32_t *k, int32_t *h, float *j, double *l, int64_t *m, "
                    "uint8_t *o, float *p, bool *q, int16_t *r, double *s, float *t)");
    const char *wide = translated(*state, "s = sum(x)", "float s=double", "", "");
    assert_int_equal(count_occurrences(wide, "float"), 2);
}

static void names_and_layout_are_the_users(void **state)
{
    const char *function = translated(
        *state, ";; y -= y_1 - -1e-3f /* ; */ ;\n y <<= 0; // (\n sum = sum(y == '(') ; y * M_PI;", "int", "", "");
    assert_contains(function, "f(int64_t n, int32_t *y, const int32_t *y_1, int64_t *sum, double *result)");
    assert_contains(function, "int32_t y_2 = y[i] - (y_1[i] - -1e-3f);");
    assert_contains(function, "int32_t y_3 = y_2 << (0);");
}

static void clangs_errors_point_at_the_text(void **state)
{
    assert_string_equal(translated(*state, "a = x;\nr = sum(a % 2)", "float", "", ""),
                        "expression:2:11: invalid operands to binary expression ('float' and 'int')\n"
                        "    r = sum(a % 2)\n"
                        "              ^");
    assert_contains(translated(*state, "r = x + ; s = r", "", "", ""), "expression:1:9: expected expression");
    assert_contains(translated(*state, "r = 2 x", "", "", ""), "expression:1:7: ");
    assert_contains(translated(*state, "r = &x", "", "", ""), "expression:1:1: this is neither an integer nor a real");
}

static void what_is_no_pure_expression_is_refused(void **state)
{
    Workspace *workspace = *state;
    static const char *const cases[][2] = {
        {" ; ", "there is no expression"},
        {"r = (x; s = y)", "1:5: this bracket is never closed"},
        {"r = x)", "1:6: this bracket closes none"},
        {"r = x[i]", "1:6: operands are whole vectors"},
        {"r = x<:0:>", "1:6: operands are whole vectors"},
        {"r = x++", "1:6: an expression may change nothing"},
        {"r = x\ns = y", "2:3: `=` must follow the name that starts a statement"},
        {"r = (x += 1)", "1:8: `+=` must follow"},
        {"r = x, y", "1:6: expected `;`"},
        {"r = ({x})", "1:6: this has no meaning"},
        {"r = \"x\"", "1:5: this has no meaning"},
        {"r = 'x", "1:5: this character has no closing quote"},
        {"r = x /* y", "1:7: this comment has no end"},
        {"r =", "1:4: expected an expression"},
        {"r = sum()", "1:9: expected an expression"},
        {"r = rand()", "1:5: there is no function `rand`"},
        {"r = max(x, y, z, w)", "1:5: `max` does not take 4 arguments"},
        {"x + y; r = x", "1:1: expected `NAME = `"},
        {"n = x", "1:1: `n` is the vectors' length"},
        {"int = x", "1:1: `int` is a word of C"},
        {"r = x + FP_NAN", "1:9: `FP_NAN` is a macro of C"},
        {"r = whet_x", "1:5: the name `whet_x` is reserved"},
    };
    for (int index = 0; index < COUNT_OF(cases); index++)
        assert_contains(translated(workspace, cases[index][0], "", "", ""), cases[index][1]);

    char *deep = memset(arena_allocate(workspace->arena, 201), '(', 200);
    assert_contains(translated(workspace, deep, "", "", ""), "nested more than 100 deep");
    const char *many = "";
    for (int count = 0; count < 600; count++)
        many = arena_format(workspace->arena, "%sr=x;", many);
    assert_contains(translated(workspace, many, "", "", ""), "more than 500 operands");
}

static void options_that_fit_no_name_are_refused(void **state)
{
    assert_contains(translated(*state, "r = x", "half", "", ""), "--type half: expected float");
    assert_contains(translated(*state, "r = x", "q=int", "", ""), "--type q=int: the expressions have no `q`");
    assert_contains(translated(*state, "r = x", "x=int x=long", "", ""), "given twice");
    assert_contains(translated(*state, "r = x", "", "r=1", ""), "--set r=1: the expressions have no operand `r`");
    assert_contains(translated(*state, "r = x", "", "", "x"), "--result x: no statement assigns that");
    assert_contains(translated(*state, "a += sum(x)", "", "a=1", "a"), "--result a: it is passed by value");
    assert_contains(translated(*state, "a += sum(x)", "", "a=1", ""), "there is no result");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(several_results_share_one_loop),
        WORKSPACE_TEST(only_a_reduction_that_is_used_adds_a_loop),
        WORKSPACE_TEST(types_follow_c_unless_they_are_named),
        WORKSPACE_TEST(names_and_layout_are_the_users),
        WORKSPACE_TEST(clangs_errors_point_at_the_text),
        WORKSPACE_TEST(what_is_no_pure_expression_is_refused),
        WORKSPACE_TEST(rounded_values_that_are_reduced_before_the_last_loop_need_exact_math),
        WORKSPACE_TEST(options_that_fit_no_name_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
