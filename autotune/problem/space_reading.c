/* Reads ConfigurationSpace. A condition's list of Parameters is not relied on, since real files leave some out. */
#include "autotune/problem/reading.h"

#include "autotune/record/texts.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>

enum { MOST_PARAMETERS = 500, MOST_CONDITIONS = 5000, MOST_VALUES = 65536, MOST_VALUES_IN_ALL = 500000 };

typedef enum { VALUES_INT, VALUES_UINT, VALUES_FLOAT, VALUES_BOOL, VALUES_STRING, VALUES_ANY } ValuesType;

static const char *const TYPES[] = {"int", "uint", "float", "bool", "string", NULL};

static PyValue read_value(Cursor cursor)
{
    if (json_is_boolean(cursor.value))
        return py_bool(read_boolean(cursor));
    if (json_is_integer(cursor.value))
        return py_int(read_integer(cursor));
    if (json_is_real(cursor.value))
        return (PyValue){PY_FLOAT, .real = read_number(cursor)};
    const char *text =
        read_text(cursor_expect(cursor, json_is_string(cursor.value), "a number, a boolean or a string"));
    return (PyValue){PY_STRING, (int64_t)strlen(text), .string = text};
}

/* A sequence, which is empty after an error. Its items may be in `scratch`. */
static PyValue read_values(Cursor cursor, Arena *scratch)
{
    PyValue values = {.kind = PY_LIST};
    if (json_is_array(cursor.value)) {
        PyValue *items = NEW_ARRAY(scratch, PyValue, cursor_length(cursor));
        for (values.items = items; (size_t)values.count < cursor_length(cursor); values.count++)
            items[values.count] = read_value(cursor_element(cursor, (size_t)values.count));
    } else {
        cursor_expect(cursor, json_is_string(cursor.value), "a Python list in a string, such as \"[1, 2, 4]\"");
        const ProblemFormula *formula = problem_formula(cursor, (StringList){0}, 0);
        PyMachine machine = {.arena = scratch};
        if (formula && !py_evaluate(&machine, formula->code, NULL, &values))
            *cursor.error = problem_formula_error(cursor.arena, NULL, formula, NULL, machine.error);
    }
    if (!py_is_sequence(values))
        problem_reject(cursor, "it should give a list, and gives %s", py_kind_name(values.kind));
    else if (!values.count || values.count > MOST_VALUES)
        problem_reject(cursor, "it should give from 1 to %d values, and gives %lld", MOST_VALUES,
                       (long long)values.count);
    return *cursor.error ? (PyValue){.kind = PY_LIST} : values;
}

static bool has_type(PyValue value, ValuesType type)
{
    switch (type) {
    case VALUES_INT:
        return py_is_whole(value);
    case VALUES_UINT:
        return py_is_whole(value) && value.whole >= 0;
    case VALUES_FLOAT:
        return py_is_number(value);
    case VALUES_BOOL:
        return py_is_whole(value) && (value.whole == 0 || value.whole == 1);
    case VALUES_STRING:
        return value.kind == PY_STRING;
    case VALUES_ANY:
        break;
    }
    return true;
}

static const char *spelling_of(Arena *arena, PyValue value)
{
    return arena_format(arena, "%s", py_text(arena, value.kind == PY_BOOL ? py_int(value.whole) : value));
}

static bool fits_on_a_line(const char *text)
{
    for (; *text; text++)
        if (iscntrl((unsigned char)*text) || (*text == '\\' && !text[1 + strspn(text + 1, " ")]))
            return false;
    return true;
}

/* Fills in the spellings, and returns the list of values that go with them. */
static PyValue keep_values(Cursor cursor, PyValue given, ValuesType type, TuningProblem *problem,
                           ProblemParameter *parameter)
{
    Arena *arena = cursor.arena;
    PyValue *items = NEW_ARRAY(arena, PyValue, given.count);
    json_t *seen = json_object();
    for (int64_t index = 0; index < given.count && !*cursor.error; index++) {
        PyValue value = py_item(given, index);
        if (py_is_sequence(value)) {
            problem_reject(cursor, "a value of `%s` is %s", parameter->name, py_kind_name(value.kind));
            break;
        }
        const char *spelling = spelling_of(arena, value);
        if (!fits_on_a_line(spelling))
            problem_reject(cursor, "a value of `%s` has a control character or ends in a backslash", parameter->name);
        if (!has_type(value, type))
            problem_reject(cursor, "`%s` has the Type \"%s\", and its value `%.60s` is %s", parameter->name,
                           TYPES[type], spelling, py_kind_name(value.kind));
        if (json_object_get(seen, spelling))
            continue;
        json_object_set_new_nocheck(seen, spelling, json_true());
        if (value.kind == PY_STRING)
            value.string = spelling;
        items[parameter->spellings.count] = value;
        PUSH(arena, parameter->spellings, spelling);
    }
    json_decref(seen);
    if (parameter->spellings.count < given.count)
        PUSH(arena, problem->warnings,
             arena_format(arena, "%s repeats a value of `%s`; it counts once", cursor.place, parameter->name));
    return (PyValue){PY_LIST, parameter->spellings.count, .items = items};
}

