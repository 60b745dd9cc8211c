/* `c[i][j] += ...` in an inner loop becomes a variable, which lanes and copies can then keep in registers. */
#include "ast/analysis/dependence.h"
#include "ast/passes/transform.h"
#include "ast/simplify.h"
#include "ast/walk.h"

/* The condition under which the store is made at all, if it can be tested before the loop; or NULL. */
static const Expr *condition_of(Arena *arena, const Access *store, SymbolList changed)
{
    const Expr *runs = expr_integer(arena, TYPE_BOOL, 1);
    for (const Scope *scope = store->scope; scope; scope = scope->parent) {
        if (!scope->loop)
            return NULL;
        runs = fold(arena, OP_AND, fold(arena, OP_LESS, scope->loop->loop.lower, scope->loop->loop.upper), runs);
    }
    return expr_uses_any(runs, changed) || expr_may_fault(runs, (ExprList){0}) ? NULL : runs;
}

static bool has_loop_like(const Scope *scope, const Stmt *model)
{
    for (; scope; scope = scope->parent)
        if (scope->loop && expr_equal(scope->loop->loop.lower, model->loop.lower) &&
            expr_equal(scope->loop->loop.upper, model->loop.upper))
            return true;
    return false;
}

/* Whether the store is made whenever its element is touched at all. */
static bool covers_its_element(const Access *store, AccessList accesses)
{
    FOR_EACH (access, accesses)
        for (const Scope *scope = store->scope; scope; scope = scope->parent)
            if (expr_equal(access->element, store->element) && !has_loop_like(access->scope, scope->loop))
                return false;
    return true;
}

/* Whether the element is the same throughout the loop, which otherwise only reads the array, and only elsewhere. */
static bool is_fixed(Pass *pass, const Region *region, const Stmt *loop, const Expr *element, SymbolList changed)
{
    Arena *arena = pass->arena;
    for (int k = 0; k < element->count; k++)
        if (expr_uses_any(element->operands[k], changed))
            return false;
    const Scope *scope = scope_of(arena, region->body, loop->loop.body);
    AccessList own = accesses_to(arena, stmt_accesses(arena, loop->loop.body, scope), element->symbol), others = {0};
    FOR_EACH (access, own)
        if (!expr_equal(access->element, element))
            PUSH(arena, others, *access);
    return !others.count ||
           (!any_access(others, true) &&
            !is_revisited(pass->analyzer, region, loop, &(Access){element, true, loop, scope}, others, OP_EQUAL));
}

/* Among the statements before the loop, a store to the element that nothing else sees before the loop does; or -1. */
static int first_store(Arena *arena, StmtList before, const Expr *element)
{
    for (int k = before.count; k-- > 0;) {
        const Stmt *stmt = before.items[k];
        SymbolList changed = stmt_changed(arena, stmt);
        if (stmt->kind == STMT_ASSIGN && expr_equal(stmt->assign.target, element))
            return k;
        if (stmt_uses(stmt, element->symbol) || expr_uses_any(element, changed))
            break;
    }
    return -1;
}

/* An element that only `if (d < c[i][j]) c[i][j] = d;` sets, or only its like with `>`. */
typedef struct {
    const Expr *element;
    Operator test; /* of the new value against the old */
    int rewritten;
} Extreme;

static const Stmt *without_branch(Arena *arena, const Stmt *stmt, void *data)
{
    Extreme *extreme = data;
    if (stmt->kind != STMT_IF || stmt->branch.then->block.statements.count != 1 ||
        stmt->branch.otherwise->block.statements.count)
        return stmt;
    const Stmt *store = stmt->branch.then->block.statements.items[0];
    if (store->kind != STMT_ASSIGN || !expr_equal(store->assign.target, extreme->element))
        return stmt;
    bool less = extreme->test == OP_LESS;
    const Expr *value = store->assign.value, *test = stmt->branch.condition;
    if (!expr_equal(test, expr_binary(arena, extreme->test, value, extreme->element)) &&
        !expr_equal(test, expr_binary(arena, less ? OP_GREATER : OP_LESS, extreme->element, value)))
        return stmt;
    extreme->rewritten++;
    return stmt_assign(arena, store->location, extreme->element,
                       expr_binary(arena, less ? OP_MIN : OP_MAX, value, extreme->element));
}

