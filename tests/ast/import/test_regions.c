/* Where regions begin and end, and what is said of the loops that are left alone. */
#include "ast/text.h"
#include "ast/verify.h"
#include "tests/support/snippet.h"
#include "tests/support/workspace.h"

#include <glob.h>

#define LOOP "for (int i = 0; i < n; i++) "

static const Program *import_body(void **state, const char *before, const char *body)
{
    Arena *arena = ((Workspace *)*state)->arena;
    const char *error = "",
               *source = arena_format(arena, "%s\nint g();\nint f(int n, int *a, int *b) {%s}", before, body);
    const Program *program = try_import_snippet(arena, source, (ImportRequest){.function = "f"}, &error);
    assert_string_equal(error, "");
    return program;
}

/* `marked` is the function's body, with each region between two `@`. */
static void expect_regions(void **state, const char *before, const char *marked)
{
    Arena *arena = ((Workspace *)*state)->arena;
    Text body = {.arena = arena}, found = {.arena = arena};
    for (const char *at = marked; *at; at++)
        text_add_raw(&body, at, *at != '@');
    const Program *program = import_body(state, before, text_string(&body));

    size_t at = program->body.begin + 1;
    FOR_EACH (region, program->regions) {
        Span span = (*region)->span;
        text_add(&found, "%.*s@%.*s@", (int)(span.begin - at), program->source + at, (int)(span.end - span.begin),
                 program->source + span.begin);
        at = span.end;
    }
    text_add_raw(&found, program->source + at, program->body.end - 1 - at);
    assert_string_equal(text_string(&found), marked);
}

static void expect_remark(void **state, const char *before, const char *body, const char *remark)
{
    const Program *program = import_body(state, before, body);
    if (program->left_alone.count != 1 || program->regions.count != 0)
        fail_msg("%s: %d remarks and %d regions", body, program->left_alone.count, program->regions.count);
    assert_contains(program->left_alone.items[0].message, remark);
}

static void regions_are_maximal_runs(void **state)
{
    expect_regions(state, "", "@int s = 0; " LOOP "s += a[i]; s *= 2 ;@ return s;");
    expect_regions(state, "", "@" LOOP "a[i] = 0;@ g(); n++; g(); @b[0] = 1; " LOOP "{ b[i]++; }@");
    expect_regions(state, "", "if (g()) @" LOOP "a[i] = 0;@ else @" LOOP "b[i] = 0;@");
    expect_regions(state, "", "do @" LOOP "a[i]++;@ while (g());");
    expect_regions(state, "", "while (g()) { @" LOOP "a[i]++;@ int *t = a; a = b; b = t; }");
    expect_regions(state, "", "switch (g()) { case 1: @" LOOP "a[i]++;@ @" LOOP "b[i]++;@ break; }");
    expect_regions(state, "", "switch (g()) { case 1 ? 2 : 3: @" LOOP "a[i]++;@ }");
    expect_regions(state, "", "n++; again: @" LOOP "a[i]++;@ if (g()) goto again;");
}

static void declarations_that_are_used_later_end_a_region(void **state)
{
    expect_regions(state, "", "int t[4]; @" LOOP "t[i] = a[i];@ return t[0];");
    expect_regions(state, "", "int *p = a + 1; @" LOOP "p[i] = 0;@ return *p;");
    expect_regions(state, "", "@" LOOP "a[i] = 0;@ typedef int t; return (t)1;");
    expect_regions(state, "int s;", "@" LOOP "a[i] = s;@ int s = 2; return s;");
    expect_regions(state, "enum { s };", "@" LOOP "a[i] = s;@ int s = 2; return s;");
    expect_regions(state, "const int s = 1;", "@" LOOP "a[i] = s;@ int s = 2; return s;");
    expect_regions(state, "#include <stdlib.h>", "int *t = malloc(400); @" LOOP "t[i] = 0;@ g(t); free(t);");
    expect_regions(state, "#include <stdlib.h>", "int *t = malloc(400); @" LOOP "t[i] = 0;@");
}

static void a_pointer_that_is_set_anew_may_be_moved(void **state)
{
    expect_regions(state, "", "int *p; g(); @p = a; " LOOP "*p++ = 1;@ g(); @p = b; " LOOP "*p++ = 2;@");
    expect_regions(state, "", "int *p, i; while (g()) @for (i = 0, p = a; i < n; i++) *p++ = 1;@");
    expect_regions(state, "", "int *p; while (g()) { p = g() ? a : b; @" LOOP "*p++ = 1;@ }");
    expect_remark(state, "", "int *p = a; g(); " LOOP "*p++ = 1; g(); if (n) p = b; g(p);", "used afterwards");
    expect_remark(state, "", "int *p; p = a; g(); " LOOP "*p++ = 1; g(); p = p + 1; g(p);", "used afterwards");
    expect_remark(state, "", "int *p = a; g(); " LOOP "*p++ = 1; switch (g()) { case 0: p = b; case 1: g(p); }",
                  "used afterwards");
    expect_remark(state, "void h(int **p);", "int *p __attribute__((cleanup(h))) = a; " LOOP "*p++ = 1;",
                  "used afterwards");
}

