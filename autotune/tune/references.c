#include "autotune/tune/references.h"

typedef struct {
    VariantRequest request;
    References references;
} Generation;

static void make_references(Arena *arena, void *data)
{
    Generation *generation = data;
    generation->references = (References){generate_reference(arena, &generation->request, REFERENCE_ORIGINAL),
                                          generate_reference(arena, &generation->request, REFERENCE_IMPORTED),
                                          generate_reference(arena, &generation->request, REFERENCE_PRECISE)};
}

static void carry_references(Wire *wire, void *data)
{
    References *references = &((Generation *)data)->references;
    wire_string(wire, &references->original);
    wire_string(wire, &references->imported);
    wire_string(wire, &references->precise);
}

ChildEnding generate_references(Arena *arena, VariantRequest request, double seconds, Interrupt interrupt,
                                References *references, const char **cause)
{
    Device host = cpu_device(arena);
    request.device = &host;
    Generation generation = {.request = request};
    ChildTask task = {make_references, carry_references, &generation, seconds, interrupt};
    ChildEnding ending = child_run(arena, &task, cause);
    *references = generation.references;
    return ending;
}
