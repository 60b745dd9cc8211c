/* Loops that the data may end: those with a `break` or a `return`, and those with no counter. Such a loop gets a flag,
 * and its whole body stands under the test of it, so analyses need to know nothing new. See loop_exit_test. */
#include "ast/import/counting.h"

#include "ast/walk.h"

static const Expr *number(Lowering *lowering, long value)
{
    return expr_integer(lowering->arena, TYPE_I32, value);
}

static const Stmt *set_flag(Lowering *lowering, Location location, const Symbol *flag, long value)
{
    return stmt_assign(lowering->arena, location, expr_variable(lowering->arena, flag), number(lowering, value));
}

static const Expr *is_set(Lowering *lowering, const Symbol *flag)
{
    return truth_of(lowering, expr_variable(lowering->arena, flag));
}

Leaving leaving_new(Lowering *lowering)
{
    return (Leaving){exit_new(lowering, "broke"), exit_new(lowering, "returned"), exit_new(lowering, "going").flag};
}

typedef struct {
    Lowering *lowering;
    const Leaving *leaving;
    Exit *next;
} Redirection;

static const Stmt *redirect_jump(Arena *arena, const Stmt *stmt, void *data)
{
    const Redirection *redirection = data;
    const Leaving *leaving = redirection->leaving;
    const Symbol *flag = stmt->kind == STMT_ASSIGN ? stmt->assign.target->symbol : NULL;
    if (flag != leaving->on_break.flag && flag != leaving->on_return.flag)
        return stmt;
    StmtList statements = {0};
    if (flag == leaving->on_return.flag)
        PUSH(arena, statements, stmt);
    PUSH(arena, statements, set_flag(redirection->lowering, stmt->location, leaving->going, 0));
    PUSH(arena, statements, set_flag(redirection->lowering, stmt->location, redirection->next->flag, 1));
    redirection->next->count++;
    return stmt_block(arena, statements);
}

StmtList redirect_exits(Lowering *lowering, const Leaving *leaving, Exit *next, StmtList body)
{
    Redirection redirection = {lowering, leaving, next};
    return stmt_rewrite(lowering->arena, stmt_block(lowering->arena, body), redirect_jump, &redirection)
        ->block.statements;
}

static StmtList branch(Lowering *lowering, const Node *node, const Expr *condition, StmtList then, StmtList otherwise)
{
    StmtList outer = block_begin(lowering);
    emit_if(lowering, node, condition, then, otherwise);
    return block_end(lowering, outer);
}

static StmtList joined(Arena *arena, StmtList first, StmtList second)
{
    stmts_splice(arena, &first, stmt_block(arena, second));
    return first;
}

/* Runs `body` if the condition holds, and otherwise ends the loop. */
static StmtList or_stop(Lowering *lowering, const Node *node, const Leaving *leaving, const Expr *condition,
                        StmtList body)
{
    StmtList stop = {0};
    PUSH(lowering->arena, stop, set_flag(lowering, location_of(lowering, node), leaving->going, 0));
    return branch(lowering, node, condition, body, stop);
}

typedef struct {
    const Symbol *going;
    StmtList saves;
} Saving;

static const Stmt *save_before_stopping(Arena *arena, const Stmt *stmt, void *data)
{
    const Saving *saving = data;
    if (stmt->kind != STMT_ASSIGN || stmt->assign.target->symbol != saving->going)
        return stmt;
    StmtList statements = {0};
    FOR_EACH (save, saving->saves)
        PUSH(arena, statements, stmt_copy(arena, *save));
    PUSH(arena, statements, stmt);
    return stmt_block(arena, statements);
}

static bool only_counts(Lowering *lowering, StmtList step)
{
    FOR_EACH (stmt, step) {
        bool wraps = false;
        const Expr *target = (*stmt)->kind == STMT_ASSIGN ? (*stmt)->assign.target : NULL;
        if (!target || target->kind != EXPR_VARIABLE || !increment_of(lowering, *stmt, target->symbol, &wraps) ||
            expr_may_fault((*stmt)->assign.value, (ExprList){0}))
            return false;
    }
    return step.count > 0;
}

/* Counting rests on the condition's ending the loop in the end. With another way out, that holds only for a constant
 * step toward the bound; and only an `int` bound is sure to keep the last subscripts from overflowing. */
static bool ends_by_counting(Lowering *lowering, Loop loop)
{
    const Expr *test = loop.condition;
    Range range;
    return test->kind == EXPR_OPERATION && test->op >= OP_LESS && test->op <= OP_GREATER_EQUAL &&
           test->operands[0]->type.scalar == TYPE_I32 && !find_range(lowering, &loop, test, &range) &&
           !range.counter.wraps && range.counter.step->kind == EXPR_CONSTANT;
}

