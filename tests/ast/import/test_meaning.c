/* Trees mean what the C means: the compiler runs each function of inputs/meaning.c as it is written, and again with its
 * regions replaced by their printed trees, and the two must leave the same bytes behind. */
#include "ast/import/import.h"
#include "ast/print.h"
#include "tests/support/workspace.h"

#include <string.h>

static const char runner[] =
    "#include <stdio.h>\n"
    "#define min(p, q) ((p) < (q) ? (p) : (q))\n"
    "#define max(p, q) ((p) > (q) ? (p) : (q))\n"
    "struct data { long result; int a[256], b[256]; double x[256]; };\n"
    "static void compare(const char *name, long original(ARGUMENTS), long tree(ARGUMENTS))\n"
    "{\n"
    "    for (int n = -2; n <= 12; n++)\n"
    "        for (int m = -2; m <= 12; m++) {\n"
    "            struct data one, other;\n"
    "            for (int i = 0; i < 256; i++)\n"
    "                one.a[i] = rand() % 21 - 10, one.b[i] = rand() % 21 - 10, one.x[i] = rand() % 99 / 7.0 - 7;\n"
    "            other = one;\n"
    "            one.result = original(n, m, one.a, one.b, one.x);\n"
    "            other.result = tree(n, m, other.a, other.b, other.x);\n"
    "            if (memcmp(&one, &other, sizeof one) != 0) {\n"
    "                printf(\"%s differs at n=%d m=%d\\n\", name, n, m);\n"
    "                return;\n"
    "            }\n"
    "        }\n"
    "    printf(\"%s agrees\\n\", name);\n"
    "}\n";

static void print_region(Text *text, const Region *region)
{
    static const Dialect plain = {0};
    Printer printer = {.text = text, .dialect = &plain};
    FOR_EACH (symbol, region->outer) {
        if ((*symbol)->rank == 0)
            print_bind(&printer, *symbol);
        if ((*symbol)->declared_as)
            text_add(text, "%s %s;\n", (*symbol)->declared_as, (*symbol)->name);
    }

    /* An array's name may hide the variable that its address is spelt with, so all addresses are taken first. */
    text_add(text, "{\nconst void *addresses[] = {");
    FOR_EACH (symbol, region->outer)
        text_add(text, "%s, ", (*symbol)->rank > 0 ? (*symbol)->spelling : "0");
    text_add(text, "0};\n");
    for (int i = 0; i < region->outer.count; i++) {
        const Symbol *symbol = region->outer.items[i];
        if (symbol->rank > 0)
            text_add(text, "%s *%s = (void *)addresses[%d];\n", scalar_name(symbol->type.scalar),
                     print_bind(&printer, symbol), i);
    }
    FOR_EACH (symbol, region->scratch) {
        const char *name = print_bind(&printer, *symbol);
        text_add(text, "%s %s[256];\n", scalar_name((*symbol)->type.scalar), name);
        text_add(text, "memset(%s, 0x55, sizeof %s);\n", name, name);
    }
    print_statements(&printer, region->body);
    text_add(text, "}\n");
}

static void print_with_trees(Text *text, const Program *program)
{
    size_t at = program->body.begin;
    text_add(text, "long tree_%s(ARGUMENTS)\n", program->name);
    FOR_EACH (region, program->regions) {
        text_add_raw(text, program->source + at, (*region)->span.begin - at);
        print_region(text, *region);
        at = (*region)->span.end;
    }
    text_add_raw(text, program->source + at, program->body.end - at);
    text_add(text, "\n");
}

static void trees_compute_what_the_text_computes(void **state)
{
    Workspace *workspace = *state;
    Arena *arena = workspace->arena;
    const char *path = arena_format(arena, "%s/tests/ast/import/inputs/meaning.c", workspace->repository);
    const char *source = read_file(workspace, path), *error = "";
    Text text = {.arena = arena}, calls = {.arena = arena}, expected = {.arena = arena};
    text_add(&text, "%s%s", source, runner);

    for (const char *at = strstr(source, "long case_"); at; at = strstr(at, "long case_")) {
        at += strlen("long ");
        const char *name = arena_string(arena, at, strcspn(at, "("));
        const Program *program = import_program(arena, &(ImportRequest){.path = path, .function = name}, &error);
        assert_string_equal(error, "");
        FOR_EACH (remark, program->left_alone)
            fail_msg("%s: %s", name, remark->message);
        assert_true(program->regions.count > 0);
        print_with_trees(&text, program);
        text_add(&calls, "compare(\"%s\", %s, tree_%s);\n", name, name, name);
        text_add(&expected, "%s agrees\n", name);
    }
    text_add(&text, "int main(void)\n{\n%s}\n", text_string(&calls));
    write_file("both.c", text_string(&text));

    run_expecting(workspace, 0, "cc -w -ffp-contract=off both.c -lm -o both");
    assert_true(expected.length > 0);
    assert_string_equal(run_expecting(workspace, 0, "./both").out, text_string(&expected));
}

int main(void)
{
    const struct CMUnitTest tests[] = {WORKSPACE_TEST(trees_compute_what_the_text_computes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
