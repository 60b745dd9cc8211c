/* Seeded random numbers (SplitMix64), which are the same on every machine. */
#ifndef WHET_TESTS_FUZZ_RANDOM_H
#define WHET_TESTS_FUZZ_RANDOM_H

#include "ast/arena.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t state;
} Random;

static uint64_t random_bits(Random *random)
{
    uint64_t bits = random->state += 0x9E3779B97F4A7C15U;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBU;
    return bits ^ bits >> 31;
}

static int below(Random *random, int limit)
{
    return limit > 1 ? (int)(random_bits(random) % (uint64_t)limit) : 0;
}

static bool chance(Random *random, int percent)
{
    return below(random, 100) < percent;
}

#define ONE_OF(random, Type, ...) ((Type[]){__VA_ARGS__})[below(random, COUNT_OF(((Type[]){__VA_ARGS__})))]
#define WORD(random, ...) ONE_OF(random, const char *, __VA_ARGS__)

#endif
