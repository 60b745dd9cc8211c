#include "autotune/runtime/values.h"

#include "autotune/runtime/buffers.h"
#include "autotune/runtime/failure.h"

#include <stdio.h>
#include <string.h>

/* One argument on its way to its slot. */
typedef struct {
    const Signature *signature;
    const Slot *slot;
    const whet_argument *argument;
    whet_error *error;
} Match;

__attribute__((format(printf, 2, 3))) static whet_status refuse(const Match *match, const char *format, ...)
{
    char problem[400];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(problem, sizeof problem, format, arguments);
    va_end(arguments);
    const whet_parameter *shown = &match->slot->operand.shown;
    return report_failure(match->error, WHET_BAD_ARGUMENT, "%s: `%s` (%s) %s", match->signature->function, shown->name,
                          shown->declared, problem);
}

static const char *form_phrase(whet_form form)
{
    return form == WHET_MEMORY   ? "an array"
           : form == WHET_BUFFER ? "a buffer"
           : form == WHET_CODE   ? "a function"
                                 : "a number";
}

static bool is_null(const whet_argument *argument)
{
    return argument->form == WHET_MEMORY && !argument->as.memory;
}

static whet_status take_number(const Match *match, Value *value)
{
    const whet_argument *argument = match->argument;
    if (argument->form > WHET_REAL)
        return refuse(match, "takes a number, and was given %s", form_phrase(argument->form));
    long double given = argument->form == WHET_SIGNED     ? (long double)argument->as.integer
                        : argument->form == WHET_UNSIGNED ? (long double)argument->as.natural
                                                          : argument->as.real;
    if (!number_convert(match->slot->operand.shown.type, given, argument->form == WHET_REAL, &value->number))
        return refuse(match, "cannot hold %.*Lg", argument->form == WHET_REAL ? 15 : 20, given);
    if (match->slot->operand.is_fixed && given != match->slot->usual)
        return refuse(match, "was given %.20Lg, and the kernel was tuned and checked for %.20Lg alone", given,
                      match->slot->usual);
    return WHET_OK;
}

static whet_status take_code(const Match *match, Value *value)
{
    const whet_argument *argument = match->argument;
    if (argument->form != WHET_CODE && !is_null(argument))
        return refuse(match, "takes a function, and was given %s", form_phrase(argument->form));
    memcpy((void *)&value->address, (const void *)&argument->as, sizeof value->address);
    return WHET_OK;
}

static size_t unit_of(const whet_argument *argument)
{
    return argument->type != WHET_OTHER ? type_bytes(argument->type)
           : argument->element_bytes    ? argument->element_bytes
                                        : 1;
}

/* Bare bytes go with any type. */
static whet_status check_elements(const Match *match)
{
    const whet_parameter *shown = &match->slot->operand.shown;
    const whet_argument *argument = match->argument;
    if (argument->type == WHET_OTHER && !argument->element_bytes)
        return WHET_OK;
    if (argument->constant && shown->written)
        return refuse(match, "is written, and was given constant memory");
    if (!shown->element_bytes || (argument->type == shown->type && unit_of(argument) == shown->element_bytes))
        return WHET_OK;
    if (argument->type != WHET_OTHER)
        return refuse(match, "was given elements of type %s", type_word(argument->type));
    return refuse(match, "was given elements of %zu bytes that are %s", argument->element_bytes,
                  shown->type == WHET_OTHER ? "of another type" : "no numbers; for an array of arrays, give &a[0][0]");
}

static whet_status take_buffer(const Match *match, const Station *station, Value *value)
{
    const Signature *signature = match->signature;
    const Operand *operand = &match->slot->operand;
    if (operand->shown.role != WHET_POINTER || operand->holds_pointers)
        return refuse(match, "must be in the host's memory, and was given a buffer");
    if (signature->count > signature->parameters && signature->slots[signature->parameters].operand.holds_pointers)
        return refuse(match, "was given a buffer, into which the result might point");
    if (!station)
        return refuse(match, "was given a buffer, so the function must be opened with a queue or a context");
    const char *problem = buffer_locate(station, match->argument, unit_of(match->argument), &operand->shown, value);
    return problem ? refuse(match, "was given a buffer %s", problem) : WHET_OK;
}

