#include "weight.h"

/* Text that is not UTF-8 is added by the test. */
float weighted_dot(int n, const float *x, const float *y)
{
    float sum = 0; /* MARK */
    for (int i = 0; i < n; i++)
        sum += WEIGHT * x[i] * y[i];
    return sum;
}

void recurrence(int n, float *x)
{
    int i = 1;
again:
    if (i < n) {
        x[i] += x[i - 1];
        i++;
        goto again;
    }
    for (int j = 0; j < n; j++)
        if (x[j] > 1e30f)
            return;
}

void shift(int n, const int *x, int *y)
{
    for (int i = 0; i < n; i++)
        y[i] = (x[i] >> 1) + 7;
}
