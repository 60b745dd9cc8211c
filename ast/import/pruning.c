/* One pass over the text, which copies or skips each piece. A definition cannot simply be made `extern`: it may be
 * static, share its line, or define its own type. So it loses its value and its name, and only lends its type to a new
 * declaration that follows it. */
#include "ast/import/pruning.h"

#include "ast/text.h"

#include <string.h>

typedef struct {
    const Unit *unit;
    const Reach *reach;
    bool marks_lines;
    Text text;
    size_t at;        /* all before this has been copied or skipped */
    int directive;    /* the first that is not before `at` */
    bool is_broken;   /* what comes next needs a line of its own, and that line's number */
    bool keeps_hints; /* the next item is a function that is copied */
} Writer;

/* A file-scope pragma about a variable or a function would not compile without it. */
static bool is_orphan(const Writer *writer, const Directive *directive)
{
    const char *text = directive->text;
    if (directive->kind != DIRECTIVE_PRAGMA || !find_word(text, "omp"))
        return false;
    if (!find_word(text, "declare"))
        return find_word(text, "threadprivate") != NULL;
    if (find_word(text, "target"))
        return strchr(text, '(') != NULL;
    return !writer->keeps_hints && (find_word(text, "simd") || find_word(text, "variant"));
}

static bool outlasts_function(const Directive *directive)
{
    const char *text = directive->text;
    return directive->kind != DIRECTIVE_PRAGMA || find_word(text, "push_macro") || find_word(text, "pop_macro") ||
           find_word(text, "pack") || find_word(text, "diagnostic");
}

static const Directive *next_directive(Writer *writer, size_t end)
{
    const Source *source = &writer->unit->source;
    if (writer->directive == source->directives.count || source->directives.items[writer->directive].span.begin >= end)
        return NULL;
    return &source->directives.items[writer->directive++];
}

static void start_line(Writer *writer)
{
    if (writer->text.length > 0 && writer->text.data[writer->text.length - 1] != '\n')
        text_add(&writer->text, "\n");
}

static void mend(Writer *writer)
{
    const Unit *unit = writer->unit;
    if (writer->is_broken && (writer->marks_lines || unit->source.text[writer->at] != '\n'))
        start_line(writer);
    if (writer->is_broken && writer->marks_lines)
        text_add(&writer->text, "#line %d\n", presumed_line(unit, unit->file, writer->at));
    writer->is_broken = false;
}

static void copy_plainly(Writer *writer, size_t end)
{
    if (end <= writer->at)
        return;
    mend(writer);
    text_add_raw(&writer->text, writer->unit->source.text + writer->at, end - writer->at);
    writer->at = end;
}

static void copy_to(Writer *writer, size_t end)
{
    for (const Directive *directive; (directive = next_directive(writer, end));)
        if (is_orphan(writer, directive)) {
            copy_plainly(writer, directive->span.begin);
            writer->at = directive->span.end;
            writer->is_broken = true;
        }
    copy_plainly(writer, end);
}

static void skip_to(Writer *writer, size_t end, bool is_inside_item)
{
    const char *source = writer->unit->source.text;
    for (const Directive *directive; (directive = next_directive(writer, end));)
        if (is_inside_item ? outlasts_function(directive) : !is_orphan(writer, directive)) {
            writer->at = directive->span.begin;
            writer->is_broken = true;
            copy_plainly(writer, directive->span.end);
            writer->is_broken = true;
        }
    writer->is_broken |= writer->marks_lines && memchr(source + writer->at, '\n', end - writer->at);
    writer->at = end;
}

static void insert(Writer *writer, const char *text)
{
    if (writer->is_broken)
        start_line(writer);
    text_add(&writer->text, "%s", text + (writer->is_broken && *text == ' '));
}

static void insert_line(Writer *writer, const char *line)
{
    writer->is_broken = true;
    insert(writer, line);
}

static void drop_item(Writer *writer, const Item *item)
{
    copy_to(writer, item->margins.begin);
    skip_to(writer, item->span.begin, false);
    skip_to(writer, item->margins.end, true);
    writer->is_broken = true;
    FOR_EACH (declarator, item->declarators)
        if (node_is_tag(declarator->node))
            insert_line(writer, arena_format(writer->text.arena, "%s %s;",
                                             declarator->node->kind == CXCursor_UnionDecl ? "union" : "struct",
                                             declarator->name));
}

/* NULL if the declarator stays as it is. */
static const Entity *entity_set_aside(const Writer *writer, const Declarator *declarator)
{
    const Entity *entity = node_declares_object(declarator->node) ? find_entity(writer->reach, declarator->name) : NULL;
    return entity && is_set_aside(writer->text.arena, entity) ? entity : NULL;
}

