/* Runs the statements once on formulas. */
#include "ast/analysis/evolution.h"

#include "ast/walk.h"

enum { LARGEST_FORMULA = 100 };

typedef struct {
    Arena *arena;
    SymbolList changed;  /* by the statements */
    const Expr **values; /* one for each; NULL where it has no formula, as arrays never do */
} State;

static const Expr *formula_of(const State *state, const Expr *expr)
{
    for (int k = 0; k < state->changed.count && expr->symbol; k++)
        if (state->changed.items[k] == expr->symbol)
            return state->values[k];
    const Expr **operands = NEW_ARRAY(state->arena, const Expr *, expr->count);
    for (int k = 0; k < expr->count; k++) {
        operands[k] = formula_of(state, expr->operands[k]);
        if (!operands[k])
            return NULL;
    }
    return expr->count ? expr_with_operands(state->arena, expr, operands) : expr;
}

static void set_formula(State *state, const Symbol *symbol, const Expr *value)
{
    bool usable = value && !symbol->rank && expr_nodes(value, LARGEST_FORMULA) <= LARGEST_FORMULA;
    for (int k = 0; k < state->changed.count; k++)
        if (state->changed.items[k] == symbol)
            state->values[k] = usable ? value : NULL;
}

static void forget(State *state, const Stmt *stmt)
{
    SymbolList changed = stmt_changed(state->arena, stmt);
    FOR_EACH (symbol, changed)
        set_formula(state, *symbol, NULL);
}

bool is_counting(const Expr *expr)
{
    for (int k = 0; k < expr->count; k++)
        if (!is_counting(expr->operands[k]))
            return false;
    return expr->kind != EXPR_ELEMENT && !expr_is(expr, OP_UNKNOWN) && !scalar_is_float(expr->type.scalar);
}

static const Expr *spell_out(Arena *arena, const Expr *expr, void *data)
{
    (void)arena;
    const Expr *formula = expr->kind == EXPR_VARIABLE ? formula_of(data, expr) : NULL;
    return formula && is_counting(formula) ? formula : expr;
}

/* Returns the statement with its counters spelt out. */
static const Stmt *run(State *state, const Stmt *stmt);

static void run_branch(State *state, const Expr *condition, Stmt *branch)
{
    Arena *arena = state->arena;
    State other = *state;
    other.values = (const Expr **)arena_copy(arena, (const void *)state->values,
                                             sizeof *state->values * (size_t)state->changed.count);
    branch->branch.then = run(state, branch->branch.then);
    branch->branch.otherwise = run(&other, branch->branch.otherwise);
    for (int k = 0; k < state->changed.count; k++) {
        const Expr *then = state->values[k], *otherwise = other.values[k];
        if (then && !(otherwise && expr_equal(then, otherwise)))
            set_formula(state, state->changed.items[k],
                        condition && otherwise ? expr_select(arena, condition, then, otherwise) : NULL);
    }
}

static const Stmt *run(State *state, const Stmt *stmt)
{
    Arena *arena = state->arena;
    if (stmt->kind == STMT_BLOCK) {
        StmtList statements = {0};
        FOR_EACH (inner, stmt->block.statements)
            PUSH(arena, statements, run(state, *inner));
        return stmt_block(arena, statements);
    }
    const Expr *exprs[2];
    int first = stmt->kind == STMT_ASSIGN && stmt->assign.target->kind == EXPR_VARIABLE;
    for (int k = first, count = stmt_own_exprs(stmt, exprs); k < count; k++)
        exprs[k] = expr_rewrite(arena, exprs[k], spell_out, state);
    Stmt *copy = stmt_with_exprs(arena, stmt, exprs);
    if (stmt->kind == STMT_IF) {
        run_branch(state, formula_of(state, stmt->branch.condition), copy);
    } else if (stmt->kind == STMT_ASSIGN) {
        set_formula(state, target_symbol(stmt->assign.target), formula_of(state, stmt->assign.value));
    } else if (stmt->kind == STMT_DECLARE) {
        set_formula(state, stmt->declare.symbol, stmt->declare.value ? formula_of(state, stmt->declare.value) : NULL);
    } else if (stmt->kind == STMT_FOR) {
        forget(state, stmt);
        set_formula(state, stmt->loop.iterator, expr_variable(arena, stmt->loop.iterator));
        copy->loop.body = run(state, stmt->loop.body);
        forget(state, stmt);
    }
    return copy;
}

static State state_before(Arena *arena, const Stmt *block)
{
    SymbolList changed = stmt_changed(arena, block);
    return (State){arena, changed, NEW_ARRAY(arena, const Expr *, changed.count)};
}

const Stmt *with_counters_spelt_out(Arena *arena, const Stmt *block)
{
    State state = state_before(arena, block);
    return run(&state, block);
}

const Expr *value_after_iteration(Arena *arena, const Stmt *loop, const Symbol *variable)
{
    State state = state_before(arena, loop->loop.body);
    set_formula(&state, variable, expr_variable(arena, variable));
    run(&state, loop->loop.body);
    return formula_of(&state, expr_variable(arena, variable));
}
