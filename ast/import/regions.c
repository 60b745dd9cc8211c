/* Finds regions by trying. A run of statements is lowered whole; where something stands in the way, the run is divided
 * at that statement, and a statement that cannot stand alone is searched for runs inside it. */
#include "ast/import/regions.h"

#include "ast/import/spans.h"
#include "ast/verify.h"
#include "ast/walk.h"

#include <string.h>

/* Nodes that may be lowered: for one run, and for all the runs that are tried. */
enum { RUN_FUEL = 50000, TOTAL_FUEL = 1000000 };

/* A pass takes time in proportion to its region, and is applied to each loop in it. So that the whole grows no faster
 * than the function, a run is divided where it passes the first count; one statement may hold the second. */
enum { RUN_LOOPS = 64, STATEMENT_LOOPS = 256 };

/* How many helpers are searched for loops that are left alone. It bounds the recursion. */
enum { MAX_HELPERS = 256 };

typedef struct {
    const Unit *unit;
    Program *program;
    RunList runs;
    NodeList helpers; /* the bodies of the functions whose loops have been noted as left alone */
    long fuel;
} Finder;

Lowering *lowering_new(const Unit *unit, Run run, long *fuel)
{
    Lowering *lowering = NEW(unit->arena, Lowering);
    *lowering = (Lowering){.arena = unit->arena, .unit = unit, .run = run, .statement = run.first};
    lowering->fuel = fuel;
    lowering->frame = NEW(unit->arena, Frame);
    lowering->frame->function = run.first->function;
    return lowering;
}

/* Counters that were declared ahead of their loops are left with no use. */
static const Stmt *drop_unused(Arena *arena, const Stmt *statement, void *data)
{
    (void)arena;
    const SymbolList *used = data;
    bool is_bare = statement->kind == STMT_DECLARE && !statement->declare.value;
    return is_bare && !symbols_contain(*used, statement->declare.symbol) ? NULL : statement;
}

Region *region_from(Lowering *lowering)
{
    Arena *arena = lowering->arena;
    Region *region = NEW(arena, Region);
    StmtList statements = lowering->prologue;
    stmts_splice(arena, &statements, stmt_block(arena, lowering->statements));
    SymbolList assigned =
        lowering->epilogue.count ? stmt_assigned(arena, stmt_block(arena, statements)) : (SymbolList){0};
    FOR_EACH (store, lowering->epilogue)
        if (symbols_contain(assigned, (*store)->assign.value->symbol))
            PUSH(arena, statements, *store);
    region->body = stmt_block(arena, statements);
    region->location = location_of(lowering, lowering->run.first);

    SymbolList used = stmt_used(arena, region->body);
    region->body = stmt_rewrite(arena, region->body, drop_unused, &used);
    FOR_EACH (symbol, used) {
        if ((*symbol)->storage == STORAGE_OUTER)
            symbols_add_with_tables(arena, &region->outer, *symbol);
        if ((*symbol)->storage == STORAGE_SCRATCH)
            PUSH(arena, region->scratch, *symbol);
    }
    FOR_EACH (origin, lowering->origins)
        if (origin->symbol->declared_as)
            symbols_add(arena, &region->outer, origin->symbol);
    return region;
}

void label_loops(Arena *arena, const Region *const *regions, int count)
{
    StringList names = {0};
    LIST(int) uses = {0};
    for (int i = 0; i < count; i++) {
        StmtList loops = stmt_loops(arena, regions[i]->body);
        FOR_EACH (loop, loops) {
            Symbol *iterator = (Symbol *)(*loop)->loop.iterator; /* not yet shown to anyone */
            int at = 0;
            while (at < names.count && strcmp(names.items[at], iterator->name) != 0)
                at++;
            if (at == names.count) {
                PUSH(arena, names, iterator->name);
                PUSH(arena, uses, 0);
            }
            int number = ++uses.items[at];
            iterator->label = number == 1 ? iterator->name : arena_format(arena, "%s:%d", iterator->name, number);
        }
    }
}

/* Makes the run's statement that holds the node answer for the next obstacle. */
static const Node *blame(Lowering *lowering, const Node *node)
{
    FOR_EACH (statement, lowering->run.first->parent->children)
        if (node_contains(*statement, node))
            lowering->statement = *statement;
    return node;
}

