/* libclang reads the file as clang does without OpenMP, but gcc may be the one that compiles it. */
#include "ast/import/unseen.h"

#include <string.h>

typedef struct {
    const char *name, *text;
} Macro;

typedef LIST(Macro) MacroList;

bool words_contain(StringList words, const char *word)
{
    FOR_EACH (known, words)
        if (strcmp(*known, word) == 0)
            return true;
    return false;
}

static void add_words(Arena *arena, StringList *words, const char *text)
{
    for (size_t at = 0, end; text[at]; at = end > at ? end : at + 1) {
        end = skip_word(text, at);
        const char *word = end > at ? arena_string(arena, text + at, end - at) : NULL;
        if (word && !words_contain(*words, word))
            PUSH(arena, *words, word);
    }
}

StringList words_in(Arena *arena, const char *text)
{
    StringList words = {0};
    add_words(arena, &words, text);
    return words;
}

static StringList with_macros(Arena *arena, MacroList macros, StringList words)
{
    for (int i = 0; i < words.count; i++)
        FOR_EACH (macro, macros)
            if (strcmp(macro->name, words.items[i]) == 0)
                add_words(arena, &words, macro->text);
    return words;
}

static bool holds_any(const char *text, const char *const *parts, int count)
{
    for (int i = 0; i < count; i++)
        if (strstr(text, parts[i]))
            return true;
    return false;
}

bool names_instructions(const char *text)
{
    static const char *const PREFIXES[] = {"__AVX",
                                           "__SSE",
                                           "__SSSE",
                                           "__FMA",
                                           "__F16C",
                                           "__BMI",
                                           "__POPCNT",
                                           "__LZCNT",
                                           "__MOVBE",
                                           "__AES",
                                           "__VAES",
                                           "__SHA",
                                           "__ADX",
                                           "__GFNI",
                                           "__PCLMUL",
                                           "__VPCLMUL",
                                           "__AMX",
                                           "__XOP",
                                           "__CRC32",
                                           "__RDRND",
                                           "__ARM_",
                                           "__tune_",
                                           "FP_FAST_FMA",
                                           "__BIGGEST_ALIGNMENT__",
                                           "__GCC_HAVE_SYNC_COMPARE_AND_SWAP_16"};
    return holds_any(text, PREFIXES, COUNT_OF(PREFIXES));
}

static bool may_differ(Arena *arena, MacroList macros, const char *condition)
{
    static const char *const PREFIXES[] = {"__clang", "__llvm", "__GNUC", "__has_", "_OPENMP", "__OPTIMIZE"};
    StringList words = with_macros(arena, macros, words_in(arena, condition));
    FOR_EACH (word, words)
        if (holds_any(*word, PREFIXES, COUNT_OF(PREFIXES)) || names_instructions(*word))
            return true;
    return false;
}

static const char *text_of(const Unit *unit, const char *text, Span span)
{
    return arena_string(unit->arena, text + span.begin, span.end - span.begin);
}

/* A pragma's words are inside a literal. */
static MacroList read_macros(const Unit *unit)
{
    MacroList macros = {0};
    FOR_EACH (directive, unit->source.directives)
        if (directive_is(&unit->source, directive, "define")) {
            size_t begin = skip_blanks(directive->text, 0), end = skip_word(directive->text, begin);
            Span rest = {directive->span.end - strlen(directive->text + end), directive->span.end};
            const char *text = strchr(directive->text, '"') ? text_of(unit, unit->source.text, rest) : NULL;
            PUSH(unit->arena, macros,
                 (Macro){text_of(unit, directive->text, (Span){begin, end}), text ? text : directive->text + end});
        }
    return macros;
}

/* Whether any condition of the #if that the branch belongs to, up to the branch's end, may come out otherwise. */
static bool may_be_taken(const Unit *unit, MacroList macros, Span branch)
{
    const Directive *first = unit->source.directives.items;
    int at = 0, count = unit->source.directives.count;
    while (at < count && first[at].span.begin < branch.end)
        at++;
    /* The last directive is the #else, #elif or #endif that ends it. */
    for (int depth = 0, last = at - 1; --at >= 0;) {
        DirectiveKind kind = first[at].kind;
        depth += kind == DIRECTIVE_ENDIF && at != last;
        if (depth == 0 && (kind == DIRECTIVE_IF || kind == DIRECTIVE_ELSE) &&
            may_differ(unit->arena, macros, first[at].text))
            return true;
        if (kind == DIRECTIVE_IF && depth-- == 0)
            break;
    }
    return false;
}

static Unseen read_branch(const Unit *unit, MacroList macros, Span span)
{
    if (!may_be_taken(unit, macros, span))
        return (Unseen){.kind = UNSEEN_DEAD, .span = span};
    StringList words = words_in(unit->arena, text_of(unit, unit->source.code, span));
    FOR_EACH (directive, unit->source.directives)
        if (span.begin < directive->span.begin && directive->span.end < span.end &&
            directive_is(&unit->source, directive, "define"))
            add_words(unit->arena, &words, directive->text);
    return (Unseen){UNSEEN_BRANCH, span, with_macros(unit->arena, macros, words)};
}

static bool is_dead(const UnseenText *unseen, size_t offset)
{
    FOR_EACH (part, unseen->parts)
        if (part->kind == UNSEEN_DEAD && part->span.begin <= offset && offset < part->span.end)
            return true;
    return false;
}

static void find_pragmas(const Unit *unit, MacroList macros, UnseenText *unseen)
{
    Arena *arena = unit->arena;
    FOR_EACH (directive, unit->source.directives)
        if (directive->kind == DIRECTIVE_PRAGMA && find_word(directive->text, "omp") &&
            !is_dead(unseen, directive->span.begin))
            PUSH(
                arena, unseen->parts,
                (Unseen){UNSEEN_PRAGMA, directive->span, with_macros(arena, macros, words_in(arena, directive->text))});

    StringList names = words_in(arena, "_Pragma");
    for (int i = 0; i < names.count; i++)
        FOR_EACH (macro, macros)
            if (find_word(macro->text, names.items[i]))
                add_words(arena, &names, macro->name);
    const char *code = unseen->code;
    FOR_EACH (name, names)
        for (const char *use = find_word(code, *name); use; use = find_word(use + 1, *name)) {
            Span span = {(size_t)(use - code), skip_parentheses(code, (size_t)(use - code) + strlen(*name))};
            StringList words = words_in(arena, text_of(unit, unit->source.text, span));
            PUSH(arena, unseen->parts, (Unseen){UNSEEN_PRAGMA, span, with_macros(arena, macros, words)});
        }
}

UnseenText find_unseen_text(const Unit *unit)
{
    MacroList macros = read_macros(unit);
    char *code = arena_string(unit->arena, unit->source.code, unit->source.length);
    UnseenText unseen = {.code = code};
    CXSourceRangeList *skipped = clang_getSkippedRanges(unit->translation, unit->file);
    for (unsigned i = 0; i < skipped->count; i++) {
        Span span;
        if (!unit_offset(unit, clang_getRangeStart(skipped->ranges[i]), &span.begin) ||
            !unit_offset(unit, clang_getRangeEnd(skipped->ranges[i]), &span.end))
            continue;
        PUSH(unit->arena, unseen.parts, read_branch(unit, macros, span));
        for (size_t at = span.begin; at < span.end; at++)
            code[at] = code[at] == '\n' ? '\n' : ' ';
    }
    clang_disposeSourceRangeList(skipped);
    find_pragmas(unit, macros, &unseen);
    return unseen;
}
