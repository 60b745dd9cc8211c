/* `whet explain --html`, and the same facts on the terminal and in JSON. */
#include "autotune/record/digest.h"
#include "tests/support/project.h"

#include <string.h>

/* What must never stand in a page as it is, or reach a terminal. */
#define MARKUP "<evil a=\"'&\x1b>"
#define MARKUP_IN_JSON "<evil a=\\\"'&\\u001b>"

static void check_ablation(const char *json)
{
    json_t *root = json_loads(json, 0, NULL), *passes = NULL, *trials = NULL;
    assert_false(json_unpack(root, "{s:[{s:{s:o}, s:{s:o}}]}", "entries", "ablation", "passes", &passes, "search",
                             "trials", &trials));
    assert_int_equal(json_array_size(trials), 2);
    int found = 0;
    for (size_t index = 0; index < json_array_size(passes); index++) {
        const char *pass = NULL;
        double slowdown = 0, low = 0, high = 0;
        int leaves_original = 0;
        assert_false(json_unpack(json_array_get(passes, index), "{s:s, s:F, s:F, s:F, s:b}", "pass", &pass, "slowdown",
                                 &slowdown, "low", &low, "high", &high, "leaves_original", &leaves_original));
        assert_true(0 < low && low <= slowdown && slowdown <= high);
        assert_int_equal(leaves_original, !strcmp(pass, "outlining"));
        found += !strcmp(pass, "parallelization") || !strcmp(pass, "reassociation");
    }
    assert_int_equal(found, 2);
    json_decref(root);
}

static void a_real_run_gives_every_section(void **state)
{
    Workspace *workspace = project_create(state);
    run_expecting(workspace, 0, TUNE_DOT "--device cpu --evaluations 2" FLAGS);
    const char *text = run_expecting(workspace, 0, "whet explain config.json").out;
    assert_contains(text, "\nThe search made 2 trials: ");
    assert_contains(text, "--measure times the winner without each.\nThe original's 7 lines became ");

    check_ablation(run_expecting(workspace, 0, "whet explain config.json --html report.html --json").out);
    const char *page = read_file(workspace, "report.html");
    assert_int_equal(count_occurrences(page, "<svg"), 2);
    assert_int_equal(count_occurrences(page, "<title>trial "), 2);
    assert_contains(page, "<summary>reassociation</summary>");
    assert_contains(page, "in the same race");
    assert_contains(page, "<div data-line=\"8\">        sum += WEIGHT * x[i] * y[i];</div>");
    assert_contains(page, "/* caf&#233; */");
    assert_contains(page, "lines that all such variants share");
    assert_contains(page, "No trial failed.");
    assert_lacks(page, "<script");
    assert_lacks(page, "://");

    write_file("include/weight.h", "#define WEIGHT 3\n");
    assert_contains(run_expecting(workspace, 0, "whet explain config.json --measure").out,
                    "The passes were not timed. The source is missing or has changed");
}

static Entry entry_with_markup(Arena *arena)
{
    Entry entry = sample_entry(arena, 10);
    entry.function = entry.source = entry.device.name = entry.math = entry.cc = MARKUP;
    entry.sizes.items->name = entry.choices.items->name = entry.passes.items->pass = MARKUP;
    entry.passes.items->description = entry.remarks.items->message = entry.remarks.items->hint = "`" MARKUP "`";
    entry.text = "/* " MARKUP " */ \"" MARKUP "\" " MARKUP;
    EntryLoop *loop = entry.loops.items;
    loop->place.file = loop->place.text = loop->label = loop->fate = loop->done.items[0] = MARKUP;
    loop->obstacle = (EntryNote){{MARKUP, 4, 9, MARKUP}, MARKUP, MARKUP};
    entry.limit = (Limit){8e7, 1e7, 1e11, 5e10, {0}};
    PUSH(arena, entry.limit.caveats, MARKUP);
    entry.speedup_interval = (SpeedupInterval){3.24, 3.1, 3.4, 0.95, 20};
    return entry;
}

