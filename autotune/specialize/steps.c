/* The passes of whet/specializer.h: each runs one pass, and says in a line what it did. */
#include "autotune/specialize/steps.h"

#include "ast/passes/transform.h"
#include "ast/walk.h"
#include "backends/backend.h"

StringList pass_names(Arena *arena)
{
    static const char *const NAMES[] = {DISTRIBUTION,  REASSOCIATION, FUSION,  PARALLELIZATION,
                                        "outlining",   INTERCHANGE,   SPLIT,   STAGE,
                                        PRIVATIZATION, REORDER,       VERSION, SKEW};
    StringList names = {0};
    for (int k = 0; k < COUNT_OF(NAMES); k++)
        PUSH(arena, names, NAMES[k]);
    return names;
}

const Symbol *iterator_of(const whet_loop *loop)
{
    return loop ? loop->iterator : NULL;
}

const char *label_of(const whet_loop *loop)
{
    return loop ? loop->iterator->label : "";
}

void on_loop(whet_variant *variant, const whet_loop *loop, const char *name,
             const Region *(*pass)(Pass *, const Region *, const Symbol *), const char *action)
{
    if (begin_step(variant, name))
        end_step(variant, pass(&variant->pass, variant->region, iterator_of(loop)), name, "%s loop %s", action,
                 label_of(loop));
}

static void on_pair(whet_variant *variant, const whet_loop *first, const whet_loop *second, const char *name,
                    const Region *(*pass)(Pass *, const Region *, const Symbol *, const Symbol *), const char *action,
                    const char *link)
{
    if (begin_step(variant, name))
        end_step(variant, pass(&variant->pass, variant->region, iterator_of(first), iterator_of(second)), name,
                 "%s loop %s %s loop %s", action, label_of(first), link, label_of(second));
}

bool begin_on_array(whet_variant *variant, const whet_array *array, const char *name)
{
    if (variant->region && !array)
        variant->region = refuse(&variant->pass, variant->region->location, "%s was given no array", name);
    return array && begin_step(variant, name);
}

bool require_cpu(whet_variant *variant, const char *action)
{
    if (variant->region && variant->request->device->kind != DEVICE_CPU)
        variant->region = refuse(&variant->pass, variant->region->location, "cannot %s on an OpenCL device", action);
    return variant->region != NULL;
}

bool require_opencl(whet_variant *variant, const char *action)
{
    if (variant->region && variant->request->device->kind != DEVICE_OPENCL)
        variant->region = refuse(&variant->pass, variant->region->location, "cannot %s on the CPU", action);
    return variant->region != NULL;
}

void whet_factor(whet_variant *variant, const whet_loop *loop)
{
    SCRIPTED(variant, .loops = {loop});
    on_loop(variant, loop, DISTRIBUTION, factor_terms, "factor common terms in");
}

void whet_expand(whet_variant *variant, const whet_loop *loop)
{
    SCRIPTED(variant, .loops = {loop});
    on_loop(variant, loop, DISTRIBUTION, expand_products, "expand products of sums in");
}

void whet_factor_out(whet_variant *variant, const whet_loop *loop)
{
    SCRIPTED(variant, .loops = {loop});
    on_loop(variant, loop, DISTRIBUTION, factor_out_of_sum, "take fixed factors out of the sum over");
}

void whet_isolate(whet_variant *variant, const whet_loop *loop, const whet_loop *inner)
{
    SCRIPTED(variant, .loops = {loop, inner});
    if (!whet_is_perfect(loop) || whet_parent(inner) != loop)
        on_pair(variant, loop, inner, DISTRIBUTION, isolate_loop, "distribute", "around");
}

void whet_distribute(whet_variant *variant, const whet_loop *loop)
{
    SCRIPTED(variant, .loops = {loop});
    on_loop(variant, loop, DISTRIBUTION, distribute_loop, "set apart the recurrences of");
}

void whet_balance(whet_variant *variant, const whet_loop *loop)
{
    SCRIPTED(variant, .loops = {loop});
    on_loop(variant, loop, REASSOCIATION, balance_chains, "balance the sums and products in");
}

void whet_reassociate_across(whet_variant *variant, const whet_loop *loop)
{
    SCRIPTED(variant, .loops = {loop});
    if (!whet_is_parallel(loop))
        on_loop(variant, loop, REASSOCIATION, reassociate_across, "accumulate partial results across");
}

void whet_split_search(whet_variant *variant, const whet_loop *loop)
{
    SCRIPTED(variant, .loops = {loop});
    on_loop(variant, loop, REASSOCIATION, split_search, "find the extreme and then its place in");
}

void whet_refine_roots(whet_variant *variant, const whet_loop *loop)
{
    SCRIPTED(variant, .loops = {loop});
    on_loop(variant, loop, REASSOCIATION, refine_roots, "estimate and refine the reciprocal roots in");
}

