#include "tests/support/specializing.h"

#include "ast/text.h"
#include "tests/support/snippet.h"

const Device CPU = {.kind = DEVICE_CPU,
                    .cores = 4,
                    .vector_bytes = 32,
                    .cache_bytes = {32 << 10, 512 << 10, 16 << 20},
                    .instructions = "avx2,fma"};

VariantRequest request_for(Pass *pass, const char *source, long n)
{
    long *arguments = NEW_ARRAY(pass->arena, long, MAX_PARAMETERS);
    arguments[0] = n;
    return (VariantRequest){.program = import_snippet(pass->arena, source), .arguments = arguments, .device = &CPU};
}

const char *steps_of(Pass *pass, VariantRequest request)
{
    Variant variant = generate_variant(pass->arena, &request);
    Text text = {.arena = pass->arena};
    assert_non_null(variant.text);
    for (int k = 0; k + 1 < variant.steps.count; k++)
        text_add(&text, "%s; ", variant.steps.items[k].description);
    return text_string(&text);
}
