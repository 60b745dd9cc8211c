/* The stencil calls of whet/specializer.h. */
#include "ast/analysis/access.h"
#include "ast/analysis/cost.h"
#include "ast/passes/bands.h"
#include "ast/passes/sweeps.h"
#include "ast/passes/transform.h"
#include "ast/passes/wavefront.h"
#include "ast/walk.h"
#include "autotune/specialize/steps.h"

_Static_assert((int)WHET_MOST_AXES == (int)MOST_AXES, "the public header must have room for every axis");

/* The part of an access that belongs to one point, and which of the array's fields it is in. */
static long bytes_at_point(Analyzer *analyzer, const Sweeps *sweeps, const Sweep *sweep, const Access *access,
                           const Expr **field)
{
    Arena *arena = analyzer->arena;
    const Expr *element = access->element, *subscripts[MAX_RANK];
    StmtList loops = scope_loops(arena, access->scope);
    long bytes = scalar_bytes(element->type.scalar);
    int followed = 0;
    for (int k = 0; k < element->count; k++) {
        bool follows = false;
        long trips = 1;
        for (int depth = 0; depth < loops.count; depth++) {
            if (!expr_uses(element->operands[k], loops.items[depth]->loop.iterator))
                continue;
            follows = follows || (depth < sweeps->rank && loops.items[depth] == sweep->loops[depth]);
            trips = estimate(analyzer, typical_trips(analyzer, sweeps->region, loops.items[depth]));
        }
        followed += follows;
        bytes *= follows || bytes > 1L << 30 || trips > 1L << 30 ? 1 : trips;
        subscripts[k] = follows || trips > 1 ? expr_index(arena, 0) : element->operands[k];
    }
    *field = expr_element(arena, element->symbol, subscripts);
    return followed >= sweeps->rank ? bytes : 0;
}

static long point_bytes(Analyzer *analyzer, const Sweeps *sweeps)
{
    ExprList fields = {0};
    long total = 0;
    FOR_EACH (sweep, sweeps->sweeps) {
        AccessList accesses = stmt_accesses(analyzer->arena, sweep->stmt, NULL);
        FOR_EACH (access, accesses) {
            const Expr *field = NULL;
            long bytes = bytes_at_point(analyzer, sweeps, sweep, access, &field);
            if (bytes > 0 && !exprs_contain(fields, field)) {
                PUSH(analyzer->arena, fields, field);
                total += bytes;
            }
        }
    }
    return total;
}

whet_stencil whet_stencil_of(const whet_loop *time)
{
    whet_stencil stencil = {0};
    if (!time || !time->variant->region || is_left_out(time->variant, SKEW))
        return stencil;
    Pass pass = time->variant->pass;
    const Sweeps *sweeps = find_sweeps(&pass, time->variant->region, time->iterator);
    for (; sweeps && stencil.rank < sweeps->rank; stencil.rank++) {
        const long *slopes = sweeps->slopes[stencil.rank];
        const Stmt *axis = sweeps->sweeps.items[sweeps->deepest].loops[stencil.rank];
        stencil.axes[stencil.rank] = loop_handle(time->variant, axis->loop.iterator);
        stencil.slopes[stencil.rank] = (int)(slopes[BEHIND] > slopes[AHEAD] ? slopes[BEHIND] : slopes[AHEAD]);
    }
    stencil.point_bytes = sweeps ? point_bytes(pass.analyzer, sweeps) : 0;
    return stencil;
}

/* These passes put their bands on threads. */
static bool begin_banded_step(whet_variant *variant, const char *pass)
{
    return require_cpu(variant, "give bands of rows to threads") && begin_step(variant, PARALLELIZATION) &&
           begin_step(variant, pass);
}

/* What band_count takes for so many a thread. */
static int bands_for(const whet_variant *variant, int each)
{
    long all = (long)each * variant->request->device->cores;
    return !variant->pass.deterministic || each < 1 || each > MOST_BANDS ? each
           : all < MOST_BANDS                                            ? (int)all
                                                                         : MOST_BANDS;
}

void whet_tile_in_time(whet_variant *variant, const whet_loop *time, int steps, const int *tiles, int bands)
{
    SCRIPTED(variant, .loops = {time}, .numbers = {steps, [1 + WHET_MOST_AXES] = bands});
    for (int axis = whet_stencil_of(time).rank; axis-- > 0;)
        pass_call.operands.numbers[1 + axis] = tiles[axis];
    if (begin_banded_step(variant, SKEW))
        end_step(
            variant,
            tile_in_time(&variant->pass, variant->region, iterator_of(time), steps, tiles, bands_for(variant, bands)),
            SKEW, "take leaning tiles through %d steps of loop %s, on threads", steps, label_of(time));
}

whet_loop *whet_compute_per_tile(whet_variant *variant, const whet_loop *first, const whet_loop *last, int rows,
                                 int bands)
{
    SCRIPTED(variant, .loops = {first, last}, .numbers = {rows, bands});
    if (!begin_banded_step(variant, FUSION))
        return NULL;
    const Stmt *loop = find_loop(&variant->pass, variant->region, iterator_of(last));
    const Symbol *band = loop ? derived_iterator(variant->arena, loop, "band") : NULL;
    end_step(variant,
             loop ? compute_per_tile(&variant->pass, variant->region, iterator_of(first), last->iterator, rows,
                                     bands_for(variant, bands), band)
                  : NULL,
             FUSION, "compute from loop %s on for every %d rows of loop %s, on threads", label_of(first), rows,
             label_of(last));
    return variant->region ? loop_handle(variant, band) : NULL;
}

/* Partial results are a reassociation, which the user may have left out. */
static Pass pass_for_skewing(const whet_variant *variant)
{
    Pass pass = variant->pass;
    pass.exact = pass.exact || is_left_out(variant, REASSOCIATION);
    return pass;
}

int whet_row_lag(const whet_loop *rows)
{
    if (!rows || !rows->variant->region || is_left_out(rows->variant, SKEW))
        return 0;
    Pass pass = pass_for_skewing(rows->variant);
    return (int)row_lag(&pass, rows->variant->region, rows->iterator);
}

void whet_skew_rows(whet_variant *variant, const whet_loop *rows, int together, int height)
{
    SCRIPTED(variant, .loops = {rows}, .numbers = {together, height});
    if (!begin_banded_step(variant, SKEW))
        return;
    Pass pass = pass_for_skewing(variant);
    const Region *skewed =
        skew_rows(&pass, variant->region, iterator_of(rows), together, height, bands_for(variant, 1));
    variant->pass.refusal = pass.refusal;
    end_step(variant, skewed, SKEW, "run loop %s as a wavefront, %d rows side by side, on threads", label_of(rows),
             together);
}

void whet_overlap_ends(whet_variant *variant, const whet_loop *loop)
{
    SCRIPTED(variant, .loops = {loop});
    if (require_cpu(variant, "let vectors overlap"))
        on_loop(variant, loop, PARALLELIZATION, overlap_ends, "overlap the first and last vectors of");
}

whet_loop *whet_fuse_steps(whet_variant *variant, const whet_loop *time, int steps)
{
    SCRIPTED(variant, .loops = {time}, .numbers = {steps});
    const Symbol *rounds = NULL;
    if (begin_step(variant, FUSION))
        end_step(variant, fuse_steps(&variant->pass, variant->region, iterator_of(time), steps, &rounds), FUSION,
                 "compute %d sweeps of loop %s in one", steps, label_of(time));
    return variant->region ? loop_handle(variant, rounds) : NULL;
}
