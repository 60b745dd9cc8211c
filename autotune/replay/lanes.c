/* An order is a number of seconds, and its report is empty. */
#include "autotune/replay/lanes.h"

#include <math.h>
#include <string.h>
#include <time.h>

typedef struct {
    Arena *arena;
    Transport *transport;
} Sleepers;

static void sleep_for(double seconds)
{
    static const double LONGEST_SECONDS = 1e9;
    double whole = 0, part = modf(fmin(seconds, LONGEST_SECONDS), &whole);
    struct timespec rest = {(time_t)whole, (long)(1e9 * part)};
    while (seconds > 0 && nanosleep(&rest, &rest))
        continue;
}

static void begin(void *user, int lane, double seconds)
{
    const Sleepers *sleepers = user;
    if (sleepers->transport)
        transport_send(sleepers->transport, lane + 1, &seconds, sizeof seconds);
    else
        sleep_for(seconds);
}

static int await(void *user)
{
    const Sleepers *sleepers = user;
    if (!sleepers->transport)
        return 0;
    Delivery delivery = transport_receive(sleepers->transport, sleepers->arena, INFINITY, NULL);
    return delivery.gone ? -1 : delivery.rank - 1;
}

Lanes sleeping_lanes(Arena *arena, Transport *transport)
{
    return (Lanes){transport ? transport->size - 1 : 1, begin, await,
                   arena_copy(arena, &(Sleepers){arena, transport}, sizeof(Sleepers))};
}

void serve_lane(Arena *arena, Transport *transport)
{
    for (;;) {
        double seconds = 0;
        Delivery delivery = transport_receive(transport, arena, INFINITY, NULL);
        if (delivery.gone || delivery.bytes.length != sizeof seconds)
            return;
        memcpy(&seconds, delivery.bytes.data, sizeof seconds);
        sleep_for(seconds);
        transport_send(transport, 0, "", 0);
    }
}
