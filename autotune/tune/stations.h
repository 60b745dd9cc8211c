/* The parts of a run whose trials other ranks make. Private to this folder. */
#ifndef WHET_AUTOTUNE_TUNE_STATIONS_H
#define WHET_AUTOTUNE_TUNE_STATIONS_H

#include "autotune/cluster/seating.h"
#include "autotune/tune/run.h"

typedef enum {
    STATION_IDLE,
    STATION_BUILDING,
    STATION_READY, /* to be timed, once its neighbours are still */
    STATION_TIMING,
} StationState;

/* A member of the crew, and the bench that it has open. */
struct Station {
    Member *member;
    Baseline baseline;
    bool is_crowded; /* it has neighbours among the other stations */
    StationState state;

    /* Its trial, unless it is idle. */
    Contest *contest;
    Contender *contender;
    int seat; /* -1 while it opens its bench */
    double began;
};

/* stations.c */

/* Has each member open a bench, and drops the contests that none can serve. Gives `*error` with a failure. */
TuneStatus open_stations(Run *run, const char **error);

/* Whether one of its neighbours is in that state. */
bool has_neighbour(const Run *run, const Station *station, StationState state);

/* From now on the run's bench is the contest's home: the first station that is left on its model. Returns false if
 * there is none. */
bool post_contest(Run *run, Contest *contest);

/* Has each busy station break off. They still report. */
void cancel_orders(const Run *run);

/* Warns of each rank that has been lost since the last time. */
void report_losses(const Run *run);

/* dispatch.c */

/* Searches on all stations at once, until the budget, the evaluations or the spaces are used up. */
void search_on_stations(Run *run);

#endif
