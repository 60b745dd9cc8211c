/* From tuning to deployment, with the installed library: the examples, bundles, and machines that lack things. */
#include "tests/support/installed.h"
#include "tests/support/untimed_entry.h"

#include <stdio.h>
#include <string.h>

#define EXAMPLES "\"$repository\"/examples/production/"
#define TUNE "OMP_WAIT_POLICY=passive whet tune smooth.c --set n=1e4 --set blend=0.5 --default blend --evaluations 1 "
#define RESULT "out: 20 20 40 40\n"

static void add_smooth(Workspace *workspace, const char *instructions, const char *flag, long n)
{
    Arena *arena = workspace->arena;
    Device device = cpu_device(arena);
    device.name = arena_format(arena, "A CPU with %s", instructions);
    device.instructions = instructions;
    device.vector_bytes = *instructions ? 32 : 16;
    const char *path = arena_format(arena, "%s/examples/production/smooth.c", workspace->repository);
    Entry entry = untimed_entry(arena, read_file(workspace, path), device, n);
    entry.loading->operands.items[1].shown.default_value = "0.5";
    if (flag)
        PUSH(arena, entry.flags, flag);
    add_entry(arena, "smooth.json", entry);
}

static void the_examples_run_against_the_installed_library(void **state)
{
    install_whet(*state);
    build_installed(*state, "host", EXAMPLES "host.c");
    build_installed(*state, "device", EXAMPLES "device.c -lOpenCL");
    run_script(*state, 0,
               "cp " EXAMPLES "smooth.c . && " TUNE "--device cpu -o smooth.json\n" TUNE
               "--device opencl --data device -o smooth.json && rm smooth.c");
    const char *out =
        run_script(*state, 0, "export XDG_CACHE_HOME=$PWD/cache OMP_WAIT_POLICY=passive; ./host; ./device").out;
    assert_contains(out, "cpu, from the compiler: entries[0]");
    assert_contains(out, "kernel whet_kernel_0: ");
    assert_int_equal(count_occurrences(out, RESULT), 2);

    /* It moves, and then needs no compiler, no home, no right to write, and no libOpenCL that works. */
    run_script(*state, 0,
               "whet build smooth.json && mkdir far broken && mv smooth.bundle far/away && rm -r smooth.json cache\n"
               "chmod -R a-w far && echo >broken/libOpenCL.so.1");
    Ran ran = run_script(*state, 0,
                         "trap 'chmod -R u+w far' EXIT\n"
                         "env -i PATH=/nowhere TMPDIR=/nowhere LD_LIBRARY_PATH=broken ./host far/away");
    assert_contains(ran.out, "cpu, from the bundle");
    assert_contains(ran.out, RESULT);
    assert_string_equal(ran.err, "");
}

static void a_bundle_without_its_device_runs_the_original(void **state)
{
    install_whet(*state);
    build_installed(*state, "host", EXAMPLES "host.c");
    run_script(*state, 0,
               "cp " EXAMPLES "smooth.c . && " TUNE "--device opencl -o smooth.json && whet build smooth.json\n"
               "mkdir broken && echo >broken/libOpenCL.so.1");
    static const char *const LACKS[][2] = {{"LD_LIBRARY_PATH=broken", "libOpenCL.so.1 cannot be loaded"},
                                           {"OCL_ICD_VENDORS=/nowhere", "there is no OpenCL device"}};
    for (int index = 0; index < COUNT_OF(LACKS); index++) {
        Ran ran =
            run_script(*state, 0, arena_format(((Workspace *)*state)->arena, "env -i %s ./host", LACKS[index][0]));
        assert_contains(ran.out, "original, from the bundle");
        assert_contains(ran.out, LACKS[index][1]);
        assert_contains(ran.out, RESULT);
        assert_string_equal(ran.err, "");
    }
}

static const char *emulated(Workspace *workspace, const char *processor)
{
    const char *out =
        run_script(workspace, 0,
                   arena_format(workspace->arena,
                                "XDG_CACHE_HOME=$PWD/cache OMP_NUM_THREADS=1 qemu-x86_64 -cpu %s ./host", processor))
            .out;
    assert_contains(out, RESULT);
    return out;
}

/* Sanitizers do not run under qemu. */
static void code_never_runs_where_its_instructions_are_missing(void **state)
{
#if !defined __x86_64__ || defined __SANITIZE_ADDRESS__
    skip();
#endif
    install_whet(*state);
    build_installed(*state, "host", EXAMPLES "host.c");
    add_smooth(*state, "avx2,fma", NULL, 1000000);
    run_script(*state, 0, "whet build smooth.json --target x86-64-v3 --target x86-64-v2,x86-64-v4");
    assert_contains(emulated(*state, "Haswell"), "cpu, from the bundle: entries[0]");
    assert_contains(emulated(*state, "Nehalem"), "original, from the bundle: The original runs, since no entry can.\n"
                                                 "entries[0]: this processor lacks avx2");
    assert_contains(emulated(*state, "qemu64"), "original, from the bundle");

    /* Here only the flags of tuning widen the code, in the bundle and in a cache that another machine has filled. */
    assert_false(remove("smooth.json"));
    add_smooth(*state, "", "-march=haswell", 1000000);
    run_script(*state, 0, "whet build smooth.json");
    assert_contains(run_script(*state, 0, "WHET_CC=false qemu-x86_64 -cpu Nehalem ./host").out,
                    "entries[0]: the bundle's tuned build: this processor lacks");
    run_script(*state, 0, "rm -r smooth.bundle");
    assert_contains(emulated(*state, "Haswell"), "cpu, from the compiler");
    assert_contains(emulated(*state, "Nehalem"), "cpu, from the compiler");
    assert_contains(emulated(*state, "Nehalem"), "cpu, from the cache");
}