void whet_close_sums(whet_variant *variant, const whet_loop *loop)
{
    SCRIPTED(variant, .loops = {loop});
    on_loop(variant, loop, REASSOCIATION, close_sums, "multiply instead of adding up steps in");
}

void whet_promote_elements(whet_variant *variant, const whet_loop *loop)
{
    SCRIPTED(variant, .loops = {loop});
    on_loop(variant, loop, PRIVATIZATION, promote_elements, "keep fixed elements in variables during");
}

void whet_recompute_carried(whet_variant *variant, const whet_loop *loop)
{
    SCRIPTED(variant, .loops = {loop});
    on_loop(variant, loop, PRIVATIZATION, recompute_carried, "compute again what each iteration hands on in");
}

void whet_defer_last_values(whet_variant *variant, const whet_loop *loop)
{
    SCRIPTED(variant, .loops = {loop});
    on_loop(variant, loop, PRIVATIZATION, defer_last_values, "set the last values after");
}

void whet_fuse(whet_variant *variant, const whet_loop *first, const whet_loop *second)
{
    SCRIPTED(variant, .loops = {first, second});
    on_pair(variant, first, second, FUSION, fuse_loops, "merge", "with");
}

void whet_inline(whet_variant *variant, const whet_array *temporary)
{
    SCRIPTED(variant, .array = temporary);
    if (begin_on_array(variant, temporary, FUSION))
        end_step(variant, inline_temporary(&variant->pass, variant->region, temporary->symbol), FUSION,
                 "compute %s where it is read, and drop it", temporary->label);
}

void whet_contract(whet_variant *variant, const whet_array *temporary)
{
    SCRIPTED(variant, .array = temporary);
    if (begin_on_array(variant, temporary, FUSION))
        end_step(variant, contract_temporary(&variant->pass, variant->region, temporary->symbol), FUSION,
                 "make a variable of the array %s", temporary->label);
}

void whet_interchange(whet_variant *variant, const whet_loop *outer)
{
    SCRIPTED(variant, .loops = {outer});
    on_loop(variant, outer, INTERCHANGE, interchange_loops,
            arena_format(variant->arena, "move loop %s outside", label_of(whet_inner_loops(outer)[0])));
}

whet_loop *whet_split(whet_variant *variant, const whet_loop *loop, int size)
{
    SCRIPTED(variant, .loops = {loop}, .numbers = {size});
    if (!begin_step(variant, SPLIT))
        return NULL;
    Symbol *tiles =
        symbol_iterator(variant->arena, arena_format(variant->arena, "%s_tile", loop ? loop->iterator->name : ""));
    tiles->label = whet_at(loop, "tiles");
    end_step(variant, split_loop(&variant->pass, variant->region, iterator_of(loop), size, tiles), SPLIT,
             "cut loop %s into tiles of %d", label_of(loop), size);
    return variant->region ? loop_handle(variant, tiles) : NULL;
}

void whet_sum_in_variables(whet_variant *variant, const whet_loop *loop)
{
    SCRIPTED(variant, .loops = {loop});
    on_loop(variant, loop, REASSOCIATION, sum_in_variables, "keep in variables the sums of");
}

void whet_unroll(whet_variant *variant, const whet_loop *loop)
{
    SCRIPTED(variant, .loops = {loop});
    on_loop(variant, loop, SPLIT, unroll_loop, "write out each iteration of");
}

void whet_cut(whet_variant *variant, const whet_loop *loop)
{
    SCRIPTED(variant, .loops = {loop});
    on_loop(variant, loop, SPLIT, cut_at_dependences, "make independent ranges of");
}

void whet_peel(whet_variant *variant, const whet_loop *loop)
{
    SCRIPTED(variant, .loops = {loop});
    on_loop(variant, loop, SPLIT, peel_edges, "peel the edges off");
}

void whet_version(whet_variant *variant, const whet_loop *loop, int iterations)
{
    SCRIPTED(variant, .loops = {loop}, .numbers = {iterations});
    if (begin_step(variant, VERSION))
        end_step(variant, version_loop(&variant->pass, variant->region, iterator_of(loop), iterations), VERSION,
                 "test at run time that the dependences of loop %s %s", label_of(loop),
                 iterations ? arena_format(variant->arena, "allow %d iterations in lockstep", iterations)
                            : "do not occur");
}

void whet_reorder_statements(whet_variant *variant, const whet_loop *loop)
{
    SCRIPTED(variant, .loops = {loop});
    on_loop(variant, loop, REORDER, reorder_statements, "reorder the statements of");
}

whet_loop *whet_stage(whet_variant *variant, const whet_loop *loop, const whet_array *array)
{
    SCRIPTED(variant, .loops = {loop}, .array = array);
    const Symbol *copy = NULL;
    if (begin_on_array(variant, array, STAGE))
        end_step(variant,
                 stage_array(&variant->pass, variant->region, iterator_of(loop), array->symbol,
                             variant->request->device->kind == DEVICE_OPENCL, &copy),
                 STAGE, "copy the tile of %s that loop %s reads into a buffer", array->label, label_of(loop));
    return variant->region ? loop_handle(variant, copy) : NULL;
}

