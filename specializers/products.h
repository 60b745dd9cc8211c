/* Finds the contractions that are worth register tiles, and brings loops into that shape. */
#ifndef WHET_SPECIALIZERS_PRODUCTS_H
#define WHET_SPECIALIZERS_PRODUCTS_H

#include <whet/specializer.h>

enum { MOST_LAYOUTS = 4 };

typedef struct {
    const whet_loop *rows, *columns;
    bool packs; /* better through packed panels than straight from the arrays */
} Layout;

typedef struct {
    const whet_loop *depth;       /* the loop that accumulates */
    Layout layouts[MOST_LAYOUTS]; /* the most promising first */
    int count;                    /* 0 if it is no product */
} Product;

/* The product that an innermost loop belongs to, as the loops stand. */
Product product_around(const whet_device *device, const whet_loop *innermost);

/* Moves the loops that accumulate inside the others, and their sums into variables. Returns whether that made a
 * product; if not, the caller should undo it. */
bool arrange_product(whet_variant *variant, const whet_device *device, const whet_loop *innermost);

bool would_be_product(whet_variant *variant, const whet_device *device, const whet_loop *innermost);

/* How many arrays `depth` reads that move along `loop`; with `worst`, also their worst stride. */
int arrays_along(const whet_loop *depth, const whet_loop *loop, whet_stride *worst);

/* Whether `depth` reads an array that lies along the rows, so that its own steps are far apart. */
bool has_rows_side_by_side(const whet_loop *depth, const whet_loop *rows);

/* A loop is inside itself. */
bool is_inside(const whet_loop *inner, const whet_loop *outer);

/* The iterations of a loop and of the first loops inside it. */
long iterations_in(const whet_loop *depth);

#endif
