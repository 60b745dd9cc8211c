/* Columns that a nest reads again and again, and that no order of its loops turns into rows, are read from a
 * transposed copy. */
#include "specializers/cpu.h"
#include "specializers/products.h"

enum { SHORTEST_COLUMN = 32, LEAST_REUSE = 4, AMPLE_REUSE = 16 };

typedef enum {
    NO_COLUMNS,
    SHARED_COLUMNS, /* lanes can each take one, and so load along the rows */
    LONE_COLUMNS,
} Columns;

/* The worst among the innermost loops from `loop` inwards. A product packs what it reads. */
static Columns columns_in(const whet_device *device, const whet_loop *loop, const whet_array *array)
{
    Columns worst = NO_COLUMNS;
    for (whet_loop *const *inner = whet_inner_loops(loop); *inner; inner++) {
        Columns columns = columns_in(device, *inner, array);
        worst = columns > worst ? columns : worst;
    }
    const whet_loop *outer = whet_parent(loop);
    if (!whet_is_innermost(loop) || !whet_parent(outer) || whet_stride_of(loop, array) != WHET_FAR ||
        whet_trips(loop) < SHORTEST_COLUMN || product_around(device, loop).count)
        return worst;
    whet_stride across;
    arrays_along(loop, outer, &across);
    return across < WHET_FAR && !whet_is_uneven(outer) && whet_is_parallel(outer) ? SHARED_COLUMNS : LONE_COLUMNS;
}

static void offer_mirror(whet_variant *variant, const whet_device *device, const whet_loop *nest,
                         const whet_array *array)
{
    Columns columns = columns_in(device, nest, array);
    if (columns == NO_COLUMNS)
        return;
    whet_attempt(variant);
    long reuse = whet_mirror(variant, nest, array);
    if (reuse < LEAST_REUSE)
        whet_undo(variant);
    else
        whet_offer(variant, whet_on(array, "mirror"), columns == LONE_COLUMNS && reuse >= AMPLE_REUSE);
}

static bool applies(const whet_region *region)
{
    return !whet_is_opencl(whet_device_of(region));
}

static void specialize(whet_variant *variant, const whet_region *region)
{
    for (whet_loop *const *nest = whet_nests(region); *nest; nest++)
        for (whet_array *const *array = whet_arrays(*nest); *array; array++)
            offer_mirror(variant, whet_device_of(region), *nest, *array);
}

WHET_SPECIALIZER(mirroring, WHET_REGION, applies, specialize);