/* Whether the node uses the name for something that is declared outside the run. */
static bool names_outer(const Lowering *lowering, const Node *node, const char *name)
{
    FOR_EACH (child, node->children)
        if (names_outer(lowering, *child, name))
            return true;
    const Node *declaration = node->variable ? node->variable->declaration : NULL;
    return node->kind == CXCursor_DeclRefExpr && !(declaration && run_contains(lowering->run, declaration)) &&
           strcmp(cursor_name(lowering->arena, node->cursor), name) == 0;
}

/* A variable that later code uses is declared ahead of the region, where both the tree and the text see it. */
static bool hides_a_name(const Lowering *lowering, const Variable *variable)
{
    FOR_EACH (outer, lowering->borrowed)
        if (strcmp((*outer)->name, variable->name) == 0)
            return true;
    FOR_EACH (statement, lowering->run.first->parent->children)
        if (run_contains(lowering->run, *statement) && names_outer(lowering, *statement, variable->name))
            return true;
    return false;
}

/* The rules that only hold of a region as a whole. */
static void check_region(Lowering *lowering, const Region *region)
{
    FOR_EACH (object, lowering->scratch)
        if ((*object)->allocation)
            reject(lowering, blame(lowering, (*object)->allocation), "`%s` is not freed nearby",
                   (*object)->pattern.name);

    /* A pointer can carry a helper's constant table out of the block that declares it. */
    const char *broken = verify_region(lowering->arena, region);
    if (broken)
        reject(lowering, lowering->statement, "its tree is not well formed: %s", broken);

    SymbolList assigned = stmt_assigned(lowering->arena, region->body);
    FOR_EACH (bound, lowering->bound_arrays)
        if (symbols_contain(assigned, bound->array)) {
            lowering->statement = bound->statement;
            reject(lowering, bound->loop, "a loop's bound reads `%s`, which is also written", bound->array->name);
        }

    FOR_EACH (view, lowering->views)
        FOR_EACH (part, view->object->parts)
            if (symbols_contain(assigned, part->symbol)) {
                lowering->statement = view->statement;
                reject(lowering, view->copy, "a struct that holds pointers is copied, and it or the copy is changed");
            }

    FOR_EACH (origin, lowering->origins)
        if (origin->symbol->declared_as && hides_a_name(lowering, origin->variable))
            reject(lowering, blame(lowering, origin->variable->declaration), "`%s` hides another name",
                   origin->symbol->name);
}

/* Adds the run as a region if it has a loop, or else returns what is in the way. */
static Obstacle try_run(Finder *finder, NodeList statements)
{
    Run run = {statements.items[0], statements.items[statements.count - 1]};
    long granted = finder->fuel < RUN_FUEL ? finder->fuel : RUN_FUEL, fuel = granted;
    Lowering *lowering = lowering_new(finder->unit, run, &fuel);
    for (int i = 0; i < statements.count && !is_refused(lowering); i++) {
        lowering->statement = statements.items[i];
        lower_statement(lowering, lowering->statement);
        if (lowering->counted_loops > (i ? RUN_LOOPS : STATEMENT_LOOPS))
            reject(lowering, lowering->statement, "it holds more than %d loops", STATEMENT_LOOPS);
    }
    finder->fuel -= granted - fuel;
    if (is_refused(lowering) || lowering->counted_loops == 0)
        return lowering->obstacle;

    Region *region = region_from(lowering);
    const Node *culprit;
    const char *problem = run_span(finder->unit, run, &region->span, &culprit);
    if (problem)
        reject(lowering, blame(lowering, culprit), "%s", problem);
    check_region(lowering, region);
    if (!is_refused(lowering) && stmt_loops(lowering->arena, region->body).count > 0) {
        PUSH(lowering->arena, finder->program->regions, region);
        PUSH(lowering->arena, finder->runs, run);
    }
    return lowering->obstacle;
}

