/* The finalists under --objective accuracy. The search looks for speed as ever, and so meets many variants that are
 * nearly the fastest. Their errors in the trials are of one input, and only say which deserve a closer look. */
#include "autotune/tune/run.h"

#include <math.h>

enum { MOST_POOLED = 16 };

static const double LEAST_SECONDS = 0.5, UNLIMITED_SECONDS = 5;

static Contender *contender_at(const Point *point)
{
    return point->score->variant;
}

/* Equal errors keep their order. */
static void sort_by_error(PointList points)
{
    for (int next = 1; next < points.count; next++) {
        const Point *point = points.items[next];
        int place = next;
        for (; place > 0 && contender_at(points.items[place - 1])->error > contender_at(point)->error; place--)
            points.items[place] = points.items[place - 1];
        points.items[place] = point;
    }
}

/* The fastest, and then the likeliest of those within the slowdown. */
static PointList shortlist(const Run *run, const Contest *contest)
{
    PointList ranking = space_ranking(run->arena, &contest->search->space), listed = {0};
    FOR_EACH (point, ranking) {
        const Score *score = (*point)->score;
        if (score->outcome != OUTCOME_TIMED ||
            (listed.count &&
             score_seconds(score) > run->request->goal.slowdown * score_seconds(listed.items[0]->score)))
            continue;
        contender_at(*point)->error = contender_at(*point)->trial.error;
        PUSH(run->arena, listed, *point);
    }
    if (listed.count)
        sort_by_error((PointList){listed.items + 1, listed.count - 1});
    listed.count = listed.count < MOST_POOLED ? listed.count : MOST_POOLED;
    return listed;
}

static void pool_errors(Run *run, Contest *contest, PointList points)
{
    Contender *pooled[MOST_POOLED + 2] = {NULL}; /* the original comes first */
    int count = 1;
    FOR_EACH (point, points)
        pooled[count++] = contender_at(*point);
    if (contest->incumbent)
        pooled[count++] = contest->incumbent;
    Candidate candidates[COUNT_OF(pooled)];
    double errors[COUNT_OF(pooled)];
    for (int index = 0; index < count; index++)
        candidates[index] = candidate_of(contest, pooled[index]);

    run_report(run, EVENT_STAGE, contest, "comparing errors");
    double budget = run->request->budget;
    double seconds = budget > 0 ? fmax(POOLING_SHARE * budget / run->contests.count, LEAST_SECONDS) : UNLIMITED_SECONDS;
    if (!run_pool_errors(run, candidates, count, run->interrupted ? 0 : seconds, errors) && !*run->request->interrupt)
        run_report(run, EVENT_NOTE, NULL, "there are no rounding errors to compare, so the fastest variant wins");
    contest->original_error = errors[0];
    for (int index = 1; index < count; index++)
        pooled[index]->error = errors[index];
}

PointList most_accurate(Run *run, Contest *contest, int most)
{
    PointList points = shortlist(run, contest), picked = {0};
    pool_errors(run, contest, points);
    sort_by_error(points);

    /* Variants that differ only in their schedules have the very same error, and the fastest stands for them all. */
    FOR_EACH (point, points) {
        const Point **last = picked.count ? &picked.items[picked.count - 1] : NULL;
        if (last && contender_at(*last)->error == contender_at(*point)->error)
            *last = score_seconds((*point)->score) < score_seconds((*last)->score) ? *point : *last;
        else if (picked.count < most && isfinite(contender_at(*point)->error))
            PUSH(run->arena, picked, *point);
    }
    return picked;
}
