/* The text around a function, compiled in a folder without the user's headers and run with a program's own imports. */
#include "ast/import/surroundings.h"
#include "ast/text.h"
#include "tests/support/workspace.h"

#include <string.h>
#include <sys/stat.h>

typedef struct {
    Surroundings around;
    const char *text;    /* with the definition in its place */
    const char *imports; /* their names, with a `!` after those that are written */
} Result;

/* The function is `f`. `flags` are split at spaces. */
static Result surround(void **state, const char *source, const char *flags)
{
    Arena *arena = ((Workspace *)*state)->arena;
    ImportRequest request = {.path = "kernel.c", .function = "f"};
    for (const char *at = flags; *at; at += strcspn(at, " "), at += *at == ' ')
        PUSH(arena, request.flags, arena_string(arena, at, strcspn(at, " ")));
    write_file(request.path, source);
    const char *error = "";
    const Program *program = import_program(arena, &request, &error);
    if (!program) {
        fail_msg("%s", error);
        return (Result){.text = "", .imports = ""};
    }

    Result result = {.around = find_surroundings(arena, &request, program), .imports = ""};
    Span span = program->definition;
    result.text = arena_format(arena, "%s%.*s\n\n\n%s", result.around.before, (int)(span.end - span.begin),
                               program->source + span.begin, result.around.after);
    FOR_EACH (import, result.around.imports)
        result.imports = arena_format(arena, "%s%s%s%s", result.imports, *result.imports ? " " : "", import->name,
                                      import->written ? "!" : "");
    return result;
}

/* `driver` defines the imports. `expression` must hold once it is linked with the text as a shared object. */
static void assert_runs(void **state, Result result, const char *imports, const char *driver, const char *expression)
{
    Workspace *workspace = *state;
    Arena *arena = workspace->arena;
    if (result.around.obstacle)
        fail_msg("%s", result.around.obstacle);
    assert_string_equal(result.imports, imports);
    Text text = {.arena = arena};
    text_add(&text, "%s\n__attribute__((visibility(\"default\"))) int whet_call(void) { return f(); }\n", result.text);
    FOR_EACH (import, result.around.imports)
        text_add(&text, "void *whet_address_%s = (void *)&%s;\n", import->name, import->name);
    mkdir("away", 0700);
    write_file("away/loaded.c", text_string(&text));
    write_file("away/driver.c",
               arena_format(arena, "%s\nint whet_call(void);\nint main(void) { int f = whet_call(); return !(%s); }\n",
                            driver, expression));
    run_expecting(workspace, 0,
                  "gcc -shared -fPIC -fvisibility=hidden -fopenmp -Werror=implicit-function-declaration away/loaded.c "
                  "-o away/loaded.so -lm");
    run_expecting(workspace, 0, "gcc away/driver.c away/loaded.so -o away/driver");
    run_expecting(workspace, 0, "away/driver");
}

static void assert_refused(void **state, const char *source, const char *message)
{
    const char *obstacle = surround(state, source, "").around.obstacle;
    assert_contains(obstacle ? obstacle : "no obstacle", message);
}

static void what_is_not_reached_is_dropped(void **state)
{
    Result result = surround(state,
                             "#include <stdbool.h>\n#include <stdio.h>\n"
                             "struct flags { bool on; };\n"
                             "int warns(void) { int a[1]; char *p = 1.5 > 1 ? a : 0; return *p; }\n"
                             "#define API\n"
                             "/* About the logger. */\n"
                             "API void logger(const char *); // unused\n"
                             "static float big[1000]; static const int two = 2;\n"
                             "struct node *first(void);\n"
                             "int length(struct node *);\n"
                             "__attribute__((constructor)) static void start(void) { logger(\"start\"); }\n"
                             "void other(void) {\n"
                             "#define THREE 3\n"
                             "#pragma omp parallel for\n"
                             "    for (int i = 0; i < 9; i++) big[i] = 0;\n"
                             "};\n"
                             "static int later(int);\n"
                             "int length(struct node *list) { return list == 0; }\n"
                             "int f(void) { fflush(stdout); return later(two) + length(0); }\n"
                             "inline int triple(int x) { return THREE * x; }\n"
                             "static int later(int x) { return triple(x); }\n"
                             "int main(void) { other(); return f(); }",
                             "");
    assert_runs(state, result, "", "", "f == 7");
    static const char *const GONE[] = {"logger", "big", "start", "other", "main", "unused", "pragma", "first"};
    for (int i = 0; i < COUNT_OF(GONE); i++)
        assert_lacks(result.text, GONE[i]);
    assert_false(result.around.has_state || result.around.tests_instructions);
}

