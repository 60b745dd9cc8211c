/* Import takes each pointer in memory for one row of many. Where the prelude has read all the pointers to an array's
 * rows, as it has for `m->data`, each row becomes a plain array of its own. */
#include "ast/analysis/access.h"
#include "ast/passes/normalize.h"
#include "ast/walk.h"

/* What stands for `array[subscript]`. */
typedef struct {
    const Symbol *array;
    const Expr *subscript;
    const Symbol *row;
} Row;

typedef struct {
    const Region *region;
    SymbolList moving; /* arrays that stay as they are */
    LIST(Row) rows;
} Fixing;

/* The array that the first of the pointers to this one leads into. */
static const Symbol *first_row(const Symbol *array)
{
    while (array->table->table)
        array = array->table;
    return array;
}

static bool share_memory(const Symbol *a, const Symbol *b)
{
    return a == b || (a->object && a->object == b->object);
}

static const Expr *first_pointer(Arena *arena, const Region *region, const Symbol *array, const Expr *subscript)
{
    return early_value(arena, region, expr_element_at(arena, first_row(array)->table, subscript));
}

static const Symbol *row_of(Arena *arena, Fixing *fixing, const Symbol *array, const Expr *subscript)
{
    const void *object = NULL;
    FOR_EACH (known, fixing->rows) {
        if (!expr_equal(known->subscript, subscript) || !share_memory(known->array, array))
            continue;
        if (known->array == array)
            return known->row;
        object = known->row->object;
    }
    Symbol *row = symbol_copy(arena, array);
    row->object = object || !array->object ? object : row;
    if (array->table->table) {
        symbol_set_table(arena, row, row_of(arena, fixing, array->table, subscript));
    } else {
        row->table = NULL;
        row->spelling = NULL;
        row->rank = 1;
        row->dimensions[1] = NULL;
        row->address = first_pointer(arena, fixing->region, array, subscript)->symbol;
    }
    PUSH(arena, fixing->rows, (Row){array, subscript, row});
    return row;
}

static const Expr *fix_element(Arena *arena, const Expr *expr, void *data)
{
    Fixing *fixing = data;
    if (expr->kind != EXPR_ELEMENT || !expr->symbol->table)
        return expr;
    FOR_EACH (array, fixing->moving)
        if (share_memory(*array, first_row(expr->symbol)))
            return expr;
    return expr_element(arena, row_of(arena, fixing, expr->symbol, expr->operands[0]), expr->operands + 1);
}

/* Keeps the order of the symbols that stay. */
static SymbolList outer_symbols(Arena *arena, const Region *region)
{
    StmtList statements = region->prelude;
    FOR_EACH (assumption, region->assumptions)
        PUSH(arena, statements, stmt_if(arena, region->location, *assumption, NULL, NULL));
    PUSH(arena, statements, region->body);
    SymbolList used = stmt_used(arena, stmt_block(arena, statements)), needed = {0}, outer = {0};
    FOR_EACH (symbol, used)
        if ((*symbol)->storage == STORAGE_OUTER)
            symbols_add_with_tables(arena, &needed, *symbol);
    FOR_EACH (symbol, region->outer)
        if (symbols_contain(needed, *symbol) || (!(*symbol)->rank && (*symbol)->spelling))
            PUSH(arena, outer, *symbol);
    FOR_EACH (symbol, needed)
        symbols_add(arena, &outer, *symbol);
    return outer;
}

const Region *fix_rows(Pass *pass, const Region *region)
{
    Arena *arena = pass->arena;
    Fixing fixing = {.region = region};
    AccessList accesses = stmt_accesses(arena, region->body, NULL);
    FOR_EACH (access, accesses) {
        const Expr *element = access->element;
        if (element->symbol->table && !first_pointer(arena, region, element->symbol, element->operands[0]))
            symbols_add(arena, &fixing.moving, first_row(element->symbol));
    }
    Region *result = region_with_body(pass, region, stmt_rewrite_exprs(arena, region->body, fix_element, &fixing));
    if (!fixing.rows.count)
        return region;
    result->outer = outer_symbols(arena, result);
    return result;
}
