/* The interface for specializers: ask about a region, ask the tuner for choices, and call passes.
 *
 * Passes check their own legality. A refusal sticks to the variant and later passes do nothing, so there is no error
 * plumbing. Handles belong to the variant. A question about a null or vanished loop answers false, 0 or null.
 * Passes that move loops must come before those that schedule them. */
#ifndef WHET_SPECIALIZER_H
#define WHET_SPECIALIZER_H

#include <stdbool.h>

/* whet loads a shared object only if it was built with this number. Adding functions does not raise it. */
#define WHET_SPECIALIZER_ABI 1

#ifdef __cplusplus
extern "C" {
#define WHET_EXPORTED extern "C" __attribute__((visibility("default")))
#else
#define WHET_EXPORTED __attribute__((visibility("default")))
#endif

typedef struct whet_variant whet_variant;
typedef struct whet_region whet_region; /* a live view: it shows what the passes have done so far */
typedef struct whet_loop whet_loop;
typedef struct whet_array whet_array;
typedef struct whet_device whet_device;

typedef enum {
    WHET_REGION, /* sees all the nests of a region. Every one that applies runs, before those for nests */
    WHET_NEST,   /* sees one nest. The tuner picks among those that apply */
} whet_scope;

typedef struct {
    const char *name;
    whet_scope scope;
    bool (*applies)(const whet_region *region);
    void (*specialize)(whet_variant *variant, const whet_region *region);
} whet_specializer;

/* Defines a specializer, at file scope. Those of one file take their turns in the order of their lines. */
#define WHET_SPECIALIZER(name, scope, applies, specialize)                                                             \
    WHET_EXPORTED const int whet_abi_of_##name[2] = {WHET_SPECIALIZER_ABI, __LINE__};                                  \
    WHET_EXPORTED const whet_specializer whet_specializer_##name = {#name, scope, applies, specialize}

/* The text of a C file with a function on which `whet verify` checks the specializers, if it is given no other. The
 * second form adds options for it: "--set n=300 --extent x=2*n". Both take string literals. */
#define WHET_EXAMPLE(name, source) WHET_EXPORTED const char *const whet_example_##name[2] = {"", source}
#define WHET_EXAMPLE_WITH(name, options, source)                                                                       \
    WHET_EXPORTED const char *const whet_example_##name[2] = {options, source}

/* Choices. Each is named after its site, a loop or an array: "i:2.chains". */

typedef struct {
    const int *values;
    int count;
} whet_values;

#ifdef __cplusplus
/* C++ has no compound literals, so each use keeps its values in an array of its own. */
extern "C++" {
template <int use, int count> static whet_values whet_values_kept_(const int (&values)[count])
{
    static int kept[count];
    for (int index = 0; index < count; index++)
        kept[index] = values[index];
    return whet_values{kept, count};
}
}
#define WHET_VALUES(...) whet_values_kept_<__COUNTER__>({__VA_ARGS__})
#else
#define WHET_VALUES(...)                                                                                               \
    ((whet_values){(const int[]){__VA_ARGS__}, (int)(sizeof((const int[]){__VA_ARGS__}) / sizeof(int))})
#endif

/* Returns one of the values. The default is the one nearest to `preferred`. */
int whet_choose(whet_variant *variant, const char *name, whet_values values, int preferred);

/* "site.decision" */
const char *whet_at(const whet_loop *loop, const char *decision);
const char *whet_on(const whet_array *array, const char *decision);

/* An attempt is the passes between whet_attempt and the matching whet_keep or whet_offer. If one of them is refused,
 * all are undone and the variant goes on. Otherwise whet_keep keeps them, and whet_offer lets the tuner decide, through
 * a choice of 0 or 1. Both return whether they were kept. whet_undo ends an attempt and keeps nothing. Attempts nest.
 */
void whet_attempt(whet_variant *variant);
bool whet_keep(whet_variant *variant);
bool whet_offer(whet_variant *variant, const char *name, bool preferred);
void whet_undo(whet_variant *variant);

/* The device. */

const whet_device *whet_device_of(const whet_region *region); /* the one that the region is to run on */
bool whet_is_opencl(const whet_device *device);               /* or else it is the host's processor */
bool whet_is_gpu(const whet_device *device);                  /* an OpenCL device may be a processor too */
int whet_cores(const whet_device *device);                    /* threads, or compute units */
long whet_cache_bytes(const whet_device *device, int level);  /* 1 to 3; 0 if there is no such cache */
int whet_vector_bytes(const whet_device *device);             /* of one vector */
int whet_largest_group(const whet_device *device);            /* in work-items */
long whet_local_bytes(const whet_device *device);             /* of the memory that a work-group shares */

/* Loops. Lists end with a null handle. */

whet_loop *const *whet_nests(const whet_region *region);   /* the loops inside no other */
whet_loop *const *whet_loops(const whet_region *region);   /* all of them, in source order */
whet_loop *const *whet_inner_loops(const whet_loop *loop); /* those directly inside it */
whet_loop *whet_outermost(const whet_region *region);      /* the first nest */
whet_loop *whet_parent(const whet_loop *loop);             /* the loop directly around it */
whet_loop *whet_next(const whet_loop *loop);               /* the next loop among the same statements */
whet_loop *whet_previous(const whet_loop *loop);           /* the one before it there */
bool whet_is_innermost(const whet_loop *loop);             /* it holds no loop */
bool whet_is_perfect(const whet_loop *loop);               /* its body is one loop and nothing else */
bool whet_is_uneven(const whet_loop *loop);                /* the bounds of a loop inside it vary with it */
bool whet_is_parallel(const whet_loop *loop);              /* its iterations are independent */
bool whet_is_reduction(const whet_loop *loop);             /* they would be, but for what they accumulate */

/* Whether an innermost loop would be parallel but for running sums, products or extremes, in variables or in the
 * elements that whet_carry_elements takes. */
bool whet_is_scan(const whet_loop *loop);

/* Whether the loop is a reduction, and one of the things it accumulates into is an element that varies. */
bool whet_has_bins(const whet_loop *loop);

/* Whether it has bins, and work-items can update all of them at once: they are sums of 32 or 64 bits, or extremes or
 * bit masks of 32-bit integers. */
bool whet_has_atomic_bins(const whet_loop *loop);

/* Whether its bounds are read from memory anew for each run, as those of a sparse row are. */
bool whet_is_ragged(const whet_loop *loop);

/* How many iterations of an innermost loop can run in lockstep without reversing a dependence: a power of two, up to
 * 1024. A dependence holds if it runs forward in the loop's text, or reaches further than that. */
int whet_lockstep_limit(const whet_loop *loop);

/* Estimates at the tuned sizes, for one run of the loop. */
long whet_trips(const whet_loop *loop);
long whet_operations(const whet_loop *loop);
long whet_bytes(const whet_loop *loop); /* of the distinct elements that it touches */

/* How many of the loop's widest values one of the device's vectors holds. On the CPU, ints that are sure to fit in
 * one or two bytes count as that narrow. */
int whet_lanes(const whet_loop *loop);

/* Arrays. */

typedef enum {
    WHET_UNTOUCHED,
    WHET_FIXED,      /* the same elements in every iteration */
    WHET_CONTIGUOUS, /* each iteration moves on by one element */
    WHET_NEAR,       /* by a few elements, or backwards */
    WHET_FAR,        /* by a row, or irregularly */
} whet_stride;

whet_array *const *whet_arrays(const whet_loop *loop);          /* those that it touches */
whet_array *const *whet_temporaries(const whet_region *region); /* those that the region allocates for itself */
whet_stride whet_stride_of(const whet_loop *loop, const whet_array *array); /* the worst of its accesses */
bool whet_reads(const whet_loop *loop, const whet_array *array);            /* anywhere inside it */
bool whet_writes(const whet_loop *loop, const whet_array *array);           /* anywhere inside it */

/* Distribution. The first three work on the statements directly in the loop. */

void whet_factor(whet_variant *variant, const whet_loop *loop);     /* a*b + a*c becomes a*(b + c) */
void whet_expand(whet_variant *variant, const whet_loop *loop);     /* a*(b + c) becomes a*b + a*c, where a*b or a*c
                                                                     * then stays the same throughout the loop */
void whet_factor_out(whet_variant *variant, const whet_loop *loop); /* a sum of a*x[i] becomes a * the sum of x[i] */

/* Splits `loop` into up to three loops: what comes before `inner`, `inner` alone, and what comes after it. Variables
 * that pass between them become arrays. `loop` then names the middle one. */
void whet_isolate(whet_variant *variant, const whet_loop *loop, const whet_loop *inner);

/* Splits a loop so that each of its recurrences stands apart from the statements that are free of them. Variables that
 * pass between the parts become arrays. `loop` then names the first part. */
void whet_distribute(whet_variant *variant, const whet_loop *loop);

/* Cuts a loop into tiles of `size` iterations. In each, a new loop first computes the variables that the iterations
 * start by setting, such as the keys of a histogram. Returns that loop; `loop` then runs over one tile. */
whet_loop *whet_stage_keys(whet_variant *variant, const whet_loop *loop, int size);

/* Takes `loop` out of a nest that sums products. The factors that it changes are summed over it beforehand, and over
 * any loop that changes only them, into an array that spans the other loops that they use. That is done as far inside
 * the nest as repeats no work, or further out until the array has `dimensions`. Returns how many elements the new
 * arrays have at the tuned sizes; 0 after a refusal. */
long whet_sum_first(whet_variant *variant, const whet_loop *loop, int dimensions);

/* Where other loops repeat the calls of <math.h> that are directly in `loop`, makes them beforehand and keeps the
 * results in arrays. Returns the same. */
long whet_tabulate(whet_variant *variant, const whet_loop *loop);

/* Reassociation. */

/* Reshapes the chains of + and * directly in the loop into balanced trees, with the terms that do not change first. */
void whet_balance(whet_variant *variant, const whet_loop *loop);

/* Lets the loop accumulate partial results, so that it can be scheduled like a parallel one. */
void whet_reassociate_across(whet_variant *variant, const whet_loop *loop);

/* Keeps in variables what the loop adds to a few fixed elements of floats, under conditions too. */
void whet_sum_in_variables(whet_variant *variant, const whet_loop *loop);

/* Splits a search for the largest or smallest key and its place into two reductions. Ties go where they went. */
void whet_split_search(whet_variant *variant, const whet_loop *loop);

/* Computes 1 / sqrt(x) in the loop from the hardware's estimate, refined to a few ulp. */
void whet_refine_roots(whet_variant *variant, const whet_loop *loop);

/* Computes a variable that grows by a fixed amount, as in `t += step`, from the number of steps. */
void whet_close_sums(whet_variant *variant, const whet_loop *loop);

/* Divides a loop with running sums, products or extremes into rounds of `blocks` blocks of `size` iterations. A round
 * totals each block, works out where each starts, and then runs them. `loop` then runs over one block. Returns the loop
 * that totals one. The loops directly around those two are parallel. */
whet_loop *whet_split_scan(whet_variant *variant, const whet_loop *loop, int size, int blocks);

/* Runs an innermost loop of that kind in vectors of `lanes` iterations. This schedules it. */
void whet_scan_in_lanes(whet_variant *variant, const whet_loop *loop, int lanes);

/* On OpenCL: a work-group scans an innermost loop of that kind, and each work-item takes `copies` vectors of `lanes`
 * iterations at a time. Inside a loop of groups, `items` is ignored; elsewhere there is one group of that size. */
void whet_scan_in_group(whet_variant *variant, const whet_loop *loop, int items, int lanes, int copies);

/* Leaves a loop that only accumulates totals with whole groups of iterations. Returns a new loop of exactly one group,
 * which takes the rest and drops the terms that are to spare. */
whet_loop *whet_pad(whet_variant *variant, const whet_loop *loop, int group);

/* Privatization. */

/* Keeps in a variable each element that an iteration stores and the next reads, as in `y[i] = y[i - 1] + x[i]`. */
void whet_carry_elements(whet_variant *variant, const whet_loop *loop);

/* Cuts a loop that accumulates into a few bins, as in `counts[byte[i]]++`, into tiles of `size` iterations, each with
 * `copies` sets of bins that innermost iterations take in turn. Returns the loop over the tiles; `loop` runs over one.
 */
whet_loop *whet_copy_bins(whet_variant *variant, const whet_loop *loop, int size, int copies);

/* On the CPU, guesses that the bins of an outermost loop, as in `counts[key[i]]++`, are the first `count` elements of
 * their arrays; `count` is a power of two. A call then tries one pass over the keys, into scratch memory, before the
 * code that inspects them. That pass is made from the loop as written, whatever other passes do to it. The loop may
 * store to no other array, and its data may decide nothing but bins and their values. */
void whet_guess_bins(whet_variant *variant, const whet_loop *loop, int count);

/* Keeps in a variable each element that all iterations set, and that the loop reaches in no other way. */
void whet_promote_elements(whet_variant *variant, const whet_loop *loop);

/* Has each iteration compute again what the one before left in a variable, as in `previous = x[i]`. */
void whet_recompute_carried(whet_variant *variant, const whet_loop *loop);

/* Sets after the loop the variables that its iterations overwrite, and never pass on. */
void whet_defer_last_values(whet_variant *variant, const whet_loop *loop);

/* Fusion. */

/* Merges `second` into `first`. Statements between them move before or after. */
void whet_fuse(whet_variant *variant, const whet_loop *first, const whet_loop *second);

/* Computes a temporary's elements where they are read, and drops it. */
void whet_inline(whet_variant *variant, const whet_array *temporary);

/* Makes a variable of a temporary whose elements each live for one iteration. */
void whet_contract(whet_variant *variant, const whet_array *temporary);

/* Primitives. */

/* Swaps a perfect loop with the one inside it. */
void whet_interchange(whet_variant *variant, const whet_loop *outer);

/* Returns a new loop over tiles of `size` iterations; `loop` then runs over one tile. */
whet_loop *whet_split(whet_variant *variant, const whet_loop *loop, int size);

/* Puts a copy of its body for each iteration in the place of a short innermost loop of constant length. */
void whet_unroll(whet_variant *variant, const whet_loop *loop);

/* Cuts a loop into two or three ranges, each with independent iterations. `loop` then names the first. */
void whet_cut(whet_variant *variant, const whet_loop *loop);

/* Gives the first and last iterations loops of their own, so that `loop`, between them, no longer tests or clamps its
 * counter. */
void whet_peel(whet_variant *variant, const whet_loop *loop);

/* Puts `loop` under a test at run time, and a copy of it on the other side. Where the test holds, that many iterations
 * can run in lockstep; or with 0, all are independent. */
void whet_version(whet_variant *variant, const whet_loop *loop, int iterations);

/* Orders the statements of a loop so that its dependences run forward, taking some apart where that opens a cycle. */
void whet_reorder_statements(whet_variant *variant, const whet_loop *loop);

/* Copies what `loop` reads of `array` into a small buffer just before it, in the array's own order. Returns the
 * innermost loop of the copy. */
whet_loop *whet_stage(whet_variant *variant, const whet_loop *loop, const whet_array *array);

/* Tables that feed themselves, as in factorizations and dynamic programs. */

/* Innermost loops inside `loop` read the columns of `array` from a transposed copy, which is made before `loop` and
 * gets each of its stores too. Returns roughly how many reads that serves for each element copied, at the tuned sizes.
 * CPU only. */
long whet_mirror(whet_variant *variant, const whet_loop *loop, const whet_array *array);

/* Whether the loop holds loops over columns, with further loops inside, and no entry depends on one further right. */
bool whet_allows_waves(const whet_loop *rows);

/* Runs such a nest by tiles, one antidiagonal of them after another. Returns the loop over the tiles of one, which are
 * independent. `rows` and the loops over columns then run over one tile. */
whet_loop *whet_tile_in_waves(whet_variant *variant, const whet_loop *rows, int height, int width);

/* Contractions. */

/* Has the loops inside `loop` compute for themselves the variables that it only defines for them. */
void whet_sink(whet_variant *variant, const whet_loop *loop);

/* Keeps in a variable each fixed element that the loop, or one inside it, is sure to set. */
void whet_promote_accumulators(whet_variant *variant, const whet_loop *loop);

/* In each sum of products inside `rows`, multiplies first the factors that are the same for all rows. */
void whet_share_factors(whet_variant *variant, const whet_loop *rows);

/* Whether these are parallel loops of one perfect nest, whose body has one loop; and that loop sets only variables, and
 * reads no element that moves with both. The bounds of `columns` may move by one with each row. */
bool whet_is_contraction(const whet_loop *rows, const whet_loop *columns);

typedef struct {
    int rows, groups;   /* a block has so many groups of so many rows */
    int lanes, vectors; /* a panel has so many vectors of so many columns */
    int depth;          /* iterations of the inner loop that a panel holds at a time; 0 for all */
} whet_block_shape;

/* Runs a contraction by blocks of rows and panels of columns, and packs what each panel reads. `rows` then runs over a
 * group and `columns` over whole vectors, with only the inner loop's work in them. Returns the loop over the blocks,
 * whose body is the one over the panels. The nest's other loops end up around it. CPU only. */
whet_loop *whet_block(whet_variant *variant, const whet_loop *rows, const whet_loop *columns, whet_block_shape shape);

/* The same, but a panel has `strips` times as many columns, and each group of rows goes through those strips in turn.
 * Unless the inner loop's bounds move with the rows, the first nest in the loop over the strips takes the full tiles:
 * its rows and columns have constant lengths, and want the same lanes and copies. 0 strips give what whet_block does.
 * What neighbouring rows read side by side is packed too, for `bunch` groups at a time, unless that is 0. */
whet_loop *whet_block_in_strips(whet_variant *variant, const whet_loop *rows, const whet_loop *columns,
                                whet_block_shape shape, int strips, int bunch);

/* A perfect nest of parallel loops around loops that read some values by column, and others by row. The columns are one
 * loop and those that move the same values, and the rows those that move only others. The rest are batches. */
typedef struct {
    long batches, rows, columns;  /* their iterations at the tuned sizes; all 0 if it is no such nest */
    const whet_loop *depth;       /* the inner loop that is taken in pieces */
    long steps;                   /* of the short loops inside that, in each of its iterations */
    long row_bytes, column_bytes; /* what a step reads by row, and by column */
    bool matrix_units;            /* the device has some that can do its work */
} whet_tiling;

/* Of the nest that starts at `top`, with `columns` as that one loop. */
whet_tiling whet_tiling_of(const whet_loop *top, const whet_loop *columns);

typedef struct {
    int row_items, column_items; /* work-items a group */
    int rows, columns;           /* results a work-item */
    int lanes;                   /* of those columns lie side by side */
    int depth;                   /* iterations in a piece */
    bool matrix_units; /* use them. That takes 2 lanes, even rows, and multiples of 8 by 4 work-items and of 4 steps */
} whet_tile_shape;

/* On OpenCL: a work-group takes a tile of such a nest's results, and keeps them in registers. What it reads goes
 * through local memory, a piece at a time. This schedules the whole nest. */
void whet_use_tiles(whet_variant *variant, const whet_loop *top, const whet_loop *columns, whet_tile_shape shape);

/* Stencils. */

enum { WHET_MOST_AXES = 3 };

typedef struct {
    int rank;                        /* 0 if the loop is no stencil's time loop */
    whet_loop *axes[WHET_MOST_AXES]; /* the outer loops of its deepest nest */
    int slopes[WHET_MOST_AXES];      /* how far along each axis the dependences reach in one step */
    long point_bytes;                /* what its arrays hold for each point */
} whet_stencil;

/* The axes along which the nests in a loop depend on each other only within a fixed distance. */
whet_stencil whet_stencil_of(const whet_loop *time);

/* Takes each tile through up to `steps` iterations of `time` before the next. `tiles` has a length for each axis, or 0
 * to leave it whole. The first axis is also cut into `bands` bands for each thread; 0 means no threads. */
void whet_tile_in_time(whet_variant *variant, const whet_loop *time, int steps, const int *tiles, int bands);

/* For a loop whose sweeps set two fields in turn, each from the other: a point computes in variables all that it needs
 * of 3, 5 or 7 sweeps, and stores only the last. Returns a new loop that goes there and back, each way with a nest for
 * the middle of the box and then thin ones for its sides. `time` keeps the last iterations. */
whet_loop *whet_fuse_steps(whet_variant *variant, const whet_loop *time, int steps);

/* Runs the nests from `first` to `last` on `rows` iterations of `last` at a time, and keeps of the temporaries between
 * them only what those need. Each thread takes `bands` bands of rows. Returns the loop over them. */
whet_loop *whet_compute_per_tile(whet_variant *variant, const whet_loop *first, const whet_loop *last, int rows,
                                 int bands);

/* For a loop over rows around one other: by how many iterations of that each row must lag behind the one before for
 * their points to be independent. 0 if no fixed lag does that. */
int whet_row_lag(const whet_loop *rows);

/* Runs `together` rows side by side with that lag, and bands of `height` rows as a wavefront on threads. `rows` then
 * runs over such a group, inside the other loop. Statements beside that loop are first set apart, as by whet_isolate,
 * and variables that the nest accumulates get partial results. */
void whet_skew_rows(whet_variant *variant, const whet_loop *rows, int together, int height);

/* Parallelization. Each needs a loop that is parallel, or reassociated across. */

/* Each thread takes `ranges` ranges of iterations; above 1 they are handed out as threads become free. */
void whet_use_threads(whet_variant *variant, const whet_loop *loop, int ranges);

/* The threads of the perfect loop around `loop` take ranges of both loops' iterations. */
void whet_share_threads(whet_variant *variant, const whet_loop *loop);

/* Runs `copies` vectors of `lanes` iterations in lockstep. With one lane, this is unroll-and-jam. The loop need not be
 * parallel if they are within whet_lockstep_limit. On the CPU, it gets fewer lanes if a vector of an integer total
 * would outgrow a register. */
void whet_use_lanes(whet_variant *variant, const whet_loop *loop, int lanes, int copies);

/* Each of those copies goes through its own part of the loop. The hardware then fetches ahead in several places at
 * once. */
void whet_set_copies_apart(whet_variant *variant, const whet_loop *loop);

/* The stores of a loop with lanes bypass the cache, where they are contiguous and the loop does not read the array.
 * CPU only. */
void whet_stream_stores(whet_variant *variant, const whet_loop *loop);

/* A loop with lanes along a row fetches what the loops after it need of this row, and the rest of the next. If its
 * bounds are read from memory, it fetches further along its own arrays. A short row alone fetches several rows ahead,
 * and a tile in registers the tile below it. CPU only. */
void whet_fetch_ahead(whet_variant *variant, const whet_loop *loop);

/* On the CPU, an outermost loop whose inner loops gather, as in `x[column[at]]`, stores to scratch memory. Its
 * subscripts are then inspected after every `tile` iterations, from the cache, and not in a pass of their own before
 * it. If nothing overlapped, the results are copied out. Each iteration must store the next element of every array that
 * the region writes, and what is gathered may decide no subscript or branch. Call it last: a later pass may cancel it.
 */
void whet_draft_results(whet_variant *variant, const whet_loop *loop, int tile);

/* On the CPU, the first and last vectors of a parallel loop with lanes overlap those between them, which are aligned.
 * No iteration is left to run alone. */
void whet_overlap_ends(whet_variant *variant, const whet_loop *loop);

/* Runs two neighbouring, independent loops at the same time. `first` may already be such a task. CPU only. */
void whet_use_tasks(whet_variant *variant, const whet_loop *first, const whet_loop *second);

/* On OpenCL: a work-group of `items` work-items takes each iteration. Up to three such loops may be perfectly nested;
 * the innermost one's number counts. */
void whet_use_groups(whet_variant *variant, const whet_loop *loop, int items);

/* The same for one loop, with `teams` iterations in each work-group, and `items` work-items for each of those. Nothing
 * that makes them wait for each other may stand in a further loop. */
void whet_use_teams(whet_variant *variant, const whet_loop *loop, int items, int teams);

/* On OpenCL. Inside a loop of groups, each group's work-items share the iterations. Of two such loops that are
 * perfectly nested, the inner has `items` of them, and the outer the rest; and in one that only accumulates, each has
 * `depth` steps under way at once. Elsewhere the loop becomes a dimension of a grid of up to three perfectly nested
 * loops: a group has `items` work-items along it, and each takes `depth` steps. */
void whet_use_items(whet_variant *variant, const whet_loop *loop, int items, int depth);

/* On OpenCL: refuses now if the nest that holds `loop` could not become kernels for this device as it is scheduled, so
 * that an attempt can be undone. Otherwise that shows only at the end, and costs the whole variant. */
void whet_check_kernels(whet_variant *variant, const whet_loop *loop);

#ifdef __cplusplus
}
#endif

#include <whet/choices.h>
#include <whet/scheduler.h>
#include <whet/tree.h>

#endif
