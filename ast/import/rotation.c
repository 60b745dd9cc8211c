#include "ast/import/rotation.h"

#include "ast/simplify.h"
#include "ast/text.h"
#include "ast/walk.h"

static bool runs_once(const Node *node)
{
    return node->kind == CXCursor_DoStmt && is_null_pointer(node_child(node, 1));
}

/* Whether it may skip the rest of an iteration. */
static bool may_jump(const Node *node, bool in_inner_loop)
{
    FOR_EACH (child, node->children)
        if (may_jump(*child, in_inner_loop || (node_is_loop(node) && !runs_once(node))))
            return true;
    return node->kind == CXCursor_GotoStmt || node->kind == CXCursor_ReturnStmt ||
           (!in_inner_loop && (node->kind == CXCursor_ContinueStmt || node->kind == CXCursor_BreakStmt));
}

static bool is_plain_pointer(const Node *node)
{
    const Variable *variable = node->variable;
    return variable && variable->sort == SORT_POINTER && !variable->is_static && !variable->addresses.count &&
           !variable->declaration->has_attribute;
}

static void collect_copies(Arena *arena, Rotation *rotation, const Node *node)
{
    if (node->kind == CXCursor_CompoundStmt || node->kind == CXCursor_DeclStmt ||
        node->binary == CXBinaryOperator_Comma || runs_once(node)) {
        FOR_EACH (child, node->children)
            collect_copies(arena, rotation, *child);
        return;
    }
    bool assigns = node->binary == CXBinaryOperator_Assign;
    const Node *target = assigns ? node_child(node, 0) : node;
    const Node *source = assigns ? node_child(node, 1) : node->kind == CXCursor_VarDecl ? node_initializer(node) : NULL;
    source = source ? node_without_conversions(source) : NULL;
    if (source && is_plain_pointer(target) && is_plain_pointer(source) && source->variable != target->variable &&
        types_match(type_element(pointee_of(target)), type_element(pointee_of(source))))
        PUSH(arena, rotation->copies, (PointerCopy){node, source, target});
}

static bool is_copied_to(const Rotation *rotation, const Node *target)
{
    FOR_EACH (copy, rotation->copies)
        if (copy->target == target)
            return true;
    return false;
}

/* Whether the loop gives the pointer its values by those copies alone, and its header does not use it. */
static bool is_only_copied(const Rotation *rotation, const Variable *variable)
{
    const Node *loop = rotation->loop, *declaration = variable->declaration;
    FOR_EACH (assignment, variable->assignments)
        if (node_contains(loop, *assignment) && !is_copied_to(rotation, *assignment))
            return false;
    FOR_EACH (reference, variable->references)
        if (node_contains(loop, *reference) && !node_contains(loop_body(loop), *reference))
            return false;
    return !node_contains(loop, declaration) ||
           (node_contains(loop_body(loop), declaration) &&
            (!node_initializer(declaration) || is_copied_to(rotation, declaration)));
}

/* The pointer whose value, as an iteration starts, this one has when it ends. */
static const Variable *source_of(const Rotation *rotation, const Variable *variable)
{
    for (int k = rotation->copies.count; k-- > 0;)
        if (rotation->copies.items[k].target->variable == variable)
            variable = rotation->copies.items[k].source->variable;
    return variable;
}

static bool is_carried(const Rotation *rotation, const Variable *variable)
{
    FOR_EACH (pointer, rotation->carried)
        if ((*pointer)->variable == variable)
            return true;
    return false;
}

static bool find_carried(Arena *arena, Rotation *rotation)
{
    Run run = {rotation->loop, rotation->loop};
    FOR_EACH (copy, rotation->copies) {
        const Variable *variable = copy->target->variable;
        if (!is_only_copied(rotation, variable) || !is_only_copied(rotation, copy->source->variable))
            return false;
        if (node_contains(rotation->loop, variable->declaration) || is_carried(rotation, variable))
            continue;
        bool is_live = is_live_after(run, variable), is_handed_round = false;
        const Variable *source = variable;
        for (int turn = 0; turn < LONGEST_PERIOD; turn++) {
            source = source_of(rotation, source);
            is_handed_round = is_handed_round || source == variable;
        }
        if (is_handed_round)
            PUSH(arena, rotation->carried, copy->target);
        else if (is_live || is_read_on_entry(run, variable))
            return false;
        rotation->is_used_later |= is_live;
    }
    return true;
}

static bool is_back_after(const Rotation *rotation, int turns)
{
    FOR_EACH (pointer, rotation->carried) {
        const Variable *source = (*pointer)->variable;
        for (int turn = 0; turn < turns; turn++)
            source = source_of(rotation, source);
        if (source != (*pointer)->variable)
            return false;
    }
    return true;
}

/* Only the code around a region can move pointers, so the region must end with the loop, and find them as they are. */
static void require_handing_on(Lowering *lowering, const Rotation *rotation)
{
    const Node *loop = rotation->loop;
    const char *name = rotation->carried.items[0]->variable->name;
    bool are_outer = true;
    FOR_EACH (pointer, rotation->carried) {
        const Variable *variable = (*pointer)->variable;
        are_outer = are_outer && !run_contains(lowering->run, variable->declaration);
        FOR_EACH (assignment, variable->assignments)
            are_outer = are_outer && (node_contains(loop, *assignment) || !run_contains(lowering->run, *assignment) ||
                                      (*assignment)->order > loop->order);
    }
    if (loop == lowering->statement && are_outer && loop == lowering->run.last)
        return;
    if (loop == lowering->statement && are_outer) {
        NodeList siblings = loop->parent->children;
        for (int k = 1; k < siblings.count; k++)
            if (siblings.items[k - 1] == loop)
                lowering->statement = siblings.items[k];
    }
    reject(lowering, loop, "the pointer `%s` is changed and used afterwards", name);
}

