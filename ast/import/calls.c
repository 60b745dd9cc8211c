/* Inlines helper functions and statement expressions. One that only chooses between values becomes an expression, so
 * that it can stand in a loop's bound or under `?:` as it did. */
#include "ast/import/lower.h"

#include "ast/walk.h"

#include <string.h>

enum { MAX_CALL_DEPTH = 32, MAX_MOVED_NODES = 64, MAX_SUBSTITUTED = 16, MAX_RESULT_NODES = 512 };

static bool is_weak(const Lowering *lowering, const Function *function)
{
    FOR_EACH (directive, lowering->unit->source.directives)
        if (directive->kind == DIRECTIVE_PRAGMA && find_word(directive->text, "weak") &&
            find_word(directive->text, function->name))
            return true;
    CXCursor cursors[] = {function->cursor, clang_getCanonicalCursor(function->cursor)};
    for (int i = 0; i < COUNT_OF(cursors); i++)
        if (clang_Cursor_hasAttrs(cursors[i]) && strstr(cursor_text(lowering->arena, cursors[i], false), "(weak"))
            return true;
    return false;
}

/* Why the call cannot be inlined, or NULL. */
static const char *inlining_problem(const Lowering *lowering, const Node *call)
{
    const Function *function = call->callee;
    if (!function)
        return "whose code is not known";
    int depth = 0;
    for (const Frame *frame = lowering->frame; frame; frame = frame->caller, depth++)
        if (frame->function == function)
            return "which is recursive";
    if (depth > MAX_CALL_DEPTH)
        return "through too many other calls";
    if (is_weak(lowering, function))
        return "which is weak, so that another definition may replace it";
    if (function->parameters.count != call->children.count - 1 ||
        (function->root->type.kind == CXType_FunctionProto && clang_isFunctionTypeVariadic(function->root->type)))
        return "which is variadic or has no prototype";
    for (int i = 0; i < function->parameters.count; i++) {
        const Node *parameter = function->parameters.items[i], *argument = node_child(call, i + 1);
        if (parameter->variable->sort != argument->sort || argument->sort == SORT_OTHER ||
            (argument->sort == SORT_POINTER && !types_match(pointee_of(parameter), pointee_of(argument))))
            return "with an argument of a type that is not modelled";
    }
    return call->sort == SORT_OTHER ? "which returns a type that is not modelled" : NULL;
}

static Result lower_unknown_call(Lowering *lowering, const Node *call, const char *problem)
{
    CXCursor target = call_target(call);
    if (clang_Cursor_isNull(target))
        reject(lowering, call, "it calls through a pointer");
    else
        reject(lowering, call, "it calls `%s`, %s", cursor_name(lowering->arena, target), problem);
    Result result = {lower_opaque(lowering, call), start_of(lowering, NULL)};
    if (call->sort != SORT_NUMBER && call->sort != SORT_VOID)
        discard(lowering, call, result.number);
    return result;
}

static void bind_parameters(Lowering *lowering, const Node *call)
{
    /* All arguments come first: they may call the same function. */
    NodeList parameters = call->callee->parameters;
    Result *arguments = NEW_ARRAY(lowering->arena, Result, parameters.count);
    for (int i = 0; i < parameters.count; i++) {
        const Node *argument = node_child(call, i + 1);
        int since = lowering->statements.count;
        if (argument->sort == SORT_NUMBER)
            arguments[i].number = convert_to_type(lowering, parameters.items[i]->type, lower_value(lowering, argument));
        else if (argument->sort == SORT_STRUCT)
            arguments[i].address = lower_place(lowering, argument);
        else
            arguments[i].address = lower_pointer(lowering, argument);
        for (int k = 0; k < i; k++) {
            require_unchanged(lowering, call, arguments[k].number ? arguments[k].number : arguments[k].address.offset,
                              since);
            FOR_EACH (subscript, arguments[k].address.row)
                require_unchanged(lowering, call, *subscript, since);
        }
    }

    for (int i = 0; i < parameters.count; i++) {
        const Node *parameter = parameters.items[i];
        Variable *variable = parameter->variable;
        if (variable->sort == SORT_NUMBER) {
            declare_number(lowering, parameter, arguments[i].number);
        } else if (variable->sort == SORT_POINTER) {
            declare_pointer(lowering, parameter, &arguments[i].address);
        } else if (!view_struct(lowering, parameter, arguments[i].address)) {
            bool is_followed = !lowering->sketching || variable->addresses.count == 0;
            Object *copy = is_followed ? declare_object(lowering, parameter, variable->name, variable->type) : NULL;
            meaning_new(lowering, variable)->address.object = copy;
            copy_members(lowering, parameter, variable->type, start_of(lowering, copy), &arguments[i].address);
        }
    }
}

