/* `whet check`: whether each entry is stale, still right and still faster here, with an exit status for CI. It writes
 * no file. */
#include "autotune/cli/command.h"
#include "autotune/cli/progress.h"
#include "autotune/cli/selection.h"
#include "autotune/cli/wording.h"
#include "autotune/report/check.h"

#include <stdio.h>
#include <string.h>

enum { OPTION_NO_TIMING = SELECTION_OPTION_COUNT, OPTION_NO_RUN, OPTION_JSON };

static const Option options[] = {
    SELECTION_OPTIONS,
    [OPTION_NO_TIMING] = {"--no-timing", NULL, "check the answers, but not the speed", false},
    [OPTION_NO_RUN] = {"--no-run", NULL, "only say what is stale; build and run nothing", false},
    [OPTION_JSON] = {"--json", NULL, "write the result as JSON, for scripts", false},
};

static const struct {
    const char *name, *words;
    Status status;
} FINDINGS[] = {
    [FINDING_FINE] = {"fine", "fine", STATUS_DONE},
    [FINDING_ABSENT] = {"absent", "for another device", STATUS_DONE},
    [FINDING_STALE] = {"stale", "stale", STATUS_FAILED},
    [FINDING_SLOW] = {"slow", "slow", STATUS_FAILED},
    [FINDING_WRONG] = {"wrong", "wrong", STATUS_FAILED},
    [FINDING_FAILED] = {"failed", "not checked", STATUS_FAILED},
    [FINDING_BAD_INPUT] = {"bad_input", "lacking an input", STATUS_BAD_INPUT},
};

static void add_detail(Text *text, const char *detail)
{
    add_safe_lines(text, "  ", "      ", detail);
}

static const char *check_text(Arena *arena, const Entry *entry, const EntryCheck *check)
{
    Text text = {.arena = arena};
    add_safe_line(&text, "", arena_format(arena, "%s: %s", entry_title(arena, entry), FINDINGS[check->finding].words));
    FOR_EACH (stale, check->stale)
        add_detail(&text, arena_format(arena, "%s: %s", stale->cause, stale->message));
    if (check->message)
        add_detail(&text, check->message);
    if (entry->original_won && check->finding == FINDING_FINE)
        add_detail(&text, "the original won, so there is no variant to run");
    if (check->checks)
        add_detail(&text, arena_format(arena, "right in %d check%s", check->checks, check->checks == 1 ? "" : "s"));
    if (check->seconds > 0)
        add_detail(&text, arena_format(arena, "%s against the original's %s%s: %s; %s%.2fx in tuning",
                                       duration_text(arena, check->seconds), check->ratio.lower_bound ? ">" : "",
                                       duration_text(arena, check->original_seconds), ratio_text(arena, check->ratio),
                                       entry->original.lower_bound ? ">" : "", recorded_ratio(entry).interval.speedup));
    FOR_EACH (note, check->notes)
        add_detail(&text, *note);
    return text_string(&text);
}

static void write_check(Arena *arena, json_t *object, const Entry *entry, const EntryCheck *check)
{
    json_t *whole = entry_to_json(arena, entry, ".");
    static const char *const KEYS[] = {"function", "source", "sizes", "device"};
    for (int index = 0; index < COUNT_OF(KEYS); index++)
        json_object_set(object, KEYS[index], json_object_get(whole, KEYS[index]));
    json_decref(whole);

    set_text(object, "finding", FINDINGS[check->finding].name);
    set_optional_text(object, "message", check->message);
    json_t *causes = add_array(object, "stale");
    FOR_EACH (stale, check->stale) {
        json_t *item = add_object(causes, NULL);
        set_text(item, "cause", stale->cause);
        set_text(item, "message", stale->message);
    }
    set_member(object, "checks", json_integer(check->checks));
    if (check->seconds > 0) {
        set_member(object, "seconds", json_from_measurement(check->seconds));
        json_t *original = add_object(object, "original");
        set_member(original, "seconds", json_from_measurement(check->original_seconds));
        set_member(original, "lower_bound", json_boolean(check->ratio.lower_bound));
        set_member(object, "speedup", json_from_measurement(check->ratio.interval.speedup));
    }
    if (check->ratio.interval.pairs)
        set_member(object, "speedup_interval", speedup_to_json(check->ratio.interval));
    set_member(object, "notes", json_from_texts(check->notes));
}

static void print_totals(const int *counts, int entries)
{
    printf("%d entr%s:", entries, entries == 1 ? "y" : "ies");
    const char *separator = " ";
    for (int finding = 0; finding < COUNT_OF(FINDINGS); finding++)
        if (counts[finding]) {
            printf("%s%d %s", separator, counts[finding], FINDINGS[finding].words);
            separator = ", ";
        }
    puts(counts[FINDING_STALE] || counts[FINDING_SLOW] ? "; tune again what is out of date" : "");
}

static Status run(Arena *arena, const CommandLine *line)
{
    EntryList entries;
    Machine machine;
    const char *error = NULL;
    if (!select_as_recorded(arena, line, &entries, &machine, &error))
        return fail(STATUS_BAD_INPUT, error);
    CheckDepth depth = option_given(line, OPTION_NO_RUN)      ? DEPTH_STALENESS
                       : option_given(line, OPTION_NO_TIMING) ? DEPTH_ANSWERS
                                                              : DEPTH_SPEED;
    bool as_json = option_given(line, OPTION_JSON);
    json_t *root = json_object(), *list = add_array(root, "entries");
    int counts[COUNT_OF(FINDINGS)] = {0};
    Status status = STATUS_DONE;
    FOR_EACH (entry, entries) {
        Arena *scratch = arena_new(); /* an entry's arguments may be large */
        EntryCheck check =
            check_entry(scratch, &machine, entry, line->has_dashes ? line->flags : entry->flags, entries, depth);
        counts[check.finding]++;
        status = FINDINGS[check.finding].status > status ? FINDINGS[check.finding].status : status;
        if (as_json)
            write_check(scratch, add_object(list, NULL), entry, &check);
        else
            fputs(check_text(scratch, entry, &check), stdout);
        fflush(stdout);
        arena_free(scratch);
    }
    if (as_json)
        puts(json_print(arena, root, JSON_INDENT(2)));
    else
        print_totals(counts, entries.count);
    json_decref(root);
    fflush(stdout);
    if (counts[FINDING_ABSENT] == entries.count && depth != DEPTH_STALENESS)
        return fail(STATUS_FAILED, "no entry can run here; --no-run checks the source alone");
    return status;
}

const Command check_command = {
    "check",
    "Says whether a config is stale, and whether its variants are still right and faster here.",
    {"CONFIG.json", options, COUNT_OF(options), true},
    run};
