/* Copies the tile of an array that a loop reads into a local buffer. The copy follows the array's rows, so that the
 * loop itself may then read in any order from the nearest cache. */
#include "ast/analysis/access.h"
#include "ast/passes/enclosure.h"
#include "ast/passes/transform.h"
#include "ast/polynomial.h"
#include "ast/simplify.h"
#include "ast/walk.h"

enum { LARGEST_BUFFER = 1 << 17, CACHE_LINE = 64 };

/* The loops around the access, in the order of the subscripts that they move; empty if it does not read a box. */
static StmtList box_loops(Arena *arena, const Access *access, SymbolList changed)
{
    StmtList around = scope_loops(arena, access->scope), ordered = {0};
    for (const Scope *scope = access->scope; scope; scope = scope->parent)
        if (!scope->loop)
            return ordered;
    for (int k = 0; k < access->element->count; k++) {
        const Expr *subscript = access->element->operands[k];
        FOR_EACH (loop, around) {
            const Expr *rest = fold(arena, OP_SUBTRACT, subscript, expr_variable(arena, (*loop)->loop.iterator));
            long trips = 0;
            if (!expr_uses_any(rest, changed) && (*loop)->loop.step == 1 && loop_most_trips(arena, *loop, &trips) &&
                trips > 0 && trips <= LARGEST_BUFFER && !expr_uses_any((*loop)->loop.lower, changed) &&
                !expr_uses_any((*loop)->loop.upper, changed) &&
                !expr_may_fault(loop_trips(arena, *loop), (ExprList){0}) && stmts_index(ordered, *loop) < 0) {
                PUSH(arena, ordered, *loop);
                subscript = rest;
            }
        }
        if (expr_uses_any(subscript, changed))
            return (StmtList){0};
    }
    return ordered.count == around.count ? ordered : (StmtList){0};
}

/* NULL if it would be too large. */
static const Symbol *buffer_for(Arena *arena, const Symbol *array, StmtList loops, bool banked)
{
    Symbol *buffer = symbol_new(arena, arena_format(arena, "%s_tile", array->name), STORAGE_LOCAL, array->type);
    long element = scalar_bytes(array->type.scalar), bytes = element;
    FOR_EACH (loop, loops) {
        long trips = 0;
        loop_most_trips(arena, *loop, &trips);
        /* Rows a power of two apart would share a few of the banks, or of the cache's sets. */
        bool is_row = buffer->rank > 0 && buffer->rank == loops.count - 1;
        if (is_row && banked)
            trips |= 1;
        else if (is_row && trips * element % (4L * CACHE_LINE) == 0)
            trips += CACHE_LINE / element;
        buffer->dimensions[buffer->rank++] = expr_index(arena, trips);
        bytes *= trips;
        if (bytes > LARGEST_BUFFER)
            return NULL;
    }
    return buffer;
}

const Region *stage_array(Pass *pass, const Region *region, const Symbol *iterator, const Symbol *array, bool banked,
                          const Symbol **copy)
{
    Arena *arena = pass->arena;
    const Stmt *loop = find_loop(pass, region, iterator);
    if (!loop || !require_plain_or_spread_nest(pass, region, loop))
        return NULL;
    const char *failure = arena_format(arena, "cannot stage `%s` for loop `%s`", array->name, iterator->label);
    AccessList accesses = accesses_to(arena, stmt_accesses(arena, loop, NULL), array);
    if (!accesses.count || any_access(accesses, true))
        return refuse(pass, loop->location, "%s: the loop must read it, and not write it", failure);
    const Access *first = &accesses.items[0];
    StmtList loops = box_loops(arena, first, stmt_changed(arena, loop));
    FOR_EACH (access, accesses)
        if (!loops.count || !expr_equal(access->element, first->element))
            return refuse(pass, access->stmt->location, "%s: what it reads is not one tile of constant size", failure);
    const Symbol *buffer = buffer_for(arena, array, loops, banked);
    if (!buffer)
        return refuse(pass, loop->location, "%s: the tile is larger than %d KB", failure, LARGEST_BUFFER / 1024);

    const Expr *subscripts[MAX_RANK];
    for (int k = 0; k < loops.count; k++)
        subscripts[k] =
            fold(arena, OP_SUBTRACT, expr_variable(arena, loops.items[k]->loop.iterator), loops.items[k]->loop.lower);
    const Expr *staged = expr_element(arena, buffer, subscripts);
    const Stmt *nest = stmt_assign(arena, first->stmt->location, staged, first->element);
    for (int k = loops.count; k-- > 0;) {
        Symbol *own = symbol_copy(arena, loops.items[k]->loop.iterator);
        own->label = arena_format(arena, "%s.%s", own->label, array->name);
        nest = stmt_rename(arena, loop_with_body(arena, loops.items[k], nest), loops.items[k]->loop.iterator, own);
        if (k == loops.count - 1)
            *copy = own;
    }

    StmtList statements = {0};
    PUSH(arena, statements, stmt_declare(arena, loop->location, buffer, NULL));
    PUSH(arena, statements, nest);
    PUSH(arena, statements, stmt_replace_expr(arena, loop, first->element, staged));
    return region_replace(pass, region, loop, stmt_block(arena, statements));
}
