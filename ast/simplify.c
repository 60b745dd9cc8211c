#include "ast/simplify.h"

#include "ast/evaluate.h"
#include "ast/polynomial.h"
#include "ast/walk.h"

static bool is_index(const Expr *expr)
{
    return type_equal(expr->type, scalar_type(TYPE_I64));
}

static const Expr *simplify_logic(Arena *arena, const Expr *expr)
{
    const Expr *a = expr->operands[0], *b = expr->operands[expr->count - 1];
    if (expr->op == OP_SELECT && a->kind == EXPR_CONSTANT)
        return expr->operands[a->integer ? 1 : 2];
    if (expr->op == OP_SELECT && expr_equal(expr->operands[1], b))
        return b;
    if (expr->op == OP_NOT && expr_is(a, OP_NOT))
        return a->operands[0];
    if (expr->op == OP_AND || expr->op == OP_OR) {
        long decisive = expr->op == OP_OR;
        if (expr_is_integer(a, decisive) || expr_is_integer(b, decisive))
            return expr_integer(arena, TYPE_BOOL, decisive);
        if (a->kind == EXPR_CONSTANT || expr_equal(a, b))
            return b;
        if (b->kind == EXPR_CONSTANT)
            return a;
    }
    /* C passes truth values around as ints. */
    if (expr->op == OP_NOT_EQUAL && expr_is_integer(b, 0) && expr_is(a, OP_CAST) &&
        a->operands[0]->type.scalar == TYPE_BOOL)
        return a->operands[0];
    return expr;
}

/* What holds for any value, the user's data included. */
static const Expr *fold_node(Arena *arena, const Expr *expr)
{
    if (expr->kind != EXPR_OPERATION || !expr->count || expr->type.lanes > 1)
        return expr;
    bool constant = true;
    for (int k = 0; k < expr->count; k++)
        constant = constant && expr->operands[k]->kind == EXPR_CONSTANT;
    long value = 0;
    if (constant && evaluate(expr, NULL, NULL, &value))
        return expr_integer(arena, expr->type.scalar, value);

    const Expr *a = expr->operands[0];
    if (constant && scalar_is_float(expr->type.scalar)) {
        bool real = scalar_is_float(a->type.scalar);
        if (expr->op == OP_CAST &&
            (real || (a->integer > -(1L << 53) && a->integer < 1L << 53 && a->type.scalar != TYPE_U64)))
            return expr_real(arena, expr->type.scalar, real ? a->real : (double)a->integer);
        if (expr->op == OP_NEGATE)
            return expr_real(arena, expr->type.scalar, -a->real);
    }
    return simplify_logic(arena, expr);
}

/* What holds for subscripts and sizes, which are far from overflowing. */
static const Expr *simplify_node(Arena *arena, const Expr *expr, void *data)
{
    (void)data;
    expr = fold_node(arena, expr);
    if (expr->kind != EXPR_OPERATION || !expr->count || !is_index(expr->operands[0]))
        return expr;
    Operator op = expr->op;
    if (op == OP_ADD || op == OP_SUBTRACT || op == OP_MULTIPLY || op == OP_NEGATE)
        return polynomial_expr(arena, polynomial_of(arena, expr));
    if (expr->count != 2)
        return expr;

    const Expr *a = expr->operands[0], *b = expr->operands[1];
    if (op == OP_DIVIDE && b->kind == EXPR_CONSTANT && b->integer > 0) {
        Polynomial remainder,
            quotient = polynomial_divide(arena, polynomial_of(arena, a), polynomial_of(arena, b), &remainder);
        return remainder.count ? expr : polynomial_expr(arena, quotient);
    }
    long difference = 0;
    if ((op == OP_MIN || op == OP_MAX) && constant_difference(arena, a, b, &difference))
        return (difference < 0) == (op == OP_MIN) ? a : b;
    if (op == OP_DIVIDE && expr_is_integer(a, 0))
        return a;
    if (operator_is_comparison(op) && constant_difference(arena, a, b, &difference))
        return fold_node(arena, expr_binary(arena, op, expr_index(arena, difference), expr_index(arena, 0)));
    return expr;
}

const Expr *simplify(Arena *arena, const Expr *expr)
{
    return expr_rewrite(arena, expr, simplify_node, NULL);
}

static const Expr *simplify_value_node(Arena *arena, const Expr *expr, void *data)
{
    (void)data;
    return expr->kind == EXPR_ELEMENT ? simplify(arena, expr) : fold_node(arena, expr);
}

