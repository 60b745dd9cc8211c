/* What became of each loop. Those that were left alone come first, since they are what a reader can act on. */
#include "autotune/cli/explanation.h"
#include "autotune/cli/page/html.h"
#include "autotune/cli/page/page.h"
#include "autotune/cli/sentences.h"

#include <string.h>

static const char *place_text(Arena *arena, const Entry *entry, Place place)
{
    const char *file = escaped(arena, place.file ? place.file : entry->source);
    return place.line ? arena_format(arena, "%s:%d", file, place.line) : file;
}

static void add_quote(Text *page, Place place)
{
    if (place.text)
        add_listing(page, place.text, place.line, false);
}

static void begin_item(Text *page, const Entry *entry, const char *class, Place place, const char *heading)
{
    text_add(page, "<div class=\"loop %s\"><h3 class=\"sentence\">%s <span>%s</span></h3>\n", class,
             prose(page->arena, heading), place_text(page->arena, entry, place));
    add_quote(page, place);
}

static void end_item(Text *page, const char *hint)
{
    if (hint)
        text_add(page, "<p><b>To change:</b> %s</p>\n", prose(page->arena, hint));
    text_add(page, "</div>\n");
}

static bool was_rewritten(const EntryLoop *loop)
{
    return !strcmp(loop->fate, fate_name(FATE_PARALLEL)) || !strcmp(loop->fate, fate_name(FATE_MERGED));
}

static void add_obstacle(Text *page, const Entry *entry, const EntryLoop *loop)
{
    Place cause = loop->obstacle.place;
    const char *place = place_text(page->arena, entry, cause);
    if (cause.line && strcmp(place, place_text(page->arena, entry, loop->place)) != 0) {
        if (cause.file)
            text_add(page, "<p class=\"note\">In %s:</p>\n", place);
        add_quote(page, cause);
    }
    add_prose(page, "p", NULL, loop->obstacle.message);
}

static void add_loop(Text *page, const Entry *entry, const EntryLoop *loop)
{
    begin_item(page, entry, was_rewritten(loop) ? "rewritten" : "alone", loop->place, verdict_on(page->arena, loop));
    if (loop->obstacle.message)
        add_obstacle(page, entry, loop);
    Text steps = {.arena = page->arena};
    FOR_EACH (step, loop->done)
        text_add(&steps, "%s%s", steps.length ? "; " : "Done: ", *step);
    if (steps.length)
        add_prose(page, "p", "note", text_string(&steps));
    end_item(page, loop->obstacle.hint);
}

static void add_note(Text *page, const Entry *entry, const EntryNote *note)
{
    begin_item(page, entry, "alone", note->place, note->message);
    end_item(page, note->hint);
}

void add_loop_list(Text *page, const Review *review)
{
    const Entry *entry = review->entry;
    if (entry->lacks_loops) {
        add_prose(page, "p", "absent", "This entry has no record of its loops; tune again to get one.");
        FOR_EACH (note, entry->notes)
            add_note(page, entry, note);
    } else if (!entry->loops.count) {
        add_prose(page, "p", "absent", "It has no `for`, `while` or `do` loops.");
    }
    FOR_EACH (remark, entry->remarks)
        add_note(page, entry, remark);
    for (int rewritten = 0; rewritten <= 1; rewritten++)
        FOR_EACH (loop, entry->loops)
            if (was_rewritten(loop) == rewritten)
                add_loop(page, entry, loop);
}
