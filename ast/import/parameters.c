/* The list grows as it is worked off: each array in it adds its members, which may be arrays in turn. */
#include "ast/import/parameters.h"

#include "ast/import/elements.h"
#include "ast/import/globals.h"

#include <string.h>

enum { MAX_POINTER_DEPTH = 8 };

/* What is kept of a parameter until its members are listed. */
typedef struct {
    CXType type; /* of its element */
    Element element;
    bool zeroed; /* it is a global that starts as zeros */
} Holder;

typedef struct {
    const Unit *unit;
    Arena *arena;
    Program *program;
    Uses uses;
    LIST(Holder) holders; /* one a parameter */
} Lister;

static void add(Lister *lister, Parameter parameter, Holder holder)
{
    PUSH(lister->arena, lister->program->parameters, parameter);
    PUSH(lister->arena, lister->holders, holder);
}

static bool is_constant(CXType type)
{
    /* A canonical array carries its element's qualifiers itself. */
    return clang_isConstQualifiedType(type) || (type_sort(type) == SORT_ARRAY && is_constant(type_target(type)));
}

static bool is_function(CXType type)
{
    return type.kind == CXType_FunctionProto || type.kind == CXType_FunctionNoProto;
}

/* A FILE or a va_list: the system's struct, with pointers in it that the code never looks at. */
static bool is_handle(const Lister *lister, CXType type)
{
    if (type.kind != CXType_Record)
        return is_function(type);
    if (clang_Type_getSizeOf(type) < 0)
        return true;
    CXCursor declaration = clang_getTypeDeclaration(type);
    if (!cursor_is_in_system_header(declaration) &&
        unit_location(lister->unit, clang_getCursorLocation(declaration)).line)
        return false;
    FieldList fields = type_fields(lister->arena, type);
    FOR_EACH (field, fields)
        if (field_references(&lister->uses, *field).count > 0)
            return false;
    return element_has_pointers(read_element(lister->arena, NULL, type, true));
}

/* A list or a tree has no end that whet could know. */
static bool leads_back(const Lister *lister, const Parameter *member, CXType type)
{
    for (int depth = 0; member->origin == ORIGIN_MEMBER; member = &lister->program->parameters.items[member->holder])
        if (++depth > MAX_POINTER_DEPTH ||
            (type.kind == CXType_Record && types_match(lister->holders.items[member->holder].type, type)))
            return true;
    return false;
}

static Holder describe(const Lister *lister, Parameter *parameter, CXType type, bool handed)
{
    Element element = read_element(lister->arena, &lister->uses, type, handed);
    if (element.problem) {
        parameter->kind = PARAMETER_UNSUPPORTED;
        parameter->problem = element.problem;
        return (Holder){0};
    }
    describe_element(parameter, element);
    return (Holder){type, .element = element};
}

/* `target` is what it is declared to point to. A `void *` points to what the code takes it for, or else to bytes. */
static Holder describe_pointer(const Lister *lister, Parameter *parameter, CXType target, NodeList references,
                               bool handed)
{
    PointerUse use = pointer_use(&lister->uses, references);
    parameter->constant = is_constant(target);
    if (target.kind == CXType_Void && use.cast.kind != CXType_Invalid)
        target = use.cast;
    CXType type = type_element(target);
    if (is_handle(lister, type) || leads_back(lister, parameter, type)) {
        parameter->kind = PARAMETER_ADDRESS;
        parameter->is_function = is_function(type);
        return (Holder){0};
    }

    parameter->kind = PARAMETER_ARRAY;
    if (type.kind == CXType_Void) {
        Element bytes = {.bytes = 1};
        PUSH(lister->arena, bytes.numbers, (Field){TYPE_U8, 0});
        describe_element(parameter, bytes);
        return (Holder){0};
    }
    parameter->single = target.kind == CXType_Record && !use.stepped;
    return describe(lister, parameter, type, handed);
}

/* A number, or an array or a struct that is the variable itself. */
static Holder describe_value(const Lister *lister, Parameter *parameter, CXType type)
{
    parameter->kind = is_number(type) ? PARAMETER_SCALAR : PARAMETER_ARRAY;
    Holder holder = describe(lister, parameter, type_element(type), false);
    if (parameter->kind != PARAMETER_ARRAY)
        return (Holder){0};
    parameter->own_elements = (size_t)clang_Type_getSizeOf(type) / parameter->element_bytes;
    parameter->single = type.kind == CXType_Record;
    return holder;
}

static Parameter name_variable(const Lister *lister, const Variable *variable, CXCursor declaration)
{
    return (Parameter){.name = variable->name,
                       .type = take_string(lister->arena, clang_getTypeSpelling(clang_getCursorType(declaration))),
                       .location = unit_location(lister->unit, clang_getCursorLocation(declaration)),
                       .unused = variable->references.count == 0,
                       .access = variable->name};
}

