/* What import says of the function as a whole: its signature, hash and sketch, and the errors for bad input. */
#include "ast/print.h"
#include "ast/verify.h"
#include "tests/support/snippet.h"
#include "tests/support/workspace.h"

#include <stdlib.h>
#include <string.h>

static Arena *arena_of(void **state)
{
    return ((Workspace *)*state)->arena;
}

static const char *error_of(void **state, const char *source, const char *function)
{
    const char *error = "";
    assert_null(try_import_snippet(arena_of(state), source, (ImportRequest){.function = function}, &error));
    return error;
}

static const char *text_of(void **state, const Program *program, Span span)
{
    return arena_string(arena_of(state), program->source + span.begin, span.end - span.begin);
}

static const char *repeated(void **state, const char *format, const char *part, int count)
{
    Text text = {.arena = arena_of(state)};
    for (int i = 0; i < count; i++)
        text_add(&text, "%s", part);
    return replaced(text.arena, format, "@", text_string(&text));
}

static void files_that_cannot_be_read_are_named(void **state)
{
    const char *error = "";
    assert_null(import_program(arena_of(state), &(ImportRequest){.path = "absent.c"}, &error));
    assert_string_equal(error, "cannot read absent.c: No such file or directory");
    assert_null(import_program(arena_of(state), &(ImportRequest){.path = "."}, &error));
    assert_string_equal(error, "cannot read .: it is not a regular file");
}

static void bad_input_gets_its_cause(void **state)
{
    const char *two = "void f(void) {} void g(void) {}";
    assert_contains(error_of(state, "void f(void)\n{ x = 1; }", NULL), ".c:2:3: use of undeclared identifier 'x'");
    assert_contains(error_of(state, "int x;", NULL), "defines no function");
    assert_contains(error_of(state, two, "h"), "defines no function `h`; it defines: f, g");
    assert_contains(error_of(state, two, NULL), "choose one with --function: f, g");
    assert_contains(error_of(state, "void f(int n, ...) {}", NULL), "variadic");
    assert_contains(error_of(state, "void f(int n, float a[2][n++]) {}", NULL),
                    "the size of `a` may have a side effect");
    assert_contains(
        error_of(state, "static int k; static int next(void) { return ++k; } void f(float a[next()]) {}", NULL),
        "the size of `a` may have a side effect");
    import_snippet(arena_of(state),
                   "static int twice(int n) { n *= 2; return n; } void f(int n, float a[twice(n)]) {}");
    assert_contains(error_of(state, "void f(n) int n; {}", NULL), "old-style");
    assert_contains(error_of(state, "struct s { char c[1 << 21]; } f(struct s *a) { return *a; }", NULL),
                    "returns `struct s`, which holds more than 1,048,576 numbers");
    assert_contains(error_of(state, "#define MAKE(name) void name(int n) {}\nMAKE(f)", NULL), "from a macro");
    assert_contains(error_of(state, "#define BODY {}\nvoid f(int n) BODY", NULL), "from a macro");
    assert_contains(error_of(state, "#include <math.h>\rvoid f(void)\r{\r}\r", NULL), "carriage return alone");
    assert_non_null(import_snippet(arena_of(state), "#include <math.h>\r\nvoid f(void)\r\n{\r\n}\r"));

    const char *error = "";
    write_file("kernel.h", "void f(void) {}");
    write_file("kernel.c", "#include \"kernel.h\"\nvoid g(void) {}");
    assert_null(import_program(arena_of(state), &(ImportRequest){.path = "kernel.c", .function = "f"}, &error));
    assert_contains(error, "kernel.h:1:6: `f` is defined in an included file");
}

static void deep_or_huge_code_is_refused(void **state)
{
    assert_contains(error_of(state, repeated(state, "int f(int n) { return @n; }", "n + ", 1100), NULL), "nested");
    assert_contains(error_of(state, repeated(state, "int f(int n) { return @n; }", "!", 200000), NULL), "nested");
    assert_contains(error_of(state, repeated(state, "void f(void) { @ }", ";", 210000), NULL), "larger than");
    assert_contains(error_of(state, repeated(state, "void f(int n) { @; }", "while (n--) ", 101), NULL), "100 deep");
}

static void the_function_is_the_only_one_that_is_exported(void **state)
{
    const Program *program = import_snippet(arena_of(state), "static void g(void) {} void f(void) {} int main() {}");
    assert_string_equal(program->name, "f");
}