static whet_status take_array(const Match *match, const Station *station, Value *value)
{
    const whet_argument *argument = match->argument;
    const whet_parameter *shown = &match->slot->operand.shown;
    bool is_result = match->slot - match->signature->slots == match->signature->parameters;
    if (argument->form != WHET_MEMORY && argument->form != WHET_BUFFER)
        return refuse(match, "takes %s, and was given %s", shown->role == WHET_POINTER ? "an array" : "an address",
                      form_phrase(argument->form));
    whet_status status = check_elements(match);
    if (status != WHET_OK)
        return status;
    value->bytes = UNKNOWN_BYTES;
    if (argument->length != WHET_ANY_LENGTH &&
        (__builtin_mul_overflow(argument->length, unit_of(argument), &value->bytes) || value->bytes > PTRDIFF_MAX))
        return refuse(match, "cannot have %td elements", (ptrdiff_t)argument->length);
    if (argument->form == WHET_BUFFER)
        return take_buffer(match, station, value);

    value->address = (void *)argument->as.memory;
    if (!value->address && shown->role != WHET_POINTER)
        return refuse(match, "was given NULL");
    if (!value->address && value->bytes != UNKNOWN_BYTES)
        value->bytes = 0;
    if (shown->role == WHET_SCALAR && value->bytes < shown->element_bytes)
        return refuse(match, "needs %s%zu bytes, and has %zu", is_result ? "room for " : "", shown->element_bytes,
                      value->bytes);
    return WHET_OK;
}

static whet_status take(const Match *match, const Station *station, Purpose purpose, Value *value)
{
    const whet_argument *argument = match->argument;
    const whet_parameter *shown = &match->slot->operand.shown;
    bool is_import = shown->role == WHET_GLOBAL || shown->role == WHET_EXTERNAL;
    if (argument->form < WHET_SIGNED || argument->form > WHET_CODE || (unsigned)argument->type > WHET_LONG_DOUBLE)
        return refuse(match, "was given something that none of whet.h's functions made");
    if (value->provenance >= VALUE_GIVEN)
        return refuse(match, value->provenance == VALUE_BOUND ? "is bound already" : "is given twice");
    if (is_import && purpose != FOR_BINDING)
        return refuse(match, "is the program's own, so give it to whet_function_bind()");
    if (shown->role == WHET_EXTERNAL && !argument->as.memory)
        return refuse(match, "was given NULL");

    value->provenance = VALUE_GIVEN; /* the rest is zero, but for the number of a default */
    if (shown->role == WHET_CALLBACK || shown->role == WHET_EXTERNAL)
        return take_code(match, value);
    bool by_address = shown->written || (shown->type == WHET_LONG_DOUBLE && argument->form == WHET_MEMORY);
    return slot_is_number(match->slot) && !by_address ? take_number(match, value) : take_array(match, station, value);
}

static whet_status unknown_name(const Signature *signature, const char *name, whet_error *error)
{
    char names[1000] = "none";
    for (size_t index = 0, used = 0; index < (size_t)signature->count && used < sizeof names; index++)
        used += (size_t)snprintf(names + used, sizeof names - used, "%s%s", index ? ", " : "",
                                 signature->slots[index].operand.shown.name);
    return report_failure(error, WHET_BAD_ARGUMENT, "%s: there is no parameter `%s`; it has %s", signature->function,
                          name, names);
}

static whet_status check_complete(const Signature *signature, const Value *values, int first, whet_error *error)
{
    for (int index = first; index < signature->parameters; index++)
        if (values[index].provenance == VALUE_MISSING)
            return refuse(&(Match){signature, &signature->slots[index], NULL, error},
                          index < signature->declared ? "is missing"
                                                      : "is the program's own, and must be bound before a call");
    return WHET_OK;
}

void values_start(const Signature *signature, Value *values)
{
    for (int index = 0; index < signature->count; index++) {
        const Slot *slot = &signature->slots[index];
        values[index] = (Value){.provenance = slot->operand.shown.default_value ? VALUE_DEFAULT : VALUE_MISSING};
        if (slot->operand.shown.default_value && slot_is_number(slot))
            number_convert(slot->operand.shown.type, slot->usual, false, &values[index].number);
    }
}

whet_status values_add(const Signature *signature, const Station *station, const whet_argument *arguments, size_t count,
                       Purpose purpose, Value *values, whet_error *error)
{
    const char *function = signature->function;
    if (count && !arguments)
        return report_failure(error, WHET_BAD_ARGUMENT, "%s: the arguments are NULL", function);
    int next = 0;
    for (size_t index = 0; index < count; index++) {
        const whet_argument *argument = &arguments[index];
        while (next < signature->declared && values[next].provenance == VALUE_BOUND)
            next++;
        if (!argument->name && index && argument[-1].name)
            return report_failure(error, WHET_BAD_ARGUMENT, "%s: argument %zu has no name, and follows `%s`", function,
                                  index + 1, argument[-1].name);
        if (!argument->name && next == signature->declared)
            return report_failure(error, WHET_BAD_ARGUMENT, "%s: argument %zu is one too many%s", function, index + 1,
                                  index < (size_t)next ? ", since calls leave out what is bound" : "");
        int place = argument->name ? signature_find(signature, argument->name) : next++;
        if (place < 0)
            return unknown_name(signature, argument->name, error);
        whet_status status =
            take(&(Match){signature, &signature->slots[place], argument, error}, station, purpose, &values[place]);
        if (status != WHET_OK)
            return status;
    }
    return purpose == FOR_BINDING
               ? WHET_OK
               : check_complete(signature, values, purpose == FOR_CALL ? 0 : signature->declared, error);
}

