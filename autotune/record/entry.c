/* An entry to and from JSON. Members are written in one order, and those that are not known are passed over, since a
 * later whet may add some within the same format. */
#include "autotune/record/entry.h"

#include "ast/text.h"
#include "autotune/record/members.h"
#include "autotune/record/path.h"
#include "autotune/record/seals.h"

#include <limits.h>
#include <math.h>
#include <string.h>

StringList links_rebased(Arena *arena, StringList links, const char *from, const char *to)
{
    StringList rebased = flags_rebased(arena, links, from, to);
    for (int index = 0; index < links.count; index++)
        if (links.items[index][0] != '-')
            rebased.items[index] = path_rebased(arena, links.items[index], from, to);
    return rebased;
}

static void write_conditions(Arena *arena, json_t *object, const Entry *entry, const char *folder)
{
    json_t *device = add_object(object, "device");
    set_text(device, "kind", entry->device.kind);
    set_text(device, "name", entry->device.name);
    set_text(device, "driver", entry->device.driver);
    set_text(device, "instructions", entry->device.instructions);
    set_member(device, "threads", json_integer(entry->device.threads));

    json_t *settings = add_object(object, "settings");
    set_text(settings, "math", entry->math);
    set_member(settings, "tolerance", json_real(entry->tolerance));
    set_text(settings, "data", entry->data);
    if (entry->deterministic)
        set_member(settings, "deterministic", json_true());
    goal_to_json(settings, entry->goal);

    json_t *depends = add_object(object, "depends");
    set_text(depends, "hash", entry->hash);
    set_text(depends, "compiler", entry->compiler);
    set_optional_text(depends, "cc", entry->cc);
    set_member(depends, "flags", json_from_texts(flags_rebased(arena, entry->flags, ".", folder)));
    set_member(depends, "link", json_from_texts(links_rebased(arena, entry->links, ".", folder)));
    set_text(depends, "whet", entry->whet);
}

static void write_signature(json_t *object, const Entry *entry)
{
    set_text(object, "returns", entry->returns);
    json_t *parameters = add_array(object, "parameters");
    FOR_EACH (parameter, entry->parameters) {
        json_t *item = add_object(parameters, NULL);
        set_text(item, "name", parameter->name);
        set_text(item, "type", parameter->type);
        if (parameter->value)
            set_text(item, "value", parameter->value);
        else
            set_member(item, "elements", json_integer(parameter->elements));
        if (parameter->extent)
            set_text(item, "extent", parameter->extent);
    }
}

static void write_place(Arena *arena, json_t *object, Place place, const char *folder)
{
    set_optional_text(object, "file", place.file ? path_rebased(arena, place.file, ".", folder) : NULL);
    set_member(object, "line", json_integer(place.line));
    set_member(object, "column", json_integer(place.column));
    set_optional_text(object, "text", place.text);
}

static void write_note(Arena *arena, json_t *object, EntryNote note, const char *folder)
{
    write_place(arena, object, note.place, folder);
    set_text(object, "message", note.message);
    set_optional_text(object, "hint", note.hint);
}

static void write_accounts(Arena *arena, json_t *object, const Entry *entry, const char *folder)
{
    json_t *notes = add_array(object, "notes");
    FOR_EACH (note, entry->notes)
        write_note(arena, add_object(notes, NULL), *note, folder);
    if (entry->lacks_loops)
        return;
    json_t *remarks = add_array(object, "remarks"), *loops = add_array(object, "loops");
    FOR_EACH (remark, entry->remarks)
        write_note(arena, add_object(remarks, NULL), *remark, folder);
    FOR_EACH (loop, entry->loops) {
        json_t *item = add_object(loops, NULL);
        write_place(arena, item, loop->place, folder);
        set_optional_text(item, "label", loop->label);
        set_text(item, "fate", loop->fate);
        set_member(item, "done", json_from_texts(loop->done));
        if (loop->obstacle.message)
            write_note(arena, add_object(item, "obstacle"), loop->obstacle, folder);
    }
}

static void write_limit(json_t *object, const Limit *limit)
{
    set_member(object, "operations", json_from_measurement(limit->operations));
    set_member(object, "bytes", json_from_measurement(limit->bytes));
    set_member(object, "operations_per_second", json_from_measurement(limit->operations_per_second));
    set_member(object, "bytes_per_second", json_from_measurement(limit->bytes_per_second));
    set_member(object, "caveats", json_from_texts(limit->caveats));
}

