/* A buffer starts on a boundary that suits any vector, so an access is aligned when its subscript is a multiple of its
 * lanes. That is tested once, before the loop: each work-item may decide for itself where there is no barrier. */
#include "backends/opencl/alignment.h"

#include "ast/simplify.h"
#include "ast/walk.h"

typedef struct {
    Arena *arena;
    Kernel *kernel;
    const Stmt *scope;            /* the statement that gets a second form */
    SymbolList changed, assigned; /* within it */
    ExprList conditions;          /* under which the rewritten accesses are aligned */
} Aligner;

typedef struct {
    const Symbol *symbol;
    const Stmt *definition;
    int count;
} DefinitionSearch;

static bool search_definition(const Stmt *stmt, void *data)
{
    DefinitionSearch *search = data;
    if ((stmt->kind == STMT_FOR && stmt->loop.iterator == search->symbol) ||
        (stmt->kind == STMT_DECLARE && stmt->declare.symbol == search->symbol)) {
        search->count++;
        search->definition = stmt;
    }
    return true;
}

/* Whether the expression can be evaluated before the statement, and with no risk. */
static bool is_known_before(const Aligner *aligner, const Expr *expr)
{
    if (expr->kind == EXPR_ELEMENT || expr_is(expr, OP_DIVIDE) || expr_is(expr, OP_REMAINDER))
        return false;
    for (int k = 0; k < expr->count; k++)
        if (!is_known_before(aligner, expr->operands[k]))
            return false;
    return !expr->symbol || !symbols_contain(aligner->changed, expr->symbol);
}

static const Expr *is_multiple(const Aligner *aligner, const Expr *expr, int lanes);

static const Expr *variable_is_multiple(const Aligner *aligner, const Symbol *symbol, int lanes)
{
    DefinitionSearch search = {.symbol = symbol};
    stmt_visit(aligner->scope, search_definition, &search);
    const Stmt *definition =
        search.count == 1 && !symbols_contain(aligner->assigned, symbol) ? search.definition : NULL;
    if (definition && definition->kind == STMT_FOR && definition->loop.step % lanes == 0)
        return is_multiple(aligner, definition->loop.lower, lanes);
    if (definition && definition->kind == STMT_DECLARE && definition->declare.value)
        return is_multiple(aligner, definition->declare.value, lanes);
    return expr_integer(aligner->arena, TYPE_BOOL, false);
}

/* A test of it would fail in most work-items, and take the other accesses' aligned forms with it. */
static bool is_work_item(const Kernel *kernel, const Expr *variable)
{
    return expr_equal(variable, kernel->axes[0].item);
}

/* Whether it counts in multiples, from a constant one. */
static bool is_steady_multiple(const Aligner *aligner, const Symbol *symbol, int lanes)
{
    DefinitionSearch search = {.symbol = symbol};
    stmt_visit(aligner->kernel->body, search_definition, &search);
    const Stmt *loop = search.count == 1 && search.definition->kind == STMT_FOR ? search.definition : NULL;
    return loop && loop->loop.step % lanes == 0 && loop->loop.lower->kind == EXPR_CONSTANT &&
           loop->loop.lower->integer % lanes == 0;
}

/* A condition, to be tested before the statement, which implies that a TYPE_I64 value is always a multiple of `lanes`.
 */
static const Expr *is_multiple(const Aligner *aligner, const Expr *expr, int lanes)
{
    Arena *arena = aligner->arena;
    if (expr_is(expr, OP_ADD) || expr_is(expr, OP_SUBTRACT) || expr_is(expr, OP_MULTIPLY))
        return fold(arena, expr->op == OP_MULTIPLY ? OP_OR : OP_AND, is_multiple(aligner, expr->operands[0], lanes),
                    is_multiple(aligner, expr->operands[1], lanes));
    if (expr->kind == EXPR_VARIABLE && is_work_item(aligner->kernel, expr))
        return expr_integer(arena, TYPE_BOOL, false);
    if (expr->kind == EXPR_VARIABLE && is_steady_multiple(aligner, expr->symbol, lanes))
        return expr_integer(arena, TYPE_BOOL, true);
    if (is_known_before(aligner, expr))
        return fold_constant(arena, OP_EQUAL, fold_constant(arena, OP_BIT_AND, expr, lanes - 1), 0);
    if (expr->kind == EXPR_VARIABLE)
        return variable_is_multiple(aligner, expr->symbol, lanes);
    return expr_integer(arena, TYPE_BOOL, false);
}

