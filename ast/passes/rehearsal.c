#include "ast/passes/rehearsal.h"

#include "ast/passes/inspection.h"
#include "ast/passes/slice.h"
#include "ast/simplify.h"
#include "ast/walk.h"

typedef struct {
    Arena *arena;
    const Region *region;
    const Symbol *clear;
    SymbolList unknown, tables, assigned;
    FootprintList known;
    FootprintList avoided; /* while it is empty, addresses stand for the tests, which shows what those will read */
} Rehearsal;

static const Stmt *test_of(const Rehearsal *rehearsal, const Access *access)
{
    Arena *arena = rehearsal->arena;
    if (rehearsal->avoided.count)
        return watch_test(arena, rehearsal->clear, access, rehearsal->avoided);
    return stmt_assign(arena, access->stmt->location, expr_variable(arena, rehearsal->clear),
                       element_address(arena, access->element));
}

/* Reads of the written arrays are tested too. A store to an element that was read then needs no test, nor its
 * condition. */
static const Stmt *test_instead_of_storing(const void *data, const Stmt *block, ExprList tested)
{
    const Rehearsal *rehearsal = data;
    Arena *arena = rehearsal->arena;
    StmtList statements = {0};
    FOR_EACH (stmt, block->block.statements) {
        AccessList accesses = stmt_own_accesses(arena, *stmt);
        FOR_EACH (access, accesses) {
            if (!symbols_contain(rehearsal->unknown, access->element->symbol) || exprs_contain(tested, access->element))
                continue;
            PUSH(arena, statements, under_conditions(arena, access, test_of(rehearsal, access)));
            if (!access->scope && !expr_uses_any(element_offset(arena, access->element), rehearsal->assigned))
                PUSH(arena, tested, access->element);
        }
        add_without_stores(arena, *stmt, test_instead_of_storing, rehearsal, tested, &statements);
    }
    return stmt_block(arena, statements);
}

static const Stmt *tests_in(const Rehearsal *rehearsal, const Stmt *body)
{
    SymbolList results = {0};
    PUSH(rehearsal->arena, results, rehearsal->clear);
    return slice_for(rehearsal->arena, test_instead_of_storing(rehearsal, body, (ExprList){0}), results);
}

/* C lets a store of a float change an integer only if that is a byte. For tables, see the assumptions in
 * docs/c-support.md. */
static bool may_be_stale(const Rehearsal *rehearsal, const Symbol *array)
{
    Scalar scalar = array->type.scalar;
    bool reached = scalar_is_float(scalar) || scalar_bytes(scalar) == 1;
    FOR_EACH (written, rehearsal->unknown)
        reached = reached || !scalar_is_float((*written)->type.scalar);
    return reached && !symbols_contain(rehearsal->tables, array);
}

static bool any_may_be_stale(const Rehearsal *rehearsal, const Stmt *code)
{
    AccessList reads = stmt_accesses(rehearsal->arena, code, NULL);
    FOR_EACH (read, reads)
        if (may_be_stale(rehearsal, read->element->symbol))
            return true;
    return false;
}

typedef struct {
    ExprList elements;
    bool found;
} DivisionSearch;

static bool find_division(const Expr *expr, void *data)
{
    DivisionSearch *search = data;
    search->found = search->found || expr_may_fault(expr, search->elements);
    return !search->found;
}

/* Whether it divides by a variable, or has a loop whose length the data decide. */
static bool may_trap_or_hang(Arena *arena, const Stmt *sketch)
{
    AccessList reads = stmt_accesses(arena, sketch, NULL);
    SymbolList data = {0}, changed = stmt_changed(arena, sketch);
    DivisionSearch search = {0};
    FOR_EACH (read, reads) {
        PUSH(arena, search.elements, read->element);
        symbols_add(arena, &data, read->element->symbol);
    }
    FOR_EACH (variable, changed)
        if ((*variable)->storage != STORAGE_ITERATOR)
            PUSH(arena, data, *variable);
    StmtList loops = stmt_loops(arena, sketch);
    FOR_EACH (loop, loops)
        if (loop_ends_itself(arena, *loop) || expr_uses_any((*loop)->loop.lower, data) ||
            expr_uses_any((*loop)->loop.upper, data))
            return true;
    stmt_visit_exprs(sketch, find_division, &search);
    return search.found;
}

