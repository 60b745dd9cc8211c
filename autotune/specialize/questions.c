/* The questions of whet/specializer.h. */
#include "ast/analysis/access.h"
#include "ast/analysis/cost.h"
#include "ast/analysis/dependence.h"
#include "ast/passes/lower_lanes.h"
#include "ast/passes/narrowing.h"
#include "ast/passes/transform.h"
#include "ast/polynomial.h"
#include "ast/simplify.h"
#include "ast/walk.h"
#include "autotune/specialize/handles.h"

#include <stdlib.h>

enum { CACHE_LINE = 64, LONGEST_LOCKSTEP = 1024 };

const whet_device *whet_device_of(const whet_region *region)
{
    return region->variant->request->device;
}

bool whet_is_opencl(const whet_device *device)
{
    return device->kind == DEVICE_OPENCL;
}

bool whet_is_gpu(const whet_device *device)
{
    return device->gpu;
}

int whet_cores(const whet_device *device)
{
    return device->cores;
}

long whet_cache_bytes(const whet_device *device, int level)
{
    return level >= 1 && level <= COUNT_OF(device->cache_bytes) ? device->cache_bytes[level - 1] : 0;
}

int whet_vector_bytes(const whet_device *device)
{
    return device->vector_bytes;
}

int whet_largest_group(const whet_device *device)
{
    return device->largest_group;
}

long whet_local_bytes(const whet_device *device)
{
    return device->local_bytes;
}

static whet_loop *const *loop_handles(whet_variant *variant, StmtList loops)
{
    whet_loop **handles = NEW_ARRAY(variant->arena, whet_loop *, loops.count + 1);
    for (int k = 0; k < loops.count; k++)
        handles[k] = loop_handle(variant, loops.items[k]->loop.iterator);
    return handles;
}

static whet_array *const *array_handles(whet_variant *variant, SymbolList symbols)
{
    whet_array **handles = NEW_ARRAY(variant->arena, whet_array *, symbols.count + 1), **next = handles;
    FOR_EACH (symbol, symbols)
        if ((*symbol)->rank)
            *next++ = array_handle(variant, *symbol);
    return handles;
}

static const Stmt *view_of(const whet_region *region)
{
    const Stmt *view = region->nest              ? current_loop(region->nest)
                       : region->variant->region ? region->variant->region->body
                                                 : NULL;
    return view ? view : stmt_block(region->variant->arena, (StmtList){0});
}

whet_loop *const *whet_nests(const whet_region *region)
{
    return loop_handles(region->variant, stmt_outer_loops(region->variant->arena, view_of(region)));
}

whet_loop *const *whet_loops(const whet_region *region)
{
    return loop_handles(region->variant, stmt_loops(region->variant->arena, view_of(region)));
}

whet_loop *const *whet_inner_loops(const whet_loop *loop)
{
    static whet_loop *const NONE[] = {NULL};
    const Stmt *stmt = current_loop(loop);
    return stmt ? loop_handles(loop->variant, stmt_outer_loops(loop->variant->arena, stmt->loop.body)) : NONE;
}

whet_loop *whet_outermost(const whet_region *region)
{
    return whet_nests(region)[0];
}

whet_loop *whet_parent(const whet_loop *loop)
{
    const Stmt *stmt = current_loop(loop);
    const Scope *scope = stmt ? scope_of(loop->variant->arena, loop->variant->region->body, stmt) : NULL;
    while (scope && !scope->loop)
        scope = scope->parent;
    return scope ? loop_handle(loop->variant, scope->loop->loop.iterator) : NULL;
}

static whet_loop *neighbour(const whet_loop *loop, int direction)
{
    const Stmt *stmt = current_loop(loop);
    if (!stmt)
        return NULL;
    whet_variant *variant = loop->variant;
    const Stmt *block = enclosing_block(&variant->pass, variant->region, stmt);
    for (;;) {
        StmtList siblings = block->block.statements;
        for (int k = stmts_index(siblings, stmt) + direction; k >= 0 && k < siblings.count; k += direction)
            if (siblings.items[k]->kind == STMT_FOR)
                return loop_handle(variant, siblings.items[k]->loop.iterator);
        if (!block->block.tasks)
            return NULL;
        stmt = block;
        block = enclosing_block(&variant->pass, variant->region, block);
    }
}

whet_loop *whet_next(const whet_loop *loop)
{
    return neighbour(loop, 1);
}

whet_loop *whet_previous(const whet_loop *loop)
{
    return neighbour(loop, -1);
}

bool whet_is_innermost(const whet_loop *loop)
{
    return current_loop(loop) && !whet_inner_loops(loop)[0];
}

bool whet_is_perfect(const whet_loop *loop)
{
    const Stmt *stmt = current_loop(loop);
    return stmt && only_inner_loop(stmt);
}

