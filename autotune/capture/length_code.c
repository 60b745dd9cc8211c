/* The code runs before the function does, and also where the function would have returned early or met a null pointer.
 * So it reads memory only through whet_read, which cannot fault, and never divides by zero. */
#include "autotune/capture/length_code.h"

#include "ast/analysis/lengths.h"
#include "ast/print.h"
#include "ast/simplify.h"
#include "ast/walk.h"
#include "autotune/capture/extent_code.h"
#include "autotune/capture/format.h"
#include "autotune/capture/reach.h"
#include "autotune/measure/names.h"

#include <string.h>

/* The printer's data, unless it prints a formula. */
typedef struct {
    const Program *program;
    int array;
    const Symbol *end;
} Walk;

/* C for where an element of the caller's lies, or 0. */
static const char *print_place(Printer *printer, const Expr *expr)
{
    const Walk *walk = printer->data;
    Arena *arena = printer->text->arena;
    const Symbol *symbol = expr->symbol;
    const char *offset =
        arena_format(arena, "(unsigned long)%s * %d", print_operand(printer, element_offset(arena, expr)),
                     scalar_bytes(expr->type.scalar));
    if (symbol->parameter < 0)
        return arena_format(arena, "whet_table_in_%s_%s() + %s", walk->program->name, symbol->spelling, offset);
    return arena_format(arena, "whet_locate(whet, %d, %s)", symbol->parameter, offset);
}

static const char *print_read(Printer *printer, const Expr *expr)
{
    Arena *arena = printer->text->arena;
    const char *type = scalar_name(expr->type.scalar);
    if (printer->data && expr->kind == EXPR_ELEMENT)
        return arena_format(arena, "whet_held(%s, %s)", type, print_place(printer, expr));
    const char *offset = expr->kind == EXPR_ELEMENT ? print_expr(printer, element_offset(arena, expr)) : "0";
    return arena_format(arena, "whet_read(%s, %d, %s)", type, expr->symbol->parameter, offset);
}

static const char *print_safely(Printer *printer, const Expr *expr)
{
    Arena *arena = printer->text->arena;
    Scalar scalar = expr->type.scalar;
    if (expr->kind == EXPR_ADDRESS)
        return arena_format(arena, "((long)whet_address(whet, %d))", expr->symbol->parameter);
    if (expr->symbol && expr->symbol->storage == STORAGE_OUTER)
        return print_read(printer, expr);
    if (expr->symbol && expr->kind == EXPR_ELEMENT)
        return arena_format(arena, "%s[(unsigned long)%s %% %ld]", print_name(printer, expr->symbol),
                            print_operand(printer, expr->operands[0]), expr->symbol->dimensions[0]->integer);
    if (expr->kind != EXPR_OPERATION)
        return NULL;

    const OperatorInfo *info = operator_info(expr->op);
    if (info->form == FORM_MATH)
        return arena_format(arena, "__builtin_%s%s(%s)", info->spelling, scalar == TYPE_F32 ? "f" : "",
                            print_arguments(printer, expr));
    bool picks = expr->op == OP_MIN || expr->op == OP_MAX;
    bool divides = (expr->op == OP_DIVIDE || expr->op == OP_REMAINDER) && scalar_is_integer(scalar);
    if (!picks && !divides)
        return NULL;
    const char *a = print_operand(printer, expr->operands[0]), *b = print_operand(printer, expr->operands[1]);
    return picks ? arena_format(arena, "whet_either(%s, %s, %s)", a, expr->op == OP_MIN ? "<" : ">", b)
                 : arena_format(arena, "((%s)(%s %s whet_divisor(%s)))", scalar_name(scalar), a, info->spelling, b);
}

static void print_limited_loop(Printer *printer, const Stmt *stmt)
{
    int scope = printer->scope.count;
    const char *lower = print_expr(printer, stmt->loop.lower), *upper = print_expr(printer, stmt->loop.upper);
    const char *name = print_bind(printer, stmt->loop.iterator);
    text_add(printer->text, "for (long %s = %s; %s < (%s) && whet->steps-- > 0; %s += %ld) {\n", name, lower, name,
             upper, name, stmt->loop.step);
    printer->text->depth++;
    print_statements(printer, stmt->loop.body);
    printer->text->depth--;
    text_add(printer->text, "}\n");
    printer->scope.count = scope;
}

