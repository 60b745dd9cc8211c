/* All variants come from today's whet, the winner too, so that they differ in nothing but the pass. */
#include "autotune/report/ablation.h"

#include "autotune/specialize/script.h"
#include "autotune/specialize/table.h"
#include "autotune/tune/generation.h"

#include <stdlib.h>
#include <string.h>

enum { GENERATION_SECONDS = 60 };

static const double SECONDS_PER_CANDIDATE = 0.5;

StringList passes_of(Arena *arena, const Entry *entry)
{
    StringList passes = {0};
    FOR_EACH (step, entry->passes)
        if (!names_contain(passes, step->pass))
            PUSH(arena, passes, step->pass);
    return passes;
}

/* `pass` is "" for the whole winner. Without a text, the result has a refusal. */
static Variant generate_without(const Rerun *rerun, const char *pass)
{
    const Entry *entry = rerun->entry;
    VariantRequest request = {.program = rerun->arguments->program,
                              .arguments = rerun->arguments->integers,
                              .exact = !strcmp(entry->math, "exact"),
                              .device = &rerun->device,
                              .forced = rerun->invocation.forced,
                              .without = rerun->invocation.without,
                              .only = rerun->invocation.only,
                              .answers = entry->choices,
                              .deterministic = entry->deterministic,
                              .loaded = rerun->loaded};
    Variant variant = {0};
    if (*pass)
        PUSH(rerun->arena, request.without, pass);
    if (rerun->invocation.script) {
        Script *script = script_parse(rerun->arena, "its script", rerun->invocation.script, &variant.refusal.message);
        if (!script)
            return variant;
        script->lenient = *pass != 0;
        request.script = script;
    }
    /* Only a search writes to the flag. */
    TuneRequest tuning = {.generate = generate_variant, .interrupt = (volatile sig_atomic_t *)rerun->interrupt};
    const char *cause = NULL;
    if (generate_apart(rerun->arena, &tuning, &request, GENERATION_SECONDS, &variant, &cause) != CHILD_DONE)
        variant.refusal.message = arena_format(rerun->arena, "a specializer failed (%s)", cause);
    return variant;
}

static bool uses_pass(const Variant *variant, const char *pass)
{
    FOR_EACH (step, variant->steps)
        if (!strcmp(step->pass, pass))
            return true;
    return false;
}

static Contribution contribution_of(Arena *arena, const char *pass, StringList all, const Variant *without)
{
    Contribution contribution = {.pass = pass, .leaves_original = without->text && !without->outlined};
    if (!without->text)
        contribution.problem =
            arena_format(arena, "the winner's other choices give no variant: %s", without->refusal.message);
    FOR_EACH (other, all)
        if (without->outlined && strcmp(*other, pass) != 0 && !uses_pass(without, *other))
            PUSH(arena, contribution.lost, *other);
    return contribution;
}

static void take_time(Arena *arena, Contribution *contribution, const Series *own, const Series *winner)
{
    contribution->slowdown = series_ratio(own, winner);
    if (contribution->slowdown.interval.speedup > 0)
        contribution->seconds = own->trial.seconds;
    else
        contribution->problem = arena_format(arena, "that variant failed: %s", own->trial.message);
}

static int by_slowdown(const void *a, const void *b)
{
    const Contribution *first = a, *second = b;
    double one = first->slowdown.interval.speedup, other = second->slowdown.interval.speedup;
    return one != other ? (one < other ? 1 : -1) : strcmp(first->pass, second->pass);
}

static Ablation measure(Rerun *rerun, const char *winner)
{
    Arena *arena = rerun->arena;
    Ablation ablation = {0};
    StringList passes = passes_of(arena, rerun->entry);
    LIST(Candidate) candidates = {0};
    PUSH(arena, candidates, (Candidate){winner, &rerun->device});
    int *places = NEW_ARRAY(arena, int, passes.count);
    for (int index = 0; index < passes.count; index++) {
        Variant without = generate_without(rerun, passes.items[index]);
        PUSH(arena, ablation.contributions, contribution_of(arena, passes.items[index], passes, &without));
        places[index] = candidates.count;
        if (without.text && without.outlined)
            PUSH(arena, candidates, (Candidate){without.text, &rerun->device});
    }

    const Series *series =
        rerun_race(rerun, candidates.items, candidates.count, SECONDS_PER_CANDIDATE * (candidates.count + 1))->series;
    if (series->trial.status != TRIAL_OK)
        return (Ablation){.absence = arena_format(arena, "The winner fails here: %s", series->trial.message)};
    ablation.seconds = series->trial.seconds;
    for (int index = 0; index < ablation.contributions.count; index++) {
        Contribution *contribution = &ablation.contributions.items[index];
        if (!contribution->problem)
            take_time(arena, contribution, &series[contribution->leaves_original ? candidates.count : places[index]],
                      series);
    }
    if (ablation.contributions.count)
        qsort(ablation.contributions.items, (size_t)ablation.contributions.count, sizeof(Contribution), by_slowdown);
    return ablation;
}

static Ablation ablate_on(Rerun *rerun)
{
    Variant whole = generate_without(rerun, "");
    if (!whole.text || !whole.outlined)
        return (Ablation){.absence = "This version of whet makes no variant from the winner's choices."};
    if (strcmp(whole.text, rerun->entry->text) != 0)
        PUSH(rerun->arena, rerun->notes,
             "the winner was generated again from its choices, and its text is not quite the config's");
    Ablation ablation = measure(rerun, whole.text);
    ablation.notes = rerun->notes;
    return ablation;
}

/* NULL if all that shaped the winner are loaded. */
static const PluginOrigin *missing_specializer(const Machine *machine, const Entry *entry)
{
    FOR_EACH (origin, entry->specializers) {
        bool loaded = false;
        FOR_EACH (specializer, machine->amendments.loaded)
            loaded |= !strcmp((*specializer)->name, origin->name);
        if (!loaded)
            return origin;
    }
    return NULL;
}

Ablation ablate(Arena *arena, Machine *machine, const Entry *entry, Source source)
{
    const char *absence = NULL;
    if (entry->problem)
        return (Ablation){.absence = "A hand-written kernel has none."};
    if (entry->original_won)
        return (Ablation){.absence = "The original won, so no pass was applied."};
    const PluginOrigin *missing = missing_specializer(machine, entry);
    if (missing)
        return (Ablation){.absence = arena_format(arena, "That takes the specializer `%s`; add --specializer %s.",
                                                  missing->name, missing->file)};
    if (source.state != SOURCE_SAME)
        return (Ablation){.absence = arena_format(arena, "The source is missing or has changed: %s", source.message)};
    if (!machine_device(machine, entry, &absence))
        return (Ablation){.absence = arena_format(arena, "The device is missing: %s.", absence)};
    BenchError error;
    Rerun *rerun = rerun_open(arena, machine, entry, source.program, &error);
    if (!rerun)
        return (Ablation){.absence = arena_format(arena, "The function cannot be run: %s", error.message)};
    Ablation ablation = ablate_on(rerun);
    rerun_close(rerun);
    return ablation;
}