static void spread(whet_variant *variant, const whet_loop *loop, Spread kind, int grain, int depth, const char *how)
{
    bool is_possible = kind == SPREAD_THREADS ? require_cpu(variant, "use the host's threads")
                                              : require_opencl(variant, "use work-items");
    if (is_possible && begin_step(variant, PARALLELIZATION))
        end_step(variant, spread_loop(&variant->pass, variant->region, iterator_of(loop), kind, grain, depth),
                 PARALLELIZATION, "run loop %s on %s", label_of(loop), how);
}

void whet_use_threads(whet_variant *variant, const whet_loop *loop, int ranges)
{
    SCRIPTED(variant, .loops = {loop}, .numbers = {ranges});
    spread(variant, loop, SPREAD_THREADS, ranges, 0,
           ranges == 1 ? "threads" : arena_format(variant->arena, "threads, in %d ranges for each", ranges));
}

void whet_share_threads(whet_variant *variant, const whet_loop *loop)
{
    SCRIPTED(variant, .loops = {loop});
    on_loop(variant, loop, PARALLELIZATION, share_threads, "share those threads with");
}

void whet_use_groups(whet_variant *variant, const whet_loop *loop, int items)
{
    SCRIPTED(variant, .loops = {loop}, .numbers = {items});
    spread(variant, loop, SPREAD_GROUPS, items, 0, arena_format(variant->arena, "work-groups of %d", items));
}

void whet_use_teams(whet_variant *variant, const whet_loop *loop, int items, int teams)
{
    SCRIPTED(variant, .loops = {loop}, .numbers = {items, teams});
    spread(variant, loop, SPREAD_GROUPS, items, teams,
           arena_format(variant->arena, "teams of %d work-items, %d to a work-group", items, teams));
}

void whet_use_items(whet_variant *variant, const whet_loop *loop, int items, int depth)
{
    SCRIPTED(variant, .loops = {loop}, .numbers = {items, depth});
    const char *group = items > 1 ? arena_format(variant->arena, ", %d a group", items) : "";
    const char *steps = depth > 1 ? arena_format(variant->arena, ", %d steps each", depth) : "";
    spread(variant, loop, SPREAD_ITEMS, items, depth, arena_format(variant->arena, "work-items%s%s", group, steps));
}

void whet_use_lanes(whet_variant *variant, const whet_loop *loop, int lanes, int copies)
{
    SCRIPTED(variant, .loops = {loop}, .numbers = {lanes, copies});
    const char *how =
        lanes == 1 ? arena_format(variant->arena, "%d iterations at a time", copies)
                   : arena_format(variant->arena, "in %d vector%s of %d lanes", copies, copies == 1 ? "" : "s", lanes);
    if ((lanes != 1 || copies != 1) && begin_step(variant, PARALLELIZATION))
        end_step(variant, use_lanes(&variant->pass, variant->region, iterator_of(loop), lanes, copies), PARALLELIZATION,
                 "run loop %s %s", label_of(loop), how);
}

void whet_set_copies_apart(whet_variant *variant, const whet_loop *loop)
{
    SCRIPTED(variant, .loops = {loop});
    on_loop(variant, loop, PARALLELIZATION, set_copies_apart, "give each copy its own part of");
}

void whet_stream_stores(whet_variant *variant, const whet_loop *loop)
{
    SCRIPTED(variant, .loops = {loop});
    if (require_cpu(variant, "bypass the cache"))
        on_loop(variant, loop, PARALLELIZATION, stream_stores, "bypass the cache with the stores of");
}

void whet_fetch_ahead(whet_variant *variant, const whet_loop *loop)
{
    SCRIPTED(variant, .loops = {loop});
    if (require_cpu(variant, "fetch ahead"))
        on_loop(variant, loop, PARALLELIZATION, fetch_ahead, "fetch what comes next during");
}

void whet_use_tasks(whet_variant *variant, const whet_loop *first, const whet_loop *second)
{
    SCRIPTED(variant, .loops = {first, second});
    if (require_cpu(variant, "run loops as tasks"))
        on_pair(variant, first, second, PARALLELIZATION, use_tasks, "run", "at the same time as");
}

void whet_check_kernels(whet_variant *variant, const whet_loop *loop)
{
    if (!require_opencl(variant, "make kernels"))
        return;
    StmtList statements = variant->region->body->block.statements;
    FOR_EACH (stmt, statements) {
        if (!loop || !stmt_find_loop(*stmt, loop->iterator))
            continue;
        const Stmt *nest = stmt_block(variant->arena, stmts_slice(variant->arena, (StmtList){stmt, 1}, 0, 1));
        if (!opencl_can_write(&variant->pass, variant->request->device,
                              region_with_body(&variant->pass, variant->region, nest)))
            variant->region = NULL;
        return;
    }
}
