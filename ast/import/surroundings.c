/* The steps: write the user's headers in, find what the function reaches, prune the rest, and read the result again.
 * The last step is what makes it safe to edit C as text: whatever the edits got wrong becomes an obstacle. */
#include "ast/import/surroundings.h"

#include "ast/import/flags.h"
#include "ast/import/globals.h"
#include "ast/import/pruning.h"
#include "ast/import/text_hash.h"
#include "ast/text.h"

#include <string.h>

/* No header stands beside it. */
#define LONE_FILE FALLBACK_HEADERS "/alone.c"

typedef struct {
    Arena *arena;
    const Program *program;
    const Unit *original;
    StringList flags;
    ImportRequest alone;
    CLibrary library;
    bool meaning_differs;
} Job;

/* clang names a type without a tag by its place, which is not stable. */
static const char *spell_type(Arena *arena, CXType type)
{
    const char *text = take_string(arena, clang_getTypeSpelling(type));
    for (const char *open; (open = strstr(text, "(unnamed ")) && strchr(open, ')');)
        text = arena_format(arena, "%.*s{...}%s", (int)(open - text), text, strchr(open, ')') + 1);
    return text;
}

static Import describe_import(Arena *arena, const Entity *entity)
{
    Import import = {.name = entity->name,
                     .type = spell_type(arena, clang_getCursorType(entity->declaration)),
                     .is_function = entity->declaration.kind == CXCursor_FunctionDecl};
    if (import.is_function)
        return import;
    CXType type = cursor_type(entity->declaration), whole = clang_getUnqualifiedType(type);
    CXType element = clang_getUnqualifiedType(type_element(whole));
    long long bytes = element.kind == CXType_Void ? 0 : clang_Type_getSizeOf(element), all = clang_Type_getSizeOf(type);
    import.written = entity->written;
    import.is_number = type_sort(element) == SORT_NUMBER;
    import.scalar = type_scalar(element);
    import.boolean = type_is_boolean(element);
    import.element_bytes = bytes > 0 ? (size_t)bytes : 0;
    import.elements = type_sort(whole) != SORT_ARRAY ? 1 : bytes > 0 && all > 0 ? (size_t)(all / bytes) : 0;
    return import;
}

static const char *remark(const Job *job, const char *message)
{
    return arena_format(job->arena, "line %d: %s", job->program->location.line, message);
}

/* The first of libclang's errors, without its place, which is not in the user's text. */
static const char *failure(const Job *job, const char *error)
{
    size_t length = strcspn(error, "\n");
    const char *line = arena_string(job->arena, error, length), *message = strstr(line, ": ");
    return remark(job, arena_format(job->arena, "`%s` does not compile apart from its project: %s", job->program->name,
                                    message ? message + 2 : line));
}

static bool is_in_file(const Unit *unit, CXCursor cursor)
{
    size_t offset;
    return clang_isDeclaration(cursor.kind) && unit_offset(unit, clang_getCursorLocation(cursor), &offset);
}

static bool is_definition(CXCursor cursor)
{
    return cursor.kind == CXCursor_VarDecl ? !is_defined_elsewhere(cursor) : clang_isCursorDefinition(cursor) != 0;
}

/* How clang spells _Bool depends on what else it has read. */
static uint64_t declaration_hash(Arena *arena, CXCursor cursor)
{
    const char *rest = cursor_text(arena, cursor, true);
    Text text = {.arena = arena};
    for (const char *word; (word = strstr(rest, "_Bool")); rest = word + strlen("_Bool"))
        text_add(&text, "%.*sbool", (int)(word - rest), rest);
    text_add(&text, "%s", rest);
    return hash_text(0, text_string(&text));
}

/* Each definition must read as it did. It may not, after __has_include, __COUNTER__ or __LINE__. */
static const char *check_meaning(Job *job, const FlatFile *flat, const Unit *result)
{
    Arena *arena = job->arena;
    LIST(uint64_t) hashes = {0};
    FOR_EACH (cursor, job->original->declarations) {
        CXFile file = NULL;
        if (clang_isDeclaration(cursor->kind))
            clang_getExpansionLocation(clang_getCursorLocation(*cursor), &file, NULL, NULL, NULL);
        if (file && flat_file_holds(flat, file) && is_definition(*cursor))
            PUSH(arena, hashes, declaration_hash(arena, *cursor));
    }
    FOR_EACH (cursor, result->declarations) {
        if (!is_in_file(result, *cursor) || !is_definition(*cursor) || cursor->kind == CXCursor_UnexposedDecl)
            continue;
        const char *name = cursor_name(arena, *cursor);
        uint64_t hash = declaration_hash(arena, *cursor);
        bool is_known = strncmp(name, SET_ASIDE_PREFIX, strlen(SET_ASIDE_PREFIX)) == 0;
        FOR_EACH (known, hashes)
            is_known |= *known == hash;
        job->meaning_differs = !is_known;
        if (!is_known)
            return remark(job, arena_format(arena, "%s would mean something else apart from its project",
                                            strchr(name, '(') ? "a type" : arena_format(arena, "`%s`", name)));
    }
    return NULL;
}

