/* Walks the tree with a weight, which is how often the statement in hand runs. A loop multiplies the weight, unless its
 * iterations differ, as the rows of a triangle do: then evenly spaced ones stand for the rest. */
#include "ast/analysis/workload.h"

#include "ast/analysis/footprint.h"
#include "ast/walk.h"

#include <math.h>

enum { SAMPLES_A_NEST = 8192 };

typedef struct {
    const Symbol *symbol;
    long value;
} Binding;

typedef struct {
    Analyzer *analyzer;
    Lookup contents;
    void *data;
    SymbolList assigned, uneven; /* the second has the iterators that steer something inside their loops */
    Binding *bindings;           /* a stack, with room for all that the region declares */
    int bound;
    Workload workload;
} Counter;

static bool look_up(const Symbol *symbol, long offset, long *value, void *data)
{
    const Counter *counter = data;
    for (int k = counter->bound; k-- > 0;)
        if (counter->bindings[k].symbol == symbol) {
            *value = counter->bindings[k].value;
            return true;
        }
    if (symbols_contain(counter->assigned, symbol))
        return false;
    if (symbol->defined_as)
        return evaluate(symbol->defined_as, look_up, data, value);
    if (!symbol->rank)
        return tuned_value(counter->analyzer, &(Expr){EXPR_VARIABLE, symbol->type, .symbol = symbol}, value);
    if (counter->contents && counter->contents(symbol, offset, value, counter->data))
        return true;
    const Expr *subscript = &(Expr){EXPR_CONSTANT, scalar_type(TYPE_I64), .integer = offset};
    return symbol->rank == 1 &&
           tuned_value(counter->analyzer,
                       &(Expr){EXPR_ELEMENT, symbol->type, .symbol = symbol, .count = 1, .operands = &subscript},
                       value);
}

static void count_access(Counter *counter, const Symbol *array, bool write, double weight)
{
    Workload *workload = &counter->workload;
    if (array->storage != STORAGE_OUTER)
        return;
    int k = 0;
    while (k < workload->arrays.count && workload->arrays.items[k].array != array)
        k++;
    if (k == workload->arrays.count)
        PUSH(counter->analyzer->arena, workload->arrays, (ArrayUse){array, .read_first = !write, .span = INFINITY});
    *(write ? &workload->arrays.items[k].writes : &workload->arrays.items[k].reads) += weight;
}

int float_operations_of(const Expr *expr)
{
    Operator op = expr->op;
    if (expr->kind != EXPR_OPERATION || !expr->count || !scalar_is_float(expr->operands[0]->type.scalar) ||
        op == OP_NEGATE || op == OP_CAST || op == OP_FABS || op == OP_COPYSIGN)
        return 0;
    return op == OP_FMA ? 2 : 1;
}

static void count_operation(Workload *workload, const Expr *expr, double weight)
{
    Operator op = expr->op;
    int operations = float_operations_of(expr);
    if (!operations)
        return;
    workload->has_slow_operations |= op == OP_DIVIDE || op == OP_SQRT || op == OP_FMOD || operator_info(op)->inexact;
    *(expr->operands[0]->type.scalar == TYPE_F32 ? &workload->float_operations : &workload->double_operations) +=
        operations * weight;
}

/* How often a condition holds: always, never, or for all that is known half of the time. */
static double chance_of(Counter *counter, const Expr *condition)
{
    long holds = 0;
    return evaluate(condition, look_up, counter, &holds) ? holds != 0 : 0.5;
}

static void count_expr(Counter *counter, const Expr *expr, double weight)
{
    if (!expr || weight == 0)
        return;
    if (expr->kind == EXPR_ELEMENT)
        count_access(counter, expr->symbol, false, weight);
    else if (expr->kind == EXPR_OPERATION)
        count_operation(&counter->workload, expr, weight);
    double chance = expr_is(expr, OP_SELECT) ? chance_of(counter, expr->operands[0]) : NAN;
    counter->workload.guessed_branches |= chance == 0.5 && (expr->operands[1]->count || expr->operands[2]->count);
    for (int k = 0; k < expr->count; k++)
        count_expr(counter, expr->operands[k], isnan(chance) || !k ? weight : weight * (k == 1 ? chance : 1 - chance));
}

typedef struct {
    const Symbol *iterator;
    bool found;
} Steering;

static bool find_steering(const Expr *expr, void *data)
{
    Steering *steering = data;
    steering->found |= expr_is(expr, OP_SELECT) && expr_uses(expr->operands[0], steering->iterator);
    return true;
}

static bool find_steered(const Stmt *stmt, void *data)
{
    Steering *steering = data;
    bool steers = stmt->kind == STMT_FOR || stmt->kind == STMT_IF ||
                  (stmt->kind == STMT_DECLARE && !scalar_is_float(stmt->declare.symbol->type.scalar));
    const Expr *exprs[2];
    for (int k = 0, count = stmt_own_exprs(stmt, exprs); k < count; k++) {
        steering->found |= steers && expr_uses(exprs[k], steering->iterator);
        expr_visit(exprs[k], find_steering, data);
    }
    return true;
}

