/* Nests that sum products of several factors take one sum after another, as a chain of matrices is multiplied. The
 * orders are tried out and ranked by their work at the tuned sizes, and the tuner gets the best few. */
#include <whet/specializer.h>

enum {
    DEEPEST = 16,
    OFFERED = 4,
    MOST_STEPS = 200, /* after which each order is only completed */
    EVERY_DIMENSION = 8,
};

static const double FITS_IN_CACHE = 4096, MOST_ELEMENTS = 1 << 27, LONG_SUM = 32; /* in elements */

typedef struct {
    const whet_loop *loops[DEEPEST];
    int count;
} Loops;

typedef struct {
    Loops loops;     /* in the order in which they are summed over */
    double elements; /* of the partial sums */
    double cost;     /* the innermost iterations that are left of the nest's, and those elements */
} Order;

typedef struct {
    whet_variant *variant;
    const whet_region *region;
    Loops nest;       /* outermost first */
    double elsewhere; /* the region's other iterations */
    int steps;
    Order best[OFFERED]; /* cheapest first */
    int count;
} Search;

static double iterations_in(whet_loop *const *loops)
{
    double sum = 0;
    for (; *loops; loops++)
        sum += (double)whet_trips(*loops) * (whet_is_innermost(*loops) ? 1 : iterations_in(whet_inner_loops(*loops)));
    return sum;
}

static void rank(Search *search, const Order *order)
{
    int place = search->count < OFFERED ? search->count++ : OFFERED;
    for (; place > 0 && order->cost < search->best[place - 1].cost; place--)
        if (place < OFFERED)
            search->best[place] = search->best[place - 1];
    if (place < OFFERED)
        search->best[place] = *order;
}

/* Ranks the orders that start with this one, and in which every step saves work. */
static void extend(Search *search, const Order *order)
{
    bool extended = false;
    for (int k = 0; k < search->nest.count && !(extended && search->steps > MOST_STEPS); k++) {
        Order longer = *order;
        whet_attempt(search->variant);
        long elements = whet_sum_first(search->variant, search->nest.loops[k], 1);
        if (elements) {
            search->steps++;
            longer.loops.loops[longer.loops.count++] = search->nest.loops[k];
            longer.elements += (double)elements;
            longer.cost = iterations_in(whet_nests(search->region)) - search->elsewhere + longer.elements;
        }
        if (longer.cost < order->cost && longer.elements <= MOST_ELEMENTS) {
            extend(search, &longer);
            extended = true;
        }
        whet_undo(search->variant);
    }
    if (!extended && order->loops.count)
        rank(search, order);
}

/* Returns the elements of the partial sums. */
static double follow(whet_variant *variant, const Loops *order, int dimensions)
{
    double elements = 0;
    for (int k = 0; k < order->count; k++)
        elements += (double)whet_sum_first(variant, order->loops[k], dimensions);
    return elements;
}

static double elements_with(whet_variant *variant, const Loops *order, int dimensions)
{
    whet_attempt(variant);
    double elements = follow(variant, order, dimensions);
    whet_undo(variant);
    return elements;
}

/* With two dimensions each sum is a product of matrices, which loads far less than one of a matrix and a vector. That
 * is worth more memory, unless the sums are short. A device needs all its work in one grid. */
static int choose_dimensions(const Search *search, const whet_loop *site, const Order *order)
{
    static const int DIMENSIONS[] = {2, 3, EVERY_DIMENSION};
    bool on_device = whet_is_opencl(whet_device_of(search->region));
    int values[4] = {1}, count = 1, preferred = 1;
    double previous = order->elements;
    for (unsigned k = 0; k < sizeof DIMENSIONS / sizeof *DIMENSIONS; k++) {
        double elements = elements_with(search->variant, &order->loops, DIMENSIONS[k]);
        if (elements <= previous || elements > MOST_ELEMENTS)
            continue;
        values[count++] = DIMENSIONS[k];
        previous = elements;
        if (on_device || (DIMENSIONS[k] == 2 && (elements <= FITS_IN_CACHE || elements * LONG_SUM <= order->cost)))
            preferred = DIMENSIONS[k];
    }
    return whet_choose(search->variant, whet_at(site, "dimensions"), (whet_values){values, count}, preferred);
}

static double iterations_of(const whet_loop *innermost)
{
    double product = 1;
    for (const whet_loop *loop = innermost; loop; loop = whet_parent(loop))
        product *= (double)whet_trips(loop);
    return product;
}

static bool is_among(const whet_loop *loop, whet_loop *const *loops)
{
    while (*loops && *loops != loop)
        loops++;
    return *loops;
}

/* The factors of a transform are often cosines, which each of its sums would compute again for every row. */
static void offer_tables(const Search *search, whet_loop *const *old_loops)
{
    for (whet_loop *const *loop = whet_loops(search->region); *loop; loop++) {
        bool concerned = !is_among(*loop, old_loops);
        for (int k = 0; k < search->nest.count; k++)
            concerned = concerned || *loop == search->nest.loops[k];
        if (!concerned || !whet_is_innermost(*loop))
            continue;
        whet_attempt(search->variant);
        double elements = (double)whet_tabulate(search->variant, *loop);
        if (elements > MOST_ELEMENTS)
            whet_undo(search->variant);
        else
            whet_offer(search->variant, whet_at(*loop, "tabulate"), 2 * elements <= iterations_of(*loop));
    }
}

static bool can_start(const Search *search)
{
    for (int k = 0; k < search->nest.count; k++)
        if (elements_with(search->variant, &(Loops){{search->nest.loops[k]}, 1}, 1) > 0)
            return true;
    return false;
}

static Loops loops_around(const whet_loop *innermost)
{
    Loops nest = {0};
    for (const whet_loop *loop = innermost; loop && nest.count < DEEPEST; loop = whet_parent(loop))
        nest.count++;
    for (int k = nest.count - 1; k >= 0; k--, innermost = whet_parent(innermost))
        nest.loops[k] = innermost;
    return nest;
}

static void offer_orders(whet_variant *variant, const whet_region *region, const whet_loop *innermost)
{
    static const int PLACES[OFFERED + 1] = {0, 1, 2, 3, 4};
    Search search = {variant, region, .nest = loops_around(innermost)};
    if (search.nest.count < 2 || !can_start(&search))
        return;
    Order written = {.cost = iterations_of(innermost)};
    search.elsewhere = iterations_in(whet_nests(region)) - written.cost;
    extend(&search, &written);
    if (!search.count)
        return;

    int place = whet_choose(variant, whet_at(innermost, "order"), (whet_values){PLACES, search.count + 1},
                            3 * search.best[0].cost <= 2 * written.cost);
    if (!place)
        return;
    const Order *order = &search.best[place - 1];
    int dimensions = choose_dimensions(&search, innermost, order);
    whet_loop *const *old_loops = whet_loops(region);
    whet_attempt(variant);
    follow(variant, &order->loops, dimensions);
    if (whet_keep(variant))
        offer_tables(&search, old_loops);
}

static bool applies(const whet_region *region)
{
    return whet_outermost(region) && whet_loops(region)[1];
}

static void specialize(whet_variant *variant, const whet_region *region)
{
    for (whet_loop *const *loop = whet_loops(region); *loop; loop++)
        if (whet_is_innermost(*loop))
            offer_orders(variant, region, *loop);
}

WHET_SPECIALIZER(factorization, WHET_REGION, applies, specialize);
