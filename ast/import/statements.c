/* Lowers statements. Braces leave no trace: symbols are told apart by address, so scopes need not be kept. */
#include "ast/import/lower.h"

StmtList lower_branch(Lowering *lowering, const Node *node)
{
    StmtList outer = block_begin(lowering);
    lowering->branches++;
    if (node)
        lower_statement(lowering, node);
    lowering->branches--;
    return block_end(lowering, outer);
}

void emit_if(Lowering *lowering, const Node *node, const Expr *condition, StmtList then, StmtList otherwise)
{
    Arena *arena = lowering->arena;
    if (condition->kind == EXPR_CONSTANT)
        emit_all(lowering, condition->integer ? then : otherwise);
    else if (then.count == 0 && otherwise.count > 0)
        emit_if(lowering, node, negation_of(lowering, condition), otherwise, then);
    else
        emit(lowering, stmt_if(arena, location_of(lowering, node), condition, stmt_block(arena, then),
                               stmt_block(arena, otherwise)));
}

static bool can_be_jumped_into(const Node *node)
{
    return node->has_entry || node_holds_kind(node, CXCursor_LabelStmt);
}

static void lower_if(Lowering *lowering, const Node *node)
{
    const Expr *condition = lower_condition(lowering, node_child(node, 0));
    const Node *then = node_child(node, 1), *otherwise = node->children.count > 2 ? node_child(node, 2) : NULL;
    if (condition->kind == EXPR_CONSTANT && !can_be_jumped_into(node)) {
        /* The other branch may hold anything, such as the `return` after a failed malloc. */
        const Node *taken = condition->integer ? then : otherwise;
        if (taken)
            lower_statement(lowering, taken);
        return;
    }
    if (condition->kind == EXPR_CONSTANT && lowering->sketching)
        condition = truth_of(lowering, unknown(lowering, TYPE_I32, NULL));
    StmtList first = lower_branch(lowering, then);
    emit_if(lowering, node, condition, first, lower_branch(lowering, otherwise));
}

static void lower_by_kind(Lowering *lowering, const Node *node)
{
    switch (node->kind) {
    case CXCursor_NullStmt:
        break;
    case CXCursor_CompoundStmt:
        lower_block(lowering, node);
        break;
    case CXCursor_DeclStmt:
        FOR_EACH (child, node->children)
            lower_declaration(lowering, *child);
        break;
    case CXCursor_IfStmt:
        lower_if(lowering, node);
        break;
    case CXCursor_ForStmt:
    case CXCursor_WhileStmt:
    case CXCursor_DoStmt:
        lower_loop(lowering, node);
        break;
    case CXCursor_SwitchStmt:
        lower_switch(lowering, node);
        break;
    case CXCursor_ContinueStmt:
    case CXCursor_BreakStmt:
    case CXCursor_ReturnStmt:
    case CXCursor_GotoStmt:
        lower_jump(lowering, node);
        break;
    case CXCursor_LabelStmt:
    case CXCursor_CaseStmt:
    case CXCursor_DefaultStmt:
        reject(lowering, node, "it holds a label");
        lower_statement(lowering, node_child(node, -1));
        break;
    default:
        if (clang_isExpression(node->kind))
            lower_effects(lowering, node);
        else
            discard(lowering, node, lower_opaque(lowering, node));
    }
}

void lower_statement(Lowering *lowering, const Node *node)
{
    if (!descend(lowering, node))
        return;
    lower_by_kind(lowering, node);
    ascend(lowering);
}
