#include "autotune/tune/exploration.h"

#include "autotune/measure/clock.h"
#include "autotune/record/digest.h"
#include "autotune/tune/generation.h"

#include <math.h>
#include <string.h>

/* A generation has hung if it takes this many times as long as the slowest so far, and at least the least patience. */
static const double FIRST_PATIENCE = 20, LEAST_PATIENCE = 3, PATIENCE_FACTOR = 20;

typedef struct {
    Arena *arena;
    const TuneRequest *tuning;
    Census *census;
    Exploration result;
    LIST(unsigned long) hashes; /* of the texts */
    double slowest;
} Explorer;

static void note_text(Explorer *explorer, const char *text)
{
    unsigned long hash = hash_more(HASH_START, text, strlen(text));
    FOR_EACH (known, explorer->hashes)
        if (*known == hash)
            return;
    PUSH(explorer->arena, explorer->hashes, hash);
}

static void send_probe(Explorer *explorer, Arena *scratch, Probe probe)
{
    Exploration *result = &explorer->result;
    VariantRequest request = request_for_device(explorer->tuning, result->device);
    request.answers = probe.answers;
    request.draw = probe.draw;
    double began = clock_seconds(), patience = explorer->slowest > 0
                                                   ? fmax(LEAST_PATIENCE, PATIENCE_FACTOR * explorer->slowest)
                                                   : FIRST_PATIENCE;
    Variant variant;
    const char *cause = NULL;
    ChildEnding ending = generate_apart(scratch, explorer->tuning, &request, patience, &variant, &cause);
    if (ending != CHILD_DONE) {
        census_miss(explorer->census, ending != CHILD_CRASHED);
        if (!result->failures++)
            result->failure = arena_format(explorer->arena, "%s", cause);
        return;
    }
    explorer->slowest = fmax(explorer->slowest, clock_seconds() - began);
    if (census_add(explorer->census, variant.choices, variant.text && variant.outlined) && variant.text)
        note_text(explorer, variant.text);
    if (!variant.text && !result->refusal)
        result->refusal = arena_format(explorer->arena, "%s", variant.refusal.message);
}

Exploration explore(Arena *arena, const TuneRequest *tuning, const Device *device, double seconds, int probes)
{
    Explorer explorer = {arena, tuning, census_new(arena, tuning->pins, tuning->seed), .result.device = device};
    const Space *space = explorer.result.space = census_space(explorer.census);
    double deadline = seconds > 0 ? clock_seconds() + seconds : INFINITY;
    bool goes_on = true;
    for (int sent = 0; goes_on && (!space->points.count || (clock_seconds() < deadline && (!probes || sent < probes)));
         sent++) {
        Arena *scratch = arena_new();
        Probe probe;
        if ((goes_on = census_next(explorer.census, scratch, &probe)))
            send_probe(&explorer, scratch, probe);
        arena_free(scratch);
    }
    explorer.result.count = census_count(explorer.census);
    explorer.result.texts = explorer.hashes.count;
    return explorer.result;
}

bool exploration_is_exact(const Exploration *exploration)
{
    return exploration->count.complete && !exploration->count.lost;
}
