/* Takes one loop out of a nest that sums products. The factors that it changes are summed over it beforehand, once for
 * all the iterations of the loops that they do not use. One loop after another, this gives any order of contractions.
 */
#include "ast/passes/factorization.h"

#include "ast/analysis/access.h"
#include "ast/passes/chain.h"
#include "ast/passes/precompute.h"

/* Each gets a nest of its own. */
enum { MOST_PRODUCTS = 12 };

typedef struct {
    Pass *pass;
    Region *region;
    const Stmt *loop;
    const char *failure;
    Nest nest;
    LIST(Update) updates;
    ExprList values, results; /* what has been summed so far, and where it is */
    bool saves;
    double elements;
} Factorization;

static bool fail(Factorization *work, const Stmt *place, const char *cause)
{
    refuse(work->pass, place->location, "%s: %s", work->failure, cause);
    return false;
}

static bool is_constant(const Nest *nest, const Stmt *stmt)
{
    return stmt->kind == STMT_DECLARE && find_constant(nest->constants, stmt->declare.symbol);
}

/* The first statement of the loop at this level that is neither a constant nor the next loop; or NULL. */
static const Stmt *intruder(const Nest *nest, int level)
{
    FOR_EACH (stmt, nest->loops.items[level]->loop.body->block.statements)
        if (*stmt != nest->loops.items[level + 1] && !is_constant(nest, *stmt))
            return *stmt;
    return NULL;
}

static bool spelt_uses(const Factorization *work, const Expr *expr, const Symbol *symbol)
{
    return expr_uses(spell_out(work->pass->arena, work->nest.constants, expr), symbol);
}

static bool factors_use(const Factorization *work, FactorList factors, const Symbol *symbol)
{
    FOR_EACH (factor, factors)
        if (spelt_uses(work, factor->expr, symbol))
            return true;
    return false;
}

static bool bounds_use(const Factorization *work, int level, const Symbol *symbol)
{
    for (int k = level; k < work->nest.loops.count; k++) {
        const Stmt *loop = work->nest.loops.items[k];
        if (spelt_uses(work, loop->loop.lower, symbol) || spelt_uses(work, loop->loop.upper, symbol))
            return true;
    }
    return false;
}

/* Whether the loops from this level inwards use a sum other than to add to it. */
static bool is_watched(const Factorization *work, int level, const Symbol *sum)
{
    FOR_EACH (update, work->updates) {
        const Expr *target = update->stmt->assign.target;
        for (int k = 0; k < target->count; k++)
            if (expr_uses(target->operands[k], sum))
                return true;
        FOR_EACH (product, update->products)
            if (factors_use(work, product->moving, sum) || factors_use(work, product->fixed, sum))
                return true;
    }
    return bounds_use(work, level, sum);
}

static bool read_nest(Factorization *work)
{
    Arena *arena = work->pass->arena;
    Nest *nest = &work->nest;
    const Stmt *innermost = work->loop;
    for (StmtList inner; (inner = stmt_outer_loops(arena, innermost->loop.body)).count;)
        innermost = inner.items[0];
    nest->loops = scope_loops(arena, scope_of(arena, work->region->body, innermost->loop.body));
    nest->constants = constants_in_scope(arena, nest->loops.items[0], innermost->loop.body);

    for (int k = stmts_index(nest->loops, work->loop); k + 1 < nest->loops.count; k++)
        if (intruder(nest, k))
            return fail(work, intruder(nest, k), "this stands between its loops");
    FOR_EACH (stmt, innermost->loop.body->block.statements) {
        Update update;
        if (is_constant(nest, *stmt))
            continue;
        if (!read_update(arena, nest->constants, *stmt, work->loop->loop.iterator, &update))
            return fail(work, *stmt, "this does not add to a sum");
        PUSH(arena, work->updates, update);
    }
    return true;
}

static bool check_updates(Factorization *work)
{
    const Symbol *iterator = work->loop->loop.iterator;
    int level = stmts_index(work->nest.loops, work->loop), products = 0;
    FOR_EACH (update, work->updates) {
        const Expr *target = update->stmt->assign.target;
        if (scalar_is_float(update->scalar) && !require_relaxed(work->pass, work->loop, "factor a sum"))
            return false;
        if (spelt_uses(work, target, iterator))
            return fail(work, update->stmt, "its iterations add to different elements");
        if (is_watched(work, level, target->symbol))
            return fail(work, update->stmt, "this sum is read on the way");
        FOR_EACH (product, update->products)
            if (!product->moving.count)
                return fail(work, update->stmt, "a term here does not change with it");
        products += update->products.count;
    }
    if (products > MOST_PRODUCTS)
        return fail(work, work->loop, "it has too many terms");
    return !bounds_use(work, level, iterator) || fail(work, work->loop, "the bounds of a loop inside it vary with it");
}

/* Whether the loop at this level changes nothing but the factors that are summed anyway. */
static bool sums_along(const Factorization *work, int level)
{
    const Symbol *iterator = work->nest.loops.items[level]->loop.iterator;
    FOR_EACH (update, work->updates) {
        const Expr *target = update->stmt->assign.target;
        if (spelt_uses(work, target, iterator) || is_watched(work, level, target->symbol))
            return false;
        FOR_EACH (product, update->products)
            if (factors_use(work, product->fixed, iterator) || !factors_use(work, product->moving, iterator))
                return false;
    }
    return !bounds_use(work, level, iterator) && never_empty(work->pass, work->region, iterator);
}

