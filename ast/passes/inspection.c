#include "ast/passes/inspection.h"

#include "ast/print.h"
#include "ast/simplify.h"
#include "ast/walk.h"

typedef struct {
    const Symbol *array;
    const Expr *first, *last;
} Inspection;

static const Stmt *note_access(Arena *arena, const Inspection *inspection, const Access *access)
{
    Location location = access->stmt->location;
    const Expr *offset = element_offset(arena, access->element);
    StmtList statements = {0};
    PUSH(arena, statements,
         stmt_assign(arena, location, inspection->first, expr_binary(arena, OP_MIN, offset, inspection->first)));
    PUSH(arena, statements,
         stmt_assign(arena, location, inspection->last, expr_binary(arena, OP_MAX, offset, inspection->last)));
    const Stmt *note = stmt_block(arena, statements);
    for (const Scope *scope = access->scope; scope; scope = scope->parent)
        note = stmt_if(arena, location, scope->condition, note, NULL);
    return note;
}

static const Stmt *note_instead_of_storing(Arena *arena, const Stmt *stmt, void *data)
{
    const Inspection *inspection = data;
    const Expr *exprs[2];
    int count = stmt_own_exprs(stmt, exprs);
    StmtList statements = {0};
    for (int k = 0; k < count; k++) {
        AccessList accesses = accesses_to(
            arena, stmt_accesses(arena, stmt_if(arena, stmt->location, exprs[k], NULL, NULL), NULL), inspection->array);
        FOR_EACH (access, accesses)
            stmts_splice(arena, &statements, note_access(arena, inspection, access));
    }
    if (stmt->kind != STMT_ASSIGN || stmt->assign.target->kind != EXPR_ELEMENT)
        PUSH(arena, statements, stmt);
    return count ? stmt_block(arena, statements) : stmt;
}

typedef struct {
    Arena *arena;
    SymbolList needed;
} Slice;

static bool note_use(const Expr *expr, void *data)
{
    Slice *slice = data;
    if (expr->symbol)
        symbols_add(slice->arena, &slice->needed, expr->symbol);
    return true;
}

static const Stmt *keep_needed(Arena *arena, const Stmt *stmt, void *data)
{
    (void)arena;
    const Slice *slice = data;
    const Symbol *set = stmt->kind == STMT_DECLARE  ? stmt->declare.symbol
                        : stmt->kind == STMT_ASSIGN ? stmt->assign.target->symbol
                                                    : NULL;
    return !set || symbols_contain(slice->needed, set) ? stmt : NULL;
}

/* Drops all that the results do not depend on. */
static const Stmt *slice_for(Arena *arena, const Stmt *body, SymbolList results)
{
    for (Slice slice = {arena, results};;) {
        int before = slice.needed.count;
        const Stmt *kept = simplify_stmt(arena, stmt_rewrite(arena, body, keep_needed, &slice));
        stmt_visit_exprs(kept, note_use, &slice);
        if (slice.needed.count == before)
            return kept;
    }
}

bool inspect_footprint(Pass *pass, const Region *region, Footprint *footprint, const Expr *valid, SymbolList unsafe,
                       StmtList *code)
{
    Arena *arena = pass->arena;
    const Symbol *array = footprint->array;
    Location location = footprint->location;
    SymbolList results = {0}, assigned = stmt_assigned(arena, region->body);
    PUSH(arena, results,
         symbol_new(arena, arena_format(arena, "%s_first", array->name), STORAGE_LOCAL, scalar_type(TYPE_I64)));
    PUSH(arena, results,
         symbol_new(arena, arena_format(arena, "%s_last", array->name), STORAGE_LOCAL, scalar_type(TYPE_I64)));
    Inspection inspection = {array, expr_variable(arena, results.items[0]), expr_variable(arena, results.items[1])};

    StmtList statements = {0};
    const Stmt *body = stmt_clone(arena, region->body);
    FOR_EACH (variable, region->outer) {
        if ((*variable)->rank || !symbols_contain(assigned, *variable))
            continue;
        const Symbol *own = symbol_new(arena, (*variable)->name, STORAGE_LOCAL, (*variable)->type);
        PUSH(arena, statements, stmt_declare(arena, location, own, expr_variable(arena, *variable)));
        body = stmt_rename(arena, body, *variable, own);
    }
    /* The prelude's reads belong to the footprint too. */
    FOR_EACH (definition, region->prelude)
        PUSH(arena, statements,
             stmt_declare(arena, location, symbol_copy(arena, (*definition)->declare.symbol),
                          (*definition)->declare.value));
    stmts_splice(arena, &statements, body);
    body = slice_for(arena, stmt_rewrite(arena, stmt_block(arena, statements), note_instead_of_storing, &inspection),
                     results);

    AccessList reads = stmt_accesses(arena, body, NULL);
    FOR_EACH (read, reads)
        if (read->element->symbol->storage != STORAGE_OUTER || symbols_contain(unsafe, read->element->symbol) ||
            symbols_contain(assigned, read->element->symbol))
            return refuse(
                pass, read->stmt->location,
                "cannot tell beforehand how much of `%s` is used: that depends on `%s`, which this code may change",
                array->name, expr_text(arena, read->element));

    PUSH(arena, *code, stmt_declare(arena, location, results.items[0], expr_index(arena, scalar_maximum(TYPE_I64))));
    PUSH(arena, *code, stmt_declare(arena, location, results.items[1], expr_index(arena, scalar_minimum(TYPE_I64))));
    stmts_splice(arena, code, expr_is_integer(valid, 1) ? body : stmt_if(arena, location, valid, body, NULL));
    const Expr *any = expr_binary(arena, OP_LESS_EQUAL, inspection.first, inspection.last),
               *zero = expr_index(arena, 0);
    footprint->begin = expr_select(arena, any, inspection.first, zero);
    footprint->end = expr_select(arena, any, fold_constant(arena, OP_ADD, inspection.last, 1), zero);
    footprint->unbounded = NULL;
    footprint->exact = true;
    return true;
}
