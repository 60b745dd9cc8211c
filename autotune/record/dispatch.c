/* The function keeps its own head and body. A switch before the body hands the call to a variant, if one suits. */
#include "autotune/record/dispatch.h"

#include "ast/line_marks.h"
#include "autotune/record/repetition.h"
#include "autotune/record/variant_copy.h"
#include "backends/region_function.h"
#include "backends/remainder.h"

#include <string.h>

static const char SUPPORT[] = {
#include "autotune/record/embedded/dispatch.h.inc"
};

static const char DEVICES[] = {
#include "autotune/record/embedded/dispatch_devices.h.inc"
};

enum { ORIGINAL = 0 };

typedef struct {
    Arena *arena;
    const Program *program;
    const Lineup *lineup;
    int *copies; /* for each entry, the number of its variant, from 1; or ORIGINAL */
    int copy_count;
    bool *unprepared; /* for each variant, whether that is left to the dispatcher */
    bool has_cpu, has_device;
} Dispatcher;

static bool run_the_same(const Entry *a, const Entry *b)
{
    if (a->original_won || b->original_won)
        return a->original_won == b->original_won;
    return !strcmp(a->text, b->text);
}

bool needs_dispatch(const Lineup *lineup)
{
    FOR_EACH (entry, lineup->entries)
        if (!run_the_same(entry, lineup->entries.items))
            return true;
    return false;
}

const char *why_no_dispatch(Arena *arena, const Program *program, StringList flags, const Lineup *lineup)
{
    FOR_EACH (entry, lineup->entries)
        if (!entry->original_won &&
            (entry->interface != VARIANT_INTERFACE || !has_known_frame(arena, program, entry->text)))
            return arena_format(arena, "has a variant for %s in a form that this whet does not know",
                                entry->device.name);
    return why_not_copied(arena, program, flags);
}

static void number_copies(Dispatcher *dispatcher)
{
    EntryList entries = dispatcher->lineup->entries;
    dispatcher->copies = NEW_ARRAY(dispatcher->arena, int, entries.count);
    dispatcher->unprepared = NEW_ARRAY(dispatcher->arena, bool, entries.count + 1);
    for (int index = 0; index < entries.count; index++) {
        const Entry *entry = &entries.items[index];
        int first = 0;
        while (!run_the_same(&entries.items[first], entry))
            first++;
        if (!entry->original_won)
            dispatcher->copies[index] = first < index ? dispatcher->copies[first] : ++dispatcher->copy_count;
        dispatcher->has_cpu |= entry_is_for_cpu(entry);
        dispatcher->has_device |= entry_uses_opencl(entry);
    }
}

static void add_variants(Text *text, Dispatcher *dispatcher)
{
    Copier copier = {.text = text, .program = dispatcher->program};
    EntryList entries = dispatcher->lineup->entries;
    for (int index = 0, added = 0; index < entries.count; index++) {
        if (dispatcher->copies[index] <= added)
            continue;
        added++;
        dispatcher->unprepared[added] = add_variant_copy(&copier, entries.items[index].text, added);
        text_add(text, "\n");
    }
}

static StringList split(Arena *arena, const char *list, const char *separator)
{
    StringList parts = {0};
    while (*list) {
        const char *end = strstr(list, separator);
        PUSH(arena, parts, arena_string(arena, list, end ? (size_t)(end - list) : strlen(list)));
        list = end ? end + strlen(separator) : "";
    }
    return parts;
}

/* `otherwise` is the statement that runs if the test fails. */
static void add_test(Text *text, const char *test, const char *name, const char *otherwise)
{
    text_add(text, "if (!whet_dispatch_1_%s(", test);
    text_add_literal(text, name);
    text_add(text, "))\n    %s;\n", otherwise);
}

