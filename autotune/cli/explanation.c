/* `whet explain` on a terminal. */
#include "autotune/cli/explanation.h"

#include "autotune/cli/attribution.h"
#include "autotune/cli/problem_tuning.h"
#include "autotune/cli/progress.h"
#include "autotune/cli/sentences.h"
#include "autotune/cli/wording.h"

#include <string.h>

enum { MOST_CHOICES = 3, MOST_FAILURES = 3 };

static void add_comment(Text *text, const char *comment)
{
    add_safe_line(text, "      | ", comment);
}

static void add_quote(Text *text, Place place)
{
    if (place.text)
        add_safe_line(text, arena_format(text->arena, "%5d | ", place.line), place.text);
}

static const char *file_of(const Entry *entry, Place place)
{
    return place.file ? place.file : entry->source;
}

static void add_heading(Text *text, const Entry *entry, Place place, const char *message)
{
    const char *position = place.line ? arena_format(text->arena, ":%d:%d", place.line, place.column) : "";
    add_safe_line(text, "\n", arena_format(text->arena, "%s%s: %s", file_of(entry, place), position, message));
    add_quote(text, place);
}

static void add_hint(Text *text, const char *hint)
{
    if (hint)
        add_safe_line(text, "      | to change: ", hint);
}

static void add_loop(Text *text, const Entry *entry, const EntryLoop *loop)
{
    add_heading(text, entry, loop->place, verdict_on(text->arena, loop));
    FOR_EACH (step, loop->done)
        add_safe_line(text, "      | done: ", *step);
    if (!loop->obstacle.message)
        return;
    Place cause = loop->obstacle.place;
    bool elsewhere = cause.line && strcmp(file_of(entry, cause), file_of(entry, loop->place)) != 0;
    if (elsewhere)
        add_comment(text, arena_format(text->arena, "in %s:", file_of(entry, cause)));
    if (elsewhere || cause.line != loop->place.line)
        add_quote(text, cause);
    add_comment(text, loop->obstacle.message);
    add_hint(text, loop->obstacle.hint);
}

static void add_result(Text *text, const Entry *entry)
{
    Arena *arena = text->arena;
    add_safe_line(text, "", entry_title(arena, entry));
    const char *bound = entry->original.lower_bound ? ">" : "",
               *original = duration_text(arena, entry->original.seconds);
    if (entry->original_won)
        text_add(text, "The original stays, at %s%s.\n", bound, original);
    else
        text_add(text, "%s against the original's %s%s: %s.\n", duration_text(arena, entry->seconds), bound, original,
                 ratio_text(arena, recorded_ratio(entry)));
    if (!has_limit(entry))
        return;
    text_add(text, "That is %s of the limit, which %s sets.\n", share_text(arena, entry),
             limit_share(&entry->limit, entry->seconds).arithmetic_binds ? "arithmetic" : "memory");
    StringList details = limit_details(arena, entry);
    FOR_EACH (detail, details)
        add_comment(text, *detail);
}

static void add_influence(Text *text, const Influence *influence)
{
    const ValueEffect *best = influence->values.items, *worst = best;
    FOR_EACH (effect, influence->values) {
        best = effect->factor < best->factor ? effect : best;
        worst = effect->factor > worst->factor ? effect : worst;
    }
    add_comment(text, arena_format(text->arena, "choice %s: %d took about %.2fx as long as %d", influence->choice,
                                   worst->value, influence->factor, best->value));
}

static void add_search(Text *text, const Review *review)
{
    Arena *arena = text->arena;
    const History *history = &review->history;
    if (history->absence)
        return;
    text_add(text, "The search made %s: %s.\n", counted(arena, history->attempts.count, "trial"),
             outcomes_text(arena, history));
    const char *progress = progress_text(arena, history);
    if (progress && history->attempts.count > 1)
        add_comment(text, progress);
    FOR_EACH (influence, review->influences)
        if (influence - review->influences.items < MOST_CHOICES && influence->factor >= WEIGHTY_CHOICE)
            add_influence(text, influence);
    FOR_EACH (cause, history->failures)
        if (cause - history->failures.items < MOST_FAILURES)
            add_comment(text, arena_format(arena, "%d %s: %.*s", cause->count, failure_text(cause->status),
                                           (int)strcspn(cause->message, "\n"), cause->message));
    if (history->failures.count > MOST_FAILURES)
        add_comment(text, arena_format(arena, "and %s, which --json and --html list",
                                       counted(arena, history->failures.count - MOST_FAILURES, "rarer cause")));
}

