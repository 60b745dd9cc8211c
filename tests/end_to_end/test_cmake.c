/* The installed CMake package, as a project uses it. */
#include "autotune/record/build_flags.h"
#include "autotune/record/path.h"
#include "autotune/record/version.h"
#include "tests/support/installed.h"

#include <string.h>
#include <unistd.h>

#define PROJECT(languages)                                                                                             \
    "cmake_minimum_required(VERSION 3.20)\n"                                                                           \
    "project(user " languages ")\n"                                                                                    \
    "find_package(whet 0.1 REQUIRED)\n"

#define CONFIGURE "cmake -B out -DCMAKE_PREFIX_PATH=\"$prefix\" "

/* Returns all that the build said. */
static const char *build(Workspace *workspace, const char *target)
{
    return run_script(workspace, 0, arena_format(workspace->arena, "cmake --build out --target %s 2>&1", target)).out;
}

static void assert_program(Workspace *workspace, bool tuned, const char *output)
{
    assert_string_equal(run_expecting(workspace, 0, "out/app").out, output);
    assert_int_equal(strstr(run_expecting(workspace, 0, "nm out/app").out, " whet_dot_") != NULL, tuned);
}

/* The weight has a factor from each kind of flag. */
static void write_project(Workspace *workspace)
{
    /* Ninja 1.11 misreads a quote in a compiler's list of headers, and then always builds everything. */
    run_script(workspace, 0, "mkdir -p '../a project'/{src,include,more}");
    assert_false(chdir("../a project"));
    write_file("src/weight.h", "#include <library.h>\n#define WEIGHT (1 * BASE * INHERITED * OWN * GLOBAL)\n");
    write_file("include/library.h", "#include \"base.h\"\n");
    write_file("more/base.h", "#define BASE 2\n");
    write_file("src/dot.c", "#include \"weight.h\"\n"
                            "float dot(int n, const float *x, const float *y)\n{\n"
                            "    float sum = 0;\n"
                            "    for (int i = 0; i < n; i++)\n"
                            "        sum += WEIGHT * x[i] * y[i];\n"
                            "    return sum;\n}\n"
                            "int other(void) { return 0; }\n");
    write_file("main.c", "#include <stdio.h>\n"
                         "#ifdef _OPENMP\n#error only for the tuned file\n#endif\n"
                         "float dot(int n, const float *x, const float *y);\n"
                         "int main(void)\n{\n"
                         "    static float x[1000];\n"
                         "    for (int i = 0; i < 1000; i++)\n"
                         "        x[i] = 1;\n"
                         "    printf(\"%.0f\", dot(1000, x, x));\n}\n");
    write_file("CMakeLists.txt", PROJECT("C") "add_library(settings INTERFACE)\n"
                                              "target_compile_definitions(settings INTERFACE \"INHERITED=(1 + 2)\")\n"
                                              "target_include_directories(settings SYSTEM INTERFACE more)\n"
                                              "add_executable(app main.c src/dot.c)\n"
                                              "whet_specialize(app SOURCE src/dot.c CONFIG dot[1].json FUNCTION dot\n"
                                              "    TUNE --set n=8000 --device cpu --threads 1 --evaluations 2\n"
                                              "    CHECK --no-timing)\n"
                                              "target_link_libraries(app settings)\n"
                                              "target_include_directories(app PRIVATE include)\n"
                                              "target_compile_options(app PRIVATE -Wall -Werror\n"
                                              "    \"$<$<COMPILE_LANGUAGE:C>:SHELL:-D OWN=5>\")\n");
}

static void a_target_follows_its_config_headers_and_flags(void **state)
{
    Workspace *workspace = *state;
    install_whet(workspace);
    write_project(workspace);
    assert_contains(run_script(workspace, 0, CONFIGURE "-G Ninja -DCMAKE_C_FLAGS='-O0 -DGLOBAL=1'").out,
                    "dot.c is built as written until the target app-tune has run");
    build(workspace, "all");
    assert_program(workspace, false, "30000");

    build(workspace, "app-tune");
    assert_lacks(read_file(workspace, "dot[1].json"), "\"-O0\"");
    write_file("src/base.h", "#error not the one that a plain build includes\n");
    build(workspace, "all");
    assert_program(workspace, true, "30000");
    assert_contains(build(workspace, "all"), "no work to do");
    assert_false(unlink("src/base.h"));
    assert_contains(build(workspace, "app-check"), "1 fine");

    write_file("more/base.h", "#define BASE 4\n");
    assert_contains(build(workspace, "all"), "has changed since it was tuned");
    assert_program(workspace, false, "60000");
    assert_contains(run_script(workspace, 1, "cmake --build out --target app-check 2>&1").out, "changed");
    write_file("more/base.h", "#define BASE 2\n");
    build(workspace, "all");
    assert_program(workspace, true, "30000");

    run_script(workspace, 0, "CMAKE_NINJA_FORCE_RESPONSE_FILE=1 " CONFIGURE "-DCMAKE_C_FLAGS=-DGLOBAL=7");
    assert_contains(build(workspace, "all"), "has changed since it was tuned");
    assert_program(workspace, false, "210000");

    write_file("dot[1].json", "{\"format\": 1, \"entries\": [");
    assert_contains(run_script(workspace, 1, "cmake --build out 2>&1").out, "dot[1].json:1:");
    assert_false(unlink("dot[1].json"));
    assert_lacks(build(workspace, "all"), "has changed");
    assert_program(workspace, false, "210000");
}