/* Whether stale values could make an array's inspection fault, or run on. All of an exact footprint may be read,
 * whatever steers the read, unless the sizes are stale themselves. A lone read has no other to steer it. */
static bool may_stray(const Rehearsal *rehearsal, const Symbol *array, const Stmt *sketch)
{
    Arena *arena = rehearsal->arena;
    AccessList reads = stmt_accesses(arena, sketch, NULL);
    ExprList elements = {0};
    bool exact = true;
    FOR_EACH (read, reads) {
        if (symbols_contain(rehearsal->tables, read->element->symbol) || exprs_contain(elements, read->element))
            continue;
        const Footprint *footprint = footprint_of(rehearsal->known, read->element->symbol);
        exact = exact && footprint && footprint->exact;
        PUSH(arena, elements, read->element);
    }
    bool lone = elements.count == 1 && stmt_assigned(arena, sketch).count == 1;
    if (!exact && !lone)
        return true;
    if (any_may_be_stale(rehearsal, prelude_for(arena, rehearsal->region->prelude, sketch)))
        return elements.count || !array->table || may_trap_or_hang(arena, sketch);
    return any_may_be_stale(rehearsal, sketch) && may_trap_or_hang(arena, sketch);
}

/* Sketches the inspections that are to run before the stores' ranges are known. Gives an array whose inspection may
 * stray, or NULL. */
static const Symbol *sketch_inspections(const Rehearsal *rehearsal, StmtList *sketches)
{
    const Symbol *straying = NULL;
    FOR_EACH (written, rehearsal->unknown)
        for (const Symbol *array = *written; array && !footprint_of(rehearsal->known, array); array = array->table) {
            const Stmt *sketch = inspection_sketch(rehearsal->arena, rehearsal->region, array);
            PUSH(rehearsal->arena, *sketches, sketch);
            if (!straying && may_stray(rehearsal, array, sketch))
                straying = *written;
        }
    return straying;
}

/* The stores are to avoid all that the sketches read. Refuses if they could change something of unknown range. */
static bool choose_avoided(Pass *pass, Rehearsal *rehearsal, StmtList sketches, const Symbol *straying)
{
    Arena *arena = pass->arena;
    PUSH(arena, sketches, prelude_for(arena, rehearsal->region->prelude, stmt_block(arena, sketches)));
    const Stmt *all = stmt_block(arena, sketches);
    AccessList reads = stmt_accesses(arena, all, NULL);
    SymbolList unsafe = {0};
    FOR_EACH (read, reads) {
        const Symbol *array = read->element->symbol;
        const Footprint *footprint = footprint_of(rehearsal->known, array);
        if (!footprint && may_be_stale(rehearsal, array))
            symbols_add(arena, &unsafe, array);
        if (footprint && !symbols_contain(rehearsal->tables, array) && !footprint_of(rehearsal->avoided, array))
            PUSH(arena, rehearsal->avoided, *footprint);
    }
    return check_slice(pass, all, straying, rehearsal->assigned, unsafe);
}

bool rehearse_stores(Pass *pass, const Region *region, SymbolList unknown, FootprintList known, SymbolList tables,
                     const Expr *valid, Watch *watch, StmtList *code)
{
    Arena *arena = pass->arena;
    const Symbol *clear = symbol_new(arena, "clear", STORAGE_LOCAL, scalar_type(TYPE_I64));
    const Stmt *body = private_copy(arena, region);
    Rehearsal rehearsal = {arena, region, clear, unknown, tables, stmt_assigned(arena, body), .known = known};
    StmtList sketches = {0};
    const Symbol *straying = sketch_inspections(&rehearsal, &sketches);
    if (!straying)
        return true;
    PUSH(arena, sketches, tests_in(&rehearsal, body));
    if (!choose_avoided(pass, &rehearsal, sketches, straying))
        return false;
    if (!rehearsal.avoided.count)
        return true;

    watch->clear = clear;
    const Stmt *tests = watch_slice(arena, watch, stmt_clone(arena, tests_in(&rehearsal, body)));
    PUSH(arena, *code, stmt_declare(arena, region->location, clear, expr_index(arena, 1)));
    add_if(arena, region->location, valid, tests->block.statements, code);
    return true;
}
