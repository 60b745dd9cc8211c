/* The calls of whet/specializer.h that prepare and block contractions. */
#include "ast/passes/contraction.h"
#include "ast/passes/transform.h"
#include "autotune/specialize/steps.h"

void whet_sink(whet_variant *variant, const whet_loop *loop)
{
    on_loop(variant, loop, FUSION, sink_definitions, "leave to its inner loops the variables of");
}

void whet_promote_accumulators(whet_variant *variant, const whet_loop *loop)
{
    on_loop(variant, loop, PRIVATIZATION, promote_accumulators, "accumulate in variables during");
}

void whet_share_factors(whet_variant *variant, const whet_loop *rows)
{
    on_loop(variant, rows, REASSOCIATION, share_factors, "multiply first the factors that stay the same in");
}

bool whet_is_contraction(const whet_loop *rows, const whet_loop *columns)
{
    if (!rows || !rows->variant->region)
        return false;
    Pass pass = rows->variant->pass;
    Contraction found;
    return find_contraction(&pass, rows->variant->region, rows->iterator, iterator_of(columns), &found);
}

whet_loop *whet_block(whet_variant *variant, const whet_loop *rows, const whet_loop *columns, whet_block_shape shape)
{
    const Symbol *blocks = NULL;
    if (!begin_step(variant, STAGE) || !begin_step(variant, SPLIT) || !require_cpu(variant, "block a contraction"))
        return NULL;
    const Region *blocked =
        block_contraction(&variant->pass, variant->region, iterator_of(rows), iterator_of(columns),
                          (BlockShape){shape.rows, shape.groups, shape.lanes, shape.vectors, shape.depth}, &blocks);
    end_step(variant, blocked, STAGE, "block loop %s by %ld, and pack panels of %ld along loop %s%s", label_of(rows),
             (long)shape.rows * shape.groups, (long)shape.lanes * shape.vectors, label_of(columns),
             shape.depth ? arena_format(variant->arena, ", %d deep", shape.depth) : "");
    return variant->region ? loop_handle(variant, blocks) : NULL;
}
