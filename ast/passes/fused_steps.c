/* Several sweeps of a stencil as one. A point works out in variables all that it needs of the sweeps before the last,
 * so the fields cross memory once. An odd number of sweeps ends in the field that the first does not read, so no third
 * is needed. The field in between goes stale, until one of the iterations that are left at the end sets it again.
 *
 * Outside the box a field keeps its values. Only the points of a thin frame reach there, and only they test for it. */
#include "ast/passes/alternation.h"
#include "ast/passes/transform.h"
#include "ast/simplify.h"
#include "ast/walk.h"

enum { MOST_STEPS = 7, MOST_READS = 512 /* for one point */ };

/* One sweep, at all the points that the last one rests on. */
typedef struct {
    const Relaxation *sweep;
    OffsetList points;
    ExprList values; /* a variable for each */
} Level;

typedef struct {
    Arena *arena;
    Level levels[MOST_STEPS];
    int steps;
    StmtList box;
    Offset below, above; /* the widths of the frame */

    /* Of the nest in hand. */
    const Symbol *iterators[MOST_AXES];
    bool in_frame;
    const Level *level;
    Offset point;
} Fusion;

static Offset offset_sum(Offset a, Offset b)
{
    for (int axis = 0; axis < MOST_AXES; axis++)
        a.along[axis] += b.along[axis];
    return a;
}

static void widen_frame(Fusion *fusion, Offset point)
{
    for (int axis = 0; axis < MOST_AXES; axis++) {
        long distance = point.along[axis], *width = &(distance < 0 ? &fusion->below : &fusion->above)->along[axis];
        distance = distance < 0 ? -distance : distance;
        *width = distance > *width ? distance : *width;
    }
}

/* Returns false if a point would read too much. */
static bool find_points(Fusion *fusion, const Relaxation *sweeps)
{
    int reads = 0;
    PUSH(fusion->arena, fusion->levels[fusion->steps - 1].points, (Offset){0});
    for (int step = fusion->steps; step-- > 0 && reads <= MOST_READS;) {
        Level *level = &fusion->levels[step];
        level->sweep = &sweeps[step];
        reads += level->points.count * level->sweep->reads.count;
        FOR_EACH (point, level->points) {
            widen_frame(fusion, *point);
            FOR_EACH (read, level->sweep->reads)
                if (step > 0 && offsets_index(level[-1].points, offset_sum(*point, *read)) < 0)
                    PUSH(fusion->arena, level[-1].points, offset_sum(*point, *read));
        }
    }
    return reads <= MOST_READS;
}

/* Whether `move` from a point in the box stays in it. `from` is that point's distance from the nest's own. */
static const Expr *stays_inside(const Fusion *fusion, Offset from, Offset move)
{
    Arena *arena = fusion->arena;
    const Expr *inside = expr_integer(arena, TYPE_BOOL, true);
    for (int axis = 0; axis < fusion->box.count && fusion->in_frame; axis++) {
        const Stmt *loop = fusion->box.items[axis];
        const Expr *place = fold_constant(arena, OP_ADD, expr_variable(arena, fusion->iterators[axis]),
                                          from.along[axis] + move.along[axis]);
        if (move.along[axis])
            inside = fold(arena, OP_AND, inside,
                          move.along[axis] < 0 ? fold(arena, OP_GREATER_EQUAL, place, loop->loop.lower)
                                               : fold(arena, OP_LESS, place, loop->loop.upper));
    }
    return inside;
}

static const Expr *from_level_below(Arena *arena, const Expr *expr, void *data)
{
    const Fusion *fusion = data;
    const Level *level = fusion->level;
    Offset read;
    if (level == fusion->levels || !reads_source(arena, level->sweep, expr, &read))
        return expr;
    const Expr *value = level[-1].values.items[offsets_index(level[-1].points, offset_sum(fusion->point, read))],
               *inside = stays_inside(fusion, fusion->point, read);
    return inside->kind == EXPR_CONSTANT ? value : expr_select(arena, inside, value, expr);
}

/* The level's work at the point in hand, which ends in `last`. */
static const Stmt *at_point(Fusion *fusion, const Stmt *last)
{
    Arena *arena = fusion->arena;
    const Relaxation *sweep = fusion->level->sweep;
    StmtList statements = {0};
    stmts_splice(arena, &statements, sweep->work);
    PUSH(arena, statements, last);
    const Stmt *work = stmt_rewrite_exprs(arena, stmt_block(arena, statements), from_level_below, fusion);
    for (int axis = 0; axis < sweep->loops.count; axis++)
        work = stmt_replace_expr(
            arena, work, expr_variable(arena, sweep->loops.items[axis]->loop.iterator),
            fold_constant(arena, OP_ADD, expr_variable(arena, fusion->iterators[axis]), fusion->point.along[axis]));
    return labelled_copy(arena, simplify_stmt(arena, work), "fused");
}

