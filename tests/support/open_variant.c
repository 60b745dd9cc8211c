#include "tests/support/open_variant.h"

#include "tests/support/specializing.h"

OpenVariant open_variant(Pass *pass, const char *body)
{
    Arena *arena = pass->arena;
    const char *source = arena_format(
        arena, "#include <math.h>\nvoid f(long n, long m, float s, float *x, float *y, int *k)\n{\n%s\n}\n", body);
    VariantRequest *request = NEW(arena, VariantRequest);
    *request = request_for(pass, source, 1000);
    pass->analyzer->arguments = request->arguments;
    whet_variant *variant = NEW(arena, whet_variant);
    *variant = (whet_variant){.arena = arena, .request = request, .pass = *pass, .region = region_of(pass, source)};
    whet_region *region = NEW(arena, whet_region);
    region->variant = variant;
    whet_attempt(variant);
    return (OpenVariant){variant, region, request, whet_outermost(region), whet_statements(whet_outermost(region))};
}

void assert_variant_refused(whet_variant *variant, const char *reason)
{
    assert_refused(&variant->pass, variant->region, reason);
    whet_undo(variant);
    whet_attempt(variant);
}
