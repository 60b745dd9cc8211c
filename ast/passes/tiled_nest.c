#include "ast/passes/tiled_nest.h"

#include "ast/analysis/dependence.h"
#include "ast/polynomial.h"
#include "ast/print.h"
#include "ast/simplify.h"
#include "ast/walk.h"

enum { MOST_STEPS = 32, MOST_STAGED = 16, MOST_RESULTS = 256, LONGEST_SIDE = 1024 };

/* Of one staged value, for each work-item and piece. The kernel spells out every fetch. */
enum { MOST_FETCHES = 2048 };

typedef struct {
    Pass *pass;
    TiledNest *nest;
    const char *failure;
    StmtList parallel, inner;        /* the loops around the body, and in it */
    SymbolList iterators, variables; /* of those loops; all else that the body declares */
    SymbolList sides[TILE_SIDES], stepping;
    StmtList hoisted;
} Survey;

static bool give_up(const Survey *survey, const Stmt *stmt, const char *reason)
{
    refuse(survey->pass, stmt->location, "%s: %s", survey->failure, reason);
    return false;
}

static SymbolList iterators_of(Arena *arena, StmtList loops)
{
    SymbolList iterators = {0};
    FOR_EACH (loop, loops)
        PUSH(arena, iterators, (*loop)->loop.iterator);
    return iterators;
}

static StmtList perfect_nest(Arena *arena, const Stmt *loop)
{
    StmtList loops = {0};
    for (; loop; loop = only_inner_loop(loop))
        PUSH(arena, loops, loop);
    return loops;
}

static const Expr *runs(Arena *arena, const Stmt *loop)
{
    return expr_binary(arena, OP_LESS, loop->loop.lower, loop->loop.upper);
}

static bool survey_body(Survey *survey, const Stmt *top)
{
    Arena *arena = survey->pass->arena;
    TiledNest *nest = survey->nest;
    survey->parallel = perfect_nest(arena, top);
    const Stmt *body = survey->parallel.items[survey->parallel.count - 1]->loop.body;
    StmtList statements = body->block.statements, loops = stmt_loops(arena, body);
    int position = loops.count ? stmts_index(statements, loops.items[0]) : -1;
    if (position >= 0)
        survey->inner = perfect_nest(arena, loops.items[0]);
    if (position < 0 || survey->inner.count != loops.count)
        return give_up(survey, top, "its body must have exactly one perfect nest of loops");
    nest->before = stmt_block(arena, stmts_slice(arena, statements, 0, position));
    nest->after = stmt_block(arena, stmts_slice(arena, statements, position + 1, statements.count));
    nest->work = loops.items[loops.count - 1]->loop.body;

    SymbolList declared = stmt_declared(arena, top);
    FOR_EACH (symbol, declared) {
        if ((*symbol)->rank)
            return give_up(survey, top, arena_format(arena, "each iteration has its own array `%s`", (*symbol)->name));
        if ((*symbol)->storage == STORAGE_ITERATOR)
            PUSH(arena, survey->iterators, *symbol);
        else
            PUSH(arena, survey->variables, *symbol);
    }
    survey->stepping = iterators_of(arena, survey->inner);
    return require_unscheduled(survey->pass, body);
}

/* For each element that moves with the inner loops, whether it moves with this one too: a bit each. */
static unsigned long signature_of(const Survey *survey, AccessList accesses, const Stmt *loop)
{
    unsigned long signature = 0;
    for (int k = 0; k < accesses.count; k++)
        if (expr_uses_any(accesses.items[k].element, survey->stepping) &&
            expr_uses(accesses.items[k].element, loop->loop.iterator))
            signature |= 1UL << k % 64;
    return signature;
}

