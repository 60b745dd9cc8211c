/* `whet verify`, on specializers that are right, wrong and broken. */
#include "tests/support/installed.h"
#include "tests/support/plugins.h"

#include <string.h>

static const char KERNEL[] =
    "void scale(int n, float a, const float *x, float *y) { for (int i = 0; i < n; i++) y[i] = a * x[i]; }\n";

static void a_wrong_claim_is_found_at_a_small_size_and_its_command_repeats_it(void **state)
{
    Workspace *workspace = *state;
    build_plugin(workspace, "'my plugin.so'", "-DEXAMPLE -DZERO=ONE_AT_SEVEN");
    const char *found = run_script(workspace, 1, "\"$built/whet\" verify --specializer 'my plugin.so' --only mine").out;
    assert_contains(found, "quotients in the example quotients, up to n=40\n");
    assert_contains(found, "On cpu, a variant with `mine` gave a wrong answer: at n=7, ");
    assert_contains(found, "the specializer `mine` asserts, in its pass `padding`: adding <nothing> changes nothing");
    assert_contains(found, "The choices: i.way=3,");
    assert_lacks(found, "bug in whet");
    const char *command = strstr(found, "whet verify ");
    assert_contains(command, " --at n=7\nFailed.\n");
    const char *again =
        run_script(workspace, 1,
                   arena_format(workspace->arena, "\"$built\"/%.*s --json", (int)strcspn(command, "\n"), command))
            .out;
    assert_contains(again, "\"passed\": false");
    assert_contains(again, "\"kind\": \"wrong\"");
    assert_contains(again, "\"sizes\": {\n          \"n\": 7\n");
}

static void the_sizes_that_an_assumption_lets_through_are_sought_out(void **state)
{
    Workspace *workspace = *state;
    write_file("kernel.c", "void f(int n, const int *x, int *y) { for (int i = 0; i < n; i++) y[i] = x[i] / 3; }\n");
    build_plugin(workspace, "mine.so", "-DBEFORE=ASSUME_MULTIPLE -DZERO=ONE_BELOW_TUNED");
    const char *verify = "whet verify kernel.c --specializer mine.so --only mine --set n=10100 --evaluations 1";
    assert_contains(run_expecting(workspace, 1, verify).out, "gave a wrong answer");
    assert_contains(run_expecting(workspace, 1, arena_format(workspace->arena, "%s --at n=100", verify)).out,
                    "0 variants passed 0 checks\n  `mine` was used, but to no avail: at those sizes, it ran the orig");
}

static void a_right_one_passes_at_sizes_that_are_made_up(void **state)
{
    Workspace *workspace = *state;
    write_file("kernel.c", KERNEL);
    const char *out = run_expecting(workspace, 0, "whet verify kernel.c --only elementwise --evaluations 2").out;
    assert_contains(out, "scale, up to n=100003\n  2 variants passed ");
    assert_contains(out, "  `elementwise` was in 2 of them\nPassed.\n");
}

static void made_up_sizes_keep_arrays_small_and_yield_to_the_users(void **state)
{
    Workspace *workspace = *state;
    write_file("kernel.c", "void f(long n, long m, float *x) { for (long i = 0; i < n * n * m; i++) x[i] = 1; }");
    assert_contains(run_expecting(workspace, 1, "whet verify kernel.c --only stencil").out, "up to n=131, m=131\n");
    assert_contains(run_expecting(workspace, 1, "whet verify kernel.c --only stencil --set m=2").out,
                    "up to n=517, m=2\n");
}

static void checking_nothing_is_a_failure(void **state)
{
    Workspace *workspace = *state;
    write_file("kernel.c", KERNEL);
    const char *out = run_expecting(workspace, 1, "whet verify kernel.c --only stencil").out;
    assert_contains(out, "`stencil` applied to nothing\nFailed: nothing was checked of `stencil`");
    build_plugin(workspace, "mine.so", "");
    out = run_expecting(workspace, 1, "whet verify kernel.c --specializer mine.so --only mine --without padding").out;
    assert_contains(out, "since it was refused:\n    kernel.c:1:");
}

static void a_fault_in_generating_is_a_failure(void **state)
{
    Workspace *workspace = *state;
    write_file("kernel.c", KERNEL);
    build_plugin(workspace, "mine.so", "'-DBEFORE=if (way == 2) __builtin_abort(); return'");
    const char *out = run_expecting(workspace, 1, "whet verify kernel.c --specializer mine.so").out;
    assert_contains(out, "On cpu, the specializer `mine` crashed in `specialize` (Aborted)\n");
    assert_contains(out, "whet verify kernel.c --specializer mine.so --device cpu --evaluations 1 --choose i.way=2\n");
    build_plugin(workspace, "mine.so", "'-DZERO=whet_new_variable(variant, \"t\", \"int\")'");
    assert_contains(run_expecting(workspace, 1, "whet verify kernel.c --specializer mine.so").out,
                    "the specializer `mine` built an invalid tree");
}

static void bad_input_is_named(void **state)
{
    static const char *const cases[][2] = {
        {"", "name what to check"},
        {"kernel.c", "name what to check"},
        {"--specializer mine.so", "WHET_EXAMPLE"},
        {"--specializer other.so --example no", "--example no: expected one of quotients"},
        {"kernel.c --specializer other.so --example quotients", "does not go with a C file"},
        {"--specializer other.so --set m=1", "in the example quotients:"},
        {"kernel.c --specializer mine.so --without mine", "leave no specializer to check"},
        {"kernel.c --only mine", "--only mine: expected one of"},
        {"kernel.c --only stencil --set n=1,2", "give one value"},
        {"kernel.c --only stencil --at a=1", "--at a=1: expected NAME=NUMBER"},
        {"kernel.c --only stencil --set n=9 --at n=11", "from 0 to 10"},
        {"kernel.c --only stencil --choose no=1", "--choose no=1"},
    };
    Workspace *workspace = *state;
    write_file("kernel.c", KERNEL);
    build_plugin(workspace, "mine.so", "");
    build_plugin(workspace, "other.so", "-DEXAMPLE");
    for (int index = 0; index < COUNT_OF(cases); index++)
        assert_contains(
            run_expecting(workspace, 2, arena_format(workspace->arena, "whet verify %s", cases[index][0])).err,
            cases[index][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(a_wrong_claim_is_found_at_a_small_size_and_its_command_repeats_it),
        WORKSPACE_TEST(the_sizes_that_an_assumption_lets_through_are_sought_out),
        WORKSPACE_TEST(a_right_one_passes_at_sizes_that_are_made_up),
        WORKSPACE_TEST(made_up_sizes_keep_arrays_small_and_yield_to_the_users),
        WORKSPACE_TEST(checking_nothing_is_a_failure),
        WORKSPACE_TEST(a_fault_in_generating_is_a_failure),
        WORKSPACE_TEST(bad_input_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
