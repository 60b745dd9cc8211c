/* What --specializer takes and refuses, and what the program offers to it. */
#include "tests/support/installed.h"
#include "tests/support/plugins.h"

#include <ctype.h>
#include <string.h>

static const char TWO[] =
    "#include <whet/specializer.h>\n"
    "static bool applies(const whet_region *region) { return whet_outermost(region); }\n"
    "static void specialize(whet_variant *variant, const whet_region *region)\n"
    "{\n"
    "    whet_values lanes = WHET_VALUES(2, 4);\n"
    "    whet_use_lanes(variant, whet_outermost(region), whet_choose(variant, \"x\", lanes, 4), 1);\n"
    "}\n"
    "WHET_SPECIALIZER(zulu, WHET_REGION, applies, specialize);\n"
    "WHET_SPECIALIZER(alpha, WHET_REGION, applies, specialize);\n"
    "WHET_EXAMPLE(none, \"\");\n";

static void build_text(Workspace *workspace, const char *text)
{
    write_file("bad.c", text);
    run_script(workspace, 0, "gcc -w -shared -fPIC -I\"$repository/include\" bad.c -o bad.so");
}

static const char *refusal_of(Workspace *workspace, const char *file)
{
    Ran ran = run_expecting(workspace, 2, arena_format(workspace->arena, "whet specializers --specializer %s", file));
    assert_contains(ran.err, arena_format(workspace->arena, "whet: --specializer %s: ", file));
    assert_string_equal(ran.out, "");
    return ran.err;
}

static void they_are_listed_in_the_order_of_their_turns(void **state)
{
    Workspace *workspace = *state;
    write_file("two.c", TWO);
    build_plugin(workspace, "mine.so", "");
    run_script(workspace, 0,
               "flags='-pedantic-errors -Wall -Wextra -Wconversion -Werror -fvisibility=hidden'\n"
               "clang-19 -std=c11 $flags -I\"$repository/include\" -fsyntax-only two.c\n"
               "g++ -xc++ -std=c++11 $flags -I\"$repository/include\" -s -shared -fPIC two.c -o two.so");
    const char *list =
        run_expecting(workspace, 0,
                      "whet specializers --specializer two.so --specializer mine.so --specializer ./two.so")
            .out;
    assert_ptr_equal(strstr(list, "zulu "), list);
    assert_contains(list, " region  two.so\nalpha ");
    assert_contains(list, " region  two.so\nfactorization ");
    assert_contains(list, " region  built in\nmine ");
    assert_contains(list, " nest    mine.so\ncontraction ");
    assert_contains(
        run_expecting(workspace, 0, "whet specializers --specializer mine.so --json").out,
        "\"name\": \"mine\",\n    \"scope\": \"nest\",\n    \"origin\": \"loaded\",\n    \"file\": \"mine.so\"");
    assert_lacks(run_expecting(workspace, 0, "whet specializers").out, ".so");
}

static void a_file_that_is_no_plugin_is_bad_input(void **state)
{
    Workspace *workspace = *state;
    assert_contains(refusal_of(workspace, "libm.so.6"), "No such file");
    assert_contains(refusal_of(workspace, "."), "it is not a file");
    build_text(workspace, "int other;");
    assert_contains(refusal_of(workspace, "bad.c"), "it is not a shared object");
    assert_contains(refusal_of(workspace, "bad.so"), "it exports no specializer");
    build_text(workspace, TWO);
    run_script(workspace, 0, "head -c 9000 bad.so >half.so");
    assert_contains(refusal_of(workspace, "half.so"), "not a whole one");
    build_text(workspace, "#include <whet/specializer.h>\nWHET_SPECIALIZER(mine, WHET_NEST, 0, 0);");
    assert_contains(refusal_of(workspace, "bad.so"), "`mine` has a null pointer for `applies`");
}

static void another_abi_is_refused_before_anything_runs(void **state)
{
    Workspace *workspace = *state;
    build_text(workspace, "#include <whet/specializer.h>\n"
                          "#undef WHET_SPECIALIZER_ABI\n"
                          "#define WHET_SPECIALIZER_ABI 99\n"
                          "__attribute__((constructor)) static void start(void) { whet_of_the_future(); }\n"
                          "WHET_SPECIALIZER(mine, WHET_NEST, 0, 0);");
    assert_contains(refusal_of(workspace, "bad.so"),
                    "version 99 of the specializers' ABI, and this whet has version 1");
    build_text(workspace, "#include <whet/specializer.h>\nconst whet_specializer whet_specializer_old = {\"old\"};");
    assert_contains(refusal_of(workspace, "bad.so"), "`old` has no ABI version");
}

