/* A goal in JSON. Defaults are left out, so entries and journals from before these settings read as they did. */
#include "autotune/record/goal.h"

#include <string.h>

static const char *const names[] = {[OBJECTIVE_TIME] = "time",
                                    [OBJECTIVE_ACCURACY] = "accuracy",
                                    [OBJECTIVE_ENERGY] = "energy",
                                    [OBJECTIVE_OTHER] = "other"};

Objective objective_named(const char *name)
{
    Objective objective = OBJECTIVE_TIME;
    while (objective < OBJECTIVE_OTHER && strcmp(names[objective], name) != 0)
        objective++;
    return objective;
}

const char *objective_comparative(Objective objective)
{
    return objective == OBJECTIVE_ACCURACY ? "more accurate" : objective == OBJECTIVE_ENERGY ? "more frugal" : "faster";
}

void goal_to_json(json_t *settings, Goal goal)
{
    set_optional_text(settings, "caches", goal.cold ? "cold" : NULL);
    set_optional_text(settings, "objective", goal.objective != OBJECTIVE_TIME ? names[goal.objective] : NULL);
    if (goal.objective == OBJECTIVE_ACCURACY)
        set_member(settings, "slowdown", json_real(goal.slowdown));
}

Goal goal_from_json(Cursor settings)
{
    const char *caches = read_optional_text(cursor_member(settings, "caches"));
    const char *objective = read_optional_text(cursor_member(settings, "objective"));
    Cursor slowdown = cursor_member(settings, "slowdown");
    return (Goal){caches && !strcmp(caches, "cold"), objective ? objective_named(objective) : OBJECTIVE_TIME,
                  slowdown.value ? read_amount(slowdown) : 0};
}

bool goal_equal(Goal a, Goal b)
{
    return a.cold == b.cold && a.objective == b.objective && a.slowdown == b.slowdown;
}
