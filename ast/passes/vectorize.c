#include "ast/passes/vectorize.h"

#include "ast/passes/interleaving.h"
#include "ast/passes/masking.h"
#include "ast/polynomial.h"
#include "ast/simplify.h"
#include "ast/walk.h"

SymbolList widen_variable(Vectorizer *vectorizer, const Symbol *variable)
{
    Arena *arena = vectorizer->arena;
    Widened widened = {.original = variable};
    for (int copy = 0; copy < vectorizer->copies; copy++) {
        const char *name =
            vectorizer->copies > 1 ? arena_format(arena, "%s_%c", variable->name, 'a' + copy) : variable->name;
        PUSH(arena, widened.copies,
             symbol_new(arena, name, STORAGE_LOCAL, (Type){variable->type.scalar, vectorizer->lanes}));
    }
    PUSH(arena, vectorizer->widened, widened);
    return widened.copies;
}

static const Expr *widened_variable(const Vectorizer *vectorizer, const Symbol *variable, int copy)
{
    FOR_EACH (widened, vectorizer->widened)
        if (widened->original == variable)
            return expr_variable(vectorizer->arena, widened->copies.items[copy]);
    return NULL;
}

const Expr *broadcast(Arena *arena, const Expr *value, int lanes)
{
    return lanes > 1 ? expr_operation(arena, OP_BROADCAST, (Type){value->type.scalar, lanes}, 1, &value) : value;
}

bool is_contiguous(Arena *arena, const Expr *element, const Symbol *iterator, long step, SymbolList varying)
{
    const Expr *rest = fold(arena, OP_SUBTRACT, element_offset(arena, element), expr_variable(arena, iterator));
    return step == 1 && !expr_uses_any(rest, varying);
}

static bool varies(const Vectorizer *vectorizer, const Expr *expr)
{
    return expr_uses_any(expr, vectorizer->varying);
}

/* Whether it varies through more than the iterator. */
static bool depends_on_data(const Vectorizer *vectorizer, const Expr *expr)
{
    FOR_EACH (symbol, vectorizer->varying)
        if (*symbol != vectorizer->iterator && expr_uses(expr, *symbol))
            return true;
    return false;
}

typedef struct {
    const Vectorizer *vectorizer;
    int copy, lane;
} Lane;

static const Expr *pick_lane(Arena *arena, const Expr *expr, void *data)
{
    const Lane *lane = data;
    const Vectorizer *vectorizer = lane->vectorizer;
    if (expr->kind == EXPR_ELEMENT)
        return simplify(arena, expr);
    if (expr->kind != EXPR_VARIABLE)
        return expr;
    if (expr->symbol == vectorizer->iterator)
        return fold(arena, OP_ADD, fold_constant(arena, OP_ADD, expr, lane->lane * vectorizer->step),
                    fold_constant(arena, OP_MULTIPLY, vectorizer->distance, lane->copy));
    const Expr *vector = widened_variable(vectorizer, expr->symbol, lane->copy);
    return !vector ? expr : vectorizer->lanes > 1 ? expr_lane(arena, vector, lane->lane) : vector;
}

/* The expression as one of the iterations computes it. */
static const Expr *in_lane(const Vectorizer *vectorizer, const Expr *expr, int copy, int lane)
{
    return expr_rewrite(vectorizer->arena, expr, pick_lane, &(Lane){vectorizer, copy, lane});
}

static const Expr *lane_by_lane(const Vectorizer *vectorizer, const Expr *expr, int copy)
{
    const Expr **lanes = NEW_ARRAY(vectorizer->arena, const Expr *, vectorizer->lanes);
    for (int lane = 0; lane < vectorizer->lanes; lane++)
        lanes[lane] = in_lane(vectorizer, expr, copy, lane);
    return expr_operation(vectorizer->arena, OP_VECTOR, (Type){expr->type.scalar, vectorizer->lanes}, vectorizer->lanes,
                          lanes);
}

