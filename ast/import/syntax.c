/* Copies libclang's tree. Its cursors cannot be walked upward or compared for order, and the limits that are checked
 * here keep every later recursion shallow. */
#include "ast/import/syntax.h"

enum { MAX_DEPTH = 1000, MAX_LOOP_DEPTH = 100, MAX_NODES = 200000, MAX_FILE_NODES = 2000000, BUCKETS = 1024 };

typedef struct {
    CXCursor declaration; /* canonical */
    Variable *variable;
    Function *function;
    bool used;
} Entry;

typedef struct {
    const Unit *unit;
    Arena *arena;
    Syntax *syntax;
    Function *function;
    LIST(Entry *) buckets[BUCKETS];
    NodeList references;
    int nodes, max_nodes;
    const char *error;
} Builder;

const Node *node_child(const Node *node, int index)
{
    return node->children.items[index < 0 ? node->children.count + index : index];
}

const Node *node_without_conversions(const Node *node)
{
    while (node->implicit)
        node = node_child(node, 0);
    return node;
}

const Node *node_without_casts(const Node *node)
{
    while (node->implicit || node->kind == CXCursor_CStyleCastExpr)
        node = node_child(node, -1);
    return node;
}

const Node *node_initializer(const Node *declaration)
{
    bool has_one = declaration->kind == CXCursor_VarDecl && declaration->children.count > 0 &&
                   !clang_Cursor_isNull(clang_Cursor_getVarDeclInitializer(declaration->cursor));
    return has_one ? node_child(declaration, -1) : NULL;
}

bool node_contains(const Node *outer, const Node *inner)
{
    return outer->order <= inner->order && inner->order <= outer->last_order;
}

bool node_holds_kind(const Node *node, enum CXCursorKind kind)
{
    FOR_EACH (child, node->children)
        if (node_holds_kind(*child, kind))
            return true;
    return node->kind == kind;
}

bool node_is_loop(const Node *node)
{
    return node->kind == CXCursor_ForStmt || node->kind == CXCursor_WhileStmt || node->kind == CXCursor_DoStmt;
}

bool node_is_case(const Node *node)
{
    return node->kind == CXCursor_CaseStmt || node->kind == CXCursor_DefaultStmt;
}

bool node_is_tag(const Node *node)
{
    return node->kind == CXCursor_StructDecl || node->kind == CXCursor_UnionDecl || node->kind == CXCursor_EnumDecl;
}

bool node_is_assignment(const Node *node)
{
    return node->binary == CXBinaryOperator_Assign || node->kind == CXCursor_CompoundAssignOperator ||
           (node->unary >= CXUnaryOperator_PostInc && node->unary <= CXUnaryOperator_PreDec);
}

bool node_has_effects(const Node *node)
{
    FOR_EACH (child, node->children)
        if (node_has_effects(*child))
            return true;
    return node_is_assignment(node) || node->kind == CXCursor_CallExpr || node->kind == CXCursor_StmtExpr ||
           (node->kind == CXCursor_UnexposedExpr && !node->implicit) || clang_isVolatileQualifiedType(node->type);
}

const Node *loop_body(const Node *loop)
{
    return node_child(loop, loop->kind == CXCursor_DoStmt ? 0 : -1);
}

CXCursor call_target(const Node *call)
{
    const Node *callee = node_without_conversions(node_child(call, 0));
    CXCursor target = clang_getCursorReferenced(callee->cursor);
    return callee->kind == CXCursor_DeclRefExpr && target.kind == CXCursor_FunctionDecl ? target
                                                                                        : clang_getNullCursor();
}

static Entry *entry_for(Builder *builder, CXCursor declaration)
{
    declaration = clang_getCanonicalCursor(declaration);
    unsigned bucket = clang_hashCursor(declaration) % BUCKETS;
    FOR_EACH (entry, builder->buckets[bucket])
        if (clang_equalCursors((*entry)->declaration, declaration))
            return *entry;
    Entry *entry = NEW(builder->arena, Entry);
    entry->declaration = declaration;
    PUSH(builder->arena, builder->buckets[bucket], entry);
    return entry;
}