static void add_value(Fusion *fusion, Level *level, StmtList *body)
{
    Arena *arena = fusion->arena;
    const Stmt *store = level->sweep->store;
    const Expr *target = store->assign.target;
    const Symbol *symbol = symbol_new(
        arena,
        arena_format(arena, "%s_%d_%d", target->symbol->name, (int)(level - fusion->levels) + 1, level->values.count),
        STORAGE_LOCAL, target->type);
    PUSH(arena, level->values, expr_variable(arena, symbol));
    StmtList work =
        at_point(fusion, stmt_assign(arena, store->location, expr_variable(arena, symbol), store->assign.value))
            ->block.statements;
    const Expr *inside = stays_inside(fusion, (Offset){0}, fusion->point);
    if (inside->kind == EXPR_CONSTANT) {
        stmts_splice(arena, body, stmt_block(arena, stmts_slice(arena, work, 0, work.count - 1)));
        PUSH(arena, *body, stmt_declare(arena, store->location, symbol, work.items[work.count - 1]->assign.value));
        return;
    }
    PUSH(arena, *body, stmt_declare(arena, store->location, symbol, expr_zero(arena, target->type.scalar)));
    PUSH(arena, *body, stmt_if(arena, store->location, inside, stmt_block(arena, work), NULL));
}

static const Stmt *point_body(Fusion *fusion)
{
    StmtList body = {0};
    for (int step = 0; step < fusion->steps; step++) {
        Level *level = &fusion->levels[step];
        fusion->level = level;
        level->values = (ExprList){0};
        FOR_EACH (point, level->points) {
            fusion->point = *point;
            if (step + 1 < fusion->steps)
                add_value(fusion, level, &body);
            else
                stmts_splice(fusion->arena, &body, at_point(fusion, level->sweep->store));
        }
    }
    return stmt_block(fusion->arena, body);
}

/* A side of the frame spans the middle of the axes before its own, and the whole of those after it. The middle itself
 * counts as the side of an axis after the last. */
static const Stmt *part_of_box(Fusion *fusion, int side_axis, bool upper_side, const char *suffix)
{
    Arena *arena = fusion->arena;
    StmtList loops = fusion->levels[fusion->steps - 1].sweep->loops;
    for (int axis = 0; axis < loops.count; axis++) {
        Symbol *iterator = symbol_copy(arena, loops.items[axis]->loop.iterator);
        iterator->label = arena_format(arena, "%s.%s", iterator->label, suffix);
        fusion->iterators[axis] = iterator;
    }
    fusion->in_frame = side_axis < loops.count;
    const Stmt *nest = point_body(fusion);
    for (int axis = loops.count; axis-- > 0;) {
        const Expr *lower = loops.items[axis]->loop.lower, *upper = loops.items[axis]->loop.upper,
                   *begin = fold_constant(arena, OP_ADD, lower, fusion->below.along[axis]),
                   *end = fold_constant(arena, OP_SUBTRACT, upper, fusion->above.along[axis]);
        if (axis < side_axis) {
            lower = begin;
            upper = end;
        } else if (axis == side_axis && upper_side) {
            lower = fold(arena, OP_MAX, begin, end);
        } else if (axis == side_axis) {
            upper = fold(arena, OP_MIN, begin, upper);
        }
        nest = stmt_for(arena, loops.items[axis]->location, fusion->iterators[axis], lower, upper, 1, nest);
    }
    return nest;
}

static void add_nests(Fusion *fusion, const char *half, StmtList *nests)
{
    Arena *arena = fusion->arena;
    PUSH(arena, *nests, part_of_box(fusion, fusion->box.count, false, half));
    for (int axis = 0; axis < fusion->box.count; axis++)
        for (int upper = 0; upper < 2; upper++)
            if ((upper ? fusion->above : fusion->below).along[axis])
                PUSH(arena, *nests,
                     part_of_box(fusion, axis, upper, arena_format(arena, "%s_side%d", half, 2 * axis + upper + 1)));
}

const Region *fuse_steps(Pass *pass, const Region *region, const Symbol *iterator, int steps, const Symbol **rounds)
{
    Arena *arena = pass->arena;
    const Stmt *time = find_unscheduled_loop(pass, region, iterator);
    if (!time || !require_full_count(pass, time))
        return NULL;
    if (steps < 3 || steps > MOST_STEPS || steps % 2 == 0)
        return refuse(pass, time->location, "cannot fuse %d steps: it takes 3, 5 or 7", steps);
    Alternation alternation;
    if (!find_alternation(pass, time, 2 * steps, &alternation))
        return NULL;
    StmtList nests = {0}, loops = {0};
    for (int half = 0; half < 2; half++) {
        Fusion fusion = {arena, .steps = steps, .box = alternation.sweeps.items[0].loops};
        if (!find_points(&fusion, alternation.sweeps.items + half * steps))
            return refuse(pass, time->location, "cannot fuse %d steps of loop `%s`: a point would read over %d values",
                          steps, iterator->label, MOST_READS);
        add_nests(&fusion, half ? "back" : "forth", &nests);
    }

    const Expr *before_last =
                   fold_constant(arena, OP_MAX, fold_constant(arena, OP_SUBTRACT, loop_trips(arena, time), 1), 0),
               *count = fold_constant(arena, OP_DIVIDE, before_last, alternation.iterations);
    Stmt *rest = stmt_copy(arena, time);
    rest->loop.lower =
        fold(arena, OP_ADD, time->loop.lower, fold_constant(arena, OP_MULTIPLY, count, alternation.iterations));
    *rounds = alternation.round;
    PUSH(arena, loops,
         stmt_for(arena, time->location, alternation.round, time->loop.lower, rest->loop.lower, alternation.iterations,
                  stmt_block(arena, nests)));
    PUSH(arena, loops, rest);
    return region_replace(pass, region, time, stmt_block(arena, loops));
}
