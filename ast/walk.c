#include "ast/walk.h"

#include "ast/symbol_set.h"

void expr_visit(const Expr *expr, ExprVisitor visit, void *data)
{
    if (visit(expr, data))
        for (int k = 0; k < expr->count; k++)
            expr_visit(expr->operands[k], visit, data);
}

void stmt_visit(const Stmt *stmt, StmtVisitor visit, void *data)
{
    if (!visit(stmt, data))
        return;
    if (stmt->kind == STMT_BLOCK) {
        FOR_EACH (inner, stmt->block.statements)
            stmt_visit(*inner, visit, data);
    } else if (stmt->kind == STMT_IF) {
        stmt_visit(stmt->branch.then, visit, data);
        stmt_visit(stmt->branch.otherwise, visit, data);
    } else if (stmt->kind == STMT_FOR) {
        stmt_visit(stmt->loop.body, visit, data);
    }
}

int stmt_own_exprs(const Stmt *stmt, const Expr *exprs[2])
{
    switch (stmt->kind) {
    case STMT_DECLARE:
        exprs[0] = stmt->declare.value;
        return stmt->declare.value != NULL;
    case STMT_ASSIGN:
        exprs[0] = stmt->assign.target;
        exprs[1] = stmt->assign.value;
        return 2;
    case STMT_IF:
        exprs[0] = stmt->branch.condition;
        return 1;
    case STMT_FOR:
        exprs[0] = stmt->loop.lower;
        exprs[1] = stmt->loop.upper;
        return 2;
    default:
        return 0;
    }
}

typedef struct {
    ExprVisitor visit;
    void *data;
} ExprVisit;

static bool visit_own_exprs(const Stmt *stmt, void *data)
{
    const ExprVisit *visit = data;
    const Expr *exprs[2];
    for (int k = 0, count = stmt_own_exprs(stmt, exprs); k < count; k++)
        expr_visit(exprs[k], visit->visit, visit->data);
    return true;
}

void stmt_visit_exprs(const Stmt *stmt, ExprVisitor visit, void *data)
{
    stmt_visit(stmt, visit_own_exprs, &(ExprVisit){visit, data});
}

int expr_nodes(const Expr *expr, int most)
{
    int size = 1;
    for (int k = 0; k < expr->count && size <= most; k++)
        size += expr_nodes(expr->operands[k], most - size);
    return size;
}

bool expr_contains(const Expr *expr, const Expr *part)
{
    for (int k = 0; k < expr->count; k++)
        if (expr_contains(expr->operands[k], part))
            return true;
    return expr_equal(expr, part);
}

bool expr_uses(const Expr *expr, const Symbol *symbol)
{
    return expr_uses_any(expr, (SymbolList){&symbol, 1});
}

bool expr_uses_any(const Expr *expr, SymbolList symbols)
{
    for (int k = 0; k < expr->count; k++)
        if (expr_uses_any(expr->operands[k], symbols))
            return true;
    return expr->symbol && symbols_contain(symbols, expr->symbol);
}

typedef struct {
    const Symbol *symbol;
    bool used;
    const Stmt *declaration;
} Search;

static bool search_use(const Expr *expr, void *data)
{
    Search *search = data;
    search->used = search->used || expr_uses(expr, search->symbol);
    return false;
}

typedef struct {
    const Expr *part;
    bool found;
} PartSearch;

static bool search_part(const Expr *expr, void *data)
{
    PartSearch *search = data;
    search->found = search->found || expr_contains(expr, search->part);
    return false;
}

bool stmt_has_expr(const Stmt *stmt, const Expr *part)
{
    PartSearch search = {part, false};
    stmt_visit_exprs(stmt, search_part, &search);
    return search.found;
}

bool stmt_uses(const Stmt *stmt, const Symbol *symbol)
{
    Search search = {.symbol = symbol};
    stmt_visit_exprs(stmt, search_use, &search);
    return search.used;
}

static bool search_declaration(const Stmt *stmt, void *data)
{
    Search *search = data;
    if ((stmt->kind == STMT_FOR && stmt->loop.iterator == search->symbol) ||
        (stmt->kind == STMT_DECLARE && stmt->declare.symbol == search->symbol))
        search->declaration = stmt;
    return !search->declaration;
}

const Stmt *stmt_find_declaration(const Stmt *stmt, const Symbol *symbol)
{
    Search search = {.symbol = symbol};
    stmt_visit(stmt, search_declaration, &search);
    return search.declaration;
}

const Stmt *stmt_find_loop(const Stmt *stmt, const Symbol *iterator)
{
    const Stmt *found = stmt_find_declaration(stmt, iterator);
    return found && found->kind == STMT_FOR ? found : NULL;
}

typedef struct {
    Arena *arena;
    bool assigned, declared, nested;
    SymbolSet symbols;
    StmtList loops;
} Collection;

static bool collect_used(const Expr *expr, void *data)
{
    Collection *found = data;
    if (expr->symbol)
        symbol_set_add(found->arena, &found->symbols, expr->symbol);
    return true;
}

SymbolList stmt_used(Arena *arena, const Stmt *stmt)
{
    Collection found = {.arena = arena};
    stmt_visit_exprs(stmt, collect_used, &found);
    return found.symbols.list;
}

