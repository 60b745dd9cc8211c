#include "tests/support/device_variant.h"

#include "ast/text.h"
#include "tests/support/snippet.h"
#include "tests/support/workspace.h"

#include <stdlib.h>
#include <string.h>

Device test_gpu(Arena *arena)
{
    Device device = test_device(arena);
    device.gpu = true;
    device.cores = 100;
    device.vector_bytes = 16;
    device.largest_group = 1024;
    device.local_bytes = 48 << 10;
    return device;
}

Specialized specialize_snippet(Arena *arena, VariantRequest request, long m, long n, const char *body,
                               const char *answers)
{
    const char *source =
        arena_format(arena, "#include <math.h>\n#include <stdlib.h>\n%s\n{\n%s\n}\n", DEVICE_FUNCTION, body);
    request.program = import_snippet(arena, source);
    request.arguments = (const long[]){m, n, 0, 0, 0};
    request.forced = true;
    for (const char *equals; (equals = strchr(answers, '='));) {
        char *end = NULL;
        Answer answer = {arena_string(arena, answers, (size_t)(equals - answers)), (int)strtol(equals + 1, &end, 10)};
        PUSH(arena, request.answers, answer);
        answers = end + strspn(end, " ");
    }
    Variant variant = generate_variant(arena, &request);
    Text given = {.arena = arena}, steps = {.arena = arena};
    FOR_EACH (choice, variant.choices)
        text_add(&given, "%s=%d ", choice->name, choice->answer);
    FOR_EACH (answer, request.answers)
        assert_contains(text_string(&given), arena_format(arena, "%s=%d ", answer->name, answer->value));
    FOR_EACH (step, variant.steps)
        text_add(&steps, "%s; ", step->description);
    return (Specialized){request.program, variant, text_string(&given), text_string(&steps)};
}

DeviceVariant load_specialized(Arena *arena, const Specialized *specialized)
{
    if (!specialized->variant.text)
        fail_msg("%s", specialized->variant.refusal.message);
    return load_device_variant(arena, specialized->program, specialized->variant.text);
}
