/* A variable that iterations overwrite, and never pass on to each other, only matters after the loop. If some
 * iterations set it, a reduction finds the last of them. If all do, the last one runs on its own. */
#include "ast/passes/definitions.h"
#include "ast/passes/normalize.h"
#include "ast/passes/transform.h"
#include "ast/simplify.h"
#include "ast/walk.h"

typedef struct {
    const Symbol *symbol;
    const Stmt *assignment; /* the first */
    int uses;               /* as a target too */
} Survey;

static bool count_use(const Expr *expr, void *data)
{
    ((Survey *)data)->uses += expr->symbol == ((Survey *)data)->symbol;
    return true;
}

static bool find_assignment(const Stmt *stmt, void *data)
{
    Survey *survey = data;
    if (!survey->assignment && stmt->kind == STMT_ASSIGN && stmt->assign.target->symbol == survey->symbol)
        survey->assignment = stmt;
    return true;
}

static Survey survey_of(const Stmt *loop, const Symbol *symbol)
{
    Survey survey = {.symbol = symbol};
    stmt_visit_exprs(loop, count_use, &survey);
    stmt_visit(loop, find_assignment, &survey);
    return survey;
}

typedef struct {
    StmtList before, after;
    const Stmt *loop;
} Rewrite;

/* For a variable that the loop sets in one place and never reads, to a value that can be computed afterwards. */
static void note_place(Arena *arena, Rewrite *rewrite, Survey survey)
{
    const Stmt *loop = rewrite->loop, *assignment = survey.assignment;
    const Expr *value = with_definitions(arena, loop, assignment, assignment->assign.value);
    if (survey.uses > 1 || !value || expr_uses_any(value, stmt_changed(arena, loop->loop.body)))
        return;
    Location location = assignment->location;
    const Expr *iterator = expr_variable(arena, loop->loop.iterator);
    const Expr *nowhere = expr_index(arena, scalar_minimum(TYPE_I64));
    const Expr *place = expr_variable(
        arena, symbol_new(arena, arena_format(arena, "%s_place", survey.symbol->name), STORAGE_LOCAL, iterator->type));
    PUSH(arena, rewrite->before, stmt_declare(arena, location, place->symbol, nowhere));
    rewrite->loop = stmt_replace(arena, loop, assignment,
                                 stmt_assign(arena, location, place, expr_binary(arena, OP_MAX, iterator, place)));
    PUSH(arena, rewrite->after,
         stmt_if(arena, location, expr_binary(arena, OP_GREATER_EQUAL, place, loop->loop.lower),
                 stmt_assign(arena, location, assignment->assign.target, expr_replace(arena, value, iterator, place)),
                 NULL));
}

/* Whether the statements always set the target, and do so before they read it. */
static bool sets_first(const Stmt *block, const Expr *target)
{
    FOR_EACH (each, block->block.statements) {
        const Stmt *stmt = *each;
        if (!stmt_uses(stmt, target->symbol))
            continue;
        if (stmt->kind == STMT_IF)
            return !expr_contains(stmt->branch.condition, target) && sets_first(stmt->branch.then, target) &&
                   sets_first(stmt->branch.otherwise, target);
        return stmt->kind == STMT_ASSIGN && expr_equal(stmt->assign.target, target) &&
               !expr_contains(stmt->assign.value, target);
    }
    return false;
}

/* All iterations but the last get variables of their own in the place of the targets. */
static const Stmt *with_last_apart(Arena *arena, const Stmt *loop, ExprList targets)
{
    StmtList body = {0}, statements = {0};
    const Stmt *own_body = loop->loop.body;
    FOR_EACH (target, targets) {
        const Symbol *own = symbol_new(arena, (*target)->symbol->name, STORAGE_LOCAL, (*target)->type);
        PUSH(arena, body, stmt_declare(arena, loop->location, own, NULL));
        own_body = stmt_replace_expr(arena, own_body, *target, expr_variable(arena, own));
    }
    stmts_splice(arena, &body, own_body);
    const Expr *end = fold_constant(arena, OP_SUBTRACT, loop->loop.upper, loop->loop.step);
    PUSH(arena, statements,
         stmt_for(arena, loop->location, loop->loop.iterator, loop->loop.lower, end, loop->loop.step,
                  stmt_block(arena, body)));
    const Stmt *last = stmt_replace_expr(arena, labelled_copy(arena, loop->loop.body, "last"),
                                         expr_variable(arena, loop->loop.iterator), last_iteration(arena, loop));
    PUSH(arena, statements, if_loop_runs(arena, loop, last));
    return stmt_block(arena, statements);
}

const Region *defer_last_values(Pass *pass, const Region *region, const Symbol *iterator)
{
    Arena *arena = pass->arena;
    const Stmt *loop = find_loop(pass, region, iterator);
    if (!loop || !require_unscheduled(pass, region->body))
        return NULL;
    Rewrite rewrite = {.loop = loop};
    ExprList always_set = {0};
    SymbolList assigned = stmt_assigned(arena, loop), declared = stmt_declared(arena, loop);
    FOR_EACH (symbol, assigned) {
        if ((*symbol)->rank || symbols_contain(declared, *symbol))
            continue;
        Survey survey = survey_of(rewrite.loop, *symbol);
        const Expr *target = survey.assignment->assign.target;
        if (sets_first(loop->loop.body, target))
            PUSH(arena, always_set, target);
        else
            note_place(arena, &rewrite, survey);
    }
    if (!always_set.count && !rewrite.after.count)
        return refuse(pass, loop->location, "loop `%s` sets nothing that only matters after it", iterator->label);
    stmts_splice(arena, &rewrite.before,
                 always_set.count ? with_last_apart(arena, rewrite.loop, always_set) : rewrite.loop);
    stmts_splice(arena, &rewrite.before, stmt_block(arena, rewrite.after));
    const Stmt *body = stmt_replace(arena, region->body, loop, stmt_block(arena, rewrite.before));
    return privatize_variables(pass, region_with_body(pass, region, simplify_stmt(arena, body)));
}
