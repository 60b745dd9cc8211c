#include "tests/support/rewriting.h"

#include "ast/passes/normalize.h"
#include "ast/print.h"
#include "ast/verify.h"
#include "ast/walk.h"
#include "tests/support/snippet.h"

#include <ctype.h>
#include <string.h>

int open_pass(void **state)
{
    Arena *arena = arena_new();
    Pass *pass = NEW(arena, Pass);
    *pass = (Pass){.arena = arena, .analyzer = analyzer_new(arena, NULL)};
    *state = pass;
    return 0;
}

int close_pass(void **state)
{
    Pass *pass = *state;
    analyzer_free(pass->analyzer);
    arena_free(pass->arena);
    return 0;
}

const Region *region_of(Pass *pass, const char *source)
{
    const Program *program = import_snippet(pass->arena, source);
    assert_true(program->regions.count > 0);
    return normalize(pass, program->regions.items[0]);
}

const Region *loop_around(Pass *pass, const char *body)
{
    return region_of(pass, arena_format(pass->arena,
                                        "float f(long n, float s, float t, float *x, const float *y, const int *k) {"
                                        " for (long i = 0; i < n; i++) { %s } return s + t; }",
                                        body));
}

const Region *apply_to_loop(Pass *pass, SymbolPass transform, const char *body)
{
    const Region *region = loop_around(pass, body);
    return transform(pass, region, loop_named(pass, region, "i"));
}

const Symbol *loop_named(Pass *pass, const Region *region, const char *label)
{
    StmtList loops = stmt_loops(pass->arena, region->body);
    FOR_EACH (loop, loops)
        if (strcmp((*loop)->loop.iterator->label, label) == 0)
            return (*loop)->loop.iterator;
    fail_msg("there is no loop %s", label);
    return NULL;
}

const Symbol *array_named(const Region *region, const char *name)
{
    SymbolList lists[] = {region->outer, region->scratch};
    for (int k = 0; k < COUNT_OF(lists); k++)
        FOR_EACH (symbol, lists[k])
            if (strcmp((*symbol)->name, name) == 0)
                return *symbol;
    fail_msg("there is no array %s", name);
    return NULL;
}

static const char *squeezed(Arena *arena, const char *text)
{
    char *result = arena_allocate(arena, strlen(text) + 1), *end = result;
    for (; *text; text++)
        if (!isspace((unsigned char)*text))
            *end++ = *text;
    return result;
}

static void compare(const char *text, const char *wanted, bool whole)
{
    Arena *arena = arena_new();
    const char *got = squeezed(arena, text), *part = squeezed(arena, wanted);
    bool matches = whole ? strcmp(got, part) == 0 : strstr(got, part) != NULL;
    arena_free(arena);
    if (!matches)
        fail_msg("expected\n%s\nbut got\n%s", wanted, text);
}

void assert_text(const char *text, const char *expected)
{
    compare(text, expected, true);
}

void assert_text_has(const char *text, const char *part)
{
    compare(text, part, false);
}

void assert_region(Pass *pass, const Region *region, const char *expected)
{
    const char *fault = region ? verify_region(pass->arena, region) : pass->refusal.message;
    if (fault || !region)
        fail_msg("%s", fault);
    else
        assert_text(stmt_text(pass->arena, region->body), expected);
}

void assert_refused(const Pass *pass, const void *result, const char *reason)
{
    assert_null(result);
    assert_true(pass->refusal.location.line > 0);
    assert_text_has(pass->refusal.message, reason);
}
