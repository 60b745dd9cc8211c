/* Two channels through a filter with feedback. Neither loop can be split, but they can run as two tasks. */
#include <math.h>

void saturate(int n, float *left, float *right)
{
    for (int i = 1; i < n; i++)
        left[i] = tanhf(left[i] + 0.5f * left[i - 1]);
    for (int i = 1; i < n; i++)
        right[i] = tanhf(right[i] + 0.25f * right[i - 1]);
}
