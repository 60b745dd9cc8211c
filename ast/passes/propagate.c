/* Integer variables hide subscripts from analysis: `int at = i * n + j`. This puts their definitions in their place.
 * Sizes that come from memory or from a division go to the prelude, and count as parameters from then on. */
#include "ast/analysis/access.h"
#include "ast/passes/normalize.h"
#include "ast/simplify.h"
#include "ast/symbol_set.h"
#include "ast/walk.h"

/* Substitution can double an expression with each definition. */
enum { LARGEST_DEFINITION = 80 };

typedef struct {
    Arena *arena;
    SymbolSet assigned, changed;
    StmtList prelude;
    bool stored; /* an outer array has been written by now */
    SymbolSet defined;
    ExprList definitions; /* of those */
} Propagation;

static int formula_size(const Propagation *propagation, const Expr *expr)
{
    if (scalar_is_float(expr->type.scalar) || expr->kind == EXPR_ELEMENT || expr_is(expr, OP_UNKNOWN) ||
        (expr->kind == EXPR_VARIABLE && symbol_set_has(&propagation->assigned, expr->symbol)))
        return LARGEST_DEFINITION + 1;
    int size = 1;
    for (int k = 0; k < expr->count && size <= LARGEST_DEFINITION; k++)
        size += formula_size(propagation, expr->operands[k]);
    return size;
}

static bool is_constant(const Propagation *propagation, const Expr *expr)
{
    if (expr_is(expr, OP_UNKNOWN) || (expr->kind == EXPR_ELEMENT && (expr->symbol->storage != STORAGE_OUTER ||
                                                                     expr->symbol->table || expr->symbol->address)))
        return false;
    /* What the prelude reads under a condition is no divisor or subscript until the guards hold. */
    FOR_EACH (stmt, propagation->prelude)
        if (expr->symbol == (*stmt)->declare.symbol && expr_is((*stmt)->declare.value, OP_SELECT))
            return false;
    for (int k = 0; k < expr->count; k++)
        if (!is_constant(propagation, expr->operands[k]))
            return false;
    return !expr->symbol || !symbol_set_has(&propagation->changed, expr->symbol);
}

static const Expr *hoisted(Propagation *propagation, const Expr *expr, Location location)
{
    Arena *arena = propagation->arena;
    FOR_EACH (stmt, propagation->prelude)
        if (expr_equal((*stmt)->declare.value, expr))
            return expr_variable(arena, (*stmt)->declare.symbol);
    const char *name = expr->symbol ? arena_format(arena, "%s_value", expr->symbol->name) : "size";
    Symbol *symbol = symbol_new(arena, name, STORAGE_LOCAL, expr->type);
    symbol->defined_as = expr;
    PUSH(arena, propagation->prelude, stmt_declare(arena, location, symbol, expr));
    return expr_variable(arena, symbol);
}

static bool uses_memory(const Propagation *propagation, const Expr *expr)
{
    bool uses = expr->kind == EXPR_ELEMENT;
    FOR_EACH (stmt, propagation->prelude)
        uses = uses || expr->symbol == (*stmt)->declare.symbol;
    for (int k = 0; k < expr->count; k++)
        uses = uses || uses_memory(propagation, expr->operands[k]);
    return uses;
}

/* The prelude runs before the guards, so a subscript or a divisor may be one that a store was yet to make valid. */
static bool may_be_stale(const Propagation *propagation, const Expr *expr)
{
    for (int k = 0; k < expr->count && propagation->stored; k++)
        if (uses_memory(propagation, expr->operands[k]))
            return true;
    return false;
}

