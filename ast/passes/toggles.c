/* Integers that go round a few values, as in `now = 1 - now`, are computed from the loop's counter. Analyses can then
 * tell which of two buffers an iteration uses. */
#include "ast/evaluate.h"
#include "ast/passes/normalize.h"
#include "ast/simplify.h"
#include "ast/walk.h"

enum { LONGEST_PERIOD = 4, MOST_TOGGLES = 8 };

/* What some variables hold at one point. */
typedef struct {
    SymbolList symbols;
    long values[MOST_TOGGLES];
    bool known[MOST_TOGGLES];
} State;

static int index_of(const State *state, const Symbol *symbol)
{
    for (int k = 0; k < state->symbols.count; k++)
        if (state->symbols.items[k] == symbol)
            return k;
    return -1;
}

static bool look_up(const Symbol *symbol, long offset, long *value, void *data)
{
    (void)offset;
    const State *state = data;
    int index = index_of(state, symbol);
    if (index < 0 || !state->known[index])
        return false;
    *value = state->values[index];
    return true;
}

/* The variable that a statement declares or assigns, or NULL. */
static const Symbol *variable_set_by(const Stmt *stmt, const Expr **value)
{
    bool assigns = stmt->kind == STMT_ASSIGN && stmt->assign.target->kind == EXPR_VARIABLE;
    *value = assigns ? stmt->assign.value : stmt->kind == STMT_DECLARE ? stmt->declare.value : NULL;
    return assigns ? stmt->assign.target->symbol : stmt->kind == STMT_DECLARE ? stmt->declare.symbol : NULL;
}

static bool reads_only(const Expr *expr, SymbolList symbols)
{
    for (int k = 0; k < expr->count; k++)
        if (!reads_only(expr->operands[k], symbols))
            return false;
    return !expr->symbol || symbols_contain(symbols, expr->symbol);
}

/* Returns false if it gives one of the variables a value that is not known. */
static bool execute(Arena *arena, State *state, const Stmt *stmt)
{
    const Expr *value = NULL;
    const Symbol *set = variable_set_by(stmt, &value);
    long number = 0;
    bool known = value && reads_only(value, state->symbols) && evaluate(value, look_up, state, &number);
    SymbolList changed = stmt_changed(arena, stmt);
    for (int k = 0; k < state->symbols.count; k++)
        if (symbols_contain(changed, state->symbols.items[k])) {
            state->known[k] = known && state->symbols.items[k] == set;
            state->values[k] = number;
        }
    return known || index_of(state, set) < 0;
}

/* The integers that the body sets only in its own statements, and only from each other. */
static SymbolList closed_set(Arena *arena, StmtList body)
{
    SymbolList symbols = {0};
    const Expr *value = NULL;
    FOR_EACH (stmt, body) {
        const Symbol *symbol = variable_set_by(*stmt, &value);
        if (symbol && !symbol->rank && symbol->storage == STORAGE_LOCAL && scalar_is_integer(symbol->type.scalar))
            symbols_add(arena, &symbols, symbol);
    }
    for (int before = -1; before != symbols.count;) {
        before = symbols.count;
        FOR_EACH (stmt, body) {
            if (!symbols.count || (variable_set_by(*stmt, &value) && value && reads_only(value, symbols)))
                continue;
            SymbolList changed = stmt_changed(arena, *stmt), kept = {0};
            FOR_EACH (symbol, symbols)
                if (!symbols_contain(changed, *symbol))
                    PUSH(arena, kept, *symbol);
            symbols = kept;
        }
    }
    return symbols;
}

/* Runs iterations until the variables from outside the loop are back where they began. Returns 0 if they never are. */
static int find_period(Arena *arena, const Stmt *loop, State states[LONGEST_PERIOD])
{
    SymbolList declared = stmt_declared(arena, loop);
    State state = states[0];
    for (int period = 1; period <= LONGEST_PERIOD; period++) {
        states[period - 1] = state;
        FOR_EACH (stmt, loop->loop.body->block.statements)
            if (!execute(arena, &state, *stmt))
                return 0;
        bool is_back = true;
        for (int k = 0; k < state.symbols.count; k++) {
            if (!state.known[k] || (!states[0].known[k] && !symbols_contain(declared, state.symbols.items[k])))
                return 0;
            is_back = is_back && (!states[0].known[k] || state.values[k] == states[0].values[k]);
        }
        if (is_back)
            return period;
    }
    return 0;
}

