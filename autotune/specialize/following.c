#include "autotune/specialize/following.h"

#include "ast/text.h"
#include "ast/walk.h"
#include "autotune/specialize/delegation.h"

#include <string.h>

bool open_script(whet_variant *variant)
{
    const VariantRequest *request = variant->request;
    RegionList regions = request->program->regions;
    if (!script_is_for(request->script, request->device))
        return refuse(&variant->pass, (Location){0}, "the script has no steps for this device");
    FOR_EACH (passage, request->script->passages) {
        if (!passage_is_for(request->script, passage, request->device) || passage->region <= regions.count)
            continue;
        Text known = {.arena = variant->arena};
        FOR_EACH (region, regions)
            text_add(&known, "%s region %d on line %d", known.length ? "," : "", (int)(region - regions.items) + 1,
                     (*region)->location.line);
        *variant->following = (Following){.line = passage->line, .stopped = true};
        return refuse(&variant->pass, request->program->location, "`%s` has%s", request->program->name,
                      regions.count ? arena_format(variant->arena, " only%s", text_string(&known))
                                    : " no loop that whet can rewrite");
    }
    return true;
}

bool turn_to_region(whet_variant *variant, int index)
{
    const VariantRequest *request = variant->request;
    FOR_EACH (passage, request->script->passages)
        if (passage_is_for(request->script, passage, request->device) && passage->region == index + 1) {
            variant->following->passage = passage;
            variant->following->line = passage->line;
            return true;
        }
    return false;
}

/* Where a loop of that label stands, if that is another region; or "". */
static const char *whereabouts(const whet_variant *variant, const char *word)
{
    RegionList regions = variant->request->program->regions;
    for (int index = 0; index < regions.count; index++) {
        MentionList loops = mentions_in(variant->arena, regions.items[index], OPERAND_LOOP);
        FOR_EACH (loop, loops)
            if (strcmp(loop->word, word) == 0 && index + 1 != variant->following->passage->region)
                return arena_format(variant->arena, ". Its steps go after a line `region %d`", index + 1);
    }
    return "";
}

/* Returns NULL after refusing. */
static const Symbol *look_up(whet_variant *variant, OperandKind kind, const char *word)
{
    if (!variant->region)
        return NULL;
    MentionList mentions = mentions_in(variant->arena, variant->region, kind);
    Text others = {.arena = variant->arena};
    FOR_EACH (mention, mentions) {
        if (strcmp(mention->word, word) == 0)
            return mention->symbol;
        text_add(&others, "%s%s", others.length ? ", " : "", mention->word);
    }
    variant->region =
        refuse(&variant->pass, (Location){0}, "there is no %s `%s` at this point; the region has %s%s",
               kind == OPERAND_LOOP ? "loop" : "array", word, others.length ? text_string(&others) : "none",
               kind == OPERAND_LOOP ? whereabouts(variant, word) : "");
    return NULL;
}

static const whet_loop *loop_called(whet_variant *variant, const char *word)
{
    const Symbol *iterator = look_up(variant, OPERAND_LOOP, word);
    if (!iterator)
        return NULL;
    Following *following = variant->following;
    PUSH(variant->arena, following->milestones,
         (Milestone){following->line, stmt_find_loop(variant->region->body, iterator)->location});
    return loop_handle(variant, iterator);
}

static int value_of(whet_variant *variant, const ScriptOperand *operand)
{
    int first = operand->values.items[0], asked = variant->choices.count;
    if (!operand->choice)
        return first;
    int value =
        whet_choose(variant, operand->choice, (whet_values){operand->values.items, operand->values.count}, first);
    if (operand->kind != OPERAND_NUMBER && variant->choices.count > asked)
        variant->choices.items[asked].labels = operand->words;
    return value;
}

static void take_pass(whet_variant *variant, const ScriptStep *step)
{
    Operands given = {0};
    int loops = 0, numbers = 0;
    FOR_EACH (operand, step->operands) {
        int value = value_of(variant, operand);
        if (operand->kind == OPERAND_NUMBER) {
            given.numbers[numbers++] = value;
        } else if (operand->kind == OPERAND_LOOP) {
            given.loops[loops++] = loop_called(variant, operand->words.items[value]);
        } else {
            const Symbol *array = look_up(variant, OPERAND_ARRAY, operand->words.items[value]);
            given.array = array ? array_handle(variant, array) : NULL;
        }
    }
    if (variant->region)
        step->verb->take(variant, &given);
}

static void take_step(whet_variant *variant, const ScriptStep *step)
{
    if (step->switch_name && !whet_choose(variant, step->switch_name, WHET_VALUES(0, 1), 1))
        return;
    if (step->verb) {
        take_pass(variant, step);
        return;
    }
    const whet_loop *nest = step->nest ? loop_called(variant, step->nest) : NULL;
    if (variant->region)
        delegate(variant, step->specializer, nest, step->answers);
}

void follow_script(whet_variant *variant)
{
    Following *following = variant->following;
    const VariantRequest *request = variant->request;
    VariantRequest own = *request;
    FOR_EACH (answer, request->script->defaults[request->device->kind])
        PUSH(variant->arena, own.preferences, *answer);
    variant->request = &own;
    for (int k = 0; k < following->passage->steps.count && variant->region; k++) {
        const ScriptStep *step = &following->passage->steps.items[k];
        following->line = step->line;
        if (request->script->lenient)
            whet_attempt(variant);
        take_step(variant, step);
        if (request->script->lenient)
            whet_keep(variant);
    }
    variant->request = request;
    following->stopped = !variant->region;
    following->steps = variant->steps;
}

int line_to_blame(const whet_variant *variant)
{
    const Following *following = variant->following;
    Location place = variant->pass.refusal.location;
    int line = following->line;
    FOR_EACH (milestone, following->milestones)
        if (!following->stopped && milestone->loop.line == place.line && milestone->loop.column == place.column)
            line = milestone->line;
    return line;
}
