/* A variant asks nothing after the step that is refused, so counting through the answers from the last one mends each
 * step in turn, and stays near the first values. Random answers follow, in case an early one is to blame. */
#include "autotune/tune/script_survey.h"

#include "autotune/measure/clock.h"
#include "autotune/search/space.h"
#include "autotune/specialize/script.h"
#include "autotune/tune/generation.h"

enum { TRIES_IN_ORDER = 150, MOST_TRIES = 300, MOST_CRASHES = 2 };

static const double SEARCH_SECONDS = 10, GENERATION_SECONDS = 20;

/* Moves on the last choice that has a value left, and forgets those after it. Returns false if there is none. */
static bool count_on(Arena *arena, ChoiceList choices, AnswerList fixed, AnswerList *answers)
{
    for (int last = choices.count - 1; last >= 0; last--) {
        const Choice *choice = &choices.items[last];
        int next = choice->values.items[(choice_position(choice, choice->answer) + 1) % choice->values.count];
        if (next == choice->preferred || answers_find(fixed, choice->name))
            continue;
        *answers = answers_of(arena, (ChoiceList){choices.items, last});
        PUSH(arena, *answers, (Answer){choice->name, next});
        FOR_EACH (answer, fixed)
            PUSH(arena, *answers, *answer);
        return true;
    }
    return false;
}

static ScriptSurvey find_legal(Arena *arena, const TuneRequest *tuning, const Device *device, AnswerList fixed)
{
    VariantRequest request = request_for_device(tuning, device);
    request.answers = fixed;
    ScriptSurvey survey = {0};
    double deadline = clock_seconds() + SEARCH_SECONDS;
    for (int crashes = 0; !survey.exhausted && survey.tried < MOST_TRIES && clock_seconds() < deadline;) {
        if (crashes || survey.tried >= TRIES_IN_ORDER || clock_seconds() > deadline - SEARCH_SECONDS / 2) {
            request.answers = fixed;
            request.draw++;
        }
        Variant variant;
        const char *cause = NULL;
        ChildEnding ending = generate_apart(arena, tuning, &request, GENERATION_SECONDS, &variant, &cause);
        if (ending != CHILD_DONE && (ending != CHILD_CRASHED || ++crashes == MOST_CRASHES))
            return (ScriptSurvey){0};
        if (ending != CHILD_DONE)
            continue;
        if (variant.text)
            return (ScriptSurvey){.answers = answers_of(arena, variant.choices)};
        if (!survey.tried++ || variant.refused_line > survey.variant.refused_line) {
            survey.refused = true;
            survey.variant = variant;
            survey.answers = answers_of(arena, variant.choices);
        }
        survey.exhausted = !request.draw && !count_on(arena, variant.choices, fixed, &request.answers);
    }
    return survey;
}

/* Only a name that is unknown gets a reason with no place in the source. */
static bool lacks_name(const Variant *variant, const ScriptStep *step)
{
    return !variant->text && variant->refused_line == step->line && !variant->refusal.location.line;
}

/* The search passes over a value that is illegal, and would so pass over a misspelt one. `legal` takes the step. */
static ScriptSurvey survey_name(Arena *arena, const TuneRequest *tuning, const Device *device, AnswerList legal,
                                const ScriptStep *step, Answer name)
{
    VariantRequest request = request_for_device(tuning, device);
    request.answers = answers_with(arena, legal, name);
    Variant variant;
    const char *cause = NULL;
    if (generate_apart(arena, tuning, &request, GENERATION_SECONDS, &variant, &cause) != CHILD_DONE ||
        !lacks_name(&variant, step))
        return (ScriptSurvey){0};
    AnswerList fixed = answers_with(arena, tuning->pins, name);
    if (step->switch_name)
        fixed = answers_with(arena, fixed, (Answer){step->switch_name, 1});
    ScriptSurvey survey = find_legal(arena, tuning, device, fixed);
    survey.refused = survey.refused && lacks_name(&survey.variant, step);
    return survey;
}

/* `legal` are answers that give a variant. */
static ScriptSurvey survey_step(Arena *arena, const TuneRequest *tuning, const Device *device, AnswerList legal,
                                const ScriptStep *step)
{
    ScriptSurvey survey = {.answers = legal};
    const Answer *taken = step->switch_name ? answers_find(legal, step->switch_name) : NULL;
    if (taken && !taken->value && !answers_find(tuning->pins, taken->name))
        survey = find_legal(arena, tuning, device, answers_with(arena, tuning->pins, (Answer){taken->name, 1}));
    legal = survey.answers;
    FOR_EACH (operand, step->operands) {
        const Answer *tried = operand->choice ? answers_find(legal, operand->choice) : NULL;
        if (!tried || operand->kind == OPERAND_NUMBER || answers_find(tuning->pins, tried->name))
            continue;
        FOR_EACH (value, operand->values)
            if (!survey.refused && *value != tried->value)
                survey = survey_name(arena, tuning, device, legal, step, (Answer){tried->name, *value});
    }
    return survey;
}

/* Returns the first refusal, or else `legal`. */
static ScriptSurvey survey_options(Arena *arena, const TuneRequest *tuning, const Device *device, ScriptSurvey legal)
{
    FOR_EACH (passage, tuning->script->passages)
        FOR_EACH (step, passage->steps) {
            if (!passage_is_for(tuning->script, passage, device))
                continue;
            ScriptSurvey survey = survey_step(arena, tuning, device, legal.answers, step);
            if (survey.refused)
                return survey;
        }
    return legal;
}

ScriptSurvey survey_script(Arena *arena, const TuneRequest *tuning, const Device *device)
{
    ScriptSurvey survey = find_legal(arena, tuning, device, tuning->pins);
    if (!survey.refused)
        survey = survey_options(arena, tuning, device, survey);
    if (!survey.refused || !tuning->snapshots)
        return survey;
    VariantRequest request = request_for_device(tuning, device);
    request.answers = survey.answers;
    request.snapshots = true;
    Variant shown;
    const char *cause = NULL;
    if (generate_apart(arena, tuning, &request, GENERATION_SECONDS, &shown, &cause) == CHILD_DONE)
        survey.variant = shown;
    return survey;
}
