/* Turns a run's results into the entries of a config. */
#include "autotune/cli/command.h"
#include "autotune/cli/explanation.h"
#include "autotune/cli/results.h"
#include "autotune/record/path.h"
#include "autotune/record/quote.h"
#include "autotune/record/spelling.h"
#include "autotune/tune/devices.h"
#include "autotune/tune/hints.h"

#include <string.h>

static void add_signature(Arena *arena, Entry *entry, const Arguments *arguments)
{
    const Program *program = arguments->program;
    entry->returns = program->return_type ? program->return_type : "void";
    for (int index = 0; index < program->parameters.count; index++) {
        const Parameter *parameter = &program->parameters.items[index];
        const Argument *value = &arguments->values[index];
        if (value->is_size)
            PUSH(arena, entry->sizes, (Size){parameter->name, arguments->integers[index]});
        EntryParameter recorded = {.name = parameter->name,
                                   .type = parameter->type,
                                   .value = value->null ? "NULL" : value->text,
                                   .elements = (long)value->elements,
                                   .extent = value->extent};
        if (parameter->origin == ORIGIN_DECLARED)
            PUSH(arena, entry->parameters, recorded);
    }
}

static Place place_of(Quoter *quoter, const Program *program, Location location)
{
    if (!location.file || !location.line)
        return (Place){0};
    return (Place){strcmp(location.file, program->path) != 0 ? location.file : NULL, location.line, location.column,
                   quote_line(quoter, location.file, location.line)};
}

/* A note's place is one in the source. A header is named in the message, without its folder, which may be absolute. */
static EntryNote note_of(Arena *arena, const Program *program, Remark remark)
{
    Location place = remark.location;
    if (!place.file || !strcmp(place.file, program->path))
        return (EntryNote){{.line = place.line, .column = place.column}, .message = remark.message};
    return (EntryNote){.message = arena_format(arena, "%s:%d:%d: %s", path_name(place.file), place.line, place.column,
                                               remark.message)};
}

static void add_accounts(Arena *arena, Entry *entry, const Program *program, const DeviceResult *result)
{
    RemarkList notes = what_is_left_alone(arena, result);
    FOR_EACH (note, notes)
        PUSH(arena, entry->notes, note_of(arena, program, *note));

    /* The file may have been edited while it was tuned. */
    Quoter quoter = {.arena = arena};
    quoter_add(&quoter, program->path, program->source);
    FOR_EACH (note, result->variant.notes)
        PUSH(arena, entry->remarks,
             (EntryNote){place_of(&quoter, program, note->location), note->message, hint_for(note->message)});
    FOR_EACH (loop, result->loops) {
        EntryNote obstacle = {place_of(&quoter, program, loop->obstacle.location), loop->obstacle.message, loop->hint};
        PUSH(arena, entry->loops,
             (EntryLoop){place_of(&quoter, program, loop->location), loop->label, fate_name(loop->fate), loop->done,
                         obstacle});
    }
}

static Entry entry_of(Arena *arena, const TuneRequest *request, const TuneResult *run, const DeviceResult *result)
{
    const Program *program = request->arguments->program;
    const Device *device = result->device;
    Entry entry = {
        .function = program->name,
        .source = program->path,
        .line = program->location.line,
        .device = {.kind = device_kind_name(device),
                   .name = device->name,
                   .driver = device->driver,
                   .instructions = device->instructions,
                   .threads = device->cores},
        .math = request->exact ? "exact" : "relaxed",
        .data = request->device_data ? "device" : "host",
        .tolerance = request->tolerance,
        .deterministic = request->deterministic,
        .goal = request->goal,
        .hash = written_hash(arena, program),
        .compiler = request->toolchain->identity,
        .cc = request->toolchain->command,
        .whet = WHET_VERSION,
        .flags = request->toolchain->user_flags,
        .links = request->toolchain->links,
        .original_won = result->original_won,
        .seconds = result->trial.seconds,
        .error = result->trial.error,
        .original = {result->original_seconds, result->trial.original_error, result->lower_bound,
                     result->original_joules},
        .joules = result->trial.joules,
        .speedup_interval = result->interval,
        .energy_interval = result->energy_interval,
        .busy = result->busy,
        .limit = result->limit,
        .interface = VARIANT_INTERFACE,
        .text = result->original_won ? run->original_text : result->variant.text,
    };
    add_signature(arena, &entry, request->arguments);
    add_accounts(arena, &entry, program, result);
    if (!result->original_won) {
        entry.choices = answers_of(arena, result->variant.choices);
        FOR_EACH (step, result->variant.steps)
            PUSH(arena, entry.passes,
                 (EntryPass){step->pass, step->description, step->specializer, step->claim, step->command});
        entry.specializers = result->specializers;
    }
    if (result->inherited) {
        entry.notes = result->inherited->notes;
        entry.remarks = result->inherited->remarks;
        entry.loops = result->inherited->loops;
    }
    return entry;
}

EntryList entries_of(Arena *arena, const TuneRequest *request, const TuneResult *result, const Loading *loading)
{
    EntryList entries = {0};
    FOR_EACH (device, result->devices) {
        PUSH(arena, entries, entry_of(arena, request, result, device));
        entries.items[entries.count - 1].loading = loading;
    }
    return entries;
}
