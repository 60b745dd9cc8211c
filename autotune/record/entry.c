/* An entry to and from JSON. Members are written in one order, and those that are not known are passed over, since a
 * later whet may add some within the same format. */
#include "autotune/record/entry.h"

#include "ast/text.h"
#include "autotune/record/path.h"

#include <limits.h>
#include <math.h>
#include <string.h>

/* --link takes files as well as flags. */
static StringList links_rebased(Arena *arena, StringList links, const char *from, const char *to)
{
    StringList rebased = flags_rebased(arena, links, from, to);
    for (int index = 0; index < links.count; index++)
        if (links.items[index][0] != '-')
            rebased.items[index] = path_rebased(arena, links.items[index], from, to);
    return rebased;
}

static json_t *lines_to_json(Arena *arena, const char *text)
{
    json_t *lines = json_array();
    for (;; text++) {
        size_t length = strcspn(text, "\n");
        json_array_append_new(lines, json_from_text(arena_string(arena, text, length)));
        text += length;
        if (!*text)
            return lines;
    }
}

static void set(json_t *object, const char *key, json_t *value)
{
    json_object_set_new(object, key, value);
}

static void set_text(json_t *object, const char *key, const char *text)
{
    set(object, key, json_from_text(text));
}

static void set_optional_text(json_t *object, const char *key, const char *text)
{
    if (text)
        set_text(object, key, text);
}

static json_t *add_object(json_t *parent, const char *key)
{
    json_t *object = json_object();
    if (key)
        set(parent, key, object);
    else
        json_array_append_new(parent, object);
    return object;
}

static json_t *add_array(json_t *parent, const char *key)
{
    json_t *array = json_array();
    set(parent, key, array);
    return array;
}

static void write_conditions(Arena *arena, json_t *object, const Entry *entry, const char *folder)
{
    json_t *device = add_object(object, "device");
    set_text(device, "kind", entry->device.kind);
    set_text(device, "name", entry->device.name);
    set_text(device, "driver", entry->device.driver);
    set_text(device, "instructions", entry->device.instructions);
    set(device, "threads", json_integer(entry->device.threads));

    json_t *settings = add_object(object, "settings");
    set_text(settings, "math", entry->math);
    set(settings, "tolerance", json_real(entry->tolerance));
    set_text(settings, "data", entry->data);
    if (entry->deterministic)
        set(settings, "deterministic", json_true());

    json_t *depends = add_object(object, "depends");
    set_text(depends, "hash", entry->hash);
    set_text(depends, "compiler", entry->compiler);
    set_optional_text(depends, "cc", entry->cc);
    set(depends, "flags", json_from_texts(flags_rebased(arena, entry->flags, ".", folder)));
    set(depends, "link", json_from_texts(links_rebased(arena, entry->links, ".", folder)));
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
            set(item, "elements", json_integer(parameter->elements));
        if (parameter->extent)
            set_text(item, "extent", parameter->extent);
    }
}

static void write_place(Arena *arena, json_t *object, Place place, const char *folder)
{
    set_optional_text(object, "file", place.file ? path_rebased(arena, place.file, ".", folder) : NULL);
    set(object, "line", json_integer(place.line));
    set(object, "column", json_integer(place.column));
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
        set(item, "done", json_from_texts(loop->done));
        if (loop->obstacle.message)
            write_note(arena, add_object(item, "obstacle"), loop->obstacle, folder);
    }
}

static void write_limit(json_t *object, const Limit *limit)
{
    set(object, "operations", json_from_measurement(limit->operations));
    set(object, "bytes", json_from_measurement(limit->bytes));
    set(object, "operations_per_second", json_from_measurement(limit->operations_per_second));
    set(object, "bytes_per_second", json_from_measurement(limit->bytes_per_second));
    set(object, "caveats", json_from_texts(limit->caveats));
}

