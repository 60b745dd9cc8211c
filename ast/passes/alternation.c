#include "ast/passes/alternation.h"

#include "ast/analysis/access.h"
#include "ast/polynomial.h"
#include "ast/simplify.h"
#include "ast/walk.h"

#include <stdlib.h>
#include <string.h>

enum { FARTHEST_READ = 16 };

int offsets_index(OffsetList offsets, Offset offset)
{
    for (int k = 0; k < offsets.count; k++)
        if (memcmp(&offsets.items[k], &offset, sizeof offset) == 0)
            return k;
    return -1;
}

/* The element at point 0, if the last subscripts follow the loops and the others are constants; or NULL. */
static const Expr *field_of(Arena *arena, StmtList loops, const Expr *element, Offset *offset)
{
    int leading = element->count - loops.count;
    const Expr *subscripts[MAX_RANK];
    *offset = (Offset){0};
    if (element->kind != EXPR_ELEMENT || leading < 0)
        return NULL;
    for (int k = 0; k < leading; k++) {
        subscripts[k] = element->operands[k];
        if (subscripts[k]->kind != EXPR_CONSTANT)
            return NULL;
    }
    for (int axis = 0; axis < loops.count; axis++) {
        subscripts[leading + axis] = expr_index(arena, 0);
        long *distance = &offset->along[axis];
        if (!constant_difference(arena, element->operands[leading + axis],
                                 expr_variable(arena, loops.items[axis]->loop.iterator), distance) ||
            *distance < -FARTHEST_READ || *distance > FARTHEST_READ)
            return NULL;
    }
    return expr_element(arena, element->symbol, subscripts);
}

bool reads_source(Arena *arena, const Relaxation *sweep, const Expr *expr, Offset *offset)
{
    const Expr *field = field_of(arena, sweep->loops, expr, offset);
    return field && expr_equal(field, sweep->source);
}

typedef struct {
    const Expr *counter;
    long value; /* the first that it has, of those that leave the same remainder */
} Parity;

static const Expr *fix_parity(Arena *arena, const Expr *expr, void *data)
{
    const Parity *parity = data;
    bool halves = (expr_is(expr, OP_REMAINDER) && expr_is_integer(expr->operands[1], 2)) ||
                  (expr_is(expr, OP_BIT_AND) && expr_is_integer(expr->operands[1], 1));
    long ahead = 0;
    return halves && expr->type.scalar == TYPE_I64 &&
                   constant_difference(arena, expr->operands[0], parity->counter, &ahead) &&
                   labs(ahead) <= FARTHEST_READ && parity->value + ahead >= 0
               ? expr_index(arena, (parity->value + ahead) % 2)
               : expr;
}

/* The statements of an iteration. With `even`, a round has an even number of iterations. */
static StmtList iteration(Arena *arena, const Stmt *time, const Symbol *round, long number, bool even)
{
    const Expr *counter = expr_variable(arena, time->loop.iterator), *lower = time->loop.lower;
    const Stmt *body = time->loop.body;
    if (even && lower->kind == EXPR_CONSTANT && labs(lower->integer) < ENDLESS)
        body = stmt_rewrite_exprs(arena, body, fix_parity, &(Parity){counter, lower->integer + number});
    body = stmt_replace_expr(arena, body, counter, fold_constant(arena, OP_ADD, expr_variable(arena, round), number));
    return simplify_stmt(arena, body)->block.statements;
}

static bool is_fixed(const Expr *bound, SymbolList changed)
{
    return !expr_uses_any(bound, changed) && !expr_may_fault(bound, (ExprList){0});
}

