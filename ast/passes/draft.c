#include "ast/passes/draft.h"

#include "ast/analysis/steering.h"
#include "ast/passes/fast_inspection.h"
#include "ast/passes/inspection.h"
#include "ast/simplify.h"
#include "ast/walk.h"

enum { LARGEST_TILE = 1 << 16 };

/* Partial results are folded into their target, so that must be one element, and stay within an iteration of `loop`. */
static bool totals_into(Arena *arena, const Stmt *loop, const Symbol *array)
{
    StmtList loops = stmt_loops(arena, loop);
    FOR_EACH (each, loops)
        FOR_EACH (reduction, (*each)->loop.schedule.reductions)
            if (reduction->symbol == array && (*each == loop || !reduction->target))
                return true;
    return false;
}

/* The element of its own that each iteration stores, if the region touches the array in no other way; or NULL. */
static const Expr *own_result(Arena *arena, const Region *region, const Stmt *loop, const Symbol *array)
{
    AccessList accesses = accesses_to(arena, stmt_accesses(arena, loop->loop.body, NULL), array);
    if (!accesses.count || array->rank != 1 || array->table || array->object || totals_into(arena, loop, array) ||
        accesses.count != accesses_to(arena, region_accesses(arena, region), array).count)
        return NULL;
    const Expr *element = accesses.items[0].element;
    const Expr *shift = fold(arena, OP_SUBTRACT, element->operands[0], expr_variable(arena, loop->loop.iterator));
    bool certain = false;
    FOR_EACH (access, accesses) {
        if (!expr_equal(access->element, element))
            return NULL;
        certain = certain || (access->write && !access->scope);
    }
    return certain && !expr_uses_any(shift, stmt_changed(arena, region->body)) ? element : NULL;
}

/* The draft is allocated before the region runs. */
static bool has_known_bounds(Arena *arena, const Region *region, const Stmt *loop)
{
    const Expr *bounds = expr_binary(arena, OP_SUBTRACT, loop->loop.upper, loop->loop.lower);
    return loop->loop.step == 1 && !expr_uses_any(bounds, stmt_changed(arena, region->body)) &&
           !expr_may_fault(bounds, (ExprList){0}) && !loop_ends_itself(arena, loop);
}

static bool goes_row_by_row(Arena *arena, const Stmt *notes, const Stmt *loop)
{
    return notes->kind == STMT_FOR && expr_equal(notes->loop.lower, loop->loop.lower) &&
           expr_equal(notes->loop.upper, loop->loop.upper) && notes->loop.step == 1 &&
           stmt_loops(arena, notes->loop.body).count && inspected_extremes(arena, notes).count;
}

/* Adds the array's inspection, if that reads many subscripts for each iteration and can wait. */
static void add_inspection(Pass *pass, const Region *original, const Region *scheduled, Footprint gathered,
                           Draft *draft)
{
    Arena *arena = pass->arena;
    const Symbol *array = gathered.array;
    StmtList code = {0};
    if (!gathered.unbounded || gathered.written || array->storage != STORAGE_OUTER || array->table ||
        steers_accesses(arena, original, array) || steers_accesses(arena, scheduled, array) ||
        !inspect_footprint(pass, original, &gathered, expr_integer(arena, TYPE_BOOL, 1), (SymbolList){0}, true,
                           &(Watch){0}, &code))
        return;
    LateInspection late = {array, stmts_slice(arena, code, 0, code.count - 1), code.items[code.count - 1],
                           expr_integer(arena, TYPE_BOOL, 1)};
    if (!goes_row_by_row(arena, late.notes, stmt_find_loop(scheduled->body, draft->iterator)) ||
        late.start.count != inspected_extremes(arena, late.notes).count)
        return;
    FootprintList footprints = region_footprints(pass->analyzer, original);
    FOR_EACH (result, footprints) {
        if (!result->written || result->array->storage != STORAGE_OUTER)
            continue;
        if (result->unbounded)
            return;
        const Expr *before = fold(arena, OP_LESS_EQUAL, footprint_address(arena, &gathered, true),
                                  footprint_address(arena, result, false)),
                   *after = fold(arena, OP_LESS_EQUAL, footprint_address(arena, result, true),
                                 footprint_address(arena, &gathered, false));
        late.apart = fold(arena, OP_AND, late.apart, fold(arena, OP_OR, before, after));
    }
    PUSH(arena, draft->inspections, late);
}

/* Returns why there can be none, or NULL. */
static const char *fill_draft(Pass *pass, const Region *original, const Region *scheduled, const Stmt *loop,
                              Draft *draft)
{
    Arena *arena = pass->arena;
    draft->iterator = loop->loop.iterator;
    if (stmts_index(scheduled->body->block.statements, loop) < 0 || scheduled->body->block.tasks ||
        !has_known_bounds(arena, scheduled, loop))
        return "it must be outermost, with a step of 1 and bounds that are known beforehand";
    SymbolList assigned = stmt_assigned(arena, scheduled->body);
    FOR_EACH (array, assigned) {
        if (!(*array)->rank || (*array)->storage != STORAGE_OUTER)
            continue;
        const Expr *result = own_result(arena, scheduled, loop, *array);
        if (!result)
            return arena_format(arena, "each iteration must store the next element of `%s`, and no other be touched",
                                (*array)->name);
        PUSH(arena, draft->results, result);
    }
    if (!draft->results.count)
        return "it stores to no array";
    FootprintList footprints = region_footprints(pass->analyzer, original);
    FOR_EACH (footprint, footprints)
        add_inspection(pass, original, scheduled, *footprint, draft);
    return draft->inspections.count ? NULL : "no loop inside it gathers numbers that it only computes with";
}

const Region *draft_results(Pass *pass, const Region *region, const Symbol *iterator, int tile)
{
    const Stmt *loop = find_loop(pass, region, iterator);
    if (!loop)
        return NULL;
    const char *obstacle = tile < 1 || tile > LARGEST_TILE
                               ? arena_format(pass->arena, "a tile has from 1 to %d iterations", LARGEST_TILE)
                               : fill_draft(pass, region, region, loop, &(Draft){0});
    if (obstacle)
        return refuse(pass, loop->location, "cannot draft the results of loop `%s`: %s", iterator->label, obstacle);
    Stmt *copy = stmt_copy(pass->arena, loop);
    copy->loop.schedule.draft = tile;
    return region_replace(pass, region, loop, copy);
}

const Draft *plan_draft(const Pass *pass, const Region *original, const Region *scheduled)
{
    Pass trying = *pass;
    FOR_EACH (loop, scheduled->body->block.statements) {
        if ((*loop)->kind != STMT_FOR || !(*loop)->loop.schedule.draft)
            continue;
        Draft *draft = NEW(pass->arena, Draft);
        return fill_draft(&trying, original, scheduled, *loop, draft) ? NULL : draft;
    }
    return NULL;
}

bool is_inspected_late(const Draft *draft, const Symbol *array)
{
    for (int k = 0; draft && k < draft->inspections.count; k++)
        if (draft->inspections.items[k].array == array)
            return true;
    return false;
}
