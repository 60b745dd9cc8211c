/* libclang lists each time that the preprocessor entered a file, in order and with its depth. A header of the user's
 * takes the place of the #include that entered it, and one that a guard or `#pragma once` kept out is removed. */
#include "ast/import/flat_file.h"

#include "ast/text.h"

#include <string.h>

typedef struct {
    CXFile file, includer; /* no includer for -include and -imacros */
    size_t offset;         /* within the #include */
    unsigned depth;
} Inclusion;

typedef LIST(Inclusion) InclusionList;

typedef struct {
    const Unit *unit;
    FlatFile flat;
    Text text;
    Span definition;
    InclusionList entered;
    InclusionList written; /* every active #include, even if it entered nothing */
    int next;              /* in `entered` */
    int main_line;
    bool only_macros;
} Flattener;

static CXSourceLocation location_at(const Unit *unit, CXFile file, size_t offset)
{
    return clang_getLocationForOffset(unit->translation, file, (unsigned)offset);
}

int presumed_line(const Unit *unit, CXFile file, size_t offset)
{
    unsigned line = 0;
    clang_getPresumedLocation(location_at(unit, file, offset), NULL, &line, NULL);
    return (int)line;
}

bool flat_file_holds(const FlatFile *flat, CXFile file)
{
    FOR_EACH (held, flat->files)
        if (clang_File_isEqual(*held, file))
            return true;
    return false;
}

static Inclusion inclusion_at(CXFile file, CXSourceLocation location, unsigned depth)
{
    Inclusion inclusion = {.file = file, .depth = depth};
    unsigned offset = 0;
    clang_getExpansionLocation(location, &inclusion.includer, NULL, NULL, &offset);
    inclusion.offset = offset;
    return inclusion;
}

/* All that a system header includes is the system's too. */
static void note_entry(CXFile file, CXSourceLocation *stack, unsigned depth, CXClientData data)
{
    Flattener *flattener = data;
    const Unit *unit = flattener->unit;
    if (depth == 0)
        return;
    Inclusion inclusion = inclusion_at(file, stack[0], depth);
    if (inclusion.includer && !flat_file_holds(&flattener->flat, inclusion.includer))
        return;
    PUSH(unit->arena, flattener->entered, inclusion);
    if (!clang_Location_isInSystemHeader(location_at(unit, file, 0)))
        PUSH(unit->arena, flattener->flat.files, file);
}

static bool stands_in(const Inclusion *inclusion, CXFile file, Span span)
{
    return inclusion->includer && clang_File_isEqual(inclusion->includer, file) && span.begin <= inclusion->offset &&
           inclusion->offset <= span.end;
}

static bool is_needless(const Flattener *flattener, CXFile file, const Source *source, const Directive *directive)
{
    if (directive->kind == DIRECTIVE_PRAGMA)
        return word_is_at(directive->text, skip_blanks(directive->text, 0), "once") ||
               find_word(directive->text, "system_header");
    if (directive_is(source, directive, "define"))
        return false;
    FOR_EACH (inclusion, flattener->written)
        if (stands_in(inclusion, file, directive->span))
            return flat_file_holds(&flattener->flat, inclusion->file);
    return false;
}

static bool includes_absolute_path(const Source *source, const Directive *directive)
{
    const char *name = source->text + directive->span.end - strlen(directive->text) + skip_blanks(directive->text, 0);
    return directive_is(source, directive, "include") && (*name == '"' || *name == '<') && name[1] == '/';
}

static int physical_line(const Unit *unit, CXFile file, size_t offset)
{
    return unit_location(unit, location_at(unit, file, offset)).line;
}

static void copy_piece(Flattener *flattener, const Inclusion *inclusion, const Source *source, Span span)
{
    const Unit *unit = flattener->unit;
    Text *text = &flattener->text;
    if (flattener->flat.marks_lines)
        text_add(text, "\n#line %d\n", presumed_line(unit, inclusion->file, span.begin));

    Provenance provenance = {text->length, physical_line(unit, inclusion->file, span.begin), NULL,
                             flattener->main_line};
    Span definition = flattener->definition;
    if (inclusion->depth > 0) {
        const char *path = take_string(unit->arena, clang_getFileName(inclusion->file)), *slash = strrchr(path, '/');
        provenance.header = slash ? slash + 1 : path;
    } else if (span.begin <= definition.begin && definition.end <= span.end) {
        flattener->flat.definition =
            (Span){text->length + definition.begin - span.begin, text->length + definition.end - span.begin};
    }
    PUSH(unit->arena, flattener->flat.provenances, provenance);
    text_add_raw(text, source->text + span.begin, span.end - span.begin);
}