/* The most uneven loops that lie one inside another. */
static int uneven_depth(const Counter *counter, const Stmt *stmt)
{
    int depth = 0;
    if (stmt->kind == STMT_FOR)
        return uneven_depth(counter, stmt->loop.body) + symbols_contain(counter->uneven, stmt->loop.iterator);
    if (stmt->kind == STMT_IF)
        return (int)fmax(uneven_depth(counter, stmt->branch.then), uneven_depth(counter, stmt->branch.otherwise));
    for (int k = 0; stmt->kind == STMT_BLOCK && k < stmt->block.statements.count; k++)
        depth = (int)fmax(depth, uneven_depth(counter, stmt->block.statements.items[k]));
    return depth;
}

static void count_stmt(Counter *counter, const Stmt *stmt, double weight, double samples);

static void count_loop(Counter *counter, const Stmt *loop, double weight, double samples)
{
    long lower = 0, upper = 0, step = loop->loop.step;
    count_expr(counter, loop->loop.lower, weight);
    count_expr(counter, loop->loop.upper, weight);
    if (!evaluate(loop->loop.lower, look_up, counter, &lower) ||
        !evaluate(loop->loop.upper, look_up, counter, &upper) || upper >= ENDLESS) {
        counter->workload.guessed_trips = true;
        count_stmt(counter, loop->loop.body, weight * (double)UNKNOWN_TRIPS, samples);
        return;
    }
    double trips = ceil(((double)upper - (double)lower) / (double)step);
    double wanted = symbols_contain(counter->uneven, loop->loop.iterator)
                        ? fmax(round(pow(samples, 1.0 / uneven_depth(counter, loop))), 1)
                        : 1;
    long taken = (long)fmin(trips, wanted);
    for (long k = 0; k < taken; k++) {
        double steps = floor(((double)k + 0.5) * trips / (double)taken);
        counter->bindings[counter->bound++] =
            (Binding){loop->loop.iterator, (long)((double)lower + steps * (double)step)};
        count_stmt(counter, loop->loop.body, weight * trips / (double)taken, samples / (double)taken);
        counter->bound--;
    }
}

static void count_stmt(Counter *counter, const Stmt *stmt, double weight, double samples)
{
    if (weight == 0)
        return;
    long value = 0;
    if (stmt->kind == STMT_BLOCK) {
        int bound = counter->bound;
        FOR_EACH (inner, stmt->block.statements)
            count_stmt(counter, *inner, weight, samples);
        counter->bound = bound;
    } else if (stmt->kind == STMT_DECLARE && stmt->declare.value) {
        count_expr(counter, stmt->declare.value, weight);
        if (!symbols_contain(counter->assigned, stmt->declare.symbol) &&
            evaluate(stmt->declare.value, look_up, counter, &value))
            counter->bindings[counter->bound++] = (Binding){stmt->declare.symbol, value};
    } else if (stmt->kind == STMT_ASSIGN) {
        const Expr *target = stmt->assign.target;
        count_expr(counter, stmt->assign.value, weight);
        for (int k = 0; k < target->count; k++)
            count_expr(counter, target->operands[k], weight);
        if (target->kind == EXPR_ELEMENT)
            count_access(counter, target->symbol, true, weight);
    } else if (stmt->kind == STMT_IF) {
        double chance = chance_of(counter, stmt->branch.condition);
        counter->workload.guessed_branches |= chance == 0.5;
        count_expr(counter, stmt->branch.condition, weight);
        count_stmt(counter, stmt->branch.then, weight * chance, samples);
        count_stmt(counter, stmt->branch.otherwise, weight * (1 - chance), samples);
    } else if (stmt->kind == STMT_FOR) {
        count_loop(counter, stmt, weight, samples);
    }
}

static void find_spans(Counter *counter, const Region *region)
{
    FootprintList footprints = region_footprints(counter->analyzer, region);
    FOR_EACH (use, counter->workload.arrays) {
        const Footprint *footprint = footprint_of(footprints, use->array);
        long begin = 0, end = 0;
        if (!footprint || !footprint->begin || !evaluate(footprint->begin, look_up, counter, &begin) ||
            !evaluate(footprint->end, look_up, counter, &end))
            continue;
        use->span = fmax((double)end - (double)begin, 0);
        use->span_is_exact = footprint->exact;
    }
}

Workload count_workload(Analyzer *analyzer, const Region *region, Lookup contents, void *data)
{
    Arena *arena = analyzer->arena;
    Counter counter = {analyzer, contents, data, stmt_assigned(arena, region->body),
                       .bindings = NEW_ARRAY(arena, Binding, stmt_declared(arena, region->body).count + 1)};
    StmtList loops = stmt_loops(arena, region->body);
    FOR_EACH (loop, loops) {
        Steering steering = {(*loop)->loop.iterator, false};
        stmt_visit((*loop)->loop.body, find_steered, &steering);
        if (steering.found)
            PUSH(arena, counter.uneven, steering.iterator);
    }
    count_stmt(&counter, region->body, 1, SAMPLES_A_NEST);
    find_spans(&counter, region);
    return counter.workload;
}
