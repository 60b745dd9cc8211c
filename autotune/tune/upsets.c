/* Threads that wait for each other suffer far more from other programs than one thread does: a call of microseconds may
 * take whole time slices. Timing in turns does not even that out, so the finals are not believed at once when they
 * contradict all that came before. */
#include "autotune/tune/duel.h"
#include "autotune/tune/run.h"

#include <math.h>
#include <string.h>

/* Luck in the search does not make a variant seem so many times as fast as it is. */
static const double SLUMP = 2;

/* In processors: the load differs by this much between runs on one crowded machine. */
static const double BUSIER = 0.3;

/* A call's time before the finals: in the search, or in the config. NULL is the original. */
static double earlier_seconds(const Run *run, const Contest *contest, const Contender *contender)
{
    if (!contender)
        return run_baseline(run).seconds;
    double searched = contender->score.timing_count ? contender_seconds(run, contender) : INFINITY;
    return contender == contest->incumbent && contest->stored ? fmin(searched, contest->stored->seconds) : searched;
}

bool is_an_upset(const Run *run, const Contest *contest, const Heat *heat, const Contender *winner)
{
    for (int place = 0; place < heat->count; place++) {
        const Contender *loser = heat->finalists[place].contender;
        double earlier = earlier_seconds(run, contest, loser);
        if (loser->final_seconds > SLUMP * earlier && OBVIOUS_GAIN * earlier < earlier_seconds(run, contest, winner))
            return true;
    }
    return false;
}

static bool uses_threads(const Contest *contest)
{
    const Device *device = contest->device;
    return (device->kind != DEVICE_CPU && !device->gpu) || strstr(contest->stored->text, "omp parallel");
}

bool load_shields_stored(const Run *run, const Contest *contest, Trial challenger)
{
    const Entry *stored = contest->stored;
    if (!stored)
        return false;
    bool beats_record = stored->joules > 0 && challenger.joules > 0 ? challenger.joules < stored->joules
                                                                    : challenger.seconds < stored->seconds;
    return !beats_record && uses_threads(contest) && busy_processors(run, contest) > stored->busy + BUSIER;
}
