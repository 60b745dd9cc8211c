/* A variant knows which of its loops could run in parallel and do not. Only the search knows why: other variants that
 * ran them so were slower, or failed, or were never timed. */
#include "autotune/tune/hints.h"
#include "autotune/tune/run.h"

#include <string.h>

/* The variants that ran one loop in parallel. */
typedef struct {
    const Contender *fastest; /* NULL if none has a time */
    int timed;
    const char *failure; /* why the first that has none was turned down */
} Rivals;

static Rivals rivals_for(const Contest *contest, int loop)
{
    Rivals rivals = {0};
    FOR_EACH (each, contest->contenders) {
        const Contender *contender = *each;
        if (loop >= contender->variant.loops.count || contender->variant.loops.items[loop].fate != FATE_PARALLEL)
            continue;
        if (contender->score.outcome == OUTCOME_FAILED) {
            rivals.failure = rivals.failure ? rivals.failure : contender->failure;
            continue;
        }
        rivals.timed++;
        if (!rivals.fastest || score_seconds(&contender->score) < score_seconds(&rivals.fastest->score))
            rivals.fastest = contender;
    }
    return rivals;
}

static const char *hint_after_losing(const Run *run, const DeviceResult *result)
{
    if (!result->original_won)
        return "nothing, at these sizes; if production uses others, tune at those too";
    if (result->device->kind != DEVICE_CPU && !run->request->device_data)
        return "copies to and from the device were timed too; if the arrays can stay there, tune with --data device";
    return "the original is as fast at these sizes; tune at larger ones, or tune a caller that does more work";
}

static void judge_legal_loop(const Run *run, const Contest *contest, const DeviceResult *result, int index,
                             LoopAccount *loop)
{
    Rivals rivals = rivals_for(contest, index);
    const char *message;
    if (rivals.fastest) {
        loop->fate = FATE_SLOWER;
        message = arena_format(run->arena, "%d variant%s ran it in parallel, and %stook %.2f times as long as the %s",
                               rivals.timed, rivals.timed == 1 ? "" : "s", rivals.timed == 1 ? "" : "the fastest ",
                               contender_seconds(run, rivals.fastest) / result->trial.seconds,
                               result->original_won ? "original" : "winner");
        if (contender_seconds(run, rivals.fastest) <= result->trial.seconds)
            message = arena_format(run->arena, "a variant ran it in parallel, and was not clearly %s than the %s",
                                   objective_comparative(run->request->goal.objective),
                                   result->original_won ? "original" : "winner");
        loop->hint = hint_after_losing(run, result);
    } else if (rivals.failure) {
        loop->fate = FATE_REJECTED;
        message = arena_format(run->arena, "no variant that ran it in parallel passed: %s", rivals.failure);
        loop->hint = "the journal has each failure; for rounding, --tolerance allows more";
    } else {
        message = "no variant that was timed ran it in parallel";
        loop->hint = run->request->without.count || run->request->only.count || run->request->pins.count
                         ? "--without, --only or --choose may have ruled that out"
                     : contest->exhausted ? "whet has no such schedule for it on this device; try another device"
                                          : "nothing, if another loop of its nest is parallel; else tune for longer";
    }
    loop->obstacle = (Remark){loop->location, message};
}

AccountList judge_loops(const Run *run, const Contest *contest, const DeviceResult *result)
{
    AccountList loops = {0};
    for (int index = 0; index < result->variant.loops.count; index++) {
        LoopAccount loop = result->variant.loops.items[index];
        if (result->original_won) {
            loop.done = (StringList){0};
            if (loop.fate == FATE_MERGED && loop.obstacle.message)
                loop.fate = FATE_ILLEGAL;
            else if (loop.fate == FATE_PARALLEL || loop.fate == FATE_MERGED)
                loop.fate = FATE_UNTRIED;
        }
        if (loop.fate == FATE_MERGED)
            loop.obstacle = (Remark){0};
        if (loop.fate == FATE_UNTRIED)
            judge_legal_loop(run, contest, result, index, &loop);
        else if (loop.obstacle.message)
            loop.hint = hint_for(loop.obstacle.message);
        PUSH(run->arena, loops, loop);
    }
    return loops;
}