/* Returns NULL, or what is wrong with an import or with what is only named. */
static const char *check_entity(Arena *arena, const Unit *result, const Entity *entity)
{
    CXCursor last = clang_getNullCursor();
    bool is_defined = false;
    FOR_EACH (cursor, result->declarations)
        if (cursor->kind == entity->declaration.kind && strcmp(cursor_name(arena, *cursor), entity->name) == 0) {
            last = *cursor;
            is_defined |= is_definition(last);
        }
    if (!clang_Cursor_isNull(last) &&
        clang_Type_getSizeOf(cursor_type(last)) != clang_Type_getSizeOf(cursor_type(entity->declaration)))
        return "takes its size from its initializer, through a macro or a typedef; write the size out";
    if (entity->role == ROLE_NAMED)
        return NULL;
    if (clang_Cursor_isNull(last))
        return "is declared only inside a function; declare it at file scope";
    if (is_defined)
        return "must be the program's own, but a macro or a system header defines it";
    return has_plain_symbol(arena, last) ? NULL : "has an asm label or a visibility that keeps it from being bound";
}

static bool tests_instructions(const Source *source)
{
    FOR_EACH (directive, source->directives)
        if (names_instructions(directive->text))
            return true;
    return names_instructions(source->code);
}

/* A variant has more lines than the definition, so nothing may rest on their numbers by luck. */
static const char *check_result(Job *job, const FlatFile *flat, const Reach *reach, Surroundings *surroundings)
{
    Arena *arena = job->arena;
    const char *text = arena_format(arena, "#line 1000000\n%s%.*s\n#line 2000000\n%s", surroundings->before,
                                    (int)(flat->definition.end - flat->definition.begin),
                                    flat->text + flat->definition.begin, surroundings->after);
    Unit result;
    const char *error = unit_open_text(arena, &job->alone, text, &result);
    const char *obstacle = error ? failure(job, error) : NULL;
    for (int i = 0; i < reach->entities.count && !obstacle; i++) {
        const Entity *entity = reach->entities.items[i];
        const char *problem =
            entity->role == ROLE_IMPORTED || entity->role == ROLE_NAMED ? check_entity(arena, &result, entity) : NULL;
        if (problem)
            obstacle =
                flat_file_remark(arena, flat, entity->first_use, arena_format(arena, "`%s` %s", entity->name, problem));
    }
    if (!obstacle)
        obstacle = check_meaning(job, flat, &result);
    surroundings->tests_instructions = tests_instructions(&result.source);
    unit_close(&result);
    return obstacle;
}

static const char *prune(Job *job, const Unit *unit, const FlatFile *flat, Surroundings *surroundings)
{
    Arena *arena = job->arena;
    NodeList declarations;
    const char *error = syntax_build_file(unit, &declarations);
    if (error)
        return failure(job, error);
    Reach reach = find_reach(unit, declarations, &job->library);
    FOR_EACH (entity, reach.entities)
        if ((*entity)->role == ROLE_IMPORTED)
            PUSH(arena, surroundings->imports, describe_import(arena, *entity));
    surroundings->has_state = reach.has_state;
    if (reach.obstacle)
        return flat_file_remark(arena, flat, reach.obstacle_offset, reach.obstacle);
    write_surroundings(unit, flat, &reach, surroundings);
    return check_result(job, flat, &reach, surroundings);
}

static Surroundings attempt(Job *job, bool marks_lines)
{
    Surroundings surroundings = {.before = "", .after = ""};
    FlatFile flat = flatten_file(job->original, job->flags, job->program->definition, marks_lines);
    if (!marks_lines && find_word(flat.text, "__builtin_LINE")) /* clang does not print its value */
        return attempt(job, true);
    if (flat.definition.end == 0) {
        surroundings.obstacle = remark(job, arena_format(job->arena,
                                                         "`%s` includes a file of the project inside its "
                                                         "own definition",
                                                         job->program->name));
    } else if (strcmp(flat.text, job->program->source) == 0) {
        surroundings.obstacle = prune(job, job->original, &flat, &surroundings);
    } else {
        Unit unit;
        const char *error = unit_open_text(job->arena, &job->alone, flat.text, &unit);
        surroundings.obstacle = error ? failure(job, error) : prune(job, &unit, &flat, &surroundings);
        unit_close(&unit);
    }
    return job->meaning_differs && !marks_lines ? attempt(job, true) : surroundings;
}

Surroundings find_surroundings(Arena *arena, const ImportRequest *request, const Program *program)
{
    Unit original;
    Job job = {.arena = arena,
               .program = program,
               .original = &original,
               .flags = request->flags,
               .alone = {LONE_FILE, program->name, without_user_headers(arena, request->flags), false},
               .library.arena = arena};
    ImportRequest again = {program->path, program->name, request->flags, false};
    const char *error = unit_open_text(arena, &again, program->source, &original);
    Surroundings surroundings = error ? (Surroundings){.before = "", .after = "", .obstacle = failure(&job, error)}
                                      : attempt(&job, program->lines.used);
    unit_close(&original);
    if (surroundings.obstacle)
        surroundings.before = surroundings.after = "";
    return surroundings;
}