/* Any division into sides would be right. This one leaves the most to share. */
static bool choose_sides(Survey *survey, const Stmt *columns)
{
    Arena *arena = survey->pass->arena;
    TiledNest *nest = survey->nest;
    if (stmts_index(survey->parallel, columns) < 0)
        return give_up(survey, survey->parallel.items[0], "the columns are no loop of its perfect nest");
    AccessList accesses = stmt_accesses(arena, nest->work, NULL);
    unsigned long by_column = signature_of(survey, accesses, columns), by_row = 0;
    FOR_EACH (loop, survey->parallel) {
        unsigned long signature = signature_of(survey, accesses, *loop);
        by_row = signature && !(signature & by_column) ? signature : by_row;
    }
    FOR_EACH (loop, survey->parallel) {
        unsigned long signature = signature_of(survey, accesses, *loop);
        StmtList *list = signature == by_column          ? &nest->sides[COLUMNS]
                         : by_row && signature == by_row ? &nest->sides[ROWS]
                                                         : &nest->batches;
        if (*loop != columns)
            PUSH(arena, *list, *loop);
    }
    PUSH(arena, nest->sides[COLUMNS], columns);
    for (int side = 0; side < TILE_SIDES; side++)
        survey->sides[side] = iterators_of(arena, nest->sides[side]);
    return true;
}

/* The columns' bounds at row 0, if just one of them moves with the rows, and evenly. Otherwise the bounds as they are.
 */
static const Expr *without_slope(const Survey *survey, const Stmt *columns)
{
    Arena *arena = survey->pass->arena;
    TiledNest *nest = survey->nest;
    const Expr *bounds = runs(arena, columns), *lower = columns->loop.lower, *upper = columns->loop.upper;
    if (nest->sides[ROWS].count != 1 || nest->sides[COLUMNS].count != 1)
        return bounds;
    const Symbol *row = survey->sides[ROWS].items[0];
    const Expr *slope = coefficient_of(arena, expr_uses(lower, row) ? lower : upper, row);
    if (expr_uses(lower, row) == expr_uses(upper, row) || !slope || slope->kind != EXPR_CONSTANT || !slope->integer)
        return bounds;
    nest->slope = slope->integer;
    return expr_replace(arena, bounds, expr_variable(arena, row), expr_index(arena, 0));
}

static bool survey_bounds(const Survey *survey, const Stmt *top, const Stmt *columns)
{
    Arena *arena = survey->pass->arena;
    StmtList loops = stmt_loops(arena, top);
    FOR_EACH (loop, loops) {
        const Expr *bounds = *loop == columns ? without_slope(survey, columns) : runs(arena, *loop);
        if ((*loop)->loop.step != 1 || loop_ends_itself(arena, *loop) || expr_uses_any(bounds, survey->iterators) ||
            expr_uses_any(bounds, survey->variables) || expr_may_fault(bounds, (ExprList){0}))
            return give_up(survey, *loop,
                           arena_format(arena, "loop `%s` does not count by 1 between bounds that are known outside it",
                                        (*loop)->loop.iterator->label));
    }
    return true;
}

static void choose_depth(const Survey *survey)
{
    Arena *arena = survey->pass->arena;
    TiledNest *nest = survey->nest;
    int depth = survey->inner.count - 1;
    for (nest->steps = 1; depth > 0; depth--) {
        const Expr *trips = loop_trips(arena, survey->inner.items[depth]);
        if (trips->kind != EXPR_CONSTANT || trips->integer < 1 || trips->integer > MOST_STEPS / nest->steps)
            break;
        nest->steps *= trips->integer;
    }
    nest->around = stmts_slice(arena, survey->inner, 0, depth);
    nest->depth = survey->inner.items[depth];
    nest->within = stmts_slice(arena, survey->inner, depth + 1, survey->inner.count);
}

static const Symbol *first_array(const Expr *expr)
{
    const Symbol *found = expr->kind == EXPR_ELEMENT ? expr->symbol : NULL;
    for (int k = 0; k < expr->count && !found; k++)
        found = first_array(expr->operands[k]);
    return found;
}

/* Each result keeps it in a variable, which is read only if the inner loops would have read it. */
static void hoist(Survey *survey, const Expr *value, const Symbol *variable)
{
    Arena *arena = survey->pass->arena;
    const Expr *is_read = expr_integer(arena, TYPE_BOOL, true);
    FOR_EACH (loop, survey->inner)
        is_read = fold(arena, OP_AND, is_read, simplify(arena, runs(arena, *loop)));
    const Expr *zero = expr_zero(arena, value->type.scalar);
    PUSH(arena, survey->hoisted,
         stmt_declare(arena, survey->nest->depth->location, variable, expr_select(arena, is_read, value, zero)));
    PUSH(arena, survey->variables, variable);
}

