/* libclang does not show what a macro expands to, so the macros that lead to __LINE__ are found from their definitions.
 * Those of the system's headers do not count: assert() only prints the number, beside the name of the file. */
#include "ast/import/line_numbers.h"

#include "ast/text.h"

#include <ctype.h>
#include <string.h>

typedef struct {
    const char *name, *text; /* the text is NULL once the macro is known to lead there */
} Macro;

static const char *macro_text(const Unit *unit, CXCursor definition)
{
    Text text = {.arena = unit->arena};
    CXToken *tokens = NULL;
    unsigned count = 0;
    clang_tokenize(unit->translation, clang_getCursorExtent(definition), &tokens, &count);
    for (unsigned i = 1; i < count; i++)
        if (clang_getTokenKind(tokens[i]) == CXToken_Identifier || clang_getTokenKind(tokens[i]) == CXToken_Keyword)
            text_add(&text, "%s ", take_string(unit->arena, clang_getTokenSpelling(unit->translation, tokens[i])));
    clang_disposeTokens(unit->translation, tokens, count);
    return text_string(&text);
}

static StringList names_for_the_line(const Unit *unit)
{
    Arena *arena = unit->arena;
    LIST(Macro) macros = {0};
    FOR_EACH (cursor, unit->declarations)
        if (cursor->kind == CXCursor_MacroDefinition && !cursor_is_in_system_header(*cursor))
            PUSH(arena, macros, (Macro){cursor_name(arena, *cursor), macro_text(unit, *cursor)});

    StringList names = {0};
    PUSH(arena, names, "__LINE__");
    PUSH(arena, names, "__builtin_LINE");
    for (int next = 0; next < names.count; next++)
        FOR_EACH (macro, macros)
            if (macro->text && find_word(macro->text, names.items[next])) {
                PUSH(arena, names, macro->name);
                macro->text = NULL;
            }
    return names;
}

static bool mentions_any(const char *code, StringList names)
{
    FOR_EACH (name, names)
        if (find_word(code, *name))
            return true;
    return false;
}

static LineStart line_start(const Unit *unit, size_t offset)
{
    CXSourceLocation start = clang_getLocationForOffset(unit->translation, unit->file, (unsigned)offset);
    unsigned number = 0;
    clang_getPresumedLocation(start, NULL, &number, NULL);
    return (LineStart){offset, (int)number};
}

void read_line_numbers(const Unit *unit, Program *program)
{
    StringList names = names_for_the_line(unit);
    const char *code = unit->source.code;
    Span span = program->definition;
    program->lines.used = mentions_any(code, names);
    if (!program->lines.used)
        return;
    program->lines.used_inside =
        mentions_any(arena_string(unit->arena, code + span.begin, span.end - span.begin), names);
    for (size_t at = span.begin; at <= span.end; at++)
        if (at == span.begin || unit->source.text[at - 1] == '\n')
            PUSH(unit->arena, program->lines.starts, line_start(unit, at));
}

bool has_line_directive(const Source *source)
{
    FOR_EACH (directive, source->directives) {
        const char *name = source->text + skip_blanks(source->text, directive->span.begin + 1);
        if (word_is_at(name, 0, "line") || isdigit((unsigned char)*name))
            return true;
    }
    return false;
}
