/* Generated loops go wrong where a size is 0, or just short of a whole tile, or just past one. A tile is often a choice
 * times the lanes of a vector, so the powers of two count as edges too. Variants keep small sizes on one thread, so the
 * plan ends with large, uneven ones. */
#include "autotune/measure/size_plan.h"

#include "autotune/measure/shape.h"

#include <stdlib.h>

enum {
    SMALL = 19,        /* the other sizes, while one goes to an edge */
    LARGEST_CUBE = 65, /* up to here, all sizes go to an edge together */
    LARGEST_POWER = 1024,
    USUAL_LANES = 8,
};

typedef struct {
    Arena *arena;
    const Arguments *arguments;
    const long *largest;
    LIST(int) free;
    SizePlan plan;
} Planner;

typedef LIST(long) Values;

static long *copy_largest(const Planner *planner)
{
    return arena_copy(planner->arena, planner->largest,
                      sizeof(long) * (size_t)planner->arguments->program->parameters.count);
}

static void set_size(const Planner *planner, long *integers, int parameter, long value)
{
    long most = planner->largest[parameter];
    const Program *program = planner->arguments->program;

    /* A global is likely to be the size of a global array, which has no guard page. */
    most += most < scalar_maximum(program->parameters.items[parameter].scalar) && !lies_in_library(program, parameter);
    integers[parameter] = value < most ? value : most;
}

static void add(Planner *planner, const long *integers)
{
    FOR_EACH (known, planner->plan)
        if (shape_equal(planner->arguments, known->integers, integers))
            return;
    if (!shape_equal(planner->arguments, planner->largest, integers))
        PUSH(planner->arena, planner->plan, (PlannedSizes){integers, false});
}

/* The free sizes are `value`, `value + step`, and so on. */
static long *all_from(const Planner *planner, long value, long step)
{
    long *integers = copy_largest(planner);
    for (int i = 0; i < planner->free.count; i++)
        set_size(planner, integers, planner->free.items[i], value + i * step);
    return integers;
}

static void add_each_at(Planner *planner, long value)
{
    if (value <= LARGEST_CUBE)
        add(planner, all_from(planner, value, 0));
    FOR_EACH (parameter, planner->free) {
        long *integers = all_from(planner, SMALL, 2);
        set_size(planner, integers, *parameter, value);
        add(planner, integers);
    }
}

static int ascending(const void *a, const void *b)
{
    long left = *(const long *)a;
    long right = *(const long *)b;
    return (left > right) - (left < right);
}

static Values edge_values(Arena *arena, const int *edges, int edge_count)
{
    Values values = {0};
    PUSH(arena, values, 1);
    for (long power = 4; power <= LARGEST_POWER; power *= 2)
        PUSH(arena, values, power);
    for (int i = 0; i < edge_count; i++)
        if (edges[i] > 1) {
            PUSH(arena, values, edges[i]);
            PUSH(arena, values, (long)edges[i] * USUAL_LANES);
        }
    qsort(values.items, (size_t)values.count, sizeof(long), ascending);
    return values;
}

/* Each free size is its largest over `divisor`, plus `offset`. Small ones stay as they are. */
static const long *scaled(const Planner *planner, long divisor, long offset)
{
    long *integers = copy_largest(planner);
    FOR_EACH (parameter, planner->free)
        if (integers[*parameter] > SMALL)
            integers[*parameter] = integers[*parameter] / divisor + offset;
    return integers;
}

SizePlan plan_sizes(Arena *arena, const Arguments *arguments, const long *largest, const int *edges, int edge_count,
                    int repeats)
{
    Planner planner = {.arena = arena, .arguments = arguments, .largest = largest};
    for (int i = 0; i < arguments->program->parameters.count; i++)
        if (shape_is_free(arena, arguments, i))
            PUSH(arena, planner.free, i);

    Values values = edge_values(arena, edges, edge_count);
    FOR_EACH (edge, values)
        for (long value = *edge - 1; value <= *edge + 1; value++)
            add_each_at(&planner, value);

    const long *middling = scaled(&planner, 7, 2);
    const long *nearby = scaled(&planner, 1, -3);
    bool shrinks = !shape_equal(arguments, nearby, largest);
    for (int i = !shrinks; i < repeats; i++)
        PUSH(arena, planner.plan, (PlannedSizes){middling, !shrinks});
    if (shrinks)
        PUSH(arena, planner.plan, (PlannedSizes){nearby, true});
    PUSH(arena, planner.plan, (PlannedSizes){largest, true});
    return planner.plan;
}

SizePlan plan_briefly(Arena *arena, SizePlan plan)
{
    SizePlan brief = {0};
    for (int i = 0; i < plan.count; i++)
        if (i == plan.count - 1 || (!plan.items[i].large && plan.items[i + 1].large))
            PUSH(arena, brief, plan.items[i]);
    return brief;
}
