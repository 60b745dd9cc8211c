#include "ast/passes/guess.h"

#include "ast/analysis/cost.h"
#include "ast/analysis/footprint.h"
#include "ast/analysis/reduction.h"
#include "ast/analysis/steering.h"
#include "ast/passes/bins.h"
#include "ast/passes/determinism.h"
#include "ast/passes/lower_threads.h"
#include "ast/passes/transform.h"
#include "ast/passes/windows.h"
#include "ast/simplify.h"
#include "ast/walk.h"

enum { LARGEST_WINDOW = 1 << 20 };

/* The loop must outweigh the clearing and folding of a window, and by far the other loops, which run as written. */
enum { OPERATIONS_A_BIN = 16, TIMES_THE_REST = 16 };

/* Returns an array that the loop stores to and that can have no window, or NULL. */
static const Symbol *add_windows(Pass *pass, const Region *region, const Stmt *loop, Windows *windows)
{
    Arena *arena = pass->arena;
    SymbolList assigned = assigned_outside(arena, loop);
    FOR_EACH (each, assigned) {
        const Symbol *array = *each;
        Reduction bins;
        if (!array->rank)
            continue;
        if (array->rank > 1 || array->storage != STORAGE_OUTER || array->table || array->object ||
            !find_reduction(arena, loop, array, &bins) || bins.target ||
            !footprint_of(region_footprints(pass->analyzer, region), array)->unbounded)
            return array;
        add_window(arena, windows, loop, bins);
    }
    return NULL;
}

/* In the original, a store beyond the window may change anything that the loop reads later. */
static bool is_safe_on_stale_data(Pass *pass, const Region *region, const Stmt *loop, const Windows *windows)
{
    const Region *probe = region_with_body(pass, region, without_bins(pass->arena, windows, loop));
    SymbolList used = stmt_used(pass->arena, probe->body);
    FOR_EACH (array, used)
        if ((*array)->rank && ((*array)->table || steers_accesses(pass->arena, probe, *array)))
            return false;
    return !region->prelude.count;
}

static bool changes_what_it_uses(Arena *arena, const Stmt *changer, const Stmt *user)
{
    SymbolList changed = stmt_changed(arena, changer);
    FOR_EACH (symbol, changed)
        if (stmt_uses(user, *symbol))
            return true;
    return false;
}

static bool can_overtake(Arena *arena, const Stmt *stmt, StmtList waiting)
{
    const Stmt *others = stmt_block(arena, waiting);
    return !changes_what_it_uses(arena, stmt, others) && !changes_what_it_uses(arena, others, stmt);
}

/* How many of the window's bins end before the next array starts. The guards do not rest on this, but would fail
 * without it wherever small arrays are neighbours. */
static const Expr *declare_room(Arena *arena, Region *region, const Symbol *array, int count)
{
    const Expr *room = expr_index(arena, count);
    FOR_EACH (other, region->outer) {
        if (!(*other)->rank || *other == array || (*other)->table)
            continue;
        const Expr *gap = fold(arena, OP_SUBTRACT, expr_address(arena, *other), expr_address(arena, array));
        room = fold(arena, OP_MIN, room,
                    expr_select(arena, fold_constant(arena, OP_GREATER, gap, 0),
                                fold_constant(arena, OP_DIVIDE, gap, scalar_bytes(array->type.scalar)),
                                expr_index(arena, count)));
    }
    const Symbol *symbol = symbol_new(arena, arena_format(arena, "%s_room", array->name), STORAGE_LOCAL, room->type);
    PUSH(arena, region->prelude, stmt_declare(arena, region->location, symbol, room));
    return expr_variable(arena, symbol);
}

/* Sets the window up in `ahead`, and folds it in `waiting`. Returns the test that it held every update. */
static const Expr *use_window(Arena *arena, int count, const Window *window, Region *region, StmtList *ahead,
                              StmtList *waiting)
{
    Location location = region->location;
    const Expr *zero = expr_index(arena, 0), *room = declare_room(arena, region, window->bins.symbol, count),
               *cleared = expr_variable(arena, symbol_iterator(arena, "bin")),
               *folded = expr_variable(arena, symbol_iterator(arena, "bin"));
    PUSH(arena, region->scratch, window->window);
    PUSH(arena, *ahead,
         stmt_declare(arena, location, window->highest->symbol, expr_zero(arena, window->highest->type.scalar)));
    PUSH(arena, *ahead,
         stmt_for(arena, location, cleared->symbol, zero, expr_index(arena, count), 1,
                  stmt_assign(arena, location, expr_element_at(arena, window->window, cleared),
                              reduction_identity(arena, &window->bins))));
    PUSH(arena, *waiting,
         stmt_for(arena, location, folded->symbol, zero, room, 1,
                  fold_into_bin(arena, location, &window->bins, expr_element_at(arena, window->bins.symbol, folded),
                                expr_element_at(arena, window->window, folded))));
    return expr_binary(arena, OP_LESS, window->highest, expr_cast(arena, window->highest->type.scalar, room));
}

