/* The strongly connected components of the graph of dependences. A cycle that is only closed because an element is
 * overwritten is no recurrence: it opens once the load or the store is a statement of its own. */
#include "ast/passes/components.h"

#include "ast/analysis/dependence.h"
#include "ast/simplify.h"
#include "ast/walk.h"

#include <stdint.h>

/* Each pair of statements is several questions to isl. Taking them apart makes at most MOST_NODES. */
enum { MOST_STATEMENTS = 24, MOST_NODES = 64 };

typedef uint64_t Nodes; /* a bit for each statement */

typedef struct {
    StmtList statements;
    Nodes carried[MOST_NODES]; /* those that depend on each in a later iteration */
    Nodes reached[MOST_NODES]; /* those that must follow each, however indirectly */
} Graph;

static Nodes node(int index)
{
    return (Nodes)1 << index;
}

/* Whether they are the two arms of a branch, as split_branch leaves them. An iteration takes one only. */
static bool are_arms(Arena *arena, const Stmt *loop, const Stmt *a, const Stmt *b)
{
    if (a->kind != STMT_IF || b->kind != STMT_IF || a->branch.otherwise->block.statements.count ||
        b->branch.otherwise->block.statements.count || !expr_is(a->branch.condition, OP_NOT_EQUAL))
        return false;
    const Expr *const *sides = a->branch.condition->operands;
    return expr_equal(b->branch.condition, expr_binary(arena, OP_EQUAL, sides[0], sides[1])) &&
           !expr_uses_any(b->branch.condition, stmt_assigned(arena, loop));
}

static Graph graph_of(Pass *pass, const Region *region, const Stmt *loop)
{
    Graph graph = {.statements = loop->loop.body->block.statements};
    const Stmt **items = graph.statements.items;
    int count = graph.statements.count;
    for (int from = 0; from < count; from++)
        for (int to = 0; to < count; to++) {
            if (dependence_across(pass->analyzer, region, loop, items[from], items[to]).symbol)
                graph.carried[from] |= node(to);
            /* A local array cannot pass from one loop to another. */
            bool tied = items[to]->kind == STMT_DECLARE && items[to]->declare.symbol->rank &&
                        stmt_uses(items[from], items[to]->declare.symbol);
            if (tied || graph.carried[from] & node(to) ||
                (from < to && !are_arms(pass->arena, loop, items[from], items[to]) &&
                 dependence_between(pass->analyzer, region, (StmtList){items + from, 1}, (StmtList){items + to, 1})
                     .symbol))
                graph.reached[from] |= node(to);
        }
    for (int via = 0; via < count; via++)
        for (int from = 0; from < count; from++)
            if (graph.reached[from] & node(via))
                graph.reached[from] |= graph.reached[via];
    return graph;
}

/* The statement, and those on a cycle with it. */
static Nodes component_of(const Graph *graph, int index)
{
    Nodes component = node(index);
    for (int k = 0; k < graph->statements.count; k++)
        if (graph->reached[index] & node(k) && graph->reached[k] & node(index))
            component |= node(k);
    return component;
}

static bool carries(const Graph *graph, Nodes nodes)
{
    for (int k = 0; k < graph->statements.count; k++)
        if (nodes & node(k) && graph->carried[k] & nodes)
            return true;
    return false;
}

static StmtList statements_of(Arena *arena, const Graph *graph, Nodes nodes)
{
    StmtList statements = {0};
    for (int k = 0; k < graph->statements.count; k++)
        if (nodes & node(k))
            PUSH(arena, statements, graph->statements.items[k]);
    return statements;
}

typedef struct {
    Pass *pass;
    const Region *region;
    const Stmt *loop;
    const Scope *scope; /* of its body */
    StmtList statements;
} Splitting;

static const Expr *set_aside(Splitting *splitting, Location location, const char *name, const Expr *value)
{
    Arena *arena = splitting->pass->arena;
    const Symbol *symbol = symbol_new(arena, name, STORAGE_LOCAL, value->type);
    PUSH(arena, splitting->statements, stmt_declare(arena, location, symbol, value));
    return expr_variable(arena, symbol);
}

static AccessList accesses_in(const Splitting *splitting, const Graph *graph, Nodes nodes)
{
    Arena *arena = splitting->pass->arena;
    return stmt_accesses(arena, stmt_block(arena, statements_of(arena, graph, nodes)), splitting->scope);
}