/* `certain` says that the expression is evaluated whenever the region runs, so that evaluating it early is safe. */
static const Expr *hoist_from(Propagation *propagation, const Expr *expr, bool certain, Location location)
{
    Arena *arena = propagation->arena;
    bool costly =
        expr->kind == EXPR_ELEMENT ||
        ((expr_is(expr, OP_DIVIDE) || expr_is(expr, OP_REMAINDER)) && expr->operands[1]->kind != EXPR_CONSTANT) ||
        (expr_is(expr, OP_CAST) && scalar_is_float(expr->operands[0]->type.scalar));
    if (costly && scalar_is_integer(expr->type.scalar) && is_constant(propagation, expr)) {
        bool known =
            expr->kind == EXPR_ELEMENT && expr->symbol->always_readable && expr_is_integer(expr->operands[0], 0);
        FOR_EACH (stmt, propagation->prelude)
            known = known || expr_equal((*stmt)->declare.value, expr);
        if (known || (certain && !may_be_stale(propagation, expr)))
            return hoisted(propagation, expr, location);
    }
    const Expr **operands = NEW_ARRAY(arena, const Expr *, expr->count);
    for (int k = 0; k < expr->count; k++)
        operands[k] =
            hoist_from(propagation, expr->operands[k], certain && !scope_of_operand(arena, NULL, expr, k), location);
    return expr->count ? expr_with_operands(arena, expr, operands) : expr;
}

static const Expr *put_definition(Arena *arena, const Expr *expr, void *data)
{
    (void)arena;
    const Propagation *propagation = data;
    int at = expr->kind == EXPR_VARIABLE ? symbol_set_find(&propagation->defined, expr->symbol) : -1;
    return at >= 0 ? propagation->definitions.items[at] : expr;
}

static const Stmt *propagate_block(Propagation *propagation, const Stmt *block, bool certain);

static const Stmt *propagate_stmt(Propagation *propagation, const Stmt *stmt, bool certain)
{
    const Expr *exprs[2];
    for (int k = 0, count = stmt_own_exprs(stmt, exprs); k < count; k++)
        exprs[k] = hoist_from(propagation, expr_rewrite(propagation->arena, exprs[k], put_definition, propagation),
                              certain, stmt->location);
    if (stmt->kind == STMT_ASSIGN && stmt->assign.target->kind == EXPR_ELEMENT)
        propagation->stored |= stmt->assign.target->symbol->storage == STORAGE_OUTER;
    Stmt *copy = stmt_with_exprs(propagation->arena, stmt, exprs);
    if (stmt->kind == STMT_IF) {
        copy->branch.then = propagate_block(propagation, stmt->branch.then, false);
        copy->branch.otherwise = propagate_block(propagation, stmt->branch.otherwise, false);
    } else if (stmt->kind == STMT_FOR) {
        copy->loop.body = propagate_block(propagation, stmt->loop.body, false);
    }
    return copy;
}

static const Stmt *propagate_block(Propagation *propagation, const Stmt *block, bool certain)
{
    Arena *arena = propagation->arena;
    StmtList done = {0};
    FOR_EACH (each, block->block.statements) {
        const Stmt *stmt = propagate_stmt(propagation, *each, certain);
        if (stmt->kind != STMT_DECLARE || !stmt->declare.value ||
            symbol_set_has(&propagation->assigned, stmt->declare.symbol) ||
            formula_size(propagation, stmt->declare.value) > LARGEST_DEFINITION) {
            PUSH(arena, done, stmt);
            continue;
        }
        symbol_set_add(arena, &propagation->defined, stmt->declare.symbol);
        PUSH(arena, propagation->definitions, stmt->declare.value);
    }
    return stmt_block(arena, done);
}

const Region *propagate_indices(Pass *pass, const Region *region)
{
    Arena *arena = pass->arena;
    Propagation propagation = {arena, symbol_set_of(arena, stmt_assigned(arena, region->body)),
                               symbol_set_of(arena, stmt_changed(arena, region->body)), .prelude = region->prelude};
    Region *result =
        region_with_body(pass, region, simplify_stmt(arena, propagate_block(&propagation, region->body, true)));
    result->prelude = propagation.prelude;
    return result;
}
