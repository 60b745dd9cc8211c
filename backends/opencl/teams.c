#include "backends/opencl/teams.h"

#include "ast/simplify.h"
#include "ast/walk.h"

typedef struct {
    const Symbol *own, *all;
    const Expr *start; /* of this team's part */
} Part;

static const Expr *in_part(Arena *arena, const Expr *expr, void *data)
{
    const Part *part = data;
    if (expr->symbol != part->own)
        return expr;
    const Expr *offset = part->own->rank ? fold(arena, OP_ADD, part->start, element_offset(arena, expr)) : part->start;
    return expr_with_type(arena, expr_element_at(arena, part->all, offset), expr->type);
}

bool separate_teams(Pass *pass, Kernel *kernel)
{
    Arena *arena = pass->arena;
    StmtList loops = stmt_loops(arena, kernel->body);
    FOR_EACH (loop, loops)
        if (has_barrier(*loop))
            return refuse(pass, (*loop)->location,
                          "cannot put several teams in a work-group: they would wait for each other in loop `%s`",
                          (*loop)->loop.iterator->name);
    const Axis *teams = &kernel->axes[1];
    kernel->body = lower_lanes(arena, kernel->body);
    FOR_EACH (symbol, kernel->shared) {
        const Expr *length = (*symbol)->rank ? array_length(arena, *symbol) : expr_index(arena, 1);
        Part part = {*symbol,
                     symbol_array(arena, (*symbol)->name, STORAGE_GROUP, (*symbol)->type.scalar,
                                  fold_constant(arena, OP_MULTIPLY, length, teams->items)),
                     fold(arena, OP_MULTIPLY, teams->item, length)};
        kernel->body = stmt_rewrite_exprs(arena, kernel->body, in_part, &part);
        *symbol = part.all;
    }
    return true;
}