static void a_program_links_only_what_its_variants_need(void **state)
{
    Workspace *workspace = *state;
    install_whet(workspace);
    run_script(workspace, 0, "mkdir kernels; cp \"$repository\"/{examples/kernel.c,configs/kernel.json} kernels");
    write_file("main.c", "#include <whet/whet.h>\n"
                         "#include <stdio.h>\n"
                         "float kernel(int n, const float *real, const float *imaginary, float *level);\n"
                         "int main(void)\n{\n"
                         "    float real[] = {3}, imaginary[] = {4}, level[1];\n"
                         "    printf(\"%s %.0f\", whet_library_version(), kernel(1, real, imaginary, level));\n}\n");
    write_file("kernels/CMakeLists.txt",
               "add_library(kernels STATIC)\n"
               "whet_specialize(kernels SOURCE kernel.c CONFIG kernel.json)\n"
               "set_target_properties(kernels PROPERTIES C_COMPILER_LAUNCHER \"sh;${CMAKE_SOURCE_DIR}/log\")\n");
    write_file("log", "echo \"$@\" >../../logged; exec \"$@\"\n");
    write_file("CMakeLists.txt", PROJECT("C") "add_subdirectory(kernels)\n"
                                              "add_executable(app main.c)\n"
                                              "target_link_options(app PRIVATE -Wl,--no-as-needed)\n"
                                              "target_link_libraries(app PRIVATE kernels whet::whet)\n");
    run_script(workspace, 0, "CC=$compiler " CONFIGURE "-G 'Unix Makefiles'");
    build(workspace, "all");
    assert_string_equal(run_expecting(workspace, 0, "out/app").out, WHET_VERSION " 25");
    assert_contains(read_file(workspace, "logged"), "kernels.whet/");
    const char *needs = run_expecting(workspace, 0, "readelf -d out/app").out;
    assert_contains(needs, "libwhet.so.1");
    assert_lacks(needs, "libOpenCL");

    run_script(workspace, 0,
               WHET_PYTHON
               " -c 'import json; path = \"kernels/kernel.json\"; config = json.load(open(path))\n"
               "config[\"entries\"] = [e for e in config[\"entries\"] if e[\"device\"][\"kind\"] != \"cpu\"]\n"
               "json.dump(config, open(path, \"w\"))'");
    build(workspace, "all");
    assert_contains(run_expecting(workspace, 0, "readelf -d out/app").out, "libOpenCL");

    assert_contains(run_script(workspace, 0, CONFIGURE "-DCMAKE_DISABLE_FIND_PACKAGE_OpenCL=ON").out,
                    "kernel.c gets only its entries for CPUs");
    build(workspace, "all");
    assert_lacks(run_expecting(workspace, 0, "readelf -d out/app").out, "libOpenCL");
    assert_string_equal(run_expecting(workspace, 0, "out/app").out, WHET_VERSION " 25");
}

/* The target that tunes needs the build to work. */
static void a_source_builds_while_the_config_has_only_its_namesakes(void **state)
{
    Workspace *workspace = *state;
    skip_if_sanitized();
    install_whet(workspace);
    run_script(workspace, 0,
               "for f in a b; do mkdir $f; cp \"$repository\"/{examples/kernel.c,configs/kernel.json} $f\n"
               "sed -i s,../examples/,, $f/kernel.json; done\n"
               "\"$prefix/bin/whet\" merge a/kernel.json b/kernel.json -o all.json\n"
               "mkdir c; echo 'int untuned;' >c/kernel.c");
    write_file("CMakeLists.txt", PROJECT("C") "add_library(app STATIC)\n"
                                              "whet_specialize(app SOURCE b/kernel.c CONFIG all.json)\n"
                                              "whet_specialize(app SOURCE c/kernel.c CONFIG all.json)\n");
    assert_int_equal(count_occurrences(run_script(workspace, 0, CONFIGURE).out, "is built as written"), 1);
    build(workspace, "all");
    assert_contains(run_expecting(workspace, 0, "nm out/libapp.a").out, " whet_kernel_");
}

