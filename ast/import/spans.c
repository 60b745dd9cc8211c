/* Maps nodes back to text. A macro may hold half of a statement, or several, so a span counts only if every neighbour
 * of its statements is seen to lie outside it. */
#include "ast/import/spans.h"

#include <string.h>

/* libclang moves an end inside a macro to the end of the macro's use, unless the last token is an argument. */
static bool ends_in_argument(const Node *node)
{
    unsigned expansion, written;
    clang_getExpansionLocation(clang_getRangeEnd(node->extent), NULL, NULL, NULL, &expansion);
    clang_getFileLocation(clang_getRangeEnd(node->extent), NULL, NULL, NULL, &written);
    return expansion != written;
}

bool node_span(const Unit *unit, const Node *node, Span *span)
{
    if (!unit_offset(unit, clang_getRangeStart(node->extent), &span->begin) ||
        !unit_offset(unit, clang_getRangeEnd(node->extent), &span->end))
        return false;
    if (ends_in_argument(node))
        span->end = skip_parentheses(unit->source.code, skip_word(unit->source.code, span->end));
    return span->begin < span->end;
}

/* The extents of expressions and of some statements stop short of their semicolon. */
static bool lacks_semicolon(const Node *statement)
{
    switch (statement->kind) {
    case CXCursor_CompoundStmt:
    case CXCursor_DeclStmt:
    case CXCursor_NullStmt:
        return false;
    case CXCursor_ForStmt:
    case CXCursor_WhileStmt:
    case CXCursor_IfStmt:
    case CXCursor_SwitchStmt:
    case CXCursor_CaseStmt:
    case CXCursor_DefaultStmt:
    case CXCursor_LabelStmt:
        return lacks_semicolon(node_child(statement, -1));
    default:
        return true;
    }
}

static bool statement_span(const Unit *unit, const Node *statement, Span *span)
{
    if (!node_span(unit, statement, span))
        return false;
    size_t next = skip_blanks(unit->source.code, span->end);
    if (lacks_semicolon(statement) && unit->source.code[next] == ';')
        span->end = next + 1;
    return true;
}

static const Node *sibling(const Node *node, int distance)
{
    NodeList siblings = node->parent->children;
    for (int i = 0; i < siblings.count; i++)
        if (siblings.items[i] == node && i + distance >= 0 && i + distance < siblings.count)
            return siblings.items[i + distance];
    return NULL;
}

/* Where the last token before the statement ends. */
static bool find_lower_limit(const Unit *unit, const Node *statement, size_t *limit)
{
    const char *code = unit->source.code;
    const Node *parent = statement->parent, *previous = sibling(statement, -1);
    bool is_else = parent->kind == CXCursor_IfStmt && statement != node_child(parent, 1);
    Span span;
    if (previous && (is_else || parent->kind == CXCursor_CompoundStmt)) {
        if (!statement_span(unit, previous, &span))
            return false;
        size_t next = skip_blanks(code, span.end);
        *limit = is_else ? skip_word(code, next) : span.end;
        return !is_else || word_is_at(code, next, "else");
    }
    if (!node_span(unit, parent, &span))
        return false;
    if (node_is_case(parent) || parent->kind == CXCursor_LabelStmt) {
        Span value = {span.begin, span.begin};
        if (previous && !node_span(unit, previous, &value))
            return false;
        *limit = value.end + strcspn(code + value.end, ":") + 1;
        return true;
    }
    *limit = code[span.begin] == '{' ? span.begin + 1 : skip_parentheses(code, skip_word(code, span.begin));
    return parent->kind == CXCursor_CompoundStmt || !previous ||
           (node_span(unit, previous, &span) && span.end <= *limit);
}

/* Whether the statement's text is complete at `end`, and holds nothing that follows it. */
static bool ends_cleanly(const Unit *unit, const Node *statement, size_t end)
{
    const char *code = unit->source.code;
    const Node *parent = statement->parent, *next = sibling(statement, 1);
    size_t following = skip_blanks(code, end);
    bool is_closed = code[end - 1] == ';' || (code[end - 1] == '}' && !lacks_semicolon(statement));
    Span span;
    if (next && parent->kind != CXCursor_CompoundStmt)
        return word_is_at(code, following, parent->kind == CXCursor_DoStmt ? "while" : "else");
    if (next)
        return node_span(unit, next, &span) && (is_closed ? span.begin >= end : span.begin == following);
    if (parent->kind == CXCursor_CompoundStmt)
        return node_span(unit, parent, &span) && (is_closed ? span.end > end : span.end == following + 1);
    return is_closed || ends_cleanly(unit, parent, end);
}