/* The value that a variable has in the state whose turn it is after `done` iterations. */
static const Expr *value_in_turn(Arena *arena, const State *states, int period, int index, const Expr *done)
{
    const Expr *turn = fold_constant(arena, OP_REMAINDER, done, period);
    Type type = states[0].symbols.items[index]->type;
    const Expr *value = expr_index(arena, states[period - 1].values[index]);
    for (int k = period - 1; k-- > 0;)
        value = expr_select(arena, fold_constant(arena, OP_EQUAL, turn, k), expr_index(arena, states[k].values[index]),
                            value);
    value = simplify(arena, value);
    return type.scalar == TYPE_I64
               ? value
               : expr_operation(arena, type.scalar == TYPE_U64 ? OP_CAST : OP_EXACT_CAST, type, 1, &value);
}

static const Stmt *close_loop(Arena *arena, const Stmt *loop, State *states, int period)
{
    SymbolList symbols = states[0].symbols, declared = stmt_declared(arena, loop);
    StmtList body = {0}, after = {0}, statements = {0};
    const Expr *trips = fold_constant(arena, OP_MAX, loop_trips(arena, loop), 0), *value = NULL;
    for (int k = 0; k < symbols.count; k++)
        if (!symbols_contain(declared, symbols.items[k]))
            PUSH(arena, after,
                 stmt_assign(arena, loop->location, expr_variable(arena, symbols.items[k]),
                             value_in_turn(arena, states, period, k, trips)));
    const Expr *done = fold(arena, OP_SUBTRACT, expr_variable(arena, loop->loop.iterator), loop->loop.lower);
    done = fold_constant(arena, OP_DIVIDE, done, loop->loop.step);
    FOR_EACH (each, loop->loop.body->block.statements) {
        const Stmt *stmt = *each;
        if (symbols_contain(symbols, variable_set_by(stmt, &value))) {
            for (int turn = 0; turn < period; turn++)
                execute(arena, &states[turn], stmt);
            continue;
        }
        for (int k = 0; k < symbols.count; k++)
            stmt = stmt_replace_expr(arena, stmt, expr_variable(arena, symbols.items[k]),
                                     value_in_turn(arena, states, period, k, done));
        PUSH(arena, body, stmt);
    }
    PUSH(arena, statements, loop_with_body(arena, loop, stmt_block(arena, body)));
    stmts_splice(arena, &statements, stmt_block(arena, after));
    return stmt_block(arena, statements);
}

static const Stmt *close_in_block(Arena *arena, const Stmt *block, void *data)
{
    (void)data;
    if (block->kind != STMT_BLOCK)
        return block;
    StmtList statements = {0};
    bool changed = false;
    FOR_EACH (each, block->block.statements) {
        const Stmt *stmt = *each;
        State states[LONGEST_PERIOD] = {0};
        if (stmt->kind == STMT_FOR && stmt_outer_loops(arena, stmt->loop.body).count)
            states[0].symbols = closed_set(arena, stmt->loop.body->block.statements);
        if (states[0].symbols.count && states[0].symbols.count <= MOST_TOGGLES) {
            FOR_EACH (earlier, statements)
                execute(arena, &states[0], *earlier);
            int period = find_period(arena, stmt, states);
            stmt = period > 1 ? close_loop(arena, stmt, states, period) : stmt;
        }
        changed = changed || stmt != *each;
        stmts_splice(arena, &statements, stmt);
    }
    return changed ? stmt_block(arena, statements) : block;
}

const Region *close_toggles(Pass *pass, const Region *region)
{
    const Stmt *body = stmt_rewrite(pass->arena, region->body, close_in_block, NULL);
    return body == region->body ? region : region_with_body(pass, region, body);
}
