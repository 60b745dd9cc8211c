#include "autotune/cli/schedules_output.h"

static bool shows_dead_end(const ScheduleSearch *search, int depth)
{
    return depth >= 0 || !search->found || search->ending == ENDING_LIMIT || search->ending == ENDING_INTERRUPTED;
}

/* NULL where there is nothing to choose. */
static const char *pin_of(Arena *arena, const ScheduleSearch *search, int value)
{
    return search->found > 1 ? arena_format(arena, "%s=%d", search->choice, value) : NULL;
}

static void add_headline(Text *text, const ScheduleSearch *search, const char *device)
{
    int listed = search->schedules.count;
    text_add(text, "%s:%d: on %s, ", search->location.file, search->location.line, device);
    if (!listed)
        text_add(text, "no schedule");
    else if (search->ending == ENDING_ENOUGH)
        text_add(text, "the first %d of at least %d schedules", listed, search->found);
    else if (listed < search->found)
        text_add(text, "the first %d of %d schedules", listed, search->found);
    else
        text_add(text, "%d schedule%s", listed, listed == 1 ? "" : "s");
    text_add(text, "%s\n",
             search->ending == ENDING_LIMIT         ? " within the limit on the scheduler's work"
             : search->ending == ENDING_INTERRUPTED ? " before the interruption"
                                                    : "");
    if (search->repeating && listed)
        text_add(text, "None is strict: statements are repeated in further loops.\n");
}

static void add_dead_end(Text *text, const ScheduleSearch *search, int depth)
{
    const DeadEndAccount *dead_end = &search->dead_end;
    if (dead_end->order) {
        text_add(text, "\n%s dead end places %d of %d statements:\n%s\n", depth < 0 ? "The longest" : "This",
                 dead_end->depth, dead_end->statements.count, dead_end_text(text->arena, dead_end));
    } else if (!search->depths.count) {
        text_add(text, "\nThe search met no dead end.\n");
    } else {
        text_add(text, "\nThe search met no dead end at depth %d, only at", depth);
        FOR_EACH (each, search->depths)
            text_add(text, "%s %d", each == search->depths.items ? "" : ",", *each);
        text_add(text, ".\n");
    }
}

const char *search_text(Arena *arena, const ScheduleSearch *search, const char *device, int depth)
{
    Text text = {.arena = arena};
    add_headline(&text, search, device);
    FOR_EACH (statement, search->statements)
        text_add(&text, "    %-3s line %-4d %s\n", statement->name, statement->line, statement->text);
    for (int value = 0; value < search->schedules.count; value++) {
        const ListedSchedule *schedule = &search->schedules.items[value];
        const char *pin = pin_of(arena, search, value);
        if (pin)
            text_add(&text, "\n--choose %s%s: %s\n", pin, value ? "" : " (the default)", schedule->order);
        else
            text_add(&text, "\nwith no choice: %s\n", schedule->order);
        text.depth++;
        text_add(&text, "%s", schedule->code);
        text.depth--;
    }
    if (shows_dead_end(search, depth))
        add_dead_end(&text, search, depth);
    return text_string(&text);
}

static json_t *text_or_null(const char *text)
{
    return text ? json_from_text(text) : json_null();
}

static json_t *statement_to_json(const StatementAccount *statement)
{
    return json_pack("{s:s, s:i, s:o}", "name", statement->name, "line", statement->line, "text",
                     json_from_text(statement->text));
}

static json_t *dead_end_to_json(const DeadEndAccount *dead_end)
{
    json_t *left = json_array();
    FOR_EACH (statement, dead_end->statements) {
        if (statement->placed)
            continue;
        json_t *object = statement_to_json(statement);
        json_object_set_new(object, "blockers", json_from_texts(statement->blockers));
        json_array_append_new(left, object);
    }
    return json_pack("{s:i, s:o, s:o, s:o}", "depth", dead_end->depth, "placed", json_from_text(dead_end->order),
                     "left", left, "refusal", text_or_null(dead_end->refusal));
}

json_t *search_to_json(Arena *arena, const ScheduleSearch *search, const char *device, int depth)
{
    static const char *const ENDINGS[] = {[ENDING_EXHAUSTED] = "complete",
                                          [ENDING_ENOUGH] = "more",
                                          [ENDING_LIMIT] = "limit",
                                          [ENDING_INTERRUPTED] = "interrupted"};
    json_t *statements = json_array(), *schedules = json_array();
    FOR_EACH (statement, search->statements)
        json_array_append_new(statements, statement_to_json(statement));
    for (int value = 0; value < search->schedules.count; value++) {
        const ListedSchedule *schedule = &search->schedules.items[value];
        json_array_append_new(
            schedules, json_pack("{s:o, s:o, s:o}", "choose", text_or_null(pin_of(arena, search, value)), "order",
                                 json_from_text(schedule->order), "code", json_from_text(schedule->code)));
    }
    bool more = search->ending == ENDING_EXHAUSTED && search->found > search->schedules.count;
    return json_pack("{s:s, s:i, s:o, s:o, s:b, s:s, s:o}", "device", device, "line", search->location.line,
                     "statements", statements, "schedules", schedules, "strict", !search->repeating || !search->found,
                     "ending", ENDINGS[more ? ENDING_ENOUGH : search->ending], "dead_end",
                     shows_dead_end(search, depth) && search->dead_end.order ? dead_end_to_json(&search->dead_end)
                                                                             : json_null());
}
