/* The rewriting half of ast/walk.h. */
#include "ast/walk.h"

const Expr *expr_rewrite(Arena *arena, const Expr *expr, ExprRewriter rewrite, void *data)
{
    const Expr **operands = NULL;
    for (int k = 0; k < expr->count; k++) {
        const Expr *operand = expr_rewrite(arena, expr->operands[k], rewrite, data);
        if (operand != expr->operands[k] && !operands)
            operands =
                (const Expr **)arena_copy(arena, (const void *)expr->operands, sizeof *operands * (size_t)expr->count);
        if (operands)
            operands[k] = operand;
    }
    return rewrite(arena, operands ? expr_with_operands(arena, expr, operands) : expr, data);
}

static const Stmt *rewrite_block(Arena *arena, const Stmt *block, StmtRewriter rewrite, void *data)
{
    StmtList statements = {0};
    bool same = true;
    FOR_EACH (inner, block->block.statements) {
        const Stmt *rewritten = stmt_rewrite(arena, *inner, rewrite, data);
        same = same && rewritten == *inner &&
               (block->block.tasks || rewritten->kind != STMT_BLOCK || rewritten->block.tasks);
        /* A task stays one statement, however many it becomes. */
        if (block->block.tasks && rewritten)
            PUSH(arena, statements, rewritten);
        else
            stmts_splice(arena, &statements, rewritten);
    }
    if (same)
        return block;
    Stmt *copy = stmt_copy(arena, block);
    copy->block.statements = statements;
    return copy;
}

const Stmt *stmt_rewrite(Arena *arena, const Stmt *stmt, StmtRewriter rewrite, void *data)
{
    if (stmt->kind == STMT_BLOCK) {
        stmt = rewrite_block(arena, stmt, rewrite, data);
    } else if (stmt->kind == STMT_IF) {
        const Stmt *then = stmt_rewrite(arena, stmt->branch.then, rewrite, data);
        const Stmt *otherwise = stmt_rewrite(arena, stmt->branch.otherwise, rewrite, data);
        if (then != stmt->branch.then || otherwise != stmt->branch.otherwise)
            stmt = stmt_if(arena, stmt->location, stmt->branch.condition, then, otherwise);
    } else if (stmt->kind == STMT_FOR) {
        const Stmt *body = stmt_rewrite(arena, stmt->loop.body, rewrite, data);
        if (body != stmt->loop.body)
            stmt = loop_with_body(arena, stmt, body);
    }
    return rewrite(arena, stmt, data);
}

typedef struct {
    ExprRewriter function;
    void *data;
} Mapping;

static ReductionList map_reductions(Arena *arena, ReductionList reductions, const Mapping *map)
{
    ReductionList mapped = {0};
    FOR_EACH (each, reductions) {
        Reduction reduction = *each;
        if (reduction.target) {
            reduction.target = map->function(arena, reduction.target, map->data);
            reduction.symbol = target_symbol(reduction.target);
        }
        PUSH(arena, mapped, reduction);
    }
    return mapped;
}

Stmt *stmt_with_exprs(Arena *arena, const Stmt *stmt, const Expr *const exprs[2])
{
    Stmt *copy = stmt_copy(arena, stmt);
    if (stmt->kind == STMT_DECLARE && stmt->declare.value) {
        copy->declare.value = exprs[0];
    } else if (stmt->kind == STMT_ASSIGN) {
        copy->assign.target = exprs[0];
        copy->assign.value = exprs[1];
    } else if (stmt->kind == STMT_IF) {
        copy->branch.condition = exprs[0];
    } else if (stmt->kind == STMT_FOR) {
        copy->loop.lower = exprs[0];
        copy->loop.upper = exprs[1];
    }
    return copy;
}

static const Stmt *map_own_exprs(Arena *arena, const Stmt *stmt, void *data)
{
    const Mapping *map = data;
    const Expr *exprs[2] = {0};
    bool same = stmt->kind != STMT_FOR || !stmt->loop.schedule.reductions.count;
    for (int k = 0, count = stmt_own_exprs(stmt, exprs); k < count; k++) {
        const Expr *mapped = map->function(arena, exprs[k], map->data);
        same = same && mapped == exprs[k];
        exprs[k] = mapped;
    }
    if (same)
        return stmt;

    Stmt *copy = stmt_with_exprs(arena, stmt, exprs);
    if (stmt->kind == STMT_FOR)
        copy->loop.schedule.reductions = map_reductions(arena, stmt->loop.schedule.reductions, map);
    return copy;
}

