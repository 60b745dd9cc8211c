#include "autotune/specialize/handles.h"

#include "ast/walk.h"

#include <string.h>

const whet_statement *statement_handle(whet_variant *variant, const Stmt *stmt)
{
    return stmt ? arena_copy(variant->arena, &(whet_statement){variant, stmt}, sizeof(whet_statement)) : NULL;
}

const whet_expression *expression_handle(whet_variant *variant, const Expr *expr)
{
    return expr ? arena_copy(variant->arena, &(whet_expression){variant, expr}, sizeof(whet_expression)) : NULL;
}

const Stmt *current_loop(const whet_loop *loop)
{
    return loop && loop->variant->region ? stmt_find_loop(loop->variant->region->body, loop->iterator) : NULL;
}

StmtList path_to(const whet_statement *statement)
{
    const Region *region = statement ? statement->variant->region : NULL;
    return region ? stmt_path(statement->variant->arena, region->body, statement->stmt) : (StmtList){0};
}

void *refuse_invalid(whet_variant *variant, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *fault = arena_vformat(variant->arena, format, arguments);
    va_end(arguments);
    if (variant->region)
        variant->region = refuse(&variant->pass, variant->region->location, "invalid tree: %s", fault);
    return NULL;
}

const char *operator_name(Operator op)
{
    return op == OP_SELECT ? "?:" : operator_info(op)->spelling;
}

bool operator_named(whet_variant *variant, const char *name, int arity, Operator *op)
{
    for (*op = 0; name && *op < OP_COUNT; ++*op) {
        bool is_public = *op <= OP_CAST || operator_info(*op)->form == FORM_MATH;
        if (is_public && operator_info(*op)->arity == arity && strcmp(operator_name(*op), name) == 0)
            return true;
    }
    return refuse_invalid(variant, "there is no operator `%s` with %d operand%s", name ? name : "", arity,
                          arity == 1 ? "" : "s");
}
