/* Turning syntax into trees: the state, and the parts that call each other.
 *
 * Lowering an expression emits its side effects as statements, and returns what is left. Nothing fails outright: what
 * cannot be modelled is noted as the obstacle and becomes an unknown value. A region must have no obstacle, and a
 * sketch ignores it, so the same code makes both. */
#ifndef WHET_AST_IMPORT_LOWER_H
#define WHET_AST_IMPORT_LOWER_H

#include "ast/import/flow.h"

enum { MAX_LOCAL_BYTES = 64 << 10 };

/* The numbers of one type in an object, or one number of an object that is split. */
typedef struct {
    Field field;
    const Symbol *symbol;
} Part;

/* What the pointers of one type, in one field or in none, point to. */
typedef struct {
    CXCursor field;
    CXType type;
    struct Object *object;
} Target;

/* A variable or a block of memory. */
typedef struct Object {
    Symbol pattern; /* what its arrays are made from, as they are first used */
    bool split;     /* each of its numbers is a scalar symbol instead */
    LIST(Part) parts;
    const Node *allocation; /* the call that made it, until it is freed */
    const Symbol *pointers; /* the array of the pointers in it, once one is read */
    LIST(Target) targets;

    /* In a sketch, a pointer that is assigned has an object of its own, which stands for whatever it may point into. */
    bool uncertain;
    LIST(struct Object *) candidates; /* the parameters among those */
    bool open;                        /* there are others too */
    bool moves;                       /* it does not always point to the start of one */
    bool passing;                     /* it is made anew in each pass, for the value of one expression */
    struct Object *reassigned;        /* the uncertain object of a global or a member, once that is assigned */
} Object;

/* Where an address lies within an element, for a sketch to tell which member is there. */
typedef struct {
    long offset, stride; /* in bytes: that far in, plus an unknown multiple of `stride` */
    bool in_field;
    bool among_numbers; /* the field holds no pointers */
} Spot;

/* What a pointer holds, or where an lvalue is. */
typedef struct {
    Object *object;     /* NULL if unknown */
    const Expr *offset; /* TYPE_I64, in grains of the type that is there */
    ExprList row;       /* the subscripts of the pointer to it, if the object is behind a table */
    ExprList sizes;     /* of that type's variable dimensions, outermost first; NULL where not known */
    bool may_be_null;   /* even where the object's address is not */
    Spot spot;
} Address;

typedef struct Lowering Lowering;

/* What a variable stands for. */
typedef struct Meaning {
    const Lowering *owner;
    Address address;      /* where it is; for a pointer, what it holds */
    const Symbol *offset; /* the variable that a pointer's offset is in, unless that is constant */
    bool starts_empty;    /* a pointer that is null or unset until it is assigned */
} Meaning;

/* Where `continue`, `break` or `return` goes: the end of some statements. */
typedef struct {
    const Symbol *flag; /* each jump is emitted as an assignment to this */
    int count;
} Exit;

/* Where a `goto` may go from here. */
typedef struct Label {
    struct Label *outer;
    const Node *node;
    Exit exit;
} Label;

/* The function that is being lowered, and the place in it. */
typedef struct Frame {
    const struct Frame *caller;
    const Function *function;
    Exit *on_continue, *on_break, *on_return; /* NULL where the jump cannot be modelled */
    Meaning *result;
    Label *labels;
} Frame;

typedef struct {
    const Symbol *symbol;
    const Variable *variable;
} Origin;

typedef struct {
    const Symbol *array;
    const Node *loop, *statement; /* the loop, and the run's statement that it is in */
} BoundArray;

/* A struct that is used where it lies, in the place of a copy. */
typedef struct {
    const Object *object;
    const Node *copy, *statement;
} View;

typedef struct {
    const Node *node;
    const Node *statement; /* the run's statement that it belongs to */
    const char *message;
} Obstacle;

/* A condition whose outcome is known, since the rest of its block is lowered once for each. */
typedef struct Fork {
    const struct Fork *outer;
    const Expr *condition;
    bool holds;
    int depth;
} Fork;

