/* Loop headers look alike, so a quoted line is never searched for. It is where it was, or as far from there as the
 * function has moved; and unless that holds of every line, all keep the numbers that they had in tuning. */
#include "autotune/record/standing.h"

#include "ast/import/import.h"
#include "autotune/record/quote.h"
#include "autotune/record/spelling.h"

#include <string.h>
#include <unistd.h>

typedef LIST(Place *) PlaceList;

static PlaceList places_of(Arena *arena, Entry *entry)
{
    PlaceList places = {0};
    FOR_EACH (remark, entry->remarks)
        PUSH(arena, places, &remark->place);
    FOR_EACH (loop, entry->loops) {
        PUSH(arena, places, &loop->place);
        PUSH(arena, places, &loop->obstacle.place);
    }
    return places;
}

static bool stands_at(Quoter *quoter, const Entry *entry, const Place *place, int line)
{
    const char *text = quote_line(quoter, place->file ? place->file : entry->source, line);
    return text && place->text && !strcmp(text, place->text);
}

Standing follow_source(Arena *arena, Entry *entry)
{
    if (access(entry->source, R_OK) != 0)
        return STANDING_MISSING;
    const char *error = NULL;
    ImportRequest request = {.path = entry->source, .function = entry->function, .flags = entry->flags};
    const Program *program = import_program(arena, &request, &error);
    if (!program || !is_written_as(arena, program, entry->hash))
        return STANDING_CHANGED;

    if (entry->lacks_loops && entry->notes.count)
        return STANDING_REARRANGED;

    Quoter quoter = {.arena = arena};
    PlaceList places = places_of(arena, entry);
    int *lines = NEW_ARRAY(arena, int, places.count), shift = program->location.line - entry->line;
    for (int index = 0; index < places.count; index++) {
        const Place *place = places.items[index];
        bool moved = !place->file && stands_at(&quoter, entry, place, place->line + shift);
        if (place->line && !moved && !stands_at(&quoter, entry, place, place->line))
            return STANDING_REARRANGED;
        lines[index] = place->line + (moved ? shift : 0);
    }
    for (int index = 0; index < places.count; index++)
        places.items[index]->line = lines[index];
    entry->line = program->location.line;
    return STANDING_CURRENT;
}
