#include "autotune/runtime/function.h"

#include "autotune/runtime/buffers.h"
#include "autotune/runtime/choice.h"
#include "autotune/runtime/failure.h"
#include "autotune/runtime/mirror.h"

#include <stdlib.h>
#include <string.h>

whet_status function_values(const whet_function *function, const whet_argument *arguments, size_t count,
                            Purpose purpose, Value *values, whet_error *error)
{
    const Base *base = function->base;
    memcpy(values, function->values, (size_t)base->signature.count * sizeof *values);
    return values_add(&base->signature, base_callers_station(base), arguments, count, purpose, values, error);
}

/* It holds no values yet. */
static whet_function *function_new(Base *base, whet_error *error)
{
    size_t count = (size_t)base->signature.count;
    whet_function *function =
        calloc(1, sizeof *function + count * (sizeof(Value) + sizeof(whet_parameter)) + base->signature.copied_bytes);
    if (!function) {
        report_no_memory(error);
        return NULL;
    }
    function->base = base_retain(base);
    function->shown = (whet_parameter *)(function->values + count);
    task_line_open(&function->tasks);
    return function;
}

static bool may_use_device(const Base *base)
{
    bool may = false;
    FOR_EACH (entry, base->entries)
        may |= !strcmp((*entry)->device.kind, "opencl");
    return may;
}

/* Makes the values the function's own for good. */
static whet_status adopt(whet_function *function, const Value *values, whet_error *error)
{
    const Base *base = function->base;
    whet_status status = WHET_OK;
    for (int index = 0; index < base->signature.count; index++) {
        Value *value = &function->values[index];
        whet_parameter *shown = &function->shown[index];
        *value = values[index];
        *shown = base->signature.slots[index].operand.shown;
        bool is_array = shown->role == WHET_POINTER && value->address && value->bytes && value->bytes != UNKNOWN_BYTES;
        if (value->mirror)
            mirror_retain(value->mirror);
        else if (is_array && may_use_device(base) && !(value->mirror = mirror_new()))
            status = report_no_memory(error);
        if (value->provenance == VALUE_GIVEN)
            value->provenance = VALUE_BOUND;
        shown->bound = value->provenance == VALUE_BOUND;
        function->writes_mirror |= value->mirror && shown->written;
    }
    values_copy_in(&base->signature, function->values, (char *)(function->shown + base->signature.count));
    buffers_retain(&base->station, function->values, base->signature.count);
    return status;
}

static whet_function *finish(whet_function *function, const Value *values, Repertoire *repertoire, whet_error *error)
{
    if (!function)
        return NULL;
    const Signature *signature = &function->base->signature;
    whet_status status = adopt(function, values, error);
    bool has_imports = true;
    for (int index = signature->declared; index < signature->parameters; index++)
        has_imports &= values[index].provenance != VALUE_MISSING;
    function->repertoire = repertoire_retain(repertoire);
    if (status == WHET_OK && has_imports && !repertoire)
        status = repertoire_new(function->base, values, &function->repertoire, error);
    if (status == WHET_OK && has_imports)
        status = choose_ahead(function->repertoire, function->values, error);
    if (status == WHET_OK)
        return function;
    whet_function_free(function);
    return NULL;
}

/* A program that was built against a later header may have members that this library does not know. */
static whet_status read_options(const whet_options *given, size_t bytes, whet_options *options, whet_error *error)
{
    if (!given)
        return WHET_OK;
    memcpy(options, given, bytes < sizeof *options ? bytes : sizeof *options);
    for (size_t at = sizeof *options; at < bytes; at++)
        if (((const char *)given)[at])
            return report_failure(error, WHET_BAD_ARGUMENT, "an option is set that libwhet %s does not know",
                                  whet_library_version());
    if ((unsigned)options->entries > WHET_ORIGINAL_ONLY)
        return report_failure(error, WHET_BAD_ARGUMENT, "the option `entries` has no such value");
    return WHET_OK;
}

whet_function *whet_function_open_sized(whet_config *config, const char *name, const whet_options *options,
                                        size_t options_bytes, whet_error *error)
{
    whet_options known = {0};
    Base *base = NULL;
    if (!config)
        report_failure(error, WHET_BAD_ARGUMENT, "the config is NULL");
    if (!config || read_options(options, options_bytes, &known, error) != WHET_OK ||
        base_open(config, name, &known, &base, error) != WHET_OK)
        return NULL;
    Value values[base->signature.count + 1];
    values_start(&base->signature, values);
    whet_function *function = finish(function_new(base, error), values, NULL, error);
    base_release(base);
    return function;
}

whet_function *whet_function_bind(whet_function *function, const whet_argument *arguments, size_t count,
                                  whet_error *error)
{
    if (!function) {
        report_failure(error, WHET_BAD_ARGUMENT, "the function is NULL");
        return NULL;
    }
    const Signature *signature = &function->base->signature;
    Value values[signature->count + 1];
    if (function_values(function, arguments, count, FOR_BINDING, values, error) != WHET_OK ||
        values_check_lengths(signature, values, FOR_BINDING, error) != WHET_OK)
        return NULL;
    return finish(function_new(function->base, error), values, function->repertoire, error);
}

void whet_function_free(whet_function *function)
{
    if (!function)
        return;
    Base *base = function->base;
    task_line_close(&function->tasks, &base->station);
    for (int index = 0; index < base->signature.count; index++)
        if (function->values[index].mirror)
            mirror_release(function->values[index].mirror, base->options.pool);
    buffers_release(&base->station, function->values, base->signature.count);
    repertoire_release(function->repertoire);
    base_release(base);
    free(function);
}

const whet_parameter *whet_function_parameter(const whet_function *function, size_t index)
{
    return function && index < (size_t)function->base->signature.parameters ? &function->shown[index] : NULL;
}

const whet_parameter *whet_function_result(const whet_function *function)
{
    const Signature *signature = function ? &function->base->signature : NULL;
    return signature && signature->count > signature->parameters ? &function->shown[signature->parameters] : NULL;
}

unsigned long whet_function_fallbacks(const whet_function *function)
{
    return function ? function->fallbacks : 0;
}
