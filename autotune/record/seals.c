/* A seal is of a member's value and not of its spelling, so a formatter may lay the file out anew, or sort its keys. */
#include "autotune/record/seals.h"

#include "autotune/record/digest.h"

#include <string.h>

static const char *const SEALED[] = {"text", "loading"};

static unsigned long with_number(unsigned long hash, unsigned long number)
{
    return hash_more(hash, &number, sizeof number);
}

static unsigned long hash_of(json_t *value)
{
    unsigned long hash = HASH_START, sum = 0;
    if (json_is_string(value))
        return hash_more(hash, json_string_value(value), json_string_length(value));
    if (json_is_array(value)) {
        for (size_t index = 0; index < json_array_size(value); index++)
            hash = with_number(hash, hash_of(json_array_get(value, index)));
        return hash_more(hash, "]", 1);
    }
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at)) {
        const char *key = json_object_iter_key(at);
        sum += with_number(hash_more(hash, key, strlen(key)), hash_of(json_object_iter_value(at)));
    }
    return with_number(hash, sum + (unsigned long)json_integer_value(value) + json_is_true(value));
}

static const char *seal_of(Arena *arena, json_t *value)
{
    return arena_format(arena, "%016lx", hash_of(value));
}

void seal_entry(Arena *arena, json_t *entry)
{
    json_t *seals = add_object(entry, "seals");
    for (int index = 0; index < COUNT_OF(SEALED); index++)
        if (json_object_get(entry, SEALED[index]))
            set_text(seals, SEALED[index], seal_of(arena, json_object_get(entry, SEALED[index])));
}

void check_seals(Cursor entry)
{
    Cursor seals = cursor_member(entry, "seals");
    for (int index = 0; seals.value && index < COUNT_OF(SEALED); index++) {
        const char *seal = read_optional_text(cursor_member(seals, SEALED[index]));
        Cursor member = cursor_member(entry, SEALED[index]);
        if (seal && !*entry.error && (!member.value || strcmp(seal, seal_of(entry.arena, member.value)) != 0))
            *entry.error = arena_format(entry.arena,
                                        "%s has been edited since whet wrote it; restore it, or remove the entry's "
                                        "\"seals\" to take it as it is",
                                        member.place);
    }
}
