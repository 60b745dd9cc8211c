/* Where a replay's trials take their time: on the other ranks of a job, which sleep through them. */
#ifndef WHET_AUTOTUNE_REPLAY_LANES_H
#define WHET_AUTOTUNE_REPLAY_LANES_H

#include "autotune/cluster/transport.h"
#include "autotune/replay/replay.h"

/* One for each rank but 0. With no transport there is one, in which the caller itself sleeps. */
Lanes sleeping_lanes(Arena *arena, Transport *transport);

/* The other ranks' side. Returns when rank 0 has gone. */
void serve_lane(Arena *arena, Transport *transport);

#endif