static void write_optional_amount(json_t *object, const char *key, double amount)
{
    if (amount > 0)
        set_member(object, key, json_from_measurement(amount));
}

static void write_certainty(json_t *object, const Entry *entry)
{
    if (entry->speedup_interval.pairs)
        set_member(object, "speedup_interval", speedup_to_json(entry->speedup_interval));
    if (entry->energy_interval.pairs)
        set_member(object, "energy_interval", speedup_to_json(entry->energy_interval));
    write_optional_amount(object, "busy", entry->busy);
}

static void write_result(Arena *arena, json_t *object, const Entry *entry, const char *folder)
{
    set_text(object, "winner", entry->original_won ? "original" : "variant");
    set_member(object, "seconds", json_from_measurement(entry->seconds));
    set_member(object, "error", json_from_measurement(entry->error));
    write_optional_amount(object, "joules", entry->joules);
    json_t *original = add_object(object, "original");
    set_member(original, "seconds", json_from_measurement(entry->original.seconds));
    set_member(original, "lower_bound", json_boolean(entry->original.lower_bound));
    set_member(original, "error", json_from_measurement(entry->original.error));
    write_optional_amount(original, "joules", entry->original.joules);
    write_certainty(object, entry);
    if (limit_is_known(&entry->limit))
        write_limit(add_object(object, "limit"), &entry->limit);

    set_member(object, "choices", json_from_answers(entry->choices));
    json_t *passes = add_array(object, "passes");
    FOR_EACH (pass, entry->passes) {
        json_t *item = add_object(passes, NULL);
        set_text(item, "pass", pass->pass);
        set_text(item, "description", pass->description);
        set_optional_text(item, "specializer", pass->specializer);
        set_optional_text(item, "claim", pass->claim);
        set_optional_text(item, "command", pass->command);
    }
    if (entry->specializers.count)
        set_member(object, "specializers", origins_to_json(entry->specializers));
    write_accounts(arena, object, entry, folder);
    set_member(object, "interface", json_integer(entry->interface));
    set_member(object, "text", lines_to_json(arena, entry->text));
}

json_t *entry_to_json(Arena *arena, const Entry *entry, const char *folder)
{
    json_t *object = json_object();
    set_text(object, "function", entry->function);
    set_text(object, "source", path_rebased(arena, entry->source, ".", folder));
    set_member(object, "line", json_integer(entry->line));
    set_member(object, "sequence", json_integer(entry->sequence));
    json_t *sizes = add_object(object, "sizes");
    FOR_EACH (size, entry->sizes)
        set_member(sizes, size->name, json_integer(size->value));
    write_conditions(arena, object, entry, folder);
    write_signature(object, entry);
    if (entry->invocation)
        set_member(object, "invocation", invocation_to_json(arena, entry->invocation, folder));
    if (entry->problem)
        set_member(object, "problem", configuration_to_json(arena, entry->problem, folder));
    write_result(arena, object, entry, folder);
    if (entry->loading)
        set_member(object, "loading", loading_to_json(arena, entry->loading));
    seal_entry(arena, object);
    return object;
}

static void read_conditions(Cursor object, Entry *entry, const char *folder)
{
    Cursor device = cursor_member(object, "device");
    entry->device.kind = read_text(cursor_member(device, "kind"));
    entry->device.name = read_text(cursor_member(device, "name"));
    entry->device.driver = read_text(cursor_member(device, "driver"));
    entry->device.instructions = read_text(cursor_member(device, "instructions"));
    entry->device.threads = read_integer(cursor_member(device, "threads"));

    Cursor settings = cursor_member(object, "settings");
    entry->math = read_text(cursor_member(settings, "math"));
    entry->tolerance = read_number(cursor_member(settings, "tolerance"));
    entry->data = read_text(cursor_member(settings, "data"));
    Cursor deterministic = cursor_member(settings, "deterministic");
    entry->deterministic = deterministic.value && read_boolean(deterministic);
    entry->goal = goal_from_json(settings);

    Cursor depends = cursor_member(object, "depends");
    entry->hash = read_text(cursor_member(depends, "hash"));
    entry->compiler = read_text(cursor_member(depends, "compiler"));
    entry->cc = read_optional_text(cursor_member(depends, "cc"));
    entry->flags = flags_rebased(object.arena, read_texts(cursor_member(depends, "flags")), folder, ".");
    entry->links = links_rebased(object.arena, read_texts(cursor_member(depends, "link")), folder, ".");
    entry->whet = read_text(cursor_member(depends, "whet"));
}

