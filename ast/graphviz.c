#include "ast/graphviz.h"

#include "ast/print.h"

#include <string.h>

typedef struct {
    Text text;
    int nodes;
} Graph;

static int add_node(Graph *graph, int parent, const char *shape, const char *label)
{
    int node = ++graph->nodes;
    text_add(&graph->text, "n%d [shape=%s, label=", node, shape);
    text_add_literal(&graph->text, label);
    text_add(&graph->text, "];\n");
    if (parent)
        text_add(&graph->text, "n%d -> n%d;\n", parent, node);
    return node;
}

static void add_expr(Graph *graph, int parent, const Expr *expr)
{
    if (expr->kind != EXPR_OPERATION) {
        add_node(graph, parent, "plaintext", expr_text(graph->text.arena, expr));
        return;
    }
    int node = add_node(graph, parent, "oval", operator_info(expr->op)->spelling);
    for (int k = 0; k < expr->count; k++)
        add_expr(graph, node, expr->operands[k]);
}

static void add_stmt(Graph *graph, int parent, const Stmt *stmt)
{
    Arena *arena = graph->text.arena;
    if (stmt->kind == STMT_BLOCK) {
        int node = stmt->block.tasks ? add_node(graph, parent, "box", "tasks") : parent;
        FOR_EACH (inner, stmt->block.statements)
            add_stmt(graph, node, *inner);
    } else if (stmt->kind == STMT_ASSIGN) {
        const char *label = arena_format(arena, "%s =", expr_text(arena, stmt->assign.target));
        add_expr(graph, add_node(graph, parent, "box", label), stmt->assign.value);
    } else if (stmt->kind == STMT_IF) {
        int node = add_node(graph, parent, "diamond", expr_text(arena, stmt->branch.condition));
        add_stmt(graph, add_node(graph, node, "box", "then"), stmt->branch.then);
        if (stmt->branch.otherwise->block.statements.count)
            add_stmt(graph, add_node(graph, node, "box", "else"), stmt->branch.otherwise);
    } else {
        const char *text = stmt_text(arena, stmt->kind == STMT_FOR ? loop_with_body(arena, stmt, NULL) : stmt);
        int node = add_node(graph, parent, "box", arena_string(arena, text, strcspn(text, "\n")));
        if (stmt->kind == STMT_FOR)
            add_stmt(graph, node, stmt->loop.body);
    }
}

const char *stmt_graphviz(Arena *arena, const Stmt *stmt)
{
    Graph graph = {.text = {.arena = arena}};
    text_add(&graph.text, "digraph tree {\n");
    graph.text.depth++;
    text_add(&graph.text, "ordering=out;\n");
    add_stmt(&graph, add_node(&graph, 0, "box", "region"), stmt);
    graph.text.depth--;
    text_add(&graph.text, "}\n");
    return graph.text.data;
}
