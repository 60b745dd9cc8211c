/* Reads a kernel's Arguments and ReferenceArguments. */
#include "autotune/problem/reading.h"

#include <math.h>
#include <string.h>

enum { LARGEST_TYPE = 1 << 16 };

static const ProblemType TYPES[] = {
    {"bool", PROBLEM_BOOL, 1, 1},       {"int8", PROBLEM_SIGNED, 1, 1},     {"uint8", PROBLEM_UNSIGNED, 1, 1},
    {"int16", PROBLEM_SIGNED, 2, 1},    {"uint16", PROBLEM_UNSIGNED, 2, 1}, {"int32", PROBLEM_SIGNED, 4, 1},
    {"uint32", PROBLEM_UNSIGNED, 4, 1}, {"int64", PROBLEM_SIGNED, 8, 1},    {"uint64", PROBLEM_UNSIGNED, 8, 1},
    {"int", PROBLEM_SIGNED, 4, 1},      {"uint", PROBLEM_UNSIGNED, 4, 1},   {"half", PROBLEM_FLOATING, 2, 1},
    {"float", PROBLEM_FLOATING, 4, 1},  {"double", PROBLEM_FLOATING, 8, 1}, {"custom", PROBLEM_CUSTOM, 0, 1},
};

/* 0 unless `suffix` makes a type of the schema out of this one. */
static int lanes_for(const ProblemType *type, const char *suffix)
{
    static const char *const suffixes[] = {"", "2", "4", "8", "16"};
    for (int index = 0; index < (type->number == PROBLEM_FLOATING ? COUNT_OF(suffixes) : 1); index++)
        if (!strcmp(suffix, suffixes[index]))
            return 1 << index;
    return 0;
}

static ProblemType read_type(Cursor argument)
{
    Cursor cursor = problem_member(argument, "Type"), size = problem_member(argument, "TypeSize");
    const char *name = read_text(cursor);
    for (const ProblemType *type = TYPES; type < TYPES + COUNT_OF(TYPES); type++) {
        size_t length = strlen(type->name);
        int lanes = strncmp(name, type->name, length) ? 0 : lanes_for(type, name + length);
        if (!lanes)
            continue;
        long bytes = type->number == PROBLEM_CUSTOM ? read_integer(size) : type->lane_bytes;
        cursor_expect(size, bytes >= 1 && bytes <= LARGEST_TYPE, "from 1 to 65536");
        return (ProblemType){name, type->number, (int)bytes, lanes};
    }
    cursor_expect(cursor, false, "bool, int8 to uint64, half, float, double, a vector such as float4, or custom");
    return TYPES[0];
}

static void check_fill_value(Cursor cursor, const ProblemFill *fill, ProblemType type)
{
    long double value = fill->is_whole ? (long double)fill->whole : fill->value;
    int bits = type.number == PROBLEM_BOOL ? 1 : 8 * type.lane_bytes - (type.number == PROBLEM_SIGNED);
    bool fits = true;
    if (type.number == PROBLEM_FLOATING)
        fits = type.lane_bytes == 8 || fabsl(value) < (type.lane_bytes == 2 ? 65520 : 0x1.ffffffp127);
    else if (type.number != PROBLEM_CUSTOM)
        fits = value == floorl(value) && value < ldexpl(1, bits) &&
               value >= (type.number == PROBLEM_SIGNED ? -ldexpl(1, bits) : 0);
    if (!fits)
        problem_reject(cursor, "%Lg is not a value of the type %s", value, type.name);
}

static ProblemFill read_fill(Cursor argument, const TuningProblem *problem, ProblemType type)
{
    static const char *const kinds[] = {"Constant", "Random", "Generator", "BinaryRaw", "Script", "BinaryHDF", NULL};
    Cursor kind = problem_member(argument, "FillType"), value = problem_member(argument, "FillValue");
    Cursor seed = problem_member(argument, "RandomSeed"), source = problem_member(argument, "DataSource");
    int word = problem_word(kind, kinds, PROBLEM_CONSTANT);
    if (word > PROBLEM_BINARY) {
        problem_reject(kind, "\"%s\" is not supported; save the bytes in a file, and use \"BinaryRaw\"", kinds[word]);
        return (ProblemFill){0};
    }
    ProblemFill fill = {.kind = (ProblemFillKind)word,
                        .has_value = value.value,
                        .is_whole = json_is_integer(value.value),
                        .value = value.value ? read_number(value) : 0,
                        .whole = json_integer_value(value.value),
                        .has_seed = seed.value,
                        .seed = seed.value ? read_integer(seed) : 0};
    if (fill.kind == PROBLEM_CONSTANT)
        check_fill_value(value, &fill, type);
    if (fill.kind == PROBLEM_BINARY)
        fill.path = problem_file(source, problem);
    if (fill.kind == PROBLEM_GENERATOR)
        fill.generator = problem_formula(source, (StringList){(const char *[]){"i"}, 1}, 0);
    return fill;
}