static const Expr *vector_of(const Vectorizer *vectorizer, const Expr *expr, int copy);

/* A condition as lanes of `scalar`, all ones or zero. */
static const Expr *mask_of(const Vectorizer *vectorizer, const Expr *condition, int copy, Scalar scalar)
{
    Arena *arena = vectorizer->arena;
    const Expr *const *operands = condition->operands;
    const Expr *spelt_out =
        expr_select(arena, condition, expr_integer(arena, scalar, -1), expr_integer(arena, scalar, 0));
    if (!varies(vectorizer, condition))
        return broadcast(arena, spelt_out, vectorizer->lanes);
    if (expr_is(condition, OP_NOT))
        return expr_unary(arena, OP_COMPLEMENT, mask_of(vectorizer, operands[0], copy, scalar));
    if ((expr_is(condition, OP_AND) || expr_is(condition, OP_OR)) &&
        can_speculate(vectorizer, operands[1], condition)) {
        bool both = condition->op == OP_AND;
        const Expr *first = mask_of(vectorizer, operands[0], copy, scalar);
        Vectorizer undecided = under_mask(vectorizer, both ? first : expr_unary(arena, OP_COMPLEMENT, first));
        return expr_binary(arena, both ? OP_BIT_AND : OP_BIT_OR, first, mask_of(&undecided, operands[1], copy, scalar));
    }
    if (operator_is_comparison(condition->op) && operands[0]->type.scalar != TYPE_BOOL) {
        const Expr *bounded = depends_on_data(vectorizer, condition)
                                  ? NULL
                                  : bound_mask(vectorizer, in_lane(vectorizer, condition, copy, 0), scalar);
        return bounded ? bounded
                       : expr_cast(arena, scalar,
                                   expr_binary(arena, condition->op, vector_of(vectorizer, operands[0], copy),
                                               vector_of(vectorizer, operands[1], copy)));
    }
    return lane_by_lane(vectorizer, spelt_out, copy);
}

/* The iterator, perhaps narrowed: its value in the first lane, plus a constant ramp. */
static const Expr *ramp(const Vectorizer *vectorizer, const Expr *expr, int copy)
{
    Arena *arena = vectorizer->arena;
    const Expr **steps = NEW_ARRAY(arena, const Expr *, vectorizer->lanes);
    for (int lane = 0; lane < vectorizer->lanes; lane++)
        steps[lane] = expr_integer(arena, expr->type.scalar, lane * vectorizer->step);
    const Expr *first = broadcast(arena, in_lane(vectorizer, expr, copy, 0), vectorizer->lanes);
    return expr_binary(arena, OP_ADD, first, expr_operation(arena, OP_VECTOR, first->type, vectorizer->lanes, steps));
}

static const Expr *vector_select(const Vectorizer *vectorizer, const Expr *expr, int copy)
{
    const Expr *condition = expr->operands[0], *then = expr->operands[1], *otherwise = expr->operands[2];
    Vectorizer arms[] = {*vectorizer, *vectorizer};
    if (varies(vectorizer, condition)) {
        if (!can_speculate(vectorizer, then, expr) || !can_speculate(vectorizer, otherwise, expr))
            return lane_by_lane(vectorizer, expr, copy);
        condition = mask_of(vectorizer, condition, copy, scalar_mask(expr->type.scalar));
        arms[0] = under_mask(vectorizer, condition);
        arms[1] = under_mask(vectorizer, expr_unary(vectorizer->arena, OP_COMPLEMENT, condition));
    }
    return expr_select(vectorizer->arena, condition, vector_of(&arms[0], then, copy),
                       vector_of(&arms[1], otherwise, copy));
}

