/* `make install`, `uninstall`, `dist` and `deb`, and what they hand out. Nothing is built again for them. */
#include "autotune/record/version.h"
#include "tests/support/installed.h"

#include <string.h>

#define TARBALL "whet-" WHET_VERSION ".tar.gz"

static const char PROGRAM[] = "#include <whet/whet.h>\n"
                              "#include <stdio.h>\n"
                              "int main(void) { return puts(whet_library_version()) < 0; }\n";

static const char *output_of(Workspace *workspace, const char *script)
{
    return run_script(workspace, 0, script).out;
}

static void a_staged_install_is_readable_by_all_and_goes_without_a_trace(void **state)
{
    Workspace *workspace = *state;
    const char *make = "umask 077; make_whet DESTDIR=\"$PWD/stage\" PREFIX=/opt/whet LIBDIR=/opt/whet/lib64";
    run_script(workspace, 0, arena_format(workspace->arena, "%s install", make));

    const char *files = output_of(workspace, "find stage/opt/whet -type f -printf '%m %P\\n' -o -printf '%P>%l\\n'");
    static const char *const expected[] = {"755 bin/whet\n",
                                           "755 libexec/whet/whet-mpi\n",
                                           "644 lib64/libwhet.so.1\n",
                                           "lib64/libwhet.so>libwhet.so.1\n",
                                           "644 lib64/libwhet-jit.so.1\n",
                                           "lib64/libwhet-jit.so>libwhet-jit.so.1\n",
                                           "644 include/whet/whet.h\n",
                                           "644 include/whet/specializer.h\n",
                                           "644 lib64/pkgconfig/whet.pc\n",
                                           "644 lib64/pkgconfig/whet-specializer.pc\n",
                                           "644 lib64/cmake/whet/whet-config.cmake\n",
                                           "644 share/whet/config.schema.json\n",
                                           "644 share/doc/whet/docs/command-line.md\n",
                                           "644 share/man/man1/whet.1\n",
                                           "644 share/bash-completion/completions/whet\n"};
    for (int index = 0; index < COUNT_OF(expected); index++)
        assert_contains(files, expected[index]);
    assert_string_equal(output_of(workspace, "find stage ! -perm -444 -o -type d ! -perm -111"), "");
    run_script(workspace, 1, "grep -r -e /opt/whet -e stage stage/opt/whet/lib64/{pkgconfig,cmake}");

    write_file("stage/opt/whet/include/whet/mine.h", "");
    run_script(workspace, 0, arena_format(workspace->arena, "%s uninstall", make));
    assert_string_equal(output_of(workspace, "find stage/opt/whet -mindepth 1 '(' ! -type d -o -name whet ')' | sort"),
                        "stage/opt/whet/include/whet\nstage/opt/whet/include/whet/mine.h\n");
}

static void a_bad_prefix_is_refused(void **state)
{
    Workspace *workspace = *state;
    assert_contains(run_script(workspace, 2, "make_whet install DESTDIR=\"$PWD/\" PREFIX=near").err,
                    "PREFIX must be an absolute path");
    assert_string_equal(list_folder(workspace, "."), "");
    write_file("file", "");
    assert_contains(run_script(workspace, 2, "make_whet install PREFIX=\"$PWD/file\"").err, "Could not install");
}

static void a_moved_install_builds_programs_and_specializers(void **state)
{
    Workspace *workspace = *state;
    run_script(workspace, 0, "make_whet install PREFIX=\"$PWD/first\"; mv first \"$prefix\"");
    write_file("program.c", PROGRAM);
    build_installed(workspace, "program", "program.c");
    assert_string_equal(run_expecting(workspace, 0, "./program").out, WHET_VERSION "\n");
    assert_string_equal(output_of(workspace, "pkg-config --modversion whet whet-specializer"),
                        WHET_VERSION "\n" WHET_VERSION "\n");

    write_file("mine.c", "#include <whet/specializer.h>\n"
                         "WHET_SPECIALIZER(mine, WHET_NEST, 0, 0);\n");
    run_script(workspace, 0,
               "$compiler -shared -fPIC mine.c $(pkg-config --cflags --libs whet-specializer) -o mine.so");
    assert_contains(output_of(workspace, "nm -D --defined-only mine.so"), " whet_specializer_mine\n");
}

