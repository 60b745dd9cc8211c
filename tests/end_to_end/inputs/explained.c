#include "steps.h"

float smooth(int n, const float *x, float *y, float *z)
{
    for (int i = 0; i < n; i++)
        y[i] = 2 * x[i];
    for (int j = 0; j < n; j++)
        y[j] += x[j] * x[j];
    for (int k = 1; k < n; k++)
        z[k] = z[k - 1] / 2 + y[k];
    clear(4, z);
    for (int m = 0; m < n; m++) {
        __asm__("");
    }
    float place = first_negative(n, y);
    return place;
}
