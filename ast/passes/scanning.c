#include "ast/passes/scanning.h"

#include "ast/analysis/dependence.h"
#include "ast/analysis/reduction.h"
#include "ast/analysis/scan.h"
#include "ast/passes/chain.h"
#include "ast/passes/enclosure.h"
#include "ast/passes/lower_lanes.h"
#include "ast/passes/step_limit.h"
#include "ast/print.h"
#include "ast/simplify.h"

enum { MOST_LANES = 64, MOST_COPIES = 16, MOST_SCANS = 8, LONGEST_ROUND = 1 << 28 };

static const Expr *at_iteration(Arena *arena, const Stmt *loop, const Expr *element, const Expr *iteration)
{
    return simplify(arena, expr_replace(arena, element, expr_variable(arena, loop->loop.iterator), iteration));
}

/* The element that the loop's statement number `index` stored in the iteration before, if it is the array's only store,
 * and every iteration reads that element before it. Otherwise NULL. */
static const Expr *stored_before(Arena *arena, const Stmt *loop, int index)
{
    StmtList body = loop->loop.body->block.statements;
    const Stmt *store = body.items[index];
    if (store->kind != STMT_ASSIGN || store->assign.target->kind != EXPR_ELEMENT)
        return NULL;
    const Expr *target = store->assign.target, *iterator = expr_variable(arena, loop->loop.iterator), *found = NULL;
    SymbolList changed = stmt_changed(arena, loop->loop.body);
    for (int k = 0; k < target->count; k++)
        if (expr_uses_any(target->operands[k], changed))
            return NULL;
    if (!expr_uses(target, iterator->symbol) || symbols_contain(stmt_declared(arena, loop), target->symbol))
        return NULL;
    const Expr *previous =
        at_iteration(arena, loop, target, fold_constant(arena, OP_SUBTRACT, iterator, loop->loop.step));
    AccessList accesses = accesses_to(arena, stmt_accesses(arena, loop->loop.body, NULL), target->symbol);
    int stores = 0;
    FOR_EACH (access, accesses) {
        stores += access->write;
        if (!stores && !access->scope && expr_equal(simplify(arena, access->element), previous))
            found = access->element;
    }
    return stores == 1 ? found : NULL;
}

const Region *carry_elements(Pass *pass, const Region *region, const Symbol *iterator)
{
    Arena *arena = pass->arena;
    const Stmt *loop = find_loop(pass, region, iterator), *carrying = loop;
    if (!loop || !require_plain_nest(pass, region, loop))
        return NULL;
    StmtList statements = {0};
    for (int k = loop->loop.body->block.statements.count; k-- > 0;) {
        const Expr *previous = stored_before(arena, carrying, k);
        if (!previous)
            continue;
        StmtList old = carrying->loop.body->block.statements, body = {0};
        const Stmt *store = old.items[k];
        const Symbol *symbol =
            symbol_new(arena, arena_format(arena, "%s_last", previous->symbol->name), STORAGE_LOCAL, previous->type);
        const Expr *last = expr_variable(arena, symbol);
        PUSH(arena, statements,
             stmt_declare(arena, loop->location, symbol, at_iteration(arena, loop, previous, loop->loop.lower)));
        for (int j = 0; j < k; j++)
            PUSH(arena, body, stmt_replace_expr(arena, old.items[j], previous, last));
        PUSH(arena, body,
             stmt_assign(arena, store->location, last, expr_replace(arena, store->assign.value, previous, last)));
        PUSH(arena, body, stmt_assign(arena, store->location, store->assign.target, last));
        stmts_splice(arena, &body, stmt_block(arena, stmts_slice(arena, old, k + 1, old.count)));
        carrying = loop_with_body(arena, loop, stmt_block(arena, body));
    }
    if (!statements.count)
        return refuse(pass, loop->location, "loop `%s` does not always read what its last iteration stored",
                      iterator->label);
    PUSH(arena, statements, carrying);
    return region_replace(pass, region, loop, if_loop_runs(arena, loop, stmt_block(arena, statements)));
}

