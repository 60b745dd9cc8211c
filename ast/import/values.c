/* Lowers expressions whose value is a number. clang's tree already has each conversion that C implies. */
#include "ast/import/lower.h"

bool find_operator(enum CXBinaryOperatorKind kind, Operator *op)
{
    static const struct {
        Operator op;
        enum CXBinaryOperatorKind plain, compound;
    } operators[] = {
        {OP_MULTIPLY, CXBinaryOperator_Mul, CXBinaryOperator_MulAssign},
        {OP_DIVIDE, CXBinaryOperator_Div, CXBinaryOperator_DivAssign},
        {OP_REMAINDER, CXBinaryOperator_Rem, CXBinaryOperator_RemAssign},
        {OP_ADD, CXBinaryOperator_Add, CXBinaryOperator_AddAssign},
        {OP_SUBTRACT, CXBinaryOperator_Sub, CXBinaryOperator_SubAssign},
        {OP_SHIFT_LEFT, CXBinaryOperator_Shl, CXBinaryOperator_ShlAssign},
        {OP_SHIFT_RIGHT, CXBinaryOperator_Shr, CXBinaryOperator_ShrAssign},
        {OP_BIT_AND, CXBinaryOperator_And, CXBinaryOperator_AndAssign},
        {OP_BIT_XOR, CXBinaryOperator_Xor, CXBinaryOperator_XorAssign},
        {OP_BIT_OR, CXBinaryOperator_Or, CXBinaryOperator_OrAssign},
        {OP_LESS, CXBinaryOperator_LT, CXBinaryOperator_LT},
        {OP_GREATER, CXBinaryOperator_GT, CXBinaryOperator_GT},
        {OP_LESS_EQUAL, CXBinaryOperator_LE, CXBinaryOperator_LE},
        {OP_GREATER_EQUAL, CXBinaryOperator_GE, CXBinaryOperator_GE},
        {OP_EQUAL, CXBinaryOperator_EQ, CXBinaryOperator_EQ},
        {OP_NOT_EQUAL, CXBinaryOperator_NE, CXBinaryOperator_NE},
        {OP_AND, CXBinaryOperator_LAnd, CXBinaryOperator_LAnd},
        {OP_OR, CXBinaryOperator_LOr, CXBinaryOperator_LOr},
    };
    for (int i = 0; i < COUNT_OF(operators); i++)
        if (operators[i].plain == kind || operators[i].compound == kind) {
            *op = operators[i].op;
            return true;
        }
    return false;
}

static void refuse_kind(Lowering *lowering, const Node *node)
{
    bool is_strange = clang_isExpression(node->kind) && node->sort == SORT_OTHER;
    if (is_strange)
        reject(lowering, node, "the type `%s` is not modelled", type_text(lowering, node));
    else if (node->kind == CXCursor_GCCAsmStmt)
        reject(lowering, node, "it holds assembly");
    else if (node->sort == SORT_POINTER)
        reject(lowering, node, "it is not known which array a pointer points into");
    else
        reject(lowering, node, "this kind of %s is not modelled",
               clang_isExpression(node->kind) ? "expression" : "statement");
}

const Expr *lower_opaque(Lowering *lowering, const Node *node)
{
    ExprList operands = {0};
    refuse_kind(lowering, node);
    if (!descend(lowering, node))
        return unknown(lowering, node->scalar, NULL);
    if (node->kind == CXCursor_DeclRefExpr && node->variable && node->sort != SORT_NUMBER)
        escape(lowering, node, meaning_of(lowering, node)->address);
    FOR_EACH (each, node->children) {
        const Node *child = *each;
        if (!clang_isExpression(child->kind))
            lower_statement(lowering, child);
        else if (child->sort == SORT_POINTER)
            escape(lowering, child, lower_pointer(lowering, child));
        else if (child->sort == SORT_NUMBER)
            PUSH(lowering->arena, operands, lower_value(lowering, child));
        else
            lower_effects(lowering, child);
    }
    ascend(lowering);
    return expr_operation(lowering->arena, OP_UNKNOWN, scalar_type(node->scalar), operands.count, operands.items);
}

const Expr *convert_to_type(Lowering *lowering, CXType type, const Expr *value)
{
    return convert(lowering, type_scalar(type), type_is_boolean(type) ? truth_of(lowering, value) : value);
}

