#include "check.h"

/* Shorter than a vector, which a compiler sees once it has put this address for the variant's argument. */
static float slots[3];

static float f(int n, int first, const float *x)
{
    float sum = 0;
    for (int t = 0; t < n; t++) {
        slots[1] = 0;
        for (int i = 0; i < 16; i++)
            if (x[i] > 0)
                slots[i + first] = x[i] + (float)t;
        sum += slots[1];
    }
    return sum;
}

int main(int argc, char **argv)
{
    (void)argv;
    float x[16] = {1, 2, (float)argc};
    CHECK(f(2 + argc, argc - 1, x) == 2 + 3 + 4);
}
