/* The pieces of opencl_write(), for a variant that has a program for each of several devices. */
#ifndef WHET_BACKENDS_OPENCL_WRITE_H
#define WHET_BACKENDS_OPENCL_WRITE_H

#include "backends/backend.h"

typedef struct {
    const Device *device;
    const char *function; /* the user's, for messages */
    const char *prefix;
    OutlineList outlines;
    bool keeps; /* an array stays on the device from one outline to the next, until whet_cl2_forget is called */
    SymbolList host_arrays; /* writing adds those whose elements the host's code names */
} DeviceProgram;

/* Prints the launch helper and the lock. The caller is to define `prepare`, and to fill in the rest. */
BackendCode opencl_write_support(Text *text, const char *prefix);

/* Prints `PREFIX_cl_program` and each outline's function. Returns false after refusing. */
bool opencl_write_program(Pass *pass, DeviceProgram *program, Text *text);

#endif