static Variable *variable_for(Builder *builder, CXCursor declaration)
{
    Entry *entry = entry_for(builder, declaration);
    if (!entry->variable) {
        CXType type = cursor_type(declaration);
        bool decays = declaration.kind == CXCursor_ParmDecl && type_sort(type) == SORT_ARRAY;
        entry->variable = NEW(builder->arena, Variable);
        *entry->variable = (Variable){.cursor = entry->declaration,
                                      .name = cursor_name(builder->arena, declaration),
                                      .type = type,
                                      .sort = decays ? SORT_POINTER : type_sort(type),
                                      .is_static = clang_Cursor_hasVarDeclGlobalStorage(declaration) == 1};
        if (entry->variable->is_static)
            PUSH(builder->arena, builder->syntax->statics, entry->variable);
    }
    return entry->variable;
}

/* NULL where the file has no definition. The body is built later, so that a chain of calls does not recurse. */
static Function *function_for(Builder *builder, CXCursor declaration)
{
    CXCursor definition = clang_getCursorDefinition(declaration);
    if (definition.kind != CXCursor_FunctionDecl)
        return NULL;
    Entry *entry = entry_for(builder, definition);
    if (!entry->function) {
        entry->function = NEW(builder->arena, Function);
        *entry->function = (Function){.cursor = definition, .name = cursor_name(builder->arena, definition)};
        PUSH(builder->arena, builder->syntax->functions, entry->function);
    }
    return entry->function;
}

static void note_use(Builder *builder, CXCursor declaration)
{
    if (declaration.kind == CXCursor_EnumConstantDecl || declaration.kind == CXCursor_FieldDecl)
        declaration = clang_getCursorSemanticParent(declaration);
    bool is_local = declaration.kind != CXCursor_FunctionDecl &&
                    clang_getCursorLinkage(declaration) != CXLinkage_External &&
                    clang_getCursorSemanticParent(declaration).kind == CXCursor_FunctionDecl;
    if (!clang_isDeclaration(declaration.kind) || is_local)
        return;
    CXCursor definition = clang_getCursorDefinition(declaration);
    if (!clang_Cursor_isNull(definition))
        declaration = definition;
    Entry *entry = entry_for(builder, declaration);
    if (!entry->used && !cursor_is_in_system_header(declaration))
        PUSH(builder->arena, builder->syntax->used, declaration);
    entry->used = true;
}

/* libclang reports the adjusted type of an array parameter as the array, also in expressions that derive from it. */
static bool is_real_array(const Node *node)
{
    if (node->variable)
        return node->variable->sort == SORT_ARRAY;
    return node->kind == CXCursor_ArraySubscriptExpr || node->kind == CXCursor_MemberRefExpr ||
           node->kind == CXCursor_StringLiteral || node->kind == CXCursor_CompoundLiteralExpr ||
           node->kind == CXCursor_InitListExpr || node->unary == CXUnaryOperator_Deref;
}

