/* What `whet schedules` learns from the calls of whet_schedule in one variant. */
#ifndef WHET_AUTOTUNE_SCHEDULE_LISTING_H
#define WHET_AUTOTUNE_SCHEDULE_LISTING_H

#include "autotune/schedule/rebuild.h"
#include "autotune/schedule/wording.h"
#include "autotune/tune/child.h"

/* How many the tuner is offered, and how many can be listed or pinned. */
enum { OFFERED_SCHEDULES = 32, MOST_SCHEDULES = 10000 };

typedef struct {
    const char *order; /* as from order_text */
    const char *code;  /* C, with the tags as comments, and the barriers of work-groups */
} ListedSchedule;

typedef struct {
    const char *choice; /* a schedule's place in the list is its value */
    Location location;
    Remark refusal; /* with a message if nothing was searched */
    StatementAccounts statements;
    LIST(ListedSchedule) schedules;
    int found; /* which may be more than are listed */
    Ending ending;
    bool repeating;
    DeadEndAccount dead_end;
    LIST(int) depths; /* of the dead ends that were met */
} ScheduleSearch;

typedef struct ScheduleListing {
    int limit; /* of the schedules to list for each call */
    int depth; /* of the dead end to show; -1 for the longest */
    Interrupt interrupt;
    LIST(ScheduleSearch) searches;
    void *user;
} ScheduleListing;

/* The part of `tagged` that was rebuilt, as in ListedSchedule. */
const char *schedule_code(Pass *pass, const Region *tagged, const Rebuilt *rebuilt);

void carry_searches(Wire *wire, ScheduleListing *listing);

#endif