static void a_bound_is_never_written_in_its_region(void **state)
{
    expect_regions(state, "", "b[0] = n; @for (int i = 0; i < b[0]; i++) a[i] = 0;@");
    expect_remark(state, "", "for (int i = 0; i < a[0]; i++) a[i] = 0;", "bound");
}

static void macros_are_never_cut(void **state)
{
    const char *macros = "#define EACH(i) for (int i = 0; i < n; i++)\n#define SET(x, v) x = v\n"
                         "#define CLEAR(x) EACH(k) x[k] = 0;\n#define BOTH(x) g(); CLEAR(x)\n"
                         "#define THEN(x) CLEAR(x) g()\n#define ALIAS SET\n#define WHEN(c, s) if (c) s";
    expect_regions(state, macros, "g(); @EACH(i) SET(a[i], n);@ g();");
    expect_regions(state, macros, "g(); @EACH(i) ALIAS(a[i], n);@ g();");
    expect_regions(state, macros, "g(); @CLEAR(a)@ g();");
    expect_regions(state, macros, "if (g()) @CLEAR(a)@ else g();");
    expect_remark(state, macros, "BOTH(a)", "part of a macro");
    expect_remark(state, macros, "THEN(a);", "part of a macro");
    expect_remark(state, macros, "WHEN(g(), CLEAR(a))", "part of a macro");
    expect_remark(state, "#define FROM for (; n > 0; n--)", "FROM a[n] = 0;", "a macro hides");
}

static void directives_stay_whole(void **state)
{
    expect_regions(state, "", "g();\n@#pragma omp parallel for\n#pragma GCC unroll 4\n" LOOP "a[i] = 0;@");
    expect_regions(state, "", "g();\n@#ifdef _OPENMP\n#pragma omp for\n#endif\n" LOOP "a[i] = 0;@");
    expect_regions(state, "#define IVDEP _Pragma(\"GCC ivdep\")", "if (g()) @IVDEP " LOOP "a[i] = 0;@");
    expect_regions(state, "", "@" LOOP "{\n#if 1\na[i] = 0;\n#else\ng();\n#endif\n}@");
    expect_regions(state, "", "@" LOOP "a[i] = 0;@\n#if 1\n@" LOOP "b[i] = 0;@\n#endif\n");
    expect_regions(state, "", "@" LOOP "a[i] = 0;@\n#define K 1\n@" LOOP "b[i] = K;@");
    expect_remark(state, "", "\n#if 1\n" LOOP "\n#endif\na[i] = 0;", "part of an #if");
    expect_remark(state, "", LOOP "{\n#define K 1\na[i] = K; }", "#define");
}

static void offsets_count_bytes(void **state)
{
    expect_regions(state, "\xEF\xBB\xBF/* \xC3\xA9t\xC3\xA9 */\r\n#define K \\\r\n 2\r",
                   "\r\ng(\"; } \\\" //\", '\"'); // \xE2\x82\xAC \\\r\n g();\r\n@" LOOP "a[i] = K /* ; */;@\r\n");
}

static void jumps_and_calls_are_left_alone(void **state)
{
    expect_remark(state, "", LOOP "if (a[i]) break;", "`break`");
    expect_remark(state, "", LOOP "\nif (a[i]) return 1;", "it holds a `return`");
    expect_remark(state, "", "if (n) goto in; " LOOP "if (0) { in: a[0] = 1; }", "label");
    expect_remark(state, "", LOOP "a[i] = g();", "it calls `g`, whose code is not known");
    expect_remark(state, "int h(int v) { return v ? h(v - 1) : 0; }", LOOP "a[i] = h(i);", "recursive");
    expect_remark(state, "__attribute__((weak)) int h(int v) { return v; }", LOOP "a[i] = h(i);", "weak");
    expect_remark(state, "int h(int v) { return v; }\n#pragma weak h", LOOP "a[i] = h(i);", "weak");
    expect_remark(state, "int h(int *p) { return ++*p; }", LOOP "b[i] = a[0] + h(a);", "side effects");
    expect_remark(state, "int t;\n#define SQUARE(v) (t = (v), t * t)", LOOP "b[i] = SQUARE(i) + SQUARE(n);", "order");
    expect_remark(state, "", LOOP "__asm__(\"\");", "assembly");
}

