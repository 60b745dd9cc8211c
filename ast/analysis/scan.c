#include "ast/analysis/scan.h"

#include "ast/analysis/access.h"
#include "ast/analysis/reduction.h"
#include "ast/walk.h"

enum { LARGEST_TERM = 400 };

SymbolList carried_variables(Arena *arena, const Stmt *loop)
{
    SymbolList assigned = stmt_assigned(arena, loop), declared = stmt_declared(arena, loop), carried = {0};
    FOR_EACH (symbol, assigned)
        if (!(*symbol)->rank && !symbols_contain(declared, *symbol))
            PUSH(arena, carried, *symbol);
    return carried;
}

typedef struct {
    const Symbol *variable;
    const Stmt *last;
    int count;
} Updates;

static bool note_update(const Stmt *stmt, void *data)
{
    Updates *updates = data;
    if (stmt->kind == STMT_ASSIGN && stmt->assign.target->symbol == updates->variable) {
        updates->last = stmt;
        updates->count++;
    }
    return true;
}

static Scalar term_type(Scalar scalar, Operator op)
{
    bool overflows = op == OP_ADD || op == OP_MULTIPLY;
    return overflows && scalar == TYPE_I32 ? TYPE_U32 : overflows && scalar == TYPE_I64 ? TYPE_U64 : scalar;
}

/* The update's value with the identity in the place of the variable, in the type of the terms. */
static const Expr *from_identity(Arena *arena, const Scan *scan, const Expr *value)
{
    if (!expr_uses(value, scan->variable))
        return expr_cast(arena, scan->total.symbol->type.scalar, value);
    if (value->kind == EXPR_VARIABLE)
        return reduction_identity(arena, &scan->total);
    const Expr *left = from_identity(arena, scan, value->operands[0]),
               *right = from_identity(arena, scan, value->operands[1]);
    /* A minimum or maximum keeps its identity, which stands in for a NaN. */
    bool plain = value->op == OP_ADD || value->op == OP_MULTIPLY;
    if (plain && value->operands[0]->symbol == scan->variable)
        return right;
    return plain && value->operands[1]->symbol == scan->variable ? left : expr_binary(arena, value->op, left, right);
}

typedef struct {
    const Stmt *body;
    SymbolList assigned;
} Definitions;

static const Expr *spell_out(Arena *arena, const Expr *expr, void *data)
{
    (void)arena;
    const Definitions *definitions = data;
    if (expr->kind != EXPR_VARIABLE || symbols_contain(definitions->assigned, expr->symbol))
        return expr;
    const Stmt *declaration = stmt_find_declaration(definitions->body, expr->symbol);
    return declaration && declaration->kind == STMT_DECLARE && declaration->declare.value ? declaration->declare.value
                                                                                          : expr;
}

/* NULL if the term needs a variable that has no one definition, or grows too large. */
static const Expr *without_variables(Arena *arena, const Stmt *body, const Expr *term)
{
    Definitions definitions = {body, stmt_assigned(arena, body)};
    for (const Expr *before = NULL; term != before;) {
        if (expr_nodes(term, LARGEST_TERM) > LARGEST_TERM)
            return NULL;
        before = term;
        term = expr_rewrite(arena, term, spell_out, &definitions);
    }
    SymbolList changed = stmt_changed(arena, body), declared = stmt_declared(arena, body);
    FOR_EACH (symbol, changed)
        if ((!(*symbol)->rank || symbols_contain(declared, *symbol)) && expr_uses(term, *symbol))
            return NULL;
    return term;
}

/* An update as scan_advance() writes it, in unsigned arithmetic, has the terms of a plain one. */
static const Expr *without_wrapping(Arena *arena, const Stmt *update)
{
    const Expr *variable = update->assign.target, *value = update->assign.value;
    const Expr *sum = expr_is(value, OP_CAST) ? value->operands[0] : NULL;
    if (!sum || !(expr_is(sum, OP_ADD) || expr_is(sum, OP_MULTIPLY)) ||
        sum->type.scalar != term_type(variable->type.scalar, sum->op) ||
        !expr_equal(sum->operands[0], expr_cast(arena, sum->type.scalar, variable)))
        return value;
    return expr_binary(arena, sum->op, variable, expr_cast(arena, variable->type.scalar, sum->operands[1]));
}

bool find_scan(Arena *arena, const Stmt *loop, const Symbol *variable, Scan *scan)
{
    Updates updates = {.variable = variable};
    stmt_visit(loop, note_update, &updates);
    Reduction reduction;
    if (updates.count != 1)
        return false;
    const Stmt *plain =
        stmt_assign(arena, updates.last->location, updates.last->assign.target, without_wrapping(arena, updates.last));
    if (!find_reduction(arena, loop_with_body(arena, loop, plain), variable, &reduction))
        return false;
    const Symbol *total = symbol_new(arena, arena_format(arena, "%s_total", variable->name), STORAGE_LOCAL,
                                     scalar_type(term_type(variable->type.scalar, reduction.op)));
    *scan = (Scan){variable, updates.last, {total, expr_variable(arena, total), reduction.op}, NULL};
    const Expr *term = from_identity(arena, scan, plain->assign.value);
    for (const Scope *scope = scope_of(arena, loop->loop.body, updates.last); scope; scope = scope->parent) {
        if (scope->loop)
            return false;
        term = expr_select(arena, scope->condition, term, reduction_identity(arena, &scan->total));
    }
    scan->term = without_variables(arena, loop->loop.body, term);
    return scan->term;
}

const Expr *scan_advance(Arena *arena, const Scan *scan, const Expr *value, const Expr *terms)
{
    const Expr *result = reduction_combine(arena, &scan->total, expr_cast(arena, terms->type.scalar, value), terms);
    return expr_cast(arena, scan->variable->type.scalar, result);
}
