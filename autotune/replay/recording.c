/* Turns measurements into the rows of a listing.
 *
 * In whet's own trials a choice that was not asked takes the first answer that it ever had, as a default would; two
 * variants always differ in some choice that both were asked. Elsewhere, having no value is one more value. */
#include "autotune/measure/median.h"
#include "autotune/replay/reading.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const json_t *value; /* NULL for having none */
    int arrival;
} Sighting;

/* With the usual digits if they give the same value again, and else with all. */
static const char *literal_of(Arena *arena, const json_t *value)
{
    enum { EXACT_DIGITS = 17, LAYOUT = JSON_ENCODE_ANY | JSON_COMPACT };
    const char *brief = json_print(arena, value, LAYOUT);
    if (json_is_string(value))
        return brief;
    json_t *again = json_loads(brief, JSON_DECODE_ANY, NULL);
    char *full = json_equal(value, again) ? NULL : json_dumps(value, LAYOUT | JSON_REAL_PRECISION(EXACT_DIGITS));
    const char *literal = full ? arena_format(arena, "%s", full) : brief;
    json_decref(again);
    free(full);
    return literal;
}

/* Numbers come first, in order, and the rest as they came. */
static int by_value(const void *a, const void *b)
{
    const Sighting *first = a, *second = b;
    double left = json_is_number(first->value) ? json_number_value(first->value) : INFINITY;
    double right = json_is_number(second->value) ? json_number_value(second->value) : INFINITY;
    return left < right ? -1 : left > right ? 1 : first->arrival - second->arrival;
}

static bool is_whole(const json_t *value)
{
    return json_is_integer(value) && json_integer_value(value) >= INT_MIN && json_integer_value(value) <= INT_MAX;
}

typedef struct {
    Arena *scratch;
    LIST(Sighting) sightings;
    json_t *arrivals; /* by literal */
} Values;

