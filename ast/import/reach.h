/* Which variables and functions the function reaches, and for each whether a copy will do. */
#ifndef WHET_AST_IMPORT_REACH_H
#define WHET_AST_IMPORT_REACH_H

#include "ast/import/c_library.h"
#include "ast/import/file_items.h"

typedef enum {
    ROLE_UNUSED,
    ROLE_NAMED, /* only its type is needed */
    ROLE_COPIED,
    ROLE_IMPORTED,
    ROLE_LIBRARY,
} Role;

/* A variable or a function with linkage. */
typedef struct {
    const char *name;
    CXCursor declaration;   /* the one that says most about its type */
    LIST(int) items;        /* those that declare it */
    const Node *definition; /* or NULL */
    const char *attributes; /* of all its declarations, as clang prints them */
    Role role;
    size_t first_use; /* an offset in the file */
    bool written;     /* by what the function reaches */
    bool is_singular; /* it may change, or its address matters */
} Entity;

typedef struct {
    ItemList items;
    bool *kept; /* for each item */
    LIST(Entity *) entities;
    bool has_state;
    const char *obstacle; /* or NULL */
    size_t obstacle_offset;
} Reach;

/* The unit's file must include no header of the user's. `declarations` are from syntax_build_file(). */
Reach find_reach(const Unit *unit, NodeList declarations, CLibrary *library);

Entity *find_entity(const Reach *reach, const char *name); /* or NULL */

/* Whether its declarations must give way to others, for it to be the program's or nobody's. */
bool is_set_aside(Arena *arena, const Entity *entity);

/* Whether the declaration's symbol has its name, and is seen outside a shared object. */
bool has_plain_symbol(Arena *arena, CXCursor declaration);

#endif