/* Sets all but what it reads. Returns the field that it stores to, or NULL if the nest has another form. */
static const Expr *take_apart(Arena *arena, const Stmt *nest, SymbolList changed, Relaxation *sweep)
{
    if (nest->kind != STMT_FOR)
        return NULL;
    for (const Stmt *loop = nest; loop; loop = only_inner_loop(loop)) {
        if (sweep->loops.count == MOST_AXES || loop->loop.step != 1 || loop_exit_test(loop) ||
            !is_fixed(loop->loop.lower, changed) || !is_fixed(loop->loop.upper, changed))
            return NULL;
        PUSH(arena, sweep->loops, loop);
    }
    StmtList body = sweep->loops.items[sweep->loops.count - 1]->loop.body->block.statements;
    if (!body.count || body.items[body.count - 1]->kind != STMT_ASSIGN)
        return NULL;
    sweep->store = body.items[body.count - 1];
    sweep->work = stmt_block(arena, stmts_slice(arena, body, 0, body.count - 1));
    if (assigned_outside(arena, sweep->work).count)
        return NULL;
    Offset offset;
    const Expr *field = field_of(arena, sweep->loops, sweep->store->assign.target, &offset);
    return offsets_index((OffsetList){&offset, 1}, (Offset){0}) == 0 ? field : NULL;
}

static bool has_same_box(const Relaxation *sweep, const Relaxation *other)
{
    bool same = sweep->loops.count == other->loops.count;
    for (int axis = 0; same && axis < sweep->loops.count; axis++)
        same = expr_equal(sweep->loops.items[axis]->loop.lower, other->loops.items[axis]->loop.lower) &&
               expr_equal(sweep->loops.items[axis]->loop.upper, other->loops.items[axis]->loop.upper);
    return same;
}

static bool find_reads(Arena *arena, Relaxation *sweep)
{
    AccessList accesses = stmt_accesses(arena, sweep->loops.items[0], NULL);
    FOR_EACH (access, accesses) {
        const Symbol *array = access->element->symbol;
        Offset offset;
        if (access->write || (array != sweep->source->symbol && array != sweep->store->assign.target->symbol))
            continue;
        if (!reads_source(arena, sweep, access->element, &offset))
            return false;
        if (offsets_index(sweep->reads, offset) < 0)
            PUSH(arena, sweep->reads, offset);
    }
    return true;
}

static bool give_up(Pass *pass, const Stmt *time, const Stmt *cause, const char *reason)
{
    return refuse(pass, cause->location, "cannot fuse the steps of loop `%s`: %s", time->loop.iterator->label, reason);
}

bool find_alternation(Pass *pass, const Stmt *time, int count, Alternation *found)
{
    Arena *arena = pass->arena;
    Symbol *round = symbol_copy(arena, time->loop.iterator);
    round->label = arena_format(arena, "%s.rounds", round->label);
    int each = iteration(arena, time, round, 0, true).count;
    if (time->loop.step != 1 || loop_exit_test(time) || each < 1 || each > 2)
        return give_up(pass, time, time, "it must go through one or two nests at each step of 1");
    *found = (Alternation){.round = round, .iterations = count / each};
    SymbolList changed = stmt_changed(arena, time);
    PUSH(arena, changed, round);

    ExprList fields = {0};
    for (long number = 0; number < found->iterations; number++) {
        StmtList nests = iteration(arena, time, round, number, found->iterations % 2 == 0);
        if (nests.count != each)
            return give_up(pass, time, time, "its iterations differ in their nests");
        FOR_EACH (nest, nests) {
            Relaxation sweep = {0};
            const Expr *field = take_apart(arena, *nest, changed, &sweep);
            if (!field || (fields.count && !has_same_box(&sweep, &found->sweeps.items[0])))
                return give_up(pass, time, *nest, "each nest must set one element at each point of the same box");
            PUSH(arena, fields, field);
            PUSH(arena, found->sweeps, sweep);
        }
    }
    for (int k = 0; fields.count > 1 && k < fields.count; k++) {
        Relaxation *sweep = &found->sweeps.items[k];
        sweep->source = fields.items[1 - k % 2];
        if (!expr_equal(fields.items[k], fields.items[k % 2]) || expr_equal(fields.items[k], sweep->source) ||
            !find_reads(arena, sweep))
            return give_up(pass, time, sweep->store,
                           "two fields must take turns, each set from the other at fixed distances");
    }
    return true;
}
