/* Lowers the declarations inside a run. A pointer leaves only its offset behind, so it must stay within one array. */
#include "ast/import/rotation.h"

enum { MAX_INITIALIZED = 1024 };

/* Whether code after the run names the variable, so that its declaration must outlive the run's braces. */
static bool is_exported(const Lowering *lowering, const Variable *variable)
{
    return variable->declaration && run_contains(lowering->run, variable->declaration) &&
           any_after(lowering->run, variable->references);
}

static void bind_number(Lowering *lowering, Variable *variable, const Symbol *symbol)
{
    meaning_new(lowering, variable)->address.object = scalar_object(lowering, symbol);
    note_origin(lowering, symbol, variable);
}

static void export_number(Lowering *lowering, const Node *declaration, const Expr *value)
{
    Variable *variable = declaration->variable;
    bool may_size_types = clang_isConstQualifiedType(variable->type) && value && value->kind == EXPR_CONSTANT;
    if (variable->type.kind == CXType_Enum || variable->is_static || may_size_types ||
        any_may_precede(lowering->run, variable, variable->addresses, false))
        reject(lowering, declaration, "`%s` is used afterwards", variable->name);

    Symbol *symbol = symbol_new(lowering->arena, variable->name, STORAGE_OUTER, scalar_type(declaration->scalar));
    symbol->spelling = variable->name;
    symbol->declared_as = take_string(lowering->arena, clang_getTypeSpelling(clang_getUnqualifiedType(variable->type)));
    if (type_is_boolean(variable->type))
        symbol->declared_as = "_Bool";
    bind_number(lowering, variable, symbol);
    if (value)
        emit_assign(lowering, declaration, expr_variable(lowering->arena, symbol), value);
}

void declare_number(Lowering *lowering, const Node *declaration, const Expr *value)
{
    Variable *variable = declaration->variable;
    if (is_exported(lowering, variable)) {
        export_number(lowering, declaration, value);
        return;
    }
    bind_number(lowering, variable, emit_declare(lowering, declaration, variable->name, declaration->scalar, value));
    if (lowering->sketching && variable->addresses.count > 0)
        meaning_new(lowering, variable);
}

static const Symbol *declare_offset(Lowering *lowering, const Node *declaration, const Expr *value)
{
    const char *name = arena_format(lowering->arena, "%s_offset", declaration->variable->name);
    const Symbol *offset = emit_declare(lowering, declaration, name, TYPE_I64, value);
    note_origin(lowering, offset, declaration->variable);
    return offset;
}

void declare_pointer(Lowering *lowering, const Node *declaration, const Address *value)
{
    Variable *variable = declaration->variable;
    Address address = value ? hold_row(lowering, declaration, *value) : start_of(lowering, NULL);
    address.sizes = declared_sizes(lowering, declaration, 1, false);
    bool has_offset = variable->assignments.count > 0 || address.offset->kind != EXPR_CONSTANT;
    if (lowering->sketching && variable->addresses.count > 0) {
        escape(lowering, declaration, address);
        address.object = NULL;
    } else if (lowering->sketching && variable->assignments.count > 0) {
        if (!variable->targets) {
            variable->targets = object_new(lowering, variable->name, STORAGE_OUTER);
            variable->targets->uncertain = true;
        }
        if (value)
            add_candidates(lowering, variable->targets, address);
        address.object = variable->targets;
        has_offset = variable->targets->moves;
    }

    Meaning *meaning = meaning_new(lowering, variable);
    meaning->address = address;
    meaning->starts_empty = !value;
    meaning->address.may_be_null |= !value && node_initializer(declaration);
    if (has_offset) {
        meaning->offset = declare_offset(lowering, declaration, address.offset);
        meaning->address.offset = expr_variable(lowering->arena, meaning->offset);
    }
}

void assign_pointer(Lowering *lowering, const Node *node, Meaning *pointer, Address value)
{
    Object *object = pointer->address.object;
    if (value.may_be_null && !pointer->address.may_be_null)
        reject(lowering, node, "a pointer that may be null is assigned to another");
    if (!object && lowering->branches == 0 && node->parent->kind == CXCursor_CompoundStmt && !value.may_be_null)
        pointer->address.may_be_null = false;
    pointer->address.spot = value.spot;
    if (object && object->uncertain)
        add_candidates(lowering, object, value);
    else if (!object && pointer->starts_empty && !lowering->sketching)
        pointer->address.object = value.object;
    else if (object != value.object) {
        reject(lowering, node, "a pointer is moved from one array to another");
        escape(lowering, node, value);
    }
    if (pointer->offset) {
        emit_assign(lowering, node, pointer->address.offset, value.offset);
        assign_row(lowering, node, pointer, value);
    } else {
        reject(lowering, node, "a global pointer is changed");
    }
}

