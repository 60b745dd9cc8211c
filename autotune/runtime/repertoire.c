#include "autotune/runtime/repertoire.h"

#include "autotune/runtime/failure.h"
#include "autotune/runtime/loader.h"
#include "autotune/runtime/sessions.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define JOINER " + " /* between the devices of a mixed entry, of which the first is the CPU */

typedef struct {
    Repertoire *repertoire;
    const Value *values;
    Candidate *candidate;
} Job;

static void rule_out(Candidate *candidate, const char *problem)
{
    (void)snprintf(candidate->problem, sizeof candidate->problem, "%s", problem);
    candidate->readiness = UNUSABLE;
}

/* What can be told without loading anything; or NULL. */
static const char *evident_problem(Arena *arena, const Base *base, const Candidate *candidate)
{
    const Entry *entry = candidate->recipe.entry;
    whet_entries wanted = base->options.entries;
    if (wanted != WHET_ANY_ENTRY && !(wanted == WHET_CPU_ENTRIES && candidate->kind == KIND_CPU) &&
        !(wanted == WHET_OPENCL_ENTRIES && candidate->kind == KIND_OPENCL))
        return "the options leave it out";
    if (entry->interface != VARIANT_INTERFACE)
        return "it has the interface of a newer whet";
    if (strcmp(entry->loading->architecture, this_architecture(arena)) != 0) /* `char` may have another sign there */
        return arena_format(arena, "it was tuned on %s, where the same C may mean something else",
                            entry->loading->architecture);
    if (candidate_uses_opencl(candidate) && entry->original_won)
        return "no variant on that device beat the original";
    if (candidate->kind == KIND_MIXED && base_callers_station(base))
        return "it uses queues of its own, and the options give one";
    const char *lacked = candidate->kind == KIND_OPENCL || entry->original_won || entry->loading->is_handwritten
                             ? NULL
                             : processor_lacks(arena, &base->processor, entry->device.instructions);
    return lacked ? arena_format(arena, "this processor lacks %s", lacked) : NULL;
}

static void describe(Arena *arena, const Base *base, Candidate *candidate)
{
    const Entry *entry = candidate->recipe.entry;
    const char *kind = entry->device.kind, *name = entry->device.name, *joiner = strstr(name, JOINER);
    size_t length = joiner ? (size_t)(joiner - name) : strlen(name);
    candidate->kind = !strcmp(kind, "cpu") ? KIND_CPU : !strcmp(kind, "mixed") ? KIND_MIXED : KIND_OPENCL;
    candidate->on_this_processor =
        strlen(base->processor.name) == length && !strncmp(name, base->processor.name, length);
    candidate->expects_device_data = candidate->kind == KIND_OPENCL && !strcmp(entry->data, "device");
    for (const char *c = entry->device.instructions; *c; c++)
        candidate->instruction_count += *c == ',' || c == entry->device.instructions;
    FOR_EACH (size, entry->sizes) {
        int slot = signature_find(&base->signature, size->name);
        if (slot >= 0)
            PUSH(arena, candidate->sizes, (TunedSize){slot, size->value > 1 ? (double)size->value : 1});
    }
    const char *problem = evident_problem(arena, base, candidate);
    if (problem)
        rule_out(candidate, problem);
}

static whet_status fill(Arena *arena, void *data, whet_error *error)
{
    (void)error;
    const Job *job = data;
    Repertoire *repertoire = job->repertoire;
    const Base *base = repertoire->base;
    const Signature *signature = &base->signature;
    repertoire->addresses = NEW_ARRAY(arena, void *, signature->parameters - signature->declared);
    for (int index = signature->declared; index < signature->parameters; index++)
        repertoire->addresses[index - signature->declared] = job->values[index].address;

    int count = base->entries.count;
    repertoire->candidates.items = NEW_ARRAY(arena, Candidate, count + 1);
    for (int index = 0; index <= count; index++) {
        Candidate *candidate = &repertoire->candidates.items[repertoire->candidates.count++];
        pthread_mutex_init(&candidate->lock, NULL);
        candidate->recipe = (Recipe){base->entries.items[index % count], index == count, base->config->working};
        candidate->kind = KIND_ORIGINAL;
        if (index < count)
            describe(arena, base, candidate);
        else if (candidate->recipe.entry->loading->is_handwritten)
            rule_out(candidate, "a hand-written kernel has none");
    }
    return WHET_OK;
}

