/* A union counts as its largest field, a complex number as two reals, and what has no other meaning as bytes. */
#include "ast/import/elements.h"

enum { MAX_NUMBERS = 1 << 20, MAX_DEPTH = 32, MAX_LEAVES = 1 << 14, SHORT_ARRAY = 8 };

typedef struct {
    Arena *arena;
    const Uses *uses;
    Element element;
    int depth;
} Reader;

static CXType bare(CXType type)
{
    if (type.kind == CXType_Atomic)
        type = clang_getCanonicalType(clang_Type_getValueType(type));
    return clang_getUnqualifiedType(type);
}

bool is_number(CXType type)
{
    type = bare(type);
    return type_sort(type) == SORT_NUMBER ||
           (type.kind == CXType_LongDouble && clang_Type_getSizeOf(type) == scalar_bytes(TYPE_F80));
}

static void add_number(Reader *reader, Scalar scalar, size_t offset)
{
    if (reader->element.numbers.count == MAX_NUMBERS)
        reader->element.problem = "holds more than 1,048,576 numbers";
    else
        PUSH(reader->arena, reader->element.numbers, (Field){scalar, offset});
}

static void add_bytes(Reader *reader, size_t begin, size_t end)
{
    for (size_t at = begin; at < end && !reader->element.problem; at++)
        add_number(reader, TYPE_U8, at);
}

static void add_leaf(Reader *reader, Leaf leaf)
{
    if (reader->element.leaves.count == MAX_LEAVES)
        reader->element.problem = "holds too many fields and pointers";
    else
        PUSH(reader->arena, reader->element.leaves, leaf);
}

static void read_part(Reader *reader, Leaf part);

static void read_field(Reader *reader, Leaf record, CXCursor field)
{
    size_t bits = (size_t)clang_Cursor_getOffsetOfField(field), offset = record.offset + bits / 8;
    if (clang_Cursor_isBitField(field)) {
        size_t end = record.offset + (bits + (size_t)clang_getFieldDeclBitWidth(field) + 7) / 8;
        int count = reader->element.numbers.count;
        add_bytes(reader, offset + (count > 0 && reader->element.numbers.items[count - 1].offset == offset), end);
        return;
    }
    CXType type = cursor_type(field);
    const char *path = clang_Cursor_isAnonymousRecordDecl(clang_getTypeDeclaration(type))
                           ? record.path
                           : arena_format(reader->arena, "%s.%s", record.path, cursor_name(reader->arena, field));
    read_part(reader, (Leaf){path, offset, type, field, record.handed});
}

static void read_record(Reader *reader, Leaf record)
{
    CXCursor declaration = clang_getTypeDeclaration(record.type);
    FieldList fields = type_fields(reader->arena, record.type);
    record.handed = record.handed || cursors_contain(reader->uses->handed, declaration);
    const CXCursor *largest = fields.items;
    FOR_EACH (field, fields)
        if (declaration.kind != CXCursor_UnionDecl)
            read_field(reader, record, *field);
        else if (clang_Type_getSizeOf(cursor_type(*field)) > clang_Type_getSizeOf(cursor_type(*largest)))
            largest = field;
    if (declaration.kind == CXCursor_UnionDecl && largest)
        read_field(reader, record, *largest);
}

/* Reads one item, and repeats what it found. */
static void read_items(Reader *reader, Leaf array, CXType item, size_t count)
{
    Element *element = &reader->element;
    Reader inner = {reader->arena, reader->uses, .depth = reader->depth};
    read_part(&inner, (Leaf){"", 0, item, array.field, array.handed});
    element->problem = inner.element.problem;
    element->boolean |= element->numbers.count == 0 && inner.element.boolean;

    size_t bytes = (size_t)clang_Type_getSizeOf(item);
    bool is_named = array.type.kind == CXType_ConstantArray &&
                    (count * (size_t)inner.element.leaves.count <= SHORT_ARRAY || element_has_pointers(inner.element));
    for (size_t i = 0; i < count && !element->problem; i++) {
        FOR_EACH (number, inner.element.numbers)
            add_number(reader, number->scalar, array.offset + i * bytes + number->offset);
        for (int k = 0; is_named && k < inner.element.leaves.count; k++) {
            Leaf leaf = inner.element.leaves.items[k];
            leaf.path = arena_format(reader->arena, "%s[%zu]%s", array.path, i, leaf.path);
            leaf.offset += array.offset + i * bytes;
            add_leaf(reader, leaf);
        }
    }
}

static void read_part(Reader *reader, Leaf part)
{
    Element *element = &reader->element;
    CXType type = part.type = bare(part.type);
    long long bytes = clang_Type_getSizeOf(type);
    if (reader->depth == MAX_DEPTH)
        element->problem = "is nested too deeply";
    else if (bytes <= 0 && type.kind != CXType_Record)
        element->problem = "ends in an array of no fixed length";
    if (element->problem)
        return;

    reader->depth++;
    if (is_number(type)) {
        element->boolean |= element->numbers.count == 0 && type_is_boolean(type);
        add_number(reader, type.kind == CXType_LongDouble ? TYPE_F80 : type_scalar(type), part.offset);
        add_leaf(reader, part);
    } else if (type.kind == CXType_Pointer) {
        if (part.handed || clang_Cursor_isNull(part.field) || field_references(reader->uses, part.field).count > 0)
            add_leaf(reader, part);
    } else if (type.kind == CXType_Record) {
        read_record(reader, part);
    } else if (clang_getElementType(type).kind != CXType_Invalid) {
        CXType item = clang_getCanonicalType(clang_getElementType(type));
        read_items(reader, part, item, (size_t)(bytes / clang_Type_getSizeOf(item)));
    } else {
        add_bytes(reader, part.offset, part.offset + (size_t)bytes);
    }
    reader->depth--;
}

Element read_element(Arena *arena, const Uses *uses, CXType type, bool handed)
{
    Reader reader = {arena, uses, .element.bytes = (size_t)clang_Type_getSizeOf(type)};
    if (clang_Type_getSizeOf(type) <= 0)
        return (Element){.problem = "has no size"};
    reader.element.is_number = is_number(type);
    read_part(&reader, (Leaf){"", 0, type, clang_getNullCursor(), handed});
    return reader.element;
}

bool element_has_pointers(Element element)
{
    FOR_EACH (leaf, element.leaves)
        if (leaf->type.kind == CXType_Pointer)
            return true;
    return false;
}

void describe_element(Parameter *parameter, Element element)
{
    parameter->scalar = element.numbers.count > 0 ? element.numbers.items[0].scalar : TYPE_U8;
    parameter->boolean = element.boolean;
    parameter->is_number = element.is_number;
    parameter->element_bytes = element.bytes;
    parameter->fields = element.numbers;
}