typedef struct {
    CXType type;
    Address address;
    CXCursor field; /* in a struct */
} Slot;

typedef LIST(Slot) SlotList;

/* The elements of an array, or the fields of a struct. */
static SlotList slots_of(Lowering *lowering, const Node *node, CXType type, Address address)
{
    Arena *arena = lowering->arena;
    SlotList slots = {0};
    if (type_sort(type) == SORT_ARRAY) {
        for (long i = 0; i < clang_getArraySize(type); i++)
            PUSH(arena, slots,
                 (Slot){.type = type_target(type),
                        .address = advance(lowering, node, type_target(type), address, expr_index(arena, i))});
        return slots;
    }
    FieldList fields = type_fields(arena, type);
    long grain = type_layout(arena, type).grain;
    FOR_EACH (field, fields) {
        long offset = clang_Cursor_getOffsetOfField(*field) / 8, own = type_layout(arena, cursor_type(*field)).grain;
        if (own > 0)
            PUSH(arena, slots,
                 (Slot){cursor_type(*field), field_address(lowering, address, grain, offset, own), *field});
        else
            reject(lowering, node, "the type `%s` is not modelled", type_text(lowering, node));
    }
    return slots;
}

/* The list's next item, unless it has none left or that one names another field. */
static const Node *take_item(const Node *list, int *next, Slot slot)
{
    const Node *item = *next < list->children.count ? node_child(list, *next) : NULL;
    bool is_named = item && item->field.kind == CXCursor_FieldDecl;
    if (!item || (is_named && !clang_equalCursors(item->field, slot.field)))
        return NULL;
    ++*next;
    return is_named ? node_child(item, 0) : item;
}

/* `value` is NULL for zero. Lists must give their items in order, with every brace; `{0}` may stand for any. */
static void initialize(Lowering *lowering, const Node *node, Slot slot, const Node *value)
{
    static const char irregular[] = "an initializer has designators other than fields in order, or leaves out braces";
    Sort sort = type_sort(slot.type);
    bool is_list = value && value->kind == CXCursor_InitListExpr;
    if (value && sort != SORT_NUMBER && is_null_pointer(value) && value->parent->kind == CXCursor_InitListExpr &&
        value->parent->children.count == 1)
        value = NULL;
    if (!descend(lowering, node))
        return;

    if (sort == SORT_NUMBER && (!value || (!is_list && value->sort == SORT_NUMBER))) {
        const Expr *number = value ? lower_value(lowering, value) : expr_index(lowering->arena, 0);
        store(lowering, node, slot.address, convert_to_type(lowering, slot.type, number));
    } else if (value && !is_list && sort == SORT_STRUCT && types_match(slot.type, value->type)) {
        Address from = lower_place(lowering, value);
        copy_members(lowering, node, slot.type, slot.address, &from);
    } else if (sort != SORT_NUMBER && (!value || is_list)) {
        SlotList slots = slots_of(lowering, node, slot.type, slot.address);
        int next = 0;
        FOR_EACH (each, slots)
            initialize(lowering, node, *each, value ? take_item(value, &next, *each) : NULL);
        if (value && next < value->children.count) {
            reject(lowering, value, "%s", irregular);
            discard(lowering, value, lower_opaque(lowering, value));
        }
    } else if (value) {
        reject(lowering, value, "%s", irregular);
        discard(lowering, value, lower_opaque(lowering, value));
    }
    ascend(lowering);
}

static void emit_zeroing(Lowering *lowering, const Node *node, Object *object)
{
    Layout layout = type_layout(lowering->arena, node->type);
    const Expr *count = expr_index(lowering->arena, clang_Type_getSizeOf(node->type) / layout.bytes);
    emit_fill(lowering, node, type_element(node->type), start_of(lowering, object), NULL, count);
}

