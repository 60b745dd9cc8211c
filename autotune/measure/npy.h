/* Reads NumPy's .npy files: versions 1 to 3, either byte order, C or Fortran order. */
#ifndef WHET_AUTOTUNE_MEASURE_NPY_H
#define WHET_AUTOTUNE_MEASURE_NPY_H

#include "ast/arena.h"
#include "ast/type.h"

typedef struct {
    const void *numbers; /* in C order, whatever the file's shape; never NULL */
    size_t count;
} NpyArray;

/* Reads the file as numbers of one type, converting if no value changes. Returns NULL, or else what is wrong with it.
 */
const char *npy_read(Arena *arena, const char *path, Scalar scalar, NpyArray *array);

#endif
