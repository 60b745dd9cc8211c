/* A function that may reach files, processes or the network is not run unasked. */
#include "tests/support/workspace.h"

#define TUNE "whet tune kernel.c --function scale --set n=100 --device cpu --evaluations 1"

static void write_kernel(Workspace *workspace, const char *before, const char *statement)
{
    write_file("precious", "data");
    write_file("kernel.c", arena_format(workspace->arena,
                                        "#include <stdio.h>\n#include <stdlib.h>\n#include <unistd.h>\n%s\n"
                                        "void scale(int n, float *x)\n{\n    %s\n"
                                        "    for (int i = 0; i < n; i++)\n        x[i] *= 2;\n}\n",
                                        before, statement));
}

static void assert_refused(Workspace *workspace, const char *options, const char *evidence)
{
    Ran ran = run_expecting(workspace, 2, arena_format(workspace->arena, TUNE " %s", options));
    assert_contains(ran.err, evidence);
    assert_contains(ran.err, "--allow-io");
    assert_string_equal(read_file(workspace, "precious"), "data");
    assert_false(file_exists("config.json"));
}

static void calls_are_refused_with_their_place(void **state)
{
    static const struct {
        const char *before, *statement, *evidence;
    } cases[] = {
        {"", "remove(\"precious\");", "kernel.c:7:5: `scale` may do I/O here, through `remove`"},
        {"static void note(void) { fclose(fopen(\"precious\", \"w\")); }", "note();", "kernel.c:4:33:"},
        {"static int (*const table[])(const char *) = {unlink};", "table[0](\"precious\");", "`unlink`"},
        {"", "if (n < 0) system(\"true\");", "`system`"},
        {"FILE *journal;", "fprintf(journal, \"%d\", n);", "`fprintf`"},
        {"", "write(n, x, 4);", "`write`"},
        {"", "if (n < 0) __asm__(\"syscall\");", "`asm`"},
        {"", "scanf(\"%f\", x);", "`scanf`"},
        {"__attribute__((constructor)) static void start(void) { remove(\"precious\"); }", "", "`remove`"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        write_kernel(*state, cases[i].before, cases[i].statement);
        assert_refused(*state, "-- -O2 -D_FORTIFY_SOURCE=2", cases[i].evidence);
    }
}

static void linked_code_is_looked_into(void **state)
{
    Workspace *workspace = *state;
    write_kernel(workspace, "void note(void);", "note();");
    write_file("note.c", "#include <stdio.h>\nvoid note(void) { fclose(fopen(\"precious\", \"w\")); }\n");
    run_expecting(workspace, 0, "gcc -c -fPIC note.c");
    run_expecting(workspace, 0, "gcc -shared note.o -o libnote.so");
    assert_refused(workspace, "--link note.o", "code that is linked with `scale` may do I/O, through `fopen`");
    assert_refused(workspace, "--link libnote.so", "libnote.so may do I/O, through `fopen`");

    run_expecting(workspace, 0, TUNE " --link note.o --allow-io");
    assert_string_equal(read_file(workspace, "precious"), "");
}

static void printing_and_other_functions_are_harmless(void **state)
{
    Workspace *workspace = *state;
    write_kernel(workspace,
                 "static void say(FILE *to) { fputs(\"a\", to); }\nstatic int send(int n) { return n; }\n"
                 "int main(void) { return remove(\"precious\"); }",
                 "printf(\"%d\", send(n)); say(stdout); fprintf(stderr, \"b\"); write(STDOUT_FILENO, \"c\", 1);"
                 "__asm__ volatile(\"\" ::: \"memory\");\nn &= 0x80 | 0x7f;");
    run_expecting(workspace, 0, TUNE);
    assert_true(file_exists("precious"));
}

static void a_name_that_the_user_declares_is_judged_by_what_it_links_to(void **state)
{
    Workspace *workspace = *state;
    write_kernel(workspace, "int mkdir(const char *, unsigned);", "mkdir(\"made\", 0777);");
    assert_refused(workspace, "", "`mkdir`");
    assert_false(file_exists("made"));

    write_kernel(workspace, "int accept(float chance);", "x[0] = (float)accept(0.5f);");
    write_file("chance.c", "int accept(float chance) { return chance > 0.25f; }\n");
    run_expecting(workspace, 0, "gcc -c -fPIC chance.c");
    run_expecting(workspace, 0, TUNE " --link chance.o");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(calls_are_refused_with_their_place),
        WORKSPACE_TEST(linked_code_is_looked_into),
        WORKSPACE_TEST(a_name_that_the_user_declares_is_judged_by_what_it_links_to),
        WORKSPACE_TEST(printing_and_other_functions_are_harmless),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
