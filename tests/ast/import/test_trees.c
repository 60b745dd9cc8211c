/* The shape of the trees that import makes. What they mean is tested in test_meaning.c. */
#include "ast/print.h"
#include "ast/walk.h"
#include "tests/support/snippet.h"
#include "tests/support/workspace.h"

#include <string.h>

static const Region *only_region(void **state, const char *source)
{
    const Program *program = import_snippet(((Workspace *)*state)->arena, source);
    assert_int_equal(program->regions.count, 1);
    return program->regions.items[0];
}

static const char *tree_of(void **state, const char *source)
{
    return stmt_text(((Workspace *)*state)->arena, only_region(state, source)->body);
}

static const Symbol *outer_named(const Region *region, const char *name)
{
    FOR_EACH (symbol, region->outer)
        if (strcmp((*symbol)->name, name) == 0)
            return *symbol;
    fail_msg("no outer symbol is named %s", name);
    return NULL;
}

static void conversions_and_updates_are_spelt_out(void **state)
{
    assert_string_equal(tree_of(state, "void f(int n, float *x, char *c) {"
                                       "  for (int i = 1; i <= n; i++) { x[i] *= 0.1; c[0]++; } }"),
                        "for (long i = 1; i < (long)n + 1; i++) {\n"
                        "    x[(long)(int)i] = (float)((double)x[(long)(int)i] * 0.1);\n"
                        "    c[0] = (signed char)((int)c[0] + 1);\n"
                        "}\n");
}

static void subscripts_are_flat(void **state)
{
    assert_contains(tree_of(state, "void f(long m, long n, double a[m][n][4]) {"
                                   "  for (long i = 0; i < m; i++) a[i][2][1] = 0; }"),
                    "a[i * (n * 4) + 8 + 1] = 0.0;");
}

static void a_downward_loop_counts_upward(void **state)
{
    assert_string_equal(tree_of(state, "void f(long n, int *a) { for (long i = n; i-- > 0;) a[i] = 0; }"),
                        "for (long i = 0; i < n; i++) {\n"
                        "    a[n - i - 1] = 0;\n"
                        "}\n");
}

static void unsigned_loops_from_a_low_start_need_no_guard(void **state)
{
    assert_lacks(tree_of(state, "void f(unsigned long n, int *a) {"
                                "  for (unsigned long i = 0; i < n; i++)"
                                "    for (unsigned long j = i + 1; j < n; j++) a[i] += a[j]; }"),
                 "if");
}

static void a_local_pointer_leaves_its_offset(void **state)
{
    assert_contains(tree_of(state, "void f(long n, float *in) {"
                                   "  for (long r = 0; r < n; r++) { float *x = in + r * n; x[1] = 0; } }"),
                    "    long x_offset = r * n;\n"
                    "    in[x_offset + 1] = 0.0f;\n");
}

static void a_bumped_pointer_gets_a_closed_form(void **state)
{
    assert_string_equal(tree_of(state, "void f(long n, int *to) { for (long i = 0; i < n; i++, to += 2) *to = 1; }"),
                        "long to_offset = 0;\n"
                        "for (long i = 0; i < n; i++) {\n"
                        "    to[to_offset + 2 * i] = 1;\n"
                        "}\n");
}

static void a_running_index_gets_a_closed_form_through_a_nest(void **state)
{
    const char *source =
        "void f(T n, int *a) { T k = 0; for (T i = 0; i < n; i++) for (T j = 0; j < 4; j++) { a[k] = 1; k++; } }";
    Arena *arena = ((Workspace *)*state)->arena;
    assert_lacks(tree_of(state, replaced(arena, source, "void", "typedef int T; void")), "    k = ");
    assert_lacks(tree_of(state, replaced(arena, source, "void", "typedef unsigned long T; void")), "    k = ");
}

static void an_integer_that_never_changes_is_a_constant(void **state)
{
    assert_contains(
        tree_of(state,
                "int g(); void f(long n, int *a) { long k = 8; g(); for (long i = 0; i < n; i++) a[i + k] = 0; }"),
        "a[i + 8]");
    assert_contains(
        tree_of(state,
                "int g(); void f(long n, int *a) { long k = 8; k += g(); for (long i = 0; i < n; i++) a[i + k] = 0; }"),
        "a[i + k]");
}

static void a_choosing_helper_becomes_an_expression(void **state)
{
    assert_contains(tree_of(state,
                            "static int at(const int *a, long i) { if (i < 0) return 0; return a[i]; }"
                            "void f(long n, int *a, int *b) { for (long i = 0; i < n; i++) b[i] = at(a, i - 1); }"),
                    "b[i] = i - 1 < 0 ? 0 : a[i - 1];");
}

static void only_the_library_has_math_operators(void **state)
{
    const char *loop = "void f(long n, double *x) { for (long i = 0; i < n; i++) x[i] = exp(x[i]); }";
    Arena *arena = ((Workspace *)*state)->arena;
    assert_contains(tree_of(state, arena_format(arena, "#include <math.h>\n%s", loop)), "x[i] = exp(x[i]);");
    assert_contains(tree_of(state, arena_format(arena, "static double exp(double v) { return v + 1; }%s", loop)),
                    "x[i] = x[i] + 1.0;");
}

