/* The tree itself, for a specializer whose idea is none of whet's passes: walk it, match it, ask about it, build a
 * replacement, and put that in. whet/specializer.h includes this.
 *
 * A tree has loops, conditions and assignments, over variables and arrays of numbers. Expressions have no side effects,
 * and every conversion is explicit. Nodes never change: a pass replaces them, and the statements around them too. So
 * compare expressions with whet_same, and ask again for a statement after a pass has changed something in it.
 *
 * A loop that its data end, such as a `while`, has its whole body in one branch, and may have 2^62 for its end.
 *
 * Types and operators are named as C spells them.
 *
 *     types      "signed char", "short", "int", "long", "unsigned char" and so on, "float", "double"
 *     unary      "-", "~", "!", and functions of <math.h> by their names for double: "sqrt", "exp"
 *     binary     "+", "-", "*", "/", "%", "<<", ">>", "&", "|", "^", "<", "<=", ">", ">=", "==", "!=", "&&", "||",
 *                "min" (a < b ? a : b), "max" (a > b ? a : b), and functions such as "pow"
 *     others     "?:", "fma", "cast"
 *
 * A question about a null handle answers false, 0 or null. A builder that is given one returns null, and whet_replace
 * refuses that. Lists end with a null handle. Handles and strings last as long as the variant. The macros
 * are for C; C++ passes the structs and arrays that they stand for. */
#ifndef WHET_TREE_H
#define WHET_TREE_H

#ifndef WHET_SPECIALIZER_H
#error "include whet/specializer.h, of which this is a part"
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef struct whet_statement whet_statement;
typedef struct whet_expression whet_expression;

/* Statements. Later versions may add kinds. */

typedef enum {
    WHET_NO_STATEMENT,
    WHET_ASSIGNMENT,  /* `s += x` is `s = s + x` */
    WHET_DECLARATION, /* of a variable, with or without a value; or of a small array */
    WHET_BRANCH,
    WHET_LOOP, /* for (long counter = begin; counter < end; counter += step), with fixed bounds and a positive step */
    WHET_BLOCK,
} whet_statement_kind;

/* WHET_NO_STATEMENT for a null handle. */
whet_statement_kind whet_kind(const whet_statement *statement);

/* Those directly in the loop's body. */
const whet_statement *const *whet_statements(const whet_loop *loop);

/* Those directly in the region; for a nest, its one loop. */
const whet_statement *const *whet_top_statements(const whet_region *region);

/* The assignments, and the declarations that have a value, at any depth and in source order. */
const whet_statement *const *whet_assignments(const whet_region *region);

/* Those directly in a loop or a block, or in a branch where its condition holds. */
const whet_statement *const *whet_body(const whet_statement *statement);

/* Those of a branch where its condition fails. */
const whet_statement *const *whet_otherwise(const whet_statement *branch);

/* The loop as it now stands. */
const whet_statement *whet_statement_of(const whet_loop *loop);

/* The loop that the statement is. For one that was built, it serves once whet_replace has put that in. */
whet_loop *whet_loop_of(const whet_statement *statement);

/* The innermost loop around a statement of the region. */
whet_loop *whet_loop_around(const whet_statement *statement);

/* The variable or element that an assignment sets, or the variable that a declaration makes. */
const whet_expression *whet_target(const whet_statement *statement);

/* What an assignment or a declaration stores; a branch's condition. */
const whet_expression *whet_value(const whet_statement *statement);

/* A loop's counter, its first value, the bound that it stays below, and its step. The first three are "long". */
const whet_expression *whet_counter(const whet_loop *loop);
const whet_expression *whet_begin(const whet_loop *loop);
const whet_expression *whet_end(const whet_loop *loop);
long whet_step(const whet_loop *loop);

/* Expressions. */

/* Its operator; null for a constant, a variable or an element. Later versions may add operators. */
const char *whet_operator(const whet_expression *expression);

/* An operand, or a subscript of an element, from 0; null past the last. whet finds the dimensions behind a flat
 * subscript, so `a[i * n + j]` has two. */
const whet_expression *whet_operand(const whet_expression *expression, int index);

/* The array, if it is an element. */
whet_array *whet_array_of(const whet_expression *expression);

/* Whether it is a variable or a loop's counter. */
bool whet_is_variable(const whet_expression *expression);

