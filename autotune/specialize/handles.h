/* What stands behind the handles of whet/tree.h. */
#ifndef WHET_AUTOTUNE_SPECIALIZE_HANDLES_H
#define WHET_AUTOTUNE_SPECIALIZE_HANDLES_H

#include "autotune/specialize/variant.h"

struct whet_statement {
    whet_variant *variant;
    const Stmt *stmt;
};

struct whet_expression {
    whet_variant *variant;
    const Expr *expr;
};

/* Each gives NULL for NULL. */
const whet_statement *statement_handle(whet_variant *variant, const Stmt *stmt);
const whet_expression *expression_handle(whet_variant *variant, const Expr *expr);

/* The loop as it now stands; NULL if the handle is, or the loop is gone. */
const Stmt *current_loop(const whet_loop *loop);

/* From the region's body down to the statement; empty if the handle is NULL, or the statement is not in the region. */
StmtList path_to(const whet_statement *statement);

/* Refuses the variant for a mistake in the specializer, unless it is refused already. Returns NULL. */
void *refuse_invalid(whet_variant *variant, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* The public name of an operator, and the reverse. The second refuses a name that it does not know. */
const char *operator_name(Operator op);
bool operator_named(whet_variant *variant, const char *name, int arity, Operator *op);

#endif