/* The first directive that keeps the span from being wrapped in braces, or NULL. */
static const Directive *directive_in_the_way(const Source *source, Span span)
{
    const Directive *opening = NULL;
    int depth = 0;
    FOR_EACH (directive, source->directives) {
        if (directive->span.begin < span.begin || directive->span.begin >= span.end)
            continue;
        if (directive->kind == DIRECTIVE_IF && depth++ == 0)
            opening = directive;
        bool continues = directive->kind == DIRECTIVE_ELSE || directive->kind == DIRECTIVE_ENDIF;
        if (directive->kind == DIRECTIVE_OTHER || (continues && depth == 0))
            return directive;
        depth -= directive->kind == DIRECTIVE_ENDIF;
    }
    return depth > 0 ? opening : NULL;
}

/* Whatever stands between two statements expands to pragmas or to nothing, and belongs to the second. */
static size_t begin_with_pragmas(const Source *source, size_t limit, Span span)
{
    size_t macro = skip_blanks(source->code, limit), begin = span.begin;
    if (macro < begin && !directive_in_the_way(source, (Span){macro, span.end}))
        begin = macro;
    bool has_pragma = macro < span.begin;
    for (int i = source->directives.count - 1; i >= 0; i--) {
        const Directive *directive = &source->directives.items[i];
        size_t at = directive->span.begin;
        if (at < limit || at >= span.begin)
            continue;
        has_pragma |= directive->kind == DIRECTIVE_PRAGMA;
        if (has_pragma && at < begin && !directive_in_the_way(source, (Span){at, span.end}))
            begin = at;
    }
    return begin;
}

const char *run_span(const Unit *unit, Run run, Span *span, const Node **culprit)
{
    static const char in_macro[] = "its text is only a part of a macro's expansion or of an included file";
    Span first, last;
    size_t limit;
    *culprit = run.first;
    if (!statement_span(unit, run.first, &first) || !find_lower_limit(unit, run.first, &limit) || limit > first.begin)
        return in_macro;
    *culprit = run.last;
    if (!statement_span(unit, run.last, &last) || !ends_cleanly(unit, run.last, last.end))
        return in_macro;

    *span = (Span){first.begin, last.end};
    const Directive *directive = directive_in_the_way(&unit->source, *span);
    if (!directive) {
        span->begin = begin_with_pragmas(&unit->source, limit, *span);
        return NULL;
    }
    FOR_EACH (statement, run.first->parent->children)
        if (run_contains(run, *statement) && node_span(unit, *statement, &last) && last.end > directive->span.begin) {
            *culprit = *statement;
            break;
        }
    return directive->kind == DIRECTIVE_OTHER ? "its text holds a #define, an #include or the like"
                                              : "its text holds only a part of an #if";
}

/* The two semicolons of a `for` that is written out at `begin`. */
static bool find_semicolons(const char *code, size_t begin, size_t semicolons[2])
{
    if (!word_is_at(code, begin, "for"))
        return false;
    int count = 0;
    size_t end = skip_parentheses(code, skip_word(code, begin));
    for (size_t at = begin; at < end; at++)
        if (code[at] == ';' && count++ < 2)
            semicolons[count - 1] = at;
    return count == 2;
}

bool loop_header(const Unit *unit, const Node *loop, LoopHeader *header)
{
    *header = (LoopHeader){0};
    if (loop->kind != CXCursor_ForStmt) {
        header->condition = node_child(loop, loop->kind == CXCursor_DoStmt ? 1 : 0);
        return true;
    }

    /* libclang leaves out the empty parts, so the text must say which ones are there. */
    const Node **parts[] = {&header->start, &header->condition, &header->step};
    int count = loop->children.count - 1;
    size_t begin, semicolons[2];
    bool is_written = unit_offset(unit, clang_getRangeStart(loop->extent), &begin) &&
                      find_semicolons(unit->source.code, begin, semicolons);
    for (int i = 0; i < count; i++) {
        const Node *part = node_child(loop, i);
        if (count == COUNT_OF(parts))
            *parts[i] = part;
        else if (is_written && unit_offset(unit, clang_getRangeStart(part->extent), &begin))
            *parts[(begin > semicolons[0]) + (begin > semicolons[1])] = part;
        else
            return false;
    }
    return true;
}
