/* A work-group goes through the inner loop piece by piece. Each round fetches one piece and computes with the one
 * before, so one barrier a round is enough: a half of a buffer is stored only in the round after the one that last read
 * it. */
#include "backends/opencl/tiled_kernel.h"

#include "ast/simplify.h"
#include "ast/walk.h"
#include "backends/opencl/matrix_units.h"

typedef struct {
    Arena *arena;
    const Tile *tile;
    Location location;
    Cells cells;
    Staging *stagings; /* one for each staged value */
    const Expr *half;  /* of the buffers: the one that was filled last */
    const Expr *piece; /* the inner loop's counter where the round's fetch starts */
} Builder;

/* The cells hold the variables already. */
static const Stmt *assign_carried(Arena *arena, const Stmt *stmt, void *carried)
{
    if (stmt->kind != STMT_DECLARE || !symbols_contain(*(SymbolList *)carried, stmt->declare.symbol))
        return stmt;
    const Expr *variable = expr_variable(arena, stmt->declare.symbol), *value = stmt->declare.value;
    return stmt_assign(arena, stmt->location, variable, value ? value : expr_zero(arena, variable->type.scalar));
}

/* Declares the vectors of a staged value that this work-item needs in a step. Where the tile has a single position, one
 * vector holds `steps` steps. */
static ExprList read_step(const Builder *builder, int index, const Expr *step, int steps, StmtList *statements)
{
    Arena *arena = builder->arena;
    const StagedValue *staged = &builder->tile->nest.staged.items[index];
    const Edge *edge = &builder->tile->edges[staged->side];
    ExprList vectors = {0};
    for (int own = 0; own < edge->each; own += edge->lanes) {
        const Expr *element = staged_element(arena, &builder->stagings[index], builder->half, step,
                                             own_offset(builder->tile, staged->side, expr_index(arena, own)));
        PUSH(arena, vectors,
             declare_value(arena, statements, arena_format(arena, "%s_%d", staged->variable->name, own),
                           expr_with_type(arena, element, (Type){element->type.scalar, edge->lanes * steps})));
    }
    return vectors;
}

/* `vectors` has those of each staged value. The rows' start at lane `first_lane`. */
static void add_step(const Builder *builder, const Expr *piece, const Expr *step, const ExprList *vectors,
                     int first_lane, StmtList *statements)
{
    Arena *arena = builder->arena;
    const Tile *tile = builder->tile;
    const Stmt *work = tile->nest.work;
    StmtList loops = piece_loops(tile);
    ExprList counters = counters_in_step(tile, piece, step);
    for (int k = 0; k < loops.count; k++)
        work = stmt_replace_expr(arena, work, expr_variable(arena, loops.items[k]->loop.iterator), counters.items[k]);

    int lanes = tile->edges[ROWS].lanes;
    FOR_EACH (cell, builder->cells.all) {
        Vectorizer vectorizer = vectorizer_for(&builder->cells, cell, work);
        const Stmt *own = work;
        for (int k = 0; k < tile->nest.staged.count; k++) {
            const StagedValue *staged = &tile->nest.staged.items[k];
            const Expr *vector = vectors[k].items[staged->side == ROWS ? cell->row / lanes : cell->vector];
            if (staged->side == COLUMNS)
                stand_for(&vectorizer, staged->variable, vector->symbol);
            else
                own = stmt_replace_expr(
                    arena, own, expr_variable(arena, staged->variable),
                    vector->type.lanes > 1 ? expr_lane(arena, vector, first_lane + cell->row % lanes) : vector);
        }
        stmts_splice(arena, statements, in_cell(&builder->cells, cell, &vectorizer, own));
    }
}

/* The first `count` runs of `together` steps, in the piece that starts where the inner loop's counter is `piece`. */
static const Stmt *compute(const Builder *builder, const Expr *piece, const Expr *count, int together, int unroll)
{
    Arena *arena = builder->arena;
    const TiledNest *nest = &builder->tile->nest;
    const Expr *run = expr_variable(arena, symbol_iterator(arena, "step"));
    ExprList *vectors = NEW_ARRAY(arena, ExprList, nest->staged.count);
    StmtList body = {0};
    for (int lane = 0; lane < together; lane++) {
        const Expr *step = fold_constant(arena, OP_ADD, fold_constant(arena, OP_MULTIPLY, run, together), lane);
        for (int k = 0; k < nest->staged.count; k++) {
            bool by_row = nest->staged.items[k].side == ROWS;
            if (!by_row || lane == 0)
                vectors[k] = read_step(builder, k, step, by_row ? together : 1, &body);
        }
        add_step(builder, piece, step, vectors, lane, &body);
    }
    return counted_loop(arena, run, count, unroll, stmt_block(arena, body));
}

/* It is written out in full if the instruction cache holds it. */
static const Stmt *compute_whole_piece(const Builder *builder, const Expr *piece)
{
    enum { MOST_STEPS = 36, MOST_UPDATES = 2304, USUAL = 16, RUN = 4 };
    TileShape shape = builder->tile->shape;
    if (shape.matrix_units)
        return multiply_piece(&builder->cells, builder->stagings, builder->half);
    long steps = shape.depth * builder->tile->nest.steps, results = (long)shape.rows * shape.columns;
    int together = shape.row_items * shape.rows == 1 && steps % RUN == 0 ? RUN : 1;
    int unroll = steps <= MOST_STEPS && steps * results <= MOST_UPDATES ? (int)steps
                 : results > USUAL                                      ? USUAL / 2
                                                                        : USUAL;
    return compute(builder, piece, expr_index(builder->arena, steps / together), together, unroll / together);
}