static void describe(Builder *builder, Node *node)
{
    CXCursor cursor = node->cursor;
    if (node->kind == CXCursor_VarDecl || node->kind == CXCursor_ParmDecl) {
        node->variable = variable_for(builder, cursor);
        if (clang_Cursor_getStorageClass(cursor) != CX_SC_Extern)
            node->variable->declaration = node;
    } else if (node->kind == CXCursor_DeclRefExpr) {
        CXCursor target = clang_getCursorReferenced(cursor);
        note_use(builder, target);
        if (target.kind == CXCursor_VarDecl || target.kind == CXCursor_ParmDecl) {
            node->variable = variable_for(builder, target);
            PUSH(builder->arena, builder->references, node);
        }
    } else if (node->kind == CXCursor_CallExpr && node->children.count > 0) {
        node->callee = function_for(builder, call_target(node));
    } else if (node->kind == CXCursor_UnaryOperator) {
        node->unary = clang_getCursorUnaryOperatorKind(cursor);
    } else if (node->kind == CXCursor_BinaryOperator || node->kind == CXCursor_CompoundAssignOperator) {
        node->binary = clang_getCursorBinaryOperatorKind(cursor);
    } else if (node->kind == CXCursor_UnexposedExpr && node->children.count == 1) {
        node->implicit = clang_equalRanges(node->extent, node_child(node, 0)->extent);
    } else if (node_is_tag(node)) {
        PUSH(builder->arena, builder->syntax->types, cursor);
    } else if (node->kind == CXCursor_LabelStmt && builder->function) {
        builder->function->has_labels = true;
    }

    node->may_loop |= node_is_loop(node) || node->callee;
    node->has_entry = node_is_case(node) || (node->has_entry && node->kind != CXCursor_SwitchStmt);
    node->type = cursor_type(cursor);
    node->scalar = type_scalar(node->type);
    node->sort = type_sort(node->type);
    if (node->sort == SORT_ARRAY && !is_real_array(node))
        node->sort = SORT_POINTER;
}

static bool is_wrapper(const Node *node)
{
    return node->children.count == 1 && (node->kind == CXCursor_ParenExpr || node->kind == CXCursor_UnexposedStmt ||
                                         node->unary == CXUnaryOperator_Extension);
}

static int loops_around(const Node *node)
{
    int loops = 0;
    for (; node; node = node->parent)
        loops += node_is_loop(node);
    return loops;
}

static Node *build(Builder *builder, CXCursor cursor, const Node *parent, int depth)
{
    Node *node = NEW(builder->arena, Node), *last = NULL;
    *node = (Node){.cursor = cursor, .kind = cursor.kind, .function = builder->function, .parent = parent};
    node->order = builder->nodes++;
    if (depth > MAX_DEPTH)
        builder->error = arena_format(builder->arena, "is nested more than %d levels deep", MAX_DEPTH);
    if (node_is_loop(node) && loops_around(node) > MAX_LOOP_DEPTH)
        builder->error = arena_format(builder->arena, "has loops that are nested more than %d deep", MAX_LOOP_DEPTH);
    if (builder->nodes > builder->max_nodes)
        builder->error = arena_format(builder->arena, "makes the code larger than %d syntax nodes", builder->max_nodes);

    CursorList children = cursor_children(builder->arena, cursor);
    for (int i = 0; i < children.count && !builder->error; i++) {
        CXCursor child = children.items[i];
        if (clang_isReference(child.kind)) {
            note_use(builder, clang_getCursorReferenced(child));
            if (child.kind == CXCursor_MemberRef && children.count == 2 && parent &&
                parent->kind == CXCursor_InitListExpr && cursor.kind == CXCursor_UnexposedExpr &&
                cursor_type(cursor).kind == CXType_Void)
                node->field = clang_getCursorReferenced(child);
        } else if (clang_isAttribute(child.kind)) {
            node->has_attribute |= child.kind == CXCursor_UnexposedAttr;
        } else {
            last = build(builder, child, node, depth + 1);
            node->may_loop |= last->may_loop;
            node->has_entry |= last->has_entry;
            PUSH(builder->arena, node->children, last);
        }
    }
    if (builder->error)
        return node;

    node->last_order = builder->nodes - 1;
    node->extent = clang_getCursorExtent(cursor);
    describe(builder, node);
    if (!last || !is_wrapper(node))
        return node;
    if (node->kind != CXCursor_UnexposedStmt)
        last->extent = node->extent;
    last->parent = parent;
    return last;
}

static void build_function(Builder *builder, Function *function)
{
    builder->function = function;
    function->root = build(builder, function->cursor, NULL, 0);
    if (builder->error)
        return;
    FOR_EACH (child, function->root->children)
        if ((*child)->kind == CXCursor_CompoundStmt)
            function->body = *child;
    for (int i = 0; i < clang_Cursor_getNumArguments(function->cursor); i++) {
        const Variable *parameter = variable_for(builder, clang_Cursor_getArgument(function->cursor, (unsigned)i));
        if (parameter->declaration)
            PUSH(builder->arena, function->parameters, parameter->declaration);
    }
}

