/* The tree that passes rewrite: loops, conditions and assignments over scalars and arrays of numbers.
 *
 * Nodes are immutable and owned by an arena. Expressions have no side effects. Symbols are compared by address, so
 * names may repeat; each is declared in at most one place, and a loop is known by its iterator. */
#ifndef WHET_AST_TREE_H
#define WHET_AST_TREE_H

#include "ast/arena.h"
#include "ast/operator.h"
#include "ast/type.h"

enum { MAX_RANK = 8 };

/* The upper bound of a loop that only its exit test ends. */
#define ENDLESS (1L << 62)

typedef struct {
    const char *file;
    int line, column; /* from 1; 0 where there is no source */
} Location;

typedef struct Expr Expr;
typedef struct Stmt Stmt;

typedef enum {
    STORAGE_LOCAL,    /* declared by a STMT_DECLARE. An array has constant dimensions; on the CPU they may also be
                       * anything that can be computed before the region */
    STORAGE_ITERATOR, /* declared by its loop; TYPE_I64, and never assigned */
    STORAGE_OUTER,    /* belongs to the code around the region */
    STORAGE_SCRATCH,  /* an array that lives as long as the region, and starts with no contents */
    STORAGE_GROUP,    /* like STORAGE_LOCAL, but shared by the work-items of a group */
} Storage;

typedef struct Symbol {
    const char *name; /* a C identifier */
    Storage storage;
    Type type; /* of the scalar, or of one element */
    int rank;  /* 0 for a scalar */

    /* Row-major TYPE_I64 sizes, constant in the region. Every subscript but the first stays inside its dimension.
     * dimensions[0] is NULL where the length is not known, as for every STORAGE_OUTER array. */
    const Expr *dimensions[MAX_RANK];

    const char *label;      /* an iterator's name in choices, unique in the function: "i", "i:2" */
    const Expr *defined_as; /* for a constant of the prelude, so that it has a value at the tuned sizes */

    /* The rest describes STORAGE_OUTER symbols. */
    const char *spelling;    /* C that is valid before the region: a scalar's name, or an array's address. NULL
                              * if the region's function works it out */
    int parameter;           /* the function's parameter whose value on entry this still has, or -1 */
    const char *declared_as; /* the type of a scalar that the region's text declares and later code uses */
    bool is_returned;        /* a scalar that the function returns when the region ends */
    const char *repeats;     /* no variable, but how often these C statements are to run when the region ends */
    const void *object;      /* arrays with the same non-NULL object are differently typed fields of one array of
                              * structs: they start at one address and never touch the same bytes */
    bool always_readable;    /* it stands for one number or struct that is a global, or whose address is taken */
    bool mirrored;           /* a variable stands in for it, so the tree does not show when the text accesses it */
    long record_bytes;       /* of the struct that it starts with, or 0. Once any field is accessed, all can be read */

    /* An array that is reached through a pointer in memory has one of these. */
    const struct Symbol *address; /* the pointer never changes, and this variable of the prelude holds it */
    const struct Symbol *table;   /* the pointers, as TYPE_I64. Its subscripts come first, and pick a row. The next
                                   * dimension is a pitch that no row outruns, so offsets are those of a packed copy */
} Symbol;

typedef LIST(const Symbol *) SymbolList;
typedef LIST(const Expr *) ExprList;
typedef LIST(const Stmt *) StmtList;

typedef enum {
    EXPR_CONSTANT,
    EXPR_VARIABLE, /* a scalar symbol */
    EXPR_ELEMENT,  /* the operands are TYPE_I64 subscripts; a vector is that element and those after it */
    EXPR_ADDRESS,  /* where an array starts in the host's memory, as TYPE_I64; 0 for a null pointer */
    EXPR_OPERATION,
} ExprKind;

struct Expr {
    ExprKind kind;
    Type type;
    Operator op;
    const Symbol *symbol;
    union {
        long integer; /* TYPE_U64 keeps its bits here */
        double real;
    };
    int count;
    const Expr *const *operands;
};