static int arrival_of(Values *values, const json_t *value)
{
    char digits[32] = "";
    if (json_is_integer(value))
        snprintf(digits, sizeof digits, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    const char *literal = value && !*digits ? literal_of(values->scratch, value) : digits;
    const json_t *known = json_object_get(values->arrivals, literal);
    if (known)
        return (int)json_integer_value(known);
    json_object_set_new(values->arrivals, literal, json_integer(values->sightings.count));
    PUSH(values->scratch, values->sightings, (Sighting){value, values->sightings.count});
    return values->sightings.count - 1;
}

/* Adds a choice, and fills in its place in each observation's row. */
static void add_parameter(Arena *arena, Recording *recording, const Sheet *sheet, const char *name, int **rows)
{
    int column = recording->listing.choices.count;
    Values values = {.scratch = arena_new(), .arrivals = json_object()};
    for (int index = 0; index < sheet->observations.count; index++) {
        const json_t *value = json_object_get(sheet->observations.items[index].configuration, name);
        rows[index][column] = value || !sheet->device ? arrival_of(&values, value) : 0;
    }
    Sighting *sightings = values.sightings.items;
    int count = values.sightings.count, *positions = NEW_ARRAY(values.scratch, int, count);
    if (count)
        qsort(sightings, (size_t)count, sizeof *sightings, by_value);
    bool whole = true;
    FOR_EACH (sighting, values.sightings)
        whole &= is_whole(sighting->value);

    Choice choice = {.name = arena_format(arena, "%s", name)};
    json_t *key = json_string(name);
    Knob *knob = &recording->knobs[column];
    knob->key = literal_of(arena, key);
    for (int position = 0; position < count; position++) {
        const json_t *value = sightings[position].value;
        positions[sightings[position].arrival] = position;
        PUSH(arena, choice.values, whole ? (int)json_integer_value(value) : position);
        PUSH(arena, knob->values, value ? literal_of(arena, value) : NULL);
    }
    PUSH(arena, recording->listing.choices, choice);
    for (int index = 0; index < sheet->observations.count; index++)
        rows[index][column] = positions[rows[index][column]];
    json_decref(key);
    json_decref(values.arrivals);
    arena_free(values.scratch);
}

static StringList names_in(Arena *scratch, const Sheet *sheet)
{
    StringList names = {0};
    json_t *seen = json_object();
    FOR_EACH (observation, sheet->observations) {
        json_t *configuration = observation->configuration;
        for (void *at = json_object_iter(configuration); at && !sheet->names.count;
             at = json_object_iter_next(configuration, at))
            json_object_set(seen, json_object_iter_key(at), json_true());
    }
    FOR_EACH (name, sheet->names)
        json_object_set(seen, *name, json_true());
    for (void *at = json_object_iter(seen); at; at = json_object_iter_next(seen, at))
        PUSH(scratch, names, arena_format(scratch, "%s", json_object_iter_key(at)));
    json_decref(seen);
    return names;
}

static const bool *absences(Arena *arena, StringList names, const json_t *configuration)
{
    bool *absent = NULL;
    for (int index = 0; index < names.count; index++)
        if (!json_object_get(configuration, names.items[index])) {
            absent = absent ? absent : NEW_ARRAY(arena, bool, names.count);
            absent[index] = true;
        }
    return absent;
}

/* The times of one configuration. */
typedef struct {
    LIST(double) full, rough;
} Repeats;

/* A failure is final. */
static void add_repeat(Arena *scratch, Record *record, Repeats *repeats, const Observation *observation)
{
    if (!strcmp(record->invalidity, "correct"))
        record->invalidity = observation->invalidity;
    if (observation->is_rough)
        PUSH(scratch, repeats->rough, observation->milliseconds);
    else
        PUSH(scratch, repeats->full, observation->milliseconds);
}

/* Times that were cut short count only where there is no other. */
static double usual_time(const Record *record, const Repeats *repeats)
{
    if (strcmp(record->invalidity, "correct") != 0)
        return INFINITY;
    return repeats->full.count ? median(repeats->full.items, repeats->full.count)
                               : median(repeats->rough.items, repeats->rough.count);
}

Recording recording_from(Arena *arena, const Sheet *sheet)
{
    Arena *scratch = arena_new();
    StringList names = names_in(scratch, sheet);
    Recording recording = {.label = arena_format(arena, "%s", sheet->label),
                           .device = sheet->device ? arena_format(arena, "%s", sheet->device) : NULL,
                           .listing.has_defaults = sheet->device,
                           .knobs = NEW_ARRAY(arena, Knob, names.count)};
    int count = sheet->observations.count, **rows = NEW_ARRAY(scratch, int *, count);
    for (int index = 0; index < count; index++)
        rows[index] = NEW_ARRAY(arena, int, names.count);
    FOR_EACH (name, names)
        add_parameter(arena, &recording, sheet, *name, rows);

    Repeats *repeats = NEW_ARRAY(scratch, Repeats, count);
    for (int index = 0; index < count; index++) {
        const Observation *observation = &sheet->observations.items[index];
        int row = listing_add(arena, &recording.listing, rows[index]);
        if (row == recording.records.count)
            PUSH(arena, recording.records,
                 (Record){"correct", .absent = absences(arena, names, observation->configuration),
                          .cost = fmax(observation->cost, 0)});
        add_repeat(scratch, &recording.records.items[row], &repeats[row], observation);
    }
    for (int row = 0; row < recording.records.count; row++)
        recording.records.items[row].milliseconds = usual_time(&recording.records.items[row], &repeats[row]);
    arena_free(scratch);
    return recording;
}

int recording_optimum(const Recording *recording)
{
    int best = -1;
    for (int row = 0; row < recording->records.count; row++)
        if (recording->records.items[row].milliseconds <
            (best < 0 ? INFINITY : recording->records.items[best].milliseconds))
            best = row;
    return best;
}

T4Result recording_result(Arena *arena, const Recording *recording, int row)
{
    const Record *record = &recording->records.items[row];
    Text members = {.arena = arena};
    for (int index = 0; index < recording->listing.choices.count; index++)
        if (!record->absent || !record->absent[index])
            text_add(&members, "%s%s:%s", members.length ? "," : "", recording->knobs[index].key,
                     recording->knobs[index].values.items[recording->listing.rows.items[row][index]]);
    return (T4Result){arena_format(arena, "{%s}", text_string(&members)), record->invalidity, record->milliseconds,
                      recording->device};
}
