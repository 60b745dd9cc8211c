/* Says what a name stands for. A variable that is declared outside the run gets its symbol when it is first used. */
#include "ast/import/rotation.h"

Meaning *meaning_new(Lowering *lowering, Variable *variable)
{
    variable->meaning = NEW(lowering->arena, Meaning);
    *variable->meaning = (Meaning){.owner = lowering, .address = start_of(lowering, NULL)};
    return variable->meaning;
}

void note_origin(Lowering *lowering, const Symbol *symbol, const Variable *variable)
{
    PUSH(lowering->arena, lowering->origins, (Origin){symbol, variable});
}

const Variable *origin_of(const Lowering *lowering, const Symbol *symbol)
{
    for (int i = lowering->origins.count - 1; i >= 0; i--)
        if (lowering->origins.items[i].symbol == symbol)
            return lowering->origins.items[i].variable;
    return NULL;
}

/* Whether a size has the value now that it had where its type was declared. */
static bool is_lasting(const Node *size)
{
    FOR_EACH (child, size->children)
        if (!is_lasting(*child))
            return false;
    if (size->kind == CXCursor_ArraySubscriptExpr || size->kind == CXCursor_MemberRefExpr ||
        size->unary == CXUnaryOperator_Deref)
        return false;
    return !size->variable || is_fixed(size->variable);
}

ExprList declared_sizes(Lowering *lowering, const Node *declaration, int skipped, bool constant_too)
{
    /* The sizes that the declaration spells out are its children, innermost first. Others come from a typedef. */
    NodeList written = {0};
    FOR_EACH (child, declaration->children)
        if (clang_isExpression((*child)->kind) && *child != node_initializer(declaration))
            PUSH(lowering->arena, written, *child);

    ExprList sizes = {0};
    CXType type = declaration->type, spelt = clang_getCursorType(declaration->cursor);
    for (int level = 0; type_sort(type) == SORT_ARRAY || (level == 0 && type.kind == CXType_Pointer); level++) {
        bool is_spelt = spelt.kind == CXType_ConstantArray || spelt.kind == CXType_VariableArray;
        const Node *size = is_spelt && written.count > 0 ? written.items[--written.count] : NULL;
        if (level >= skipped && type.kind == CXType_VariableArray) {
            if (size && !node_has_effects(size) && is_lasting(size)) {
                PUSH(lowering->arena, sizes, convert(lowering, TYPE_I64, lower_value(lowering, size)));
            } else {
                reject(lowering, declaration, "a dimension of `%s` comes from a typedef, or from values that change",
                       declaration->variable->name);
                PUSH(lowering->arena, sizes, unknown(lowering, TYPE_I64, NULL));
            }
        } else if (level >= skipped && constant_too && type.kind == CXType_ConstantArray) {
            PUSH(lowering->arena, sizes, expr_index(lowering->arena, clang_getArraySize(type)));
        }
        if (spelt.kind == CXType_Pointer)
            spelt = clang_getPointeeType(spelt);
        else if (is_spelt || spelt.kind == CXType_IncompleteArray)
            spelt = clang_getArrayElementType(spelt);
        type = type_target(type);
    }

    /* Left over, they belong to a typeof or the like, and which is which cannot be told. */
    if (written.count > 0 && type_has_variable_size(declaration->type))
        reject(lowering, declaration, "the type of `%s` is not modelled", declaration->variable->name);
    return sizes;
}

/* Which parameter the variable is, if it still has its value on entry where the run starts; otherwise -1. */
static int parameter_index(const Lowering *lowering, const Variable *variable)
{
    if (any_may_precede(lowering->run, variable, variable->assignments, true) ||
        any_may_precede(lowering->run, variable, variable->addresses, true))
        return -1;
    NodeList parameters = lowering->run.first->function->parameters;
    for (int i = 0; i < parameters.count; i++)
        if (parameters.items[i] == variable->declaration)
            return i;
    return -1;
}