static void the_signature_is_described(void **state)
{
    const Program *program = import_snippet(
        arena_of(state),
        "struct s { char c; double d[2]; };\n"
        "__attribute__((cold)) float f(int n, const float a[n][3], struct s *p, _Bool b, void *v) { return 0; }");
    const Parameter *parameters = program->parameters.items;
    assert_string_equal(program->return_type, "float");
    assert_string_equal(text_of(state, program, program->body), "{ return 0; }");
    assert_string_equal(text_of(state, program, program->parameter_list),
                        "int n, const float a[n][3], struct s *p, _Bool b, void *v");
    assert_contains(text_of(state, program, program->definition), "__attribute__((cold)) float f(");
    assert_int_equal(parameters[0].kind, PARAMETER_SCALAR);
    assert_true(parameters[1].constant && !parameters[2].constant);
    assert_int_equal(parameters[1].element_bytes, sizeof(float));
    assert_string_equal(expr_text(arena_of(state), parameters[1].declared_length), "(long)n * 3");
    assert_int_equal(parameters[2].element_bytes, 24);
    assert_int_equal(parameters[2].fields.count, 3);
    assert_int_equal(parameters[2].fields.items[2].offset, 16);
    assert_true(parameters[3].boolean);
    assert_int_equal(parameters[4].element_bytes, 1);
}

static void flags_reach_the_parser_and_hide_nothing(void **state)
{
    const char *flags[] = {"-D",
                           "STEP=3",
                           "-fopenmp",
                           "-Werror",
                           "-Wall",
                           "-fipa-pta",
                           "-march=future",
                           "-fsingle-precision-constant",
                           "-std=c99",
                           "-funsigned-char",
                           "-o",
                           "out.o"};
    const char *error = "", *source = "#include <omp.h>\n#include <stddef.h>\n#define EARLY\n"
                                      "void f(long n, float *a, char *c) { int unused;\n"
                                      "#pragma omp parallel for \\\n simd\n"
                                      "  for (long i = 0; i < n; i += STEP) a[i] *= c[_OPENMP > 0] * 0.1;\n"
                                      "  _Pragma(\"omp barrier\") }\n#define LATE";
    const Program *program =
        try_import_snippet(arena_of(state), source, (ImportRequest){.flags = {flags, COUNT_OF(flags)}}, &error);
    assert_string_equal(error, "");
    assert_contains(stmt_text(arena_of(state), program->regions.items[0]->body),
                    "i += 3) {\n    a[i] = a[i] * ((float)(int)c[1] * 0.1f);");
    assert_int_equal(program->parameters.items[2].scalar, TYPE_U8);
    assert_int_equal(strlen(program->serial), program->source_length);
    assert_lacks(program->serial, "ragma");
    assert_lacks(program->serial, "simd");
    assert_int_equal(program->macros.count, 2);
    assert_string_equal(program->macros.items[0], "STEP");
    assert_string_equal(program->macros.items[1], "EARLY");
}

static void the_builtin_headers_can_be_elsewhere(void **state)
{
    write_file("stddef.h", "#error found here");
    setenv("WHET_CLANG_HEADERS", ".", 1);
    const char *error = error_of(state, "#include <stddef.h>\nvoid f(void) {}", NULL);
    unsetenv("WHET_CLANG_HEADERS");
    assert_contains(error, "found here");
}

static void the_hash_covers_what_the_function_uses(void **state)
{
    Arena *arena = arena_of(state);
    const char *source = "#include <assert.h>\n#define K 0.1\n"
                         "typedef float real; struct s { real x; }; enum { A = 1, B }; int table[] = {7};"
                         "static int idle(void) { return 3; } static int h(void) { return table[0] + B; }"
                         "void f(struct s *p) { assert(p != 0); p->x = K * h(); }";
    const char *same[][2] = {{"return 3", "return 4"}, {"assert(p != 0)", "\n/* why */ assert(p!=0)"}};
    const char *different[][2] = {
        {"0.1", "0.10000000000000002"}, {"float", "double"}, {"A = 1", "A = 2"}, {"{7}", "{8}"}, {"+ B", "- B"},
        {"p != 0", "p->x != 0"}};
    const char *hash = import_snippet(arena, source)->hash;
    for (int i = 0; i < COUNT_OF(same); i++)
        assert_string_equal(import_snippet(arena, replaced(arena, source, same[i][0], same[i][1]))->hash, hash);
    for (int i = 0; i < COUNT_OF(different); i++)
        assert_string_not_equal(import_snippet(arena, replaced(arena, source, different[i][0], different[i][1]))->hash,
                                hash);
}

