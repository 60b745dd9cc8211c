/* Tiles that span several steps of a time loop, so that a field comes from memory once for all of them.
 *
 * The first axis is cut into bands. Each shrinks from step to step, so that it needs nothing from its neighbours, and
 * then a second phase fills the wedges that were left between them:
 *
 *     step  |\ 2 /   \ 2 /   \ 2 /|
 *           | \ /  1  \ /  1  \ / |
 *           +--+-------+-------+--+  first axis
 *
 * Threads take the bands, and then the wedges. They go through each in tiles that lean backwards along every axis, so
 * that all dependences run from earlier tiles to later ones. No point is computed twice, and nothing is copied. */
#include "ast/analysis/cost.h"
#include "ast/passes/bands.h"
#include "ast/passes/magnitude.h"
#include "ast/passes/sweeps.h"
#include "ast/passes/transform.h"
#include "ast/simplify.h"
#include "ast/walk.h"

enum { MOST_STEPS = 4096 };

typedef struct {
    const Stmt *loop;        /* of the deepest sweep */
    const Expr *begin, *end; /* around all the sweeps' loops, and never empty */
    long length;             /* of a tile; 0 for none */
    const Symbol *tile;      /* where it starts, before it leans */
    const Expr *tile_end;
} Axis;

typedef struct {
    Arena *arena;
    const Sweeps *sweeps;
    Axis axes[MOST_AXES];
    const Expr *steps;           /* in a block of them */
    const Expr *step;            /* how many of the block's are done */
    const Expr *floor, *ceiling; /* the sides of a band or a wedge that lean forwards */
} Tiling;

static const Expr *margin(Arena *arena, long slope, const Expr *step, long shift)
{
    return fold_constant(arena, OP_ADD, fold_constant(arena, OP_MULTIPLY, step, slope), shift);
}

static long largest_shift(const Sweeps *sweeps, int axis, Side side)
{
    long largest = 0;
    FOR_EACH (sweep, sweeps->sweeps)
        largest = sweep->shifts[axis][side] > largest ? sweep->shifts[axis][side] : largest;
    return largest;
}

static const Expr *last_margin(const Tiling *tiling, int axis, Side side)
{
    return margin(tiling->arena, tiling->sweeps->slopes[axis][side],
                  fold_constant(tiling->arena, OP_SUBTRACT, tiling->steps, 1),
                  largest_shift(tiling->sweeps, axis, side));
}

/* The part of a sweep that lies in the tile, at this step. */
static const Stmt *clamp_sweep(const Tiling *tiling, const Sweep *sweep)
{
    Arena *arena = tiling->arena;
    const Stmt *stmt = sweep->stmt;
    const Expr *inside = expr_integer(arena, TYPE_BOOL, 1);
    StmtList statements = {0};
    for (int k = 0; k < tiling->sweeps->rank; k++) {
        const Axis *axis = &tiling->axes[k];
        const long *slopes = tiling->sweeps->slopes[k], *shifts = sweep->shifts[k];
        if (!axis->tile)
            continue;
        const Expr *behind = margin(arena, slopes[BEHIND], tiling->step, shifts[BEHIND]);
        const Expr *from = fold(arena, OP_SUBTRACT, expr_variable(arena, axis->tile), behind),
                   *to = fold(arena, OP_SUBTRACT, axis->tile_end, behind);
        if (k == 0) {
            const Expr *ahead = margin(arena, slopes[AHEAD], tiling->step, shifts[AHEAD]);
            from = fold(arena, OP_MAX, from, fold(arena, OP_ADD, tiling->floor, ahead));
            to = fold(arena, OP_MIN, to, fold(arena, OP_ADD, tiling->ceiling, ahead));
        }
        /* As variables, the tile's bounds stay out of later questions to isl. */
        from = declare_bound(arena, &statements, axis->loop, "from", from);
        to = declare_bound(arena, &statements, axis->loop, "to", to);
        if (sweep->loops[k]) {
            const Stmt *loop = stmt_find_loop(stmt, sweep->loops[k]->loop.iterator);
            const Stmt *clamped = clamped_loop(arena, loop, from, to);
            stmt = loop == stmt ? clamped : stmt_replace(arena, stmt, loop, clamped);
        } else {
            /* Under a condition, a place may be anywhere: one of LONG_MAX means "none". */
            const Expr *place = expr_binary(arena, OP_MIN, expr_binary(arena, OP_MAX, sweep->point[k], axis->begin),
                                            fold_constant(arena, OP_SUBTRACT, axis->end, 1));
            place = declare_bound(arena, &statements, axis->loop, "place", place);
            inside = fold(arena, OP_AND, inside, fold(arena, OP_LESS_EQUAL, from, place));
            inside = fold(arena, OP_AND, inside, fold(arena, OP_LESS, place, to));
        }
    }
    PUSH(arena, statements, expr_is_integer(inside, 1) ? stmt : stmt_if(arena, stmt->location, inside, stmt, NULL));
    return stmt_block(arena, statements);
}

