/* Rank 0's view of the ranks that build and time for it. */
#ifndef WHET_AUTOTUNE_CLUSTER_CREW_H
#define WHET_AUTOTUNE_CLUSTER_CREW_H

#include "autotune/cluster/orders.h"

typedef struct {
    int rank;
    Whereabouts whereabouts;
    DeviceList present; /* on its machine */
    LIST(int) seats;    /* the places among those of the devices that it times on, one at a time */
    bool busy;          /* it owes a report */
    double due;         /* on clock_seconds(), once its order is cancelled; or 0 */
    bool out;           /* it has gone, or been left out */
} Member;

typedef struct Crew {
    Arena *arena;
    Transport *transport;
    Whereabouts own;
    double patience;      /* the seconds that a member has to report on a cancelled order */
    LIST(Member) members; /* rank 1 comes first */
    StringList losses;    /* which ranks are out and why, until the user has been told */
} Crew;

Crew *crew_new(Arena *arena, Transport *transport);

/* The member must not be busy, unless the order is ORDER_CANCEL. */
void crew_send(Crew *crew, Member *member, Order order);

/* The next busy member to report; NULL after the deadline or an interrupt. One that has gone instead, or has
 * outlasted the crew's patience, is then out. */
Member *crew_wait(Crew *crew, double deadline, Interrupt interrupt, Report *report);

/* Sends and waits, while no other member is busy. An interrupt is passed on. With a member that is out, the report has
 * an error. */
Report crew_ask(Crew *crew, Member *member, Order order, Interrupt interrupt);

/* Waits for all that are busy, and leaves out those that report an error. Returns a report for each member. */
Report *crew_gather(Crew *crew, Arena *arena);

/* Sends to all that are not out, and gathers. */
Report *crew_ask_all(Crew *crew, Arena *arena, Order order);

void crew_leave_out(Crew *crew, Member *member, const char *reason);

/* Whether any member is not out. */
bool crew_has_members(const Crew *crew);

#endif