static void the_hash_covers_what_a_printed_declaration_hides(void **state)
{
    const char *edits[][3] = {
        {"typedef struct { float x; } point; void f(point *p) { p->x /= 2; }", "float", "int"},
        {"struct { float x; } p; void f(void) { p.x /= 2; }", "float", "int"},
        {"typedef enum { A = 1 } kind; void f(kind *p) { *p /= 2; }", "= 1", "= -1"},
        {"long f(void) { return sizeof(struct { int x; }); }", "int", "char"},
        {"#pragma pack(8)\nstruct s { char c; double x; }; void f(struct s *p) { p[1].x = 1; }", "(8)", "(1)"},
        {"#define __STRICT_ANSI__\n#include <assert.h>\nint f(int n) { return (assert(n), n * 2); }", "* 2", "* 3"},
        {"void g(char *, int); void f(void) { g(\"__assert_fail(\", 2); }", "2", "3"}};
    Arena *arena = arena_of(state);
    for (int i = 0; i < COUNT_OF(edits); i++)
        assert_string_not_equal(import_snippet(arena, edits[i][0])->hash,
                                import_snippet(arena, replaced(arena, edits[i][0], edits[i][1], edits[i][2]))->hash);
}

static void the_hash_covers_only_line_numbers_that_a_region_holds(void **state)
{
    Arena *arena = arena_of(state);
    const char *source = "#include <assert.h>\n/* @ */\n"
                         "int f(int n, int *x) { assert(x); for (int i = 0; i < n; i++) x[i] = 1; return 2; }";
    const char *hash = import_snippet(arena, source)->hash;
    assert_string_equal(
        import_snippet(arena, replaced(arena, source, "/* @ */", "static int g(void) { return __LINE__; }"))->hash,
        hash);

    const char *uses[][2] = {{"2;", "__LINE__;"},
                             {"1;", "__LINE__;"},
                             {"assert(x);", "enum { A = __builtin_LINE() }; n += A;"},
                             {"2;", "sizeof(struct { int a[__LINE__]; });"}};
    for (int i = 0; i < COUNT_OF(uses); i++) {
        const char *user = replaced(arena, source, uses[i][0], uses[i][1]);
        const Program *here = import_snippet(arena, user),
                      *lower = import_snippet(arena, replaced(arena, user, "@", "\n"));
        assert_int_equal(strcmp(here->hash, lower->hash) == 0, i == 0);
    }
}

static void floats_that_decide_an_integer_are_noticed(void **state)
{
    const char *source = "int f(int n, float *x) { float s = 0; for (int i = 0; i < n; i++) s += x[i]; return s > 1; }";
    Arena *arena = arena_of(state);
    assert_true(import_snippet(arena, source)->floats_decide_integers);
    assert_true(import_snippet(arena, replaced(arena, source, "s > 1", "s"))->floats_decide_integers);
    assert_false(import_snippet(arena, replaced(arena, source, "s > 1", "n"))->floats_decide_integers);
    assert_false(import_snippet(arena, replaced(arena, source, "int f", "float f"))->floats_decide_integers);
    assert_true(import_snippet(arena, "int big; void f(float x) { big = x > 1; }")->floats_decide_integers);
    source = "int report(float); int f(float x) { report(x); return 0; }";
    assert_false(import_snippet(arena, source)->floats_decide_integers);
    assert_true(
        import_snippet(arena, replaced(arena, source, "report(x);", "return report(x);"))->floats_decide_integers);
    assert_true(import_snippet(arena, replaced(arena, source, "report(x);", "return ({ report(x); });"))
                    ->floats_decide_integers);
}

static void the_globals_that_a_call_uses_are_listed(void **state)
{
    const Program *program = import_snippet(
        arena_of(state), "float grid[4][8], idle; const int limit = 3; static int size = 4; static double sum;\n"
                         "static void add(float x) { sum += x; } void f(void) { add(grid[size - 1][limit]); }");
    const Parameter *globals = program->parameters.items;
    assert_int_equal(program->parameters.count, 2);
    assert_string_equal(globals[0].name, "grid");
    assert_int_equal(globals[0].own_elements, 32);
    assert_true(globals[0].origin == ORIGIN_GLOBAL && globals[0].constant);
    assert_string_equal(globals[1].name, "sum");
    assert_true(globals[1].kind == PARAMETER_SCALAR && !globals[1].constant);
    assert_int_equal(program->unchecked.count, 0);
}

