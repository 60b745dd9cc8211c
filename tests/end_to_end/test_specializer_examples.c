/* The example specializers and the tutorial, built out of tree against an installed whet. */
#include "tests/support/installed.h"

#include <string.h>

static const char *in_repository(Workspace *workspace, const char *path)
{
    return read_file(workspace, arena_format(workspace->arena, "%s/%s", workspace->repository, path));
}

/* Returns what `whet verify` prints for the example's kernel. */
static const char *build_and_verify(Workspace *workspace, const char *name, const char *kernel, const char *options)
{
    Arena *arena = workspace->arena;
    assert_in_range(
        count_occurrences(in_repository(workspace, arena_format(arena, "examples/specializers/%s.c", name)), "\n"), 1,
        119);
    return run_script(workspace, 0,
                      arena_format(arena,
                                   "name=%s; cp \"$repository\"/examples/specializers/{$name,kernels/%s}.c .\n"
                                   "cc -Wall -Wextra -Werror -shared -fPIC $name.c $(pkg-config --cflags --libs "
                                   "whet-specializer) -o $name.so\n"
                                   "whet verify --specializer $name.so --evaluations 2 >&2\n"
                                   "whet verify %s.c --specializer $name.so --evaluations 1 %s",
                                   name, kernel, kernel, options))
        .out;
}

static void the_examples_apply_and_are_right(void **state)
{
    install_whet(*state);
    assert_contains(build_and_verify(*state, "quotient", "quantize", "--math exact"), "`quotient` was in 1");
    assert_contains(build_and_verify(*state, "estrin", "feedback", ""), "`estrin` was in 1");
    assert_contains(build_and_verify(*state, "running_sum", "box", "--set n=40000 --set width=30 --device opencl"),
                    "`running_sum` was in 1");

    /* Each of these would be wrong as a running sum. */
    static const char *const WINDOWS[] = {"int s = 0; for (int k = 0; k < 40; k++) s += x[i + 2 * k];",
                                          "int s = 0; for (int k = 0; k < 40; k++) s += y[i + k];",
                                          "int s = 0; for (int k = 0; k < i; k++) s += x[i + k];",
                                          "int s = 0; if (x[i]) for (int k = 0; k < 40; k++) s += x[i + k];",
                                          "float s = 0; for (int k = 0; k < 40; k++) s += x[i + k];"};
    for (int k = 0; k < COUNT_OF(WINDOWS); k++) {
        write_file("other.c",
                   arena_format(((Workspace *)*state)->arena,
                                "void f(int n, const int *x, int *y) { for (int i = 0; i < n; i++) { %s y[i] = s; } }",
                                WINDOWS[k]));
        assert_contains(
            run_script(*state, 1, "whet verify other.c --specializer running_sum.so --set n=100 --evaluations 1").out,
            "applied to nothing");
    }
}

/* A block of C is the file that its first line names, and a block of shell is run. */
static void the_tutorial_runs_as_it_is_written(void **state)
{
    Workspace *workspace = *state;
    Arena *arena = workspace->arena;
    install_whet(workspace);
    int files = 0, scripts = 0;
    for (const char *at = in_repository(workspace, "docs/specializers.md"); (at = strstr(at, "\n```"));) {
        const char *language = at + strlen("\n```"), *start = strchr(language, '\n') + 1,
                   *end = strstr(start, "\n```\n");
        const char *block = arena_string(arena, start, (size_t)(end + 1 - start));
        if (strncmp(language, "c\n", 2) == 0) {
            const char *name = block + strlen("/* ");
            write_file(arena_string(arena, name, strcspn(name, " ")), block);
            files++;
        } else {
            assert_lacks(run_script(workspace, 0, block).err, "invalid tree");
            scripts++;
        }
        at = end + strlen("\n```");
    }
    assert_true(files == 4 && scripts == 2);
    assert_contains(read_file(workspace, "norms.json"), "\"function\": \"norms\"");
    assert_contains(read_file(workspace, "tuned.c"), "void potential(");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(the_examples_apply_and_are_right),
        WORKSPACE_TEST(the_tutorial_runs_as_it_is_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