static void read_signature(Cursor object, Entry *entry)
{
    entry->returns = read_text(cursor_member(object, "returns"));
    Cursor parameters = cursor_member(object, "parameters");
    for (size_t index = 0; index < cursor_length(parameters); index++) {
        Cursor item = cursor_element(parameters, index);
        EntryParameter parameter = {.name = read_text(cursor_member(item, "name"))};
        parameter.type = read_text(cursor_member(item, "type"));
        parameter.value = read_optional_text(cursor_member(item, "value"));
        parameter.extent = read_optional_text(cursor_member(item, "extent"));
        Cursor elements = cursor_member(item, "elements");
        parameter.elements = elements.value ? read_integer(elements) : 0;
        PUSH(object.arena, entry->parameters, parameter);
    }
}

static int read_position(Cursor cursor)
{
    long value = read_integer(cursor);
    bool fits = value >= 0 && value < INT_MAX / 2;
    cursor_expect(cursor, fits, "a line or a column");
    return fits ? (int)value : 0;
}

static Place read_place(Cursor object, const char *folder)
{
    const char *file = read_optional_text(cursor_member(object, "file"));
    Place place = {.file = file ? path_rebased(object.arena, file, folder, ".") : NULL};
    place.line = read_position(cursor_member(object, "line"));
    place.column = read_position(cursor_member(object, "column"));
    place.text = read_optional_text(cursor_member(object, "text"));
    return place;
}

static EntryNote read_note(Cursor object, const char *folder)
{
    EntryNote note = {.place = read_place(object, folder)};
    note.message = read_text(cursor_member(object, "message"));
    note.hint = read_optional_text(cursor_member(object, "hint"));
    return note;
}

static void read_accounts(Cursor object, Entry *entry, const char *folder)
{
    Cursor line = cursor_member(object, "line"), notes = cursor_member(object, "notes"),
           loops = cursor_member(object, "loops");
    entry->line = line.value ? read_position(line) : 0;
    for (size_t index = 0; index < cursor_length(notes); index++)
        PUSH(object.arena, entry->notes, read_note(cursor_element(notes, index), folder));
    Cursor remarks = cursor_member(object, "remarks");
    for (size_t index = 0; remarks.value && index < cursor_length(remarks); index++)
        PUSH(object.arena, entry->remarks, read_note(cursor_element(remarks, index), folder));
    entry->lacks_loops = !loops.value;
    for (size_t index = 0; loops.value && index < cursor_length(loops); index++) {
        Cursor item = cursor_element(loops, index), obstacle = cursor_member(item, "obstacle");
        EntryLoop loop = {.place = read_place(item, folder)};
        loop.label = read_optional_text(cursor_member(item, "label"));
        loop.fate = read_text(cursor_member(item, "fate"));
        loop.done = read_texts(cursor_member(item, "done"));
        if (obstacle.value)
            loop.obstacle = read_note(obstacle, folder);
        PUSH(object.arena, entry->loops, loop);
    }
}

static void read_limit(Cursor object, Limit *limit)
{
    limit->operations = read_amount(cursor_member(object, "operations"));
    limit->bytes = read_amount(cursor_member(object, "bytes"));
    limit->operations_per_second = read_amount(cursor_member(object, "operations_per_second"));
    limit->bytes_per_second = read_amount(cursor_member(object, "bytes_per_second"));
    limit->caveats = read_texts(cursor_member(object, "caveats"));
}

static double read_optional_amount(Cursor cursor)
{
    return cursor.value ? read_amount(cursor) : 0;
}

