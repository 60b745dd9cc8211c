/* isl sees the loop alone here, so whatever it does not change is a parameter: the iterators around it too. */
#include "ast/analysis/crossing.h"

#include "ast/analysis/meeting.h"
#include "ast/polynomial.h"
#include "ast/simplify.h"
#include "ast/walk.h"

enum { MOST_PAIRS = 256, MOST_FORMULAS = 4, LONG_LOOP = 16, LARGEST_ANSWER = 200 };

typedef struct {
    Model model;
    const Stmt *loop;
    Visit visit; /* to its body */
    AccessList accesses;
} Setting;

static Setting setting_of(Analyzer *analyzer, const Stmt *loop)
{
    Arena *arena = analyzer->arena;
    const Scope *scope = scope_in_loop(arena, NULL, loop);
    Setting setting = {.model = model_of(analyzer, &(Region){.body = loop}), .loop = loop};
    setting.visit = visit_of(&setting.model, scope);
    SymbolList declared = stmt_declared(arena, loop);
    AccessList accesses = stmt_accesses(arena, loop->loop.body, scope);
    FOR_EACH (access, accesses)
        if (!symbols_contain(declared, access->element->symbol))
            PUSH(arena, setting.accesses, *access);
    return setting;
}

/* The iterations in which `b` may touch what `a` did in an earlier one. */
static isl_set *sinks_of(Setting *setting, const Access *a, const Access *b, int window)
{
    Arena *arena = setting->model.analyzer->arena;
    isl_set *pairs = meetings(&setting->model, a, b, (DirectionList){&(Direction){setting->loop, OP_LESS, window}, 1});
    pairs = isl_set_project_out(pairs, isl_dim_set, 0, (unsigned)scope_loops(arena, a->scope).count);
    return isl_set_project_out(pairs, isl_dim_set, 1, (unsigned)scope_loops(arena, b->scope).count - 1);
}

static bool move_alike(Arena *arena, const Expr *a, const Expr *b, const Symbol *iterator)
{
    for (int k = 0; k < a->count; k++) {
        const Expr *first = coefficient_of(arena, a->operands[k], iterator);
        const Expr *second = coefficient_of(arena, b->operands[k], iterator);
        if (first && second && !expr_equal(first, second))
            return false;
    }
    return true;
}

static const Expr *if_small(const Expr *expr)
{
    return expr && expr_nodes(expr, LARGEST_ANSWER) <= LARGEST_ANSWER ? expr : NULL;
}

typedef struct {
    Model *model;
    ExprList formulas;
} Pieces;

static isl_stat add_piece(isl_set *domain, isl_aff *value, void *data)
{
    Pieces *pieces = data;
    isl_set_free(domain);
    const Expr *formula = if_small(value_expr(pieces->model, isl_pw_aff_from_aff(value)));
    if (formula && pieces->formulas.count < MOST_FORMULAS && !exprs_contain(pieces->formulas, formula))
        PUSH(pieces->model->analyzer->arena, pieces->formulas, formula);
    return isl_stat_ok;
}

ExprList first_dependent_iterations(Analyzer *analyzer, const Stmt *loop)
{
    Setting setting = setting_of(analyzer, loop);
    bool exact = true;
    isl_set *domain = affine_domain(&setting.model, &setting.visit, &exact);
    isl_set *sinks = exact ? isl_set_empty(isl_set_get_space(domain)) : NULL;
    isl_set_free(domain);
    int pairs = 0;
    FOR_EACH (a, setting.accesses)
        FOR_EACH (b, setting.accesses) {
            if (!sinks || !may_conflict(a, b))
                continue;
            isl_set *more = ++pairs <= MOST_PAIRS ? sinks_of(&setting, a, b, 0) : NULL;
            if (move_alike(analyzer->arena, a->element, b->element, loop->loop.iterator) &&
                isl_set_is_empty(more) != isl_bool_true)
                more = isl_set_free(more);
            sinks = isl_set_coalesce(isl_set_union(sinks, more));
        }
    Pieces pieces = {.model = &setting.model};
    isl_pw_aff *first = isl_pw_aff_coalesce(isl_set_dim_min(sinks, 0));
    isl_pw_aff_foreach_piece(first, add_piece, &pieces);
    isl_pw_aff_free(first);
    return pieces.formulas;
}

/* The parameters with which the loop is reached and is long, and the loops inside it run. */
static isl_set *usual_parameters(Setting *setting, const Scope *scope)
{
    Arena *arena = setting->model.analyzer->arena;
    const Expr *trips = loop_trips(arena, setting->loop);
    const Scope *conditions = scope_if(arena, NULL, fold_constant(arena, OP_GREATER_EQUAL, trips, LONG_LOOP), true);
    for (; scope; scope = scope->parent) {
        const Expr *condition = scope->condition;
        if (scope->loop) {
            const Expr *iterator = expr_variable(arena, scope->loop->loop.iterator);
            condition = expr_binary(arena, OP_AND, expr_binary(arena, OP_LESS_EQUAL, scope->loop->loop.lower, iterator),
                                    expr_binary(arena, OP_LESS, iterator, scope->loop->loop.upper));
        }
        conditions = scope_if(arena, conditions, condition, true);
    }
    bool exact = true;
    Visit visit = visit_of(&setting->model, conditions);
    isl_set *usual = isl_set_params(affine_domain(&setting->model, &visit, &exact));
    StmtList loops = stmt_loops(arena, setting->loop->loop.body);
    FOR_EACH (inner, loops) {
        visit = visit_of(&setting->model, scope_of(arena, setting->loop, (*inner)->loop.body));
        usual = isl_set_intersect(usual, isl_set_params(affine_domain(&setting->model, &visit, &exact)));
    }
    return usual;
}

const Expr *independence_condition(Analyzer *analyzer, const Scope *scope, const Stmt *loop, int iterations)
{
    Setting setting = setting_of(analyzer, loop);
    isl_set *usual = usual_parameters(&setting, scope), *safe = isl_set_universe(isl_set_get_space(usual));
    int pairs = 0;
    FOR_EACH (a, setting.accesses)
        FOR_EACH (b, setting.accesses) {
            if (!safe || !may_conflict(a, b) || (iterations && a <= b))
                continue;
            isl_set *sinks = ++pairs <= MOST_PAIRS ? sinks_of(&setting, a, b, iterations) : NULL;
            safe = isl_set_coalesce(isl_set_subtract(safe, isl_set_params(sinks)));
            if (isl_set_is_disjoint(safe, usual) != isl_bool_false)
                safe = isl_set_free(safe);
        }
    isl_set_free(usual);
    return safe ? if_small(condition_expr(&setting.model, safe)) : NULL;
}
