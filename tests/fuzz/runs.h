/* Calls the reference and a variant on the same random arguments, and compares all the memory that they can reach.
 *
 * The reference runs first, in roomy blocks, and notes the range of each that it touches. The variant then gets only
 * those ranges, with one end against a page that faults. */
#ifndef WHET_TESTS_FUZZ_RUNS_H
#define WHET_TESTS_FUZZ_RUNS_H

#include "tests/fuzz/programs.h"

#include <whet/variant.h>

enum { INDEX_BLOCK, SHAPE_BLOCK, OUT_BLOCK, FIRST_ARRAY, BLOCK_COUNT = FIRST_ARRAY + MOST_ARRAYS };
typedef struct {
    long sizes[SIZE_COUNT];
    uint64_t seed; /* of the data */
    bool special;  /* with NaN, infinities and denormals */
    bool guard_start;
    int alias, aliased, shift; /* if they differ, array `alias` starts `shift` elements into `aliased` */
} Run;

typedef LIST(Run) RunList;

/* As in REFERENCE_SUPPORT. `low` and `high` bound the bytes that were touched. */
typedef struct {
    char *memory;
    long bytes, low, high;
    long filled; /* the reference gets its numbers as it comes near them */
} Block;

/* A reference's results. It lies in shared memory, as do its blocks. */
typedef struct {
    Block blocks[BLOCK_COUNT];
    long result;
} Trace;

/* A run that is undefined ends the process that calls its reference. */
typedef long ReferenceEntry(Block *blocks, void (*reach)(void *data, long block), void *data, void *const *arguments);
typedef void VariantEntry(whet_context_1 *context, void *const *arguments, void *result);

/* C that must come before the preamble of any reference. */
extern const char REFERENCE_SUPPORT[];

/* The function with its accesses traced, and its ReferenceEntry. */
const char *reference_text(Arena *arena, const Function *function);

/* A `large` run has sizes that are worth threads. */
Run random_run(Random *random, const Function *function, bool large);

/* Anonymous memory, for munmap. Aborts if there is none. */
char *map(long bytes, int protection, int sharing);

/* Empty blocks for one run, for trace_free. */
Trace *trace_new(const Function *function, const Run *run);

/* Unmaps the trace and its blocks. */
void trace_free(Trace *trace);

/* Fills the blocks and calls the reference on them. Call it in a child. */
void run_reference(ReferenceEntry *entry, const Function *function, const Run *run, Trace *trace);

/* Returns the first difference from the trace, or NULL. Call it in a child: it may fault, and unmaps nothing. */
const char *run_variant(Arena *arena, VariantEntry *entry, whet_context_1 *context, const Function *function,
                        const Run *run, const Trace *trace);

#endif
