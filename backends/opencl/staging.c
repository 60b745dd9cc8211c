/* A piece is a table of steps by positions. Its *lines* run along whichever of the two is contiguous in memory, and
 * neighbouring work-items take neighbouring vectors of a line. */
#include "backends/opencl/staging.h"

#include "ast/analysis/access.h"
#include "ast/passes/vectorize.h"
#include "ast/polynomial.h"
#include "ast/simplify.h"
#include "ast/walk.h"

typedef struct {
    const Tile *tile;
    const StagedValue *staged;
    const Expr *source; /* the part of its value that is fetched */
    const Expr *piece, *half;
    StmtList *prologue;
    LIST(Spot) spots;
    bool along_steps;
    int lanes;
    Staging staging;
} Stager;

StmtList piece_loops(const Tile *tile)
{
    StmtList loops = {0};
    PUSH(tile->arena, loops, tile->nest.depth);
    stmts_splice(tile->arena, &loops, stmt_block(tile->arena, tile->nest.within));
    return loops;
}

ExprList counters_in_step(const Tile *tile, const Expr *piece, const Expr *step)
{
    StmtList loops = piece_loops(tile);
    Stmt *from_piece = stmt_copy(tile->arena, loops.items[0]);
    from_piece->loop.lower = piece;
    loops.items[0] = from_piece;
    return counters_at(tile->arena, loops, step);
}

const Expr *staged_element(Arena *arena, const Staging *staging, const Expr *half, const Expr *step, const Expr *offset)
{
    const Expr *row = fold(arena, OP_ADD, fold_constant(arena, OP_MULTIPLY, half, staging->half),
                           fold_constant(arena, OP_MULTIPLY, step, staging->pitch));
    return expr_element_at(arena, staging->buffer, fold(arena, OP_ADD, row, offset));
}

/* How far the value's first element moves in an iteration of the last of the loops; 0 if that is not a constant. */
static long stride_along(Arena *arena, const Expr *value, StmtList loops)
{
    AccessList reads = expr_accesses(arena, (Location){0}, value);
    const Expr *stride = loops.count ? coefficient_of(arena, element_offset(arena, reads.items[0].element),
                                                      loops.items[loops.count - 1]->loop.iterator)
                                     : NULL;
    return stride && stride->kind == EXPR_CONSTANT ? stride->integer : 0;
}

static Spot spot_of(Stager *stager, const Expr *offset)
{
    const Tile *tile = stager->tile;
    const Expr *position = fold(tile->arena, OP_ADD, tile->edges[stager->staged->side].first, offset);
    FOR_EACH (spot, stager->spots)
        if (expr_equal(spot->position, position))
            return *spot;
    Spot spot = spot_at(tile, stager->staged->side, offset, stager->prologue);
    PUSH(tile->arena, stager->spots, spot);
    return spot;
}

/* `value` at one place of the table. Sets `*exists` to whether the nest computes it. */
static const Expr *value_at(Stager *stager, const Expr *value, const Expr *step, const Expr *offset,
                            const Expr **exists)
{
    const Tile *tile = stager->tile;
    Arena *arena = tile->arena;
    Spot spot = spot_of(stager, offset);
    StmtList loops = piece_loops(tile);
    ExprList counters = counters_in_step(tile, stager->piece, step);
    for (int k = 0; k < loops.count; k++)
        value = expr_replace(arena, value, expr_variable(arena, loops.items[k]->loop.iterator), counters.items[k]);
    *exists = fold(arena, OP_AND, spot_is_used(tile, &spot),
                   fold(arena, OP_LESS, counters.items[0], tile->nest.depth->loop.upper));
    return expr_at_spot(tile, &spot, value);
}

/* The value for `lanes` neighbours in a line. */
static const Expr *vector_value(const Stager *stager)
{
    const Tile *tile = stager->tile;
    Arena *arena = tile->arena;
    if (stager->lanes == 1)
        return stager->source;
    const Stmt *loop = stager->along_steps ? tile->nest.depth : tile->edges[stager->staged->side].loops.items[0];
    Vectorizer vectorizer = {
        arena, loop->loop.iterator, 1, stager->lanes, 1, .distance = expr_index(arena, stager->lanes)};
    PUSH(arena, vectorizer.varying, loop->loop.iterator);
    return vectorize_value(&vectorizer, stager->source);
}

