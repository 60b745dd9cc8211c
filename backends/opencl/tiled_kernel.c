/* A work-item keeps its results' variables in registers: a vector for each of its rows and each of its vectors of
 * columns. It runs the nest's statements once for each such *cell*, so every result takes its steps in the original's
 * order. In a tile at the edge, the statements around the inner loops run one result at a time, through a private
 * array. */
#include "backends/opencl/tiled_kernel.h"

#include "ast/passes/vectorize.h"
#include "ast/simplify.h"
#include "ast/walk.h"
#include "backends/opencl/staging.h"

typedef struct {
    int row, vector;
    Spot spots[TILE_SIDES];
    SymbolList variables; /* one for each that the nest carries */
} Cell;

typedef struct {
    Arena *arena;
    Tile tile;
    Location location;
    LIST(Cell) cells;
    Staging *stagings; /* one for each staged value */
    const Expr *half;  /* of the buffers: the one that was filled last */
} Builder;

static void declare_cells(Builder *builder, StmtList *statements)
{
    Arena *arena = builder->arena;
    const Tile *tile = &builder->tile;
    for (int row = 0; row < tile->shape.rows; row++) {
        Spot across = spot_at(tile, ROWS, own_offset(tile, ROWS, expr_index(arena, row)), statements);
        for (int vector = 0; vector < tile->shape.columns / tile->shape.lanes; vector++) {
            const Expr *offset = own_offset(tile, COLUMNS, expr_index(arena, (long)vector * tile->shape.lanes));
            Spot down = row ? builder->cells.items[vector].spots[COLUMNS] : spot_at(tile, COLUMNS, offset, statements);
            Cell cell = {row, vector, .spots = {across, down}};
            FOR_EACH (variable, tile->nest.carried) {
                const Symbol *own = symbol_new(arena, arena_format(arena, "%s_%d_%d", (*variable)->name, row, vector),
                                               STORAGE_LOCAL, (Type){(*variable)->type.scalar, tile->shape.lanes});
                PUSH(arena, cell.variables, own);
                PUSH(arena, *statements, stmt_declare(arena, builder->location, own, NULL));
            }
            PUSH(arena, builder->cells, cell);
        }
    }
}

static void stand_for(Vectorizer *vectorizer, const Symbol *original, const Symbol *vector)
{
    Widened widened = {.original = original};
    PUSH(vectorizer->arena, widened.copies, vector);
    PUSH(vectorizer->arena, vectorizer->widened, widened);
    PUSH(vectorizer->arena, vectorizer->varying, original);
}

static Vectorizer vectorizer_for(const Builder *builder, const Cell *cell, const Stmt *block)
{
    const Tile *tile = &builder->tile;
    StmtList columns = tile->nest.sides[COLUMNS];
    Vectorizer vectorizer = {builder->arena,
                             columns.items[columns.count - 1]->loop.iterator,
                             1,
                             tile->shape.lanes,
                             1,
                             expr_index(builder->arena, tile->shape.lanes),
                             .varying = stmt_declared(builder->arena, block)};
    PUSH(builder->arena, vectorizer.varying, vectorizer.iterator);
    for (int k = 0; k < cell->variables.count; k++)
        stand_for(&vectorizer, tile->nest.carried.items[k], cell->variables.items[k]);
    return vectorizer;
}

static const Stmt *in_cell(const Builder *builder, const Cell *cell, Vectorizer *vectorizer, const Stmt *block)
{
    block = stmt_at_spot(&builder->tile, &cell->spots[ROWS], block);
    return stmt_at_spot(&builder->tile, &cell->spots[COLUMNS], vectorize_block(vectorizer, block));
}

static const Stmt *in_all_cells(const Builder *builder, const Stmt *block)
{
    StmtList statements = {0};
    FOR_EACH (cell, builder->cells) {
        Vectorizer vectorizer = vectorizer_for(builder, cell, block);
        stmts_splice(builder->arena, &statements, in_cell(builder, cell, &vectorizer, block));
    }
    return stmt_block(builder->arena, statements);
}

static const Stmt *counted_loop(Arena *arena, const Expr *counter, const Expr *count, int unroll, const Stmt *body)
{
    Stmt *loop =
        stmt_copy(arena, stmt_for(arena, body->location, counter->symbol, expr_index(arena, 0), count, 1, body));
    loop->loop.schedule.unroll = unroll;
    return loop;
}