static void classify_reference(Arena *arena, const Node *reference)
{
    Variable *variable = reference->variable;
    const Node *whole = reference;
    while (whole->parent->kind == CXCursor_MemberRefExpr)
        whole = whole->parent;
    const Node *user = whole->parent;

    /* Any other user, such as an asm statement or _Generic, may do either. */
    bool only_reads = (user->implicit && whole->sort != SORT_ARRAY) || user->kind == CXCursor_UnaryExpr ||
                      clang_isDeclaration(user->kind) || user->kind == CXCursor_CStyleCastExpr;
    PUSH(arena, variable->references, reference);
    if (node_is_assignment(user) && node_child(user, 0) == whole)
        PUSH(arena, variable->assignments, reference);
    else if (!only_reads)
        PUSH(arena, variable->addresses, reference);
}

static Builder *start_building(const Unit *unit, Syntax *syntax, int max_nodes)
{
    Builder *builder = NEW(unit->arena, Builder);
    *syntax = (Syntax){0};
    builder->unit = unit;
    builder->arena = unit->arena;
    builder->syntax = syntax;
    builder->max_nodes = max_nodes;
    function_for(builder, unit->function);
    return builder;
}

static const char *build_error(const Builder *builder, CXCursor cursor)
{
    return unit_error(builder->unit, cursor, "`%s` %s", cursor_name(builder->arena, cursor), builder->error);
}

const char *syntax_build(const Unit *unit, Syntax *syntax)
{
    Builder *builder = start_building(unit, syntax, MAX_NODES);
    note_use(builder, unit->function);

    /* Both lists grow as they are worked off. Other declarations are built only to find what they use in turn. */
    for (int functions = 0, used = 0; functions < syntax->functions.count || used < syntax->used.count;) {
        CXCursor cursor;
        if (functions < syntax->functions.count) {
            cursor = syntax->functions.items[functions]->cursor;
            build_function(builder, syntax->functions.items[functions++]);
        } else {
            cursor = syntax->used.items[used++];
            builder->function = NULL;
            if (!function_for(builder, cursor))
                build(builder, cursor, NULL, 0);
            if (cursor.kind == CXCursor_VarDecl)
                variable_for(builder, cursor)->declaration = NULL;
        }
        if (builder->error)
            return build_error(builder, cursor);
    }
    FOR_EACH (reference, builder->references)
        classify_reference(unit->arena, *reference);
    return NULL;
}

const char *syntax_build_file(const Unit *unit, NodeList *declarations)
{
    Builder *builder = start_building(unit, NEW(unit->arena, Syntax), MAX_FILE_NODES);
    *declarations = (NodeList){0};
    FOR_EACH (cursor, unit->declarations) {
        size_t offset;
        if (!clang_isDeclaration(cursor->kind) || !unit_offset(unit, clang_getCursorLocation(*cursor), &offset))
            continue;
        builder->function = NULL;
        Function *function = clang_isCursorDefinition(*cursor) ? function_for(builder, *cursor) : NULL;
        if (function)
            build_function(builder, function);
        PUSH(unit->arena, *declarations, function ? function->root : build(builder, *cursor, NULL, 0));
        if (builder->error)
            return build_error(builder, *cursor);
    }
    /* What is left are the inline functions of the system's headers, which may call more. */
    for (int i = 0; i < builder->syntax->functions.count; i++) {
        Function *function = builder->syntax->functions.items[i];
        if (!function->root)
            build_function(builder, function);
        if (builder->error)
            return build_error(builder, function->cursor);
    }
    FOR_EACH (reference, builder->references)
        classify_reference(unit->arena, *reference);
    return NULL;
}
