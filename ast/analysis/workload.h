/* Counts what a region does at the tuned sizes, as it is written. The counts are for people, and steer nothing. */
#ifndef WHET_AST_ANALYSIS_WORKLOAD_H
#define WHET_AST_ANALYSIS_WORKLOAD_H

#include "ast/analysis/analyzer.h"
#include "ast/evaluate.h"

/* What a loop counts for when its bounds are not known. */
enum { UNKNOWN_TRIPS = 16 };

typedef struct {
    const Symbol *array;
    double reads, writes; /* each time counts */
    bool read_first;      /* so its old contents are needed */
    double span;          /* elements from the first that it may touch to the last; INFINITY if that is not known */
    bool span_is_exact;
} ArrayUse;

typedef struct {
    double float_operations, double_operations; /* an FMA is two; signs, casts and integers are free */
    LIST(ArrayUse) arrays;                      /* the STORAGE_OUTER ones */
    bool has_slow_operations;                   /* divisions, roots or library calls, which count as one each */
    bool guessed_trips, guessed_branches;
} Workload;

/* What one node counts for, without its operands. */
int float_operations_of(const Expr *expr);

/* `contents` gives the elements of integer arrays where they are known, and may be NULL. */
Workload count_workload(Analyzer *analyzer, const Region *region, Lookup contents, void *data);

#endif