static bool print_step(Printer *printer, const Stmt *stmt)
{
    const Walk *walk = printer->data;
    const Expr *target = stmt->kind == STMT_ASSIGN ? stmt->assign.target : NULL;
    if (target && target->symbol == walk->end) {
        text_add(printer->text, "whet_reach(whet, %d, %s);\n", walk->array, print_expr(printer, stmt->assign.value));
    } else if (target && target->symbol->storage == STORAGE_OUTER) {
        const char *place = print_place(printer, target), *value = print_expr(printer, stmt->assign.value);
        text_add(printer->text, "whet_set(%s, %s, %s);\n", scalar_name(target->type.scalar), place, value);
    } else if (stmt->kind == STMT_DECLARE && stmt->declare.symbol->rank) {
        const Symbol *array = stmt->declare.symbol;
        text_add(printer->text, "%s %s[%ld] = {0};\n", scalar_name(array->type.scalar), print_bind(printer, array),
                 array->dimensions[0]->integer);
    } else if (stmt->kind == STMT_FOR) {
        print_limited_loop(printer, stmt);
    } else {
        return false;
    }
    return true;
}

static const Dialect RECORDER = {.expr = print_safely, .stmt = print_step};

typedef struct {
    Arena *arena;
    const Program *program, *runnable;
    Lengths lengths;
    SymbolList unforeseeable, unrehearsable;
    const char **extents; /* one a parameter: code, or NULL */
    Text formulas, walks; /* the cases of the two functions */
} Writer;

static const char *take_extent(Writer *writer, const char *word)
{
    const char *equals = strchr(word, '='), *error = NULL;
    if (!equals || equals == word || !equals[1])
        return "expected NAME=LENGTH";
    const char *name = arena_string(writer->arena, word, (size_t)(equals - word));
    const Program *program = writer->program;
    int exact = parameter_index(program, name), found = 0;
    for (int i = 0; i < program->parameters.count && !error; i++) {
        const Parameter *parameter = &program->parameters.items[i];
        if ((exact >= 0 ? i != exact : !name_matches(name, parameter->name)) || parameter->kind != PARAMETER_ARRAY ||
            parameter->own_elements)
            continue;
        if (writer->extents[i])
            return arena_format(writer->arena, "`%s` is given twice", parameter->name);
        writer->extents[i] = extent_code(writer->arena, program, i, equals + 1, writer->lengths.is_size, &error);
        found++;
    }
    return found ? error : arena_format(writer->arena, "`%s` has no pointer `%s`", program->name, name);
}

/* A walk that runs out of steps leaves the answer to the formula, or else gives what it has seen. */
static void add_walk(Writer *writer, int index, Reach reach, bool has_formula)
{
    Text *text = &writer->walks;
    Walk walk = {writer->runnable, index, reach.end};
    text_add(text, "case %d: {\n", index);
    text->depth++;
    print_statements(&(Printer){.text = text, .dialect = &RECORDER, .data = &walk}, reach.body);
    text_add(text, "return %s;\n", has_formula ? "whet->steps >= 0" : "1");
    text->depth--;
    text_add(text, "}\n");
}

typedef struct {
    const Program *program;
    bool found;
} Search;

static bool find_many(const Expr *expr, void *data)
{
    Search *search = data;
    search->found |= expr->symbol && search->program->parameters.items[expr->symbol->parameter].many;
    return true;
}

/* A formula does not tell `layers[l].size` from `layers[l - 1].size`. */
static const Expr *trusted_formula(Writer *writer, int index)
{
    Length *length = &writer->lengths.lengths[index];
    Search search = {writer->program, false};
    if (length->elements)
        expr_visit(length->elements, find_many, &search);
    if (search.found)
        *length = (Length){.unknown = "it depends on a member that may differ from one struct to the next"};
    return length->elements;
}

static bool is_string(const Parameter *parameter)
{
    return parameter->escapes && !parameter->many && parameter->element_bytes == 1 &&
           strstr(parameter->type, "const char *") == parameter->type;
}