static void headers_are_written_in(void **state)
{
    mkdir("include", 0700);
    write_file("include/once.h",
               "\xef\xbb\xbf#pragma once\r\n#include <math.h>\r\nstruct pair { int a, b; enum { C } c; }; // end");
    write_file("guarded.h", "#ifndef G\n#define G\n#include <once.h>\nstatic int one(void) { return 1; }\n#endif\n");
    write_file("list.h", "X(10)\nX(20)\n");
    write_file("forced.h", "typedef int number;\n#include \"guarded.h\"\n");
    write_file("macros.h", "#define HUNDRED 100\nthis is not read\n");
    Result result = surround(state,
                             "\xef\xbb\xbf#include \"guarded.h\"\n#define NAME <once.h>\n#include NAME\n"
                             "#if 0\n#include \"/nowhere/else.h\"\n#endif\n"
                             "static const int values[] = {\n#define X(n) n,\n#include \"list.h\"\n#undef X\n};\n"
                             "static int sum(void) { return 0\n#define X(n) + n\n#include \"list.h\"\n; }\n"
                             "number f(void) { struct pair p = {one(), HUNDRED};\n"
                             "    return p.a + p.b + values[1] + sum() + (int)sqrt(p.b) + (int)strlen(\"ab\"); }\n",
                             "-I include -include forced.h -imacros macros.h -include string.h");
    assert_runs(state, result, "", "", "f == 163");
    assert_lacks(result.text, "/nowhere");
    assert_int_equal(count_occurrences(result.text, "struct pair {"), 1);
}

static void state_is_the_programs(void **state)
{
    Result result =
        surround(state,
                 "int unrelated(void);\n"
                 "static int count, spare = 5, *cursor = &spare;\n"
                 "extern double grid[][3]; double grid[2][3]; double grid[2][3] = {{1}};\n"
                 "struct config { int config; } config = {1};\n"
                 "static struct { int (*hook)(void); int n; } table[] = {{unrelated, 1},\n {unrelated, 2}};\n"
                 "static int *const where = &count;\n"
                 "#define COUNTER(name) static int name##_count = 1\n"
                 "COUNTER(hit);\n"
                 "void reset(void) { table[0].n = 0; }\n"
                 "int f(void) { extern short inner[]; ++*where; hit_count++;\n"
                 "    return (int)grid[1][2] + config.config + table[1].n + inner[1] + count\n"
                 "        + (int)(sizeof table / sizeof *table); }\n"
                 "#define count a_later_macro\n",
                 "");
    assert_runs(state, result, "count! grid config table hit_count! inner",
                "int count = 10, hit_count, config = 200; double grid[2][3] = {{0}, {0, 0, 3000}};\n"
                "struct { void *p; int n; } table[2] = {{0}, {0, 40000}}; short inner[] = {0, 7};",
                "f == 43220 && count == 11 && hit_count == 1");
    const Import *grid = &result.around.imports.items[1], *table = &result.around.imports.items[3];
    assert_string_equal(grid->type, "double[2][3]");
    assert_true(grid->is_number && grid->scalar == TYPE_F64 && grid->element_bytes == 8 && grid->elements == 6);
    assert_string_equal(table->type, "struct {...}[2]");
    assert_true(!table->is_number && table->element_bytes == 16 && table->elements == 2);
    assert_int_equal(result.around.imports.items[5].elements, 0);
}

static void what_cannot_change_is_copied(void **state)
{
    assert_runs(state,
                surround(state,
                         "static int weights[] = {1, 2, 3}, scale = 2, set_by_main = 1, lent[1] = {1};\n"
                         "float only_measured[] = {1, 2};\n"
                         "_Static_assert(sizeof only_measured == 8, \"\");\n"
                         "static int *const literal = (int[]){1};\n"
                         "void fill(int *);\n"
                         "static int total(const int *p) { static int n = 3; int s = 0;\n"
                         "    for (int i = 0; i < n; i++) s += *p++;\n return s; }\n"
                         "int f(void) { return scale * total(weights) + set_by_main + lent[0] + *literal; }\n"
                         "int main(void) { int *p = lent; fill(p); set_by_main = weights[0]; }\n",
                         ""),
                "set_by_main lent literal", "int set_by_main = 100, lent[1] = {200}, x = 400, *literal = &x;",
                "f == 712");
}

