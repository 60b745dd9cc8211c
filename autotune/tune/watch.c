/* Notices a machine that is busy with other work. Timing in turns keeps a comparison fair even then, but the winner is
 * the best for a crowded machine, which may mean fewer threads. */
#include "autotune/measure/team.h"
#include "autotune/tune/run.h"

#include <math.h>

/* A burst that is shorter than this spoils few trials. */
static const double PATIENCE_SECONDS = 3;

static double disturbance(const Run *run, const Contest *contest, Load from, Load to)
{
    double others = load_of_others(from, to);
    return load_disturbs(others, contest->device->gpu ? 1 : contest->device->cores, run_processors(run)) ? others : 0;
}

void watch_load(Run *run, const Contest *contest)
{
    Load now = run_load(run);
    double others = disturbance(run, contest, run->first_load, now);
    if (run->told_busy || others == 0 || now.when - run->first_load.when < PATIENCE_SECONDS)
        return;
    run->told_busy = true;
    run_report(run, EVENT_NOTE, NULL,
               arena_format(run->arena, "the machine is busy: other programs take %.1f of its %d processor%s", others,
                            processor_count(), processor_count() == 1 ? "" : "s"));
}

double busy_processors(const Run *run, const Contest *contest)
{
    Load now = run_load(run);
    return fmax(disturbance(run, contest, run->first_load, now), disturbance(run, contest, run->finals_load, now));
}