/* The value that a tree of conditions assigns to `result`, if it does nothing else; otherwise NULL. */
static const Expr *chosen_value(Arena *arena, const Stmt *statement, const Symbol *result)
{
    if (statement->kind == STMT_BLOCK)
        return statement->block.statements.count == 1
                   ? chosen_value(arena, statement->block.statements.items[0], result)
                   : NULL;
    if (statement->kind == STMT_ASSIGN)
        return statement->assign.target->symbol == result ? statement->assign.value : NULL;
    if (statement->kind != STMT_IF)
        return NULL;
    const Expr *then = chosen_value(arena, statement->branch.then, result);
    const Expr *otherwise = then ? chosen_value(arena, statement->branch.otherwise, result) : NULL;
    return otherwise ? expr_select(arena, statement->branch.condition, then, otherwise) : NULL;
}

static int count_uses(const Expr *expr, const Symbol *symbol)
{
    int uses = expr->symbol == symbol;
    for (int i = 0; i < expr->count; i++)
        uses += count_uses(expr->operands[i], symbol);
    return uses;
}

/* Folds declarations into the value, if that does away with all of the statements and repeats nothing costly. */
static const Expr *substituted(Lowering *lowering, StmtList statements, const Expr *value)
{
    Arena *arena = lowering->arena;
    if (statements.count > MAX_SUBSTITUTED)
        return NULL;
    for (int i = statements.count - 1; i >= 0; i--) {
        const Stmt *statement = statements.items[i];
        if (statement->kind != STMT_DECLARE || !statement->declare.value)
            return NULL;
        const Expr *given = statement->declare.value;
        int uses = count_uses(value, statement->declare.symbol);
        if (lowering->sketching && !is_harmless(given))
            return NULL; /* the read would vanish, or come under a condition */
        if (uses > 1 ? !is_cheap(given) : expr_nodes(given, MAX_MOVED_NODES) > MAX_MOVED_NODES)
            return NULL;
        value = expr_replace(arena, value, expr_variable(arena, statement->declare.symbol), given);
        if (expr_nodes(value, MAX_RESULT_NODES) > MAX_RESULT_NODES)
            return NULL;
    }
    return value;
}

static const Expr *emit_or_substitute(Lowering *lowering, StmtList statements, const Expr *value)
{
    const Expr *pure = substituted(lowering, statements, value);
    if (!pure)
        emit_all(lowering, statements);
    return pure ? pure : value;
}

/* Emits the inlined statements, which assign to `result`, and returns its value. */
static const Expr *emit_with_result(Lowering *lowering, const Node *call, StmtList statements, const Symbol *result)
{
    Arena *arena = lowering->arena;
    StmtList earlier = {statements.items, statements.count > 0 ? statements.count - 1 : 0};
    const Expr *value = statements.count > 0 ? chosen_value(arena, statements.items[earlier.count], result) : NULL;
    if (value && !stmt_uses(stmt_block(arena, earlier), result))
        return emit_or_substitute(lowering, earlier, value);
    emit(lowering, stmt_declare(arena, location_of(lowering, call), result, NULL));
    emit_all(lowering, statements);
    return expr_variable(arena, result);
}

/* Whether evaluating the node neither depends on memory nor calls anything. */
static bool is_inert(const Node *node)
{
    if (node->kind == CXCursor_CallExpr || node->kind == CXCursor_ArraySubscriptExpr ||
        node->kind == CXCursor_MemberRefExpr || node->unary == CXUnaryOperator_Deref)
        return node->parent->unary == CXUnaryOperator_AddrOf && node->kind == CXCursor_ArraySubscriptExpr &&
               is_inert(node_child(node, 0)) && is_inert(node_child(node, 1));
    FOR_EACH (child, node->children)
        if (!is_inert(*child))
            return false;
    const Variable *variable = node->variable;
    return !variable || variable->sort == SORT_ARRAY || node->parent->unary == CXUnaryOperator_AddrOf ||
           is_fixed(variable) || (!variable->is_static && variable->addresses.count == 0);
}

static bool has_inert_address(const Node *target)
{
    FOR_EACH (child, target->children)
        if (!((*child)->sort == SORT_STRUCT || ((*child)->implicit && node_child(*child, 0)->sort == SORT_ARRAY)
                  ? has_inert_address((*child)->implicit ? node_child(*child, 0) : *child)
                  : is_inert(*child)))
            return false;
    return true;
}

/* C leaves open whether a call runs before or after the other operands around it, and compilers differ. */
static bool has_fixed_order(const Node *call)
{
    for (const Node *node = call; clang_isExpression(node->parent->kind); node = node->parent) {
        const Node *parent = node->parent;
        if (parent->kind == CXCursor_ConditionalOperator || parent->binary == CXBinaryOperator_LAnd ||
            parent->binary == CXBinaryOperator_LOr || parent->binary == CXBinaryOperator_Comma)
            continue;
        FOR_EACH (other, parent->children) {
            bool is_target = parent->binary == CXBinaryOperator_Assign && *other == node_child(parent, 0);
            if (*other != node && !(is_target ? has_inert_address(*other) : is_inert(*other)))
                return false;
        }
    }
    return true;
}

