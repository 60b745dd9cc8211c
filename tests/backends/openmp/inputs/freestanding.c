void f(int n, const float *x, float *out)
{
    for (int i = 0; i < n; i++)
        out[i] = __builtin_fmaxf(__builtin_expf(x[i]), 1 / __builtin_sqrtf(x[i]));
}
