#include "ast/passes/bins.h"

#include "ast/analysis/interval.h"
#include "ast/analysis/reduction.h"
#include "ast/passes/step_limit.h"
#include "ast/passes/transform.h"
#include "ast/simplify.h"
#include "ast/walk.h"

/* The sets lie on a thread's stack, and only pay while they stay in the first cache. */
enum { MOST_BYTES = 32 << 10, MOST_COPIES = 16, FARTHEST_BIN = 1 << 30 };

typedef struct {
    Reduction reduction;
    BinRange range;
    const Symbol *sets; /* a row for each copy */
} Bins;

typedef LIST(Bins) BinsList;

static bool is_near(const Expr *offset)
{
    return offset && offset->kind == EXPR_CONSTANT && offset->integer > -FARTHEST_BIN && offset->integer < FARTHEST_BIN;
}

bool find_bin_range(Arena *arena, const Region *region, const Stmt *loop, const Symbol *array, BinRange *range)
{
    Variation variation = region_variation(arena, region);
    AccessList accesses = accesses_to(arena, stmt_accesses(arena, loop, scope_of(arena, region->body, loop)), array);
    long first = FARTHEST_BIN, last = -FARTHEST_BIN;
    FOR_EACH (access, accesses) {
        Interval offsets = interval_of(&variation, element_offset(arena, access->element), access->scope);
        if (access->element->symbol->storage == STORAGE_LOCAL && (!is_near(offsets.low) || !is_near(offsets.high)))
            offsets = (Interval){expr_index(arena, 0),
                                 fold_constant(arena, OP_SUBTRACT, array_length(arena, access->element->symbol), 1)};
        if (!is_near(offsets.low) || !is_near(offsets.high))
            return false;
        first = offsets.low->integer < first ? offsets.low->integer : first;
        last = offsets.high->integer > last ? offsets.high->integer : last;
    }
    *range = (BinRange){first, last - first + 1};
    return range->count > 0;
}

bool updates_atomically(const Pass *pass, const Reduction *reduction)
{
    Scalar scalar = reduction->symbol->type.scalar;
    if (scalar == TYPE_I32 || scalar == TYPE_U32)
        return reduction->op != OP_MULTIPLY;
    if (scalar == TYPE_F32 || scalar == TYPE_F64)
        return reduction->op == OP_ADD && !pass->deterministic;
    return (scalar == TYPE_I64 || scalar == TYPE_U64) && reduction->op == OP_ADD;
}

static const Expr *bin_of(Arena *arena, const Bins *bins, int copy, const Expr *place)
{
    return expr_element(arena, bins->sets, (const Expr *[]){expr_index(arena, copy), place});
}

typedef struct {
    BinsList all;
    int copy;
} Redirection;

static const Expr *redirect(Arena *arena, const Expr *expr, void *data)
{
    const Redirection *redirection = data;
    FOR_EACH (bins, redirection->all)
        if (expr->kind == EXPR_ELEMENT && expr->symbol == bins->reduction.symbol)
            return bin_of(arena, bins, redirection->copy,
                          fold_constant(arena, OP_SUBTRACT, element_offset(arena, expr), bins->range.first));
    return expr;
}

static const Symbol *new_iterator(Arena *arena, const Stmt *loop, const char *name, const char *suffix)
{
    Symbol *iterator = symbol_iterator(arena, name);
    iterator->label = arena_format(arena, "%s.%s", loop->loop.iterator->label, suffix);
    return iterator;
}

const Stmt *fold_into_bin(Arena *arena, Location location, const Reduction *reduction, const Expr *bin,
                          const Expr *total)
{
    const Expr *updated = reduction->op == OP_FMIN || reduction->op == OP_FMAX /* these start as NaN */
                              ? expr_binary(arena, OP_EQUAL, total, total)
                              : expr_binary(arena, OP_NOT_EQUAL, total, reduction_identity(arena, reduction));
    return stmt_if(arena, location, updated,
                   stmt_assign(arena, location, bin, reduction_combine(arena, reduction, bin, total)), NULL);
}

