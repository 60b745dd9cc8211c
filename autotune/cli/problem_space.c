/* Lists a problem's parameters and conditions, and counts its configurations. The kernel's file is not opened. */
#include "autotune/cli/problem_space.h"

#include "autotune/cli/space_listing.h"
#include "autotune/cli/subject.h"
#include "autotune/cli/wording.h"
#include "autotune/problem/rules.h"
#include "autotune/record/members.h"
#include "autotune/search/space.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SHORTEST_RANGE = 5, MOST_SHOWN = 64 };

/* Up to here, a double holds every whole number. */
static const double MOST_EXACT = 0x1p53;

typedef struct {
    const TuningProblem *problem;
    AnswerList pins;
    ProblemCount count;
    ProblemConfiguration defaults; /* NULL if no configuration was found */
} Overview;

static const char *check_options(Arena *arena, const CommandLine *line)
{
    for (int option = 0; option < line->grammar->option_count; option++) {
        const char *name = line->grammar->options[option].name;
        if (option_given(line, option) && strcmp(name, "--count") != 0 && strcmp(name, "--json") != 0 &&
            strcmp(name, "--choose") != 0 && strcmp(name, "--seed") != 0)
            return arena_format(arena, "%s does not go with a problem file", name);
    }
    return line->flags.count ? "compiler flags do not go with a problem file" : NULL;
}

static const char *read_seed(Arena *arena, const CommandLine *line, unsigned long *seed)
{
    StringList given = values_named(line, "--seed");
    const char *text = given.count ? given.items[0] : "0";
    errno = 0;
    *seed = strtoul(text, NULL, 10);
    if (errno || text[strspn(text, "0123456789")])
        return arena_format(arena, "--seed %s: expected a whole number, 0 or more", text);
    return NULL;
}

static const char *read_pins(Arena *arena, const CommandLine *line, Overview *overview)
{
    StringList given = values_named(line, "--choose");
    FOR_EACH (item, given) {
        const char *equals = strchr(*item, '='), *error = NULL;
        if (!equals)
            return arena_format(arena, "--choose %s: expected NAME=VALUE", *item);
        Answer pin;
        const char *name = arena_string(arena, *item, (size_t)(equals - *item));
        if (!problem_answer(arena, overview->problem, name, equals + 1, &pin, &error))
            return error;
        if (answers_find(overview->pins, name))
            return arena_format(arena, "--choose %s is given twice", name);
        PUSH(arena, overview->pins, pin);
    }
    return NULL;
}

static bool is_shown(const Overview *overview, const ProblemParameter *parameter, int position)
{
    const Answer *pin = answers_find(overview->pins, parameter->name);
    return !pin || pin->value == parameter->answers[position];
}

static int default_position(const Overview *overview, int index)
{
    return overview->defaults ? overview->defaults[index] : overview->problem->parameters.items[index].preferred;
}

static const char *shown_value(Arena *arena, const TuningProblem *problem, int index, int position)
{
    PyValue value = problem->rules->values.items[index].items[position];
    return value.kind == PY_STRING ? arena_format(arena, "\"%s\"", value.string) : py_text(arena, value);
}

/* "1, 2, 4", "0..15" or "\"float\", \"float4\"" */
static const char *values_text(Arena *arena, const Overview *overview, int index)
{
    const ProblemParameter *parameter = &overview->problem->parameters.items[index];
    int count = parameter->spellings.count, shown = 0;
    Text text = {.arena = arena};
    for (int first = 0; first < count; first++) {
        if (!is_shown(overview, parameter, first))
            continue;
        if (shown == MOST_SHOWN)
            return arena_format(arena, "%s and %d more", text_string(&text), count - first);
        text_add(&text, "%s%s", shown++ ? ", " : "", shown_value(arena, overview->problem, index, first));
        int last = first;
        while (!parameter->is_labelled && last + 1 < count && is_shown(overview, parameter, last + 1) &&
               parameter->answers[last + 1] == (long)parameter->answers[last] + 1)
            last++;
        if (last - first + 1 >= SHORTEST_RANGE)
            text_add(&text, "..%d", parameter->answers[first = last]);
    }
    return text_string(&text);
}

static const char *size_text(Arena *arena, const ProblemCount *count)
{
    const char *all = arena_format(arena, count->all <= MOST_EXACT ? "%.0f" : "%.1e", count->all);
    if (count->is_exact)
        return arena_format(arena, "exactly %s valid configuration%s of %s", count->digits,
                            count->valid == 1 ? "" : "s", all);
    if (count->valid == 0)
        return arena_format(arena, "no valid configuration among samples of %s", all);
    return arena_format(arena, "about %.1e valid configurations of %s, as an estimate", count->valid, all);
}

