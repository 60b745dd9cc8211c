/* Every obstacle that the sources can report has a hint, so that a new one cannot go without. */
#include "ast/import/source.h"
#include "ast/text.h"
#include "autotune/tune/hints.h"
#include "tests/support/workspace.h"

#include <glob.h>
#include <string.h>

/* As against a list of names, or a format. */
static bool is_prose(const char *literal)
{
    static const char *const words[] = {"a", "an", "the", "it", "its", "is", "are", "has", "of", "cannot"};
    for (int index = 0; index < COUNT_OF(words); index++)
        if (find_word(literal, words[index]))
            return count_occurrences(literal, " ") >= 3;
    return false;
}

/* The string literals of a file that read as phrases. With `call`, only the first in each call of that. */
static StringList phrases_in(Arena *arena, const char *path, const char *call)
{
    Source source;
    StringList phrases = {0};
    assert_null(source_read(arena, path, &source));
    for (const char *at = source.code; (at = call ? strstr(at, call) : at) && (at = strchr(at, '"'));) {
        const char *end = strchr(at + 1, '"');
        const char *literal = arena_string(arena, source.text + (at + 1 - source.code), (size_t)(end - at - 1));
        if (is_prose(literal))
            PUSH(arena, phrases, literal);
        at = end + 1;
    }
    return phrases;
}

static int count_hinted(Arena *arena, const char *path, const char *call)
{
    StringList phrases = phrases_in(arena, path, call);
    Text lacking = {.arena = arena};
    FOR_EACH (phrase, phrases)
        if (!hint_for(*phrase))
            text_add(&lacking, "\n    %s", *phrase);
    if (lacking.length)
        fail_msg("%s: add a row to autotune/tune/hints.c for:%s", path, text_string(&lacking));
    return phrases.count;
}

static void every_obstacle_at_import_has_a_hint(void **state)
{
    Workspace *workspace = *state;
    glob_t files;
    assert_int_equal(glob("ast/import/*.c", 0, NULL, &files), 0);
    int hinted = count_hinted(workspace->arena, "ast/import/spans.c", NULL);
    for (size_t index = 0; index < files.gl_pathc; index++)
        if (strstr(read_file(workspace, files.gl_pathv[index]), "Lowering *"))
            hinted += count_hinted(workspace->arena, files.gl_pathv[index], NULL);
    globfree(&files);
    assert_true(hinted > 50);
}

static void every_refusal_to_outline_has_a_hint(void **state)
{
    Arena *arena = ((Workspace *)*state)->arena;
    static const char *const files[] = {"ast/passes/outlining.c", "ast/passes/slice.c",
                                        "backends/opencl/device_limits.c"};
    for (int index = 0; index < COUNT_OF(files); index++)
        assert_true(count_hinted(arena, files[index], "refuse(") > 0);
}

static void the_most_specific_row_wins(void **state)
{
    (void)state;
    assert_contains(hint_for("it calls `printf`, whose code is not known"), "input or output");
    assert_contains(hint_for("it calls `solve`, whose code is not known"), "inlined");
    assert_contains(hint_for("`y[k[i]]` is written here and again as `y[k[i]]` in another iteration"), "may repeat");
    assert_contains(hint_for("`u[i][j]` is written here and read as `u[i][j - 1]` in another iteration"),
                    "second array");
    assert_null(hint_for("something that nobody has foreseen"));
}

static int open_repository(void **state)
{
    Arena *arena = arena_new();
    *state = arena_copy(arena, &(Workspace){.arena = arena}, sizeof(Workspace));
    return 0;
}

static int close_repository(void **state)
{
    arena_free(((Workspace *)*state)->arena);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_obstacle_at_import_has_a_hint),
        cmocka_unit_test(every_refusal_to_outline_has_a_hint),
        cmocka_unit_test(the_most_specific_row_wins),
    };
    return cmocka_run_group_tests(tests, open_repository, close_repository);
}
