/* What every part of lowering uses: obstacles, limits, emitting, and building expressions with constants folded. */
#include "ast/import/lower.h"

#include "ast/evaluate.h"
#include "ast/walk.h"

enum { MAX_RECURSION = 1500, MAX_CHEAP_NODES = 16 };

void reject(Lowering *lowering, const Node *node, const char *format, ...)
{
    if (lowering->obstacle.node)
        return;
    va_list arguments;
    va_start(arguments, format);
    lowering->obstacle = (Obstacle){node, lowering->statement, arena_vformat(lowering->arena, format, arguments)};
    va_end(arguments);
}

bool is_refused(const Lowering *lowering)
{
    return lowering->obstacle.node && !lowering->sketching;
}

bool descend(Lowering *lowering, const Node *node)
{
    if (is_refused(lowering))
        return false;
    if (lowering->depth < MAX_RECURSION && --*lowering->fuel > 0) {
        lowering->depth++;
        return true;
    }
    reject(lowering, node, "the code is too large or too deeply nested");
    if (lowering->sketching)
        *lowering->fuel = 0;
    return false;
}

void ascend(Lowering *lowering)
{
    lowering->depth--;
}

Location location_of(const Lowering *lowering, const Node *node)
{
    return unit_location(lowering->unit, clang_getRangeStart(node->extent));
}

const char *type_text(const Lowering *lowering, const Node *node)
{
    return take_string(lowering->arena, clang_getTypeSpelling(clang_getCursorType(node->cursor)));
}

void emit(Lowering *lowering, const Stmt *statement)
{
    PUSH(lowering->arena, lowering->statements, statement);
}

void emit_all(Lowering *lowering, StmtList statements)
{
    FOR_EACH (statement, statements)
        emit(lowering, *statement);
}

void emit_assign(Lowering *lowering, const Node *node, const Expr *target, const Expr *value)
{
    emit(lowering, stmt_assign(lowering->arena, location_of(lowering, node), target, value));
}

const Symbol *emit_declare(Lowering *lowering, const Node *node, const char *name, Scalar scalar, const Expr *value)
{
    const Symbol *symbol = symbol_new(lowering->arena, name, STORAGE_LOCAL, scalar_type(scalar));
    emit(lowering, stmt_declare(lowering->arena, location_of(lowering, node), symbol, value));
    return symbol;
}

StmtList block_begin(Lowering *lowering)
{
    StmtList outer = lowering->statements;
    lowering->statements = (StmtList){0};
    return outer;
}

StmtList block_end(Lowering *lowering, StmtList outer)
{
    StmtList inner = lowering->statements;
    lowering->statements = outer;
    return inner;
}

void require_unchanged(Lowering *lowering, const Node *node, const Expr *value, int since)
{
    for (int i = since; i < lowering->statements.count; i++)
        if (expr_uses_any(value, stmt_assigned(lowering->arena, lowering->statements.items[i])))
            reject(lowering, node, "one operand changes what another reads, and C leaves their order open");
}

const Expr *unknown(Lowering *lowering, Scalar scalar, const Expr *operand)
{
    bool matters = operand && operand->kind != EXPR_CONSTANT;
    return expr_operation(lowering->arena, OP_UNKNOWN, scalar_type(scalar), matters ? 1 : 0, &operand);
}

void discard(Lowering *lowering, const Node *node, const Expr *value)
{
    if (lowering->sketching && (value->count > 0 || value->kind == EXPR_ELEMENT))
        emit_declare(lowering, node, "unused", TYPE_I64, unknown(lowering, TYPE_I64, value));
}

const Expr *snapshot(Lowering *lowering, const Node *node, const char *name, const Expr *value)
{
    if (value->kind == EXPR_CONSTANT)
        return value;
    return expr_variable(lowering->arena, emit_declare(lowering, node, name, value->type.scalar, value));
}

bool is_cheap(const Expr *value)
{
    bool computes_float = value->kind == EXPR_OPERATION && scalar_is_float(value->type.scalar);
    return !computes_float && expr_nodes(value, MAX_CHEAP_NODES) <= MAX_CHEAP_NODES;
}

