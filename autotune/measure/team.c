/* When anything else is running, the scheduler may leave two of OpenMP's threads on one processor for seconds. Each
 * then spins away its time slice waiting for the other, and a call of 0.2 ms takes 8 ms, sample after sample. No median
 * removes that, and it would throw out the best variant. */
#include "autotune/measure/team.h"

#include <dlfcn.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

Team team_of(void *library)
{
    /* LLVM's runtime has this entry point too. */
    return (Team)dlsym(library, "GOMP_parallel");
}

static void claim_processor(void *data)
{
    atomic_bool *taken = data;
    int current = sched_getcpu();
    cpu_set_t allowed;
    if (current < 0 || current >= CPU_SETSIZE || !atomic_exchange(&taken[current], true) ||
        sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return;
    for (size_t processor = 0; processor < CPU_SETSIZE; processor++) {
        if (!CPU_ISSET(processor, &allowed) || atomic_exchange(&taken[processor], true))
            continue;
        cpu_set_t alone;
        CPU_ZERO(&alone);
        CPU_SET(processor, &alone);
        sched_setaffinity(0, sizeof alone, &alone);
        sched_setaffinity(0, sizeof allowed, &allowed);
        return;
    }
}

void team_spread(Team team)
{
    atomic_bool taken[CPU_SETSIZE] = {false};
    if (team)
        team(claim_processor, taken, 0, 0);
}

int processor_count(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}
