/* Walks the tree with a weight, which is how often the statement in hand runs. A loop's middle iteration stands for the
 * rest, which is exact where an inner loop's length is linear in it, as in a triangle. */
#include "ast/analysis/work_formulas.h"

#include "ast/analysis/interval.h"
#include "ast/analysis/workload.h"
#include "ast/simplify.h"
#include "ast/walk.h"

/* Past these, a formula would cost more to compile than it tells. */
enum { MOST_NODES = 200, MOST_DEFINITIONS = 100 };

/* `factor` times a variable, or with NULL that alone. */
typedef struct {
    double factor;
    const Expr *times;
} Weight;

typedef LIST(Weight) Sum;

typedef struct {
    Sum reads, writes;
    bool read_first;
} Traffic;

typedef struct {
    const Symbol *symbol;
    const Expr *value; /* a typical one */
} Typical;

typedef struct {
    Arena *arena;
    Variation variation;
    FootprintList footprints;
    SymbolList visible;
    StmtList definitions;
    LIST(Typical) typicals;
    Sum operations;
    Traffic *traffic; /* one a footprint */
} Counter;

static const Expr *number(const Counter *counter, double value)
{
    return expr_real(counter->arena, TYPE_F64, value);
}

static bool is_number(const Expr *expr, double value)
{
    return expr->kind == EXPR_CONSTANT && expr->real == value;
}

/* NULL stands for what is not known. */
static const Expr *apply(const Counter *counter, Operator op, const Expr *a, const Expr *b)
{
    if (!a || !b)
        return NULL;
    double neutral = op == OP_MULTIPLY || op == OP_DIVIDE;
    if (op != OP_MIN && op != OP_MAX && is_number(b, neutral))
        return a;
    if ((op == OP_ADD || op == OP_MULTIPLY) && is_number(a, neutral))
        return b;
    return expr_binary(counter->arena, op, a, b);
}

static const Expr *define(Counter *counter, const char *stem, const char *role, const Expr *value)
{
    if (!value || value->kind != EXPR_OPERATION)
        return value;
    Arena *arena = counter->arena;
    FOR_EACH (known, counter->definitions)
        if (expr_equal((*known)->declare.value, value))
            return expr_variable(arena, (*known)->declare.symbol);
    const Symbol *symbol = symbol_new(arena, arena_format(arena, "%s_%s", stem, role), STORAGE_LOCAL, value->type);
    PUSH(arena, counter->definitions, stmt_declare(arena, (Location){0}, symbol, value));
    return expr_variable(arena, symbol);
}

static bool is_visible(const Counter *counter, const Expr *expr)
{
    for (int k = 0; k < expr->count; k++)
        if (!is_visible(counter, expr->operands[k]))
            return false;
    return !expr->symbol || symbols_contain(counter->visible, expr->symbol);
}

static bool is_at_hand(const Counter *counter, const Expr *expr)
{
    return is_parameter(&counter->variation, expr) && is_visible(counter, expr);
}

/* A typical value of an integer expression; or NULL. */
static const Expr *typical(const Counter *counter, const Expr *expr)
{
    if (!scalar_is_integer(expr->type.scalar) || expr_nodes(expr, MOST_NODES) > MOST_NODES)
        return NULL;
    if (expr->kind == EXPR_CONSTANT)
        return number(counter, (double)expr->integer);
    if (expr_is(expr, OP_EXACT_CAST))
        return typical(counter, expr->operands[0]);
    if (is_at_hand(counter, expr))
        return expr_cast(counter->arena, TYPE_F64, expr);
    FOR_EACH (known, counter->typicals)
        if (expr->kind == EXPR_VARIABLE && known->symbol == expr->symbol)
            return known->value;
    if (expr->kind != EXPR_OPERATION || !expr->count)
        return NULL;
    const Expr *a = typical(counter, expr->operands[0]),
               *b = expr->count == 2 ? typical(counter, expr->operands[1]) : NULL;
    switch (expr->op) {
    case OP_CAST:
        return a;
    case OP_NEGATE:
        return apply(counter, OP_SUBTRACT, number(counter, 0), a);
    case OP_DIVIDE:
        return apply(counter, OP_DIVIDE, a, apply(counter, OP_MAX, b, number(counter, 1)));
    case OP_ADD:
    case OP_SUBTRACT:
    case OP_MULTIPLY:
    case OP_MIN:
    case OP_MAX:
        return apply(counter, expr->op, a, b);
    default:
        return NULL;
    }
}

/* Whether a condition typically holds; or NULL. One between two things that vary, as `j <= i` is, has no such answer.
 */
