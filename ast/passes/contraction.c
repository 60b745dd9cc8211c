#include "ast/passes/contraction.h"

#include "ast/analysis/dependence.h"
#include "ast/analysis/interval.h"
#include "ast/passes/guards.h"
#include "ast/polynomial.h"
#include "ast/print.h"
#include "ast/simplify.h"
#include "ast/walk.h"

#include <stdlib.h>

/* A panel has a dimension for each loop, and one for the columns. */
enum { DEEPEST = MAX_RANK - 1 };

typedef struct {
    Pass *pass;
    const Region *region;
    Contraction *found;
    const char *failure;
    SymbolList overwritten; /* arrays that the inner loop reads and the statements after it write */
} Survey;

bool slope_of(Arena *arena, const Expr *bound, const Symbol *rows, long *slope)
{
    const Expr *coefficient = coefficient_of(arena, bound, rows);
    if (!coefficient || coefficient->kind != EXPR_CONSTANT)
        return false;
    *slope = coefficient->integer;
    return labs(*slope) <= 1;
}

const Expr *most_trips(Arena *arena, const Region *region, const Contraction *contraction, const Stmt *loop)
{
    Variation variation = region_variation(arena, region);
    const Expr *most = interval_of(&variation, loop_trips(arena, loop), contraction->scope).high;
    return most ? fold_constant(arena, OP_MAX, most, 0) : NULL;
}

const Expr *element_by_column(const Expr *expr, const Symbol *columns)
{
    const Expr *found = expr->kind == EXPR_ELEMENT && expr_uses(expr, columns) ? expr : NULL;
    for (int k = 0; k < expr->count && !found; k++)
        found = element_by_column(expr->operands[k], columns);
    return found;
}

bool fits_panel(const Contraction *contraction, const Expr *expr)
{
    return expr->type.scalar != TYPE_BOOL && element_by_column(expr, contraction->columns->loop.iterator) &&
           !expr_uses(expr, contraction->rows->loop.iterator) && !expr_uses_any(expr, contraction->variables);
}

static bool refuse_bounds(const Survey *survey, const Stmt *loop)
{
    return refuse(survey->pass, loop->location, "%s: the bounds of loop `%s` cannot be computed outside them",
                  survey->failure, loop->loop.iterator->label);
}

static bool has_unit_step(const Survey *survey, const Stmt *loop)
{
    if (loop->loop.step != 1)
        refuse(survey->pass, loop->location, "%s: loop `%s` has a step above 1", survey->failure,
               loop->loop.iterator->label);
    return loop->loop.step == 1;
}

/* Whether the loop's bounds can be computed anywhere that these symbols do not matter. */
static bool is_bounded_without(Arena *arena, const Stmt *loop, SymbolList symbols)
{
    const Expr *bounds = expr_binary(arena, OP_LESS, loop->loop.lower, loop->loop.upper);
    return !expr_uses_any(bounds, symbols) && !expr_may_fault(bounds, (ExprList){0}) && !loop_ends_itself(arena, loop);
}

static bool has_simple_edges(Arena *arena, const Contraction *found)
{
    const Symbol *rows = found->rows->loop.iterator;
    long left = 0, right = 0;
    return slope_of(arena, found->columns->loop.lower, rows, &left) &&
           slope_of(arena, found->columns->loop.upper, rows, &right) && labs(right - left) <= 1;
}

static bool has_same_columns(const Contraction *found)
{
    const Symbol *rows = found->rows->loop.iterator;
    return !expr_uses(found->columns->loop.lower, rows) && !expr_uses(found->columns->loop.upper, rows);
}

/* Whether the range of the inner loop is the same for all rows, or grows or shrinks at one end. */
static bool has_simple_depth(Arena *arena, const Contraction *found)
{
    const Symbol *rows = found->rows->loop.iterator;
    long first = 0, last = 0;
    if (!slope_of(arena, found->depth->loop.lower, rows, &first) ||
        !slope_of(arena, found->depth->loop.upper, rows, &last) || (first && last))
        return false;
    return (!first && !last) || has_same_columns(found);
}

/* Goes down the perfect nest, and returns its last loop; or NULL after refusing. */
static const Stmt *survey_nest(const Survey *survey)
{
    Arena *arena = survey->pass->arena;
    Contraction *found = survey->found;
    SymbolList pair = {0};
    PUSH(arena, pair, found->rows->loop.iterator);
    PUSH(arena, pair, found->columns->loop.iterator);
    const Stmt *last = NULL;
    int met = 0;
    for (const Stmt *loop = found->top; loop; loop = only_inner_loop(loop)) {
        bool columns = loop == found->columns, paired = columns || loop == found->rows;
        if (paired && !has_unit_step(survey, loop))
            return NULL;
        if (!is_bounded_without(arena, loop, columns ? (SymbolList){0} : pair) ||
            (columns && !has_simple_edges(arena, found))) {
            refuse_bounds(survey, loop);
            return NULL;
        }
        if (!paired)
            PUSH(arena, found->others, loop);
        met += paired;
        last = loop;
    }
    if (met < 2)
        refuse(survey->pass, found->top->location, "%s: they are not two loops of one perfect nest", survey->failure);
    return met < 2 ? NULL : last;
}

