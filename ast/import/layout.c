/* Sorts libclang's types, and flattens structs into the numbers that they hold. */
#include "ast/import/layout.h"

enum { MAX_MEMBERS = 256, MAX_STRUCT_DEPTH = 16 };

CXType cursor_type(CXCursor cursor)
{
    return clang_getCanonicalType(clang_getCursorType(cursor));
}

static bool find_scalar(CXType type, Scalar *scalar)
{
    static const struct {
        enum CXTypeKind kind;
        Scalar scalar;
    } scalars[] = {{CXType_Bool, TYPE_U8},       {CXType_Char_U, TYPE_U8}, {CXType_UChar, TYPE_U8},
                   {CXType_Char_S, TYPE_I8},     {CXType_SChar, TYPE_I8},  {CXType_UShort, TYPE_U16},
                   {CXType_Short, TYPE_I16},     {CXType_UInt, TYPE_U32},  {CXType_Int, TYPE_I32},
                   {CXType_ULong, TYPE_U64},     {CXType_Long, TYPE_I64},  {CXType_LongLong, TYPE_I64},
                   {CXType_ULongLong, TYPE_U64}, {CXType_Float, TYPE_F32}, {CXType_Double, TYPE_F64}};

    if (type.kind == CXType_Enum)
        type = clang_getCanonicalType(clang_getEnumDeclIntegerType(clang_getTypeDeclaration(type)));
    for (int i = 0; i < COUNT_OF(scalars); i++)
        if (scalars[i].kind == type.kind) {
            *scalar = scalars[i].scalar;
            return clang_Type_getSizeOf(type) == scalar_bytes(*scalar);
        }
    return false;
}

static bool is_array(CXType type)
{
    return type.kind == CXType_ConstantArray || type.kind == CXType_VariableArray ||
           type.kind == CXType_IncompleteArray;
}

Sort type_sort(CXType type)
{
    Scalar scalar;
    if (clang_isVolatileQualifiedType(type))
        return SORT_OTHER;
    if (type.kind == CXType_Void)
        return SORT_VOID;
    if (type.kind == CXType_Pointer)
        return SORT_POINTER;
    if (is_array(type))
        return SORT_ARRAY;
    if (type.kind == CXType_Record)
        return clang_getTypeDeclaration(type).kind == CXCursor_StructDecl ? SORT_STRUCT : SORT_OTHER;
    return find_scalar(type, &scalar) ? SORT_NUMBER : SORT_OTHER;
}

Scalar type_scalar(CXType type)
{
    Scalar scalar;
    if (find_scalar(type, &scalar))
        return scalar;
    return type.kind == CXType_LongDouble || type.kind == CXType_Complex ? TYPE_F64 : TYPE_I64;
}

bool type_is_boolean(CXType type)
{
    return type.kind == CXType_Bool;
}

CXType type_target(CXType type)
{
    return clang_getCanonicalType(is_array(type) ? clang_getArrayElementType(type) : clang_getPointeeType(type));
}

CXType type_element(CXType type)
{
    while (is_array(type))
        type = type_target(type);
    return type;
}

bool type_has_variable_size(CXType type)
{
    while (type.kind != CXType_VariableArray && (is_array(type) || type.kind == CXType_Pointer))
        type = type_target(type);
    return type.kind == CXType_VariableArray;
}

bool types_match(CXType a, CXType b)
{
    a = type_element(a);
    b = type_element(b);
    if (type_sort(a) == SORT_NUMBER && type_sort(b) == SORT_NUMBER)
        return type_scalar(a) == type_scalar(b) && type_is_boolean(a) == type_is_boolean(b);
    return clang_equalTypes(clang_getUnqualifiedType(a), clang_getUnqualifiedType(b));
}

typedef struct {
    Arena *arena;
    FieldList fields;
} FieldCollector;

static enum CXVisitorResult collect_field(CXCursor field, CXClientData data)
{
    FieldCollector *collector = data;
    PUSH(collector->arena, collector->fields, field);
    return CXVisit_Continue;
}

FieldList type_fields(Arena *arena, CXType type)
{
    FieldCollector collector = {.arena = arena};
    clang_Type_visitFields(type, collect_field, &collector);
    return collector.fields;
}

typedef struct {
    Arena *arena;
    Layout layout;
    bool irregular; /* packed, or too intricate to follow */
    int fields_seen;
} Flattener;

static void flatten(Flattener *flattener, CXType type, const char *name, long offset, int depth);

static void flatten_struct(Flattener *flattener, CXType type, const char *name, long offset, int depth)
{
    Arena *arena = flattener->arena;
    FieldList fields = type_fields(arena, type);
    FOR_EACH (field, fields) {
        CXString spelling = clang_getCursorSpelling(*field);
        const char *own = clang_Cursor_isAnonymous(*field) ? "" : clang_getCString(spelling);
        const char *path = arena_format(arena, "%s%s%s", name, *name && *own ? "_" : "", own);
        clang_disposeString(spelling);
        if (clang_Cursor_isBitField(*field))
            flattener->layout.complete = false;
        else
            flatten(flattener, cursor_type(*field), path, offset + clang_Cursor_getOffsetOfField(*field) / 8,
                    depth + 1);
    }
}

static void flatten(Flattener *flattener, CXType type, const char *name, long offset, int depth)
{
    Layout *layout = &flattener->layout;
    flattener->irregular |= depth > MAX_STRUCT_DEPTH || ++flattener->fields_seen > 64 * MAX_MEMBERS;
    if (flattener->irregular)
        return;

    Sort sort = type_sort(type);
    if (sort == SORT_STRUCT) {
        flatten_struct(flattener, type, name, offset, depth);
    } else if (sort == SORT_ARRAY && clang_getArraySize(type) > 0) {
        layout->has_array = true;
        long size = clang_Type_getSizeOf(type_target(type)), count = clang_getArraySize(type);
        for (long i = 0; i < count && i <= MAX_MEMBERS && (i == 0 || layout->complete); i++)
            flatten(flattener, type_target(type), name, offset + i * size, depth + 1);
    } else if (sort == SORT_NUMBER) {
        long bytes = scalar_bytes(type_scalar(type));
        flattener->irregular |= offset % bytes != 0;
        layout->grain = bytes > layout->grain ? bytes : layout->grain;
        if (layout->members.count < MAX_MEMBERS)
            PUSH(flattener->arena, layout->members,
                 (Member){name, {type_scalar(type), (size_t)offset}, type_is_boolean(type)});
        else
            layout->complete = false;
    } else {
        layout->complete = false;
    }
    if (sort == SORT_POINTER) {
        flattener->irregular |= offset % scalar_bytes(TYPE_I64) != 0;
        layout->grain = scalar_bytes(TYPE_I64);
    }
}

Layout type_layout(Arena *arena, CXType type)
{
    type = type_element(type);
    Sort sort = type_sort(type);
    if (sort != SORT_NUMBER && sort != SORT_STRUCT && sort != SORT_POINTER)
        return (Layout){0};

    Flattener flattener = {.arena = arena, .layout = {.bytes = clang_Type_getSizeOf(type), .complete = true}};
    flatten(&flattener, type, "", 0, 0);
    long grain = flattener.layout.grain;
    if (flattener.irregular || grain == 0 || clang_Type_getAlignOf(type) < grain)
        return (Layout){0};
    return flattener.layout;
}
