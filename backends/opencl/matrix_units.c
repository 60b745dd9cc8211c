/* A warp is 8 by 4 work-items of the tile. The instruction pools their operands: each brings its own rows' values for
 * the step that its place along the columns picks, and for that step the value of the warp's column that its place
 * along the rows picks. */
#include "backends/opencl/matrix_units.h"

#include "ast/simplify.h"

const char MATRIX_STEP_FUNCTION[] =
    "double4 whet_matrix_step(double2 rows, double column, double2 upper, double2 lower)\n"
    "{\n"
    "    double a = upper.s0, b = upper.s1, c = lower.s0, d = lower.s1;\n"
    "    asm volatile(\"mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, "
    "{%0,%1,%2,%3};\"\n"
    "                 : \"+d\"(a), \"+d\"(b), \"+d\"(c), \"+d\"(d) : \"d\"(rows.s0), \"d\"(rows.s1), \"d\"(column));\n"
    "    return (double4)(a, b, c, d);\n"
    "}\n";

static const Expr *sum_of(const Cells *cells, int row, int vector)
{
    const Tile *tile = cells->tile;
    const Cell *cell = &cells->all.items[row * (tile->shape.columns / tile->shape.lanes) + vector];
    int index = 0;
    while (tile->nest.carried.items[index] != tile->nest.product.sum)
        index++;
    return expr_variable(tile->arena, cell->variables.items[index]);
}

static void add_instruction(const Cells *cells, int row, int vector, const Expr *rows, const Expr *column,
                            StmtList *body)
{
    Arena *arena = cells->tile->arena;
    const Expr *operands[] = {rows, column, sum_of(cells, row, vector), sum_of(cells, row + 1, vector)};
    const Expr *sums = declare_value(
        arena, body, "sums", expr_operation(arena, OP_MATRIX_STEP, (Type){TYPE_F64, 4}, COUNT_OF(operands), operands));
    for (int k = 0; k < 2; k++) {
        const Expr *lanes[] = {expr_lane(arena, sums, 2 * k), expr_lane(arena, sums, 2 * k + 1)},
                   *sum = operands[2 + k];
        PUSH(arena, *body,
             stmt_assign(arena, cells->tile->kernel->location, sum,
                         expr_operation(arena, OP_VECTOR, sum->type, 2, lanes)));
    }
}

const Stmt *multiply_piece(const Cells *cells, const Staging *stagings, const Expr *half)
{
    const Tile *tile = cells->tile;
    Arena *arena = tile->arena;
    int by_row = tile->nest.staged.items[0].side == ROWS ? 0 : 1;
    const Expr *run = expr_variable(arena, symbol_iterator(arena, "step")),
               *along = fold_constant(arena, OP_REMAINDER, tile->edges[COLUMNS].item, MATRIX_COLUMN_ITEMS),
               *down = fold_constant(arena, OP_REMAINDER, tile->edges[ROWS].item, MATRIX_ROW_ITEMS);
    const Expr *step = fold(arena, OP_ADD, fold_constant(arena, OP_MULTIPLY, run, MATRIX_STEPS), along),
               *shift = fold(arena, OP_SUBTRACT, down, fold_constant(arena, OP_MULTIPLY, along, tile->shape.lanes));
    StmtList body = {0};
    ExprList columns = {0};
    for (int own = 0; own < tile->shape.columns; own += tile->shape.lanes) {
        const Expr *offset = fold(arena, OP_ADD, own_offset(tile, COLUMNS, expr_index(arena, own)), shift);
        PUSH(arena, columns,
             declare_value(arena, &body, "column", staged_element(arena, &stagings[1 - by_row], half, step, offset)));
    }
    for (int row = 0; row < tile->shape.rows; row += 2) {
        const Expr *pair = expr_with_type(
            arena, staged_element(arena, &stagings[by_row], half, step, own_offset(tile, ROWS, expr_index(arena, row))),
            (Type){TYPE_F64, 2});
        pair = declare_value(arena, &body, "rows",
                             tile->nest.product.subtracts ? expr_unary(arena, OP_NEGATE, pair) : pair);
        for (int vector = 0; vector < columns.count; vector++)
            add_instruction(cells, row, vector, pair, columns.items[vector], &body);
    }
    long runs = tile->shape.depth * tile->nest.steps / MATRIX_STEPS;
    return counted_loop(arena, run, expr_index(arena, runs), (int)(runs < 8 ? runs : 8), stmt_block(arena, body));
}
