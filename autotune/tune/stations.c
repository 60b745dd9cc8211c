/* Each rank has a bench of its own, with its own references and its own time for the original. Opening one is a timing
 * like any other, so neighbours do it in turn. */
#include "autotune/tune/stations.h"

#include <math.h>
#include <string.h>

bool has_neighbour(const Run *run, const Station *station, StationState state)
{
    FOR_EACH (other, run->stations)
        if (other != station && other->state == state &&
            are_neighbours(station->member, station->seat, other->member, other->seat))
            return true;
    return false;
}

void cancel_orders(const Run *run)
{
    FOR_EACH (station, run->stations)
        if (station->member->busy)
            crew_send(run->request->crew, station->member, (Order){.kind = ORDER_CANCEL});
}

void report_losses(const Run *run)
{
    Crew *crew = run->request->crew;
    FOR_EACH (loss, crew->losses)
        run_report(run, EVENT_WARNING, NULL, *loss);
    crew->losses = (StringList){0};
}

bool post_contest(Run *run, Contest *contest)
{
    FOR_EACH (station, run->stations)
        if (!station->member->out && seat_for(station->member, contest->device) >= 0) {
            contest->home = station;
            run->posted = contest;
            return true;
        }
    return false;
}

/* Returns how many are opening their benches. */
static int start_openings(Run *run)
{
    int opening = 0;
    FOR_EACH (station, run->stations) {
        if (station->state == STATION_READY && !station->member->out && !*run->request->interrupt &&
            !has_neighbour(run, station, STATION_TIMING)) {
            crew_send(run->request->crew, station->member,
                      (Order){ORDER_OPEN, .seconds = run->request->budget, .hush = station->is_crowded});
            station->state = STATION_TIMING;
        }
        opening += station->state == STATION_TIMING;
    }
    return opening;
}

/* Returns the last report of a failure; {0} if there was none. */
static Report open_benches(Run *run)
{
    Crew *crew = run->request->crew;
    Report failure = {0};
    for (Interrupt interrupt = run->request->interrupt; start_openings(run);) {
        Report report;
        Member *member = crew_wait(crew, INFINITY, interrupt, &report);
        if (!member) {
            cancel_orders(run);
            interrupt = NULL;
            continue;
        }
        Station *station = &run->stations.items[member->rank - 1];
        station->state = STATION_IDLE;
        station->baseline = report.baseline;
        run->opening_seconds = fmax(run->opening_seconds, report.number);
        if (report.error && !*run->request->interrupt) {
            crew_leave_out(crew, member, report.error);
            failure = report;
        }
    }
    return failure;
}

/* Unlike devices may have one name on their machines, and the journal knows them by it. */
static void keep_served_contests(Run *run)
{
    int kept = 0;
    FOR_EACH (contest, run->contests) {
        int namesakes = 0, ranks = 0;
        for (int earlier = 0; earlier < kept; earlier++)
            namesakes += !strcmp(device_label(run->arena, run->contests.items[earlier].device), contest->label);
        if (namesakes)
            contest->label = arena_format(run->arena, "%s#%d", contest->label, namesakes + 1);
        FOR_EACH (station, run->stations)
            ranks += !station->member->out && seat_for(station->member, contest->device) >= 0;
        run_report(run, ranks ? EVENT_NOTE : EVENT_WARNING, NULL,
                   arena_format(run->arena, "%s, %s, has %d rank%s", contest->label, contest->device->name, ranks,
                                ranks == 1 ? "" : "s"));
        if (ranks)
            run->contests.items[kept++] = *contest;
    }
    run->contests.count = kept;
}

TuneStatus open_stations(Run *run, const char **error)
{
    Crew *crew = run->request->crew;
    FOR_EACH (member, crew->members)
        PUSH(run->arena, run->stations,
             (Station){member, .state = member->out ? STATION_IDLE : STATION_READY, .seat = -1});
    FOR_EACH (station, run->stations)
        station->is_crowded = !station->member->out && has_neighbour(run, station, STATION_READY);
    Report failure = open_benches(run);
    if (*run->request->interrupt)
        return TUNE_INTERRUPTED;
    /* What fails on every rank is no rank's fault. */
    if (failure.error && !crew_has_members(crew)) {
        *error = failure.error;
        return failure.status == TUNE_BAD_INPUT ? TUNE_BAD_INPUT : TUNE_FAILED;
    }
    report_losses(run);
    keep_served_contests(run);
    FOR_EACH (contest, run->contests)
        post_contest(run, contest);
    if (!run->contests.count) {
        *error = "no rank is left to time on";
        return TUNE_FAILED;
    }
    post_contest(run, run->contests.items);
    return TUNE_DONE;
}
