/* Several lists go in step, since the sizes of one problem mostly grow together. */
#include "autotune/cli/size_lists.h"

#include "autotune/cli/results.h"

#include <string.h>

/* Gives "n=1" and "n=2" for "n=1,2". */
static const char *split_word(Arena *arena, const char *word, StringList *words)
{
    const char *equals = strchr(word, '=');
    if (!equals || !strchr(equals, ',')) {
        PUSH(arena, *words, word);
        return NULL;
    }
    for (const char *value = equals + 1;; value += strcspn(value, ",") + 1) {
        int length = (int)strcspn(value, ",");
        if (!length)
            return arena_format(arena, "--set %s: the list has an empty place", word);
        if (words->count && length == 3 && *value == '0' && strspn(value, "0123456789") == 3)
            return arena_format(arena, "--set %s: commas stand between sizes; group digits as in 1_000", word);
        PUSH(arena, *words, arena_format(arena, "%.*s%.*s", (int)(equals + 1 - word), word, length, value));
        if (!value[length])
            return NULL;
    }
}

const char *split_size_lists(Arena *arena, StringList sets, SetsList *split)
{
    StringList *lists = NEW_ARRAY(arena, StringList, sets.count);
    int places = 1;
    const char *longest = NULL;
    for (int index = 0; index < sets.count; index++) {
        const char *error = split_word(arena, sets.items[index], &lists[index]);
        if (error)
            return error;
        if (lists[index].count == 1)
            continue;
        if (longest && lists[index].count != places)
            return arena_format(arena, "--set %s and --set %s: lists go in step, so they need equal lengths", longest,
                                sets.items[index]);
        longest = sets.items[index];
        places = lists[index].count;
    }
    for (int place = 0; place < places; place++) {
        StringList words = {0};
        for (int index = 0; index < sets.count; index++)
            PUSH(arena, words, lists[index].items[lists[index].count > 1 ? place : 0]);
        PUSH(arena, *split, words);
    }
    return NULL;
}

const char *compare_sizes(Arena *arena, const Arguments *a, const Arguments *b)
{
    const char *sizes = sizes_text(arena, a);
    if (strcmp(sizes, sizes_text(arena, b)) != 0)
        return NULL;
    return arena_format(arena,
                        "--set: two places in the lists give the same sizes (%s), and a config has one entry for each\n"
                        "    a size is an integer that a bound, a subscript or a length depends on",
                        *sizes ? sizes : "none");
}
