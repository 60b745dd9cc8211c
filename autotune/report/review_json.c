/* A review as `whet explain --json` writes it. */
#include "autotune/report/review.h"

static void add_share(json_t *limit, const Entry *entry)
{
    LimitShare share = limit_share(&entry->limit, entry->seconds);
    json_object_set_new(limit, "share", json_from_measurement(share.share));
    json_object_set_new(limit, "set_by", json_string(share.arithmetic_binds ? "arithmetic" : "memory"));
    json_object_set_new(limit, "skips_operations", json_boolean(share.skips_operations));
}

static void write_search(json_t *search, const Review *review)
{
    json_t *trials = add_array(search, "trials"), *choices = add_array(search, "choices"),
           *failures = add_array(search, "failures");
    FOR_EACH (attempt, review->history.attempts) {
        json_t *item = add_object(trials, NULL);
        set_text(item, "status", attempt->status);
        set_member(item, "seconds", json_from_measurement(attempt->seconds));
    }
    FOR_EACH (influence, review->influences) {
        json_t *item = add_object(choices, NULL);
        set_text(item, "name", influence->choice);
        json_t *values = add_array(item, "values");
        FOR_EACH (effect, influence->values)
            json_array_append_new(values, json_pack("{s:i, s:i, s:o}", "value", effect->value, "trials", effect->trials,
                                                    "factor", json_from_measurement(effect->factor)));
    }
    FOR_EACH (cause, review->history.failures) {
        json_t *item = add_object(failures, NULL);
        set_text(item, "status", cause->status);
        set_text(item, "message", cause->message);
        set_member(item, "count", json_integer(cause->count));
    }
}

static void write_contribution(json_t *item, const Contribution *contribution)
{
    set_text(item, "pass", contribution->pass);
    set_optional_text(item, "problem", contribution->problem);
    if (contribution->problem)
        return;
    set_member(item, "seconds", json_from_measurement(contribution->seconds));
    set_member(item, "slowdown", json_from_measurement(contribution->slowdown.interval.speedup));
    set_member(item, "lower_bound", json_boolean(contribution->slowdown.lower_bound));
    if (contribution->slowdown.interval.pairs) {
        set_member(item, "low", json_from_measurement(contribution->slowdown.interval.low));
        set_member(item, "high", json_from_measurement(contribution->slowdown.interval.high));
    }
    set_member(item, "leaves_original", json_boolean(contribution->leaves_original));
    set_member(item, "also_lost", json_from_texts(contribution->lost));
}

static void write_ablation(json_t *object, const Ablation *ablation)
{
    set_optional_text(object, "problem", ablation->absence);
    if (ablation->absence)
        return;
    set_member(object, "seconds", json_from_measurement(ablation->seconds));
    json_t *passes = add_array(object, "passes");
    FOR_EACH (contribution, ablation->contributions)
        write_contribution(add_object(passes, NULL), contribution);
    set_member(object, "notes", json_from_texts(ablation->notes));
}

json_t *review_to_json(Arena *arena, const Review *review)
{
    static const char *const standings[] = {[STANDING_CURRENT] = "current",
                                            [STANDING_REARRANGED] = "rearranged",
                                            [STANDING_CHANGED] = "changed",
                                            [STANDING_MISSING] = "missing"};
    const Entry *entry = review->entry;
    json_t *object = entry_to_json(arena, entry, ".");
    json_object_del(object, "text");
    if (!entry->lacks_loops)
        json_object_del(object, "notes"); /* they repeat the loops, at their old lines */
    set_text(object, "standing", standings[review->standing]);
    if (limit_is_known(&entry->limit) && entry->seconds > 0)
        add_share(json_object_get(object, "limit"), entry);
    if (!review->history.absence)
        write_search(add_object(object, "search"), review);
    if (review->ablation)
        write_ablation(add_object(object, "ablation"), review->ablation);
    return object;
}