/* With nothing for the CPU, a device's variant takes what device there is, as it does when it stands alone. */
static void add_device_rating(Text *text, const Dispatcher *dispatcher, const Entry *entry, int copy)
{
    Arena *arena = dispatcher->arena;
    bool is_mix = !strcmp(entry->device.kind, "mixed");
    StringList names = is_mix ? split(arena, entry->device.name, " + ") : (StringList){0};
    if (!is_mix)
        PUSH(arena, names, entry->device.name);
    for (int index = is_mix; index < names.count; index++)
        add_test(text, "finds", names.items[index],
                 dispatcher->has_cpu ? "break" : "rating = WHET_DISPATCH_1_LAST_RESORT");
    const char *prefix = copy_prefix(arena, dispatcher->program, copy);
    if (dispatcher->unprepared[copy])
        text_add(text,
                 "if (!prepared[%d])\n    prepared[%d] = %s_prepare(&%s_shared) ? -1 : 1;\nif (prepared[%d] < 0)\n"
                 "    break;\n",
                 copy, copy, prefix, prefix, copy);
}

static void add_rating(Text *text, const Dispatcher *dispatcher, int index)
{
    const Entry *entry = &dispatcher->lineup->entries.items[index];
    StringList instructions = split(dispatcher->arena, entry->device.instructions, ",");
    text_add(text, "case %d:\n", index);
    text->depth++;
    FOR_EACH (instruction, instructions)
        add_test(text, "has", *instruction, entry->original_won ? "return WHET_DISPATCH_1_LAST_RESORT" : "break");
    if (entry_is_for_cpu(entry))
        add_test(text, "is_model", entry->device.name,
                 arena_format(dispatcher->arena, "rating = WHET_DISPATCH_1_OTHER_MODEL - %d", instructions.count));
    else if (entry_uses_opencl(entry))
        add_device_rating(text, dispatcher, entry, dispatcher->copies[index]);
    else
        text_add(text, "rating = WHET_DISPATCH_1_LAST_RESORT;\n");
    text_add(text, "return rating;\n");
    text->depth--;
}

static void add_ratings(Text *text, const Dispatcher *dispatcher, const char *prefix)
{
    text_add(text, "\nstatic int %s_rate(int entry)\n{\n", prefix);
    text->depth++;
    bool prepares = false;
    for (int copy = 1; copy <= dispatcher->copy_count; copy++)
        prepares |= dispatcher->unprepared[copy];
    if (prepares)
        text_add(text, "static int prepared[%d];\n", dispatcher->copy_count + 1);
    text_add(text, "int rating = WHET_DISPATCH_1_OWN;\nswitch (entry) {\n");
    for (int index = 0; index < dispatcher->lineup->entries.count; index++)
        add_rating(text, dispatcher, index);
    text_add(text, "default:\n    break;\n}\nreturn WHET_DISPATCH_1_UNUSABLE;\n");
    text->depth--;
    text_add(text, "}\n");
}

static void add_choice(Text *text, const Dispatcher *dispatcher, const char *prefix)
{
    const Lineup *lineup = dispatcher->lineup;
    text_add(text, "\n/* The number of the variant to run, or 0 for the original. */\n");
    text_add(text, "static int %s_choose(const whet_dispatch_1_size *sizes)\n{\n", prefix);
    text->depth++;
    text_add(text, "static const whet_dispatch_1_size tuned[] = {\n");
    FOR_EACH (entry, lineup->entries) {
        FOR_EACH (name, lineup->sizes) {
            long value = entry_size(entry, *name)->value;
            text_add(text, "%s(double)%ld,", name == lineup->sizes.items ? "    " : " ", value > 1 ? value : 1);
        }
        text_add(text, "%s", lineup->sizes.count ? "\n" : "");
    }
    text_add(text, "    0};\nstatic const int variants[] = {");
    for (int index = 0; index < lineup->entries.count; index++)
        text_add(text, "%s%d", index ? ", " : "", dispatcher->copies[index]);
    text_add(text, "};\nstatic int ratings[%d];\n", lineup->entries.count);
    text_add(text, "static const whet_dispatch_1 table = {%d, %d, tuned, ratings, %s_rate, %s};\n",
             lineup->entries.count, lineup->sizes.count, prefix, dispatcher->has_device ? "whet_dispatch_1_lock" : "0");
    text_add(text, "int entry = whet_dispatch_1_pick(&table, sizes);\nreturn entry < 0 ? 0 : variants[entry];\n");
    text->depth--;
    text_add(text, "}\n");
}