static void find_summed_loops(Factorization *work)
{
    Nest *nest = &work->nest;
    for (int k = nest->loops.count - 1; k >= 0 && (k + 1 == nest->loops.count || !intruder(nest, k)); k--)
        if (nest->loops.items[k] == work->loop || sums_along(work, k))
            PUSH(work->pass->arena, nest->summed, nest->loops.items[k]->loop.iterator);
}

/* The sum of the moving factors, which products that have the same ones share. NULL after refusing. */
static const Expr *partial_sum(Factorization *work, const Update *update, const Product *product)
{
    Arena *arena = work->pass->arena;
    const Expr *value = product_expr(arena, update->scalar, product->moving);
    for (int k = 0; k < work->values.count; k++)
        if (expr_equal(work->values.items[k], value))
            return work->results.items[k];

    const Symbol *iterator = work->loop->loop.iterator;
    const char *number = work->values.count ? arena_format(arena, ".%d", work->values.count + 1) : "";
    Wanted wanted = {value, update->stmt->assign.target, arena_format(arena, "over_%s", iterator->name),
                     arena_format(arena, "over_%s%s", iterator->label, number)};
    Precomputed done = precompute(work->pass, work->region, &work->nest, &wanted);
    if (!done.result) {
        fail(work, update->stmt, "the ranges of the loops around this are not known beforehand");
        return NULL;
    }
    PUSH(arena, work->values, value);
    PUSH(arena, work->results, done.result);
    work->saves = work->saves || done.saves;
    work->elements += done.elements;
    return done.result;
}

static bool rewrite_update(Factorization *work, Update *update)
{
    Arena *arena = work->pass->arena;
    const Expr *target = update->stmt->assign.target, *value = expr_cast(arena, update->scalar, target);
    FOR_EACH (product, update->products) {
        const Expr *sum = partial_sum(work, update, product);
        if (!sum)
            return false;
        FactorList factors = product->fixed;
        PUSH(arena, factors, (Factor){sum, false});
        value = expr_binary(arena, product->negative ? OP_SUBTRACT : OP_ADD, value,
                            product_expr(arena, update->scalar, factors));
    }
    const Stmt *stmt = stmt_assign(arena, update->stmt->location, target, expr_cast(arena, target->type.scalar, value));
    work->region->body = stmt_replace(arena, work->region->body, update->stmt, stmt);
    update->stmt = stmt;
    return true;
}

/* An empty loop reads no factor, and an infinite one times an empty sum would be NaN. */
static void remove_loop(Factorization *work, const Symbol *iterator)
{
    Arena *arena = work->pass->arena;
    const Stmt *loop = stmt_find_loop(work->region->body, iterator);
    const Expr *runs = never_empty(work->pass, work->region, iterator);
    if (runs)
        add_assumption(arena, work->region, runs);
    work->region->body = stmt_replace(arena, work->region->body, loop,
                                      runs ? loop->loop.body : if_loop_runs(arena, loop, loop->loop.body));
}

/* `s = 0; s += x;` becomes `s = x`. That is a constant, through which the next sum outwards can be taken first. */
static void declare_with_result(Factorization *work, const Update *update)
{
    Arena *arena = work->pass->arena;
    const Expr *target = update->stmt->assign.target, *value = update->stmt->assign.value;
    const Expr *sum = expr_is(value, OP_CAST) ? value->operands[0] : value;
    StmtList statements = enclosing_block(work->pass, work->region, update->stmt)->block.statements;
    int k = stmts_index(statements, update->stmt) - 1;
    while (k >= 0 && statements.items[k] != stmt_find_declaration(statements.items[k], target->symbol) &&
           !stmt_uses(statements.items[k], target->symbol))
        k--;
    const Stmt *start = k >= 0 ? statements.items[k] : NULL;
    if (!start || start->kind != STMT_DECLARE || start->declare.symbol != target->symbol || !start->declare.value ||
        start->declare.value->kind != EXPR_CONSTANT)
        return;
    if (start->declare.value->integer == 0 && update->products.count == 1 && expr_is(sum, OP_ADD))
        value = expr_cast(arena, target->type.scalar, sum->operands[1]);
    value = expr_replace(arena, value, target, start->declare.value);
    work->region->body = stmt_replace(arena, stmt_replace(arena, work->region->body, start, NULL), update->stmt,
                                      stmt_declare(arena, start->location, target->symbol, value));
}

const Region *sum_first(Pass *pass, const Region *region, const Symbol *iterator, int dimensions, bool shared,
                        double *elements)
{
    const Stmt *loop = find_unscheduled_loop(pass, region, iterator);
    if (!loop)
        return NULL;
    Factorization work = {pass, region_copy(pass, region), loop,
                          arena_format(pass->arena, "cannot sum over loop `%s` first", iterator->label),
                          .nest = {.dimensions = dimensions, .shared = shared}};
    if (!read_nest(&work) || !check_updates(&work))
        return NULL;
    find_summed_loops(&work);
    FOR_EACH (update, work.updates)
        if (!rewrite_update(&work, update))
            return NULL;
    if (!work.saves)
        return refuse(pass, loop->location, "%s: no other loop is known to repeat that sum", work.failure);
    FOR_EACH (summed, work.nest.summed)
        remove_loop(&work, *summed);
    work.region->body = without_unused_constants(pass->arena, work.region->body, work.nest.constants);
    FOR_EACH (update, work.updates)
        declare_with_result(&work, update);
    *elements = work.elements;
    return work.region;
}