/* Whether it is a constant. If so, `*value` gets it, unless `value` is null. Integers beyond 2^53 are rounded. */
bool whet_is_constant(const whet_expression *expression, double *value);

/* Its type. A comparison counts as "int". */
const char *whet_type_name(const whet_expression *expression);

/* Whether that is "float" or "double". */
bool whet_is_float(const whet_expression *expression);

/* It and all the expressions inside it, each before its operands. */
const whet_expression *const *whet_parts(const whet_expression *expression);

/* Whether they are written alike, over the same variables and arrays. */
bool whet_same(const whet_expression *a, const whet_expression *b);

/* Whether `part` is the same as it, or as something inside it. */
bool whet_contains(const whet_expression *expression, const whet_expression *part);

/* As C, for messages. */
const char *whet_expression_text(const whet_expression *expression);
const char *whet_statement_text(const whet_statement *statement);

/* Patterns. This one finds `c + x * y`, `y * x + c` and the rest:
 *
 *     whet_match(e, WHET_OPERATION("+", WHET_ANY(&c), WHET_OPERATION("*", WHET_ANY(&x), WHET_ANY(&y))))
 */

typedef struct whet_pattern {
    const char *operation;
    const struct whet_pattern *operands[3];
    const whet_expression **slot;
    const whet_expression *like;
} whet_pattern;

/* That operator on one to three patterns. */
#define WHET_OPERATION(name, ...) (&(const whet_pattern){name, {__VA_ARGS__}, 0, 0})

/* Anything, which is stored in `*slot`. Where one slot stands twice, both must be the same. */
#define WHET_ANY(slot) (&(const whet_pattern){0, {0}, slot, 0})

/* The same as that expression. */
#define WHET_LIKE(expression) (&(const whet_pattern){0, {0}, 0, expression})

/* Tries both orders of the operands of "+", "*", "&", "|", "^", "==" and "!=", the written one first. The slots are set
 * only if it matches. An operator that whet does not know is a refusal. */
bool whet_match(const whet_expression *expression, const whet_pattern *pattern);

/* Values, dependences and footprints. Different arrays never overlap here: the emitted code tests for that. */

/* Whether the loop changes nothing that it uses: no counter, variable or array. */
bool whet_is_invariant(const whet_expression *expression, const whet_loop *loop);

/* For a "long" that is written as `c * variable + rest`, where neither c nor the rest has the variable in it: c. */
const whet_expression *whet_coefficient(const whet_expression *expression, const whet_expression *variable);

/* An integer's value at the tuned sizes, with a guess for what they leave open. It may guide a choice, and proves
 * nothing. */
long whet_estimate(const whet_expression *expression);

/* Whether one of two statements of the region may write what the other reads or writes, in one iteration of all the
 * loops around both. True for a statement that is not in the region. */
bool whet_conflict(const whet_statement *first, const whet_statement *second);

typedef struct {
    bool any;         /* there may be a dependence */
    bool bounded;     /* and the counter then grows by an amount between these, at most 64 */
    long least, most; /* both included */
} whet_distance;

/* Dependences from `first` in one iteration of the loop to `second` in a later one. They may be one statement. If
 * either is not in the loop, any distance is possible. */
whet_distance whet_distance_of(const whet_loop *loop, const whet_statement *first, const whet_statement *second);

/* What keeps the loop's iterations in order, in words; null if it is parallel. */
const char *whet_obstacle(const whet_loop *loop);

typedef struct {
    const whet_expression *first, *last; /* null where no bound is known */
} whet_bounds;

/* Of that subscript of the array, in one run of the loop. They can be computed just before the loop. No access lies
 * outside them, but none need reach them. */
whet_bounds whet_footprint(const whet_loop *loop, const whet_array *array, int dimension);

/* Building. Operands, values and conditions are converted as C would convert them. What C would reject is a refusal. */

/* A "long" and a "double". */
const whet_expression *whet_long(whet_variant *variant, long value);
const whet_expression *whet_double(whet_variant *variant, double value);

/* `(type)a`, `op a` or `op(a)`, `a op b` or `op(a, b)`, and `condition ? then : otherwise`. A function of <math.h>
 * works in "float" if its operands are that. */
const whet_expression *whet_cast(const char *type, const whet_expression *a);
const whet_expression *whet_unary(const char *op, const whet_expression *a);
const whet_expression *whet_binary(const char *op, const whet_expression *a, const whet_expression *b);
const whet_expression *whet_conditional(const whet_expression *condition, const whet_expression *then,
                                        const whet_expression *otherwise);

