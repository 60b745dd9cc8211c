/* A file that libclang has parsed, and the function in it that is to be imported. */
#ifndef WHET_AST_IMPORT_UNIT_H
#define WHET_AST_IMPORT_UNIT_H

#include "ast/import/import.h"
#include "ast/import/source.h"

#include <clang-c/Index.h>

typedef LIST(CXCursor) CursorList;

typedef struct {
    Arena *arena;
    const char *path;
    Source source;
    CXIndex index;
    CXTranslationUnit translation;
    CXFile file;
    CXCursor function;
    CursorList declarations; /* all that stands at file scope, macros included */
    CursorList globals;      /* the variables that are declared before the function */
    StringList macros;       /* as Program has them */
} Unit;

/* Returns NULL, or an error. The unit must be closed either way. */
const char *unit_open(Arena *arena, const ImportRequest *request, Unit *unit);
void unit_close(Unit *unit);

/* The same, as if the file held `text`. That must be made of code that unit_open() has survived. */
const char *unit_open_text(Arena *arena, const ImportRequest *request, const char *text, Unit *unit);

/* Inside a macro's expansion, these give the place where the macro is used. */
Location unit_location(const Unit *unit, CXSourceLocation location);
bool unit_offset(const Unit *unit, CXSourceLocation location, size_t *offset); /* false outside the main file */

/* "file:line:column: message" */
const char *unit_error(const Unit *unit, CXCursor cursor, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Moves a string of libclang's into the arena. */
const char *take_string(Arena *arena, CXString string);

const char *cursor_name(Arena *arena, CXCursor cursor);
CursorList cursor_children(Arena *arena, CXCursor cursor);
bool cursor_is_in_system_header(CXCursor cursor);

/* A declaration as clang prints it: with macros expanded, and without comments or the user's layout. */
const char *cursor_text(Arena *arena, CXCursor declaration, bool with_body);

#endif
