#include "ast/analysis/analyzer.h"

#include "ast/evaluate.h"

#include <isl/ctx.h>
#include <isl/options.h>

/* isl gives up on a question after this many steps, and the answer is then the cautious one. */
enum { ISL_OPERATIONS = 300000 };

enum { GUESS = 1000 };

Analyzer *analyzer_new(Arena *arena, const long *arguments)
{
    Analyzer *analyzer = NEW(arena, Analyzer);
    *analyzer = (Analyzer){arena, isl_ctx_alloc(), arguments, NULL};
    isl_options_set_on_error(analyzer->isl, ISL_ON_ERROR_CONTINUE);
    isl_ctx_set_max_operations(analyzer->isl, ISL_OPERATIONS);
    return analyzer;
}

void analyzer_free(Analyzer *analyzer)
{
    isl_ctx_free(analyzer->isl);
}

static bool look_up_argument(const Symbol *symbol, long offset, long *value, void *data)
{
    (void)offset;
    const Analyzer *analyzer = data;
    if (!analyzer->arguments || symbol->parameter < 0 || symbol->rank)
        return false;
    *value = analyzer->arguments[symbol->parameter];
    return true;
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
