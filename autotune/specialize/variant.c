/* Handles, choices, attempts and steps: the bookkeeping of one variant. */
#include "autotune/specialize/variant.h"

#include "ast/graphviz.h"
#include "ast/print.h"
#include "ast/verify.h"
#include "ast/walk.h"
#include "autotune/record/digest.h"
#include "autotune/search/dice.h"
#include "autotune/specialize/oversight.h"

#include <stdlib.h>
#include <string.h>

whet_loop *loop_handle(whet_variant *variant, const Symbol *iterator)
{
    FOR_EACH (loop, variant->loops)
        if ((*loop)->iterator == iterator)
            return *loop;
    whet_loop *loop = arena_copy(variant->arena, &(whet_loop){variant, iterator}, sizeof *loop);
    PUSH(variant->arena, variant->loops, loop);
    return loop;
}

whet_array *array_handle(whet_variant *variant, const Symbol *symbol)
{
    int namesakes = 0;
    FOR_EACH (array, variant->arrays) {
        if ((*array)->symbol == symbol)
            return *array;
        namesakes += strcmp((*array)->symbol->name, symbol->name) == 0;
    }
    const char *label = namesakes ? arena_format(variant->arena, "%s:%d", symbol->name, namesakes + 1) : symbol->name;
    whet_array *array = arena_copy(variant->arena, &(whet_array){variant, symbol, label}, sizeof *array);
    PUSH(variant->arena, variant->arrays, array);
    return array;
}

const char *whet_at(const whet_loop *loop, const char *decision)
{
    return loop ? arena_format(loop->variant->arena, "%s.%s", loop->iterator->label, decision) : decision;
}

const char *whet_on(const whet_array *array, const char *decision)
{
    return array ? arena_format(array->variant->arena, "%s.%s", array->label, decision) : decision;
}

int whet_choose(whet_variant *variant, const char *name, whet_values values, int preferred)
{
    name = variant->label ? arena_format(variant->arena, "%s/%s", variant->label, name)
                          : arena_format(variant->arena, "%s", name);
    FOR_EACH (preference, variant->request->preferences)
        if (strcmp(preference->name, name) == 0)
            preferred = preference->value;
    Choice choice = {.name = name, .preferred = values.count ? values.values[0] : preferred};
    for (int k = 0; k < values.count; k++) {
        PUSH(variant->arena, choice.values, values.values[k]);
        if (labs((long)values.values[k] - preferred) < labs((long)choice.preferred - preferred))
            choice.preferred = values.values[k];
    }
    /* A site that is asked about twice gives one answer. */
    AnswerList answers = variant->request->answers;
    bool asked = false;
    FOR_EACH (earlier, variant->choices)
        if (strcmp(earlier->name, name) == 0) {
            PUSH(variant->arena, answers, (Answer){name, earlier->answer});
            asked = true;
        }
    choice.answer = choice.preferred;
    if (variant->request->draw && values.count) {
        Dice dice = dice_from(hash_more(variant->request->draw, name, strlen(name)));
        choice.answer = values.values[dice_below(&dice, values.count)];
    }
    FOR_EACH (answer, answers)
        for (int k = 0; k < values.count && strcmp(answer->name, name) == 0; k++)
            if (values.values[k] == answer->value)
                choice.answer = answer->value;
    if (!asked && variant->region && values.count > 1)
        PUSH(variant->arena, variant->choices, choice);
    return choice.answer;
}

void whet_attempt(whet_variant *variant)
{
    PUSH(variant->arena, variant->attempts, (Checkpoint){variant->region, variant->steps, variant->exact_for});
}

static bool end_attempt(whet_variant *variant, bool keep)
{
    if (!variant->attempts.count)
        return keep;
    oversee_refusal(variant);
    Checkpoint checkpoint = variant->attempts.items[--variant->attempts.count];
    if (!keep) {
        variant->region = checkpoint.region;
        variant->steps = checkpoint.steps;
        variant->pass.exact &= !variant->exact_for || checkpoint.exact_for;
        variant->exact_for = checkpoint.exact_for;
    }
    return keep;
}

bool whet_keep(whet_variant *variant)
{
    return end_attempt(variant, variant->region != NULL);
}

bool whet_offer(whet_variant *variant, const char *name, bool preferred)
{
    return end_attempt(variant, variant->region && whet_choose(variant, name, WHET_VALUES(0, 1), preferred));
}

void whet_undo(whet_variant *variant)
{
    end_attempt(variant, false);
}

bool is_left_out(const whet_variant *variant, const char *name)
{
    FOR_EACH (unwanted, variant->request->without)
        if (strcmp(*unwanted, name) == 0)
            return true;
    return false;
}

bool begin_step(whet_variant *variant, const char *pass)
{
    if (variant->region && is_left_out(variant, pass))
        variant->region = refuse(&variant->pass, variant->region->location, "--without leaves %s out", pass);
    return variant->region != NULL;
}

void end_step(whet_variant *variant, const Region *result, const char *pass, const char *format, ...)
{
    Arena *arena = variant->arena;
    const Stmt *runaway =
        result && variant->region ? find_runaway_loop(arena, variant->region->body, result->body) : NULL;
    if (runaway)
        result = refuse(&variant->pass, runaway->location, "cannot change this loop: its data end it");
    const char *fault = result ? verify_region(arena, result) : NULL;
    if (fault)
        result = refuse(&variant->pass, result->location, "a bug in whet: %s made an invalid tree: %s", pass, fault);
    bool changed = result && result != variant->region;
    variant->region = result;
    if (!changed)
        return;
    va_list arguments;
    va_start(arguments, format);
    Step step = {.pass = pass, .description = arena_vformat(arena, format, arguments)};
    va_end(arguments);
    if (variant->request->snapshots) {
        step.c = stmt_text(arena, result->body);
        step.graphviz = stmt_graphviz(arena, result->body);
    }
    PUSH(arena, variant->steps, step);
}