whet_status repertoire_new(Base *base, const Value *values, Repertoire **repertoire, whet_error *error)
{
    Repertoire *made = *repertoire = calloc(1, sizeof *made);
    if (!made)
        return report_no_memory(error);
    made->references = 1;
    pthread_mutex_init(&made->lock, NULL);
    made->base = base_retain(base);
    made->arena = arena_try_new();
    return attempt_in(made->arena, fill, &(Job){made, values, NULL}, error);
}

Repertoire *repertoire_retain(Repertoire *repertoire)
{
    if (repertoire)
        repertoire->references++;
    return repertoire;
}

void repertoire_release(Repertoire *repertoire)
{
    if (!repertoire || --repertoire->references > 0)
        return;
    FOR_EACH (candidate, repertoire->candidates) {
        sessions_close(repertoire->base, candidate);
        object_unload(&candidate->code.object);
        pthread_mutex_destroy(&candidate->lock);
    }
    base_release(repertoire->base);
    arena_free(repertoire->arena);
    pthread_mutex_destroy(&repertoire->lock);
    free(repertoire);
}

/* Returns whether this told anything new. */
static bool meet_station(Repertoire *repertoire)
{
    const Station *station = &repertoire->base->station;
    cl_int status = repertoire->base->station_status;
    bool is_news = false;
    char buffer[32];
    FOR_EACH (candidate, repertoire->candidates) {
        if (!candidate_uses_opencl(candidate) || candidate->readiness != UNTRIED || candidate->on_other_device)
            continue;
        const char *name = candidate->recipe.entry->device.name, *joiner = strstr(name, JOINER);
        if (status != CL_SUCCESS)
            rule_out(candidate, station_problem(status, buffer));
        else if (candidate->kind == KIND_MIXED && !station_sees(station, joiner ? joiner + strlen(JOINER) : name))
            rule_out(candidate, "not all of its devices are here");
        else if (candidate->kind == KIND_OPENCL)
            candidate->on_other_device = strcmp(name, station->name) != 0;
        is_news |= candidate->readiness == UNUSABLE || candidate->on_other_device;
    }
    return is_news;
}

static whet_status load(Arena *arena, void *data, whet_error *error)
{
    const Job *job = data;
    Base *base = job->repertoire->base;
    Candidate *candidate = job->candidate;
    const Suppliers suppliers = {base->config->bundle,        base->options.cache, base->options.compiler,
                                 base->options.never_compile, base->processor,     job->repertoire->addresses};
    const char *problem =
        candidate->code.object.handle ? NULL : supply_code(arena, &suppliers, candidate->recipe, &candidate->code);
    char message[PROBLEM_BYTES] = "";
    if (!problem && candidate_uses_opencl(candidate)) {
        whet_status status = session_try(base, candidate, message);
        if (status == WHET_OUT_OF_MEMORY)
            return report_no_memory(error);
        problem = status == WHET_OK ? NULL : message;
    }
    if (problem)
        rule_out(candidate, problem);
    else
        candidate->readiness = READY;
    return WHET_OK;
}

whet_status repertoire_try(Repertoire *repertoire, Candidate *candidate, whet_error *error)
{
    bool uses_opencl = candidate_uses_opencl(candidate);
    whet_status status = uses_opencl ? base_find_station(repertoire->base, error) : WHET_OK;
    if (status != WHET_OK)
        return status;
    pthread_mutex_lock(&repertoire->lock);
    if (!(uses_opencl && meet_station(repertoire)) && candidate->readiness == UNTRIED)
        status = attempt_alone(load, &(Job){repertoire, NULL, candidate}, error);
    pthread_mutex_unlock(&repertoire->lock);
    return status;
}

void repertoire_list_problems(const Repertoire *repertoire, Text *text)
{
    FOR_EACH (candidate, repertoire->candidates) {
        if (candidate->readiness != UNUSABLE)
            continue;
        if (candidate->kind == KIND_ORIGINAL)
            text_add(text, "\nthe original: %s", candidate->problem);
        else
            text_add(text, "\nentries[%d]: %s", base_place_of(repertoire->base, candidate->recipe.entry),
                     candidate->problem);
    }
    FOR_EACH (line, repertoire->base->passed_over)
        text_add(text, "\n%s", *line);
}