bool is_harmless(const Expr *expr)
{
    for (int i = 0; i < expr->count; i++)
        if (!is_harmless(expr->operands[i]))
            return false;
    if (expr_is(expr, OP_DIVIDE) || expr_is(expr, OP_REMAINDER))
        return expr->operands[1]->kind == EXPR_CONSTANT && expr->operands[1]->integer > 0;
    return expr->kind != EXPR_ELEMENT && !expr_is(expr, OP_UNKNOWN);
}

const Expr *shareable(Lowering *lowering, const Node *node, const Expr *value)
{
    return is_cheap(value) ? value : snapshot(lowering, node, "value", value);
}

static const Expr *folded(Lowering *lowering, const Expr *expr)
{
    long value;
    for (int i = 0; i < expr->count; i++)
        if (expr->operands[i]->kind != EXPR_CONSTANT)
            return expr;
    return evaluate(expr, NULL, NULL, &value) ? expr_integer(lowering->arena, expr->type.scalar, value) : expr;
}

/* Straight to the final type: going through double would round twice. */
static double rounded(const Expr *constant, Scalar scalar)
{
    if (scalar_is_float(constant->type.scalar))
        return scalar == TYPE_F32 ? (float)constant->real : constant->real;
    if (constant->type.scalar == TYPE_U64)
        return scalar == TYPE_F32 ? (float)(unsigned long)constant->integer : (double)(unsigned long)constant->integer;
    return scalar == TYPE_F32 ? (float)constant->integer : (double)constant->integer;
}

const Expr *convert(Lowering *lowering, Scalar scalar, const Expr *value)
{
    if (value->kind == EXPR_CONSTANT && scalar_is_float(scalar))
        return expr_real(lowering->arena, scalar, rounded(value, scalar));
    if (value->kind == EXPR_CONSTANT && !scalar_is_float(value->type.scalar))
        return expr_integer(lowering->arena, scalar, value->integer);
    return expr_cast(lowering->arena, scalar, value);
}

const Expr *combine(Lowering *lowering, Operator op, const Expr *a, const Expr *b)
{
    if ((op == OP_AND || op == OP_OR) && a->kind == EXPR_CONSTANT)
        return (a->integer != 0) == (op == OP_AND) ? b : a;
    if ((op == OP_AND || op == OP_OR) && b->kind == EXPR_CONSTANT && is_harmless(a))
        return combine(lowering, op, b, a);
    return folded(lowering, expr_binary(lowering->arena, op, a, b));
}

const Expr *combine_as(Lowering *lowering, Scalar scalar, Operator op, const Expr *a, const Expr *b)
{
    return convert(lowering, TYPE_I64,
                   combine(lowering, op, convert(lowering, scalar, a), convert(lowering, scalar, b)));
}

const Expr *truth_of(Lowering *lowering, const Expr *value)
{
    if (expr_is(value, OP_CAST) && value->operands[0]->type.scalar == TYPE_BOOL)
        return value->operands[0];
    return combine(lowering, OP_NOT_EQUAL, value,
                   convert(lowering, value->type.scalar, expr_index(lowering->arena, 0)));
}

const Expr *negation_of(Lowering *lowering, const Expr *condition)
{
    if (expr_is(condition, OP_NOT))
        return condition->operands[0];
    if (expr_is(condition, OP_EQUAL) || expr_is(condition, OP_NOT_EQUAL))
        return combine(lowering, expr_is(condition, OP_EQUAL) ? OP_NOT_EQUAL : OP_EQUAL, condition->operands[0],
                       condition->operands[1]);
    return folded(lowering, expr_unary(lowering->arena, OP_NOT, condition));
}

const Expr *index_sum(Lowering *lowering, const Expr *a, const Expr *b)
{
    if (expr_is_integer(a, 0) || expr_is_integer(b, 0))
        return expr_is_integer(a, 0) ? b : a;
    return combine(lowering, OP_ADD, a, b);
}

const Expr *index_product(Lowering *lowering, const Expr *a, const Expr *b)
{
    if (expr_is_integer(a, 0) || expr_is_integer(b, 1))
        return a;
    return expr_is_integer(a, 1) ? b : combine(lowering, OP_MULTIPLY, a, b);
}
