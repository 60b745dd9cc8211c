/* The calls of whet/specializer.h that prepare, block and tile contractions. */
#include "ast/passes/contraction.h"
#include "ast/passes/tiled_nest.h"
#include "ast/passes/transform.h"
#include "ast/walk.h"
#include "autotune/specialize/steps.h"

void whet_sink(whet_variant *variant, const whet_loop *loop)
{
    SCRIPTED(variant, .loops = {loop});
    on_loop(variant, loop, FUSION, sink_definitions, "leave to its inner loops the variables of");
}

void whet_promote_accumulators(whet_variant *variant, const whet_loop *loop)
{
    SCRIPTED(variant, .loops = {loop});
    on_loop(variant, loop, PRIVATIZATION, promote_accumulators, "accumulate in variables during");
}

void whet_share_factors(whet_variant *variant, const whet_loop *rows)
{
    SCRIPTED(variant, .loops = {rows});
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

static whet_loop *block(whet_variant *variant, const whet_loop *rows, const whet_loop *columns, BlockShape shape)
{
    Arena *arena = variant->arena;
    const Symbol *blocks = NULL;
    if (!begin_step(variant, STAGE) || !begin_step(variant, SPLIT) || !require_cpu(variant, "block a contraction"))
        return NULL;
    const Region *blocked =
        block_contraction(&variant->pass, variant->region, iterator_of(rows), iterator_of(columns), shape, &blocks);
    end_step(variant, blocked, STAGE, "block loop %s by %ld, and pack panels of %ld along loop %s%s%s%s",
             label_of(rows), (long)shape.rows * shape.groups, (long)shape.lanes * shape.vectors, label_of(columns),
             shape.strips > 1 ? arena_format(arena, ", %d at a time", shape.strips) : "",
             shape.bunch ? arena_format(arena, ", and bunches of %ld rows", (long)shape.rows * shape.bunch) : "",
             shape.depth ? arena_format(arena, ", %d deep", shape.depth) : "");
    return variant->region ? loop_handle(variant, blocks) : NULL;
}

whet_loop *whet_block(whet_variant *variant, const whet_loop *rows, const whet_loop *columns, whet_block_shape shape)
{
    SCRIPTED(variant, .loops = {rows, columns},
             .numbers = {shape.rows, shape.groups, shape.lanes, shape.vectors, shape.depth});
    return block(variant, rows, columns,
                 (BlockShape){shape.rows, shape.groups, shape.lanes, shape.vectors, shape.depth, 0, 0});
}

whet_loop *whet_block_in_strips(whet_variant *variant, const whet_loop *rows, const whet_loop *columns,
                                whet_block_shape shape, int strips, int bunch)
{
    SCRIPTED(variant, .loops = {rows, columns},
             .numbers = {shape.rows, shape.groups, shape.lanes, shape.vectors, shape.depth, strips, bunch});
    return block(variant, rows, columns,
                 (BlockShape){shape.rows, shape.groups, shape.lanes, shape.vectors, shape.depth, strips, bunch});
}

static long iterations_of(whet_variant *variant, StmtList loops)
{
    long product = 1;
    FOR_EACH (loop, loops)
        if (__builtin_mul_overflow(product, whet_trips(loop_handle(variant, (*loop)->loop.iterator)), &product))
            return ENDLESS;
    return product;
}

whet_tiling whet_tiling_of(const whet_loop *top, const whet_loop *columns)
{
    whet_variant *variant = top ? top->variant : NULL;
    if (!variant || !variant->region)
        return (whet_tiling){0};
    Pass pass = variant->pass;
    TiledNest nest;
    if (!find_tileable_nest(&pass, variant->region, top->iterator, iterator_of(columns), &nest))
        return (whet_tiling){0};
    whet_tiling tiling = {iterations_of(variant, nest.batches),
                          iterations_of(variant, nest.sides[ROWS]),
                          iterations_of(variant, nest.sides[COLUMNS]),
                          loop_handle(variant, nest.depth->loop.iterator),
                          .steps = nest.steps,
                          .matrix_units = nest.product.sum && !pass.exact && variant->request->device->matrix_units};
    FOR_EACH (staged, nest.staged)
        *(staged->side == ROWS ? &tiling.row_bytes : &tiling.column_bytes) += scalar_bytes(staged->value->type.scalar);
    return tiling;
}

void whet_use_tiles(whet_variant *variant, const whet_loop *top, const whet_loop *columns, whet_tile_shape shape)
{
    SCRIPTED(variant, .loops = {top, columns},
             .numbers = {shape.row_items, shape.column_items, shape.rows, shape.columns, shape.lanes, shape.depth,
                         shape.matrix_units});
    if (!begin_step(variant, STAGE) || !begin_step(variant, PARALLELIZATION) ||
        !require_opencl(variant, "give tiles to work-groups"))
        return;
    TileShape tile = {shape.row_items, shape.column_items, shape.rows,        shape.columns,
                      shape.lanes,     shape.depth,        shape.matrix_units};
    const Device *device = variant->request->device;
    end_step(variant,
             shape.matrix_units && !device->matrix_units
                 ? refuse(&variant->pass, variant->region->location, "%s has no matrix units", device->name)
                 : use_tiles(&variant->pass, variant->region, iterator_of(top), iterator_of(columns), tile,
                             device->local_bytes),
             PARALLELIZATION,
             "run loop %s on work-groups, in tiles of %ld by %ld along loop %s, staged in local memory %d deep%s",
             label_of(top), (long)shape.row_items * shape.rows, (long)shape.column_items * shape.columns,
             label_of(columns), shape.depth, shape.matrix_units ? ", with the matrix units" : "");
}
