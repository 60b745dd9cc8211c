/* `whet expr`, and libwhet-jit as it is installed. */
#include "tests/support/installed.h"

#include <string.h>

static const char USER[] =
    "#include \"tuned.c\"\n"
    "int main(void) {\n"
    "    static float x[5001], y[5001], r[5001], s, total;\n"
    "    for (int i = 0; i < 5001; i++) x[i] = i % 5, y[i] = i % 3;\n"
    "    blend(5001, r, 2, x, y, &s);\n"
    "    for (int i = 0; i < 5001; total += r[i] * r[i], i++) if (r[i] != 2 * x[i] + 3 * y[i]) return 1;\n"
    "    return s != total;\n"
    "}\n";

#define EXPR "\"$built/whet\" expr "

static void expressions_become_a_config_that_can_be_emitted(void **state)
{
    Workspace *workspace = *state;
    Ran ran = run_script(workspace, 0,
                         "mkdir out; " EXPR "'r = a*x + 3*y; s = sum(r*r)' --type float --set n=1e4 --set a=2 "
                         "--function blend -o out/blend.json");
    assert_contains(ran.out, "blend with n=10000");
    assert_contains(ran.out, "out/blend.c:\n  void blend(int64_t n, float *r, float a, const float *x, ");
    assert_string_equal(list_folder(workspace, "out"), "blend.c blend.json ");
    assert_true(conforms_to_schema(workspace, "out/blend.json"));
    run_expecting(workspace, 0, "whet emit out/blend.json --strict -o tuned.c");
    assert_contains(read_file(workspace, "tuned.c"), "whet_blend_run");
    write_file("user.c", USER);
    run_script(workspace, 0, "cc -O2 -fopenmp -Wall -Werror user.c -lm -o user; ./user");
}

static void a_limit_makes_it_search(void **state)
{
    Workspace *workspace = *state;
    skip_if_sanitized();
    Ran ran = run_script(workspace, 0, EXPR "'x - max(2*x)' --set n=1000 --evaluations 2 --threads 1 --json");
    assert_contains(ran.out, "\"trials\": 2");
    assert_lacks(ran.out, "The function is in");
    assert_contains(ran.err, "every rounding is kept");
    assert_contains(read_file(workspace, "expression.json"), "\"math\": \"exact\"");
    assert_true(file_exists("expression.c") && file_exists("expression.json"));
}

static void bad_input_changes_nothing(void **state)
{
    Workspace *workspace = *state;
    const char *printed = run_script(workspace, 0, EXPR "'r = x /* c */' --print").out;
    assert_contains(printed, "void expression(int64_t n, double *r, const double *x)");
    assert_contains(run_script(workspace, 2, EXPR "'r = (x' --set n=9").err, "expression:1:5: ");
    assert_contains(run_script(workspace, 2, EXPR "'r = x'").err, "--set n=LENGTH");
    assert_contains(run_script(workspace, 2, EXPR "'r = x' --set n=9 --function 'a b'").err, "--function a b");
    assert_contains(run_script(workspace, 2, EXPR "'r = x' --set n=9 -o expression.c").err, "-o names a config");
    assert_contains(run_script(workspace, 2, EXPR "'r = x' --set n=many").err, "many");
    assert_string_equal(list_folder(workspace, "."), "");

    write_file("expression.c", printed);
    run_script(workspace, 2, EXPR "'r = y' --set n=9 --math fast");
    assert_string_equal(read_file(workspace, "expression.c"), printed);
    write_file("expression.c", "int mine;\n");
    assert_contains(run_script(workspace, 2, EXPR "'r = x' --set n=9").err, "did not write it");
    assert_string_equal(read_file(workspace, "expression.c"), "int mine;\n");
}

static void the_example_finds_the_installed_whet_and_then_needs_none(void **state)
{
    Workspace *workspace = *state;
    skip_if_sanitized();
    install_whet(workspace);
    run_script(
        workspace, 0,
        "$compiler -Wall -Wextra -Werror \"$repository/examples/jit/vectors.c\" "
        "$(pkg-config --cflags --libs whet-jit) -Wl,-rpath,\"$(pkg-config --variable=libdir whet-jit)\" -o vectors");
    static const char *const runs[] = {"PATH=/usr/bin:/bin", "PATH=/none"};
    for (int index = 0; index < COUNT_OF(runs); index++) {
        Ran ran = run_script(
            workspace, 0,
            arena_format(workspace->arena,
                         "env -u WHET_PROGRAM %s XDG_CACHE_HOME=\"$PWD\" ./vectors\nrm -f \"$prefix/bin/whet\"",
                         runs[index]));
        assert_string_equal(ran.out, "energy: 500000, of 100000 floats\nsmoothed: -1 -1 1 1\n");
        assert_string_equal(ran.err, "");
    }
}

static void the_library_exports_only_its_header_which_is_strict_c_and_cxx(void **state)
{
    Workspace *workspace = *state;
    skip_if_sanitized();
    assert_string_equal(
        run_script(workspace, 0, "nm -D --defined-only \"$built/libwhet-jit.so\" | awk '$2 != \"A\" {printf $3 \" \"}'")
            .out,
        "whet_jit_call@@WHET_JIT_1 whet_jit_evaluate@@WHET_JIT_1 whet_jit_expressions@@WHET_JIT_1 "
        "whet_jit_free@@WHET_JIT_1 whet_jit_function@@WHET_JIT_1 whet_jit_new_sized@@WHET_JIT_1 "
        "whet_jit_specialize@@WHET_JIT_1 ");
    const char *dynamic = run_script(workspace, 0, "LC_ALL=C readelf -d \"$built/libwhet-jit.so\"").out;
    assert_contains(dynamic, "soname: [libwhet-jit.so.1]");
    assert_contains(dynamic, "[libwhet.so.1]");
    assert_lacks(dynamic, "libclang");

    write_file("user.c",
               "#include <whet/jit.h>\nwhet_jit *open_one(void) { return whet_jit_new(NULL, NULL, NULL); }\n");
    run_script(workspace, 0,
               "for cc in 'gcc -std=c11' 'g++ -xc++ -std=c++11'; do\n"
               "    $cc -pedantic-errors -Wall -Wextra -Wconversion -Werror -I\"$repository/include\" -c user.c\n"
               "    [[ $(nm user.o) == *'U whet_jit_new_sized'* ]]\n"
               "done");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(expressions_become_a_config_that_can_be_emitted),
        WORKSPACE_TEST(a_limit_makes_it_search),
        WORKSPACE_TEST(bad_input_changes_nothing),
        WORKSPACE_TEST(the_example_finds_the_installed_whet_and_then_needs_none),
        WORKSPACE_TEST(the_library_exports_only_its_header_which_is_strict_c_and_cxx),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
