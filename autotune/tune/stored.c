/* The config and not the journal says what was found before, since a nightly job may start from a clean checkout. */
#include "autotune/tune/stored.h"

#include "autotune/measure/build_note.h"
#include "autotune/record/path.h"
#include "autotune/record/spelling.h"
#include "autotune/record/texts.h"
#include "autotune/record/version.h"
#include "autotune/search/space.h"

#include <math.h>
#include <string.h>

/* The least distance of unequal sizes, and that of a size which only one side has. */
static const double NEAR = 1e-6, FAR = 100;

bool stored_is_of_function(Arena *arena, const Entry *entry, const TuneRequest *request)
{
    const Program *program = request->arguments->program;
    return entry_same_function(arena, entry, &(Entry){.function = program->name, .source = program->path});
}

static double size_distance(long a, long b)
{
    return a == b ? 0 : NEAR + fabs(log1p(fabs((double)a)) - log1p(fabs((double)b)));
}

double stored_distance(const Entry *entry, const Arguments *arguments)
{
    double distance = 0;
    int unmatched = entry->sizes.count;
    for (int index = 0; index < arguments->program->parameters.count; index++) {
        if (!arguments->values[index].is_size)
            continue;
        unmatched++;
        FOR_EACH (size, entry->sizes)
            if (!strcmp(size->name, arguments->program->parameters.items[index].name)) {
                distance += size_distance(size->value, arguments->integers[index]);
                unmatched -= 2;
            }
    }
    return distance + FAR * unmatched;
}

bool stored_is_for_model(const Entry *entry, const Device *device)
{
    return !strcmp(entry->device.kind, device_kind_name(device)) && !strcmp(entry->device.name, device->name);
}

static bool same_text(const char *a, const char *b)
{
    return !strcmp(a ? a : "", b ? b : "");
}

static bool same_device(const Entry *entry, const Device *device)
{
    return stored_is_for_model(entry, device) && same_text(entry->device.driver, device->driver) &&
           same_text(entry->device.instructions, device->instructions);
}

static bool same_flags(Arena *arena, const Entry *entry, const Toolchain *toolchain)
{
    return same_texts(flags_rebased(arena, entry->flags, ".", "."),
                      flags_rebased(arena, toolchain->user_flags, ".", ".")) &&
           same_texts(links_rebased(arena, entry->links, ".", "."), links_rebased(arena, toolchain->links, ".", "."));
}

static bool same_settings(const Entry *entry, const TuneRequest *request)
{
    return same_text(entry->math, request->exact ? "exact" : "relaxed") && entry->tolerance == request->tolerance &&
           same_text(entry->data, request->device_data ? "device" : "host") &&
           entry->deterministic == request->deterministic && goal_equal(entry->goal, request->goal);
}

static bool same_arguments(const Entry *entry, const Arguments *arguments)
{
    bool same = true;
    FOR_EACH (recorded, entry->parameters)
        for (int index = 0; index < arguments->program->parameters.count; index++) {
            const Parameter *parameter = &arguments->program->parameters.items[index];
            const Argument *value = &arguments->values[index];
            if (parameter->origin == ORIGIN_DECLARED && same_text(parameter->name, recorded->name))
                same &= same_text(recorded->value, value->null ? "NULL" : value->text) &&
                        same_text(recorded->extent, value->extent) &&
                        (recorded->value || recorded->elements == (long)value->elements);
        }
    return same;
}

const char *stored_change(Arena *arena, const Entry *entry, const TuneRequest *request, const Device *device)
{
    const Toolchain *toolchain = request->toolchain;
    if (!is_written_as(arena, request->arguments->program, entry->hash))
        return "the function has";
    if (!same_device(entry, device))
        return "the device has";
    if (entry->device.threads != device->cores)
        return "the number of threads has";
    /* A problem's flags are among its choices, and so is a compiler that it names. */
    if (!build_note_names_compiler(entry->text) &&
        (!same_text(entry->compiler, toolchain->identity) || (entry->cc && !same_text(entry->cc, toolchain->command))))
        return "the compiler has";
    if (!entry->problem && !same_flags(arena, entry, toolchain))
        return "the compiler's flags have";
    if (!same_settings(entry, request))
        return "the settings have";
    if (!same_arguments(entry, request->arguments))
        return "the arguments have";
    return same_text(entry->whet, WHET_VERSION) && entry->interface == VARIANT_INTERFACE ? NULL : "whet's version has";
}

bool stored_text_holds(Arena *arena, const Entry *entry, const TuneRequest *request, const Device *device)
{
    return is_written_as(arena, request->arguments->program, entry->hash) && stored_is_for_model(entry, device) &&
           same_text(entry->device.instructions, device->instructions) &&
           same_flags(arena, entry, request->toolchain) && same_settings(entry, request) &&
           entry->interface == VARIANT_INTERFACE;
}

/* An edit elsewhere in the file moves the lines that a step names. */
static bool same_but_for_lines(const char *a, const char *b)
{
    static const char MARK[] = "line ", DIGITS[] = "0123456789";
    while (*a && *a == *b) {
        bool at_line = !strncmp(a, MARK, strlen(MARK)) && !strncmp(b, MARK, strlen(MARK));
        a += at_line ? strlen(MARK) + strspn(a + strlen(MARK), DIGITS) : 1;
        b += at_line ? strlen(MARK) + strspn(b + strlen(MARK), DIGITS) : 1;
    }
    return *a == *b;
}

bool stored_is_variant(const Entry *entry, const Variant *variant)
{
    bool same =
        variant->text && variant->choices.count == entry->choices.count && variant->steps.count == entry->passes.count;
    FOR_EACH (choice, variant->choices) {
        const Answer *answer = answers_find(entry->choices, choice->name);
        same = same && answer && answer->value == choice->answer;
    }
    for (int index = 0; same && index < variant->steps.count; index++) {
        const Step *step = &variant->steps.items[index];
        const EntryPass *stored = &entry->passes.items[index];
        same = same_but_for_lines(step->description, stored->description) &&
               same_text(step->specializer, stored->specializer) && same_text(step->claim, stored->claim) &&
               (!stored->command || same_text(step->command, stored->command));
    }
    return same;
}
