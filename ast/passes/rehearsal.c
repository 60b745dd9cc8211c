#include "ast/passes/rehearsal.h"

#include "ast/passes/inspection.h"
#include "ast/passes/slice.h"
#include "ast/simplify.h"
#include "ast/walk.h"

typedef struct {
    Arena *arena;
    const Symbol *clear;
    SymbolList unknown, assigned;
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

/* All of an exact footprint may be read, whatever steers the read. For tables, see the assumptions in
 * docs/c-support.md. */
static bool may_stray(Arena *arena, const Region *region, const Symbol *array, FootprintList known, SymbolList tables)
{
    AccessList reads = inspection_reads(arena, region, array);
    FOR_EACH (read, reads) {
        const Footprint *footprint = footprint_of(known, read->element->symbol);
        if (!symbols_contain(tables, read->element->symbol) && !(footprint && footprint->exact))
            return true;
    }
    return false;
}

bool rehearse_stores(Pass *pass, const Region *region, SymbolList unknown, FootprintList known, SymbolList tables,
                     const Expr *valid, Watch *watch, StmtList *code)
{
    Arena *arena = pass->arena;
    const Symbol *straying = NULL;
    FOR_EACH (array, unknown)
        if (!straying && may_stray(arena, region, *array, known, tables))
            straying = *array;
    if (!straying)
        return true;

    const Symbol *clear = symbol_new(arena, "clear", STORAGE_LOCAL, scalar_type(TYPE_I64));
    const Stmt *body = private_copy(arena, region);
    Rehearsal rehearsal = {arena, clear, unknown, .assigned = stmt_assigned(arena, body)};
    const Stmt *addresses = tests_in(&rehearsal, body);
    if (!check_slice(pass, addresses, straying, rehearsal.assigned, (SymbolList){0}))
        return false;
    AccessList reads = stmt_accesses(arena, addresses, NULL);
    FOR_EACH (footprint, known)
        if (!symbols_contain(tables, footprint->array) && accesses_to(arena, reads, footprint->array).count)
            PUSH(arena, rehearsal.avoided, *footprint);
    if (!rehearsal.avoided.count)
        return true;

    watch->clear = clear;
    const Stmt *tests = watch_block(arena, watch, stmt_clone(arena, tests_in(&rehearsal, body)));
    PUSH(arena, *code, stmt_declare(arena, region->location, clear, expr_index(arena, 1)));
    add_if(arena, region->location, valid, tests->block.statements, code);
    return true;
}