static void a_source_keeps_its_name_and_its_precompiled_header(void **state)
{
    Workspace *workspace = *state;
    skip_if_sanitized();
    install_whet(workspace);
    run_script(workspace, 0,
               "cp \"$repository\"/{examples/kernel.c,configs/kernel.json} .\n"
               "echo 'int main(void) { return puts(__FILE__) < 0; }' >>kernel.c");
    write_file("CMakeLists.txt", PROJECT("C") "add_executable(app)\n"
                                              "target_precompile_headers(app PRIVATE <stdio.h>)\n"
                                              "whet_specialize(app SOURCE kernel.c CONFIG kernel.json)\n");
    run_script(workspace, 0, "CC=clang-19 " CONFIGURE "-G 'Ninja Multi-Config'");
    build(workspace, "all");
    assert_contains(run_expecting(workspace, 0, "nm out/Debug/app").out, " whet_kernel_");
    assert_string_equal(run_expecting(workspace, 0, "out/Debug/app").out,
                        arena_format(workspace->arena, "%s/kernel.c\n", workspace->folder));
}

static void the_launcher_picks_the_flags_that_whet_would(void **state)
{
    Workspace *workspace = *state;
    Arena *arena = workspace->arena;
    run_script(workspace, 0, "mkdir near; touch f.c near/first.h");
    write_file("more", "'-DTEXT=\"a b\"' -U NDEBUG -Wall");
    const char *command =
        "-DA -D B=-O0 -Inear -I /usr/include -isystem near -iquotenear --sysroot=near --sysroot near @more "
        "-include near/first.h -imacros stdio.h -Xclang -include-pch -Xclang x.pch -Xpreprocessor -DC -Wp,-DD "
        "-O0 -Og -O3 -g -march=native -mllvm -matrix -std=c11 -ansi -pthread -nostdinc -fopenmp -funsigned-char "
        "-fPIC -fpie -flto -fsanitize=address -fplugin=x -fprofile-use -ftest-coverage -fdiagnostics-color "
        "-ffile-prefix-map=a=b -finstrument-functions -fvisibility=hidden -fdump-tree-all -fopt-info "
        "-fsave-optimization-record -fstack-usage -ftime-report -fsyntax-only -fanalyzer -fuse-ld=gold "
        "-fcallgraph-info -ferror-limit=1 -fdebug-macro -fpch-preprocess -Xassembler -mx -Xlinker -O1 "
        "-MD -MT -DX -MF f.d -o f.o -c f.c";
    const char *saved = run_script(workspace, 0,
                                   arena_format(arena,
                                                "launcher=$repository/packaging/cmake/launcher\n"
                                                "\"$launcher\" compile out f.c true whet cpu untuned env -i true %s\n"
                                                "\"$launcher\" run out printf '%%q '",
                                                command))
                            .out;

    StringList words = {0}, expected = {0}, picked = {0};
    assert_null(split_words(arena, command, &words));
    assert_null(pick_build_flags(arena, words, ".", &expected));
    assert_null(split_words(arena, saved + strlen("-- "), &picked));
    picked = flags_rebased(arena, picked, "..", "."); /* as read from another folder */
    assert_int_equal(picked.count, expected.count);
    for (int index = 0; index < picked.count; index++)
        assert_string_equal(picked.items[index], expected.items[index]);
}

static void assert_refused(Workspace *workspace, const char *calls, const char *reason)
{
    write_file("CMakeLists.txt", arena_format(workspace->arena, PROJECT("C") "add_library(app f.c)\n%s\n", calls));
    assert_contains(run_script(workspace, 1, CONFIGURE "2>&1 | tr -s ' \\n' ' '").out, reason);
}

static void a_wrong_call_is_refused(void **state)
{
    Workspace *workspace = *state;
    skip_if_sanitized();
    install_whet(workspace);
    write_file("f.c", "");
    assert_refused(workspace, "whet_specialize(none SOURCE f.c CONFIG f.json)", "there is no target none");
    assert_refused(workspace, "whet_specialize(app SOURCE f.c)", "it needs a SOURCE and a CONFIG");
    assert_refused(workspace, "whet_specialize(app SOURCE f.cc CONFIG f.json)", "must be a .c file");
    assert_refused(workspace, "whet_specialize(app SOURCE f.c CONFIG f.json --set n=1)", "unexpected word --set");
    assert_refused(workspace, "whet_specialize(app SOURCE f.c CONFIG f.json TUNE -- -DX)", "come from the target");
    assert_refused(workspace, "set(WHET_EXECUTABLE none)\nwhet_specialize(app SOURCE f.c CONFIG f.json)",
                   "the program whet was not found");
    assert_refused(workspace,
                   "whet_specialize(app SOURCE f.c CONFIG f.json)\nwhet_specialize(app SOURCE f.c CONFIG g.json)",
                   "f.c already has the config");
    assert_refused(workspace, "find_package(whet 999 REQUIRED)", "compatible with requested version");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(a_target_follows_its_config_headers_and_flags),
        WORKSPACE_TEST(a_program_links_only_what_its_variants_need),
        WORKSPACE_TEST(a_source_builds_while_the_config_has_only_its_namesakes),
        WORKSPACE_TEST(a_source_keeps_its_name_and_its_precompiled_header),
        WORKSPACE_TEST(the_launcher_picks_the_flags_that_whet_would),
        WORKSPACE_TEST(a_wrong_call_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
