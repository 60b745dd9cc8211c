/* A hand-written kernel is checked on one set of arguments, and a configuration that leaves work out is the fastest. So
 * arguments on which that would not show are refused, and those on which it might not are pointed out. */
#include "autotune/measure/standard_state.h"

#include "ast/text.h"
#include "autotune/measure/number.h"
#include "autotune/measure/places.h"

#include <math.h>
#include <string.h>

static bool has_one_value(const Sample *sample, int slot)
{
    const char *input = sample_contents(sample, SECTION_INPUT, slot);
    size_t width = slot_parameter(sample, slot)->element_bytes, bytes = sample->layout->slots[slot].bytes;
    return bytes > width && !memcmp(input, input + width, bytes - width);
}

/* Returns why the output says nothing of a configuration, or NULL. */
static const char *examine_output(Bench *bench, const Expectation *expectation)
{
    const Sample *sample = &bench->tuned.sample;
    int slot = expectation->slot;
    bool is_result = slot == sample->layout->result;
    const char *name = is_result ? "the result" : arena_format(bench->arena, "`%s`", slot_name(sample, slot));
    const char *input = sample_contents(sample, SECTION_INPUT, slot),
               *expected = expected_contents(sample, expectation);
    if (!is_result && expectation_judge(&bench->checker, sample, expectation, input).status == TRIAL_OK)
        return arena_format(bench->arena, "%s passes as it was filled", name);

    Scalar scalar = slot_parameter(sample, slot)->scalar;
    if (is_result && number_load(scalar, expected) == 0)
        return "the result is 0, as a mere status would be";
    size_t width = (size_t)scalar_bytes(scalar), count = sample->layout->slots[slot].bytes / width, kept = 0, lost = 0;
    for (size_t at = 0; at < count * width; at += width) {
        bool is_kept = !is_result && !memcmp(input + at, expected + at, width);
        kept += is_kept;
        lost += !is_kept && !isfinite(number_load(scalar, expected + at));
    }
    if (kept + lost == count)
        return arena_format(bench->arena, "%s gets nothing but NaN or infinity", name);
    if (lost)
        bench_note(bench, arena_format(bench->arena,
                                       "%zu of the %zu numbers in %s should be NaN or infinite, "
                                       "which may hide mistakes",
                                       lost, count, name));
    if (kept && has_one_value(sample, slot))
        bench_note(bench, arena_format(bench->arena,
                                       "%zu of the %zu numbers in %s should be as they were filled, so a "
                                       "configuration that skips them passes",
                                       kept, count, name));
    return NULL;
}

const char *standard_find_blind_spots(Bench *bench)
{
    const Arguments *arguments = bench->request.arguments;
    StringList faults = {0};
    FOR_EACH (expectation, arguments->standard->expectations) {
        const char *fault = examine_output(bench, expectation);
        if (fault)
            PUSH(bench->arena, faults, fault);
    }
    if (faults.count == arguments->standard->expectations.count) {
        Text text = {.arena = bench->arena};
        text_add(&text, "a wrong configuration of `%s` would pass for right", arguments->program->name);
        FOR_EACH (fault, faults)
            text_add(&text, "%s %s", fault == faults.items ? ":" : ";", *fault);
        text_add(&text, "\n    give the arguments other values, mark the inputs as ReadOnly, or narrow the bound");
        return text_string(&text);
    }
    FOR_EACH (fault, faults)
        bench_note(bench, arena_format(bench->arena, "%s, so its check shows little", *fault));
    for (int slot = 0; slot < arguments->program->parameters.count; slot++)
        if (arguments->program->parameters.items[slot].constant && has_one_value(&bench->tuned.sample, slot))
            bench_note(bench, arena_format(bench->arena,
                                           "`%s` holds one value throughout, so a configuration that reads "
                                           "the wrong element passes",
                                           slot_name(&bench->tuned.sample, slot)));
    return NULL;
}
