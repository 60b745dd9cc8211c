/* The public functions of libwhet-jit. */
#include "autotune/jit/state.h"
#include "autotune/record/version.h"
#include "autotune/runtime/cache.h"

#include <stdlib.h>
#include <string.h>

static const double LONGEST_BUDGET = 1e9;

static void *allocate_plainly(void *user, size_t bytes)
{
    (void)user;
    return malloc(bytes);
}

static void deallocate_plainly(void *user, void *memory)
{
    (void)user;
    free(memory);
}

/* A program that was built against a later header may have members that this library does not know. */
static bool copy_known(void *known, size_t known_bytes, const void *given, size_t bytes)
{
    if (!given)
        return true;
    memcpy(known, given, bytes < known_bytes ? bytes : known_bytes);
    for (size_t at = known_bytes; at < bytes; at++)
        if (((const char *)given)[at])
            return false;
    return true;
}

/* Variants are checked under the compiler that will build them. */
static whet_status settle_options(Arena *arena, void *data, whet_error *error)
{
    whet_jit *jit = data;
    whet_jit_options *options = &jit->options;
    if (!(options->budget >= 0 && options->budget <= LONGEST_BUDGET))
        return report_failure(error, WHET_BAD_ARGUMENT, "the option `budget` takes seconds, 0 or more");
    if (!options->allocate != !options->deallocate)
        return report_failure(error, WHET_BAD_ARGUMENT, "the options `allocate` and `deallocate` go together");
    if (!options->allocate) {
        options->allocate = allocate_plainly;
        options->deallocate = deallocate_plainly;
    }
    options->program = find_program(arena, options->program);

    const char *compiler = jit->loading.compiler ? jit->loading.compiler : secure_getenv("WHET_CC");
    jit->loading.compiler = compiler && *compiler ? arena_format(arena, "%s", compiler) : NULL;
    if (jit->loading.compiler)
        PUSH(arena, jit->tuning, arena_format(arena, "--cc=%s", compiler));
    for (; options->tuning && *options->tuning; options->tuning++)
        PUSH(arena, jit->tuning, arena_format(arena, "%s", *options->tuning));
    options->tuning = NULL;

    jit->loading.cache = cache_folder(arena, jit->loading.cache);
    const char *refusal = cache_refusal(arena, jit->loading.cache);
    return refusal ? report_failure(error, WHET_NO_CODE, "%s", refusal) : WHET_OK;
}

whet_jit *whet_jit_new_sized(const whet_jit_options *options, size_t options_bytes, const whet_options *loading,
                             size_t loading_bytes, whet_error *error)
{
    whet_jit *jit = calloc(1, sizeof *jit);
    if (!jit) {
        report_no_memory(error);
        return NULL;
    }
    pthread_mutex_init(&jit->lock, NULL);
    jit->arena = arena_try_new();
    bool is_known = copy_known(&jit->options, sizeof jit->options, options, options_bytes) &&
                    copy_known(&jit->loading, sizeof jit->loading, loading, loading_bytes);
    if (!is_known)
        report_failure(error, WHET_BAD_ARGUMENT, "an option is set that libwhet-jit " WHET_VERSION " does not know");
    if (is_known && attempt_in(jit->arena, settle_options, jit, error) == WHET_OK)
        return jit;
    whet_jit_free(jit);
    return NULL;
}

void whet_jit_free(whet_jit *jit)
{
    if (!jit)
        return;
    FOR_EACH (function, jit->opened)
        whet_function_free(*function);
    arena_free(jit->arena);
    pthread_mutex_destroy(&jit->lock);
    free(jit);
}

static whet_status make_function(whet_jit *jit, Arena *scratch, const void *order, void **made, whet_error *error)
{
    const Key *key = order;
    whet_callable callable = {.jit = jit};
    whet_status status =
        instance_make(jit, scratch, DESCRIBE_FUNCTION, key->bytes, text_part(key->name), &callable.instance, error);
    if (status == WHET_OK)
        *made = arena_copy(jit->arena, &callable, sizeof callable);
    return status;
}

/* The text is read twice, so that a bad one leaves nothing behind. */
static whet_status make_expressions(whet_jit *jit, Arena *scratch, const void *order, void **made, whet_error *error)
{
    const Key *key = order;
    whet_callable callable = {.jit = jit};
    const char *problem = expressions_read(scratch, key->bytes, &callable.expressions);
    if (problem)
        return report_failure(error, WHET_BAD_CONFIG, "%s", problem);
    expressions_read(jit->arena, key->bytes, &callable.expressions);
    *made = arena_copy(jit->arena, &callable, sizeof callable);
    return WHET_OK;
}

static whet_callable *callable_for(whet_jit *jit, bool is_function, const char *text, const char *name,
                                   whet_error *error)
{
    if (!jit || !text) {
        report_failure(error, WHET_BAD_ARGUMENT, "the %s is NULL", jit ? "text" : "whet_jit");
        return NULL;
    }
    Key key = {text, strlen(text), name ? name : ""};
    void *callable = NULL;
    shelf_get(jit, is_function ? &jit->functions : &jit->expressions, key,
              is_function ? make_function : make_expressions, &key, &callable, error);
    return callable;
}

whet_callable *whet_jit_function(whet_jit *jit, const char *text, const char *name, whet_error *error)
{
    return callable_for(jit, true, text, name, error);
}

whet_callable *whet_jit_expressions(whet_jit *jit, const char *text, whet_error *error)
{
    return callable_for(jit, false, text, NULL, error);
}

static whet_status perform(whet_callable *callable, Evaluation call, bool runs, whet_jit_result *filled,
                           const whet_specialization **found, whet_error *error)
{
    if (!callable)
        return report_failure(error, WHET_BAD_ARGUMENT, "the callable is NULL");
    if ((call.count && !call.arguments) || (call.result_count && !call.results))
        return report_failure(error, WHET_BAD_ARGUMENT, "the %s are NULL",
                              call.count && !call.arguments ? "arguments" : "results");
    if (!callable->instance)
        return call_expressions(callable, call, runs, filled, found, error);
    if (call.result_count)
        return report_failure(error, WHET_BAD_ARGUMENT, "only expressions have results from the allocator");
    return call_function(callable, call.arguments, call.count, runs, found, error);
}

whet_status whet_jit_evaluate(whet_callable *callable, const whet_argument *arguments, size_t count,
                              whet_jit_result *results, size_t result_count, whet_error *error)
{
    for (size_t index = 0; results && index < result_count; index++)
        results[index].memory = NULL;
    const whet_specialization *found = NULL;
    Evaluation call = {arguments, count, results, .result_count = result_count};
    return perform(callable, call, true, results, &found, error);
}

whet_status whet_jit_call(whet_callable *callable, const whet_argument *arguments, size_t count, whet_error *error)
{
    return whet_jit_evaluate(callable, arguments, count, NULL, 0, error);
}

const whet_specialization *whet_jit_specialize(whet_callable *callable, const whet_argument *arguments, size_t count,
                                               const whet_jit_result *results, size_t result_count, whet_error *error)
{
    const whet_specialization *found = NULL;
    Evaluation call = {arguments, count, results, .result_count = result_count};
    return perform(callable, call, false, NULL, &found, error) == WHET_OK ? found : NULL;
}
