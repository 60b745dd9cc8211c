/* Vectors for a nest of rows. Lanes either share each row, with partial results, or take a row each; and rows that read
 * the same data run side by side, so that it is loaded once for all of them. */
#include "specializers/cpu.h"
#include "specializers/stencil_lanes.h"

enum { WORTH_FETCHING = 8 << 20 };

static bool holds_only_innermost(const whet_loop *loop)
{
    whet_loop *const *inner = whet_inner_loops(loop);
    for (whet_loop *const *each = inner; *each; each++)
        if (!whet_is_innermost(*each))
            return false;
    return *inner;
}

/* Among the arrays that the loops inside `rows` go through, the worst stride along a row, or `across` the rows. */
static whet_stride worst_stride(const whet_loop *rows, bool across)
{
    whet_stride worst = WHET_UNTOUCHED;
    for (whet_loop *const *inner = whet_inner_loops(rows); *inner; inner++)
        for (whet_array *const *array = whet_arrays(*inner); *array; array++) {
            whet_stride stride = whet_stride_of(across ? rows : *inner, *array);
            if (whet_stride_of(*inner, *array) != WHET_FIXED && stride > worst)
                worst = stride;
        }
    return worst;
}

static bool reads_what_rows_share(const whet_loop *rows, const whet_loop *inner)
{
    for (whet_array *const *array = whet_arrays(inner); *array; array++)
        if (whet_stride_of(rows, *array) == WHET_FIXED)
            return true;
    return false;
}

/* A pass over rows that share nothing gains nothing side by side, and memory is then fetched out of order. */
static bool rows_share_data(const whet_loop *rows)
{
    for (whet_loop *const *inner = whet_inner_loops(rows); *inner; inner++)
        if (!reads_what_rows_share(rows, *inner))
            return false;
    return true;
}

/* Gives each lane a row of its own, in as many vectors as the tuner says. */
static bool offer_across(whet_variant *variant, const whet_loop *rows)
{
    bool columns = worst_stride(rows, false) > WHET_CONTIGUOUS && worst_stride(rows, true) < WHET_FAR, better = columns;
    for (whet_loop *const *inner = whet_inner_loops(rows); *inner; inner++)
        better = better || !(can_spread(*inner) || has_lanes(*inner)) || whet_trips(*inner) < whet_lanes(rows);
    long whole = whet_trips(rows) / whet_lanes(rows);
    int usual = whole < 2 ? 1 : worst_stride(rows, true) == WHET_CONTIGUOUS && columns && whole >= 4 ? 4 : 2;
    int vectors = whet_is_parallel(rows)
                      ? whet_choose(variant, whet_at(rows, "across"), WHET_VALUES(0, 1, 2, 3, 4), better ? usual : 0)
                      : 0;
    if (!vectors)
        return false;
    whet_attempt(variant);
    whet_use_lanes(variant, rows, whet_lanes(rows), vectors);
    return whet_keep(variant);
}

static void offer_together(whet_variant *variant, const whet_loop *rows)
{
    bool streams = whet_bytes(rows) > 4 * whet_bytes(whet_inner_loops(rows)[0]);
    int together =
        whet_choose(variant, whet_at(rows, "together"), WHET_VALUES(1, 2, 4), rows_share_data(rows) && streams ? 2 : 1);
    whet_attempt(variant);
    if (together > 1)
        whet_reassociate_across(variant, rows);
    whet_use_lanes(variant, rows, 1, together);
    whet_keep(variant);
}

/* Of several passes over a row, only the first waits for memory. The longest of the others can keep it busy. */
static void offer_prefetching(whet_variant *variant, const whet_loop *rows)
{
    whet_loop *const *passes = whet_inner_loops(rows);
    const whet_loop *longest = passes[1];
    for (int k = 2; longest && passes[k] && passes[k + 1]; k++)
        longest = whet_operations(passes[k]) > whet_operations(longest) ? passes[k] : longest;
    if (!longest)
        return;
    whet_attempt(variant);
    whet_fetch_ahead(variant, longest);
    whet_offer(variant, whet_at(longest, "prefetch"), whet_bytes(rows) > WORTH_FETCHING);
}

void offer_vectors(whet_variant *variant, const whet_loop *loop, bool large)
{
    if (whet_is_innermost(loop)) {
        offer_lanes(variant, loop, large);
        return;
    }
    bool rows = holds_only_innermost(loop) && can_spread(loop) && !whet_is_uneven(loop);
    if ((rows || is_row_of_windows(loop)) && offer_across(variant, loop))
        return;
    for (whet_loop *const *inner = whet_inner_loops(loop); *inner; inner++)
        offer_vectors(variant, *inner, large);
    offer_prefetching(variant, loop);
    if (rows)
        offer_together(variant, loop);
}
