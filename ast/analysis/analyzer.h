/* What every analysis needs: memory, an isl context, and the sizes that the user tunes for. */
#ifndef WHET_AST_ANALYSIS_ANALYZER_H
#define WHET_AST_ANALYSIS_ANALYZER_H

#include "ast/program.h"

typedef struct {
    Arena *arena;
    struct isl_ctx *isl;
    const long *arguments; /* the value of each integer parameter, or NULL. It guides choices and proves nothing */
    const struct KnownFootprints *footprints; /* of the regions asked about so far */
    struct Answers *answers;                  /* likewise, of scopes and pairs of accesses */
    ExprList parameters;                      /* the expressions that isl's parameters stand for */
    const Program *program; /* if it is set, `arguments` also serves for what is read of members and globals */
} Analyzer;

Analyzer *analyzer_new(Arena *arena, const long *arguments);
void analyzer_free(Analyzer *analyzer);

/* The value of an expression at the tuned sizes, if they decide it. */
bool tuned_value(const Analyzer *analyzer, const Expr *expr, long *value);

/* The same, with a guess for each variable that they do not decide. */
long estimate(const Analyzer *analyzer, const Expr *expr);

#endif
