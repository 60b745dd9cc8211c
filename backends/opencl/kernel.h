/* A kernel: a tree that one work-item runs, and the shape of its launch. */
#ifndef WHET_BACKENDS_OPENCL_KERNEL_H
#define WHET_BACKENDS_OPENCL_KERNEL_H

#include "ast/passes/lower_lanes.h"

enum { MAX_DIMENSIONS = 3 };

/* One dimension of a launch. */
typedef struct {
    int items;                /* in a group */
    const Expr *groups;       /* for the host to evaluate; with 0 or less nothing is launched */
    const Expr *group, *item; /* variables that hold the work-item's place */
} Axis;

typedef enum {
    PASS_VALUE,  /* of `value`, as the host sees it */
    PASS_BUFFER, /* that holds `source` */
    PASS_SHIFT,  /* where element 0 of `source` is in its buffer */
} Passing;

typedef struct {
    const Symbol *symbol; /* as the kernel knows it */
    Passing passing;
    const Expr *value;
    const Symbol *source;
} KernelParameter;

/* Another name for a buffer, under which its vectors are known to be aligned. */
typedef struct {
    const Symbol *view, *buffer;
} AlignedView;

typedef struct {
    Location location;
    const Stmt *body; /* a block */
    int dimensions;
    Axis axes[MAX_DIMENSIONS];
    bool cooperative;    /* its work-items may hand each other values through the buffers, across a barrier */
    bool picks_arrays;   /* a condition may pick which array is read, and one of those is written */
    SymbolList shared;   /* what lives in local memory; the body does not declare it */
    SymbolList aligned;  /* those of them whose vectors all start at a multiple of their length */
    SymbolList partials; /* scratch arrays that it fills for the next kernel; their lengths follow the launch's */

    LIST(KernelParameter) parameters;
    LIST(AlignedView) views;
} Kernel;

typedef LIST(Kernel *) KernelList;

/* With no body yet, and one work-item in one group along each axis. */
Kernel *kernel_new(Arena *arena, Location location, int dimensions);

long kernel_group_size(const Kernel *kernel);

/* The work-item's number in its group, over all the dimensions. */
const Expr *kernel_item(Arena *arena, const Kernel *kernel);

/* Appends the declaration of a new variable, and returns that. */
const Expr *declare_value(Arena *arena, StmtList *statements, const char *name, const Expr *value);

bool has_barrier(const Stmt *stmt);

/* Whether the statement holds, or is, a spread loop. */
bool has_spread_loop(const Stmt *stmt);

/* `count` / `divisor` rounded up, where that is positive; otherwise 0 or less. */
const Expr *divide_up(Arena *arena, const Expr *count, long divisor);

/* The loop with no schedule. */
Stmt *plain_loop(Arena *arena, const Stmt *loop);

/* A loop from 0 to `count`, of which the kernel's compiler is to write out `unroll` iterations. */
const Stmt *counted_loop(Arena *arena, const Expr *counter, const Expr *count, int unroll, const Stmt *body);

/* A work-item's share of a plain loop: every `stride`th step from step number `first`, and at most `depth` of them.
 * A `depth` of 0 sets no limit. */
const Stmt *share_of_loop(Arena *arena, const Stmt *loop, const Expr *first, long stride, long depth);

/* Runs `stmt` in the work-items where `place` is 0. */
const Stmt *only_in_first(Arena *arena, const Expr *place, const Stmt *stmt);

/* lockstep_loop(), which for a loop with no lanes or copies gives `main` alone. */
Lockstep loop_parts(Arena *arena, const Stmt *loop);

#endif
