/* Turns forward jumps into conditions. Where one side of an `if` always jumps, what follows moves into the other side;
 * only tangles that this cannot undo keep a flag. */
#include "ast/import/lower.h"

#include "ast/walk.h"

enum { MAX_JUMPS = 100 };

Exit exit_new(Lowering *lowering, const char *name)
{
    return (Exit){.flag = symbol_new(lowering->arena, name, STORAGE_LOCAL, scalar_type(TYPE_I32))};
}

static void lower_returned(Lowering *lowering, const Node *value)
{
    Meaning *result = lowering->frame->result;
    if (value->sort == SORT_POINTER && result) {
        assign_pointer(lowering, value, result, lower_pointer(lowering, value));
    } else if (value->sort == SORT_NUMBER && result) {
        store(lowering, value, result->address, lower_value(lowering, value));
    } else if (value->sort == SORT_STRUCT && result) {
        Address from = lower_place(lowering, value);
        copy_members(lowering, value, value->type, result->address, &from);
    } else {
        lower_effects(lowering, value);
    }
}

static bool label_precedes(const Node *node, const Node *jump, CXSourceLocation label)
{
    if (node->order > jump->order)
        return false;
    FOR_EACH (child, node->children)
        if (label_precedes(*child, jump, label))
            return true;
    return node->kind == CXCursor_LabelStmt && clang_equalLocations(clang_getCursorLocation(node->cursor), label);
}

static bool is_backward(const Node *jump)
{
    return label_precedes(jump->function->body, jump, clang_getCursorLocation(clang_getCursorReferenced(jump->cursor)));
}

/* As in `return sum(n, a);`. */
static bool ends_region(const Lowering *lowering, const Node *jump)
{
    return !lowering->sketching && jump == lowering->run.last && jump->kind == CXCursor_ReturnStmt && jump->may_loop &&
           node_child(jump, 0)->sort == SORT_NUMBER;
}

static void lower_final_return(Lowering *lowering, const Node *jump)
{
    int loops_before = lowering->counted_loops;
    const Expr *value = lower_value(lowering, node_child(jump, 0));
    if (lowering->counted_loops == loops_before) /* it would only give the region more reasons to decline */
        reject(lowering, jump, "it holds a `return`");
    Symbol *result = symbol_new(lowering->arena, "result", STORAGE_OUTER, value->type);
    result->spelling = "return"; /* the name of no variable */
    result->is_returned = true;
    emit_assign(lowering, jump, expr_variable(lowering->arena, result), value);
}

void lower_jump(Lowering *lowering, const Node *node)
{
    if (ends_region(lowering, node)) {
        lower_final_return(lowering, node);
        return;
    }
    const Frame *frame = lowering->frame;
    Exit *exit = NULL;
    const char *what = "a `goto`";
    if (node->kind == CXCursor_GotoStmt) {
        exit = label_exit(lowering, node);
    } else if (node->kind == CXCursor_ContinueStmt) {
        exit = frame->on_continue;
        what = "a `continue` of a loop around it";
    } else if (node->kind == CXCursor_BreakStmt) {
        exit = frame->on_break;
        what = "a `break`";
    } else if (node->kind == CXCursor_ReturnStmt) {
        exit = frame->on_return;
        what = "a `return`";
        if (node->children.count > 0)
            lower_returned(lowering, node_child(node, 0));
    }

    lowering->jumps_back |= node->kind == CXCursor_GotoStmt && is_backward(node);
    if (exit && exit->count < MAX_JUMPS) {
        exit->count++;
        emit_assign(lowering, node, expr_variable(lowering->arena, exit->flag),
                    expr_integer(lowering->arena, TYPE_I32, 1));
        return;
    }
    reject(lowering, node, "it holds %s", exit ? "too many jumps" : what);
    lowering->dropped_jumps++;
}

typedef struct {
    Lowering *lowering;
    const Symbol *flag;
    bool needs_flag;
} Resolver;

static bool is_jump(const Stmt *statement, const Symbol *flag)
{
    return statement->kind == STMT_ASSIGN && statement->assign.target->symbol == flag;
}

static bool always_jumps(StmtList statements, const Symbol *flag)
{
    FOR_EACH (each, statements) {
        const Stmt *statement = *each;
        if (is_jump(statement, flag) ||
            (statement->kind == STMT_IF && always_jumps(statement->branch.then->block.statements, flag) &&
             always_jumps(statement->branch.otherwise->block.statements, flag)))
            return true;
    }
    return false;
}

static StmtList joined(Arena *arena, StmtList first, StmtList second)
{
    StmtList both = {0};
    stmts_splice(arena, &both, stmt_block(arena, first));
    stmts_splice(arena, &both, stmt_block(arena, second));
    return both;
}

static StmtList resolve(Resolver *resolver, StmtList statements)
{
    Arena *arena = resolver->lowering->arena;
    StmtList result = {0};
    for (int i = 0; i < statements.count; i++) {
        const Stmt *statement = statements.items[i];
        if (statement->kind != STMT_IF || !stmt_uses(statement, resolver->flag)) {
            PUSH(arena, result, statement);
            if (is_jump(statement, resolver->flag))
                break;
            continue;
        }

        StmtList rest = {statements.items + i + 1, statements.count - i - 1};
        StmtList sides[] = {statement->branch.then->block.statements, statement->branch.otherwise->block.statements};
        for (int side = 0; side < 2 && rest.count > 0; side++)
            if (always_jumps(sides[side], resolver->flag)) {
                sides[1 - side] = joined(arena, sides[1 - side], rest);
                rest.count = 0;
            }
        PUSH(arena, result,
             stmt_if(arena, statement->location, statement->branch.condition,
                     stmt_block(arena, resolve(resolver, sides[0])), stmt_block(arena, resolve(resolver, sides[1]))));
        if (rest.count > 0) {
            const Expr *jumped = truth_of(resolver->lowering, expr_variable(arena, resolver->flag));
            resolver->needs_flag = true;
            PUSH(arena, result,
                 stmt_if(arena, statement->location, negation_of(resolver->lowering, jumped),
                         stmt_block(arena, resolve(resolver, rest)), NULL));
        }
        break;
    }
    return result;
}

