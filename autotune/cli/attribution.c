#include "autotune/cli/attribution.h"

#include "autotune/specialize/table.h"

#include <string.h>

StringList attribution_of(Arena *arena, const Entry *entry)
{
    StringList sentences = {0};
    FOR_EACH (origin, entry->specializers) {
        PUSH(arena, sentences,
             arena_format(arena, "The specializer `%s`, from %s, shaped the winner.", origin->name, origin->file));
        StringList claims = {0};
        FOR_EACH (step, entry->passes) {
            if (!step->claim || !step->specializer || strcmp(step->specializer, origin->name) != 0)
                continue;
            const char *claim = arena_format(arena, "Its pass `%s` asserts, and whet has tested but not proved: %s",
                                             step->pass, step->claim);
            if (!names_contain(claims, claim))
                PUSH(arena, sentences, claim);
            PUSH(arena, claims, claim);
        }
    }
    return sentences;
}
