/* Walks from the function and from the file's types, through the bodies and initializers of what is copied. A walk that
 * finds that an address matters starts over, since an import's definition is not followed. */
#include "ast/import/reach.h"

#include "ast/import/elements.h"
#include "ast/import/globals.h"
#include "ast/import/mentions.h"

#include <string.h>

typedef struct {
    const Unit *unit;
    Arena *arena;
    UnseenText unseen;
    MentionContext context;
    Reach reach;
    LIST(const Entity *) pending;
    const Entity *function;
    size_t offset; /* the last place in the file that the walk came by */
    bool starts_over;
} Walker;

Entity *find_entity(const Reach *reach, const char *name)
{
    FOR_EACH (entity, reach->entities)
        if (strcmp((*entity)->name, name) == 0)
            return *entity;
    return NULL;
}

bool has_plain_symbol(Arena *arena, CXCursor declaration)
{
    return clang_getCursorLinkage(declaration) == CXLinkage_External &&
           clang_getCursorVisibility(declaration) == CXVisibility_Default &&
           !strcmp(take_string(arena, clang_Cursor_getMangling(declaration)), cursor_name(arena, declaration));
}

bool is_set_aside(Arena *arena, const Entity *entity)
{
    return entity->role != ROLE_COPIED && entity->role != ROLE_LIBRARY &&
           (entity->definition || !has_plain_symbol(arena, entity->declaration));
}

static Entity *entity_for(Walker *walker, CXCursor declaration)
{
    const char *name = cursor_name(walker->arena, declaration);
    Entity *entity = find_entity(&walker->reach, name);
    if (!entity) {
        entity = NEW(walker->arena, Entity);
        *entity = (Entity){.name = name, .declaration = declaration, .attributes = ""};
        PUSH(walker->arena, walker->reach.entities, entity);
    }
    return entity;
}

static void refuse(Walker *walker, const char *name, const char *reason)
{
    if (walker->reach.obstacle)
        return;
    walker->reach.obstacle = arena_format(walker->arena, "`%s` %s", name, reason);
    walker->reach.obstacle_offset = walker->offset;
}

/* What stands in the parentheses after each `keyword` in the declaration. */
static const char *arguments_of(Arena *arena, CXCursor declaration, const char *keyword)
{
    const char *text = clang_Cursor_hasAttrs(declaration) ? cursor_text(arena, declaration, false) : "", *all = "";
    for (const char *at = find_word(text, keyword); at; at = find_word(at + 1, keyword)) {
        const char *rest = at + strlen(keyword);
        all = arena_format(arena, "%s %.*s", all, (int)skip_parentheses(rest, 0), rest);
    }
    return all;
}

static bool holds_mutable_literal(const Walker *walker, const Node *node)
{
    FOR_EACH (child, node->children)
        if (holds_mutable_literal(walker, *child))
            return true;
    return node->kind == CXCursor_CompoundLiteralExpr && !clang_isConstQualifiedType(node->type) &&
           (node->sort == SORT_ARRAY || node->parent->unary == CXUnaryOperator_AddrOf);
}

/* For the definition of a variable that outlives a call. All of the file counts, reached or not. */
static bool may_change_state(const Walker *walker, const Node *definition)
{
    const Variable *variable = definition->variable;
    bool is_shared = clang_getCursorLinkage(definition->cursor) == CXLinkage_External;
    bool has_value = has_initializer(definition->cursor);
    if (clang_isVolatileQualifiedType(definition->type) || holds_mutable_literal(walker, definition))
        return true;
    if (clang_isConstQualifiedType(definition->type))
        return is_shared && !has_value;
    if (is_shared || !(has_value || is_number(definition->type)))
        return true;
    FOR_EACH (part, walker->unseen.parts)
        if (part->kind == UNSEEN_BRANCH && words_contain(part->words, variable->name))
            return true;
    FOR_EACH (reference, variable->references)
        if (mention_effects(&walker->context, *reference) & (MENTION_WRITES | MENTION_LENDS))
            return true;
    return false;
}

