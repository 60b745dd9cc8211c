/* Names that are free in C and taken in OpenCL C. */
#ifndef WHET_BACKENDS_OPENCL_RESERVED_H
#define WHET_BACKENDS_OPENCL_RESERVED_H

#include <stdbool.h>

bool opencl_reserved(const char *name);

#endif
