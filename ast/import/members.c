/* In a sketch: globals and members. Each integer among them is a symbol, as a declared one is, and each pointer leads
 * to one array that stands for all of its rows. So a length comes out as what the longest row needs. */
#include "ast/import/lower.h"

#include "ast/walk.h"

#include <stdlib.h>
#include <string.h>

static const char TOUCH[] = "touched";

static const Parameter *parameter_at(const Lowering *lowering, int index)
{
    return &lowering->program->parameters.items[index];
}

bool is_runnable(const Lowering *lowering)
{
    return lowering->sketching && lowering->program->sketch_is_runnable;
}

static bool is_subscripted(const Node *node)
{
    while ((node->sort == SORT_ARRAY || node->sort == SORT_POINTER) &&
           (node->parent->implicit || node->parent->kind == CXCursor_ArraySubscriptExpr))
        node = node->parent;
    return node->sort == SORT_NUMBER && node->parent->unary != CXUnaryOperator_AddrOf;
}

bool can_follow_array(const Lowering *lowering, const Variable *variable)
{
    bool is_followed = is_runnable(lowering) && variable->sort == SORT_ARRAY;
    FOR_EACH (reference, variable->references)
        is_followed = is_followed && (clang_isConstQualifiedType(variable->type) || is_subscripted(*reference));
    return is_followed;
}

static long common_divisor(long a, long b)
{
    return b == 0 ? a : common_divisor(b, a % b);
}

Spot spot_advanced(Spot spot, CXType type, const Expr *count)
{
    long bytes = clang_Type_getSizeOf(type_has_variable_size(type) ? type_element(type) : type), distance;
    if (count->kind != EXPR_CONSTANT || type_has_variable_size(type) ||
        __builtin_mul_overflow(count->integer, bytes, &distance) || labs(distance) > 1L << 40)
        spot.stride = common_divisor(spot.stride, bytes > 0 ? bytes : 1);
    else
        spot.offset += distance;
    return spot;
}

typedef LIST(int) Indices;

static void add_members_at(const Lowering *lowering, const Object *object, Spot spot, Indices *members)
{
    int holder = object->split ? -1 : object->pattern.parameter;
    for (int i = holder + 1; holder >= 0 && i < lowering->program->parameters.count; i++) {
        const Parameter *member = parameter_at(lowering, i);
        if (member->origin != ORIGIN_MEMBER || member->holder != holder)
            continue;
        long stride = common_divisor((long)parameter_at(lowering, holder)->element_bytes, spot.stride);
        if ((spot.offset - (long)member->offset) % stride == 0)
            PUSH(lowering->arena, *members, i);
    }
}

/* Those that may lie at an address. */
static Indices members_at(const Lowering *lowering, Address address)
{
    Indices members = {0};
    if (address.object && !address.object->uncertain)
        add_members_at(lowering, address.object, address.spot, &members);
    else if (address.object)
        FOR_EACH (candidate, address.object->candidates)
            add_members_at(lowering, *candidate, address.spot, &members);
    return members;
}

/* The holder must be long enough to have the member. */
static void touch_holder(Lowering *lowering, const Node *node, Address address, Scalar scalar)
{
    const Object *holder = address.object ? sole_target(address.object) : NULL;
    if (holder && !holder->uncertain && holder->pattern.parameter >= 0 &&
        parameter_at(lowering, holder->pattern.parameter)->single)
        return;
    address.spot.in_field = false;
    const Expr *element = load(lowering, node, address, scalar);
    emit_declare(lowering, node, TOUCH, TYPE_I64, unknown(lowering, TYPE_I64, element));
}

StmtList hoist_touches(Lowering *lowering, StmtList effects, StmtList body)
{
    Arena *arena = lowering->arena;
    if (effects.count == 0)
        return effects;
    SymbolList changed = stmt_changed(arena, stmt_block(arena, body));
    SymbolList own = stmt_changed(arena, stmt_block(arena, effects));
    StmtList kept = {0};
    FOR_EACH (each, effects) {
        const Stmt *effect = *each;
        if (effect->kind == STMT_DECLARE && effect->declare.symbol->name == TOUCH &&
            !expr_uses_any(effect->declare.value, changed) && !expr_uses_any(effect->declare.value, own))
            emit(lowering, effect);
        else
            PUSH(arena, kept, effect);
    }
    return kept;
}

static const char *identifier(Arena *arena, const char *name)
{
    char *word = arena_format(arena, "%s", name);
    size_t length = 0;
    for (const char *at = name; *at; at++)
        if (!strchr("-[]>.", *at))
            word[length++] = *at;
        else if (strchr(">.[", *at) && length > 0 && word[length - 1] != '_')
            word[length++] = '_';
    word[length] = '\0';
    return word;
}

