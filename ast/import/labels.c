/* Lowers a block with labels. A `goto` further down its own block, or one around it, is a jump like `continue`. */
#include "ast/import/lower.h"

static bool jumps_to(const Node *node, const Node *label)
{
    return node->kind == CXCursor_GotoStmt &&
           clang_equalLocations(clang_getCursorLocation(clang_getCursorReferenced(node->cursor)),
                                clang_getCursorLocation(label->cursor));
}

/* Whether all that `node` holds reaches the label only from earlier in the block. */
static bool is_reached_from_above(const Node *node, const Node *block, const Node *label)
{
    if (node->kind == CXCursor_AddrLabelExpr || node->kind == CXCursor_AsmStmt ||
        (jumps_to(node, label) && (!node_contains(block, node) || node->order > label->order)))
        return false;
    FOR_EACH (child, node->children)
        if (!is_reached_from_above(*child, block, label))
            return false;
    return true;
}

Exit *label_exit(const Lowering *lowering, const Node *jump)
{
    for (Label *label = lowering->frame->labels; label; label = label->outer)
        if (jumps_to(jump, label->node))
            return &label->exit;
    return NULL;
}

static Label *open_label(const Lowering *lowering, const Node *node)
{
    Label *label = lowering->frame->labels;
    while (label && label->node != node)
        label = label->outer;
    return label;
}

void lower_block(Lowering *lowering, const Node *block)
{
    Label *outer = lowering->frame->labels;
    FOR_EACH (child, block->children)
        for (const Node *node = *child; node->kind == CXCursor_LabelStmt; node = node_child(node, -1))
            if (!lowering->sketching && is_reached_from_above(block->function->body, block, node))
                lowering->frame->labels =
                    arena_copy(lowering->arena, &(Label){lowering->frame->labels, node, exit_new(lowering, "jumped")},
                               sizeof(Label));
    if (lowering->frame->labels == outer) {
        lower_children(lowering, block, 0);
        return;
    }

    StmtList before = block_begin(lowering);
    lowering->branches++;
    FOR_EACH (child, block->children) {
        const Node *node = *child;
        for (const Label *label; (label = open_label(lowering, node)); node = node_child(node, -1))
            lowering->statements = resolve_jumps(lowering, node, &label->exit, lowering->statements);
        lower_statement(lowering, node);
    }
    lowering->branches--;
    emit_all(lowering, block_end(lowering, before));
    lowering->frame->labels = outer;
}