static const Expr *vector_load(const Vectorizer *vectorizer, const Expr *element, int copy)
{
    Arena *arena = vectorizer->arena;
    if (!is_contiguous(arena, element, vectorizer->iterator, vectorizer->step, vectorizer->varying))
        return lane_by_lane(vectorizer, element, copy);
    const Expr *vector =
        expr_with_type(arena, in_lane(vectorizer, element, copy, 0), (Type){element->type.scalar, vectorizer->lanes});
    return vectorizer->mask && !exprs_contain(vectorizer->safe, element) ? masked_element(vectorizer, vector) : vector;
}

static const Expr *vector_of(const Vectorizer *vectorizer, const Expr *expr, int copy)
{
    Arena *arena = vectorizer->arena;
    Type type = {expr->type.scalar, vectorizer->lanes};
    if (type.lanes == 1)
        return in_lane(vectorizer, expr, copy, 0);
    if (!varies(vectorizer, expr))
        return broadcast(arena, expr, type.lanes);
    if ((expr_is(expr, OP_EXACT_CAST) ? expr->operands[0] : expr)->symbol == vectorizer->iterator)
        return ramp(vectorizer, expr, copy);
    if (expr->kind == EXPR_VARIABLE)
        return widened_variable(vectorizer, expr->symbol, copy);
    if (expr->kind == EXPR_ELEMENT)
        return vector_load(vectorizer, expr, copy);
    if (expr->op == OP_SELECT)
        return vector_select(vectorizer, expr, copy);
    if (expr->operands[0]->type.scalar == TYPE_BOOL) /* a cast, where true is 1 */
        return expr_cast(
            arena, type.scalar,
            expr_unary(arena, OP_NEGATE, mask_of(vectorizer, expr->operands[0], copy, scalar_mask(type.scalar))));

    const Expr **operands = NEW_ARRAY(arena, const Expr *, expr->count);
    for (int k = 0; k < expr->count; k++)
        operands[k] = vector_of(vectorizer, expr->operands[k], copy);
    return expr_operation(arena, expr->op, type, expr->count, operands);
}

const Expr *vectorize_value(const Vectorizer *vectorizer, const Expr *value)
{
    return vector_of(vectorizer, value, 0);
}

static const Expr *mask_to(Arena *arena, const Expr *mask, const Expr *value)
{
    return expr_cast(arena, scalar_mask(value->type.scalar), mask);
}

/* `mask` is NULL, or a variable that says which lanes take part. */
static void vectorize_assignment(const Vectorizer *vectorizer, const Stmt *stmt, int copy, const Expr *mask,
                                 StmtList *out)
{
    Arena *arena = vectorizer->arena;
    Vectorizer active = under_mask(vectorizer, mask);
    const Expr *target = stmt->assign.target, *value = vector_of(&active, stmt->assign.value, copy);
    if (mask && target->kind == EXPR_ELEMENT && is_maskable(vectorizer, target)) {
        PUSH(arena, *out,
             stmt_assign(arena, stmt->location, masked_element(&active, vector_of(vectorizer, target, copy)), value));
        return;
    }
    if (vectorizer->lanes == 1 || target->kind == EXPR_VARIABLE ||
        (!mask && is_contiguous(arena, target, vectorizer->iterator, vectorizer->step, vectorizer->varying))) {
        const Expr *vector = vector_of(vectorizer, target, copy);
        Stmt *store = stmt_copy(
            arena, stmt_assign(arena, stmt->location, vector,
                               mask ? expr_select(arena, mask_to(arena, mask, value), value, vector) : value));
        store->assign.streaming = exprs_contain(vectorizer->streaming, target);
        PUSH(arena, *out, store);
        return;
    }
    const Symbol *values =
        symbol_new(arena, arena_format(arena, "%s_lanes", target->symbol->name), STORAGE_LOCAL, value->type);
    PUSH(arena, *out, stmt_declare(arena, stmt->location, values, value));
    for (int lane = 0; lane < vectorizer->lanes; lane++) {
        const Stmt *store = stmt_assign(arena, stmt->location, in_lane(vectorizer, target, copy, lane),
                                        expr_lane(arena, expr_variable(arena, values), lane));
        const Expr *taken = mask ? fold_constant(arena, OP_NOT_EQUAL, expr_lane(arena, mask, lane), 0) : NULL;
        PUSH(arena, *out, taken ? stmt_if(arena, stmt->location, taken, store, NULL) : store);
    }
}

