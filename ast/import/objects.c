/* Gives variables and memory their symbols, and reads and writes them. Memory has an array for each type of number in
 * it, as if it held only that type; a local variable without arrays has a scalar for each number. */
#include "ast/import/lower.h"

enum { MAX_FOLLOWED_BYTES = 4096 }; /* a recorder keeps it on the stack */

Object *object_new(Lowering *lowering, const char *name, Storage storage)
{
    Object *object = NEW(lowering->arena, Object);
    object->pattern = *symbol_array(lowering->arena, name, storage, TYPE_U8, NULL);
    return object;
}

Object *outer_object(Lowering *lowering, const char *name, CXType type)
{
    Object *object = object_new(lowering, name, STORAGE_OUTER);
    object->pattern.spelling = name;
    Layout layout = type_layout(lowering->arena, type);
    FOR_EACH (member, layout.members)
        if (member->field.scalar != layout.members.items[0].field.scalar || !layout.complete)
            object->pattern.object = object;
    if (type_sort(type) == SORT_STRUCT)
        object->pattern.record_bytes = layout.bytes;
    return object;
}

Object *scalar_object(Lowering *lowering, const Symbol *symbol)
{
    Object *object = object_new(lowering, symbol->name, symbol->storage);
    object->split = true;
    PUSH(lowering->arena, object->parts, (Part){{symbol->type.scalar, 0}, symbol});
    return object;
}

static const Symbol *find_array(const Object *object, Scalar scalar)
{
    FOR_EACH (part, object->parts)
        if (part->field.scalar == scalar)
            return part->symbol;
    return NULL;
}

static Symbol *add_array(Lowering *lowering, Object *object, Scalar scalar)
{
    Symbol *array = symbol_copy(lowering->arena, &object->pattern);
    array->type = scalar_type(scalar);
    if (object->parts.count > 0)
        array->name = arena_format(lowering->arena, "%s_%s", array->name, scalar_short_name(scalar));
    if (array->table)
        symbol_set_table(lowering->arena, array, array->table);
    PUSH(lowering->arena, object->parts, (Part){{scalar, 0}, array});
    return array;
}

const Symbol *object_array(Lowering *lowering, Object *object, Scalar scalar)
{
    const Symbol *array = find_array(object, scalar);
    return array ? array : add_array(lowering, object, scalar);
}

Object *declare_object(Lowering *lowering, const Node *node, const char *name, CXType type)
{
    Arena *arena = lowering->arena;
    Layout layout = type_layout(arena, type);
    long bytes = clang_Type_getSizeOf(type);
    if (!layout.complete || type_sort(type) == SORT_OTHER) {
        reject(lowering, node, "the type `%s` is not modelled", type_text(lowering, node));
        return NULL;
    }
    if (bytes <= 0 || bytes > MAX_LOCAL_BYTES) {
        reject(lowering, node, "the local array `%s` is larger than %d KB, or of variable size", name,
               MAX_LOCAL_BYTES >> 10);
        return NULL;
    }

    Object *object = object_new(lowering, name, STORAGE_LOCAL);
    object->split = type_sort(type) != SORT_ARRAY && !layout.has_array;
    if (!object->split && lowering->sketching &&
        (!node->variable || !can_follow_array(lowering, node->variable) || bytes > MAX_FOLLOWED_BYTES))
        return NULL;
    FOR_EACH (member, layout.members) {
        Scalar scalar = member->field.scalar;
        if (object->split) {
            const char *full = *member->name ? arena_format(arena, "%s_%s", name, member->name) : name;
            PUSH(arena, object->parts, (Part){member->field, emit_declare(lowering, node, full, scalar, NULL)});
        } else if (!find_array(object, scalar)) {
            Symbol *array = add_array(lowering, object, scalar);
            array->dimensions[0] = expr_index(arena, bytes / scalar_bytes(scalar));
            emit(lowering, stmt_declare(arena, location_of(lowering, node), array, NULL));
        }
    }
    return object;
}

const Expr *element_at(Lowering *lowering, const Symbol *array, Address address)
{
    const Expr *subscripts[MAX_RANK];
    for (int k = 0; k < array->rank; k++)
        subscripts[k] = k < address.row.count ? address.row.items[k] : address.offset;
    return expr_element(lowering->arena, array, subscripts);
}

