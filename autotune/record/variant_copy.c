/* A variant is edited as text, since that is all that a config keeps of it. Only names and the drop-in function's head
 * change, so the code is still what was timed. */
#include "autotune/record/variant_copy.h"

#include "ast/import/source.h"
#include "ast/line_marks.h"

#include <string.h>

/* Text that other variants may have too. */
typedef struct {
    Span span;
    const char *key;
} Shared;

typedef LIST(Shared) SharedList;

static const char UNPREPARED[] = "    static int whet_prepared;\n";

static const char *last_occurrence(const char *text, const char *part)
{
    const char *last = NULL;
    for (const char *at = text; (at = strstr(at, part)); at++)
        last = at;
    return last;
}

/* The drop-in function up to its brace; empty if it is not found. */
static Span drop_in_head(Arena *arena, const Program *program, const char *variant)
{
    const char *release = last_occurrence(
        variant, arena_format(arena, "\nstatic void whet_%s_release(whet_context_1 *whet)\n{\n", program->name));
    const char *end = release ? strstr(release, "\n}\n\n") : NULL;
    const char *brace = end ? last_occurrence(end, "{\n    void *whet_arguments[] = {") : NULL;
    return brace ? (Span){(size_t)(end - variant) + strlen("\n}\n\n"), (size_t)(brace - variant)} : (Span){0};
}

bool has_known_frame(Arena *arena, const Program *program, const char *variant)
{
    return drop_in_head(arena, program, variant).end != 0;
}

const char *copy_prefix(Arena *arena, const Program *program, int number)
{
    return arena_format(arena, "whet_%d_%s", number, program->name);
}

static const char *first_word(Arena *arena, const Directive *directive)
{
    size_t begin = skip_blanks(directive->text, 0);
    return arena_string(arena, directive->text + begin, skip_word(directive->text, begin) - begin);
}

/* Blocks behind include guards, and the typedefs of vectors, which C99 lets nobody repeat. */
static SharedList find_shared(Arena *arena, const Source *source)
{
    SharedList shared = {0};
    const Directive *directives = source->directives.items;
    for (int first = 0; first + 1 < source->directives.count; first++) {
        const char *guard = first_word(arena, &directives[first]);
        if (!directive_is(source, &directives[first], "ifndef") || strncmp(guard, "WHET_", strlen("WHET_")) != 0 ||
            strcmp(guard, first_word(arena, &directives[first + 1])) != 0)
            continue;
        size_t begin = directives[first].span.begin;
        for (int depth = 1; depth && first + 1 < source->directives.count;) {
            DirectiveKind kind = directives[++first].kind;
            depth += (kind == DIRECTIVE_IF) - (kind == DIRECTIVE_ENDIF);
        }
        PUSH(arena, shared, (Shared){{begin, directives[first].span.end}, guard});
    }
    for (const char *at = source->code; (at = strstr(at, "\ntypedef ")); at++) {
        const char *line = arena_string(arena, at, strcspn(at + 1, "\n") + 1);
        size_t begin = (size_t)(at - source->code);
        if (strstr(line, " whet_") && strstr(line, "vector_size"))
            PUSH(arena, shared, (Shared){{begin, begin + strlen(line)}, line});
    }
    return shared;
}

static bool is_among(StringList words, const char *word)
{
    FOR_EACH (known, words)
        if (!strcmp(*known, word))
            return true;
    return false;
}

typedef struct {
    Copier *copier;
    Source source;
    SharedList shared;
    const char *shared_text; /* a function called `rows` or `cpu` starts its names as some of these do */
    const char *old_prefix, *new_prefix;
} Renamer;

static void add_renamed(Renamer *renamer, size_t begin, size_t end)
{
    Copier *copier = renamer->copier;
    Text *text = copier->text;
    const char *code = renamer->source.code;
    size_t length = strlen(renamer->old_prefix);
    for (size_t at = begin, next; at < end; at = next) {
        next = skip_word(code, at) > at ? skip_word(code, at) : at + 1;
        bool is_repeated = false;
        FOR_EACH (shared, renamer->shared) {
            if (shared->span.begin != at)
                continue;
            next = shared->span.end;
            is_repeated = is_among(copier->written, shared->key);
            PUSH(text->arena, copier->written, shared->key);
        }
        if (!strncmp(code + at, renamer->old_prefix, length) &&
            !find_word(renamer->shared_text, arena_string(text->arena, code + at, next - at))) {
            text_add(text, "%s_", renamer->new_prefix);
            at += length;
        }
        if (!is_repeated)
            text_add_raw(text, renamer->source.text + at, next - at);
    }
}

/* Each copy of the body must find the macros as the first one did. */
static void add_macro_pragmas(Text *text, const Program *program, const char *pragma)
{
    Span span = program->definition;
    Source source =
        source_scan(text->arena, arena_string(text->arena, program->source + span.begin, span.end - span.begin));
    FOR_EACH (directive, source.directives)
        if (directive_is(&source, directive, "define") || directive_is(&source, directive, "undef"))
            text_add(text, "#pragma %s(\"%s\")\n", pragma, first_word(text->arena, directive));
}

static void add_head(Text *text, const Program *program, const char *prefix)
{
    const char *type = program->return_type ? program->return_type : "void";
    text_add(text, strpbrk(type, "([") ? "static __typeof__(%s) %s_call(" : "static %s %s_call(", type, prefix);
    Span list = program->parameter_list;
    if (program->declared_count)
        text_add_raw(text, program->source + list.begin, list.end - list.begin);
    text_add(text, program->declared_count ? ")\n" : "void)\n");
}

bool add_variant_copy(Copier *copier, const char *variant, int number)
{
    Text *text = copier->text;
    Arena *arena = text->arena;
    const Program *program = copier->program;
    variant = with_todays_lines(arena, program, variant);
    Renamer renamer = {copier, source_scan(arena, variant),
                       .old_prefix = arena_format(arena, "whet_%s_", program->name),
                       .new_prefix = copy_prefix(arena, program, number)};
    renamer.shared = find_shared(arena, &renamer.source);
    Text shared_text = {.arena = arena};
    FOR_EACH (shared, renamer.shared)
        text_add(&shared_text, "%.*s\n", (int)(shared->span.end - shared->span.begin), variant + shared->span.begin);
    renamer.shared_text = text_string(&shared_text);

    Span head = drop_in_head(arena, program, variant);
    add_macro_pragmas(text, program, "push_macro");
    add_renamed(&renamer, 0, head.begin);
    add_head(text, program, renamer.new_prefix);
    /* The earliest variants keep their context inside the drop-in function, where nobody else can prepare it. */
    const char *brace = variant + head.end;
    const char *flag =
        strstr(brace, arena_format(arena, "(&%sshared);", renamer.old_prefix)) ? strstr(brace, UNPREPARED) : NULL;
    if (flag) {
        add_renamed(&renamer, head.end, (size_t)(flag - variant));
        text_add(text, "    static int whet_prepared = 1;\n");
    }
    add_renamed(&renamer, flag ? (size_t)(flag - variant) + strlen(UNPREPARED) : head.end, strlen(variant));
    add_macro_pragmas(text, program, "pop_macro");
    return flag != NULL;
}
