/* Small local arrays are scratch space for one iteration, but C programs declare them outside the loop. Very small
 * ones become variables; the others move into the loop if each iteration fills them before it reads them. */
#include "ast/analysis/footprint.h"
#include "ast/passes/normalize.h"
#include "ast/simplify.h"
#include "ast/walk.h"

enum { MOST_VARIABLES = 16, MOST_UNROLLED_STATEMENTS = 128 };

static bool count_stmt(const Stmt *stmt, void *data)
{
    *(long *)data += stmt->kind != STMT_BLOCK;
    return true;
}

/* Unrolls a short loop whose iterator subscripts the array. One that declares it would make several arrays of it. */
static const Stmt *unroll_around(Arena *arena, const Stmt *loop, void *data)
{
    if (loop->kind != STMT_FOR || loop->loop.lower->kind != EXPR_CONSTANT || loop->loop.upper->kind != EXPR_CONSTANT ||
        stmt_find_declaration(loop, data))
        return loop;
    AccessList accesses = accesses_to(arena, stmt_accesses(arena, loop, NULL), data);
    bool moves = false;
    FOR_EACH (access, accesses)
        moves = moves || expr_uses(access->element, loop->loop.iterator);
    long trips = 0, size = 0;
    stmt_visit(loop->loop.body, count_stmt, &size);
    if (!moves || !loop_most_trips(arena, loop, &trips) || trips > MOST_VARIABLES ||
        trips * size > MOST_UNROLLED_STATEMENTS || stmt_loops(arena, loop->loop.body).count)
        return loop;
    StmtList statements = {0};
    for (long trip = 0; trip < trips; trip++) {
        const Expr *value = expr_index(arena, loop->loop.lower->integer + trip * loop->loop.step);
        const Stmt *copy = stmt_replace_expr(arena, stmt_clone(arena, loop->loop.body),
                                             expr_variable(arena, loop->loop.iterator), value);
        stmts_splice(arena, &statements, simplify_stmt(arena, copy));
    }
    return stmt_block(arena, statements);
}

/* NULL unless every subscript can be made a constant. */
static const Stmt *as_variables(Arena *arena, const Stmt *body, const Symbol *array)
{
    long length = array->dimensions[0]->integer;
    if (length > MOST_VARIABLES)
        return NULL;
    body = stmt_rewrite(arena, body, unroll_around, (void *)array);
    StmtList declarations = {0};
    for (long k = 0; k < length; k++) {
        const Symbol *variable =
            symbol_new(arena, arena_format(arena, "%s%ld", array->name, k), STORAGE_LOCAL, array->type);
        body = stmt_replace_expr(arena, body, expr_element_at(arena, array, expr_index(arena, k)),
                                 expr_variable(arena, variable));
        PUSH(arena, declarations, stmt_declare(arena, stmt_find_declaration(body, array)->location, variable, NULL));
    }
    return stmt_uses(body, array)
               ? NULL
               : stmt_replace(arena, body, stmt_find_declaration(body, array), stmt_block(arena, declarations));
}

/* Whether every iteration starts by filling all of the array that the loop reads, in the same way. */
static bool is_filled_first(Pass *pass, const Region *region, const Stmt *loop, AccessList accesses)
{
    Arena *arena = pass->arena;
    const Access *write = &accesses.items[0];
    const Stmt *filling = stmt_path(arena, loop->loop.body, write->stmt).items[1];
    SymbolList outside = {0}, changed = stmt_changed(arena, region->body), own = stmt_declared(arena, filling);
    FOR_EACH (symbol, changed)
        if (!symbols_contain(own, *symbol))
            PUSH(arena, outside, *symbol);
    if (!write->write || expr_uses_any(element_offset(arena, write->element), outside))
        return false;
    for (const Scope *scope = write->scope; scope->loop != loop; scope = scope->parent)
        if (!scope->loop || expr_uses_any(scope->loop->loop.lower, outside) ||
            expr_uses_any(scope->loop->loop.upper, outside))
            return false;
    FOR_EACH (read, accesses)
        if (!read->write &&
            (stmt_path(arena, filling, read->stmt).count || !access_covers(pass->analyzer, region, write, read)))
            return false;
    return true;
}

static const Region *move_inwards(Pass *pass, const Region *region, const Symbol *array)
{
    Arena *arena = pass->arena;
    AccessList accesses = accesses_to(arena, stmt_accesses(arena, region->body, NULL), array);
    const Stmt *declaration = stmt_find_declaration(region->body, array), *home = NULL;
    for (const Scope *scope = accesses.count ? accesses.items[0].scope : NULL; scope && !home; scope = scope->parent)
        if (scope->loop && !stmt_uses(stmt_replace(arena, region->body, scope->loop->loop.body, NULL), array))
            home = scope->loop;
    if (!home || stmt_path(arena, home, declaration).count || !is_filled_first(pass, region, home, accesses))
        return region;
    StmtList statements = {0};
    PUSH(arena, statements, stmt_copy(arena, declaration));
    stmts_splice(arena, &statements, home->loop.body);
    return region_replace(
        pass, region_replace(pass, region, home, loop_with_body(arena, home, stmt_block(arena, statements))),
        declaration, NULL);
}

const Region *privatize_arrays(Pass *pass, const Region *region)
{
    SymbolList declared = stmt_declared(pass->arena, region->body);
    bool split = false;
    FOR_EACH (array, declared) {
        if ((*array)->rank != 1 || !stmt_find_declaration(region->body, *array))
            continue;
        const Stmt *body = as_variables(pass->arena, region->body, *array);
        region = body ? region_with_body(pass, region, body) : move_inwards(pass, region, *array);
        split = split || body;
    }
    return split ? privatize_variables(pass, region) : region;
}
