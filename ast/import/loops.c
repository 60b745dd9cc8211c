/* Lowers `for`, `while` and `do` to one form, `while (condition) body`, with a condition that has no side effects. */
#include "ast/import/counting.h"
#include "ast/import/rotation.h"
#include "ast/import/spans.h"
#include "ast/walk.h"

enum { MAX_NESTED_LOOPS = 24 };

/* `leaving` is NULL if no jump may leave the loop. */
static StmtList lower_body(Lowering *lowering, const Node *loop, Leaving *leaving)
{
    Frame outer = *lowering->frame;
    Exit next = exit_new(lowering, "continued");
    *lowering->frame = (Frame){outer.caller, outer.function, .on_continue = &next, .result = outer.result};
    if (leaving) {
        lowering->frame->on_break = &leaving->on_break;
        lowering->frame->on_return = outer.on_return ? &leaving->on_return : NULL;
    }
    if (++lowering->nested_loops > MAX_NESTED_LOOPS)
        reject(lowering, loop, "more than %d loops are nested", MAX_NESTED_LOOPS);
    StmtList body = lower_branch(lowering, loop_body(loop));
    lowering->nested_loops--;
    *lowering->frame = outer;
    if (leaving && has_exits(leaving))
        body = redirect_exits(lowering, leaving, &next, body);
    return resolve_jumps(lowering, loop, &next, body);
}

static StmtList lower_turns(Lowering *lowering, const Rotation *rotation)
{
    StmtList bodies[LONGEST_PERIOD];
    for (int turn = 0; turn < rotation->period; turn++)
        bodies[turn] = lower_body(lowering, rotation->loop, NULL);
    return in_turns(lowering, rotation, bodies);
}

/* `do ... while (0)`, as macros use it, is a block that `break` and `continue` both leave. */
static void lower_once(Lowering *lowering, const Node *loop)
{
    Frame outer = *lowering->frame;
    Exit end = exit_new(lowering, "left_block");
    lowering->frame->on_break = lowering->frame->on_continue = &end;
    StmtList body = lower_branch(lowering, loop_body(loop));
    *lowering->frame = outer;
    emit_all(lowering, resolve_jumps(lowering, loop, &end, body));
}

static void append(Arena *arena, StmtList *statements, StmtList more)
{
    stmts_splice(arena, statements, stmt_block(arena, more));
}

/* A counter that starts at 0 or more and only ever grows spares the loops inside from testing where they start. */
static void note_natural_counter(Lowering *lowering, const Node *node, StmtList effects, StmtList step)
{
    if (step.count != 1 || effects.count > 0 || step.items[0]->kind != STMT_ASSIGN)
        return;
    const Symbol *counter = target_symbol(step.items[0]->assign.target);
    const Variable *variable = origin_of(lowering, counter);
    if (!variable || variable->addresses.count > 0 ||
        any_inside((Run){loop_body(node), loop_body(node)}, variable->assignments))
        return;
    bool wraps = false;
    const Expr *amount = increment_of(lowering, step.items[0], counter, &wraps);
    if (amount && amount->kind == EXPR_CONSTANT && is_natural(lowering, amount) &&
        (!wraps || counter->type.scalar == TYPE_U64) &&
        is_natural(lowering, starting_value(lowering, &(Loop){0}, counter)))
        PUSH(lowering->arena, lowering->naturals, counter);
}

/* Whether the statements are those of `v++` or `v--`: a copy of the variable, and then its update. */
static bool is_postfix_update(StmtList effects)
{
    return effects.count == 2 && effects.items[0]->kind == STMT_DECLARE && effects.items[1]->kind == STMT_ASSIGN &&
           effects.items[0]->declare.value && effects.items[0]->declare.value->kind == EXPR_VARIABLE &&
           expr_equal(effects.items[0]->declare.value, effects.items[1]->assign.target);
}

/* `effects` are those of the condition, which run once more than the body does. */
static const char *try_counting(Lowering *lowering, Loop loop, StmtList effects)
{
    Arena *arena = lowering->arena;
    StmtList before = lowering->statements, body = {0};
    const Stmt *last_update = NULL;
    if (is_postfix_update(effects)) {
        /* while (n-- > 0) body  is  while (n > 0) { n--; body } n--; */
        last_update = effects.items[1];
        const Expr *copy = expr_variable(arena, effects.items[0]->declare.symbol),
                   *variable = last_update->assign.target;
        if (expr_uses(loop.condition, variable->symbol) || stmt_uses(last_update, copy->symbol))
            return "its condition has side effects";
        loop.condition = expr_replace(arena, loop.condition, copy, variable);
        PUSH(arena, body, last_update);
        append(arena, &body, loop.body);
    } else if (effects.count == 0 || (effects.count == 1 && effects.items[0]->kind == STMT_ASSIGN)) {
        /* while (--n > 0) body  is  --n; while (n > 0) { body --n; } */
        emit_all(lowering, effects);
        append(arena, &body, loop.body);
        FOR_EACH (effect, effects)
            PUSH(arena, body, stmt_copy(arena, *effect));
    } else {
        return "its condition has side effects";
    }

    loop.body = body;
    loop.changed = stmt_changed(arena, stmt_block(arena, body));
    const char *problem = emit_counted_loop(lowering, loop);
    if (problem)
        lowering->statements = before;
    else if (last_update && is_read_later(lowering, loop.node, last_update->assign.target->symbol))
        emit(lowering, last_update);
    return problem;
}

