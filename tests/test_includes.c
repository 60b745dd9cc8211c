/* Includes point one way: specializers to the public headers; autotune to backends to ast. Each outside library stays
 * in the folder that wraps it. */
#include "tests/support/workspace.h"

#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    const char *header;   /* how an included name starts */
    const char *users[3]; /* how the paths start that may include it */
} Rule;

static const Rule rules[] = {
    {"ast/", {"ast/", "backends/", "autotune/"}},
    {"backends/", {"backends/", "autotune/"}},
    {"autotune/cli/", {"autotune/cli/"}},
    {"autotune/", {"autotune/"}},
    {"specializers/", {"specializers/"}},
    {"tests/", {NULL}},
    {"../", {NULL}},
    {"clang-c/", {"ast/import/"}},
    {"isl/", {"ast/analysis/"}},
    {"CL/", {"backends/opencl/", "autotune/measure/", "autotune/runtime/"}},
    {"jansson.h", {"autotune/"}},
};

static bool starts_with(const char *text, const char *start)
{
    return start && !strncmp(text, start, strlen(start));
}

static bool may_include(const char *path, const char *header)
{
    for (const Rule *rule = rules; rule < rules + COUNT_OF(rules); rule++)
        if (starts_with(header, rule->header))
            return starts_with(path, rule->users[0]) || starts_with(path, rule->users[1]) ||
                   starts_with(path, rule->users[2]);
    return true;
}

/* Returns how many lines break the rules, and adds the includes that it saw to `*seen`. */
static int count_breaches(const char *path, const char *text, int *seen)
{
    int breaches = 0;
    for (const char *line = text; line; line = strchr(line + 1, '\n')) {
        char header[256];
        if (sscanf(line, " # include %*1[<\"]%255[^>\"]", header) != 1 || starts_with(line, "\n\n"))
            continue;
        ++*seen;
        if (!may_include(path, header)) {
            print_message("%s may not include %s\n", path, header);
            breaches++;
        }
    }
    return breaches;
}

static void the_rules_catch_a_breach(void **state)
{
    (void)state;
    int seen = 0;
    assert_int_equal(
        count_breaches("specializers/a.c", "#include <whet/specializer.h>\n#include \"ast/tree.h\"\n", &seen), 1);
    assert_int_equal(
        count_breaches("ast/passes/a.c", "int a;\n\n# include <isl/set.h>\n#include \"backends/device.h\"\n", &seen),
        2);
    assert_int_equal(seen, 4);
}

static void includes_point_one_way(void **state)
{
    Workspace *workspace = *state;
    assert_false(chdir(workspace->repository));
    glob_t files;
    assert_false(
        glob("{ast,backends,autotune,specializers,include}/{,*/,*/*/,*/*/*/}*.[ch]", GLOB_BRACE, NULL, &files));
    int breaches = 0, seen = 0;
    for (size_t index = 0; index < files.gl_pathc; index++)
        breaches += count_breaches(files.gl_pathv[index], read_file(workspace, files.gl_pathv[index]), &seen);
    globfree(&files);
    assert_int_equal(breaches, 0);
    assert_true(seen > 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_rules_catch_a_breach),
        WORKSPACE_TEST(includes_point_one_way),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
