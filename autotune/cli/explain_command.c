/* `whet explain`: how fast each entry is, and why. It reads the config, its journal and the source, and runs nothing
 * unless it is to measure the passes. */
#include "autotune/cli/command.h"
#include "autotune/cli/explanation.h"
#include "autotune/cli/page/page.h"
#include "autotune/cli/scripting.h"
#include "autotune/cli/selection.h"
#include "autotune/cli/wording.h"
#include "autotune/plugin/load.h"
#include "autotune/record/file.h"
#include "autotune/record/journal.h"

#include <stdio.h>
#include <string.h>

enum {
    OPTION_HTML = SELECTION_OPTION_COUNT,
    OPTION_SPECIALIZER,
    OPTION_MEASURE,
    OPTION_NO_RUN,
    OPTION_JSON,
    OPTION_SCRIPT
};

static const Option options[] = {
    SELECTION_OPTIONS,
    [OPTION_HTML] = {"--html", "FILE.html", "also write a page with charts; it implies --measure", false},
    [OPTION_SPECIALIZER] = {"--specializer", "FILE.so", "one that shaped a winner, to time its passes", true},
    [OPTION_MEASURE] = {"--measure", NULL, "time the winner without each of its passes", false},
    [OPTION_NO_RUN] = {"--no-run", NULL, "with --html, build and run nothing", false},
    [OPTION_JSON] = {"--json", NULL, "write the same as JSON, for scripts", false},
    [OPTION_SCRIPT] = {"--script", NULL, "write only the winner's steps, for whet tune --script", false},
};

/* Returns what is wrong, or NULL. */
static const char *check_page(Arena *arena, const char *page, const char *config, EntryList entries)
{
    if (!strcmp(page, "-"))
        return "--html -: the page goes to a file, since the text goes to stdout";
    bool is_input = file_same(page, config) || file_same(page, journal_path(arena, config));
    FOR_EACH (entry, entries)
        is_input |= file_same(page, entry->source);
    const char *error = NULL;
    if (is_input)
        return arena_format(arena, "--html %s: that is an input; name the page to write, such as report.html", page);
    return file_can_replace(arena, page, &error) ? NULL : error;
}

static void measure_passes(Arena *arena, Machine *machine, Review *review)
{
    if (!review->entry->original_won) {
        Text line = {.arena = arena};
        add_safe_line(&line, "timing the passes of ", entry_title(arena, review->entry));
        fputs(text_string(&line), stderr);
    }
    Ablation ablation = ablate(arena, machine, review->entry, review->source);
    review->ablation = arena_copy(arena, &ablation, sizeof ablation);
}

static void print_json(Arena *arena, ReviewList reviews)
{
    json_t *root = json_object(), *list = add_array(root, "entries");
    FOR_EACH (review, reviews)
        json_array_append_new(list, review_to_json(arena, review));
    puts(json_print(arena, root, JSON_INDENT(2)));
    json_decref(root);
}

static Status run(Arena *arena, const CommandLine *line)
{
    const char *page = option_value(line, OPTION_HTML, NULL), *error = NULL;
    if (option_given(line, OPTION_MEASURE) && option_given(line, OPTION_NO_RUN))
        return fail(STATUS_BAD_INPUT, "--measure does not go with --no-run");
    if (option_given(line, OPTION_SCRIPT) &&
        (page || option_given(line, OPTION_MEASURE) || option_given(line, OPTION_JSON)))
        return fail(STATUS_BAD_INPUT, "--script does not go with --html, --measure or --json");
    EntryList entries;
    Machine machine;
    if (!select_entries(arena, line, &entries, &machine, &error) ||
        (page && (error = check_page(arena, page, line->operand, entries))))
        return fail(STATUS_BAD_INPUT, error);
    if (option_given(line, OPTION_SCRIPT))
        return print_script(arena, entries, line->values[SELECTION_SET]);
    Plugins plugins;
    if ((error = plugins_load(arena, line->values[OPTION_SPECIALIZER], &plugins)))
        return fail(STATUS_BAD_INPUT, error);
    machine.amendments.loaded = plugins.specializers;

    const Archive *archive = archive_read(arena, journal_path(arena, line->operand));
    ReviewList reviews = {0};
    FOR_EACH (entry, entries) {
        Review review = review_of(arena, archive, entry);
        if (option_given(line, OPTION_MEASURE) || (page && !option_given(line, OPTION_NO_RUN)))
            measure_passes(arena, &machine, &review);
        PUSH(arena, reviews, review);
    }

    if (option_given(line, OPTION_JSON))
        print_json(arena, reviews);
    else
        FOR_EACH (review, reviews)
            printf("%s%s", review == reviews.items ? "" : "\n\n", explanation_text(arena, review));
    if (!page)
        return STATUS_DONE;
    fflush(stdout);
    const char *html = page_text(arena, reviews);
    if (!file_replace(arena, page, html, strlen(html), &error))
        return fail(STATUS_FAILED, error);
    fprintf(stderr, "The page is in %s\n", page);
    return STATUS_DONE;
}

const Command explain_command = {
    "explain",
    "Says how fast each winner is and why, and what was done with each loop or stood in the way.",
    {"CONFIG.json", options, COUNT_OF(options), true},
    run};