/* The user's macros and globals may have the names that this code uses. */
static void add_chooser(Text *text, const Dispatcher *dispatcher, const char *prefix)
{
    Text code = {.arena = dispatcher->arena};
    text_add(&code, "%s%s%s", SUPPORT, dispatcher->has_device ? "\n" : "", dispatcher->has_device ? DEVICES : "");
    add_ratings(&code, dispatcher, prefix);
    add_choice(&code, dispatcher, prefix);
    StringList hidden = {0};
    FOR_EACH (macro, dispatcher->program->macros)
        if (**macro != '_' && strcmp(*macro, "NULL") != 0 && has_word(code.data, *macro))
            PUSH(dispatcher->arena, hidden, *macro);
    text_add(text, "#pragma GCC diagnostic push\n#pragma GCC diagnostic ignored \"-Wshadow\"\n");
    FOR_EACH (macro, hidden)
        text_add(text, "#pragma push_macro(\"%s\")\n#undef %s\n", *macro, *macro);
    text_add_raw(text, code.data, code.length);
    FOR_EACH (macro, hidden)
        text_add(text, "#pragma pop_macro(\"%s\")\n", *macro);
    text_add(text, "#pragma GCC diagnostic pop\n\n");
}

static void add_switch(Text *text, const Dispatcher *dispatcher, const char *prefix)
{
    const Program *program = dispatcher->program;
    Text arguments = {.arena = dispatcher->arena};
    for (int index = 0; index < program->declared_count; index++)
        text_add(&arguments, "%s%s", index ? ", " : "", program->parameters.items[index].name);
    text_add(text, "    switch (%s_choose((whet_dispatch_1_size[]){", prefix);
    FOR_EACH (name, dispatcher->lineup->sizes)
        text_add(text, "(whet_dispatch_1_size)%s, ", *name);
    text_add(text, "0})) {\n");
    for (int copy = 1; copy <= dispatcher->copy_count; copy++)
        text_add(text,
                 program->return_type ? "    case %d:\n        return %s_call(%s);\n"
                                      : "    case %d:\n        %s_call(%s);\n        return;\n",
                 copy, copy_prefix(dispatcher->arena, program, copy), text_string(&arguments));
    text_add(text, "    default:\n        break;\n    }\n");
}

void add_original(Text *text, const Program *program, const Entry *terms, const char *opening)
{
    bool exact = !strcmp(terms->math, "exact");
    if (exact)
        text_add(text,
                 "#ifndef __clang__\n#pragma GCC push_options\n#pragma GCC optimize(\"fp-contract=off\")\n#endif\n");
    text_add_raw(text, program->source + program->definition.begin, program->body.begin - program->definition.begin);
    text_add(text, "{\n%s%s", exact ? clang_contraction(true) : "", opening);
    text_add(text, "%s", line_mark_inside(text->arena, program, program->body.begin));
    text_add_raw(text, (terms->deterministic ? program->serial : program->source) + program->body.begin,
                 program->body.end - program->body.begin);
    text_add(text, "\n}\n%s", exact ? "#ifndef __clang__\n#pragma GCC pop_options\n#endif\n" : "");
    text_add(text, "%s", with_todays_lines(text->arena, program, ""));
}

const char *dispatch_text(Arena *arena, const Program *program, const Lineup *lineup)
{
    Dispatcher dispatcher = {.arena = arena, .program = program, .lineup = lineup};
    Text text = {.arena = arena}, opening = {.arena = arena};
    const char *prefix = copy_prefix(arena, program, ORIGINAL);
    number_copies(&dispatcher);
    text_add(&text, "/* Variants of %s, and then the function, which picks one for the machine and the sizes. */\n",
             program->name);
    add_variants(&text, &dispatcher);
    add_chooser(&text, &dispatcher, prefix);
    add_switch(&opening, &dispatcher, prefix);
    add_original(&text, program, lineup->entries.items, text_string(&opening));
    return text_string(&text);
}