static const Stmt *simplify_control(Arena *arena, const Stmt *stmt, void *data)
{
    (void)data;
    if (stmt->kind == STMT_IF) {
        if (stmt->branch.condition->kind == EXPR_CONSTANT)
            return stmt->branch.condition->integer ? stmt->branch.then : stmt->branch.otherwise;
        return stmt->branch.then->block.statements.count || stmt->branch.otherwise->block.statements.count ? stmt
                                                                                                           : NULL;
    }
    if (stmt->kind != STMT_FOR)
        return stmt;
    Stmt *loop = stmt_copy(arena, stmt);
    loop->loop.lower = simplify(arena, stmt->loop.lower);
    loop->loop.upper = simplify(arena, stmt->loop.upper);
    bool runs = !expr_is_integer(fold(arena, OP_LESS, loop->loop.lower, loop->loop.upper), 0);
    return runs && loop->loop.body->block.statements.count ? loop : NULL;
}

const Stmt *simplify_stmt(Arena *arena, const Stmt *stmt)
{
    stmt = stmt_rewrite(arena, stmt_rewrite_exprs(arena, stmt, simplify_value_node, NULL), simplify_control, NULL);
    return stmt ? stmt : stmt_block(arena, (StmtList){0});
}

const Expr *fold(Arena *arena, Operator op, const Expr *a, const Expr *b)
{
    return simplify_node(arena, expr_binary(arena, op, a, b), NULL);
}

const Expr *fold_constant(Arena *arena, Operator op, const Expr *a, long b)
{
    return fold(arena, op, a, expr_integer(arena, a->type.scalar, b));
}

static const Expr *offset_from(Arena *arena, const Expr *element, int first)
{
    const Expr *offset = element->operands[first];
    for (int k = first + 1; k < element->count; k++)
        offset =
            fold(arena, OP_ADD, fold(arena, OP_MULTIPLY, offset, element->symbol->dimensions[k]), element->operands[k]);
    return offset;
}

const Expr *element_offset(Arena *arena, const Expr *element)
{
    return offset_from(arena, element, 0);
}

const Expr *offset_in_row(Arena *arena, const Expr *element)
{
    return offset_from(arena, element, symbol_table_rank(element->symbol));
}

const Expr *element_at_offset(Arena *arena, const Symbol *array, const Expr *offset)
{
    const Expr *subscripts[MAX_RANK];
    for (int k = 0; k < array->rank; k++)
        subscripts[k] = k + 1 < array->rank ? expr_index(arena, 0) : offset;
    return expr_element(arena, array, subscripts);
}

const Expr *element_further(Arena *arena, const Expr *element, long count)
{
    const Expr *subscripts[MAX_RANK];
    for (int k = 0; k < element->count; k++)
        subscripts[k] =
            k + 1 < element->count ? element->operands[k] : fold_constant(arena, OP_ADD, element->operands[k], count);
    return expr_with_operands(arena, element, subscripts);
}

const Expr *rows_to_reach(Arena *arena, const Symbol *array, const Expr *length)
{
    Symbol one_row = *array;
    one_row.dimensions[0] = expr_index(arena, 1);
    const Expr *row = fold_constant(arena, OP_MAX, array_length(arena, &one_row), 1);
    const Expr *padded =
        fold(arena, OP_ADD, fold_constant(arena, OP_MAX, length, 0), fold_constant(arena, OP_SUBTRACT, row, 1));
    return fold(arena, OP_DIVIDE, padded, row);
}

const Expr *array_length(Arena *arena, const Symbol *array)
{
    const Expr *length = array->dimensions[0];
    for (int k = 1; k < array->rank; k++)
        length = fold(arena, OP_MULTIPLY, length, array->dimensions[k]);
    return length;
}

const Expr *loop_trips(Arena *arena, const Stmt *loop)
{
    const Expr *span = fold(arena, OP_SUBTRACT, loop->loop.upper, loop->loop.lower);
    return fold_constant(arena, OP_DIVIDE, fold_constant(arena, OP_ADD, span, loop->loop.step - 1), loop->loop.step);
}

bool loop_most_trips(Arena *arena, const Stmt *loop, long *trips)
{
    for (const Expr *upper = loop->loop.upper;; upper = upper->operands[1]) {
        bool minimum = expr_is(upper, OP_MIN);
        long span = 0;
        if (constant_difference(arena, minimum ? upper->operands[0] : upper, loop->loop.lower, &span)) {
            *trips = span > 0 ? (span - 1) / loop->loop.step + 1 : 0;
            return true;
        }
        if (!minimum)
            return false;
    }
}
