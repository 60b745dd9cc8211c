/* A call on the CPU lives on the stack: it allocates nothing, and takes no lock but the pool's. */
#include "autotune/runtime/call.h"

#include "autotune/runtime/choice.h"
#include "autotune/runtime/failure.h"
#include "autotune/runtime/hooks.h"
#include "autotune/runtime/residence.h"
#include "autotune/runtime/sessions.h"

#include <setjmp.h>
#include <stdio.h>
#include <string.h>

typedef enum { RAN, DECLINED, FAILED } Ending;

/* A call with arrays on a device. */
typedef struct {
    Residence residence;
    whet_context_1 *context;
    Ending ending;
    jmp_buf escape;
} Visit;

static void note_failed_copy(Hooks *hooks, cl_int status)
{
    if (status != CL_SUCCESS)
        (void)snprintf(hooks->message, PROBLEM_BYTES, "error %d while a buffer was copied", status);
}

/* Only a function that calls nothing outside its regions has resident arrays, so nothing is lost in a jump out of it.
 */
static void before_fallback(Hooks *hooks)
{
    Visit *visit = hooks->data;
    if (hooks->hosted.enqueues_only) {
        visit->ending = hooks->has_launched ? FAILED : DECLINED;
    } else if (!visit->residence.resident_count) {
        return;
    } else if (hooks->has_erred && !hooks->was_misplaced && hooks->has_launched &&
               residence_has_outputs(&visit->residence)) {
        visit->ending = FAILED;
    } else {
        cl_int status = residence_abandon(&visit->residence, hooks->has_launched);
        note_failed_copy(hooks, status);
        visit->ending = status ? FAILED : RAN;
        visit->context->resident_count = 0;
    }
    if (visit->ending != RAN)
        longjmp(visit->escape, 1);
}

static void run_or_escape(Visit *visit, const Exports *exports, void **arguments, void *result)
{
    if (!setjmp(visit->escape))
        exports->run(visit->context, arguments, result);
}

static Ending run_resident(Hooks *hooks, Visit *visit, void **arguments, void *result)
{
    Residence *residence = &visit->residence;
    if (hooks->hosted.enqueues_only && !residence_is_complete(residence))
        return DECLINED;
    cl_int status = hooks->hosted.enqueues_only ? CL_SUCCESS : residence_enter(residence);
    if (status == CL_SUCCESS) {
        visit->context->resident = residence->residents;
        visit->context->resident_count = residence->resident_count;
        hooks->before_fallback = before_fallback;
        hooks->data = visit;
        run_or_escape(visit, hooks->candidate->code.object.exports, arguments, result);
        if (visit->ending == RAN && !hooks->hosted.enqueues_only)
            status = residence_leave(residence);
    }
    note_failed_copy(hooks, status);
    return status ? FAILED : visit->ending;
}

static whet_status visit_device(const Call *call, Hooks *hooks, Session *session, void **arguments, void *result,
                                Ending *ending, whet_error *error)
{
    const Base *base = hooks->base;
    const Candidate *candidate = hooks->candidate;
    Lodging lodgings[base->signature.declared + 1];
    whet_resident_1 residents[base->signature.declared + 1];
    memset(lodgings, 0, sizeof lodgings);
    Visit visit = {.residence = {base, call->values, hooks->queue, &session->reserve, lodgings, residents, 0},
                   .context = &session->context};
    bool is_open = residence_open(
        &visit.residence, candidate->kind == KIND_OPENCL ? candidate->code.object.exports->arrays : NULL, arguments);
    *ending = is_open ? run_resident(hooks, &visit, arguments, result) : DECLINED;
    residence_close(&visit.residence, *ending == RAN);
    if (*ending == FAILED)
        return report_failure(error, WHET_DEVICE_FAILED, "%s: %s", base->signature.function, hooks->message);
    return is_open ? WHET_OK : report_no_memory(error);
}

/* Returns whether any is in a buffer, or may have a copy in one. */
static bool gather_arguments(const Signature *signature, const Value *values, void **arguments)
{
    bool on_device = false;
    for (int index = 0; index < signature->declared; index++) {
        const Value *value = &values[index];
        bool is_number = !value->address && slot_is_number(&signature->slots[index]);
        arguments[index] = is_number ? (void *)&value->number : value->address;
        on_device |= value->buffer.root || value->mirror;
    }
    return on_device;
}

