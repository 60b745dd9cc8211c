#include "autotune/cli/space_listing.h"

#include "autotune/cli/wording.h"
#include "autotune/record/members.h"
#include "autotune/search/conditions.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SHORTEST_RANGE = 5, WIDEST_COLUMN = 44 };

/* Up to here, a double holds every whole number. */
static const double MOST_EXACT = 9007199254740992.0;

double space_size(ExplorationList explorations)
{
    double size = 0;
    FOR_EACH (exploration, explorations)
        size += round(exploration->count.legal);
    return size;
}

bool space_is_exact(ExplorationList explorations)
{
    FOR_EACH (exploration, explorations)
        if (!exploration_is_exact(exploration))
            return false;
    return true;
}

static int default_of(const Dimension *dimension)
{
    return dimension->values.items[dimension->usual];
}

/* NULL if the value is just a number. */
static const char *label_for(const Dimension *dimension, int value)
{
    FOR_EACH (point, dimension->asked) {
        StringList labels = choices_find((*point)->choices, dimension->name)->labels;
        if (!labels.count || (value >= 0 && value < labels.count))
            return labels.count ? labels.items[value] : NULL;
    }
    return NULL;
}

static int ascending(const void *a, const void *b)
{
    int first = *(const int *)a, second = *(const int *)b;
    return (first > second) - (first < second);
}

/* "1, 2, 4", "0..15" or "0=horner, 1=estrin" */
static const char *values_text(Arena *arena, const Dimension *dimension, const int *offered, int count)
{
    int *values = arena_copy(arena, offered, (size_t)count * sizeof *offered);
    qsort(values, (size_t)count, sizeof *values, ascending);
    Text text = {.arena = arena};
    for (int first = 0; first < count; first++) {
        const char *label = label_for(dimension, values[first]);
        int last = first;
        while (!label && last + 1 < count && values[last + 1] == (long)values[last] + 1)
            last++;
        text_add(&text, "%s%d%s%s", first ? ", " : "", values[first], label ? "=" : "", label ? label : "");
        if (last - first + 1 >= SHORTEST_RANGE)
            text_add(&text, "..%d", values[first = last]);
    }
    return text_string(&text);
}

static const char *conditions_text(Arena *arena, Conditions conditions)
{
    if (!conditions.all.count)
        return conditions.suffice ? "always" : "sometimes";
    Text text = {.arena = arena};
    FOR_EACH (each, conditions.all)
        text_add(&text, "%s %s is %s%s",
                 text.length          ? " and"
                 : conditions.suffice ? "if"
                                      : "sometimes, if",
                 each->dimension->name, each->values.count > 1 ? "one of " : "",
                 values_text(arena, each->dimension, each->values.items, each->values.count));
    return text_string(&text);
}

static void add_table(Text *text, const Exploration *exploration)
{
    Arena *arena = text->arena;
    typedef struct {
        const char *cells[4];
    } Row;
    LIST(Row) rows = {0};
    PUSH(arena, rows, (Row){{"choice", "default", "values", "asked"}});
    FOR_EACH (dimension, exploration->space->dimensions) {
        Conditions conditions = conditions_for(arena, exploration->space, dimension, exploration->count.complete);
        PUSH(arena, rows,
             (Row){{dimension->name, arena_format(arena, "%d", default_of(dimension)),
                    values_text(arena, dimension, dimension->values.items, dimension->values.count),
                    conditions_text(arena, conditions)}});
    }
    int widths[3] = {0};
    FOR_EACH (row, rows)
        for (int column = 0; column < COUNT_OF(widths); column++) {
            int width = (int)strlen(row->cells[column]);
            widths[column] = width > widths[column] && width <= WIDEST_COLUMN ? width : widths[column];
        }
    FOR_EACH (row, rows)
        add_safe_line(text, "    ",
                      arena_format(arena, "%-*s  %*s  %-*s  %s", widths[0], row->cells[0], widths[1], row->cells[1],
                                   widths[2], row->cells[2], row->cells[3]));
}

static const char *estimate_text(Arena *arena, double count)
{
    return count < 1e4 ? arena_format(arena, "%.0f", count) : arena_format(arena, "%.1e", count);
}

