/* The scheduler: state constraints, and leave the nesting of the loops and the order of the statements to whet.
 * whet/specializer.h includes this.
 *
 * A schedule runs each statement inside the loops that it has now, and keeps every dependence. Constraints only narrow
 * that down. They are checked by whet_schedule, so state them after the passes that make the loops. */
#ifndef WHET_SCHEDULER_H
#define WHET_SCHEDULER_H

#ifndef WHET_SPECIALIZER_H
#error "include whet/specializer.h, of which this is a part"
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef struct whet_constraints whet_constraints;
struct whet_statement;

/* An empty set of constraints on the region's loops and statements. It lasts as long as the variant. A nest includes
 * the loops around it that have no schedule, such as the tiles of its outermost loop, but none beside it. */
whet_constraints *whet_constraints_for(const whet_region *region);

/* Later versions may add tags. */
typedef enum {
    WHET_SEQUENTIAL, /* in order, as with no tag; any other tag contradicts it */
    WHET_GROUP,      /* OpenCL: a work-group of `size` work-items takes each iteration */
    WHET_LOCAL,      /* OpenCL: work-items share the iterations, `size` of them along this loop */
    WHET_THREADS,    /* CPU: each thread takes `size` ranges of iterations */
    WHET_VECTOR,     /* in vectors of `size` lanes */
    WHET_UNROLL,     /* written out in full. It must be short and of constant length, and takes no size */
    WHET_ILP,        /* `size` iterations run side by side. The loop may be left and entered again */
} whet_loop_tag;

/* Says how a loop is to run. It can have one tag. A size of 0 leaves that to whet. Nested loops of groups, or of
 * threads, have one size between them. */
void whet_tag(whet_constraints *constraints, const whet_loop *loop, whet_loop_tag tag, int size);

/* `first` is to be entered before `second`: outside it if they share a statement, and otherwise ahead of it. Priorities
 * are transitive. */
void whet_prioritize(whet_constraints *constraints, const whet_loop *first, const whet_loop *second);

/* Adds a dependence to those that analysis finds: `first` is to stand before `second`. Here and below, a loop stands
 * for all its statements, and a statement inside a branch for that branch. */
void whet_order(whet_constraints *constraints, const struct whet_statement *first, const struct whet_statement *second);

/* Two groups of statements must not interleave: all of one stand before all of the other, whichever goes first. Each
 * list ends with a null handle. */
void whet_keep_apart(whet_constraints *constraints, const struct whet_statement *const *first,
                     const struct whet_statement *const *second);

/* Lets the tuner pick a schedule, through the choice "LOOP.schedule" on the region's first loop; then rebuilds the
 * loops and applies the tags. The default is the one nearest to the source. Handles of loops stay valid, and name the
 * first entry of each. Contradictory constraints are a refusal. So is the lack of a schedule, with the longest dead
 * end. */
void whet_schedule(whet_variant *variant, const whet_constraints *constraints);

#ifdef __cplusplus
}
#endif

#endif
