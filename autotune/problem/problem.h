/* A tuning problem in the T1 format: a hand-written kernel, its parameters, and how to launch and check it.
 *
 * Nothing here needs a device. Errors name the file and the member, and are in the arena that the call was given. */
#ifndef WHET_AUTOTUNE_PROBLEM_PROBLEM_H
#define WHET_AUTOTUNE_PROBLEM_PROBLEM_H

#include "autotune/search/space.h"

typedef struct ProblemFormula ProblemFormula;
typedef struct ProblemRules ProblemRules;
typedef struct ProblemGrid ProblemGrid;

/* A parameter is the choice of the same name. Where its values are all booleans or fit an int, they are the answers.
 * Otherwise the answers are 0, 1, ..., and the choice has the spellings as its labels. */
typedef struct {
    const char *name;
    StringList spellings; /* as a #define has them: 16, 0.5, float4, and 1 for True. No two are the same */
    const int *answers;   /* one for each of them */
    bool is_labelled;
    int preferred; /* the position of Default; of the first value, where there is none or it is not among them */
} ProblemParameter;

/* For each parameter, the position of its value. */
typedef const int *ProblemConfiguration;

typedef enum { PROBLEM_OPENCL, PROBLEM_C, PROBLEM_CUDA, PROBLEM_HIP, PROBLEM_OTHER_LANGUAGE } ProblemLanguage;

typedef enum { PROBLEM_BOOL, PROBLEM_SIGNED, PROBLEM_UNSIGNED, PROBLEM_FLOATING, PROBLEM_CUSTOM } ProblemNumber;

/* float4 is {"float4", PROBLEM_FLOATING, 4, 4}. A custom type has one lane of TypeSize bytes. */
typedef struct {
    const char *name;
    ProblemNumber number;
    int lane_bytes, lanes;
} ProblemType;

typedef enum { PROBLEM_CONSTANT, PROBLEM_RANDOM, PROBLEM_GENERATOR, PROBLEM_BINARY } ProblemFillKind;

typedef struct {
    ProblemFillKind kind;
    bool has_value, is_whole; /* FillValue was given, and was an integer, which `whole` has exactly */
    double value;
    long whole;
    bool has_seed;
    long seed;
    const char *path;                /* of PROBLEM_BINARY's raw bytes, found as the kernel's file is */
    const ProblemFormula *generator; /* see problem_generate() */
} ProblemFill;

typedef enum { PROBLEM_SCALAR, PROBLEM_VECTOR, PROBLEM_LOCAL, PROBLEM_SYMBOL } ProblemMemory;

typedef struct {
    const char *name;  /* "argument3" for the third, if it has none */
    const char *place; /* "p.json: KernelSpecification.Arguments[2]" */
    ProblemType type;
    ProblemMemory memory;
    bool is_read, is_written; /* AccessType; without one, a vector is both */
    bool is_output;           /* it says "Output": 1 */
    long count;               /* of elements of the type; 1 for a scalar. See problem_local_count() for local memory */
    const ProblemFormula *local_count;
    ProblemFill fill;
} ProblemArgument;

typedef enum {
    PROBLEM_METHOD_UNSTATED,
    PROBLEM_ABSOLUTE_DIFFERENCE,  /* the sum of all differences is held to the threshold */
    PROBLEM_SIDE_BY_SIDE,         /* each difference is */
    PROBLEM_SIDE_BY_SIDE_RELATIVE /* each difference, over the expected value, is */
} ProblemValidation;

/* What a vector should hold after one launch. */
typedef struct {
    const char *name, *place;
    int target; /* among the arguments */
    ProblemFill fill;
    ProblemValidation method;
    double threshold; /* negative if none is given */
} ProblemReference;

typedef struct {
    ProblemLanguage language;
    const char *language_name;
    const char *name;
    const char *file;        /* from the working folder. Whether it can be read has not been tried */
    StringList options;      /* CompilerOptions; see problem_substitute() */
    const char *compiler;    /* Compiler, which is whet's own member; or NULL */
    const char *device_name; /* or NULL */
    int platform, device;    /* -1 where not given */
    const ProblemGrid *grid; /* NULL for a C function */
    LIST(ProblemArgument) arguments;
    LIST(ProblemReference) references;
} ProblemKernel;