static bool collect_changed(const Stmt *stmt, void *data)
{
    Collection *found = data;
    if (found->assigned && stmt->kind == STMT_ASSIGN)
        symbol_set_add(found->arena, &found->symbols, target_symbol(stmt->assign.target));
    if (found->declared && stmt->kind == STMT_DECLARE)
        symbol_set_add(found->arena, &found->symbols, stmt->declare.symbol);
    if (found->declared && stmt->kind == STMT_FOR)
        symbol_set_add(found->arena, &found->symbols, stmt->loop.iterator);
    return true;
}

static SymbolList changed(const Stmt *stmt, Collection found)
{
    stmt_visit(stmt, collect_changed, &found);
    return found.symbols.list;
}

SymbolList stmt_assigned(Arena *arena, const Stmt *stmt)
{
    return changed(stmt, (Collection){arena, .assigned = true});
}

SymbolList stmt_declared(Arena *arena, const Stmt *stmt)
{
    return changed(stmt, (Collection){arena, .declared = true});
}

SymbolList stmt_changed(Arena *arena, const Stmt *stmt)
{
    return changed(stmt, (Collection){arena, .assigned = true, .declared = true});
}

SymbolList assigned_outside(Arena *arena, const Stmt *stmt)
{
    SymbolList declared = stmt_declared(arena, stmt), assigned = stmt_assigned(arena, stmt), outside = {0};
    FOR_EACH (symbol, assigned)
        if (!symbols_contain(declared, *symbol))
            PUSH(arena, outside, *symbol);
    return outside;
}

static bool collect_loop(const Stmt *stmt, void *data)
{
    Collection *found = data;
    if (stmt->kind == STMT_FOR)
        PUSH(found->arena, found->loops, stmt);
    return found->nested || stmt->kind != STMT_FOR;
}

StmtList stmt_loops(Arena *arena, const Stmt *stmt)
{
    Collection found = {arena, .nested = true};
    stmt_visit(stmt, collect_loop, &found);
    return found.loops;
}

StmtList stmt_outer_loops(Arena *arena, const Stmt *stmt)
{
    Collection found = {.arena = arena};
    stmt_visit(stmt, collect_loop, &found);
    return found.loops;
}

/* Pushes the path backwards, from `stmt` up to `root`. */
static bool climb(Arena *arena, const Stmt *root, const Stmt *stmt, StmtList *path)
{
    bool found = root == stmt;
    if (!found && root->kind == STMT_BLOCK) {
        FOR_EACH (inner, root->block.statements)
            found = found || climb(arena, *inner, stmt, path);
    } else if (!found && root->kind == STMT_IF) {
        found = climb(arena, root->branch.then, stmt, path) || climb(arena, root->branch.otherwise, stmt, path);
    } else if (!found && root->kind == STMT_FOR) {
        found = climb(arena, root->loop.body, stmt, path);
    }
    if (found)
        PUSH(arena, *path, root);
    return found;
}

StmtList stmt_path(Arena *arena, const Stmt *root, const Stmt *stmt)
{
    StmtList backwards = {0}, path = {0};
    climb(arena, root, stmt, &backwards);
    for (int k = backwards.count; k-- > 0;)
        PUSH(arena, path, backwards.items[k]);
    return path;
}

bool expr_may_fault(const Expr *expr, ExprList safe)
{
    if (expr->kind == EXPR_ELEMENT)
        return !exprs_contain(safe, expr);
    if ((expr_is(expr, OP_DIVIDE) || expr_is(expr, OP_REMAINDER)) && !scalar_is_float(expr->type.scalar) &&
        (expr->operands[1]->kind != EXPR_CONSTANT || expr->operands[1]->integer <= 0))
        return true;
    for (int k = 0; k < expr->count; k++)
        if (expr_may_fault(expr->operands[k], safe))
            return true;
    return false;
}

const Stmt *only_inner_loop(const Stmt *loop)
{
    StmtList body = loop->loop.body->block.statements;
    return body.count == 1 && body.items[0]->kind == STMT_FOR ? body.items[0] : NULL;
}

const Expr *loop_exit_test(const Stmt *loop)
{
    StmtList body = loop->loop.body->block.statements;
    const Stmt *last = body.count ? body.items[body.count - 1] : NULL;
    if (!last || last->kind != STMT_IF || last->branch.otherwise->block.statements.count ||
        expr_uses(last->branch.condition, loop->loop.iterator))
        return NULL;
    for (int k = 0; k < body.count - 1; k++)
        if (body.items[k]->kind != STMT_DECLARE || body.items[k]->declare.value ||
            expr_uses(last->branch.condition, body.items[k]->declare.symbol))
            return NULL;
    return last->branch.condition;
}

bool loop_ends_itself(Arena *arena, const Stmt *loop)
{
    const Expr *test = loop_exit_test(loop);
    return test && (expr_is_integer(loop->loop.upper, ENDLESS) || expr_uses_any(test, stmt_assigned(arena, loop)));
}

const Stmt *find_runaway_loop(Arena *arena, const Stmt *before, const Stmt *after)
{
    SymbolList ending = {0};
    StmtList loops = stmt_loops(arena, before);
    FOR_EACH (loop, loops)
        if (loop_ends_itself(arena, *loop))
            PUSH(arena, ending, (*loop)->loop.iterator);
    loops = stmt_loops(arena, after);
    FOR_EACH (loop, loops)
        if ((expr_is_integer((*loop)->loop.upper, ENDLESS) || symbols_contain(ending, (*loop)->loop.iterator)) &&
            !loop_ends_itself(arena, *loop))
            return *loop;
    return NULL;
}
