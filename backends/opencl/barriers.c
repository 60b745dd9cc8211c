#include "backends/opencl/barriers.h"

#include "ast/simplify.h"
#include "backends/opencl/kernel.h"

/* `taken` is the condition under which the statements are reached; NULL if they always are. */
static void flatten(Arena *arena, const Stmt *block, const Expr *taken, StmtList *out);

static void flatten_arm(Arena *arena, const Stmt *arm, const Expr *flag, StmtList *out)
{
    const Expr *taken = fold_constant(arena, OP_NOT_EQUAL, flag, 0);
    if (has_barrier(arm))
        flatten(arena, arm, taken, out);
    else if (arm->block.statements.count)
        PUSH(arena, *out, stmt_if(arena, arm->location, taken, arm, NULL));
}

static const Expr *declare_flag(Arena *arena, const Stmt *branch, const Expr *taken, const Expr *condition,
                                StmtList *out)
{
    const Symbol *flag = symbol_new(arena, "taken", STORAGE_LOCAL, scalar_type(TYPE_I32));
    condition = taken ? expr_binary(arena, OP_AND, taken, condition) : condition;
    PUSH(arena, *out, stmt_declare(arena, branch->location, flag, expr_cast(arena, TYPE_I32, condition)));
    return expr_variable(arena, flag);
}

static void flatten_branch(Arena *arena, const Stmt *branch, const Expr *taken, StmtList *out)
{
    const Expr *then = declare_flag(arena, branch, taken, branch->branch.condition, out);
    flatten_arm(arena, branch->branch.then, then, out);
    if (branch->branch.otherwise->block.statements.count)
        flatten_arm(arena, branch->branch.otherwise,
                    declare_flag(arena, branch, taken, fold_constant(arena, OP_EQUAL, then, 0), out), out);
}

static const Stmt *flatten_loop(Arena *arena, const Stmt *loop, const Expr *taken)
{
    Stmt *copy = stmt_copy(arena, loop);
    copy->loop.body = without_conditional_barriers(arena, loop->loop.body);
    if (taken) {
        copy->loop.lower = expr_select(arena, taken, loop->loop.lower, expr_index(arena, 0));
        copy->loop.upper = expr_select(arena, taken, loop->loop.upper, expr_index(arena, 0));
    }
    return copy;
}

static void flatten(Arena *arena, const Stmt *block, const Expr *taken, StmtList *out)
{
    FOR_EACH (each, block->block.statements) {
        const Stmt *stmt = *each;
        bool waits = has_barrier(stmt);
        if (stmt->kind == STMT_BARRIER || (!taken && !waits)) {
            PUSH(arena, *out, stmt);
        } else if (stmt->kind == STMT_DECLARE) {
            const Symbol *symbol = stmt->declare.symbol;
            PUSH(arena, *out, stmt_declare(arena, stmt->location, symbol, NULL));
            if (stmt->declare.value)
                PUSH(arena, *out,
                     stmt_if(arena, stmt->location, taken,
                             stmt_assign(arena, stmt->location, expr_variable(arena, symbol), stmt->declare.value),
                             NULL));
        } else if (!waits) {
            PUSH(arena, *out, stmt_if(arena, stmt->location, taken, stmt, NULL));
        } else if (stmt->kind == STMT_IF) {
            flatten_branch(arena, stmt, taken, out);
        } else if (stmt->kind == STMT_FOR) {
            PUSH(arena, *out, flatten_loop(arena, stmt, taken));
        } else {
            flatten(arena, stmt, taken, out);
        }
    }
}

const Stmt *without_conditional_barriers(Arena *arena, const Stmt *block)
{
    StmtList statements = {0};
    flatten(arena, block, NULL, &statements);
    return stmt_block(arena, statements);
}
