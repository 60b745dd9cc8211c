/* A stored winner and the loaded specializers: those that made it may be changed or missing now, and others may have
 * come. Its text needs none of them, so it keeps its title in their absence. */
#include "ast/line_marks.h"
#include "autotune/specialize/script.h"
#include "autotune/specialize/table.h"
#include "autotune/tune/run.h"
#include "autotune/tune/stored.h"

#include <string.h>

/* The switches that the latest variant asked, of the specializers that are not among `kept`. */
static StringList foreign_switches(const Run *run, PluginOriginList kept)
{
    StringList switches = {0};
    if (run->request->supervision)
        FOR_EACH (conduct, run->request->supervision->conduct)
            FOR_EACH (name, conduct->switches)
                if (!origins_find(kept, conduct->name))
                    PUSH(run->arena, switches, *name);
    return switches;
}

ChildEnding generate_only_with(const Run *run, const Device *device, PluginOriginList kept, AnswerList *answers,
                               Variant *variant)
{
    /* Turning one off may bring another's switch to light. */
    for (;;) {
        const char *cause = NULL;
        ChildEnding ending = run_generate(run, device, *answers, false, variant, &cause);
        StringList switches = ending == CHILD_DONE ? foreign_switches(run, kept) : (StringList){0};
        bool changed = false;
        FOR_EACH (name, switches) {
            const Answer *answer = answers_find(*answers, *name);
            changed |= !answer || answer->value;
            *answers = answers_with(run->arena, *answers, (Answer){*name, 0});
        }
        if (!changed)
            return ending;
    }
}

bool remakes_stored(const Run *run, const Entry *entry, const Variant *variant)
{
    Variant own = *variant;
    Entry stored = *entry;
    StringList switches = foreign_switches(run, entry->specializers);
    own.choices = (ChoiceList){0};
    FOR_EACH (choice, variant->choices)
        if (!names_contain(switches, choice->name))
            PUSH(run->arena, own.choices, *choice);
    /* Those that were loaded then have left choices behind, even if they had no part in it. */
    if (entry->invocation && entry->invocation->specializers.count) {
        stored.choices = (AnswerList){0};
        FOR_EACH (answer, entry->choices)
            if (choices_find(own.choices, answer->name))
                PUSH(run->arena, stored.choices, *answer);
    }
    return stored_is_variant(&stored, &own);
}

const PluginOrigin *changed_specializer(const Run *run, const Entry *entry)
{
    FOR_EACH (origin, entry->specializers) {
        const PluginOrigin *loaded = origins_find(run->request->origins, origin->name);
        if (loaded && strcmp(loaded->digest, origin->digest) != 0)
            return origin;
    }
    return NULL;
}

const PluginOrigin *absent_specializer(const Run *run, const Contest *contest, const Entry *entry)
{
    SpecializerList serving = variant_request(run, contest->device).loaded;
    FOR_EACH (origin, entry->specializers) {
        bool serves = false;
        FOR_EACH (specializer, serving)
            serves |= !strcmp((*specializer)->name, origin->name);
        if (!serves)
            return origin;
    }
    return NULL;
}

static bool is_ruled_out(Arena *arena, const TuneRequest *request, const Entry *entry)
{
    const char *script = entry->invocation && entry->invocation->script ? entry->invocation->script : "";
    bool ruled_out = strcmp(script, request->script ? script_essence(arena, request->script) : "") != 0;
    FOR_EACH (origin, entry->specializers)
        ruled_out |= !specializer_is_allowed(request->only, request->without, origin->name);
    FOR_EACH (step, entry->passes)
        ruled_out |= names_contain(request->without, step->pass);
    FOR_EACH (pin, request->pins) {
        const Answer *answer = answers_find(entry->choices, pin->name);
        ruled_out |= answer && answer->value != pin->value;
    }
    return ruled_out;
}

bool inherit_stored(const Run *run, const Entry *entry, Variant *variant)
{
    Arena *arena = run->arena;
    *variant =
        (Variant){.text = with_todays_lines(arena, run->request->arguments->program, entry->text), .outlined = 1};
    FOR_EACH (answer, entry->choices) {
        Choice choice = {.name = answer->name, .preferred = answer->value, .answer = answer->value};
        PUSH(arena, choice.values, answer->value);
        PUSH(arena, variant->choices, choice);
    }
    FOR_EACH (step, entry->passes)
        PUSH(arena, variant->steps,
             (Step){.pass = step->pass,
                    .description = step->description,
                    .command = step->command,
                    .specializer = step->specializer,
                    .claim = step->claim});
    return !is_ruled_out(arena, run->request, entry);
}

PluginOriginList origins_of(const Run *run, const DeviceResult *result)
{
    const Entry *stored = result->inherited ? result->inherited : result->stored;
    PluginOriginList origins = {0};
    FOR_EACH (step, result->variant.steps) {
        if (!step->specializer || result->original_won || origins_find(origins, step->specializer))
            continue;
        const PluginOrigin *origin = stored ? origins_find(stored->specializers, step->specializer) : NULL;
        if (origin || (origin = origins_find(run->request->origins, step->specializer)))
            PUSH(run->arena, origins, *origin);
    }
    return origins;
}