/* Takes the largest value that can be staged or hoisted out of an expression that every step computes. Returns false if
 * there is none. */
static bool take_value(Survey *survey, const Expr *expr)
{
    Arena *arena = survey->pass->arena;
    TiledNest *nest = survey->nest;
    const Symbol *array = first_array(expr);
    if (!array)
        return false;
    bool by_column = expr_uses_any(expr, survey->sides[COLUMNS]), by_row = expr_uses_any(expr, survey->sides[ROWS]);
    bool is_own = by_column && (by_row || !nest->sides[ROWS].count), steps = expr_uses_any(expr, survey->stepping);
    bool is_free = expr->type.scalar != TYPE_BOOL && !expr_uses_any(expr, survey->variables);
    if (!is_free || (is_own && steps && (by_row || expr->kind != EXPR_ELEMENT))) {
        for (int k = 0; k < expr->count && expr->kind != EXPR_ELEMENT; k++)
            if (!scope_of_operand(arena, NULL, expr, k) && take_value(survey, expr->operands[k]))
                return true;
        return false;
    }
    const Symbol *variable = symbol_new(arena, array->name, STORAGE_LOCAL, expr->type);
    if (is_own && !steps) {
        hoist(survey, expr, variable);
    } else {
        PUSH(arena, nest->staged, (StagedValue){expr, by_column ? COLUMNS : ROWS, variable});
        PUSH(arena, survey->variables, variable);
    }
    nest->work = stmt_replace_expr(arena, nest->work, expr, expr_variable(arena, variable));
    return true;
}

static bool take_any_value(Survey *survey)
{
    FOR_EACH (stmt, survey->nest->work->block.statements) {
        const Expr *exprs[2];
        int count = stmt_own_exprs(*stmt, exprs);
        if (count && take_value(survey, exprs[count - 1]))
            return true;
    }
    return false;
}

/* The user's own names for values that are now variables already would hide a plain product. */
static const Stmt *without_copies(Arena *arena, const Stmt *work, SymbolList taken)
{
    SymbolList assigned = stmt_assigned(arena, work);
    FOR_EACH (stmt, work->block.statements) {
        const Expr *value = (*stmt)->kind == STMT_DECLARE ? (*stmt)->declare.value : NULL;
        if (value && value->kind == EXPR_VARIABLE && symbols_contain(taken, value->symbol) &&
            !symbols_contain(assigned, value->symbol) && !symbols_contain(assigned, (*stmt)->declare.symbol))
            return without_copies(arena,
                                  stmt_replace_expr(arena, stmt_replace(arena, work, *stmt, NULL),
                                                    expr_variable(arena, (*stmt)->declare.symbol), value),
                                  taken);
    }
    return work;
}

static bool find_hazard(const Expr *expr, void *found)
{
    *(bool *)found |= expr_may_fault(expr, (ExprList){0});
    return false;
}

/* Work-items past the edge of the results go through the work too, with zeros. */
static bool survey_work(Survey *survey, const Stmt *top)
{
    Arena *arena = survey->pass->arena;
    TiledNest *nest = survey->nest;
    SymbolList written = stmt_assigned(arena, top);
    AccessList accesses = stmt_accesses(arena, nest->work, NULL);
    FOR_EACH (access, accesses)
        if (symbols_contain(written, access->element->symbol))
            return give_up(
                survey, access->stmt,
                arena_format(arena, "`%s` is in an array that it writes", expr_text(arena, access->element)));
    for (int taken = 0; taken < MOST_STAGED && take_any_value(survey);)
        taken++;
    nest->work = without_copies(arena, nest->work, survey->variables);
    accesses = stmt_accesses(arena, nest->work, NULL);
    if (accesses.count)
        return give_up(survey, accesses.items[0].stmt,
                       arena_format(arena, "`%s` is not read in every step, by row or by column alone",
                                    accesses.items[0].element->symbol->name));
    bool hazard = false;
    stmt_visit_exprs(nest->work, find_hazard, &hazard);
    if (hazard)
        return give_up(survey, nest->depth, "idle work-items might divide integers by zero");
    FOR_EACH (column, survey->sides[COLUMNS])
        if (survey->sides[COLUMNS].count > 1 && stmt_uses(nest->work, *column))
            return give_up(survey, nest->depth, "it computes with the counter of one of several loops over columns");
    return nest->staged.count || give_up(survey, nest->depth, "its iterations share nothing that they read");
}

