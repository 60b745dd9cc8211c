/* Files as projects have them and as people save them, through the real program. */
#include "ast/text.h"
#include "tests/support/workspace.h"

#include <string.h>
#include <sys/stat.h>

#define ON_DEVICE " --set n=999 --device opencl --evaluations 1"

static const char *output_of(Workspace *workspace, const char *compiler, const char *files)
{
    run_expecting(workspace, 0,
                  arena_format(workspace->arena, "%s -O2 -fopenmp -Wall -Wextra -Werror %s -o program -lm -lOpenCL",
                               compiler, files));
    return run_expecting(workspace, 0, "./program").out;
}

/* Emits, and returns the warnings. */
static const char *expect_output(Workspace *workspace, const char *expected)
{
    const char *warnings = run_expecting(workspace, 0, "whet emit config.json -o tuned.c").err;
    assert_string_equal(output_of(workspace, "gcc", "kernel.c"), expected);
    assert_string_equal(output_of(workspace, "gcc", "tuned.c"), expected);
    return warnings;
}

static void line_numbers_keep_their_values(void **state)
{
    Workspace *workspace = *state;
    Arena *arena = workspace->arena;
    const char *source =
        read_file(workspace, arena_format(arena, "%s/tests/end_to_end/inputs/numbered.c", workspace->repository));
    write_file("kernel.c", source);
    run_expecting(workspace, 0, "whet tune kernel.c --function checked" ON_DEVICE);
    run_expecting(workspace, 0, "whet tune kernel.c --function stamped" ON_DEVICE);
    assert_string_equal(expect_output(workspace, "-12 -17 7 14 26 2574 36\n"), "");
    assert_contains(read_file(workspace, "tuned.c"), "whet_stamped_run");
    assert_string_equal(output_of(workspace, "clang-19", "tuned.c"), "-12 -17 7 14 26 2574 36\n");

    /* Only the function whose loop holds the number is tied to its place. */
    write_file("kernel.c", arena_format(arena, "int more;\n\n%s", source));
    const char *warnings = expect_output(workspace, "-14 -19 9 14 28 2772 38\n");
    assert_contains(warnings, "`stamped`");
    assert_contains(read_file(workspace, "tuned.c"), "whet_checked_run");

    write_file("kernel.c", replaced(arena, source, "    y[0] =", "    /* One more. */\n    y[0] ="));
    assert_contains(expect_output(workspace, "-12 -18 7 14 27 2673 37\n"), "`checked`");
}

static void an_entry_without_line_marks_serves_where_none_is_needed(void **state)
{
    Workspace *workspace = *state;
    write_file("kernel.c", "#include <stdio.h>\nstatic void note(void) { printf(\"%d\\n\", __LINE__); }\n"
                           "void f(int n, int *x) { note(); for (int i = 0; i < n; i++) x[i] *= 2; }\n"
                           "int main(void) { int x[] = {1, 2}; f(2, x); return x[1] != 4; }\n");
    run_expecting(workspace, 0, "whet tune kernel.c" ON_DEVICE);
    char *config = arena_format(workspace->arena, "%s", read_file(workspace, "config.json"));
    static const char earlier[] = "\"hash\": \"fee1d5d8192bbee7";
    memcpy(strstr(config, "\"hash\": "), earlier, sizeof earlier - 1);
    write_file("config.json", config);
    assert_string_equal(expect_output(workspace, "2\n"), "");
    assert_contains(read_file(workspace, "tuned.c"), "whet_f_run");

    write_file("kernel.c", arena_format(workspace->arena, "\n%s", read_file(workspace, "kernel.c")));
    assert_contains(expect_output(workspace, "3\n"), "has changed");
}

static void callers_of_a_device_variant_may_wait_for_each_other(void **state)
{
    Workspace *workspace = *state;
    write_file("kernel.c",
               "#include <pthread.h>\n#include <stdio.h>\n#include <unistd.h>\n"
               "static pthread_barrier_t both;\nstatic int halves[2][99];\n"
               "void f(int n, int *mine, const int *theirs, int together)\n{\n"
               "    for (int i = 0; i < n; i++) mine[i] = i;\n    if (together) pthread_barrier_wait(&both);\n"
               "    for (int i = 0; i < n; i++) mine[n + i] = 2 * theirs[i];\n}\n"
               "static void *other(void *unused) { f(40, halves[1], halves[0], 1); return unused; }\n"
               "int main(void) { pthread_t thread; alarm(60); pthread_barrier_init(&both, 0, 2);\n"
               "    pthread_create(&thread, 0, other, 0); f(40, halves[0], halves[1], 1); pthread_join(thread, 0);\n"
               "    printf(\"%d %d\\n\", halves[0][79], halves[1][78]); }\n");
    run_expecting(workspace, 0, "whet tune kernel.c --set together=0" ON_DEVICE);
    assert_string_equal(expect_output(workspace, "78 76\n"), "");
}

static void a_reserved_name_is_pointed_out(void **state)
{
    Workspace *workspace = *state;
    static const char *const cases[][3] = {
        {"", "int whet = 2; x[0] = whet;", "kernel.c:2:29: rename `whet`"},
        {"static int whet_context = 3;", "x[0] = whet_context;", "kernel.c:1:12: rename `whet_context`"},
        {"#define whet_min(a, b) 0", "", "kernel.c:1:9: rename `whet_min`"},
        {"enum { WHET_COMMON_1 };", "", "rename `WHET_COMMON_1`"},
        {"static int g(int whet_a) { return whet_a; }", "x[0] = g(n);", "rename `whet_a`"},
    };
    for (int index = 0; index < COUNT_OF(cases); index++) {
        write_file("kernel.c", arena_format(workspace->arena, "%s\nvoid f(int n, int *x) { %s }\n", cases[index][0],
                                            cases[index][1]));
        assert_contains(run_expecting(workspace, 2, "whet tune kernel.c --set n=9").err, cases[index][2]);
    }
}

