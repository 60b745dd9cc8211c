#include "autotune/verify/audit.h"

#include "autotune/measure/clock.h"
#include "autotune/search/space.h"
#include "autotune/specialize/table.h"
#include "autotune/tune/generation.h"
#include "autotune/tune/references.h"
#include "autotune/verify/lottery.h"
#include "autotune/verify/sizing.h"

#include <math.h>
#include <string.h>

/* Draws in a row without a new variant to check: those that were generated, and those that were drawn before. */
enum { MOST_BARREN = 60, MOST_REPEATS = 1000 };

typedef struct {
    Arena *arena;
    TuneRequest request; /* with a supervision of its own, which tells nothing */
    const long *at;
    Bench *bench; /* NULL until a variant needs it */
    StringList met_pins;
    const char *aside; /* why the first variant that was set aside was */
    Audit result;
} Auditor;

/* The work on one device. */
typedef struct {
    const Device *device;
    Lottery lottery;
    StringList drawn, texts;
    int checked, barren, repeats;
} Round;

static double generation_seconds(const TuneRequest *request)
{
    return request->budget > 0 ? fmin(fmax(request->budget / 3, 10), 60) : 60;
}

static void stop(Auditor *auditor, TuneStatus status, const char *error)
{
    auditor->result.status = *auditor->request.interrupt ? TUNE_INTERRUPTED : status;
    auditor->result.error = error;
}

static void add_notes(Auditor *auditor, StringList notes, const char *lead)
{
    FOR_EACH (note, notes)
        PUSH(auditor->arena, auditor->result.notes, arena_format(auditor->arena, "%s%s", lead, *note));
}

static bool open_bench(Auditor *auditor)
{
    const TuneRequest *request = &auditor->request;
    BenchRequest bench = request_for_bench(request);
    bench.interrupt = request->interrupt;
    const char *cause = NULL;
    if (generate_references(auditor->arena, request_for_device(request, NULL), 3 * generation_seconds(request),
                            request->interrupt, &bench.references, &cause) != CHILD_DONE) {
        stop(auditor, TUNE_FAILED,
             arena_format(auditor->arena, "whet failed while preparing the function (%s)", cause));
        return false;
    }
    BenchError error = {0};
    if (!(auditor->bench = bench_open(auditor->arena, &bench, &error))) {
        stop(auditor, error.fault == BENCH_BAD_INPUT ? TUNE_BAD_INPUT : TUNE_FAILED, error.message);
        return false;
    }
    add_notes(auditor, bench_baseline(auditor->bench).notes, "");
    return true;
}

static AnswerList changed_answers(Arena *arena, ChoiceList choices)
{
    AnswerList answers = {0};
    FOR_EACH (choice, choices)
        if (choice->answer != choice->preferred)
            PUSH(arena, answers, (Answer){choice->name, choice->answer});
    return answers;
}

static void refute(Auditor *auditor, Counterexample counterexample)
{
    auditor->result.counterexample = arena_copy(auditor->arena, &counterexample, sizeof counterexample);
}

static bool fails_to_generate(Auditor *auditor, const VariantRequest *request, Variant *variant, const char **cause)
{
    const TuneRequest *tuning = &auditor->request;
    ChildEnding ending = generate_apart(auditor->arena, tuning, request, generation_seconds(tuning), variant, cause);
    if (ending == CHILD_INTERRUPTED)
        stop(auditor, TUNE_INTERRUPTED, NULL);
    else if (tuning->supervision->fault)
        *cause = tuning->supervision->fault;
    else if (ending != CHILD_DONE)
        *cause = arena_format(auditor->arena, "a built-in specializer or a pass failed (%s)", *cause);
    return ending != CHILD_INTERRUPTED && (ending != CHILD_DONE || tuning->supervision->fault);
}

/* Drops each answer without which it fails alike. */
static void refute_generation(Auditor *auditor, VariantRequest request, const char *message)
{
    AnswerList given = request.answers;
    /* Where whet itself hangs, each try would take the whole limit. */
    bool affordable = auditor->request.supervision->fault != NULL;
    FOR_EACH (dropped, given) {
        VariantRequest fewer = request;
        fewer.answers = (AnswerList){0};
        FOR_EACH (answer, request.answers)
            if (strcmp(answer->name, dropped->name) != 0)
                PUSH(auditor->arena, fewer.answers, *answer);
        Variant variant;
        const char *cause = NULL;
        if (affordable && fails_to_generate(auditor, &fewer, &variant, &cause) &&
            !strncmp(cause, message, strcspn(message, "(")))
            request = fewer;
    }
    refute(auditor, (Counterexample){"specializer", message, request.device, .answers = request.answers});
}

static bool holds_pins(Auditor *auditor, ChoiceList choices)
{
    bool holds = true;
    FOR_EACH (pin, auditor->request.pins) {
        const Choice *choice = choices_find(choices, pin->name);
        holds &= !choice || choice->answer == pin->value;
        if (choice && choice->answer == pin->value && !names_contain(auditor->met_pins, pin->name))
            PUSH(auditor->arena, auditor->met_pins, pin->name);
    }
    return holds;
}