static bool survey_body(const Survey *survey, const Stmt *body)
{
    Arena *arena = survey->pass->arena;
    Contraction *found = survey->found;
    StmtList statements = body->block.statements, loops = stmt_outer_loops(arena, body);
    int position = loops.count == 1 ? stmts_index(statements, loops.items[0]) : -1;
    if (position < 0)
        return refuse(survey->pass, found->top->location, "%s: their body must have exactly one loop", survey->failure);
    found->before = stmts_slice(arena, statements, 0, position);
    found->depth = statements.items[position];
    found->scope = scope_of(arena, survey->region->body, found->depth);
    found->after = stmts_slice(arena, statements, position + 1, statements.count);

    SymbolList declared = stmt_declared(arena, body);
    FOR_EACH (symbol, declared) {
        if ((*symbol)->rank)
            return refuse(survey->pass, found->top->location, "%s: each iteration has its own array `%s`",
                          survey->failure, (*symbol)->name);
        if ((*symbol)->storage != STORAGE_ITERATOR)
            PUSH(arena, found->variables, *symbol);
    }
    /* The loops that move outwards may be in the bounds; none of those that stay inside may. */
    PUSH(arena, declared, found->columns->loop.iterator);
    loops = stmt_loops(arena, found->depth);
    if (loops.count > DEEPEST)
        return refuse(survey->pass, found->depth->location, "%s: there are more than %d loops inside them",
                      survey->failure, DEEPEST);
    FOR_EACH (loop, loops) {
        if (!has_unit_step(survey, *loop))
            return false;
        if (!is_bounded_without(arena, *loop, declared) || !most_trips(arena, survey->region, found, *loop) ||
            (*loop == found->depth && !has_simple_depth(arena, found)))
            return refuse_bounds(survey, *loop);
        symbols_add(arena, &declared, found->rows->loop.iterator);
    }
    /* A guard that holds for some column of a panel must do so for every row. */
    SymbolList unknown = {0};
    PUSH(arena, unknown, found->rows->loop.iterator);
    FOR_EACH (variable, found->variables)
        PUSH(arena, unknown, *variable);
    if (has_same_columns(found))
        found->depth = sink_guards(arena, found->depth, unknown, &found->guards);
    return true;
}

static bool is_conditional(const Scope *scope)
{
    return scope && (!scope->loop || is_conditional(scope->parent));
}

static bool is_always_read(AccessList accesses, const Access *access)
{
    const Scope *scope = access->scope;
    while (scope && !scope->loop)
        scope = scope->parent;
    FOR_EACH (other, accesses)
        if (other->scope == scope && !is_conditional(scope) && expr_equal(other->element, access->element))
            return true;
    return false;
}

/* Whether the element is in a panel before any row of its block stores to the array. */
static bool is_packed_in_time(Arena *arena, const Contraction *found, const Access *access)
{
    return !access->write && !found->others.count && expr_uses(access->element, found->columns->loop.iterator) &&
           !symbols_contain(stmt_assigned(arena, stmt_block(arena, found->before)), access->element->symbol);
}

/* What keeps an access in the inner loop from being made early, or for a column that does not exist; or NULL. `rest` is
 * that loop without its panels. */
static const char *obstacle_in(Arena *arena, const Contraction *found, const Stmt *rest, AccessList accesses,
                               SymbolList written, const Access *access)
{
    const Expr *element = access->element;
    if (symbols_contain(written, element->symbol) && !is_packed_in_time(arena, found, access))
        return "is in an array that they write";
    if (expr_uses_any(element, found->variables))
        return "has a subscript that they compute";
    if (expr_uses(element, found->rows->loop.iterator) && expr_uses(element, found->columns->loop.iterator))
        return "moves with both";
    return is_always_read(accesses, access) || !stmt_has_expr(rest, element) ? NULL : "is read only under a condition";
}

static const Expr *expr_without_panels(Arena *arena, const Contraction *found, const Expr *expr)
{
    if (fits_panel(found, expr))
        return expr_operation(arena, OP_UNKNOWN, expr->type, 0, NULL);
    const Expr **operands = NEW_ARRAY(arena, const Expr *, expr->count + 1);
    for (int k = 0; k < expr->count; k++)
        operands[k] = scope_of_operand(arena, NULL, expr, k) ? expr->operands[k]
                                                             : expr_without_panels(arena, found, expr->operands[k]);
    return expr->count ? expr_with_operands(arena, expr, operands) : expr;
}

/* Leaves out the packed values that are computed under no condition. Packing computes them just where the original
 * does, so they may hold conditions and divisions of their own. */
