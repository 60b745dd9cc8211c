/* Mirrors, and tiles in waves, behind whet/specializer.h. */
#include "ast/passes/mirror.h"
#include "ast/passes/waves.h"
#include "autotune/specialize/steps.h"

long whet_mirror(whet_variant *variant, const whet_loop *loop, const whet_array *array)
{
    SCRIPTED(variant, .loops = {loop}, .array = array);
    double reuse = 0;
    if (require_cpu(variant, "keep a mirror") && begin_on_array(variant, array, STAGE))
        end_step(variant, mirror_array(&variant->pass, variant->region, iterator_of(loop), array->symbol, &reuse),
                 STAGE, "read the columns of %s from a mirror during loop %s", array->label, label_of(loop));
    return !variant->region ? 0 : reuse < 1e18 ? (long)reuse : (long)1e18;
}

bool whet_allows_waves(const whet_loop *rows)
{
    if (!rows || !rows->variant->region || is_left_out(rows->variant, SKEW))
        return false;
    Pass pass = rows->variant->pass;
    const Symbol *bands = NULL;
    return tile_in_waves(&pass, rows->variant->region, rows->iterator, 1, 1, &bands);
}

whet_loop *whet_tile_in_waves(whet_variant *variant, const whet_loop *rows, int height, int width)
{
    SCRIPTED(variant, .loops = {rows}, .numbers = {height, width});
    const Symbol *bands = NULL;
    if (begin_step(variant, SKEW))
        end_step(variant, tile_in_waves(&variant->pass, variant->region, iterator_of(rows), height, width, &bands),
                 SKEW, "run loop %s in waves of tiles, of %d rows by %d columns", label_of(rows), height, width);
    return variant->region ? loop_handle(variant, bands) : NULL;
}
