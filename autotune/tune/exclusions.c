/* Variants are generated with those passes left in, breadth first and with each value of each choice once, until all
 * have been seen. */
#include "autotune/tune/exclusions.h"

#include "autotune/measure/clock.h"
#include "autotune/search/space.h"
#include "autotune/specialize/table.h"
#include "autotune/tune/generation.h"

static const double SURVEY_SECONDS = 10;

typedef struct {
    Arena *arena;
    TuneRequest request; /* with a supervision of its own, which tells nothing */
    StringList known;    /* the passes and specializers, and then the loaded ones' passes as they are seen */
    StringList sought;
    double deadline;
    bool partial; /* some variant was not looked at */
} Survey;

static const char *first_unknown(const Survey *survey)
{
    FOR_EACH (name, survey->sought)
        if (!names_contain(survey->known, *name))
            return *name;
    return NULL;
}

static void survey_device(Survey *survey, const Device *device)
{
    Arena *arena = survey->arena;
    LIST(AnswerList) queue = {0};
    StringList queued = {0};
    PUSH(arena, queue, survey->request.pins);
    for (int next = 0; next < queue.count && first_unknown(survey); next++) {
        if (clock_seconds() > survey->deadline || (survey->request.interrupt && *survey->request.interrupt)) {
            survey->partial = true;
            return;
        }
        VariantRequest request = request_for_device(&survey->request, device);
        request.answers = queue.items[next];
        Variant variant = {0};
        const char *cause = NULL;
        ChildEnding ending = generate_apart(arena, &survey->request, &request, SURVEY_SECONDS, &variant, &cause);
        survey->partial |= ending != CHILD_DONE || survey->request.supervision->fault;
        FOR_EACH (step, variant.steps)
            if (step->claim && !names_contain(survey->known, step->pass))
                PUSH(arena, survey->known, step->pass);
        FOR_EACH (choice, variant.choices)
            FOR_EACH (value, choice->values) {
                const char *answer = arena_format(arena, "%s=%d", choice->name, *value);
                if (*value != choice->answer && !names_contain(queued, answer))
                    PUSH(arena, queue, answers_with(arena, request.answers, (Answer){choice->name, *value}));
                if (!names_contain(queued, answer))
                    PUSH(arena, queued, answer);
            }
    }
}

static const char *listed(Arena *arena, StringList names)
{
    Text text = {.arena = arena};
    FOR_EACH (name, names)
        text_add(&text, "%s%s", text.length ? ", " : "", *name);
    return text_string(&text);
}

const char *check_own_passes(Arena *arena, const TuneRequest *request)
{
    if (!request->loaded.count || !request->supervision)
        return NULL;
    Survey survey = {arena, *request, pass_names(arena), .deadline = clock_seconds() + SURVEY_SECONDS};
    StringList specializers = all_specializer_names(arena, request->loaded);
    FOR_EACH (name, specializers)
        PUSH(arena, survey.known, *name);
    survey.request.supervision = supervision_new(arena, (Listener){0});
    survey.request.without = (StringList){0};
    FOR_EACH (name, request->without) {
        StringList *list = names_contain(survey.known, *name) ? &survey.request.without : &survey.sought;
        PUSH(arena, *list, *name);
    }
    FOR_EACH (device, request->devices)
        survey_device(&survey, device);
    const char *unknown = first_unknown(&survey);
    if (!unknown)
        return NULL;
    FOR_EACH (specializer, request->loaded)
        survey.partial |= supervision_idleness(survey.request.supervision, (*specializer)->name) != NULL;
    if (!survey.partial)
        return arena_format(arena, "--without %s: expected one of %s", unknown, listed(arena, survey.known));
    Listener listener = request->supervision->listener;
    if (listener.tell)
        listener.tell(listener.user, true,
                      arena_format(arena, "--without %s: no pass of that name was seen in `%s`", unknown,
                                   request->arguments->program->name));
    return NULL;
}