static void an_address_that_matters_is_the_programs(void **state)
{
    assert_runs(state,
                surround(state,
                         "#include <stdlib.h>\n"
                         "static const int none = 0;\n"
                         "extern const int *chosen; extern int (*hook)(int);\n"
                         "int deep(void);\n"
                         "static int special(int x)\n{\n#if 1\n    return x + deep();\n#endif\n}\n"
                         "static int twice(int x) { return 2 * x; }\n"
                         "static int apply(int (*g)(int), int x) { return g(x); }\n"
                         "static int order(const void *a, const void *b) { return *(int *)a - *(int *)b; }\n"
                         "static const int *nothing(void) { return &none; }\n"
                         "int f(void) { int v[] = {5, 4}; qsort(v, 2, sizeof *v, order);\n"
                         "    return (chosen == nothing()) + (hook == special) + apply(twice, v[0]); }\n",
                         ""),
                "none chosen hook special",
                "const int none = 0, *chosen = &none; int special(int x) { return x; } int (*hook)(int) = special;",
                "f == 10");
}

static void a_walk_through_a_table_needs_no_identity(void **state)
{
    static const char SOURCE[] = "static const int t[] = {1, 2};\n"
                                 "int f(const int *from) { int s = 0; const int *p = t, *end = t + 2;\n"
                                 "    for (; p != end; p++) s += *p;\n return s; }\n";
    assert_string_equal(surround(state, SOURCE, "").imports, "");
    const char *other = replaced(((Workspace *)*state)->arena, SOURCE, "for (;", "for (p = from;");
    assert_string_equal(surround(state, other, "").imports, "t");
}

static void functions_from_elsewhere_are_imports(void **state)
{
    mkdir("vendor", 0700);
    write_file("vendor/vendor.h", "int vendor_sum(int);\nextern int vendor_level;\n"
                                  "static inline int vendor(void) { return vendor_sum(vendor_level); }\n");
    Result result = surround(state, "#include <vendor.h>\nint f(void) { return vendor(); }\n", "-isystem vendor");
    assert_null(result.around.obstacle);
    assert_string_equal(result.imports, "vendor_sum vendor_level");

    result = surround(state,
                      "#include <omp.h>\n#include <assert.h>\n#include <errno.h>\n#include <tgmath.h>\n"
                      "double j0(double); void exit(int); int error(int);\n"
                      "__attribute__((visibility(\"hidden\"))) int hidden(void);\n"
                      "int labelled(void) __asm__(\"other\");\n"
                      "__attribute__((weak)) int replaceable(void) { return 0; }\n"
                      "void release(int *); static void leave(int *p) { release(p); }\n"
                      "int f(void) { int x __attribute__((cleanup(leave))) = 8; assert(x); errno = 0;\n"
                      "    if (__builtin_expect(omp_get_thread_num(), 0)) exit(1);\n"
                      "    return (int)(sqrt(x + 1) - j0(0)) + error(1) + hidden() + labelled() + replaceable(); }\n",
                      "");
    assert_runs(state, result, "error hidden labelled replaceable release",
                "int left; void release(int *p) { left = *p; } int error(int x) { return 10 * x; }\n"
                "int hidden(void) { return 100; } int labelled(void) { return 1000; }\n"
                "int replaceable(void) { return 10000; }",
                "f == 11112 && left == 8");
    assert_true(result.around.imports.items[0].is_function);
    assert_string_equal(result.around.imports.items[0].type, "int (int)");
}

static void pragmas_and_other_branches_compile(void **state)
{
    Result result = surround(state,
                             "int threads, i, mine, level;\n#pragma omp threadprivate(mine)\n"
                             "#pragma omp declare simd uniform(q)\nint unused(int q) { return q; }\n"
                             "_Pragma(\"omp declare simd uniform(r)\") int unused_too(int r) { return r; }\n"
                             "#define PACKED _Pragma(\"pack(1)\")\n"
                             "PACKED void nothing(void);\nstruct tight { char c; int n; };\n"
                             "static int for_gcc(void) { return level; }\n"
                             "int verbose;\n"
                             "#define TEAM threads\n"
                             "static int count(void) { int n = 0, i;\n"
                             "#pragma omp parallel num_threads(TEAM) reduction(+ : n) private(i)\n    n++;\n"
                             "#ifdef DEBUG\n    verbose++;\n#endif\n"
                             "#if defined __clang__ && !defined __AVX512F__\n    return n;\n"
                             "#else\n    return n + for_gcc();\n#endif\n}\n"
                             "int f(void) { return count() + (int)sizeof(struct tight); }\n",
                             "-fopenmp");
    assert_runs(state, result, "threads level", "int threads = 1, level = 10;", "f == 16");
    assert_true(result.around.tests_instructions);
}