typedef struct {
    const char *path;
    const char *contents; /* of the file */
    const char *name;     /* General.BenchmarkName, KernelName, or else the file's */
    LIST(ProblemParameter) parameters;
    StringList conditions;
    StringList warnings; /* of things that were put right, such as a Default that is not among the values */

    /* A space can be counted though its kernel is badly described. With a fault, only `kernel.language` and
     * `language_name` hold, and they are PROBLEM_OTHER_LANGUAGE and NULL if that is the fault. */
    const char *kernel_fault;
    ProblemKernel kernel;

    double budget_seconds, budget_fraction; /* 0 where there is no such budget */
    long budget_count;
    const char *search; /* Search.Name, which is another tuner's word; or NULL */

    const ProblemRules *rules;
} TuningProblem;

/* Whether a command's operand is meant as a problem: its name ends in .json. */
bool problem_is_named(const char *path);

/* Both return NULL with an error. The second takes the file's contents from the caller. */
const TuningProblem *problem_read(Arena *arena, const char *path, const char **error);
const TuningProblem *problem_parse(Arena *arena, const char *path, const char *contents, const char **error);

/* Asks for each parameter in turn, as a specializer would, and adds the choices to `choices`. Only values are offered
 * that the later parameters can complete to a valid configuration, so any answers give one. An answer that is missing
 * or not offered gets the default, or the offered value nearest to it. A parameter in `pins` is offered that value
 * alone, and the earlier ones leave room for it.
 *
 * Returns NULL with an error if no configuration is valid, or a condition cannot be evaluated. */
ProblemConfiguration problem_choose(Arena *arena, const TuningProblem *problem, AnswerList pins, AnswerList answers,
                                    ChoiceList *choices, const char **error);

/* For the space of a search on the problem, which then models only valid configurations. */
Restriction problem_restriction(const TuningProblem *problem);

/* Reads the NAME and VALUE of --choose, where VALUE is a spelling (or True or False). */
bool problem_answer(Arena *arena, const TuningProblem *problem, const char *name, const char *value, Answer *answer,
                    const char **error);

/* The first condition that is false; or else the first that cannot be evaluated, with an error; or else NULL. */
const char *problem_broken_condition(Arena *arena, const TuningProblem *problem, ProblemConfiguration configuration,
                                     const char **error);

typedef struct {
    double valid, all; /* configurations that meet the conditions and the pins, and that meet the pins */
    bool is_exact;     /* or else `valid` is estimated from samples */
    char digits[48];   /* `valid` in full, which a double may round; from 2^64 on, with an exponent and not exact */
} ProblemCount;

/* Fails where problem_broken_condition() would for some configuration, so it is worth calling before a search. */
bool problem_count(Arena *arena, const TuningProblem *problem, AnswerList pins, unsigned long seed, ProblemCount *count,
                   const char **error);

/* The spelling of a parameter's value; NULL if there is none of that name. */
const char *problem_value(const TuningProblem *problem, ProblemConfiguration configuration, const char *name);

/* A line "#define NAME VALUE" for each parameter. */
const char *problem_defines(Arena *arena, const TuningProblem *problem, ProblemConfiguration configuration);

/* `text` with each whole word that names a parameter replaced by its value. Words that a hyphen joins, as in
 * max-unroll-times, are left alone. */
const char *problem_substitute(Arena *arena, const TuningProblem *problem, ProblemConfiguration configuration,
                               const char *text);

/* In OpenCL's terms, whichever dialect the file has. All three are at least 1. */
typedef struct {
    int dimensions;
    size_t global[3], local[3];
} ProblemLaunch;

/* These three need a kernel without a fault. They fail where a formula does, or gives no size. */
bool problem_launch(Arena *arena, const TuningProblem *problem, ProblemConfiguration configuration,
                    ProblemLaunch *launch, const char **error);
bool problem_local_count(Arena *arena, const TuningProblem *problem, const ProblemArgument *argument,
                         ProblemConfiguration configuration, long *count, const char **error);

/* Elements `first` to `first + count - 1` of a PROBLEM_GENERATOR, whose DataSource is a formula in `i`. */
bool problem_generate(Arena *arena, const ProblemFill *fill, long first, long count, double *values,
                      const char **error);

#endif
