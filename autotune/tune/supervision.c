/* A specializer that has worked keeps its place after a fault, which then costs one variant. Its choices are in the
 * search's table by then, and one of them turns it off. One that has never worked has left no choice there, and would
 * fail again, so it is retired. */
#include "autotune/tune/supervision.h"

#include "autotune/specialize/table.h"
#include "autotune/tune/devices.h"
#include "autotune/tune/tune.h"

#include <math.h>
#include <string.h>

/* A call may take this share of a variant's time. After one hang, it gets so many times as long as the slowest that
 * ended, which makes the next hang cheaper than a trial. */
static const double CALL_SHARE = 1.0 / 3, PATIENCE = 10, LEAST_SECONDS = 0.25;

static const char OWN_FAULT[] = "a bug in whet: ";

/* A specializer on one device, at one set of sizes. */
typedef struct {
    const Device *device;
    const long *arguments;
    bool worked, retired;
} Post;

struct Dossier {
    const char *name;
    LIST(Post) posts;
    bool applied, stranded, used, hung; /* it is stranded where its steps were dropped for want of a schedule */
    double slowest;
    const char *refusal; /* the first; or NULL */
    bool told_mishap, told_invalid, told_refusal, told_idleness;
};

Supervision *supervision_new(Arena *arena, Listener listener)
{
    return arena_copy(arena, &(Supervision){.arena = arena, .listener = listener}, sizeof(Supervision));
}

static Dossier *dossier_of(Supervision *supervision, const char *name)
{
    FOR_EACH (dossier, supervision->dossiers)
        if (!strcmp((*dossier)->name, name))
            return *dossier;
    Dossier *dossier = NEW(supervision->arena, Dossier);
    dossier->name = arena_format(supervision->arena, "%s", name);
    PUSH(supervision->arena, supervision->dossiers, dossier);
    return dossier;
}

static Post *post_of(Supervision *supervision, const char *name, const VariantRequest *request)
{
    Dossier *dossier = dossier_of(supervision, name);
    FOR_EACH (post, dossier->posts)
        if (post->device == request->device && post->arguments == request->arguments)
            return post;
    PUSH(supervision->arena, dossier->posts, (Post){.device = request->device, .arguments = request->arguments});
    return &dossier->posts.items[dossier->posts.count - 1];
}

static void tell_once(const Supervision *supervision, bool *told, bool is_warning, const char *message)
{
    if (!*told && supervision->listener.tell)
        supervision->listener.tell(supervision->listener.user, is_warning, message);
    *told = true;
}

SpecializerList supervision_in_service(Supervision *supervision, const VariantRequest *request)
{
    SpecializerList serving = {0};
    FOR_EACH (specializer, request->loaded)
        if (!post_of(supervision, (*specializer)->name, request)->retired)
            PUSH(supervision->arena, serving, *specializer);
    return serving;
}

double supervision_limit(Supervision *supervision, const char *name, double seconds)
{
    const Dossier *dossier = dossier_of(supervision, name);
    return fmin(CALL_SHARE * seconds, dossier->hung ? fmax(PATIENCE * dossier->slowest, LEAST_SECONDS) : INFINITY);
}

static bool is_loaded(const VariantRequest *request, const char *name)
{
    FOR_EACH (specializer, request->loaded)
        if (!strcmp((*specializer)->name, name))
            return true;
    return false;
}

bool supervision_saw_use(const Supervision *supervision, const VariantRequest *request, const Variant *variant,
                         const char *name)
{
    const Conduct *conduct = conduct_of(supervision->conduct, name);
    bool used = conduct && conduct->took_steps && !is_loaded(request, name);
    FOR_EACH (step, variant->steps)
        used |= step->specializer && !strcmp(step->specializer, name);
    return used && variant->text && variant->outlined;
}

/* whet cannot be sure of being at fault where a loaded specializer has had a hand in the tree. */
static const char *without_confession(const char *message)
{
    return strncmp(message, OWN_FAULT, strlen(OWN_FAULT)) != 0 ? message : message + strlen(OWN_FAULT);
}

static const char *reason_text(Arena *arena, Remark remark)
{
    Location place = remark.location;
    const char *message = without_confession(remark.message);
    return place.file && place.line ? arena_format(arena, "%s:%d:%d: %s", place.file, place.line, place.column, message)
                                    : arena_format(arena, "%s", message);
}

static void tell_refusals(Supervision *supervision, Dossier *dossier, const Conduct *conduct)
{
    Arena *arena = supervision->arena;
    if (conduct->invalid.message) {
        supervision->fault = arena_format(arena, "the specializer `%s` built an invalid tree, which is left out:\n%s",
                                          conduct->name, reason_text(arena, conduct->invalid));
        tell_once(supervision, &dossier->told_invalid, true, supervision->fault);
    } else if (conduct->undoing.message) {
        tell_once(supervision, &dossier->told_refusal, false,
                  arena_format(arena, "the specializer `%s` was refused in a variant, and its steps undone:\n%s",
                               conduct->name, reason_text(arena, conduct->undoing)));
    }
}