static void number_answers(Arena *arena, PyValue values, ProblemParameter *parameter)
{
    int *answers = NEW_ARRAY(arena, int, values.count);
    for (const PyValue *value = values.items; value < values.items + values.count; value++)
        parameter->is_labelled |= !py_is_whole(*value) || value->whole < INT_MIN || value->whole > INT_MAX;
    for (int position = 0; position < values.count; position++)
        answers[position] = parameter->is_labelled ? position : (int)values.items[position].whole;
    parameter->answers = answers;
}

/* Real files have a Default in a list, and one that is not among the values. */
static void read_default(Cursor cursor, PyValue values, TuningProblem *problem, ProblemParameter *parameter)
{
    if (!cursor.value || *cursor.error)
        return;
    PyValue wanted = read_value(json_array_size(cursor.value) == 1 ? cursor_element(cursor, 0) : cursor);
    const char *spelling = spelling_of(cursor.arena, wanted);
    for (int position = 0; position < values.count; position++) {
        PyValue value = values.items[position];
        bool has_float = value.kind == PY_FLOAT || wanted.kind == PY_FLOAT;
        if (!strcmp(spelling, parameter->spellings.items[position]) ||
            (has_float && py_is_number(value) && py_is_number(wanted) && py_real(value) == py_real(wanted))) {
            parameter->preferred = position;
            return;
        }
    }
    PUSH(cursor.arena, problem->warnings,
         arena_format(cursor.arena, "%s is %.60s, which is not a value of `%s`; %s stands in for it", cursor.place,
                      spelling, parameter->name, parameter->spellings.items[0]));
}

/* Returns how many values it has. */
static int read_parameter(Cursor cursor, TuningProblem *problem, ProblemRules *rules)
{
    Arena *arena = cursor.arena, *scratch = arena_new();
    Cursor name = problem_member(cursor, "Name"), listed = problem_member(cursor, "Values");
    ProblemParameter parameter = {.name = read_text(name)};
    cursor_expect(name, is_identifier(parameter.name), "a name that C can #define");
    if (problem_parameter_index(problem, parameter.name) >= 0)
        problem_reject(name, "there are two parameters named `%s`", parameter.name);
    ValuesType type = (ValuesType)problem_word(problem_member(cursor, "Type"), TYPES, VALUES_ANY);
    PyValue values = keep_values(listed, read_values(listed, scratch), type, problem, &parameter);
    arena_free(scratch);
    number_answers(arena, values, &parameter);
    if (values.count)
        read_default(problem_member(cursor, "Default"), values, problem, &parameter);
    PUSH(arena, problem->parameters, parameter);
    PUSH(arena, rules->names, parameter.name);
    PUSH(arena, rules->values, values);
    return parameter.spellings.count;
}

void problem_read_space(Cursor space, TuningProblem *problem, ProblemRules *rules)
{
    Cursor parameters = problem_member(space, "TuningParameters"), conditions = problem_member(space, "Conditions");
    if (cursor_length(parameters) > MOST_PARAMETERS)
        problem_reject(parameters, "there are more than %d", MOST_PARAMETERS);
    if (problem_length(conditions) > MOST_CONDITIONS)
        problem_reject(conditions, "there are more than %d", MOST_CONDITIONS);
    cursor_expect(parameters, cursor_length(parameters) > 0, "a list of one or more parameters");
    int values = 0;
    for (size_t index = 0; index < problem_length(parameters); index++) {
        values += read_parameter(cursor_element(parameters, index), problem, rules);
        if (values > MOST_VALUES_IN_ALL)
            problem_reject(parameters, "they have more than %d values in all", MOST_VALUES_IN_ALL);
    }
    for (size_t index = 0; index < problem_length(conditions); index++) {
        Cursor expression = problem_member(cursor_element(conditions, index), "Expression");
        const ProblemFormula *condition = problem_formula(expression, rules->names, 0);
        if (!condition)
            return;
        PUSH(space.arena, rules->conditions, condition);
        PUSH(space.arena, problem->conditions, condition->text);
    }
}