/* The rounds from `first` to `end`. Where they are `steady`, everything that they fetch exists. */
static const Stmt *rounds(const Builder *builder, const Expr *first, const Expr *end, bool steady)
{
    Arena *arena = builder->arena;
    const Tile *tile = builder->tile;
    const Stmt *depth = tile->nest.depth;
    StmtList round = {0}, fetches = {0}, stores = {0};
    for (int k = 0; k < tile->nest.staged.count; k++) {
        const Staging *staging = &builder->stagings[k];
        const Stmt *quick = stmt_block(arena, staging->quick);
        stmts_splice(arena, &round, stmt_block(arena, staging->registers));
        stmts_splice(
            arena, &fetches,
            steady ? quick
                   : stmt_if(arena, builder->location, staging->is_full, quick, stmt_block(arena, staging->careful)));
        stmts_splice(arena, &stores, stmt_block(arena, staging->store));
    }
    stmts_splice(arena, &round, stmt_block(arena, fetches));
    const Stmt *work =
        compute_whole_piece(builder, fold_constant(arena, OP_SUBTRACT, builder->piece, tile->shape.depth));
    PUSH(arena, round,
         stmt_if(arena, builder->location, fold(arena, OP_GREATER, builder->piece, depth->loop.lower), work, NULL));
    PUSH(arena, round,
         stmt_assign(arena, builder->location, builder->half, fold_constant(arena, OP_BIT_XOR, builder->half, 1)));
    stmts_splice(arena, &round, stmt_block(arena, stores));
    PUSH(arena, round, stmt_barrier(arena));
    return stmt_clone(arena, stmt_for(arena, builder->location, builder->piece->symbol, first, end, tile->shape.depth,
                                      stmt_block(arena, round)));
}

/* A full tile takes its whole pieces in a loop that has no tests. The last piece may be short, or empty. */
static const Stmt *all_pieces(Builder *builder, StmtList *prologue)
{
    Arena *arena = builder->arena;
    const Tile *tile = builder->tile;
    long depth = tile->shape.depth;
    const Expr *lower = tile->nest.depth->loop.lower;
    const Expr *end = declare_value(arena, prologue, "end",
                                    simplify(arena, expr_select(arena, tile->has_results, tile->nest.depth->loop.upper,
                                                                fold_constant(arena, OP_SUBTRACT, lower, 1))));
    builder->piece = expr_variable(arena, symbol_iterator(arena, "piece"));
    builder->half = declare_value(arena, prologue, "filled", expr_index(arena, 0));
    builder->stagings = NEW_ARRAY(arena, Staging, tile->nest.staged.count);
    const Expr *is_full = fold(arena, OP_LESS, lower, end);
    for (int k = 0; k < tile->nest.staged.count; k++) {
        const StagedValue *staged = &tile->nest.staged.items[k];
        builder->stagings[k] = stage_value(tile, staged, builder->piece, builder->half, prologue);
        is_full = fold(arena, OP_AND, is_full, tile->edges[staged->side].is_full);
    }
    const Expr *length = fold(arena, OP_SUBTRACT, end, lower),
               *left = fold_constant(arena, OP_REMAINDER, length, depth);
    const Expr *whole = declare_value(
        arena, prologue, "steady_pieces",
        expr_select(arena, is_full, fold_constant(arena, OP_DIVIDE, length, depth), expr_index(arena, 0)));
    const Expr *steady_end = fold(arena, OP_ADD, lower, fold_constant(arena, OP_MULTIPLY, whole, depth));

    StmtList statements = {0};
    PUSH(arena, statements, rounds(builder, lower, steady_end, true));
    PUSH(arena, statements, rounds(builder, steady_end, fold_constant(arena, OP_ADD, end, 1), false));
    if (depth > 1)
        PUSH(arena, statements,
             compute(builder, fold(arena, OP_SUBTRACT, end, left),
                     fold_constant(arena, OP_MULTIPLY, left, tile->nest.steps), 1, 1));
    const Stmt *nest = stmt_block(arena, statements);
    for (int k = tile->nest.around.count; k-- > 0;)
        nest = loop_with_body(arena, tile->nest.around.items[k], nest);
    return nest;
}

bool lower_tiles(Pass *pass, const Stmt *top, KernelList *kernels)
{
    Arena *arena = pass->arena;
    const Stmt *columns = top;
    while (!columns->loop.schedule.tile)
        columns = only_inner_loop(columns);
    TiledNest nest;
    if (!find_tiled_nest(pass, top, columns->loop.iterator, &nest) ||
        !require_fitting_shape(pass, top, *columns->loop.schedule.tile, &nest))
        return false;
    StmtList statements = {0};
    Tile tile = tile_new(arena, &nest, *columns->loop.schedule.tile, &statements);
    Builder builder = {arena, &tile, top->location, .cells = declare_cells(&tile, &statements)};
    add_for_each_result(&builder.cells, stmt_rewrite(arena, nest.before, assign_carried, &nest.carried), true,
                        &statements);
    const Stmt *pieces = all_pieces(&builder, &statements);
    stmts_splice(arena, &statements, pieces);
    add_for_each_result(&builder.cells, nest.after, false, &statements);
    tile.kernel->body = simplify_stmt(arena, stmt_block(arena, statements));
    PUSH(arena, *kernels, tile.kernel);
    return true;
}
