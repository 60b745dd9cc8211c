/* Lowers a loop's body in which a condition picks the arrays, as in `from = t % 2 ? b : a`. The rest of the body is
 * lowered once for each outcome, and in each copy the pointers are known. */
#include "ast/import/lower.h"

enum { MOST_FORKS = 2 };

/* Whether the node has the same value from the statement to the end of its block, and computing it changes nothing. */
static bool is_steady(const Node *node, const Node *statement)
{
    FOR_EACH (child, node->children)
        if (!is_steady(*child, statement))
            return false;
    const Variable *variable = node->variable;
    Run rest = {statement, node_child(statement->parent, -1)};
    return !variable || (variable->sort == SORT_NUMBER && !variable->is_static && !variable->addresses.count &&
                         !run_contains(rest, variable->declaration) && !any_inside(rest, variable->assignments));
}

/* What a variable from before the statement points into; NULL for any other pointer. */
static const Object *array_of(Lowering *lowering, const Node *pointer, const Node *statement)
{
    const Node *reference = node_without_casts(pointer);
    const Variable *variable = reference->variable;
    if (!variable || (variable->declaration && node_contains(statement, variable->declaration)))
        return NULL;
    return meaning_of(lowering, reference)->address.object;
}

/* The first such condition in a statement whose outcome is not yet known; or NULL. */
static const Expr *open_condition(Lowering *lowering, const Node *node, const Node *statement)
{
    if (node->kind == CXCursor_ConditionalOperator && node->sort == SORT_POINTER) {
        const Node *test = node_child(node, 0);
        const Object *then = array_of(lowering, node_child(node, 1), statement),
                     *otherwise = array_of(lowering, node_child(node, 2), statement);
        if (!then || !otherwise || then == otherwise || node_has_effects(test) || !is_steady(test, statement))
            return NULL;
        StmtList outer = block_begin(lowering);
        const Expr *condition = lower_condition(lowering, test);
        bool is_plain = !block_end(lowering, outer).count && is_harmless(condition);
        return is_plain && condition->kind != EXPR_CONSTANT && !known_outcome(lowering, condition) ? condition : NULL;
    }
    FOR_EACH (child, node->children) {
        const Expr *condition = node_is_loop(node) ? NULL : open_condition(lowering, *child, statement);
        if (condition)
            return condition;
    }
    return NULL;
}

const Fork *known_outcome(const Lowering *lowering, const Expr *condition)
{
    const Fork *fork = lowering->fork;
    while (fork && !expr_equal(fork->condition, condition))
        fork = fork->outer;
    return fork;
}

static bool may_fork(const Lowering *lowering, const Node *block, int next)
{
    if (lowering->sketching || !node_is_loop(block->parent) || block->has_entry || block->function->has_labels ||
        lowering->rotation || (lowering->fork && lowering->fork->depth == MOST_FORKS))
        return false;
    while (next < block->children.count && !node_child(block, next)->may_loop)
        next++;
    return next < block->children.count;
}

void lower_children(Lowering *lowering, const Node *block, int first)
{
    for (int next = first; next < block->children.count; next++) {
        const Node *statement = node_child(block, next);
        const Expr *condition = may_fork(lowering, block, next) ? open_condition(lowering, statement, statement) : NULL;
        if (!condition) {
            lower_statement(lowering, statement);
            continue;
        }
        Fork fork = {lowering->fork, condition, .depth = lowering->fork ? lowering->fork->depth + 1 : 1};
        StmtList copies[2];
        lowering->fork = &fork;
        for (int side = 0; side < 2; side++) {
            fork.holds = side == 0;
            StmtList outer = block_begin(lowering);
            lower_children(lowering, block, next);
            copies[side] = block_end(lowering, outer);
        }
        lowering->fork = fork.outer;
        emit_if(lowering, statement, condition, copies[0], copies[1]);
        return;
    }
}
