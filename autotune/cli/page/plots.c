/* The course of the search, and the roofline. */
#include "autotune/cli/page/chart.h"
#include "autotune/cli/page/html.h"
#include "autotune/cli/page/page.h"
#include "autotune/cli/sentences.h"

#include <math.h>

/* An original that is further behind every trial than this would squeeze them together, and is left out. */
static const double FURTHEST_ORIGINAL = 4;

static const char *time_tick(Arena *arena, double seconds)
{
    static const char *const UNITS[] = {"s", "ms", "µs", "ns"};
    int unit = 0;
    for (; seconds < 0.999 && unit + 1 < COUNT_OF(UNITS); unit++)
        seconds *= 1000;
    return arena_format(arena, "%.4g %s", seconds, UNITS[unit]);
}

static Axis time_axis(const Review *review)
{
    double least = INFINITY, most = 0, original = review->entry->original.seconds;
    FOR_EACH (attempt, review->history.attempts)
        if (attempt->seconds > 0) {
            least = fmin(least, attempt->seconds);
            most = fmax(most, attempt->seconds);
        }
    if (most == 0 || review->entry->original_won || original < FURTHEST_ORIGINAL * most)
        most = fmax(most, original);
    Axis axis = axis_around(fmin(least, original), most, "time of one call");
    axis.label = time_tick;
    return axis;
}

static void add_best_so_far(const Chart *chart, AttemptList attempts)
{
    Spot best = {0};
    FOR_EACH (attempt, attempts) {
        Spot spot = {(double)(attempt - attempts.items + 1), attempt->seconds};
        if (attempt->outcome != ATTEMPT_TIMED || (best.x > 0 && spot.y >= best.y))
            continue;
        if (best.x > 0) {
            chart_line(chart, "best", best, (Spot){spot.x, best.y});
            chart_line(chart, "best", (Spot){spot.x, best.y}, spot);
        }
        best = spot;
    }
    if (best.x > 0)
        chart_line(chart, "best", best, (Spot){chart->x.high, best.y});
}

static void add_trial(const Chart *chart, const Attempt *attempt, int number)
{
    Arena *arena = chart->page->arena;
    bool failed = attempt->outcome == ATTEMPT_FAILED, is_rough = attempt->outcome == ATTEMPT_CUT_SHORT;
    Text tip = {.arena = arena};
    text_add(&tip, "trial %d: %s%s", number,
             failed ? failure_text(attempt->status) : time_label(arena, attempt->seconds),
             is_rough ? ", cut short" : "");
    FOR_EACH (answer, attempt->choices)
        text_add(&tip, "\n%s=%d", answer->name, answer->value);
    const char *class = attempt->is_winner ? "winner" : failed ? "failed" : is_rough ? "rough" : "trial";
    chart_dot(chart, class, (Spot){number, attempt->seconds > 0 ? attempt->seconds : chart->y.high}, text_string(&tip));
}

static void add_legend(Text *page, const Review *review)
{
    const History *history = &review->history;
    text_add(page, "<p class=\"legend\"><i class=\"best\"></i>best so far <i class=\"trial\"></i>timed%s%s%s</p>\n",
             history_count(history, ATTEMPT_CUT_SHORT) ? " <i class=\"rough\"></i>cut short" : "",
             history_count(history, ATTEMPT_FAILED) ? " <i class=\"failed\"></i>failed" : "",
             review->entry->original_won ? "" : " <i class=\"winner\"></i>won the final race");
}

void add_search_plot(Text *page, const Review *review)
{
    Arena *arena = page->arena;
    const History *history = &review->history;
    if (history->absence) {
        add_prose(page, "p", "absent", history->absence);
        return;
    }
    AttemptList attempts = history->attempts;
    Chart chart = {page, {0.5, attempts.count + 0.5, .title = "trial"}, time_axis(review)};
    chart_begin(&chart, "The time of each trial, and the best so far");
    Spot original = {chart.x.high, review->entry->original.seconds};
    if (original.y <= chart.y.high) {
        chart_line(&chart, "original", (Spot){chart.x.low, original.y}, original);
        chart_label(&chart, "original", original,
                    review->entry->original.lower_bound ? "original, when stopped" : "original");
    }
    add_best_so_far(&chart, attempts);
    for (int winners = 0; winners <= 1; winners++)
        FOR_EACH (attempt, attempts)
            if (attempt->is_winner == winners)
                add_trial(&chart, attempt, (int)(attempt - attempts.items) + 1);
    chart_end(&chart);
    add_legend(page, review);
    const char *progress = progress_text(arena, history);
    add_prose(page, "p", "note sentence", progress ? with_micro_signs(arena, progress) : "no trial was timed in full");
}

static void add_rate(const Chart *chart, const char *class, Spot spot, bool at_most)
{
    Arena *arena = chart->page->arena;
    const char *label =
        arena_format(arena, "%s, %s%.*f", class, at_most ? "at most " : "", spot.y < 10 ? 2 : 1, spot.y);
    chart_dot(chart, class, spot, arena_format(arena, "%s GFLOP/s", label));
    chart_label(chart, class, spot, label);
}

static void plot_roofline(Text *page, const Entry *entry)
{
    const Limit *limit = &entry->limit;
    double peak = limit->operations_per_second / 1e9, bandwidth = limit->bytes_per_second / 1e9;
    double intensity = limit->operations / limit->bytes, ridge = peak / bandwidth;
    Spot winner = {intensity, limit->operations / 1e9 / entry->seconds},
         original = {intensity, limit->operations / 1e9 / entry->original.seconds};
    Chart chart = {page, .x = axis_around(fmin(intensity, ridge) / 4, fmax(intensity, ridge) * 4, "operations a byte")};
    chart.y =
        axis_around(fmin(fmin(winner.y, original.y), chart.x.low * bandwidth), fmax(peak, winner.y) * 1.3, "GFLOP/s");

    chart_begin(&chart, "The winner and the original under the limits of memory and arithmetic");
    chart_line(&chart, "roof", (Spot){chart.x.low, chart.x.low * bandwidth}, (Spot){ridge, peak});
    chart_line(&chart, "roof", (Spot){ridge, peak}, (Spot){chart.x.high, peak});
    if (!entry->original_won) {
        chart_line(&chart, "original", original, winner);
        add_rate(&chart, "winner", winner, false);
    }
    add_rate(&chart, "original", original, entry->original.lower_bound);
    chart_end(&chart);
}

void add_roofline(Text *page, const Review *review)
{
    const Entry *entry = review->entry;
    if (!has_limit(entry)) {
        add_prose(page, "p", "absent",
                  "None was recorded: the limits are measured for the CPU alone, after a whole run.");
        return;
    }
    if (entry->limit.operations > 0 && entry->limit.bytes > 0)
        plot_roofline(page, entry);
    StringList details = limit_details(page->arena, entry);
    FOR_EACH (detail, details)
        add_prose(page, "p", "note sentence", with_micro_signs(page->arena, *detail));
}
