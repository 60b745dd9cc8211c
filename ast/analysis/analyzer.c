#include "ast/analysis/analyzer.h"

#include "ast/analysis/answers.h"
#include "ast/evaluate.h"

#include <isl/ctx.h>
#include <isl/options.h>
#include <string.h>

/* isl gives up on a question after this many steps, and the answer is then the cautious one. */
enum { ISL_OPERATIONS = 300000 };

enum { GUESS = 1000 };

Analyzer *analyzer_new(Arena *arena, const long *arguments)
{
    Analyzer *analyzer = NEW(arena, Analyzer);
    *analyzer = (Analyzer){arena, isl_ctx_alloc(), .arguments = arguments};
    isl_options_set_on_error(analyzer->isl, ISL_ON_ERROR_CONTINUE);
    isl_ctx_set_max_operations(analyzer->isl, ISL_OPERATIONS);
    return analyzer;
}

void analyzer_free(Analyzer *analyzer)
{
    forget_answers(analyzer);
    isl_ctx_free(analyzer->isl);
}

/* The parameter that an array stands for, or -1. A local of a global's name would only mislead a choice. */
static int memory_of(const Program *program, const Symbol *array)
{
    const char *name = array->spelling ? array->spelling + (*array->spelling == '&') : "";
    for (int i = 0; i < program->parameters.count && array->parameter < 0; i++) {
        const Parameter *parameter = &program->parameters.items[i];
        if ((parameter->origin == ORIGIN_GLOBAL || parameter->own_elements) && strcmp(parameter->access, name) == 0)
            return i;
    }
    return array->parameter;
}

/* One that has no value counts as 0 in `arguments`, so 0 says nothing. */
static bool look_up_element(const Analyzer *analyzer, const Symbol *array, long offset, long *value)
{
    const Program *program = analyzer->program;
    int memory = program && array->rank == 1 && !array->address ? memory_of(program, array) : -1;
    for (int i = memory; memory >= 0 && i < program->parameters.count; i++) {
        const Parameter *number = &program->parameters.items[i];
        bool is_there = i == memory || (number->origin == ORIGIN_MEMBER && number->holder == memory);
        if (is_there && number->kind == PARAMETER_SCALAR && number->scalar == array->type.scalar &&
            (long)number->offset / scalar_bytes(number->scalar) == offset) {
            *value = analyzer->arguments[i];
            return *value != 0;
        }
    }
    return false;
}

static bool look_up_argument(const Symbol *symbol, long offset, long *value, void *data)
{
    const Analyzer *analyzer = data;
    if (!analyzer->arguments)
        return false;
    if (symbol->defined_as)
        return evaluate(symbol->defined_as, look_up_argument, data, value);
    if (symbol->rank)
        return look_up_element(analyzer, symbol, offset, value);
    if (symbol->parameter >= 0)
        *value = analyzer->arguments[symbol->parameter];
    return symbol->parameter >= 0;
}

static bool look_up_or_guess(const Symbol *symbol, long offset, long *value, void *data)
{
    if (!look_up_argument(symbol, offset, value, data))
        *value = GUESS;
    return true;
}

bool tuned_value(const Analyzer *analyzer, const Expr *expr, long *value)
{
    return evaluate(expr, look_up_argument, (void *)analyzer, value);
}

long estimate(const Analyzer *analyzer, const Expr *expr)
{
    long value = 0;
    return evaluate(expr, look_up_or_guess, (void *)analyzer, &value) ? value : GUESS;
}
