#include "autotune/cli/sentences.h"

#include "autotune/cli/explanation.h"
#include "autotune/cli/progress.h"
#include "autotune/cli/wording.h"
#include "autotune/measure/memory.h"

#include <string.h>

static const struct {
    const char *name;
    const char *before, *after; /* around "loop `i`" */
} FATES[] = {
    [FATE_NOT_MODELLED] = {"not_modelled", "cannot model ", ", so it stays as written"},
    [FATE_UNSUPPORTED] = {"unsupported", "cannot prepare ", " for this device, so it stays as written"},
    [FATE_ILLEGAL] = {"illegal", "cannot run ", " in parallel"},
    [FATE_PARALLEL] = {"parallel", "", " runs in parallel"},
    [FATE_MERGED] = {"merged", "", " is merged into the code around it, or has no effect"},
    [FATE_UNTRIED] = {"untried", "", " stays in order: running it in parallel is legal, but was not measured"},
    [FATE_SLOWER] = {"slower", "", " stays in order: running it in parallel is legal, but measured no faster"},
    [FATE_REJECTED] = {"rejected", "", " stays in order: running it in parallel is legal, but failed a check"},
};

static const char *const STANDINGS[] = {
    [STANDING_CURRENT] = NULL,
    [STANDING_REARRANGED] = "Its lines may have moved since it was tuned, and are numbered as they were then.",
    [STANDING_CHANGED] =
        "It, or something it uses, has changed since it was tuned; tune it again. Lines are as they were.",
    [STANDING_MISSING] = "Its source is not there, so lines are as they were in tuning; --source says where it is now.",
};

const char *fate_name(Fate fate)
{
    return FATES[fate].name;
}

const char *verdict_on(Arena *arena, const EntryLoop *loop)
{
    const char *subject = loop->label ? arena_format(arena, "loop `%s`", loop->label) : "this loop";
    bool partly = loop->obstacle.message && !strcmp(loop->fate, fate_name(FATE_PARALLEL));
    for (int fate = 0; fate < COUNT_OF(FATES); fate++)
        if (!strcmp(FATES[fate].name, loop->fate))
            return arena_format(arena, "%s%s%s%s", FATES[fate].before, subject, FATES[fate].after,
                                partly ? ", in part" : "");
    return arena_format(arena, "%s: %s", subject, loop->fate);
}

StringList warnings_on(Arena *arena, const Review *review)
{
    StringList warnings = {0};
    if (review->entry->busy > 0)
        PUSH(arena, warnings,
             arena_format(arena, "Other programs kept %.1f processors busy in tuning, so the times may mislead.",
                          review->entry->busy));
    if (STANDINGS[review->standing])
        PUSH(arena, warnings, STANDINGS[review->standing]);
    return warnings;
}

const char *conditions_text(Arena *arena, const Entry *entry)
{
    long threads = entry->device.threads;
    Text text = {.arena = arena};
    text_add(&text, "Tuned ");
    if (strcmp(entry->device.kind, "opencl") != 0)
        text_add(&text, "for %ld thread%s and ", threads, threads == 1 ? "" : "s");
    text_add(&text, "with %s", entry->cc ? entry->cc : entry->compiler);
    if (entry->goal.cold)
        text_add(&text, ", on cold caches");
    if (entry->goal.objective == OBJECTIVE_ACCURACY)
        text_add(&text, ", for accuracy within %g times the least time", entry->goal.slowdown);
    if (entry->goal.objective == OBJECTIVE_ENERGY)
        text_add(&text, ", for energy");
    if (entry->deterministic)
        text_add(&text, ", to give the same bits with any number of threads");
    text_add(&text, ".");
    return text_string(&text);
}

const char *objective_text(Arena *arena, const Entry *entry)
{
    if (entry->original_won)
        return NULL;
    if (entry->goal.objective == OBJECTIVE_ACCURACY)
        return arena_format(arena, "Its error is %.2g against the original's %.2g.", entry->error,
                            entry->original.error);
    if (entry->joules <= 0)
        return NULL;
    if (entry->original.joules <= 0)
        return arena_format(arena, "A call needs %s on the card alone.", energy_text(arena, entry->joules));
    Ratio saving = {entry->energy_interval, entry->original.lower_bound};
    if (!saving.interval.pairs)
        saving.interval.speedup = entry->original.joules / entry->joules;
    return arena_format(arena, "A call needs %s against the original's %s%s: %s.", energy_text(arena, entry->joules),
                        saving.lower_bound ? ">" : "", energy_text(arena, entry->original.joules),
                        ratio_text(arena, saving));
}

