/* A speed-up's interval as JSON and as text. */
#include "autotune/record/speedup.h"

#include <limits.h>
#include <math.h>

enum { MOST_DECIMALS = 9 };

json_t *speedup_to_json(SpeedupInterval interval)
{
    json_t *object = json_object();
    set_member(object, "speedup", json_from_measurement(interval.speedup));
    set_member(object, "low", json_from_measurement(interval.low));
    set_member(object, "high", json_from_measurement(interval.high));
    set_member(object, "confidence", json_from_measurement(interval.confidence));
    set_member(object, "pairs", json_integer(interval.pairs));
    return object;
}

SpeedupInterval speedup_from_json(Cursor object)
{
    SpeedupInterval interval = {0};
    if (!object.value)
        return interval;
    interval.speedup = read_amount(cursor_member(object, "speedup"));
    interval.low = read_amount(cursor_member(object, "low"));
    interval.high = read_amount(cursor_member(object, "high"));
    interval.confidence = read_amount(cursor_member(object, "confidence"));
    Cursor pairs = cursor_member(object, "pairs");
    long count = read_integer(pairs);
    bool fits = count >= 0 && count <= INT_MAX;
    cursor_expect(pairs, fits, "a count");
    interval.pairs = fits ? (int)count : 0;
    return interval;
}

const char *factor_text(Arena *arena, double factor)
{
    int decimals = 2;
    while (factor > 0 && factor * pow(10, decimals) < 9.95 && decimals < MOST_DECIMALS)
        decimals++;
    return arena_format(arena, "%.*f", decimals, factor);
}

const char *speedup_range_text(Arena *arena, SpeedupInterval interval)
{
    return arena_format(arena, "%s to %s", factor_text(arena, interval.low), factor_text(arena, interval.high));
}
