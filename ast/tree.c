#include "ast/tree.h"

Symbol *symbol_new(Arena *arena, const char *name, Storage storage, Type type)
{
    Symbol symbol = {.name = name, .storage = storage, .type = type, .parameter = -1};
    return symbol_copy(arena, &symbol);
}

Symbol *symbol_copy(Arena *arena, const Symbol *symbol)
{
    return arena_copy(arena, symbol, sizeof *symbol);
}

Symbol *symbol_iterator(Arena *arena, const char *name)
{
    Symbol *iterator = symbol_new(arena, name, STORAGE_ITERATOR, scalar_type(TYPE_I64));
    iterator->label = name;
    return iterator;
}

Symbol *symbol_array(Arena *arena, const char *name, Storage storage, Scalar element, const Expr *length)
{
    Symbol *array = symbol_new(arena, name, storage, scalar_type(element));
    array->rank = 1;
    array->dimensions[0] = length;
    return array;
}

void symbol_set_table(Arena *arena, Symbol *array, const Symbol *table)
{
    Symbol *pitch = symbol_new(arena, arena_format(arena, "%s_pitch", array->name), STORAGE_OUTER, table->type);
    array->table = table;
    array->address = table->address;
    array->spelling = table->spelling;
    array->rank = table->rank + 1;
    for (int k = 0; k < array->rank; k++)
        array->dimensions[k] = k < table->rank ? table->dimensions[k] : expr_variable(arena, pitch);
}

int symbol_table_rank(const Symbol *array)
{
    return array->table ? array->table->rank : 0;
}

bool symbols_contain(SymbolList symbols, const Symbol *symbol)
{
    FOR_EACH (each, symbols)
        if (*each == symbol)
            return true;
    return false;
}

void symbols_add(Arena *arena, SymbolList *symbols, const Symbol *symbol)
{
    if (!symbols_contain(*symbols, symbol))
        PUSH(arena, *symbols, symbol);
}

void symbols_add_with_tables(Arena *arena, SymbolList *symbols, const Symbol *symbol)
{
    if (symbol->table) {
        symbols_add_with_tables(arena, symbols, symbol->table);
        symbols_add(arena, symbols, symbol->dimensions[symbol->table->rank]->symbol);
    }
    symbols_add(arena, symbols, symbol);
}

static const Expr *expr_new(Arena *arena, Expr expr)
{
    if (expr.count)
        expr.operands = (const Expr *const *)arena_copy(arena, (const void *)expr.operands,
                                                        sizeof *expr.operands * (size_t)expr.count);
    return arena_copy(arena, &expr, sizeof expr);
}

const Expr *expr_integer(Arena *arena, Scalar scalar, long value)
{
    return expr_new(arena, (Expr){EXPR_CONSTANT, scalar_type(scalar), .integer = scalar_wrap(scalar, value)});
}

const Expr *expr_index(Arena *arena, long value)
{
    return expr_integer(arena, TYPE_I64, value);
}

const Expr *expr_real(Arena *arena, Scalar scalar, double value)
{
    double rounded = scalar == TYPE_F32 ? (double)(float)value : value;
    return expr_new(arena, (Expr){EXPR_CONSTANT, scalar_type(scalar), .real = rounded});
}

const Expr *expr_variable(Arena *arena, const Symbol *symbol)
{
    return expr_new(arena, (Expr){EXPR_VARIABLE, symbol->type, .symbol = symbol});
}

const Expr *expr_element(Arena *arena, const Symbol *array, const Expr *const *subscripts)
{
    return expr_new(arena,
                    (Expr){EXPR_ELEMENT, array->type, .symbol = array, .count = array->rank, .operands = subscripts});
}

const Expr *expr_element_at(Arena *arena, const Symbol *array, const Expr *subscript)
{
    return expr_new(arena, (Expr){EXPR_ELEMENT, array->type, .symbol = array, .count = 1, .operands = &subscript});
}

const Expr *expr_row_pointer(Arena *arena, const Expr *element)
{
    return expr_element(arena, element->symbol->table, element->operands);
}

const Expr *expr_address(Arena *arena, const Symbol *array)
{
    return expr_new(arena, (Expr){EXPR_ADDRESS, scalar_type(TYPE_I64), .symbol = array});
}

const Expr *expr_operation(Arena *arena, Operator op, Type type, int count, const Expr *const *operands)
{
    return expr_new(arena, (Expr){EXPR_OPERATION, type, op, .count = count, .operands = operands});
}

const Expr *expr_unary(Arena *arena, Operator op, const Expr *a)
{
    return expr_operation(arena, op, a->type, 1, &a);
}

const Expr *expr_binary(Arena *arena, Operator op, const Expr *a, const Expr *b)
{
    Type type = a->type;
    if (operator_is_comparison(op))
        type.scalar = type.lanes > 1 ? scalar_mask(type.scalar) : TYPE_BOOL;
    return expr_operation(arena, op, type, 2, (const Expr *[]){a, b});
}

const Expr *expr_select(Arena *arena, const Expr *condition, const Expr *then, const Expr *otherwise)
{
    return expr_operation(arena, OP_SELECT, then->type, 3, (const Expr *[]){condition, then, otherwise});
}

const Expr *expr_cast(Arena *arena, Scalar scalar, const Expr *a)
{
    return a->type.scalar == scalar ? a : expr_operation(arena, OP_CAST, (Type){scalar, a->type.lanes}, 1, &a);
}

