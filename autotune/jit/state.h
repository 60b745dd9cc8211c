/* What a whet_jit holds. Nothing in it changes once it is on a shelf, so calls take no lock. Private to this folder. */
#ifndef WHET_AUTOTUNE_JIT_STATE_H
#define WHET_AUTOTUNE_JIT_STATE_H

#include "autotune/expression/expressions.h"
#include "autotune/jit/protocol.h"
#include "autotune/runtime/failure.h"

#include <pthread.h>
#include <stdatomic.h>
#include <whet/jit.h>

typedef struct {
    const void *bytes;
    size_t length;
    const char *name; /* never NULL */
} Key;

/* The cache in memory: things by their keys. It only grows. */
typedef _Atomic(const struct Shelved *) Shelf;

struct whet_jit {
    whet_jit_options options;
    whet_options loading;
    StringList tuning;
    Shelf functions, expressions; /* of callables */

    pthread_mutex_t lock; /* for adding to any shelf, and for the rest */
    Arena *arena;
    LIST(whet_function *) opened;
};

/* A text with its types: a C function. */
typedef struct {
    whet_specialization as_written;
    const char *verb;   /* of a request to specialize it */
    const char *name;   /* the function's; or "" */
    const char *config; /* of `as_written`, so it holds all that the text includes */
    const char *hash;   /* as REPLY_HASH */
    const char *sizes;  /* as REPLY_SIZES */
    bool has_state;     /* static variables, which several specializations would each have a copy of */
    Shelf specializations;
} Instance;

struct whet_callable {
    whet_jit *jit;
    Instance *instance; /* that of C text; NULL for expressions, which have these: */
    Expressions expressions;
    Shelf instances;
};

/* shelf.c */

/* Makes a thing in the whet_jit's arena, and may use `scratch`. It may be cut short at any allocation in either. */
typedef whet_status Maker(whet_jit *jit, Arena *scratch, const void *order, void **made, whet_error *error);

/* Finds the thing, or else has it made, once however many threads ask. */
whet_status shelf_get(whet_jit *jit, Shelf *shelf, Key key, Maker *make, const void *order, void **found,
                      whet_error *error);

/* program.c */

/* The path of whet, which no change of the working folder affects; or a name to look for in PATH. */
const char *find_program(Arena *arena, const char *named);

/* Runs whet. With WHET_OK the reply is whole, and its outcome is not OUTCOME_STOPPED. */
whet_status ask_whet(const whet_jit *jit, Arena *arena, StringList words, Parts request, Parts *reply,
                     whet_error *error);

/* store.c: replies on disk. `subject` is what they depend on, besides this machine and the whet_jit's options. */

/* Returns false unless there is one that had at least this budget. */
bool store_fetch(const whet_jit *jit, Arena *arena, Parts subject, double budget, Parts *reply);
void store_keep(const whet_jit *jit, Arena *arena, Parts subject, double budget, Parts reply);

/* instance.c */

/* `verb`, `text` and `detail` are those of a request. */
whet_status instance_make(whet_jit *jit, Arena *scratch, const char *verb, const char *text, Image detail,
                          Instance **made, whet_error *error);

/* Sizes in one class are less than a factor of 4 apart, or are all negative. None is 0. */
unsigned char size_class(long double size);

/* The specialization that goes by `classes`. If it must be made, that is for these arguments: one for each
 * declared parameter, in their order. An array whose form is 0 has no memory yet. */
whet_status instance_specialize(whet_jit *jit, Instance *instance, Key classes, const whet_argument *arguments,
                                const whet_specialization **found, whet_error *error);

/* sample.c: a call's arguments, for whet to check and to time with. */

/* The numbers and the null pointers, as words for `whet tune`. */
void sample_add_numbers(Arena *arena, const Instance *instance, const whet_argument *arguments, StringList *words);

/* The contents of the integer arrays, and the lengths of the others. Returns false if none is known. */
bool sample_add_arrays(Arena *arena, const Instance *instance, const whet_argument *arguments, StringList *words,
                       Parts *request);

/* operands.c */

/* One call of expressions. */
typedef struct {
    const whet_argument *arguments;
    size_t count;
    const whet_jit_result *results;
    size_t result_count;

    /* Each has a place for each name, and starts as zeros. */
    Binding *bindings;
    const whet_argument **given; /* or NULL */
    size_t length;
} Evaluation;

/* Fills in the bindings, what is given and the length; or says what is wrong with the call. Allocates nothing. */
whet_status match_operands(const Expressions *expressions, Evaluation *evaluation, whet_error *error);

/* function_calls.c and expression_calls.c. They find the specialization, and call it if `runs`. */

whet_status call_function(whet_callable *callable, const whet_argument *arguments, size_t count, bool runs,
                          const whet_specialization **found, whet_error *error);

/* `filled` is the evaluation's `results`, if it runs. */
whet_status call_expressions(whet_callable *callable, Evaluation evaluation, bool runs, whet_jit_result *filled,
                             const whet_specialization **found, whet_error *error);

#endif