static bool is_product(Arena *arena, const Expr *expr, const TiledNest *nest)
{
    const Expr *a = expr_variable(arena, nest->staged.items[0].variable),
               *b = expr_variable(arena, nest->staged.items[1].variable);
    return expr->type.scalar == TYPE_F64 && expr_is(expr, OP_MULTIPLY) &&
           ((expr_equal(expr->operands[0], a) && expr_equal(expr->operands[1], b)) ||
            (expr_equal(expr->operands[0], b) && expr_equal(expr->operands[1], a)));
}

static void find_product(Arena *arena, TiledNest *nest)
{
    StmtList work = nest->work->block.statements;
    if (work.count != 1 || work.items[0]->kind != STMT_ASSIGN || nest->staged.count != 2 ||
        nest->staged.items[0].side == nest->staged.items[1].side)
        return;
    const Expr *sum = work.items[0]->assign.target, *value = work.items[0]->assign.value;
    bool subtracts = expr_is(value, OP_SUBTRACT);
    for (int k = 0; k < (subtracts ? 1 : expr_is(value, OP_ADD) ? 2 : 0); k++)
        if (expr_equal(value->operands[k], sum) && is_product(arena, value->operands[1 - k], nest) &&
            symbols_contain(nest->carried, sum->symbol)) {
            nest->product.sum = sum->symbol;
            nest->product.subtracts = subtracts;
        }
}

bool find_tiled_nest(Pass *pass, const Stmt *top, const Symbol *columns, TiledNest *nest)
{
    Arena *arena = pass->arena;
    *nest = (TiledNest){0};
    Survey survey = {pass, nest,
                     .failure =
                         arena_format(arena, "cannot give work-groups tiles of loop `%s`", top->loop.iterator->label)};
    const Stmt *fastest = stmt_find_loop(top, columns);
    if (!survey_body(&survey, top) || !choose_sides(&survey, fastest) || !survey_bounds(&survey, top, fastest))
        return false;
    choose_depth(&survey);
    if (!survey_work(&survey, top))
        return false;
    stmts_splice(arena, &survey.hoisted, nest->before);
    nest->before = stmt_block(arena, survey.hoisted);
    FOR_EACH (stmt, survey.hoisted)
        if ((*stmt)->kind == STMT_DECLARE &&
            (stmt_uses(nest->work, (*stmt)->declare.symbol) || stmt_uses(nest->after, (*stmt)->declare.symbol)))
            PUSH(arena, nest->carried, (*stmt)->declare.symbol);
    find_product(arena, nest);
    return true;
}

bool find_tileable_nest(Pass *pass, const Region *region, const Symbol *top, const Symbol *columns, TiledNest *nest)
{
    const Stmt *first = find_loop(pass, region, top);
    if (!first || !find_loop(pass, region, columns) || !require_unscheduled(pass, first) ||
        !find_tiled_nest(pass, first, columns, nest))
        return false;
    for (const Stmt *loop = first; loop; loop = only_inner_loop(loop)) {
        Dependence dependence = carried_dependence(pass->analyzer, region, loop, (SymbolList){0});
        if (dependence.symbol)
            return refuse(pass, dependence.location, "cannot run loop `%s` in parallel: %s in another iteration",
                          loop->loop.iterator->label, dependence.description);
    }
    return true;
}

