#include "ast/verify.h"

#include "ast/print.h"
#include "ast/symbol_set.h"
#include "ast/walk.h"

typedef struct {
    Arena *arena;
    SymbolList scope;
    SymbolSet declared, expired; /* the expired ones have left the scope */
    const char *fault;
} Verifier;

static void require(Verifier *verifier, bool holds, const char *rule, const char *subject)
{
    if (!holds && !verifier->fault)
        verifier->fault = arena_format(verifier->arena, "%s: `%s`", rule, subject);
}

static bool is_scalar(const Expr *expr, Scalar scalar)
{
    return type_equal(expr->type, scalar_type(scalar));
}

static bool operands_have(const Expr *expr, int first, Type type)
{
    for (int k = first; k < expr->count; k++)
        if (!type_equal(expr->operands[k]->type, type))
            return false;
    return true;
}

static bool operation_is_typed(const Expr *expr)
{
    const OperatorInfo *info = operator_info(expr->op);
    Type type = expr->type, lane = scalar_type(type.scalar);
    if (info->arity >= 0 && info->arity != expr->count)
        return false;
    if (!expr->count)
        return expr->op == OP_UNKNOWN ||
               ((expr->op == OP_THREADS || expr->op == OP_THREAD) && is_scalar(expr, TYPE_I64));

    Type first = expr->operands[0]->type;
    if (operator_is_comparison(expr->op))
        return operands_have(expr, 0, first) && type.lanes == first.lanes &&
               type.scalar == (type.lanes > 1 ? scalar_mask(first.scalar) : TYPE_BOOL);
    switch (expr->op) {
    case OP_UNKNOWN:
        return true;
    case OP_NOT:
    case OP_AND:
    case OP_OR:
        return is_scalar(expr, TYPE_BOOL) && operands_have(expr, 0, type);
    case OP_SELECT:
        return operands_have(expr, 1, type) &&
               (is_scalar(expr->operands[0], TYPE_BOOL) ||
                (type.lanes > 1 && type_equal(first, (Type){scalar_mask(type.scalar), type.lanes})));
    case OP_CAST:
    case OP_EXACT_CAST:
        return type.scalar != TYPE_BOOL && type.lanes == first.lanes;
    case OP_BROADCAST:
    case OP_VECTOR:
        return type.lanes > 1 && operands_have(expr, 0, lane) &&
               (expr->op == OP_BROADCAST || expr->count == type.lanes);
    case OP_MASKED:
        return type.lanes > 1 && expr->operands[0]->kind == EXPR_ELEMENT && type_equal(first, type) &&
               operands_have(expr, 1, (Type){scalar_mask(type.scalar), type.lanes});
    case OP_LANE:
        return type_equal(type, scalar_type(first.scalar)) && expr->operands[1]->kind == EXPR_CONSTANT &&
               expr->operands[1]->integer < first.lanes;
    default:
        return operands_have(expr, 0, type) && type.scalar != TYPE_BOOL &&
               (info->form != FORM_MATH || scalar_is_float(type.scalar));
    }
}

static bool verify_expr(const Expr *expr, void *data)
{
    Verifier *verifier = data;
    const Symbol *symbol = expr->symbol;
    bool typed = true;
    if (expr->kind == EXPR_OPERATION)
        typed = operation_is_typed(expr);
    else if (expr->kind == EXPR_VARIABLE)
        typed = symbol->rank == 0 && type_equal(expr->type, symbol->type);
    else if (expr->kind == EXPR_ELEMENT)
        typed = symbol->rank == expr->count && expr->type.scalar == symbol->type.scalar &&
                operands_have(expr, 0, scalar_type(TYPE_I64));
    if (!typed)
        require(verifier, false, "ill-typed expression", expr_text(verifier->arena, expr));
    if (symbol)
        require(verifier, symbol_set_has(&verifier->declared, symbol) && !symbol_set_has(&verifier->expired, symbol),
                "symbol out of scope", symbol->name);
    return !verifier->fault;
}

static void declare(Verifier *verifier, const Symbol *symbol)
{
    require(verifier, !symbol_set_has(&verifier->declared, symbol), "symbol declared twice", symbol->name);
    symbol_set_add(verifier->arena, &verifier->declared, symbol);
    PUSH(verifier->arena, verifier->scope, symbol);
}

static bool is_well_formed(const Stmt *stmt)
{
    switch (stmt->kind) {
    case STMT_DECLARE:
        return (stmt->declare.symbol->storage == STORAGE_LOCAL || stmt->declare.symbol->storage == STORAGE_GROUP) &&
               (!stmt->declare.value || type_equal(stmt->declare.value->type, stmt->declare.symbol->type));
    case STMT_ASSIGN:
        return target_symbol(stmt->assign.target) && target_symbol(stmt->assign.target)->storage != STORAGE_ITERATOR &&
               type_equal(stmt->assign.target->type, stmt->assign.value->type);
    case STMT_IF:
        return is_scalar(stmt->branch.condition, TYPE_BOOL);
    case STMT_FOR:
        return is_scalar(stmt->loop.lower, TYPE_I64) && is_scalar(stmt->loop.upper, TYPE_I64) && stmt->loop.step > 0 &&
               stmt->loop.iterator->storage == STORAGE_ITERATOR &&
               (!expr_is_integer(stmt->loop.upper, ENDLESS) || loop_exit_test(stmt));
    default:
        return true;
    }
}

static void verify_stmt(Verifier *verifier, const Stmt *stmt)
{
    const Expr *exprs[2];
    for (int k = 0, count = stmt_own_exprs(stmt, exprs); k < count; k++)
        expr_visit(exprs[k], verify_expr, verifier);
    if (!verifier->fault && !is_well_formed(stmt))
        require(verifier, false, "ill-formed statement", stmt_text(verifier->arena, stmt));

    int around = verifier->scope.count;
    if (stmt->kind == STMT_DECLARE) {
        declare(verifier, stmt->declare.symbol);
        return;
    }
    if (stmt->kind == STMT_BLOCK) {
        FOR_EACH (inner, stmt->block.statements)
            verify_stmt(verifier, *inner);
    } else if (stmt->kind == STMT_IF) {
        verify_stmt(verifier, stmt->branch.then);
        verify_stmt(verifier, stmt->branch.otherwise);
    } else if (stmt->kind == STMT_FOR) {
        declare(verifier, stmt->loop.iterator);
        verify_stmt(verifier, stmt->loop.body);
    }
    while (verifier->scope.count > around)
        symbol_set_add(verifier->arena, &verifier->expired, verifier->scope.items[--verifier->scope.count]);
}

const char *verify_region(Arena *arena, const Region *region)
{
    Verifier verifier = {.arena = arena};
    FOR_EACH (symbol, region->outer)
        declare(&verifier, *symbol);
    FOR_EACH (symbol, region->scratch)
        declare(&verifier, *symbol);
    FOR_EACH (stmt, region->prelude)
        verify_stmt(&verifier, *stmt);
    FOR_EACH (assumption, region->assumptions)
        expr_visit(*assumption, verify_expr, &verifier);
    verify_stmt(&verifier, region->body);
    return verifier.fault;
}