/* The loop with a minimum or maximum in the place of that branch; or NULL. */
static const Stmt *as_extreme(Arena *arena, const Stmt *loop, AccessList accesses, Extreme *extreme)
{
    int stores = 0;
    FOR_EACH (access, accesses)
        stores += access->write && access->element->symbol == extreme->element->symbol;
    static const Operator TESTS[] = {OP_LESS, OP_GREATER};
    for (int k = 0; k < COUNT_OF(TESTS) && stores == 1; k++) {
        extreme->test = TESTS[k];
        const Stmt *plain = stmt_rewrite(arena, loop, without_branch, extreme);
        if (extreme->rewritten)
            return plain;
    }
    return NULL;
}

const Region *promote_accumulators(Pass *pass, const Region *region, const Symbol *iterator)
{
    Arena *arena = pass->arena;
    const Stmt *loop = find_unscheduled_loop(pass, region, iterator), *promoted = loop;
    if (!loop)
        return NULL;
    const Stmt *block = enclosing_block(pass, region, loop);
    StmtList old = block->block.statements, stores = {0};
    int position = stmts_index(old, loop);
    StmtList statements = stmts_slice(arena, old, 0, position);
    AccessList accesses = stmt_accesses(arena, loop, NULL);
    SymbolList changed = stmt_changed(arena, loop), declared = stmt_declared(arena, loop);
    FOR_EACH (access, accesses) {
        if (!access->write)
            continue;
        Extreme extreme = {.element = access->element};
        const Stmt *plain = as_extreme(arena, promoted, accesses, &extreme);
        const Access *store =
            &(Access){access->element, true, access->stmt, plain ? access->scope->parent : access->scope};
        const Expr *element = store->element, *runs = condition_of(arena, store, changed);
        if (!runs || !stmt_has_expr(promoted, element) || symbols_contain(declared, element->symbol) ||
            !is_fixed(pass, region, loop, element, changed))
            continue;
        int first = first_store(arena, statements, element);
        if (first < 0 && !covers_its_element(store, accesses))
            continue;
        Location location = store->stmt->location;
        Scalar scalar = element->type.scalar;
        const Symbol *own =
            symbol_new(arena, arena_format(arena, "%s_element", element->symbol->name), STORAGE_LOCAL, element->type);
        const Stmt *put_back = stmt_assign(arena, location, element, expr_variable(arena, own));
        if (first >= 0) {
            statements.items[first] = stmt_declare(arena, location, own, statements.items[first]->assign.value);
        } else {
            const Expr *zero = scalar_is_float(scalar) ? expr_real(arena, scalar, 0) : expr_integer(arena, scalar, 0);
            PUSH(arena, statements, stmt_declare(arena, location, own, expr_select(arena, runs, element, zero)));
            /* An extreme that never moved was never stored, and may be read-only memory, or another thread's. */
            if (plain)
                runs = expr_binary(arena, OP_AND, runs,
                                   expr_binary(arena, extreme.test, expr_variable(arena, own), element));
            put_back = stmt_if(arena, location, runs, put_back, NULL);
        }
        PUSH(arena, stores, put_back);
        promoted = stmt_replace_expr(arena, plain ? plain : promoted, element, expr_variable(arena, own));
    }
    if (!stores.count)
        return refuse(pass, loop->location, "loop `%s` has no fixed element that it is sure to set", iterator->label);
    PUSH(arena, statements, promoted);
    stmts_splice(arena, &statements, stmt_block(arena, stores));
    stmts_splice(arena, &statements, stmt_block(arena, stmts_slice(arena, old, position + 1, old.count)));
    return region_replace(pass, region, block, simplify_stmt(arena, stmt_block(arena, statements)));
}
