/* for each tile                         on the loop's threads
 *     the loop, into the draft
 *     the inspections
 * if nothing overlaps
 *     copy the draft out */
#include "ast/passes/bands.h"
#include "ast/passes/draft.h"
#include "ast/passes/fast_inspection.h"
#include "ast/simplify.h"
#include "ast/walk.h"

enum { COPIED_BYTES = 32 };

static const Stmt *between(Arena *arena, const Stmt *loop, const Expr *from, const Expr *to)
{
    Stmt *part = stmt_copy(arena, loop);
    part->loop.lower = from;
    part->loop.upper = to;
    part->loop.schedule.spread = SPREAD_NONE;
    part->loop.schedule.grain = part->loop.schedule.draft = 0;
    return part;
}

/* Both elements are in terms of the iterator of `loop`, whose bounds the copy has. */
static const Stmt *copying(Arena *arena, const Stmt *loop, const Expr *target, const Expr *source)
{
    Stmt *copy = stmt_copy(
        arena, stmt_clone(arena, loop_with_body(arena, loop, stmt_assign(arena, loop->location, target, source))));
    Spread spread = loop->loop.schedule.spread;
    copy->loop.schedule = (Schedule){.spread = spread,
                                     .grain = spread == SPREAD_THREADS,
                                     .lanes = target->type.scalar == TYPE_F80 ? 1 : COPIED_BYTES / 8};
    return copy;
}

static bool reads_array(Arena *arena, const Stmt *loop, const Symbol *array)
{
    return any_access(accesses_to(arena, stmt_accesses(arena, loop, NULL), array), false);
}

const Region *lower_draft(Pass *pass, const Region *region, const Draft *draft, const Expr **kept)
{
    Arena *arena = pass->arena;
    Region *lowered = region_copy(pass, region);
    const Stmt *loop = stmt_find_loop(region->body, draft->iterator);
    const Schedule *schedule = &loop->loop.schedule;
    Location location = loop->location;
    const Expr *from = expr_variable(arena, derived_iterator(arena, loop, "tile"));
    const Expr *to = fold(arena, OP_MIN, fold_constant(arena, OP_ADD, from, schedule->draft), loop->loop.upper);
    const Expr *place = fold(arena, OP_SUBTRACT, expr_variable(arena, draft->iterator), loop->loop.lower),
               *length = fold_constant(arena, OP_MAX, loop_trips(arena, loop), 0);

    StmtList statements = {0}, tile = {0}, copies = {0};
    const Stmt *drafting = between(arena, loop, from, to);
    FOR_EACH (result, draft->results) {
        const Symbol *array = (*result)->symbol,
                     *buffer = symbol_array(arena, arena_format(arena, "%s_draft", array->name), STORAGE_SCRATCH,
                                            array->type.scalar, length);
        const Expr *drafted = expr_element_at(arena, buffer, place);
        PUSH(arena, lowered->scratch, buffer);
        if (reads_array(arena, loop, array))
            PUSH(arena, tile, copying(arena, drafting, drafted, *result));
        drafting = stmt_replace_expr(arena, drafting, *result, drafted);
        PUSH(arena, copies, copying(arena, loop, *result, drafted));
    }
    PUSH(arena, tile, drafting);

    Schedule tiled = {.spread = schedule->spread, .grain = schedule->grain};
    FOR_EACH (reduction, schedule->reductions)
        PUSH(arena, tiled.reductions, *reduction);
    const Expr *apart = expr_integer(arena, TYPE_BOOL, 1);
    FOR_EACH (late, draft->inspections) {
        ReductionList extremes = inspected_extremes(arena, late->notes);
        FOR_EACH (extreme, extremes)
            PUSH(arena, tiled.reductions, *extreme);
        stmts_splice(arena, &statements, stmt_block(arena, late->start));
        stmts_splice(arena, &tile, inspection_in_lanes(arena, between(arena, late->notes, from, to)));
        apart = fold(arena, OP_AND, apart, late->apart);
    }
    Stmt *tiles = stmt_copy(arena, stmt_for(arena, location, from->symbol, loop->loop.lower, loop->loop.upper,
                                            schedule->draft, stmt_block(arena, tile)));
    tiles->loop.schedule = tiled.spread == SPREAD_THREADS ? tiled : (Schedule){0};
    PUSH(arena, statements, tiles);

    *kept = expr_variable(arena, symbol_new(arena, "kept", STORAGE_LOCAL, scalar_type(TYPE_I64)));
    PUSH(arena, lowered->prelude, stmt_declare(arena, location, (*kept)->symbol, expr_index(arena, 0)));
    PUSH(arena, copies, stmt_assign(arena, location, *kept, expr_index(arena, 1)));
    PUSH(arena, statements, stmt_if(arena, location, apart, stmt_block(arena, copies), NULL));
    lowered->body = stmt_replace(arena, region->body, loop, stmt_block(arena, statements));
    return lowered;
}
