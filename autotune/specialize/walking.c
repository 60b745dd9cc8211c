/* The parts of statements and expressions, behind whet/tree.h. */
#include "ast/print.h"
#include "ast/walk.h"
#include "autotune/specialize/handles.h"

static const whet_statement *const NO_STATEMENTS[] = {NULL};

static const whet_statement *const *statement_handles(whet_variant *variant, StmtList statements)
{
    const whet_statement **handles = NEW_ARRAY(variant->arena, const whet_statement *, statements.count + 1);
    for (int k = 0; k < statements.count; k++)
        handles[k] = statement_handle(variant, statements.items[k]);
    return handles;
}

whet_statement_kind whet_kind(const whet_statement *statement)
{
    static const whet_statement_kind KINDS[] = {[STMT_BLOCK] = WHET_BLOCK,       [STMT_DECLARE] = WHET_DECLARATION,
                                                [STMT_ASSIGN] = WHET_ASSIGNMENT, [STMT_IF] = WHET_BRANCH,
                                                [STMT_FOR] = WHET_LOOP,          [STMT_BARRIER] = WHET_NO_STATEMENT};
    return statement ? KINDS[statement->stmt->kind] : WHET_NO_STATEMENT;
}

const whet_statement *const *whet_body(const whet_statement *statement)
{
    whet_statement_kind kind = whet_kind(statement);
    const Stmt *block = kind == WHET_LOOP     ? statement->stmt->loop.body
                        : kind == WHET_BRANCH ? statement->stmt->branch.then
                        : kind == WHET_BLOCK  ? statement->stmt
                                              : NULL;
    return block ? statement_handles(statement->variant, block->block.statements) : NO_STATEMENTS;
}

const whet_statement *const *whet_otherwise(const whet_statement *branch)
{
    return whet_kind(branch) == WHET_BRANCH
               ? statement_handles(branch->variant, branch->stmt->branch.otherwise->block.statements)
               : NO_STATEMENTS;
}

const whet_statement *whet_statement_of(const whet_loop *loop)
{
    return loop ? statement_handle(loop->variant, current_loop(loop)) : NULL;
}

const whet_statement *const *whet_statements(const whet_loop *loop)
{
    return whet_body(whet_statement_of(loop));
}

static StmtList top_statements(const whet_region *region)
{
    StmtList statements = {0};
    if (region && region->variant->region)
        stmts_splice(region->variant->arena, &statements,
                     region->nest ? current_loop(region->nest) : region->variant->region->body);
    return statements;
}

const whet_statement *const *whet_top_statements(const whet_region *region)
{
    return region ? statement_handles(region->variant, top_statements(region)) : NO_STATEMENTS;
}

typedef struct {
    Arena *arena;
    StmtList statements;
    ExprList exprs;
} Collection;

static bool collect_assignment(const Stmt *stmt, void *data)
{
    Collection *collection = data;
    if (stmt->kind == STMT_ASSIGN || (stmt->kind == STMT_DECLARE && stmt->declare.value))
        PUSH(collection->arena, collection->statements, stmt);
    return true;
}

const whet_statement *const *whet_assignments(const whet_region *region)
{
    if (!region)
        return NO_STATEMENTS;
    Collection collection = {.arena = region->variant->arena};
    StmtList statements = top_statements(region);
    FOR_EACH (stmt, statements)
        stmt_visit(*stmt, collect_assignment, &collection);
    return statement_handles(region->variant, collection.statements);
}

whet_loop *whet_loop_of(const whet_statement *statement)
{
    return whet_kind(statement) == WHET_LOOP ? loop_handle(statement->variant, statement->stmt->loop.iterator) : NULL;
}

whet_loop *whet_loop_around(const whet_statement *statement)
{
    StmtList path = path_to(statement);
    for (int k = path.count - 2; k >= 0; k--)
        if (path.items[k]->kind == STMT_FOR)
            return loop_handle(statement->variant, path.items[k]->loop.iterator);
    return NULL;
}

const whet_expression *whet_target(const whet_statement *statement)
{
    whet_statement_kind kind = whet_kind(statement);
    if (kind == WHET_DECLARATION && !statement->stmt->declare.symbol->rank)
        return expression_handle(statement->variant,
                                 expr_variable(statement->variant->arena, statement->stmt->declare.symbol));
    return kind == WHET_ASSIGNMENT ? expression_handle(statement->variant, statement->stmt->assign.target) : NULL;
}

