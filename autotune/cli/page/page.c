/* The frame of the page, an entry's headline figures, and the order of its sections. */
#include "autotune/cli/page/page.h"

#include "autotune/cli/attribution.h"
#include "autotune/cli/page/html.h"
#include "autotune/cli/problem_tuning.h"
#include "autotune/cli/sentences.h"
#include "autotune/cli/wording.h"
#include "autotune/record/version.h"

static const char STYLE[] = {
#include "autotune/cli/page/embedded/style.css.inc"
};

static void add_figure(Text *page, const char *class, const char *title, const char *value, const char *detail)
{
    text_add(page, "<div class=\"%s\">", class);
    add_prose(page, "dt", NULL, title);
    add_prose(page, "dd", "value", value);
    add_prose(page, "dd", NULL, detail);
    text_add(page, "</div>\n");
}

static const char *certainty_of(Arena *arena, const Entry *entry, Ratio ratio)
{
    if (entry->original_won)
        return "the original stays";
    if (ratio.lower_bound)
        return "the original was stopped early";
    if (!ratio.interval.pairs)
        return "no interval was recorded";
    return arena_format(arena, "%s to %s at %.0f%%", factor_label(arena, ratio.interval.low),
                        factor_label(arena, ratio.interval.high), 100 * ratio.interval.confidence);
}

static void add_figures(Text *page, const Review *review)
{
    Arena *arena = page->arena;
    const Entry *entry = review->entry;
    Ratio ratio = recorded_ratio(entry);
    const char *bound = entry->original.lower_bound ? ">" : "";
    text_add(page, "<dl class=\"figures\">\n");
    add_figure(page, "card lead", "Speed-up",
               arena_format(arena, "%s%s", ratio.lower_bound ? ">" : "", factor_label(arena, ratio.interval.speedup)),
               certainty_of(arena, entry, ratio));
    add_figure(page, "card", "One call",
               arena_format(arena, "%s%s", entry->original_won ? bound : "", time_label(arena, entry->seconds)),
               arena_format(arena, "the original takes %s%s", bound, time_label(arena, entry->original.seconds)));
    if (has_limit(entry))
        add_figure(page, "card", "Share of the limit", share_text(arena, entry),
                   limit_share(&entry->limit, entry->seconds).arithmetic_binds ? "which arithmetic sets"
                                                                               : "which memory sets");
    if (!review->history.absence)
        add_figure(page, "card", "Trials", arena_format(arena, "%d", review->history.attempts.count),
                   outcomes_text(arena, &review->history));
    text_add(page, "</dl>\n");
}

static void add_original(Text *page, const Review *review)
{
    const char *original = review_original(page->arena, review);
    const Program *program = review->source.state == SOURCE_SAME ? review->source.program : NULL;
    int line = 1;
    for (size_t at = 0; program && at < program->definition.begin; at++)
        line += program->source[at] == '\n';
    if (original)
        add_listing(page, original, line, false);
    else
        add_prose(page, "p", "absent",
                  review->entry->problem ? "The time to beat is the default configuration's." : review->source.message);
}

static void add_winner(Text *page, const Review *review)
{
    if (review->entry->original_won)
        add_prose(page, "p", "absent", "No variant took its place.");
    else if (review->entry->problem)
        add_listing(page, configuration_lines(page->arena, review->entry), 1, false);
    else
        add_listing(page, review->entry->text, 1, true);
}

static const struct {
    const char *title, *class;
    void (*add)(Text *page, const Review *review);
} SECTIONS[] = {
    {"Best time against trials", "card", add_search_plot},
    {"Roofline", "card", add_roofline},
    {"What each pass contributed", "card", add_pass_table},
    {"Which choices mattered", "card", add_choice_table},
    {"The original", "card", add_original},
    {"The winner", "card", add_winner},
    {"Loops", "card wide", add_loop_list},
    {"Failures by cause", "card wide", add_failure_table},
};

static void add_review(Text *page, const Review *review, int number)
{
    Arena *arena = page->arena;
    const Entry *entry = review->entry;
    text_add(page, "<article id=\"entry-%d\">\n<h1>%s <span>%s</span></h1>\n", number, escaped(arena, entry->function),
             escaped(arena, entry_sizes_text(arena, entry)));
    text_add(page, "<p class=\"facts\">%s &middot; %s (%s) &middot; %s math &middot; %s</p>\n",
             escaped(arena, entry->source), escaped(arena, entry->device.name), escaped(arena, entry->device.kind),
             escaped(arena, entry->math), escaped(arena, conditions_text(arena, entry)));
    const char *objective = objective_text(arena, entry);
    if (objective)
        add_prose(page, "p", "facts", objective);
    StringList credits = attribution_of(arena, entry);
    FOR_EACH (credit, credits)
        add_prose(page, "p", "facts", *credit);
    StringList warnings = warnings_on(arena, review);
    FOR_EACH (warning, warnings)
        add_prose(page, "p", "warning", *warning);
    add_figures(page, review);
    text_add(page, "<div class=\"sections\">\n");
    for (int index = 0; index < COUNT_OF(SECTIONS); index++) {
        text_add(page, "<section class=\"%s\"><h2>%s</h2>\n", SECTIONS[index].class, SECTIONS[index].title);
        SECTIONS[index].add(page, review);
        text_add(page, "</section>\n");
    }
    text_add(page, "</div>\n</article>\n");
}

static void add_contents(Text *page, ReviewList reviews)
{
    Arena *arena = page->arena;
    text_add(page, "<nav class=\"card\"><table>\n<tr><th>Entry</th><th class=\"amount\">One call</th>"
                   "<th class=\"amount\">Speed-up</th></tr>\n");
    FOR_EACH (review, reviews) {
        const Entry *entry = review->entry;
        Ratio ratio = recorded_ratio(entry);
        text_add(page,
                 "<tr><td><a href=\"#entry-%d\">%s</a></td><td class=\"amount\">%s%s</td>"
                 "<td class=\"amount\">%s%s</td></tr>\n",
                 (int)(review - reviews.items) + 1, escaped(arena, entry_title(arena, entry)),
                 entry->original_won && entry->original.lower_bound ? "&gt;" : "", time_label(arena, entry->seconds),
                 ratio.lower_bound ? "&gt;" : "", factor_label(arena, ratio.interval.speedup));
    }
    text_add(page, "</table></nav>\n");
}

const char *page_text(Arena *arena, ReviewList reviews)
{
    Text page = {.arena = arena};
    text_add(&page,
             "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
             "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
             "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
             "<title>whet: %s%s</title>\n<style>\n%s</style>\n</head>\n<body>\n",
             escaped(arena, reviews.items->entry->function), reviews.count > 1 ? " and more" : "", STYLE);
    if (reviews.count > 1)
        add_contents(&page, reviews);
    FOR_EACH (review, reviews)
        add_review(&page, review, (int)(review - reviews.items) + 1);
    text_add(&page, "<footer>Written by whet " WHET_VERSION "</footer>\n</body>\n</html>\n");
    return text_string(&page);
}