Rotation *begin_rotation(Lowering *lowering, const Node *loop)
{
    const Node *body = loop_body(loop);
    if (lowering->sketching || loop->kind == CXCursor_DoStmt || !body->may_loop || loop->function->has_labels)
        return NULL;
    Rotation *rotation = NEW(lowering->arena, Rotation);
    *rotation = (Rotation){lowering->rotation, loop, .period = 1};
    collect_copies(lowering->arena, rotation, body);
    if (!rotation->copies.count || may_jump(body, false) || !find_carried(lowering->arena, rotation))
        return NULL;
    while (rotation->period <= LONGEST_PERIOD && !is_back_after(rotation, rotation->period))
        rotation->period++;
    if (rotation->period == 1 || rotation->period > LONGEST_PERIOD)
        return NULL;
    if (rotation->is_used_later)
        require_handing_on(lowering, rotation);
    rotation->turn = symbol_new(lowering->arena, "turn", STORAGE_LOCAL, scalar_type(TYPE_I64));
    lowering->rotation = rotation;
    return rotation;
}

bool is_handed_on(const Lowering *lowering, const Variable *variable)
{
    for (const Rotation *rotation = lowering->rotation; rotation; rotation = rotation->outer)
        if (rotation->is_used_later && is_carried(rotation, variable))
            return true;
    return false;
}

bool rotate_pointer(Lowering *lowering, const Node *node)
{
    if (!lowering->rotation)
        return false;
    FOR_EACH (copy, lowering->rotation->copies) {
        if (copy->node != node)
            continue;
        Address address = meaning_of(lowering, copy->source)->address;
        bool declares = copy->target == node;
        Meaning *target = declares ? meaning_new(lowering, node->variable) : meaning_of(lowering, copy->target);
        address.sizes = declares ? declared_sizes(lowering, node, 1, false) : target->address.sizes;
        target->address = address;
        return true;
    }
    return false;
}

StmtList in_turns(Lowering *lowering, const Rotation *rotation, const StmtList *bodies)
{
    const Expr *turn = expr_variable(lowering->arena, rotation->turn);
    StmtList rest = bodies[rotation->period - 1];
    for (int k = rotation->period - 1; k-- > 0;) {
        StmtList outer = block_begin(lowering);
        emit_if(lowering, rotation->loop, fold_constant(lowering->arena, OP_EQUAL, turn, k), bodies[k], rest);
        rest = block_end(lowering, outer);
    }
    return rest;
}

/* The result through which the code around the region learns how far to move the pointers. */
static const Symbol *turns_left(Arena *arena, const Rotation *rotation)
{
    Text text = {.arena = arena};
    FOR_EACH (pointer, rotation->carried)
        text_add(&text, "void *whet_next_%s = (void *)%s;\n", (*pointer)->variable->name,
                 source_of(rotation, (*pointer)->variable)->name);
    FOR_EACH (pointer, rotation->carried)
        text_add(&text, "%s = whet_next_%s;\n", (*pointer)->variable->name, (*pointer)->variable->name);
    Symbol *turns = symbol_new(arena, "turns", STORAGE_OUTER, scalar_type(TYPE_I64));
    turns->spelling = "whet_turns";
    turns->repeats = text_string(&text);
    return turns;
}

static const Stmt *with_turns(Arena *arena, const Rotation *rotation, const Stmt *loop)
{
    const Expr *done = fold(arena, OP_SUBTRACT, expr_variable(arena, loop->loop.iterator), loop->loop.lower);
    done = fold_constant(arena, OP_DIVIDE, done, loop->loop.step);
    StmtList statements = {0};
    PUSH(arena, statements,
         stmt_replace_expr(arena, loop, expr_variable(arena, rotation->turn),
                           fold_constant(arena, OP_REMAINDER, done, rotation->period)));
    const Expr *trips = fold_constant(arena, OP_MAX, loop_trips(arena, loop), 0);
    if (rotation->is_used_later)
        PUSH(arena, statements,
             stmt_assign(arena, loop->location, expr_variable(arena, turns_left(arena, rotation)),
                         fold_constant(arena, OP_REMAINDER, trips, rotation->period)));
    return stmt_block(arena, statements);
}

void end_rotation(Lowering *lowering, const Rotation *rotation, int first)
{
    Arena *arena = lowering->arena;
    lowering->rotation = rotation->outer;
    if (is_refused(lowering))
        return;
    const Stmt *emitted =
        stmt_block(arena, stmts_slice(arena, lowering->statements, first, lowering->statements.count));
    StmtList loops = stmt_outer_loops(arena, emitted);
    const Stmt *loop = loops.items[loops.count - 1];
    lowering->statements = stmts_slice(arena, lowering->statements, 0, first);
    stmts_splice(arena, &lowering->statements, stmt_replace(arena, emitted, loop, with_turns(arena, rotation, loop)));

    /* Nothing reads these again, but they may be given new values, which go to their own offsets. */
    FOR_EACH (copy, rotation->copies) {
        Meaning *meaning = copy->target->variable->meaning;
        if (meaning && meaning->owner == lowering && meaning->offset)
            meaning->address.offset = expr_variable(arena, meaning->offset);
    }
}
