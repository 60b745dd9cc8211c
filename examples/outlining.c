/* Much arithmetic on little data: worth the copies to an OpenCL device and back. */
#include <math.h>

void density(int n, const float *sample, float *estimate)
{
    for (int i = 0; i < n; i++) {
        float sum = 0;
        for (int j = 0; j < n; j++)
            sum += expf(-8 * (sample[i] - sample[j]) * (sample[i] - sample[j]));
        estimate[i] = sum / n;
    }
}