static void check_order(Lowering *lowering, const Node *call, StmtList body, SymbolList own)
{
    if (lowering->sketching || has_fixed_order(call))
        return;
    const Stmt *block = stmt_block(lowering->arena, body);
    SymbolList assigned = stmt_assigned(lowering->arena, block), declared = stmt_declared(lowering->arena, block);
    FOR_EACH (symbol, assigned)
        if (!symbols_contain(declared, *symbol) && !symbols_contain(own, *symbol))
            reject(lowering, call, "`%s` has side effects, and C leaves open when they happen in this expression",
                   call->callee->name);
}

/* Makes the place that `return` stores to. Its one symbol, if it has one, is not declared yet. */
static const Symbol *prepare_result(Lowering *lowering, const Node *call, Meaning *result)
{
    Arena *arena = lowering->arena;
    const char *name = arena_format(arena, "%s_result", call->callee->name);
    const Symbol *symbol = symbol_new(arena, name, STORAGE_LOCAL, scalar_type(call->scalar));
    if (call->sort == SORT_NUMBER) {
        result->address.object = scalar_object(lowering, symbol);
    } else if (call->sort == SORT_POINTER) {
        *result = (Meaning){.address.offset = expr_variable(arena, symbol), .offset = symbol, .starts_empty = true};
        if (lowering->sketching) {
            result->address.object = object_new(lowering, name, STORAGE_OUTER);
            result->address.object->uncertain = result->address.object->passing = true;
        }
    } else {
        if (call->sort == SORT_STRUCT)
            result->address.object = declare_object(lowering, call, name, call->type);
        return NULL;
    }
    return symbol;
}

static Result lower_inlined(Lowering *lowering, const Node *call)
{
    Arena *arena = lowering->arena;
    Meaning result = {.address = start_of(lowering, NULL)};
    const Symbol *symbol = prepare_result(lowering, call, &result);
    StmtList outer = block_begin(lowering);
    bind_parameters(lowering, call);
    SymbolList own = stmt_declared(arena, stmt_block(arena, lowering->statements));
    if (symbol)
        symbols_add(arena, &own, symbol);
    else if (result.address.object)
        FOR_EACH (part, result.address.object->parts)
            symbols_add(arena, &own, part->symbol);

    Exit end = exit_new(lowering, "returned");
    Frame *caller = lowering->frame, frame = {caller, call->callee, .on_return = &end};
    frame.result = call->sort == SORT_VOID ? NULL : &result;
    int dropped_jumps = lowering->dropped_jumps;
    lowering->frame = &frame;
    StmtList body = resolve_jumps(lowering, call, &end, lower_branch(lowering, call->callee->body));
    lowering->frame = caller;
    check_order(lowering, call, body, own);
    emit_all(lowering, body);
    if (symbol && lowering->dropped_jumps > dropped_jumps)
        emit_assign(lowering, call, expr_variable(arena, symbol), unknown(lowering, symbol->type.scalar, NULL));
    lowering->dropped_jumps = dropped_jumps;

    StmtList statements = block_end(lowering, outer);
    if (!symbol) {
        emit_all(lowering, statements);
        return (Result){expr_index(arena, 0), result.address};
    }
    const Expr *value = emit_with_result(lowering, call, statements, symbol);
    return (Result){
        value,
        {.object = result.address.object, .offset = value, .row = result.address.row, .spot = result.address.spot}};
}

static Result lower_statement_expression(Lowering *lowering, const Node *node)
{
    const Node *block = node_child(node, 0);
    Result result = {expr_index(lowering->arena, 0), start_of(lowering, NULL)};
    bool has_value = node->sort == SORT_NUMBER && clang_isExpression(node_child(block, -1)->kind);
    if (node->sort != SORT_VOID && !has_value) {
        result.number = lower_opaque(lowering, node);
        return result;
    }

    /* A jump out of it would skip the rest of an expression that is already half lowered. */
    Frame frame = *lowering->frame;
    lowering->frame->on_break = lowering->frame->on_continue = lowering->frame->on_return = NULL;
    StmtList outer = block_begin(lowering);
    for (int i = 0; i < block->children.count - has_value; i++)
        lower_statement(lowering, node_child(block, i));
    if (has_value)
        result.number = lower_value(lowering, node_child(block, -1));
    *lowering->frame = frame;
    StmtList statements = block_end(lowering, outer);
    result.number = emit_or_substitute(lowering, statements, result.number);
    return result;
}

Result lower_call(Lowering *lowering, const Node *call)
{
    if (call->kind == CXCursor_StmtExpr)
        return lower_statement_expression(lowering, call);
    const Expr *number = lower_math(lowering, call);
    if (number)
        return (Result){number, start_of(lowering, NULL)};
    const char *problem = inlining_problem(lowering, call);
    return problem ? lower_unknown_call(lowering, call, problem) : lower_inlined(lowering, call);
}