static void initialize_object(Lowering *lowering, const Node *node, Object *object, const Node *value)
{
    if (!object && value->sort == SORT_POINTER)
        escape(lowering, node, lower_pointer(lowering, value));
    else if (!object)
        lower_effects(lowering, value);
    if (!object)
        return;
    bool is_list = value->kind == CXCursor_InitListExpr;
    bool is_zero = is_list && (value->children.count == 0 ||
                               (value->children.count == 1 && is_null_pointer(node_child(value, 0))));
    if (is_zero && node->sort == SORT_ARRAY)
        emit_zeroing(lowering, node, object);
    else if (clang_Type_getSizeOf(node->type) > MAX_INITIALIZED * type_layout(lowering->arena, node->type).grain)
        reject(lowering, node, "an initializer fills more than %d numbers", MAX_INITIALIZED);
    else
        initialize(lowering, node, (Slot){.type = node->type, .address = start_of(lowering, object)}, value);
}

Address lower_literal(Lowering *lowering, const Node *literal)
{
    /* A pointer to it could outlive the block that its symbols are declared in. */
    if (literal->sort != SORT_STRUCT || !literal->parent->implicit)
        reject(lowering, literal, "a compound literal is used by its address");
    Object *object = lowering->sketching ? NULL : declare_object(lowering, literal, "literal", literal->type);
    initialize_object(lowering, literal, object, node_child(literal, -1));
    return start_of(lowering, object);
}

static void declare_aggregate(Lowering *lowering, const Node *declaration, const Node *value)
{
    Variable *variable = declaration->variable;
    bool is_copy = value && value->kind != CXCursor_InitListExpr && variable->sort == SORT_STRUCT;
    if (is_copy && !type_layout(lowering->arena, variable->type).complete &&
        view_struct(lowering, declaration, lower_place(lowering, value)))
        return;
    bool is_large = clang_Type_getSizeOf(variable->type) > MAX_LOCAL_BYTES;
    bool is_scratch = variable->sort == SORT_ARRAY && (is_large || type_has_variable_size(variable->type)) && !value &&
                      lowering->branches == 0 && !lowering->sketching;
    Address address = start_of(lowering, NULL);
    if (is_scratch) {
        address.sizes = declared_sizes(lowering, declaration, 0, false);
        address.object = scratch_new(lowering, declaration, variable);
    } else if (!lowering->sketching || variable->addresses.count == 0 || can_follow_array(lowering, variable)) {
        address.object = declare_object(lowering, declaration, variable->name, variable->type);
    }
    meaning_new(lowering, variable)->address = address;
    if (!value)
        return;
    bool is_followed = address.object && can_follow_array(lowering, variable);
    if (is_followed)
        lowering->obstacle = (Obstacle){0};
    initialize_object(lowering, declaration, address.object, value);
    for (int i = 0; is_followed && lowering->obstacle.node && i < address.object->parts.count; i++)
        store(lowering, declaration, address, unknown(lowering, address.object->parts.items[i].field.scalar, NULL));
}

static void lower_pointer_declaration(Lowering *lowering, const Node *declaration, const Node *value)
{
    if (rotate_pointer(lowering, declaration))
        return;
    if (!value || is_null_pointer(value)) {
        declare_pointer(lowering, declaration, NULL);
        return;
    }
    Object *scratch = lower_allocation(lowering, declaration->variable, value);
    Address address = scratch ? start_of(lowering, scratch) : lower_pointer(lowering, value);
    declare_pointer(lowering, declaration, &address);
}

void lower_declaration(Lowering *lowering, const Node *declaration)
{
    Variable *variable = declaration->variable;
    if (declaration->kind != CXCursor_VarDecl) {
        bool is_local = !run_contains(lowering->run, declaration) || declaration->parent != lowering->statement;
        if (!is_local || type_has_variable_size(declaration->type))
            reject(lowering, declaration, "it declares a type or a function");
        return;
    }

    const Node *value = node_initializer(declaration);
    CXType element = type_element(variable->type);
    bool is_table = value && (clang_isConstQualifiedType(variable->type) || clang_isConstQualifiedType(element));
    if (declaration->has_attribute || (variable->is_static && !is_table)) {
        reject(lowering, declaration, "`%s` is static or extern, or has an attribute", variable->name);
        if (variable->is_static)
            return;
    }
    if (variable->sort != SORT_NUMBER && is_exported(lowering, variable))
        reject(lowering, declaration, "`%s` is used afterwards", variable->name);

    /* The name is in scope in its own initializer, where it has no value yet. */
    meaning_new(lowering, variable);
    if (variable->sort == SORT_NUMBER)
        declare_number(lowering, declaration, value ? lower_value(lowering, value) : NULL);
    else if (variable->sort == SORT_POINTER)
        lower_pointer_declaration(lowering, declaration, value);
    else
        declare_aggregate(lowering, declaration, value);
}