static bool is_thread_local(const Walker *walker, const Entity *entity)
{
    FOR_EACH (part, walker->unseen.parts)
        if (words_contain(part->words, "threadprivate") && words_contain(part->words, entity->name))
            return true;
    return clang_getCursorTLSKind(entity->declaration) != CXTLS_None;
}

static bool runs_unasked(const Entity *entity)
{
    return find_word(entity->attributes, "constructor") || find_word(entity->attributes, "destructor");
}

static Role choose_role(Walker *walker, const Entity *entity)
{
    const Node *definition = entity->definition;
    bool is_variable = entity->declaration.kind == CXCursor_VarDecl;
    if (entity == walker->function) {
        if (runs_unasked(entity))
            refuse(walker, entity->name, "would run once more in a loaded copy, as a constructor or a destructor");
        return ROLE_COPIED;
    }
    if ((!definition || cursor_is_in_system_header(definition->cursor)) &&
        c_library_has(walker->context.library, entity->declaration))
        return ROLE_LIBRARY;
    if (is_variable && is_thread_local(walker, entity))
        refuse(walker, entity->name, "is thread-local, so it has no one address to bind");
    if (clang_Cursor_getStorageClass(entity->declaration) == CX_SC_Register)
        refuse(walker, entity->name, "lives in a register, so it has no address to bind");
    if (find_word(entity->attributes, "alias") || find_word(entity->attributes, "ifunc"))
        refuse(walker, entity->name, "is an alias for another name");

    /* A constant of a system header's, such as a table for an inline function. */
    if (!definition && is_variable && has_initializer(entity->declaration) && !entity->is_singular &&
        clang_isConstQualifiedType(cursor_type(entity->declaration)))
        return ROLE_COPIED;
    /* Another file may replace what is weak, and a copy of a constructor would run when it is loaded. */
    if (!definition || entity->is_singular || find_word(entity->attributes, "weak") || runs_unasked(entity))
        return ROLE_IMPORTED;
    return is_variable && may_change_state(walker, definition) ? ROLE_IMPORTED : ROLE_COPIED;
}

static void mention(Walker *walker, Entity *entity, unsigned effects)
{
    entity->written |= (effects & MENTION_WRITES) && !clang_isConstQualifiedType(cursor_type(entity->declaration));
    if ((effects & MENTION_IDENTIFIES) && entity == walker->function)
        refuse(walker, entity->name, "uses its own address, which a loaded copy does not share");
    if ((effects & MENTION_IDENTIFIES) && !entity->is_singular)
        entity->is_singular = walker->starts_over = true;
    if (entity->role > ROLE_NAMED || (entity->role == ROLE_NAMED && !effects))
        return;
    entity->first_use = walker->offset;
    entity->role = effects ? choose_role(walker, entity) : ROLE_NAMED;
    PUSH(walker->arena, walker->pending, entity);
}

static bool declares(const Node *node, const char *name)
{
    FOR_EACH (child, node->children)
        if (declares(*child, name))
            return true;
    return node->variable && node->kind != CXCursor_DeclRefExpr && strcmp(node->variable->name, name) == 0 &&
           clang_getCursorLinkage(node->cursor) == CXLinkage_NoLinkage;
}

static void mention_words(Walker *walker, StringList words, const Function *scope, unsigned effects)
{
    FOR_EACH (word, words) {
        Entity *entity = find_entity(&walker->reach, *word);
        if (entity && entity->items.count > 0 && strcmp(*word, "main") != 0 && !(scope && declares(scope->root, *word)))
            mention(walker, entity, effects);
    }
}

static void mention_unseen(Walker *walker, const Unseen *part, const Function *scope)
{
    walker->offset = part->span.begin;
    mention_words(walker, part->words, scope, MENTION_USES | (part->kind == UNSEEN_BRANCH ? MENTION_WRITES : 0));
}

