#include "tests/fuzz/random.h"

uint64_t random_bits(Random *random)
{
    uint64_t bits = random->state += 0x9E3779B97F4A7C15U;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBU;
    return bits ^ bits >> 31;
}

int below(Random *random, int limit)
{
    return limit > 1 ? (int)(random_bits(random) % (uint64_t)limit) : 0;
}

bool chance(Random *random, int percent)
{
    return below(random, 100) < percent;
}