const whet_expression *whet_value(const whet_statement *statement)
{
    switch (whet_kind(statement)) {
    case WHET_ASSIGNMENT:
        return expression_handle(statement->variant, statement->stmt->assign.value);
    case WHET_DECLARATION:
        return expression_handle(statement->variant, statement->stmt->declare.value);
    case WHET_BRANCH:
        return expression_handle(statement->variant, statement->stmt->branch.condition);
    default:
        return NULL;
    }
}

const whet_expression *whet_counter(const whet_loop *loop)
{
    return current_loop(loop) ? expression_handle(loop->variant, expr_variable(loop->variant->arena, loop->iterator))
                              : NULL;
}

const whet_expression *whet_begin(const whet_loop *loop)
{
    const Stmt *stmt = current_loop(loop);
    return stmt ? expression_handle(loop->variant, stmt->loop.lower) : NULL;
}

const whet_expression *whet_end(const whet_loop *loop)
{
    const Stmt *stmt = current_loop(loop);
    return stmt ? expression_handle(loop->variant, stmt->loop.upper) : NULL;
}

long whet_step(const whet_loop *loop)
{
    const Stmt *stmt = current_loop(loop);
    return stmt ? stmt->loop.step : 0;
}

const char *whet_operator(const whet_expression *expression)
{
    if (expression && expression->expr->kind == EXPR_ADDRESS)
        return "address";
    return expression && expression->expr->kind == EXPR_OPERATION ? operator_name(expression->expr->op) : NULL;
}

const whet_expression *whet_operand(const whet_expression *expression, int index)
{
    return expression && index >= 0 && index < expression->expr->count
               ? expression_handle(expression->variant, expression->expr->operands[index])
               : NULL;
}

whet_array *whet_array_of(const whet_expression *expression)
{
    return expression && expression->expr->kind == EXPR_ELEMENT
               ? array_handle(expression->variant, expression->expr->symbol)
               : NULL;
}

bool whet_is_variable(const whet_expression *expression)
{
    return expression && expression->expr->kind == EXPR_VARIABLE;
}

bool whet_is_constant(const whet_expression *expression, double *value)
{
    if (!expression || expression->expr->kind != EXPR_CONSTANT)
        return false;
    const Expr *expr = expression->expr;
    if (value)
        *value = scalar_is_float(expr->type.scalar) ? expr->real
                 : expr->type.scalar == TYPE_U64    ? (double)(unsigned long)expr->integer
                                                    : (double)expr->integer;
    return true;
}

const char *whet_type_name(const whet_expression *expression)
{
    return expression ? scalar_name(expression->expr->type.scalar) : NULL;
}

bool whet_is_float(const whet_expression *expression)
{
    return expression && scalar_is_float(expression->expr->type.scalar);
}

static bool collect_expr(const Expr *expr, void *data)
{
    Collection *collection = data;
    PUSH(collection->arena, collection->exprs, expr);
    return true;
}

const whet_expression *const *whet_parts(const whet_expression *expression)
{
    static const whet_expression *const NONE[] = {NULL};
    if (!expression)
        return NONE;
    Collection collection = {.arena = expression->variant->arena};
    expr_visit(expression->expr, collect_expr, &collection);
    const whet_expression **handles = NEW_ARRAY(collection.arena, const whet_expression *, collection.exprs.count + 1);
    for (int k = 0; k < collection.exprs.count; k++)
        handles[k] = expression_handle(expression->variant, collection.exprs.items[k]);
    return handles;
}

bool whet_same(const whet_expression *a, const whet_expression *b)
{
    return a && b && expr_equal(a->expr, b->expr);
}

bool whet_contains(const whet_expression *expression, const whet_expression *part)
{
    return expression && part && expr_contains(expression->expr, part->expr);
}

const char *whet_expression_text(const whet_expression *expression)
{
    return expression ? expr_text(expression->variant->arena, expression->expr) : NULL;
}

const char *whet_statement_text(const whet_statement *statement)
{
    return statement ? stmt_text(statement->variant->arena, statement->stmt) : NULL;
}
