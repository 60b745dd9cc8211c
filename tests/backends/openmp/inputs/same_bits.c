#include "check.h"

/* Vector libm, a refined root, stores worth streaming, products to fuse, a sum, and sums in an array. */
float f(int n, const float *x, const unsigned char *key, float *out, float *bins)
{
    for (int i = 0; i < n; i++)
        out[i] = expf(x[i]) * 0.3f - x[i] * x[i] + 1 / sqrtf(x[i] * x[i] + 2);
    float sum = 0;
    for (int i = 0; i < n; i++)
        sum += x[i] * out[n - 1 - i];
    for (int i = 0; i < n; i++)
        bins[key[i]] += out[i / 2] * 0.7f;
    return sum;
}

/* The rest needs the variant, and so is hidden from import. It prints each different digest of equal calls. */
#ifdef WHET_CONTEXT_1

#ifdef _OPENMP
void omp_set_num_threads(int);
#else
#define omp_set_num_threads(threads) (void)(threads)
#endif

static unsigned long digest(unsigned long hash, const float *values, int count)
{
    for (int i = 0; i < count; i++) {
        unsigned bits;
        memcpy(&bits, values + i, sizeof bits);
        hash = (hash ^ bits) * 1099511628211ul;
    }
    return hash;
}

static unsigned long call(int n, int offset)
{
    float *memory = calloc(2 * (size_t)n + 64, sizeof *memory), *x = memory + offset, *out = x + n + 2 * offset;
    float bins[256] = {0};
    unsigned char *key = calloc((size_t)n, 1);
    for (int i = 0; i < n; i++) {
        x[i] = (float)(i % 1009) / 499 - 1;
        key[i] = (unsigned char)(i % 251);
    }
    float sum = f(n, x, key, out, bins);
    double expected = 0;
    for (int i = 0; i < n; i += 7)
        CHECK(fabs(out[i] - (exp(x[i]) * 0.3 - x[i] * x[i] + 1 / sqrt(x[i] * x[i] + 2))) < 1e-5);
    for (int i = 0; i < n; i++)
        expected += (double)x[i] * out[n - 1 - i];
    CHECK(close_to(sum, expected, 1e-3));
    unsigned long hash = digest(digest(digest(0, &sum, 1), bins, 256), out, n);
    free(memory);
    free(key);
    return hash;
}

int main(void)
{
    static const int SIZES[] = {333, 30011, 3 * N}, THREADS[] = {1, 2, 3, 7, 16}, OFFSETS[] = {0, 1, 3, 4, 13};
    for (int size = 0; size < 3; size++) {
        unsigned long hashes[12];
        for (int k = 0; k < 10; k++) {
            omp_set_num_threads(k < 5 ? THREADS[k] : 2);
            hashes[k] = call(SIZES[size], k < 5 ? 0 : OFFSETS[k - 5]);
        }
#pragma omp parallel for
        for (int k = 10; k < 12; k++)
            hashes[k] = call(SIZES[size], k);
        printf("%d: %lx\n", SIZES[size], hashes[0]);
        for (int k = 1; k < 12; k++)
            if (hashes[k] != hashes[0])
                printf("differs with %s\n", k < 5 ? "threads" : k < 10 ? "offsets" : "a region around it");
    }
}
#endif