static void add_declared(Lister *lister, const Node *node)
{
    Parameter parameter = name_variable(lister, node->variable, node->cursor);
    CXType type = node->type;
    Holder holder;
    if (type.kind == CXType_Pointer || is_function(type) || type_element(type).kind != type.kind) {
        holder = describe_pointer(lister, &parameter, is_function(type) ? type : type_target(type),
                                  node->variable->references, false);
        parameter.constant |= type.kind != CXType_Pointer && is_constant(type);
        parameter.single &= type.kind == CXType_Pointer || clang_getArraySize(type) == 1;
    } else {
        holder = describe_value(lister, &parameter, type);
        parameter.constant = parameter.kind == PARAMETER_ARRAY;
    }
    add(lister, parameter, holder);
}

static const Expr *initial_integer(Arena *arena, Scalar scalar, CXCursor declaration)
{
    if (!has_initializer(declaration))
        return is_defined_elsewhere(declaration) ? NULL : expr_integer(arena, scalar, 0);
    CXEvalResult result = clang_Cursor_Evaluate(declaration);
    if (!result)
        return NULL;
    const Expr *value = clang_EvalResult_getKind(result) == CXEval_Int
                            ? expr_integer(arena, scalar, clang_EvalResult_getAsLongLong(result))
                            : NULL;
    clang_EvalResult_dispose(result);
    return value;
}

static void add_global(Lister *lister, const Global *global)
{
    Parameter parameter = name_variable(lister, global->variable, global->declaration);
    CXType type = cursor_type(global->declaration);
    parameter.origin = ORIGIN_GLOBAL;
    /* A helper may use a global that a parameter hides. */
    FOR_EACH (other, lister->program->parameters)
        if (strcmp(other->name, parameter.access) == 0)
            parameter.name = arena_format(lister->arena, "global.%s", parameter.access);
    Holder holder = type.kind == CXType_Pointer
                        ? describe_pointer(lister, &parameter, type_target(type), global->variable->references, false)
                        : describe_value(lister, &parameter, type);
    parameter.constant = !global->written;
    holder.zeroed = type.kind != CXType_Pointer && !has_initializer(global->declaration) &&
                    !is_defined_elsewhere(global->declaration);
    if (parameter.kind == PARAMETER_SCALAR && scalar_is_integer(parameter.scalar))
        parameter.initial = initial_integer(lister->arena, parameter.scalar, global->declaration);
    add(lister, parameter, holder);
}

static const char *member_name(Arena *arena, const Parameter *holder, const char *path)
{
    if (!holder->single)
        return arena_format(arena, "%s[]%s", holder->name, path);
    return arena_format(arena, "%s%s%s", holder->name, holder->own_elements ? "." : "->", path + 1);
}

static void add_member(Lister *lister, int index, const Leaf *leaf)
{
    Arena *arena = lister->arena;
    const Parameter *holder = &lister->program->parameters.items[index];
    bool is_field = !clang_Cursor_isNull(leaf->field), is_pointer = leaf->type.kind == CXType_Pointer;
    NodeList references = is_field ? field_references(&lister->uses, leaf->field) : (NodeList){0};
    Parameter member = {.name = member_name(arena, holder, leaf->path),
                        .type = take_string(arena, clang_getTypeSpelling(leaf->type)),
                        .location = holder->location,
                        .origin = ORIGIN_MEMBER,
                        .holder = index,
                        .offset = leaf->offset,
                        .many = holder->many || !holder->single,
                        .one_table = holder->single ? holder->one_table : !holder->many,
                        .unused = is_field && references.count == 0 && !leaf->handed};
    if (is_pointer) {
        if (!is_field || cursor_type(leaf->field).kind == CXType_ConstantArray)
            references = row_references(&lister->uses, leaf->type);
        Holder inner = describe_pointer(lister, &member, type_target(leaf->type), references, leaf->handed);
        add(lister, member, inner);
    } else if (!member.unused || lister->program->parameters.count < MAX_PARAMETERS / 2) {
        describe_value(lister, &member, leaf->type);
        member.constant = !may_change(references);
        if (lister->holders.items[index].zeroed && scalar_is_integer(member.scalar))
            member.initial = expr_integer(arena, member.scalar, 0);
        add(lister, member, (Holder){0});
    }
}

static void add_members(Lister *lister, int index)
{
    Program *program = lister->program;
    Element element = lister->holders.items[index].element;
    bool has_pointers = element_has_pointers(element);
    int before = program->parameters.count;
    for (int i = 0; i < element.leaves.count && (has_pointers || program->parameters.items[index].single); i++)
        add_member(lister, index, &element.leaves.items[i]);
    if (program->parameters.count <= MAX_PARAMETERS)
        return;

    program->parameters.count = lister->holders.count = before;
    if (has_pointers) {
        program->parameters.items[index].kind = PARAMETER_UNSUPPORTED;
        program->parameters.items[index].problem =
            arena_format(lister->arena, "brings the parameters, globals and members to more than %d", MAX_PARAMETERS);
    }
}

void read_parameters(const Unit *unit, const Syntax *syntax, Program *program)
{
    Lister lister = {unit, unit->arena, program, .uses = find_uses(unit->arena, syntax)};
    FOR_EACH (parameter, syntax->functions.items[0]->parameters)
        add_declared(&lister, *parameter);
    program->declared_count = program->parameters.count;
    GlobalList globals = find_globals(unit, syntax, &lister.uses, program);
    FOR_EACH (global, globals)
        add_global(&lister, global);
    for (int i = 0; i < lister.holders.count; i++)
        add_members(&lister, i);
}
