/* Products of doubles on NVIDIA's matrix units. One instruction takes four steps for two rows and one vector of columns
 * in each work-item of a warp. */
#ifndef WHET_BACKENDS_OPENCL_MATRIX_UNITS_H
#define WHET_BACKENDS_OPENCL_MATRIX_UNITS_H

#include "backends/opencl/cells.h"
#include "backends/opencl/staging.h"

/* All the steps of the piece in that half of the buffers. */
const Stmt *multiply_piece(const Cells *cells, const Staging *stagings, const Expr *half);

/* The OpenCL C function that OP_MATRIX_STEP calls. */
extern const char MATRIX_STEP_FUNCTION[];

#endif
