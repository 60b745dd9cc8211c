#include "autotune/specialize/delegation.h"

#include "ast/text.h"
#include "autotune/search/space.h"
#include "autotune/specialize/regions.h"
#include "autotune/specialize/script.h"
#include "autotune/specialize/table.h"

#include <string.h>

/* These reasons are about the script, and have no place in the source. */
#define REFUSE(variant, ...) ((variant)->region = refuse(&(variant)->pass, (Location){0}, __VA_ARGS__))

/* Returns NULL after refusing. */
static const whet_specializer *specializer_called(whet_variant *variant, const char *name)
{
    SpecializerList all = variant->request->loaded;
    for (const whet_specializer *const *specializer = SPECIALIZERS; *specializer; specializer++)
        PUSH(variant->arena, all, *specializer);
    Text others = {.arena = variant->arena};
    FOR_EACH (specializer, all) {
        if (strcmp((*specializer)->name, name) == 0)
            return *specializer;
        text_add(&others, "%s%s", others.length ? ", " : "", (*specializer)->name);
    }
    REFUSE(variant, "there is no specializer `%s`; --specializer loads one, and these are known: %s", name,
           text_string(&others));
    return NULL;
}

/* Returns whether it applies. */
static bool run_on(whet_variant *variant, const whet_specializer *specializer, const whet_loop *nest)
{
    whet_region view = {variant, nest};
    if (!is_wanted(variant, specializer, &view))
        return false;
    run_specializer(variant, specializer, &view);
    return true;
}

static void run_named(whet_variant *variant, const whet_specializer *specializer, const whet_loop *nest)
{
    bool applied = false;
    if (specializer->scope == WHET_REGION && nest) {
        REFUSE(variant, "`%s` works on a whole region, and takes no loop", specializer->name);
    } else if (specializer->scope == WHET_REGION || nest) {
        applied = run_on(variant, specializer, nest);
    } else {
        for (whet_loop *const *each = whet_nests(&(whet_region){variant, NULL}); *each; each++)
            applied |= run_on(variant, specializer, *each);
    }
    if (variant->region && !applied)
        REFUSE(variant, "`%s` does not apply here%s", specializer->name,
               variant->request->without.count || variant->request->only.count
                   ? ", or --without or --only leaves it out"
                   : "");
}

static void require_answer(whet_variant *variant, int first_choice, Answer given)
{
    const Choice *choice = choices_find(variant->choices, given.name);
    if (!variant->region || (choice && choice->answer == given.value))
        return;
    Text others = {.arena = variant->arena};
    if (choice)
        FOR_EACH (value, choice->values)
            text_add(&others, "%s%d", others.length ? ", " : "", *value);
    for (int k = first_choice; !choice && k < variant->choices.count; k++)
        text_add(&others, "%s%s", others.length ? ", " : "", variant->choices.items[k].name);
    if (!choice)
        REFUSE(variant, "`%s` is not asked; the choices here are: %s", given.name,
               others.length ? text_string(&others) : "none");
    else if (choice_position(choice, given.value) < 0)
        REFUSE(variant, "%d is not offered for `%s`; these are: %s", given.value, given.name, text_string(&others));
    else
        REFUSE(variant, "an earlier line has answered `%s` with %d", given.name, choice->answer);
}

void delegate(whet_variant *variant, const char *name, const whet_loop *nest, AnswerList given)
{
    const VariantRequest *request = variant->request;
    VariantRequest own = *request;
    FOR_EACH (answer, given)
        PUSH(variant->arena, own.answers, *answer);
    ChoiceList open = variant->choices;
    int first_choice = open.count;
    const whet_specializer *specializer = name ? specializer_called(variant, name) : NULL;
    variant->request = &own;
    if (specializer)
        run_named(variant, specializer, nest);
    else if (!name)
        specialize_region(variant);
    variant->request = request;

    /* Where a pass is left out on purpose, some choices are no longer asked. */
    FOR_EACH (answer, given)
        if (!request->script->lenient)
            require_answer(variant, first_choice, *answer);
    for (int k = first_choice; k < variant->choices.count; k++)
        if (!answers_find(given, variant->choices.items[k].name))
            PUSH(variant->arena, open, variant->choices.items[k]);
    variant->choices = open;
}

Handover hand_over(const whet_variant *variant)
{
    return (Handover){variant->region, variant->steps.count, variant->choices.count};
}

/* NULL if a name in it could not be read back. */
static const char *line_for(const whet_variant *variant, Handover handover, const char *name, const whet_loop *nest)
{
    const char *word = nest ? word_for(variant->arena, handover.region, OPERAND_LOOP, nest->iterator) : "";
    if (!word)
        return NULL;
    Text line = {.arena = variant->arena};
    text_add(&line, "specialize %s%s%s", name, nest ? " " : "", word);
    for (int k = handover.choices; k < variant->choices.count; k++) {
        const Choice *choice = &variant->choices.items[k];
        if (!*choice->name || *choice->name == ',' || strpbrk(choice->name, "# \t\n\r\v\f"))
            return NULL;
        text_add(&line, " %s=%d", choice->name, choice->answer);
    }
    return text_string(&line);
}

void take_back(whet_variant *variant, Handover handover, const whet_specializer *specializer, const whet_loop *nest)
{
    bool is_scripted = true;
    for (int k = handover.steps; k < variant->steps.count; k++)
        is_scripted = is_scripted && variant->steps.items[k].command;
    const char *line = is_scripted ? NULL : line_for(variant, handover, specializer->name, nest);
    for (int k = handover.steps; line && k < variant->steps.count; k++)
        variant->steps.items[k].command = k == handover.steps ? line : "";
}