/* `block` for each result that exists. It `starts` the variables, or else only reads them. */
static const Stmt *one_by_one(const Builder *builder, const Stmt *block, bool starts)
{
    Arena *arena = builder->arena;
    const Tile *tile = &builder->tile;
    const Expr *result = expr_variable(arena, symbol_iterator(arena, "result")),
               *count = expr_index(arena, (long)tile->shape.rows * tile->shape.columns);
    StmtList statements = {0}, body = {0}, moves = {0};
    for (int k = 0; k < tile->nest.carried.count; k++) {
        const Symbol *variable = tile->nest.carried.items[k];
        const Symbol *all = symbol_array(arena, arena_format(arena, "%s_all", variable->name), STORAGE_LOCAL,
                                         variable->type.scalar, count);
        const Expr *own = expr_element_at(arena, all, result);
        PUSH(arena, statements, stmt_declare(arena, builder->location, all, NULL));
        if (starts)
            PUSH(arena, body,
                 stmt_assign(arena, builder->location, own, expr_cast(arena, own->type.scalar, expr_index(arena, 0))));
        block = stmt_replace_expr(arena, block, expr_variable(arena, variable), own);
        FOR_EACH (cell, builder->cells) {
            const Expr *vector = expr_variable(arena, cell->variables.items[k]),
                       *first = expr_index(arena, (cell - builder->cells.items) * tile->shape.lanes),
                       *part = expr_with_type(arena, expr_element_at(arena, all, first), vector->type);
            PUSH(arena, moves, stmt_assign(arena, builder->location, starts ? vector : part, starts ? part : vector));
        }
    }
    Spot row = spot_at(tile, ROWS, own_offset(tile, ROWS, fold_constant(arena, OP_DIVIDE, result, tile->shape.columns)),
                       &body);
    Spot column =
        spot_at(tile, COLUMNS,
                own_offset(tile, COLUMNS, fold_constant(arena, OP_REMAINDER, result, tile->shape.columns)), &body);
    block = stmt_at_spot(tile, &row, stmt_at_spot(tile, &column, stmt_clone(arena, block)));
    PUSH(arena, body, stmt_if(arena, builder->location, result_exists(tile, &row, &column), block, NULL));
    const Stmt *loop = counted_loop(arena, result, count, 1, stmt_block(arena, body)),
               *all_moves = stmt_block(arena, moves);
    stmts_splice(arena, &statements, starts ? loop : all_moves);
    stmts_splice(arena, &statements, starts ? all_moves : loop);
    return stmt_block(arena, statements);
}

static bool find_risk(const Expr *expr, void *found)
{
    *(bool *)found |= expr->kind == EXPR_ELEMENT || (expr->symbol && expr->symbol->storage == STORAGE_ITERATOR) ||
                      expr_may_fault(expr, (ExprList){0});
    return true;
}

/* The two forms are separate statements, so that only the first gets an aligned copy. */
static void add_for_each_result(const Builder *builder, const Stmt *block, bool starts, StmtList *statements)
{
    Arena *arena = builder->arena;
    const Tile *tile = &builder->tile;
    bool risky = false;
    stmt_visit_exprs(block, find_risk, &risky);
    if (!risky) {
        stmts_splice(arena, statements, in_all_cells(builder, block));
        return;
    }
    PUSH(arena, *statements, stmt_if(arena, builder->location, tile->is_whole, in_all_cells(builder, block), NULL));
    const Expr *is_partial = expr_unary(arena, OP_NOT, tile->is_whole);
    PUSH(arena, *statements,
         stmt_if(arena, builder->location, starts ? is_partial : fold(arena, OP_AND, tile->has_results, is_partial),
                 one_by_one(builder, block, starts), NULL));
}

/* The cells hold the variables already. */
static const Stmt *assign_carried(Arena *arena, const Stmt *stmt, void *carried)
{
    if (stmt->kind != STMT_DECLARE || !symbols_contain(*(SymbolList *)carried, stmt->declare.symbol))
        return stmt;
    const Expr *variable = expr_variable(arena, stmt->declare.symbol), *value = stmt->declare.value;
    return stmt_assign(arena, stmt->location, variable,
                       value ? value : expr_cast(arena, variable->type.scalar, expr_index(arena, 0)));
}

/* Declares the vectors of a staged value that this work-item needs in a step. */
static ExprList read_step(const Builder *builder, int index, const Expr *step, StmtList *statements)
{
    Arena *arena = builder->arena;
    const StagedValue *staged = &builder->tile.nest.staged.items[index];
    const Edge *edge = &builder->tile.edges[staged->side];
    ExprList vectors = {0};
    for (int own = 0; own < edge->each; own += edge->lanes) {
        const Expr *element = staged_element(arena, &builder->stagings[index], builder->half, step,
                                             own_offset(&builder->tile, staged->side, expr_index(arena, own)));
        PUSH(arena, vectors,
             declare_value(arena, statements, arena_format(arena, "%s_%d", staged->variable->name, own),
                           expr_with_type(arena, element, (Type){element->type.scalar, edge->lanes})));
    }
    return vectors;
}