static void write_journal(Arena *arena, const Entry *entry, const char *slowest)
{
    Text journal = {.arena = arena};
    text_add(&journal, "{\"format\":1,\"run\":\"a\",\"event\":\"start\",\"function\":\"" MARKUP_IN_JSON
                       "\",\"hash\":\"0123\",\"devices\":{\"cpu\":{\"name\":\"" MARKUP_IN_JSON "\"}}}\n");
    const char *trials[][3] = {{"slow", "ok", slowest},
                               {"bad", MARKUP_IN_JSON, "0"},
                               {digest_of(arena, entry->text, strlen(entry->text)), "ok", "0.001"}};
    for (int index = 0; index < COUNT_OF(trials); index++)
        text_add(
            &journal,
            "{\"format\":1,\"run\":\"a\",\"event\":\"trial\",\"device\":\"cpu\",\"digest\":\"%s\",\"status\":\"%s\","
            "\"seconds\":%s,\"message\":\"" MARKUP_IN_JSON "\",\"choices\":{\"" MARKUP_IN_JSON "\":%d}}\n",
            trials[index][0], trials[index][1], trials[index][2], index);
    write_file("config.json.journal", text_string(&journal));
}

static void users_text_is_escaped(void **state)
{
    Workspace *workspace = *state;
    Entry entry = entry_with_markup(workspace->arena);
    add_entry(workspace->arena, "config.json", entry);
    add_entry(workspace->arena, "config.json", sample_entry(workspace->arena, 20));
    write_journal(workspace->arena, &entry, "0.003");
    Ran ran = run_expecting(workspace, 0, "whet explain config.json --html report.html");
    assert_lacks(ran.out, "\x1b");
    assert_lacks(ran.err, "\x1b");
    assert_contains(ran.out, ": 3.24x (3.10 to 3.40 at 95%).\n");
    assert_contains(ran.out, "The search made 3 trials: 2 timed, 1 failed.\n"
                             "      | trial 3 was the fastest, at 1.00 ms; the first took 3.00 ms\n"
                             "      | choice <evil a=\"'&?>: 0 took about 3.00x as long as 2\n"
                             "      | 1 <evil a=\"'&?>: <evil a=\"'&?>\n");

    const char *page = read_file(workspace, "report.html");
    assert_lacks(page, "<evil");
    assert_lacks(page, "\x1b");
    assert_contains(page, "<pre>&lt;evil a=&quot;&#39;&amp;&#65533;&gt;</pre>");
    assert_contains(page, "3.10× to 3.40× at 95%");
    assert_contains(page, "<a href=\"#entry-2\">");
    assert_contains(page, "has no trials for this entry");
}

static void absurd_times_stay_inside_the_charts(void **state)
{
    Workspace *workspace = *state;
    Entry entry = entry_with_markup(workspace->arena);
    entry.seconds = 1e-300;
    entry.original.seconds = 0;
    entry.limit.bytes = 1e-300;
    add_entry(workspace->arena, "config.json", entry);
    write_journal(workspace->arena, &entry, "1e308");
    run_expecting(workspace, 0, "whet explain config.json --html report.html --no-run");
    const char *page = read_file(workspace, "report.html");
    assert_int_equal(count_occurrences(page, "<svg"), 2);
    assert_lacks(page, "nan%");
    assert_lacks(page, "nan\"");
    assert_lacks(page, "inf%\"");
    assert_contains(page, "<code>--no-run</code>, no pass is timed");
}

static void no_input_is_overwritten(void **state)
{
    static const char *const refusals[][2] = {
        {"--html config.json", "that is an input"}, {"--html config.json.journal", "that is an input"},
        {"--html kernel.c", "that is an input"},    {"--html absent/page.html", "absent/page.html"},
        {"--html -", "the page goes to a file"},    {"--measure --no-run", "does not go with"},
    };
    Workspace *workspace = *state;
    add_entry(workspace->arena, "config.json", sample_entry(workspace->arena, 10));
    write_file("config.json.journal", "");
    write_file("kernel.c", "");
    for (int index = 0; index < COUNT_OF(refusals); index++) {
        const char *command = arena_format(workspace->arena, "whet explain config.json %s", refusals[index][0]);
        assert_contains(run_expecting(workspace, 2, command).err, refusals[index][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(a_real_run_gives_every_section),
        WORKSPACE_TEST(users_text_is_escaped),
        WORKSPACE_TEST(absurd_times_stay_inside_the_charts),
        WORKSPACE_TEST(no_input_is_overwritten),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
