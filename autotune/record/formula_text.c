/* A formula is evaluated in 64 signed bits, so each operation on an unsigned type is followed by its conversion. */
#include "autotune/record/formula_text.h"

#include "ast/print.h"
#include "ast/walk.h"
#include "autotune/runtime/formula.h"

typedef struct {
    const Program *program;
    const int *operands;
    Text text;
} Writer;

static const char *conversion_to(Scalar scalar)
{
    static const char *const WORDS[] = {
        [TYPE_I8] = "int8 ",   [TYPE_U8] = "uint8 ",   [TYPE_I16] = "int16 ", [TYPE_U16] = "uint16 ",
        [TYPE_I32] = "int32 ", [TYPE_U32] = "uint32 ", [TYPE_I64] = "",       [TYPE_U64] = "uint64 "};
    return scalar_is_integer(scalar) ? WORDS[scalar] : "";
}

static const char *word_for(Operator op)
{
    static const char *const WORDS[] = {[OP_NEGATE] = "neg", [OP_MIN] = "min", [OP_MAX] = "max", [OP_SELECT] = "?"};
    return op > OP_SELECT ? NULL : WORDS[op] ? WORDS[op] : operator_info(op)->spelling;
}

static bool write_expr(Writer *writer, const Expr *expr);

static bool write_symbol(Writer *writer, const Expr *expr)
{
    const Parameter *parameter = &writer->program->parameters.items[expr->symbol->parameter];
    int operand = writer->operands[expr->symbol->parameter];
    if (operand < 0 && expr->kind == EXPR_VARIABLE && parameter->initial && parameter->origin == ORIGIN_GLOBAL)
        return write_expr(writer, parameter->initial); /* one that never changes, and so is not bound */
    if (expr->kind == EXPR_ADDRESS) {
        text_add(&writer->text, "#%d ", operand);
        return parameter->origin == ORIGIN_DECLARED;
    }
    bool is_pointer_in_global = parameter->origin == ORIGIN_GLOBAL && expr->count && !parameter->own_elements;
    if (operand < 0 || !parameter->is_number || parameter->scalar != expr->type.scalar || expr->count > 1 ||
        is_pointer_in_global)
        return false;
    text_add(&writer->text, "%c%d ", expr->count ? '@' : '$', operand);
    return !expr->count || write_expr(writer, expr->operands[0]);
}

static bool write_operation(Writer *writer, const Expr *expr)
{
    Scalar scalar = expr->type.scalar;
    if (expr->op == OP_CAST || expr->op == OP_EXACT_CAST) {
        bool keeps = expr->op == OP_EXACT_CAST || scalar_fits(expr->operands[0]->type.scalar, scalar);
        text_add(&writer->text, "%s", keeps ? "" : conversion_to(scalar));
    } else if (word_for(expr->op)) {
        text_add(&writer->text, "%s%s ", scalar_is_signed(scalar) ? "" : conversion_to(scalar), word_for(expr->op));
    } else {
        return false;
    }
    for (int index = 0; index < expr->count; index++)
        if (!write_expr(writer, expr->operands[index]))
            return false;
    return true;
}

static bool write_expr(Writer *writer, const Expr *expr)
{
    if (scalar_is_float(expr->type.scalar))
        return false;
    if (expr->kind == EXPR_OPERATION)
        return write_operation(writer, expr);
    if (expr->kind != EXPR_CONSTANT)
        return write_symbol(writer, expr);
    text_add(&writer->text, "%ld ", expr->integer);
    return expr->integer >= 0 || expr->type.scalar != TYPE_U64;
}

const char *formula_text(Arena *arena, const Program *program, const int *operands, const Expr *length)
{
    Writer writer = {program, operands, {.arena = arena}};
    if (2 * expr_nodes(length, MOST_FORMULA_WORDS) > MOST_FORMULA_WORDS || !write_expr(&writer, length))
        return NULL;
    return arena_string(arena, writer.text.data, writer.text.length - 1);
}

static const Expr *without_widening(Arena *arena, const Expr *expr, void *data)
{
    (void)arena;
    (void)data;
    Scalar from = expr->count ? expr->operands[0]->type.scalar : TYPE_BOOL;
    bool widens = expr_is(expr, OP_CAST) && scalar_is_integer(from) && scalar_is_integer(expr->type.scalar) &&
                  (scalar_fits(from, expr->type.scalar) || scalar_bytes(expr->type.scalar) == sizeof(long));
    return widens || expr_is(expr, OP_EXACT_CAST) ? expr->operands[0] : expr;
}

const char *length_text(Arena *arena, const Expr *length)
{
    if (expr_nodes(length, MOST_FORMULA_WORDS) > MOST_FORMULA_WORDS)
        return NULL;
    return expr_text(arena, expr_rewrite(arena, length, without_widening, NULL));
}
