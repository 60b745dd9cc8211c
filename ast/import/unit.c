/* Parses the user's file, reports what does not compile, and finds the function. */
#include "ast/import/unit.h"

#include "ast/import/flags.h"
#include "ast/text.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* gcc has its own <omp.h>, which clang cannot read. Functions that are missing here are declared implicitly. */
static const char omp_header[] = "#pragma once\n"
                                 "typedef struct { void *lock; } omp_lock_t, omp_nest_lock_t;\n"
                                 "typedef enum { omp_sched_static = 1, omp_sched_dynamic, omp_sched_guided,\n"
                                 "               omp_sched_auto } omp_sched_t;\n"
                                 "int omp_get_thread_num(void), omp_get_num_threads(void), omp_get_max_threads(void),\n"
                                 "    omp_get_num_procs(void), omp_in_parallel(void);\n"
                                 "void omp_set_num_threads(int);\n"
                                 "double omp_get_wtime(void), omp_get_wtick(void);\n";

const char *take_string(Arena *arena, CXString string)
{
    const char *text = clang_getCString(string);
    const char *copy = text ? arena_string(arena, text, strlen(text)) : "";
    clang_disposeString(string);
    return copy;
}

const char *cursor_name(Arena *arena, CXCursor cursor)
{
    return take_string(arena, clang_getCursorSpelling(cursor));
}

typedef struct {
    Arena *arena;
    CursorList cursors;
} Collector;

static enum CXChildVisitResult collect(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    Collector *collector = data;
    PUSH(collector->arena, collector->cursors, cursor);
    return CXChildVisit_Continue;
}

CursorList cursor_children(Arena *arena, CXCursor cursor)
{
    Collector collector = {.arena = arena};
    clang_visitChildren(cursor, collect, &collector);
    return collector.cursors;
}

bool cursor_is_in_system_header(CXCursor cursor)
{
    return clang_Location_isInSystemHeader(clang_getCursorLocation(cursor));
}

const char *cursor_text(Arena *arena, CXCursor declaration, bool with_body)
{
    CXPrintingPolicy policy = clang_getCursorPrintingPolicy(declaration);
    clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_AnonymousTagLocations, 0);
    clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_Indentation, 0);
    clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_TerseOutput, !with_body);
    const char *text = take_string(arena, clang_getCursorPrettyPrinted(declaration, policy));
    clang_PrintingPolicy_dispose(policy);
    return text;
}

Location unit_location(const Unit *unit, CXSourceLocation location)
{
    CXFile file;
    unsigned line, column;
    clang_getExpansionLocation(location, &file, &line, &column, NULL);
    if (!file)
        return (Location){.file = unit->path};
    const char *name = clang_File_isEqual(file, unit->file) ? unit->path : NULL;
    return (Location){name ? name : take_string(unit->arena, clang_getFileName(file)), (int)line, (int)column};
}

bool unit_offset(const Unit *unit, CXSourceLocation location, size_t *offset)
{
    CXFile file;
    unsigned at;
    clang_getExpansionLocation(location, &file, NULL, NULL, &at);
    *offset = at;
    return file && clang_File_isEqual(file, unit->file);
}

static const char *located(const Unit *unit, CXSourceLocation where, const char *message)
{
    Location location = unit_location(unit, where);
    if (location.line == 0)
        return arena_format(unit->arena, "%s: %s", location.file, message);
    return arena_format(unit->arena, "%s:%d:%d: %s", location.file, location.line, location.column, message);
}

const char *unit_error(const Unit *unit, CXCursor cursor, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_vformat(unit->arena, format, arguments);
    va_end(arguments);
    return located(unit, clang_getCursorLocation(cursor), message);
}

static const char *compile_errors(const Unit *unit)
{
    Text text = {.arena = unit->arena};
    for (unsigned i = 0; i < clang_getNumDiagnostics(unit->translation); i++) {
        CXDiagnostic diagnostic = clang_getDiagnostic(unit->translation, i);
        if (clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error) {
            const char *message = take_string(unit->arena, clang_getDiagnosticSpelling(diagnostic));
            text_add(&text, "%s%s", text.length ? "\n" : "",
                     located(unit, clang_getDiagnosticLocation(diagnostic), message));
            if (strstr(message, "'stddef.h' file not found"))
                text_add(&text, " (set WHET_CLANG_HEADERS to the folder of clang's own headers)");
        }
        clang_disposeDiagnostic(diagnostic);
    }
    return text.length ? text_string(&text) : NULL;
}

static bool run_parser(Unit *unit, StringList arguments)
{
    /* A name that starts with a dash would be taken for a flag. */
    const char *path = *unit->path == '-' ? arena_format(unit->arena, "./%s", unit->path) : unit->path;
    struct CXUnsavedFile files[] = {{path, unit->source.serial, unit->source.length},
                                    {FALLBACK_HEADERS "/omp.h", omp_header, sizeof omp_header - 1}};
    clang_disposeTranslationUnit(unit->translation);
    unit->translation = NULL;
    if (clang_parseTranslationUnit2(unit->index, path, arguments.items, arguments.count, files, COUNT_OF(files),
                                    CXTranslationUnit_DetailedPreprocessingRecord, &unit->translation))
        return false;
    unit->file = clang_getFile(unit->translation, path);
    return true;
}

/* clang sets no limit on a chain of operators or of `else if`, and cannot recover once its stack has run out. So a
 * child process goes first. */
