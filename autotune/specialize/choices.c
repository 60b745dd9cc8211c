/* The choices of whet/choices.h, each made of calls of whet_choose. */
#include "autotune/specialize/variant.h"

enum { MOST_VALUES = 4096 };

typedef LIST(int) IntList;

bool whet_require(whet_variant *variant, bool condition, const char *format, ...)
{
    if (variant->region && !condition) {
        va_list arguments;
        va_start(arguments, format);
        variant->region =
            refuse(&variant->pass, variant->region->location, "%s", arena_vformat(variant->arena, format, arguments));
        va_end(arguments);
    }
    return variant->region != NULL;
}

whet_values whet_range(whet_variant *variant, int first, int last, int step)
{
    IntList values = {0};
    bool valid = step > 0 && first <= last && ((long)last - first) / step < MOST_VALUES;
    whet_require(variant, valid, "the range from %d to %d in steps of %d must have from 1 to %d values", first, last,
                 step, MOST_VALUES);
    for (long value = first; valid && value <= last; value += step)
        PUSH(variant->arena, values, (int)value);
    return (whet_values){values.items, values.count};
}

whet_values whet_where(whet_variant *variant, whet_values values, bool (*allows)(int value, void *data), void *data)
{
    IntList kept = {0};
    for (int k = 0; k < values.count; k++)
        if (allows(values.values[k], data))
            PUSH(variant->arena, kept, values.values[k]);
    whet_require(variant, kept.count > 0, "a constraint leaves a choice no value");
    return (whet_values){kept.items, kept.count};
}

bool whet_choose_flag(whet_variant *variant, const char *name, bool preferred)
{
    return whet_choose(variant, name, WHET_VALUES(0, 1), preferred);
}

int whet_choose_name(whet_variant *variant, const char *name, const char *const *names, int preferred)
{
    StringList labels = {0};
    for (; *names; names++)
        PUSH(variant->arena, labels, arena_format(variant->arena, "%s", *names));
    whet_require(variant, labels.count > 0, "the choice `%s` has no names", name);
    int asked = variant->choices.count;
    int answer = whet_choose(variant, name, whet_range(variant, 0, labels.count - 1, 1), preferred);
    if (variant->choices.count > asked)
        variant->choices.items[asked].labels = labels;
    return answer;
}

static bool is_ready(int item, const int *left, int count, bool (*precedes)(int, int, void *), void *data)
{
    for (int k = 0; precedes && k < count; k++)
        if (left[k] != item && precedes(left[k], item, data))
            return false;
    return true;
}

void whet_choose_order(whet_variant *variant, const char *name, int *order, int count,
                       bool (*precedes)(int first, int second, void *data), void *data)
{
    for (int place = 0; place < count; place++)
        order[place] = place;
    /* Those from `place` on are still to be placed, and stay in ascending order. */
    for (int place = 0; place < count; place++) {
        IntList ready = {0};
        for (int k = place; k < count; k++)
            if (is_ready(order[k], order + place, count - place, precedes, data))
                PUSH(variant->arena, ready, order[k]);
        if (!whet_require(variant, ready.count > 0, "the constraints on the order `%s` form a cycle", name) ||
            !ready.count)
            return;
        int next = whet_choose(variant, arena_format(variant->arena, "%s.%d", name, place + 1),
                               (whet_values){ready.items, ready.count}, 0);
        for (int k = count - 1; k > place; k--)
            if (order[k] == next) {
                order[k] = order[k - 1];
                order[k - 1] = next;
            }
    }
}
