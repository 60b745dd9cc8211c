/* A member has at most one order at a time, so a report needs no number to say what it answers. */
#include "autotune/cluster/crew.h"

#include "autotune/measure/clock.h"

#include <math.h>

static const double PATIENCE_SECONDS = 20;

Crew *crew_new(Arena *arena, Transport *transport)
{
    Crew *crew = NEW(arena, Crew);
    *crew = (Crew){arena, transport, .own = whereabouts_here(arena), .patience = PATIENCE_SECONDS};
    for (int rank = 1; rank < transport->size; rank++)
        PUSH(arena, crew->members, (Member){.rank = rank});
    return crew;
}

void crew_leave_out(Crew *crew, Member *member, const char *reason)
{
    const char *host = member->whereabouts.host;
    if (!member->out)
        PUSH(crew->arena, crew->losses,
             arena_format(crew->arena, "rank %d%s%s is left out: %s", member->rank, host ? " on " : "",
                          host ? host : "", reason));
    member->out = true;
}

bool crew_has_members(const Crew *crew)
{
    FOR_EACH (member, crew->members)
        if (!member->out)
            return true;
    return false;
}

void crew_send(Crew *crew, Member *member, Order order)
{
    bool cancels = order.kind == ORDER_CANCEL;
    if (cancels && member->due > 0)
        return;
    order_send(crew->transport, member->rank, order);
    member->busy |= !cancels;
    member->due = cancels ? clock_seconds() + crew->patience : 0;
}

/* The busy member whose report is due first, if that is by the deadline; or NULL. */
static Member *first_due(const Crew *crew, double deadline)
{
    Member *first = NULL;
    FOR_EACH (member, crew->members)
        if (member->busy && member->due > 0 && member->due <= (first ? first->due : deadline))
            first = member;
    return first;
}

Member *crew_wait(Crew *crew, double deadline, Interrupt interrupt, Report *report)
{
    for (;;) {
        Member *late = first_due(crew, deadline);
        Delivery delivery = transport_receive(crew->transport, crew->arena, late ? late->due : deadline, interrupt);
        if (late && delivery.wait == WAIT_TIMED_OUT) {
            *report = (Report){.error = "it no longer answers"};
            crew_leave_out(crew, late, report->error);
            late->busy = false;
            return late;
        }
        if (delivery.wait != WAIT_DONE)
            return NULL;
        Member *member = &crew->members.items[delivery.rank - 1];
        if (delivery.gone || !report_read(delivery.bytes, report)) {
            *report = (Report){.error = delivery.gone ? "its process has ended" : "it runs another version of whet"};
            crew_leave_out(crew, member, report->error);
        }
        if (member->busy) {
            member->busy = false;
            return member;
        }
    }
}

Report crew_ask(Crew *crew, Member *member, Order order, Interrupt interrupt)
{
    Report report = {.error = "it is left out"};
    if (member->out)
        return report;
    crew_send(crew, member, order);
    if (!crew_wait(crew, INFINITY, interrupt, &report)) {
        crew_send(crew, member, (Order){.kind = ORDER_CANCEL});
        crew_wait(crew, INFINITY, NULL, &report);
    }
    return report;
}

Report *crew_gather(Crew *crew, Arena *arena)
{
    Report *reports = NEW_ARRAY(arena, Report, crew->members.count);
    FOR_EACH (awaited, crew->members)
        for (Report report; awaited->busy;) {
            Member *member = crew_wait(crew, INFINITY, NULL, &report);
            reports[member->rank - 1] = report;
            if (report.error)
                crew_leave_out(crew, member, report.error);
        }
    return reports;
}

Report *crew_ask_all(Crew *crew, Arena *arena, Order order)
{
    FOR_EACH (member, crew->members)
        if (!member->out)
            crew_send(crew, member, order);
    return crew_gather(crew, arena);
}