static bool parser_crashes(Unit *unit, StringList arguments)
{
    pid_t child = fork();
    if (child == 0) {
        (void)signal(SIGSEGV, SIG_DFL);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        run_parser(unit, arguments);
        _exit(0);
    }
    int status = 0;
    while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    return WIFSIGNALED(status) && WTERMSIG(status) == SIGSEGV;
}

static const char *parse(Unit *unit, StringList arguments, bool may_crash)
{
    if (may_crash && parser_crashes(unit, arguments))
        return arena_format(unit->arena, "%s: libclang crashes on it, as it does on code that is nested too deeply",
                            unit->path);
    if (!run_parser(unit, arguments))
        return arena_format(unit->arena, "%s: libclang cannot parse it; check the compiler flags", unit->path);
    return compile_errors(unit);
}

static const char *list_names(Arena *arena, CursorList functions)
{
    Text text = {.arena = arena};
    FOR_EACH (function, functions)
        text_add(&text, "%s%s", text.length ? ", " : "", cursor_name(arena, *function));
    return text_string(&text);
}

static const char *find_function(Unit *unit, CursorList declarations, const char *wanted)
{
    Arena *arena = unit->arena;
    CursorList defined = {0}, exported = {0};
    FOR_EACH (cursor, declarations) {
        if (cursor->kind != CXCursor_FunctionDecl || !clang_isCursorDefinition(*cursor))
            continue;
        size_t offset;
        const char *name = cursor_name(arena, *cursor);
        bool is_here = unit_offset(unit, clang_getCursorLocation(*cursor), &offset);
        if (wanted && strcmp(name, wanted) == 0) {
            unit->function = *cursor;
            return is_here ? NULL
                           : unit_error(unit, *cursor, "`%s` is defined in an included file; it must be in %s itself",
                                        name, unit->path);
        }
        if (is_here)
            PUSH(arena, defined, *cursor);
        if (is_here && clang_getCursorLinkage(*cursor) == CXLinkage_External && strcmp(name, "main") != 0)
            PUSH(arena, exported, *cursor);
    }

    if (defined.count == 0)
        return arena_format(arena, "%s defines no function", unit->path);
    if (wanted)
        return arena_format(arena, "%s defines no function `%s`; it defines: %s", unit->path, wanted,
                            list_names(arena, defined));
    if (defined.count > 1 && exported.count != 1)
        return arena_format(arena, "%s defines several functions; choose one with --function: %s", unit->path,
                            list_names(arena, defined));
    unit->function = defined.count == 1 ? defined.items[0] : exported.items[0];
    return NULL;
}

/* libclang lists a file's macros, in order, before all of its declarations. */
static void find_macros(Unit *unit, CursorList declarations)
{
    size_t function, offset;
    unit_offset(unit, clang_getCursorLocation(unit->function), &function);
    FOR_EACH (cursor, declarations) {
        CXSourceLocation location = clang_getCursorLocation(*cursor);
        if (!clang_isPreprocessing(cursor->kind))
            continue;
        if (unit_offset(unit, location, &offset) && offset > function)
            break;
        if (cursor->kind != CXCursor_MacroDefinition || cursor_is_in_system_header(*cursor))
            continue;
        CXString file;
        clang_getPresumedLocation(location, &file, NULL, NULL);
        const char *name = cursor_name(unit->arena, *cursor);
        bool is_predefined = strcmp(take_string(unit->arena, file), "<built-in>") == 0;
        if (!is_predefined && !find_word("__FILE__ __GCC_HAVE_DWARF2_CFI_ASM _OPENMP", name))
            PUSH(unit->arena, unit->macros, name);
    }
}

static void find_globals(Unit *unit, CursorList declarations)
{
    FOR_EACH (cursor, declarations) {
        if (clang_equalCursors(*cursor, unit->function))
            break;
        if (cursor->kind == CXCursor_VarDecl)
            PUSH(unit->arena, unit->globals, clang_getCanonicalCursor(*cursor));
    }
}

static const char *read_unit(Unit *unit, const ImportRequest *request, bool may_crash)
{
    Arena *arena = unit->arena;
    unit->index = clang_createIndex(0, 0);
    clang_toggleCrashRecovery(0); /* it would keep the process's signal handlers for itself */
    StringList all = parser_arguments(arena, request->flags, true);
    StringList portable = parser_arguments(arena, request->flags, false);
    const char *error = parse(unit, all, may_crash);
    if (error && portable.count < all.count)
        error = parse(unit, portable, may_crash);
    if (error)
        return error;

    CursorList declarations = cursor_children(arena, clang_getTranslationUnitCursor(unit->translation));
    unit->declarations = declarations;
    error = find_function(unit, declarations, request->function);
    if (error)
        return error;
    find_macros(unit, declarations);
    find_globals(unit, declarations);
    return NULL;
}

const char *unit_open(Arena *arena, const ImportRequest *request, Unit *unit)
{
    *unit = (Unit){.arena = arena, .path = arena_format(arena, "%s", request->path)};
    const char *error = source_read(arena, unit->path, &unit->source);
    return error ? error : read_unit(unit, request, true);
}

const char *unit_open_text(Arena *arena, const ImportRequest *request, const char *text, Unit *unit)
{
    *unit = (Unit){.arena = arena, .path = request->path, .source = source_scan(arena, text)};
    return read_unit(unit, request, false);
}

void unit_close(Unit *unit)
{
    clang_disposeTranslationUnit(unit->translation);
    if (unit->index)
        clang_disposeIndex(unit->index);
}
