/* A function as whet sees it: the user's text, and trees for the parts of it that whet can model.
 *
 * Whatever lies between the regions is never rewritten. A variant is the function's own text, with each region
 * replaced by a call that either does the region's work or declines, in which case the region's own text runs. */
#ifndef WHET_AST_PROGRAM_H
#define WHET_AST_PROGRAM_H

#include "ast/tree.h"

/* Byte offsets into the source file; `end` is exclusive. */
typedef struct {
    size_t begin, end;
} Span;

/* A message about a place in the user's source. */
typedef struct {
    Location location;
    const char *message;
} Remark;

typedef LIST(Remark) RemarkList;

/* A loop outside the regions, and what stood in the way. */
typedef struct {
    Location location, cause;
    const char *message;
    int regions_before; /* how many regions come before it in the function */
} LeftAlone;

/* That a loop's bins are the first `count` elements of their arrays: see ast/passes/guess.h. */
typedef struct {
    const Symbol *iterator; /* NULL for no guess */
    int count;
} BinGuess;

/* A run of whole statements with at least one loop, entered at the top and left at the bottom, where it may return. */
typedef struct {
    Span span; /* may be wrapped in braces; the only names that it declares for later code are `declared_as` ones */
    Location location;
    const Stmt *body;   /* a block */
    SymbolList outer;   /* every STORAGE_OUTER symbol that it uses. Assigned scalars are read after the region */
    SymbolList scratch; /* every STORAGE_SCRATCH array */

    /* Normalization fills these in. */
    StmtList prelude;     /* declares constants that are read from memory before the guards; outlining adds code */
    ExprList assumptions; /* what must hold on entry for the tree to mean what the text means */

    BinGuess guess;
} Region;

typedef LIST(const Region *) RegionList;

/* A number inside one element of an array argument. A plain array has one, at offset 0. */
typedef struct {
    Scalar scalar;
    size_t offset;
} Field;

typedef LIST(Field) NumberList;

typedef enum {
    PARAMETER_SCALAR,
    PARAMETER_ARRAY,       /* memory: what a pointer points to, or a variable that is a struct or an array */
    PARAMETER_ADDRESS,     /* a pointer to a function, or to what whet cannot look into: a FILE, the rest of a list */
    PARAMETER_UNSUPPORTED, /* no value can be given to it */
} ParameterKind;

typedef enum {
    ORIGIN_DECLARED, /* in the function's parameter list */
    ORIGIN_GLOBAL,   /* a variable at file scope that the function or its helpers use */
    ORIGIN_MEMBER,   /* a number or a pointer that lies in the memory of another, its holder */
} ParameterOrigin;

/* Something that a call depends on. `f(const Matrix *m, float **rows)` has these:
 *
 *     name      kind    holder  offset  element_bytes
 *     m         array                   sizeof(Matrix)
 *     rows      array                   sizeof(float *)
 *     m->cols   scalar  m       4       sizeof(int)
 *     m->data   array   m       8       sizeof(float)
 *     rows[]    array   rows    0       sizeof(float)
 *
 * With `[]` in a member's name there may be many, so an array such as `rows[]` or `net->layers[].weights` is a series
 * of blocks, its rows: one for each element of each row of the holder. A pointer that the code never names is no
 * member, and nor are the numbers of an array of structs that holds no other.
 */
typedef struct {
    const char *name; /* unique; as C spells it, but for `[]`, and `global.` before a global that a parameter hides */
    const char *type; /* as C spells it */
    ParameterKind kind;
    Location location;
    Scalar scalar;               /* a scalar's type, or that of an array's first field */
    bool boolean;                /* `scalar` stands for _Bool */
    bool is_number;              /* an element is one `scalar`, and no struct, pointer or `void` */
    bool is_function;            /* it points to one */
    size_t element_bytes;        /* of one number, pointer or struct: sizeof(double) for `double a[m][n]` */
    NumberList fields;           /* the numbers in one element, members included; pointers are not among them */
    bool constant;               /* points to const; a global, or a number that is a member, is never written */
    bool escapes;                /* is used in a way that the sketch does not show */
    const Expr *declared_length; /* in elements, from `a[m][n]`, over the sketch's symbols; or NULL */

    ParameterOrigin origin;
    int holder;     /* a member's: the index of an array that comes before it */
    size_t offset;  /* a member's: where the number or the pointer lies in an element of the holder */
    bool many;      /* it has `[]` in its name */
    bool one_table; /* it has exactly one, so an element of one array tells its rows apart */
    bool unused;    /* the code never names it */
    bool single;    /* a holder that is used as one struct, so its members are those of each row's first element */

    const Expr *initial; /* what the file gives to an integer that is a global, or in one; NULL if that is not known */
    const char *problem; /* why it is PARAMETER_UNSUPPORTED */

    /* An array that is the variable itself, and not what that points to: a struct passed by value, or a global array or
     * struct. This is its length; 0 for a pointer. */
    size_t own_elements;

    /* C for a declared parameter or a global; NULL for a member. A global may be hidden in the function, or declared
     * later; at the file's end it is not. */
    const char *access;
} Parameter;

enum { MAX_PARAMETERS = 1024, MAX_GLOBALS = 128 }; /* the first counts globals and members too */

#define ROW_DISTANCE (1L << 38)

typedef struct {
    size_t offset;
    int number; /* the value of __LINE__ there */
} LineStart;

typedef struct {
    const char *path;
    const char *source; /* the whole file, as it is on disk */
    const char *serial; /* the same, with OpenMP pragmas overwritten by spaces */
    size_t source_length;
    StringList macros; /* defined before the function, outside system headers, or on the command line */

    const char *name;
    Location location;
    Span definition;        /* from the first specifier or attribute to the closing brace */
    Span parameter_list;    /* between the parentheses */
    Span body;              /* braces included */
    const char *hash;       /* of the function and all that it uses; comments and layout do not count */
    const char *name_clash; /* an error if the file uses a name that is reserved for whet's own code; else NULL */

    /* Whether the file uses __LINE__, itself or through its macros. The rest is only filled in if it does. */
    struct {
        bool used, used_inside; /* anywhere; in the definition */
        bool movable;           /* neither the regions nor the hash depend on its value */
        const char *fixed_hash; /* the hash with the value as it is, which older configs hold */
        LIST(LineStart) starts; /* of the definition's lines */
    } lines;

    LIST(Parameter) parameters; /* the declared ones in their order, then globals and members */
    int declared_count;
    const char *return_type;      /* as C spells it; NULL for void */
    Parameter result;             /* its numbers; none for void */
    LIST(size_t) result_pointers; /* the offsets of those in it */

    StringList unchecked; /* for the user: each variable that may be written and is no parameter, and why */

    RegionList regions;         /* in source order; they never overlap */
    LIST(LeftAlone) left_alone; /* in source order; a helper's loops stand where it is first called */

    RemarkList io_calls; /* where it or a helper may reach a file, a process or the network; each names the callee */

    /* Code outside the regions compares floats or converts them to integers, and an integer result may depend on it. */
    bool floats_decide_integers;

    /* The whole body, loosely: it shows every access to an array parameter that may happen, with OP_UNKNOWN for values
     * that whet cannot model. It only serves to infer lengths. */
    const Region *sketch;

    /* The sketch is to be run, and not analysed. It reads each number of which there are many from its holder, and puts
     * the rows of an array with `one_table` ROW_DISTANCE bytes apart. It has small local arrays, and constant tables
     * under their `spelling`. A loop with no counter ends by lowering its own upper bound. */
    bool sketch_is_runnable;
} Program;

#endif
