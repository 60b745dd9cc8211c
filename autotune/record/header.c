/* The header holds nothing but macros, so that a C file, an OpenCL kernel and its host program can all include it. */
#include "autotune/record/header.h"

#include "autotune/record/standing.h"

#include <ctype.h>
#include <string.h>

static const char *as_macro(Arena *arena, const char *words)
{
    char *name = arena_format(arena, "%s", words);
    for (char *c = name; *c; c++)
        *c = isalnum((unsigned char)*c) ? (char)toupper((unsigned char)*c) : '_';
    return name;
}

static void add_string(Text *text, const char *prefix, const char *name, const char *value)
{
    text_add(text, "#define %s_%s ", prefix, name);
    text_add_literal(text, value);
    text_add(text, "\n");
}

static void add_sizes(Text *text, const char *prefix, const char *name, const long *sizes, int count)
{
    text_add(text, "#define %s_%s {", prefix, name);
    for (int index = 0; index < count; index++)
        text_add(text, "%s%ld", index ? ", " : "", sizes[index]);
    text_add(text, "}\n");
}

static bool has_openmp(const Entry *entry)
{
    return !entry->flags.count || strcmp(entry->flags.items[0], "-fno-openmp") != 0;
}

static void add_entry(Text *text, const Entry *entry, const char *prefix)
{
    const Configuration *configuration = entry->problem;
    Text defines = {.arena = text->arena}, options = {.arena = text->arena};
    FOR_EACH (define, configuration->defines)
        text_add(&defines, "#define %s %s\n", define->name, define->value);
    if (!configuration->dimensions)
        text_add(&options, "-O2%s", has_openmp(entry) ? " -fopenmp" : "");
    FOR_EACH (option, configuration->options)
        text_add(&options, "%s%s", options.length ? " " : "", *option);
    text_add(text, "%s\n", text_string(&defines));
    add_string(text, prefix, "DEVICE", entry->device.name);
    add_string(text, prefix, "OPTIONS", text_string(&options));
    if (!configuration->dimensions) {
        add_string(text, prefix, "COMPILER", entry->cc ? entry->cc : entry->compiler);
        return;
    }
    add_string(text, prefix, "DEFINES", text_string(&defines));
    text_add(text, "#define %s_DIMENSIONS %d\n", prefix, configuration->dimensions);
    add_sizes(text, prefix, "GLOBAL_SIZE", configuration->global, configuration->dimensions);
    add_sizes(text, prefix, "LOCAL_SIZE", configuration->local, configuration->dimensions);
    FOR_EACH (bytes, configuration->local_bytes)
        text_add(text, "#define %s_%s_BYTES %s\n", prefix, as_macro(text->arena, bytes->name), bytes->value);
}

static Text header_of(Arena *arena, EntryList entries)
{
    const Entry *latest = entries.items;
    const char *prefix = as_macro(arena, latest->function);
    Text text = {.arena = arena};
    text_add(&text, "/* The best configuration of %s, as tuned by whet. It holds for the problem's sizes alone. */\n",
             latest->function);
    text_add(&text, "#ifndef WHET_TUNED_%s\n#define WHET_TUNED_%s\n\n", prefix, prefix);
    for (const Entry *entry = latest + 1; entry < latest + entries.count; entry++) {
        text_add(&text, "#%s defined(TARGET_%s)\n", entry == latest + 1 ? "if" : "elif",
                 as_macro(arena, entry->device.name));
        add_entry(&text, entry, prefix);
    }
    text_add(&text, "%s", entries.count > 1 ? "#else\n" : "");
    add_entry(&text, latest, prefix);
    text_add(&text, "%s\n#endif\n", entries.count > 1 ? "#endif\n" : "");
    return text;
}

/* A device has one part, and one that passed under a looser bound than the latest has none. */
static bool adds_device(Arena *arena, EntryList fitting, const Entry *entry)
{
    const Entry *latest = fitting.items;
    FOR_EACH (known, fitting)
        if (!strcmp(as_macro(arena, known->device.name), as_macro(arena, entry->device.name)))
            return false;
    return entry->problem && !strcmp(entry->hash, latest->hash) && !strcmp(entry->math, latest->math) &&
           entry->tolerance == latest->tolerance;
}

bool emit_header(Arena *arena, EntryList entries, EmitRequest request, Emitted *emitted, const char **error)
{
    Entry latest = entries.items[0];
    latest.source = request.source ? request.source : latest.source;
    if (request.opencl == OPENCL_NEVER && latest.problem->dimensions) {
        *error = arena_format(arena, "--device cpu: `%s` is an OpenCL kernel", latest.function);
        return false;
    }
    EntryList fitting = {0};
    PUSH(arena, fitting, latest);
    FOR_EACH (entry, entries)
        if (adds_device(arena, fitting, entry))
            PUSH(arena, fitting, *entry);
    *emitted = (Emitted){.source = latest.source, .text = header_of(arena, fitting)};
    Source source = find_source(arena, &latest);
    if (source.state != SOURCE_SAME)
        PUSH(arena, emitted->warnings,
             arena_format(arena, "%s\n    the header is for `%s` as it was tuned", source.message, latest.function));
    return true;
}
