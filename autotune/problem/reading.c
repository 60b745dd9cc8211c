/* Reads a problem file. Members that whet has no use for are passed over, since each tuner adds its own. */
#include "autotune/problem/reading.h"

#include "autotune/record/file.h"
#include "autotune/record/path.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <strings.h>

Cursor problem_member(Cursor cursor, const char *key)
{
    cursor_expect(cursor, !cursor.value || json_is_object(cursor.value), "an object");
    json_t *value = json_object_get(cursor.value, key);
    cursor.value = json_is_null(value) ? NULL : value;
    cursor.place = arena_format(cursor.arena, "%s.%s", cursor.place, key);
    return cursor;
}

size_t problem_length(Cursor cursor)
{
    return cursor.value && !*cursor.error ? cursor_length(cursor) : 0;
}

int problem_word(Cursor cursor, const char *const *words, int absent)
{
    if (!cursor.value && absent >= 0)
        return absent;
    Text all = {.arena = cursor.arena};
    for (int index = 0; words[index]; index++) {
        if (json_is_string(cursor.value) && !strcasecmp(json_string_value(cursor.value), words[index]))
            return index;
        text_add(&all, "%s\"%s\"", !index ? "" : words[index + 1] ? ", " : " or ", words[index]);
    }
    cursor_expect(cursor, false, text_string(&all));
    return 0;
}

void problem_reject(Cursor cursor, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!*cursor.error)
        *cursor.error =
            arena_format(cursor.arena, "%s: %s", cursor.place, arena_vformat(cursor.arena, format, arguments));
    va_end(arguments);
}

const ProblemFormula *problem_formula(Cursor cursor, StringList names, int sequence_offset)
{
    Arena *arena = cursor.arena;
    cursor_expect(cursor, json_is_string(cursor.value) || json_is_number(cursor.value), "an expression in a string");
    if (*cursor.error)
        return NULL;
    ProblemFormula *formula = NEW(arena, ProblemFormula);
    formula->place = cursor.place;
    if (json_is_string(cursor.value))
        formula->text = read_text(cursor);
    else if (json_is_integer(cursor.value))
        formula->text = py_text(arena, py_int(read_integer(cursor)));
    else
        formula->text = py_text(arena, (PyValue){PY_FLOAT, .real = read_number(cursor)});
    const char *reason = NULL;
    if ((formula->code = py_parse(arena, formula->text, names, sequence_offset, &reason)))
        return formula;
    *cursor.error = problem_formula_error(arena, NULL, formula, NULL, reason);
    return NULL;
}

/* Of several budgets of one type, the least holds. */
static void read_budgets(Cursor budgets, TuningProblem *problem)
{
    enum { DURATION, COUNT, FRACTION };
    static const char *const types[] = {"TuningDuration", "ConfigurationCount", "ConfigurationFraction", NULL};
    static const char *const ranges[] = {"seconds, above 0", "a whole number from 1 to 2147483647",
                                         "above 0, and at most 1"};
    double least[3] = {0};
    bool is_one = json_is_object(budgets.value); /* versions of the schema differ */
    for (size_t index = 0; index < (is_one ? 1 : problem_length(budgets)); index++) {
        Cursor budget = is_one ? budgets : cursor_element(budgets, index),
               amount = problem_member(budget, "BudgetValue");
        int type = problem_word(problem_member(budget, "Type"), types, -1);
        double value = read_number(amount);
        bool fits = type == COUNT ? value == floor(value) && value <= INT32_MAX : type != FRACTION || value <= 1;
        cursor_expect(amount, value > 0 && fits, ranges[type]);
        if (!*budgets.error && (least[type] == 0 || value < least[type]))
            least[type] = value;
    }
    problem->budget_seconds = least[DURATION];
    problem->budget_count = (long)least[COUNT];
    problem->budget_fraction = least[FRACTION];
}

static Cursor top_member(Cursor root, const char *path, const char *key)
{
    Cursor member = problem_member(root, key);
    member.place = arena_format(root.arena, "%s: %s", path, key);
    return member;
}

static void read_problem(Cursor root, TuningProblem *problem)
{
    const char *path = problem->path;
    ProblemRules *rules = NEW(root.arena, ProblemRules);
    rules->problem_size.kind = PY_LIST;
    problem->rules = rules;
    Cursor space = top_member(root, path, "ConfigurationSpace");
    cursor_expect(space, json_is_object(space.value), "an object, as in a tuning problem of the T1 format");
    problem_read_space(space, problem, rules);
    read_budgets(top_member(root, path, "Budget"), problem);
    problem->search = read_optional_text(problem_member(top_member(root, path, "Search"), "Name"));
    problem->name = read_optional_text(problem_member(top_member(root, path, "General"), "BenchmarkName"));
    if (*root.error)
        return;
    root.error = &problem->kernel_fault;
    problem_read_kernel(top_member(root, path, "KernelSpecification"), problem, rules);
    if (!problem->name || !*problem->name)
        problem->name = problem->kernel.name && *problem->kernel.name ? problem->kernel.name : path_name(path);
}

const TuningProblem *problem_parse(Arena *arena, const char *path, const char *contents, const char **error)
{
    TuningProblem *problem = NEW(arena, TuningProblem);
    problem->path = arena_format(arena, "%s", path);
    Text text = {.arena = arena};
    text_add_raw(&text, contents, strlen(contents));
    problem->contents = text_string(&text);

    json_error_t syntax;
    const char *fault = NULL;
    json_t *root = json_from_file_contents(&text, JSON_REJECT_DUPLICATES, &syntax);
    if (root)
        read_problem((Cursor){arena, &fault, root, path}, problem);
    else
        fault = arena_format(arena, "%s:%d:%d: not JSON: %s", path, syntax.line, syntax.column, syntax.text);
    json_decref(root);
    if (fault)
        *error = fault;
    return fault ? NULL : problem;
}

const TuningProblem *problem_read(Arena *arena, const char *path, const char **error)
{
    Text contents = {.arena = arena};
    if (!file_read(path, &contents))
        *error = arena_format(arena, "cannot read %s: %s", path, strerror(errno));
    else if (strlen(text_string(&contents)) != contents.length)
        *error = arena_format(arena, "%s: not JSON in UTF-8: it has a zero byte, as UTF-16 and gzip do", path);
    else
        return problem_parse(arena, path, text_string(&contents), error);
    return NULL;
}

bool problem_is_named(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && !strcasecmp(dot, ".json");
}