struct Lowering {
    Arena *arena;
    const Unit *unit;
    Run run;
    bool sketching;
    long *fuel; /* nodes that may still be lowered */

    Frame *frame;
    const Node *statement; /* the run's current one */
    StmtList statements;   /* of the innermost open block */
    StmtList prologue;     /* declarations that go before all others */
    StmtList epilogue;     /* stores of variables, made after all else if those are assigned */
    int depth;             /* of recursion */
    int branches;          /* conditions, loops and calls around this place */
    Obstacle obstacle;

    LIST(Origin) origins;            /* the variables behind scalar symbols */
    LIST(const Variable *) borrowed; /* variables from outside the run */
    LIST(const Object *) scratch;
    LIST(BoundArray) bound_arrays; /* arrays that loop bounds read */
    LIST(View) views;
    SymbolList held_rows;      /* variables that keep a row's subscript, and are never assigned */
    SymbolList naturals;       /* counters that are not negative here */
    struct Rotation *rotation; /* of the innermost loop around this place that swaps pointers */
    const Fork *fork;          /* the innermost */
    int nested_loops, counted_loops, dropped_jumps;

    const Program *program; /* sketch: with its parameters listed */
    Object **numbers;       /* sketch: one a parameter, for globals and members */
    bool *escapes;          /* sketch: one a parameter */
    Object **arrays;        /* sketch: one a parameter, kept from pass to pass */
    bool jumps_back;        /* sketch: a `goto` may make a loop */
    bool learned;           /* sketch: an uncertain object changed, so another pass is needed */
};

/* lower.c */

/* Notes the first obstacle. The message continues "left alone, since ...". */
void reject(Lowering *lowering, const Node *node, const char *format, ...) __attribute__((format(printf, 3, 4)));
bool is_refused(const Lowering *lowering); /* nothing more needs lowering */

/* Brackets each recursive step. Once `descend` returns false, the limits are reached and there is nothing to undo. */
bool descend(Lowering *lowering, const Node *node);
void ascend(Lowering *lowering);

Location location_of(const Lowering *lowering, const Node *node);
const char *type_text(const Lowering *lowering, const Node *node);

void emit(Lowering *lowering, const Stmt *statement);
void emit_all(Lowering *lowering, StmtList statements);
void emit_assign(Lowering *lowering, const Node *node, const Expr *target, const Expr *value);
const Symbol *emit_declare(Lowering *lowering, const Node *node, const char *name, Scalar scalar, const Expr *value);

/* Statements that are emitted between the two are held back, and returned. `block_end` takes `block_begin`'s result. */
StmtList block_begin(Lowering *lowering);
StmtList block_end(Lowering *lowering, StmtList outer);

/* Refuses an operand's value if the statements from index `since` on, which are other operands' effects, change it. */
void require_unchanged(Lowering *lowering, const Node *node, const Expr *value, int since);

const Expr *unknown(Lowering *lowering, Scalar scalar, const Expr *operand); /* `operand` may be NULL */
void discard(Lowering *lowering, const Node *node, const Expr *value);       /* a sketch still shows what it reads */
const Expr *snapshot(Lowering *lowering, const Node *node, const char *name, const Expr *value); /* as it is now */
const Expr *shareable(Lowering *lowering, const Node *node, const Expr *value); /* cheap enough to be repeated */
bool is_cheap(const Expr *value);
bool is_harmless(const Expr *expr); /* it may be evaluated where C would not have */

/* These fold constants, and nothing that would hide the user's arithmetic. */
const Expr *convert(Lowering *lowering, Scalar scalar, const Expr *value);
const Expr *combine(Lowering *lowering, Operator op, const Expr *a, const Expr *b);
const Expr *combine_as(Lowering *lowering, Scalar scalar, Operator op, const Expr *a, const Expr *b); /* to TYPE_I64 */
const Expr *truth_of(Lowering *lowering, const Expr *value);
const Expr *negation_of(Lowering *lowering, const Expr *condition);
const Expr *index_sum(Lowering *lowering, const Expr *a, const Expr *b);
const Expr *index_product(Lowering *lowering, const Expr *a, const Expr *b);