/* One vector that this work-item brings in, if `takes_part`. */
static void add_slot(Stager *stager, const Expr *line, const Expr *start, const Expr *takes_part)
{
    Arena *arena = stager->tile->arena;
    Location location = stager->tile->nest.depth->location;
    const Expr *value = stager->source, *exists = NULL, *zero = expr_zero(arena, value->type.scalar);
    const Symbol *symbol = symbol_new(arena, arena_format(arena, "%s_next", stager->staged->variable->name),
                                      STORAGE_LOCAL, (Type){value->type.scalar, stager->lanes});
    const Expr *next = expr_variable(arena, symbol);
    PUSH(arena, stager->staging.registers,
         stmt_declare(arena, location, symbol, broadcast(arena, zero, stager->lanes)));
    StmtList stores = {0};
    ExprList values = {0};
    for (int lane = 0; lane < stager->lanes; lane++) {
        const Expr *place = fold_constant(arena, OP_ADD, start, lane), *step = stager->along_steps ? place : line,
                   *offset = stager->along_steps ? line : place,
                   *own = stager->lanes > 1 ? expr_lane(arena, next, lane) : next;
        const Expr *element = staged_element(arena, &stager->staging, stager->half, step, offset);
        const Stmt *fetch = stmt_assign(arena, location, own, value_at(stager, value, step, offset, &exists));
        PUSH(arena, stager->staging.careful,
             stmt_if(arena, location, fold(arena, OP_AND, takes_part, exists), fetch, NULL));
        if (lane == 0) {
            fetch = stmt_assign(arena, location, next, value_at(stager, vector_value(stager), step, offset, &exists));
            PUSH(arena, stager->staging.quick, stmt_if(arena, location, takes_part, fetch, NULL));
        }
        PUSH(arena, values, expr_replace(arena, stager->staged->value, value, own));
        if (stager->along_steps || stager->lanes == 1)
            PUSH(arena, stores, stmt_assign(arena, location, element, values.items[lane]));
    }
    if (!stores.count) {
        Type type = {stager->staged->value->type.scalar, stager->lanes};
        const Expr *vector =
            expr_with_type(arena, staged_element(arena, &stager->staging, stager->half, line, start), type);
        PUSH(arena, stores,
             stmt_assign(arena, location, vector,
                         value == stager->staged->value
                             ? next
                             : expr_operation(arena, OP_VECTOR, type, values.count, values.items)));
    }
    PUSH(arena, stager->staging.store, stmt_if(arena, location, takes_part, stmt_block(arena, stores), NULL));
}

static void add_slots(Stager *stager, long lines, long vectors)
{
    Arena *arena = stager->tile->arena;
    const Axis *axis = &stager->tile->kernel->axes[0];
    long across = vectors < axis->items ? vectors : axis->items, down = axis->items / across;
    bool one_line = across == axis->items;
    const Expr *own_line = one_line ? expr_index(arena, 0) : fold_constant(arena, OP_DIVIDE, axis->item, across),
               *own_vector = one_line ? axis->item : fold_constant(arena, OP_REMAINDER, axis->item, across);
    for (long line = 0; line < lines; line += down)
        for (long vector = 0; vector < vectors; vector += across) {
            const Expr *takes_part = expr_integer(arena, TYPE_BOOL, true);
            if (line + down > lines || axis->items % across)
                takes_part = fold_constant(arena, OP_LESS, own_line, line + down > lines ? lines - line : down);
            if (vector + across > vectors)
                takes_part =
                    fold(arena, OP_AND, takes_part, fold_constant(arena, OP_LESS, own_vector, vectors - vector));
            add_slot(stager, fold_constant(arena, OP_ADD, own_line, line),
                     fold_constant(arena, OP_MULTIPLY, fold_constant(arena, OP_ADD, own_vector, vector), stager->lanes),
                     takes_part);
        }
}

static bool find_counter(const Expr *expr, void *found)
{
    *(bool *)found |= expr->symbol && expr->symbol->storage == STORAGE_ITERATOR;
    return true;
}

/* Arithmetic on an element would make the work-item wait for it, so that is left until the store where it can be. */
static const Expr *source_of(Arena *arena, const Expr *value)
{
    AccessList reads = expr_accesses(arena, (Location){0}, value);
    const Expr *element = reads.items[0].element,
               *rest = expr_replace(arena, value, element, expr_zero(arena, element->type.scalar));
    bool moves = false;
    expr_visit(rest, find_counter, &moves);
    return moves || reads.items[0].scope || expr_may_fault(rest, (ExprList){0}) ? value : element;
}

Staging stage_value(const Tile *tile, const StagedValue *staged, const Expr *piece, const Expr *half,
                    StmtList *prologue)
{
    Arena *arena = tile->arena;
    const Edge *edge = &tile->edges[staged->side];
    long steps = tile->nest.steps * tile->shape.depth, width = (long)edge->items * edge->each;
    long by_step = stride_along(arena, staged->value, piece_loops(tile)),
         by_position = stride_along(arena, staged->value, edge->loops);
    Stager stager = {tile,
                     staged,
                     source_of(arena, staged->value),
                     piece,
                     half,
                     prologue,
                     .along_steps = width == 1 || (by_step && !by_position),
                     .lanes = 1};
    long length = stager.along_steps ? steps : width;
    bool is_contiguous =
        stager.along_steps ? by_step == 1 && !tile->nest.within.count : by_position == 1 && edge->loops.count == 1;
    if (is_contiguous && length % tile->shape.lanes == 0)
        stager.lanes = tile->shape.lanes;

    Staging *staging = &stager.staging;
    staging->pitch = stager.along_steps || tile->shape.matrix_units ? staged_pitch(&tile->shape, staged->side) : width;
    staging->half = steps * staging->pitch;
    staging->buffer = symbol_array(arena, arena_format(arena, "%s_tile", staged->variable->name), STORAGE_GROUP,
                                   staged->value->type.scalar, expr_index(arena, 2 * staging->half));
    PUSH(arena, tile->kernel->shared, staging->buffer);
    PUSH(arena, tile->kernel->aligned, staging->buffer);
    add_slots(&stager, stager.along_steps ? width : steps, length / stager.lanes);

    const Expr *is_full = fold(arena, OP_LESS_EQUAL, fold_constant(arena, OP_ADD, piece, tile->shape.depth),
                               tile->nest.depth->loop.upper);
    staging->is_full = fold(arena, OP_AND, edge->is_full, is_full);
    return *staging;
}
