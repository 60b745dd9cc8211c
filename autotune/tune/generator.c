/* Generates texts in a child, since specializers and passes may crash or never end. */
#include "autotune/tune/references.h"
#include "autotune/tune/run.h"

#include <math.h>

typedef struct {
    const TuneRequest *tuning;
    VariantRequest request;
    Variant variant;
} Generation;

static void make_variant(Arena *arena, void *data)
{
    Generation *generation = data;
    generation->variant = generation->tuning->generate(arena, &generation->request);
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
    }
    WIRE_LIST(wire, variant->steps);
    FOR_EACH (step, variant->steps) {
        wire_string(wire, &step->pass);
        wire_string(wire, &step->description);
        wire_string(wire, &step->c);
        wire_string(wire, &step->graphviz);
    }
}

VariantRequest variant_request(const Run *run, const Device *device)
{
    const TuneRequest *tuning = run->request;
    return (VariantRequest){.program = tuning->arguments->program,
                            .arguments = tuning->arguments->integers,
                            .exact = tuning->exact,
                            .device = device,
                            .forced = tuning->forced,
                            .without = tuning->without,
                            .only = tuning->only,
                            .deterministic = tuning->deterministic,
                            .preferences = run->preferences};
}

/* Long enough for a large function on a busy machine, and short enough that one hang leaves time for the rest. */
static double time_limit(const TuneRequest *tuning)
{
    return tuning->budget > 0 ? fmin(fmax(tuning->budget / 3, 10), 60) : 60;
}

ChildEnding run_generate(const Run *run, const Device *device, AnswerList answers, bool snapshots, Variant *variant,
                         const char **cause)
{
    Generation generation = {run->request, .request = variant_request(run, device)};
    generation.request.answers = answers;
    generation.request.snapshots = snapshots;
    ChildTask task = {make_variant, carry_variant, &generation, time_limit(run->request), run->request->interrupt};
    ChildEnding ending = child_run(run->arena, &task, cause);
    *variant = generation.variant;
    return ending;
}

ChildEnding run_generate_references(const Run *run, References *references, const char **cause)
{
    return generate_references(run->arena, variant_request(run, NULL), 3 * time_limit(run->request),
                               run->request->interrupt, references, cause);
}
