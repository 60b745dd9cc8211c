/* The questions and passes of whet/specializer.h for scans, histograms and sparse rows. */
#include "ast/analysis/access.h"
#include "ast/passes/bins.h"
#include "ast/passes/definitions.h"
#include "ast/passes/draft.h"
#include "ast/passes/guess.h"
#include "ast/passes/keys.h"
#include "ast/passes/padding.h"
#include "ast/passes/scanning.h"
#include "ast/passes/transform.h"
#include "ast/walk.h"
#include "autotune/specialize/steps.h"

bool whet_is_scan(const whet_loop *loop)
{
    if (!whet_is_innermost(loop) || is_left_out(loop->variant, REASSOCIATION))
        return false;
    Pass pass = loop->variant->pass;
    const Region *region = loop->variant->region, *carrying = carry_elements(&pass, region, loop->iterator);
    return scan_in_lanes(&pass, carrying ? carrying : region, loop->iterator, 2) && !whet_is_reduction(loop);
}

/* Those of the loop's reductions whose elements vary. */
static ReductionList bins_of(const whet_loop *loop)
{
    ReductionList bins = {0};
    if (!whet_is_reduction(loop))
        return bins;
    Pass pass = loop->variant->pass;
    const Region *region = reassociate_across(&pass, loop->variant->region, loop->iterator);
    FOR_EACH (reduction, stmt_find_loop(region->body, loop->iterator)->loop.schedule.reductions)
        if (!reduction->target)
            PUSH(pass.arena, bins, *reduction);
    return bins;
}

bool whet_has_bins(const whet_loop *loop)
{
    return bins_of(loop).count > 0;
}

bool whet_has_atomic_bins(const whet_loop *loop)
{
    ReductionList bins = bins_of(loop);
    FOR_EACH (reduction, bins)
        if (!updates_atomically(&loop->variant->pass, reduction) ||
            (scalar_bytes(reduction->symbol->type.scalar) > 4 && !loop->variant->request->device->wide_atomics))
            return false;
    return bins.count > 0;
}

bool whet_is_ragged(const whet_loop *loop)
{
    const whet_loop *rows = whet_parent(loop);
    if (!rows)
        return false;
    Arena *arena = loop->variant->arena;
    const Stmt *around = stmt_find_loop(loop->variant->region->body, rows->iterator),
               *stmt = stmt_find_loop(around, loop->iterator);
    const Expr *runs =
        with_definitions(arena, around, stmt, expr_binary(arena, OP_LESS, stmt->loop.lower, stmt->loop.upper));
    return runs && expr_uses(runs, rows->iterator) && expr_accesses(arena, stmt->location, runs).count;
}

void whet_carry_elements(whet_variant *variant, const whet_loop *loop)
{
    SCRIPTED(variant, .loops = {loop});
    on_loop(variant, loop, PRIVATIZATION, carry_elements, "hand on stored elements in variables during");
}

whet_loop *whet_split_scan(whet_variant *variant, const whet_loop *loop, int size, int blocks)
{
    SCRIPTED(variant, .loops = {loop}, .numbers = {size, blocks});
    const Symbol *summing = NULL;
    if (begin_step(variant, REASSOCIATION))
        end_step(variant, split_scan(&variant->pass, variant->region, iterator_of(loop), size, blocks, &summing),
                 REASSOCIATION, "scan loop %s in rounds of %d blocks of %d", label_of(loop), blocks, size);
    return variant->region ? loop_handle(variant, summing) : NULL;
}

void whet_scan_in_lanes(whet_variant *variant, const whet_loop *loop, int lanes)
{
    SCRIPTED(variant, .loops = {loop}, .numbers = {lanes});
    if (begin_step(variant, REASSOCIATION) && begin_step(variant, PARALLELIZATION))
        end_step(variant, scan_in_lanes(&variant->pass, variant->region, iterator_of(loop), lanes), PARALLELIZATION,
                 "scan loop %s within vectors of %d lanes", label_of(loop), lanes);
}

void whet_scan_in_group(whet_variant *variant, const whet_loop *loop, int items, int lanes, int copies)
{
    SCRIPTED(variant, .loops = {loop}, .numbers = {items, lanes, copies});
    if (begin_step(variant, REASSOCIATION) && begin_step(variant, PARALLELIZATION) &&
        require_opencl(variant, "scan in a work-group"))
        end_step(variant, scan_in_group(&variant->pass, variant->region, iterator_of(loop), items, lanes, copies),
                 PARALLELIZATION, "scan loop %s among the work-items of a group, %ld iterations each", label_of(loop),
                 (long)lanes * copies);
}

whet_loop *whet_copy_bins(whet_variant *variant, const whet_loop *loop, int size, int copies)
{
    SCRIPTED(variant, .loops = {loop}, .numbers = {size, copies});
    if (!begin_step(variant, REASSOCIATION) || !begin_step(variant, PRIVATIZATION))
        return NULL;
    Symbol *tiles =
        symbol_iterator(variant->arena, arena_format(variant->arena, "%s_tile", loop ? loop->iterator->name : ""));
    tiles->label = whet_at(loop, "tiles");
    end_step(variant, copy_bins(&variant->pass, variant->region, iterator_of(loop), size, copies, tiles), PRIVATIZATION,
             "give loop %s %d set%s of bins for each tile of %d", label_of(loop), copies, copies == 1 ? "" : "s", size);
    return variant->region ? loop_handle(variant, tiles) : NULL;
}

whet_loop *whet_stage_keys(whet_variant *variant, const whet_loop *loop, int size)
{
    SCRIPTED(variant, .loops = {loop}, .numbers = {size});
    const Symbol *computing = NULL;
    if (begin_step(variant, DISTRIBUTION))
        end_step(variant, stage_keys(&variant->pass, variant->region, iterator_of(loop), size, &computing),
                 DISTRIBUTION, "compute the keys of loop %s ahead, %d at a time", label_of(loop), size);
    return variant->region ? loop_handle(variant, computing) : NULL;
}

void whet_draft_results(whet_variant *variant, const whet_loop *loop, int tile)
{
    SCRIPTED(variant, .loops = {loop}, .numbers = {tile});
    if (require_cpu(variant, "draft results") && begin_step(variant, STAGE))
        end_step(variant, draft_results(&variant->pass, variant->region, iterator_of(loop), tile), STAGE,
                 "draft the results of loop %s, and inspect its subscripts every %d iterations", label_of(loop), tile);
}

whet_loop *whet_pad(whet_variant *variant, const whet_loop *loop, int group)
{
    SCRIPTED(variant, .loops = {loop}, .numbers = {group});
    if (!begin_step(variant, REASSOCIATION))
        return NULL;
    Symbol *last =
        symbol_iterator(variant->arena, arena_format(variant->arena, "%s_last", loop ? loop->iterator->name : ""));
    last->label = whet_at(loop, "last");
    end_step(variant, pad_reduction(&variant->pass, variant->region, iterator_of(loop), group, last), REASSOCIATION,
             "pad loop %s to groups of %d", label_of(loop), group);
    return variant->region ? loop_handle(variant, last) : NULL;
}

void whet_guess_bins(whet_variant *variant, const whet_loop *loop, int count)
{
    SCRIPTED(variant, .loops = {loop}, .numbers = {count});
    if (require_cpu(variant, "guess bins") && begin_step(variant, PRIVATIZATION))
        end_step(variant, guess_bins(&variant->pass, variant->normalized, variant->region, iterator_of(loop), count),
                 PRIVATIZATION, "guess that loop %s has at most %d bins", label_of(loop), count);
}