/* `a * b + c`, rounded once. */
const whet_expression *whet_fma(const whet_expression *a, const whet_expression *b, const whet_expression *c);

/* It takes a list with a subscript for each dimension. Each must stay inside its dimension, where that has a length.
 * If whet can tell that one does not, that is a refusal at the tuned sizes, and at others the original runs. */
const whet_expression *whet_element(const whet_array *array, const whet_expression *const *subscripts);

/* A variable for whet_declare. Names need not be unique. */
const whet_expression *whet_new_variable(whet_variant *variant, const char *name, const char *type);

/* A counter for one whet_for. In choices, its loop is called "site.name". */
const whet_expression *whet_new_counter(const whet_loop *site, const char *name);

/* A temporary array, which lasts as long as the region and starts with no contents. It takes a list with the length of
 * each dimension. Those are computed before the region, as for whet_assume, and may be 0 or less. */
whet_array *whet_new_array(whet_variant *variant, const char *name, const char *type,
                           const whet_expression *const *lengths);

/* `type variable = value;` and `target = value;` */
const whet_statement *whet_declare(const whet_expression *variable, const whet_expression *value);
const whet_statement *whet_assign(const whet_expression *target, const whet_expression *value);

/* `if (condition) then else otherwise`. For no `else`, pass an empty block. */
const whet_statement *whet_if(const whet_expression *condition, const whet_statement *then,
                              const whet_statement *otherwise);

/* `for (counter = begin; counter < end; counter += step) body`. The counter is a new one, or that of a loop that is
 * being replaced. The body must not change the bounds. */
const whet_statement *whet_for(const whet_expression *counter, const whet_expression *begin, const whet_expression *end,
                               long step, const whet_statement *body);

/* A block of the statements. It opens no scope. */
const whet_statement *whet_sequence(whet_variant *variant, const whet_statement *const *statements, int count);

/* With `replacement` wherever the same as `old` stands, a statement's targets included. The two must have one type. */
const whet_expression *whet_substitute(const whet_expression *expression, const whet_expression *old,
                                       const whet_expression *replacement);
const whet_statement *whet_substitute_in(const whet_statement *statement, const whet_expression *old,
                                         const whet_expression *replacement);

/* A copy with loops and declarations of its own, which can stand beside the statement. */
const whet_statement *whet_duplicate(const whet_statement *statement);

/* A list of expressions, and whet_sequence of the arguments. */
#define WHET_LIST(...) ((const whet_expression *const[]){__VA_ARGS__, 0})
#define WHET_SEQUENCE(variant, ...)                                                                                    \
    whet_sequence(variant, (const whet_statement *const[]){__VA_ARGS__},                                               \
                  (int)(sizeof((const whet_statement *const[]){__VA_ARGS__}) / sizeof(void *)))

/* A pass of your own. */

typedef struct {
    const char *name;  /* for the record, and for --without */
    const char *claim; /* why the replacement does what the original did. The record keeps it */
    bool keeps_bits;   /* every float is rounded as before. Otherwise the pass is refused under --math exact */
} whet_pass;

/* Puts `replacement` in the place of a statement of the region, whose nest must not be scheduled yet. whet checks that
 * the tree is valid, and takes the claim on trust; every variant is still run against the original.
 *
 * The claim must hold for all arguments for which the original is right, empty loops included. The replacement must
 * give the same integers, read no element of the user's arrays that the region did not touch, and set none that it did
 * not set. To move a statement, put it in its new place before taking it out of the old one. If floats then decide an
 * integer, whet_keep_roundings is implied. */
void whet_replace(whet_variant *variant, const whet_pass *pass, const whet_statement *old,
                  const whet_statement *replacement);

/* From here on, only this specializer's own passes may change a rounding anywhere in the function. Call it if a
 * replacement is right only as it is written, as a compensated sum is. Otherwise later passes may regroup its floats,
 * and compilers fuse them. Undoing an attempt undoes this too. */
void whet_keep_roundings(whet_variant *variant);

/* Has the emitted code test a condition before the region, and run the original where it fails. It must hold at the
 * tuned sizes, use only integer variables that the region neither declares nor changes, and divide only by positive
 * constants. */
void whet_assume(whet_variant *variant, const whet_expression *condition);

#ifdef __cplusplus
}
#endif

#endif
