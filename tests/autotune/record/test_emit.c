/* Which entry is emitted, and what becomes of the rest of the file. The variants' texts are only markers here. */
#include "ast/import/import.h"
#include "autotune/record/build_flags.h"
#include "autotune/record/emit.h"
#include "autotune/record/spelling.h"
#include "tests/support/sample_entry.h"
#include "tests/support/workspace.h"

#define SCALE "void scale(int n, float *x) { for (int i = 0; i < n; i++) x[i] *= FACTOR; }"
#define CLEAR "void clear(int n, float *x) { for (int i = 0; i < n; i++) x[i] = 0; }"
#define SOURCE "/* caf\xe9 */\r\n#define FACTOR 2\n" SCALE "\nint between;\n" CLEAR " /* end */"

static Entry *add(Arena *arena, EntryList *entries, const char *function, long n, double seconds, const char *text)
{
    Entry entry = sample_entry(arena, n);
    const char *error = NULL;
    const Program *program = import_program(arena, &(ImportRequest){.path = "kernel.c", .function = function}, &error);
    entry.hash = written_hash(arena, program);
    entry.function = function;
    entry.sequence = entries->count + 1;
    entry.seconds = seconds;
    entry.text = text;
    PUSH(arena, *entries, entry);
    return &entries->items[entries->count - 1];
}

static Emitted emit(Arena *arena, EntryList entries, const char *source)
{
    Emitted emitted = {0};
    const char *error = NULL;
    if (!emit_source(arena, entries, (EmitRequest){.source = source}, &emitted, &error))
        fail_msg("%s", error);
    return emitted;
}

static Arena *start(void **state)
{
    write_file("kernel.c", SOURCE);
    return ((Workspace *)*state)->arena;
}

static void several_functions_are_replaced_and_the_rest_is_as_it_is_today(void **state)
{
    Arena *arena = start(state);
    EntryList entries = {0};
    add(arena, &entries, "scale", 10, 1, "<scale>");
    add(arena, &entries, "clear", 10, 1, "<clear>");
    write_file("kernel.c", replaced(arena, SOURCE, "between", "renamed_since"));
    Emitted emitted = emit(arena, entries, NULL);
    assert_string_equal(emitted.text.data,
                        "/* caf\xe9 */\r\n#define FACTOR 2\n<scale>\nint renamed_since;\n<clear> /* end */");
    assert_int_equal(emitted.warnings.count, 0);
}

static void a_function_that_changed_or_went_stays_as_written(void **state)
{
    Arena *arena = start(state);
    EntryList entries = {0};
    add(arena, &entries, "scale", 10, 1, "<scale>");
    add(arena, &entries, "clear", 10, 1, "<clear>");
    write_file("kernel.c", replaced(arena, SOURCE, "FACTOR 2", "FACTOR 3"));
    Emitted emitted = emit(arena, entries, NULL);
    assert_contains(emitted.text.data, SCALE "\nint between;\n<clear>");
    assert_int_equal(emitted.warnings.count, 1);
    assert_contains(emitted.warnings.items[0], "kernel.c:3:");

    static const char *const REMAINS[] = {"", "void clear(int, float *);", "\n#if 0\n" CLEAR "\n#endif\n",
                                          "\n#include \"moved.h\" /* has clear */\n"};
    write_file("moved.h", CLEAR);
    for (int index = 0; index < COUNT_OF(REMAINS); index++) {
        write_file("kernel.c", replaced(arena, SOURCE, CLEAR, REMAINS[index]));
        emitted = emit(arena, entries, NULL);
        assert_contains(emitted.text.data, "<scale>");
        assert_contains(emitted.warnings.items[0], "`clear` was tuned, but is no longer in the file");
    }
}