/* A counter with no closed form keeps its update. Outside the flag's test, the loop would run to its bound. */
static const Stmt *step_only_while_going(Arena *arena, const Stmt *loop, void *data)
{
    const Saving *saving = data;
    StmtList body = loop->kind == STMT_FOR ? loop->loop.body->block.statements : (StmtList){0};
    if (body.count < 2 || body.items[0]->kind != STMT_IF || !expr_uses(body.items[0]->branch.condition, saving->going))
        return loop;
    const Stmt *test = body.items[0];
    const Stmt *updates = stmt_if(arena, test->location, test->branch.condition,
                                  stmt_block(arena, (StmtList){body.items + 1, body.count - 1}), NULL);
    StmtList turn = {0};
    stmts_splice(arena, &turn, test->branch.then);
    PUSH(arena, turn, updates);
    return loop_with_body(arena, loop,
                          stmt_if(arena, test->location, test->branch.condition, stmt_block(arena, turn), NULL));
}

/* The counters run on to the bound, which keeps subscripts affine. What they were at the stop is put back afterwards.
 */
static bool emit_counted(Lowering *lowering, Loop loop, const Leaving *leaving, StmtList step)
{
    Arena *arena = lowering->arena;
    Location location = location_of(lowering, loop.node);
    StmtList before = lowering->statements, restores = {0};
    Saving saving = {leaving->going, {0}};
    SymbolList counters = stmt_assigned(arena, stmt_block(arena, step));
    FOR_EACH (counter, counters) {
        if (!is_read_later(lowering, loop.node, *counter))
            continue;
        const Symbol *saved = symbol_new(arena, (*counter)->name, STORAGE_LOCAL, (*counter)->type);
        PUSH(arena, lowering->statements,
             stmt_declare(arena, location, saved, expr_integer(arena, saved->type.scalar, 0)));
        PUSH(arena, saving.saves,
             stmt_assign(arena, location, expr_variable(arena, saved), expr_variable(arena, *counter)));
        PUSH(arena, restores,
             stmt_assign(arena, location, expr_variable(arena, *counter), expr_variable(arena, saved)));
    }
    StmtList body = stmt_rewrite(arena, stmt_block(arena, loop.body), save_before_stopping, &saving)->block.statements;
    loop.body = joined(arena, branch(lowering, loop.node, is_set(lowering, leaving->going), body, (StmtList){0}), step);
    loop.changed = stmt_changed(arena, stmt_block(arena, loop.body));
    if (!ends_by_counting(lowering, loop) || emit_counted_loop(lowering, loop)) {
        lowering->statements = before;
        return false;
    }
    for (int k = loop.first; k < lowering->statements.count; k++)
        lowering->statements.items[k] =
            stmt_rewrite(arena, lowering->statements.items[k], step_only_while_going, &saving);
    if (restores.count)
        emit_if(lowering, loop.node, is_set(lowering, leaving->going), (StmtList){0}, restores);
    return true;
}

static bool emit_bounded(Lowering *lowering, Loop loop, const Leaving *leaving, StmtList step)
{
    if (!only_counts(lowering, step))
        return false;
    while (!emit_counted(lowering, loop, leaving, step)) {
        if (!expr_is(loop.condition, OP_AND))
            return false;
        loop.body = or_stop(lowering, loop.node, leaving, loop.condition->operands[1], loop.body);
        loop.condition = loop.condition->operands[0];
    }
    return true;
}

static void emit_endless(Lowering *lowering, Loop loop, const Leaving *leaving, StmtList effects, StmtList step)
{
    Arena *arena = lowering->arena;
    const Node *node = loop.node;
    const Expr *going = is_set(lowering, leaving->going);
    bool tests_last = node->kind == CXCursor_DoStmt;
    StmtList last =
        tests_last ? joined(arena, effects, or_stop(lowering, node, leaving, loop.condition, (StmtList){0})) : step;
    if (last.count && has_exits(leaving))
        last = branch(lowering, node, going, last, (StmtList){0});
    StmtList turn = joined(arena, loop.body, last);
    if (!tests_last)
        turn = joined(arena, effects, or_stop(lowering, node, leaving, loop.condition, turn));
    Location location = location_of(lowering, node);
    emit(lowering,
         stmt_for(arena, location, symbol_iterator(arena, "turn"), expr_index(arena, 0), expr_index(arena, ENDLESS), 1,
                  stmt_if(arena, location, going, stmt_block(arena, turn), NULL)));
}

bool has_exits(const Leaving *leaving)
{
    return leaving->on_break.count || leaving->on_return.count;
}

void emit_flagged_loop(Lowering *lowering, Loop loop, const Leaving *leaving, StmtList effects, StmtList step)
{
    Arena *arena = lowering->arena;
    Location location = location_of(lowering, loop.node);
    emit(lowering, stmt_declare(arena, location, leaving->going, number(lowering, 1)));
    if (leaving->on_return.count)
        emit(lowering, stmt_declare(arena, location, leaving->on_return.flag, number(lowering, 0)));
    if (effects.count || !emit_bounded(lowering, loop, leaving, step))
        emit_endless(lowering, loop, leaving, effects, step);
    if (leaving->on_return.count) {
        Exit *exit = lowering->frame->on_return;
        exit->count++;
        emit(lowering, stmt_if(arena, location, is_set(lowering, leaving->on_return.flag),
                               set_flag(lowering, location, exit->flag, 1), NULL));
    }
}