/* Goes through the sweeps in the order in which they were found. */
static const Stmt *clamp_block(const Tiling *tiling, const Stmt *block, int *next)
{
    StmtList statements = {0};
    FOR_EACH (each, block->block.statements) {
        const Stmt *stmt = *each;
        if (stmt->kind == STMT_IF) {
            const Stmt *then = clamp_block(tiling, stmt->branch.then, next);
            stmt = stmt_if(tiling->arena, stmt->location, stmt->branch.condition, then,
                           clamp_block(tiling, stmt->branch.otherwise, next));
        } else if (stmt->kind != STMT_DECLARE) {
            stmt = clamp_sweep(tiling, &tiling->sweeps->sweeps.items[(*next)++]);
        }
        stmts_splice(tiling->arena, &statements, stmt);
    }
    return stmt_block(tiling->arena, statements);
}

/* The steps of one block, for one tile. The loop keeps its own lower bound, where analyses can see it. */
static const Stmt *steps_of_tile(Tiling *tiling, const Expr *first, const Expr *end)
{
    Arena *arena = tiling->arena;
    const Stmt *time = tiling->sweeps->time;
    const Expr *now = expr_variable(arena, time->loop.iterator);
    int next = 0;
    tiling->step = fold_constant(arena, OP_DIVIDE, fold(arena, OP_SUBTRACT, now, first), time->loop.step);
    return clamped_loop(arena, loop_with_body(arena, time, clamp_block(tiling, time->loop.body, &next)), first, end);
}

static const Stmt *tile_loop(const Tiling *tiling, const Axis *axis, const Expr *begin, const Expr *end, StmtList body)
{
    return stmt_for(tiling->arena, tiling->sweeps->time->location, axis->tile, begin, end, axis->length,
                    stmt_block(tiling->arena, body));
}

/* Tiles follow each other along the first axis, where they have most in common. */
static const Stmt *tiles_of_band(Tiling *tiling, const Expr *begin, const Expr *end, const Expr *first_step,
                                 const Expr *end_step)
{
    Arena *arena = tiling->arena;
    for (Axis *axis = tiling->axes; axis < tiling->axes + tiling->sweeps->rank; axis++)
        if (axis->tile)
            axis->tile_end = fold_constant(arena, OP_ADD, expr_variable(arena, axis->tile), axis->length);
    tiling->axes[0].tile_end = fold(arena, OP_MIN, tiling->axes[0].tile_end, end);
    StmtList body = {0};
    PUSH(arena, body, steps_of_tile(tiling, first_step, end_step));
    const Stmt *nest = tile_loop(tiling, &tiling->axes[0], begin, end, body);
    for (int k = tiling->sweeps->rank - 1; k > 0; k--) {
        const Axis *axis = &tiling->axes[k];
        if (!axis->tile)
            continue;
        body = (StmtList){0};
        PUSH(arena, body, nest);
        nest =
            tile_loop(tiling, axis, axis->begin, fold(arena, OP_ADD, axis->end, last_margin(tiling, k, BEHIND)), body);
    }
    return nest;
}

static const Expr *hull_end(Arena *arena, Operator op, const Expr *so_far, const Expr *end)
{
    return so_far ? fold(arena, op, so_far, end) : end;
}

