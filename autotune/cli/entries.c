/* Turns a run's results into the entries of a config. */
#include "autotune/cli/command.h"
#include "autotune/cli/results.h"
#include "autotune/record/path.h"
#include "autotune/record/spelling.h"
#include "autotune/tune/devices.h"

#include <string.h>

static void add_signature(Arena *arena, Entry *entry, const Arguments *arguments)
{
    const Program *program = arguments->program;
    entry->returns = program->return_type ? program->return_type : "void";
    for (int index = 0; index < program->parameters.count; index++) {
        const Parameter *parameter = &program->parameters.items[index];
        const Argument *value = &arguments->values[index];
        EntryParameter recorded = {.name = parameter->name, .type = parameter->type};
        if (parameter->kind == PARAMETER_SCALAR) {
            recorded.value = value->text;
            if (value->is_size)
                PUSH(arena, entry->sizes, (Size){parameter->name, arguments->integers[index]});
        } else {
            recorded.elements = (long)value->elements;
            recorded.extent = value->extent;
        }
        PUSH(arena, entry->parameters, recorded);
    }
}

/* A note's place is one in the source. A header is named in the message, and without its folder, which may be absolute.
 */
static EntryNote note_of(Arena *arena, const Program *program, Remark remark)
{
    Location place = remark.location;
    if (!place.file || !strcmp(place.file, program->path))
        return (EntryNote){place.line, place.column, remark.message};
    return (EntryNote){.message = arena_format(arena, "%s:%d:%d: %s", path_name(place.file), place.line, place.column,
                                               remark.message)};
}

static Entry entry_of(Arena *arena, const TuneRequest *request, const TuneResult *run, const DeviceResult *result)
{
    const Program *program = request->arguments->program;
    const Device *device = result->device;
    Entry entry = {
        .function = program->name,
        .source = program->path,
        .device = {.kind = device_kind_name(device),
                   .name = device->name,
                   .driver = device->driver,
                   .instructions = device->kind == DEVICE_CPU ? device->instructions : "",
                   .threads = device->cores},
        .math = request->exact ? "exact" : "relaxed",
        .data = request->device_data ? "device" : "host",
        .tolerance = request->tolerance,
        .hash = written_hash(arena, program),
        .compiler = request->toolchain->identity,
        .whet = WHET_VERSION,
        .flags = request->toolchain->user_flags,
        .links = request->toolchain->links,
        .original_won = result->original_won,
        .seconds = result->trial.seconds,
        .error = result->trial.error,
        .original = {result->original_seconds, result->trial.original_error, result->lower_bound},
        .interface = VARIANT_INTERFACE,
        .text = result->original_won ? run->original_text : result->variant.text,
    };
    add_signature(arena, &entry, request->arguments);
    FOR_EACH (note, result->variant.notes)
        PUSH(arena, entry.notes, note_of(arena, program, *note));
    if (!result->original_won) {
        entry.choices = answers_of(arena, result->variant.choices);
        FOR_EACH (step, result->variant.steps)
            PUSH(arena, entry.passes, (EntryPass){step->pass, step->description});
    }
    return entry;
}

EntryList entries_of(Arena *arena, const TuneRequest *request, const TuneResult *result)
{
    EntryList entries = {0};
    FOR_EACH (device, result->devices)
        PUSH(arena, entries, entry_of(arena, request, result, device));
    return entries;
}
