#include "ast/passes/products.h"

#include "ast/walk.h"

enum { LARGEST_DEFINITION = 200 };

const Constant *find_constant(ConstantList constants, const Symbol *symbol)
{
    FOR_EACH (constant, constants)
        if (constant->declaration->declare.symbol == symbol)
            return constant;
    return NULL;
}

static const Expr *spell_variable(Arena *arena, const Expr *expr, void *data)
{
    (void)arena;
    const Constant *constant = expr->kind == EXPR_VARIABLE ? find_constant(*(ConstantList *)data, expr->symbol) : NULL;
    return constant ? constant->spelt : expr;
}

const Expr *spell_out(Arena *arena, ConstantList constants, const Expr *expr)
{
    return expr_rewrite(arena, expr, spell_variable, &constants);
}

ConstantList constants_in_scope(Arena *arena, const Stmt *root, const Stmt *block)
{
    ConstantList constants = {0};
    StmtList path = stmt_path(arena, root, block);
    FOR_EACH (around, path) {
        if ((*around)->kind != STMT_BLOCK)
            continue;
        SymbolList assigned = stmt_assigned(arena, *around);
        FOR_EACH (stmt, (*around)->block.statements) {
            if (*around != block && *stmt == around[1])
                break;
            const Expr *value = (*stmt)->kind == STMT_DECLARE ? (*stmt)->declare.value : NULL;
            if (!value || symbols_contain(assigned, (*stmt)->declare.symbol) || expr_uses_any(value, assigned))
                continue;
            value = spell_out(arena, constants, value);
            if (expr_nodes(value, LARGEST_DEFINITION) <= LARGEST_DEFINITION)
                PUSH(arena, constants, (Constant){*stmt, value});
        }
    }
    return constants;
}

const Stmt *without_unused_constants(Arena *arena, const Stmt *root, ConstantList constants)
{
    for (int k = constants.count - 1; k >= 0; k--)
        if (!stmt_uses(root, constants.items[k].declaration->declare.symbol))
            root = stmt_replace(arena, root, constants.items[k].declaration, NULL);
    return root;
}

typedef struct {
    Arena *arena;
    ConstantList constants;
    const Symbol *iterator;
    Update *update;
    int own_terms; /* how often the target is added to itself */
} Reader;

/* Whether the operation may as well be done in the type of the sum. A narrower integer that wraps may not. */
static bool is_arithmetic(const Reader *reader, const Expr *expr, Operator op)
{
    Scalar scalar = expr->type.scalar, sum = reader->update->scalar;
    if (!expr_is(expr, op))
        return false;
    if (scalar_is_float(sum))
        return scalar_is_float(scalar) && scalar_bytes(scalar) <= scalar_bytes(sum);
    return scalar_is_integer(scalar) && (scalar_bytes(scalar) >= scalar_bytes(sum) || scalar == TYPE_I32);
}

/* Whether the sum would be the same without this conversion, or more precise. */
static bool is_idle_cast(const Reader *reader, const Expr *expr)
{
    if (!expr_is(expr, OP_CAST) && !expr_is(expr, OP_EXACT_CAST))
        return false;
    Scalar to = expr->type.scalar, from = expr->operands[0]->type.scalar, sum = reader->update->scalar;
    if (scalar_is_float(sum))
        return to == sum && scalar_is_float(from) && scalar_bytes(from) < scalar_bytes(to);
    return scalar_is_integer(to) && scalar_is_integer(from) &&
           (scalar_bytes(to) >= scalar_bytes(sum) || scalar_fits(from, to));
}

/* A constant that the iterator does not change stays whole, so that it is not computed again. */
static const Expr *unwrapped(const Reader *reader, const Expr *expr)
{
    const Constant *constant = expr->kind == EXPR_VARIABLE ? find_constant(reader->constants, expr->symbol) : NULL;
    if (constant && expr_uses(constant->spelt, reader->iterator))
        return unwrapped(reader, constant->declaration->declare.value);
    return is_idle_cast(reader, expr) ? unwrapped(reader, expr->operands[0]) : expr;
}

static void add_factor(const Reader *reader, Product *product, const Expr *expr, bool divides)
{
    const Expr *written = expr_cast(reader->arena, reader->update->scalar, expr);
    const Expr *spelt = spell_out(reader->arena, reader->constants, written);
    if (expr_uses(spelt, reader->iterator))
        PUSH(reader->arena, product->moving, (Factor){spelt, divides});
    else
        PUSH(reader->arena, product->fixed, (Factor){written, divides});
}

static void read_factors(const Reader *reader, Product *product, const Expr *expr)
{
    expr = unwrapped(reader, expr);
    if (is_arithmetic(reader, expr, OP_MULTIPLY)) {
        read_factors(reader, product, expr->operands[0]);
        read_factors(reader, product, expr->operands[1]);
    } else if (is_arithmetic(reader, expr, OP_DIVIDE) && scalar_is_float(expr->type.scalar)) {
        read_factors(reader, product, expr->operands[0]);
        add_factor(reader, product, expr->operands[1], true);
    } else if (is_arithmetic(reader, expr, OP_NEGATE)) {
        product->negative = !product->negative;
        read_factors(reader, product, expr->operands[0]);
    } else {
        add_factor(reader, product, expr, false);
    }
}

static void read_terms(Reader *reader, const Expr *expr, bool negative)
{
    expr = unwrapped(reader, expr);
    if (is_arithmetic(reader, expr, OP_ADD) || is_arithmetic(reader, expr, OP_SUBTRACT)) {
        read_terms(reader, expr->operands[0], negative);
        read_terms(reader, expr->operands[1], negative != (expr->op == OP_SUBTRACT));
    } else if (!negative && expr_equal(expr, reader->update->stmt->assign.target)) {
        reader->own_terms++;
    } else {
        Product product = {.negative = negative};
        read_factors(reader, &product, expr);
        PUSH(reader->arena, reader->update->products, product);
    }
}

bool read_update(Arena *arena, ConstantList constants, const Stmt *stmt, const Symbol *iterator, Update *update)
{
    if (stmt->kind != STMT_ASSIGN)
        return false;
    const Expr *value = stmt->assign.value;
    Scalar target = value->type.scalar;
    if (expr_is(value, OP_CAST) && scalar_is_float(value->operands[0]->type.scalar) == scalar_is_float(target))
        value = value->operands[0];
    *update = (Update){stmt, .scalar = scalar_is_float(target)    ? value->type.scalar
                                       : scalar_bytes(target) > 4 ? TYPE_U64
                                                                  : TYPE_U32};
    Reader reader = {arena, constants, iterator, update, 0};
    read_terms(&reader, value, false);
    return reader.own_terms == 1 && update->products.count;
}

const Expr *product_expr(Arena *arena, Scalar scalar, FactorList factors)
{
    const Expr *product = NULL;
    FOR_EACH (factor, factors)
        if (!factor->divides)
            product = product ? expr_binary(arena, OP_MULTIPLY, product, factor->expr) : factor->expr;
    if (!product)
        product = scalar_is_float(scalar) ? expr_real(arena, scalar, 1) : expr_integer(arena, scalar, 1);
    FOR_EACH (factor, factors)
        if (factor->divides)
            product = expr_binary(arena, OP_DIVIDE, product, factor->expr);
    return product;
}