/* A buffer serves all configurations, so its size may use a parameter with several values only as a list of them. */
static long read_size(Cursor cursor, const TuningProblem *problem)
{
    Arena *arena = cursor.arena;
    const ProblemFormula *formula = problem_size_formula(cursor, problem, true);
    if (*cursor.error)
        return 1;
    int count = problem->parameters.count;
    FOR_EACH (slot, formula->code->slots)
        if (*slot < count && problem->parameters.items[*slot].spellings.count > 1)
            problem_reject(cursor, "one size must serve every value of `%s`; write max(%s) for the largest",
                           problem->rules->names.items[*slot], problem->rules->names.items[*slot]);
    PyValue *slots = NEW_ARRAY(arena, PyValue, 2 * (count + 1));
    for (int index = 0; index < count; index++) {
        slots[count + 1 + index] = problem->rules->values.items[index];
        slots[index] = problem->rules->values.items[index].items[0];
    }
    slots[count] = slots[2 * count + 1] = problem->rules->problem_size;
    long size = 1;
    if (!*cursor.error)
        problem_size_of(arena, problem, formula, slots, NULL, &size, cursor.error);
    return size;
}

static int find_argument(const TuningProblem *problem, const char *name)
{
    int index = problem->kernel.arguments.count - 1;
    while (index >= 0 && strcmp(problem->kernel.arguments.items[index].name, name) != 0)
        index--;
    return index;
}

static bool read_flag(Cursor cursor)
{
    cursor_expect(cursor, !cursor.value || json_is_boolean(cursor.value) || json_is_integer(cursor.value), "0 or 1");
    return json_is_true(cursor.value) || json_integer_value(cursor.value);
}

static ProblemArgument read_argument(Cursor cursor, const TuningProblem *problem)
{
    enum { READ_ONLY, WRITE_ONLY, READ_WRITE };
    static const char *const memories[] = {"Scalar", "Vector", "Local", "Symbol", NULL};
    static const char *const accesses[] = {"ReadOnly", "WriteOnly", "ReadWrite", NULL};
    Cursor name = problem_member(cursor, "Name"), size = problem_member(cursor, "Size");
    ProblemArgument argument = {.place = cursor.place, .count = 1};
    argument.name =
        name.value ? read_text(name) : arena_format(cursor.arena, "argument%d", problem->kernel.arguments.count + 1);
    if (find_argument(problem, argument.name) >= 0)
        problem_reject(name, "there are two arguments named `%s`", argument.name);
    argument.type = read_type(cursor);
    argument.memory = (ProblemMemory)problem_word(problem_member(cursor, "MemoryType"), memories, -1);
    int access = problem_word(problem_member(cursor, "AccessType"), accesses, READ_WRITE);
    argument.is_read = argument.memory == PROBLEM_SCALAR || access != WRITE_ONLY;
    argument.is_written = argument.memory != PROBLEM_SCALAR && access != READ_ONLY;
    argument.is_output = read_flag(problem_member(cursor, "Output"));
    if (argument.memory == PROBLEM_LOCAL)
        argument.local_count = problem_size_formula(size, problem, false);
    else if (argument.memory == PROBLEM_VECTOR || (argument.memory == PROBLEM_SYMBOL && size.value))
        argument.count = read_size(size, problem);
    argument.fill = read_fill(cursor, problem, argument.type);
    if (argument.memory == PROBLEM_SCALAR && argument.fill.kind == PROBLEM_CONSTANT)
        cursor_expect(problem_member(cursor, "FillValue"), argument.fill.has_value, "a number");
    return argument;
}

static ProblemReference read_reference(Cursor cursor, const TuningProblem *problem)
{
    static const char *const methods[] = {"AbsoluteDifference", "SideBySideComparison", "SideBySideRelativeComparison",
                                          NULL};
    Cursor target = problem_member(cursor, "TargetName"), method = problem_member(cursor, "ValidationMethod");
    Cursor threshold = problem_member(cursor, "ValidationThreshold"), name = problem_member(cursor, "Name");
    const char *target_name = read_text(target);
    ProblemReference reference = {.name = name.value ? read_text(name) : target_name,
                                  .place = cursor.place,
                                  .target = find_argument(problem, target_name),
                                  .threshold = threshold.value ? read_amount(threshold) : -1};
    if (reference.target < 0 || problem->kernel.arguments.items[reference.target].memory != PROBLEM_VECTOR) {
        problem_reject(target, "there is no vector named `%s` among the arguments", target_name);
        return reference;
    }
    FOR_EACH (earlier, problem->kernel.references)
        if (earlier->target == reference.target)
            problem_reject(target, "`%s` has two references", target_name);
    if (method.value)
        reference.method = (ProblemValidation)(PROBLEM_ABSOLUTE_DIFFERENCE + problem_word(method, methods, -1));
    reference.fill = read_fill(cursor, problem, problem->kernel.arguments.items[reference.target].type);
    if (reference.fill.kind == PROBLEM_CONSTANT)
        cursor_expect(problem_member(cursor, "FillValue"), reference.fill.has_value, "a number");
    return reference;
}

void problem_read_arguments(Cursor specification, TuningProblem *problem)
{
    Cursor arguments = problem_member(specification, "Arguments");
    Cursor references = problem_member(specification, "ReferenceArguments");
    for (size_t index = 0; index < problem_length(arguments); index++)
        PUSH(arguments.arena, problem->kernel.arguments, read_argument(cursor_element(arguments, index), problem));
    for (size_t index = 0; index < problem_length(references); index++)
        PUSH(references.arena, problem->kernel.references, read_reference(cursor_element(references, index), problem));
}
