/* Divides a scheduled region between the host and the device. */
#ifndef WHET_BACKENDS_OPENCL_PLAN_H
#define WHET_BACKENDS_OPENCL_PLAN_H

#include "ast/analysis/lifetimes.h"
#include "ast/passes/outlining.h"
#include "backends/opencl/kernel.h"

typedef struct {
    const Outline *outline;
    const Stmt *host;   /* a block: the loops and scalars that stay on the host, and the launches */
    KernelList kernels; /* with their parameters */
    StmtList launches;  /* for each kernel, the node that stands for its launch in `host` */
    StmtList sources;   /* for each kernel, the statement whose work it does; empty if it only completes another */
    SymbolList buffers; /* the arrays and scalars that live in the device's memory; of those that share, the first */
    Sharing sharing;    /* of the region's scratch arrays */
} Plan;

/* Returns false after refusing. */
bool plan_region(Pass *pass, const Outline *outline, Plan *plan);

#endif
