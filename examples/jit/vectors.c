/* Specializes vector expressions, and a function in C, while it runs. The second run finds both in the cache.
 *
 *     cc vectors.c $(pkg-config --cflags --libs whet-jit) -o vectors
 *     ./vectors */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <whet/jit.h>

enum { N = 100000 };

static uint8_t pixels[N];
static float weights[N], smoothed[N];

static const char SMOOTH[] = "void smooth(int n, const float *x, float *out)\n"
                             "{\n"
                             "    for (int i = 1; i < n - 1; i++)\n"
                             "        out[i] = (x[i - 1] + 2 * x[i] + x[i + 1]) / 4;\n"
                             "}\n";

static whet_status smooth(whet_jit *jit, const float *signal, whet_error *error)
{
    whet_callable *callable = whet_jit_function(jit, SMOOTH, NULL, error);
    whet_argument arguments[] = {whet_integer(N), WHET_ARRAY(signal, N), WHET_ARRAY(smoothed, N)};
    if (!callable || whet_jit_call(callable, arguments, 3, error) != WHET_OK)
        return error->status;
    printf("smoothed: %g %g %g %g\n", smoothed[4], smoothed[5], smoothed[6], smoothed[7]);
    return WHET_OK;
}

/* `scaled` is never stored, since nobody asks for it. `centred` gets its type by C's rules, and memory from malloc. */
static whet_status centre_and_smooth(whet_jit *jit, whet_error *error)
{
    whet_callable *callable = whet_jit_expressions(
        jit, "scaled = gain * w * p; centred = scaled - mean(scaled); energy = sum(centred * centred)", error);
    double energy = 0;
    whet_argument arguments[] = {whet_named("gain", whet_as(WHET_FLOAT, whet_real(0.5))),
                                 whet_named("w", WHET_ARRAY(weights, N)), whet_named("p", WHET_ARRAY(pixels, N)),
                                 whet_named("energy", WHET_ARRAY(&energy, 1))};
    whet_jit_result centred = {.name = "centred"};
    if (!callable || whet_jit_evaluate(callable, arguments, 4, &centred, 1, error) != WHET_OK)
        return error->status;
    printf("energy: %g, of %zu %s\n", energy, centred.length, centred.type == WHET_FLOAT ? "floats" : "others");
    whet_status status = smooth(jit, centred.memory, error);
    free(centred.memory);
    return status;
}

int main(void)
{
    for (int i = 0; i < N; i++) {
        pixels[i] = (uint8_t)(i % 4);
        weights[i] = 4;
    }
    whet_error error;
    whet_jit *jit = whet_jit_new(NULL, NULL, &error);
    bool succeeded = jit && centre_and_smooth(jit, &error) == WHET_OK;
    if (!succeeded)
        fprintf(stderr, "%s\n", error.message);
    whet_jit_free(jit);
    return !succeeded;
}
