/* Makes a STMT_FOR of a loop with a known range. The counter, and every variable that steps along with it, is computed
 * from the iterator, so that no iteration depends on the one before for its subscripts. */
#include "ast/import/counting.h"

#include "ast/simplify.h"
#include "ast/walk.h"

/* A loop without a body, and the counter's value in terms of its iterator. */
typedef struct {
    const Stmt *header;
    const Expr *counter;
} Shape;

static Shape shape_loop(Lowering *lowering, const Loop *loop, const Range *range)
{
    Arena *arena = lowering->arena;
    const Variable *origin = origin_of(lowering, range->counter.symbol);
    const Symbol *iterator = symbol_iterator(arena, origin ? origin->name : range->counter.symbol->name);
    const Expr *zero = expr_index(arena, 0), *start = convert(lowering, TYPE_I64, range->start);
    const Expr *step = range->downward ? fold(arena, OP_SUBTRACT, zero, range->counter.step) : range->counter.step;
    const Expr *counter = expr_variable(arena, iterator), *lower = start, *upper = range->limit;

    if (range->downward || range->modular || step->kind != EXPR_CONSTANT) {
        const Expr *high = range->downward ? start : range->limit, *low = range->downward ? range->limit : start;
        lower = zero;
        upper = range->modular ? combine_as(lowering, TYPE_U64, OP_SUBTRACT, high, low)
                               : fold(arena, OP_SUBTRACT, high, low);
        if (step->kind != EXPR_CONSTANT) {
            const Expr *divisor = fold_constant(arena, OP_MAX, step, 1);
            upper = fold(arena, OP_DIVIDE, fold_constant(arena, OP_SUBTRACT, fold(arena, OP_ADD, upper, divisor), 1),
                         divisor);
            counter = combine(lowering, OP_MULTIPLY, counter, step);
        }
        Operator op = range->downward ? OP_SUBTRACT : OP_ADD;
        counter =
            range->modular ? combine_as(lowering, TYPE_U64, op, start, counter) : combine(lowering, op, start, counter);
    }
    return (Shape){stmt_for(arena, location_of(lowering, loop->node), iterator, lower, upper,
                            step->kind == EXPR_CONSTANT ? step->integer : 1, stmt_block(arena, (StmtList){0})),
                   counter};
}

bool is_read_later(const Lowering *lowering, const Node *loop, const Symbol *symbol)
{
    const Variable *variable = origin_of(lowering, symbol);
    if (!variable || !variable->declaration || variable->declaration->function != loop->function)
        return true;
    return !node_contains(loop, variable->declaration) && is_live_after((Run){loop, loop}, variable);
}

static void emit_final_value(Lowering *lowering, const Loop *loop, const Induction *induction, const Expr *value)
{
    const Symbol *symbol = induction->symbol;
    Scalar scalar = symbol->type.scalar;
    if (!is_read_later(lowering, loop->node, symbol))
        return;

    /* A bare sum, or an exact conversion, lets the loop around this one see that the variable steps there too. */
    if (loop->ends_early)
        value = unknown(lowering, scalar, NULL);
    else if (scalar == TYPE_U64 && expr_is(value, OP_CAST) && value->operands[0]->type.scalar == scalar)
        value = value->operands[0];
    else if (!induction->wraps && scalar != TYPE_I64 && expr_is(value, OP_ADD))
        value = expr_operation(lowering->arena, OP_EXACT_CAST, symbol->type, 1, &value);
    emit_assign(lowering, loop->node, expr_variable(lowering->arena, symbol), convert(lowering, scalar, value));
}

static const Expr *after_steps(Lowering *lowering, const Expr *start, const Induction *induction, const Expr *steps)
{
    const Expr *distance = fold(lowering->arena, OP_MULTIPLY, steps, induction->step);
    if (start->type.scalar == TYPE_U64)
        return combine_as(lowering, TYPE_U64, OP_ADD, start, distance);
    return fold(lowering->arena, OP_ADD, convert(lowering, TYPE_I64, start), distance);
}

/* Whether the body does more with the variable than to step it, as it would with a sum. */
static bool is_used_in_body(const Loop *loop, const Induction *induction)
{
    int statements = 0;
    FOR_EACH (statement, loop->body)
        statements += stmt_uses(*statement, induction->symbol);
    return statements > induction->updates;
}

