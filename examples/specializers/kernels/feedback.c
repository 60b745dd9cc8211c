/* For estrin.c: a filter that feeds its output back through an exponential, here as a Taylor series. */
void feedback(int n, const float *in, float *out)
{
    float y = 0;
    for (int i = 0; i < n; i++) {
        float x = 0.5f * (in[i] - y);
        // clang-format off
        y = 1 + x * (1 + x * (1 / 2.f + x * (1 / 6.f + x * (1 / 24.f + x * (1 / 120.f + x * (1 / 720.f + x * (1 / 5040.f +
            x * (1 / 40320.f + x * (1 / 362880.f + x * (1 / 3628800.f + x * (1 / 39916800.f)))))))))));
        // clang-format on
        out[i] = y;
    }
}