static void the_headers_are_strict_c_and_cxx(void **state)
{
    Workspace *workspace = *state;
    skip_if_sanitized();
    write_file("user.c", "#include <whet/whet.h>\n"
                         "whet_argument array(const float *x) { return whet_named(\"x\", WHET_ARRAY(x, 3)); }\n"
                         "const char *version(void) { return whet_library_version(); }\n");
    run_script(workspace, 0,
               "for cc in 'gcc -std=c11' 'clang-19 -std=c11' 'g++ -xc++ -std=c++11' 'clang-19 -xc++ -std=c++20'; do\n"
               "    $cc -pedantic-errors -Wall -Wextra -Wconversion -Werror -I\"$repository/include\" -c user.c\n"
               "    [[ $(nm user.o) == *'U whet_library_version'* ]]\n"
               "done");
}

static void the_library_exports_only_its_header_and_needs_no_tuner(void **state)
{
    Workspace *workspace = *state;
    const char *exports =
        output_of(workspace, "nm -D --defined-only \"$built/libwhet.so\" | awk '$2 != \"A\" {print $3}'");
    assert_contains(exports, "whet_library_version@@WHET_1\n");
    const char *header = output_of(workspace, "$compiler -E -P \"$repository/include/whet/whet.h\"");
    for (const char *at = exports; *at; at = strchr(at, '\n') + 1) {
        assert_memory_equal(at, "whet_", strlen("whet_"));
        assert_contains(header, arena_format(workspace->arena, "%.*s(", (int)strcspn(at, "@\n"), at));
    }

    const char *dynamic = output_of(workspace, "LC_ALL=C readelf -d \"$built/libwhet.so\"");
    assert_contains(dynamic, "soname: [libwhet.so.1]");
    assert_contains(dynamic, "[libc.so");
    static const char *const unwanted[] = {"libclang", "libisl", "libOpenCL", "libgomp", "libomp", "PATH)"};
    for (int index = 0; index < COUNT_OF(unwanted); index++)
        assert_lacks(dynamic, unwanted[index]);
}

static void the_man_page_has_all_of_the_help(void **state)
{
    Workspace *workspace = *state;
    install_whet(workspace);
    Ran page =
        run_script(workspace, 0, "groff -man -ww -Tascii -P-cbou \"$prefix/share/man/man1/whet.1\" | tr -s ' \\n' ' '");
    assert_string_equal(page.err, "");
    assert_contains(page.out, "whet " WHET_VERSION);

    const char *help = output_of(workspace, "for command in $(whet --help | awk '/^  [a-z]/ {print $1}'); do\n"
                                            "    whet $command --help\n"
                                            "done | sed 's/^usage://' | tr -d '`' | tr -s ' '");
    assert_contains(help, "--budget TIME");
    for (const char *at = help; *at; at = strchr(at, '\n') + 1)
        assert_contains(page.out, arena_string(workspace->arena, at, strcspn(at, "\n")));
}

/* `words` are split as bash does it. The last is the one to complete. */
static void assert_completes(Workspace *workspace, const char *words, const char *expected)
{
    const char *script = arena_format(workspace->arena,
                                      "set +e; source \"$repository/packaging/completion.bash\"\n"
                                      "COMP_WORDS=(whet %s) COMP_CWORD=$((${#COMP_WORDS[@]} - 1))\n"
                                      "_whet \"$built/whet\" \"${COMP_WORDS[-1]#=}\"\n"
                                      "printf '%%s\\n' \"${COMPREPLY[@]}\" | LC_ALL=C sort | paste -sd ,",
                                      words);
    Ran ran = run_script(workspace, 0, script);
    assert_string_equal(ran.err, "");
    assert_string_equal(ran.out, arena_format(workspace->arena, "%s\n", expected));
}