/* do body while (c)  is  body while (c) body */
static const char *try_peeling(Lowering *lowering, Loop loop, StmtList effects)
{
    if (loop_body(loop.node)->may_loop)
        return "it is a `do` loop around other loops";
    StmtList before = lowering->statements;
    emit_all(lowering, stmt_clone(lowering->arena, stmt_block(lowering->arena, loop.body))->block.statements);
    loop.first = lowering->statements.count;
    const char *problem = try_counting(lowering, loop, effects);
    if (problem)
        lowering->statements = before;
    return problem;
}

static void emit_runnable(Lowering *lowering, Loop loop, StmtList effects)
{
    Arena *arena = lowering->arena;
    Location location = location_of(lowering, loop.node);
    const Expr *turns = expr_variable(
        arena, emit_declare(lowering, loop.node, "turns", TYPE_I64, expr_index(arena, scalar_maximum(TYPE_I64))));
    StmtList outer = block_begin(lowering), stop = {0};
    PUSH(arena, stop, stmt_assign(arena, location, turns, expr_index(arena, 0)));
    bool tests_last = loop.node->kind == CXCursor_DoStmt;
    emit_all(lowering, tests_last ? loop.body : (StmtList){0});
    emit_all(lowering, effects);
    emit_if(lowering, loop.node, loop.condition, tests_last ? (StmtList){0} : loop.body, stop);
    const Stmt *body = stmt_block(arena, block_end(lowering, outer));
    emit(lowering, stmt_for(arena, location, symbol_iterator(arena, "turn"), expr_index(arena, 0), turns, 1, body));
}

/* For a sketch: a loop that runs an unknown number of times. */
static void emit_uncounted(Lowering *lowering, Loop loop, StmtList effects)
{
    Arena *arena = lowering->arena;
    StmtList outer = block_begin(lowering);
    emit_all(lowering, effects);
    if (loop.node->kind == CXCursor_DoStmt)
        emit_if(lowering, loop.node, loop.condition, (StmtList){0}, (StmtList){0});
    if (loop.node->kind == CXCursor_DoStmt)
        emit_all(lowering, loop.body);
    else
        emit_if(lowering, loop.node, loop.condition, loop.body, (StmtList){0});
    StmtList body = block_end(lowering, outer);
    emit(lowering, stmt_for(arena, location_of(lowering, loop.node), symbol_iterator(arena, "turn"),
                            expr_index(arena, 0), unknown(lowering, TYPE_I64, NULL), 1, stmt_block(arena, body)));
}

void lower_loop(Lowering *lowering, const Node *node)
{
    LoopHeader header;
    if (!loop_header(lowering->unit, node, &header)) {
        reject(lowering, node, "a macro hides which parts of its header are empty");
        for (int i = 0; i < node->children.count - 1; i++)
            lower_statement(lowering, node_child(node, i));
        header = (LoopHeader){0};
    }
    if (node->kind == CXCursor_DoStmt && is_null_pointer(header.condition)) {
        lower_once(lowering, node);
        return;
    }

    Loop loop = {.node = node, .first = lowering->statements.count};
    if (header.start)
        lower_statement(lowering, header.start);

    /* A jump in a statement expression here would belong to this loop or the next one out, as compilers please. */
    Frame frame = *lowering->frame;
    lowering->frame->on_break = lowering->frame->on_continue = lowering->frame->on_return = NULL;
    lowering->frame->labels = NULL;
    StmtList outer = block_begin(lowering);
    lowering->branches++;
    loop.condition =
        header.condition ? lower_condition(lowering, header.condition) : expr_integer(lowering->arena, TYPE_BOOL, 1);
    lowering->branches--;
    StmtList effects = block_end(lowering, outer), step = lower_branch(lowering, header.step);
    *lowering->frame = frame;

    int naturals = lowering->naturals.count, dropped_jumps = lowering->dropped_jumps;
    note_natural_counter(lowering, node, effects, step);
    /* A loop that the data end runs in order, so it is modelled only for the sake of those around it. Loops inside it
     * are better off as regions of their own. */
    bool may_flag = !lowering->sketching && lowering->nested_loops > 0 && !loop_body(node)->may_loop;
    Leaving leaving = leaving_new(lowering);
    const Rotation *rotation = begin_rotation(lowering, node);
    loop.body = rotation ? lower_turns(lowering, rotation) : lower_body(lowering, node, may_flag ? &leaving : NULL);
    loop.ends_early = lowering->dropped_jumps > dropped_jumps;
    lowering->naturals.count = naturals;
    if (is_refused(lowering))
        return;

    Loop whole = loop;
    append(lowering->arena, &whole.body, step);
    effects = hoist_touches(lowering, effects, whole.body);
    const char *problem = has_exits(&leaving)             ? "it may end early"
                          : node->kind == CXCursor_DoStmt ? try_peeling(lowering, whole, effects)
                                                          : try_counting(lowering, whole, effects);
    if (problem && may_flag) {
        emit_flagged_loop(lowering, loop, &leaving, effects, step);
    } else if (problem) {
        reject(lowering, node, "%s", problem);
        if (is_runnable(lowering) && !loop.ends_early)
            emit_runnable(lowering, whole, effects);
        else
            emit_uncounted(lowering, whole, effects);
    }
    if (rotation)
        end_rotation(lowering, rotation, loop.first);
}
