#include "ast/analysis/loop_footprint.h"

#include "ast/simplify.h"
#include "ast/walk.h"

static bool is_fixed(AccessList accesses, int dimension, SymbolList changed)
{
    const Expr *subscript = accesses.items[0].element->operands[dimension];
    FOR_EACH (access, accesses)
        if (!expr_equal(access->element->operands[dimension], subscript))
            return false;
    return !expr_uses_any(subscript, changed) && !expr_may_fault(subscript, (ExprList){0});
}

LoopFootprint loop_footprint(Arena *arena, const Stmt *loop, const Footprint *footprint)
{
    const Symbol *array = footprint->array;
    const Expr *span = fold_constant(arena, OP_MAX, fold(arena, OP_SUBTRACT, footprint->end, footprint->begin), 0);
    AccessList accesses = accesses_to(arena, stmt_accesses(arena, loop, NULL), array);
    SymbolList changed = stmt_changed(arena, loop);
    int fixed = 0;
    while (accesses.count && !array->table && fixed + 1 < array->rank && is_fixed(accesses, fixed, changed))
        fixed++;
    if (!fixed)
        return (LoopFootprint){footprint->begin, span, span};

    const Expr *corner[MAX_RANK], *row = expr_index(arena, 1);
    for (int k = 0; k < array->rank; k++) {
        corner[k] = k < fixed ? accesses.items[0].element->operands[k] : expr_index(arena, 0);
        row = k < fixed ? row : fold(arena, OP_MULTIPLY, row, array->dimensions[k]);
    }
    const Expr *start = element_offset(arena, expr_element(arena, array, corner));
    const Expr *begin = fold(arena, OP_MAX, start, footprint->begin),
               *end = fold(arena, OP_MIN, fold(arena, OP_ADD, start, row), footprint->end);
    return (LoopFootprint){begin, fold_constant(arena, OP_MAX, fold(arena, OP_SUBTRACT, end, begin), 0),
                           fold(arena, OP_MIN, fold_constant(arena, OP_MAX, row, 0), span)};
}
