/* The user's file with their own headers written in. */
#ifndef WHET_AST_IMPORT_FLAT_FILE_H
#define WHET_AST_IMPORT_FLAT_FILE_H

#include "ast/import/unit.h"

/* Where the text from `offset` on comes from. */
typedef struct {
    size_t offset;
    int line;           /* in the file that it comes from */
    const char *header; /* that file's name without its folder; NULL for the main file */
    int included_at;    /* for a header, the line of the main file that leads to it */
} Provenance;

typedef struct {
    const char *text;
    Span definition;  /* the function's; empty if a header is included inside it */
    bool marks_lines; /* #line directives keep __LINE__ as it was */
    LIST(CXFile) files;
    LIST(Provenance) provenances;
} FlatFile;

FlatFile flatten_file(const Unit *unit, StringList flags, Span definition, bool marks_lines);

bool flat_file_holds(const FlatFile *flat, CXFile file);

/* "line N: message", where N counts in the user's file. */
const char *flat_file_remark(Arena *arena, const FlatFile *flat, size_t offset, const char *message);

/* What __LINE__ is there. */
int presumed_line(const Unit *unit, CXFile file, size_t offset);

#endif