long staged_pitch(const TileShape *shape, TileSide side)
{
    long width = side == ROWS ? (long)shape->row_items * shape->rows : (long)shape->column_items * shape->columns;
    return width > 1 ? width + (shape->matrix_units ? MATRIX_STEPS : shape->lanes) : 1;
}

static bool is_sound(TileShape shape, const TiledNest *nest)
{
    int sides[] = {shape.row_items, shape.column_items, shape.rows, shape.columns, shape.lanes, shape.depth};
    for (int k = 0; k < COUNT_OF(sides); k++)
        if (sides[k] < 1 || sides[k] > LONGEST_SIDE)
            return false;
    return shape.lanes <= 16 && !(shape.lanes & (shape.lanes - 1)) && shape.columns % shape.lanes == 0 &&
           shape.rows * shape.columns <= MOST_RESULTS && (nest->sides[ROWS].count || shape.row_items * shape.rows == 1);
}

static bool suits_matrix_units(TileShape shape, const TiledNest *nest)
{
    return nest->product.sum && shape.lanes == 2 && shape.rows % 2 == 0 && shape.row_items % MATRIX_ROW_ITEMS == 0 &&
           shape.column_items % MATRIX_COLUMN_ITEMS == 0 && shape.depth * nest->steps % MATRIX_STEPS == 0;
}

bool require_fitting_shape(Pass *pass, const Stmt *loop, TileShape shape, const TiledNest *nest)
{
    if (!is_sound(shape, nest))
        return refuse(
            pass, loop->location,
            "cannot give loop `%s` such tiles: a work-item has 1 to %d results, in whole vectors, and only as "
            "many rows as there are",
            loop->loop.iterator->label, MOST_RESULTS);
    FOR_EACH (staged, nest->staged) {
        long each = staged->side == ROWS ? shape.rows : shape.columns,
             sharers = staged->side == ROWS ? shape.column_items : shape.row_items;
        if (nest->steps * shape.depth * each > MOST_FETCHES * sharers)
            return refuse(pass, loop->location,
                          "cannot give loop `%s` such tiles: a work-item would fetch over %d values of `%s` at a time",
                          loop->loop.iterator->label, MOST_FETCHES, staged->variable->name);
    }
    if (shape.matrix_units && (pass->exact || !suits_matrix_units(shape, nest)))
        return refuse(pass, loop->location,
                      "cannot give loop `%s` to the matrix units: they sum products of doubles with relaxed rounding, "
                      "%d steps at a time, for %d by %d work-items with pairs of rows and columns",
                      loop->loop.iterator->label, MATRIX_STEPS, MATRIX_ROW_ITEMS, MATRIX_COLUMN_ITEMS);
    return true;
}

static const Stmt *tagged(Arena *arena, const Stmt *loop, const Symbol *columns, const TileShape *shape)
{
    const Stmt *inner = only_inner_loop(loop);
    Stmt *copy = stmt_copy(arena, inner ? loop_with_body(arena, loop, tagged(arena, inner, columns, shape)) : loop);
    copy->loop.schedule = (Schedule){SPREAD_TILES, .tile = loop->loop.iterator == columns ? shape : NULL};
    return copy;
}

const Region *use_tiles(Pass *pass, const Region *region, const Symbol *top, const Symbol *columns, TileShape shape,
                        long local_bytes)
{
    TiledNest nest;
    if (!find_tileable_nest(pass, region, top, columns, &nest))
        return NULL;
    const Stmt *loop = find_loop(pass, region, top);
    if (!require_fitting_shape(pass, loop, shape, &nest))
        return NULL;
    long bytes = 0;
    FOR_EACH (staged, nest.staged)
        bytes += 2 * nest.steps * shape.depth * staged_pitch(&shape, staged->side) *
                 scalar_bytes(staged->value->type.scalar);
    if (bytes > local_bytes)
        return refuse(pass, loop->location,
                      "cannot give loop `%s` such tiles: they take %ld bytes of local memory, of %ld", top->label,
                      bytes, local_bytes);
    const TileShape *kept = arena_copy(pass->arena, &shape, sizeof shape);
    return region_replace(pass, region, loop, tagged(pass->arena, loop, columns, kept));
}