/* "2.64 billion" */
static const char *count_text(Arena *arena, double count)
{
    static const char *const units[] = {"", " thousand", " million", " billion", " trillion"};
    int unit = 0;
    for (; count >= 999.5 && unit + 1 < COUNT_OF(units); unit++)
        count /= 1000;
    return arena_format(arena, "%.3g%s", count, units[unit]);
}

bool has_limit(const Entry *entry)
{
    return limit_is_known(&entry->limit) && entry->seconds > 0;
}

const char *share_text(Arena *arena, const Entry *entry)
{
    double share = limit_share(&entry->limit, entry->seconds).share;
    bool stopped = entry->original_won && entry->original.lower_bound;
    return share < 0.01 ? "under 1%" : arena_format(arena, "%s%.0f%%", stopped ? "at most " : "", 100 * share);
}

static bool has_pass(const Entry *entry, const char *name)
{
    FOR_EACH (pass, entry->passes)
        if (!strcmp(pass->pass, name))
            return true;
    return false;
}

StringList limit_details(Arena *arena, const Entry *entry)
{
    const Limit *limit = &entry->limit;
    LimitShare share = limit_share(limit, entry->seconds);
    StringList details = {0};
    PUSH(arena, details,
         limit->operations == 0
             ? "arithmetic: no operations on floats, and those on integers are not counted"
             : arena_format(arena, "arithmetic: the original's %s operations take %s at %.1f GFLOP/s",
                            count_text(arena, limit->operations),
                            duration_text(arena, share.of_arithmetic * entry->seconds),
                            limit->operations_per_second / 1e9));
    PUSH(arena, details,
         arena_format(arena, "memory: its %s take %s at %s/s", memory_text(arena, limit->bytes),
                      duration_text(arena, share.of_memory * entry->seconds),
                      memory_text(arena, limit->bytes_per_second)));
    if (share.skips_operations)
        PUSH(arena, details,
             "these set no limit: the winner does fewer operations, unless the peak was measured too low");
    else if (share.share > 1)
        PUSH(arena, details,
             "no call can pass the true limit: the counts are too high, or the rates were measured too low");
    if (!share.skips_operations && share.arithmetic_binds && has_pass(entry, "distribution"))
        PUSH(arena, details, "distribution may have changed the number of operations");
    FOR_EACH (caveat, limit->caveats)
        PUSH(arena, details, *caveat);
    return details;
}

const char *outcomes_text(Arena *arena, const History *history)
{
    static const char *const WORDS[] = {
        [ATTEMPT_TIMED] = "timed", [ATTEMPT_CUT_SHORT] = "cut short", [ATTEMPT_FAILED] = "failed"};
    Text text = {.arena = arena};
    for (AttemptOutcome outcome = ATTEMPT_TIMED; outcome <= ATTEMPT_FAILED; outcome++)
        if (history_count(history, outcome) || outcome != ATTEMPT_CUT_SHORT)
            text_add(&text, "%s%d %s", text.length ? ", " : "", history_count(history, outcome), WORDS[outcome]);
    return text_string(&text);
}

const char *progress_text(Arena *arena, const History *history)
{
    int fastest = history_fastest(history), near = history_first_within(history, NEAR_THE_BEST);
    if (fastest < 0)
        return NULL;
    const Attempt *attempts = history->attempts.items;
    Text text = {.arena = arena};
    text_add(&text, "trial %d was the fastest, at %s", fastest + 1, duration_text(arena, attempts[fastest].seconds));
    if (near < fastest)
        text_add(&text, "; trial %d came within %.0f%% of that", near + 1, 100 * (NEAR_THE_BEST - 1));
    if (near > 0 && attempts->outcome == ATTEMPT_TIMED)
        text_add(&text, "; the first took %s", duration_text(arena, attempts->seconds));
    return text_string(&text);
}

const char *failure_text(const char *status)
{
    static const char *const FAILURES[][2] = {
        {"build_failed", "did not build"},
        {"wrong", "gave a wrong answer"},
        {"inaccurate", "rounded worse than is allowed"},
        {"fell_back", "fell back to the original"},
    };
    for (int index = 0; index < COUNT_OF(FAILURES); index++)
        if (!strcmp(FAILURES[index][0], status))
            return FAILURES[index][1];
    return status;
}

const char *remark_on(Arena *arena, const Contribution *contribution)
{
    if (contribution->problem)
        return contribution->problem;
    if (contribution->leaves_original)
        return "without it, the original runs";
    Text text = {.arena = arena};
    FOR_EACH (pass, contribution->lost)
        text_add(&text, "%s%s", text.length ? ", " : "this also turns off ", *pass);
    return text.length ? text_string(&text) : NULL;
}