static void vectorize_group(const Vectorizer *vectorizer, const Interleaving *group, const Stmt *const *statements,
                            StmtList *out)
{
    Arena *arena = vectorizer->arena;
    for (int copy = 0; copy < vectorizer->copies; copy++) {
        ExprList targets = {0}, values = {0};
        for (int k = 0; k < group->count; k++) {
            PUSH(arena, targets, in_lane(vectorizer, statements[k]->assign.target, copy, 0));
            PUSH(arena, values, vector_of(vectorizer, statements[k]->assign.value, copy));
        }
        store_interleaved(arena, group, targets, values, statements[0]->location, out);
    }
}

typedef struct {
    const Vectorizer *vectorizer;
    bool risky;
} Speculation;

static bool check_speculation(const Stmt *stmt, void *data)
{
    Speculation *speculation = data;
    const Expr *exprs[2];
    int count = stmt_own_exprs(stmt, exprs);
    speculation->risky |= stmt->kind == STMT_FOR ||
                          (count && !can_speculate(speculation->vectorizer, exprs[count - 1], exprs[count - 1]));
    return true;
}

/* Whether both arms can run in all lanes, with masks of at most this size for their loads. */
static bool can_run_both_arms(const Vectorizer *vectorizer, const Stmt *branch, int mask_bytes)
{
    Vectorizer limited = *vectorizer;
    limited.mask_bytes = mask_bytes;
    Speculation speculation = {&limited, vectorizer->lanes == 1};
    stmt_visit(branch->branch.then, check_speculation, &speculation);
    stmt_visit(branch->branch.otherwise, check_speculation, &speculation);
    return !speculation.risky;
}

static void vectorize_statements(Vectorizer *vectorizer, const Stmt *block, ExprList masks, StmtList *out);

/* The lanes that the condition's first comparison gives. */
static Scalar natural_mask(const Expr *condition)
{
    while (expr_is(condition, OP_NOT) || expr_is(condition, OP_AND) || expr_is(condition, OP_OR))
        condition = condition->operands[0];
    return operator_is_comparison(condition->op) ? scalar_mask(condition->operands[0]->type.scalar) : TYPE_I32;
}

/* Runs both arms for all lanes, and keeps the results of those that take each. */
static void vectorize_masked(Vectorizer *vectorizer, const Stmt *branch, ExprList masks, StmtList *out)
{
    Arena *arena = vectorizer->arena;
    const Stmt *arms[] = {branch->branch.then, branch->branch.otherwise};
    const Expr *condition = branch->branch.condition;
    Scalar scalar = masks.count ? masks.items[0]->type.scalar : natural_mask(condition);
    if (!masks.count && !operator_is_comparison(condition->op) && scalar_bytes(scalar) > 4)
        scalar = TYPE_I32;
    ExprList taken[2] = {0};
    for (int arm = 0; arm < (arms[1]->block.statements.count ? 2 : 1); arm++)
        for (int copy = 0; copy < vectorizer->copies; copy++) {
            Vectorizer active = under_mask(vectorizer, masks.count ? masks.items[copy] : NULL);
            const Expr *mask = arm ? expr_unary(arena, OP_COMPLEMENT, taken[0].items[copy])
                                   : mask_of(&active, condition, copy, scalar);
            const Symbol *symbol = symbol_new(arena, arm ? "others" : "taken", STORAGE_LOCAL, mask->type);
            PUSH(arena, *out,
                 stmt_declare(arena, branch->location, symbol,
                              masks.count ? expr_binary(arena, OP_BIT_AND, masks.items[copy], mask) : mask));
            PUSH(arena, taken[arm], expr_variable(arena, symbol));
        }
    for (int arm = 0; arm < 2; arm++)
        vectorize_statements(vectorizer, arms[arm], taken[arm], out);
}