static const Expr *typical_truth(const Counter *counter, const Expr *condition)
{
    if (expr_nodes(condition, MOST_NODES) > MOST_NODES)
        return NULL;
    if (is_at_hand(counter, condition))
        return condition;
    if (condition->kind != EXPR_OPERATION)
        return NULL;
    const Expr *first = condition->operands[0], *last = condition->operands[condition->count - 1], *a = NULL, *b = NULL;
    if (condition->op == OP_AND || condition->op == OP_OR || condition->op == OP_NOT) {
        a = typical_truth(counter, first);
        b = condition->op == OP_NOT ? a : typical_truth(counter, last);
    } else if (operator_is_comparison(condition->op) && (is_at_hand(counter, first) || is_at_hand(counter, last))) {
        a = typical(counter, first);
        b = typical(counter, last);
    }
    return a && b ? expr_with_operands(counter->arena, condition, (const Expr *[]){a, b}) : NULL;
}

static Weight scaled(Counter *counter, Weight weight, const char *stem, const Expr *by)
{
    if (by->kind == EXPR_CONSTANT)
        return (Weight){weight.factor * by->real, weight.times};
    return (Weight){weight.factor,
                    define(counter, stem, "runs", weight.times ? apply(counter, OP_MULTIPLY, weight.times, by) : by)};
}

static Weight in_branch(Counter *counter, Weight weight, const Expr *condition, bool holds)
{
    const Expr *truth = counter->definitions.count < MOST_DEFINITIONS ? typical_truth(counter, condition) : NULL;
    return scaled(counter, weight, "branch",
                  truth ? expr_select(counter->arena, truth, number(counter, holds), number(counter, !holds))
                        : number(counter, 0.5));
}

static void add(Arena *arena, Sum *sum, Weight weight)
{
    FOR_EACH (term, *sum)
        if (term->times && weight.times ? term->times->symbol == weight.times->symbol : term->times == weight.times) {
            term->factor += weight.factor;
            return;
        }
    PUSH(arena, *sum, weight);
}

static const Expr *total(const Counter *counter, Sum sum)
{
    const Expr *result = number(counter, 0);
    FOR_EACH (term, sum) {
        const Expr *factor = number(counter, term->factor);
        result =
            apply(counter, OP_ADD, result, term->times ? apply(counter, OP_MULTIPLY, factor, term->times) : factor);
    }
    return result;
}

static void count_access(Counter *counter, const Symbol *array, bool write, Weight weight)
{
    const Footprint *footprint = footprint_of(counter->footprints, array);
    if (!footprint)
        return;
    Traffic *traffic = &counter->traffic[footprint - counter->footprints.items];
    traffic->read_first |= !write && !traffic->writes.count;
    add(counter->arena, write ? &traffic->writes : &traffic->reads, weight);
}

static void count_expr(Counter *counter, const Expr *expr, Weight weight)
{
    int operations = float_operations_of(expr);
    if (operations)
        add(counter->arena, &counter->operations, (Weight){weight.factor * operations, weight.times});
    if (expr->kind == EXPR_ELEMENT)
        count_access(counter, expr->symbol, false, weight);
    for (int k = 0; k < expr->count; k++) {
        bool is_arm = expr_is(expr, OP_SELECT) && k > 0 && expr->operands[k]->count;
        count_expr(counter, expr->operands[k], is_arm ? in_branch(counter, weight, expr->operands[0], k == 1) : weight);
    }
}

/* The elements from an array's first that is touched to its last; or NULL. */
static const Expr *span_of(Counter *counter, const Footprint *footprint)
{
    if (!footprint || !footprint->begin)
        return NULL;
    const Expr *span =
        apply(counter, OP_SUBTRACT, typical(counter, footprint->end), typical(counter, footprint->begin));
    return define(counter, footprint->array->name, "span", apply(counter, OP_MAX, span, number(counter, 0)));
}

/* Loops whose bounds are read from memory, as those over the rows of a sparse matrix are, go through some array once
 * between them. Returns its span, or NULL. */
static const Expr *entries_of(Counter *counter, const Stmt *loop)
{
    if (!expr_accesses(counter->arena, loop->location, loop->loop.lower).count)
        return NULL;
    AccessList accesses = stmt_accesses(counter->arena, loop->loop.body, NULL);
    FOR_EACH (access, accesses)
        if (access->element->count == 1 && access->element->operands[0]->symbol == loop->loop.iterator)
            return span_of(counter, footprint_of(counter->footprints, access->element->symbol));
    return NULL;
}

