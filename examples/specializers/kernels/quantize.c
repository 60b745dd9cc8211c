/* For quotient.c: rounds each sample to a whole number of steps, which grow with the level of the noise. */
void quantize(int n, const int *samples, const int *noise, int *steps)
{
    for (int i = 0; i < n; i++)
        steps[i] = samples[i] / (1 + (noise[i] & 255));
}