/* The first `count` steps of the piece that starts where the inner loop's counter is `piece`. */
static const Stmt *compute(const Builder *builder, const Expr *piece, const Expr *count, int unroll)
{
    Arena *arena = builder->arena;
    const Tile *tile = &builder->tile;
    const Expr *step = expr_variable(arena, symbol_iterator(arena, "step"));
    const Stmt *work = tile->nest.work;
    StmtList loops = piece_loops(tile), body = {0};
    ExprList counters = counters_in_step(tile, piece, step),
             *vectors = NEW_ARRAY(arena, ExprList, tile->nest.staged.count);
    for (int k = 0; k < loops.count; k++)
        work = stmt_replace_expr(arena, work, expr_variable(arena, loops.items[k]->loop.iterator), counters.items[k]);
    for (int k = 0; k < tile->nest.staged.count; k++)
        vectors[k] = read_step(builder, k, step, &body);

    int lanes = tile->edges[ROWS].lanes;
    FOR_EACH (cell, builder->cells) {
        Vectorizer vectorizer = vectorizer_for(builder, cell, work);
        const Stmt *own = work;
        for (int k = 0; k < tile->nest.staged.count; k++) {
            const StagedValue *staged = &tile->nest.staged.items[k];
            const Expr *vector = vectors[k].items[staged->side == ROWS ? cell->row / lanes : cell->vector];
            if (staged->side == COLUMNS)
                stand_for(&vectorizer, staged->variable, vector->symbol);
            else
                own = stmt_replace_expr(arena, own, expr_variable(arena, staged->variable),
                                        lanes > 1 ? expr_lane(arena, vector, cell->row % lanes) : vector);
        }
        stmts_splice(arena, &body, in_cell(builder, cell, &vectorizer, own));
    }
    return counted_loop(arena, step, count, unroll, stmt_block(arena, body));
}

/* A whole piece if the instruction cache holds it. */
static int unrolling(TileShape shape, long steps)
{
    enum { MOST_STEPS = 36, MOST_UPDATES = 2304, USUAL = 8 };
    return steps <= MOST_STEPS && steps * shape.rows * shape.columns <= MOST_UPDATES ? (int)steps : USUAL;
}

/* Each round fetches one piece and computes with the one before, so one barrier a round is enough: a half is stored
 * only in the round after the one that last read it. The last piece may be short, or empty. */
static const Stmt *all_pieces(Builder *builder, StmtList *prologue)
{
    Arena *arena = builder->arena;
    const Tile *tile = &builder->tile;
    long depth = tile->shape.depth, steps = depth * tile->nest.steps;
    const Expr *piece = expr_variable(arena, symbol_iterator(arena, "piece")), *lower = tile->nest.depth->loop.lower;
    const Expr *end = declare_value(arena, prologue, "end",
                                    simplify(arena, expr_select(arena, tile->has_results, tile->nest.depth->loop.upper,
                                                                fold_constant(arena, OP_SUBTRACT, lower, 1))));
    builder->half = declare_value(arena, prologue, "filled", expr_index(arena, 0));
    builder->stagings = NEW_ARRAY(arena, Staging, tile->nest.staged.count);
    StmtList round = {0}, statements = {0};
    for (int k = 0; k < tile->nest.staged.count; k++) {
        builder->stagings[k] = stage_value(tile, &tile->nest.staged.items[k], piece, builder->half, prologue);
        stmts_splice(arena, &round, stmt_block(arena, builder->stagings[k].fetch));
    }
    const Stmt *full = compute(builder, fold_constant(arena, OP_SUBTRACT, piece, depth), expr_index(arena, steps),
                               unrolling(tile->shape, steps));
    PUSH(arena, round, stmt_if(arena, builder->location, fold(arena, OP_GREATER, piece, lower), full, NULL));
    PUSH(arena, round,
         stmt_assign(arena, builder->location, builder->half, fold_constant(arena, OP_BIT_XOR, builder->half, 1)));
    for (int k = 0; k < tile->nest.staged.count; k++)
        stmts_splice(arena, &round, stmt_block(arena, builder->stagings[k].store));
    PUSH(arena, round, stmt_barrier(arena));
    PUSH(arena, statements,
         stmt_for(arena, builder->location, piece->symbol, lower, fold_constant(arena, OP_ADD, end, 1), depth,
                  stmt_block(arena, round)));

    const Expr *left = fold_constant(arena, OP_REMAINDER, fold(arena, OP_SUBTRACT, end, lower), depth);
    if (depth > 1)
        PUSH(arena, statements,
             compute(builder, fold(arena, OP_SUBTRACT, end, left),
                     fold_constant(arena, OP_MULTIPLY, left, tile->nest.steps), 1));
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
    if (!find_tiled_nest(pass, top, columns->loop.iterator, &nest))
        return false;
    StmtList statements = {0};
    Builder builder = {arena, tile_new(arena, &nest, *columns->loop.schedule.tile, &statements),
                       .location = top->location};
    declare_cells(&builder, &statements);
    add_for_each_result(&builder, stmt_rewrite(arena, nest.before, assign_carried, &nest.carried), true, &statements);
    const Stmt *pieces = all_pieces(&builder, &statements);
    stmts_splice(arena, &statements, pieces);
    add_for_each_result(&builder, nest.after, false, &statements);
    builder.tile.kernel->body = simplify_stmt(arena, stmt_block(arena, statements));
    PUSH(arena, *kernels, builder.tile.kernel);
    return true;
}