static const char *overview_text(Arena *arena, const Overview *overview)
{
    const TuningProblem *problem = overview->problem;
    const char *language = problem->kernel.language_name;
    Text text = {.arena = arena};
    add_safe_line(&text, "",
                  arena_format(arena, "%s%s%s: %s", problem->name, language ? " in " : "", language ? language : "",
                               size_text(arena, &overview->count)));
    StringList defaults = {0};
    int name_width = (int)strlen("parameter"), default_width = (int)strlen("default");
    for (int index = 0; index < problem->parameters.count; index++) {
        PUSH(arena, defaults, shown_value(arena, problem, index, default_position(overview, index)));
        int name = (int)strlen(problem->parameters.items[index].name), value = (int)strlen(defaults.items[index]);
        name_width = name > name_width ? name : name_width;
        default_width = value > default_width ? value : default_width;
    }
    text_add(&text, "    %-*s  %*s  values\n", name_width, "parameter", default_width, "default");
    for (int index = 0; index < defaults.count; index++)
        add_safe_line(&text, "    ",
                      arena_format(arena, "%-*s  %*s  %s", name_width, problem->parameters.items[index].name,
                                   default_width, defaults.items[index], values_text(arena, overview, index)));
    if (problem->conditions.count)
        text_add(&text, "where\n");
    FOR_EACH (condition, problem->conditions)
        add_safe_lines(&text, "    ", "        ", *condition);
    return text_string(&text);
}

/* The members are those of a function's choices, where they apply. */
static void write_parameter(Arena *arena, json_t *object, const Overview *overview, int index)
{
    const ProblemParameter *parameter = &overview->problem->parameters.items[index];
    set_text(object, "name", parameter->name);
    json_t *values = add_array(object, "values");
    StringList labels = {0};
    for (int position = 0; position < parameter->spellings.count; position++)
        if (is_shown(overview, parameter, position)) {
            json_array_append_new(values, json_integer(parameter->answers[position]));
            PUSH(arena, labels, parameter->spellings.items[position]);
        }
    if (parameter->is_labelled)
        set_member(object, "labels", json_from_texts(labels));
    set_member(object, "default", json_integer(parameter->answers[default_position(overview, index)]));
}

static const char *overview_json(Arena *arena, const Overview *overview)
{
    const TuningProblem *problem = overview->problem;
    json_t *root = json_object();
    set_text(root, "problem", problem->name);
    set_optional_text(root, "language", problem->kernel.language_name);
    set_member(root, "size", count_to_json(overview->count.valid));
    set_member(root, "exact", json_boolean(overview->count.is_exact && overview->count.valid <= MOST_EXACT));
    set_member(root, "combinations", count_to_json(overview->count.all));
    json_t *choices = add_array(root, "choices");
    for (int index = 0; index < problem->parameters.count; index++)
        write_parameter(arena, add_object(choices, NULL), overview, index);
    set_member(root, "conditions", json_from_texts(problem->conditions));
    const char *text = arena_format(arena, "%s\n", json_print(arena, root, JSON_INDENT(2)));
    json_decref(root);
    return text;
}

static void warn(Arena *arena, const TuningProblem *problem)
{
    FOR_EACH (warning, problem->warnings)
        complain(arena_format(arena, "warning: %s", *warning));
    if (problem->kernel_fault)
        complain(arena_format(arena, "warning: the kernel cannot be tuned: %s", problem->kernel_fault));
}

Status show_problem_space(Arena *arena, const CommandLine *line)
{
    Overview overview = {0};
    unsigned long seed = 0;
    const char *error = NULL;
    if ((error = check_options(arena, line)) || (error = read_seed(arena, line, &seed)) ||
        !(overview.problem = problem_read(arena, line->operand, &error)) ||
        (error = read_pins(arena, line, &overview)) ||
        !problem_count(arena, overview.problem, overview.pins, seed, &overview.count, &error))
        return fail(STATUS_BAD_INPUT, error);

    if (values_named(line, "--count").count) {
        puts(overview.count.digits);
        if (!overview.count.is_exact)
            complain("the size is an estimate");
        return STATUS_DONE;
    }
    warn(arena, overview.problem);
    ChoiceList choices = {0};
    overview.defaults = problem_choose(arena, overview.problem, overview.pins, (AnswerList){0}, &choices, &error);
    if (!overview.defaults)
        complain(arena_format(arena, "warning: %s", error));
    fputs((values_named(line, "--json").count ? overview_json : overview_text)(arena, &overview), stdout);
    return STATUS_DONE;
}