typedef struct {
    Arena *arena;
    const Scan *scan;
    StmtList stores;   /* so far, to arrays that the term reads */
    const Stmt *store; /* one of those whose array is used again, up to the scan's update */
    bool updated;
} EarlyStore;

static bool find_early_store(const Stmt *stmt, void *data)
{
    EarlyStore *search = data;
    const Expr *exprs[2];
    for (int k = 0, count = stmt_own_exprs(stmt, exprs); k < count && !search->updated; k++)
        FOR_EACH (store, search->stores)
            if (expr_uses(exprs[k], (*store)->assign.target->symbol))
                search->store = *store;
    search->updated = search->updated || stmt == search->scan->update;
    if (stmt->kind == STMT_ASSIGN && expr_uses(search->scan->term, stmt->assign.target->symbol))
        PUSH(search->arena, search->stores, stmt);
    return true;
}

/* The loop's scans, if nothing else ties its iterations together and their terms can be computed ahead of the body.
 * Returns none after refusing. */
static ScanList require_scans(Pass *pass, const Region *region, const Stmt *loop)
{
    Arena *arena = pass->arena;
    if (!loop || !require_unscheduled(pass, loop) || !require_full_count(pass, loop))
        return (ScanList){0};
    const char *failure = arena_format(arena, "cannot scan loop `%s`", loop->loop.iterator->label);
    SymbolList carried = carried_variables(arena, loop), varying = varying_symbols(arena, loop);
    ScanList scans = {0};
    if (!carried.count || carried.count > MOST_SCANS) {
        refuse(pass, loop->location, "%s: it carries no variable, or more than %d", failure, MOST_SCANS);
        return scans;
    }
    FOR_EACH (variable, carried) {
        Scan scan;
        const char *name = (*variable)->name;
        if (!find_scan(arena, loop, *variable, &scan) || !symbols_contain(varying, *variable)) {
            refuse(pass, loop->location, "%s: `%s` does not just take in a term of each iteration's own", failure,
                   name);
            return (ScanList){0};
        }
        EarlyStore search = {arena, .scan = &scan};
        stmt_visit(loop, find_early_store, &search);
        const Stmt *store = search.store;
        if (store)
            refuse(pass, store->location, "%s: `%s` is written here, and may then go into `%s`", failure,
                   expr_text(arena, store->assign.target), name);
        if (store || (scalar_is_float((*variable)->type.scalar) &&
                      !require_relaxed(pass, loop, arena_format(arena, "accumulate `%s` in parts", name))))
            return (ScanList){0};
        PUSH(arena, scans, scan);
    }
    Dependence dependence = carried_dependence(pass->analyzer, region, loop, carried);
    if (dependence.symbol)
        refuse(pass, dependence.location, "%s: %s in another iteration", failure, dependence.description);
    return dependence.symbol ? (ScanList){0} : scans;
}

/* One round of blocks, which three loops go through in turn. */
typedef struct {
    Arena *arena;
    const Stmt *loop;
    const Expr *first, *blocks;
    long span; /* of one block */
} Round;

static const Expr *new_counter(const Round *round, const char *suffix)
{
    const Symbol *iterator = round->loop->loop.iterator;
    Symbol *counter = symbol_iterator(round->arena, arena_format(round->arena, "%s_%s", iterator->name, suffix));
    counter->label = arena_format(round->arena, "%s.%s", iterator->label, suffix);
    return expr_variable(round->arena, counter);
}

static const Stmt *over_block(const Round *round, const Expr *block, const Symbol *iterator, const Stmt *body)
{
    Arena *arena = round->arena;
    const Stmt *loop = round->loop;
    const Expr *begin = fold(arena, OP_ADD, round->first, fold_constant(arena, OP_MULTIPLY, block, round->span));
    const Expr *end = expr_binary(arena, OP_MIN, fold_constant(arena, OP_ADD, begin, round->span), loop->loop.upper);
    return stmt_for(arena, loop->location, iterator, begin, end, loop->loop.step, body);
}

