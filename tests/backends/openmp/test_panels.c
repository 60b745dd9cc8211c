/* Builds a blocked product whose panels are scratch memory, and calls it in every way that threads allow. */
#include "ast/import/import.h"
#include "autotune/specialize/generate.h"
#include "tests/support/workspace.h"

static void each_thread_stays_in_its_own_panel(void **state)
{
    Workspace *workspace = *state;
    Arena *arena = workspace->arena;
    const char *folder = arena_format(arena, "%s/tests/backends/openmp/inputs", workspace->repository), *error = NULL;
    const Program *program = import_program(
        arena, &(ImportRequest){.path = arena_format(arena, "%s/panels.c", folder), .function = "f"}, &error);
    assert_non_null(program);
    const Device device = {
        .kind = DEVICE_CPU, .cores = 2, .vector_bytes = 16, .instructions = "", .cache_bytes = {32 << 10, 1 << 20}};
    Variant variant = generate_variant(arena, &(VariantRequest){program, (long[6]){500, 500, 100}, .device = &device});
    assert_contains(variant.text, ": whet_thread()");
    write_file("tuned.c", arena_format(arena, "%.*s%s%s", (int)program->definition.begin, program->source, variant.text,
                                       program->source + program->definition.end));
    write_file("check.h", read_file(workspace, arena_format(arena, "%s/check.h", folder)));
    static const char *const COMPILERS[] = {"gcc", "clang-19"};
    for (int k = 0; k < COUNT_OF(COMPILERS); k++) {
        run_expecting(workspace, 0,
                      arena_format(arena, "%s -O1 -fopenmp -Wall -Wextra -Werror -Wno-unknown-pragmas tuned.c -o tuned",
                                   COMPILERS[k]));
        run_expecting(workspace, 0, "env OMP_WAIT_POLICY=passive OMP_NUM_THREADS=3,5 ./tuned");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(each_thread_stays_in_its_own_panel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