static void examine(Auditor *auditor, const Device *device, const Variant *variant, StringList users)
{
    Arena *arena = auditor->arena;
    Audit *result = &auditor->result;
    Examinee examinee = {arena, auditor->bench, auditor->request.arguments, {variant->text, device}};
    Verdict verdict = auditor->at
                          ? examine_at(&examinee, auditor->at)
                          : examine_everywhere(&examinee, answers_of(arena, variant->choices), auditor->request.seed);
    StringList claims = claims_of(arena, variant->steps);
    if (verdict.status == TRIAL_INTERRUPTED) {
        stop(auditor, TUNE_INTERRUPTED, NULL);
    } else if (verdict.status == TRIAL_OK && verdict.checks) {
        if (!result->variants++)
            add_notes(auditor, verdict.skipped, "skipped: ");
        result->checks += verdict.checks;
        FOR_EACH (usage, result->usage)
            usage->variants += names_contain(users, usage->name);
    } else if (verdict.status == TRIAL_OK || verdict.status == TRIAL_FELL_BACK ||
               (verdict.status == TRIAL_INACCURATE && !claims.count)) {
        if (!result->set_aside++)
            auditor->aside = verdict.skipped.count && !*verdict.message ? verdict.skipped.items[0] : verdict.message;
    } else {
        verdict = auditor->at ? verdict : shrink_failure(&examinee, verdict);
        refute(auditor, (Counterexample){trial_status_name(verdict.status), verdict.message, device,
                                         changed_answers(arena, variant->choices), verdict.integers, users, claims});
    }
}

/* Returns whether they gave a new variant to check. */
static bool try_answers(Auditor *auditor, Round *round, AnswerList answers)
{
    Arena *arena = auditor->arena;
    const Supervision *supervision = auditor->request.supervision;
    VariantRequest request = request_for_device(&auditor->request, round->device);
    request.answers = answers;
    Variant variant = {0};
    const char *cause = NULL;
    if (fails_to_generate(auditor, &request, &variant, &cause))
        refute_generation(auditor, request, cause);
    if (auditor->result.counterexample || auditor->result.status != TUNE_DONE)
        return false;
    lottery_learn(&round->lottery, variant.choices, supervision->conduct);
    if (!holds_pins(auditor, variant.choices) || (variant.text && names_contain(round->texts, variant.text)))
        return false;

    StringList users = {0};
    FOR_EACH (usage, auditor->result.usage)
        if (supervision_saw_use(supervision, &request, &variant, usage->name))
            PUSH(arena, users, usage->name);
    if (!users.count || (!auditor->bench && !open_bench(auditor)))
        return false;
    PUSH(arena, round->texts, variant.text);
    examine(auditor, round->device, &variant, users);
    return true;
}

/* The end of the budget does not excuse a specializer that has not had its turn. */
static bool goes_on(const Auditor *auditor, const Round *round, double deadline)
{
    const TuneRequest *request = &auditor->request;
    return auditor->result.status == TUNE_DONE && !auditor->result.counterexample && round->barren < MOST_BARREN &&
           round->repeats < MOST_REPEATS && (!request->evaluations || round->checked < request->evaluations) &&
           (clock_seconds() < deadline || round->lottery.draws < auditor->result.usage.count);
}

static void audit_device(Auditor *auditor, const Device *device, double deadline)
{
    Arena *arena = auditor->arena;
    UsageList usage = auditor->result.usage;
    Round round = {device, .lottery = {arena, dice_from(auditor->request.seed), .pins = auditor->request.pins}};
    while (usage.count && goes_on(auditor, &round, deadline)) {
        const char *target = usage.items[round.lottery.draws % usage.count].name;
        AnswerList answers = lottery_draw(&round.lottery, target);
        const char *text = answers_text(arena, answers);
        round.repeats = names_contain(round.drawn, text) ? round.repeats + 1 : 0;
        if (round.repeats)
            continue;
        PUSH(arena, round.drawn, text);
        bool is_new = try_answers(auditor, &round, answers);
        round.checked += is_new;
        round.barren = is_new ? 0 : round.barren + 1;
    }
}

static void conclude(Auditor *auditor)
{
    Arena *arena = auditor->arena;
    Audit *result = &auditor->result;
    FOR_EACH (usage, result->usage)
        if (!usage->variants && !(usage->idleness = supervision_idleness(auditor->request.supervision, usage->name)))
            usage->idleness = auditor->aside ? arena_format(arena, "was used, but to no avail: %s", auditor->aside)
                                             : "was in no variant that was checked";
    if (result->set_aside)
        PUSH(arena, result->notes,
             arena_format(arena, "%d more would be left out in tuning, and count for nothing; the first: %s",
                          result->set_aside, auditor->aside));
    FOR_EACH (pin, auditor->request.pins)
        if (result->status == TUNE_DONE && !result->counterexample && !names_contain(auditor->met_pins, pin->name))
            stop(auditor, TUNE_BAD_INPUT,
                 arena_format(arena, "--choose %s=%d: no variant that was drawn offers that", pin->name, pin->value));
}

Audit audit(Arena *arena, const TuneRequest *request, StringList specializers, const long *at)
{
    Auditor auditor = {arena, *request, .at = at};
    auditor.request.supervision = supervision_new(arena, (Listener){0});
    auditor.request.forced = true; /* a region that stays as written would check nothing */
    FOR_EACH (name, specializers)
        PUSH(arena, auditor.result.usage, (Usage){.name = *name});
    double deadline = request->budget > 0 ? request->started + request->budget : INFINITY;
    for (int index = 0; index < request->devices.count; index++) {
        double now = clock_seconds();
        audit_device(&auditor, &request->devices.items[index],
                     now + (deadline - now) / (request->devices.count - index));
    }
    bench_close(auditor.bench);
    conclude(&auditor);
    return auditor.result;
}