/* `before` are the statements on a cycle with this one that stand before it, and `after` those that follow it. */
static void split_statement(Splitting *splitting, const Stmt *stmt, AccessList before, AccessList after)
{
    Arena *arena = splitting->pass->arena;
    Analyzer *analyzer = splitting->pass->analyzer;
    AccessList own = stmt_accesses(arena, stmt, splitting->scope), stores = {0};
    FOR_EACH (access, after)
        if (access->write)
            PUSH(arena, stores, *access);
    FOR_EACH (access, own) {
        const Expr *exprs[2], *element = access->element;
        int last = stmt_own_exprs(stmt, exprs) - 1;
        if (access->scope != splitting->scope)
            continue;
        if (access->write ? is_revisited(analyzer, splitting->region, splitting->loop, access, stores, OP_GREATER)
                          : expr_contains(exprs[last], element) &&
                                is_revisited(analyzer, splitting->region, splitting->loop, access, before, OP_LESS)) {
            const Expr *moved = access->write ? exprs[last] : element;
            const char *name = arena_format(arena, access->write ? "%s_new" : "%s_old", element->symbol->name);
            exprs[last] = expr_replace(arena, exprs[last], moved, set_aside(splitting, stmt->location, name, moved));
            stmt = stmt_with_exprs(arena, stmt, exprs);
        }
    }
    PUSH(arena, splitting->statements, stmt);
}

static void split_branch(Splitting *splitting, const Stmt *branch)
{
    Arena *arena = splitting->pass->arena;
    const Expr *taken =
        set_aside(splitting, branch->location, "taken", expr_cast(arena, TYPE_I32, branch->branch.condition));
    PUSH(arena, splitting->statements,
         stmt_if(arena, branch->location, fold_constant(arena, OP_NOT_EQUAL, taken, 0), branch->branch.then, NULL));
    PUSH(arena, splitting->statements,
         stmt_if(arena, branch->location, fold_constant(arena, OP_EQUAL, taken, 0), branch->branch.otherwise, NULL));
}

static StmtList split_statements(Pass *pass, const Region *region, const Stmt *loop, const Graph *graph,
                                 bool own_reads_too)
{
    Splitting splitting = {pass, region, loop, scope_of(pass->arena, region->body, loop->loop.body), {0}};
    for (int k = 0; k < graph->statements.count; k++) {
        const Stmt *stmt = graph->statements.items[k];
        Nodes component = component_of(graph, k), before = node(k) - 1, after = ~(before | node(k));
        before |= own_reads_too ? node(k) : 0;
        if (stmt->kind == STMT_ASSIGN || stmt->kind == STMT_DECLARE)
            split_statement(&splitting, stmt, accesses_in(&splitting, graph, component & before),
                            accesses_in(&splitting, graph, component & after));
        else if (stmt->kind == STMT_IF && graph->carried[k] & node(k) && stmt->branch.otherwise->block.statements.count)
            split_branch(&splitting, stmt);
        else
            PUSH(pass->arena, splitting.statements, stmt);
    }
    return splitting.statements;
}

/* A component that waits for nothing but what is `done`; if it can be, one that is like the `run` and may join it. */
static Nodes next_component(const Graph *graph, Nodes done, Nodes run, bool *joins)
{
    Nodes first = 0;
    for (int k = 0; k < graph->statements.count; k++) {
        Nodes component = component_of(graph, k);
        bool ready = !(done & node(k));
        for (int other = 0; other < graph->statements.count; other++)
            ready = ready && ((done | component) & node(other) || !(graph->reached[other] & component));
        *joins = ready && run && (carries(graph, run) ? carries(graph, component) : !carries(graph, run | component));
        if (*joins)
            return component;
        first = ready && !first ? component : first;
    }
    return first;
}

bool find_components(Pass *pass, const Region *region, const Symbol *iterator, bool own_reads_too,
                     Components *components)
{
    Arena *arena = pass->arena;
    const Stmt *loop = find_unscheduled_loop(pass, region, iterator);
    if (!loop)
        return false;
    if (loop->loop.body->block.statements.count > MOST_STATEMENTS)
        return refuse(pass, loop->location, "cannot sort the statements of loop `%s`: there are more than %d",
                      iterator->label, MOST_STATEMENTS);
    Graph graph = graph_of(pass, region, loop);
    StmtList split = split_statements(pass, region, loop, &graph, own_reads_too);
    if (split.count > graph.statements.count && split.count <= MOST_NODES) {
        region = region_replace(pass, region, loop, loop_with_body(arena, loop, stmt_block(arena, split)));
        loop = find_loop(pass, region, iterator);
        graph = graph_of(pass, region, loop);
    }

    *components = (Components){region, loop, {0}};
    bool joins = false;
    for (Nodes done = 0, run = 0, next; (next = next_component(&graph, done, run, &joins)); done |= next) {
        run = joins ? run | next : next;
        if (!joins)
            PUSH(arena, components->runs, (StmtList){0});
        stmts_splice(arena, &components->runs.items[components->runs.count - 1],
                     stmt_block(arena, statements_of(arena, &graph, next)));
    }
    return true;
}