const Stmt *stmt_map_exprs(Arena *arena, const Stmt *stmt, ExprRewriter map, void *data)
{
    return stmt_rewrite(arena, stmt, map_own_exprs, &(Mapping){map, data});
}

static const Expr *rewrite_nodes(Arena *arena, const Expr *expr, void *data)
{
    const Mapping *map = data;
    return expr_rewrite(arena, expr, map->function, map->data);
}

const Stmt *stmt_rewrite_exprs(Arena *arena, const Stmt *stmt, ExprRewriter rewrite, void *data)
{
    return stmt_map_exprs(arena, stmt, rewrite_nodes, &(Mapping){rewrite, data});
}

static const Expr *replace_expr(Arena *arena, const Expr *expr, void *data)
{
    (void)arena;
    const Expr **pair = (const Expr **)data;
    return expr_equal(expr, pair[0]) ? pair[1] : expr;
}

const Expr *expr_replace(Arena *arena, const Expr *expr, const Expr *old, const Expr *replacement)
{
    return expr_rewrite(arena, expr, replace_expr, (void *)(const Expr *[]){old, replacement});
}

const Stmt *stmt_replace_expr(Arena *arena, const Stmt *stmt, const Expr *old, const Expr *replacement)
{
    return stmt_rewrite_exprs(arena, stmt, replace_expr, (void *)(const Expr *[]){old, replacement});
}

static const Stmt *replace_stmt(Arena *arena, const Stmt *stmt, void *data)
{
    (void)arena;
    const Stmt **pair = (const Stmt **)data;
    return stmt == pair[0] ? pair[1] : stmt;
}

const Stmt *stmt_replace(Arena *arena, const Stmt *stmt, const Stmt *old, const Stmt *replacement)
{
    return stmt_rewrite(arena, stmt, replace_stmt, (void *)(const Stmt *[]){old, replacement});
}

typedef struct {
    SymbolList old, replacements;
} Renaming;

static const Symbol *renamed(const Renaming *renaming, const Symbol *symbol)
{
    for (int k = 0; k < renaming->old.count; k++)
        if (renaming->old.items[k] == symbol)
            return renaming->replacements.items[k];
    return symbol;
}

static const Expr *rename_use(Arena *arena, const Expr *expr, void *data)
{
    const Symbol *symbol = renamed(data, expr->symbol);
    if (symbol == expr->symbol)
        return expr;
    Expr *copy = arena_copy(arena, expr, sizeof *expr);
    copy->symbol = symbol;
    return copy;
}

static const Stmt *rename_declaration(Arena *arena, const Stmt *stmt, void *data)
{
    if (stmt->kind == STMT_DECLARE)
        return stmt_declare(arena, stmt->location, renamed(data, stmt->declare.symbol), stmt->declare.value);
    if (stmt->kind != STMT_FOR)
        return stmt;
    Stmt *copy = stmt_copy(arena, stmt);
    copy->loop.iterator = renamed(data, stmt->loop.iterator);
    copy->loop.schedule.reductions = (ReductionList){0};
    FOR_EACH (each, stmt->loop.schedule.reductions)
        PUSH(arena, copy->loop.schedule.reductions, (Reduction){renamed(data, each->symbol), each->target, each->op});
    return copy;
}

static const Stmt *rename_all(Arena *arena, const Stmt *stmt, Renaming renaming)
{
    return stmt_rewrite(arena, stmt_rewrite_exprs(arena, stmt, rename_use, &renaming), rename_declaration, &renaming);
}

const Stmt *stmt_rename(Arena *arena, const Stmt *stmt, const Symbol *old, const Symbol *replacement)
{
    return rename_all(arena, stmt, (Renaming){{&old, 1}, {&replacement, 1}});
}

const Stmt *stmt_clone(Arena *arena, const Stmt *stmt)
{
    Renaming renaming = {.old = stmt_declared(arena, stmt)};
    FOR_EACH (symbol, renaming.old)
        PUSH(arena, renaming.replacements, symbol_copy(arena, *symbol));
    return rename_all(arena, stmt, renaming);
}
