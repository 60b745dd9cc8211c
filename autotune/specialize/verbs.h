/* The passes of whet/specializer.h as a script names them. One table serves to write a step's line and to take it. */
#ifndef WHET_AUTOTUNE_SPECIALIZE_VERBS_H
#define WHET_AUTOTUNE_SPECIALIZE_VERBS_H

#include "autotune/specialize/variant.h"

enum { MOST_LOOP_OPERANDS = 2, MOST_NUMBER_OPERANDS = 7 };

/* What a pass is given, each kind in the order of its parameters. */
typedef struct {
    const whet_loop *loops[MOST_LOOP_OPERANDS];
    const whet_array *array;
    int numbers[MOST_NUMBER_OPERANDS];
} Operands;

typedef struct {
    const char *name;       /* its function's, without `whet_` */
    const char *parameters; /* "LOOP size" */
    void (*take)(whet_variant *variant, const Operands *given);
} Verb;

/* Ends with a null name. */
extern const Verb VERBS[];

/* NULL if there is none of that name. */
const Verb *verb_named(const char *name);

StringList verb_parameters(Arena *arena, const Verb *verb);

typedef enum { OPERAND_LOOP, OPERAND_ARRAY, OPERAND_NUMBER } OperandKind;

/* ARRAY is an array, other capitals are a loop, and small letters are a number. */
OperandKind operand_kind(const char *parameter);

/* What a script calls a loop or an array: its label or name, and "@2" for the second of several that share that. */
typedef struct {
    const char *word;
    const Symbol *symbol;
} Mention;

typedef LIST(Mention) MentionList;

/* For all the region's loops or arrays, in the order of its text. */
MentionList mentions_in(Arena *arena, const Region *region, OperandKind kind);

/* NULL if the region does not have it. */
const char *word_for(Arena *arena, const Region *region, OperandKind kind, const Symbol *symbol);

typedef struct {
    whet_variant *variant;
    const char *function;
    const Region *before;
    int first_step;
    Operands operands;
} PassCall;

void end_pass_call(const PassCall *call);

/* Opens each public pass, with an initializer of its Operands. However the function is left, the step that it has taken
 * gets its line. */
#define SCRIPTED(variant, ...)                                                                                         \
    __attribute__((cleanup(end_pass_call))) PassCall pass_call = {                                                     \
        variant, __func__, (variant)->region, (variant)->steps.count, {__VA_ARGS__}}

#endif