static void add_contribution(Text *text, const Contribution *contribution)
{
    Arena *arena = text->arena;
    const char *remark = remark_on(arena, contribution);
    const char *cost = contribution->problem ? "no time" : ratio_text(arena, contribution->slowdown);
    add_safe_lines(
        text, "      | ", "      |     ",
        arena_format(arena, "%s: %s%s%s", contribution->pass, cost, remark ? "; " : "", remark ? remark : ""));
}

static void add_passes(Text *text, const Review *review)
{
    Arena *arena = text->arena;
    const Ablation *ablation = review->ablation;
    if (ablation && ablation->absence) {
        add_safe_lines(text, "The passes were not timed. ", "      | ", ablation->absence);
    } else if (ablation) {
        text_add(text, "The winner takes %s now, and this many times as long without a pass:\n",
                 duration_text(arena, ablation->seconds));
        FOR_EACH (contribution, ablation->contributions)
            add_contribution(text, contribution);
        FOR_EACH (note, ablation->notes)
            add_safe_line(text, "      | note: ", *note);
    } else if (review->entry->passes.count) {
        StringList passes = passes_of(arena, review->entry);
        Text names = {.arena = arena};
        FOR_EACH (pass, passes)
            text_add(&names, "%s%s", names.length ? ", " : "", *pass);
        add_safe_line(
            text, "Passes: ", arena_format(arena, "%s. --measure times the winner without each.", text_string(&names)));
    }
}

static int count_lines(const char *code)
{
    int count = 1;
    for (; *code; code++)
        count += *code == '\n' && code[1];
    return count;
}

static void add_lengths(Text *text, const Review *review)
{
    const char *original = review_original(text->arena, review);
    if (original && !review->entry->original_won)
        text_add(text, "The original's %s became %d; --html shows them side by side.\n",
                 counted(text->arena, count_lines(original), "line"), count_lines(review->entry->text));
}

const char *explanation_text(Arena *arena, const Review *review)
{
    const Entry *entry = review->entry;
    Text text = {.arena = arena};
    add_result(&text, entry);
    add_safe_line(&text, "", conditions_text(arena, entry));
    const char *objective = objective_text(arena, entry);
    if (objective)
        add_safe_line(&text, "", objective);
    StringList credits = attribution_of(arena, entry);
    FOR_EACH (credit, credits)
        add_safe_line(&text, "", *credit);
    if (entry->invocation && entry->invocation->script)
        add_safe_lines(&text, "It was tuned with this script:\n      | ", "      | ", entry->invocation->script);
    StringList warnings = warnings_on(arena, review);
    FOR_EACH (warning, warnings)
        add_safe_line(&text, "", *warning);
    add_search(&text, review);
    add_passes(&text, review);
    if (entry->problem) {
        text_add(&text, "%s", configuration_lines(arena, entry));
        return text_string(&text);
    }
    add_lengths(&text, review);
    if (entry->lacks_loops) {
        text_add(&text, "This entry has no record of its loops; tune again to get one.\n");
        FOR_EACH (pass, entry->passes)
            add_safe_line(&text, "      | done: ", pass->description);
        FOR_EACH (note, entry->notes)
            add_heading(&text, entry, note->place, note->message);
    } else if (!entry->loops.count) {
        text_add(&text, "It has no `for`, `while` or `do` loops.\n");
    }
    FOR_EACH (remark, entry->remarks) {
        add_heading(&text, entry, remark->place, remark->message);
        add_hint(&text, remark->hint);
    }
    FOR_EACH (loop, entry->loops)
        add_loop(&text, entry, loop);
    return text_string(&text);
}
