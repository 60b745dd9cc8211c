/* Weighs a signal, and blends each sample with its neighbours. Both programs in this folder call it. */
void smooth(int n, float blend, const float *weights, const float *signal, float *out)
{
    for (int i = 1; i < n - 1; i++) {
        float around = weights[i - 1] * signal[i - 1] + weights[i + 1] * signal[i + 1];
        out[i] = (1 - blend) * weights[i] * signal[i] + blend * around / 2;
    }
}