/* Gives the other inductions closed forms, and emits their final values. */
static void replace_followers(Lowering *lowering, Loop *loop, const Stmt *header, const Expr *trips)
{
    Arena *arena = lowering->arena;
    const Expr *done = fold(arena, OP_SUBTRACT, expr_variable(arena, header->loop.iterator), header->loop.lower);
    done = header->loop.step == 1 ? done : fold_constant(arena, OP_DIVIDE, done, header->loop.step);
    SymbolList assigned = stmt_assigned(arena, stmt_block(arena, loop->body));
    FOR_EACH (symbol, assigned) {
        Induction follower;
        if (!find_induction(lowering, loop, *symbol, &follower) || !is_used_in_body(loop, &follower) ||
            (follower.wraps && (*symbol)->type.scalar != TYPE_U64))
            continue;
        const Expr *start = expr_variable(arena, *symbol);
        replace_induction(lowering, loop, &follower, after_steps(lowering, start, &follower, done), !follower.wraps);
        emit_final_value(lowering, loop, &follower, after_steps(lowering, start, &follower, trips));
    }
}

/* Drops the header's own assignment of the counter, once nothing needs it. */
static void drop_start(Lowering *lowering, const Loop *loop, const Symbol *counter, StmtList replacement)
{
    const Variable *origin = origin_of(lowering, counter);
    StmtList kept = lowering->statements;
    int index = kept.count - 1;
    while (index >= loop->first && !stmt_uses(kept.items[index], counter) &&
           !(kept.items[index]->kind == STMT_DECLARE && kept.items[index]->declare.symbol == counter))
        index--;
    if (index < loop->first || !origin || stmt_uses(stmt_block(lowering->arena, replacement), counter) ||
        is_read_later(lowering, loop->node, counter) ||
        !symbols_contain(stmt_changed(lowering->arena, kept.items[index]), counter) ||
        kept.items[index]->kind == STMT_IF)
        return;
    if (index == kept.count - 1) {
        lowering->statements.count--;
        return;
    }
    lowering->statements = (StmtList){0};
    for (int i = 0; i < kept.count; i++)
        if (i != index)
            emit(lowering, kept.items[i]);
}

const char *emit_counted_loop(Lowering *lowering, Loop loop)
{
    Arena *arena = lowering->arena;
    Range range;
    const char *problem = find_range(lowering, &loop, loop.condition, &range);
    if (problem)
        return problem;

    Shape shape = shape_loop(lowering, &loop, &range);
    const Stmt *header = shape.header;
    symbols_add(arena, &loop.changed, header->loop.iterator);
    SymbolList read = stmt_used(arena, header);
    FOR_EACH (symbol, read)
        if ((*symbol)->rank > 0 && (*symbol)->storage == STORAGE_OUTER)
            PUSH(arena, lowering->bound_arrays, (BoundArray){*symbol, loop.node, lowering->statement});

    /* The counter's final value comes last, since the others may be computed from where it starts. */
    StmtList outer = block_begin(lowering);
    const Expr *trips = fold_constant(arena, OP_MAX, loop_trips(arena, header), 0);
    bool is_plain = !range.downward && !range.modular && expr_is_integer(range.counter.step, 1);
    replace_induction(lowering, &loop, &range.counter, shape.counter, !range.modular);
    replace_followers(lowering, &loop, header, trips);
    emit_final_value(lowering, &loop, &range.counter,
                     is_plain ? combine(lowering, OP_MAX, header->loop.lower, header->loop.upper)
                              : after_steps(lowering, range.start, &range.counter, trips));
    StmtList final_values = block_end(lowering, outer), whole = {0};

    PUSH(arena, whole, loop_with_body(arena, header, stmt_block(arena, loop.body)));
    stmts_splice(arena, &whole, stmt_block(arena, final_values));
    outer = block_begin(lowering);
    emit_if(lowering, loop.node, range.guard ? range.guard : expr_integer(arena, TYPE_BOOL, 1), whole, (StmtList){0});
    whole = block_end(lowering, outer);
    drop_start(lowering, &loop, range.counter.symbol, whole);
    emit_all(lowering, whole);
    lowering->counted_loops++;
    return NULL;
}
