#include "specializers/stencil_lanes.h"

#include "specializers/cpu.h"

enum { DENSE_OPERATIONS = 32 };

bool is_row_of_windows(const whet_loop *loop)
{
    return whet_inner_loops(loop)[0] && whet_trips(loop) > WIDEST_WINDOW && has_only_windows(loop) &&
           !whet_is_uneven(loop) && whet_is_parallel(loop);
}

void offer_row_lanes(whet_variant *variant, const whet_loop *nest, bool large)
{
    if (whet_is_innermost(nest) || is_row_of_windows(nest)) {
        offer_lanes(variant, nest, large);
        whet_attempt(variant);
        whet_overlap_ends(variant, nest);
        whet_offer(variant, whet_at(nest, "overlap"), true);
        return;
    }
    for (whet_loop *const *inner = whet_inner_loops(nest); *inner; inner++)
        offer_row_lanes(variant, *inner, large);
}

bool is_dense(const whet_loop *nest)
{
    return whet_operations(nest) / DENSE_OPERATIONS > whet_bytes(nest);
}