static bool is_register(const Variable *variable)
{
    return clang_Cursor_getStorageClass(variable->cursor) == CX_SC_Register;
}

/* Ends a block whose statements go before all others. */
static void prologue_end(Lowering *lowering, StmtList outer)
{
    stmts_splice(lowering->arena, &lowering->prologue, stmt_block(lowering->arena, block_end(lowering, outer)));
}

/* The run may do as it likes with a variable whose value nothing reads afterwards. */
static void borrow_as_local(Lowering *lowering, const Node *reference, const Symbol *outer)
{
    const Variable *variable = reference->variable;
    bool has_value = variable->cursor.kind == CXCursor_ParmDecl || node_initializer(variable->declaration) ||
                     any_may_precede(lowering->run, variable, variable->assignments, false);
    has_value &= is_read_on_entry(lowering->run, variable);
    StmtList statements = block_begin(lowering);
    declare_number(lowering, variable->declaration, has_value ? expr_variable(lowering->arena, outer) : NULL);
    prologue_end(lowering, statements);
}

static bool counts_a_loop(const Variable *variable)
{
    FOR_EACH (assignment, variable->assignments)
        for (const Node *node = *assignment; clang_isExpression(node->kind); node = node->parent)
            if (node->parent->kind == CXCursor_ForStmt && node != loop_body(node->parent))
                return true;
    return false;
}

/* A global counter becomes a variable of the region, which is stored back at the end. As with any store, the guards
 * then see to it that no array overlaps the global. */
static void mirror(Lowering *lowering, const Node *reference, Meaning *meaning)
{
    Arena *arena = lowering->arena;
    meaning->address.object->pattern.mirrored = true;
    const Expr *memory = load(lowering, reference, start_of(lowering, meaning->address.object), reference->scalar);
    const Symbol *own = symbol_new(arena, reference->variable->name, STORAGE_LOCAL, memory->type);
    Location location = location_of(lowering, reference);
    PUSH(arena, lowering->prologue, stmt_declare(arena, location, own, memory));
    PUSH(arena, lowering->epilogue, stmt_assign(arena, location, memory, expr_variable(arena, own)));
    meaning->address.object = scalar_object(lowering, own);
}

static void borrow_number(Lowering *lowering, const Node *reference, Meaning *meaning)
{
    const Variable *variable = reference->variable;
    Run run = lowering->run;
    if (variable->is_static || any_may_precede(run, variable, variable->addresses, false)) {
        Object *object = meaning->address.object = outer_object(lowering, variable->name, variable->type);
        object->pattern.spelling = arena_format(lowering->arena, "&%s", variable->name);
        object->pattern.always_readable = true;
        if (variable->is_static && scalar_is_integer(reference->scalar) && counts_a_loop(variable))
            mirror(lowering, reference, meaning);
        return;
    }

    Symbol *symbol = symbol_new(lowering->arena, variable->name, STORAGE_OUTER, scalar_type(reference->scalar));
    symbol->spelling = variable->name;
    symbol->parameter = parameter_index(lowering, variable);
    meaning->address.object = scalar_object(lowering, symbol);
    note_origin(lowering, symbol, variable);

    bool changes = any_inside(run, variable->assignments) || any_inside(run, variable->addresses);
    if (changes && (lowering->sketching || !is_live_after(run, variable)))
        borrow_as_local(lowering, reference, symbol);
    else if (changes && is_register(variable))
        reject(lowering, reference, "the register variable `%s` is assigned", variable->name);
}