static void write_result(Arena *arena, json_t *object, const Entry *entry, const char *folder)
{
    set_text(object, "winner", entry->original_won ? "original" : "variant");
    set(object, "seconds", json_from_measurement(entry->seconds));
    set(object, "error", json_from_measurement(entry->error));
    json_t *original = add_object(object, "original");
    set(original, "seconds", json_from_measurement(entry->original.seconds));
    set(original, "lower_bound", json_boolean(entry->original.lower_bound));
    set(original, "error", json_from_measurement(entry->original.error));
    if (limit_is_known(&entry->limit))
        write_limit(add_object(object, "limit"), &entry->limit);

    set(object, "choices", json_from_answers(entry->choices));
    json_t *passes = add_array(object, "passes");
    FOR_EACH (pass, entry->passes) {
        json_t *item = add_object(passes, NULL);
        set_text(item, "pass", pass->pass);
        set_text(item, "description", pass->description);
    }
    write_accounts(arena, object, entry, folder);
    set(object, "interface", json_integer(entry->interface));
    set(object, "text", lines_to_json(arena, entry->text));
}

json_t *entry_to_json(Arena *arena, const Entry *entry, const char *folder)
{
    json_t *object = json_object();
    set_text(object, "function", entry->function);
    set_text(object, "source", path_rebased(arena, entry->source, ".", folder));
    set(object, "line", json_integer(entry->line));
    set(object, "sequence", json_integer(entry->sequence));
    json_t *sizes = add_object(object, "sizes");
    FOR_EACH (size, entry->sizes)
        set(sizes, size->name, json_integer(size->value));
    write_conditions(arena, object, entry, folder);
    write_signature(object, entry);
    write_result(arena, object, entry, folder);
    return object;
}

/* A value and the way to it. The first error sticks and later reads give empty values, so there is no plumbing. */
typedef struct {
    Arena *arena;
    const char **error;
    json_t *value;
    const char *place;
} Cursor;

static Cursor expect(Cursor cursor, bool holds, const char *what)
{
    if (!holds && !*cursor.error)
        *cursor.error = arena_format(cursor.arena, "%s %s %s", cursor.place,
                                     cursor.value ? "should be" : "is missing; it should be", what);
    return cursor;
}

static Cursor member(Cursor cursor, const char *key)
{
    expect(cursor, json_is_object(cursor.value), "an object");
    cursor.value = json_object_get(cursor.value, key);
    cursor.place = arena_format(cursor.arena, "%s.%s", cursor.place, key);
    return cursor;
}

static size_t length_of(Cursor cursor)
{
    return json_array_size(expect(cursor, json_is_array(cursor.value), "a list").value);
}

static Cursor element(Cursor cursor, size_t index)
{
    cursor.value = json_array_get(cursor.value, index);
    cursor.place = arena_format(cursor.arena, "%s[%zu]", cursor.place, index);
    return cursor;
}

static StringList keys_of(Cursor cursor)
{
    StringList keys = {0};
    json_t *object = expect(cursor, json_is_object(cursor.value), "an object").value;
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        PUSH(cursor.arena, keys, arena_format(cursor.arena, "%s", json_object_iter_key(at)));
    return keys;
}

static const char *read_text(Cursor cursor)
{
    const char *text = text_from_json(cursor.arena, cursor.value);
    expect(cursor, text != NULL, "a string");
    return text ? text : "";
}

static const char *read_optional_text(Cursor cursor)
{
    return cursor.value ? read_text(cursor) : NULL;
}

static StringList read_texts(Cursor cursor)
{
    StringList texts = {0};
    for (size_t index = 0; index < length_of(cursor); index++)
        PUSH(cursor.arena, texts, read_text(element(cursor, index)));
    return texts;
}

static long read_integer(Cursor cursor)
{
    return json_integer_value(expect(cursor, json_is_integer(cursor.value), "a whole number").value);
}