static const Stmt *over_blocks(const Round *round, const Expr *block, StmtList body)
{
    return stmt_for(round->arena, round->loop->location, block->symbol, expr_index(round->arena, 0), round->blocks, 1,
                    stmt_block(round->arena, body));
}

/* Leaves the total of each block's terms in `parts`, which has an array for each scan. */
static const Stmt *total_blocks(const Round *round, ScanList scans, SymbolList parts, const Symbol **summing)
{
    Arena *arena = round->arena;
    Location location = round->loop->location;
    const Expr *block = new_counter(round, "totals"), *counter = new_counter(round, "terms");
    StmtList body = {0}, each = {0};
    FOR_EACH (scan, scans) {
        const Reduction *total = &scan->total;
        const Expr *term = expr_replace(arena, scan->term, expr_variable(arena, round->loop->loop.iterator), counter);
        PUSH(arena, body, stmt_declare(arena, location, total->symbol, reduction_identity(arena, total)));
        PUSH(arena, each,
             stmt_assign(arena, location, total->target, reduction_combine(arena, total, total->target, term)));
    }
    PUSH(arena, body, over_block(round, block, counter->symbol, stmt_block(arena, each)));
    for (int k = 0; k < parts.count; k++)
        PUSH(arena, body,
             stmt_assign(arena, location, expr_element_at(arena, parts.items[k], block), scans.items[k].total.target));
    *summing = counter->symbol;
    return over_blocks(round, block, body);
}

/* Puts in the place of each total what the variable holds where that block begins. */
static const Stmt *find_starts(const Round *round, ScanList scans, SymbolList parts)
{
    Arena *arena = round->arena;
    Location location = round->loop->location;
    const Expr *block = new_counter(round, "starts");
    StmtList body = {0};
    for (int k = 0; k < parts.count; k++) {
        const Scan *scan = &scans.items[k];
        const Expr *part = expr_element_at(arena, parts.items[k], block), *variable = scan->update->assign.target;
        const Symbol *total = symbol_copy(arena, scan->total.symbol);
        PUSH(arena, body, stmt_declare(arena, location, total, part));
        PUSH(arena, body, stmt_assign(arena, location, part, expr_cast(arena, part->type.scalar, variable)));
        PUSH(arena, body,
             stmt_assign(arena, location, variable, scan_advance(arena, scan, variable, expr_variable(arena, total))));
    }
    return over_blocks(round, block, body);
}

static const Stmt *scan_blocks(const Round *round, ScanList scans, SymbolList parts)
{
    Arena *arena = round->arena;
    const Expr *block = new_counter(round, "blocks");
    const Stmt *each = round->loop->loop.body;
    StmtList body = {0};
    for (int k = 0; k < parts.count; k++) {
        const Symbol *shared = scans.items[k].variable,
                     *own = symbol_new(arena, shared->name, STORAGE_LOCAL, shared->type);
        const Expr *start = expr_cast(arena, own->type.scalar, expr_element_at(arena, parts.items[k], block));
        PUSH(arena, body, stmt_declare(arena, round->loop->location, own, start));
        each = stmt_rename(arena, each, shared, own);
    }
    PUSH(arena, body, over_block(round, block, round->loop->loop.iterator, each));
    return over_blocks(round, block, body);
}