static const Stmt *drop_jump(Arena *arena, const Stmt *statement, void *data)
{
    const Resolver *resolver = data;
    if (statement->kind == STMT_IF && statement->branch.then->block.statements.count == 0 &&
        statement->branch.otherwise->block.statements.count > 0)
        return stmt_if(arena, statement->location, negation_of(resolver->lowering, statement->branch.condition),
                       statement->branch.otherwise, NULL);
    return is_jump(statement, resolver->flag) ? NULL : statement;
}

StmtList resolve_jumps(Lowering *lowering, const Node *node, const Exit *exit, StmtList statements)
{
    if (exit->count == 0)
        return statements;
    Arena *arena = lowering->arena;
    Resolver resolver = {.lowering = lowering, .flag = exit->flag};
    const Stmt *block = stmt_block(arena, resolve(&resolver, statements));
    StmtList result = {0};
    if (resolver.needs_flag)
        PUSH(arena, result,
             stmt_declare(arena, location_of(lowering, node), exit->flag, expr_integer(arena, TYPE_I32, 0)));
    stmts_splice(arena, &result, resolver.needs_flag ? block : stmt_rewrite(arena, block, drop_jump, &resolver));
    return result;
}

static const Expr *case_test(Lowering *lowering, const Node *label, const Expr *selector)
{
    const Expr *bounds[2];
    for (int i = 0; i < 2; i++) {
        bounds[i] = lower_constant(lowering, node_child(label, i == 0 ? 0 : -2));
        if (!bounds[i])
            reject(lowering, label, "a case's value is not modelled");
        bounds[i] = convert(lowering, selector->type.scalar, bounds[i] ? bounds[i] : unknown(lowering, TYPE_I64, NULL));
    }
    if (label->children.count == 2)
        return combine(lowering, OP_EQUAL, selector, bounds[0]);
    return combine(lowering, OP_AND, combine(lowering, OP_GREATER_EQUAL, selector, bounds[0]),
                   combine(lowering, OP_LESS_EQUAL, selector, bounds[1]));
}

static const Expr *label_test(Lowering *lowering, const Node *label, const Node *body, const Expr *selector)
{
    if (label->kind == CXCursor_CaseStmt)
        return case_test(lowering, label, selector);
    const Expr *test = expr_integer(lowering->arena, TYPE_BOOL, 1);
    FOR_EACH (child, body->children)
        for (const Node *other = *child; node_is_case(other); other = node_child(other, -1))
            if (other != label)
                test = combine(lowering, OP_AND, test, negation_of(lowering, case_test(lowering, other, selector)));
    return test;
}

static bool is_plain_switch(const Node *body)
{
    int labels = 0;
    if (body->kind != CXCursor_CompoundStmt || body->children.count == 0 || !node_is_case(node_child(body, 0)))
        return false;
    FOR_EACH (child, body->children) {
        const Node *statement = *child;
        for (; node_is_case(statement); statement = node_child(statement, -1))
            labels++;
        if (statement->kind == CXCursor_DeclStmt)
            return false;
    }
    return labels <= MAX_JUMPS;
}

/* The statements after each label run if that label was chosen, or an earlier one that falls through to it. */
static void lower_cases(Lowering *lowering, const Node *body, const Expr *selector, const Exit *exit)
{
    const Expr *never = expr_integer(lowering->arena, TYPE_BOOL, 0), *entered = never;
    for (int i = 0; i < body->children.count;) {
        const Node *label = node_child(body, i), *first = label;
        for (; node_is_case(first); first = node_child(first, -1))
            entered = combine(lowering, OP_OR, entered, label_test(lowering, first, body, selector));
        StmtList statements = lower_branch(lowering, first);
        for (i++; i < body->children.count && !node_is_case(node_child(body, i)); i++)
            stmts_splice(lowering->arena, &statements,
                         stmt_block(lowering->arena, lower_branch(lowering, node_child(body, i))));
        emit_if(lowering, label, entered, statements, (StmtList){0});

        const Exit *exits[] = {exit, lowering->frame->on_continue, lowering->frame->on_return};
        for (int k = 0; k < COUNT_OF(exits); k++)
            if (exits[k] && always_jumps(statements, exits[k]->flag))
                entered = never;
    }
}

void lower_switch(Lowering *lowering, const Node *node)
{
    const Node *body = node_child(node, -1);
    const Expr *selector = snapshot(lowering, node, "selector", lower_value(lowering, node_child(node, 0)));
    Exit exit = exit_new(lowering, "left_switch"), *outer_break = lowering->frame->on_break;
    StmtList outer = block_begin(lowering);
    if (is_plain_switch(body)) {
        lowering->frame->on_break = &exit;
        lower_cases(lowering, body, selector, &exit);
    } else {
        reject(lowering, node, "a `switch` has too many cases, or declarations between them");
        lowering->frame->on_break = NULL;
        emit_if(lowering, node, truth_of(lowering, unknown(lowering, TYPE_I32, NULL)), lower_branch(lowering, body),
                (StmtList){0});
    }
    lowering->frame->on_break = outer_break;
    StmtList statements = block_end(lowering, outer);
    emit_all(lowering, resolve_jumps(lowering, node, &exit, statements));
}