static void set_aside(Writer *writer, const Declarator *declarator)
{
    const char *code = writer->unit->source.code;
    copy_to(writer, declarator->written_name.begin);
    mend(writer);
    insert(writer, SET_ASIDE_PREFIX);
    if (declarator->value_span.end == 0)
        return;
    size_t bracket = skip_blanks(code, declarator->written_name.end);
    if (code[bracket] == '[' && code[skip_blanks(code, bracket + 1)] == ']') {
        copy_to(writer, bracket + 1);
        insert(writer, arena_format(writer->text.arena, "%lld", clang_getArraySize(declarator->node->type)));
    }
    copy_to(writer, declarator->value_span.begin);
    skip_to(writer, declarator->value_span.end, true);
    if (declarator->node->function)
        insert(writer, ";");
}

static const char *external_declaration(Arena *arena, const char *type, const char *name)
{
    return arena_format(arena, " extern __typeof__(%s) %s __attribute__((__visibility__(\"default\")));", type, name);
}

/* A name that a macro makes is changed by another macro. */
static void keep_item(Writer *writer, const Item *item)
{
    Arena *arena = writer->text.arena;
    copy_to(writer, item->span.begin);
    FOR_EACH (declarator, item->declarators)
        if (declarator->written_name.end == 0 && entity_set_aside(writer, declarator))
            insert_line(writer,
                        arena_format(arena, "#define %s " SET_ASIDE_PREFIX "%s", declarator->name, declarator->name));
    FOR_EACH (declarator, item->declarators)
        if (declarator->written_name.end > 0 && entity_set_aside(writer, declarator))
            set_aside(writer, declarator);
    copy_to(writer, item->span.end);
    FOR_EACH (declarator, item->declarators) {
        const Entity *entity = entity_set_aside(writer, declarator);
        if (entity && declarator->written_name.end == 0)
            insert_line(writer, arena_format(arena, "#undef %s", entity->name));
        if (entity && entity->role != ROLE_UNUSED)
            insert(writer,
                   external_declaration(arena, arena_format(arena, SET_ASIDE_PREFIX "%s", entity->name), entity->name));
    }
}

static bool is_macro(const Source *source, const char *name)
{
    FOR_EACH (directive, source->directives)
        if (directive_is(source, directive, "define") &&
            word_is_at(directive->text, skip_blanks(directive->text, 0), name))
            return true;
    return false;
}

/* An import may have been declared only inside a function. A function that is only `inline` has no code unless one of
 * its declarations is `extern`. */
static void add_last_declarations(Writer *writer)
{
    Arena *arena = writer->text.arena;
    FOR_EACH (each, writer->reach->entities) {
        const Entity *entity = *each;
        CXCursor declaration = entity->declaration;
        if (entity->role == ROLE_IMPORTED && is_macro(&writer->unit->source, entity->name))
            insert_line(writer, arena_format(arena, "#undef %s", entity->name));
        if (entity->role == ROLE_IMPORTED && entity->items.count == 0 && !cursor_is_in_system_header(declaration))
            insert_line(writer,
                        external_declaration(arena, take_string(arena, clang_getTypeSpelling(cursor_type(declaration))),
                                             entity->name));
        if (entity->role == ROLE_COPIED && entity->items.count > 0 && clang_Cursor_isFunctionInlined(declaration) &&
            clang_getCursorLinkage(declaration) == CXLinkage_External)
            insert_line(writer, arena_format(arena, "extern __typeof__(%s) %s;", entity->name, entity->name));
    }
}

static bool is_copied_function(const Reach *reach, const Item *item)
{
    const Declarator *last = &item->declarators.items[item->declarators.count - 1];
    return last->node->kind == CXCursor_FunctionDecl && find_entity(reach, last->name)->role == ROLE_COPIED;
}

void write_surroundings(const Unit *unit, const FlatFile *flat, const Reach *reach, Surroundings *surroundings)
{
    Writer writer = {.unit = unit, .reach = reach, .marks_lines = flat->marks_lines, .text.arena = unit->arena};
    for (int i = 0; i < reach->items.count; i++) {
        const Item *item = &reach->items.items[i];
        bool is_the_function = item->span.begin < flat->definition.end && flat->definition.begin < item->span.end;
        writer.keeps_hints = !is_the_function && is_copied_function(reach, item);
        if (is_the_function) {
            copy_to(&writer, flat->definition.begin);
            mend(&writer);
            surroundings->before = arena_format(unit->arena, "%s", text_string(&writer.text));
            skip_to(&writer, flat->definition.end, true);
            writer.text = (Text){.arena = unit->arena};
            writer.is_broken = writer.marks_lines;
            text_add(&writer.text, "%s", writer.marks_lines ? "\n" : "");
        } else if (reach->kept[i]) {
            keep_item(&writer, item);
        } else {
            drop_item(&writer, item);
        }
    }
    writer.keeps_hints = false;
    copy_to(&writer, unit->source.length);
    text_add(&writer.text, "\n");
    add_last_declarations(&writer);
    start_line(&writer);
    surroundings->after = text_string(&writer.text);
}