static void a_write_that_cannot_be_checked_gets_a_note(void **state)
{
    const char *cases[][2] = {
        {"outside[1] = 0; get();", "`outside` is not checked, nor undone between calls: it is not def"},
        {"*(pointer + 1) += 1;", "the file gives it an address"},
        {"change(pointer);", "the file gives it an address"},
        {"holder.data = get(); holder.data[0] = 1;", "the function allocates its memory"},
        {"static int calls; calls++;", "`static` inside a function"},
        {"look(pointer); look(&outside[1]); hook(outside[0] + *pointer);"}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        const char *source =
            arena_format(arena_of(state),
                         "extern int outside[9]; int *pointer = (int[9]){0}; struct { int *data; } holder;\n"
                         "void change(int *), look(const int *), hook(int), *get(void); void f(void) { %s }",
                         cases[i][0]);
        const Program *program = import_snippet(arena_of(state), source);
        assert_int_equal(program->parameters.count, 0);
        assert_int_equal(program->unchecked.count, cases[i][1] != NULL);
        if (cases[i][1])
            assert_contains(program->unchecked.items[0], cases[i][1]);
    }
}

static const Program *sketched(void **state, const char *body)
{
    const Program *program = import_snippet(
        arena_of(state), arena_format(arena_of(state), "int g(); int f(long n, int *a, int *b) { %s }", body));
    assert_null(verify_region(arena_of(state), program->sketch));
    return program;
}

static const char *sketch_of(void **state, const char *body)
{
    return stmt_text(arena_of(state), sketched(state, body)->sketch->body);
}

static void the_sketch_shows_accesses_past_any_obstacle(void **state)
{
    assert_contains(sketch_of(state, "for (long i = 0; i < n; i++) { if (g(a[i])) break; b[i] = 0; }"),
                    "for (long i = 0; i < n; i++) {\n    if (unknown(a[i]) != 0) {\n    }\n    b[i] = 0;");
    assert_contains(sketch_of(state, "return a[n];"), "a[n]");
    assert_contains(sketch_of(state, "for (long i = 0; i < n && a[i]; i++) ;"), "i < n; i++) {\n    if (a[i] != 0)");
    assert_contains(sketch_of(state, "while (g()) a[3]++;"), "turn < unknown()");
    assert_contains(sketch_of(state, "long i = 0; for (; i < n; i++) if (g()) break; return a[i];"), "i = unknown();");
    assert_contains(sketch_of(state, "while (g()) { a[n] = 1; int *t = a; a = b; b = t; }"),
                    "a[n] = 1;\n        b[n] = 1;");
}

static void pointers_that_the_sketch_loses_escape(void **state)
{
    const char *bodies[] = {"g(a + 1, b[0]);",       "g(&a);",
                            "((char *)a)[n] = *b;",  "int *p[] = {a}; *b = 0;",
                            "return (long)a;",       "int *p = b; p = a; b = 0; g(a);",
                            "static int *p; p = a;", "struct { int *p; } s = {a};",
                            "int *volatile p = a;"};
    for (int i = 0; i < COUNT_OF(bodies); i++) {
        const Parameter *parameters = sketched(state, bodies[i])->parameters.items;
        if (!parameters[1].escapes || parameters[2].escapes)
            fail_msg("only `a` escapes in %s", bodies[i]);
    }
    assert_true(sketched(state, "again: a[n] = 0; if (--n) goto again;")->parameters.items[1].escapes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(files_that_cannot_be_read_are_named),
        WORKSPACE_TEST(bad_input_gets_its_cause),
        WORKSPACE_TEST(deep_or_huge_code_is_refused),
        WORKSPACE_TEST(the_function_is_the_only_one_that_is_exported),
        WORKSPACE_TEST(the_signature_is_described),
        WORKSPACE_TEST(flags_reach_the_parser_and_hide_nothing),
        WORKSPACE_TEST(the_builtin_headers_can_be_elsewhere),
        WORKSPACE_TEST(the_hash_covers_what_the_function_uses),
        WORKSPACE_TEST(the_hash_covers_what_a_printed_declaration_hides),
        WORKSPACE_TEST(the_hash_covers_only_line_numbers_that_a_region_holds),
        WORKSPACE_TEST(floats_that_decide_an_integer_are_noticed),
        WORKSPACE_TEST(the_globals_that_a_call_uses_are_listed),
        WORKSPACE_TEST(a_write_that_cannot_be_checked_gets_a_note),
        WORKSPACE_TEST(the_sketch_shows_accesses_past_any_obstacle),
        WORKSPACE_TEST(pointers_that_the_sketch_loses_escape),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
