/* A work-item of a tiled kernel keeps its results' variables in registers: a vector for each of its rows and each of
 * its vectors of columns. Those are its *cells*. */
#ifndef WHET_BACKENDS_OPENCL_CELLS_H
#define WHET_BACKENDS_OPENCL_CELLS_H

#include "ast/passes/vectorize.h"
#include "backends/opencl/tile.h"

typedef struct {
    int row, vector;
    Spot spots[TILE_SIDES];
    SymbolList variables; /* one for each that the nest carries */
} Cell;

typedef struct {
    const Tile *tile;
    LIST(Cell) all; /* row by row */
} Cells;

Cells declare_cells(const Tile *tile, StmtList *statements);

/* Puts a cell's variables in the place of the nest's. stand_for() adds another such pair. */
Vectorizer vectorizer_for(const Cells *cells, const Cell *cell, const Stmt *block);
void stand_for(Vectorizer *vectorizer, const Symbol *original, const Symbol *vector);

const Stmt *in_cell(const Cells *cells, const Cell *cell, Vectorizer *vectorizer, const Stmt *block);

/* Appends `block` for each result that exists. It `starts` the variables, or else only reads them. */
void add_for_each_result(const Cells *cells, const Stmt *block, bool starts, StmtList *statements);

#endif