static void bash_completes_commands_options_and_values(void **state)
{
    Workspace *workspace = *state;
    run_script(workspace, 0, "mkdir folder; touch 'my kernel.c' config.json x.npy");
    assert_completes(workspace, "tu", "tune");
    assert_completes(workspace, "tune --bud", "--budget");
    assert_completes(workspace, "tune --math ''", "exact,relaxed");
    assert_completes(workspace, "tune --device = o", "opencl");
    assert_completes(workspace, "tune --data =", "device,host");
    assert_completes(workspace, "tune --input x = ''", "folder,x.npy");
    assert_completes(workspace, "tune --dump ''", "folder");
    assert_completes(workspace, "tune --budget ''", "");
    assert_completes(workspace, "tune --json ''", "config.json,folder,my kernel.c");
    assert_completes(workspace, "capture ''", "folder,my kernel.c");
    assert_completes(workspace, "emit ''", "config.json,folder");
    assert_completes(workspace, "tune f.c -- --bud", "");
    assert_completes(workspace, "nonsense ''", "");
}

static void the_tarball_is_whole_without_git(void **state)
{
    Workspace *workspace = *state;
    skip_if_sanitized();
    run_script(workspace, 0,
               "mkdir ../made; make_whet dist BUILD=\"${prefix%/*}/made\"\n"
               "tar -xf ../made/" TARBALL "; cd whet-" WHET_VERSION "\n"
               "test ! -e .git -a ! -e build\n"
               "make -n install >/dev/null\n"
               "make -s dist; touch config.json.journal; make -s dist\n"
               "cmp build/" TARBALL " ../../made/" TARBALL);
}

static const char *field(Workspace *workspace, const char *package, const char *name)
{
    return output_of(workspace, arena_format(workspace->arena, "dpkg-deb --field ../made/%s_*.deb %s", package, name));
}

static void the_runtime_is_packaged_apart_from_a_tuner_that_works(void **state)
{
    Workspace *workspace = *state;
    skip_if_sanitized();
    if (!file_exists("/etc/debian_version"))
        skip();
    run_script(workspace, 0,
               "mkdir ../made; cp \"$built\"/{whet,libwhet.so.1,libwhet-jit.so.1} ../made\n"
               "DPKG_DEB_COMPRESSOR_TYPE=none make_whet run-deb BUILD=\"${prefix%/*}/made\"");

    assert_string_equal(field(workspace, "libwhet1", "Version"), WHET_VERSION "\n");
    const char *runtime = field(workspace, "libwhet1", "Depends");
    assert_contains(runtime, "libc6 (>= ");
    assert_contains(runtime, "libjansson4");
    static const char *const tuners[] = {"libclang1-", "libclang-common-", "libisl", "opencl", " gcc"};
    const char *tuner = field(workspace, "whet", "Depends");
    for (int index = 0; index < COUNT_OF(tuners); index++) {
        assert_lacks(runtime, tuners[index]);
        assert_contains(tuner, tuners[index]);
    }
    const char *jit = field(workspace, "libwhet-jit1", "Depends");
    assert_contains(jit, "libwhet1 (>= " WHET_VERSION ")");
    assert_contains(jit, " whet (= " WHET_VERSION ")");
    assert_contains(output_of(workspace, "dpkg-deb --contents ../made/libwhet-jit1_*.deb"), "/libwhet-jit.so.1\n");
    assert_string_equal(field(workspace, "libwhet-dev", "Depends"), "libwhet1 (= " WHET_VERSION ")\n");
    assert_string_equal(output_of(workspace, "dpkg-deb -x ../made/libwhet1_*.deb .; find . ! -type d -printf %f"),
                        "libwhet.so.1");

    const char *tuned = output_of(workspace, "dpkg-deb -x ../made/whet_*.deb .\n"
                                             "usr/bin/whet tune usr/share/doc/whet/examples/kernel.c --set n=1000 "
                                             "--device cpu --threads 1 --evaluations 1");
    assert_contains(tuned, "Saved in config.json");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(a_staged_install_is_readable_by_all_and_goes_without_a_trace),
        WORKSPACE_TEST(a_bad_prefix_is_refused),
        WORKSPACE_TEST(a_moved_install_builds_programs_and_specializers),
        WORKSPACE_TEST(the_headers_are_strict_c_and_cxx),
        WORKSPACE_TEST(the_library_exports_only_its_header_and_needs_no_tuner),
        WORKSPACE_TEST(the_man_page_has_all_of_the_help),
        WORKSPACE_TEST(bash_completes_commands_options_and_values),
        WORKSPACE_TEST(the_tarball_is_whole_without_git),
        WORKSPACE_TEST(the_runtime_is_packaged_apart_from_a_tuner_that_works),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