static void where_variants_cannot_be_joined_the_fastest_at_the_latest_sizes_and_terms_is_taken(void **state)
{
    Arena *arena = start(state);
    EntryList entries = {0};
    add(arena, &entries, "scale", 10, 1, "<small>");
    add(arena, &entries, "scale", 1000, 5, "<fast device>")->device.kind = "opencl";
    add(arena, &entries, "scale", 1000, 7, "<slow device>");
    assert_contains(emit(arena, entries, NULL).text.data, "<fast device>");
    assert_contains(emit(arena, entries, NULL).notes.items[0], "in a form that this whet does not know");

    add(arena, &entries, "scale", 1000, 9, "<exact>")->math = "exact";
    assert_contains(emit(arena, entries, NULL).text.data, "<exact>");

    add(arena, &entries, "scale", 50, 9, "<wrapped original>")->original_won = true;
    assert_string_equal(emit(arena, entries, NULL).text.data, SOURCE);
}

static void an_entry_for_another_version_of_the_function_is_passed_over(void **state)
{
    Arena *arena = start(state);
    EntryList entries = {0};
    add(arena, &entries, "scale", 10, 5, "<fits>");
    add(arena, &entries, "scale", 10, 1, "<stale>")->hash = "another";
    assert_contains(emit(arena, entries, NULL).text.data, "<fits>");
}

static void an_edit_that_the_compiler_does_not_see_is_not_undone(void **state)
{
    static const char *const edits[][2] = {
        {"*= FACTOR", "*= 2"}, /* the variant would name a macro that is now free to change */
        {"{ for", "{\n#ifdef DEBUG\nif (n < 0) return;\n#endif\nfor"},
        {"{ for", "{\n#pragma omp parallel for\nfor"},
    };
    Arena *arena = start(state);
    EntryList entries = {0};
    add(arena, &entries, "scale", 10, 1, "<scale>");
    for (int index = 0; index < COUNT_OF(edits); index++) {
        const char *edited = replaced(arena, SOURCE, edits[index][0], edits[index][1]);
        write_file("kernel.c", edited);
        Emitted emitted = emit(arena, entries, NULL);
        assert_string_equal(emitted.text.data, edited);
        assert_int_equal(emitted.warnings.count, 1);
    }
}

static void new_comments_and_layout_keep_the_variant_and_the_comments(void **state)
{
    Arena *arena = ((Workspace *)*state)->arena;
    write_file("kernel.c", "int f(void) { /* old one */ return '\"' + \"// \\\"/*\"[0]; }");
    EntryList entries = {0};
    assert_contains(add(arena, &entries, "f", 10, 1, "<f /* old one */>")->hash, "-f3e105ee5dada972");
    write_file("kernel.c", "int f(void)\r\n{ /* old\r\n one */\r\n\treturn '\"' // it's new\r\n + \\\r\n"
                           "\"// \\\"/*\"[0]; /* too */\r\n}");
    Emitted emitted = emit(arena, entries, NULL);
    assert_string_equal(emitted.text.data,
                        "/* Comments written in f since it was tuned: */\n// it's new\n/* too */\n<f /* old one */>");
    assert_int_equal(emitted.warnings.count, 0);
}

static void an_original_that_was_stopped_beats_no_variant(void **state)
{
    Arena *arena = start(state);
    EntryList entries = {0};
    add(arena, &entries, "scale", 10, 8, "<device>")->device.kind = "opencl";
    Entry *stopped = add(arena, &entries, "scale", 10, 6, "<wrapped original>");
    stopped->original_won = stopped->original.lower_bound = true;
    assert_contains(emit(arena, entries, NULL).text.data, "<device>");
    stopped->original.lower_bound = false;
    assert_string_equal(emit(arena, entries, NULL).text.data, SOURCE);
}

static void one_of_several_sources_must_be_picked(void **state)
{
    Arena *arena = start(state);
    write_file("second.c", SOURCE);
    EntryList entries = {0};
    add(arena, &entries, "scale", 10, 1, "<first>");
    add(arena, &entries, "scale", 10, 1, "<second>")->source = "second.c";
    const char *error = NULL;
    assert_false(emit_source(arena, entries, (EmitRequest){0}, &(Emitted){0}, &error));
    assert_contains(error, "--source:\n    kernel.c\n    second.c");
    assert_false(emit_source(arena, entries, (EmitRequest){.source = "third.c"}, &(Emitted){0}, &error));
    assert_contains(error, "--source third.c: that is none of the config's files");
    assert_contains(emit(arena, entries, "./kernel.c").text.data, "<first>");
    assert_contains(emit(arena, entries, "second.c").text.data, "<second>");
}

