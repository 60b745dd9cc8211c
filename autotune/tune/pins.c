/* Checks --choose before anything is timed.
 *
 * A pinned choice may be asked only under certain other answers. So variants are generated, but not built, breadth
 * first and with each value of each choice once, until every pin has been met. The search also starts from where they
 * were. */
#include "autotune/tune/devices.h"
#include "autotune/tune/run.h"

#include <string.h>

static const double SURVEY_SECONDS = 30;

typedef struct {
    Space space; /* of everything that was asked on one device */
    StartList starts;
    AnswerList met;
} Survey;

bool breaks_pins(AnswerList pins, ChoiceList choices)
{
    FOR_EACH (pin, pins) {
        const Choice *choice = choices_find(choices, pin->name);
        if (choice && choice->answer != pin->value)
            return true;
    }
    return false;
}

static bool has_answer(AnswerList answers, Answer answer)
{
    FOR_EACH (other, answers)
        if (other->value == answer.value && !strcmp(other->name, answer.name))
            return true;
    return false;
}

static void note_pins_met(Arena *arena, Survey *survey, AnswerList pins, AnswerList answers, ChoiceList choices)
{
    int before = survey->met.count;
    FOR_EACH (pin, pins) {
        const Choice *choice = choices_find(choices, pin->name);
        if (choice && choice->answer == pin->value && !has_answer(survey->met, *pin))
            PUSH(arena, survey->met, *pin);
    }
    if (survey->met.count > before)
        PUSH(arena, survey->starts, answers);
}

static Survey survey_device(const Run *run, const Device *device)
{
    Arena *arena = run->arena;
    AnswerList pins = run->request->pins, queued = {0};
    Survey survey = {.space = {.arena = arena}};
    StartList queue = {0};
    PUSH(arena, queue, pins);

    double until = run_spent(run) + SURVEY_SECONDS;
    for (int next = 0; next < queue.count && survey.met.count < pins.count && run_spent(run) < until; next++) {
        AnswerList answers = queue.items[next];
        Variant variant;
        const char *cause = NULL;
        ChildEnding ending = run_generate(run, device, answers, false, &variant, &cause);
        if (ending == CHILD_INTERRUPTED)
            break;
        if (ending != CHILD_DONE)
            continue;
        space_add(&survey.space, answers, &variant.choices, NULL);
        note_pins_met(arena, &survey, pins, answers, variant.choices);
        FOR_EACH (choice, variant.choices)
            FOR_EACH (value, choice->values) {
                Answer other = {choice->name, *value};
                if (answers_find(pins, other.name) || has_answer(queued, other))
                    continue;
                PUSH(arena, queued, other);
                if (other.value != choice->answer)
                    PUSH(arena, queue, answers_with(arena, answers, other));
            }
    }
    return survey;
}

static void describe(Text *text, const char *label, const Dimension *dimension)
{
    text_add(text, "\n    on %s: %s =", label, dimension->name);
    FOR_EACH (value, dimension->values)
        text_add(text, "%s %d", value == dimension->values.items ? "" : ",", *value);
}

/* NULL if some device meets the pin. */
static const char *complaint_about(const Run *run, const Survey *surveys, Answer pin)
{
    Arena *arena = run->arena;
    Text namesakes = {.arena = arena}, all = {.arena = arena};
    for (int index = 0; index < run->request->devices.count; index++) {
        if (has_answer(surveys[index].met, pin))
            return NULL;
        const char *label = device_label(arena, &run->request->devices.items[index]);
        FOR_EACH (dimension, surveys[index].space.dimensions)
            describe(strcmp(dimension->name, pin.name) != 0 ? &all : &namesakes, label, dimension);
    }
    return arena_format(arena, "--choose %s=%d: %s%s", pin.name, pin.value,
                        namesakes.length ? "that value is not offered; these are:"
                        : all.length     ? "no variant asks that choice; these are asked:"
                                         : "this function has no choices to make",
                        text_string(namesakes.length ? &namesakes : &all));
}

/* A device that never asks a pinned choice is free of the pin. One that asks it without the value cannot take part. */
static const Answer *pin_refused_by(const Survey *survey, AnswerList pins)
{
    FOR_EACH (pin, pins)
        if (space_dimension(&survey->space, pin->name) && !has_answer(survey->met, *pin))
            return pin;
    return NULL;
}

bool open_contests(Run *run, const char **error)
{
    Arena *arena = run->arena;
    const TuneRequest *request = run->request;
    Survey *surveys = NEW_ARRAY(arena, Survey, request->devices.count);
    for (int index = 0; index < request->devices.count; index++)
        surveys[index] = survey_device(run, &request->devices.items[index]);
    FOR_EACH (pin, request->pins)
        if ((*error = complaint_about(run, surveys, *pin)))
            return false;

    for (int index = 0; index < request->devices.count; index++) {
        Contest contest = {.device = &request->devices.items[index]};
        contest.label = device_label(arena, contest.device);
        contest.starts = surveys[index].starts;
        const Answer *refused = pin_refused_by(&surveys[index], request->pins);
        if (refused)
            run_report(run, EVENT_NOTE, NULL,
                       arena_format(arena, "%s is left out: it does not offer %s=%d", contest.label, refused->name,
                                    refused->value));
        else
            PUSH(arena, run->contests, contest);
    }
    if (!run->contests.count)
        *error = "--choose: no one device offers all of these values";
    return run->contests.count > 0;
}
