#include "ast/passes/notes.h"

#include "ast/analysis/precedence.h"
#include "ast/simplify.h"
#include "ast/walk.h"

enum { MOST_NOTES = 8, MOST_ACCESSES = 64 };

static bool is_compared(const Expr *test, const Expr *element)
{
    return expr_equal(test->operands[0], element) || expr_equal(test->operands[1], element);
}

/* Whether it is the same throughout the loop, which reaches it under no other spelling. */
static bool is_fixed(Pass *pass, const Region *region, const Stmt *loop, AccessList accesses, const Access *store)
{
    Arena *arena = pass->arena;
    const Expr *element = store->element;
    if (expr_uses_any(element_offset(arena, element), stmt_changed(arena, loop)))
        return false;
    FOR_EACH (other, accesses)
        if (other->element->symbol == element->symbol && !expr_equal(other->element, element) &&
            may_meet_within(pass->analyzer, region, loop, store, other))
            return false;
    return true;
}

/* Only an element that every iteration compares is sure to exist, so no other may be read. */
static ExprList find_notes(Pass *pass, const Region *region, const Stmt *loop, const Stmt *branch)
{
    Arena *arena = pass->arena;
    const Stmt *body = loop->loop.body;
    AccessList accesses = stmt_accesses(arena, body, scope_of(arena, region->body, body));
    ExprList notes = {0};
    FOR_EACH (store, accesses) {
        if (!store->write)
            continue;
        if (accesses.count > MOST_ACCESSES || notes.count == MOST_NOTES || exprs_contain(notes, store->element) ||
            stmts_index(branch->branch.then->block.statements, store->stmt) < 0 ||
            stmt_find_declaration(body, store->element->symbol) || !is_fixed(pass, region, loop, accesses, store))
            return (ExprList){0};
        PUSH(arena, notes, store->element);
    }
    FOR_EACH (read, accesses)
        if (!read->write && exprs_contain(notes, read->element) &&
            !is_compared(branch->branch.condition, read->element))
            return (ExprList){0};
    return notes;
}

const Region *with_notes_in_variables(Pass *pass, const Region *region, const Stmt *loop)
{
    Arena *arena = pass->arena;
    StmtList body = loop->loop.body->block.statements;
    const Stmt *branch = body.count ? body.items[body.count - 1] : loop;
    if (branch->kind != STMT_IF || branch->branch.condition->kind != EXPR_OPERATION ||
        !operator_is_comparison(branch->branch.condition->op) || loop_exit_test(loop))
        return region;
    ExprList notes = find_notes(pass, region, loop, branch);
    if (!notes.count)
        return region;

    Location location = branch->location;
    const Expr *found = expr_variable(arena, symbol_new(arena, "found", STORAGE_LOCAL, scalar_type(TYPE_I32)));
    StmtList statements = {0}, stores = {0}, then = branch->branch.then->block.statements;
    PUSH(arena, then, stmt_assign(arena, location, found, expr_integer(arena, TYPE_I32, 1)));
    const Stmt *search = stmt_replace(arena, loop, branch->branch.then, stmt_block(arena, then));
    PUSH(arena, statements, stmt_declare(arena, location, found->symbol, expr_integer(arena, TYPE_I32, 0)));
    FOR_EACH (note, notes) {
        const Symbol *own =
            symbol_new(arena, arena_format(arena, "%s_element", (*note)->symbol->name), STORAGE_LOCAL, (*note)->type);
        const Expr *start = is_compared(branch->branch.condition, *note) ? *note : expr_zero(arena, own->type.scalar);
        PUSH(arena, statements, stmt_declare(arena, location, own, start));
        search = stmt_replace_expr(arena, search, *note, expr_variable(arena, own));
        PUSH(arena, stores, stmt_assign(arena, location, *note, expr_variable(arena, own)));
    }
    PUSH(arena, statements, search);
    PUSH(arena, statements,
         stmt_if(arena, location, fold_constant(arena, OP_NOT_EQUAL, found, 0), stmt_block(arena, stores), NULL));
    return region_replace(pass, region, loop, if_loop_runs(arena, loop, stmt_block(arena, statements)));
}