static void a_deterministic_entry_stands_in_for_no_other_and_drops_the_pragmas(void **state)
{
    Arena *arena = start(state);
    EntryList entries = {0};
    add(arena, &entries, "scale", 10, 1, "FASTER");
    Entry *latest = add(arena, &entries, "scale", 10, 2, "STEADY");
    latest->deterministic = true;
    assert_contains(emit(arena, entries, NULL).text.data, "STEADY");
    latest->original_won = true;
    assert_string_equal(emit(arena, entries, NULL).text.data, SOURCE);

    write_file("kernel.c", replaced(arena, SOURCE, "{ for", "{\n#pragma omp parallel for\nfor"));
    latest = add(arena, &entries, "scale", 10, 2, "SERIAL");
    latest->original_won = true;
    assert_lacks(emit(arena, entries, NULL).text.data, "SERIAL");
    latest->deterministic = true;
    assert_contains(emit(arena, entries, NULL).text.data, "SERIAL");
}

static Emitted emit_under(Arena *arena, EntryList entries, const char *words)
{
    StringList flags = {0};
    assert_null(split_words(arena, words, &flags));
    Emitted emitted = {0};
    const char *error = NULL;
    if (!emit_source(arena, entries, (EmitRequest){.flags = &flags}, &emitted, &error))
        fail_msg("%s", error);
    return emitted;
}

static void todays_flags_say_how_the_source_is_read(void **state)
{
    Arena *arena = start(state);
    EntryList entries = {0};
    Entry *entry = add(arena, &entries, "scale", 10, 1, "<twice>");
    PUSH(arena, entry->flags, "-DFACTOR=2");
    write_file("kernel.c", SCALE);
    assert_string_equal(emit_under(arena, entries, "-O3 -DOTHER -DFACTOR=2 -fshort-enums -fno-short-enums").text.data,
                        "<twice>");

    Emitted emitted = emit_under(arena, entries, "-DFACTOR=3");
    assert_string_equal(emitted.text.data, SCALE);
    assert_contains(emitted.warnings.items[0], "than under those of tuning (-DFACTOR=2), so it stays as written");
    emitted = emit_under(arena, entries, "-DFACTOR=2 -fsingle-precision-constant");
    assert_string_equal(emitted.text.data, SCALE);
    assert_contains(emitted.warnings.items[0], "has -fsingle-precision-constant");

    const char *error = NULL;
    assert_false(emit_source(arena, entries, (EmitRequest){.flags = &(StringList){0}}, &emitted, &error));
    assert_contains(error, "FACTOR");

    write_file("kernel.c", replaced(arena, SOURCE, "FACTOR 2", "FACTOR 3"));
    add(arena, &entries, "scale", 20, 1, "<thrice>");
    write_file("kernel.c", SCALE);
    assert_string_equal(emit_under(arena, entries, "-DFACTOR=3").text.data, "<thrice>");
    assert_string_equal(emit_under(arena, entries, "-DFACTOR=2").text.data, "<twice>");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(several_functions_are_replaced_and_the_rest_is_as_it_is_today),
        WORKSPACE_TEST(a_function_that_changed_or_went_stays_as_written),
        WORKSPACE_TEST(where_variants_cannot_be_joined_the_fastest_at_the_latest_sizes_and_terms_is_taken),
        WORKSPACE_TEST(an_entry_for_another_version_of_the_function_is_passed_over),
        WORKSPACE_TEST(an_edit_that_the_compiler_does_not_see_is_not_undone),
        WORKSPACE_TEST(new_comments_and_layout_keep_the_variant_and_the_comments),
        WORKSPACE_TEST(an_original_that_was_stopped_beats_no_variant),
        WORKSPACE_TEST(one_of_several_sources_must_be_picked),
        WORKSPACE_TEST(a_deterministic_entry_stands_in_for_no_other_and_drops_the_pragmas),
        WORKSPACE_TEST(todays_flags_say_how_the_source_is_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
