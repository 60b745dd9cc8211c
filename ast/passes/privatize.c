/* Scalar privatization. C programs declare variables far outside the loops that use them, and reuse them freely; a
 * backward pass over what is live finds where each really belongs. */
#include "ast/passes/normalize.h"
#include "ast/symbol_set.h"
#include "ast/walk.h"

typedef struct {
    Arena *arena;
    SymbolList live;
} Liveness;

static bool mark_live(const Expr *expr, void *data)
{
    Liveness *liveness = data;
    if (expr->kind == EXPR_VARIABLE)
        symbols_add(liveness->arena, &liveness->live, expr->symbol);
    return true;
}

static void mark_all(Liveness *liveness, SymbolList symbols)
{
    FOR_EACH (symbol, symbols)
        symbols_add(liveness->arena, &liveness->live, *symbol);
}

/* Returns whether it was live. */
static bool mark_dead(Liveness *liveness, const Symbol *symbol)
{
    SymbolList before = liveness->live;
    liveness->live = (SymbolList){0};
    FOR_EACH (each, before)
        if (*each != symbol)
            PUSH(liveness->arena, liveness->live, *each);
    return liveness->live.count < before.count;
}

/* Steps back over a statement as if every assignment were needed. */
static void step_back(Liveness *liveness, const Stmt *stmt)
{
    SymbolList after = liveness->live;
    const Expr *exprs[2];
    int first = 0, count = stmt_own_exprs(stmt, exprs);
    if (stmt->kind == STMT_BLOCK) {
        for (int k = stmt->block.statements.count; k-- > 0;)
            step_back(liveness, stmt->block.statements.items[k]);
    } else if (stmt->kind == STMT_IF) {
        Liveness other = *liveness;
        step_back(&other, stmt->branch.otherwise);
        step_back(liveness, stmt->branch.then);
        mark_all(liveness, other.live);
    } else if (stmt->kind == STMT_FOR) {
        step_back(liveness, stmt->loop.body);
        mark_dead(liveness, stmt->loop.iterator);
        mark_all(liveness, after);
    } else if (stmt->kind == STMT_DECLARE) {
        mark_dead(liveness, stmt->declare.symbol);
    } else if (stmt->kind == STMT_ASSIGN && stmt->assign.target->kind == EXPR_VARIABLE) {
        mark_dead(liveness, stmt->assign.target->symbol);
        first = 1;
    }
    for (int k = first; k < count; k++)
        expr_visit(exprs[k], mark_live, liveness);
}

static const Stmt *tidy(Liveness *liveness, const Stmt *stmt);

static const Stmt *tidy_loop(Liveness *liveness, const Stmt *loop)
{
    Arena *arena = liveness->arena;
    Liveness between = *liveness;
    step_back(&between, loop->loop.body);
    mark_all(&between, liveness->live);

    StmtList statements = {0};
    const Stmt *body = loop->loop.body;
    SymbolList assigned = stmt_assigned(arena, body), declared = stmt_declared(arena, body);
    FOR_EACH (symbol, assigned)
        if (!(*symbol)->rank && !symbols_contain(declared, *symbol) && !symbols_contain(between.live, *symbol)) {
            const Symbol *own = symbol_new(arena, (*symbol)->name, STORAGE_LOCAL, (*symbol)->type);
            PUSH(arena, statements, stmt_declare(arena, loop->location, own, NULL));
            body = stmt_rename(arena, body, *symbol, own);
        }
    stmts_splice(arena, &statements, body);
    return loop_with_body(arena, loop, tidy(&between, stmt_block(arena, statements)));
}

static const Stmt *tidy_block(Liveness *liveness, const Stmt *block)
{
    Arena *arena = liveness->arena;
    StmtList backwards = {0}, statements = {0};
    SymbolSet used_later = {0};
    for (int k = block->block.statements.count; k-- > 0;) {
        const Stmt *stmt = block->block.statements.items[k];
        bool is_unused = stmt->kind == STMT_DECLARE && !symbol_set_has(&used_later, stmt->declare.symbol);
        if (is_unused || !(stmt = tidy(liveness, stmt)))
            continue;
        stmts_splice(arena, &backwards, stmt);
        SymbolList used = stmt_used(arena, stmt);
        FOR_EACH (symbol, used)
            symbol_set_add(arena, &used_later, *symbol);
    }
    for (int k = backwards.count; k-- > 0;)
        PUSH(arena, statements, backwards.items[k]);
    return stmt_block(arena, statements);
}

/* Returns the statement without dead assignments, or NULL, and steps back over what is left. */
static const Stmt *tidy(Liveness *liveness, const Stmt *stmt)
{
    Arena *arena = liveness->arena;
    if (stmt->kind == STMT_BLOCK)
        return tidy_block(liveness, stmt);
    if (stmt->kind == STMT_ASSIGN && stmt->assign.target->kind == EXPR_VARIABLE &&
        !symbols_contain(liveness->live, stmt->assign.target->symbol))
        return NULL;
    if (stmt->kind == STMT_DECLARE && !symbols_contain(liveness->live, stmt->declare.symbol)) {
        stmt = stmt_declare(arena, stmt->location, stmt->declare.symbol, NULL);
    } else if (stmt->kind == STMT_IF) {
        Liveness then = *liveness, otherwise = *liveness;
        stmt = stmt_if(arena, stmt->location, stmt->branch.condition, tidy(&then, stmt->branch.then),
                       tidy(&otherwise, stmt->branch.otherwise));
    } else if (stmt->kind == STMT_FOR) {
        stmt = tidy_loop(liveness, stmt);
    }
    step_back(liveness, stmt);
    return stmt;
}

/* In the block that declares a variable, an assignment to it may as well declare a new one. */
static const Stmt *split_lives(Arena *arena, const Stmt *block, void *data)
{
    (void)data;
    if (block->kind != STMT_BLOCK)
        return block;
    StmtList done = {0};
    SymbolSet own = {0};
    const Symbol **latest = NEW_ARRAY(arena, const Symbol *, block->block.statements.count); /* their new names */
    FOR_EACH (each, block->block.statements) {
        const Stmt *stmt = *each;
        SymbolList used = own.list.count ? stmt_used(arena, stmt) : (SymbolList){0};
        FOR_EACH (symbol, used) {
            int at = symbol_set_find(&own, *symbol);
            if (at >= 0 && latest[at] != *symbol)
                stmt = stmt_rename(arena, stmt, *symbol, latest[at]);
        }
        bool sets_variable = stmt->kind == STMT_ASSIGN && stmt->assign.target->kind == EXPR_VARIABLE;
        int target = sets_variable ? symbol_set_find(&own, (*each)->assign.target->symbol) : -1;
        if (target >= 0) {
            latest[target] = symbol_copy(arena, latest[target]);
            stmt = stmt_declare(arena, stmt->location, latest[target], stmt->assign.value);
        } else if (stmt->kind == STMT_DECLARE) {
            latest[own.list.count] = stmt->declare.symbol;
            symbol_set_add(arena, &own, stmt->declare.symbol);
        }
        PUSH(arena, done, stmt);
    }
    return stmt_block(arena, done);
}

const Region *privatize_variables(Pass *pass, const Region *region)
{
    const Stmt *body = region->body;
    /* Dropping an assignment can free a variable for the next round. */
    for (int round = 0; round < 2; round++)
        body = stmt_rewrite(pass->arena, tidy(&(Liveness){pass->arena, region->outer}, body), split_lives, NULL);
    return region_with_body(pass, region, tidy(&(Liveness){pass->arena, region->outer}, body));
}