static void a_bundle_is_replaced_whole_and_nothing_else_is(void **state)
{
    Workspace *workspace = *state;
    add_smooth(workspace, "", NULL, 10);
    assert_contains(run_expecting(workspace, 0, "whet build smooth.json").out, "smooth: 1 entry and the original\n");
    const char *first = list_folder(workspace, "smooth.bundle");
    assert_contains(first, "-baseline.so ");
    assert_contains(first, "-tuned.so ");
    assert_string_equal(read_file(workspace, "smooth.bundle/config.json"), read_file(workspace, "smooth.json"));

    assert_contains(run_expecting(workspace, 1, "whet build smooth.json --cc false").err, "cannot build `smooth`");
    assert_contains(run_expecting(workspace, 2, "whet build smooth.json --target arm").err, "expected x86-64-v2");
    assert_contains(run_expecting(workspace, 2, "whet build smooth.json -o .").err,
                    "give the bundle a folder of its own");
    assert_contains(run_expecting(workspace, 2, "whet build smooth.json -o kernel.c").err, "a bundle is a folder");
    assert_contains(run_expecting(workspace, 2, "whet build kernel.c").err, "kernel.c:1:");
    assert_string_equal(list_folder(workspace, "smooth.bundle"), first);

    write_file("smooth.bundle/notes.txt", "mine");
    add_smooth(workspace, "", "-O3", 10);
    run_expecting(workspace, 0, "whet build smooth.json");
    const char *second = list_folder(workspace, "smooth.bundle");
    assert_string_not_equal(second + strlen("config.json notes.txt "), first + strlen("config.json "));
    assert_int_equal(count_occurrences(second, ".so "), 2);
    assert_contains(second, "notes.txt");
}

static void a_damaged_or_outdated_bundle_is_not_run(void **state)
{
    install_whet(*state);
    build_installed(*state, "host", EXAMPLES "host.c");
    add_smooth(*state, "", NULL, 10);
    run_script(
        *state, 0,
        "whet build smooth.json; printf x | dd of=\"$(echo smooth.bundle/*tuned.so)\" bs=1 seek=4200 conv=notrunc");
    const char *out = run_script(*state, 0, "env -i WHET_CC=false ./host").out;
    assert_contains(out, "original, from the bundle");
    assert_contains(out, "-tuned.so: it is damaged");

    add_smooth(*state, "", "-O3", 10);
    assert_contains(run_script(*state, 1, "env -i WHET_CC=false ./host").err, "smooth: nothing can run here");
}

static void the_header_serves_cpp(void **state)
{
    install_whet(*state);
    add_smooth(*state, "", NULL, 10);
    write_file(
        "main.cpp",
        "#include <vector>\nextern \"C\" {\n#include <whet/whet.h>\n}\n"
        "template <typename T> bool is(whet_type type) { return WHET_ARRAY((T *)0, 1).type == type; }\n"
        "enum Colour { RED }; enum class Small : short {};\n"
        "int main() {\n"
        "    const std::vector<float> ones(3, 1);\n    std::vector<float> out(3);\n"
        "    whet_config *config = whet_config_load(\"smooth.json\", nullptr);\n"
        "    whet_function *smooth = whet_function_open(config, nullptr, nullptr, nullptr);\n"
        "    whet_argument all[] = {whet_integer(3), whet_real(1), WHET_ARRAY(ones.data(), 3),\n"
        "                           WHET_ARRAY(ones.data(), 3), WHET_ARRAY(out.data(), out.size())};\n"
        "    bool failed = whet_call(smooth, all, 5, nullptr) != WHET_OK || out[1] != 1;\n"
        "    failed |= !is<Colour>(WHET_UINT32) || !is<const Small>(WHET_INT16) || !is<volatile long>(WHET_INT64)\n"
        "        || !is<bool>(WHET_BOOL) || !is<unsigned char>(WHET_UINT8) || !is<double *>(WHET_OTHER);\n"
        "    all[4] = all[3];\n"
        "    failed |= whet_call(smooth, all, 5, nullptr) != WHET_BAD_ARGUMENT;\n"
        "    whet_function_free(smooth);\n    whet_config_free(config);\n    return failed;\n}\n");
    build_installed(*state, "main", "-std=c++11 -pedantic main.cpp -lstdc++");
    run_script(*state, 0, "XDG_CACHE_HOME=$PWD/cache ./main");
}

/* Programs link to these, so none may go. */
static void the_released_functions_are_all_exported(void **state)
{
    char *names =
        arena_format(((Workspace *)*state)->arena,
                     "call config_free config_function config_load config_parse function_bind function_fallbacks "
                     "function_free function_open_sized function_parameter function_result library_version "
                     "pool_bytes pool_free pool_new pool_trim select_entry selection_free start task_event "
                     "task_free task_kernel_event task_wait");
    const char *exports = run_script(*state, 0, "cd \"$repository\"; nm -D --defined-only \"$build\"/libwhet.so").out;
    while (names)
        assert_contains(exports, arena_format(((Workspace *)*state)->arena, " whet_%s@@WHET_1\n", strsep(&names, " ")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(the_examples_run_against_the_installed_library),
        WORKSPACE_TEST(a_bundle_without_its_device_runs_the_original),
        WORKSPACE_TEST(code_never_runs_where_its_instructions_are_missing),
        WORKSPACE_TEST(a_bundle_is_replaced_whole_and_nothing_else_is),
        WORKSPACE_TEST(a_damaged_or_outdated_bundle_is_not_run),
        WORKSPACE_TEST(the_header_serves_cpp),
        WORKSPACE_TEST(the_released_functions_are_all_exported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