/* The variable or element of an object, at an address's offset; NULL if that is not known. */
static const Expr *locate(Lowering *lowering, const Node *node, Object *object, Address address, Scalar scalar)
{
    const Expr *offset = address.offset;
    if (!object || object->uncertain) {
        reject(lowering, node, "it is not known which array is accessed");
        return NULL;
    }
    if (!object->split)
        return element_at(lowering, object_array(lowering, object, scalar), address);
    FOR_EACH (part, object->parts)
        if (part->field.scalar == scalar && expr_is_integer(offset, (long)part->field.offset / scalar_bytes(scalar)))
            return expr_variable(lowering->arena, part->symbol);
    reject(lowering, node, "`%s` is used as an array", object->pattern.name);
    return NULL;
}

const Expr *load(Lowering *lowering, const Node *node, Address address, Scalar scalar)
{
    const Expr *place = member_number(lowering, node, address, scalar);
    place = place ? place : locate(lowering, node, address.object, address, scalar);
    if (place)
        return place;
    if (!address.object || address.object->candidates.count == 0)
        return unknown(lowering, scalar, address.offset);

    if (sole_target(address.object) != address.object)
        return locate(lowering, node, address.object->candidates.items[0], address, scalar);
    ExprList elements = {0};
    FOR_EACH (candidate, address.object->candidates)
        PUSH(lowering->arena, elements, locate(lowering, node, *candidate, address, scalar));
    return expr_operation(lowering->arena, OP_UNKNOWN, scalar_type(scalar), elements.count, elements.items);
}

void store(Lowering *lowering, const Node *node, Address address, const Expr *value)
{
    const Expr *place = member_number(lowering, node, address, value->type.scalar);
    place = place ? place : locate(lowering, node, address.object, address, value->type.scalar);
    if (place) {
        emit_assign(lowering, node, place, value);
    } else if (address.object && address.object->candidates.count > 0) {
        FOR_EACH (candidate, address.object->candidates)
            store(lowering, node, (Address){.object = *candidate, .offset = address.offset}, value);
    } else {
        discard(lowering, node, address.offset);
        discard(lowering, node, value);
    }
}

static bool is_array_parameter(const Object *object)
{
    return object && !object->split && !object->uncertain && object->pattern.parameter >= 0;
}

void escape(Lowering *lowering, const Node *node, Address address)
{
    if (!lowering->sketching)
        return;
    discard(lowering, node, address.offset);
    if (is_array_parameter(address.object))
        lowering->escapes[address.object->pattern.parameter] |=
            !address.spot.among_numbers ||
            !lowering->program->parameters.items[address.object->pattern.parameter].single;
    else if (address.object)
        FOR_EACH (candidate, address.object->candidates)
            lowering->escapes[(*candidate)->pattern.parameter] = true;
}

static void learn(Lowering *lowering, bool *fact, bool holds)
{
    lowering->learned |= holds && !*fact;
    *fact |= holds;
}

static void add_candidate(Lowering *lowering, Object *uncertain, Object *parameter)
{
    FOR_EACH (candidate, uncertain->candidates)
        if (*candidate == parameter)
            return;
    PUSH(lowering->arena, uncertain->candidates, parameter);
    lowering->learned = true;
}

void add_candidates(Lowering *lowering, Object *uncertain, Address address)
{
    Object *object = address.object;
    bool learned = lowering->learned;
    learn(lowering, &uncertain->moves, !expr_is_integer(address.offset, 0));
    learn(lowering, &uncertain->open, !is_array_parameter(object) && (!object || !object->uncertain || object->open));
    if (is_array_parameter(object))
        add_candidate(lowering, uncertain, object);
    else if (object)
        FOR_EACH (candidate, object->candidates)
            add_candidate(lowering, uncertain, *candidate);
    if (uncertain->passing)
        lowering->learned = learned;
}

const Object *sole_target(const Object *object)
{
    return object->candidates.count == 1 && !object->open ? object->candidates.items[0] : object;
}