void supervision_review(Supervision *supervision, const VariantRequest *request, Variant *variant, ConductList conduct)
{
    supervision->conduct = conduct;
    FOR_EACH (each, conduct) {
        bool loaded = is_loaded(request, each->name);
        if (!variant->text && each->took_steps && variant->refusal.message) {
            each->refusal = variant->refusal;
            if (!each->invalid.message && strstr(variant->refusal.message, "invalid tree"))
                each->invalid = variant->refusal;
            if (loaded)
                variant->refusal.message = without_confession(variant->refusal.message);
        }
        Dossier *dossier = dossier_of(supervision, each->name);
        dossier->applied |= each->applied;
        dossier->stranded |= each->took_steps && variant->text && !variant->outlined;
        dossier->used |= supervision_saw_use(supervision, request, variant, each->name);
        dossier->slowest = fmax(dossier->slowest, each->slowest);
        if (!dossier->refusal && each->refusal.message)
            dossier->refusal = reason_text(supervision->arena, each->refusal);
        if (!loaded)
            continue;
        post_of(supervision, each->name, request)->worked |= each->ran;
        tell_refusals(supervision, dossier, each);
    }
}

static const char *mishap_text(Arena *arena, Mishap mishap)
{
    const char *name = mishap.specializer->name;
    const char *verb = mishap.hung ? "hung" : !strncmp(mishap.cause, "exit", strlen("exit")) ? "exited" : "crashed";
    return mishap.function
               ? arena_format(arena, "the specializer `%s` %s in `%s` (%s)", name, verb, mishap.function, mishap.cause)
               : arena_format(arena, "whet %s (%s) after the specializer `%s` had run, and does not without it", verb,
                              mishap.cause, name);
}

bool supervision_blame(Supervision *supervision, const VariantRequest *request, Mishap mishap)
{
    Arena *arena = supervision->arena;
    Dossier *dossier = dossier_of(supervision, mishap.specializer->name);
    Post *post = post_of(supervision, dossier->name, request);
    /* A hang outside its calls cannot be cut short the next time. */
    post->retired = !post->worked || (mishap.hung && !mishap.function);
    dossier->hung |= mishap.hung;
    supervision->fault = mishap_text(arena, mishap);
    /* No choice keeps `applies` from being called, so the other specializers would lose all such variants. */
    bool unavoidable = mishap.function && !strcmp(mishap.function, "applies");
    const char *outcome = post->retired
                              ? arena_format(arena, "It is left out on %s", device_label(arena, request->device))
                          : unavoidable ? "It is left out wherever that happens"
                                        : "That variant is left out, with any more like it";
    tell_once(supervision, &dossier->told_mishap, true,
              arena_format(arena, "%s\n  %s, and the run goes on.\n  The choices: %s", supervision->fault, outcome,
                           request->answers.count ? answers_text(arena, request->answers) : "the defaults"));
    return post->retired || unavoidable;
}

const char *supervision_idleness(Supervision *supervision, const char *name)
{
    const Dossier *dossier = dossier_of(supervision, name);
    if (dossier->used)
        return NULL;
    if (dossier->stranded)
        return "took steps, but no loop was then given to the device's work-items, so they were dropped";
    if (dossier->refusal)
        return arena_format(supervision->arena, "had a part in no variant, since it was refused:\n%s",
                            dossier->refusal);
    return dossier->applied ? "applied, but no variant kept a step of it" : "applied to nothing";
}

void supervision_conclude(Supervision *supervision, const VariantRequest *request)
{
    FOR_EACH (specializer, request->loaded) {
        const char *name = (*specializer)->name, *idleness = supervision_idleness(supervision, name);
        Dossier *dossier = dossier_of(supervision, name);
        if (idleness && specializer_is_allowed(request->only, request->without, name) && !dossier->told_mishap &&
            !dossier->told_invalid)
            tell_once(supervision, &dossier->told_idleness, false,
                      arena_format(supervision->arena, "in `%s`, the specializer `%s` %s", request->program->name, name,
                                   dossier->told_refusal ? "had a part in no variant" : idleness));
    }
}

StringList claims_of(Arena *arena, StepList steps)
{
    StringList claims = {0};
    FOR_EACH (step, steps) {
        if (!step->claim)
            continue;
        const char *claim = step->specializer
                                ? arena_format(arena, "the specializer `%s` asserts, in its pass `%s`: %s",
                                               step->specializer, step->pass, step->claim)
                                : arena_format(arena, "the pass `%s` asserts: %s", step->pass, step->claim);
        if (!names_contain(claims, claim))
            PUSH(arena, claims, claim);
    }
    return claims;
}
