/* For running_sum.c: the sum of each window of `width` samples. */
void box(int n, int width, const short *samples, int *sums)
{
    for (int i = 0; i < n; i++) {
        int sum = 0;
        for (int k = 0; k < width; k++)
            sum += samples[i + k];
        sums[i] = sum;
    }
}