/* Returns false if there is no telling. */
static bool add_array(Writer *writer, int index)
{
    const Parameter *parameter = &writer->program->parameters.items[index];
    const Expr *inferred = trusted_formula(writer, index);
    const char *formula = writer->extents[index];
    if (parameter->own_elements)
        formula = arena_format(writer->arena, "%zu", parameter->own_elements);

    Reach reach = formula || parameter->single
                      ? (Reach){0}
                      : reach_into(writer->arena, writer->runnable, writer->unforeseeable, index);
    if (!formula && !inferred && !reach.body && !parameter->declared_length)
        reach = reach_into(writer->arena, writer->runnable, writer->unrehearsable, index);
    if (reach.body && (reach.is_uneven || !inferred))
        add_walk(writer, index, reach, inferred != NULL);
    const Expr *length = inferred || reach.body ? inferred : parameter->declared_length;
    if (!formula && length)
        formula = print_expr(&(Printer){.text = &writer->formulas, .dialect = &RECORDER}, length);
    if (formula)
        text_add(&writer->formulas, "case %d:\n    return %s;\n", index, formula);
    else if (is_string(parameter))
        text_add(&writer->walks, "case %d:\n    whet_reach(whet, %d, whet_string_length(whet, %d));\n    return 1;\n",
                 index, index, index);
    return formula || reach.body || is_string(parameter);
}

/* Inside a walk, another variable may have a table's name. */
static void add_tables(Text *text, const Program *runnable)
{
    SymbolList used = stmt_used(text->arena, runnable->sketch->body);
    FOR_EACH (table, used) {
        const char *name = (*table)->spelling;
        if ((*table)->storage != STORAGE_OUTER || (*table)->parameter >= 0 || !(*table)->rank)
            continue;
        const char *code = arena_format(
            text->arena, "static unsigned long whet_table_in_%s_%s(void)\n{\n    return (unsigned long)%s;\n}\n\n",
            runnable->name, name, name);
        if (!strstr(text_string(text), code))
            text_add(text, "%s", code);
    }
}

static void add_function(Text *text, const char *name, const Text *cases, const char *otherwise)
{
    text_add(text,
             "WHET_UNCHECKED static long %s(whet_call *whet, int whet_index)\n{\n    switch (whet_index) {\n%s"
             "    default:\n        return %s;\n    }\n}\n\n",
             name, text_string(cases), otherwise);
}

const char *length_code(Arena *arena, const Program *program, const Program *runnable, StringList extents,
                        LengthCode *code)
{
    Writer writer = {arena,
                     program,
                     runnable,
                     infer_lengths(arena, program, NULL),
                     unforeseeable_symbols(arena, runnable, false),
                     unforeseeable_symbols(arena, runnable, true),
                     NEW_ARRAY(arena, const char *, program->parameters.count),
                     {.arena = arena, .depth = 1},
                     {.arena = arena, .depth = 1}};
    FOR_EACH (word, extents) {
        const char *problem = take_extent(&writer, *word);
        if (problem)
            return arena_format(arena, "--extent %s: %s", *word, problem);
    }

    Text problems = {.arena = arena}, text = {.arena = arena};
    for (int i = 0; i < program->parameters.count; i++) {
        const Parameter *parameter = &program->parameters.items[i];
        Location at = parameter->location;
        if (parameter->kind == PARAMETER_ARRAY && capture_records(parameter) && !add_array(&writer, i))
            text_add(&problems,
                     "%s:%d:%d: cannot tell on entry how much of `%s` to record: %s\n    add --extent %s, where "
                     "LENGTH is a C expression over the parameters%s\n",
                     at.file, at.line, at.column, parameter->name, writer.lengths.lengths[i].unknown,
                     assignment_text(arena, parameter->name, "LENGTH"), parameter->many ? " and `row`" : "");
    }
    add_tables(&text, runnable);
    add_function(&text, arena_format(arena, "whet_length_of_%s", program->name), &writer.formulas, "WHET_ALL");
    add_function(&text, arena_format(arena, "whet_walk_%s", program->name), &writer.walks, "0");
    *code = (LengthCode){text_string(&text), writer.lengths.is_size};
    return problems.length ? text_string(&problems) : NULL;
}