/* A variable of the sketch's own, which lives from its start to its end. */
static Object *lasting_number(Lowering *lowering, const Node *node, const char *name, const Expr *value)
{
    const Symbol *symbol = symbol_new(lowering->arena, name, STORAGE_LOCAL, value->type);
    PUSH(lowering->arena, lowering->prologue,
         stmt_declare(lowering->arena, location_of(lowering, node), symbol, value));
    return scalar_object(lowering, symbol);
}

static Object *number_object(Lowering *lowering, const Node *node, int index)
{
    Arena *arena = lowering->arena;
    const Parameter *number = parameter_at(lowering, index);
    if (!lowering->numbers[index]) {
        Symbol *symbol = symbol_new(arena, identifier(arena, number->name), STORAGE_OUTER, scalar_type(number->scalar));
        symbol->spelling = symbol->name;
        symbol->parameter = index;
        lowering->numbers[index] = number->constant
                                       ? scalar_object(lowering, symbol)
                                       : lasting_number(lowering, node, symbol->name, expr_variable(arena, symbol));
    }
    return lowering->numbers[index];
}

const Expr *member_number(Lowering *lowering, const Node *node, Address address, Scalar scalar)
{
    if (!lowering->sketching || !address.spot.in_field || !scalar_is_integer(scalar))
        return NULL;
    Indices members = members_at(lowering, address);
    const Parameter *member = members.count == 1 ? parameter_at(lowering, members.items[0]) : NULL;
    if (!member || member->kind != PARAMETER_SCALAR || member->scalar != scalar ||
        (member->many && (!member->constant || is_runnable(lowering))) ||
        (address.object->uncertain && sole_target(address.object) == address.object))
        return NULL;
    touch_holder(lowering, node, address, scalar);
    return expr_variable(lowering->arena, number_object(lowering, node, members.items[0])->parts.items[0].symbol);
}

static Object *array_object(Lowering *lowering, int index, CXType type)
{
    if (!lowering->arrays[index]) {
        lowering->arrays[index] =
            outer_object(lowering, identifier(lowering->arena, parameter_at(lowering, index)->name), type);
        lowering->arrays[index]->pattern.parameter = index;
    }
    return lowering->arrays[index];
}

/* What a pointer that outlives the call may point into, at any time in it. */
static Object *pointed_to(Lowering *lowering, int index, CXType type, bool is_assigned)
{
    Object *array = array_object(lowering, index, type);
    if (is_assigned && !array->reassigned) {
        array->reassigned = object_new(lowering, array->pattern.name, STORAGE_OUTER);
        array->reassigned->uncertain = true;
        add_candidates(lowering, array->reassigned, start_of(lowering, array));
    }
    return array->reassigned ? sole_target(array->reassigned) == array ? array : array->reassigned : array;
}

static Indices pointers_at(Lowering *lowering, const Node *node, Address place)
{
    Indices members = members_at(lowering, place), pointers = {0};
    touch_holder(lowering, node, place, TYPE_I64);
    FOR_EACH (member, members)
        if (parameter_at(lowering, *member)->kind == PARAMETER_ARRAY)
            PUSH(lowering->arena, pointers, *member);
    return pointers;
}

/* Where the row starts whose pointer lies at `place`. */
static const Expr *row_offset(Lowering *lowering, const Node *node, Address place, Indices pointers)
{
    Arena *arena = lowering->arena;
    bool is_apart = false;
    FOR_EACH (pointer, pointers)
        is_apart |= is_runnable(lowering) && parameter_at(lowering, *pointer)->one_table;
    if (!is_apart)
        return expr_index(arena, 0);
    long grain = type_layout(arena, type_element(pointee_of(node))).grain;
    if (pointers.count > 1 || grain <= 0)
        return unknown(lowering, TYPE_I64, NULL);
    const Parameter *holder = parameter_at(lowering, parameter_at(lowering, pointers.items[0])->holder);
    long pitch = (holder->many ? ROW_DISTANCE : (long)holder->element_bytes) / (long)sizeof(void *);
    const Expr *row = expr_binary(arena, OP_DIVIDE, place.offset, expr_index(arena, pitch));
    return index_product(lowering, row, expr_index(arena, ROW_DISTANCE / grain));
}

