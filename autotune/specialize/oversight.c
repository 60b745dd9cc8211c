#include "autotune/specialize/oversight.h"

#include "autotune/measure/clock.h"
#include "autotune/specialize/variant.h"

#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/time.h>

Conduct *conduct_of(ConductList conduct, const char *name)
{
    FOR_EACH (each, conduct)
        if (!strcmp(each->name, name))
            return each;
    return NULL;
}

static void set_alarm(double seconds)
{
    long microseconds = (long)ceil(seconds * 1e6);
    (void)signal(SIGALRM, SIG_DFL);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {microseconds / 1000000, microseconds % 1000000}}, NULL);
}

/* Returns the time. */
static double enter(whet_variant *variant, const whet_specializer *specializer, bool specializing)
{
    Oversight *oversight = variant->request->oversight;
    if (!conduct_of(oversight->conduct, specializer->name))
        PUSH(variant->arena, oversight->conduct, (Conduct){.name = specializer->name});
    oversight->current = specializer->name;
    SpecializerList loaded = variant->request->loaded;
    for (int index = 0; index < loaded.count; index++) {
        if (loaded.items[index] != specializer)
            continue;
        const whet_specializer *latest = oversight->witness->latest;
        bool stays = latest && !specializing && conduct_of(oversight->conduct, latest->name)->ran;
        *oversight->witness = (Witness){specializer, specializing, stays ? latest : specializer};
        set_alarm(oversight->limits[index]);
    }
    return clock_seconds();
}

static Conduct *leave(Oversight *oversight, double entered)
{
    if (oversight->witness->running)
        set_alarm(0);
    oversight->witness->running = NULL;
    Conduct *conduct = conduct_of(oversight->conduct, oversight->current);
    conduct->slowest = fmax(conduct->slowest, clock_seconds() - entered);
    oversight->current = NULL;
    return conduct;
}

bool oversee_applies(whet_variant *variant, const whet_specializer *specializer, const whet_region *region)
{
    if (!variant->request->oversight)
        return specializer->applies(region);
    double entered = enter(variant, specializer, false);
    bool applies = specializer->applies(region);
    oversee_refusal(variant);
    Conduct *conduct = leave(variant->request->oversight, entered);
    conduct->applied |= applies;
    if (!variant->region && !conduct->undoing.message)
        conduct->undoing = conduct->refusal;
    return applies;
}

void oversee_specialize(whet_variant *variant, const whet_specializer *specializer, const whet_region *region)
{
    if (!variant->request->oversight) {
        specializer->specialize(variant, region);
        return;
    }
    int first_step = variant->steps.count, first_choice = variant->choices.count;
    double entered = enter(variant, specializer, true);
    specializer->specialize(variant, region);
    oversee_refusal(variant);
    Conduct *conduct = leave(variant->request->oversight, entered);
    conduct->ran = true;
    conduct->took_steps |= variant->region && variant->steps.count > first_step;
    if (!variant->region && !conduct->undoing.message)
        conduct->undoing = conduct->refusal;
    for (int index = first_choice; index < variant->choices.count; index++)
        PUSH(variant->arena, conduct->choices, variant->choices.items[index].name);
}

bool oversee_switch(whet_variant *variant, const whet_specializer *specializer, const whet_region *region)
{
    int asked = variant->choices.count;
    bool on = whet_choose(variant, whet_at(whet_outermost(region), specializer->name), WHET_VALUES(0, 1), 1);
    Oversight *oversight = variant->request->oversight;
    Conduct *conduct = oversight ? conduct_of(oversight->conduct, specializer->name) : NULL;
    if (conduct && variant->choices.count > asked)
        PUSH(variant->arena, conduct->switches, variant->choices.items[asked].name);
    return on;
}

void oversee_refusal(whet_variant *variant)
{
    Oversight *oversight = variant->request->oversight;
    if (variant->region || !oversight || !oversight->current)
        return;
    Conduct *conduct = conduct_of(oversight->conduct, oversight->current);
    conduct->refusal = variant->pass.refusal;
    if (!conduct->invalid.message && conduct->refusal.message && strstr(conduct->refusal.message, "invalid tree"))
        conduct->invalid = conduct->refusal;
}
