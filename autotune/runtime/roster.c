#include "autotune/runtime/roster.h"

#include <string.h>

StringList function_names(Arena *arena, EntryList entries)
{
    StringList names = {0};
    FOR_EACH (entry, entries) {
        bool known = false, has_namesake = false;
        FOR_EACH (other, entries) {
            bool same_name = !strcmp(other->function, entry->function),
                 same_file = !strcmp(other->source, entry->source);
            known |= same_name && same_file && other < entry;
            has_namesake |= same_name && !same_file;
        }
        if (!known)
            PUSH(arena, names,
                 has_namesake ? arena_format(arena, "%s:%s", entry->source, entry->function) : entry->function);
    }
    return names;
}

/* A file may be named by the end of its path, unless that is the whole of another's. */
static bool answers_to(const Entry *entry, const char *name, bool exactly)
{
    const char *colon = name ? strrchr(name, ':') : NULL;
    if (!colon)
        return !name || !strcmp(name, entry->function);
    size_t length = (size_t)(colon - name), whole = strlen(entry->source);
    return !strcmp(colon + 1, entry->function) && whole >= length &&
           !strncmp(entry->source + whole - length, name, length) &&
           (whole == length || (!exactly && entry->source[whole - length - 1] == '/'));
}

static EntryPointers latest_first(Arena *arena, EntryList entries, const char *name)
{
    EntryPointers sorted = {0};
    bool exactly = false;
    FOR_EACH (entry, entries)
        exactly |= answers_to(entry, name, true);
    FOR_EACH (entry, entries) {
        if (!answers_to(entry, name, exactly))
            continue;
        PUSH(arena, sorted, entry);
        int place = sorted.count - 1;
        for (; place > 0 && sorted.items[place - 1]->sequence < entry->sequence; place--)
            sorted.items[place] = sorted.items[place - 1];
        sorted.items[place] = entry;
    }
    return sorted;
}

static const char *check_name(Arena *arena, EntryList entries, const char *name, EntryPointers named)
{
    bool is_one = named.count > 0;
    FOR_EACH (entry, named)
        is_one &=
            !strcmp((*entry)->function, named.items[0]->function) && !strcmp((*entry)->source, named.items[0]->source);
    if (is_one)
        return NULL;
    Text names = {.arena = arena};
    StringList functions = function_names(arena, entries);
    FOR_EACH (function, functions)
        text_add(&names, "%s%s", names.length ? ", " : "", *function);
    const char *problem = !name          ? "name the function"
                          : !named.count ? arena_format(arena, "there is no function `%s`", name)
                                         : arena_format(arena, "several files have a `%s`", name);
    return arena_format(arena, "%s; it has %s", problem, names.length ? text_string(&names) : "none");
}

/* An earlier entry that was tuned under looser math, say, is no answer to what the user asked for last. */
static const char *difference(const Entry *entry, const Entry *latest)
{
    if (strcmp(entry->hash, latest->hash) != 0)
        return "it is for another version of the function";
    if (strcmp(entry->math, latest->math) != 0 || entry->tolerance != latest->tolerance ||
        entry->deterministic != latest->deterministic)
        return "it was tuned with another --math, --tolerance or --deterministic than the latest";
    if (!goal_equal(entry->goal, latest->goal))
        return "it was tuned with another --objective or --caches than the latest";
    if (!entry->loading)
        return "it is from a whet without libwhet; `whet build` brings it up to date";
    return entry->loading->obstacle;
}

const char *roster_find(Arena *arena, EntryList entries, const char *name, Roster *roster)
{
    *roster = (Roster){0};
    EntryPointers named = latest_first(arena, entries, name);
    const char *problem = check_name(arena, entries, name, named);
    if (problem || !named.count)
        return problem;
    const Entry *latest = named.items[0];
    FOR_EACH (entry, named) {
        problem = difference(*entry, latest);
        if (!problem && roster->entries.count && !same_signature((*entry)->loading, roster->entries.items[0]->loading))
            problem = "it has other parameters or globals than the latest";
        if (problem)
            PUSH(arena, roster->passed_over, arena_format(arena, "entries[%td]: %s", *entry - entries.items, problem));
        else
            PUSH(arena, roster->entries, *entry);
    }
    if (roster->entries.count)
        latest = roster->entries.items[0];
    problem =
        roster->entries.count ? signature_read(arena, roster->entries, &roster->signature) : difference(latest, latest);
    if (!problem)
        return NULL;
    return arena_format(arena, "entries[%td]: `%s` cannot be loaded: %s", latest - entries.items, latest->function,
                        problem);
}