Address member_pointer(Lowering *lowering, const Node *node)
{
    Address place = lower_place(lowering, node);
    Indices pointers = pointers_at(lowering, node, place);
    Object *object = pointers.count == 1 ? pointed_to(lowering, pointers.items[0], pointee_of(node), false) : NULL;
    if (pointers.count > 1) {
        object = object_new(lowering, "member", STORAGE_OUTER);
        object->uncertain = object->passing = true;
        FOR_EACH (pointer, pointers)
            add_candidates(lowering, object,
                           start_of(lowering, pointed_to(lowering, *pointer, pointee_of(node), false)));
    }
    Address address = start_of(lowering, object);
    if (object)
        address.offset = row_offset(lowering, node, place, pointers);
    return address;
}

static int global_index(const Lowering *lowering, const Variable *variable)
{
    for (int i = 0; !variable->declaration && i < lowering->program->parameters.count; i++)
        if (parameter_at(lowering, i)->origin == ORIGIN_GLOBAL &&
            strcmp(parameter_at(lowering, i)->access, variable->name) == 0)
            return i;
    return -1;
}

bool assign_lasting_pointer(Lowering *lowering, const Node *node)
{
    const Node *target = node_child(node, 0);
    int global = lowering->sketching && target->variable ? global_index(lowering, target->variable) : -1;
    if (!lowering->sketching || (global < 0 && !is_stored_pointer(target)))
        return false;
    Indices pointers =
        global < 0 ? pointers_at(lowering, target, lower_place(lowering, target)) : (Indices){&global, 1};
    Address value = start_of(lowering, NULL);
    if (node->binary == CXBinaryOperator_Assign)
        value = lower_pointer(lowering, node_child(node, 1));
    else if (node->children.count > 1)
        lower_effects(lowering, node_child(node, 1));

    /* An offset is not followed through memory. */
    bool keeps_start = node->binary == CXBinaryOperator_Assign && expr_is_integer(value.offset, 0);
    if (!keeps_start || pointers.count == 0)
        escape(lowering, node, value);
    FOR_EACH (pointer, pointers) {
        if (parameter_at(lowering, *pointer)->kind != PARAMETER_ARRAY)
            continue;
        pointed_to(lowering, *pointer, pointee_of(target), true);
        add_candidates(lowering, lowering->arrays[*pointer]->reassigned, value);
        if (node->binary != CXBinaryOperator_Assign)
            escape(lowering, node, start_of(lowering, lowering->arrays[*pointer]->reassigned));
    }
    return true;
}

/* `static int size = 100;` that nothing changes is no parameter. */
static Object *constant_object(Lowering *lowering, const Node *reference)
{
    const Variable *variable = reference->variable;
    CXCursor definition = clang_getCursorDefinition(variable->cursor);
    CXEvalResult result =
        variable->assignments.count == 0 && !clang_Cursor_isNull(definition) ? clang_Cursor_Evaluate(definition) : NULL;
    if (!result)
        return NULL;
    const Expr *value = clang_EvalResult_getKind(result) == CXEval_Int
                            ? expr_integer(lowering->arena, reference->scalar, clang_EvalResult_getAsLongLong(result))
                            : NULL;
    clang_EvalResult_dispose(result);
    return value ? lasting_number(lowering, reference, variable->name, value) : NULL;
}

Object *global_object(Lowering *lowering, const Node *reference)
{
    const Variable *variable = reference->variable;
    int index = global_index(lowering, variable);
    if (variable->sort == SORT_NUMBER) {
        if (!scalar_is_integer(reference->scalar) || variable->addresses.count > 0)
            return NULL;
        return index < 0 ? constant_object(lowering, reference) : number_object(lowering, reference, index);
    }
    if (index < 0 && !variable->declaration && can_follow_array(lowering, variable) &&
        !clang_Cursor_isNull(clang_getCursorDefinition(variable->cursor)))
        return outer_object(lowering, variable->name, variable->type);
    if (index < 0 || parameter_at(lowering, index)->kind != PARAMETER_ARRAY)
        return NULL;
    if (variable->sort == SORT_POINTER)
        return pointed_to(lowering, index, type_target(variable->type), false);
    lowering->escapes[index] |= variable->sort == SORT_OTHER;
    return variable->sort == SORT_OTHER ? NULL : array_object(lowering, index, variable->type);
}

bool keeps_element(const Lowering *lowering, const Node *cast, const Node *operand, Address address)
{
    const Object *object = lowering->sketching && address.object ? sole_target(address.object) : NULL;
    return object && !object->uncertain && !object->split && object->pattern.parameter >= 0 &&
           pointee_of(operand).kind == CXType_Void && expr_is_integer(address.offset, 0) &&
           clang_Type_getSizeOf(type_element(pointee_of(cast))) ==
               (long long)parameter_at(lowering, object->pattern.parameter)->element_bytes;
}
