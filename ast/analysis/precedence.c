#include "ast/analysis/precedence.h"

#include "ast/analysis/meeting.h"

static DirectionList in_one_run(Arena *arena, const Region *region, const Stmt *stmt)
{
    StmtList around = scope_loops(arena, scope_of(arena, region->body, stmt));
    DirectionList directions = {0};
    FOR_EACH (outer, around)
        PUSH(arena, directions, (Direction){*outer, OP_EQUAL, 0});
    return directions;
}

bool may_meet_within(Analyzer *analyzer, const Region *region, const Stmt *stmt, const Access *a, const Access *b)
{
    Model model = model_of(analyzer, region);
    return may_meet(&model, a, b, in_one_run(analyzer->arena, region, stmt));
}

/* With the axis as one more loop around each access, this is a question of direction, whose answer is kept. */
static Access on_axis(Arena *arena, const Access *access, const Symbol *axis, const Expr *point)
{
    const Expr *end = expr_binary(arena, OP_ADD, point, expr_index(arena, 1));
    const Stmt *loop = stmt_for(arena, access->stmt->location, axis, point, end, 1, access->stmt);
    return (Access){access->element, access->write, access->stmt, scope_in_loop(arena, access->scope, loop)};
}

const Access *conflict_further_back(Analyzer *analyzer, const Region *region, const Stmt *loop, Operator order,
                                    Placed first, Placed second)
{
    static const Symbol AXIS = {"axis", STORAGE_ITERATOR, {TYPE_I64, 1}, .parameter = -1};
    Arena *arena = analyzer->arena;
    Model model = model_of(analyzer, region);
    DirectionList outer = in_one_run(arena, region, loop);
    PUSH(arena, outer, (Direction){loop, order, 0});
    FOR_EACH (a, first.accesses)
        FOR_EACH (b, second.accesses) {
            if (!may_conflict(a, b))
                continue;
            Access early = on_axis(arena, a, &AXIS, *first.point), late = on_axis(arena, b, &AXIS, *second.point);
            DirectionList directions = outer;
            PUSH(arena, directions, (Direction){early.scope->loop, OP_GREATER, 0});
            if (may_meet(&model, &early, &late, directions))
                return a;
        }
    return NULL;
}