static void loops_that_may_not_count_are_left_alone(void **state)
{
    expect_remark(state, "", "for (unsigned char i = 0; i < n; i++) a[i] = 0;", "wrap");
    expect_remark(state, "", "for (unsigned i = 0; i < n; i += 3) a[i] = 0;", "wrap");
    expect_remark(state, "", "for (unsigned i = n; i != 3; i++) a[i % 4] = 0;", "wrap");
    expect_remark(state, "", "for (unsigned i = n; i >= 0; i--) a[i] = 0;", "wrap");
    expect_remark(state, "", "for (unsigned i = n; i + 2 < 9; i++) a[i % 4] = 0;", "wrap");
    expect_remark(state, "", "for (unsigned i = -1; i + 2 < n; i++) a[i % 4] = 0;", "wrap");
    expect_remark(state, "", "for (int i = 1; i < n; i *= 2) a[i] = 0;", "same step");
    expect_remark(state, "", LOOP "if (a[i]) i++;", "same step");
    expect_remark(state, "", LOOP "n -= a[i];", "bound");
    expect_remark(state, "", "for (float t = 0; t < n; t++) a[0]++;", "counter");
    expect_remark(state, "", "for (int i = 0; i < n && a[i]; i++) b[i] = 0;", "second condition");
    expect_remark(state, "", "do a[n] = 0; while (n /= 2);", "same step");
}

static void strange_types_are_left_alone(void **state)
{
    expect_remark(state, "volatile int v;", LOOP "a[i] = v;", "`volatile int`");
    expect_remark(state, "volatile int v[9];", LOOP "v[i] = 1;", "`volatile int`");
    expect_remark(state, "_Atomic int v;", LOOP "v += a[i];", "_Atomic");
    expect_remark(state, "", LOOP "a[i] *= 1.5L;", "`long double`");
    expect_remark(state, "_Complex float z;", LOOP "a[i] = z;", "_Complex");
    expect_remark(state, "struct { int v : 3, w; } s;", LOOP "a[i] = s.v;", "bit-field");
    expect_remark(state, "union { int v; float w; } u;", LOOP "a[i] = u.v;", "union");
    expect_remark(state, "struct __attribute__((packed)) { char c; int v; } s[9];", LOOP "a[i] = s[i].v;", "packed");
    expect_remark(state, "", LOOP "((float *)a)[i] = 0;", "converted from `int *` to `float *`");
    expect_remark(state, "", LOOP "{ int t[20000]; t[i] = 1; a[i] = t[i]; }", "64 KB");
    expect_remark(state, "", LOOP "{ int t[3] = {[1] = 2}; a[i] = t[i]; }", "designators");
    expect_remark(state, "struct s { int x, y; };", LOOP "{ struct s t = {.y = 1, .x = 2}; a[i] = t.x; }",
                  "designators");
    expect_remark(state, "struct s { int x[2], y; };", LOOP "{ struct s t = {.x = 0, 2}; a[i] = t.y; }", "braces");
    expect_remark(state, "struct s { int x[2]; };", LOOP "{ struct s t = {.x[1] = 2}; a[i] = t.x[0]; }", "designators");
}

static void variables_out_of_reach_are_left_alone(void **state)
{
    expect_remark(state, "", "register int s = 0; g(); " LOOP "s += a[i]; return s;", "register");
    expect_remark(state, "int k; int h(void) { return k; }", "int k = g(); " LOOP "a[i] = h() + k;", "cannot be named");
    expect_remark(state, "int h(void) { static int k; return k++; }", LOOP "a[i] = h();", "static");
    expect_remark(state, "int *p; void h(void) { *p++ = 0; }", LOOP "h();", "global pointer");
    expect_remark(state, "", LOOP "*a++ = 0; return *a;", "changed and used afterwards");
    expect_remark(state, "", "int (*m)[n] = (void *)a; g(n--); " LOOP "m[i][0] = 0;", "dimension");
    expect_remark(state, "", LOOP "{ int *p = 0; if (i) p = a; b[i] = p != 0; }", "unset");
    expect_remark(state, "", LOOP "{ int *p = i ? a : b; *p = 0; }", "chooses between pointers");
}

static void deep_nests_are_left_alone_from_the_outside(void **state)
{
    Text body = {.arena = ((Workspace *)*state)->arena};
    for (int i = 0; i < 30; i++)
        text_add(&body, LOOP);
    text_add(&body, "a[i]++;");
    const Program *program = import_body(state, "", text_string(&body));
    assert_int_equal(program->regions.count, 1);
    assert_int_equal(program->left_alone.count, 6);
    assert_contains(program->left_alone.items[0].message, "nested");
}