const Expr *lower_constant(Lowering *lowering, const Node *node)
{
    CXEvalResult result = node->sort == SORT_NUMBER ? clang_Cursor_Evaluate(node->cursor) : NULL;
    if (!result)
        return NULL;
    const Expr *value = NULL;
    if (clang_EvalResult_getKind(result) == CXEval_Float)
        value = expr_real(lowering->arena, node->scalar, clang_EvalResult_getAsDouble(result));
    else if (clang_EvalResult_getKind(result) == CXEval_Int)
        value = expr_integer(lowering->arena, node->scalar, clang_EvalResult_getAsLongLong(result));
    clang_EvalResult_dispose(result);
    return value;
}

typedef const Expr *(*ArmLowering)(Lowering *lowering, const Node *node);

/* An operand that C may skip. Its side effects go to `*effects`. */
static const Expr *lower_arm(Lowering *lowering, const Node *node, ArmLowering lower, StmtList *effects)
{
    StmtList outer = block_begin(lowering);
    lowering->branches++;
    const Expr *value = lower(lowering, node);
    lowering->branches--;
    *effects = block_end(lowering, outer);
    return value;
}

/* Chooses between two values with a statement, so that each one's effects stay under the condition. */
static const Expr *choose_with_effects(Lowering *lowering, const Node *node, const Expr *condition, StmtList effects[2],
                                       const Expr *const values[2])
{
    Arena *arena = lowering->arena;
    const Expr *result = expr_variable(arena, emit_declare(lowering, node, "chosen", values[0]->type.scalar, NULL));
    for (int i = 0; i < 2; i++)
        PUSH(arena, effects[i], stmt_assign(arena, location_of(lowering, node), result, values[i]));
    emit_if(lowering, node, condition, effects[0], effects[1]);
    return result;
}

static const Expr *lower_conditional(Lowering *lowering, const Node *node)
{
    const Expr *condition = lower_condition(lowering, node_child(node, 0)), *values[2];
    if (condition->kind == EXPR_CONSTANT)
        return lower_value(lowering, node_child(node, condition->integer ? 1 : 2));
    StmtList effects[2];
    for (int i = 0; i < 2; i++)
        values[i] = lower_arm(lowering, node_child(node, i + 1), lower_value, &effects[i]);
    if (effects[0].count + effects[1].count == 0)
        return expr_select(lowering->arena, condition, values[0], values[1]);
    return choose_with_effects(lowering, node, condition, effects, values);
}

static const Expr *lower_logical(Lowering *lowering, const Node *node, Operator op)
{
    const Expr *left = lower_condition(lowering, node_child(node, 0));
    if (left->kind == EXPR_CONSTANT)
        return (left->integer != 0) == (op == OP_AND) ? lower_condition(lowering, node_child(node, 1)) : left;
    StmtList effects[2] = {0};
    const Expr *right = lower_arm(lowering, node_child(node, 1), lower_condition, &effects[0]);
    if (effects[0].count == 0)
        return combine(lowering, op, left, right);
    const Expr *values[] = {convert(lowering, TYPE_I32, right), expr_integer(lowering->arena, TYPE_I32, op == OP_OR)};
    const Expr *goes_on = op == OP_AND ? left : negation_of(lowering, left);
    return truth_of(lowering, choose_with_effects(lowering, node, goes_on, effects, values));
}

static const Expr *lower_binary(Lowering *lowering, const Node *node, Operator op)
{
    if (op == OP_AND || op == OP_OR)
        return lower_logical(lowering, node, op);
    if (node_child(node, 0)->sort == SORT_POINTER || node_child(node, 1)->sort == SORT_POINTER)
        return lower_pointer_pair(lowering, node, op);
    const Expr *left = lower_value(lowering, node_child(node, 0));
    int since = lowering->statements.count;
    const Expr *right = lower_value(lowering, node_child(node, 1));
    require_unchanged(lowering, node, left, since);
    return combine(lowering, op, left, convert(lowering, left->type.scalar, right));
}

const Expr *lower_condition(Lowering *lowering, const Node *node)
{
    if (node->sort == SORT_POINTER)
        return lower_null_test(lowering, node);
    return truth_of(lowering, lower_value(lowering, node));
}