static void walk_reference(Walker *walker, const Node *node)
{
    CXCursor target = clang_getCursorReferenced(node->cursor);
    if ((target.kind != CXCursor_VarDecl && target.kind != CXCursor_FunctionDecl) ||
        clang_getCursorLinkage(target) == CXLinkage_NoLinkage)
        return;
    Entity *entity = entity_for(walker, target);
    bool is_implicit = clang_equalLocations(clang_getCursorLocation(target), clang_getCursorLocation(node->cursor));
    if (is_implicit && !is_known_to_compiler(entity->name) && !cursor_is_in_system_header(node->cursor))
        refuse(walker, entity->name, "is called before it is declared; declare it");
    const Node *call = node->parent->parent;
    if (!entity->definition && call && call->callee && strcmp(call->callee->name, entity->name) == 0)
        entity->definition = call->callee->root; /* in a system header */
    mention(walker, entity, mention_effects(&walker->context, node));
}

static void walk_static_local(Walker *walker, const Node *node)
{
    if (!may_change_state(walker, node))
        return;
    if (node->function->root == walker->function->definition)
        walker->reach.has_state = true;
    else
        refuse(walker, node->variable->name,
               arena_format(walker->arena,
                            "is `static` inside `%s`, so a loaded copy would have its own; move it to file scope",
                            node->function->name));
}

static void walk(Walker *walker, const Node *node, const Node *left_out)
{
    static const char *const WITH_NAMES[] = {"cleanup", "aligned", "_Alignas", "alignas"};
    size_t offset;
    bool is_declaration = clang_isDeclaration(node->kind);
    if ((is_declaration || node->kind == CXCursor_DeclRefExpr) &&
        unit_offset(walker->unit, clang_getCursorLocation(node->cursor), &offset))
        walker->offset = offset;
    if (node->kind == CXCursor_DeclRefExpr)
        walk_reference(walker, node);
    if (node->kind == CXCursor_VarDecl && node->function && node->variable->is_static &&
        clang_getCursorLinkage(node->cursor) == CXLinkage_NoLinkage)
        walk_static_local(walker, node);
    for (int i = 0; is_declaration && i < COUNT_OF(WITH_NAMES); i++)
        mention_words(walker, words_in(walker->arena, arguments_of(walker->arena, node->cursor, WITH_NAMES[i])),
                      node->function, MENTION_USES);
    FOR_EACH (child, node->children)
        if (*child != left_out)
            walk(walker, *child, NULL);
}

static bool lies_in(Span inner, Span outer)
{
    return outer.begin <= inner.begin && inner.end <= outer.end;
}

static void keep_item(Walker *walker, int index)
{
    if (walker->reach.kept[index])
        return;
    walker->reach.kept[index] = true;
    FOR_EACH (declarator, walker->reach.items.items[index].declarators) {
        bool stays = declarator->value && declarator->value_span.end == 0;
        walk(walker, declarator->node, stays ? NULL : declarator->value);
        if (!stays || !declarator->node->function)
            continue;
        Entity *entity = entity_for(walker, declarator->node->cursor);
        mention(walker, entity, MENTION_USES);
        if (runs_unasked(entity))
            refuse(walker, entity->name, "would run once more in a loaded copy, and a macro makes it; write it out");
    }
}

static void follow(Walker *walker, const Entity *entity)
{
    FOR_EACH (index, entity->items)
        keep_item(walker, *index);
    if (entity->role != ROLE_COPIED || !entity->definition)
        return;
    walk(walker, entity->definition, NULL);
    FOR_EACH (index, entity->items)
        FOR_EACH (part, walker->unseen.parts)
            if (lies_in(part->span, walker->reach.items.items[*index].span))
                mention_unseen(walker, part, entity->definition->function);
}

