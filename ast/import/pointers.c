/* Lowers pointers that are read from memory: `rows[i]`, `s->data`. A region never stores one, so each stands for a row
 * of an array whose first subscripts are the pointer's own. Normalization finds those that are always the same row. */
#include "ast/import/lower.h"

#include "ast/walk.h"

bool is_stored_pointer(const Node *node)
{
    return node->sort == SORT_POINTER && (node->kind == CXCursor_ArraySubscriptExpr ||
                                          node->kind == CXCursor_MemberRefExpr || node->unary == CXUnaryOperator_Deref);
}

const Symbol *object_pointers(Lowering *lowering, Object *object)
{
    if (!object->pointers) {
        Symbol *pointers = symbol_copy(lowering->arena, &object->pattern);
        pointers->name = arena_format(lowering->arena, "%s_pointers", pointers->name);
        pointers->type = scalar_type(TYPE_I64);
        if (pointers->table)
            symbol_set_table(lowering->arena, pointers, pointers->table);
        object->pointers = pointers;
    }
    return object->pointers;
}

/* The field that the pointer is, or is an element of; otherwise a null cursor. */
static CXCursor field_of(const Node *node)
{
    while (node->kind == CXCursor_ArraySubscriptExpr &&
           node_without_conversions(node_child(node, 0))->sort == SORT_ARRAY)
        node = node_without_conversions(node_child(node, 0));
    return node->kind == CXCursor_MemberRefExpr ? clang_getCursorReferenced(node->cursor) : clang_getNullCursor();
}

/* Two objects may turn out to be the same memory, as any two arrays may. The guards see to that. */
static Object *target_of(Lowering *lowering, Object *holder, CXCursor field, CXType type)
{
    FOR_EACH (target, holder->targets)
        if (clang_equalCursors(target->field, field) && types_match(target->type, type))
            return target->object;
    const char *name = holder->pattern.name;
    if (!clang_Cursor_isNull(field))
        name = arena_format(lowering->arena, "%s_%s", name, cursor_name(lowering->arena, field));
    Object *object = outer_object(lowering, name, type);
    object->pattern.table = object_pointers(lowering, holder);
    PUSH(lowering->arena, holder->targets, (Target){field, type, object});
    return object;
}

Address load_pointer(Lowering *lowering, const Node *node, CXType target)
{
    Address place = lower_place(lowering, node);
    if (!place.object || place.object->split || place.object->pattern.storage != STORAGE_OUTER) {
        reject(lowering, node, "it is not known which array is accessed");
        return start_of(lowering, NULL);
    }
    if (place.row.count + 2 > MAX_RANK) {
        reject(lowering, node, "more than %d pointers are followed in a row", MAX_RANK - 1);
        return start_of(lowering, NULL);
    }
    Address address = start_of(lowering, target_of(lowering, place.object, field_of(node), target));
    FOR_EACH (subscript, place.row)
        PUSH(lowering->arena, address.row, *subscript);
    PUSH(lowering->arena, address.row, place.offset);
    return address;
}

const Expr *row_start(Lowering *lowering, Address address)
{
    const Symbol *table = address.object ? address.object->pattern.table : NULL;
    return table ? expr_element(lowering->arena, table, address.row.items) : NULL;
}

bool same_row(Address a, Address b)
{
    for (int k = 0; k < a.row.count && k < b.row.count; k++)
        if (!expr_equal(a.row.items[k], b.row.items[k]))
            return false;
    return a.row.count == b.row.count;
}

static bool is_held(const Lowering *lowering, const Expr *subscript)
{
    return subscript->kind == EXPR_CONSTANT || symbols_contain(lowering->held_rows, subscript->symbol);
}

Address hold_row(Lowering *lowering, const Node *node, Address address)
{
    ExprList row = {0};
    FOR_EACH (subscript, address.row) {
        const Expr *held = is_held(lowering, *subscript) ? *subscript : snapshot(lowering, node, "row", *subscript);
        if (held != *subscript)
            PUSH(lowering->arena, lowering->held_rows, held->symbol);
        PUSH(lowering->arena, row, held);
    }
    address.row = row;
    return address;
}

/* A pointer whose first value comes by assignment keeps each subscript that is not constant in a variable. */
static ExprList declare_row(Lowering *lowering, const Node *node, ExprList value)
{
    ExprList row = {0};
    FOR_EACH (subscript, value) {
        const Symbol *variable = symbol_new(lowering->arena, "row", STORAGE_LOCAL, scalar_type(TYPE_I64));
        bool varies = (*subscript)->kind != EXPR_CONSTANT;
        if (varies)
            PUSH(lowering->arena, lowering->prologue,
                 stmt_declare(lowering->arena, location_of(lowering, node), variable, NULL));
        PUSH(lowering->arena, row, varies ? expr_variable(lowering->arena, variable) : *subscript);
    }
    return row;
}

void assign_row(Lowering *lowering, const Node *node, Meaning *pointer, Address value)
{
    if (is_refused(lowering))
        return;
    if (pointer->address.row.count == 0)
        pointer->address.row = declare_row(lowering, node, value.row);
    for (int k = 0; k < pointer->address.row.count && k < value.row.count; k++) {
        const Expr *own = pointer->address.row.items[k];
        if (expr_equal(own, value.row.items[k]))
            continue;
        if (is_held(lowering, own) || expr_uses(value.row.items[k], pointer->offset))
            reject(lowering, node, "a pointer is moved from one array to another");
        else
            emit_assign(lowering, node, own, value.row.items[k]);
    }
}

bool view_struct(Lowering *lowering, const Node *declaration, Address source)
{
    Variable *variable = declaration->variable;
    if (type_layout(lowering->arena, variable->type).complete ||
        (variable->addresses.count > 0 && !lowering->sketching) || !source.object)
        return false;
    source = hold_row(lowering, declaration, source);
    source.offset = snapshot(lowering, declaration, variable->name, source.offset);
    meaning_new(lowering, variable)->address = source;
    PUSH(lowering->arena, lowering->views, (View){source.object, declaration, lowering->statement});
    return true;
}
