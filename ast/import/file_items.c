/* libclang gives each declarator an extent of its own, without the semicolon, and without some of the attributes. */
#include "ast/import/file_items.h"

#include <string.h>

bool node_declares_object(const Node *node)
{
    return node->kind == CXCursor_VarDecl || node->kind == CXCursor_FunctionDecl;
}

static Span extent_of(const Unit *unit, const char *code, const Node *node)
{
    Span span;
    unsigned written;
    CXSourceLocation end = clang_getRangeEnd(node->extent);
    unit_offset(unit, clang_getRangeStart(node->extent), &span.begin);
    unit_offset(unit, end, &span.end);
    clang_getFileLocation(end, NULL, NULL, NULL, &written);
    if (written != span.end || span.end <= span.begin) /* it ends in a macro's argument */
        span.end = skip_parentheses(code, skip_word(code, span.end));
    return span;
}

/* The first of `stops` outside brackets, or `limit`. */
static size_t find_outside_brackets(const char *code, size_t at, size_t limit, const char *stops)
{
    for (int depth = 0; at < limit && (depth > 0 || !strchr(stops, code[at])); at++)
        depth += (strchr("([{", code[at]) != NULL) - (strchr(")]}", code[at]) != NULL);
    return at;
}

static Span value_span(const Unit *unit, const char *code, const Declarator *declarator, Span item)
{
    Span value = extent_of(unit, code, declarator->value);
    if (declarator->node->kind == CXCursor_FunctionDecl)
        return code[value.begin] == '{' && code[value.end - 1] == '}' ? value : (Span){0};
    size_t begin = value.begin;
    while (begin > declarator->written_name.end && code[begin] != '=')
        begin--;
    size_t end = find_outside_brackets(code, begin, item.end, ",;");
    if (code[begin] != '=' || end == item.end || end < value.end)
        return (Span){0};
    while (unit->source.text[begin - 1] == ' ')
        begin--;
    return (Span){begin, end};
}

static Declarator read_declarator(const Unit *unit, const char *code, const Node *node)
{
    Declarator declarator = {.node = node, .name = cursor_name(unit->arena, node->cursor)};
    declarator.value = node->function ? node->function->body : node_initializer(node);
    size_t at;
    unit_offset(unit, clang_getCursorLocation(node->cursor), &at);
    if (word_is_at(code, at, declarator.name))
        declarator.written_name = (Span){at, skip_word(code, at)};
    return declarator;
}

/* A macro may hold the semicolon, and one after a function is an item of its own. */
static size_t item_end(const char *code, const Item *item, size_t limit)
{
    if (item->declarators.items[item->declarators.count - 1].node->function || code[item->span.end - 1] == ';')
        return item->span.end;
    size_t semicolon = find_outside_brackets(code, item->span.end, limit, ";");
    return semicolon < limit ? semicolon + 1 : item->span.end;
}

/* Branches that are not taken stay in the file, and so do pragmas other than those about the next function. */
static Span margins_of(const Unit *unit, const UnseenText *unseen, Span span, size_t begin)
{
    FOR_EACH (part, unseen->parts) {
        bool stays = part->kind != UNSEEN_PRAGMA ||
                     (unit->source.text[part->span.begin] != '#' && !words_contain(part->words, "declare") &&
                      !words_contain(part->words, "threadprivate"));
        if (stays && begin < part->span.end && part->span.end <= span.begin)
            begin = part->span.end;
    }
    FOR_EACH (directive, unit->source.directives)
        if (directive->span.begin < begin && begin < directive->span.end)
            begin = directive->span.end;
    size_t end = span.end + strspn(unseen->code + span.end, " \t\r");
    return (Span){begin, unseen->code[end] == '\n' || !unseen->code[end] ? end : span.end};
}

ItemList find_items(const Unit *unit, const UnseenText *unseen, NodeList declarations)
{
    const char *code = unseen->code;
    ItemList items = {0};
    FOR_EACH (node, declarations) {
        Item item = {.span = extent_of(unit, code, *node)};
        PUSH(unit->arena, item.declarators, read_declarator(unit, code, *node));
        /* A struct comes before the declaration that it stands in. */
        while (items.count > 0 && item.span.begin < items.items[items.count - 1].span.end) {
            Item earlier = items.items[--items.count];
            FOR_EACH (declarator, item.declarators)
                PUSH(unit->arena, earlier.declarators, *declarator);
            earlier.span.begin = item.span.begin < earlier.span.begin ? item.span.begin : earlier.span.begin;
            earlier.span.end = item.span.end > earlier.span.end ? item.span.end : earlier.span.end;
            item = earlier;
        }
        PUSH(unit->arena, items, item);
    }

    for (int i = 0; i < items.count; i++) {
        Item *item = &items.items[i];
        item->span.end = item_end(code, item, i + 1 < items.count ? item[1].span.begin : unit->source.length);
        item->margins = margins_of(unit, unseen, item->span, i > 0 ? item[-1].margins.end : 0);
        FOR_EACH (declarator, item->declarators)
            if (declarator->value && declarator->written_name.end > 0)
                declarator->value_span = value_span(unit, code, declarator, item->span);
    }
    return items;
}