/* values.c */

const Expr *lower_value(Lowering *lowering, const Node *node);
const Expr *lower_condition(Lowering *lowering, const Node *node);
const Expr *convert_to_type(Lowering *lowering, CXType type, const Expr *value);
const Expr *lower_constant(Lowering *lowering, const Node *node); /* NULL if clang cannot work it out */
bool find_operator(enum CXBinaryOperatorKind kind, Operator *op); /* also that of a compound assignment */

/* Refuses the node. In a sketch its parts are still shown, and pointers among them escape. */
const Expr *lower_opaque(Lowering *lowering, const Node *node);

/* effects.c */

void lower_effects(Lowering *lowering, const Node *node);
const Expr *lower_number_assignment(Lowering *lowering, const Node *node, bool is_used);
Address lower_pointer_assignment(Lowering *lowering, const Node *node, bool is_used);
Address lower_struct_assignment(Lowering *lowering, const Node *node);
void copy_members(Lowering *lowering, const Node *node, CXType type, Address to, const Address *from); /* NULL: zeros */

/* addresses.c */

Address lower_pointer(Lowering *lowering, const Node *node);
Address lower_place(Lowering *lowering, const Node *node); /* an lvalue, or any struct */
Address start_of(Lowering *lowering, Object *object);
CXType pointee_of(const Node *pointer);
Address advance(Lowering *lowering, const Node *node, CXType type, Address address, const Expr *count);
Address field_address(Lowering *lowering, Address address, long grain, long offset, long field_grain);
bool is_null_pointer(const Node *node);
const Expr *lower_null_test(Lowering *lowering, const Node *pointer);              /* true where it is not null */
const Expr *lower_pointer_pair(Lowering *lowering, const Node *node, Operator op); /* a comparison or a difference */

/* labels.c */

void lower_block(Lowering *lowering, const Node *block);
Exit *label_exit(const Lowering *lowering, const Node *jump); /* NULL if that `goto` cannot be modelled */

/* forks.c */

void lower_children(Lowering *lowering, const Node *block, int first);
const Fork *known_outcome(const Lowering *lowering, const Expr *condition); /* or NULL */

/* pointers.c */

bool is_stored_pointer(const Node *node); /* an element or a field that is a pointer */
Address load_pointer(Lowering *lowering, const Node *node, CXType target);
const Symbol *object_pointers(Lowering *lowering, Object *object);
const Expr *row_start(Lowering *lowering, Address address); /* the pointer that was read; NULL if none was */
bool same_row(Address a, Address b);
Address hold_row(Lowering *lowering, const Node *node, Address address); /* in the row that it is in now */
void assign_row(Lowering *lowering, const Node *node, Meaning *pointer, Address value);

/* Lets a variable stand for the struct that it is a copy of, if that holds pointers. Returns whether it does. */
bool view_struct(Lowering *lowering, const Node *declaration, Address source);

/* members.c */

bool is_runnable(const Lowering *lowering); /* see Program.sketch_is_runnable */

/* Whether this is a runnable sketch, and an array changes only where it is subscripted by its name. */
bool can_follow_array(const Lowering *lowering, const Variable *variable);

Spot spot_advanced(Spot spot, CXType type, const Expr *count);
Object *global_object(Lowering *lowering, const Node *reference);                                /* or NULL */
const Expr *member_number(Lowering *lowering, const Node *node, Address address, Scalar scalar); /* or NULL */
Address member_pointer(Lowering *lowering, const Node *node);

/* Returns false unless this is a sketch, and the target is a global or lies in memory. */
bool assign_lasting_pointer(Lowering *lowering, const Node *node);

/* Whether the cast gives a `void *` parameter the type that its elements are taken to have. */
bool keeps_element(const Lowering *lowering, const Node *cast, const Node *operand, Address address);