/* Returns the region with what the bounds assume, or NULL after refusing. */
static const Region *measure_axis(Pass *pass, const Region *region, const Sweeps *sweeps, int k, Axis *axis)
{
    Arena *arena = pass->arena;
    FOR_EACH (sweep, sweeps->sweeps) {
        const Stmt *loop = sweep->loops[k];
        if (!loop)
            continue;
        const Expr *begin = loop->loop.lower, *end = loop->loop.upper;
        axis->begin = hull_end(arena, OP_MIN, axis->begin, begin);
        axis->end = hull_end(arena, OP_MAX, axis->end, end);
        region = assume_moderate(pass, region, axis->loop, expr_binary(arena, OP_SUBTRACT, end, begin));
        if (!region)
            return refuse(pass, sweep->stmt->location, "cannot make tiles across loop `%s`: a bound may overflow",
                          sweeps->time->loop.iterator->label);
    }
    axis->end = fold(arena, OP_MAX, axis->end, fold_constant(arena, OP_ADD, axis->begin, 1));
    return region;
}

/* Roughly, since a short first axis leaves room for few steps. */
static const Expr *work_of_block(Pass *pass, const Tiling *tiling, int most_steps)
{
    Arena *arena = tiling->arena;
    const Sweeps *sweeps = tiling->sweeps;
    const Expr *extent = fold(arena, OP_SUBTRACT, tiling->axes[0].end, tiling->axes[0].begin);
    const Expr *steps = fold_constant(arena, OP_MIN, loop_trips(arena, sweeps->time), most_steps);
    steps = fold(arena, OP_MIN, steps, fold_constant(arena, OP_ADD, fold_constant(arena, OP_DIVIDE, extent, 8), 1));
    const Expr *work = expr_index(arena, 0);
    FOR_EACH (sweep, sweeps->sweeps)
        if (sweep->stmt->kind == STMT_FOR)
            work = fold(arena, OP_ADD, work, typical_operations(pass->analyzer, sweeps->region, sweep->stmt));
    return fold(arena, OP_MULTIPLY, steps, work);
}

/* Declares the width of a band, and the steps in a block: no more than keep the wedges apart, and the same for all. */
static const Expr *size_blocks(Tiling *tiling, StmtList *statements, const Expr *bands, int most_steps)
{
    Arena *arena = tiling->arena;
    const Sweeps *sweeps = tiling->sweeps;
    const Axis *axis = &tiling->axes[0];
    long spread = sweeps->slopes[0][BEHIND] + sweeps->slopes[0][AHEAD];
    long least = largest_shift(sweeps, 0, BEHIND) + largest_shift(sweeps, 0, AHEAD);
    const Expr *extent = fold(arena, OP_SUBTRACT, axis->end, axis->begin);
    const Expr *width = declare_bound(arena, statements, axis->loop, "width",
                                      fold_constant(arena, OP_MAX, parts_in(arena, extent, bands), least + 1));
    const Expr *most = expr_index(arena, most_steps);
    if (spread) {
        const Expr *room = fold_constant(arena, OP_DIVIDE, fold_constant(arena, OP_SUBTRACT, width, least), spread);
        most = expr_select(arena, fold_constant(arena, OP_EQUAL, bands, 1), most,
                           fold(arena, OP_MIN, most, fold_constant(arena, OP_ADD, room, 1)));
    }
    most = declare_bound(arena, statements, sweeps->time, "most", most);
    const Expr *trips = fold_constant(arena, OP_MAX, loop_trips(arena, sweeps->time), 1);
    const Expr *blocks = declare_bound(arena, statements, sweeps->time, "blocks", parts_in(arena, trips, most));
    tiling->steps = declare_bound(arena, statements, sweeps->time, "steps", parts_in(arena, trips, blocks));
    return width;
}

/* A band starts at its corner and a wedge is centred on it, so there is one more wedge than there are bands. A band
 * that is alone starts wide enough to need none. */
