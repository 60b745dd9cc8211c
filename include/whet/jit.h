/* libwhet-jit: specializes C text and vector expressions while a program runs. docs/jit.md is the guide.
 *
 *     whet_error error;
 *     whet_jit *jit = whet_jit_new(NULL, NULL, &error);
 *     whet_callable *step = jit ? whet_jit_expressions(jit, "y = a*x + y; s = sum(y*y)", &error) : NULL;
 *     whet_argument arguments[] = {whet_named("a", whet_as(WHET_FLOAT, whet_real(2))),
 *                                  whet_named("x", WHET_ARRAY(x, n)), whet_named("y", WHET_ARRAY(y, n)),
 *                                  whet_named("s", WHET_ARRAY(&s, 1))};
 *     if (!step || whet_jit_call(step, arguments, 4, &error) != WHET_OK)
 *         fprintf(stderr, "%s\n", error.message);
 *
 * Errors and arguments are those of whet.h. Any thread may use any object, also several at once. The library prints
 * nothing. Text is code, which is compiled and run: trust it as you would a source file. Later versions may add members
 * to the end of whet_jit_options and whet_specialization. */
#ifndef WHET_JIT_H
#define WHET_JIT_H

#include <whet/whet.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Holds the options, and all that has been specialized under them. */
typedef struct whet_jit whet_jit;

/* Zero it, then set what you need. Everything in it is copied. */
typedef struct {
    double budget; /* seconds of tuning for each specialization; with 0 it takes the default choices */

    /* More words for `whet tune`, and then NULL: {"--math", "exact", "--", "-DSIZE=3", NULL}. The device is the CPU,
     * unless they name another. */
    const char *const *tuning;

    const char *program; /* whet; by default $WHET_PROGRAM, or else the one beside this library, or else in PATH */

    /* For the results of whet_jit_evaluate(): both or neither, for malloc and free. `allocate` returns NULL on failure,
     * and is never asked for 0 bytes. They are called by the thread that evaluates. */
    void *(*allocate)(void *user, size_t bytes);
    void (*deallocate)(void *user, void *memory);
    void *user;
} whet_jit_options;

whet_jit *whet_jit_new_sized(const whet_jit_options *options, size_t options_bytes, const whet_options *loading,
                             size_t loading_bytes, whet_error *error);

/* Functions are opened with `loading`, whose cache, compiler and `never_compile` hold for specializing too. Its pool,
 * queue and context must outlive the result. Either may be NULL. */
static inline whet_jit *whet_jit_new(const whet_jit_options *options, const whet_options *loading, whet_error *error)
{
    return whet_jit_new_sized(options, sizeof *options, loading, sizeof *loading, error);
}

/* Also frees its callables and their specializations, none of which may be in use. NULL does nothing. */
void whet_jit_free(whet_jit *jit);

/* Callables. One lasts as long as its whet_jit, which gives the same one for the same text. Text that cannot be
 * compiled gives WHET_BAD_CONFIG, and a whet that is missing or fails gives WHET_NO_CODE. */

typedef struct whet_callable whet_callable;

/* A function in the text of a C file. `name` may be NULL if only one is not static. Calls take what whet_call() would.
 */
whet_callable *whet_jit_function(whet_jit *jit, const char *text, const char *name, whet_error *error);

/* Statements such as "r = 2*x + y; s = sum(r*r)". Calls name each operand, and each result that they want: a vector as
 * an array, and a scalar result as an array of one. The first call with some types finds the errors that depend on
 * them. */
whet_callable *whet_jit_expressions(whet_jit *jit, const char *text, whet_error *error);

/* A number with another type in expressions than its own, which is int64_t, uint64_t or double. It converts no
 * array: calls refuse what it makes of one. */
static inline whet_argument whet_as(whet_type type, whet_argument number)
{
    number.type = type;
    if (number.form > WHET_REAL)
        number.form = (whet_form)0;
    return number;
}

/* Calls. The first with some types and some class of sizes waits while that is specialized. After a failure, nothing
 * has run, unless the status is WHET_DEVICE_FAILED. */

whet_status whet_jit_call(whet_callable *callable, const whet_argument *arguments, size_t count, whet_error *error);

/* A result of expressions whose memory comes from the allocator. */
typedef struct {
    const char *name;
    whet_type wanted; /* or WHET_OTHER, which is 0, for the one that C's rules give */

    /* A call sets these and never reads them, so the same struct will do for the next. */
    whet_type type;
    void *memory;  /* the caller's to free; NULL after a failure */
    size_t length; /* in elements: 1 for a scalar */
} whet_jit_result;

/* A call that also has such results. */
whet_status whet_jit_evaluate(whet_callable *callable, const whet_argument *arguments, size_t count,
                              whet_jit_result *results, size_t result_count, whet_error *error);

typedef struct {
    whet_function *function; /* only lent. That of expressions takes `n`, and each operand and result by its name */
    const char *source;      /* the C file that was specialized */
    bool cached;             /* it came from the disk */
    const char *problem;     /* why the text runs as written, and no variant of it; or NULL */
} whet_specialization;

/* What a call with these would run, specialized now if need be. It runs and allocates nothing, and lasts as long as the
 * whet_jit. Returns NULL on failure. */
const whet_specialization *whet_jit_specialize(whet_callable *callable, const whet_argument *arguments, size_t count,
                                               const whet_jit_result *results, size_t result_count, whet_error *error);

#ifdef __cplusplus
}
#endif

#endif