const Region *split_scan(Pass *pass, const Region *region, const Symbol *iterator, int size, int blocks,
                         const Symbol **summing)
{
    Arena *arena = pass->arena;
    const Stmt *loop = find_unscheduled_loop(pass, region, iterator);
    ScanList scans = require_scans(pass, region, loop);
    if (!scans.count)
        return NULL;
    if (size < 1 || blocks < 1 || (long)size * blocks > LONGEST_ROUND / loop->loop.step)
        return refuse(pass, loop->location, "cannot scan loop `%s` in rounds of %d blocks of %d", iterator->label,
                      blocks, size);
    Round round = {arena, loop, .span = loop->loop.step * size};
    round.first = new_counter(&round, "rounds");
    const Expr *left =
        fold_constant(arena, OP_ADD, fold(arena, OP_SUBTRACT, loop->loop.upper, round.first), round.span - 1);
    round.blocks =
        expr_binary(arena, OP_MIN, expr_index(arena, blocks), fold_constant(arena, OP_DIVIDE, left, round.span));

    SymbolList parts = {0};
    FOR_EACH (scan, scans)
        PUSH(arena, parts,
             symbol_array(arena, arena_format(arena, "%s_blocks", scan->variable->name), STORAGE_SCRATCH,
                          scan->term->type.scalar, expr_index(arena, blocks)));
    StmtList body = {0};
    PUSH(arena, body, total_blocks(&round, scans, parts, summing));
    PUSH(arena, body, find_starts(&round, scans, parts));
    PUSH(arena, body, scan_blocks(&round, scans, parts));
    Region *result = region_replace(pass, region, loop,
                                    stmt_for(arena, loop->location, round.first->symbol, loop->loop.lower,
                                             loop->loop.upper, round.span * blocks, stmt_block(arena, body)));
    FOR_EACH (array, parts)
        PUSH(arena, result->scratch, *array);
    return result;
}

/* The schedule only has the lanes. Lowering knows a scan by the variable that the loop carries. */
const Region *scan_in_lanes(Pass *pass, const Region *region, const Symbol *iterator, int lanes)
{
    Arena *arena = pass->arena;
    const Stmt *loop = find_loop(pass, region, iterator);
    if (!require_scans(pass, region, loop).count || !require_untiled(pass, region, loop))
        return NULL;
    const char *failure = arena_format(arena, "cannot scan loop `%s` in lanes", iterator->label);
    if (lanes < 2 || lanes > MOST_LANES || (lanes & (lanes - 1)))
        return refuse(pass, loop->location, "%s: they are a power of two from 2 to %d", failure, MOST_LANES);
    if (stmt_loops(arena, loop->loop.body).count)
        return refuse(pass, loop->location, "%s: it has a loop inside it", failure);
    SymbolList declared = stmt_declared(arena, loop);
    FOR_EACH (symbol, declared)
        if ((*symbol)->rank)
            return refuse(pass, loop->location, "%s: each iteration has its own array `%s`", failure, (*symbol)->name);
    StmtList around = scope_loops(arena, scope_of(arena, region->body, loop));
    FOR_EACH (outer, around)
        if ((*outer)->loop.schedule.lanes > 1)
            return refuse(pass, loop->location, "%s: the loop around it already has them", failure);
    Stmt *copy = stmt_copy(arena, loop);
    copy->loop.schedule.lanes = lanes;
    return region_replace(pass, region, loop, copy);
}

const Region *scan_in_group(Pass *pass, const Region *region, const Symbol *iterator, int items, int lanes, int copies)
{
    const Stmt *loop =
        scan_in_lanes(pass, region, iterator, lanes == 1 ? 2 : lanes) ? find_loop(pass, region, iterator) : NULL;
    if (!loop)
        return NULL;
    if (items < 1 || copies < 1 || copies > MOST_COPIES)
        return refuse(pass, loop->location, "cannot scan loop `%s` with no work-item, or other than 1 to %d copies",
                      iterator->label, MOST_COPIES);
    if (items > MOST_ITEMS)
        return refuse(pass, loop->location, "cannot scan loop `%s` among %d work-items", iterator->label, items);
    Stmt *copy = stmt_copy(pass->arena, loop);
    copy->loop.schedule = (Schedule){SPREAD_SCAN, items, .lanes = lanes, .copies = copies};
    return region_replace(pass, region, loop, copy);
}
