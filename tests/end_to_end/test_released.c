/* What the first release left in users' projects still works. It wrote all of inputs/release-1, which stays as it is.
 * Its captures are in inputs/capture-1. */
#include "autotune/record/journal.h"
#include "tests/support/released.h"
#include "tests/support/sample_entry.h"
#include "tests/support/workspace.h"

#include <string.h>

static const char *in_repository(Workspace *workspace, const char *path)
{
    return arena_format(workspace->arena, "%s/%s", workspace->repository, path);
}

static const char *sample_path(Workspace *workspace, const char *name)
{
    return in_repository(workspace, arena_format(workspace->arena, "tests/end_to_end/inputs/release-1/%s", name));
}

static const char *copy_sample(Workspace *workspace, const char *name)
{
    const char *text = read_file(workspace, sample_path(workspace, name));
    write_file(name, text);
    return text;
}

static void its_config_is_explained_and_emitted_whole(void **state)
{
    Workspace *workspace = *state;
    copy_sample(workspace, "released.c");
    copy_sample(workspace, "config.json");
    assert_true(conforms_to_schema(workspace, "config.json"));
    const char *explained = run_expecting(workspace, 0, "whet explain config.json").out;
    assert_contains(explained, "done: run loop i on threads");
    assert_lacks(explained, "since it was tuned");
    assert_contains(run_expecting(workspace, 0, "whet emit config.json --strict").out,
                    load_entries(workspace->arena, "config.json").items[0].text);
}

/* From the `#ifndef` at `start` to its `#endif`. */
static const char *guarded_block(Arena *arena, const char *start)
{
    const char *end = start;
    int depth = 0;
    do {
        depth += !strncmp(end, "#if", strlen("#if")) - !strncmp(end, "#endif", strlen("#endif"));
        end = strchr(end, '\n') + 1;
    } while (depth);
    return arena_string(arena, start, (size_t)(end - start));
}

/* Of two variants in a file, only the first one's copy of a block is compiled. */
static void the_text_behind_its_guards_has_not_changed(void **state)
{
    static const char *const FILES[] = {"include/whet/variant.h", "backends/embedded/common.h",
                                        "backends/embedded/rows.h", "backends/openmp/embedded/support.h"};
    Workspace *workspace = *state;
    Arena *arena = workspace->arena;
    const char *old = load_entries(arena, sample_path(workspace, "config.json")).items[0].text;
    for (int k = 0; k < COUNT_OF(FILES); k++) {
        const char *today = read_file(workspace, in_repository(workspace, FILES[k]));
        assert_contains(old, guarded_block(arena, strstr(today, "#ifndef WHET_")));
    }
}

static const char NEWER[] = "void newer(int n, const float *a, const float *b, float *c, float *sums)\n{\n"
                            "    for (int i = 0; i < n; i++)\n"
                            "        for (int j = 0; j < n; j++)\n"
                            "            for (int k = 0; k < n; k++)\n"
                            "                c[i * n + j] += a[i * n + k] * b[k * n + j];\n"
                            "    for (int i = 1; i < n; i++)\n"
                            "        sums[i] += sums[i - 1];\n}\n";

static const char DRIVER[] =
    "float norms(int, int, float *const *, float *);\n"
    "void newer(int, const float *, const float *, float *, float *);\n"
    "enum { N = 100 };\nstatic float a[N * N], c[N * N], sums[N], out[N], *rows[N];\n"
    "int main(void) {\n"
    "    for (int i = 0; i < N * N; i++) a[i] = sums[i % N] = 2, rows[i / N] = a + i / N * N;\n"
    "    newer(N, a, a, c, sums);\n"
    "    return norms(N, N, rows, out) != 4 * N * N || out[N - 1] != 20 ||\n"
    "           c[N * N - 1] != 4 * N || sums[N - 1] != 2 * N;\n}\n";

static void its_variant_shares_a_file_with_a_new_one(void **state)
{
    Workspace *workspace = *state;
    Arena *arena = workspace->arena;
    const char *older = copy_sample(workspace, "released.c");
    copy_sample(workspace, "config.json");
    const char *old_text = load_entries(arena, "config.json").items[0].text;
    write_file("released.c", arena_format(arena, "%s%s", older, NEWER));
    write_file("swapped.c", arena_format(arena, "%s%s", NEWER, older));
    write_file("driver.c", DRIVER);
    run_expecting(workspace, 0,
                  "env OMP_WAIT_POLICY=passive whet tune released.c --function newer --set n=150 --device cpu "
                  "--evaluations 1 --deterministic");
    assert_int_equal(load_entries(arena, "config.json").count, 3);

    static const char *const BUILDS[][2] = {{"released.c", "gcc"}, {"swapped.c", "clang-19"}};
    for (int k = 0; k < COUNT_OF(BUILDS); k++) {
        run_expecting(workspace, 0,
                      arena_format(arena, "whet emit config.json --source %s --strict -o tuned.c", BUILDS[k][0]));
        assert_contains(read_file(workspace, "tuned.c"), old_text);
        assert_contains(read_file(workspace, "tuned.c"), "b_panel");
        run_expecting(
            workspace, 0,
            arena_format(arena, "%s -fopenmp -Wall -Wextra -Werror tuned.c driver.c -lm -o tuned", BUILDS[k][1]));
        run_expecting(workspace, 0, "env OMP_WAIT_POLICY=passive ./tuned");
    }
}

static void its_interrupted_run_is_resumed(void **state)
{
    Workspace *workspace = *state;
    Arena *arena = workspace->arena;
    copy_sample(workspace, "released.c");
    const char *journal = read_file(workspace, sample_path(workspace, "interrupted.jsonl"));
    assert_string_equal(with_run_renamed(arena, journal), journal);
    journal = with_run_renamed(arena, as_if_from_here(workspace, journal));
    write_file("config.json.journal", journal);

    Ran ran = run_expecting(workspace, 0,
                            "env OMP_WAIT_POLICY=passive whet tune released.c --set n=200 --set m=1000 --device cpu "
                            "--evaluations 1 --threads 2 --cc gcc");
    assert_contains(ran.err, "resuming an interrupted run");
    assert_memory_equal(read_file(workspace, "config.json.journal"), journal, strlen(journal));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(its_config_is_explained_and_emitted_whole),
        WORKSPACE_TEST(the_text_behind_its_guards_has_not_changed),
        WORKSPACE_TEST(its_variant_shares_a_file_with_a_new_one),
        WORKSPACE_TEST(its_interrupted_run_is_resumed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