static const Expr *at_both_ends(const Vectorizer *vectorizer, Operator op, const Expr *a, const Expr *b)
{
    const Expr *test = expr_binary(vectorizer->arena, op, a, b);
    return expr_binary(vectorizer->arena, OP_AND, in_lane(vectorizer, test, 0, 0),
                       in_lane(vectorizer, test, vectorizer->copies - 1, vectorizer->lanes - 1));
}

static bool is_linear(const Vectorizer *vectorizer, const Expr *expr)
{
    return !depends_on_data(vectorizer, expr) && expr->type.scalar == TYPE_I64 &&
           coefficient_of(vectorizer->arena, expr, vectorizer->iterator);
}

/* A short test that implies the condition in all lanes, where that only compares the iterator with bounds; or NULL. */
static const Expr *in_all_lanes(const Vectorizer *vectorizer, const Expr *condition)
{
    if (!varies(vectorizer, condition))
        return condition;
    if (condition->kind != EXPR_OPERATION || condition->count != 2)
        return NULL;
    const Expr *a = condition->operands[0], *b = condition->operands[1];
    if (condition->op == OP_AND) {
        a = in_all_lanes(vectorizer, a);
        b = in_all_lanes(vectorizer, b);
        return a && b ? expr_binary(vectorizer->arena, OP_AND, a, b) : NULL;
    }
    if (!operator_is_comparison(condition->op) || !is_linear(vectorizer, a) || !is_linear(vectorizer, b))
        return NULL;
    return condition->op != OP_NOT_EQUAL
               ? at_both_ends(vectorizer, condition->op, a, b)
               : expr_binary(vectorizer->arena, OP_OR, at_both_ends(vectorizer, OP_LESS, a, b),
                             at_both_ends(vectorizer, OP_GREATER, a, b));
}

static void vectorize_branch(Vectorizer *vectorizer, const Stmt *branch, ExprList masks, StmtList *out)
{
    Arena *arena = vectorizer->arena;
    if (!masks.count && !varies(vectorizer, branch->branch.condition)) {
        const Stmt *then = vectorize_block(vectorizer, branch->branch.then);
        PUSH(arena, *out,
             stmt_if(arena, branch->location, branch->branch.condition, then,
                     vectorize_block(vectorizer, branch->branch.otherwise)));
        return;
    }
    /* A test that holds in nearly all vectors is cheaper than masks. */
    const Expr *all = vectorizer->lanes > 1 && !masks.count ? in_all_lanes(vectorizer, branch->branch.condition) : NULL;
    if (can_run_both_arms(vectorizer, branch, all ? 0 : vectorizer->mask_bytes)) {
        vectorize_masked(vectorizer, branch, masks, out);
        return;
    }
    StmtList singly = {0};
    for (int copy = 0; copy < vectorizer->copies; copy++)
        for (int lane = 0; lane < vectorizer->lanes; lane++)
            PUSH(arena, singly,
                 stmt_rewrite_exprs(arena, stmt_clone(arena, branch), pick_lane, &(Lane){vectorizer, copy, lane}));
    const Stmt *lowered = stmt_block(arena, singly);
    if (all)
        lowered = stmt_if(arena, branch->location, all, vectorize_block(vectorizer, branch->branch.then), lowered);
    stmts_splice(arena, out, lowered);
}

/* A loop that the data end goes on while any lane does. */
static const Stmt *vectorize_body(Vectorizer *vectorizer, const Stmt *loop)
{
    Arena *arena = vectorizer->arena;
    const Expr *test = loop_exit_test(loop), *any = NULL;
    if (!test || !varies(vectorizer, test) || !expr_uses_any(test, stmt_assigned(arena, loop)))
        return vectorize_block(vectorizer, loop->loop.body);
    for (int copy = 0; copy < vectorizer->copies; copy++)
        for (int lane = 0; lane < vectorizer->lanes; lane++) {
            const Expr *goes = in_lane(vectorizer, test, copy, lane);
            any = any ? expr_binary(arena, OP_OR, any, goes) : goes;
        }
    return stmt_if(arena, loop->location, any, vectorize_block(vectorizer, loop->loop.body), NULL);
}

