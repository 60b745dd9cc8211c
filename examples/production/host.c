/* Calls a tuned function on arrays in the host's memory.
 *
 *     whet tune smooth.c --set n=1e6 --set blend=0.5 --default blend -o smooth.json
 *     whet build smooth.json
 *     cc host.c $(pkg-config --cflags --libs whet) -o host
 *     ./host smooth.json */
#include <stdio.h>
#include <whet/whet.h>

enum { N = 1000000, FRAMES = 10 };

static float weights[N], samples[N], out[N];

/* The size and the weights are the same in every call, so they are bound once. */
static whet_function *load(const char *path, whet_error *error)
{
    whet_config *config = whet_config_load(path, error);
    whet_function *general = config ? whet_function_open(config, "smooth", NULL, error) : NULL;
    whet_argument fixed[] = {whet_named("n", whet_integer(N)), whet_named("weights", WHET_ARRAY(weights, N))};
    whet_function *smooth = general ? whet_function_bind(general, fixed, 2, error) : NULL;
    whet_function_free(general);
    whet_config_free(config);
    return smooth;
}

static whet_status process(whet_function *smooth, whet_error *error)
{
    for (int frame = 1; frame <= FRAMES; frame++) {
        for (int i = 0; i < N; i++)
            samples[i] = (float)(frame * (i % 4));
        /* `blend` has a default. */
        whet_argument arguments[] = {whet_named("signal", WHET_ARRAY(samples, N)),
                                     whet_named("out", WHET_ARRAY(out, N))};
        if (whet_call(smooth, arguments, 2, error) != WHET_OK)
            return error->status;
    }
    printf("out: %g %g %g %g\n", out[4], out[5], out[6], out[7]);
    return WHET_OK;
}

int main(int argc, char **argv)
{
    for (int i = 0; i < N; i++)
        weights[i] = 2;

    whet_error error;
    whet_function *smooth = load(argc > 1 ? argv[1] : "smooth.json", &error);
    const whet_selection *selection = smooth ? whet_select_entry(smooth, NULL, 0, &error) : NULL;
    if (selection)
        printf("%s, from the %s: %s\n", selection->kind, selection->origin, selection->why);
    bool succeeded = selection && process(smooth, &error) == WHET_OK;
    if (!succeeded)
        fprintf(stderr, "%s\n", error.message);
    whet_selection_free(selection);
    whet_function_free(smooth);
    return !succeeded;
}
