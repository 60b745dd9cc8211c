/* An entry is left out if no call would be the better for it. That matters most for a device, since one that is in the
 * file makes the program need OpenCL. */
#include "autotune/record/lineup.h"

#include "ast/text.h"
#include "autotune/record/call_sizes.h"

#include <math.h>
#include <string.h>

bool entry_same_settings(const Entry *a, const Entry *b)
{
    Entry like = *b;
    like.hash = a->hash;
    like.flags = a->flags;
    like.sizes = a->sizes;
    return entry_same_terms(a, &like);
}

bool entry_is_for_cpu(const Entry *entry)
{
    return !strcmp(entry->device.kind, "cpu");
}

bool entry_uses_opencl(const Entry *entry)
{
    return !entry_is_for_cpu(entry) && strstr(entry->text, "#include <CL/cl.h>");
}

const char *entry_phrase(Arena *arena, const Entry *entry)
{
    Text text = {.arena = arena};
    text_add(&text, "`%s` on %s", entry->function, entry->device.name);
    FOR_EACH (size, entry->sizes)
        text_add(&text, "%s %s=%ld", size == entry->sizes.items ? " with" : "", size->name, size->value);
    return text_string(&text);
}

const Size *entry_size(const Entry *entry, const char *name)
{
    FOR_EACH (size, entry->sizes)
        if (!strcmp(size->name, name))
            return size;
    return NULL;
}

static const Entry *fastest_of_latest(EntryList fitting)
{
    const Entry *fastest = fitting.items;
    FOR_EACH (entry, fitting)
        if (entry_is_faster(entry, fastest) && entry_same_sizes(entry, fitting.items))
            fastest = entry;
    return fastest;
}

/* The CPU that it raced is the one of its own run. Failing that, it is enough to beat any. */
static bool loses_to_cpu(EntryList entries, const Entry *device)
{
    int rivals = 0, beaten = 0;
    FOR_EACH (cpu, entries) {
        if (!entry_is_for_cpu(cpu) || !entry_same_sizes(cpu, device))
            continue;
        if (cpu->sequence == device->sequence)
            return !entry_is_faster(device, cpu);
        rivals++;
        beaten += entry_is_faster(device, cpu);
    }
    return rivals && !beaten;
}

static StringList telling_sizes(Arena *arena, const Program *program, EntryList entries)
{
    StringList names = {0};
    FOR_EACH (first, entries.items[0].sizes) {
        bool everywhere = true, varies = false;
        FOR_EACH (entry, entries) {
            const Size *size = entry_size(entry, first->name);
            everywhere &= size != NULL;
            varies |= size && size->value != first->value;
        }
        if (everywhere && varies && is_readable_on_entry(arena, program, first->name))
            PUSH(arena, names, first->name);
    }
    return names;
}

static bool look_alike(const Entry *a, const Entry *b, StringList sizes)
{
    FOR_EACH (name, sizes)
        if (entry_size(a, *name)->value != entry_size(b, *name)->value)
            return false;
    return true;
}

/* Where a call cannot tell one set of sizes from another, the latest stands for both. */
static bool is_shadowed(EntryList entries, const Entry *entry, StringList sizes)
{
    const Entry *latest = entries.items;
    while (!look_alike(latest, entry, sizes))
        latest++;
    return !entry_same_sizes(latest, entry);
}

static double seconds_of(const Entry *entry)
{
    return entry->original_won && entry->original.lower_bound ? INFINITY : entry->seconds;
}

static bool comes_before(const Entry *a, const Entry *b)
{
    return a->joules > 0 && b->joules > 0 ? a->joules < b->joules : seconds_of(a) < seconds_of(b);
}

/* whet 0.1 wrote one entry: the fastest with the latest sizes and flags. Its users' link lines suit that one. */
static bool first_release_used_opencl(EntryList fitting)
{
    const Entry *fastest = fitting.items;
    FOR_EACH (entry, fitting)
        if (entry_is_faster(entry, fastest) && entry_same_terms(entry, fitting.items))
            fastest = entry;
    return entry_uses_opencl(fastest);
}

static bool is_allowed(EntryList fitting, const Entry *entry, OpenclUse use)
{
    if (!entry_uses_opencl(entry) || use == OPENCL_WHERE_IT_WINS)
        return true;
    return use == OPENCL_AS_RECORDED &&
           (strncmp(entry->whet, "0.1.", strlen("0.1.")) != 0 || first_release_used_opencl(fitting));
}

Lineup line_up(Arena *arena, const Program *program, EntryList fitting, OpenclUse use)
{
    Lineup lineup = {0};
    EntryList allowed = {0}, useful = {0};
    FOR_EACH (entry, fitting) {
        bool is_useful = entry_is_for_cpu(entry) || !(entry->original_won || loses_to_cpu(fitting, entry));
        if (!is_allowed(fitting, entry, use)) {
            lineup.withheld = is_useful ? entry : lineup.withheld;
            continue;
        }
        PUSH(arena, allowed, *entry);
        if (is_useful)
            PUSH(arena, useful, *entry);
    }
    if (!allowed.count)
        return lineup;
    lineup.single = fastest_of_latest(allowed);
    if (!useful.count)
        PUSH(arena, useful, *lineup.single);

    lineup.sizes = telling_sizes(arena, program, useful);
    FOR_EACH (entry, useful) {
        if (is_shadowed(useful, entry, lineup.sizes)) {
            lineup.shadowed = entry;
            continue;
        }
        PUSH(arena, lineup.entries, *entry);
        Entry *slot = &lineup.entries.items[lineup.entries.count - 1];
        for (; slot > lineup.entries.items && comes_before(entry, &slot[-1]); slot--)
            *slot = slot[-1];
        *slot = *entry;
    }
    return lineup;
}