static const Expr *lower_unary(Lowering *lowering, const Node *node)
{
    Arena *arena = lowering->arena;
    if (node->unary == CXUnaryOperator_LNot)
        return convert(lowering, node->scalar, negation_of(lowering, lower_condition(lowering, node_child(node, 0))));
    if (node->unary == CXUnaryOperator_Deref)
        return load(lowering, node, lower_place(lowering, node), node->scalar);
    if (node->unary != CXUnaryOperator_Plus && node->unary != CXUnaryOperator_Minus &&
        node->unary != CXUnaryOperator_Not)
        return lower_opaque(lowering, node);

    const Expr *value = lower_value(lowering, node_child(node, 0));
    bool negates = node->unary == CXUnaryOperator_Minus;
    if (node->unary == CXUnaryOperator_Plus)
        return value;
    if (value->kind != EXPR_CONSTANT)
        return expr_unary(arena, negates ? OP_NEGATE : OP_COMPLEMENT, value);
    if (scalar_is_float(node->scalar))
        return expr_real(arena, node->scalar, -value->real);
    return expr_integer(arena, node->scalar, (long)(~(unsigned long)value->integer + negates));
}

static const Expr *lower_conversion(Lowering *lowering, const Node *node)
{
    const Node *operand = node_child(node, -1);
    if (operand->sort != SORT_POINTER)
        return convert_to_type(lowering, node->type, lower_value(lowering, operand));
    if (type_is_boolean(node->type))
        return convert(lowering, node->scalar, lower_null_test(lowering, operand));
    reject(lowering, node, "a pointer is converted to a number");
    return lower_opaque(lowering, node);
}

/* An integer such as `int offset = 1;` decides dependences, so it counts as the constant that it is. */
static bool is_settled_before_run(const Lowering *lowering, const Variable *variable)
{
    const Node *declaration = variable->declaration;
    return declaration && declaration->function == lowering->run.first->function &&
           declaration->order < lowering->run.first->order && scalar_is_integer(declaration->scalar) &&
           is_fixed(variable) && node_initializer(declaration) && !node_has_effects(node_initializer(declaration));
}

static const Expr *lower_name(Lowering *lowering, const Node *node)
{
    const Variable *variable = node->variable;
    bool is_constant = !variable || clang_isConstQualifiedType(variable->type);
    const Expr *constant = is_constant ? lower_constant(lowering, node) : NULL;
    if (!constant && variable && is_settled_before_run(lowering, variable))
        constant = lower_constant(lowering, node_initializer(variable->declaration));
    if (constant)
        return constant;
    return variable ? load(lowering, node, lower_place(lowering, node), node->scalar) : lower_opaque(lowering, node);
}

static const Expr *lower_number(Lowering *lowering, const Node *node)
{
    Operator op;
    if (node_is_assignment(node))
        return lower_number_assignment(lowering, node, true);
    if (node->implicit || node->kind == CXCursor_CStyleCastExpr)
        return lower_conversion(lowering, node);
    if (find_operator(node->binary, &op))
        return convert(lowering, node->scalar, lower_binary(lowering, node, op));
    if (node->binary == CXBinaryOperator_Comma) {
        lower_effects(lowering, node_child(node, 0));
        return lower_value(lowering, node_child(node, 1));
    }

    switch (node->kind) {
    case CXCursor_IntegerLiteral:
    case CXCursor_FloatingLiteral:
    case CXCursor_CharacterLiteral:
    case CXCursor_CXXBoolLiteralExpr: /* C23's true and false */
    case CXCursor_UnaryExpr: {        /* sizeof and _Alignof */
        const Expr *constant = lower_constant(lowering, node);
        if (!constant)
            reject(lowering, node, "it takes the size of a variable-length array");
        return constant ? constant : unknown(lowering, node->scalar, NULL);
    }
    case CXCursor_DeclRefExpr:
        return lower_name(lowering, node);
    case CXCursor_ArraySubscriptExpr:
    case CXCursor_MemberRefExpr:
    case CXCursor_CompoundLiteralExpr:
        return load(lowering, node, lower_place(lowering, node), node->scalar);
    case CXCursor_UnaryOperator:
        return lower_unary(lowering, node);
    case CXCursor_ConditionalOperator:
        return lower_conditional(lowering, node);
    case CXCursor_CallExpr:
    case CXCursor_StmtExpr:
        return lower_call(lowering, node).number;
    default:
        return lower_opaque(lowering, node);
    }
}

const Expr *lower_value(Lowering *lowering, const Node *node)
{
    if (node->sort != SORT_NUMBER) {
        refuse_kind(lowering, node);
        lower_effects(lowering, node);
        return unknown(lowering, node->scalar, NULL);
    }
    if (!descend(lowering, node))
        return unknown(lowering, node->scalar, NULL);
    const Expr *value = lower_number(lowering, node);
    ascend(lowering);
    return convert(lowering, node->scalar, value);
}