bool value_integer(const Slot *slot, const Value *value, long *integer)
{
    const whet_parameter *shown = &slot->operand.shown;
    if (value->provenance == VALUE_MISSING || (shown->role != WHET_SCALAR && shown->role != WHET_GLOBAL))
        return false;
    return integer_at(shown->type, value->address ? value->address : &value->number, integer);
}

typedef struct {
    const Signature *signature;
    const Value *values;
    Purpose purpose;
} Scope;

static bool look_up(const void *data, char sign, int parameter, long subscript, long *integer)
{
    const Scope *scope = data;
    const Slot *slot = &scope->signature->slots[parameter];
    const Value *value = &scope->values[parameter];
    size_t unit = slot->operand.shown.element_bytes;
    if (value->provenance == VALUE_MISSING || (value->provenance == VALUE_DEFAULT && scope->purpose == FOR_BINDING))
        return false;
    if (sign == '#') {
        *integer = (long)((uintptr_t)value->address + (uintptr_t)value->buffer.root + value->buffer.start);
        return true;
    }
    if (value->address && scope->purpose != FOR_CALL)
        return false;
    if (sign == '$')
        return value_integer(slot, value, integer);
    return value->address && unit && value->bytes != UNKNOWN_BYTES && (size_t)subscript < value->bytes / unit &&
           integer_at(slot->operand.shown.type, (const char *)value->address + (size_t)subscript * unit, integer);
}

size_t values_lead(const Signature *signature, const Value *values, int index)
{
    const Formula *formula = signature->slots[index].first;
    long first = 0;
    bool is_known =
        formula && formula_evaluate(formula, look_up, &(Scope){signature, values, FOR_CALL}, &first) == FORMULA_KNOWN;
    return is_known && first < 0 ? -(size_t)first : 0;
}

/* A type's alignment divides its size. */
void values_copy_in(const Signature *signature, Value *values, char *room)
{
    for (int index = 0; index < signature->declared; index++) {
        size_t bytes = slot_copied_bytes(&signature->slots[index]), alignment = bytes & -bytes;
        if (bytes && values[index].address)
            values[index].address = memcpy(room + -(uintptr_t)room % alignment, values[index].address, bytes);
        room += 2 * bytes;
    }
}

whet_status values_check_lengths(const Signature *signature, const Value *values, Purpose purpose, whet_error *error)
{
    const Scope scope = {signature, values, purpose};
    const Formula *evaluated = NULL;
    FormulaOutcome outcome = FORMULA_UNKNOWN;
    long needed = 0;
    for (int index = 0; index < signature->parameters; index++) {
        const Slot *slot = &signature->slots[index];
        const Value *value = &values[index];
        const whet_parameter *shown = &slot->operand.shown;
        bool is_absent = !value->address && !value->buffer.root;
        if (!slot->length || value->provenance == VALUE_MISSING || value->bytes == UNKNOWN_BYTES ||
            (is_absent && (slot->operand.optional || (value->provenance == VALUE_DEFAULT && purpose == FOR_BINDING))))
            continue;
        if (slot->length != evaluated)
            outcome = formula_evaluate(evaluated = slot->length, look_up, &scope, &needed);
        size_t has = value->bytes / (shown->element_bytes ? shown->element_bytes : 1);
        const Match match = {signature, slot, NULL, error};
        const char *length = shown->length ? shown->length : "its length";
        if (outcome == FORMULA_OVERFLOWS)
            return refuse(&match, "has %zu elements, and %.200s overflows", has, length);
        if (outcome == FORMULA_KNOWN && needed > 0 && is_absent)
            return refuse(&match, "is NULL, and needs %ld elements: %.200s", needed, length);
        if (outcome == FORMULA_KNOWN && needed > 0 && (size_t)needed > has)
            return refuse(&match, "has %zu element%s, and needs %ld: %.200s", has, has == 1 ? "" : "s", needed, length);
    }
    return WHET_OK;
}
