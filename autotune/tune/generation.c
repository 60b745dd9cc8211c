#include "autotune/tune/generation.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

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

static void carry_conduct(Wire *wire, Conduct *conduct)
{
    wire_string(wire, &conduct->name);
    carry_remark_strings(wire, &conduct->undoing);
    carry_remark_strings(wire, &conduct->refusal);
    carry_remark_strings(wire, &conduct->invalid);
    WIRE_LIST(wire, conduct->switches);
    FOR_EACH (name, conduct->switches)
        wire_string(wire, name);
    WIRE_LIST(wire, conduct->choices);
    FOR_EACH (name, conduct->choices)
        wire_string(wire, name);
}

static void carry_variant(Wire *wire, void *data)
{
    Variant *variant = &((Generation *)data)->variant;
    wire_string(wire, &variant->text);
    WIRE_VALUE(wire, variant->outlined);
    WIRE_VALUE(wire, variant->refused_line);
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
    Oversight *oversight = ((Generation *)data)->request->oversight;
    if (!oversight)
        return;
    WIRE_LIST(wire, oversight->conduct);
    FOR_EACH (conduct, oversight->conduct)
        carry_conduct(wire, conduct);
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
                            .script = tuning->script,
                            .loaded = tuning->loaded};
}

BenchRequest request_for_bench(const TuneRequest *tuning)
{
    return (BenchRequest){.arguments = tuning->arguments,
                          .toolchain = tuning->toolchain,
                          .exact = tuning->exact,
                          .tolerance = tuning->tolerance,
                          .device_data = tuning->device_data,
                          .refuses_io = tuning->refuses_io,
                          .seed = tuning->seed,
                          .cold = tuning->goal.cold};
}

static ChildEnding generate_once(Arena *arena, const TuneRequest *tuning, const VariantRequest *request, double seconds,
                                 Variant *variant, const char **cause)
{
    Generation generation = {tuning->generate, .request = request};
    ChildEnding ending =
        child_run(arena, &(ChildTask){make_variant, carry_variant, &generation, seconds, tuning->interrupt}, cause);
    *variant = generation.variant;
    return ending;
}

/* Gives a failure the specializer that is to blame, if a loaded one is. */
static ChildEnding generate_overseen(Arena *arena, const TuneRequest *tuning, VariantRequest request, double seconds,
                                     Variant *variant, Mishap *mishap)
{
    Supervision *supervision = tuning->supervision;
    request.loaded = supervision_in_service(supervision, &request);
    double *limits = NEW_ARRAY(arena, double, request.loaded.count);
    for (int index = 0; index < request.loaded.count; index++)
        limits[index] = supervision_limit(supervision, request.loaded.items[index]->name, seconds);
    Witness *shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED) {
        mishap->cause = arena_format(arena, "cannot share memory: %s", strerror(errno));
        return CHILD_CRASHED;
    }
    Oversight oversight = {.witness = shared, .limits = limits};
    request.oversight = &oversight;
    ChildEnding ending = generate_once(arena, tuning, &request, seconds, variant, &mishap->cause);
    Witness witness = *shared;
    munmap(shared, sizeof *shared);
    if (ending == CHILD_DONE)
        supervision_review(supervision, &request, variant, oversight.conduct);
    if (ending == CHILD_DONE || ending == CHILD_INTERRUPTED)
        return ending;

    for (int index = 0; index < request.loaded.count; index++) {
        if (request.loaded.items[index] != (witness.running ? witness.running : witness.latest))
            continue;
        mishap->specializer = request.loaded.items[index];
        mishap->function = !witness.running ? NULL : witness.specializing ? "specialize" : "applies";
        if (witness.running && ending == CHILD_CRASHED && !strcmp(mishap->cause, strsignal(SIGALRM))) {
            ending = CHILD_HUNG;
            mishap->cause = arena_format(arena, "no end after %.2g s", limits[index]);
        }
    }
    mishap->hung = ending == CHILD_HUNG;
    return ending;
}

static bool works_without_loaded(Arena *arena, const TuneRequest *tuning, VariantRequest request, double seconds)
{
    Variant variant;
    const char *cause = NULL;
    request.loaded = (SpecializerList){0};
    return generate_once(arena, tuning, &request, seconds, &variant, &cause) == CHILD_DONE;
}

ChildEnding generate_apart(Arena *arena, const TuneRequest *tuning, const VariantRequest *request, double seconds,
                           Variant *variant, const char **cause)
{
    Supervision *supervision = tuning->supervision;
    if (!supervision)
        return generate_once(arena, tuning, request, seconds, variant, cause);
    supervision->fault = NULL;
    supervision->conduct = (ConductList){0};
    for (VariantRequest rest = *request;;) {
        Mishap mishap = {0};
        ChildEnding ending = generate_overseen(arena, tuning, rest, seconds, variant, &mishap);
        *cause = mishap.cause;
        if (ending == CHILD_DONE || ending == CHILD_INTERRUPTED)
            return ending;
        if (!mishap.specializer || (!mishap.function && !works_without_loaded(arena, tuning, *request, seconds))) {
            supervision->fault = NULL;
            return ending;
        }
        if (!supervision_blame(supervision, request, mishap)) {
            *cause = supervision->fault;
            return ending;
        }
        SpecializerList others = {0};
        FOR_EACH (specializer, rest.loaded)
            if (*specializer != mishap.specializer)
                PUSH(arena, others, *specializer);
        rest.loaded = others;
    }
}