/* Declares and clears the sets in `before`, and folds them into the array in `after`. */
static void add_sets(Arena *arena, const Stmt *loop, Bins *bins, int copies, StmtList *before, StmtList *after)
{
    Location location = loop->location;
    const Reduction *reduction = &bins->reduction;
    const Symbol *array = reduction->symbol;
    const Expr *zero = expr_index(arena, 0), *count = expr_index(arena, bins->range.count);
    Symbol *sets = symbol_array(arena, arena_format(arena, "%s_sets", array->name), STORAGE_LOCAL, array->type.scalar,
                                expr_index(arena, copies));
    sets->dimensions[sets->rank++] = count;
    bins->sets = sets;

    const Expr *cleared =
                   expr_variable(arena, new_iterator(arena, loop, "bin", arena_format(arena, "clear_%s", array->name))),
               *folded =
                   expr_variable(arena, new_iterator(arena, loop, "bin", arena_format(arena, "fold_%s", array->name)));
    const Expr *identity = reduction_identity(arena, reduction), *sum = NULL;
    StmtList clear = {0}, fold_in = {0};
    for (int copy = 0; copy < copies; copy++) {
        const Expr *bin = bin_of(arena, bins, copy, folded);
        PUSH(arena, clear, stmt_assign(arena, location, bin_of(arena, bins, copy, cleared), identity));
        sum = sum ? reduction_combine(arena, reduction, sum, bin) : bin;
    }
    PUSH(arena, *before, stmt_declare(arena, location, sets, NULL));
    PUSH(arena, *before, stmt_for(arena, location, cleared->symbol, zero, count, 1, stmt_block(arena, clear)));

    const Expr *total = expr_variable(arena, symbol_new(arena, "total", STORAGE_LOCAL, array->type));
    const Expr *shared = expr_element_at(arena, array, fold_constant(arena, OP_ADD, folded, bins->range.first));
    PUSH(arena, fold_in, stmt_declare(arena, location, total->symbol, sum));
    PUSH(arena, fold_in, fold_into_bin(arena, location, reduction, shared, total));
    PUSH(arena, *after, stmt_for(arena, location, folded->symbol, zero, count, 1, stmt_block(arena, fold_in)));
}

static const Stmt *in_set(Arena *arena, const Stmt *stmt, BinsList all, int copy)
{
    return stmt_rewrite_exprs(arena, stmt, redirect, &(Redirection){all, copy});
}

typedef struct {
    BinsList all;
    int copies;
} Turns;

/* An innermost loop with bins runs in its order, `copies` iterations at a time, and then the rest. */
static const Stmt *take_turns(Arena *arena, const Stmt *loop, void *data)
{
    const Turns *turns = data;
    if (loop->kind != STMT_FOR || stmt_loops(arena, loop->loop.body).count || loop_exit_test(loop) ||
        in_set(arena, loop, turns->all, 0) == loop)
        return loop;
    const Symbol *iterator = loop->loop.iterator, *rest = new_iterator(arena, loop, iterator->name, "rest");
    const Expr *counter = expr_variable(arena, iterator), *begin = loop->loop.lower;
    long step = loop->loop.step, turn = step * turns->copies;
    const Expr *span = fold_constant(arena, OP_ADD, fold(arena, OP_SUBTRACT, loop->loop.upper, begin), step - 1);
    const Expr *count = fold_constant(arena, OP_DIVIDE, fold_constant(arena, OP_MAX, span, 0), turn);
    const Expr *whole = fold(arena, OP_ADD, begin, fold_constant(arena, OP_MULTIPLY, count, turn));
    StmtList each = {0}, loops = {0};
    for (int copy = 0; copy < turns->copies; copy++) {
        const Stmt *body = stmt_replace_expr(arena, in_set(arena, loop->loop.body, turns->all, copy), counter,
                                             fold_constant(arena, OP_ADD, counter, copy * step));
        stmts_splice(arena, &each, labelled_copy(arena, simplify_stmt(arena, body), "turn"));
    }
    PUSH(arena, loops, stmt_for(arena, loop->location, iterator, begin, whole, turn, stmt_block(arena, each)));
    PUSH(arena, loops,
         stmt_for(arena, loop->location, rest, whole, loop->loop.upper, step,
                  stmt_rename(arena, loop->loop.body, iterator, rest)));
    return stmt_block(arena, loops);
}