static void a_struct_has_an_array_for_each_type(void **state)
{
    const Region *region =
        only_region(state, "struct s { double d; float e, f; };"
                           "void f(long n, struct s *p) { for (long i = 0; i < n; i++) p[i].d = p[i].f; }");
    const Symbol *floats = outer_named(region, "p"), *doubles = outer_named(region, "p_double");
    assert_contains(stmt_text(((Workspace *)*state)->arena, region->body),
                    "p_double[i * 2] = (double)p[i * 2 * 2 + 3];");
    assert_non_null(floats->object);
    assert_ptr_equal(floats->object, doubles->object);
    assert_string_equal(doubles->spelling, "p");
    assert_int_equal(doubles->parameter, 1);
}

static void a_freed_temporary_is_scratch(void **state)
{
    const Region *region = only_region(state, "#include <stdlib.h>\n"
                                              "void f(int n, int *a) { int *t = malloc(n * sizeof *t); if (!t) return;"
                                              "  for (int i = 0; i < n; i++) t[i] = a[i];"
                                              "  for (int i = 0; i < n; i++) a[i] = t[n - 1 - i]; free(t); }");
    assert_int_equal(region->body->block.statements.count, 2);
    assert_int_equal(region->scratch.count, 1);
    assert_null(region->scratch.items[0]->dimensions[0]);
}

static void a_variable_that_is_used_later_is_declared_outside(void **state)
{
    const Region *region = only_region(state, "typedef long long wide;"
                                              "wide f(int n) { const wide k = n; wide s = 0;"
                                              "  for (int i = 0; i < n; i++) s += i; return s + k; }");
    assert_string_equal(outer_named(region, "s")->declared_as, "long long");
    assert_string_equal(outer_named(region, "k")->declared_as, "long long");
    assert_null(outer_named(region, "n")->declared_as);
}

static void what_others_can_reach_is_an_array(void **state)
{
    const Region *region =
        only_region(state, "int scale; void g(int *);"
                           "void f(int n, int *a) { g(&n); for (int i = 0; i < n; i++) a[i] *= scale; }");
    assert_string_equal(outer_named(region, "scale")->spelling, "&scale");
    assert_string_equal(outer_named(region, "n")->spelling, "&n");
    assert_true(outer_named(region, "n")->always_readable);
    assert_int_equal(outer_named(region, "n")->parameter, -1);
}

static void a_parameter_is_known_only_while_it_has_its_first_value(void **state)
{
    const Region *region = only_region(state, "int g(void); int f(int k, int m, int n, int *a) {"
                                              "  while (g()) { for (int i = k; i < n; i++) a[i] = m; g(); m++; }"
                                              "  return ++n; }");
    assert_int_equal(outer_named(region, "k")->parameter, 0);
    assert_int_equal(outer_named(region, "m")->parameter, -1);
    assert_int_equal(outer_named(region, "n")->parameter, 2);
}

static void labels_are_unique_across_regions(void **state)
{
    Arena *arena = ((Workspace *)*state)->arena;
    const Program *program =
        import_snippet(arena, "void g(void); void f(int n, int *a) {"
                              "  for (int i = 0; i < n; i++) a[i] = 0; g();"
                              "  for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) a[i]++; }");
    StmtList second = stmt_loops(arena, program->regions.items[1]->body);
    assert_string_equal(stmt_loops(arena, program->regions.items[0]->body).items[0]->loop.iterator->label, "i");
    assert_string_equal(second.items[0]->loop.iterator->label, "i:2");
    assert_string_equal(second.items[1]->loop.iterator->label, "j");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(conversions_and_updates_are_spelt_out),
        WORKSPACE_TEST(subscripts_are_flat),
        WORKSPACE_TEST(a_downward_loop_counts_upward),
        WORKSPACE_TEST(unsigned_loops_from_a_low_start_need_no_guard),
        WORKSPACE_TEST(a_local_pointer_leaves_its_offset),
        WORKSPACE_TEST(a_bumped_pointer_gets_a_closed_form),
        WORKSPACE_TEST(a_running_index_gets_a_closed_form_through_a_nest),
        WORKSPACE_TEST(an_integer_that_never_changes_is_a_constant),
        WORKSPACE_TEST(a_choosing_helper_becomes_an_expression),
        WORKSPACE_TEST(only_the_library_has_math_operators),
        WORKSPACE_TEST(a_struct_has_an_array_for_each_type),
        WORKSPACE_TEST(a_freed_temporary_is_scratch),
        WORKSPACE_TEST(a_variable_that_is_used_later_is_declared_outside),
        WORKSPACE_TEST(what_others_can_reach_is_an_array),
        WORKSPACE_TEST(a_parameter_is_known_only_while_it_has_its_first_value),
        WORKSPACE_TEST(labels_are_unique_across_regions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