static void line_numbers_hold(void **state)
{
    write_file("lines.h", "void a(void);\n\nstatic int in_header(void) { return __LINE__; }\n");
    assert_runs(state,
                surround(state,
                         "#include \"lines.h\"\nvoid b(void)\n{\n}\nint t[] = {1,\n2}; static int last(void);\n"
                         "int f(void) { return t[0] + in_header() + 10 * __LINE__ + 100 * last(); }\n"
                         "void c(void);\nstatic int last(void) { return __LINE__; }\n",
                         ""),
                "t", "int t[2];", "f == 973");
    assert_runs(state, surround(state, "#include \"lines.h\"\nint f(void) { return in_header(); }\n", ""), "", "",
                "f == 3");
    assert_lacks(surround(state, "#include \"lines.h\"\nint f(void) { return 1; }\n", "").text, "#line");
}

static void the_functions_own_state_is_reported(void **state)
{
    Result result = surround(state, "int f(void) { static int calls; return ++calls; }", "");
    assert_runs(state, result, "", "", "f == 1");
    assert_true(result.around.has_state);
    assert_false(surround(state, "int f(int i) { static int t[] = {1, 2}; return t[i]; }", "").around.has_state);
}

static void obstacles_are_named(void **state)
{
    assert_refused(state, "_Thread_local int t;\nint f(void) { return t; }", "line 2: `t` is thread-local");
    assert_refused(state, "int t;\n#pragma omp threadprivate(t)\nint f(void) { return t; }", "`t` is thread-local");
    write_file("next.h", "\nstatic int next(void) { static int seed; return seed++; }\n");
    assert_refused(state, "\n\n#include \"next.h\"\nint f(void) { return next(); }",
                   "line 3: in next.h:2, `seed` is `static` inside `next`");
    write_file("body.h", "return 1;\n");
    assert_refused(state, "int f(void) {\n#include \"body.h\"\n}", "line 1: `f` includes a file");
    assert_refused(state,
                   "#define MODULE typedef int t; __attribute__((constructor)) void start(void) {}\nMODULE\n"
                   "int f(void) { return 0; }",
                   "line 2: `start` would run once more");
    assert_refused(state, "__attribute__((destructor)) void f(void) {}", "`f` would run once more");
    assert_refused(state, "int f(void) { return g(); }", "`g` is called before it is declared");
    assert_refused(state, "int (*p)(void);\nint f(void) { return p == f; }", "`f` uses its own address");
    assert_refused(state, "int a; extern int b __attribute__((alias(\"a\")));\nint f(void) { return b; }",
                   "`b` is an alias");
    assert_refused(state, "int f(void) { extern int v __asm__(\"w\"); return v; }", "`v` has an asm label");
    assert_refused(state, "typedef int row[]; row r = {1, 2};\nint f(void) { return r[1]; }", "`r` takes its size");
    assert_refused(state, "#ifdef __clang__\nstatic int n;\n#else\nstatic long n;\n#endif\nint f(void) { return n++; }",
                   "line 4: `n` is declared in a branch");
    assert_refused(state,
                   "#define STATE(x) static int x; static int get(void) { return x; }\nSTATE(s)\n"
                   "int f(void) { s++; return get(); }",
                   "`get` would mean something else");
    assert_refused(state,
                   "#if __has_include(\"body.h\")\n#define N 1\n#else\n#define N 2\n#endif\nint f(void) { return N; }",
                   "`f` would mean something else");
    assert_refused(state, "int a, *const p = &a;\nint f(void) { return *p; }",
                   "does not compile apart from its project");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(what_is_not_reached_is_dropped),
        WORKSPACE_TEST(headers_are_written_in),
        WORKSPACE_TEST(state_is_the_programs),
        WORKSPACE_TEST(what_cannot_change_is_copied),
        WORKSPACE_TEST(an_address_that_matters_is_the_programs),
        WORKSPACE_TEST(a_walk_through_a_table_needs_no_identity),
        WORKSPACE_TEST(functions_from_elsewhere_are_imports),
        WORKSPACE_TEST(pragmas_and_other_branches_compile),
        WORKSPACE_TEST(line_numbers_hold),
        WORKSPACE_TEST(the_functions_own_state_is_reported),
        WORKSPACE_TEST(obstacles_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