static void borrow_pointer(Lowering *lowering, const Node *reference, Meaning *meaning)
{
    const Variable *variable = reference->variable;
    Run run = lowering->run;
    int parameter = parameter_index(lowering, variable);
    Object *object = lowering->sketching ? lowering->arrays[parameter] : NULL;
    if (!object) {
        object = outer_object(lowering, variable->name, type_target(variable->type));
        object->pattern.parameter = parameter;
    }
    if (lowering->sketching)
        lowering->arrays[parameter] = object;

    Address start = start_of(lowering, object);
    bool changes = any_inside(run, variable->assignments) && !is_handed_on(lowering, variable);
    if (changes && !lowering->sketching && is_live_after(run, variable)) {
        reject(lowering, reference, "the pointer `%s` is changed and used afterwards", variable->name);
    } else if (changes) {
        bool has_value =
            variable->cursor.kind == CXCursor_ParmDecl ||
            any_may_precede(run, variable, variable->assignments, false) ||
            (node_initializer(variable->declaration) && !is_null_pointer(node_initializer(variable->declaration)));
        has_value &= is_read_on_entry(run, variable);
        StmtList statements = block_begin(lowering);
        declare_pointer(lowering, variable->declaration, has_value ? &start : NULL);
        prologue_end(lowering, statements);
    } else {
        meaning->address = start;
        if (variable->declaration)
            meaning->address.sizes = declared_sizes(lowering, variable->declaration, 1, false);
    }
}

static void borrow_aggregate(Lowering *lowering, const Node *reference, Meaning *meaning)
{
    const Variable *variable = reference->variable;
    Object *object = meaning->address.object = outer_object(lowering, variable->name, variable->type);
    if (lowering->sketching) {
        int parameter = parameter_index(lowering, variable);
        object->pattern.parameter = parameter;
        lowering->arrays[parameter] = lowering->arrays[parameter] ? lowering->arrays[parameter] : object;
        meaning->address.object = lowering->arrays[parameter];
    }
    if (is_register(variable))
        reject(lowering, reference, "`%s` is a register variable", variable->name);
    if (variable->sort == SORT_STRUCT) {
        object->pattern.spelling = arena_format(lowering->arena, "&%s", variable->name);
        object->pattern.always_readable = true;
    }
    if (variable->declaration && variable->type.kind == CXType_VariableArray)
        PUSH(lowering->arena, meaning->address.sizes, NULL); /* no element's offset depends on it */
    if (variable->declaration) {
        ExprList inner = declared_sizes(lowering, variable->declaration, 1, false);
        FOR_EACH (size, inner)
            PUSH(lowering->arena, meaning->address.sizes, *size);
    }
}

Meaning *meaning_of(Lowering *lowering, const Node *reference)
{
    Variable *variable = reference->variable;
    if (variable->meaning && variable->meaning->owner == lowering)
        return variable->meaning;

    Meaning *meaning = meaning_new(lowering, variable);
    if (lowering->sketching && variable->is_static) {
        meaning->address.object = global_object(lowering, reference);
        return meaning;
    }
    if (lowering->sketching) {
        /* Only parameters have symbols here, and only while nothing else can change them. */
        int parameter = parameter_index(lowering, variable);
        bool is_followed =
            variable->sort == SORT_STRUCT || (variable->sort != SORT_OTHER && variable->addresses.count == 0);
        if (parameter >= 0 && variable->sort != SORT_NUMBER && !is_followed)
            lowering->escapes[parameter] = true;
        if (parameter < 0 || !is_followed)
            return meaning;
    } else if (!is_visible_at(lowering->unit, lowering->run.first, variable)) {
        reject(lowering, reference, "`%s` cannot be named where the loop is", variable->name);
        return meaning;
    }

    PUSH(lowering->arena, lowering->borrowed, variable);
    if (variable->sort == SORT_NUMBER)
        borrow_number(lowering, reference, meaning);
    else if (variable->sort == SORT_POINTER)
        borrow_pointer(lowering, reference, meaning);
    else if (variable->sort == SORT_ARRAY || variable->sort == SORT_STRUCT)
        borrow_aggregate(lowering, reference, meaning);
    return variable->meaning; /* a new one, if the variable was declared anew */
}