/* Emits the reads of holders among a loop condition's effects, unless they change with `body`. Returns the rest. */
StmtList hoist_touches(Lowering *lowering, StmtList effects, StmtList body);

/* objects.c */

Object *object_new(Lowering *lowering, const char *name, Storage storage);
Object *outer_object(Lowering *lowering, const char *name, CXType type); /* memory that holds elements of that type */
Object *scalar_object(Lowering *lowering, const Symbol *symbol);
Object *declare_object(Lowering *lowering, const Node *node, const char *name, CXType type);
const Symbol *object_array(Lowering *lowering, Object *object, Scalar scalar);
const Expr *element_at(Lowering *lowering, const Symbol *array, Address address);
const Expr *load(Lowering *lowering, const Node *node, Address address, Scalar scalar);
void store(Lowering *lowering, const Node *node, Address address, const Expr *value);
void escape(Lowering *lowering, const Node *node, Address address);
void add_candidates(Lowering *lowering, Object *uncertain, Address address);
const Object *sole_target(const Object *object); /* the one that an uncertain object stands for; or else itself */

/* variables.c */

Meaning *meaning_of(Lowering *lowering, const Node *reference);
Meaning *meaning_new(Lowering *lowering, Variable *variable);
const Variable *origin_of(const Lowering *lowering, const Symbol *symbol); /* or NULL */
void note_origin(Lowering *lowering, const Symbol *symbol, const Variable *variable);

/* The sizes of a declaration's dimensions from the `skipped`th on: the variable ones, or else all of them. */
ExprList declared_sizes(Lowering *lowering, const Node *declaration, int skipped, bool constant_too);

/* declarations.c */

void lower_declaration(Lowering *lowering, const Node *declaration);
void declare_number(Lowering *lowering, const Node *declaration, const Expr *value);
void declare_pointer(Lowering *lowering, const Node *declaration, const Address *value);
void assign_pointer(Lowering *lowering, const Node *node, Meaning *pointer, Address value);
Address lower_literal(Lowering *lowering, const Node *literal);

/* statements.c */

void lower_statement(Lowering *lowering, const Node *node);
StmtList lower_branch(Lowering *lowering, const Node *node); /* held back; `node` may be NULL */
void emit_if(Lowering *lowering, const Node *node, const Expr *condition, StmtList then, StmtList otherwise);

/* jumps.c */

Exit exit_new(Lowering *lowering, const char *name);
void lower_jump(Lowering *lowering, const Node *node);
void lower_switch(Lowering *lowering, const Node *node);

/* The same statements with conditions in the place of the jumps to `exit`. */
StmtList resolve_jumps(Lowering *lowering, const Node *node, const Exit *exit, StmtList statements);

/* loops.c */

void lower_loop(Lowering *lowering, const Node *node);

/* calls.c */

typedef struct {
    const Expr *number;
    Address address; /* a pointer's value, or where a struct is */
} Result;

Result lower_call(Lowering *lowering, const Node *call); /* also a statement expression */

/* library.c */

/* The name of the C library's function that is called, without "__builtin_"; "" for any other call. */
const char *library_name(Lowering *lowering, const Node *call);
const Expr *lower_math(Lowering *lowering, const Node *call); /* NULL if it is not that */

/* Whether the node calls that builtin, with no effects but those of its first argument. */
bool is_hint(Lowering *lowering, const Node *call, const char *name);

/* memory.c */

bool lower_memory_call(Lowering *lowering,
                       const Node *call); /* memset, memcpy, free and prefetches, with the result unused */

/* A scratch object, if `value` allocates one for the pointer; otherwise NULL. */
Object *lower_allocation(Lowering *lowering, const Variable *pointer, const Node *value);
Object *scratch_new(Lowering *lowering, const Node *node, const Variable *variable);

/* A loop that copies `count` numbers or structs, or zeroes them where `from` is NULL. */
void emit_fill(Lowering *lowering, const Node *node, CXType type, Address to, const Address *from, const Expr *count);

#endif
