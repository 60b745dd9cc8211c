/* How often a duel claims a gain, on made-up timings. The dice are seeded, and a duel's time is nil or endless, so each
 * count is the same on any machine. */
#include "autotune/search/dice.h"
#include "autotune/tune/duel.h"
#include "tests/support/workspace.h"

#include <math.h>
#include <stdlib.h>

enum { DUELS = 1000 };

typedef enum { QUIET, NOISY, SPIKES, TWO_SPEEDS, WARMING, RHYTHM, WANDERING, NOISE_COUNT } Noise;

typedef struct {
    Noise noise;
    double gain; /* the challenger's true one */
    Dice dice;
    int turns, failing_turn;
    double level;
} Machine;

static double normal(Machine *machine)
{
    double radius = sqrt(-2 * log(1 - erand48(machine->dice.state)));
    return radius * cos(2 * M_PI * erand48(machine->dice.state));
}

static double disturbance(Machine *machine)
{
    double chance = erand48(machine->dice.state);
    switch (machine->noise) {
    case NOISY:
        return exp(0.25 * normal(machine));
    case SPIKES:
        return chance < 0.2 ? 1 + 50 * chance : 1;
    case TWO_SPEEDS:
        return chance < 0.5 ? 1.6 : 1;
    case WARMING:
        return 1 + 10.0 / (5 + machine->turns);
    case RHYTHM:
        return machine->turns % 2 ? 1.3 : 1;
    case WANDERING:
        return exp(machine->level += 0.1 * normal(machine));
    default:
        return 1;
    }
}

static Trial sample(void *user, int candidate)
{
    Machine *machine = user;
    if (++machine->turns == machine->failing_turn)
        return (Trial){.status = TRIAL_CRASHED, .message = "crashed"};
    double seconds = disturbance(machine) * exp(0.02 * normal(machine));
    return (Trial){.message = "",
                   .seconds = candidate == DUEL_CHALLENGER ? seconds / machine->gain : seconds,
                   .joules = candidate == DUEL_CHALLENGER ? 2 * seconds : seconds};
}

typedef struct {
    int wins, covered;
} Tally;

static Tally hold_duels(Noise noise, double gain, DuelTerms terms)
{
    Tally tally = {0};
    terms.least_gain = 1 / 0.97;
    for (unsigned long seed = 0; seed < DUELS; seed++) {
        Arena *arena = arena_new();
        Machine machine = {noise, gain, .dice = dice_from(seed)};
        terms.expected_gain = sample(&machine, DUEL_HOLDER).seconds; /* as from a race of one round */
        terms.expected_gain /= sample(&machine, DUEL_CHALLENGER).seconds;
        Interleaving *pair = interleaving_new(arena, sample, &machine, DUEL_COUNT, seed);
        tally.wins += duel_is_won(pair, terms);
        SpeedupInterval interval = duel_gain(pair, false);
        tally.covered += interval.low <= gain && gain <= interval.high;
        arena_free(arena);
    }
    return tally;
}

/* 40 pairs, and 160 at a second look; 3 and 12; 2 and 3. */
static const DuelTerms LENGTHS[] = {
    {.seconds = INFINITY, .allowance = INFINITY}, {.allowance = INFINITY}, {.seconds = 0}};

/* Even a challenger that lost its race gets a duel here, which only makes a claim likelier. */
static void an_identical_variant_claims_a_gain_in_under_a_twentieth_of_duels(void **state)
{
    (void)state;
    for (Noise noise = QUIET; noise < NOISE_COUNT; noise++)
        for (int length = 0; length < COUNT_OF(LENGTHS); length++)
            assert_in_range(hold_duels(noise, 1, LENGTHS[length]).wins, 0, DUELS / 20 - 1);
}

static void a_real_gain_is_found_through_the_noise(void **state)
{
    (void)state;
    assert_in_range(hold_duels(QUIET, 1.06, LENGTHS[0]).wins, DUELS * 99 / 100, DUELS);
    for (Noise noise = QUIET; noise < NOISE_COUNT; noise++)
        assert_in_range(hold_duels(noise, 1.4, LENGTHS[0]).wins, DUELS * 99 / 100, DUELS);
}

static void a_gain_within_the_margin_is_a_tie(void **state)
{
    (void)state;
    assert_int_equal(hold_duels(QUIET, 1.005, LENGTHS[0]).wins, 0);
}

static void an_obvious_gain_is_not_lost_for_want_of_pairs(void **state)
{
    (void)state;
    assert_in_range(hold_duels(NOISY, 4, LENGTHS[2]).wins, DUELS * 99 / 100, DUELS);
}

static void the_interval_holds_the_true_gain(void **state)
{
    (void)state;
    for (Noise noise = QUIET; noise < NOISE_COUNT; noise++)
        assert_in_range(hold_duels(noise, 3, LENGTHS[0]).covered, DUELS * 94 / 100, DUELS);
    assert_in_range(hold_duels(NOISY, 3, LENGTHS[0]).covered, 0, DUELS * 99 / 100);
    assert_in_range(hold_duels(QUIET, 3, LENGTHS[1]).covered, DUELS * 93 / 100, DUELS * 97 / 100);
}

static void energy_can_decide_against_time(void **state)
{
    (void)state;
    DuelTerms terms = LENGTHS[0];
    terms.by_energy = true;
    assert_int_equal(hold_duels(QUIET, 3, terms).wins, 0);
}

static void a_failure_wins_nothing(void **state)
{
    Machine machine = {QUIET, 3, dice_from(0), .failing_turn = 9};
    Interleaving *pair = interleaving_new(*state, sample, &machine, DUEL_COUNT, 0);
    assert_false(duel_is_won(pair, (DuelTerms){INFINITY, INFINITY, .least_gain = 1.03, .expected_gain = 3}));
    assert_int_equal(duel_gain(pair, false).pairs, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_identical_variant_claims_a_gain_in_under_a_twentieth_of_duels),
        cmocka_unit_test(a_real_gain_is_found_through_the_noise),
        cmocka_unit_test(a_gain_within_the_margin_is_a_tie),
        cmocka_unit_test(an_obvious_gain_is_not_lost_for_want_of_pairs),
        cmocka_unit_test(the_interval_holds_the_true_gain),
        cmocka_unit_test(energy_can_decide_against_time),
        ARENA_TEST(a_failure_wins_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
