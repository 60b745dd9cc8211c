/* The passes that specializers call. whet/specializer.h says what each one does; loops are named by their iterators. */
#ifndef WHET_AST_PASSES_TRANSFORM_H
#define WHET_AST_PASSES_TRANSFORM_H

#include "ast/passes/pass.h"

/* distribution.c and fission.c */
const Region *factor_terms(Pass *pass, const Region *region, const Symbol *iterator);
const Region *expand_products(Pass *pass, const Region *region, const Symbol *iterator);
const Region *factor_out_of_sum(Pass *pass, const Region *region, const Symbol *iterator);
const Region *isolate_loop(Pass *pass, const Region *region, const Symbol *iterator, const Symbol *inner_iterator);
const Region *distribute_loop(Pass *pass, const Region *region, const Symbol *iterator);

/* operands.c */
const Region *split_operands(Pass *pass, const Region *region, const Symbol *iterator);

/* statement_order.c */
const Region *reorder_statements(Pass *pass, const Region *region, const Symbol *iterator);

/* promotion.c, carried.c and deferral.c */
const Region *promote_elements(Pass *pass, const Region *region, const Symbol *iterator);
const Region *recompute_carried(Pass *pass, const Region *region, const Symbol *iterator);
const Region *close_sums(Pass *pass, const Region *region, const Symbol *iterator);
const Region *defer_last_values(Pass *pass, const Region *region, const Symbol *iterator);

/* cutting.c and edges.c */
const Region *cut_at_dependences(Pass *pass, const Region *region, const Symbol *iterator);
const Region *version_loop(Pass *pass, const Region *region, const Symbol *iterator, int iterations);
const Region *peel_edges(Pass *pass, const Region *region, const Symbol *iterator);

/* reassociation.c and search.c */
const Region *balance_chains(Pass *pass, const Region *region, const Symbol *iterator);
const Region *reassociate_across(Pass *pass, const Region *region, const Symbol *iterator);
const Region *refine_roots(Pass *pass, const Region *region, const Symbol *iterator);
const Region *split_search(Pass *pass, const Region *region, const Symbol *iterator);

/* fusion.c and temporaries.c */
const Region *fuse_loops(Pass *pass, const Region *region, const Symbol *first_iterator, const Symbol *second_iterator);
const Region *inline_temporary(Pass *pass, const Region *region, const Symbol *array);
const Region *contract_temporary(Pass *pass, const Region *region, const Symbol *array);

/* reorder.c. `tiles` is a new iterator, for the loop over the tiles. */
const Region *interchange_loops(Pass *pass, const Region *region, const Symbol *iterator);
const Region *split_loop(Pass *pass, const Region *region, const Symbol *iterator, int size, const Symbol *tiles);

/* fixed_sums.c */
const Region *sum_in_variables(Pass *pass, const Region *region, const Symbol *iterator);

/* unrolling.c */
const Region *unroll_loop(Pass *pass, const Region *region, const Symbol *iterator);

/* stage.c. Sets `*copy` to the iterator of the innermost loop of the copy. `banked` pads the buffer's rows for a
 * device's local memory, rather than for a cache. */
const Region *stage_array(Pass *pass, const Region *region, const Symbol *iterator, const Symbol *array, bool banked,
                          const Symbol **copy);

/* sinking.c, accumulators.c and multiply_add.c */
const Region *sink_definitions(Pass *pass, const Region *region, const Symbol *iterator);
const Region *promote_accumulators(Pass *pass, const Region *region, const Symbol *iterator);
const Region *share_factors(Pass *pass, const Region *region, const Symbol *iterator);

/* blocking.c. Sets `*blocks` to the iterator of the loop over blocks of rows. */
typedef struct {
    int rows, groups, lanes, vectors, depth;
    int strips, bunch; /* 0 for none */
} BlockShape;

const Region *block_contraction(Pass *pass, const Region *region, const Symbol *rows, const Symbol *columns,
                                BlockShape shape, const Symbol **blocks);

/* time_tiling.c and pipelining.c. `band` is a new iterator, for the loop over the bands. */
const Region *tile_in_time(Pass *pass, const Region *region, const Symbol *iterator, int steps, const int *tiles,
                           int bands);
const Region *compute_per_tile(Pass *pass, const Region *region, const Symbol *first_iterator,
                               const Symbol *last_iterator, int rows, int bands, const Symbol *band);

/* fused_steps.c. Sets `*rounds` to the iterator of the new loop. */
const Region *fuse_steps(Pass *pass, const Region *region, const Symbol *iterator, int steps, const Symbol **rounds);

/* overlap.c */
const Region *overlap_ends(Pass *pass, const Region *region, const Symbol *iterator);

/* parallelization.c */
const Region *spread_loop(Pass *pass, const Region *region, const Symbol *iterator, Spread spread, int grain,
                          int depth);
const Region *share_threads(Pass *pass, const Region *region, const Symbol *iterator);
const Region *use_lanes(Pass *pass, const Region *region, const Symbol *iterator, int lanes, int copies);
const Region *set_copies_apart(Pass *pass, const Region *region, const Symbol *iterator);
const Region *stream_stores(Pass *pass, const Region *region, const Symbol *iterator);
const Region *fetch_ahead(Pass *pass, const Region *region, const Symbol *iterator);
const Region *use_tasks(Pass *pass, const Region *region, const Symbol *first_iterator, const Symbol *second_iterator);

#endif