static Weight in_loop(Counter *counter, const Stmt *loop, Weight weight)
{
    Arena *arena = counter->arena;
    const char *name = loop->loop.iterator->name;
    const Expr *trips = expr_is_integer(loop->loop.upper, ENDLESS) ? NULL : typical(counter, loop_trips(arena, loop));
    if (!trips) {
        const Expr *entries = entries_of(counter, loop);
        return entries ? (Weight){1, entries} : scaled(counter, weight, name, number(counter, UNKNOWN_TRIPS));
    }
    trips = trips->kind == EXPR_CONSTANT
                ? number(counter, trips->real > 0 ? trips->real : 0)
                : define(counter, name, "trips", apply(counter, OP_MAX, trips, number(counter, 0)));
    const Expr *way = apply(counter, OP_MULTIPLY, apply(counter, OP_SUBTRACT, trips, number(counter, 1)),
                            number(counter, (double)loop->loop.step / 2));
    const Expr *middle = apply(counter, OP_ADD, typical(counter, loop->loop.lower), way);
    PUSH(arena, counter->typicals, (Typical){loop->loop.iterator, define(counter, name, "middle", middle)});
    return scaled(counter, weight, name, trips);
}

static void count_stmt(Counter *counter, const Stmt *stmt, Weight weight)
{
    if (stmt->kind == STMT_BLOCK) {
        FOR_EACH (inner, stmt->block.statements)
            count_stmt(counter, *inner, weight);
    } else if (stmt->kind == STMT_DECLARE && stmt->declare.value) {
        const Symbol *symbol = stmt->declare.symbol;
        count_expr(counter, stmt->declare.value, weight);
        if (!symbols_contain(counter->variation.assigned, symbol)) {
            const Expr *value = define(counter, symbol->name, "middle", typical(counter, stmt->declare.value));
            PUSH(counter->arena, counter->typicals, (Typical){symbol, value});
        }
    } else if (stmt->kind == STMT_ASSIGN) {
        const Expr *target = stmt->assign.target;
        count_expr(counter, stmt->assign.value, weight);
        for (int k = 0; k < target->count; k++)
            count_expr(counter, target->operands[k], weight);
        if (target->kind == EXPR_ELEMENT)
            count_access(counter, target->symbol, true, weight);
    } else if (stmt->kind == STMT_IF) {
        count_expr(counter, stmt->branch.condition, weight);
        count_stmt(counter, stmt->branch.then, in_branch(counter, weight, stmt->branch.condition, true));
        if (stmt->branch.otherwise->block.statements.count)
            count_stmt(counter, stmt->branch.otherwise, in_branch(counter, weight, stmt->branch.condition, false));
    } else if (stmt->kind == STMT_FOR) {
        count_expr(counter, stmt->loop.lower, weight);
        count_expr(counter, stmt->loop.upper, weight);
        count_stmt(counter, stmt->loop.body, in_loop(counter, stmt, weight));
    }
}

static const Expr *elements_of(Counter *counter, const Footprint *footprint, Sum accesses)
{
    const Expr *span = span_of(counter, footprint), *made = total(counter, accesses);
    return span && accesses.count ? apply(counter, OP_MIN, span, made) : made;
}

static const Expr *count_bytes(Counter *counter)
{
    const Expr *bytes = number(counter, 0);
    FOR_EACH (footprint, counter->footprints) {
        const Traffic *traffic = &counter->traffic[footprint - counter->footprints.items];
        if (!traffic->read_first && !traffic->writes.count)
            continue;
        const Expr *read = elements_of(counter, footprint, traffic->read_first ? traffic->reads : (Sum){0}),
                   *size = number(counter, scalar_bytes(footprint->array->type.scalar));
        const Expr *elements = apply(counter, OP_ADD, read, elements_of(counter, footprint, traffic->writes));
        bytes = apply(counter, OP_ADD, bytes,
                      define(counter, footprint->array->name, "bytes", apply(counter, OP_MULTIPLY, size, elements)));
    }
    return bytes;
}

/* Those of the definitions that the two results rest on. */
static StmtList needed_definitions(Arena *arena, StmtList all, const Expr *results)
{
    SymbolList needed = stmt_used(arena, stmt_declare(arena, (Location){0}, NULL, results));
    for (int k = all.count; k-- > 0;) {
        SymbolList used =
            symbols_contain(needed, all.items[k]->declare.symbol) ? stmt_used(arena, all.items[k]) : (SymbolList){0};
        FOR_EACH (symbol, used)
            symbols_add(arena, &needed, *symbol);
    }
    StmtList kept = {0};
    FOR_EACH (definition, all)
        if (symbols_contain(needed, (*definition)->declare.symbol))
            PUSH(arena, kept, *definition);
    return kept;
}

WorkFormulas work_formulas(Arena *arena, const Stmt *stmt, FootprintList footprints, SymbolList visible)
{
    Counter counter = {arena, region_variation(arena, &(Region){.body = stmt}), footprints, visible,
                       .traffic = NEW_ARRAY(arena, Traffic, footprints.count + 1)};
    count_stmt(&counter, stmt, (Weight){1, NULL});
    const Expr *operations = total(&counter, counter.operations), *bytes = count_bytes(&counter);
    const Expr *both = expr_binary(arena, OP_ADD, operations, bytes);
    return (WorkFormulas){needed_definitions(arena, counter.definitions, both), operations, bytes};
}