const Expr *expr_zero(Arena *arena, Scalar scalar)
{
    return expr_cast(arena, scalar, expr_index(arena, 0));
}

const Expr *expr_lane(Arena *arena, const Expr *vector, int lane)
{
    const Expr *operands[] = {vector, expr_index(arena, lane)};
    return expr_operation(arena, OP_LANE, scalar_type(vector->type.scalar), 2, operands);
}

const Expr *expr_with_operands(Arena *arena, const Expr *expr, const Expr *const *operands)
{
    Expr copy = *expr;
    copy.operands = operands;
    return expr_new(arena, copy);
}

const Expr *expr_with_type(Arena *arena, const Expr *expr, Type type)
{
    Expr copy = *expr;
    copy.type = type;
    return expr_new(arena, copy);
}

bool expr_equal(const Expr *a, const Expr *b)
{
    if (a == b)
        return true;
    /* `integer` also holds the bits of `real`, which tells 0 from -0. */
    if (!a || !b || a->kind != b->kind || !type_equal(a->type, b->type) || a->op != b->op || a->symbol != b->symbol ||
        a->integer != b->integer || a->count != b->count || expr_is(a, OP_UNKNOWN))
        return false;
    for (int k = 0; k < a->count; k++)
        if (!expr_equal(a->operands[k], b->operands[k]))
            return false;
    return true;
}

bool expr_is(const Expr *expr, Operator op)
{
    return expr->kind == EXPR_OPERATION && expr->op == op;
}

bool expr_is_integer(const Expr *expr, long value)
{
    return expr->kind == EXPR_CONSTANT && !scalar_is_float(expr->type.scalar) && expr->integer == value;
}

bool exprs_contain(ExprList exprs, const Expr *expr)
{
    FOR_EACH (each, exprs)
        if (expr_equal(*each, expr))
            return true;
    return false;
}

const Symbol *target_symbol(const Expr *target)
{
    return expr_is(target, OP_LANE) || expr_is(target, OP_MASKED) ? target->operands[0]->symbol : target->symbol;
}

Stmt *stmt_copy(Arena *arena, const Stmt *stmt)
{
    return arena_copy(arena, stmt, sizeof *stmt);
}

const Stmt *stmt_block(Arena *arena, StmtList statements)
{
    Location location = statements.count ? statements.items[0]->location : (Location){0};
    return stmt_copy(arena, &(Stmt){STMT_BLOCK, location, .block = {statements, false}});
}

const Stmt *stmt_declare(Arena *arena, Location location, const Symbol *symbol, const Expr *value)
{
    return stmt_copy(arena, &(Stmt){STMT_DECLARE, location, .declare = {symbol, value}});
}

const Stmt *stmt_assign(Arena *arena, Location location, const Expr *target, const Expr *value)
{
    return stmt_copy(arena, &(Stmt){STMT_ASSIGN, location, .assign = {.target = target, .value = value}});
}

const Stmt *stmt_barrier(Arena *arena)
{
    return stmt_copy(arena, &(Stmt){.kind = STMT_BARRIER});
}

static const Stmt *as_block(Arena *arena, const Stmt *stmt)
{
    if (stmt && stmt->kind == STMT_BLOCK && !stmt->block.tasks)
        return stmt;
    StmtList statements = {0};
    stmts_splice(arena, &statements, stmt);
    return stmt_block(arena, statements);
}

const Stmt *stmt_if(Arena *arena, Location location, const Expr *condition, const Stmt *then, const Stmt *otherwise)
{
    return stmt_copy(
        arena, &(Stmt){STMT_IF, location, .branch = {condition, as_block(arena, then), as_block(arena, otherwise)}});
}

const Stmt *stmt_for(Arena *arena, Location location, const Symbol *iterator, const Expr *lower, const Expr *upper,
                     long step, const Stmt *body)
{
    return stmt_copy(arena,
                     &(Stmt){STMT_FOR, location, .loop = {iterator, lower, upper, step, as_block(arena, body), {0}}});
}

const Stmt *loop_with_body(Arena *arena, const Stmt *loop, const Stmt *body)
{
    Stmt *copy = stmt_copy(arena, loop);
    copy->loop.body = as_block(arena, body);
    return copy;
}

void stmts_splice(Arena *arena, StmtList *statements, const Stmt *stmt)
{
    if (stmt && stmt->kind == STMT_BLOCK && !stmt->block.tasks) {
        FOR_EACH (inner, stmt->block.statements)
            stmts_splice(arena, statements, *inner);
    } else if (stmt) {
        PUSH(arena, *statements, stmt);
    }
}

bool loop_is_scheduled(const Stmt *loop)
{
    const Schedule *schedule = &loop->loop.schedule;
    return schedule->spread != SPREAD_NONE || schedule->lanes > 1 || schedule->copies > 1 || schedule->reductions.count;
}

StmtList stmts_slice(Arena *arena, StmtList statements, int begin, int end)
{
    StmtList slice = {0};
    for (int k = begin; k < end; k++)
        PUSH(arena, slice, statements.items[k]);
    return slice;
}

int stmts_index(StmtList statements, const Stmt *stmt)
{
    for (int k = 0; k < statements.count; k++)
        if (statements.items[k] == stmt)
            return k;
    return -1;
}
