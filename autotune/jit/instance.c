/* whet is asked twice. Once for a text and its types, to describe the function: that finds the errors, tells which
 * parameters are sizes, and gives code that is right however the rest goes. And once for each class of sizes, to
 * specialize it. */
#include "autotune/jit/state.h"
#include "autotune/record/version.h"

#include <stdlib.h>
#include <string.h>

static const char NOT_CACHED[] = "it is not in the cache, and compiling is turned off";

typedef struct {
    Instance *instance;
    Key classes;
    const whet_argument *arguments;
} Order;

static Parts request_for(Arena *arena, const char *verb, const char *text, Image detail)
{
    Parts request = {0};
    PUSH(arena, request, text_part(WHET_VERSION));
    PUSH(arena, request, text_part(verb));
    PUSH(arena, request, text_part(text));
    PUSH(arena, request, detail);
    return request;
}

static bool has_outcome(Parts reply, const char *outcome)
{
    return !strcmp(reply.items[REPLY_OUTCOME].bytes, outcome);
}

static const char *kept(whet_jit *jit, Parts reply, int part)
{
    return arena_string(jit->arena, reply.items[part].bytes, reply.items[part].length);
}

static whet_status open_reply(whet_jit *jit, Parts reply, whet_function **function, whet_error *error)
{
    PUSH(jit->arena, jit->opened, NULL);
    whet_error failure;
    Image json = reply.items[REPLY_CONFIG];
    whet_config *config = whet_config_parse(json.bytes, json.length, NULL, &failure);
    *function = config ? whet_function_open(config, NULL, &jit->loading, &failure) : NULL;
    whet_config_free(config);
    jit->opened.items[jit->opened.count - 1] = *function;
    return *function ? WHET_OK : report_failure(error, failure.status, "%s", failure.message);
}

/* Whether the text may read headers that are not the system's, which may change while the text does not. */
static bool may_include_own_headers(const whet_jit *jit, const char *text)
{
    bool may = getenv("CPATH") || getenv("C_INCLUDE_PATH");
    for (const char *at = text; (at = strstr(at, "include"));) {
        at += strlen("include");
        at += strspn(at, " \t");
        may |= *at != '<' || at[1] == '/' || at[1] == '.';
    }
    bool is_flag = false;
    FOR_EACH (word, jit->tuning) {
        bool is_harmless = **word == '-' && (*word)[1] && (strchr("DUOmf", (*word)[1]) || !strncmp(*word, "-std=", 5));
        may |= is_flag ? !is_harmless : strstr(*word, " -") != NULL;
        is_flag |= !strcmp(*word, "--");
    }
    return may;
}

whet_status instance_make(whet_jit *jit, Arena *scratch, const char *verb, const char *text, Image detail,
                          Instance **made, whet_error *error)
{
    Parts request = request_for(scratch, verb, text, detail), reply = {0};
    bool is_function = !strcmp(verb, DESCRIBE_FUNCTION), lasts = !is_function || !may_include_own_headers(jit, text);
    bool cached = lasts && store_fetch(jit, scratch, request, 0, &reply);
    if (!cached && jit->loading.never_compile)
        return report_failure(error, WHET_NO_CODE, "%s", NOT_CACHED);
    whet_status status = cached ? WHET_OK : ask_whet(jit, scratch, (StringList){0}, request, &reply, error);
    if (status != WHET_OK)
        return status;
    if (!has_outcome(reply, OUTCOME_DONE))
        return report_failure(error, has_outcome(reply, OUTCOME_REFUSED) ? WHET_BAD_CONFIG : WHET_NO_CODE, "%s",
                              reply.items[REPLY_MESSAGE].bytes);
    whet_function *function = NULL;
    if ((status = open_reply(jit, reply, &function, error)) != WHET_OK)
        return status;
    if (!cached && lasts)
        store_keep(jit, scratch, request, 0, reply);
    *made = NEW(jit->arena, Instance);
    **made = (Instance){.as_written = {function, kept(jit, reply, REPLY_SOURCE), cached, NULL},
                        .verb = is_function ? SPECIALIZE_FUNCTION : SPECIALIZE_EXPRESSIONS,
                        .name = is_function ? arena_string(jit->arena, detail.bytes, detail.length) : "",
                        .config = kept(jit, reply, REPLY_CONFIG),
                        .hash = kept(jit, reply, REPLY_HASH),
                        .sizes = kept(jit, reply, REPLY_SIZES),
                        .has_state = reply.items[REPLY_STATE].length > 0};
    return WHET_OK;
}

