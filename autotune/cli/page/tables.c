/* Passes, choices and failures. */
#include "autotune/cli/page/html.h"
#include "autotune/cli/page/page.h"
#include "autotune/cli/sentences.h"
#include "autotune/cli/wording.h"

#include <math.h>
#include <string.h>

enum { MOST_CHOICES = 4 };

/* Factors multiply, so a bar's length is a logarithm. */
static void add_bar(Text *page, double factor, double largest, bool is_clear)
{
    double share = fmin(fmax(log(factor) / log(fmax(largest, 1.5)), 0.01), 1);
    text_add(page, "<td class=\"bar\"><div%s style=\"width:%.1f%%\"></div></td>", is_clear ? "" : " class=\"faint\"",
             100 * share);
}

static void add_pass_name(Text *page, const Entry *entry, const char *pass, const char *remark)
{
    text_add(page, "<td><details><summary>%s</summary><ul>\n", escaped(page->arena, pass));
    FOR_EACH (step, entry->passes)
        if (!strcmp(step->pass, pass))
            add_prose(page, "li", NULL, step->description);
    text_add(page, "</ul></details>");
    if (remark)
        add_prose(page, "small", NULL, remark);
    text_add(page, "</td>");
}

static void add_contribution(Text *page, const Entry *entry, const Contribution *contribution, double largest)
{
    Arena *arena = page->arena;
    SpeedupInterval interval = contribution->slowdown.interval;
    text_add(page, "<tr>");
    add_pass_name(page, entry, contribution->pass, remark_on(arena, contribution));
    if (contribution->problem) {
        text_add(page, "<td></td><td class=\"amount\">no time</td></tr>\n");
        return;
    }
    add_bar(page, interval.speedup, largest, !interval.pairs || interval.low > 1);
    text_add(page, "<td class=\"amount\"><b>%s%s</b>", contribution->slowdown.lower_bound ? "&gt;" : "",
             factor_label(arena, interval.speedup));
    if (interval.pairs)
        add_prose(page, "small", NULL, speedup_range_text(arena, interval));
    text_add(page, "</td></tr>\n");
}

static void add_untimed_passes(Text *page, const Review *review)
{
    StringList passes = passes_of(page->arena, review->entry);
    text_add(page, "<table>\n");
    FOR_EACH (pass, passes) {
        text_add(page, "<tr>");
        add_pass_name(page, review->entry, *pass, NULL);
        text_add(page, "</tr>\n");
    }
    text_add(page, "</table>\n");
    add_prose(page, "p", "absent",
              review->ablation ? review->ablation->absence : "Under `--no-run`, no pass is timed.");
}

void add_pass_table(Text *page, const Review *review)
{
    Arena *arena = page->arena;
    const Ablation *ablation = review->ablation;
    if (!ablation || ablation->absence) {
        add_untimed_passes(page, review);
        return;
    }
    text_add(page, "<table>\n");
    FOR_EACH (contribution, ablation->contributions)
        add_contribution(page, review->entry, contribution, ablation->contributions.items->slowdown.interval.speedup);
    text_add(page, "</table>\n");
    add_prose(page, "p", "note",
              arena_format(arena,
                           "How many times as long a call takes with the pass turned off, and the 95%% interval. The "
                           "winner took %s in the same race.",
                           time_label(arena, ablation->seconds)));
    FOR_EACH (note, ablation->notes)
        add_prose(page, "p", "note sentence", *note);
}

static bool is_chosen(const Entry *entry, const char *choice, int value)
{
    FOR_EACH (answer, entry->choices)
        if (!strcmp(answer->name, choice))
            return answer->value == value;
    return false;
}

static void add_influence(Text *page, const Review *review, const Influence *influence)
{
    Arena *arena = page->arena;
    text_add(page, "<tr><td><code>%s</code><div class=\"values\">", escaped(arena, influence->choice));
    FOR_EACH (effect, influence->values)
        text_add(page, "<span%s title=\"%s\"><b>%d</b> %s</span> ",
                 is_chosen(review->entry, influence->choice, effect->value) ? " class=\"chosen\"" : "",
                 counted(arena, effect->trials, "trial"), effect->value, factor_label(arena, effect->factor));
    text_add(page, "</div></td>");
    add_bar(page, influence->factor, review->influences.items->factor, influence->factor >= WEIGHTY_CHOICE);
    text_add(page, "<td class=\"amount\"><b>%s</b></td></tr>\n", factor_label(arena, influence->factor));
}

static void add_influences(Text *page, const Review *review, int from, int to)
{
    text_add(page, "<table>\n");
    for (int index = from; index < to && index < review->influences.count; index++)
        add_influence(page, review, &review->influences.items[index]);
    text_add(page, "</table>\n");
}

void add_choice_table(Text *page, const Review *review)
{
    int count = review->influences.count;
    if (!count) {
        add_prose(page, "p", "absent",
                  review->history.absence ? review->history.absence : "No choice was timed with two values.");
        return;
    }
    add_influences(page, review, 0, MOST_CHOICES);
    if (count > MOST_CHOICES) {
        text_add(page, "<details><summary>%s</summary>\n", counted(page->arena, count - MOST_CHOICES, "lesser choice"));
        add_influences(page, review, MOST_CHOICES, count);
        text_add(page, "</details>\n");
    }
    add_prose(page, "p", "note",
              "The best time that the search reached with each value, against the best value's, allowing for choices "
              "that changed with it. The winner's are marked.");
}

void add_failure_table(Text *page, const Review *review)
{
    const History *history = &review->history;
    if (!history->failures.count) {
        add_prose(page, "p", "absent", history->absence ? history->absence : "No trial failed.");
        return;
    }
    text_add(page,
             "<table>\n<tr><th class=\"amount\">Trials</th><th>Cause</th><th>The first one's message</th></tr>\n");
    FOR_EACH (cause, history->failures)
        text_add(page, "<tr><td class=\"amount\"><b>%d</b></td><td>%s</td><td><pre>%s</pre></td></tr>\n", cause->count,
                 escaped(page->arena, failure_text(cause->status)), escaped(page->arena, cause->message));
    text_add(page, "</table>\n");
}