static double read_number(Cursor cursor)
{
    return json_number_value(expect(cursor, json_is_number(cursor.value), "a number").value);
}

static bool read_boolean(Cursor cursor)
{
    expect(cursor, json_is_boolean(cursor.value), "true or false");
    return json_is_true(cursor.value);
}

static const char *read_lines(Cursor cursor)
{
    StringList lines = read_texts(cursor);
    expect(cursor, lines.count > 0, "a list of one or more lines");
    Text text = {.arena = cursor.arena};
    for (int index = 0; index < lines.count; index++) {
        text_add_raw(&text, "\n", index > 0);
        text_add_raw(&text, lines.items[index], strlen(lines.items[index]));
    }
    return text_string(&text);
}

static void read_conditions(Cursor object, Entry *entry, const char *folder)
{
    Cursor device = member(object, "device");
    entry->device.kind = read_text(member(device, "kind"));
    entry->device.name = read_text(member(device, "name"));
    entry->device.driver = read_text(member(device, "driver"));
    entry->device.instructions = read_text(member(device, "instructions"));
    entry->device.threads = read_integer(member(device, "threads"));

    Cursor settings = member(object, "settings");
    entry->math = read_text(member(settings, "math"));
    entry->tolerance = read_number(member(settings, "tolerance"));
    entry->data = read_text(member(settings, "data"));
    Cursor deterministic = member(settings, "deterministic");
    entry->deterministic = deterministic.value && read_boolean(deterministic);

    Cursor depends = member(object, "depends");
    entry->hash = read_text(member(depends, "hash"));
    entry->compiler = read_text(member(depends, "compiler"));
    entry->cc = read_optional_text(member(depends, "cc"));
    entry->flags = flags_rebased(object.arena, read_texts(member(depends, "flags")), folder, ".");
    entry->links = links_rebased(object.arena, read_texts(member(depends, "link")), folder, ".");
    entry->whet = read_text(member(depends, "whet"));
}

static void read_signature(Cursor object, Entry *entry)
{
    entry->returns = read_text(member(object, "returns"));
    Cursor parameters = member(object, "parameters");
    for (size_t index = 0; index < length_of(parameters); index++) {
        Cursor item = element(parameters, index);
        EntryParameter parameter = {.name = read_text(member(item, "name"))};
        parameter.type = read_text(member(item, "type"));
        parameter.value = read_optional_text(member(item, "value"));
        parameter.extent = read_optional_text(member(item, "extent"));
        Cursor elements = member(item, "elements");
        parameter.elements = elements.value ? read_integer(elements) : 0;
        PUSH(object.arena, entry->parameters, parameter);
    }
}

static int read_position(Cursor cursor)
{
    long value = read_integer(cursor);
    bool fits = value >= 0 && value < INT_MAX / 2;
    expect(cursor, fits, "a line or a column");
    return fits ? (int)value : 0;
}

static Place read_place(Cursor object, const char *folder)
{
    const char *file = read_optional_text(member(object, "file"));
    Place place = {.file = file ? path_rebased(object.arena, file, folder, ".") : NULL};
    place.line = read_position(member(object, "line"));
    place.column = read_position(member(object, "column"));
    place.text = read_optional_text(member(object, "text"));
    return place;
}

static EntryNote read_note(Cursor object, const char *folder)
{
    EntryNote note = {.place = read_place(object, folder)};
    note.message = read_text(member(object, "message"));
    note.hint = read_optional_text(member(object, "hint"));
    return note;
}