static void add_size(Text *text, const Exploration *exploration)
{
    Arena *arena = text->arena;
    Headcount count = exploration->count;
    if (count.complete) {
        text_add(text, "%s %s", count.lost ? "at least" : "exactly", counted(arena, (int)count.legal, "combination"));
        if (exploration->texts < count.legal)
            text_add(text, ", which give %s", counted(arena, exploration->texts, "distinct variant"));
    } else {
        text_add(text, "about %s combinations, estimated from %d", estimate_text(arena, count.legal), count.probes);
    }
    if (count.refused > 0 && exploration->space->dimensions.count)
        text_add(text, "; %s%s more give%s no variant", count.complete ? "" : "about ",
                 estimate_text(arena, count.refused), round(count.refused) == 1 ? "s" : "");
    text_add(text, "\n");
    if (count.legal == 0)
        add_safe_line(text, "    ",
                      exploration->refusal ? exploration->refusal : "whet rewrites no loop of it on this device");
}

const char *space_text(Arena *arena, const char *function, ExplorationList explorations)
{
    Text text = {.arena = arena};
    FOR_EACH (exploration, explorations) {
        text_add(&text, "%s%s on %s: ", text.length ? "\n" : "", function, device_label(arena, exploration->device));
        add_size(&text, exploration);
        if (exploration->space->dimensions.count)
            add_table(&text, exploration);
        if (!exploration->count.complete)
            text_add(&text, "Rare choices, values and conditions may be missing; a larger --budget finds more.\n");
    }
    return text_string(&text);
}

static void add_numbers(json_t *parent, const char *key, const int *values, int count)
{
    json_t *list = add_array(parent, key);
    for (int index = 0; index < count; index++)
        json_array_append_new(list, json_integer(values[index]));
}

static void write_choice(Arena *arena, json_t *object, const Exploration *exploration, const Dimension *dimension)
{
    set_text(object, "name", dimension->name);
    add_numbers(object, "values", dimension->values.items, dimension->values.count);
    StringList labels = {0};
    FOR_EACH (value, dimension->values)
        if (label_for(dimension, *value))
            PUSH(arena, labels, label_for(dimension, *value));
    if (labels.count == dimension->values.count)
        set_member(object, "labels", json_from_texts(labels));
    set_member(object, "default", json_integer(default_of(dimension)));
    Conditions conditions = conditions_for(arena, exploration->space, dimension, exploration->count.complete);
    json_t *list = add_array(object, "conditions");
    FOR_EACH (condition, conditions.all) {
        json_t *item = add_object(list, NULL);
        set_text(item, "name", condition->dimension->name);
        add_numbers(item, "values", condition->values.items, condition->values.count);
    }
    set_member(object, "conditions_suffice", json_boolean(conditions.suffice));
}

json_t *count_to_json(double count)
{
    return count <= MOST_EXACT ? json_integer(llround(count)) : json_real(count);
}

const char *space_json(Arena *arena, const char *function, ExplorationList explorations)
{
    json_t *root = json_object();
    set_text(root, "function", function);
    set_member(root, "size", count_to_json(space_size(explorations)));
    set_member(root, "exact", json_boolean(space_is_exact(explorations)));
    json_t *devices = add_array(root, "devices");
    FOR_EACH (exploration, explorations) {
        json_t *object = add_object(devices, NULL);
        set_text(object, "device", device_label(arena, exploration->device));
        set_member(object, "size", count_to_json(exploration->count.legal));
        set_member(object, "exact", json_boolean(exploration_is_exact(exploration)));
        set_member(object, "refused", count_to_json(exploration->count.refused));
        set_member(object, "generated", json_integer(exploration->count.probes));
        set_member(object, "distinct", json_integer(exploration->texts));
        set_member(object, "failures", json_integer(exploration->failures));
        json_t *choices = add_array(object, "choices");
        FOR_EACH (dimension, exploration->space->dimensions)
            write_choice(arena, add_object(choices, NULL), exploration, dimension);
    }
    const char *text = arena_format(arena, "%s\n", json_print(arena, root, JSON_INDENT(2)));
    json_decref(root);
    return text;
}
