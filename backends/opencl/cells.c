/* The nest's statements run once for each cell, so every result takes its steps in the original's order. In a tile at
 * the edge, the statements around the inner loops run one result at a time, through a private array. */
#include "backends/opencl/cells.h"

#include "ast/simplify.h"
#include "ast/walk.h"

Cells declare_cells(const Tile *tile, StmtList *statements)
{
    Arena *arena = tile->arena;
    Cells cells = {.tile = tile};
    for (int row = 0; row < tile->shape.rows; row++) {
        Spot across = spot_at(tile, ROWS, own_offset(tile, ROWS, expr_index(arena, row)), statements);
        for (int vector = 0; vector < tile->shape.columns / tile->shape.lanes; vector++) {
            const Expr *offset = own_offset(tile, COLUMNS, expr_index(arena, (long)vector * tile->shape.lanes));
            Spot down = row ? cells.all.items[vector].spots[COLUMNS] : spot_at(tile, COLUMNS, offset, statements);
            Cell cell = {row, vector, .spots = {across, down}};
            FOR_EACH (variable, tile->nest.carried) {
                const Symbol *own = symbol_new(arena, arena_format(arena, "%s_%d_%d", (*variable)->name, row, vector),
                                               STORAGE_LOCAL, (Type){(*variable)->type.scalar, tile->shape.lanes});
                PUSH(arena, cell.variables, own);
                PUSH(arena, *statements, stmt_declare(arena, tile->kernel->location, own, NULL));
            }
            PUSH(arena, cells.all, cell);
        }
    }
    return cells;
}

void stand_for(Vectorizer *vectorizer, const Symbol *original, const Symbol *vector)
{
    Widened widened = {.original = original};
    PUSH(vectorizer->arena, widened.copies, vector);
    PUSH(vectorizer->arena, vectorizer->widened, widened);
    PUSH(vectorizer->arena, vectorizer->varying, original);
}

Vectorizer vectorizer_for(const Cells *cells, const Cell *cell, const Stmt *block)
{
    const Tile *tile = cells->tile;
    StmtList columns = tile->nest.sides[COLUMNS];
    Vectorizer vectorizer = {cells->tile->arena,
                             columns.items[columns.count - 1]->loop.iterator,
                             1,
                             tile->shape.lanes,
                             1,
                             expr_index(cells->tile->arena, tile->shape.lanes),
                             .varying = stmt_declared(cells->tile->arena, block)};
    PUSH(cells->tile->arena, vectorizer.varying, vectorizer.iterator);
    for (int k = 0; k < cell->variables.count; k++)
        stand_for(&vectorizer, tile->nest.carried.items[k], cell->variables.items[k]);
    return vectorizer;
}

const Stmt *in_cell(const Cells *cells, const Cell *cell, Vectorizer *vectorizer, const Stmt *block)
{
    block = stmt_at_spot(cells->tile, &cell->spots[ROWS], block);
    return stmt_at_spot(cells->tile, &cell->spots[COLUMNS], vectorize_block(vectorizer, block));
}

static const Stmt *in_all_cells(const Cells *cells, const Stmt *block)
{
    StmtList statements = {0};
    FOR_EACH (cell, cells->all) {
        Vectorizer vectorizer = vectorizer_for(cells, cell, block);
        stmts_splice(cells->tile->arena, &statements, in_cell(cells, cell, &vectorizer, block));
    }
    return stmt_block(cells->tile->arena, statements);
}

/* `block` for each result that exists. It `starts` the variables, or else only reads them. */
static const Stmt *one_by_one(const Cells *cells, const Stmt *block, bool starts)
{
    Arena *arena = cells->tile->arena;
    const Tile *tile = cells->tile;
    const Expr *result = expr_variable(arena, symbol_iterator(arena, "result")),
               *count = expr_index(arena, (long)tile->shape.rows * tile->shape.columns);
    StmtList statements = {0}, body = {0}, moves = {0};
    for (int k = 0; k < tile->nest.carried.count; k++) {
        const Symbol *variable = tile->nest.carried.items[k];
        const Symbol *all = symbol_array(arena, arena_format(arena, "%s_all", variable->name), STORAGE_LOCAL,
                                         variable->type.scalar, count);
        const Expr *own = expr_element_at(arena, all, result);
        PUSH(arena, statements, stmt_declare(arena, cells->tile->kernel->location, all, NULL));
        if (starts)
            PUSH(arena, body,
                 stmt_assign(arena, cells->tile->kernel->location, own, expr_zero(arena, own->type.scalar)));
        block = stmt_replace_expr(arena, block, expr_variable(arena, variable), own);
        FOR_EACH (cell, cells->all) {
            const Expr *vector = expr_variable(arena, cell->variables.items[k]),
                       *first = expr_index(arena, (cell - cells->all.items) * tile->shape.lanes),
                       *part = expr_with_type(arena, expr_element_at(arena, all, first), vector->type);
            PUSH(arena, moves,
                 stmt_assign(arena, cells->tile->kernel->location, starts ? vector : part, starts ? part : vector));
        }
    }
    Spot row = spot_at(tile, ROWS, own_offset(tile, ROWS, fold_constant(arena, OP_DIVIDE, result, tile->shape.columns)),
                       &body);
    Spot column =
        spot_at(tile, COLUMNS,
                own_offset(tile, COLUMNS, fold_constant(arena, OP_REMAINDER, result, tile->shape.columns)), &body);
    block = stmt_at_spot(tile, &row, stmt_at_spot(tile, &column, stmt_clone(arena, block)));
    PUSH(arena, body, stmt_if(arena, cells->tile->kernel->location, result_exists(tile, &row, &column), block, NULL));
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
void add_for_each_result(const Cells *cells, const Stmt *block, bool starts, StmtList *statements)
{
    Arena *arena = cells->tile->arena;
    const Tile *tile = cells->tile;
    bool risky = false;
    stmt_visit_exprs(block, find_risk, &risky);
    if (!risky) {
        stmts_splice(arena, statements, in_all_cells(cells, block));
        return;
    }
    PUSH(arena, *statements,
         stmt_if(arena, cells->tile->kernel->location, tile->is_whole, in_all_cells(cells, block), NULL));
    const Expr *is_partial = expr_unary(arena, OP_NOT, tile->is_whole);
    PUSH(arena, *statements,
         stmt_if(arena, cells->tile->kernel->location,
                 starts ? is_partial : fold(arena, OP_AND, tile->has_results, is_partial),
                 one_by_one(cells, block, starts), NULL));
}
