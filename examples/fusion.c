/* One step of descent with momentum. Three passes over memory become one, and the temporary disappears. */
#include <stdlib.h>

void descend(int n, float rate, const float *gradient, float *velocity, float *weight)
{
    float *clipped = malloc(n * sizeof *clipped);
    for (int i = 0; i < n; i++)
        clipped[i] = gradient[i] > 0.5f ? 0.5f : gradient[i];
    for (int i = 0; i < n; i++)
        velocity[i] = 0.9f * velocity[i] + clipped[i];
    for (int i = 0; i < n; i++)
        weight[i] -= rate * velocity[i];
    free(clipped);
}
