/* Loaded code means what it did under the compiler and the flags of tuning. */
#include "ast/import/import.h"
#include "autotune/record/build_flags.h"
#include "autotune/record/description.h"
#include "autotune/runtime/recipe.h"
#include "tests/support/calling.h"
#include "tests/support/untimed_entry.h"

#include <stdio.h>

static const char SOURCE[] = "#ifndef X\n#define X 1\n#endif\n"
                             "static int outside(int n) { switch (n) { case 2: return X; } return 0; }\n"
                             "int f(int n, const float *x, float *y) {\n"
                             "    for (int i = 0; i < n; i++) y[i] = x[i] + 1;\n"
                             "    return outside(n);\n}\n";

/* Its arrays overlap, so that the variant goes through libwhet's hooks. All builds share one cache. */
static int result_with(Arena *arena, const char *cc, const char *flags, const char *compiler)
{
    Entry entry = untimed_entry(arena, SOURCE, cpu_device(arena), 100);
    entry.cc = cc;
    assert_null(split_words(arena, flags, &entry.flags));
    (void)remove("config.json");
    add_entry(arena, "config.json", entry);
    whet_function *f = open_or_fail((whet_options){.compiler = compiler});
    float x[3] = {0};
    int result = 0;
    CALL(f, whet_integer(2), WHET_ARRAY(x, 2), WHET_ARRAY(x + 1, 2), WHET_RESULT(&result));
    assert_true(x[2] == 2);
    assert_int_equal(whet_function_fallbacks(f), 1);
    whet_function_free(f);
    return result;
}

static void a_macro_counts_however_it_was_defined(void **state)
{
    Arena *arena = ((Workspace *)*state)->arena;
    assert_int_equal(result_with(arena, "gcc", "", NULL), 1);
    assert_int_equal(result_with(arena, "gcc -DX=2", "", NULL), 2);
    assert_int_equal(result_with(arena, "no-such-cc -DX=3", "", NULL), 3);
    assert_int_equal(result_with(arena, "gcc -DX=4", "", "clang-19"), 4);
    assert_int_equal(result_with(arena, "gcc", "-Wp,-MD,nowhere/f.d,-DX=5", NULL), 5);
    assert_int_equal(result_with(arena, "gcc", "--define-macro X=6", NULL), 6);
    assert_int_equal(result_with(arena, "gcc", "--define-macro=X=7 -Wp,-U,X -D X=8", NULL), 1);
}

static void a_baseline_build_drops_the_commands_instructions(void **state)
{
    StringList words = recipe_command(((Workspace *)*state)->arena, "ccache gcc -mavx2 -pipe", TARGET_BASELINE);
    assert_int_equal(words.count, 3);
    assert_string_equal(words.items[2], "-pipe");
}

static void the_cache_tells_compilers_apart(void **state)
{
    Arena *arena = ((Workspace *)*state)->arena;
    result_with(arena, "gcc", "", NULL), result_with(arena, "clang-19", "", NULL);
    assert_int_equal(count_occurrences(list_folder(*state, "cache"), ".so "), 2);
}

static void flags_do_not_disturb_what_libwhet_adds(void **state)
{
    Arena *arena = ((Workspace *)*state)->arena;
    assert_int_equal(result_with(arena, "gcc", "-Dlines=3 -D borrow -Wp,-Dannounce(a)=a -DX=lines", NULL), 3);
    assert_int_equal(result_with(arena, "gcc", "-fpack-struct", NULL), 1);
}

static void flags_in_a_file_are_an_obstacle(void **state)
{
    Arena *arena = ((Workspace *)*state)->arena;
    const char *error = NULL;
    write_file("kernel.c", SOURCE);
    const Program *program = import_program(arena, &(ImportRequest){.path = "kernel.c", .function = "f"}, &error);
    const Loading *loading =
        describe_loading(arena, program, (StringList){(const char *[]){"@flags"}, 1}, (long[3]){0}, NULL);
    assert_non_null(loading->obstacle);
    assert_contains(loading->obstacle, "@flags");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(a_macro_counts_however_it_was_defined),
        WORKSPACE_TEST(a_baseline_build_drops_the_commands_instructions),
        WORKSPACE_TEST(the_cache_tells_compilers_apart),
        WORKSPACE_TEST(flags_do_not_disturb_what_libwhet_adds),
        WORKSPACE_TEST(flags_in_a_file_are_an_obstacle),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
