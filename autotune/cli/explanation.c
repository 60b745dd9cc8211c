/* The words of `whet explain`. */
#include "autotune/cli/explanation.h"

#include "ast/text.h"
#include "autotune/cli/progress.h"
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

/* A line of output. Control characters in the user's text must not reach a terminal. */
static void add_line(Text *text, const char *margin, const char *line)
{
    text_add_raw(text, margin, strlen(margin));
    for (; *line; line++)
        text_add_raw(text, (unsigned char)*line < ' ' || *line == '\x7f' ? "?" : line, 1);
    text_add_raw(text, "\n", 1);
}

static void add_comment(Text *text, const char *comment)
{
    add_line(text, "      | ", comment);
}

static void add_quote(Text *text, Place place)
{
    if (place.text)
        add_line(text, arena_format(text->arena, "%5d | ", place.line), place.text);
}

static const char *file_of(const Entry *entry, Place place)
{
    return place.file ? place.file : entry->source;
}

static void add_heading(Text *text, const Entry *entry, Place place, const char *message)
{
    const char *position = place.line ? arena_format(text->arena, ":%d:%d", place.line, place.column) : "";
    add_line(text, "\n", arena_format(text->arena, "%s%s: %s", file_of(entry, place), position, message));
    add_quote(text, place);
}

static void add_hint(Text *text, const char *hint)
{
    if (hint)
        add_line(text, "      | to change: ", hint);
}

static const char *verdict_on(Arena *arena, const EntryLoop *loop)
{
    const char *subject = loop->label ? arena_format(arena, "loop `%s`", loop->label) : "this loop";
    bool partly = loop->obstacle.message && !strcmp(loop->fate, fate_name(FATE_PARALLEL));
    for (int fate = 0; fate < COUNT_OF(FATES); fate++)
        if (!strcmp(FATES[fate].name, loop->fate))
            return arena_format(arena, "%s%s%s%s", FATES[fate].before, subject, FATES[fate].after,
                                partly ? ", in part" : "");
    return arena_format(arena, "%s: %s", subject, loop->fate);
}

static void add_loop(Text *text, const Entry *entry, const EntryLoop *loop)
{
    add_heading(text, entry, loop->place, verdict_on(text->arena, loop));
    FOR_EACH (step, loop->done)
        add_line(text, "      | done: ", *step);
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
    Text title = {.arena = arena};
    text_add(&title, "%s in %s", entry->function, entry->source);
    FOR_EACH (size, entry->sizes)
        text_add(&title, "%s%s=%ld", size == entry->sizes.items ? " with " : ", ", size->name, size->value);
    text_add(&title, ", on %s (%s)", entry->device.kind, entry->device.name);
    add_line(text, "", text_string(&title));

    const char *bound = entry->original.lower_bound ? ">" : "",
               *original = duration_text(arena, entry->original.seconds);
    if (entry->original_won)
        text_add(text, "The original stays, at %s%s.\n", bound, original);
    else
        text_add(text, "%s against the original's %s%s: %s%.2fx.\n", duration_text(arena, entry->seconds), bound,
                 original, bound, entry->original.seconds / entry->seconds);
}

static void add_conditions(Text *text, const Entry *entry)
{
    Arena *arena = text->arena;
    long threads = entry->device.threads;
    const char *team = arena_format(arena, "for %ld thread%s and ", threads, threads == 1 ? "" : "s");
    add_line(text, "",
             arena_format(arena, "Tuned %swith %s%s.", strcmp(entry->device.kind, "opencl") == 0 ? "" : team,
                          entry->cc ? entry->cc : entry->compiler,
                          entry->deterministic ? ", to give the same bits with any number of threads" : ""));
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

static const char *share_text(Arena *arena, double share)
{
    return share < 0.01 ? "under 1%" : arena_format(arena, "%.0f%%", 100 * share);
}

static bool has_pass(const Entry *entry, const char *name)
{
    FOR_EACH (pass, entry->passes)
        if (!strcmp(pass->pass, name))
            return true;
    return false;
}

static void add_limit(Text *text, const Entry *entry)
{
    Arena *arena = text->arena;
    const Limit *limit = &entry->limit;
    LimitShare share = limit_share(limit, entry->seconds);
    bool stopped = entry->original_won && entry->original.lower_bound;
    text_add(text, "That is %s%s of the limit, which %s sets.\n", stopped ? "at most " : "",
             share_text(arena, share.share), share.arithmetic_binds ? "arithmetic" : "memory");
    add_comment(text, limit->operations == 0
                          ? "arithmetic: no operations on floats, and those on integers are not counted"
                          : arena_format(arena, "arithmetic: the original's %s operations take %s at %.1f GFLOP/s",
                                         count_text(arena, limit->operations),
                                         duration_text(arena, share.of_arithmetic * entry->seconds),
                                         limit->operations_per_second / 1e9));
    add_comment(text, arena_format(arena, "memory: its %s take %s at %s/s", memory_text(arena, limit->bytes),
                                   duration_text(arena, share.of_memory * entry->seconds),
                                   memory_text(arena, limit->bytes_per_second)));
    if (share.skips_operations)
        add_comment(text, "these set no limit: the winner does fewer operations, unless the peak was measured too low");
    else if (share.share > 1)
        add_comment(text,
                    "no call can pass the true limit: the counts are too high, or the rates were measured too low");
    if (!share.skips_operations && share.arithmetic_binds && has_pass(entry, "distribution"))
        add_comment(text, "distribution may have changed the number of operations");
    FOR_EACH (caveat, limit->caveats)
        add_comment(text, *caveat);
}

const char *explanation_text(Arena *arena, const Entry *entry, Standing standing)
{
    Text text = {.arena = arena};
    add_result(&text, entry);
    if (limit_is_known(&entry->limit) && entry->seconds > 0)
        add_limit(&text, entry);
    add_conditions(&text, entry);
    if (STANDINGS[standing])
        add_line(&text, "", STANDINGS[standing]);
    if (entry->lacks_loops) {
        text_add(&text, "This entry has no record of its loops; tune again to get one.\n");
        FOR_EACH (pass, entry->passes)
            add_line(&text, "      | done: ", pass->description);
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