unsigned char size_class(long double size)
{
    if (!(size >= 1))
        return size == 0 ? 1 : 2;
    unsigned long whole = size < 0x1p63L ? (unsigned long)size : 1UL << 63;
    return (unsigned char)(3 + (63 - __builtin_clzl(whole)) / 2);
}

/* A mistake in one call must neither cost a compilation, nor decide what later calls get. */
static whet_status check_arguments(Arena *scratch, const Order *order, whet_error *error)
{
    whet_function *function = order->instance->as_written.function;
    LIST(whet_argument) given = {0};
    for (size_t index = 0; order->instance->sizes[index]; index++)
        if (order->arguments[index].form)
            PUSH(scratch, given, whet_named(whet_function_parameter(function, index)->name, order->arguments[index]));
    whet_error failure;
    whet_function *bound = whet_function_bind(function, given.items, (size_t)given.count, &failure);
    whet_function_free(bound);
    return bound ? WHET_OK : report_failure(error, failure.status, "%s", failure.message);
}

/* Made-up arrays come first, since only with those can whet check other sizes too. They will not do as subscripts. */
static whet_status ask_for_variant(whet_jit *jit, Arena *scratch, const Order *order, Parts *reply, whet_error *error)
{
    const Instance *instance = order->instance;
    Parts request = request_for(scratch, instance->verb, instance->as_written.source, text_part(instance->name));
    StringList words = {0};
    if (jit->options.budget > 0) /* with no decimal point, which would be the locale's */
        PUSH(scratch, words, arena_format(scratch, "--budget=%lde-3", (long)(1e3 * jit->options.budget) + 1));
    sample_add_numbers(scratch, instance, order->arguments, &words);
    whet_status status = ask_whet(jit, scratch, words, request, reply, error);
    if (status == WHET_OK && has_outcome(*reply, OUTCOME_REFUSED) &&
        sample_add_arrays(scratch, instance, order->arguments, &words, &request))
        status = ask_whet(jit, scratch, words, request, reply, error);
    return status;
}

/* Why whet gave no variant may pass, as a lack of memory does. So that is not kept on disk. */
static whet_status stay_as_written(whet_jit *jit, const Instance *instance, const char *problem, void **made)
{
    whet_specialization plain = {instance->as_written.function, instance->as_written.source, false,
                                 arena_format(jit->arena, "%s", problem)};
    *made = arena_copy(jit->arena, &plain, sizeof plain);
    return WHET_OK;
}

static whet_status make_specialization(whet_jit *jit, Arena *scratch, const void *data, void **made, whet_error *error)
{
    const Order *order = data;
    const Instance *instance = order->instance;
    whet_status status = check_arguments(scratch, order, error);
    if (status != WHET_OK)
        return status;

    Parts subject = request_for(scratch, instance->verb, instance->as_written.source, text_part(instance->config));
    PUSH(scratch, subject, (Image){(char *)order->classes.bytes, order->classes.length});
    Parts reply = {0};
    bool may_ask = !jit->loading.never_compile;
    bool cached = store_fetch(jit, scratch, subject, may_ask ? jit->options.budget : 0, &reply);
    if (!cached && !may_ask)
        return stay_as_written(jit, instance, NOT_CACHED, made);
    if (!cached && (status = ask_for_variant(jit, scratch, order, &reply, error)) != WHET_OK)
        return status;
    if (!has_outcome(reply, OUTCOME_DONE))
        return stay_as_written(jit, instance, reply.items[REPLY_MESSAGE].bytes, made);
    if (strcmp(reply.items[REPLY_HASH].bytes, instance->hash) != 0)
        return stay_as_written(jit, instance, "a header has changed since the text was handed over", made);
    if (!cached)
        store_keep(jit, scratch, subject, jit->options.budget, reply);

    whet_specialization fresh = {.source = instance->as_written.source, .cached = cached};
    if (reply.items[REPLY_MESSAGE].length)
        fresh.problem = kept(jit, reply, REPLY_MESSAGE);
    if ((status = open_reply(jit, reply, &fresh.function, error)) == WHET_OK)
        *made = arena_copy(jit->arena, &fresh, sizeof fresh);
    return status;
}

whet_status instance_specialize(whet_jit *jit, Instance *instance, Key classes, const whet_argument *arguments,
                                const whet_specialization **found, whet_error *error)
{
    void *thing = NULL;
    whet_status status = shelf_get(jit, &instance->specializations, classes, make_specialization,
                                   &(Order){instance, classes, arguments}, &thing, error);
    *found = thing;
    return status;
}