static const Stmt *without_panels(Arena *arena, const Contraction *found, const Stmt *stmt)
{
    if (stmt->kind == STMT_FOR)
        return loop_with_body(arena, stmt, without_panels(arena, found, stmt->loop.body));
    if (stmt->kind == STMT_BLOCK) {
        StmtList statements = {0};
        FOR_EACH (inner, stmt->block.statements)
            PUSH(arena, statements, without_panels(arena, found, *inner));
        return stmt_block(arena, statements);
    }
    const Expr *exprs[2];
    for (int k = 0, count = stmt_own_exprs(stmt, exprs); k < count; k++)
        exprs[k] = expr_without_panels(arena, found, exprs[k]);
    return stmt_with_exprs(arena, stmt, exprs);
}

typedef struct {
    ExprList safe;
    const Stmt *divider;
} Divisions;

static bool find_divider(const Stmt *stmt, void *data)
{
    Divisions *divisions = data;
    const Expr *exprs[2];
    for (int k = 0, count = stmt_own_exprs(stmt, exprs); k < count; k++)
        if (expr_may_fault(exprs[k], divisions->safe))
            divisions->divider = stmt;
    return true;
}

/* What a guard holds is packed and read just where the guard holds, as what a loop holds is where the loop runs. */
static const Stmt *guards_as_loops(Arena *arena, const Contraction *found)
{
    const Stmt *depth = found->depth;
    FOR_EACH (guard, found->guards)
        depth = stmt_replace(arena, depth, *guard,
                             stmt_for(arena, (*guard)->location, symbol_iterator(arena, "once"), expr_index(arena, 0),
                                      expr_index(arena, 1), 1, (*guard)->branch.then));
    return depth;
}

static bool survey_accesses(Survey *survey)
{
    Arena *arena = survey->pass->arena;
    const Contraction *found = survey->found;
    const Stmt *depth = guards_as_loops(arena, found);
    AccessList accesses = stmt_accesses(arena, depth, NULL);
    SymbolList written = stmt_assigned(arena, found->top);
    const Stmt *rest = without_panels(arena, found, depth);
    Divisions divisions = {0};
    FOR_EACH (access, accesses) {
        const char *obstacle = obstacle_in(arena, found, rest, accesses, written, access);
        if (obstacle)
            return refuse(survey->pass, access->stmt->location, "%s: `%s` %s", survey->failure,
                          expr_text(arena, access->element), obstacle);
        PUSH(arena, divisions.safe, access->element);
        if (symbols_contain(written, access->element->symbol))
            symbols_add(arena, &survey->overwritten, access->element->symbol);
    }
    stmt_visit(rest, find_divider, &divisions);
    if (divisions.divider)
        refuse(survey->pass, divisions.divider->location, "%s: idle lanes might divide integers by zero",
               survey->failure);
    return !divisions.divider;
}

static bool is_absent(const Survey *survey, Dependence dependence)
{
    if (dependence.symbol)
        refuse(survey->pass, dependence.location, "%s: %s in another iteration", survey->failure,
               dependence.description);
    return !dependence.symbol;
}

/* Blocks and panels run in order, so the inner loop may read what a later row overwrites, unless in an earlier column.
 */
static bool survey_overwriting(const Survey *survey)
{
    Arena *arena = survey->pass->arena;
    Analyzer *analyzer = survey->pass->analyzer;
    const Contraction *found = survey->found;
    const Region *region = survey->region;
    AccessList all = stmt_accesses(arena, found->rows, scope_of(arena, region->body, found->rows));
    StmtList around = stmts_slice(arena, found->before, 0, found->before.count);
    stmts_splice(arena, &around, stmt_block(arena, found->after));
    AccessList outside = stmt_accesses(arena, stmt_block(arena, around), found->scope);
    FOR_EACH (access, outside)
        if (is_revisited(analyzer, region, found->rows, access, all, OP_LESS))
            return refuse(survey->pass, access->stmt->location, "%s: a later row depends on `%s`", survey->failure,
                          expr_text(arena, access->element));
    return found->top != found->rows || is_absent(survey, interchange_dependence(analyzer, region, found->rows));
}

static bool survey_dependences(const Survey *survey)
{
    for (const Stmt *loop = survey->found->top; loop; loop = only_inner_loop(loop))
        if (!is_absent(survey, carried_dependence(survey->pass->analyzer, survey->region, loop,
                                                  loop == survey->found->rows ? survey->overwritten : (SymbolList){0})))
            return false;
    return !survey->overwritten.count || survey_overwriting(survey);
}

bool find_contraction(Pass *pass, const Region *region, const Symbol *rows, const Symbol *columns, Contraction *found)
{
    *found = (Contraction){.rows = find_loop(pass, region, rows), .columns = find_loop(pass, region, columns)};
    if (!found->rows || !found->columns)
        return false;
    found->top = stmt_find_loop(found->rows, columns) ? found->rows : found->columns;
    Survey survey = {pass, region, found,
                     .failure =
                         arena_format(pass->arena, "cannot block loops `%s` and `%s`", rows->label, columns->label)};
    const Stmt *last = require_unscheduled(pass, found->top) ? survey_nest(&survey) : NULL;
    return last && survey_body(&survey, last->loop.body) && survey_accesses(&survey) && survey_dependences(&survey);
}
