/* Hands each station a new trial as soon as it has reported the last, so no station waits for another.
 *
 * The exception is neighbours, which share cores or a device. They build at the same time, and then time one by one
 * while the others do nothing. Generating a variant counts as a build on rank 0's own cores. */
#include "autotune/measure/clock.h"
#include "autotune/tune/stations.h"

#include <math.h>

/* How often the budget is looked at while no station reports. */
static const double GLANCE_SECONDS = 0.25;

typedef struct {
    Run *run;
    Crew *crew;
    double accounted; /* the time until which the journal's costs add up, on clock_seconds() */
} Dispatch;

static bool is_beside_rank_0(const Dispatch *dispatch, const Station *station)
{
    return share_cores(&dispatch->crew->own, &station->member->whereabouts);
}

static bool may_generate(const Dispatch *dispatch)
{
    FOR_EACH (station, dispatch->run->stations)
        if (station->state == STATION_TIMING && is_beside_rank_0(dispatch, station))
            return false;
    return true;
}

static int trials_begun(const Contest *contest)
{
    return contest->trials + contest->unfinished;
}

/* The evaluations are shared evenly, or a model with many ranks would leave none to the others. */
static bool has_evaluations(const Run *run, const Contest *contest)
{
    int evaluations = run->request->evaluations, begun = 0, shared = evaluations, sharers = 0;
    FOR_EACH (other, run->contests) {
        begun += trials_begun(other);
        shared -= other->exhausted ? trials_begun(other) : 0;
        sharers += !other->exhausted;
    }
    return !evaluations || !trials_begun(contest) || (begun < evaluations && trials_begun(contest) * sharers < shared);
}

/* NULL if the contest has nothing to be timed for now. */
static Contender *next_contender(const Dispatch *dispatch, Contest *contest)
{
    Run *run = dispatch->run;
    post_contest(run, contest);
    while (!contest->waiting.count && !contest->exhausted && has_evaluations(run, contest) && may_generate(dispatch) &&
           !*run->request->interrupt && contest_step(run, contest, run->search_ends))
        continue;
    if (!contest->waiting.count || !contest_has_time(run, contest, run->search_ends))
        return NULL;
    return contest->waiting.items[--contest->waiting.count];
}

static Order order_for(const Station *station, OrderKind kind)
{
    return (Order){kind, station->seat, {&station->contender->variant.text, 1}, .hush = station->is_crowded};
}

/* Returns false if the contest has no trial for it, or its neighbours are timing or about to. */
static bool give_trial(const Dispatch *dispatch, Station *station, Contest *contest)
{
    station->seat = seat_for(station->member, contest->device);
    if (station->seat < 0 || has_neighbour(dispatch->run, station, STATION_TIMING) ||
        has_neighbour(dispatch->run, station, STATION_READY) ||
        !(station->contender = next_contender(dispatch, contest)))
        return false;
    station->contest = contest;
    station->began = clock_seconds();
    station->state = station->is_crowded || is_beside_rank_0(dispatch, station) ? STATION_BUILDING : STATION_READY;
    if (station->state == STATION_BUILDING)
        crew_send(dispatch->crew, station->member, order_for(station, ORDER_BUILD));
    return true;
}

static void start_timing(const Dispatch *dispatch, Station *station)
{
    Run *run = dispatch->run;
    Order order = order_for(station, ORDER_MEASURE);
    Terms terms = contest_terms(run, station->contest, station->contender, run->search_ends);
    order.to_beat = terms.to_beat;
    order.seconds = terms.deadline > 0 ? fmax(terms.deadline - clock_seconds(), GLANCE_SECONDS) : 0;
    crew_send(dispatch->crew, station->member, order);
    station->state = STATION_TIMING;
}

static bool is_served_before(const Contest *a, const Contest *b)
{
    return a->served != b->served ? a->served < b->served : a < b;
}

