#include "autotune/tune/generation.h"

typedef struct {
    Variant (*generate)(Arena *arena, const VariantRequest *request);
    const VariantRequest *request;
    Variant variant;
} Generation;

static void make_variant(Arena *arena, void *data)
{
    Generation *generation = data;
    generation->variant = generation->generate(arena, generation->request);
}

static void carry_remark_strings(Wire *wire, Remark *remark)
{
    wire_string(wire, &remark->location.file);
    wire_string(wire, &remark->message);
}

static void carry_account(Wire *wire, LoopAccount *loop)
{
    wire_string(wire, &loop->location.file);
    wire_string(wire, &loop->label);
    WIRE_LIST(wire, loop->done);
    FOR_EACH (step, loop->done)
        wire_string(wire, step);
    carry_remark_strings(wire, &loop->obstacle);
    wire_string(wire, &loop->hint);
}

static void carry_variant(Wire *wire, void *data)
{
    Variant *variant = &((Generation *)data)->variant;
    wire_string(wire, &variant->text);
    WIRE_VALUE(wire, variant->outlined);
    WIRE_VALUE(wire, variant->refusal);
    carry_remark_strings(wire, &variant->refusal);
    WIRE_LIST(wire, variant->notes);
    FOR_EACH (note, variant->notes)
        carry_remark_strings(wire, note);
    WIRE_LIST(wire, variant->loops);
    FOR_EACH (loop, variant->loops)
        carry_account(wire, loop);
    WIRE_LIST(wire, variant->choices);
    FOR_EACH (choice, variant->choices) {
        wire_string(wire, &choice->name);
        WIRE_LIST(wire, choice->values);
        WIRE_LIST(wire, choice->labels);
        FOR_EACH (label, choice->labels)
            wire_string(wire, label);
    }
    WIRE_LIST(wire, variant->steps);
    FOR_EACH (step, variant->steps) {
        wire_string(wire, &step->pass);
        wire_string(wire, &step->description);
        wire_string(wire, &step->c);
        wire_string(wire, &step->graphviz);
        wire_string(wire, &step->command);
        wire_string(wire, &step->specializer);
        wire_string(wire, &step->claim);
    }
}

VariantRequest request_for_device(const TuneRequest *tuning, const Device *device)
{
    return (VariantRequest){.program = tuning->arguments->program,
                            .arguments = tuning->arguments->integers,
                            .exact = tuning->exact,
                            .device = device,
                            .forced = tuning->forced,
                            .without = tuning->without,
                            .only = tuning->only,
                            .deterministic = tuning->deterministic,
                            .loaded = tuning->loaded};
}

ChildEnding generate_apart(Arena *arena, const TuneRequest *tuning, const VariantRequest *request, double seconds,
                           Variant *variant, const char **cause)
{
    Generation generation = {tuning->generate, .request = request};
    ChildEnding ending =
        child_run(arena, &(ChildTask){make_variant, carry_variant, &generation, seconds, tuning->interrupt}, cause);
    *variant = generation.variant;
    return ending;
}
