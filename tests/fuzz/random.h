/* Seeded random numbers (SplitMix64), which are the same on every machine. */
#ifndef WHET_TESTS_FUZZ_RANDOM_H
#define WHET_TESTS_FUZZ_RANDOM_H

#include "ast/arena.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t state;
} Random;

#define ONE_OF(random, Type, ...) ((Type[]){__VA_ARGS__})[below(random, COUNT_OF(((Type[]){__VA_ARGS__})))]
#define WORD(random, ...) ONE_OF(random, const char *, __VA_ARGS__)

/* The next 64 bits. */
uint64_t random_bits(Random *random);

/* From 0 to `limit` - 1; 0 if there is no such number. */
int below(Random *random, int limit);

/* True `percent` times in 100. */
bool chance(Random *random, int percent);

#endif