static void undefined_symbols_and_clashing_names_are_named(void **state)
{
    Workspace *workspace = *state;
    build_plugin(workspace, "bad.so", "-w '-DBEFORE=void whet_fuze(void); whet_fuze()'");
    assert_contains(refusal_of(workspace, "bad.so"), "it uses `whet_fuze`, which this whet does not have");
    build_plugin(workspace, "bad.so", "'-DBEFORE=void arena_new(void); arena_new()'");
    assert_contains(refusal_of(workspace, "bad.so"), "it uses `arena_new`, which nothing defines");
    build_plugin(workspace, "bad.so", "-DNAME=stencil");
    assert_contains(refusal_of(workspace, "bad.so"), "`stencil` is the name of a built-in specializer");
    build_plugin(workspace, "bad.so", "-DNAME=fusion");
    assert_contains(refusal_of(workspace, "bad.so"), "`fusion` is the name of a built-in pass");
    build_plugin(workspace, "bad.so", "-DEXAMPLE");
    build_plugin(workspace, "mine.so", "");
    assert_contains(run_expecting(workspace, 2, "whet specializers --specializer mine.so --specializer bad.so").err,
                    "bad.so: mine.so has a specializer called `mine` too");
}

static void constructors_cannot_take_whet_down_or_spoil_its_output(void **state)
{
    Workspace *workspace = *state;
    const char *form = "%s#include <stdio.h>\n__attribute__((%s)) static void hook(void) { %s; }";
    build_text(workspace, arena_format(workspace->arena, form, TWO, "constructor", "__builtin_abort()"));
    assert_contains(refusal_of(workspace, "bad.so"), "constructors or destructors failed (Aborted)");
    build_text(workspace, arena_format(workspace->arena, form, TWO, "destructor", "__builtin_abort()"));
    assert_contains(refusal_of(workspace, "bad.so"), "constructors or destructors failed (Aborted)");
    build_text(workspace, arena_format(workspace->arena, form, TWO, "constructor", "puts(\"hello\")"));
    Ran ran = run_expecting(workspace, 0, "whet specializers --json --specializer bad.so");
    assert_lacks(ran.out, "hello");
    assert_contains(ran.err, "hello");
}

/* A comment follows the declaration, or stands above it or above the unbroken run of declarations that it is in. */
static bool has_comment(const char *header, const char *name)
{
    const char *end = strchr(name, ';');
    if (!strncmp(end + 1 + strspn(end + 1, " "), "/*", 2))
        return true;
    const char *paragraph = name;
    while (paragraph > header && strncmp(paragraph, "\n\n", 2) != 0)
        paragraph--;
    return !strncmp(paragraph, "\n\n/*", 4);
}

/* Where the header declares the function: on a line that starts with its type. NULL if it does not. */
static const char *declaration_of(const char *header, const char *call)
{
    for (const char *at = header; (at = strstr(at, call)); at++) {
        const char *line = at;
        while (line > header && line[-1] != '\n')
            line--;
        if (islower((unsigned char)*line) && at > line && strchr(" *", at[-1]) &&
            !memchr(line, '/', (size_t)(at - line)))
            return at;
    }
    return NULL;
}

static void exactly_the_headers_functions_are_exported_and_each_has_a_comment(void **state)
{
    Workspace *workspace = *state;
    /* The compiler lists the declarations, so this does not rest on the pattern that the Makefile goes by. */
    const char *declared =
        run_script(workspace, 0,
                   "gcc -I\"$repository/include\" -xc -fsyntax-only -aux-info list "
                   "\"$repository/include/whet/specializer.h\"\n"
                   "grep 'include/whet/.* extern ' list | sed -E 's/^[^(]*[ *](whet_[a-z0-9_]*) \\(.*/\\1/' | sort -u")
            .out;
    /* What is left are the C library's variables, and the hooks of a sanitizer. */
    const char *exported = run_script(workspace, 0,
                                      "strip \"$built/whet\" -o stripped\n"
                                      "nm -D --defined-only stripped | awk '$3 !~ /@|^_/ {print $3}' | sort")
                               .out;
    assert_string_equal(exported, declared);
    assert_true(count_occurrences(declared, "\n") > 100);

    const char *headers = run_script(workspace, 0, "cat \"$repository\"/include/whet/*.h").out;
    for (const char *name = declared; *name; name = strchr(name, '\n') + 1) {
        const char *call = arena_format(workspace->arena, "%.*s(", (int)strcspn(name, "\n"), name);
        const char *declaration = declaration_of(headers, call);
        if (!declaration || !has_comment(headers, declaration))
            fail_msg("%s) has no comment", call);
    }
    const char *bare = "/* A section. */\n\nint whet_a(void); /* a */\nint whet_b(void);\n";
    assert_false(has_comment(bare, declaration_of(bare, "whet_b(")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(they_are_listed_in_the_order_of_their_turns),
        WORKSPACE_TEST(a_file_that_is_no_plugin_is_bad_input),
        WORKSPACE_TEST(another_abi_is_refused_before_anything_runs),
        WORKSPACE_TEST(undefined_symbols_and_clashing_names_are_named),
        WORKSPACE_TEST(constructors_cannot_take_whet_down_or_spoil_its_output),
        WORKSPACE_TEST(exactly_the_headers_functions_are_exported_and_each_has_a_comment),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