/* Updates of the form `target = target op value` that a loop may gather in any order. */
typedef struct {
    const Symbol *symbol;
    const Expr *target; /* the one variable or element; NULL when the element changes from iteration to iteration */
    Operator op;        /* OP_ADD also stands for subtraction from the target */
} Reduction;

typedef LIST(Reduction) ReductionList;

typedef enum {
    SPREAD_NONE,
    SPREAD_THREADS, /* CPU threads take ranges of iterations */
    SPREAD_GROUPS,  /* a work-group takes an iteration; SPREAD_ITEMS loops inside it are shared by its work-items */
    SPREAD_ITEMS,   /* work-items take iterations: those of the enclosing group, or else those of the whole grid */
    SPREAD_SCAN,    /* the work-items of the enclosing group, or else of one group, share a loop that carries scans */
    SPREAD_TILES,   /* work-groups take tiles of this perfect nest: see ast/passes/tiled_nest.h */
} Spread;

/* A tile has `row_items * rows` by `column_items * columns` results. */
typedef struct {
    int row_items, column_items; /* work-items a group */
    int rows, columns;           /* results a work-item */
    int lanes;                   /* neighbouring results that it takes together */
    int depth;                   /* iterations of the inner loop that local memory holds at a time */
    bool matrix_units;           /* they do the multiplying */
} TileShape;

/* How a loop is to run. The parallelization pass checks and sets this; lowering turns it into plain nodes. */
typedef struct {
    Spread spread;
    int grain;  /* SPREAD_THREADS: ranges a thread, or 0 to share those of the perfect loop around it. On a
                 * device: work-items a group, along this loop */
    int depth;  /* SPREAD_ITEMS: steps a work-item, or in a group those that it takes at once. SPREAD_GROUPS: iterations
                   a group. 0 counts as 1 */
    int lanes;  /* iterations in one vector; 0 and 1 mean none */
    int copies; /* vectors, or plain iterations, that run in lockstep; 0 counts as 1 */
    bool apart; /* each copy goes through its own part of the loop, rather than beside the others */
    bool streaming;   /* vector stores to arrays that the loop does not read bypass the cache */
    bool prefetching; /* it fetches what the loops beside it will need next */
    bool overlaps;    /* the first and last vectors overlap their neighbours, so that no iteration is left over */
    int mask_bytes;   /* set in lowering: the widest vector that can be loaded and stored under a mask */
    int draft;        /* iterations between inspections, if it is to run before them: see ast/passes/draft.h */
    ReductionList reductions; /* set by the reassociation pass */
    const TileShape *tile;    /* SPREAD_TILES: on the loop along which the columns lie side by side */
    int unroll; /* only in a kernel: how many iterations its compiler is to write out; 0 leaves that open */
} Schedule;

typedef enum {
    STMT_BLOCK,
    STMT_DECLARE, /* to the end of the enclosing block */
    STMT_ASSIGN,
    STMT_IF,
    STMT_FOR,
    STMT_BARRIER, /* a work-group's barrier on a device; on the CPU, the fence that ends streaming stores */
} StmtKind;

struct Stmt {
    StmtKind kind;
    Location location;
    union {
        struct {
            StmtList statements;
            bool tasks; /* the statements are independent, and run at the same time */
        } block;
        struct {
            const Symbol *symbol;
            const Expr *value; /* may be NULL */
        } declare;
        struct {
            const Expr *target, *value;
            bool streaming;
            bool atomic; /* only in a kernel: the value is folded into the target, by `op`, in one indivisible step */
            Operator op;
        } assign;
        struct {
            const Expr *condition;
            const Stmt *then, *otherwise; /* both are blocks, perhaps empty */
        } branch;
        /* for (iterator = lower; iterator < upper; iterator += step). Nothing in the body changes the bounds. */
        struct {
            const Symbol *iterator;
            const Expr *lower, *upper;
            long step;        /* positive */
            const Stmt *body; /* a block */
            Schedule schedule;
        } loop;
    };
};