bool whet_is_uneven(const whet_loop *loop)
{
    const Stmt *stmt = current_loop(loop);
    if (!stmt)
        return false;
    Arena *arena = loop->variant->arena;
    SymbolList varying = varying_symbols(arena, stmt);
    StmtList loops = stmt_loops(arena, stmt->loop.body);
    FOR_EACH (inner, loops) {
        long most = 0;
        if (expr_uses_any(loop_trips(arena, *inner), varying) && !loop_most_trips(arena, *inner, &most))
            return true;
    }
    return false;
}

bool whet_is_parallel(const whet_loop *loop)
{
    const Stmt *stmt = current_loop(loop);
    return stmt &&
           !carried_dependence(loop->variant->pass.analyzer, loop->variant->region, stmt, (SymbolList){0}).symbol;
}

bool whet_is_reduction(const whet_loop *loop)
{
    if (!current_loop(loop) || is_left_out(loop->variant, "reassociation"))
        return false;
    Pass pass = loop->variant->pass;
    const Region *region = reassociate_across(&pass, loop->variant->region, loop->iterator);
    return region && stmt_find_loop(region->body, loop->iterator)->loop.schedule.reductions.count;
}

int whet_lockstep_limit(const whet_loop *loop)
{
    if (!whet_is_innermost(loop))
        return 1;
    Analyzer *analyzer = loop->variant->pass.analyzer;
    const Region *region = loop->variant->region;
    if (!lockstep_dependence(analyzer, region, current_loop(loop), LONGEST_LOCKSTEP).symbol)
        return LONGEST_LOCKSTEP;
    int limit = 1;
    while (2 * limit < LONGEST_LOCKSTEP && !lockstep_dependence(analyzer, region, current_loop(loop), 2 * limit).symbol)
        limit *= 2;
    return limit;
}

static long estimate_of(const whet_loop *loop, const Expr *(*measure)(Analyzer *, const Region *, const Stmt *))
{
    const Stmt *stmt = current_loop(loop);
    if (!stmt)
        return 0;
    Analyzer *analyzer = loop->variant->pass.analyzer;
    return estimate(analyzer, measure(analyzer, loop->variant->region, stmt));
}

long whet_trips(const whet_loop *loop)
{
    return estimate_of(loop, typical_trips);
}

long whet_operations(const whet_loop *loop)
{
    return estimate_of(loop, typical_operations);
}

long whet_bytes(const whet_loop *loop)
{
    const Stmt *stmt = current_loop(loop);
    return stmt ? touched_bytes(loop->variant->pass.analyzer, loop->variant->region, stmt) : 0;
}

int whet_lanes(const whet_loop *loop)
{
    const Stmt *stmt = current_loop(loop);
    if (!stmt)
        return 1;
    const Device *device = loop->variant->request->device;
    int lanes = device->vector_bytes /
                widest_value(device->kind == DEVICE_CPU ? narrowed_loop(loop->variant->arena, stmt) : stmt);
    return lanes > 1 ? lanes : 1;
}

whet_array *const *whet_arrays(const whet_loop *loop)
{
    static whet_array *const NONE[] = {NULL};
    const Stmt *stmt = current_loop(loop);
    return stmt ? array_handles(loop->variant, stmt_used(loop->variant->arena, stmt)) : NONE;
}

whet_array *const *whet_temporaries(const whet_region *region)
{
    return array_handles(region->variant, region->variant->region ? region->variant->region->scratch : (SymbolList){0});
}

static AccessList accesses_of(const whet_loop *loop, const whet_array *array)
{
    const Stmt *stmt = current_loop(loop);
    if (!stmt || !array)
        return (AccessList){0};
    return accesses_to(loop->variant->arena, stmt_accesses(loop->variant->arena, stmt, NULL), array->symbol);
}

static whet_stride stride_of(Arena *arena, const Stmt *loop, SymbolList varying, const Expr *element)
{
    const Expr *offset = element_offset(arena, element),
               *coefficient = coefficient_of(arena, offset, loop->loop.iterator);
    if (!expr_uses_any(offset, varying))
        return WHET_FIXED;
    if (!coefficient || coefficient->kind != EXPR_CONSTANT || coefficient->integer == 0)
        return WHET_FAR;
    long stride = coefficient->integer * loop->loop.step;
    return stride == 1                                                      ? WHET_CONTIGUOUS
           : labs(stride) * scalar_bytes(element->type.scalar) < CACHE_LINE ? WHET_NEAR
                                                                            : WHET_FAR;
}

whet_stride whet_stride_of(const whet_loop *loop, const whet_array *array)
{
    AccessList accesses = accesses_of(loop, array);
    whet_stride worst = WHET_UNTOUCHED;
    if (!accesses.count)
        return worst;
    const Stmt *stmt = current_loop(loop);
    SymbolList varying = varying_symbols(loop->variant->arena, stmt);
    FOR_EACH (access, accesses) {
        whet_stride stride = stride_of(loop->variant->arena, stmt, varying, access->element);
        worst = stride > worst ? stride : worst;
    }
    return worst;
}

bool whet_reads(const whet_loop *loop, const whet_array *array)
{
    return any_access(accesses_of(loop, array), false);
}

bool whet_writes(const whet_loop *loop, const whet_array *array)
{
    return any_access(accesses_of(loop, array), true);
}