static const Stmt *phases_of_block(Tiling *tiling, const Expr *bands, int ranges, const Expr *width,
                                   const Expr *first_step, const Expr *end_step)
{
    Arena *arena = tiling->arena;
    const Axis *axis = &tiling->axes[0];
    const Symbol *phase = derived_iterator(arena, tiling->sweeps->time, "phase"),
                 *band = derived_iterator(arena, axis->loop, "band");
    const Expr *is_band = fold_constant(arena, OP_EQUAL, expr_variable(arena, phase), 0);
    const Expr *wedge = fold(arena, OP_ADD, last_margin(tiling, 0, BEHIND), last_margin(tiling, 0, AHEAD));
    StmtList body = {0};
    const Expr *alone = fold_constant(arena, OP_EQUAL, bands, 1);
    const Expr *begin =
        expr_select(arena, alone, fold(arena, OP_SUBTRACT, axis->begin, last_margin(tiling, 0, AHEAD)), axis->begin);
    width = expr_select(arena, alone, fold(arena, OP_ADD, width, wedge), width);
    const Expr *corner =
        declare_bound(arena, &body, axis->loop, "corner",
                      fold(arena, OP_ADD, begin, fold(arena, OP_MULTIPLY, expr_variable(arena, band), width)));
    const Expr *end = declare_bound(arena, &body, axis->loop, "limit",
                                    fold(arena, OP_ADD, corner, expr_select(arena, is_band, width, wedge)));
    tiling->floor = declare_bound(arena, &body, axis->loop, "floor",
                                  expr_select(arena, is_band, corner, fold(arena, OP_SUBTRACT, corner, wedge)));
    tiling->ceiling = declare_bound(arena, &body, axis->loop, "ceiling", expr_select(arena, is_band, end, corner));
    PUSH(arena, body, tiles_of_band(tiling, corner, end, first_step, end_step));
    Location location = tiling->sweeps->time->location;
    const Expr *count = fold(arena, OP_ADD, bands, expr_variable(arena, phase));
    return stmt_for(arena, location, phase, expr_index(arena, 0), fold_constant(arena, OP_MIN, bands, 2), 1,
                    band_loop(arena, location, band, count, ranges, body));
}

const Region *tile_in_time(Pass *pass, const Region *region, const Symbol *iterator, int steps, const int *tiles,
                           int bands)
{
    Arena *arena = pass->arena;
    const Sweeps *sweeps = find_sweeps(pass, region, iterator);
    if (!sweeps)
        return NULL;
    const Stmt *time = sweeps->time;
    region = sweeps->region;
    bool is_sized = steps >= 1 && steps <= MOST_STEPS && bands >= 0 && bands <= MOST_BANDS && tiles[0] >= 1;
    for (int k = 0; k < sweeps->rank; k++)
        is_sized = is_sized && tiles[k] >= 0;
    if (!is_sized || time->loop.step != 1)
        return refuse(pass, time->location,
                      "cannot make tiles across loop `%s`: it needs a step of 1, up to %d steps and %d bands, and a "
                      "length for the first axis",
                      iterator->label, MOST_STEPS, MOST_BANDS);

    Tiling tiling = {.arena = arena, .sweeps = sweeps};
    for (int k = 0; k < sweeps->rank && region; k++) {
        const Stmt *loop = sweeps->sweeps.items[sweeps->deepest].loops[k];
        if (!tiles[k])
            continue;
        tiling.axes[k] = (Axis){loop, .length = tiles[k], .tile = derived_iterator(arena, loop, "tiles")};
        region = measure_axis(pass, region, sweeps, k, &tiling.axes[k]);
    }
    if (!region)
        return NULL;

    StmtList statements = {0}, body = {0};
    const Expr *count = declare_bound(arena, &statements, tiling.axes[0].loop, "bands",
                                      band_count(pass, work_of_block(pass, &tiling, steps), bands));
    const Expr *width = size_blocks(&tiling, &statements, count, steps);
    const Symbol *block = derived_iterator(arena, time, "block");
    const Expr *first = declare_bound(
        arena, &body, time, "first",
        fold(arena, OP_ADD, time->loop.lower, fold(arena, OP_MULTIPLY, expr_variable(arena, block), tiling.steps)));
    const Expr *end = declare_bound(arena, &body, time, "end", fold(arena, OP_ADD, first, tiling.steps));
    /* The extra wedge needs a range of its own. */
    PUSH(arena, body, phases_of_block(&tiling, count, bands + 1, width, first, end));
    PUSH(arena, statements,
         stmt_for(arena, time->location, block, expr_index(arena, 0),
                  parts_in(arena, fold_constant(arena, OP_MAX, loop_trips(arena, time), 0), tiling.steps), 1,
                  stmt_block(arena, body)));
    return region_replace(pass, region, time, stmt_block(arena, statements));
}