/* The caller may fill in the other fields before the symbol is used. `parameter` starts as -1. */
Symbol *symbol_new(Arena *arena, const char *name, Storage storage, Type type);
Symbol *symbol_copy(Arena *arena, const Symbol *symbol);
Symbol *symbol_iterator(Arena *arena, const char *name);
Symbol *symbol_array(Arena *arena, const char *name, Storage storage, Scalar element, const Expr *length);
void symbol_set_table(Arena *arena, Symbol *array, const Symbol *table); /* also its rank and dimensions */
int symbol_table_rank(const Symbol *array);                              /* 0 if it has no table */
bool symbols_contain(SymbolList symbols, const Symbol *symbol);
void symbols_add(Arena *arena, SymbolList *symbols, const Symbol *symbol);             /* unless it is there */
void symbols_add_with_tables(Arena *arena, SymbolList *symbols, const Symbol *symbol); /* and their pitches */

const Expr *expr_integer(Arena *arena, Scalar scalar, long value); /* wraps to the type; also for TYPE_BOOL */
const Expr *expr_index(Arena *arena, long value);                  /* a TYPE_I64 constant */
const Expr *expr_real(Arena *arena, Scalar scalar, double value);
const Expr *expr_variable(Arena *arena, const Symbol *symbol);
const Expr *expr_element(Arena *arena, const Symbol *array, const Expr *const *subscripts); /* `rank` of them */
const Expr *expr_element_at(Arena *arena, const Symbol *array, const Expr *subscript);      /* for rank 1 */
const Expr *expr_row_pointer(Arena *arena, const Expr *element); /* the table's element that an element is behind */
const Expr *expr_address(Arena *arena, const Symbol *array);
const Expr *expr_operation(Arena *arena, Operator op, Type type, int count, const Expr *const *operands);

/* These work out the result's type. They fold nothing: see ast/simplify.h. */
const Expr *expr_unary(Arena *arena, Operator op, const Expr *a);
const Expr *expr_binary(Arena *arena, Operator op, const Expr *a, const Expr *b);
const Expr *expr_select(Arena *arena, const Expr *condition, const Expr *then, const Expr *otherwise);
const Expr *expr_cast(Arena *arena, Scalar scalar, const Expr *a); /* `a` itself if it has that type */
const Expr *expr_zero(Arena *arena, Scalar scalar);
const Expr *expr_lane(Arena *arena, const Expr *vector, int lane);

const Expr *expr_with_operands(Arena *arena, const Expr *expr, const Expr *const *operands);
const Expr *expr_with_type(Arena *arena, const Expr *expr, Type type);

bool expr_equal(const Expr *a, const Expr *b);
bool expr_is(const Expr *expr, Operator op);
bool expr_is_integer(const Expr *expr, long value);
bool exprs_contain(ExprList exprs, const Expr *expr);

/* The variable or array that an assignment's target changes. */
const Symbol *target_symbol(const Expr *target);

const Stmt *stmt_block(Arena *arena, StmtList statements);
const Stmt *stmt_declare(Arena *arena, Location location, const Symbol *symbol, const Expr *value);
const Stmt *stmt_assign(Arena *arena, Location location, const Expr *target, const Expr *value);
const Stmt *stmt_barrier(Arena *arena);

/* Bodies that are not blocks are wrapped in one. `otherwise` may be NULL. */
const Stmt *stmt_if(Arena *arena, Location location, const Expr *condition, const Stmt *then, const Stmt *otherwise);
const Stmt *stmt_for(Arena *arena, Location location, const Symbol *iterator, const Expr *lower, const Expr *upper,
                     long step, const Stmt *body);

/* A shallow copy, for the caller to change before it is used. */
Stmt *stmt_copy(Arena *arena, const Stmt *stmt);
const Stmt *loop_with_body(Arena *arena, const Stmt *loop, const Stmt *body);

/* Whether a pass has spread the loop, or given it lanes, copies or partial results. */
bool loop_is_scheduled(const Stmt *loop);

StmtList stmts_slice(Arena *arena, StmtList statements, int begin, int end);
int stmts_index(StmtList statements, const Stmt *stmt); /* -1 if it is not there */

/* Appends a statement, or the statements of a plain block. NULL appends nothing. */
void stmts_splice(Arena *arena, StmtList *statements, const Stmt *stmt);

#endif
