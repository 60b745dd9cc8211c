/* The order of a round is random, so that no rhythm of the machine's can favour a candidate. The next round reverses
 * it, which cancels a steady drift even over a few rounds. */
#include "autotune/tune/interleave.h"

#include "autotune/measure/clock.h"
#include "autotune/measure/median.h"

#include <stdlib.h>

typedef struct {
    Bench *bench;
    const Candidate *candidates;
} Lineup;

Interleaving *interleaving_new(Arena *arena, Sampler sampler, void *user, int count, unsigned long seed)
{
    Interleaving *interleaving = NEW(arena, Interleaving);
    *interleaving = (Interleaving){
        arena, sampler, user, count, .series = NEW_ARRAY(arena, Series, count), .order = NEW_ARRAY(arena, int, count)};
    for (int index = 0; index < count; index++) {
        interleaving->order[index] = index;
        interleaving->series[index].trial.message = "";
    }
    unsigned long mixed = (seed + 1) * 0x9e3779b97f4a7c15;
    for (int part = 0; part < COUNT_OF(interleaving->random); part++)
        interleaving->random[part] = (unsigned short)(mixed >> (16 * (part + 1)));
    return interleaving;
}

static void shuffle(Interleaving *interleaving)
{
    int *order = interleaving->order;
    for (int last = interleaving->count - 1; last > 0; last--) {
        int other = (int)(erand48(interleaving->random) * (last + 1)), moved = order[last];
        order[last] = order[other];
        order[other] = moved;
    }
}

static void take_turn(Interleaving *interleaving, int candidate)
{
    Series *series = &interleaving->series[candidate];
    Trial trial = interleaving->sampler(interleaving->user, candidate);
    interleaving->interrupted = trial.status == TRIAL_INTERRUPTED;
    if (trial.status != TRIAL_OK) {
        series->trial = trial;
        return;
    }
    PUSH(interleaving->arena, series->seconds, trial.seconds);
    if (trial.joules > 0)
        PUSH(interleaving->arena, series->joules, trial.joules);
}

static void take_round(Interleaving *interleaving)
{
    bool reversed = interleaving->rounds++ % 2;
    if (!reversed)
        shuffle(interleaving);
    for (int turn = 0; turn < interleaving->count && !interleaving->interrupted; turn++) {
        int candidate = interleaving->order[reversed ? interleaving->count - 1 - turn : turn];
        if (interleaving->series[candidate].trial.status == TRIAL_OK)
            take_turn(interleaving, candidate);
    }
}

static double middle_of(Arena *arena, SampleList samples)
{
    size_t bytes = (size_t)samples.count * sizeof *samples.items;
    return samples.count ? median(arena_copy(arena, samples.items, bytes), samples.count) : 0;
}

void interleaving_sample(Interleaving *interleaving, Rounds rounds)
{
    double now = clock_seconds(), end = now + rounds.seconds;
    while (!interleaving->interrupted && interleaving->rounds < rounds.most &&
           (interleaving->rounds < rounds.least || now + interleaving->round_seconds < end)) {
        take_round(interleaving);
        interleaving->round_seconds = clock_seconds() - now;
        now += interleaving->round_seconds;
    }
    for (Series *series = interleaving->series; series < interleaving->series + interleaving->count; series++)
        if (series->trial.status == TRIAL_OK) {
            series->trial.seconds = middle_of(interleaving->arena, series->seconds);
            series->trial.joules = middle_of(interleaving->arena, series->joules);
        }
}

static Trial sample_on_bench(void *user, int candidate)
{
    const Lineup *lineup = user;
    return bench_turn(lineup->bench, lineup->candidates[candidate]);
}

Interleaving *interleaving_begin(Arena *arena, Bench *bench, const Candidate *candidates, int count)
{
    Lineup *lineup = arena_copy(arena, &(Lineup){bench, candidates}, sizeof *lineup);
    Interleaving *interleaving =
        interleaving_new(arena, sample_on_bench, lineup, count, (unsigned long)(1e6 * clock_seconds()));
    for (int index = 0; index < count; index++) {
        interleaving->series[index].trial = bench_admit(bench, candidates[index]);
        interleaving->interrupted |= interleaving->series[index].trial.status == TRIAL_INTERRUPTED;
    }
    return interleaving;
}

void interleaving_end(Interleaving *interleaving)
{
    const Lineup *lineup = interleaving->user;
    for (int index = 0; index < interleaving->count; index++)
        bench_dismiss(lineup->bench, lineup->candidates[index]);
}

Interleaving *interleave(Arena *arena, Bench *bench, const Candidate *candidates, int count, Rounds rounds)
{
    Interleaving *interleaving = interleaving_begin(arena, bench, candidates, count);
    interleaving_sample(interleaving, rounds);
    interleaving_end(interleaving);
    return interleaving;
}

SpeedupInterval series_speedup(const Series *base, const Series *other)
{
    if (base->trial.status != TRIAL_OK || other->trial.status != TRIAL_OK)
        return (SpeedupInterval){0};
    int pairs = base->seconds.count < other->seconds.count ? base->seconds.count : other->seconds.count;
    return ratio_interval(base->seconds.items, other->seconds.items, pairs);
}
