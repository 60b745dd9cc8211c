/* How the budget is divided.
 *
 * With several devices, each first gets a few trials. The rest goes to them by how near they came to the best, so that
 * a device that copying makes hopeless costs little. Mixes of them come last, and start from what each found alone. The
 * end of the budget is held back for the finals. */
#include "autotune/tune/stations.h"

#include <limits.h>
#include <math.h>
#include <string.h>

enum { SCOUTING_TRIALS = 4 };
static const double SCOUTING_SHARE = 0.25, MIXING_SHARE = 0.2;

/* A device whose first trials are this many times slower than another's gets no more. */
static const double HOPELESS = 3;

/* Likewise for a mix, whose parts are tuned already. */
static const double HOPELESS_MIX = 1.25;

/* Among entries that are kept from run to run, a mix gets a first one only by this share of the best other time. */
static const double LATE_MIX = 0.93;

static const double CHECK_PER_OPENING = 1.25;

/* Some of the contests, with a share of the whole search. */
typedef struct {
    Run *run;
    int count; /* the first so many */
    double share;
} Round;

/* The winner's check does much of what opening the bench did, on fresh inputs: it fills the arrays, and runs the
 * original and the precise run. */
static double check_seconds(const Run *run)
{
    if (run->request->arguments->standard) /* there it is only two more calls */
        return 0.2 + 2 * run_baseline(run).seconds;
    return fmax(1 + 3 * run_baseline(run).seconds, CHECK_PER_OPENING * run->opening_seconds);
}

/* When the round must end, in seconds spent. */
static double deadline_of(const Round *round)
{
    const Run *run = round->run;
    double budget = run->request->budget;
    double share =
        RACING_SHARE + DUELLING_SHARE + (run->request->goal.objective == OBJECTIVE_ACCURACY ? POOLING_SHARE : 0);
    double finals = share * budget + round->count * check_seconds(run);
    return budget > 0 ? round->share * (budget - fmin(finals, budget / 3)) : INFINITY;
}

/* How much of the remaining effort a device deserves, from 0 to 1. */
static double promise_of(const Run *run, const Contest *contest)
{
    if (run->stations.count)
        return 1; /* times from unlike ranks are never compared */
    const Point *leader = space_leader(&contest->search->space);
    double best = run_best_cost(run);
    if (!leader)
        return best > 0 ? 0.05 : 1;
    double share = best / score_seconds(leader->score);
    return share * (contest->device->kind == DEVICE_MIXED ? HOPELESS_MIX : HOPELESS) < 1 ? 0 : share * share;
}

bool is_in_the_running(const Run *run, const Contest *contest)
{
    return promise_of(run, contest) > 0;
}

bool is_idle_mix(const Run *run, const Contest *contest)
{
    if (contest->device->kind != DEVICE_MIXED || run->contests.count == 1)
        return false;
    const Point *leader = space_leader(&contest->search->space);
    bool idle = !leader;
    FOR_EACH (other, run->contests) {
        const Point *rival = other == contest ? NULL : space_leader(&other->search->space);
        double share = other->stored && !contest->stored ? LATE_MIX : 1;
        idle = idle || (rival && score_seconds(leader->score) > share * score_seconds(rival->score));
    }
    return idle;
}

/* Searches with a share of the time and the trials that the round has left, and at most `most` trials. */
static void give_share(const Round *round, Contest *contest, double share, int most)
{
    Run *run = round->run;
    double evaluations = ceil(round->share * run->request->evaluations);
    if (evaluations > 0)
        most = (int)fmin(most, fmax(floor(share * (evaluations - run->attempts.count) + 0.5), !contest->trials));
    if (contest->exhausted || most <= 0 || *run->request->interrupt)
        return;
    run_report(run, EVENT_STAGE, contest, "searching");
    double now = run_spent(run);
    contest_search(run, contest, now + share * (deadline_of(round) - now), most);
}

static bool has_room(const Round *round)
{
    const Run *run = round->run;
    return run_spent(run) < deadline_of(round) &&
           (!run->request->evaluations || run->attempts.count < run->request->evaluations);
}

static void share_by_promise(const Round *round)
{
    const Run *run = round->run;
    Contest *contests = run->contests.items;
    /* Shares are worked out afresh for each, so what one leaves unused passes to the next. */
    for (int index = 0; index < round->count; index++) {
        double promise = promise_of(run, &contests[index]), total = promise;
        for (int later = index + 1; later < round->count; later++)
            total += contests[later].exhausted ? 0 : promise_of(run, &contests[later]);
        if (promise > 0)
            give_share(round, &contests[index], promise / total, INT_MAX);
    }
    /* And what the last ones leave goes to those that are still in the running. */
    for (int index = 0; index < round->count; index++)
        if (run_spent(run) < deadline_of(round) && is_in_the_running(run, &contests[index]))
            give_share(round, &contests[index], 1, INT_MAX);
}

static void search_each(const Round *round)
{
    for (int index = 0; index < round->count && round->count > 1; index++)
        give_share(round, &round->run->contests.items[index], SCOUTING_SHARE / round->count, SCOUTING_TRIALS);
    share_by_promise(round);
}

/* A second card of one model takes after the first. Only what beat a default is worth passing on. */
static void borrow_answers(Run *run, const Device *member)
{
    FOR_EACH (contest, run->contests) {
        const Point *leader = space_leader(&contest->search->space);
        if (!leader || contest->device->kind != member->kind || strcmp(contest->device->name, member->name) != 0)
            continue;
        FOR_EACH (answer, leader->changes)
            PUSH(run->arena, run->preferences,
                 (Answer){arena_format(run->arena, "%s/%s", device_label(run->arena, member), answer->name),
                          answer->value});
    }
}

static bool has_parts_to_place(const Run *run, const Contest *contest)
{
    Variant defaults;
    const char *cause = NULL;
    return run_generate(run, contest->device, (AnswerList){0}, false, &defaults, &cause) == CHILD_DONE &&
           defaults.choices.count > 0;
}

void search_devices(Run *run)
{
    Contest *last = &run->contests.items[run->contests.count - 1];
    bool has_mix = last->device->kind == DEVICE_MIXED && run->contests.count > 1;
    Round whole = {run, run->contests.count - has_mix, 1};
    run->search_ends = deadline_of(&whole);
    if (run->stations.count) {
        search_on_stations(run);
        return;
    }
    if (!has_mix || !has_parts_to_place(run, last)) {
        search_each(&whole);
        return;
    }
    search_each(&(Round){run, whole.count, 1 - MIXING_SHARE});
    for (int member = 0; member < last->device->member_count; member++)
        borrow_answers(run, &last->device->members[member]);
    if (has_room(&whole))
        give_share(&whole, last, 1, SCOUTING_TRIALS);
    if (has_room(&whole) && space_leader(&last->search->space) && is_in_the_running(run, last))
        give_share(&whole, last, 1, INT_MAX);
    if (has_room(&whole))
        share_by_promise(&whole);
}
