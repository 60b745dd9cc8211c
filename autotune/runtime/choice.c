/* Each kind of device puts its best forward, by model and then by sizes. Between kinds the model does not count: a CPU
 * entry from another machine may still be far faster than the copies to this machine's own GPU. */
#include "autotune/runtime/choice.h"

#include "autotune/runtime/failure.h"

typedef struct {
    const Repertoire *repertoire;
    const Value *values;
    const Candidate *sizes_of; /* stands in for the values' sizes; or NULL */
    bool has_buffers, copies_arrays;
} Question;

typedef struct {
    Candidate *candidate;
    int handicap;
    bool is_foreign;
    double distance;
} Standing;

static double ratio(double a, double b)
{
    return a > b ? a / b : b / a;
}

double size_distance(const Signature *signature, const Candidate *candidate, const Value *values)
{
    double distance = 1;
    long value = 0;
    FOR_EACH (size, candidate->sizes)
        if (value_integer(&signature->slots[size->slot], &values[size->slot], &value))
            distance *= ratio(size->value, value > 1 ? (double)value : 1);
    return distance;
}

static double distance_between(const Candidate *a, const Candidate *b)
{
    double distance = 1;
    FOR_EACH (size, a->sizes)
        FOR_EACH (other, b->sizes)
            if (size->slot == other->slot)
                distance *= ratio(size->value, other->value);
    return distance;
}

/* Whether its time leaves out what this call would pay for. */
static int handicap_of(const Question *question, const Candidate *candidate)
{
    if (candidate->kind == KIND_ORIGINAL)
        return 2;
    if (candidate->kind != KIND_OPENCL)
        return question->has_buffers;
    if (question->has_buffers)
        return 0;
    return (candidate->expects_device_data && question->copies_arrays) ||
           (candidate->on_other_device && !question->repertoire->base->station.gpu);
}

static Standing standing_of(const Question *question, Candidate *candidate)
{
    return (Standing){candidate, handicap_of(question, candidate),
                      candidate->kind == KIND_OPENCL ? candidate->on_other_device : !candidate->on_this_processor,
                      question->sizes_of
                          ? distance_between(candidate, question->sizes_of)
                          : size_distance(&question->repertoire->base->signature, candidate, question->values)};
}

static bool is_better(const Question *question, Standing a, Standing b)
{
    if (!b.candidate || a.handicap != b.handicap)
        return !b.candidate || a.handicap < b.handicap;
    const Candidate *first = a.candidate, *second = b.candidate;
    const Entry *one = first->recipe.entry, *other = second->recipe.entry;
    bool same_kind = first->kind == second->kind;
    if (same_kind && a.is_foreign != b.is_foreign)
        return b.is_foreign;
    if (a.distance != b.distance)
        return a.distance < b.distance;
    if (!entry_same_sizes(one, other))
        return first < second; /* the later one: their times do not compare */
    if (same_kind && first->expects_device_data != second->expects_device_data)
        return first->expects_device_data == !question->copies_arrays;
    if (same_kind && first->instruction_count != second->instruction_count)
        return first->instruction_count > second->instruction_count;
    return entry_is_faster(one, other) || (first < second && !entry_is_faster(other, one));
}

static Candidate *best_for(const Question *question)
{
    Standing of_kind[KIND_COUNT] = {0}, best = {0};
    FOR_EACH (candidate, question->repertoire->candidates) {
        if (candidate->readiness == UNUSABLE)
            continue;
        Standing standing = standing_of(question, candidate);
        if (is_better(question, standing, of_kind[candidate->kind]))
            of_kind[candidate->kind] = standing;
    }
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        if (of_kind[kind].candidate && is_better(question, of_kind[kind], best))
            best = of_kind[kind];
    return best.candidate;
}

static whet_status report_no_code(Arena *arena, void *data, whet_error *error)
{
    const Repertoire *repertoire = data;
    Text text = {.arena = arena};
    repertoire_list_problems(repertoire, &text);
    return report_failure(error, WHET_NO_CODE, "%s: nothing can run here%s", repertoire->base->signature.function,
                          text_string(&text));
}

static whet_status settle(Repertoire *repertoire, const Question *question, Candidate **chosen, whet_error *error)
{
    whet_status status = WHET_OK;
    while (status == WHET_OK && (*chosen = best_for(question)) && (*chosen)->readiness != READY)
        status = repertoire_try(repertoire, *chosen, error);
    return *chosen ? status : attempt_alone(report_no_code, repertoire, error);
}

static Question question_for(const Repertoire *repertoire, const Value *values)
{
    const Signature *signature = &repertoire->base->signature;
    Question question = {.repertoire = repertoire, .values = values};
    for (int index = 0; index < signature->declared; index++) {
        const whet_parameter *shown = &signature->slots[index].operand.shown;
        const Value *value = &values[index];
        if (shown->role != WHET_POINTER || (!shown->read && !shown->written))
            continue;
        question.has_buffers |= value->buffer.root != NULL;
        question.copies_arrays |=
            value->provenance == VALUE_MISSING || (value->address && (!value->mirror || shown->written));
    }
    question.copies_arrays &= !question.has_buffers;
    return question;
}

whet_status choose_candidate(Repertoire *repertoire, const Value *values, Candidate **chosen, whet_error *error)
{
    if ((*chosen = repertoire->pinned))
        return WHET_OK;
    Question question = question_for(repertoire, values);
    return settle(repertoire, &question, chosen, error);
}

/* A caller that gives a queue may pass buffers or not, so both are prepared for. */
whet_status choose_ahead(Repertoire *repertoire, const Value *values, whet_error *error)
{
    Question question = question_for(repertoire, values), with_buffers = question;
    with_buffers.has_buffers = true;
    with_buffers.copies_arrays = false;
    whet_status status = WHET_OK;
    Candidate *chosen = NULL;
    FOR_EACH (candidate, repertoire->candidates) {
        if (candidate->kind == KIND_ORIGINAL)
            continue;
        question.sizes_of = with_buffers.sizes_of = candidate;
        if (status == WHET_OK)
            status = settle(repertoire, &question, &chosen, error);
        if (status == WHET_OK && base_callers_station(repertoire->base))
            status = settle(repertoire, &with_buffers, &chosen, error);
    }
    return status;
}