/* Threads can accumulate into scratch memory, but not into a local array. Inside a loop it stays local, since that may
 * be what keeps the loop parallel. */
static void share_local_bins(Arena *arena, Region *region, const Symbol *array)
{
    const Stmt *declaration = array->storage == STORAGE_LOCAL ? stmt_find_declaration(region->body, array) : NULL;
    if (!declaration || scope_loops(arena, scope_of(arena, region->body, declaration)).count)
        return;
    Symbol *shared = symbol_copy(arena, array);
    shared->storage = STORAGE_SCRATCH;
    region->body = stmt_rename(arena, stmt_replace(arena, region->body, declaration, NULL), array, shared);
    PUSH(arena, region->scratch, shared);
}

const Region *copy_bins(Pass *pass, const Region *region, const Symbol *iterator, int size, int copies,
                        const Symbol *tiles)
{
    Arena *arena = pass->arena;
    const Stmt *loop = find_unscheduled_loop(pass, region, iterator);
    const Region *reordered =
        loop && require_full_count(pass, loop) ? reassociate_across(pass, region, iterator) : NULL;
    if (!reordered)
        return NULL;
    const char *failure = arena_format(arena, "cannot copy the bins of loop `%s`", iterator->label);
    if (!is_moderate_span(loop, size) || copies < 1 || copies > MOST_COPIES)
        return refuse(pass, loop->location, "%s: a tile has at least one iteration, and 1 to %d sets", failure,
                      MOST_COPIES);
    BinsList all = {0};
    long bytes = 0;
    FOR_EACH (reduction, stmt_find_loop(reordered->body, iterator)->loop.schedule.reductions) {
        Bins bins = {.reduction = *reduction};
        if (reduction->target)
            continue;
        if (reduction->symbol->rank > 1 || !find_bin_range(arena, region, loop, reduction->symbol, &bins.range))
            return refuse(pass, loop->location, "%s: those of `%s` are not one range with constant ends", failure,
                          reduction->symbol->name);
        bytes += bins.range.count * copies * scalar_bytes(reduction->symbol->type.scalar);
        PUSH(arena, all, bins);
    }
    if (!all.count || bytes > MOST_BYTES)
        return refuse(pass, loop->location, "%s: it has none, or the sets would pass %d bytes", failure, MOST_BYTES);

    StmtList body = {0}, after = {0};
    FOR_EACH (bins, all)
        add_sets(arena, loop, bins, copies, &body, &after);
    long span = loop->loop.step * size;
    const Expr *begin = expr_variable(arena, tiles);
    const Expr *end = expr_binary(arena, OP_MIN, fold_constant(arena, OP_ADD, begin, span), loop->loop.upper);
    const Stmt *tile = stmt_for(arena, loop->location, iterator, begin, end, loop->loop.step, loop->loop.body);
    stmts_splice(arena, &body, in_set(arena, stmt_rewrite(arena, tile, take_turns, &(Turns){all, copies}), all, 0));
    stmts_splice(arena, &body, stmt_block(arena, after));
    Region *result = region_replace(
        pass, region, loop,
        stmt_for(arena, loop->location, tiles, loop->loop.lower, loop->loop.upper, span, stmt_block(arena, body)));
    FOR_EACH (bins, all)
        share_local_bins(arena, result, bins->reduction.symbol);
    return result;
}
