/* Open addressing, in a table that is never more than half full. */
#include "autotune/search/listing.h"

#include <stdint.h>
#include <string.h>

/* The slot that holds the row, or the empty one where it belongs. */
static int *slot_of(const Listing *listing, const int *row)
{
    uint64_t hash = 0;
    for (int index = 0; index < listing->choices.count; index++)
        hash = (hash + (uint64_t)row[index] + 1) * 0x9e3779b97f4a7c15;
    size_t bytes = sizeof *row * (size_t)listing->choices.count;
    for (uint64_t place = hash >> 32;; place++) {
        int *slot = &listing->slots[place & (uint64_t)(listing->slot_count - 1)];
        if (!*slot || !memcmp(listing->rows.items[*slot - 1], row, bytes))
            return slot;
    }
}

int listing_add(Arena *arena, Listing *listing, const int *row)
{
    if (!listing->rows.count)
        listing->probe = NEW_ARRAY(arena, int, listing->choices.count);
    if (2 * listing->rows.count >= listing->slot_count) {
        listing->slot_count = listing->slot_count ? 4 * listing->slot_count : 64;
        listing->slots = NEW_ARRAY(arena, int, listing->slot_count);
        for (int number = 0; number < listing->rows.count; number++)
            *slot_of(listing, listing->rows.items[number]) = number + 1;
    }
    int *slot = slot_of(listing, row);
    if (!*slot) {
        PUSH(arena, listing->rows, row);
        *slot = listing->rows.count;
    }
    return *slot - 1;
}

int listing_find(const Listing *listing, const int *row)
{
    return listing->slot_count ? *slot_of(listing, row) - 1 : -1;
}

AnswerList listing_answers(Arena *arena, const Listing *listing, int number)
{
    AnswerList answers = {0};
    const int *position = listing->rows.items[number];
    FOR_EACH (choice, listing->choices) {
        int value = choice->values.items[*position++];
        if (value != choice->preferred)
            PUSH(arena, answers, (Answer){choice->name, value});
    }
    return answers;
}