static void other_names_and_the_rest_of_an_emitted_file_can_be_tuned(void **state)
{
    Workspace *workspace = *state;
    write_file(
        "kernel.c",
        "struct { int whet_a; } pair;\n"
        "void f(int n, int *whetstone) { for (int whether = 0; whether < n; whether++) whetstone[whether] = 1; }\n"
        "void g(int n, int *x) { for (int i = 0; i < n; i++) x[i] *= 2; }\n");
    run_expecting(workspace, 0, "whet tune kernel.c --function f" ON_DEVICE);
    run_expecting(workspace, 0, "whet emit config.json -o tuned.c");
    assert_contains(run_expecting(workspace, 2, "whet tune tuned.c --function f" ON_DEVICE).err, "tune its source");
    run_expecting(workspace, 0, "whet tune tuned.c --function g -o again.json --set n=9 --device cpu --evaluations 1");
}

static const char *as_windows_saves_it(Arena *arena, const char *text)
{
    Text saved = {.arena = arena};
    text_add(&saved, "\xEF\xBB\xBF");
    for (; *text; text++)
        text_add(&saved, "%s%c", *text == '\n' ? "\r" : "", *text);
    return text_string(&saved);
}

static void line_ends_and_odd_names_change_nothing(void **state)
{
    Workspace *workspace = *state;
    Arena *arena = workspace->arena;
    static const char source[] =
        "#include <stdio.h>\n"
        "#define DOUBL\xC3\x89(x) \\\n\t(2 * (x))\n"
        "int size(int n, const int *\xCE\xB1)\n{\n"
        "\tint \xCE\xA3 = 0; // \xE5\x90\x88\xE8\xA8\x88 */ \"%s\n"
        "\tfor (int i = 0; i < n; i++)\n\t\t\xCE\xA3 += \\\n\t\t\tDOUBL\xC3\x89(\xCE\xB1[i]);\n"
        "\treturn \xCE\xA3;\n}\n"
        "int main(void) { printf(\"%d\\n\", size(3, (int[]){1, 2, 3})); }";
#define ODD_PATH "$(x)*/\"%s'\\\xC3\xA9.c"
    assert_false(mkdir("$(x)*", 0777));
    write_file(ODD_PATH, as_windows_saves_it(arena, source));
    run_expecting(workspace, 0, "whet tune " ODD_PATH ON_DEVICE);
    write_file("config.json", as_windows_saves_it(arena, read_file(workspace, "config.json")));
    assert_contains(run_expecting(workspace, 0, "whet explain config.json").out,
                    ODD_PATH ":7:2: loop `i` runs in parallel");

    run_expecting(workspace, 0, "whet emit config.json -o tuned.c --strict");
    assert_string_equal(output_of(workspace, "gcc", "tuned.c"), "12\n");
    write_file(ODD_PATH, source);
    run_expecting(workspace, 0, "whet emit config.json -o tuned.c --strict");
    assert_string_equal(output_of(workspace, "clang-19", "tuned.c"), "12\n");
    assert_lacks(read_file(workspace, "tuned.c"), "#line");
    assert_contains(read_file(workspace, "tuned.c"), "whet_size_run");
}

static void static_functions_and_linked_code_are_tuned_in_one_file(void **state)
{
    Workspace *workspace = *state;
    write_file("other.c", "int bias(void) { return 7; }\n");
    write_file("unneeded.c", "void start(void) {}\n");
    write_file("kernel.c", "#include <stdio.h>\nint bias(void); void start(void);\n"
                           "static void fill(int n, int *x) { for (int i = 0; i < n; i++) x[i] = i; }\n"
                           "static int add(int n, const int *x)\n"
                           "{ int s = bias(); for (int i = 0; i < n; i++) s += x[i]; return s; }\n"
                           "int main(void) { int x[100]; start(); fill(100, x); printf(\"%d\\n\", add(100, x)); }\n");
    run_expecting(workspace, 0, "gcc -c other.c");
    assert_contains(run_expecting(workspace, 2, "whet tune kernel.c --function add" ON_DEVICE).err,
                    "nothing defines `bias`;");
    assert_contains(run_expecting(workspace, 2, "whet tune kernel.c --function add --link=-lbias" ON_DEVICE).err,
                    "after --");
    run_expecting(workspace, 0, "whet tune kernel.c --function add --link other.o" ON_DEVICE);
    run_expecting(workspace, 0, "whet tune kernel.c --function fill" ON_DEVICE);
    run_expecting(workspace, 0, "whet emit config.json -o tuned.c --strict");
    assert_contains(read_file(workspace, "tuned.c"), "whet_fill_run");
    assert_contains(read_file(workspace, "tuned.c"), "whet_add_run");
    assert_string_equal(output_of(workspace, "gcc", "tuned.c other.o unneeded.c"), "4957\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(line_numbers_keep_their_values),
        WORKSPACE_TEST(an_entry_without_line_marks_serves_where_none_is_needed),
        WORKSPACE_TEST(callers_of_a_device_variant_may_wait_for_each_other),
        WORKSPACE_TEST(a_reserved_name_is_pointed_out),
        WORKSPACE_TEST(other_names_and_the_rest_of_an_emitted_file_can_be_tuned),
        WORKSPACE_TEST(line_ends_and_odd_names_change_nothing),
        WORKSPACE_TEST(static_functions_and_linked_code_are_tuned_in_one_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