static whet_status run_in(const Call *call, Hooks *hooks, Session *session, Ending *ending, whet_error *error)
{
    const Signature *signature = &hooks->base->signature;
    bool returns = signature->count > signature->parameters;
    size_t result_bytes = returns ? signature->slots[signature->parameters].operand.shown.element_bytes : 0;
    max_align_t result[result_bytes / sizeof(max_align_t) + 1];
    void *arguments[signature->declared + 1];
    whet_context_1 *context = &session->context;
    whet_status status = WHET_OK;
    *ending = RAN;
    if (gather_arguments(signature, call->values, arguments) || hooks->hosted.enqueues_only)
        status = visit_device(call, hooks, session, arguments, result, ending, error);
    else
        hooks->candidate->code.object.exports->run(context, arguments, result);
    if (status == WHET_OK && context->fallbacks && hooks->candidate->recipe.entry->loading->is_handwritten)
        return report_failure(error, WHET_DEVICE_FAILED, "%s: %s", signature->function, hooks->message);
    if (status == WHET_OK && returns && call->values[signature->parameters].address)
        memcpy(call->values[signature->parameters].address, result, result_bytes);
    if (context->fallbacks && *ending == RAN)
        call->function->fallbacks += context->fallbacks;
    return status;
}

static whet_status run_candidate(const Call *call, Candidate *candidate, bool enqueues_only, Ending *ending,
                                 whet_error *error)
{
    Base *base = call->function->base;
    const Exports *exports = candidate->code.object.exports;
    bool uses_opencl = candidate_uses_opencl(candidate);
    Session own = {0}, *session = uses_opencl ? session_take(base, candidate) : &own;
    if (!session)
        return report_no_memory(error);

    char message[PROBLEM_BYTES];
    *message = '\0';
    Hooks hooks = {.base = base, .candidate = candidate, .queue = call->queue, .log = call->log, .message = message};
    if (!hooks.queue && (uses_opencl || base_callers_station(base)))
        hooks.queue = base->station.side;
    hooks_attach(&hooks, &session->context);
    hooks.hosted.enqueues_only = enqueues_only;
    if (!uses_opencl)
        exports->prepare(&own.context);
    whet_status status = run_in(call, &hooks, session, ending, error);
    if (uses_opencl)
        session_give(base, candidate, session);
    else
        exports->release(&own.context);
    reserve_release(&own.reserve);
    return status;
}

whet_status call_perform(const Call *call, whet_error *error)
{
    Repertoire *repertoire = call->function->repertoire;
    const Signature *signature = &call->function->base->signature;
    Candidate *candidate = NULL, *first = NULL;
    whet_status status = values_check_lengths(signature, call->values, FOR_CALL, error);
    if (status != WHET_OK || (status = choose_candidate(repertoire, call->values, &candidate, error)) != WHET_OK)
        return status;
    if (signature->has_state && !atomic_compare_exchange_strong(&repertoire->pinned, &first, candidate))
        candidate = first;

    Ending ending;
    double start = call->log ? monotonic_seconds() : 0;
    status = run_candidate(call, candidate, false, &ending, error);
    if (call->log)
        call->log->seconds = monotonic_seconds() - start;
    return status;
}

/* A global is read when kernels are enqueued, which might be before the work that sets it. */
whet_status call_enqueue(const Call *call, bool *enqueued, whet_error *error)
{
    const Signature *signature = &call->function->base->signature;
    Candidate *candidate = NULL;
    *enqueued = false;
    if (signature->parameters > signature->declared || signature->has_state)
        return WHET_OK;
    whet_status status = choose_candidate(call->function->repertoire, call->values, &candidate, error);
    if (status != WHET_OK || candidate->kind != KIND_OPENCL || !candidate->code.object.exports->enqueues)
        return status;
    Ending ending = DECLINED;
    status = run_candidate(call, candidate, true, &ending, error);
    *enqueued = ending == RAN;
    return status;
}

static whet_status perform_and_report(Call *call, whet_error *error)
{
    const Base *base = call->function->base;
    KernelLog log;
    log_open(&log, base->options.pool, &base->station.cl);
    call->log = &log;
    whet_status status = call_perform(call, error);
    if (status == WHET_OK)
        log_report(&log, base->signature.function, &base->options);
    log_close(&log);
    call->log = NULL;
    return status;
}

whet_status whet_call(whet_function *function, const whet_argument *arguments, size_t count, whet_error *error)
{
    if (!function)
        return report_failure(error, WHET_BAD_ARGUMENT, "the function is NULL");
    const Base *base = function->base;
    Value values[base->signature.count + 1];
    whet_status status = function_values(function, arguments, count, FOR_CALL, values, error);
    if (status != WHET_OK)
        return status;

    const Station *station = base_callers_station(base);
    cl_int waited = station ? station->cl.Finish(station->queue) : CL_SUCCESS;
    if (waited != CL_SUCCESS)
        return report_failure(error, WHET_DEVICE_FAILED, "%s: error %d from the work before it in the queue",
                              base->signature.function, waited);
    Call call = {function, values, station && station->direct && !function->writes_mirror ? station->queue : NULL,
                 NULL};
    return base->options.on_kernel ? perform_and_report(&call, error) : call_perform(&call, error);
}
