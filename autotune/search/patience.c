/* The wait grows with the number of ways to change the leader, and with how long it took to find. It is shorter where
 * most variants take the same time, as they do when memory is the limit. */
#include "autotune/search/patience.h"

#include <math.h>

/* A time within this factor of the leader's was as good as the leader. */
static const double TIE = 1.01;

/* A space is level if half of its trials came within this factor. */
static const double LEVEL = 1.03;

typedef struct {
    int least, for_each_neighbour, most;
} Wait;

static const Wait USUAL_WAIT = {100, 5, 500}, LEVEL_WAIT = {50, 2, 200};

bool has_nothing_to_gain(const Space *space)
{
    const Point *leader = space_leader(space);
    if (!leader)
        return false;
    double best = score_seconds(leader->score);
    int before = 0, since = 0, level = 0;
    FOR_EACH (point, space->points) {
        if ((*point)->is_repeat || !(*point)->score->timing_count)
            continue;
        double seconds = score_seconds((*point)->score);
        level += seconds <= LEVEL * best;
        if (since || seconds <= TIE * best)
            since++;
        else
            before++;
    }
    Wait wait = 2 * level >= before + since ? LEVEL_WAIT : USUAL_WAIT;
    double by_size = (double)wait.for_each_neighbour * point_neighbour_count(leader);
    return since > fmin(fmax(fmax(wait.least, by_size), before), wait.most);
}