static void read_accounts(Cursor object, Entry *entry, const char *folder)
{
    Cursor line = member(object, "line"), notes = member(object, "notes"), loops = member(object, "loops");
    entry->line = line.value ? read_position(line) : 0;
    for (size_t index = 0; index < length_of(notes); index++)
        PUSH(object.arena, entry->notes, read_note(element(notes, index), folder));
    Cursor remarks = member(object, "remarks");
    for (size_t index = 0; remarks.value && index < length_of(remarks); index++)
        PUSH(object.arena, entry->remarks, read_note(element(remarks, index), folder));
    entry->lacks_loops = !loops.value;
    for (size_t index = 0; loops.value && index < length_of(loops); index++) {
        Cursor item = element(loops, index), obstacle = member(item, "obstacle");
        EntryLoop loop = {.place = read_place(item, folder)};
        loop.label = read_optional_text(member(item, "label"));
        loop.fate = read_text(member(item, "fate"));
        loop.done = read_texts(member(item, "done"));
        if (obstacle.value)
            loop.obstacle = read_note(obstacle, folder);
        PUSH(object.arena, entry->loops, loop);
    }
}

static double read_amount(Cursor cursor)
{
    double value = read_number(cursor);
    expect(cursor, value >= 0, "0 or more");
    return value;
}

static void read_limit(Cursor object, Limit *limit)
{
    limit->operations = read_amount(member(object, "operations"));
    limit->bytes = read_amount(member(object, "bytes"));
    limit->operations_per_second = read_amount(member(object, "operations_per_second"));
    limit->bytes_per_second = read_amount(member(object, "bytes_per_second"));
    limit->caveats = read_texts(member(object, "caveats"));
}

static void read_result(Cursor object, Entry *entry)
{
    Cursor winner = member(object, "winner");
    entry->original_won = !strcmp(read_text(winner), "original");
    expect(winner, entry->original_won || !strcmp(read_text(winner), "variant"), "\"variant\" or \"original\"");
    entry->seconds = read_number(member(object, "seconds"));
    entry->error = read_number(member(object, "error"));
    Cursor original = member(object, "original");
    entry->original.seconds = read_number(member(original, "seconds"));
    entry->original.lower_bound = read_boolean(member(original, "lower_bound"));
    entry->original.error = read_number(member(original, "error"));
    Cursor limit = member(object, "limit");
    if (limit.value)
        read_limit(limit, &entry->limit);

    Cursor choices = member(object, "choices"), passes = member(object, "passes");
    StringList names = keys_of(choices);
    FOR_EACH (name, names)
        PUSH(object.arena, entry->choices, (Answer){*name, (int)read_integer(member(choices, *name))});
    for (size_t index = 0; index < length_of(passes); index++) {
        Cursor item = element(passes, index);
        EntryPass pass = {.pass = read_text(member(item, "pass"))};
        pass.description = read_text(member(item, "description"));
        PUSH(object.arena, entry->passes, pass);
    }
    entry->interface = read_integer(member(object, "interface"));
    entry->text = read_lines(member(object, "text"));
}

bool entry_from_json(Arena *arena, json_t *object, const char *folder, Entry *entry, const char **error)
{
    *error = NULL;
    Cursor cursor = {arena, error, object, ""};
    *entry = (Entry){.function = read_text(member(cursor, "function"))};
    entry->source = path_rebased(arena, read_text(member(cursor, "source")), folder, ".");
    entry->sequence = read_integer(member(cursor, "sequence"));
    Cursor sizes = member(cursor, "sizes");
    StringList names = keys_of(sizes);
    FOR_EACH (name, names)
        PUSH(arena, entry->sizes, (Size){*name, read_integer(member(sizes, *name))});
    read_conditions(cursor, entry, folder);
    read_signature(cursor, entry);
    read_result(cursor, entry);
    read_accounts(cursor, entry, folder);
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
    return !(a->original_won && b->original_won) && known_seconds(a) < known_seconds(b);
}

bool entry_same_terms(const Entry *a, const Entry *b)
{
    return !strcmp(a->hash, b->hash) && entry_same_flags(a, b) && entry_same_sizes(a, b) && !strcmp(a->math, b->math) &&
           a->tolerance == b->tolerance && !strcmp(a->data, b->data) && a->deterministic == b->deterministic;
}