static void read_result(Cursor object, Entry *entry)
{
    Cursor winner = cursor_member(object, "winner");
    entry->original_won = !strcmp(read_text(winner), "original");
    cursor_expect(winner, entry->original_won || !strcmp(read_text(winner), "variant"), "\"variant\" or \"original\"");
    entry->seconds = read_number(cursor_member(object, "seconds"));
    entry->error = read_number(cursor_member(object, "error"));
    Cursor original = cursor_member(object, "original");
    entry->original.seconds = read_number(cursor_member(original, "seconds"));
    entry->original.lower_bound = read_boolean(cursor_member(original, "lower_bound"));
    entry->original.error = read_number(cursor_member(original, "error"));
    entry->joules = read_optional_amount(cursor_member(object, "joules"));
    entry->original.joules = read_optional_amount(cursor_member(original, "joules"));
    entry->speedup_interval = speedup_from_json(cursor_member(object, "speedup_interval"));
    entry->energy_interval = speedup_from_json(cursor_member(object, "energy_interval"));
    entry->busy = read_optional_amount(cursor_member(object, "busy"));
    Cursor limit = cursor_member(object, "limit");
    if (limit.value)
        read_limit(limit, &entry->limit);

    Cursor choices = cursor_member(object, "choices"), passes = cursor_member(object, "passes");
    StringList names = cursor_keys(choices);
    FOR_EACH (name, names)
        PUSH(object.arena, entry->choices, (Answer){*name, (int)read_integer(cursor_member(choices, *name))});
    for (size_t index = 0; index < cursor_length(passes); index++) {
        Cursor item = cursor_element(passes, index);
        EntryPass pass = {.pass = read_text(cursor_member(item, "pass"))};
        pass.description = read_text(cursor_member(item, "description"));
        pass.specializer = read_optional_text(cursor_member(item, "specializer"));
        pass.claim = read_optional_text(cursor_member(item, "claim"));
        pass.command = read_optional_text(cursor_member(item, "command"));
        PUSH(object.arena, entry->passes, pass);
    }
    entry->specializers = origins_from_json(cursor_member(object, "specializers"));
    entry->interface = read_integer(cursor_member(object, "interface"));
    entry->text = read_lines(cursor_member(object, "text"));
}

bool entry_from_json(Arena *arena, json_t *object, const char *folder, Entry *entry, const char **error)
{
    *error = NULL;
    Cursor cursor = {arena, error, object, ""};
    *entry = (Entry){.function = read_text(cursor_member(cursor, "function"))};
    entry->source = path_rebased(arena, read_text(cursor_member(cursor, "source")), folder, ".");
    entry->sequence = read_integer(cursor_member(cursor, "sequence"));
    Cursor sizes = cursor_member(cursor, "sizes");
    StringList names = cursor_keys(sizes);
    FOR_EACH (name, names)
        PUSH(arena, entry->sizes, (Size){*name, read_integer(cursor_member(sizes, *name))});
    read_conditions(cursor, entry, folder);
    read_signature(cursor, entry);
    entry->invocation = invocation_from_json(cursor_member(cursor, "invocation"), folder);
    entry->problem = configuration_from_json(cursor_member(cursor, "problem"), folder);
    read_result(cursor, entry);
    read_accounts(cursor, entry, folder);
    Cursor loading = cursor_member(cursor, "loading");
    entry->loading = loading.value ? loading_from_json(loading) : NULL;
    check_seals(cursor);
    return !*error;
}

bool entry_same_function(Arena *arena, const Entry *a, const Entry *b)
{
    return !strcmp(a->function, b->function) &&
           !strcmp(path_resolved(arena, a->source), path_resolved(arena, b->source));
}

bool entry_same_sizes(const Entry *a, const Entry *b)
{
    int shared = 0;
    FOR_EACH (size, a->sizes)
        FOR_EACH (other, b->sizes)
            shared += !strcmp(size->name, other->name) && size->value == other->value;
    return shared == a->sizes.count && shared == b->sizes.count;
}

bool entry_same_flags(const Entry *a, const Entry *b)
{
    for (int index = 0; index < a->flags.count && index < b->flags.count; index++)
        if (strcmp(a->flags.items[index], b->flags.items[index]) != 0)
            return false;
    return a->flags.count == b->flags.count;
}

static double known_seconds(const Entry *entry)
{
    return entry->original_won && entry->original.lower_bound ? INFINITY : entry->seconds;
}

bool entry_is_faster(const Entry *a, const Entry *b)
{
    if (a->original_won && b->original_won)
        return false;
    return a->joules > 0 && b->joules > 0 ? a->joules < b->joules : known_seconds(a) < known_seconds(b);
}

bool entry_same_terms(const Entry *a, const Entry *b)
{
    return !strcmp(a->hash, b->hash) && (a->problem || entry_same_flags(a, b)) && entry_same_sizes(a, b) &&
           !strcmp(a->math, b->math) && a->tolerance == b->tolerance && !strcmp(a->data, b->data) &&
           a->deterministic == b->deterministic && goal_equal(a->goal, b->goal);
}