static void a_helpers_loop_is_not_blamed_for_what_is_around_it(void **state)
{
    const char *helper = "static int h(int n, int *a) { int s = 0; " LOOP "s += a[i]; return s; }";
    expect_remark(state, helper, "a[0] = g() + h(n, a);", "the statement that calls `h` is left alone: it calls `g`");
    expect_remark(state, "int k(void); static void h(int n, int *a) { k(); " LOOP "a[i]++; }", "h(n, a);",
                  "the rest of `h` is left alone: it calls `k`");
}

static void a_return_is_in_a_region_only_for_a_loop(void **state)
{
    const char *helpers = "static int h(int n, int *a) { int s = 0; " LOOP "s += a[i]; return s; }"
                          "static int twice(int x) { return 2 * x; }";
    const Program *program = import_body(state, helpers, LOOP "a[i]++; return h(n, a);");
    assert_int_equal(program->regions.count, 1);
    assert_int_equal(program->left_alone.count, 0);
    assert_int_equal(program->source[program->regions.items[0]->span.end - 2], ')');
    program = import_body(state, helpers, LOOP "a[i]++; return twice(n);");
    assert_int_equal(program->source[program->regions.items[0]->span.end - 2], '+');
}

static void hundreds_of_loops_are_divided_among_regions(void **state)
{
    Arena *arena = ((Workspace *)*state)->arena;
    Text loops = {.arena = arena};
    for (int i = 0; i < 300; i++)
        text_add(&loops, LOOP "a[i]++;");
    const Program *program = import_body(state, "", text_string(&loops));
    assert_int_equal(program->regions.count, 5);
    assert_int_equal(program->left_alone.count, 0);

    program = import_body(state, "", arena_format(arena, "for (int t = 0; t < 9; t++) { %s }", text_string(&loops)));
    assert_int_equal(program->regions.count, 5);
    assert_int_equal(program->left_alone.count, 1);
    assert_string_equal(program->left_alone.items[0].message, "it holds more than 256 loops");
}

static void helpers_that_multiply_are_left_alone(void **state)
{
    Text helpers = {.arena = ((Workspace *)*state)->arena};
    text_add(&helpers, "static int h0(int v) { return v + 1; }");
    for (int i = 1; i <= 30; i++)
        text_add(&helpers, "static int h%d(int v) { return h%d(v) + h%d(v); }", i, i - 1, i - 1);
    expect_remark(state, text_string(&helpers), LOOP "a[i] = h30(i);", "too large");
}

static void the_suite_gives_well_formed_trees(void **state)
{
    Workspace *workspace = *state;
    glob_t kernels;
    assert_int_equal(
        glob(arena_format(workspace->arena, "%s/tests/suite/*/*.c", workspace->repository), 0, NULL, &kernels), 0);
    for (size_t i = 0; i < kernels.gl_pathc; i++) {
        const char *error = "";
        const Program *program =
            import_program(workspace->arena, &(ImportRequest){.path = kernels.gl_pathv[i]}, &error);
        assert_string_equal(error, "");
        assert_null(verify_region(workspace->arena, program->sketch));
        FOR_EACH (parameter, program->parameters)
            assert_false(parameter->escapes);
        if (program->regions.count == 0)
            assert_contains(program->left_alone.items[0].message, "`goto`");
    }
    globfree(&kernels);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(regions_are_maximal_runs),
        WORKSPACE_TEST(declarations_that_are_used_later_end_a_region),
        WORKSPACE_TEST(a_pointer_that_is_set_anew_may_be_moved),
        WORKSPACE_TEST(a_bound_is_never_written_in_its_region),
        WORKSPACE_TEST(macros_are_never_cut),
        WORKSPACE_TEST(directives_stay_whole),
        WORKSPACE_TEST(offsets_count_bytes),
        WORKSPACE_TEST(jumps_and_calls_are_left_alone),
        WORKSPACE_TEST(loops_that_may_not_count_are_left_alone),
        WORKSPACE_TEST(strange_types_are_left_alone),
        WORKSPACE_TEST(variables_out_of_reach_are_left_alone),
        WORKSPACE_TEST(deep_nests_are_left_alone_from_the_outside),
        WORKSPACE_TEST(a_helpers_loop_is_not_blamed_for_what_is_around_it),
        WORKSPACE_TEST(a_return_is_in_a_region_only_for_a_loop),
        WORKSPACE_TEST(hundreds_of_loops_are_divided_among_regions),
        WORKSPACE_TEST(helpers_that_multiply_are_left_alone),
        WORKSPACE_TEST(the_suite_gives_well_formed_trees),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
