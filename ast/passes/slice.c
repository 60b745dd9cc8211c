#include "ast/passes/slice.h"

#include "ast/print.h"
#include "ast/simplify.h"
#include "ast/walk.h"

const Stmt *private_copy(Arena *arena, const Region *region)
{
    SymbolList assigned = stmt_assigned(arena, region->body);
    StmtList statements = {0};
    const Stmt *body = region->body;
    FOR_EACH (variable, region->outer) {
        if ((*variable)->rank || !symbols_contain(assigned, *variable))
            continue;
        const Symbol *own = symbol_new(arena, (*variable)->name, STORAGE_LOCAL, (*variable)->type);
        PUSH(arena, statements, stmt_declare(arena, region->location, own, expr_variable(arena, *variable)));
        body = stmt_rename(arena, body, *variable, own);
    }
    FOR_EACH (definition, region->prelude)
        PUSH(arena, statements,
             stmt_declare(arena, region->location, symbol_copy(arena, (*definition)->declare.symbol),
                          (*definition)->declare.value));
    stmts_splice(arena, &statements, body);
    return stmt_block(arena, statements);
}

static const Stmt *keep_needed(Arena *arena, const Stmt *stmt, void *data)
{
    (void)arena;
    const SymbolList *needed = data;
    const Symbol *set = stmt->kind == STMT_DECLARE  ? stmt->declare.symbol
                        : stmt->kind == STMT_ASSIGN ? stmt->assign.target->symbol
                                                    : NULL;
    return !set || symbols_contain(*needed, set) ? stmt : NULL;
}

const Stmt *slice_for(Arena *arena, const Stmt *body, SymbolList results)
{
    for (SymbolList needed = results;;) {
        int before = needed.count;
        const Stmt *kept = simplify_stmt(arena, stmt_rewrite(arena, body, keep_needed, &needed));
        SymbolList used = stmt_used(arena, kept);
        FOR_EACH (symbol, used)
            symbols_add(arena, &needed, *symbol);
        if (needed.count == before)
            return kept;
    }
}

const Stmt *prelude_for(Arena *arena, StmtList prelude, const Stmt *slice)
{
    SymbolList used = stmt_used(arena, slice), needed = used;
    FOR_EACH (array, used)
        for (int k = 1; k < (*array)->rank; k++)
            FOR_EACH (definition, prelude)
                if (expr_uses((*array)->dimensions[k], (*definition)->declare.symbol))
                    symbols_add(arena, &needed, (*definition)->declare.symbol);
    return slice_for(arena, stmt_block(arena, prelude), needed);
}

void add_without_stores(Arena *arena, const Stmt *stmt, StoreRemover remove, const void *data, ExprList settled,
                        StmtList *code)
{
    Stmt *copy = stmt_copy(arena, stmt);
    if (copy->kind == STMT_IF) {
        copy->branch.then = remove(data, copy->branch.then, settled);
        copy->branch.otherwise = remove(data, copy->branch.otherwise, settled);
    } else if (copy->kind == STMT_FOR) {
        copy->loop.body = remove(data, copy->loop.body, settled);
    }
    if (copy->kind == STMT_BLOCK)
        PUSH(arena, *code, remove(data, copy, settled));
    else if (copy->kind != STMT_ASSIGN || copy->assign.target->kind != EXPR_ELEMENT)
        PUSH(arena, *code, copy);
}

bool check_slice(Pass *pass, const Stmt *slice, const Symbol *array, SymbolList assigned, SymbolList unsafe)
{
    AccessList reads = stmt_accesses(pass->arena, slice, NULL);
    FOR_EACH (read, reads)
        if (read->element->symbol->storage != STORAGE_OUTER || symbols_contain(unsafe, read->element->symbol) ||
            symbols_contain(assigned, read->element->symbol))
            return refuse(
                pass, read->stmt->location,
                "cannot tell beforehand how much of `%s` is used: that depends on `%s`, which this code may change",
                array->name, expr_text(pass->arena, read->element));
    return true;
}

AccessList stmt_own_accesses(Arena *arena, const Stmt *stmt)
{
    const Expr *exprs[2];
    AccessList own = {0};
    for (int k = 0, count = stmt_own_exprs(stmt, exprs); k < count; k++) {
        AccessList accesses = expr_accesses(arena, stmt->location, exprs[k]);
        FOR_EACH (access, accesses)
            PUSH(arena, own, *access);
    }
    return own;
}

const Stmt *under_conditions(Arena *arena, const Access *access, const Stmt *stmt)
{
    for (const Scope *scope = access->scope; scope; scope = scope->parent)
        stmt = stmt_if(arena, access->stmt->location, scope->condition, stmt, NULL);
    return stmt;
}

void add_if(Arena *arena, Location location, const Expr *condition, StmtList statements, StmtList *code)
{
    const Stmt *block = stmt_block(arena, statements);
    stmts_splice(arena, code, expr_is_integer(condition, 1) ? block : stmt_if(arena, location, condition, block, NULL));
}
