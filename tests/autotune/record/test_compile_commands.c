/* Flags from a compilation database, as CMake, Meson and Bear write them. */
#include "ast/text.h"
#include "autotune/record/compile_commands.h"
#include "tests/support/workspace.h"

#include <sys/stat.h>

/* Writes a database in build/, whose one entry is for src/k.c and has these members too. */
static void write_database(Workspace *workspace, const char *members)
{
    mkdir("build", 0777);
    mkdir("src", 0777);
    write_file("src/k.c", "");
    write_file("build/compile_commands.json",
               arena_format(workspace->arena,
                            "\xEF\xBB\xBF[{\"directory\": \"/\", \"file\": \"k.c\", \"command\": \"cc -DOTHER\"},\r\n"
                            " {\"directory\": \"%s/build\", \"file\": \"../src/k.c\", %s}]\r\n",
                            workspace->folder, members));
}

/* The flags with a | after each, or the error. */
static const char *found(Workspace *workspace, const char *source, const char *given)
{
    CompileCommand command;
    const char *error = NULL;
    if (!compile_command_find(workspace->arena, source, given, &command, &error))
        return error;
    Text text = {.arena = workspace->arena};
    FOR_EACH (flag, command.flags)
        text_add(&text, "%s|", *flag);
    text_add(&text, "%s", command.has_rivals ? " and rivals" : "");
    return text_string(&text);
}

static const char *flags_of(Workspace *workspace, const char *command)
{
    Text members = {.arena = workspace->arena};
    text_add(&members, "\"command\": ");
    text_add_literal(&members, command);
    write_database(workspace, text_string(&members));
    return found(workspace, "src/k.c", NULL);
}

static void only_flags_that_bear_on_the_code_are_taken(void **state)
{
    assert_string_equal(flags_of(*state,
                                 "ccache cc -DN=4 -D M -I../include -isystem gen -std=c99 -O3 -mavx2 -fwrapv -Wall "
                                 "-Werror -g -MD -MT -Dx.o -MF k.d -o k.o -c ../src/k.c"),
                        "-DN=4|-D|M|-Iinclude|-isystem|build/gen|-std=c99|-O3|-mavx2|-fwrapv|");
    assert_string_equal(flags_of(*state,
                                 "cc -O0 -fPIC -flto=auto -fsanitize=address -fplugin=x.so -B. -specs=x --coverage "
                                 "-mllvm -force-x -Xclang -include -Xclang pch.h -funsigned-char -lm"),
                        "-include|pch.h|-funsigned-char|");
}

static void quotes_are_read_and_nothing_is_expanded(void **state)
{
    assert_string_equal(
        flags_of(*state, "cc -DA=\\\"a\\ b\\\" \"-DB=\\\"\\n\\\"\" '-DC=$(touch x) `y` \\' -I\"../my dir\""),
        "-DA=\"a b\"|-DB=\"\\n\"|-DC=$(touch x) `y` \\|-Imy dir|");
    write_database(*state, "\"arguments\": [\"cc\", \"-DA=\\\"a b\\\"\", \"@more\"]");
    write_file("build/more", "-I.\r\n'-DB=1 + 2'\r\n");
    assert_string_equal(found(*state, "src/k.c", NULL), "-DA=\"a b\"|-Ibuild|-DB=1 + 2|");
}

static void the_nearest_database_that_lists_the_file_counts(void **state)
{
    write_database(*state, "\"command\": \"cc -DFAR\"");
    write_file("src/compile_commands.json", "[]");
    assert_string_equal(found(*state, "src/k.c", NULL), "-DFAR|");
    write_file("src/compile_commands.json", "[{\"directory\": \".\", \"file\": \"k.c\", \"command\": \"cc -DNEAR\"},"
                                            " {\"directory\": \".\", \"file\": \"k.c\", \"command\": \"cc -DTOO\"}]");
    assert_string_equal(found(*state, "src/k.c", NULL), "-DNEAR| and rivals");
    assert_string_equal(found(*state, "src/k.c", "build"), "-DFAR|");

    write_file("src/new.c", "");
    assert_string_equal(found(*state, "src/new.c", NULL), "");
    assert_string_equal(found(*state, "src/new.c", "build/compile_commands.json"),
                        "build/compile_commands.json has no command for src/new.c");
}

static void a_bad_database_gets_its_cause(void **state)
{
    assert_contains(flags_of(*state, "cc '-DA"), "build/compile_commands.json: command 2: a ' is never closed");
    assert_contains(flags_of(*state, "cc @absent"), "cannot read @absent");
    write_file("build/again", "@again");
    assert_contains(flags_of(*state, "cc @again"), "more than 32 files");
    write_database(*state, "\"arguments\": [1]");
    assert_contains(found(*state, "src/k.c", NULL), "should all be strings");
    write_database(*state, "");
    assert_contains(found(*state, "src/k.c", NULL), "build/compile_commands.json:2:");
    assert_contains(found(*state, "src/k.c", "src"), "src/compile_commands.json: cannot read");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(only_flags_that_bear_on_the_code_are_taken),
        WORKSPACE_TEST(quotes_are_read_and_nothing_is_expanded),
        WORKSPACE_TEST(the_nearest_database_that_lists_the_file_counts),
        WORKSPACE_TEST(a_bad_database_gets_its_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