/* The one that has had the least time, of those after `last`, which may be NULL. NULL after them all. */
static Contest *next_to_serve(const Run *run, const Contest *last)
{
    Contest *next = NULL;
    FOR_EACH (contest, run->contests)
        if ((!last || is_served_before(last, contest)) && (!next || is_served_before(contest, next)))
            next = contest;
    return next;
}

static void feed(const Dispatch *dispatch, Station *station)
{
    Contest *contest = next_to_serve(dispatch->run, NULL);
    while (contest && !give_trial(dispatch, station, contest))
        contest = next_to_serve(dispatch->run, contest);
    if (station->state == STATION_READY)
        start_timing(dispatch, station);
}

/* Its trial waits for another station, or for the end of the search. */
static void take_back(const Run *run, Station *station)
{
    PUSH(run->arena, station->contest->waiting, station->contender);
    station->state = STATION_IDLE;
}

/* Its terms may have had no deadline when it began, and a rank that hangs keeps to none. */
static bool is_overdue(const Run *run, const Station *station)
{
    double deadline = contest_terms(run, station->contest, station->contender, run->search_ends).deadline;
    return deadline > 0 && clock_seconds() > deadline;
}

static void advance(const Dispatch *dispatch, Station *station)
{
    Run *run = dispatch->run;
    if (station->state == STATION_TIMING && is_overdue(run, station))
        crew_send(dispatch->crew, station->member, (Order){.kind = ORDER_CANCEL});
    if (station->state != STATION_BUILDING && station->state != STATION_READY)
        return;
    post_contest(run, station->contest);
    bool is_wanted = contest_has_time(run, station->contest, run->search_ends) && !*run->request->interrupt;
    if (station->state == STATION_BUILDING) {
        if (!is_wanted)
            crew_send(dispatch->crew, station->member, (Order){.kind = ORDER_CANCEL});
    } else if (!is_wanted || station->member->out) {
        take_back(run, station);
    } else if (!has_neighbour(run, station, STATION_BUILDING) && !has_neighbour(run, station, STATION_TIMING)) {
        start_timing(dispatch, station);
    }
}

static void take_report(Dispatch *dispatch, Station *station, const Report *report)
{
    Run *run = dispatch->run;
    if (report->error)
        crew_leave_out(dispatch->crew, station->member, report->error);
    if (!report->error && station->state == STATION_BUILDING) {
        station->state = STATION_READY;
    } else if (report->error || report->trials.items[0].status == TRIAL_INTERRUPTED) {
        take_back(run, station);
    } else {
        double now = clock_seconds();
        station->state = STATION_IDLE;
        station->contest->served += now - station->began;
        post_contest(run, station->contest);
        contest_finish_trial(run, station->contest, station->contender, report->trials.items[0],
                             now - dispatch->accounted);
        dispatch->accounted = now;
    }
}

static bool all_are_idle(const Run *run)
{
    FOR_EACH (station, run->stations)
        if (station->state != STATION_IDLE)
            return false;
    return true;
}

/* Returns false once there is nothing more to wait for. */
static bool give_orders(const Dispatch *dispatch)
{
    Run *run = dispatch->run;
    FOR_EACH (station, run->stations)
        if (station->state == STATION_IDLE && !station->member->out && !*run->request->interrupt)
            feed(dispatch, station);
    bool had_work = !all_are_idle(run);
    FOR_EACH (station, run->stations)
        advance(dispatch, station);
    return had_work;
}

void search_on_stations(Run *run)
{
    Dispatch dispatch = {run, run->request->crew, clock_seconds()};
    run_report(run, EVENT_STAGE, NULL, "searching");
    while (give_orders(&dispatch)) {
        if (*run->request->interrupt)
            cancel_orders(run);
        Report report;
        double deadline = all_are_idle(run) ? 0 : clock_seconds() + GLANCE_SECONDS;
        for (Member *member = crew_wait(dispatch.crew, deadline, NULL, &report); member;
             member = crew_wait(dispatch.crew, 0, NULL, &report))
            take_report(&dispatch, &run->stations.items[member->rank - 1], &report);
        report_losses(run);
    }
    FOR_EACH (contest, run->contests)
        contest_forget_waiting(contest);
}
