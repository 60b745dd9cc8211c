/* A loop that runs straight through an array, as memcpy does, would keep the array from having rows, and then no other
 * loop over it could be analysed. It is made to go row by row. */
#include "ast/analysis/access.h"
#include "ast/analysis/shape.h"
#include "ast/passes/normalize.h"
#include "ast/polynomial.h"
#include "ast/simplify.h"
#include "ast/walk.h"

/* Shorter rows would cost the loop its lanes. */
enum { SHORTEST_ROW = 32 };

/* An array that is still flat, and the inner dimensions, innermost first, that its subscripts suggest. */
typedef struct {
    const Symbol *array;
    ExprList sizes;
} Suggestion;

typedef LIST(Suggestion) SuggestionList;

static SuggestionList suggest_rows(Pass *pass, const Region *region)
{
    SuggestionList suggestions = {0};
    SymbolList used = stmt_used(pass->arena, region->body);
    FOR_EACH (array, used) {
        if ((*array)->rank != 1 || (*array)->storage == STORAGE_LOCAL)
            continue;
        ExprList sizes = suggested_dimensions(pass->analyzer, region, *array);
        if (sizes.count && estimate(pass->analyzer, sizes.items[0]) >= SHORTEST_ROW)
            PUSH(pass->arena, suggestions, (Suggestion){*array, sizes});
    }
    return suggestions;
}

/* The dimensions of an array that this innermost loop runs along. */
static ExprList rows_crossed(Arena *arena, SuggestionList suggestions, const Stmt *loop)
{
    if (loop->loop.step != 1 || loop_exit_test(loop) || stmt_loops(arena, loop->loop.body).count ||
        expr_may_fault(loop_trips(arena, loop), (ExprList){0}))
        return (ExprList){0};
    AccessList accesses = stmt_accesses(arena, loop->loop.body, NULL);
    FOR_EACH (access, accesses)
        FOR_EACH (suggestion, suggestions) {
            const Expr *element = access->element;
            const Expr *stride = element->symbol == suggestion->array
                                     ? coefficient_of(arena, element->operands[0], loop->loop.iterator)
                                     : NULL;
            if (stride && expr_is_integer(stride, 1))
                return suggestion->sizes;
        }
    return (ExprList){0};
}

/* Returns the outer of two loops, of which the inner has `size` iterations; or NULL if they would not come out even. */
static const Stmt *split_evenly(Arena *arena, const Stmt *loop, const Expr *size)
{
    Polynomial rest, count = polynomial_divide(arena, polynomial_of(arena, loop_trips(arena, loop)),
                                               polynomial_of(arena, size), &rest);
    const Expr *rows = polynomial_expr(arena, count);
    if (rest.count || expr_is_integer(rows, 1))
        return NULL;
    const Symbol *iterator = loop->loop.iterator;
    Symbol *row = symbol_iterator(arena, arena_format(arena, "%s_row", iterator->name));
    row->label = arena_format(arena, "%s.rows", iterator->label);
    const Expr *column = expr_variable(arena, iterator), *zero = expr_index(arena, 0);
    const Expr *start =
        fold(arena, OP_ADD, loop->loop.lower, fold(arena, OP_MULTIPLY, expr_variable(arena, row), size));
    const Stmt *body = stmt_replace_expr(arena, loop->loop.body, column, fold(arena, OP_ADD, start, column));
    return stmt_for(arena, loop->location, row, zero, rows, 1,
                    stmt_for(arena, loop->location, iterator, zero, size, 1, simplify_stmt(arena, body)));
}

static int total_rank(Arena *arena, const Region *region)
{
    SymbolList used = stmt_used(arena, region->body);
    int total = 0;
    FOR_EACH (symbol, used)
        total += (*symbol)->rank;
    return total;
}

const Region *recover_rows(Pass *pass, const Region *region)
{
    Arena *arena = pass->arena;
    const Region *shaped = recover_dimensions(pass->analyzer, region);
    Region *split = region_copy(pass, shaped);
    SuggestionList suggestions = suggest_rows(pass, shaped);
    StmtList loops = suggestions.count ? stmt_loops(arena, shaped->body) : (StmtList){0};
    FOR_EACH (each, loops) {
        const Stmt *loop = *each;
        ExprList sizes = rows_crossed(arena, suggestions, loop);
        FOR_EACH (size, sizes) {
            const Stmt *outer = split_evenly(arena, loop, *size);
            if (!outer)
                break;
            /* Two negative factors would make a loop that runs. */
            const Expr *natural = fold_constant(arena, OP_GREATER_EQUAL, *size, 0);
            if (!expr_is_integer(natural, 1) && !exprs_contain(split->assumptions, natural))
                PUSH(arena, split->assumptions, natural);
            loop = outer;
        }
        if (loop != *each)
            split->body = stmt_replace(arena, split->body, stmt_find_loop(split->body, (*each)->loop.iterator), loop);
    }
    if (split->body == shaped->body)
        return shaped;
    const Region *reshaped = recover_dimensions(pass->analyzer, split);
    return total_rank(arena, reshaped) > total_rank(arena, shaped) ? reshaped : shaped;
}