/* An inner loop's partial results become one set for each copy. */
static const Stmt *vectorize_loop(Vectorizer *vectorizer, const Stmt *loop)
{
    Arena *arena = vectorizer->arena;
    Stmt *copy = stmt_copy(arena, loop_with_body(arena, loop, vectorize_body(vectorizer, loop)));
    copy->loop.schedule.reductions = (ReductionList){0};
    /* Inside vectors a loop has no schedule that could use partial results. */
    if (vectorizer->lanes > 1)
        return copy;
    ExprList targets = {0};
    FOR_EACH (reduction, loop->loop.schedule.reductions)
        for (int k = 0; k < (reduction->target ? vectorizer->copies : 1); k++) {
            const Expr *target = reduction->target ? in_lane(vectorizer, reduction->target, k, 0) : NULL;
            if (target && exprs_contain(targets, target))
                continue;
            PUSH(arena, targets, target);
            PUSH(arena, copy->loop.schedule.reductions,
                 (Reduction){target ? target->symbol : reduction->symbol, target, reduction->op});
        }
    return copy;
}

static void vectorize_declaration(Vectorizer *vectorizer, const Stmt *stmt, ExprList masks, StmtList *out)
{
    Arena *arena = vectorizer->arena;
    Scalar scalar = stmt->declare.symbol->type.scalar;
    /* A masked assignment reads the old lanes. */
    const Expr *zero = scalar_is_float(scalar) ? expr_real(arena, scalar, 0) : expr_integer(arena, scalar, 0);
    SymbolList copies = widen_variable(vectorizer, stmt->declare.symbol);
    for (int copy = 0; copy < copies.count; copy++) {
        Vectorizer active = under_mask(vectorizer, masks.count ? masks.items[copy] : NULL);
        PUSH(arena, *out,
             stmt_declare(arena, stmt->location, copies.items[copy],
                          vector_of(&active, stmt->declare.value ? stmt->declare.value : zero, copy)));
    }
}

static void vectorize_statements(Vectorizer *vectorizer, const Stmt *block, ExprList masks, StmtList *out)
{
    FOR_EACH (each, block->block.statements) {
        const Stmt *stmt = *each;
        Interleaving group =
            masks.count ? (Interleaving){0} : find_interleaving(vectorizer, each, (int)(each_end - each));
        if (group.count) {
            vectorize_group(vectorizer, &group, each, out);
            each += group.count - 1;
        } else if (stmt->kind == STMT_DECLARE && symbols_contain(vectorizer->varying, stmt->declare.symbol)) {
            vectorize_declaration(vectorizer, stmt, masks, out);
        } else if (stmt->kind == STMT_ASSIGN &&
                   (stmt->assign.target->kind == EXPR_ELEMENT || varies(vectorizer, stmt->assign.target))) {
            for (int copy = 0; copy < vectorizer->copies; copy++)
                vectorize_assignment(vectorizer, stmt, copy, masks.count ? masks.items[copy] : NULL, out);
        } else if (stmt->kind == STMT_IF) {
            vectorize_branch(vectorizer, stmt, masks, out);
        } else {
            PUSH(vectorizer->arena, *out, stmt->kind == STMT_FOR ? vectorize_loop(vectorizer, stmt) : stmt);
        }
    }
}

const Stmt *vectorize_block(Vectorizer *vectorizer, const Stmt *block)
{
    StmtList statements = {0};
    vectorize_statements(vectorizer, block, (ExprList){0}, &statements);
    return stmt_block(vectorizer->arena, statements);
}