/* A helper is inlined whole or not at all, so there may be nothing wrong with its loop. */
static const char *reason_for(const Finder *finder, const Node *loop, Obstacle obstacle)
{
    const Node *tuned = finder->helpers.items[0];
    const Function *helper = loop->function, *culprit = obstacle.node->function;
    if (helper->body == tuned || !culprit || node_contains(loop, obstacle.node))
        return obstacle.message;
    if (culprit->body == tuned)
        return arena_format(finder->unit->arena, "the statement that calls `%s` is left alone: %s", helper->name,
                            obstacle.message);
    return culprit == helper
               ? arena_format(finder->unit->arena, "the rest of `%s` is left alone: %s", helper->name, obstacle.message)
               : obstacle.message;
}

/* Notes the node if it is a loop, and the loops of the helper that it calls. */
static void note_left_alone(Finder *finder, const Node *node, Obstacle obstacle);

static void note_all_left_alone(Finder *finder, const Node *node, Obstacle obstacle)
{
    note_left_alone(finder, node, obstacle);
    FOR_EACH (child, node->children)
        if ((*child)->may_loop)
            note_all_left_alone(finder, *child, obstacle);
}

static void note_left_alone(Finder *finder, const Node *node, Obstacle obstacle)
{
    const Unit *unit = finder->unit;
    bool is_block = node->kind == CXCursor_DoStmt && is_null_pointer(node_child(node, 1));
    if (node_is_loop(node) && !is_block)
        PUSH(unit->arena, finder->program->left_alone,
             (LeftAlone){unit_location(unit, clang_getRangeStart(node->extent)),
                         unit_location(unit, clang_getRangeStart(obstacle.node->extent)),
                         reason_for(finder, node, obstacle), finder->program->regions.count});
    if (!node->callee || finder->helpers.count > MAX_HELPERS)
        return;
    FOR_EACH (body, finder->helpers)
        if (*body == node->callee->body)
            return;
    PUSH(unit->arena, finder->helpers, node->callee->body);
    note_all_left_alone(finder, node->callee->body, obstacle);
}

static void search_statements(Finder *finder, NodeList statements);

static bool is_substatement(const Node *node)
{
    const Node *parent = node->parent;
    if (parent->kind == CXCursor_IfStmt)
        return node != node_child(parent, 0);
    if (node_is_loop(parent))
        return node == loop_body(parent);
    bool is_labelled = parent->kind == CXCursor_LabelStmt || node_is_case(parent);
    return (is_labelled || parent->kind == CXCursor_SwitchStmt) && node == node_child(parent, -1);
}

/* The last statement of a statement expression is its value, so nothing in one is replaced. */
static void search_inside(Finder *finder, const Node *node, Obstacle obstacle, bool in_expression)
{
    if (node->kind == CXCursor_CompoundStmt && !in_expression) {
        search_statements(finder, node->children);
        return;
    }
    note_left_alone(finder, node, obstacle);

    FOR_EACH (child, node->children) {
        if (!(*child)->may_loop)
            continue;
        if (in_expression || !is_substatement(*child))
            search_inside(finder, *child, obstacle, true);
        else if ((*child)->kind == CXCursor_CompoundStmt)
            search_statements(finder, (*child)->children);
        else
            search_statements(finder, (NodeList){child, 1});
    }
}

static bool may_hold_loop(NodeList statements)
{
    FOR_EACH (statement, statements)
        if ((*statement)->may_loop)
            return true;
    return false;
}

static void search_statements(Finder *finder, NodeList statements)
{
    while (may_hold_loop(statements)) {
        Obstacle obstacle = try_run(finder, statements);
        if (!obstacle.node)
            return;
        if (statements.count == 1) {
            search_inside(finder, statements.items[0], obstacle, false);
            return;
        }

        /* The statement in the way may yet be fine at the head of a run, or on its own. */
        int before = 0;
        while (before < statements.count && statements.items[before] != obstacle.statement)
            before++;
        before = before == 0 || before == statements.count ? 1 : before;
        search_statements(finder, (NodeList){statements.items, before});
        statements = (NodeList){statements.items + before, statements.count - before};
    }
}

RunList find_regions(const Unit *unit, const Function *function, Program *program)
{
    Finder finder = {.unit = unit, .program = program, .fuel = TOTAL_FUEL};
    PUSH(unit->arena, finder.helpers, function->body);
    search_statements(&finder, function->body->children);
    label_loops(unit->arena, program->regions.items, program->regions.count);
    return finder.runs;
}
