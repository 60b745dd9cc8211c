/* A vector that is put together lane by lane from a few others, as shuffles of those. Left to itself, gcc moves one
 * lane at a time.
 *
 * Elements a few apart count too: whole vectors are loaded from the first of them to the last, and never beyond. What
 * lies between is loaded and dropped. */
#include "ast/polynomial.h"
#include "ast/simplify.h"
#include "backends/openmp/vectors.h"

#include <stdlib.h>

enum { FEWEST_LANES = 4, WIDEST_STRIDE = 4 };

typedef struct {
    int source;
    long lane;
} Origin;

typedef struct {
    Arena *arena;
    Type type;
    ExprList sources; /* vectors of that type */
    Origin *origins;  /* for each lane */
} Shuffle;

static void set_origin(Shuffle *shuffle, int lane, const Expr *source, long from)
{
    int index = 0;
    while (index < shuffle->sources.count && !expr_equal(shuffle->sources.items[index], source))
        index++;
    if (index == shuffle->sources.count)
        PUSH(shuffle->arena, shuffle->sources, source);
    shuffle->origins[lane] = (Origin){index, from};
}

static bool from_variables(Shuffle *shuffle, const Expr *expr)
{
    bool moves = false;
    for (int k = 0; k < expr->count; k++) {
        const Expr *lane = expr->operands[k];
        if (lane->kind == EXPR_CONSTANT) {
            set_origin(shuffle, k, expr_operation(shuffle->arena, OP_BROADCAST, shuffle->type, 1, &lane), k);
        } else if (expr_is(lane, OP_LANE) && type_equal(lane->operands[0]->type, shuffle->type)) {
            set_origin(shuffle, k, lane->operands[0], lane->operands[1]->integer);
            moves = true;
        } else {
            return false;
        }
    }
    return moves && shuffle->sources.count <= WIDEST_STRIDE;
}

/* How far each lane's element lies from the one before, if that is a small constant; or 0. */
static long stride_of(Arena *arena, const Expr *expr)
{
    const Expr *first = expr->operands[0];
    long stride = 0;
    for (int k = 0; k < expr->count; k++) {
        const Expr *lane = expr->operands[k];
        long distance = 0;
        if (lane->kind != EXPR_ELEMENT || lane->symbol != first->symbol ||
            (lane->symbol->table && !expr_equal(expr_row_pointer(arena, lane), expr_row_pointer(arena, first))) ||
            !constant_difference(arena, offset_in_row(arena, lane), offset_in_row(arena, first), &distance))
            return 0;
        stride = k == 1 ? distance : stride;
        if (stride < -WIDEST_STRIDE || stride > WIDEST_STRIDE || distance != k * stride)
            return 0;
    }
    return stride;
}

static bool from_memory(Shuffle *shuffle, const Expr *expr)
{
    Arena *arena = shuffle->arena;
    long lanes = expr->count, stride = lanes >= FEWEST_LANES ? stride_of(arena, expr) : 0;
    if (!stride)
        return false;
    const Expr *lowest = expr->operands[stride > 0 ? 0 : lanes - 1];
    long last_start = (lanes - 1) * labs(stride) + 1 - lanes;
    for (int k = 0; k < lanes; k++) {
        long place = (stride > 0 ? k : lanes - 1 - k) * labs(stride), start = place / lanes * lanes;
        start = start < last_start ? start : last_start;
        set_origin(shuffle, k, expr_with_type(arena, element_further(arena, lowest, start), shuffle->type),
                   place - start);
    }
    return true;
}

/* Each step brings in the lanes of one more source. */
static const char *print_shuffle(Vectors *vectors, Printer *printer, const Shuffle *shuffle)
{
    int lanes = shuffle->type.lanes, count = shuffle->sources.count;
    const char *mask = vector_type(vectors, (Type){scalar_mask(shuffle->type.scalar), lanes}),
               *text = print_expr(printer, shuffle->sources.items[0]);
    for (int next = 1; next < count || next == 1; next++) {
        Text places = {.arena = shuffle->arena};
        for (int k = 0; k < lanes; k++) {
            Origin origin = shuffle->origins[k];
            bool moves = origin.source == 0 && next == 1;
            text_add(&places, ", %ld", origin.source == next ? lanes + origin.lane : moves ? origin.lane : k);
        }
        const char *other = next < count ? print_expr(printer, shuffle->sources.items[next]) : text;
        text = arena_format(shuffle->arena, "whet_shuffle_1(%s, %s, %s%s)", mask, text, other, places.data);
    }
    return text;
}

const char *vector_shuffle(Vectors *vectors, Printer *printer, const Expr *expr)
{
    Arena *arena = vectors->definitions.arena;
    Shuffle shuffle = {arena, expr->type, {0}, NEW_ARRAY(arena, Origin, expr->count)};
    if (!(expr->operands[0]->kind == EXPR_ELEMENT ? from_memory : from_variables)(&shuffle, expr))
        return NULL;
    if (vector_claim(vectors, "whet_shuffle_1"))
        text_add(
            &vectors->definitions,
            "#ifdef __clang__\n#define whet_shuffle_1(mask, a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)\n"
            "#else\n#define whet_shuffle_1(mask, a, b, ...) __builtin_shuffle(a, b, (mask){__VA_ARGS__})\n#endif\n");
    return print_shuffle(vectors, printer, &shuffle);
}
