/* Lowers the C library's memory functions: a temporary from malloc becomes a scratch array, and memset and memcpy
 * become loops, which passes can then fuse with their neighbours. */
#include "ast/import/lower.h"

#include <string.h>

static bool calls(Lowering *lowering, const Node *call, const char *name, int arguments)
{
    return call->children.count == arguments + 1 && strcmp(library_name(lowering, call), name) == 0;
}

/* `bytes / size` as TYPE_I64, if a constant factor shows that it leaves no remainder; otherwise NULL. */
static const Expr *element_count(Lowering *lowering, const Expr *bytes, long size)
{
    if (bytes->kind == EXPR_CONSTANT)
        return bytes->integer % size == 0 ? expr_index(lowering->arena, bytes->integer / size) : NULL;
    if (expr_is(bytes, OP_CAST) && scalar_is_signed(bytes->operands[0]->type.scalar) &&
        scalar_bytes(bytes->type.scalar) == 8)
        return element_count(lowering, bytes->operands[0], size);
    for (int side = 0; side < 2 && expr_is(bytes, OP_MULTIPLY) && bytes->type.scalar != TYPE_U32; side++) {
        const Expr *factor = element_count(lowering, bytes->operands[side], size);
        if (factor)
            return index_product(lowering, factor, element_count(lowering, bytes->operands[1 - side], 1));
    }
    return size == 1 ? convert(lowering, TYPE_I64, bytes) : NULL;
}

void emit_fill(Lowering *lowering, const Node *node, CXType type, Address to, const Address *from, const Expr *count)
{
    Arena *arena = lowering->arena;
    if (expr_is_integer(count, 1)) {
        copy_members(lowering, node, type, to, from);
        return;
    }

    /* The library gets its arguments once, whatever the loop then stores. */
    to = hold_row(lowering, node, to);
    Address source = from ? hold_row(lowering, node, *from) : to;
    count = is_harmless(count) ? count : snapshot(lowering, node, "count", count);
    to.offset = is_harmless(to.offset) ? to.offset : snapshot(lowering, node, "to", to.offset);
    if (from && !is_harmless(source.offset))
        source.offset = snapshot(lowering, node, "from", source.offset);

    const Symbol *iterator = symbol_iterator(arena, from ? "copy" : "fill");
    StmtList outer = block_begin(lowering);
    source = advance(lowering, node, type, source, expr_variable(arena, iterator));
    copy_members(lowering, node, type, advance(lowering, node, type, to, expr_variable(arena, iterator)),
                 from ? &source : NULL);
    StmtList body = block_end(lowering, outer);
    emit(lowering, stmt_for(arena, location_of(lowering, node), iterator, expr_index(arena, 0), count, 1,
                            stmt_block(arena, body)));
}

/* An argument without its conversion to `void *`. */
static const Node *typed_pointer(const Node *argument)
{
    while ((argument->implicit || argument->kind == CXCursor_CStyleCastExpr) &&
           pointee_of(argument).kind == CXType_Void && node_child(argument, -1)->sort == SORT_POINTER)
        argument = node_child(argument, -1);
    return argument;
}

static bool lower_fill(Lowering *lowering, const Node *call, bool copies)
{
    const Node *target = typed_pointer(node_child(call, 1)), *source = typed_pointer(node_child(call, 2));
    CXType type = type_element(pointee_of(target));
    Layout layout = type_layout(lowering->arena, type);
    if (target->sort != SORT_POINTER || !layout.complete ||
        (copies && (source->sort != SORT_POINTER || !types_match(pointee_of(source), type))))
        return false;
    long padding = layout.bytes;
    FOR_EACH (member, layout.members)
        padding -= scalar_bytes(member->field.scalar);
    if (padding > 0)
        reject(lowering, call, "it also sets the padding in a struct");
    if (!copies && !is_null_pointer(source)) {
        reject(lowering, call, "memset fills with something other than 0");
        lower_effects(lowering, source);
    }

    Address to = lower_pointer(lowering, target), from = copies ? lower_pointer(lowering, source) : to;
    const Expr *bytes = lower_value(lowering, node_child(call, 3));
    const Expr *count = element_count(lowering, bytes, layout.bytes);
    if (!count) {
        reject(lowering, call, "it cannot be seen that a whole number of elements is set");
        count = combine(
            lowering, OP_DIVIDE,
            index_sum(lowering, convert(lowering, TYPE_I64, bytes), expr_index(lowering->arena, layout.bytes - 1)),
            expr_index(lowering->arena, layout.bytes));
    }
    emit_fill(lowering, call, type, to, copies ? &from : NULL, count);
    return true;
}

static bool lower_free(Lowering *lowering, const Node *call)
{
    const Node *pointer = node_without_casts(node_child(call, 1));
    if (lowering->branches > 0 || !pointer->variable || pointer->sort != SORT_POINTER)
        return false;
    Object *object = meaning_of(lowering, pointer)->address.object;
    if (!object || !object->allocation)
        return false;
    object->allocation = NULL;
    return true;
}

bool lower_memory_call(Lowering *lowering, const Node *call)
{
    if (calls(lowering, call, "free", 1))
        return lower_free(lowering, call);
    if (is_hint(lowering, call, "__builtin_prefetch")) {
        lower_effects(lowering, typed_pointer(node_child(call, 1)));
        return true;
    }
    if (calls(lowering, call, "memmove", 3))
        reject(lowering, call, "it calls `memmove`");
    else if (!calls(lowering, call, "memcpy", 3))
        return calls(lowering, call, "memset", 3) && lower_fill(lowering, call, false);
    return lower_fill(lowering, call, true);
}

Object *scratch_new(Lowering *lowering, const Node *node, const Variable *variable)
{
    if (!type_layout(lowering->arena, type_target(variable->type)).complete)
        reject(lowering, node, "the type of `%s` is not modelled", variable->name);
    Object *object = object_new(lowering, variable->name, STORAGE_SCRATCH);
    PUSH(lowering->arena, lowering->scratch, object);
    return object;
}

Object *lower_allocation(Lowering *lowering, const Variable *pointer, const Node *value)
{
    const Node *call = node_without_casts(value);
    bool zeroes = calls(lowering, call, "calloc", 2);
    if (lowering->sketching ||
        (!zeroes && !calls(lowering, call, "malloc", 1) && !calls(lowering, call, "aligned_alloc", 2)))
        return NULL;
    if (lowering->branches > 0)
        reject(lowering, call, "it allocates memory");
    for (int i = 1; i < call->children.count; i++)
        if (node_has_effects(node_child(call, i)))
            reject(lowering, call, "the size of an allocation has side effects");

    Object *object = scratch_new(lowering, call, pointer);
    object->allocation = call;
    if (zeroes && !is_refused(lowering)) {
        CXType type = type_element(type_target(pointer->type));
        const Expr *items = convert(lowering, TYPE_U64, lower_value(lowering, node_child(call, 1)));
        const Expr *each = convert(lowering, TYPE_U64, lower_value(lowering, node_child(call, 2)));
        const Expr *count =
            element_count(lowering, combine(lowering, OP_MULTIPLY, items, each), clang_Type_getSizeOf(type));
        if (count)
            emit_fill(lowering, call, type, start_of(lowering, object), NULL, count);
        else
            reject(lowering, call, "it cannot be seen that a whole number of elements is allocated");
    }
    return object;
}
