/* A spectrum in decibels, and its total power: three plain loops and a temporary, as one would first write them. */
#include <math.h>
#include <stdlib.h>

float kernel(int n, const float *real, const float *imaginary, float *level)
{
    float *power = malloc(n * sizeof *power);
    for (int i = 0; i < n; i++)
        power[i] = real[i] * real[i] + imaginary[i] * imaginary[i];
    for (int i = 0; i < n; i++)
        level[i] = 10 * log10f(power[i] + 1e-9f);
    float total = 0;
    for (int i = 0; i < n; i++)
        total += power[i];
    free(power);
    return total;
}
