/* A table of sums, such as the distances between two sets of points. This says how each loop is to run, and leaves to
 * the scheduler and the tuner how they nest. */
#include <whet/specializer.h>

static bool applies(const whet_region *region)
{
    const whet_loop *rows = whet_outermost(region), *columns = whet_inner_loops(rows)[0];
    return whet_is_perfect(rows) && whet_is_parallel(rows) && whet_is_parallel(columns) &&
           whet_is_reduction(whet_inner_loops(columns)[0]);
}

static void specialize(whet_variant *variant, const whet_region *region)
{
    const whet_loop *rows = whet_outermost(region), *columns = whet_inner_loops(rows)[0];
    const whet_loop *sum = whet_inner_loops(columns)[0];
    bool on_opencl = whet_is_opencl(whet_device_of(region));
    int width = whet_choose(variant, whet_at(columns, "width"), WHET_VALUES(2, 4, 8, 16, 32), on_opencl ? 32 : 4);
    const whet_loop *tiles = whet_split(variant, columns, width);

    whet_constraints *constraints = whet_constraints_for(region);
    if (on_opencl) {
        whet_tag(constraints, rows, WHET_GROUP, 0);
        whet_tag(constraints, tiles, WHET_GROUP, 0);
        whet_tag(constraints, columns, WHET_LOCAL, width);
    } else {
        whet_tag(constraints, rows, WHET_THREADS, 0);
        whet_tag(constraints, columns, WHET_ILP, 0);
        whet_tag(constraints, sum, WHET_VECTOR, 0);
    }
    whet_prioritize(constraints, tiles, sum);
    whet_schedule(variant, constraints);
}

WHET_SPECIALIZER(scheduled, WHET_NEST, applies, specialize);

WHET_EXAMPLE(products, "void products(int m, int n, const float *x, const float *y, float *out) {"
                       "  for (int i = 0; i < m; i++) for (int j = 0; j < m; j++) {"
                       "    float sum = 0;"
                       "    for (int k = 0; k < n; k++) sum += x[i * n + k] * y[j * n + k];"
                       "    out[i * m + j] = sum; } }");