static const Expr *is_worth_a_guess(Pass *pass, const Region *region, const Stmt *loop, int count)
{
    Arena *arena = pass->arena;
    const Expr *least = expr_index(arena, (long)OPERATIONS_A_BIN * count);
    StmtList loops = stmt_outer_loops(arena, region->body);
    FOR_EACH (other, loops)
        if (*other != loop)
            least = fold(
                arena, OP_ADD, least,
                fold_constant(arena, OP_MULTIPLY, typical_operations(pass->analyzer, region, *other), TIMES_THE_REST));
    return fold(arena, OP_LESS_EQUAL, least, typical_operations(pass->analyzer, region, loop));
}

/* Returns why there can be none, or NULL. */
static const char *build_shortcut(Pass *pass, const Region *region, const Stmt *loop, int count, Shortcut *shortcut)
{
    Arena *arena = pass->arena;
    StmtList statements = region->body->block.statements, ahead = {0}, waiting = {0};
    int place = stmts_index(statements, loop);
    Windows windows = {.count = count};
    if (place < 0 || region->body->block.tasks)
        return "it must be outermost";
    if (pass->deterministic && computes_floats(region->body))
        return "its rounding would depend on where the arrays lie";
    const Symbol *stored = add_windows(pass, region, loop, &windows);
    if (stored)
        return arena_format(arena, "it stores to `%s`, which is no array of bins with an unknown range", stored->name);
    if (!windows.all.count)
        return "it has no bins";
    if (!is_safe_on_stale_data(pass, region, loop, &windows))
        return "what it reads from memory must decide nothing but bins and their values";

    for (int k = 0; k < place; k++) {
        const Stmt *stmt = statements.items[k];
        StmtList *list =
            !stmt_accesses(arena, stmt, NULL).count && can_overtake(arena, stmt, waiting) ? &ahead : &waiting;
        PUSH(arena, *list, stmt);
    }
    const Stmt *counting = in_windows(arena, &windows, loop);
    if (!can_overtake(arena, counting, waiting))
        return "it must not depend on a statement before it that touches memory";

    Region *result = region_copy(pass, region);
    PUSH(arena, result->assumptions, is_worth_a_guess(pass, region, loop, count));
    const Expr *kept = expr_integer(arena, TYPE_BOOL, 1);
    FOR_EACH (window, windows.all)
        kept = fold(arena, OP_AND, kept, use_window(arena, count, window, result, &ahead, &waiting));
    stmts_splice(arena, &waiting, stmt_block(arena, stmts_slice(arena, statements, place + 1, statements.count)));
    PUSH(arena, ahead, counting);
    PUSH(arena, ahead, stmt_if(arena, loop->location, kept, stmt_block(arena, waiting), NULL));
    result->body = stmt_block(arena, ahead);
    FootprintList footprints = region_footprints(pass->analyzer, result);
    FOR_EACH (footprint, footprints)
        if (footprint->unbounded)
            return arena_format(arena, "the subscripts of `%s` would still need an inspection", footprint->array->name);
    *shortcut = (Shortcut){result, counting, kept};
    return NULL;
}

const Region *guess_bins(Pass *pass, const Region *original, const Region *region, const Symbol *iterator, int count)
{
    const Stmt *loop = find_loop(pass, original, iterator);
    if (!loop || !reassociate_across(pass, original, iterator))
        return NULL;
    const char *obstacle = count < 2 || count > LARGEST_WINDOW || (count & (count - 1))
                               ? arena_format(pass->arena, "their number is a power of two, 2 to %d", LARGEST_WINDOW)
                               : build_shortcut(pass, original, loop, count, &(Shortcut){0});
    if (obstacle)
        return refuse(pass, loop->location, "cannot guess the bins of loop `%s`: %s", iterator->label, obstacle);
    Region *result = region_copy(pass, region);
    result->guess = (BinGuess){iterator, count};
    return result;
}

Shortcut plan_shortcut(const Pass *pass, const Region *original, const Region *scheduled)
{
    Pass trying = *pass;
    const Symbol *iterator = scheduled->guess.iterator;
    const Stmt *loop = iterator ? stmt_find_loop(original->body, iterator) : NULL;
    Shortcut shortcut = {0};
    if (!loop || build_shortcut(&trying, original, loop, scheduled->guess.count, &shortcut))
        return (Shortcut){0};
    shortcut.region = schedule_windows(&trying, shortcut.region, shortcut.loop, has_threads(pass->arena, scheduled));
    return shortcut;
}