static const Inclusion *next_entry(const Flattener *flattener)
{
    return flattener->next < flattener->entered.count ? &flattener->entered.items[flattener->next] : NULL;
}

static void write_file(Flattener *flattener, const Inclusion *inclusion)
{
    const Unit *unit = flattener->unit;
    Source source = unit->source;
    if (!clang_File_isEqual(inclusion->file, unit->file)) {
        size_t length = 0;
        const char *contents = clang_getFileContents(unit->translation, inclusion->file, &length);
        source = source_scan(unit->arena, contents ? arena_string(unit->arena, contents, length) : "");
    }
    size_t done = byte_order_mark_length(source.text);
    FOR_EACH (directive, source.directives) {
        const Inclusion *inner = next_entry(flattener);
        bool enters = inner && inner->depth > inclusion->depth && stands_in(inner, inclusion->file, directive->span);
        flattener->next += enters;
        bool is_written_in = enters && flat_file_holds(&flattener->flat, inner->file);
        bool is_removed = is_written_in || is_needless(flattener, inclusion->file, &source, directive);
        if (flattener->only_macros)
            done = directive->span.begin;
        if (is_removed || includes_absolute_path(&source, directive)) {
            copy_piece(flattener, inclusion, &source, (Span){done, directive->span.begin});
            done = directive->span.end;
            if (inclusion->depth == 0)
                flattener->main_line = physical_line(unit, inclusion->file, directive->span.begin);
            if (is_written_in)
                write_file(flattener, inner);
            else if (!is_removed)
                text_add(&flattener->text, "#error \"a header that was named by its absolute path is missing\"");
        } else if (flattener->only_macros) {
            copy_piece(flattener, inclusion, &source, directive->span);
            text_add(&flattener->text, "\n");
        }
    }
    if (!flattener->only_macros)
        copy_piece(flattener, inclusion, &source, (Span){done, source.length});
    if (inclusion->depth > 0)
        text_add(&flattener->text, "\n");
}

/* Those of -imacros come first, whatever the order of the flags. */
static void write_forced_headers(Flattener *flattener, StringList flags)
{
    int macro_files = 0;
    FOR_EACH (flag, flags)
        macro_files += strncmp(*flag, "-imacros", strlen("-imacros")) == 0;
    for (const Inclusion *header; (header = next_entry(flattener)) && !header->includer; macro_files--) {
        flattener->next++;
        flattener->only_macros = macro_files > 0;
        if (flat_file_holds(&flattener->flat, header->file)) {
            write_file(flattener, header);
            continue;
        }
        FOR_EACH (cursor, flattener->unit->declarations)
            if (cursor->kind == CXCursor_InclusionDirective &&
                clang_File_isEqual(clang_getIncludedFile(*cursor), header->file)) {
                text_add(&flattener->text, "#include <%s>\n", cursor_name(flattener->unit->arena, *cursor));
                break;
            }
    }
    flattener->only_macros = false;
}

FlatFile flatten_file(const Unit *unit, StringList flags, Span definition, bool marks_lines)
{
    Flattener flattener = {.unit = unit,
                           .flat.marks_lines = marks_lines,
                           .text.arena = unit->arena,
                           .definition = definition,
                           .main_line = 1};
    PUSH(unit->arena, flattener.flat.files, unit->file);
    clang_getInclusions(unit->translation, note_entry, &flattener);
    FOR_EACH (cursor, unit->declarations)
        if (cursor->kind == CXCursor_InclusionDirective && !cursor_is_in_system_header(*cursor))
            PUSH(unit->arena, flattener.written,
                 inclusion_at(clang_getIncludedFile(*cursor), clang_getCursorLocation(*cursor), 0));
    write_forced_headers(&flattener, flags);
    write_file(&flattener, &(Inclusion){.file = unit->file});
    flattener.flat.text = text_string(&flattener.text);
    return flattener.flat;
}

const char *flat_file_remark(Arena *arena, const FlatFile *flat, size_t offset, const char *message)
{
    Provenance from = {.line = 1};
    FOR_EACH (provenance, flat->provenances)
        if (provenance->offset <= offset)
            from = *provenance;
    for (size_t at = from.offset; at < offset; at++)
        from.line += flat->text[at] == '\n';
    if (from.header)
        return arena_format(arena, "line %d: in %s:%d, %s", from.included_at, from.header, from.line, message);
    return arena_format(arena, "line %d: %s", from.line, message);
}