static bool is_between_items(const Walker *walker, Span span)
{
    FOR_EACH (item, walker->reach.items)
        if (lies_in(span, item->span))
            return false;
    return true;
}

/* `struct node *first(void);` declares the tag too, but that alone does not keep it. */
static bool is_always_kept(const Item *item)
{
    bool declares_objects = false;
    FOR_EACH (declarator, item->declarators) {
        const Node *node = declarator->node;
        if (node->kind == CXCursor_TypedefDecl || (node_is_tag(node) && clang_isCursorDefinition(node->cursor)))
            return true;
        declares_objects |= node_declares_object(node) || node->kind == CXCursor_UnexposedDecl;
    }
    return !declares_objects;
}

static void walk_once(Walker *walker)
{
    Reach *reach = &walker->reach;
    reach->kept = NEW_ARRAY(walker->arena, bool, reach->items.count);
    reach->obstacle = NULL;
    reach->has_state = walker->starts_over = false;
    FOR_EACH (entity, reach->entities) {
        (*entity)->role = ROLE_UNUSED;
        (*entity)->written = false;
    }
    mention(walker, entity_for(walker, walker->unit->function), MENTION_USES);
    for (int i = 0; i < reach->items.count; i++)
        if (is_always_kept(&reach->items.items[i]))
            keep_item(walker, i);
    FOR_EACH (part, walker->unseen.parts)
        if ((part->kind == UNSEEN_BRANCH || words_contain(part->words, "reduction")) &&
            is_between_items(walker, part->span))
            mention_unseen(walker, part, NULL);
    for (int i = 0; i < walker->pending.count; i++)
        follow(walker, walker->pending.items[i]);
    walker->pending = (__typeof__(walker->pending)){0};
}

/* Only the declarations that libclang saw are set aside. */
static void check_other_branches(Walker *walker)
{
    const char *code = walker->unit->source.code;
    FOR_EACH (part, walker->unseen.parts) {
        if (part->kind != UNSEEN_BRANCH || !is_between_items(walker, part->span))
            continue;
        int depth = 0;
        for (size_t at = part->span.begin, end; at<part->span.end; at = end> at ? end : at + 1) {
            end = skip_word(code, at);
            depth += (code[at] == '{') - (code[at] == '}');
            const Entity *entity = end > at && depth == 0
                                       ? find_entity(&walker->reach, arena_string(walker->arena, code + at, end - at))
                                       : NULL;
            walker->offset = at;
            if (entity && entity->role == ROLE_IMPORTED && entity->definition)
                refuse(walker, entity->name, "is declared in a branch that depends on the compiler or its target");
        }
    }
}

static void note_declaration(Walker *walker, const Node *node, int item)
{
    Entity *entity = entity_for(walker, node->cursor);
    PUSH(walker->arena, entity->items, item);
    entity->declaration = node->cursor;
    entity->attributes = arena_format(walker->arena, "%s%s", entity->attributes,
                                      arguments_of(walker->arena, node->cursor, "__attribute__"));
    bool defines = node->function || (node->kind == CXCursor_VarDecl && !is_defined_elsewhere(node->cursor));
    if (defines && (!entity->definition || !node_initializer(entity->definition)))
        entity->definition = node;
}

Reach find_reach(const Unit *unit, NodeList declarations, CLibrary *library)
{
    Walker walker = {.unit = unit,
                     .arena = unit->arena,
                     .unseen = find_unseen_text(unit),
                     .context = mention_context(unit, library, declarations)};
    walker.reach.items = find_items(unit, &walker.unseen, declarations);
    for (int i = 0; i < walker.reach.items.count; i++)
        FOR_EACH (declarator, walker.reach.items.items[i].declarators)
            if (node_declares_object(declarator->node))
                note_declaration(&walker, declarator->node, i);
    walker.function = entity_for(&walker, unit->function);
    do
        walk_once(&walker);
    while (walker.starts_over);
    check_other_branches(&walker);
    return walker.reach;
}
