/* The start of a sample's file: where each argument lies in it, and which of them point to which. */
#ifndef WHET_AUTOTUNE_MEASURE_LAYOUT_H
#define WHET_AUTOTUNE_MEASURE_LAYOUT_H

#include "autotune/measure/arguments.h"

/* Each parameter has a slot. Then comes the return value's, and then one for each global that is a pointer, to hold
 * that pointer itself. */
enum { MAX_SLOTS = MAX_PARAMETERS + 1 + MAX_GLOBALS, MAX_LINKS = 2 * MAX_SLOTS };

/* The file has a section for the arguments on entry, and one for what each kind of call left in them. */
typedef enum { SECTION_INPUT, SECTION_EXPECTED, SECTION_PRECISE, SECTION_TRIAL, SECTION_COUNT } Section;

typedef enum {
    SLOT_NONE,     /* a number that lies in its holder, or an address that is null */
    SLOT_VALUE,    /* what is passed or returned by value */
    SLOT_BLOCK,    /* what a pointer points to */
    SLOT_VARIABLE, /* a global, in the library that is called */
    SLOT_ADDRESS,  /* a function or a variable of that library, which is not looked into */
} SlotKind;

typedef struct {
    SlotKind kind;
    int parameter;        /* -1 for the return value */
    size_t offset, bytes; /* within a section, of all of its rows */
    size_t element_bytes;
    size_t first_row, row_count; /* in the table of lengths that follows the layout */
    int first_link, link_count;
    bool many;    /* as Parameter.many; otherwise it has one row */
    bool guarded; /* its rows are few enough for a guard page each */
    bool flat;    /* it holds numbers of one type and nothing else */
    bool written; /* a call may change it, so timing restores it */

    /* Arrays that overlap each have their own contents here, and share memory in the worker. */
    int host;     /* the slot that it starts in, or -1 */
    size_t shift; /* how far in */
    size_t span;  /* its own bytes, or as far as those reach that start in it */
    bool shared;  /* it has a host or is one */
} Slot;

/* A pointer in each element of a slot. */
typedef struct {
    size_t offset;
    int target;  /* a slot; -1 in the return value */
    bool single; /* as Parameter.single */
} Link;

/* What a result has in the place of a pointer that the call changed. Others say which element it points to. */
enum { POINTER_NULL = 1, POINTER_STATIC, POINTER_ALLOCATED };

typedef struct {
    int slot_count, result;
    size_t row_count, section_bytes;
    Slot slots[MAX_SLOTS];
    Link links[MAX_LINKS];
    bool changed[SECTION_COUNT][MAX_SLOTS]; /* a slot that a call left alone is not copied to its section */
    size_t lengths[];                       /* of each row, in elements; or NULL_ROW */
} Layout;

/* For the arguments at these integers. Returns NULL after setting `*problem`. */
Layout *layout_new(Arena *arena, const Arguments *arguments, const long *integers, const char **problem);

size_t layout_offset(const Layout *layout, Section section, int slot);
size_t layout_bytes(const Layout *layout); /* of the whole file */

bool layout_row_is_null(const Layout *layout, int slot, size_t row);
size_t layout_row_elements(const Layout *layout, int slot, size_t row); /* 0 for a null one */
size_t layout_row_bytes(const Layout *layout, int slot, size_t row);

/* Whether what a call writes to it outlasts the call. */
bool slot_is_memory(const Slot *slot);

/* Whether it is one block of numbers that overlaps no other, as a device's buffer can be. */
bool slot_is_plain(const Slot *slot);

/* The slot that holds a global pointer, or else the parameter's own. */
int variable_slot(const Program *program, int parameter);

#endif
