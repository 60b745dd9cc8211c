/* What a function is tuned for: --threads, --cc and --deterministic, and the limit that those threads have. */
#include "tests/support/sample_entry.h"
#include "tests/support/workspace.h"

static void copy_input(Workspace *workspace, const char *name)
{
    write_file(name, read_file(workspace, arena_format(workspace->arena, "%s/tests/backends/openmp/inputs/%s",
                                                       workspace->repository, name)));
}

static void the_threads_the_compiler_and_the_limit_are_recorded(void **state)
{
    Workspace *workspace = *state;
    write_file("kernel.c", "int omp_get_max_threads(void);\n"
                           "void axpy(int n, const double *x, double *y)\n{\n"
                           "#if defined _OPENMP && defined __clang__\n"
                           "    if (omp_get_max_threads() != 1) __builtin_trap();\n"
                           "#endif\n"
                           "    for (int i = 0; i < n; i++) y[i] += 2 * x[i];\n}\n");
    run_expecting(workspace, 0,
                  "env CC=absent-cc OMP_NUM_THREADS=5 whet tune kernel.c --set n=20000 --device cpu --evaluations 1 "
                  "--threads 1 --cc /usr/bin/clang-19");
    assert_true(conforms_to_schema(workspace, "config.json"));
    Entry entry = load_entries(workspace->arena, "config.json").items[0];
    assert_int_equal(entry.device.threads, 1);
    assert_string_equal(entry.cc, "clang-19");
    assert_contains(entry.compiler, "clang version 19");
    assert_false(entry.deterministic);
    assert_true(entry.limit.operations == 2 * 20000 && entry.limit.bytes == 3 * 8 * 20000);
    assert_true(entry.limit.operations_per_second > 1e7 && entry.limit.operations_per_second < 1e12);
    assert_true(entry.limit.bytes_per_second > 1e7 && entry.limit.bytes_per_second < 5e12);

    const char *text = run_expecting(workspace, 0, "whet explain config.json").out;
    assert_contains(text, " of the limit, which ");
    assert_contains(text, "Tuned for 1 thread and with clang-19.\n");
}

static void a_deterministic_function_gives_the_same_bits_however_it_is_called(void **state)
{
    Workspace *workspace = *state;
    copy_input(workspace, "same_bits.c");
    copy_input(workspace, "check.h");
    run_expecting(workspace, 0,
                  "env OMP_WAIT_POLICY=passive whet tune same_bits.c --function f --set n=100000 --device cpu "
                  "--evaluations 1 --threads 3 --deterministic");
    assert_true(conforms_to_schema(workspace, "config.json"));
    Entry entry = load_entries(workspace->arena, "config.json").items[0];
    assert_true(entry.deterministic && entry.device.threads == 3);
    assert_contains(run_expecting(workspace, 0, "whet explain config.json").out, "the same bits");

    /* The driver needs a variant's text, which an entry has even where its original won a close race. */
    write_file("config.json", replaced(workspace->arena, read_file(workspace, "config.json"),
                                       entry.original_won ? "\"winner\": \"original\"" : "\"winner\": \"variant\"",
                                       "\"winner\": \"variant\""));
    run_expecting(workspace, 0, "whet emit config.json -o tuned.c --strict");
    run_expecting(workspace, 0, "gcc -O2 -fopenmp tuned.c -lm -o tuned");
    const char *digests = run_expecting(workspace, 0, "env OMP_WAIT_POLICY=passive ./tuned").out;
    assert_contains(digests, "30011: ");
    assert_lacks(digests, "differs");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(the_threads_the_compiler_and_the_limit_are_recorded),
        WORKSPACE_TEST(a_deterministic_function_gives_the_same_bits_however_it_is_called),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
