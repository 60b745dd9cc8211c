#include "ast/passes/interleaving.h"

#include "ast/analysis/access.h"
#include "ast/polynomial.h"
#include "ast/simplify.h"
#include "ast/walk.h"

/* How many elements further the next iteration stores, if that is the size of a group; or 0. */
static int stride_of(const Vectorizer *vectorizer, const Stmt *stmt)
{
    Arena *arena = vectorizer->arena;
    const Expr *target = stmt->kind == STMT_ASSIGN ? stmt->assign.target : NULL;
    if (!target || target->kind != EXPR_ELEMENT || target->symbol->table || vectorizer->step > MOST_INTERLEAVED)
        return 0;
    const Expr *offset = element_offset(arena, target), *slope = coefficient_of(arena, offset, vectorizer->iterator);
    if (!slope || slope->kind != EXPR_CONSTANT || slope->integer < 1 || slope->integer > MOST_INTERLEAVED)
        return 0;
    const Expr *rest =
        fold(arena, OP_SUBTRACT, offset, fold(arena, OP_MULTIPLY, slope, expr_variable(arena, vectorizer->iterator)));
    long stride = slope->integer * vectorizer->step;
    bool steady = !expr_uses_any(rest, vectorizer->varying) && !expr_uses(rest, target->symbol);
    return steady && stride > 1 && stride <= MOST_INTERLEAVED ? (int)stride : 0;
}

/* An element of its own is one that no other statement of the group stores, in any iteration. */
static bool reads_only_its_own(Arena *arena, const Stmt *stmt)
{
    AccessList accesses = accesses_to(arena, stmt_accesses(arena, stmt, NULL), stmt->assign.target->symbol);
    FOR_EACH (access, accesses)
        if (!expr_equal(access->element, stmt->assign.target))
            return false;
    return true;
}

Interleaving find_interleaving(const Vectorizer *vectorizer, const Stmt *const *statements, int count)
{
    Arena *arena = vectorizer->arena;
    Interleaving group = {.count = vectorizer->lanes > 1 ? stride_of(vectorizer, statements[0]) : 0};
    if (!group.count || group.count > count)
        return (Interleaving){0};
    const Expr *first = statements[0]->assign.target;
    int lowest = 0;
    for (int k = 1; k < group.count; k++) {
        const Stmt *stmt = statements[k];
        long distance = 0;
        if (stride_of(vectorizer, stmt) != group.count || stmt->assign.target->symbol != first->symbol ||
            !reads_only_its_own(arena, stmt) ||
            !constant_difference(arena, element_offset(arena, stmt->assign.target), element_offset(arena, first),
                                 &distance) ||
            distance <= -group.count || distance >= group.count)
            return (Interleaving){0};
        group.places[k] = (int)distance;
        lowest = distance < lowest ? (int)distance : lowest;
    }
    unsigned filled = 0;
    for (int k = 0; k < group.count; k++) {
        group.places[k] -= lowest;
        filled |= 1U << group.places[k];
    }
    return filled + 1 == 1U << group.count ? group : (Interleaving){0};
}

void store_interleaved(Arena *arena, const Interleaving *group, ExprList targets, ExprList values, Location location,
                       StmtList *out)
{
    const Expr *vectors[MOST_INTERLEAVED] = {0};
    Type type = values.items[0]->type;
    for (int k = 0; k < group->count; k++) {
        const Symbol *vector =
            symbol_new(arena, arena_format(arena, "%s_lanes", targets.items[k]->symbol->name), STORAGE_LOCAL, type);
        PUSH(arena, *out, stmt_declare(arena, location, vector, values.items[k]));
        vectors[group->places[k]] = expr_variable(arena, vector);
    }
    for (int start = 0; start < group->count * type.lanes; start += type.lanes) {
        ExprList lanes = {0};
        for (int place = start; place < start + type.lanes; place++)
            PUSH(arena, lanes, expr_lane(arena, vectors[place % group->count], place / group->count));
        const Expr *target = element_further(arena, targets.items[0], start - group->places[0]);
        PUSH(arena, *out,
             stmt_assign(arena, location, expr_with_type(arena, target, type),
                         expr_operation(arena, OP_VECTOR, type, type.lanes, lanes.items)));
    }
}