static void add_condition(Aligner *aligner, const Expr *condition)
{
    if (expr_is(condition, OP_AND)) {
        add_condition(aligner, condition->operands[0]);
        add_condition(aligner, condition->operands[1]);
    } else if (!exprs_contain(aligner->conditions, condition)) {
        PUSH(aligner->arena, aligner->conditions, condition);
    }
}

static const Symbol *view_of(Aligner *aligner, const Symbol *buffer)
{
    FOR_EACH (known, aligner->kernel->views)
        if (known->buffer == buffer)
            return known->view;
    const Symbol *view = symbol_copy(aligner->arena, buffer);
    PUSH(aligner->arena, aligner->kernel->views, (AlignedView){view, buffer});
    return view;
}

static const Expr *align_access(Arena *arena, const Expr *expr, void *data)
{
    Aligner *aligner = data;
    if (expr->kind != EXPR_ELEMENT || expr->type.lanes == 1 || expr->symbol->storage != STORAGE_OUTER)
        return expr;
    const Expr *condition = is_multiple(aligner, expr->operands[0], expr->type.lanes);
    if (expr_is_integer(condition, false))
        return expr;
    add_condition(aligner, condition);
    return expr_with_type(arena, expr_element_at(arena, view_of(aligner, expr->symbol), expr->operands[0]), expr->type);
}

static const Stmt *both_forms(Arena *arena, Kernel *kernel, const Stmt *stmt)
{
    Aligner aligner = {arena, kernel, stmt, stmt_changed(arena, stmt), stmt_assigned(arena, stmt), {0}};
    const Stmt *aligned = stmt_rewrite_exprs(arena, stmt, align_access, &aligner);
    const Expr *condition = expr_integer(arena, TYPE_BOOL, true);
    FOR_EACH (each, aligner.conditions)
        condition = fold(arena, OP_AND, condition, *each);
    return expr_is_integer(condition, true) ? aligned : stmt_if(arena, kernel->location, condition, aligned, stmt);
}

static const Stmt *align_stmt(Arena *arena, Kernel *kernel, const Stmt *stmt);

/* Neighbouring assignments share one test. */
static const Stmt *align_block(Arena *arena, Kernel *kernel, StmtList old)
{
    StmtList statements = {0};
    for (int begin = 0, end = 1; begin < old.count; begin = end++) {
        bool assigns = old.items[begin]->kind == STMT_ASSIGN;
        while (assigns && end < old.count && old.items[end]->kind == STMT_ASSIGN)
            end++;
        stmts_splice(arena, &statements,
                     assigns ? both_forms(arena, kernel, stmt_block(arena, stmts_slice(arena, old, begin, end)))
                             : align_stmt(arena, kernel, old.items[begin]));
    }
    return stmt_block(arena, statements);
}

static const Stmt *align_stmt(Arena *arena, Kernel *kernel, const Stmt *stmt)
{
    if (stmt->kind == STMT_BLOCK)
        return align_block(arena, kernel, stmt->block.statements);
    if (stmt->kind != STMT_IF && stmt->kind != STMT_FOR)
        return stmt;
    if (!has_barrier(stmt))
        return both_forms(arena, kernel, stmt);
    if (stmt->kind == STMT_FOR)
        return loop_with_body(arena, stmt, align_stmt(arena, kernel, stmt->loop.body));
    return stmt_if(arena, stmt->location, stmt->branch.condition, align_stmt(arena, kernel, stmt->branch.then),
                   align_stmt(arena, kernel, stmt->branch.otherwise));
}

void add_aligned_forms(Arena *arena, Kernel *kernel)
{
    kernel->body = align_stmt(arena, kernel, kernel->body);
}
